/* Small MIL programs with exact results, and programs that must be refused. */
#pragma once

#include "tests/support/mil_text.h"

enum { MIL_EXAMPLE_SIZE = 32 };

typedef struct {
    MilText text;
    double data[2][MIL_EXAMPLE_SIZE]; /* of the inputs; a first that is all 0 counts up from 0 */
    int count;
    double expected[MIL_EXAMPLE_SIZE];
} MilExample;

void assert_mil_example(const MilExample *example);

typedef struct {
    const char *body; /* it may read x, an fp32 [2, 3] */
    const char *message;
} MilRefusal;

void assert_mil_refusal(const MilRefusal *refusal);
