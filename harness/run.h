/* Runs one case on one backend, and writes its outputs. Only an outside backend gets a process of
 * its own. */
#pragma once

#include <stdio.h>

#include "harness/backend.h"
#include "harness/exit_status.h"

typedef struct {
    const char *path; /* as for case_load */
    CaseOptions loading;
    const Backend *backend;
    int threads;               /* 0 for one on each CPU */
    bool precise;              /* computes and writes every float as FP64 */
    bool dump;                 /* also writes what each operator produces, as it does so */
    bool profile;              /* logs the time of each step */
    const char *output_folder; /* NULL for the current one */
    FILE *log;                 /* gets a line for each file written */
    int stop; /* for an outside backend: a descriptor that interrupts it once it can be read */
} RunOptions;

/* Writes no output unless every invocation was valid. Sets `error` unless the result is EXIT_OK. */
ExitStatus run_case(const RunOptions *options, Error *error);

/* Refuses an output's path if one of the case's own files is there. */
bool check_not_in_case(const Case *test, const char *path, Error *error);
