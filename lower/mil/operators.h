/* The MIL operators that can be lowered. */
#pragma once

#include "lower/mil/call.h"

/* What an empty tensor among the arguments does. */
typedef enum {
    EMPTY_PASSED,      /* the function meets it: call_term gives it, call_tensor refuses it */
    EMPTY_ELEMENTWISE, /* the result is empty, of the broadcast shape; the function is not called */
} EmptyRule;

typedef struct {
    const char *type;
    CallLowering *lower;
    int variant;
    const char *arguments; /* all that it knows, with a space between; any other is refused */
    EmptyRule empty;
} MilOperator;

/* The whole table, for the manual. */
const MilOperator *mil_operators(size_t *count);

/* NULL if it is not supported. */
const MilOperator *mil_operator_named(const char *type);

/* Constants and state */
enum { STATE_WRITE, STATE_UPDATE };
CallLowering mil_const, mil_identity, mil_read_state, mil_write_state;

/* Arithmetic, activations and reductions */
CallLowering mil_binary, mil_swapped_binary, mil_not_equal, mil_real_div, mil_floor_div, mil_mod,
    mil_pow, mil_select, mil_exact_unary, mil_float_unary, mil_inverse, mil_log, mil_rsqrt,
    mil_sqrt, mil_square, mil_exp2, mil_sign, mil_round, mil_clip, mil_threshold, mil_cast;
CallLowering mil_relu, mil_relu6, mil_silu, mil_softplus, mil_softsign, mil_leaky_relu, mil_elu,
    mil_thresholded_relu, mil_clamped_relu, mil_linear_activation, mil_scaled_tanh,
    mil_sigmoid_hard, mil_gelu, mil_prelu, mil_softmax;
CallLowering mil_reduce, mil_reduce_prod, mil_reduce_mean, mil_reduce_l1_norm, mil_reduce_l2_norm,
    mil_reduce_sum_square, mil_reduce_log_sum, mil_reduce_log_sum_exp, mil_reduce_arg, mil_cumsum;
CallLowering mil_batch_norm, mil_instance_norm, mil_layer_norm, mil_l2_norm,
    mil_local_response_norm;

/* Data movement and shapes */
CallLowering mil_reshape, mil_reshape_like, mil_expand_dims, mil_squeeze, mil_flatten2d;
CallLowering mil_shape, mil_range_1d, mil_fill, mil_fill_like;
CallLowering mil_transpose, mil_concat, mil_stack, mil_split, mil_tile, mil_reverse, mil_pad;
CallLowering mil_slice_by_index, mil_crop, mil_slice_by_size, mil_slice_update;
CallLowering mil_gather, mil_gather_along_axis, mil_gather_nd, mil_one_hot, mil_band_part, mil_topk;

/* Whether a block's cells are next to each other among the channels, or its channels are. */
enum { CELLS_ADJACENT, CHANNELS_ADJACENT };
CallLowering mil_depth_to_space, mil_space_to_depth;

/* Layers */
CallLowering mil_conv, mil_conv_transpose, mil_max_pool, mil_avg_pool, mil_l2_pool,
    mil_upsample_nearest_neighbor, mil_upsample_bilinear, mil_resize_nearest_neighbor,
    mil_resize_bilinear, mil_resize, mil_linear, mil_matmul, mil_einsum,
    mil_scaled_dot_product_attention, mil_lstm;

/* Compressed weights and quantization */
CallLowering mil_constexpr_affine_dequantize, mil_constexpr_blockwise_shift_scale;
CallLowering mil_constexpr_cast, mil_constexpr_lut_to_dense, mil_constexpr_sparse_to_dense;
CallLowering mil_constexpr_lut_to_sparse, mil_constexpr_sparse_blockwise_shift_scale;
CallLowering mil_quantize, mil_dequantize;
