/* Lowerings: each emits the steps of one valid node. */
#pragma once

#include "runtime/compiler.h"

typedef bool Lowering(Compiler *compiler, const Node *node);

/* NULL for an operator that the runtime lacks. */
extern Lowering *const LOWERINGS[OP_COUNT];

Lowering lower_convolution, lower_depthwise_conv2d, lower_transpose_conv2d, lower_matmul;
Lowering lower_clamp, lower_rescale;

/* Not an operator: the check of a node's run-time parameters, which goes before its steps. */
Lowering lower_parameter_check;
