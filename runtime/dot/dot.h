/* Sums of products: what the convolutions, FULLY_CONNECTED and MATMUL all lower to. */
#pragma once

#include "runtime/dot/window.h"

typedef enum {
    WEIGHTS_BY_COLUMN, /* [column][tap][channel] */
    WEIGHTS_BY_TAP,    /* [tap][channel][column] */
    WEIGHTS_DEPTHWISE, /* [tap][column], and each column reads one input channel */
} WeightLayout;

/* The last dimensions of the input and the output are channels and columns. With FP32 sums,
 * the input or the weights may be FP16 in place of FP32. */
typedef struct {
    const Value *input, *weights, *input_zp, *weight_zp, *output;
    const Value *bias; /* or NULL */
    DType accumulator;
    WeightLayout layout;
    Axis axes[WINDOW_AXES];
} DotProduct;

bool emit_dot_product(Compiler *compiler, const DotProduct *dot);
