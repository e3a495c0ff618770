/* The Caffe2 operators that can be lowered. */
#pragma once

#include "lower/caffe2/step.h"

/* What naming the DNNLOWP engine does to an operator. */
typedef enum {
    DNNLOWP_IGNORED, /* it has no such version */
    DNNLOWP_CHOOSES, /* between two kinds of arithmetic */
    DNNLOWP_NEEDED,  /* it has no other version */
    DNNLOWP_REFUSED, /* that version cannot be reproduced */
} DnnlowpRole;

enum { ANY_NUMBER = INT32_MAX };

/* The counts are checked before `lower` is called. There is always a first output. */
typedef struct {
    const char *type;
    StepLowering *lower;
    size_t min_inputs, max_inputs, max_outputs;
    DnnlowpRole dnnlowp;
} NetOperatorKind;

/* The whole table, for the manual. */
const NetOperatorKind *net_operator_kinds(size_t *count);

/* NULL if the operator, with its engine, is not supported. */
const NetOperatorKind *net_operator_kind(const NetOperator *op);

Engine net_operator_engine(const NetOperator *op);

/* Fails with one message that lists every operator of the net that is not supported. */
bool net_check_supported(const Net *net, Error *error);

/* Float operators, data movers and fills */
StepLowering caffe2_add, caffe2_average_pool, caffe2_channel_shuffle, caffe2_clip, caffe2_concat,
    caffe2_constant_fill, caffe2_conv, caffe2_conv_transpose, caffe2_copy, caffe2_div,
    caffe2_dropout, caffe2_elu, caffe2_expand_dims, caffe2_fc, caffe2_flatten,
    caffe2_given_tensor_fill, caffe2_given_tensor_int_fill, caffe2_int8_given_int_tensor_fill,
    caffe2_int8_given_tensor_fill, caffe2_leaky_relu, caffe2_lrn, caffe2_max_pool, caffe2_mul,
    caffe2_nchw_to_nhwc, caffe2_nhwc_to_nchw, caffe2_prelu, caffe2_relu, caffe2_reshape,
    caffe2_resize_nearest, caffe2_scale, caffe2_sigmoid, caffe2_slice, caffe2_softmax,
    caffe2_spatial_bn, caffe2_squeeze, caffe2_sub, caffe2_sum, caffe2_tanh, caffe2_transpose;

/* Quantized operators */
StepLowering caffe2_int8_add, caffe2_int8_average_pool, caffe2_int8_average_pool_relu,
    caffe2_int8_concat, caffe2_int8_conv, caffe2_int8_conv_relu, caffe2_int8_conv_transpose,
    caffe2_int8_dequantize, caffe2_int8_fc, caffe2_int8_fc_relu, caffe2_int8_leaky_relu,
    caffe2_int8_max_pool, caffe2_int8_max_pool_relu, caffe2_int8_quantize, caffe2_int8_relu,
    caffe2_int8_sigmoid, caffe2_int8_softmax, caffe2_int8_sum, caffe2_int8_sum_relu;
