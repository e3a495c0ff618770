/* Writes a suite, or stored cases, as golden vectors. */
#pragma once

#include "conformance/suite.h"
#include "conformance/vectors/write_case.h"
#include "harness/exit_status.h"

typedef struct {
    const char *source; /* a suite, or a path for stored_find */
    SuiteOptions suite; /* its version applies to stored cases too, which are converted */
    CaseOptions loading;
    const char *filter; /* as for stream_select */
    Shard shard;
    const Backend *reference;
    int jobs; /* threads; 0 for one on each CPU */

    const char *output_folder;
    Contents contents;
    FILE *log;
    FILE *progress; /* or NULL */
} GenOptions;

/* Writes every case that has a form in the version, or else nothing. A graph that is not valid must
 * say so in its descriptor. Sets `error` unless the result is EXIT_OK. */
ExitStatus vectors_generate(const GenOptions *options, Error *error);
