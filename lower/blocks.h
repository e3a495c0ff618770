/* What source frameworks have and TOSA lacks, built from TOSA's operators. Each block checks its
 * arguments, works within level 8K where it can, and emits nothing where nothing would change.
 * Axes are never negative. */
#pragma once

#include "lower/lowering.h"

/* Data movement (lower/blocks/layout.c) */

/* Adds those axes of `from` to the end of `shape`. It fails past MAX_RANK. */
void append_axes(Lowering *lowering, Shape *shape, const Shape *from, int begin, int end);

/* Fails unless `input` has that axis. False after any failure. */
bool lowering_require_axis(Lowering *lowering, const Value *input, int axis);

Value *emit_reshape(Lowering *lowering, Value *input, const Shape *shape);

/* Result axis i is input axis perms[i]. Transposes merge and cancel, also across the elementwise
 * operators, slices, pads, reductions and concatenations between them. */
Value *emit_transpose(Lowering *lowering, Value *input, const int32_t *perms);

Value *emit_move_axis(Lowering *lowering, Value *input, int from, int to);

/* Moves axis 1 to the end, and back. */
Value *emit_channels_last(Lowering *lowering, Value *input);
Value *emit_channels_first(Lowering *lowering, Value *input);

/* `start`, `size`, `before` and `after` have an entry for each axis. */
Value *emit_slice(Lowering *lowering, Value *input, const Dim *start, const Dim *size);
Value *emit_slice_axis(Lowering *lowering, Value *input, int axis, Dim start, Dim size);
Value *emit_pad(Lowering *lowering, Value *input, const Dim *before, const Dim *after, double fill);

/* Pads with the input's own elements. Reflection does not repeat the edge. */
typedef enum { BORDER_REFLECT, BORDER_REPLICATE } Border;
Value *emit_border(Lowering *lowering, Value *input, const Dim *before, const Dim *after,
                   Border border);

Value *emit_reverse(Lowering *lowering, Value *input, int axis);
Value *emit_tile(Lowering *lowering, Value *input, const Dim *multiples);

/* Of any number of inputs. */
Value *emit_concat(Lowering *lowering, Operands inputs, int axis);

Value *emit_broadcast_to(Lowering *lowering, Value *input, const Shape *shape);

/* Along `axis`, result i is input indices[i]. */
Value *emit_take(Lowering *lowering, Value *input, int axis, const Dim *indices, Dim count);

/* GATHER, for BOOL too: [N, K, C] and indices [N, W] give [N, W, C]. */
Value *emit_gather_rows(Lowering *lowering, Value *values, Value *indices);

/* table[index] for each element of the INT32 `indices`. `table` has rank 1. */
Value *emit_lookup(Lowering *lowering, Value *table, Value *indices);

/* Indexing by INT32 tensors (lower/blocks/indexing.c). One that is out of range makes the result
 * unpredictable. */

/* The INT32 vector 0, step, 2 * step, ... */
Value *emit_steps(Lowering *lowering, Dim count, Dim step);

/* The axes of `indices` replace `axis`, but for the first `batch_axes`, which both have. */
Value *emit_gather(Lowering *lowering, Value *input, int axis, Value *indices, int batch_axes);

/* One element for each index. The shapes differ in `axis` alone. */
Value *emit_gather_along(Lowering *lowering, Value *input, int axis, Value *indices);

/* The indices of the `count` largest or smallest elements along `axis`, in order. Equal elements
 * keep their order, and NaN comes last. */
Value *emit_top_indices(Lowering *lowering, Value *input, int axis, Dim count, bool smallest);

/* Arithmetic (lower/blocks/arithmetic.c). Operands broadcast as in NumPy, and NaN propagates. */

void lowering_require_one_type(Lowering *lowering, const Value *a, const Value *b);

/* CAST, so floats round to the nearest integer and saturate. Any value but 0 is true. */
Value *emit_cast(Lowering *lowering, Value *input, DType type);

/* (x - input_zero_point) * multiplier / 2^shift + output_zero_point, rounded once. */
typedef struct {
    int32_t multiplier;
    int shift;
} FixedPoint;
static const FixedPoint FIXED_ONE = {1 << 30, 30};
typedef struct {
    FixedPoint factor;
    int32_t input_zero_point, output_zero_point;
    bool input_unsigned;
} Rescaling;
Value *emit_rescale(Lowering *lowering, Value *input, DType type, Rescaling rescaling);

/* A cast to FP32 that refuses what is not a float. The float blocks below work in FP32 themselves,
 * and round to their input's type once. */
Value *emit_wide_float(Lowering *lowering, Value *input);

/* The result has the operands' type, or BOOL for a comparison. MUL has no shift. Where TOSA
 * has an operator for INT32 alone, narrower integers go through it and wrap. */
Value *emit_unary(Lowering *lowering, Op op, Value *input);
Value *emit_binary(Lowering *lowering, Op op, Value *a, Value *b);
Value *emit_with_scalar(Lowering *lowering, Op op, Value *a, double b);
Value *emit_select(Lowering *lowering, Value *condition, Value *if_true, Value *if_false);

