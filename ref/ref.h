/* The reference interpreter. */
#pragma once

#include "base/threads.h"
#include "tosa/custom.h"

/* One graph, and the state that it keeps from one invocation to the next. */
typedef struct Reference Reference;

/* Sees each tensor when an operator has produced it. False ends the run with the error. */
typedef bool Observer(void *context, const Block *block, const Value *value, const Tensor *tensor,
                      Error *error);

/* Sees each operator that computes, when it has run, with its inputs and then its outputs. */
typedef bool NodeObserver(void *context, const Block *block, const Node *node,
                          const Tensor *const *operands, Error *error);

typedef struct Operation Operation;

/* Computes each operator in place of its own body (ref/operation.h), which it may call. */
typedef bool Substitute(void *context, const Operation *op);

typedef struct {
    Threads *threads; /* or NULL; results do not depend on it */
    bool precise;     /* holds and computes every float as FP64 */
    Custom custom;
    Observer *observer;
    NodeObserver *node_observer;
    Substitute *substitute;
    void *observer_context; /* for all three */
} RefOptions;

/* The type in which a run holds a tensor of `type`. */
static inline DType ref_type(const RefOptions *options, DType type)
{
    return options->precise && dtype_is_float(type) ? DTYPE_FP64 : type;
}

/* `graph` has passed validation. It and the threads must outlive the result. */
Reference *ref_create(const Graph *graph, const RefOptions *options, Error *error);
void ref_destroy(Reference *reference);

/* One invocation. `inputs` and `outputs` match the main block's in order, type and shape, except
 * that outputs have their ref_type(). The caller allocates both. A broken REQUIRE is
 * STATUS_UNPREDICTABLE, and leaves the outputs unset. */
bool ref_run(Reference *reference, const Tensor *inputs, Tensor *outputs, Error *error);

/* A variable's state between invocations. */
typedef struct {
    Tensor tensor; /* of its ref_type() */
    bool is_written;
} Variable;

/* NULL if the graph has none of that name. */
Variable *ref_variable(Reference *reference, const char *name);
