/* Each operator on a few values, with results worked out from the specification's pseudocode. */
#pragma once

#include "tests/support/notation.h"

extern const Example WORKED_EXAMPLES[];
extern const size_t WORKED_EXAMPLE_COUNT;

/* For a table at file scope, where INT32_LIST is not a constant. */
#define INTS(...)                                                                          \
    {                                                                                      \
        (const int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__}) / sizeof(int32_t) \
    }
#define PLAIN_WINDOW .pad = INTS(0, 0, 0, 0), .stride = INTS(1, 1), .dilation = INTS(1, 1)
#define SCALE32 .scale32 = true, .rounding_mode = ROUND_SINGLE

#define UNPREDICTABLE(text) .status = STATUS_UNPREDICTABLE, .message = (text)
#define ILLEGAL(text) .status = STATUS_ILLEGAL, .message = (text)
