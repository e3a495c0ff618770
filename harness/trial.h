/* Runs a backend on a case, and compares what it gives with the reference's bits. */
#pragma once

#include "harness/backend.h"
#include "harness/finding.h"

/* Told when a backend starts and stops, so that the harness's own work is not counted as its time.
 */
typedef struct {
    void (*call)(void *context, bool backend_runs); /* or NULL */
    void *context;
} Stopwatch;

void stopwatch_announce(const Stopwatch *stopwatch, bool backend_runs);

typedef struct {
    const Case *test;
    Tensor *const *expected; /* the reference's outputs, by invocation and then by output */
    const Backend *backend;  /* NULL if the outputs were produced elsewhere */
    Threads *threads;
    Stopwatch stopwatch;
} Trial;

/* The backend's outputs, or NULL and a finding if it does not run or changes its inputs. */
Tensor **trial_run(const Trial *trial, Arena *arena, Finding *finding);

/* Whether an outside backend refuses a case that is illegal because of `fault`. */
Finding trial_of_illegal(const Trial *trial, const char *fault);

Finding trial_compare_bits(const Trial *trial, Tensor *const *outputs);
