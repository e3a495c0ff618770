/* Keeps the cost of explanations in proportion to that of the run. */
#pragma once

#include "harness/report/report.h"

enum { SECONDS_FOR_ONE_FAILURE = 120 };

typedef enum {
    EFFORT_NONE,
    EFFORT_OUTPUTS, /* the backend is not run again */
    EFFORT_FULL,
} Effort;

typedef struct {
    double testing, explaining; /* seconds so far, in all workers */
    size_t granted;
} ExplainingBudget;

/* How much may be spent on a result that has just been recorded. */
Effort budget_grant(ExplainingBudget *budget, const Result *result);
