/* Tests backends on a stream of cases, and reports. */
#pragma once

#include <stdio.h>

#include "harness/workers/schedule.h"

enum { DEFAULT_REFERENCE_TIMEOUT = 1800 };

typedef struct {
    const Backend *reference;
    const Backend *backends; /* to test; unavailable ones are only mentioned */
    size_t backend_count;
    Examiner *examine; /* or NULL */
    Strictness strictness;

    const char *filter;      /* as for stream_select */
    const char *only_case;   /* an id, or NULL */
    const char *last_report; /* whose unexpected results are the only cases to run, or NULL */
    Shard shard;

    /* Zero stands for the default. */
    int jobs, threads; /* worker processes, and the threads of each */
    double timeout;    /* seconds for a backend on a case, beyond twice the reference's time */
    double reference_timeout; /* seconds to load a case and run the reference */

    int stop; /* a descriptor that ends the run early once it can be read, or -1 */
    FILE *log;
    FILE *progress; /* or NULL */
    ReportFiles files;
    const char *results_folder; /* that `examine` reads, or NULL */
    PathList named_files;       /* that options give the cases to read */
    Recipe recipe;
    const char *settings; /* for RunIdentity */
} TestOptions;

/* Forks, so the caller must have no other threads. Always sets `error` for EXIT_TROUBLE. */
ExitStatus test_stream(const CaseStream *stream, const TestOptions *options, Error *error);
