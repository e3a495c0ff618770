/* Number formats and elementary functions, against MPFR's own rounding. */
#include <float.h>
#include <stdlib.h>

#include <mpfr.h>

#include "base/elementary.h"
#include "base/memory.h"
#include "base/random.h"
#include "tests/support/testing.h"
#include "tosa/number.h"

/* Stated here again, so that the test does not trust the table that it checks. */
typedef struct {
    DType type;
    int exponent_bits, fraction_bits;
} Format;

static const Format FORMATS[] = {{DTYPE_FP8E4M3, 4, 3},
                                 {DTYPE_FP8E5M2, 5, 2},
                                 {DTYPE_FP16, 5, 10},
                                 {DTYPE_BF16, 8, 7},
                                 {DTYPE_FP32, 8, 23}};
static const Format DOUBLE = {DTYPE_FP64, 11, 52};

static int bias_of(Format format)
{
    return (1 << (format.exponent_bits - 1)) - 1;
}

static uint64_t code_count(Format format)
{
    return UINT64_C(2) << (format.exponent_bits + format.fraction_bits);
}

static double value_of(Format format, uint32_t code)
{
    const uint32_t all_fraction = (1U << format.fraction_bits) - 1,
                   all_exponent = (1U << format.exponent_bits) - 1;
    const uint32_t fraction = code & all_fraction,
                   exponent = code >> format.fraction_bits & all_exponent;
    const double sign = code >= code_count(format) / 2 ? -1 : 1;
    if (exponent == all_exponent && format.type != DTYPE_FP8E4M3)
        return fraction ? NAN : sign * INFINITY;
    if (exponent == all_exponent && fraction == all_fraction)
        return NAN;
    return sign * ldexp(exponent ? fraction + all_fraction + 1 : 2 * fraction,
                        (int)exponent - bias_of(format) - format.fraction_bits);
}

