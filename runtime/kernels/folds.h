/* The kernels for reductions whose order cannot matter. A vector takes neighbours of one run. */
#pragma once

#include "runtime/kernels/floats.h"
#include "runtime/kernels/integers.h"
#include "runtime/kernels/kernels.h"

#define DEFINE_INTEGER_FOLD(name, Element, first, result)                                 \
    static bool name(void *restrict to, const void *restrict runs, Dim count, Dim length) \
    {                                                                                     \
        for (Dim run = 0; run < count; run++) {                                           \
            Element total = first;                                                        \
            for (Dim i = 0; i < length; i++) {                                            \
                const Element value = ((const Element *)runs)[run * length + i];          \
                total = (Element)(result);                                                \
            }                                                                             \
            ((Element *)to)[run] = total;                                                 \
        }                                                                                 \
        return true;                                                                      \
    }

#define DEFINE_INTEGER_EXTREMES(bits)                                     \
    DEFINE_INTEGER_FOLD(fold_max_i##bits, int##bits##_t, INT##bits##_MIN, \
                        total > value ? total : value)                    \
    DEFINE_INTEGER_FOLD(fold_min_i##bits, int##bits##_t, INT##bits##_MAX, \
                        total < value ? total : value)

DEFINE_INTEGER_FOLD(fold_sum_i32, int32_t, 0, wrapping_add(total, value))
DEFINE_INTEGER_EXTREMES(8)
DEFINE_INTEGER_EXTREMES(16)
DEFINE_INTEGER_EXTREMES(32)

/* Inverting the magnitude of negative floats orders their bits as signed integers: -0 is -1, and
 * the NaNs lie beyond the infinities. Doing it again gives the float back. */
static inline int32_t float_rank(int32_t bits, int32_t magnitude_mask)
{
    return bits ^ (bits >> 31 & magnitude_mask);
}

#define DEFINE_FLOAT_FOLD(name, Bits, mask, infinity, extreme)                                    \
    static bool name(void *restrict to, const void *restrict runs, Dim count, Dim length)         \
    {                                                                                             \
        for (Dim run = 0; run < count; run++) {                                                   \
            Bits least = (mask), most = ~(mask);                                                  \
            for (Dim i = 0; i < length; i++) {                                                    \
                const Bits rank = (Bits)float_rank(((const Bits *)runs)[run * length + i], mask); \
                least = (Bits)(rank < least ? rank : least);                                      \
                most = (Bits)(rank > most ? rank : most);                                         \
            }                                                                                     \
            if (most > (infinity) || least < ~(infinity) || (extreme) == 0 || (extreme) == -1)    \
                return false;                                                                     \
            ((Bits *)to)[run] = (Bits)float_rank(extreme, mask);                                  \
        }                                                                                         \
        return true;                                                                              \
    }

#define DEFINE_FLOAT_EXTREMES(type, bits, infinity)                                    \
    DEFINE_FLOAT_FOLD(fold_max_##type, int##bits##_t, INT##bits##_MAX, infinity, most) \
    DEFINE_FLOAT_FOLD(fold_min_##type, int##bits##_t, INT##bits##_MAX, infinity, least)

DEFINE_FLOAT_EXTREMES(fp16, 16, FP16_INFINITY)
DEFINE_FLOAT_EXTREMES(bf16, 16, BF16_INFINITY)
DEFINE_FLOAT_EXTREMES(f32, 32, FP32_INFINITY)

static Fold *const FOLDS[DTYPE_COUNT][REDUCTION_KINDS] = {
    [DTYPE_BOOL] = {[BY_MAX] = fold_max_i8, [BY_MIN] = fold_min_i8},
    [DTYPE_INT8] = {[BY_MAX] = fold_max_i8, [BY_MIN] = fold_min_i8},
    [DTYPE_INT16] = {[BY_MAX] = fold_max_i16, [BY_MIN] = fold_min_i16},
    [DTYPE_INT32] = {[BY_SUM] = fold_sum_i32, [BY_MAX] = fold_max_i32, [BY_MIN] = fold_min_i32},
    [DTYPE_FP16] = {[BY_MAX] = fold_max_fp16, [BY_MIN] = fold_min_fp16},
    [DTYPE_BF16] = {[BY_MAX] = fold_max_bf16, [BY_MIN] = fold_min_bf16},
    [DTYPE_FP32] = {[BY_MAX] = fold_max_f32, [BY_MIN] = fold_min_f32},
};
