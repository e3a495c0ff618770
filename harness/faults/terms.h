/* The dot products of the convolutions, MATMUL and FULLY_CONNECTED, one result at a time. */
#pragma once

#include "harness/faults/variant.h"

#define CONVOLUTION_OPS OP_CONV2D, OP_CONV3D, OP_DEPTHWISE_CONV2D, OP_TRANSPOSE_CONV2D
#define BIASED_OPS CONVOLUTION_OPS, OP_FULLY_CONNECTED
#define DOT_PRODUCT_OPS BIASED_OPS, OP_MATMUL

typedef enum {
    TAP_INPUT,
    TAP_PADDING,
    TAP_GAP, /* between two inputs of TRANSPOSE_CONV2D */
} TapKind;

/* The integers behind one result, in the kernel's order and with their zero points still in. */
typedef struct {
    const int32_t *inputs, *weights; /* where there is no input, its zero point stands */
    const uint8_t *kinds;            /* TapKind */
    Dim count;
    int64_t input_zp, weight_zp;
} Terms;

/* A result, without its bias. */
typedef int64_t TermSum(const Terms *terms);

int64_t terms_exact_sum(const Terms *terms);

/* For an operation on integers. A result that does not fit wraps. */
bool compute_terms(const Operation *op, TermSum *sum);

/* Defines the Body `name`, which does only that. */
#define TERMS_BODY(name, sum)             \
    static bool name(const Operation *op) \
    {                                     \
        return compute_terms(op, sum);    \
    }

/* Like compute_correctly, for operands on which an integer sum may overflow and wrap. */
bool compute_wrapping(const Operation *op);
bool compute_wrapping_with_input(const Operation *op, size_t index, const Tensor *input);
