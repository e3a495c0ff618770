/* How a caller gives a meaning to CUSTOM operators. */
#pragma once

#include "tosa/graph.h"

/* Computes a CUSTOM node into its allocated outputs. */
typedef bool CustomHandler(void *context, const Node *node, const Tensor *const *inputs,
                           Tensor *const *outputs, Error *error);

/* All zeros knows no operator. */
typedef struct {
    CustomHandler *handler;
    void *context;
} Custom;

/* What a handler returns for an operator that it does not know. */
static inline bool custom_refuse(const Node *node, Error *error)
{
    return FAIL(error, STATUS_UNSUPPORTED,
                "no function is registered for operator '%s' of domain '%s'",
                node->attributes.operator_name, node->attributes.domain_name);
}

static inline bool custom_call(Custom custom, const Node *node, const Tensor *const *inputs,
                               Tensor *const *outputs, Error *error)
{
    return custom.handler ? custom.handler(custom.context, node, inputs, outputs, error)
                          : custom_refuse(node, error);
}
