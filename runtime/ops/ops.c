#include "runtime/ops/ops.h"

/* All but the elementwise operators. */
static NodeLowerer *const LOWERERS[OP_COUNT] = {
    [OP_ARGMAX] = lower_reduction,
    [OP_AVG_POOL2D] = lower_pool,
    [OP_CONV2D] = lower_convolution,
    [OP_CONV3D] = lower_convolution,
    [OP_DEPTHWISE_CONV2D] = lower_depthwise_conv2d,
    [OP_FFT2D] = lower_fft,
    [OP_MATMUL] = lower_matmul,
    [OP_MAX_POOL2D] = lower_pool,
    [OP_RFFT2D] = lower_fft,
    [OP_TRANSPOSE_CONV2D] = lower_transpose_conv2d,
    [OP_REDUCE_ALL] = lower_reduction,
    [OP_REDUCE_ANY] = lower_reduction,
    [OP_REDUCE_MAX] = lower_reduction,
    [OP_REDUCE_MIN] = lower_reduction,
    [OP_REDUCE_PRODUCT] = lower_reduction,
    [OP_REDUCE_SUM] = lower_reduction,
    [OP_CONCAT] = lower_concat,
    [OP_PAD] = lower_pad,
    [OP_RESHAPE] = lower_reshape,
    [OP_REVERSE] = lower_reverse,
    [OP_SLICE] = lower_slice,
    [OP_TILE] = lower_tile,
    [OP_TRANSPOSE] = lower_transpose,
    [OP_GATHER] = lower_gather,
    [OP_SCATTER] = lower_scatter,
    [OP_RESIZE] = lower_resize,
    [OP_IDENTITY] = lower_reshape,
    [OP_CUSTOM] = lower_custom,
    [OP_COND_IF] = lower_cond_if,
    [OP_WHILE_LOOP] = lower_while_loop,
    [OP_VARIABLE_WRITE] = lower_variable_write,
    [OP_VARIABLE_READ] = lower_variable_read,
    [OP_FULLY_CONNECTED] = lower_convolution,
    [OP_DIM] = lower_dim,
};

/* A GATHER from one row of single elements is a function of each index. */
bool lowers_to_chain(const Node *node)
{
    if (node->op != OP_GATHER)
        return op_is_elementwise(node->op);
    const Dim *sizes = node->inputs.items[0]->tensor.shape.dims;
    return sizes[0] == 1 && sizes[2] == 1;
}

bool lowers_to_dot(Op op)
{
    NodeLowerer *lowerer = LOWERERS[op];
    return lowerer == lower_convolution || lowerer == lower_depthwise_conv2d ||
           lowerer == lower_transpose_conv2d || lowerer == lower_matmul;
}

NodeLowerer *lowerer_of(const Node *node)
{
    return lowers_to_chain(node) ? lower_elementwise : LOWERERS[node->op];
}
