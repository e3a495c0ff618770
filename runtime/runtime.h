/* The compiled runtime: a second implementation that must give the reference's bits. */
#pragma once

#include "base/threads.h"
#include "tosa/graph.h"

/* A set of kernels, slowest first. */
typedef enum { TIER_PORTABLE, TIER_AVX2, TIER_AVX512, TIER_COUNT } Tier;

/* "portable", "avx2", "avx512" */
const char *tier_name(Tier tier);

/* NULL if this build and CPU can run the tier; otherwise what is missing, in words. */
const char *tier_obstacle(Tier tier);

/* The fastest available tier. */
Tier tier_native(void);

/* A compiled graph: chosen kernels, packed weights and planned buffers. */
typedef struct Program Program;

typedef struct {
    Tier tier;
    Threads *threads; /* or NULL; results do not depend on it */
} RuntimeOptions;

/* Whether the runtime has every operator of a valid graph; STATUS_UNSUPPORTED names one it lacks.
 */
bool runtime_supports(const Graph *graph, Error *error);

/* `graph` has passed validation. It and the threads must outlive the result. */
Program *runtime_compile(const Graph *graph, const RuntimeOptions *options, Error *error);
void runtime_destroy(Program *program);

/* One invocation, which allocates nothing. `inputs` and `outputs` match the main block's in order,
 * type and shape, and the caller allocates both. Data that breaks a REQUIRE gives any values. */
bool runtime_run(Program *program, const Tensor *inputs, Tensor *outputs, Error *error);
