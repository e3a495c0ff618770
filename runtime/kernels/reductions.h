/* The reduction kernels. Each lane is one output, so the order within a reduction is kept. */
#pragma once

#include "runtime/kernels/floats.h"
#include "runtime/kernels/integers.h"
#include "runtime/kernels/kernels.h"

#define REDUCE_STEPS(Lane, field, result, width)                          \
    for (Dim step = 0; step < steps; step++) {                            \
        _Pragma("GCC unroll 1") for (Dim i = 0; i < (width); i++)         \
        {                                                                 \
            const Lane total = reductions->totals.field[i];               \
            const Lane value = ((const Lane *)lanes)[step * (width) + i]; \
            reductions->totals.field[i] = (result);                       \
        }                                                                 \
    }

/* Defines a Reduce that replaces each `total` with `result`, of it and the next `value`. With a
 * count that the compiler knows, the totals stay in registers from step to step. */
#define DEFINE_REDUCE(name, Lane, field, result)                                             \
    static void name(Reductions *restrict reductions, const void *restrict lanes, Dim steps) \
    {                                                                                        \
        const Dim count = reductions->count;                                                 \
        if (count == FEW_REDUCTIONS)                                                         \
            REDUCE_STEPS(Lane, field, result, FEW_REDUCTIONS)                                \
        else                                                                                 \
            REDUCE_STEPS(Lane, field, result, count)                                         \
        reductions->steps_done = wrapping_add(reductions->steps_done, (int32_t)steps);       \
    }

/* Returns `wins`, and if so makes this step the answer of reduction `i`. */
static inline bool note_winner(Reductions *reductions, Dim i, Dim step, bool wins)
{
    const int32_t index = wrapping_add(reductions->steps_done, (int32_t)step);
    reductions->indexes[i] = wins ? index : reductions->indexes[i];
    return wins;
}

/* Of equal values, and of NaNs, the first wins. */
static inline bool float_beats(float value, float best, bool ignores_nan)
{
    const bool is_nan = isnan(value), was_nan = isnan(best);
    return (value > best) | (ignores_nan ? was_nan & !is_nan : is_nan & !was_nan);
}

DEFINE_REDUCE(sum_i32, int32_t, i32, wrapping_add(total, value))
DEFINE_REDUCE(max_i32, int32_t, i32, total > value ? total : value)
DEFINE_REDUCE(min_i32, int32_t, i32, total < value ? total : value)
DEFINE_REDUCE(argmax_i32, int32_t, i32,
              note_winner(reductions, i, step, value > total) ? value : total)
DEFINE_REDUCE(sum_f32, float, f32, total + value)
DEFINE_REDUCE(sum_fp16, float, f32, rounded(DTYPE_FP16, total + value))
DEFINE_REDUCE(product_f32, float, f32, (total * value))
DEFINE_REDUCE(product_fp16, float, f32, rounded(DTYPE_FP16, (total * value)))
DEFINE_REDUCE(product_bf16, float, f32, rounded(DTYPE_BF16, (total * value)))
DEFINE_REDUCE(max_f32, float, f32, float_max(total, value, reductions->ignores_nan))
DEFINE_REDUCE(min_f32, float, f32, float_min(total, value, reductions->ignores_nan))
DEFINE_REDUCE(argmax_f32, float, f32,
              note_winner(reductions, i, step, float_beats(value, total, reductions->ignores_nan))
                  ? value
                  : total)

static Reduce *const REDUCERS[DTYPE_COUNT][REDUCTION_KINDS] = {
    [DTYPE_INT32] = {sum_i32, NULL, max_i32, min_i32, argmax_i32},
    [DTYPE_FP16] = {sum_fp16, product_fp16},
    [DTYPE_BF16] = {NULL, product_bf16},
    [DTYPE_FP32] = {sum_f32, product_f32, max_f32, min_f32, argmax_f32},
};
