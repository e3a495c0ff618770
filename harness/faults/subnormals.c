/* Subnormals flushed to zero in operands and results. */
#include "harness/faults/variant.h"

typedef bool TypeTest(DType type);

static bool is_wide_float(DType type)
{
    return dtype_is_float(type) && !dtype_is_fp8(type);
}

static void flush(Tensor *tensor)
{
    const double smallest_normal = power_of_two(DTYPES[tensor->type].min_exponent);
    for (Dim i = 0, count = tensor_count(tensor); i < count; i++) {
        const double value = tensor_real(tensor, i);
        if (fabs(value) < smallest_normal)
            tensor_set_real(tensor, i, copysign(0, value));
    }
}

static bool compute_flushing(const Operation *op, TypeTest *is_flushed)
{
    Altered altered;
    if (!alter(op, &altered))
        return false;
    for (size_t i = 0; i < op->node->inputs.count; i++) {
        if (!is_flushed(op->in[i]->type))
            continue;
        Tensor *input = alter_input(&altered, i);
        if (!input)
            return false;
        flush(input);
    }
    const bool ok = compute_correctly(&altered.op);
    for (size_t i = 0; ok && i < op->node->outputs.count; i++)
        if (is_flushed(op->out[i]->type))
            flush(op->out[i]);
    return ok;
}

static bool flush_wide_floats(const Operation *op)
{
    return compute_flushing(op, is_wide_float);
}

static bool flush_fp8(const Operation *op)
{
    return compute_flushing(op, dtype_is_fp8);
}

static bool has_wide_floats(const Node *node)
{
    return is_wide_float(node_input_type(node, 0)) || is_wide_float(node_output_type(node));
}

static bool has_fp8(const Node *node)
{
    return dtype_is_fp8(node_input_type(node, 0)) || dtype_is_fp8(node_output_type(node));
}

#define WEIGHTED_SUMS OP_CONV2D, OP_CONV3D, OP_DEPTHWISE_CONV2D, OP_TRANSPOSE_CONV2D, OP_MATMUL

const Fault SUBNORMAL_FAULTS[] = {
    /* The operators whose precision requirements allow it, but for POW: a flushed base can break a
     * REQUIRE. */
    {"subnormals-flushed", "FP16, BF16 and FP32 subnormals flushed to zero",
     FAULT_OPS(WEIGHTED_SUMS, OP_AVG_POOL2D, OP_MAX_POOL2D, OP_FFT2D, OP_RFFT2D, OP_CLAMP, OP_ERF,
               OP_SIGMOID, OP_TANH, OP_ADD, OP_MAXIMUM, OP_MINIMUM, OP_MUL, OP_SUB, OP_ABS, OP_CEIL,
               OP_COS, OP_EXP, OP_FLOOR, OP_LOG, OP_NEGATE, OP_RECIPROCAL, OP_RSQRT, OP_SIN,
               OP_SELECT, OP_EQUAL, OP_GREATER, OP_GREATER_EQUAL, OP_REDUCE_MAX, OP_REDUCE_MIN,
               OP_REDUCE_PRODUCT, OP_CAST),
     .is_legal = true, .applies = has_wide_floats, .compute = flush_wide_floats},
    {"fp8-subnormals-flushed", "FP8 subnormals flushed to zero, which only wider floats may be",
     FAULT_OPS(WEIGHTED_SUMS, OP_AVG_POOL2D, OP_MAX_POOL2D, OP_ARGMAX), .applies = has_fp8,
     .compute = flush_fp8},
    {"cast-fp8-subnormals", "FP8 subnormals lost in a conversion", FAULT_OPS(OP_CAST),
     .applies = has_fp8, .compute = flush_fp8},
    {0},
};
