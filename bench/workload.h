/* One operator with seeded data: compiled by the runtime, and checked against the reference. */
#pragma once

#include "bench/timing.h"
#include "runtime/runtime.h"
#include "tosa/builder.h"

enum { MAX_INPUTS = 3 };

typedef struct {
    Graph *graph; /* its arena owns the tensors and the peer's state */
    Builder builder;
    Program *program;
    Tensor inputs[MAX_INPUTS], output, expected;
    double products; /* multiplied and added */
} Workload;

/* `workload` needs workload_destroy even after a failure. */
bool workload_begin(Workload *workload, Error *error);
void workload_destroy(Workload *workload);

/* An input and a constant with values from `low` to `high`. They fail as the builder does. */
Value *workload_input(Workload *workload, DType type, const Shape *shape, double low, double high);
Value *workload_constant(Workload *workload, DType type, const Shape *shape, double low,
                         double high);

/* Completes the graph. */
bool workload_end(Workload *workload, Value *output, Error *error);

/* Gives `tensor`, whose type and shape are set, aligned zeros that end with the workload. */
bool workload_allocate(Workload *workload, Tensor *tensor, Error *error);

/* Runs the reference, for `expected`. */
bool workload_evaluate(Workload *workload, Threads *threads, Error *error);

/* Replaces the program, and spoils what an earlier one wrote. */
bool workload_compile(Workload *workload, const RuntimeOptions *options, Contender *ours,
                      Error *error);

/* After a run: our output must have the reference's bits. */
bool workload_check(const Workload *workload, Error *error);
