/* The dot products of the convolutions, MATMUL and FULLY_CONNECTED. An operator says which inputs
 * meet which weights, and in what order. This does the arithmetic, for several neighbouring output
 * channels at once: each channel's sum keeps that order, and the types are looked at once a run. */
#pragma once

#include "ref/operation.h"

/* The sums in progress for some channels of one output position. */
typedef struct Dot Dot;

typedef struct DotProducts {
    const Tensor *input, *weight, *input_zp, *weight_zp;
    const Tensor *bias; /* or NULL */
    bool bias_first;    /* the sum starts from the bias instead of ending with it */

    /* A channel has `taps` runs of `depth` weights. Its weight number `term` in batch `n` is
     * element n * batch_stride + channel * channel_stride + term * term_stride. */
    Dim taps, depth, channel_stride, term_stride;
    Dim batch_stride; /* 0 if batches share the weights */

    /* DEPTHWISE_CONV2D's M: each channel then has its own input, at channel / M. Otherwise 0. */
    Dim multiplier;

    /* Calls dot_accumulate for each tap of `position`, which counts outputs but not channels. */
    void (*sum)(Dot *dot, const void *context, Dim position);
    const void *context;
} DotProducts;

/* For i from 0 to depth, in each channel:
 *     acc = apply_add_s(acc, apply_mul_s(input[offset + i] - input_zp, weight[tap][i] - weight_zp))
 */
void dot_accumulate(Dot *dot, Dim offset, Dim tap);

/* Writes apply_add_s(static_cast<out_t>(acc), bias) for every output, whose last axis is channels.
 */
bool dot_products(const Operation *op, const DotProducts *products);
