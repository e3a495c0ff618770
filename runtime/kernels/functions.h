/* The elementary functions. Each is estimated in double precision, in a loop that vectorizes, with
 * a relative error below 2^-42. base/elementary decides the few that this cannot round. */
#pragma once

#include "base/elementary.h"
#include "runtime/kernels/map_loops.h"

#define ESTIMATE static inline __attribute__((always_inline)) double
/* Unrolling makes each coefficient of a series a constant. */
#define EACH_TERM _Pragma("GCC unroll 64")

static const double ESTIMATE_MARGIN = 0x1p-40;
/* Adding this leaves no fraction, and puts the whole part in the low bits. */
static const double ROUNDER = 0x1.8p52;

/* The error bounds hold whether or not this is fused. */
ESTIMATE multiply_add(double a, double b, double c)
{
#if defined(__FMA__) || defined(__AVX512F__) || defined(__aarch64__)
    return __builtin_fma(a, b, c);
#else
    return a * b + c;
#endif
}

static inline uint64_t fp64_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

ESTIMATE fp64_value(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Keeps a NaN. */
ESTIMATE limited(double x, double limit)
{
    const double raised = -limit > x ? -limit : x;
    return limit < raised ? limit : raised;
}

/* e^x - less, for `less` of 0 or 1. Beyond 120, FP32 cannot tell the results apart.
 * With x = k ln 2 + r, r is off by under 2^-45, and the series drops under 2^-45 of e^r - 1. */
ESTIMATE exponential(double unlimited, double less)
{
    const double x = limited(unlimited, 120), shifted = multiply_add(x, M_LOG2E, ROUNDER);
    const double r = multiply_add(shifted - ROUNDER, -M_LN2, x);
    double sum = 1, coefficient = 1;
    EACH_TERM
    for (int n = 11; n > 1; n--) {
        coefficient *= n;
        sum = multiply_add(sum, r, coefficient);
    }
    const double power = fp64_value((fp64_bits(shifted) << 52) + fp64_bits(1));
    return multiply_add(power, r * (1 / coefficient) * sum, power - less);
}

/* NaN unless x is positive and normal. With x = 2^e m and s = (m - 1) / (m + 1), |s| < 0.172.
 * The series of 2 atanh s drops under 2^-55, and the whole is off by under 2^-50. */
ESTIMATE logarithm(float x)
{
    const int32_t exponent = (int32_t)(fp32_bits(x) - fp32_bits((float)M_SQRT1_2)) >> 23;
    const float fraction = fp32_value(fp32_bits(x) - ((uint32_t)exponent << 23));
    const double m = ((x >= 0x1p-126F) & (x < INFINITY)) ? fraction : NAN;
    const double s = (m - 1) / (m + 1);
    double sum = 2.0 / 19;
    EACH_TERM
    for (int n = 17; n > 0; n -= 2)
        sum = multiply_add(sum, s * s, 2.0 / n);
    return multiply_add(exponent, M_LN2, s * sum);
}

/* sin(x + phase pi), for a phase of 0 or 1/2. With x = k pi + r, |r| is at most pi / 2, and the
 * series drops under 2^-44. The first product with k is exact, and the second is off by under
 * 2^-83 k. So this gives NaN where x is large, or r is too small beside k. */
ESTIMATE sine(double x, double phase)
{
    const double pi_high = 0x1.921fb544p1, pi_low = 0x1.0b4611a626331p-33;
    const double shifted = multiply_add(x, M_1_PI, phase) + ROUNDER, k = shifted - ROUNDER - phase;
    const double r = multiply_add(k, -pi_low, multiply_add(k, -pi_high, x));
    double sum = 1, coefficient = 1;
    EACH_TERM
    for (int n = 17; n > 1; n -= 2) {
        coefficient *= -n * (n - 1);
        sum = multiply_add(sum, r * r, coefficient);
    }
    const double value =
        fp64_value(fp64_bits(r * (1 / coefficient) * sum) ^ fp64_bits(shifted) << 63);
    return ((fabs(x) < 0x1p20) & (fabs(r) >= fabs(k) * 0x1p-36)) ? value : (double)NAN;
}

ESTIMATE hyperbolic_tangent(double x)
{
    const double growth = exponential(2 * fabs(x), 1);
    return copysign(growth / (growth + 2), x);
}

/* 2 / sqrt(pi) x e^-x^2 times the sum of (2 x^2)^n / (2n + 1)!!, whose terms are positive. Those
 * after the first 56 are under 2^-47 of it. From 4 on, the result rounds to 1 in FP32. */
ESTIMATE error_function(double unlimited)
{
    const double x = limited(unlimited, 4), square = x * x;
    double odd = 0, even = 0, coefficient = 1; /* two sums, which do not wait for each other */
    EACH_TERM
    for (int n = 55; n > 0; n -= 2) {
        odd = multiply_add(odd, square * square, coefficient);
        even = multiply_add(even, square * square, coefficient * (n + 0.5));
        coefficient *= (n + 0.5) * (n - 0.5);
    }
    return M_2_SQRTPI / (2 * coefficient) * x * multiply_add(odd, square, even) *
           exponential(-square, 0);
}

/* The nearest float, or NaN if the exact value could have another. */
static inline float nearest_float(double estimate)
{
    const float low = (float)(estimate * (1 - ESTIMATE_MARGIN));
    return low == (float)(estimate * (1 + ESTIMATE_MARGIN)) ? low : NAN;
}

/* The floats that may lie midway between two values of a type, and so cannot be rounded again. */
typedef struct {
    uint32_t mask, half;
    uint32_t subnormal; /* below this magnitude, `half` is at some higher bit */
} Midpoints;

static inline Midpoints midpoints_of(DType type)
{
    if (type == DTYPE_FP16)
        return (Midpoints){0x1FFF, 0x1000, fp32_bits(0x1p-14F)};
    return type == DTYPE_BF16 ? (Midpoints){0xFFFF, 0x8000, 0} : (Midpoints){0, 1, 0};
}

static inline bool is_unsettled(float value, Midpoints midpoints)
{
    const uint32_t bits = fp32_bits(value) & INT32_MAX, dropped = bits & midpoints.mask;
    return (bits > FP32_INFINITY) | (dropped == midpoints.half) |
           ((dropped == 0) & (bits != 0) & (bits < midpoints.subnormal));
}

/* Replaces each result that is not settled. */
static void settle(Function function, float *restrict results, const void *const *from, DType type,
                   Dim count)
{
    const Midpoints midpoints = midpoints_of(type);
    const Precision precision = {DTYPES[type].fraction_bits, DTYPES[type].min_exponent};
    int unsettled = 0;
    for (Dim i = 0; i < count; i++)
        unsettled += is_unsettled(results[i], midpoints);
    for (Dim i = 0; unsettled > 0; i++) {
        if (!is_unsettled(results[i], midpoints))
            continue;
        unsettled--;
        const float x = ((const float *)from[0])[i];
        const float y = function == FUNCTION_POW ? ((const float *)from[1])[i] : 1;
        const float result =
            x == 0 && y == 0 ? NAN : float_for(type, elementary(function, x, y, precision));
        results[i] = fp32_value(fp32_result(result));
    }
}

#define DEFINE_FUNCTION(name, function, estimate)                                 \
    DEFINE_MAP(estimate_##name, float, float, nearest_float(estimate))            \
    static void name(void *restrict to, const void *const from[MAX_MAP_OPERANDS], \
                     const Setting *setting, Dim count)                           \
    {                                                                             \
        estimate_##name(to, from, setting, count);                                \
        settle(function, to, from, setting->type, count);                         \
    }

DEFINE_FUNCTION(exp_f32, FUNCTION_EXP, exponential(a[i], 0))
DEFINE_FUNCTION(log_f32, FUNCTION_LOG, logarithm(a[i]))
DEFINE_FUNCTION(sin_f32, FUNCTION_SIN, sine(a[i], 0))
DEFINE_FUNCTION(cos_f32, FUNCTION_COS, sine(a[i], 0.5))
DEFINE_FUNCTION(tanh_f32, FUNCTION_TANH, hyperbolic_tangent(a[i]))
DEFINE_FUNCTION(erf_f32, FUNCTION_ERF, error_function(a[i]))
DEFINE_FUNCTION(sigmoid_f32, FUNCTION_SIGMOID, 1 / (1 + exponential(-a[i], 0)))
DEFINE_FUNCTION(rsqrt_f32, FUNCTION_RSQRT, 1 / sqrt((double)a[i]))
/* The exponent, at most 120, is off by under 2^-49.8 of itself. */
DEFINE_FUNCTION(pow_f32, FUNCTION_POW, exponential((double)b[i] * logarithm(a[i]), 0))
