/* The runtime's own float formats, written as selections so that loops over them vectorize. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

enum {
    FP32_INFINITY = 0x7F800000,
    FP32_NAN = 0x7FC00000,
    FP16_INFINITY = 0x7C00,
    FP16_NAN = 0x7E00,
    BF16_INFINITY = 0x7F80,
    BF16_NAN = 0x7FC0,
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
    return fp16_value(code == 0x7F ? FP16_NAN : (bits & 0x80) << 8 | code << 7) * 0x1p8F;
}

/* Drops `count` bits, to nearest with ties to even. */
static inline uint32_t shift_rounding(uint32_t bits, int count)
{
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

/* These three round to nearest, and give the canonical NaN for any NaN. */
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
    const float magnitude = fabsf(value);
    /* One ulp of 0.5 is the smallest FP16 subnormal, so the addition rounds to a count of them. */
    const uint32_t subnormal = fp32_bits(magnitude + 0.5F) - fp32_bits(0.5F);
    const uint32_t normal = shift_rounding(fp32_bits(magnitude) - FP16_TO_FP32_BIAS, 13);
    const uint32_t bounded = normal < FP16_INFINITY ? normal : FP16_INFINITY;
    const uint32_t code = magnitude < 0x1p-14F ? subnormal : bounded;
    return isnan(value) ? FP16_NAN : (fp32_bits(value) >> 16 & 0x8000) | code;
}
