/* Gives verdicts. This is the part of testing that can crash or hang, so workers run it. */
#pragma once

#include "harness/cases/stream.h"
#include "harness/trial.h"

/* How floats are judged. All zeros asks for the defaults. */
typedef struct {
    bool exact;      /* --exact: every backend is held to the reference's bits */
    double min_sqnr; /* --min-sqnr: the end-to-end limit in dB, or 0 for that of the float type */
} Strictness;

/* Whether a backend, or NULL for one elsewhere, is held to the reference's bits on a graph. */
bool strictness_demands_bits(Strictness strictness, const Backend *backend, const Graph *graph);

/* One case at a time. Set the members before `test`, and leave the rest zero. */
typedef struct {
    const Backend *reference;
    Threads *threads;
    Strictness strictness;
    bool tests_reference; /* on a generated case, by the precision rules */
    Stopwatch stopwatch;
    Case test;
    Tensor **expected;  /* the reference's outputs; NULL unless backends can be judged by them */
    Error end;          /* how the case ended on the reference */
    Tensor *const *got; /* the outputs that were judged last, for explain_failure; or NULL */
    Arena got_arena;
} Judge;

/* Turns to another case: loads it, runs the reference, and holds that to what the case stores. */
Finding judge_reference(Judge *judge, const CaseStream *stream, size_t index);

/* Judges a backend on the current case, which has `expected` or is illegal. */
Finding judge_backend(Judge *judge, const Backend *backend);

/* The same, for a backend that has already given its outputs. */
Finding judge_finished_run(Judge *judge, const Backend *backend, Tensor *const *outputs);

/* Judges outputs that were produced elsewhere for the current case, which has `expected`. They are
 * indexed by invocation and then by output, and have the graph's types and shapes. */
Finding judge_outputs(Judge *judge, Tensor *const *outputs);

/* Where the current case is one long sum or product, whose bound is too wide, makes `sparse`:
 * the same graph on data whose sums are exact in any order. Otherwise its graph is left NULL.
 * Call case_release on it afterwards, whether or not this succeeds. */
bool judge_sparse_companion(Judge *judge, Case *sparse, Error *error);

void judge_release(Judge *judge);
