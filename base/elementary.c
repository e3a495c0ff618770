/* The C library's double result settles almost every case. Only when it lies too near the middle
 * between two values of the format to be trusted does MPFR decide. */
#include "base/elementary.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include <mpfr.h>

enum {
    DOUBLE_FRACTION_BITS = DBL_MANT_DIG - 1,
    TRUSTED_ULPS = 1024, /* far more than the error of any estimate */
    WORKING_BITS = 256,  /* for a function of several steps */
};

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

/* The C library's is several times slower than its exp. Away from zero, the subtraction magnifies
 * the error of exp at most 32 times. */
static double quick_tanh(double x)
{
    if (fabs(x) < 0x1p-6)
        return tanh(x);
    const double decay = exp(-2 * fabs(x));
    return copysign((1 - decay) / (1 + decay), x);
}

static double rsqrt(double x)
{
    return 1 / sqrt(x);
}

static double sin_turns(double x)
{
    return sin(2 * M_PI * x);
}

static int precise_sigmoid(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    MPFR_DECL_INIT(divisor, WORKING_BITS);
    mpfr_neg(divisor, x, MPFR_RNDN);
    mpfr_exp(divisor, divisor, MPFR_RNDN);
    mpfr_add_ui(divisor, divisor, 1, MPFR_RNDN);
    return mpfr_ui_div(result, 1, divisor, rounding);
}

static int precise_sin_turns(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    MPFR_DECL_INIT(angle, WORKING_BITS);
    mpfr_const_pi(angle, MPFR_RNDN);
    mpfr_mul(angle, angle, x, MPFR_RNDN);
    mpfr_mul_ui(angle, angle, 2, MPFR_RNDN);
    return mpfr_sin(result, angle, rounding);
}

static const struct {
    double (*estimate)(double);
    int (*precise)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
} UNARY[] = {
    [FUNCTION_EXP] = {exp, mpfr_exp},
    [FUNCTION_LOG] = {log, mpfr_log},
    [FUNCTION_SIN] = {sin, mpfr_sin},
    [FUNCTION_COS] = {cos, mpfr_cos},
    [FUNCTION_TANH] = {quick_tanh, mpfr_tanh},
    [FUNCTION_ERF] = {erf, mpfr_erf},
    [FUNCTION_SIGMOID] = {sigmoid, precise_sigmoid},
    [FUNCTION_RSQRT] = {rsqrt, mpfr_rec_sqrt},
    [FUNCTION_SIN_TURNS] = {sin_turns, precise_sin_turns},
};

static bool is_near_tie(double value, Precision precision)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const int exponent = (int)(bits >> DOUBLE_FRACTION_BITS & 0x7ff) - (DBL_MAX_EXP - 1);
    const int subnormal_bits =
        exponent < precision.min_exponent ? precision.min_exponent - exponent : 0;
    const int dropped_bits = DOUBLE_FRACTION_BITS - precision.fraction_bits + subnormal_bits;
    if (dropped_bits > DBL_MANT_DIG + 1) /* under a quarter of the smallest value */
        return false;

    const uint64_t implicit_one = UINT64_C(1) << DOUBLE_FRACTION_BITS;
    const uint64_t significand = implicit_one | (bits & (implicit_one - 1));
    const uint64_t half = UINT64_C(1) << (dropped_bits - 1);
    const uint64_t dropped = significand & (2 * half - 1);
    return dropped - half + TRUSTED_ULPS <= UINT64_C(2) * TRUSTED_ULPS; /* both sides at once */
}

/* Rounds to odd with a few spare bits, which a later rounding to nearest cannot get wrong. */
static double precise(Function function, double x, double y, Precision precision)
{
    const mpfr_prec_t bits = precision.fraction_bits + 4;
    mpfr_t result;
    mpfr_init2(result, bits);
    MPFR_DECL_INIT(first, DBL_MANT_DIG);
    MPFR_DECL_INIT(second, DBL_MANT_DIG);
    mpfr_set_d(first, x, MPFR_RNDN);
    mpfr_set_d(second, y, MPFR_RNDN);

    const int error_sign = function == FUNCTION_POW
                               ? mpfr_pow(result, first, second, MPFR_RNDZ)
                               : UNARY[function].precise(result, first, MPFR_RNDZ);
    mpfr_prec_round(result, bits + 1, MPFR_RNDN);
    if (error_sign < 0)
        mpfr_nextabove(result);
    else if (error_sign > 0)
        mpfr_nextbelow(result);

    const double value = mpfr_get_d(result, MPFR_RNDN);
    mpfr_clear(result);
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); /* or a thread that ends would leak it */
    return value;
}

double elementary(Function function, double x, double y, Precision precision)
{
    const double estimate = function == FUNCTION_POW ? pow(x, y) : UNARY[function].estimate(x);
    /* Poles, invalid arguments and limits are exact, and MPFR has other rules for rsqrt(-0). */
    if (isnan(estimate) || (isinf(estimate) && x == 0))
        return estimate;
    if (precision.fraction_bits < DOUBLE_FRACTION_BITS && !is_near_tie(estimate, precision))
        return estimate;
    return precise(function, x, y, precision);
}
