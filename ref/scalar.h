/* The specification's arithmetic helpers. Each takes the type that the pseudocode gives as a
 * template argument, and rounds a float result once to that type. */
#pragma once

#include "ref/operation.h"
#include "tosa/number.h"

#define INLINE static inline __attribute__((always_inline))

/* An element of any type: `f` for floats, `i` for the rest. All zero bits are zero in both. */
typedef union {
    int64_t i;
    double f;
} Scalar;

INLINE Scalar integer(int64_t value)
{
    return (Scalar){.i = value};
}

/* A double has over twice the bits of FP32, so one sum, product or quotient computed in double and
 * then rounded is the correctly rounded one. */
INLINE Scalar real(DType type, double value)
{
    return (Scalar){.f = float_round(type, value)};
}

/* For a `value` that the type holds. */
INLINE Scalar scalar_of(DType type, double value)
{
    return dtype_is_float(type) ? (Scalar){.f = value} : integer((int64_t)value);
}

INLINE Scalar minimum_s(DType type)
{
    return dtype_is_float(type) ? (Scalar){.f = -INFINITY} : integer(DTYPES[type].min);
}

INLINE Scalar maximum_s(DType type)
{
    return dtype_is_float(type) ? (Scalar){.f = INFINITY} : integer(DTYPES[type].max);
}

INLINE bool fits(DType type, int64_t value)
{
    return value >= DTYPES[type].min && value <= DTYPES[type].max;
}

INLINE int64_t zero_extend(DType type, int64_t value)
{
    return (int64_t)((uint64_t)value & UINT64_MAX >> (64 - DTYPES[type].bits));
}

/* The low bits of `value`, as a signed value of `type`. */
INLINE int64_t truncate_to(DType type, uint64_t value)
{
    const int spare_bits = 64 - DTYPES[type].bits;
    return (int64_t)(value << spare_bits) >> spare_bits;
}

INLINE int64_t clip(int64_t value, int64_t low, int64_t high)
{
    return value < low ? low : value > high ? high : value;
}

/* A sum to the output's type, which is the accumulator's for integers. */
INLINE Scalar narrow(DType out_t, Scalar acc)
{
    return dtype_is_float(out_t) ? real(out_t, acc.f) : acc;
}

INLINE Scalar apply_add_s(Worker *worker, DType type, Scalar a, Scalar b)
{
    if (dtype_is_float(type))
        return real(type, a.f + b.f);
    int64_t c;
    const bool sum_fits = !__builtin_add_overflow(a.i, b.i, &c) && fits(type, c);
    REQUIRE(worker, sum_fits, "%ld + %ld overflows %s", a.i, b.i, dtype_name(type));
    return integer(c);
}

INLINE Scalar apply_sub_s(Worker *worker, DType type, Scalar a, Scalar b)
{
    if (dtype_is_float(type))
        return real(type, a.f - b.f);
    int64_t c;
    const bool difference_fits = !__builtin_sub_overflow(a.i, b.i, &c) && fits(type, c);
    REQUIRE(worker, difference_fits, "%ld - %ld overflows %s", a.i, b.i, dtype_name(type));
    return integer(c);
}

INLINE Scalar apply_mul_s(DType type, Scalar a, Scalar b)
{
    if (dtype_is_float(type))
        return real(type, a.f * b.f);
    return integer(truncate_to(type, (uint64_t)a.i * (uint64_t)b.i));
}

INLINE Scalar compare_nan(Scalar a, Scalar b, NanMode nan_mode)
{
    if (nan_mode != NAN_IGNORE)
        return (Scalar){.f = NAN};
    return isnan(a.f) ? b : a;
}

INLINE Scalar apply_max_s(DType type, Scalar a, Scalar b, NanMode nan_mode)
{
    if (!dtype_is_float(type))
        return integer(a.i >= b.i ? a.i : b.i);
    if (isunordered(a.f, b.f))
        return compare_nan(a, b, nan_mode);
    return (Scalar){.f = b.f > a.f ? b.f : a.f};
}

INLINE Scalar apply_min_s(DType type, Scalar a, Scalar b, NanMode nan_mode)
{
    if (!dtype_is_float(type))
        return integer(a.i < b.i ? a.i : b.i);
    if (isunordered(a.f, b.f))
        return compare_nan(a, b, nan_mode);
    return (Scalar){.f = a.f < b.f ? a.f : b.f};
}

/* Where a search for the largest or smallest value starts. */
INLINE Scalar search_start(DType type, Scalar bound, NanMode nan_mode)
{
    return dtype_is_float(type) && nan_mode == NAN_IGNORE ? (Scalar){.f = NAN} : bound;
}

/* Validation has checked that multiplier >= 0 and 2 <= shift <= 62. */
INLINE int64_t apply_scale_32(Worker *worker, int64_t value, int64_t multiplier, int64_t shift,
                              bool double_round)
{
    const int64_t half = INT64_C(1) << (shift - 1);
    REQUIRE(worker, value >= -half && value < half,
            "value is %ld, and half is %ld for a shift of %ld", value, half, shift);
    int64_t round = half;
    if (double_round && shift > 31)
        round += value >= 0 ? 1 << 30 : -(1 << 30);
    return (value * multiplier + round) >> shift;
}

INLINE int64_t apply_scale_16(Worker *worker, int64_t value, int64_t multiplier, int64_t shift)
{
    const int64_t round = INT64_C(1) << (shift - 1);
    const int64_t result = (value * multiplier + round) >> shift;
    REQUIRE(worker, result >= INT32_MIN && result <= INT32_MAX, "%ld * %ld >> %ld is %ld", value,
            multiplier, shift, result);
    return result;
}
