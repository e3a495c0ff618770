/* Deals cases out to worker processes, and puts what they find in order. */
#pragma once

#include "harness/judge.h"
#include "harness/report/conclude.h"
#include "harness/report/reproduce.h"

/* Stands in for running a backend on the judge's current case, which is case `index` of the stream
 * with this `source`. Unlike a backend, it is also given illegal graphs. */
typedef Finding Examiner(const void *source, size_t index, Judge *judge);

typedef struct {
    const CaseStream *stream;
    Selection cases;
    const Backend *backends; /* the reference first; unavailable ones are passed over */
    size_t backend_count;
    bool tests_reference; /* if not, it has a result only where it fails */
    Examiner *examine;    /* or NULL */
    Strictness strictness;
    size_t jobs;
    int threads;              /* in each job */
    double reference_timeout; /* as in TestOptions; each backend has its own `timeout` */
    int stop;
    const Baseline *baseline;
    const Recipe *recipe;
    ReportFiles *files; /* all forgotten if one turns out to be part of a case */
} Plan;

/* Gives each result to `console` as soon as all before it are known. Fills the report's results,
 * which live in `arena`, and its coverage, also when it fails or is stopped. */
bool schedule_run(const Plan *plan, Console *console, Arena *arena, Report *report, Error *error);
