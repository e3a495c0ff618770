/* The runtime's own float formats, written as selections so that loops over them vectorize. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "tosa/dtype.h"

enum {
    FP32_INFINITY = 0x7F800000,
    FP32_NAN = 0x7FC00000,
    FP16_INFINITY = 0x7C00,
    FP16_NAN = 0x7E00,
    BF16_INFINITY = 0x7F80,
    BF16_NAN = 0x7FC0,
    FP8E5M2_INFINITY = 0x7C,
    FP8E5M2_NAN = 0x7E,
    FP8E4M3_NAN = 0x7F,
    FP16_TO_FP32_BIAS = (127 - 15) << 23,
};

static inline uint32_t fp32_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float fp32_value(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float bf16_value(uint32_t bits)
{
    return fp32_value(bits << 16);
}

static inline float fp16_value(uint32_t bits)
{
    const uint32_t code = bits & 0x7FFF;
    const uint32_t subnormal = fp32_bits((float)(int32_t)code * 0x1p-24F);
    const uint32_t finite = code < 0x400 ? subnormal : (code << 13) + FP16_TO_FP32_BIAS;
    const uint32_t magnitude = code < FP16_INFINITY ? finite : code << 13 | FP32_INFINITY;
    return fp32_value((bits & 0x8000) << 16 | magnitude);
}

static inline float fp8e5m2_value(uint32_t bits)
{
    return fp16_value(bits << 8);
}

static inline float fp8e4m3_value(uint32_t bits)
{
    const uint32_t code = bits & 0x7F;
    return fp16_value(code == FP8E4M3_NAN ? FP16_NAN : (bits & 0x80) << 8 | code << 7) * 0x1p8F;
}

/* Drops `count` bits, to nearest with ties to even. */
static inline uint32_t shift_rounding(uint32_t bits, int count)
{
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

/* The code of a magnitude in a format with less range than FP32, up to `overflow`. */
static inline uint32_t short_code(float magnitude, int fraction_bits, int bias, uint32_t overflow)
{
    const int dropped = 23 - fraction_bits;
    const uint32_t rebias = (uint32_t)(127 - bias) << 23, smallest_normal = rebias + (1U << 23);
    /* One ulp of this is the smallest subnormal, so the addition rounds to a count of them. */
    const uint32_t anchor = smallest_normal + ((uint32_t)dropped << 23);
    const uint32_t subnormal = fp32_bits(magnitude + fp32_value(anchor)) - anchor;
    const uint32_t normal = shift_rounding(fp32_bits(magnitude) - rebias, dropped);
    const uint32_t bounded = normal < overflow ? normal : overflow;
    return magnitude < fp32_value(smallest_normal) ? subnormal : bounded;
}

/* Each of these rounds to nearest, and gives the canonical NaN for any NaN. */
static inline uint32_t fp32_result(float value)
{
    return isnan(value) ? FP32_NAN : fp32_bits(value);
}

static inline uint32_t bf16_result(float value)
{
    return shift_rounding(fp32_result(value), 16);
}

static inline uint32_t fp16_result(float value)
{
    const uint32_t code = short_code(fabsf(value), 10, 15, FP16_INFINITY);
    return isnan(value) ? FP16_NAN : (fp32_bits(value) >> 16 & 0x8000) | code;
}

static inline uint32_t fp8e5m2_result(float value)
{
    const uint32_t code = short_code(fabsf(value), 2, 15, FP8E5M2_INFINITY);
    return isnan(value) ? FP8E5M2_NAN : (fp32_bits(value) >> 24 & 0x80) | code;
}

static inline uint32_t fp8e4m3_result(float value)
{
    const uint32_t code = short_code(fabsf(value), 3, 7, FP8E4M3_NAN);
    return code == FP8E4M3_NAN ? FP8E4M3_NAN : (fp32_bits(value) >> 24 & 0x80) | code;
}

/* The nearest value of FP16, BF16 or FP32. */
static inline float rounded(DType type, float value)
{
    if (type == DTYPE_FP32)
        return value;
    return type == DTYPE_FP16 ? fp16_value(fp16_result(value)) : bf16_value(bf16_result(value));
}

/* A float that rounds to `type` as `value` does: for a shorter type, an inexact one is odd. */
static inline float float_for(DType type, double value)
{
    const float nearest = (float)value;
    if (type == DTYPE_FP32 || (double)nearest == value || isnan(value))
        return nearest;
    return fp32_value((fp32_bits(nearest) - (fabs((double)nearest) > fabs(value))) | 1);
}

/* apply_max_s and apply_min_s. */
static inline float float_max(float a, float b, bool ignores_nan)
{
    return a >= b || isnan(ignores_nan ? b : a) ? a : b;
}

static inline float float_min(float a, float b, bool ignores_nan)
{
    return a < b || isnan(ignores_nan ? b : a) ? a : b;
}