typedef int Exact(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

/* `function` rounded once to the format, subnormals and overflow included. */
static double oracle(Format format, Exact *function, double x, double y)
{
    MPFR_DECL_INIT(first, DBL_MANT_DIG);
    MPFR_DECL_INIT(second, DBL_MANT_DIG);
    mpfr_t result;
    mpfr_init2(result, format.fraction_bits + 1);
    mpfr_set_d(first, x, MPFR_RNDN);
    mpfr_set_d(second, y, MPFR_RNDN);
    int inexact = function(result, first, second, MPFR_RNDN);

    const mpfr_exp_t emin = mpfr_get_emin(), emax = mpfr_get_emax();
    mpfr_set_emin(2 - bias_of(format) - format.fraction_bits);
    mpfr_set_emax(bias_of(format) + 1 + (format.type == DTYPE_FP8E4M3));
    inexact = mpfr_check_range(result, inexact, MPFR_RNDN);
    mpfr_subnormalize(result, inexact, MPFR_RNDN);
    mpfr_set_emin(emin);
    mpfr_set_emax(emax);
    const double value = mpfr_get_d(result, MPFR_RNDN);
    mpfr_clear(result);
    return format.type == DTYPE_FP8E4M3 && fabs(value) > 448 ? NAN : value;
}

/* Not ck_assert, which writes to a pipe each time that it holds. */
static void assert_same(double got, double expected, const char *what, Format format, double x,
                        double y)
{
    if (isnan(expected) ? !isnan(got) : double_to_bits(got) != double_to_bits(expected))
        ck_abort_msg("%s(%a, %a) in %s is %a, not %a", what, x, y, dtype_name(format.type), got,
                     expected);
}

#define UNARY(name, call)                                                              \
    static int exact_##name(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode) \
    {                                                                                  \
        return call(r, x, mode);                                                       \
    }
UNARY(value, mpfr_set)
UNARY(exp, mpfr_exp)
UNARY(log, mpfr_log)
UNARY(sin, mpfr_sin)
UNARY(cos, mpfr_cos)
UNARY(tanh, mpfr_tanh)
UNARY(erf, mpfr_erf)

/* MPFR gives +infinity for -0, where IEEE 754 and TOSA give -infinity. */
static int exact_rsqrt(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode)
{
    return mpfr_zero_p(x) ? mpfr_ui_div(r, 1, x, mode) : mpfr_rec_sqrt(r, x, mode);
}

/* As e^x / (e^x + 1), which is not how the library computes it. */
static int exact_sigmoid(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode)
{
    MPFR_DECL_INIT(power, 320);
    MPFR_DECL_INIT(sum, 320);
    mpfr_exp(power, x, MPFR_RNDN);
    mpfr_add_ui(sum, power, 1, MPFR_RNDN);
    return mpfr_inf_p(sum) ? mpfr_set_ui(r, 1, mode) : mpfr_div(r, power, sum, mode);
}

static void check_conversion(Format format, double x)
{
    const double expected = oracle(format, exact_value, x, 0);
    assert_same(float_round(format.type, x), expected, "round", format, x, 0);
    assert_same(value_of(format, float_encode(format.type, x)), expected, "encode", format, x, 0);
}

/* Every code of a small format, or a sample of FP32's; each tie; and the doubles beside it. */
START_TEST(converts_numbers)
{
    const Format format = FORMATS[_i];
    Random random = random_stream(1, "conversions");
    const bool every_code = format.type != DTYPE_FP32;
    for (uint64_t i = 0; i < (every_code ? code_count(format) : 200000); i++) {
        const uint32_t code = every_code ? i : random_bits(&random);
        const double value = value_of(format, code);
        assert_same(float_decode(format.type, code), value, "decode", format, code, 0);
        const int exponent = isnormal(value) ? ilogb(value) : 0;
        const double half_ulp =
            ldexp(1, (int)fmax(value == 0 ? -1000 : exponent, 1 - bias_of(format)) -
                         format.fraction_bits - 1);
        const double tie = value + copysign(half_ulp, value);
        const double samples[] = {value,
                                  tie,
                                  nextafter(tie, 0),
                                  nextafter(tie, 2 * tie),
                                  double_from_bits(random_bits(&random)),
                                  (int32_t)random_bits(&random) >> i % 32};
        for (size_t k = 0; k < COUNT_OF(samples); k++)
            check_conversion(format, samples[k]);
    }
}
END_TEST

START_TEST(writes_one_nan)
{
    static const uint32_t CANONICAL[] = {0x7f, 0x7e, 0x7e00, 0x7fc0, 0x7fc00000};
    ck_assert_uint_eq(float_encode(FORMATS[_i].type, double_from_bits(UINT64_MAX)), CANONICAL[_i]);
}
END_TEST

static const struct {
    const char *name;
    Function function;
    Exact *exact;
} FUNCTIONS[] = {
    {"exp", FUNCTION_EXP, exact_exp},
    {"log", FUNCTION_LOG, exact_log},
    {"sin", FUNCTION_SIN, exact_sin},
    {"cos", FUNCTION_COS, exact_cos},
    {"tanh", FUNCTION_TANH, exact_tanh},
    {"erf", FUNCTION_ERF, exact_erf},
    {"sigmoid", FUNCTION_SIGMOID, exact_sigmoid},
    {"rsqrt", FUNCTION_RSQRT, exact_rsqrt},
    {"pow", FUNCTION_POW, mpfr_pow},
};
enum { POW = COUNT_OF(FUNCTIONS) - 1 };

static void check_function(size_t which, Format format, double x, double y)
{
    const Precision precision = {format.fraction_bits, 1 - bias_of(format)};
    const double got =
        float_round(format.type, elementary(FUNCTIONS[which].function, x, y, precision));
    assert_same(got, oracle(format, FUNCTIONS[which].exact, x, y), FUNCTIONS[which].name, format, x,
                y);
}

START_TEST(rounds_functions_of_every_8_and_16_bit_input)
{
    Random random = random_stream(1, "exponents");
    for (const Format *format = FORMATS; format->type != DTYPE_FP32; format++)
        for (uint32_t code = 0; code < code_count(*format); code++)
            check_function(_i, *format, value_of(*format, code),
                           float_round(format->type, random_between(&random, -24, 24) / 4.0));
    mpfr_free_cache();
}
END_TEST

START_TEST(rounds_functions_of_an_fp32_sample)
{
    const Format fp32 = FORMATS[COUNT_OF(FORMATS) - 1];
    Random random = random_stream(1, FUNCTIONS[_i].name);
    for (int i = 0; i < 100000; i++) {
        const double x = i % 2 ? value_of(fp32, random_bits(&random))
                               : (float)random_real(&random, i % 4 ? -4 : -110, i % 4 ? 4 : 110);
        const double y = (float)random_real(&random, -8, 8);
        check_function(_i, fp32, _i == POW ? fabs(x) : x, y);
        if (i % 50 < 2)
            check_function(_i, DOUBLE, x, y);
    }
    mpfr_free_cache();
}
END_TEST

/* Results on or very near a tie, which a double alone gets wrong or cannot settle. */
START_TEST(rounds_hard_cases)
{
    enum { LOG = 1, SIN = 2, SIGMOID = 6 };
    const Format fp32 = FORMATS[COUNT_OF(FORMATS) - 1];
    for (int k = -64; k <= 64; k++) {
        check_function(SIGMOID, fp32, k * 0x1p-24, 0);   /* 1/2 + x/4 - x^3/48 */
        check_function(POW, fp32, 4097 + 2 * abs(k), 2); /* exact ties */
        check_function(POW, fp32, 2, -150 + k * 0x1p-16);
    }
    check_function(LOG, fp32, 0x1.2f1fd6p+3, 0);
    check_function(SIN, fp32, 0x1.33333p+13, 0);
    mpfr_free_cache();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, converts_numbers, 0, COUNT_OF(FORMATS));
    tcase_add_loop_test(tests, writes_one_nan, 0, COUNT_OF(FORMATS));
    tcase_add_loop_test(tests, rounds_functions_of_every_8_and_16_bit_input, 0,
                        COUNT_OF(FUNCTIONS));
    tcase_add_loop_test(tests, rounds_functions_of_an_fp32_sample, 0, COUNT_OF(FUNCTIONS));
    tcase_add_test(tests, rounds_hard_cases);
}
