/* Reduces a failing case, and writes the result as a folder that stands alone. */
#pragma once

#include "harness/test.h"

typedef struct {
    TestOptions test; /* with one backend; it must choose one case of the stream */
    const char *output_folder;
    size_t max_runs; /* of the backend; 0 for the default */
} ReduceOptions;

/* EXIT_OK if a folder was written, and EXIT_NOT_FAILING if the case does not fail. After an
 * interruption it writes the best so far, and gives EXIT_TROUBLE. Forks, like test_stream. */
ExitStatus reduce_stream(const CaseStream *stream, const ReduceOptions *options, Error *error);