/* For INT32 too. A bound may be infinite, which for integers means none. */
Value *emit_clamp(Lowering *lowering, Value *input, double low, double high);

/* A constant with the type and rank of `like`. */
Value *emit_scalar_like(Lowering *lowering, const Value *like, double value);

Value *emit_is_below(Lowering *lowering, Value *input, double bound);
Value *emit_select_scalar(Lowering *lowering, Value *condition, double if_true, Value *if_false);

/* -1 or 1; a zero or a NaN stays. */
Value *emit_sign(Lowering *lowering, Value *input);

/* Rounds a float toward zero. */
Value *emit_truncate(Lowering *lowering, Value *input);

/* x < 0 ? alpha * (exp(x) - 1) : x */
Value *emit_elu(Lowering *lowering, Value *input, double alpha);

/* x < 0 ? x * slope : x */
Value *emit_leaky_relu(Lowering *lowering, Value *input, Value *slope);

/* A REDUCE operator over each axis whose bit is set. The axes stay, with size 1. */
Value *emit_reduce(Lowering *lowering, Op op, Value *input, uint32_t axes);
Value *emit_mean(Lowering *lowering, Value *input, uint32_t axes);

/* x * base^-beta, where base is bias + weight * (the sum of `size` squares centred on x). */
typedef struct {
    int axis;
    Dim size; /* odd */
    double weight, bias, beta;
    Value *base; /* a result */
} LocalResponse;
Value *emit_local_response(Lowering *lowering, Value *input, LocalResponse *response);

Value *emit_softmax(Lowering *lowering, Value *input, int axis);

/* (x - mean) / sqrt(variance + epsilon) * scale + offset; all but `variance` may be NULL. */
typedef struct {
    Value *mean, *variance, *scale, *offset;
    double epsilon;
    bool folds_mean; /* into the offset, if it is constant. That cancels where it is large. */
} Normalization;
Value *emit_normalization(Lowering *lowering, Value *input, const Normalization *normalization);

/* Division and powers (lower/blocks/division.c and powers.c), of floats or INT32. No operand breaks
 * a REQUIRE: an integer divided by 0 gives 0, and so does its remainder. */

/* A float result is exact if its type can hold it and the dividend or radicand is above 2^-100, and
 * else within an ulp. Integers round toward zero. */
Value *emit_divide(Lowering *lowering, Value *a, Value *b);
Value *emit_square_root(Lowering *lowering, Value *input); /* floats only */

/* As in Python: the remainder has the divisor's sign. One that FP32 cannot find exactly is NaN,
 * which takes a quotient above 2^47. */
Value *emit_floor_divide(Lowering *lowering, Value *a, Value *b);
Value *emit_modulo(Lowering *lowering, Value *a, Value *b);

/* As C's pow, but a constant 0.5 or -0.5 is a square root. Integers wrap. */
Value *emit_power(Lowering *lowering, Value *x, Value *y);

/* Sliding windows (lower/blocks/convolution.c and pooling.c), on [N, H, W, C]. Sizes round down,
 * although TOSA's strides must divide exactly. */

typedef struct {
    Dim kernel[2], stride[2], dilation[2]; /* height, then width */
    Dim before[2], after[2];               /* padding */
} Window;

static inline bool window_is_padded(const Window *window)
{
    return window->before[0] || window->before[1] || window->after[0] || window->after[1];
}

/* INT8 operands give INT32 sums, and floats give their own type, summed in FP32. */
typedef struct {
    Window window;  /* its kernel is not read: the weights have it */
    Value *weights; /* [OC, KH, KW, IC / groups] */
    Value *bias;    /* [OC] of the result's type, or NULL */
    Dim groups;
    int32_t input_zero_point, weight_zero_point;
    bool local_bound;
} Convolution;
Value *emit_convolution(Lowering *lowering, Value *input, const Convolution *convolution);

/* Each size is (in - 1) * stride + (kernel - 1) * dilation + 1 - before - after, so negative
 * padding adds cells. Input cell i and tap k meet at i * stride + k * dilation - before. */
Value *emit_transposed_convolution(Lowering *lowering, Value *input,
                                   const Convolution *convolution);

/* [M, K] times the transpose of weights [OC, K], plus the bias. The window and groups are not
 * read. */
Value *emit_fully_connected(Lowering *lowering, Value *input, const Convolution *layer);

/* Padding never wins. A window that misses the image gives the type's lowest value, or -inf. */
Value *emit_max_pool(Lowering *lowering, Value *input, const Window *window);

/* Floats. Unless `padding_counts`, the divisor is the number of cells inside the image. A window
 * that misses the image gives 0. */
Value *emit_average_pool(Lowering *lowering, Value *input, const Window *window,
                         bool padding_counts);

/* The INT32 sum of x - zero_point over each window of an INT8 image. Padding adds nothing. */
Value *emit_window_sums(Lowering *lowering, Value *input, const Window *window, int32_t zero_point);

/* The number of windows along spatial axis 0 or 1, which is 0 if none fits or the window has a
 * number out of range. */
Dim window_count(const Window *window, int axis, Dim size);
