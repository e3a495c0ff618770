/* Deals cases out to worker processes, and puts what they find in order. */
#pragma once

#include "harness/report.h"

typedef struct {
    const CaseStream *stream;
    Selection cases;
    const Backend *backends; /* the reference first; unavailable ones are passed over */
    size_t backend_count;
    bool tests_reference; /* if not, it has a result only where it fails */
    size_t jobs;
    int threads;                       /* in each job */
    double timeout, reference_timeout; /* as in TestOptions */
    int stop;
} Plan;

/* Gives each result to `console` as soon as all before it are known. Fills the report's results,
 * which live in `arena`, its coverage and `complete`, also when it fails or is stopped. */
bool schedule_run(const Plan *plan, Console *console, Arena *arena, Report *report, Error *error);
