/* The catalogue of faults that backends are known to have, and backends that have them. */
#pragma once

#include "harness/backend.h"
#include "ref/operation.h"

typedef struct {
    const char *name;   /* such as "conv-pad-zero" */
    const char *phrase; /* completes "matches ..." */
    const Op *ops;      /* FAULT_OPS(...), or NULL for every operator that computes */
    bool is_legal;      /* TOSA 1.0 may allow it: a deviation, and not a failure */

    /* Narrows `ops` by types, attributes or neighbours. May be NULL. */
    bool (*applies)(const Node *node);

    /* One of these two. `compute` stands in for the body of each operator that the fault concerns;
     * see harness/faults/variant.h. It must be safe on every valid graph. */
    Body *compute;
    /* Changes such an operator in a copy of the graph, which must stay valid. It may append nodes
     * to the block. The data of constants is shared with the original, and must not change. */
    bool (*rewrite)(Block *block, Node *node, Error *error);
} Fault;

#define FAULT_OPS(...) ((const Op[]){__VA_ARGS__, OP_UNKNOWN})

/* for (size_t i = 0; fault_at(i); i++) visits the catalogue. */
const Fault *fault_at(size_t index);

/* NULL if there is none of that name. */
const Fault *fault_named(const char *name);

/* Whether the fault could change the results of a node, or a graph, that has passed validation. */
bool fault_concerns_node(const Fault *fault, const Node *node);
bool fault_concerns_graph(const Fault *fault, const Graph *graph);

/* The reference with one fault, which must outlive it. A wrong value may break a REQUIRE further
 * on, so a run can be STATUS_UNPREDICTABLE. */
Backend backend_with_fault(const Fault *fault);
