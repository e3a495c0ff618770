#include "runtime/ops/ops.h"

/* All but the elementwise operators. */
static Lowering *const LOWERINGS[OP_COUNT] = {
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

/* The specification lists its activations and its elementwise operators together. */
bool lowers_to_chain(Op op)
{
    return (op >= OP_CLAMP && op <= OP_GREATER_EQUAL) || op == OP_CAST || op == OP_RESCALE;
}

bool lowers_to_dot(Op op)
{
    Lowering *lowering = LOWERINGS[op];
    return lowering == lower_convolution || lowering == lower_depthwise_conv2d ||
           lowering == lower_transpose_conv2d || lowering == lower_matmul;
}

Lowering *lowering_of(Op op)
{
    return lowers_to_chain(op) ? lower_elementwise : LOWERINGS[op];
}
