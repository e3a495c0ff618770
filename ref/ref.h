/* The reference interpreter. */
#pragma once

#include "base/threads.h"
#include "tosa/graph.h"

/* One graph, and the state that it keeps from one invocation to the next. */
typedef struct Reference Reference;

typedef struct {
    Threads *threads; /* or NULL; results do not depend on it */
} RefOptions;

/* `graph` has passed validation. It and the threads must outlive the result. */
Reference *ref_create(const Graph *graph, const RefOptions *options, Error *error);
void ref_destroy(Reference *reference);

/* One invocation. `inputs` and `outputs` match the main block's in order, type and shape, and the
 * caller allocates both. A broken REQUIRE is STATUS_UNPREDICTABLE, and leaves the outputs unset. */
bool ref_run(Reference *reference, const Tensor *inputs, Tensor *outputs, Error *error);
