/* The inside of a compiled graph. */
#pragma once

#include "runtime/compiler.h"
#include "tosa/control_budget.h"

/* A compiled block. No block is nested in itself, so all of its callers share one workspace. */
typedef struct {
    Buffer **inputs, **outputs;
    size_t input_count, output_count;
    StepList steps;
    Workspace workspace;
} Routine;

struct Program {
    Arena arena;
    const Graph *graph;
    RuntimeOptions options;
    Machine machine;
    Routine **routines;  /* by the index of the block; NULL until it is needed */
    NameTable variables; /* their buffers */
    PlanSummary summary;
    Buffer **inputs, **outputs; /* the caller's tensors, during a run */
    ControlBudget full_budget, budget;
    uint64_t folded_bytes; /* of all results; folding stops at LIMIT_CONSTANT_BYTES */
};

/* Compiles the block if this is its first use. */
const Routine *program_routine(Program *program, const Block *block, Error *error);

/* A copy of a block, which the passes change. */
typedef struct {
    Program *program;
    Arena *arena;
    Error *error;
    size_t value_count; /* values with one index share their memory */
    ValueList inputs, outputs;
    LIST(Node *) nodes; /* those that compute something; a constant has no producer here */
    Group *groups; /* for each node, the group that ends with it, if any; or NULL for no fusion */
} Draft;

Routine *routine_compile(const Draft *draft);

/* No output shares memory with an input or with another output. */
bool routine_run(Program *program, const Routine *routine, Buffer *const *inputs,
                 Buffer *const *outputs, Error *error);

static inline bool pass_is_on(const Program *program, Pass pass)
{
    return !(program->options.disabled >> pass & 1);
}
