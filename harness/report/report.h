/* The results of a test run, and the forms in which they are shown. */
#pragma once

#include <stdio.h>

#include "formats/checksums.h"
#include "harness/backend.h"
#include "harness/cases/stream.h"
#include "harness/compare.h"
#include "harness/drift.h"
#include "harness/escape.h"
#include "harness/exit_status.h"
#include "harness/explain/explanation.h"
#include "harness/progress.h"
#include "harness/verdict.h"
#include "tosa/coverage.h"

/* What a baseline says of one backend on one case. */
typedef struct {
    Verdict verdict;
    const char *reason; /* NULL if it says nothing */
} Expectation;

/* What lowering a source model adds to the results of its case. */
typedef struct {
    LIST(const char *) notes;
    DriftList drift;
} SourceRemarks;

/* One backend on one case. No text is escaped. */
typedef struct {
    const char *id, *backend;
    Verdict verdict;
    bool is_error, noteworthy;      /* as in a Finding */
    const char *message;            /* may be empty */
    const char *printed;            /* the last of what a failing backend printed; may be empty */
    const Difference *difference;   /* or NULL */
    Deviation deviation;            /* if it is measured */
    const Explanation *explanation; /* of a failure; or NULL */
    double seconds;
    Features features; /* that the case is a test of; none unless its graph is valid */
    Expectation expected;
    const char *command; /* that reproduces it, or NULL; free of control characters */
    bool has_synthetic_weights;
    SourceRemarks remarks; /* only in the first result of a case */
} Result;

/* Whether it fails the run: by differing from the baseline, or by failing where that is silent. */
bool result_is_unexpected(const Result *result);
bool result_is_known_failure(const Result *result);

/* The heading under which a failure is grouped with those like it. */
const char *result_group_key(const Result *result);

/* What the shards of one run have in common. */
typedef struct {
    size_t case_count; /* in all of them */
    Digest ids, sources;
    Digest builds; /* of the outside backends' files; empty if that is not known */
    bool tests_reference;
    const char *settings; /* the options that change cases or verdicts, in words */
} RunIdentity;

typedef struct {
    const Backend *backends; /* the reference first; some may be unavailable */
    size_t backend_count;
    Shard shard;
    RunIdentity identity; /* of a shard */
    bool is_filtered;
    Result *results; /* by case, then by backend */
    size_t result_count;
    Coverage coverage; /* of the cases that some backend passed or failed */
    bool complete;     /* false if the run was cut short */
    bool has_baseline;
    size_t idle_entries;    /* of the baseline, which matched no case of a whole run */
    const char *written_by; /* the program's version, if the report was read from a file */
} Report;

typedef struct {
    size_t verdicts[VERDICT_COUNT];
    size_t outcomes[OUTCOME_COUNT];
    size_t errors;            /* these are also counted as skipped */
    size_t known, unexpected; /* by the two functions above */
    size_t synthetic;         /* with such weights */
    size_t total;
} Tally;

/* Of one backend's results, or of all if `backend` is NULL. */
Tally report_tally(const Report *report, const char *backend);

/* Whether the run was meant to take every case of its operands. */
bool report_is_whole(const Report *report);

ExitStatus report_exit_status(const Report *report);

/* Whether the run succeeded without known failures, and the backend passed a valid case in it. */
bool report_shows_conformance(const Report *report, const char *backend);

/* A line for each sample, with its coordinates. The text needs no escaping. */
void difference_print(FILE *stream, const Difference *difference);

/* A line, if it is measured. The text needs no escaping. */
void deviation_print(FILE *stream, const Deviation *deviation);

/* Indented lines, for the terminal or for XML. */
void explanation_print(FILE *stream, const Explanation *explanation, Escaping escape);

enum { MAX_FAILURES_SHOWN = 20 };

/* Prints results as they come: every error and every other change than a failure, the first few
 * failures of each group, and the first few of the rest. */
typedef struct {
    FILE *stream;
    Progress progress;
    size_t notes, skips, known;
    Result previous;
    struct {
        const char *backend, *key;
    } shown[MAX_FAILURES_SHOWN];
    size_t shown_count;
} Console;

void console_print_result(Console *console, const Result *result);
void console_print_summary(const Console *console, const Report *report);

enum { REPORT_FORMAT_VERSION = 1 }; /* of the JSON */

typedef bool ReportWriter(FILE *stream, const Report *report, Error *error);
ReportWriter report_write_json, report_write_junit;

/* The report lives in `arena`. Its backends cannot run, and only a shard has its coverage. */
bool report_read_json(Arena *arena, const char *path, Report *report, Error *error);
