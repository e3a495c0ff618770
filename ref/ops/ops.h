/* The operators' bodies, a file to a chapter of the specification. */
#pragma once

#include "ref/operation.h"

/* Tensor operators: convolution.c, pool.c, fft.c, and ARGMAX in reduction.c */
Body ref_convolution, ref_depthwise_conv2d, ref_transpose_conv2d, ref_fully_connected, ref_matmul,
    ref_avg_pool2d, ref_max_pool2d, ref_fft, ref_argmax;

/* activation.c */
Body ref_clamp, ref_erf, ref_sigmoid, ref_tanh;

/* binary.c */
Body ref_add, ref_arithmetic_right_shift, ref_bitwise_and, ref_bitwise_or, ref_bitwise_xor,
    ref_intdiv, ref_logical_left_shift, ref_logical_right_shift, ref_maximum, ref_minimum, ref_mul,
    ref_pow, ref_sub, ref_table;

/* unary.c */
Body ref_abs, ref_bitwise_not, ref_ceil, ref_clz, ref_cos, ref_exp, ref_floor, ref_log,
    ref_logical_not, ref_negate, ref_reciprocal, ref_rsqrt, ref_sin;

/* comparison.c */
Body ref_select, ref_equal, ref_greater, ref_greater_equal;

/* reduction.c */
Body ref_reduce_max, ref_reduce_min, ref_reduce_product, ref_reduce_sum;

/* layout.c */
Body ref_concat, ref_pad, ref_dim, ref_identity, ref_reverse, ref_slice, ref_tile, ref_transpose,
    ref_gather, ref_scatter;

/* image.c */
Body ref_resize;

/* conversion.c */
Body ref_cast, ref_rescale;

/* control.c */
Body ref_custom, ref_cond_if, ref_while_loop, ref_variable_write, ref_variable_read;

/* CONST, CONST_SHAPE and VARIABLE have none, since they compute nothing. */
extern Body *const BODIES[OP_COUNT];
