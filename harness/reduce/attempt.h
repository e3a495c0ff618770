/* Judges one case that is in memory, in a worker process of its own. */
#pragma once

#include "harness/test.h"
#include "harness/workers/subprocess.h"

typedef struct {
    Finding finding;
    bool is_illegal;
    size_t runs;   /* of the backend, which the judge may also give single operators */
    Tail printed;  /* by the backend */
    char cry[512]; /* its first line that tells of an error, or else its last line */
    /* By invocation and output, in the case's arena. Each is NULL where there was no result. */
    Tensor **expected, **actual;
} Attempt;

/* Uses the first backend of `options`, and ignores what the case stores about its results. Fails if
 * no worker starts or the run is stopped. Forks, so the caller must have no other threads. */
bool attempt_case(const TestOptions *options, Case *test, Attempt *attempt, Error *error);
