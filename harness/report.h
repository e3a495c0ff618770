/* The results of a test run, and the forms in which they are shown. */
#pragma once

#include <stdio.h>

#include "harness/backend.h"
#include "harness/compare.h"
#include "harness/exit_status.h"
#include "harness/progress.h"
#include "harness/stream.h"
#include "harness/verdict.h"
#include "tosa/coverage.h"

/* One backend on one case. No text is escaped. */
typedef struct {
    const char *id, *backend;
    Verdict verdict;
    bool is_error, noteworthy;    /* as in a Finding */
    const char *message;          /* may be empty */
    const char *printed;          /* the last of what a failing backend printed; may be empty */
    const Difference *difference; /* or NULL */
    Deviation deviation;          /* if it is measured */
    double seconds;
} Result;

typedef struct {
    const Backend *backends; /* the reference first; some may be unavailable */
    size_t backend_count;
    Shard shard;
    const Result *results; /* by case, then by backend */
    size_t result_count;
    Coverage coverage; /* of the cases that some backend passed or failed */
    bool complete;     /* false if the run was cut short */
} Report;

typedef struct {
    size_t verdicts[VERDICT_COUNT];
    size_t outcomes[OUTCOME_COUNT];
    size_t errors; /* these are also counted as skipped */
    size_t total;
} Tally;

/* Of one backend's results, or of all if `backend` is NULL. */
Tally report_tally(const Report *report, const char *backend);

ExitStatus report_exit_status(const Report *report);

/* Whether the run succeeded, and the backend passed a valid case in it. */
bool report_shows_conformance(const Report *report, const char *backend);

/* A line for each sample, with its coordinates. The text needs no escaping. */
void difference_print(FILE *stream, const Difference *difference);

/* A line, if it is measured. The text needs no escaping. */
void deviation_print(FILE *stream, const Deviation *deviation);

/* Prints results as they come: every failure and error, and the first few notes and skips. */
typedef struct {
    FILE *stream;
    Progress progress;
    size_t notes, skips;
    Result previous;
} Console;

void console_print_result(Console *console, const Result *result);
void console_print_summary(const Console *console, const Report *report);

typedef bool ReportWriter(FILE *stream, const Report *report, Error *error);
ReportWriter report_write_json, report_write_junit;
