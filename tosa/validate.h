/* Checks everything that is known before a graph runs, by the rules of its own version. */
#pragma once

#include "tosa/graph.h"

/* Also prepares the graph: orders its nodes, infers open shapes from those of the main block's
 * inputs, and fills the fields marked "set by validation". It may be called again.
 *
 * The error is the first finding of the gravest kind: STATUS_UNPREDICTABLE (a static REQUIRE or a
 * level rule), then STATUS_ILLEGAL, then STATUS_UNSUPPORTED. It is STATUS_BAD_INPUT if an input's
 * sizes are open, which leaves the operators that depend on them unchecked. */
bool graph_validate(Graph *graph, Level level, Error *error);

/* `rule` is the broken condition without the values, and is a string constant. */
typedef void FindingSink(void *context, const Node *node_or_null, const char *rule,
                         const Error *finding);

/* The same, and gives every finding to `sink`. */
bool graph_validate_each(Graph *graph, Level level, FindingSink *sink, void *context, Error *error);

/* Checks one node whose inputs have their shapes, and infers those of its outputs. `inputs` are the
 * inputs' tensors. Not for operators that have blocks or variables. */
bool node_validate(const Graph *graph, Node *node, const Tensor *const *inputs, Error *error);

/* Applies a valid node's rules to the parameters that only a run supplies. `inputs` has data. */
bool node_validate_parameters(const Graph *graph, const Node *node, const Tensor *const *inputs,
                              Error *error);

/* The profiles and extensions, beyond `offered`, that a valid graph needs. */
Features graph_needs(const Graph *graph, Features offered);
