/* Gives verdicts. This is the part of testing that can crash or hang, so workers run it. */
#pragma once

#include "harness/backend.h"
#include "harness/compare.h"
#include "harness/stream.h"
#include "harness/verdict.h"

/* Holds no pointers, so it can be sent between processes. */
typedef struct {
    Verdict verdict;
    bool is_error;   /* the case could not be read, or the harness could not run it */
    bool noteworthy; /* the message should be shown although nothing failed */
    char message[1024];
    Difference difference; /* if its count is not zero */
} Finding;

Finding finding_of(Verdict verdict, const char *format, ...) PRINTF_LIKE(2);

/* For an error that says nothing about any backend. */
Finding finding_untested(const Error *error);

/* How floats are judged. All zeros asks for the defaults. */
typedef struct {
    bool exact;      /* --exact: every backend is held to the reference's bits */
    double min_sqnr; /* --min-sqnr: the end-to-end limit in dB, or 0 for that of the float type */
} Strictness;

/* One case at a time. Set `reference`, `threads` and `strictness`, and leave the rest zero. */
typedef struct {
    const Backend *reference;
    Threads *threads;
    Strictness strictness;
    Case test;
    Tensor **expected; /* the reference's outputs; NULL unless backends can be judged by them */
} Judge;

/* Turns to another case: loads it, runs the reference, and holds that to what the case stores. */
Finding judge_reference(Judge *judge, const CaseStream *stream, size_t index);

/* Holds a backend to the reference's bits on the current case, which has `expected`. */
Finding judge_backend(Judge *judge, const Backend *backend);

/* Judges outputs that were produced elsewhere for the current case, which has `expected`. They are
 * indexed by invocation and then by output, and have the graph's types and shapes. */
Finding judge_outputs(Judge *judge, Tensor *const *outputs);

/* Where the precision rules are too wide for the current case to prove anything, makes `sparse`:
 * the same graph on data whose sums are exact in any order. Otherwise its graph is left NULL.
 * Call case_release on it afterwards, whether or not this succeeds. */
bool judge_sparse_companion(Judge *judge, Case *sparse, Error *error);

void judge_release(Judge *judge);
