/* Each operator's own rule: its LEVEL_CHECKs and ERROR_IFs, the REQUIREs that need no data, and
 * the shapes of its outputs. */
#pragma once

#include "tosa/operators.h"

typedef void Rule(Check *check);

/* window.c */
Rule check_convolution, check_depthwise_conv2d, check_transpose_conv2d, check_fully_connected,
    check_matmul, check_pool, check_avg_pool2d, check_fft, check_resize;

/* elementwise.c */
Rule check_unary, check_broadcast, check_clamp, check_mul, check_table, check_negate, check_rescale;

/* layout.c */
Rule check_argmax, check_reduce, check_concat, check_pad, check_dim, check_reshape, check_reverse,
    check_slice, check_tile, check_transpose, check_gather, check_const;

/* control.c */
Rule check_custom, check_cond_if, check_while_loop, check_variable, check_variable_write,
    check_variable_read;
