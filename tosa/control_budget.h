/* Holds the loops and branches of one invocation to their limits. */
#pragma once

#include "tosa/graph.h"

typedef struct {
    uint64_t iterations, most_iterations;
    uint64_t operators, most_operators;
} ControlBudget;

/* A full one, to be copied for each invocation. */
ControlBudget control_budget(void);

bool budget_spend_iteration(ControlBudget *budget, Error *error);

/* For one run of a nested block. */
bool budget_spend_block(ControlBudget *budget, const Block *block, Error *error);
