/* The elementwise kernels, as plain loops that the compiler vectorizes for the tier whose file
 * includes this. */
#pragma once

#include "runtime/kernels/floats.h"
#include "runtime/kernels/kernels.h"

/* A loop that sets to[i] to `result`, which may use from[i] as `element`. */
#define MAP(To, to, From, from, count, result)              \
    do {                                                    \
        for (Dim i = 0; i < (count); i++) {                 \
            const From element = ((const From *)(from))[i]; \
            ((To *)(to))[i] = (To)(result);                 \
        }                                                   \
    } while (0)

static void load_integers(int64_t *restrict to, const void *restrict from, DType type, int count)
{
    switch (type) {
    case DTYPE_INT8: MAP(int64_t, to, int8_t, from, count, element); break;
    case DTYPE_UINT8: MAP(int64_t, to, uint8_t, from, count, element); break;
    case DTYPE_INT16: MAP(int64_t, to, int16_t, from, count, element); break;
    case DTYPE_UINT16: MAP(int64_t, to, uint16_t, from, count, element); break;
    case DTYPE_INT32: MAP(int64_t, to, int32_t, from, count, element); break;
    default: MAP(int64_t, to, int64_t, from, count, element); break;
    }
}

static void store_integers(void *restrict to, const int64_t *restrict from, DType type, int count)
{
    switch (dtype_size(type)) {
    case 1: MAP(uint8_t, to, int64_t, from, count, element); break;
    case 2: MAP(uint16_t, to, int64_t, from, count, element); break;
    default: MAP(uint32_t, to, int64_t, from, count, element); break;
    }
}

static void rescale_any(const Rescale *rescale, void *to, const void *from, int count)
{
    const int64_t low = DTYPES[rescale->to].min, high = DTYPES[rescale->to].max;
    const int64_t nudge = rescale->double_round ? 1 << 30 : 0;
    int64_t values[MAX_RESCALE_COUNT];
    load_integers(values, from, rescale->from, count);
    for (int i = 0; i < count; i++) {
        const int64_t value = values[i] - rescale->input_zp, shift = rescale->shifts[i];
        const int64_t second_round = shift > 31 ? (value < 0 ? -nudge : nudge) : 0;
        /* Unsigned, so that a value that breaks a REQUIRE only wraps. */
        const uint64_t product =
            (uint64_t)value * (uint64_t)rescale->multipliers[i] + (uint64_t)second_round;
        /* The last bit shifted out is the half that rounds up. */
        const int64_t halves = (int64_t)product >> (shift - 1);
        const int64_t result = (halves >> 1) + (halves & 1) + rescale->output_zp;
        const int64_t raised = result < low ? low : result;
        values[i] = raised > high ? high : raised;
    }
    store_integers(to, values, rescale->to, count);
}

static inline int32_t clamp_integer(int32_t value, Clamp clamp)
{
    const int32_t raised = value < clamp.low ? clamp.low : value;
    return raised > clamp.high ? clamp.high : raised;
}

/* An integer that compares as the float does, so both zeros give 0. */
static inline int32_t float_order(int32_t bits, int32_t magnitude_mask)
{
    return bits & ~magnitude_mask ? -(bits & magnitude_mask) : bits;
}

/* A tie keeps the value in apply_max_s, and takes the bound in apply_min_s. */
static inline int32_t clamp_float(int32_t bits, Clamp clamp, int32_t mask, int32_t infinity)
{
    const int32_t raised =
        float_order(bits, mask) >= float_order(clamp.low, mask) ? bits : clamp.low;
    const int32_t result =
        float_order(raised, mask) < float_order(clamp.high, mask) ? raised : clamp.high;
    return (bits & mask) > infinity ? clamp.nan : result;
}

static void clamp_any(const Clamp *bounds, void *to, const void *from, Dim count)
{
    const Clamp clamp = *bounds;
    const int32_t infinity = clamp.type == DTYPE_FP16 ? FP16_INFINITY : BF16_INFINITY;
    if (clamp.type == DTYPE_INT8) {
        MAP(int8_t, to, int8_t, from, count, clamp_integer(element, clamp));
    } else if (clamp.type == DTYPE_INT16) {
        MAP(int16_t, to, int16_t, from, count, clamp_integer(element, clamp));
    } else if (clamp.type == DTYPE_FP32) {
        MAP(float, to, float, from, count,
            fp32_value((uint32_t)clamp_float((int32_t)fp32_bits(element), clamp, INT32_MAX,
                                             FP32_INFINITY)));
    } else {
        MAP(uint16_t, to, uint16_t, from, count, clamp_float(element, clamp, INT16_MAX, infinity));
    }
}

static void install_elementwise(Kernels *kernels)
{
    kernels->rescale = rescale_any;
    kernels->clamp = clamp_any;
}
