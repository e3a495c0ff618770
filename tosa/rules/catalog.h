/* Every ERROR_IF that validation can report, with the operators that can break it. */
#pragma once

#include "tosa/operators.h"

typedef struct {
    const char *name; /* for case ids; NULL for a fault of a file that is not a graph at all */
    const char *text; /* as a FindingSink gets it */
    Version since, until;
    const Op *ops;                 /* OP_UNKNOWN ends them */
    bool (*concerns)(Op, Version); /* instead of `ops` */
} ErrorRule;

enum { MAX_ERROR_RULES = 128 };

extern const ErrorRule ERROR_RULES[];
extern const size_t ERROR_RULE_COUNT;

bool error_rule_applies(const ErrorRule *rule, Op op, Version version);
