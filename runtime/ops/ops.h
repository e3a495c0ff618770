/* Lowerings: each emits the steps of one valid node, and of any that are fused after it. */
#pragma once

#include "runtime/compiler.h"

typedef bool NodeLowerer(Compiler *compiler, const Node *node);

/* NULL for an operator that only declares something: a constant or a variable. */
NodeLowerer *lowerer_of(const Node *node);

bool lowers_to_chain(const Node *node);
bool lowers_to_dot(Op op);

NodeLowerer lower_convolution, lower_depthwise_conv2d, lower_transpose_conv2d, lower_matmul;
NodeLowerer lower_elementwise, lower_reduction, lower_pool, lower_fft, lower_resize;
NodeLowerer lower_concat, lower_pad, lower_reshape, lower_reverse, lower_slice, lower_tile,
    lower_transpose, lower_dim, lower_gather, lower_scatter;
NodeLowerer lower_custom, lower_cond_if, lower_while_loop, lower_variable_write,
    lower_variable_read;

/* Not an operator: the check of a node's run-time parameters, which goes before its steps. */
NodeLowerer lower_parameter_check;

/* A step that copies the elements of `like` as they lie. */
bool emit_plain_copy(Compiler *compiler, const Buffer *to, const Buffer *from, const Value *like);
