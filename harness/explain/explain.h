/* Works out where a failure starts, what it looks like, and why. It never changes a verdict. */
#pragma once

#include "harness/explain/explanation.h"
#include "harness/judge.h"

typedef struct {
    const Judge *judge;     /* has `expected`, and has just given the finding */
    const Finding *finding; /* a failure */
    const Backend *backend; /* NULL if the outputs were produced elsewhere */
    bool may_run_backend;
    double seconds;      /* after which no further run is started */
    double time_limit;   /* that the backend has exceeded, if the finding is a time-out */
    Stopwatch stopwatch; /* in place of the judge's */
    /* Gets each draft, since the next run may bring the process down. May be NULL. */
    void (*keep_draft)(void *context, const Explanation *draft);
    void *context;
} Inquest;

/* False if there is nothing to say. After a time-out, or a crash of a backend that runs in this
 * process, it forks for each run. */
bool explain_failure(const Inquest *inquest, Explanation *explanation);
