/* Limits that keep a damaged or hostile file from exhausting the machine. Their settings live in
 * the environment, so that a library without globals and each worker process see the same. */
#pragma once

#include <stdint.h>

#include "base/error.h"

#define LIMITS_VARIABLE "TOSACHECK_LIMITS" /* name=value,name=value; the last of a name holds */

enum { DEEPEST_NESTING = 1000 }; /* the most that LIMIT_NESTING allows */

typedef enum {
    LIMIT_NESTING,
    LIMIT_RANK,
    LIMIT_TENSOR_BYTES,
    LIMIT_CONSTANT_BYTES,
    LIMIT_MEMORY,
    LIMIT_LOOP_ITERATIONS,
    LIMIT_NESTED_OPERATORS,
    LIMIT_ALIAS_BYTES,
    LIMIT_PATTERN_STEPS,
    LIMIT_PINNED_ELEMENTS,
    LIMIT_COUNT,
} Limit;

typedef struct {
    const char *name;
    uint64_t usual; /* 0 if it depends on the machine */
    uint64_t least, most;
    bool is_size; /* written with K, M, G or T */
    const char *meaning;
} LimitRow;

extern const LimitRow LIMITS[LIMIT_COUNT];

/* Reads the environment, so call it once for a parse or a run. It passes over a bad setting, which
 * is why each way into the code calls limits_check_environment. */
uint64_t limit_of(Limit limit);

/* For hot paths: it reads the environment only if some setting would refuse `amount`. */
static inline bool limit_admits(Limit limit, uint64_t amount)
{
    return amount <= LIMITS[limit].least || amount <= limit_of(limit);
}

typedef struct {
    char text[160];
} LimitText;

/* An amount as a setting spells it, such as "16G". */
LimitText limit_amount_text(Limit limit, uint64_t amount);

/* The end of a refusal: "past the limit name=value", and how to raise it. */
LimitText past_limit(Limit limit);

bool limits_check(const char *settings, Error *error);
bool limits_check_environment(Error *error);
