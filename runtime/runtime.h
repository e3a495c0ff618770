/* The compiled runtime: a second implementation that must give the reference's bits. */
#pragma once

#include "base/threads.h"
#include "tosa/custom.h"

/* A set of kernels. Those of one architecture are listed slowest first. */
typedef enum { TIER_PORTABLE, TIER_AVX2, TIER_AVX512, TIER_NEON, TIER_COUNT } Tier;

/* "portable", "avx2", "avx512", "neon" */
const char *tier_name(Tier tier);

/* NULL if this build and CPU can run the tier; otherwise what is missing, in words. */
const char *tier_obstacle(Tier tier);

/* The fastest available tier. */
Tier tier_native(void);

/* The optimizations, in the order in which they run. None changes a bit of any result. */
typedef enum {
    PASS_TRANSPOSES,
    PASS_DEAD_CODE,
    PASS_CONSTANTS,
    PASS_VIEWS,
    PASS_FUSION,
    PASS_REUSE,
    PASS_COUNT
} Pass;

/* A set, with bit `pass` for each member. */
typedef unsigned Passes;
enum { ALL_PASSES = (1 << PASS_COUNT) - 1 };

const char *pass_name(Pass pass);

/* Reads a list of names, or "all", with commas. */
bool passes_named(const char *list, Passes *passes, Error *error);

/* A compiled graph: chosen kernels, packed weights, planned buffers, and its variables. */
typedef struct Program Program;

typedef struct {
    Tier tier;
    Threads *threads; /* or NULL; results do not depend on it */
    Passes disabled;
    bool times_steps;
    Custom custom;
} RuntimeOptions;

/* `graph` has passed validation. It and the threads must outlive the result. */
Program *runtime_compile(const Graph *graph, const RuntimeOptions *options, Error *error);
void runtime_destroy(Program *program);

/* One invocation. `inputs` and `outputs` match the main block's in order, type and shape, and the
 * caller allocates both. Data that breaks a REQUIRE gives any values. */
bool runtime_run(Program *program, const Tensor *inputs, Tensor *outputs, Error *error);

typedef struct {
    size_t fired[PASS_COUNT]; /* the operators, or for PASS_REUSE the buffers, that each changed */
    size_t arena_bytes;       /* for intermediate values and scratch space */
} PlanSummary;

PlanSummary runtime_summary(const Program *program);

/* Operators that one step computes. All but the first are elementwise. */
typedef LIST(const Node *) Group;

typedef struct {
    const char *kernel;
    Group group;
    int64_t runs;   /* these two count only with `times_steps` */
    double seconds; /* of a branch or a loop, with its blocks */
} StepReport;

/* Step `index` of a block of the graph, or NULL if it has no more. */
const StepReport *runtime_step(const Program *program, const Block *block, size_t index);
