/* The reduction kernels. Each lane is one output, so the order within a reduction is kept. */
#pragma once

#include "runtime/kernels/floats.h"
#include "runtime/kernels/integers.h"
#include "runtime/kernels/kernels.h"

/* Defines a Reduce that replaces each `total` with `result`, of it and the next `value`. */
#define DEFINE_REDUCE(name, Lane, field, result)                                             \
    static void name(Reductions *restrict reductions, const void *restrict lanes, Dim steps) \
    {                                                                                        \
        const Dim count = reductions->count;                                                 \
        for (Dim step = 0; step < steps; step++) {                                           \
            for (Dim i = 0; i < count; i++) {                                                \
                const Lane total = reductions->totals.field[i];                              \
                const Lane value = ((const Lane *)lanes)[step * count + i];                  \
                reductions->totals.field[i] = (result);                                      \
            }                                                                                \
            reductions->steps_done = wrapping_add(reductions->steps_done, 1);                \
        }                                                                                    \
    }

/* Returns `wins`, and if so makes this step the answer of reduction `i`. */
static inline bool note_winner(Reductions *reductions, Dim i, bool wins)
{
    reductions->indexes[i] = wins ? reductions->steps_done : reductions->indexes[i];
    return wins;
}

/* Of equal values, and of NaNs, the first wins. */
static inline bool float_beats(float value, float best, bool ignores_nan)
{
    return value > best ||
           (ignores_nan ? isnan(best) && !isnan(value) : isnan(value) && !isnan(best));
}

DEFINE_REDUCE(sum_i32, int32_t, i32, wrapping_add(total, value))
DEFINE_REDUCE(max_i32, int32_t, i32, total > value ? total : value)
DEFINE_REDUCE(min_i32, int32_t, i32, total < value ? total : value)
DEFINE_REDUCE(argmax_i32, int32_t, i32, note_winner(reductions, i, value > total) ? value : total)
DEFINE_REDUCE(sum_f32, float, f32, total + value)
DEFINE_REDUCE(sum_fp16, float, f32, rounded(DTYPE_FP16, total + value))
DEFINE_REDUCE(product_f32, float, f32, (total * value))
DEFINE_REDUCE(product_fp16, float, f32, rounded(DTYPE_FP16, (total * value)))
DEFINE_REDUCE(product_bf16, float, f32, rounded(DTYPE_BF16, (total * value)))
DEFINE_REDUCE(max_f32, float, f32, float_max(total, value, reductions->ignores_nan))
DEFINE_REDUCE(min_f32, float, f32, float_min(total, value, reductions->ignores_nan))
DEFINE_REDUCE(argmax_f32, float, f32,
              note_winner(reductions, i, float_beats(value, total, reductions->ignores_nan))
                  ? value
                  : total)

static Reduce *const REDUCERS[DTYPE_COUNT][REDUCTION_KINDS] = {
    [DTYPE_INT32] = {sum_i32, NULL, max_i32, min_i32, argmax_i32},
    [DTYPE_FP16] = {sum_fp16, product_fp16},
    [DTYPE_BF16] = {NULL, product_bf16},
    [DTYPE_FP32] = {sum_f32, product_f32, max_f32, min_f32, argmax_f32},
};
