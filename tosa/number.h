/* TOSA's float formats. A double holds every value of each, so they are handled as doubles. */
#pragma once

#include <math.h>
#include <string.h>

#include "tosa/dtype.h"

static inline uint64_t double_to_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double double_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* For exponents from -1022 to 1023. */
static inline double power_of_two(int exponent)
{
    return double_from_bits((uint64_t)(exponent + 1023) << 52);
}

/* The value of `type` nearest to `value`, ties to even, with subnormals. Overflow gives infinity,
 * or NaN in FP8E4M3, which has none. */
static inline double float_round(DType type, double value)
{
    if (type == DTYPE_FP32)
        return (float)value;
    if (type == DTYPE_FP64)
        return value;

    const DTypeInfo *format = &DTYPES[type];
    const double magnitude = fabs(value), smallest_normal = power_of_two(format->min_exponent);
    double binade = double_from_bits(double_to_bits(value) & UINT64_C(0x7ff) << 52);
    binade = binade < smallest_normal ? smallest_normal : binade;
    binade = binade > 0x1p200 ? 0x1p200 : binade;
    /* One ulp of `shifter` is one ulp of the format in this binade, so adding it rounds. */
    const double shifter = binade * power_of_two(52 - format->fraction_bits);
    const double rounded = (magnitude + shifter) - shifter;
    const double overflow = type == DTYPE_FP8E4M3 ? (double)NAN : (double)INFINITY;
    return copysign(rounded > format->largest ? overflow : rounded, value);
}

/* One unit in the last place of `type` at `value`; 0 for a zero, an infinity or a NaN. */
static inline double float_ulp(DType type, double value)
{
    if (!isnormal(value))
        return 0;
    const double binade = double_from_bits(double_to_bits(value) & UINT64_C(0x7ff) << 52);
    const double smallest_normal = power_of_two(DTYPES[type].min_exponent);
    return (binade < smallest_normal ? smallest_normal : binade) *
           power_of_two(-DTYPES[type].fraction_bits);
}

/* The bits of float_round(type, value), for types up to FP32. Every NaN becomes the canonical
 * one: positive, quiet and without payload. */
static inline uint32_t float_encode(DType type, double value)
{
    const DTypeInfo *format = &DTYPES[type];
    const uint32_t sign = UINT32_C(1) << (format->bits - 1);
    const uint32_t implicit_one = UINT32_C(1) << format->fraction_bits;
    const uint32_t infinity = sign - implicit_one;

    const double magnitude = fabs(float_round(type, value));
    if (isnan(magnitude))
        return type == DTYPE_FP8E4M3 ? sign - 1 : infinity | implicit_one >> 1;
    /* Scaling lines the format's exponents up with a double's, subnormals included. It is done
     * on the bits because subnormal doubles are slow on some processors. */
    const uint64_t rebias = (uint64_t)(format->min_exponent + 1022) << 52;
    const uint32_t normal =
        (uint32_t)((double_to_bits(magnitude) - rebias) >> (52 - format->fraction_bits));
    const uint32_t subnormal = (uint32_t)double_to_bits(
        magnitude + power_of_two(format->min_exponent - format->fraction_bits + 52));
    const uint32_t bits = magnitude < power_of_two(format->min_exponent) ? subnormal : normal;
    return (signbit(value) ? sign : 0) | (isinf(magnitude) ? infinity : bits);
}

/* The value of `bits`, for types up to FP32. */
static inline double float_decode(DType type, uint32_t bits)
{
    const DTypeInfo *format = &DTYPES[type];
    const uint32_t sign = UINT32_C(1) << (format->bits - 1);
    const uint32_t implicit_one = UINT32_C(1) << format->fraction_bits;
    const uint32_t code = bits & (sign - 1);

    const uint64_t rebias = (uint64_t)(format->min_exponent + 1022) << 52;
    double magnitude =
        code < implicit_one
            ? code * power_of_two(format->min_exponent - format->fraction_bits)
            : double_from_bits(((uint64_t)code << (52 - format->fraction_bits)) + rebias);
    if (magnitude > format->largest)
        magnitude = code == sign - implicit_one ? (double)INFINITY : (double)NAN;
    return double_from_bits(double_to_bits(magnitude) | (uint64_t)((bits & sign) != 0) << 63);
}
