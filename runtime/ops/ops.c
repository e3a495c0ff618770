#include "runtime/ops/ops.h"

/* A constant is read where the graph holds it. */
static bool lower_const(Compiler *compiler, const Node *node)
{
    (void)compiler;
    (void)node;
    return true;
}

Lowering *const LOWERINGS[OP_COUNT] = {
    [OP_CONV2D] = lower_convolution,
    [OP_CONV3D] = lower_convolution,
    [OP_DEPTHWISE_CONV2D] = lower_depthwise_conv2d,
    [OP_MATMUL] = lower_matmul,
    [OP_TRANSPOSE_CONV2D] = lower_transpose_conv2d,
    [OP_CLAMP] = lower_clamp,
    [OP_RESCALE] = lower_rescale,
    [OP_CONST] = lower_const,
    [OP_FULLY_CONNECTED] = lower_convolution,
};
