/* MIL's elementwise operators and activations, against libm and C's own arithmetic on doubles. */
#include <math.h>
#include <stdio.h>

#include "tests/support/lowered_graph.h"
#include "tests/support/mil_text.h"
#include "tests/support/testing.h"
#include "tosa/number.h"

#define INF ((double)INFINITY)
#define NOT_A_NUMBER ((double)NAN)

static const double REALS[] = {
    0,      -0.0,     1,         -1,    2,     -2,      3,      -3,      0.5,         -0.5,
    1.5,    -2.5,     0.1,       -0.3,  0.999, 4,       5.25,   -7,      41,          -41,
    49,     82,       -20,       1681,  1000,  65504,   -60000, 0x1p-24, -0x3p-20,    8388609,
    3.1e11, 0x1p-140, 0x29p-149, 1e-30, 3e38,  -1.3e38, INF,    -INF,    NOT_A_NUMBER};
static const double INTEGERS[] = {0, 1,  -1, 2,        -2,        3,        -3,
                                  7, -7, 31, 16777217, INT32_MAX, INT32_MIN};
enum { MAX_PAIRS = COUNT_OF(REALS) * COUNT_OF(REALS) };

static const char *const FLOAT_NAMES[] = {"fp16", "fp32"};
static const DType FLOAT_TYPES[] = {DTYPE_FP16, DTYPE_FP32};

/* y = `call`, on vectors a and b. */
static Graph *lower_call(const char *call, const char *type, const char *result, size_t count)
{
    char inputs[100], body[300];
    snprintf(inputs, sizeof inputs, "tensor<%s, [%zu]> a, tensor<%s, [%zu]> b", type, count, type,
             count);
    snprintf(body, sizeof body, "tensor<%s, [%zu]> y = %s;", result, count, call);
    Error error;
    Graph *graph = lower_mil_text(&(MilText){.inputs = inputs, .body = body}, &error);
    ASSERT_OK(graph, &error);
    return graph;
}

/* With no `ulps`, even a zero's sign must be right. */
static bool is_close(DType type, double actual, double exact, double ulps, double absolute)
{
    const double expected = float_round(type, exact);
    if (isnan(expected) || isnan(actual))
        return isnan(expected) && isnan(actual);
    if (ulps == 0 || isinf(expected))
        return actual == expected && !signbit(actual) == !signbit(expected);
    const double ulp = float_ulp(type, fmax(fabs(expected), 0x1p-149));
    return fabs(actual - expected) <= (type == DTYPE_FP16 ? 1 : ulps) * ulp + absolute;
}

#define UNARY(name, expression)  \
    static double name(double x) \
    {                            \
        return expression;       \
    }
UNARY(sign, isnan(x) ? x : (x > 0) - (x < 0))
UNARY(square, x *x)
UNARY(cube, x *x *x)
UNARY(minus_fifth_power, pow(x, -5))
UNARY(inverse, 1 / (x + 0.25))
UNARY(inverse_root, 1 / sqrt(x))
UNARY(shifted_inverse_root, 1 / sqrt(x + 0x1p-24))
UNARY(shifted_log, log(x + 0x1p-149))
UNARY(clip, x<-1 ? -1 : x> 3 ? 3 : x)
UNARY(threshold, x < 1.5 ? 1.5 : x)
UNARY(relu, x < 0 ? 0 : x)
UNARY(relu6, x > 6 ? 6 : relu(x))
UNARY(leaky_relu, x < 0 ? x / 4 : x)
UNARY(clamped_relu, x > 3 ? 3 : leaky_relu(x))
UNARY(thresholded_relu, x < 1.5 ? 0 : x)
UNARY(elu, x < 0 ? 2 * expm1(x) : x)
UNARY(line, x / 4 + 0.5)
UNARY(sigmoid_hard, line(x) > 1 ? 1 : relu(line(x)))
UNARY(scaled_tanh, 3 * tanh(x * 2))
UNARY(sigmoid, 1 / (1 + exp(-x)))
UNARY(silu, x *sigmoid(x))
UNARY(gelu, x / 2 * erfc(-x / sqrt(2)))
UNARY(tanh_gelu, x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * cube(x)))))
UNARY(sigmoid_gelu, x *sigmoid(1.702 * x))
UNARY(softplus, x > 100 ? x : log1p(exp(x)))
UNARY(softsign, x / (1 + fabs(x)))

static const struct {
    const char *call;
    double (*function)(double);
    double ulps, absolute;
} UNARIES[] = {
    {"abs(x = a)", fabs, 0, 0},
    {"ceil(x = a)", ceil, 0, 0},
    {"floor(x = a)", floor, 0, 0},
    {"round(x = a)", nearbyint, 0, 0},
    {"sign(x = a)", sign, 0, 0},
    {"square(x = a)", square, 0, 0},
    {"sqrt(x = a)", sqrt, 1, 0},
    {"exp(x = a)", exp, 1, 0},
    {"exp2(x = a)", exp2, 1, 0},
    {"sin(x = a)", sin, 1, 0},
    {"cos(x = a)", cos, 1, 0},
    {"tanh(x = a)", tanh, 1, 0},
    {"erf(x = a)", erf, 1, 0},
    {"pow(x = a, y = fp16(2))", square, 0, 0},
    {"pow(x = a, y = fp16(3))", cube, 1, 0},
    {"pow(x = a, y = fp16(-5))", minus_fifth_power, 1, 0},
    {"pow(x = a, y = fp16(0.5))", sqrt, 1, 0},
    {"pow(x = a, y = fp16(-0.5))", inverse_root, 1, 0},
    {"inverse(x = a, epsilon = fp32(0.25))", inverse, 2, 0},
    {"rsqrt(x = a, epsilon = fp16(0x1p-24))", shifted_inverse_root, 2, 0},
    {"log(x = a, epsilon = fp32(0x1p-149))", shifted_log, 1, 0},
    {"clip(x = a, alpha = fp16(-1), beta = fp16(3))", clip, 0, 0},
    {"threshold(x = a, alpha = fp16(1.5))", threshold, 0, 0},
    {"relu(x = a)", relu, 0, 0},
    {"relu6(x = a)", relu6, 0, 0},
    {"leaky_relu(x = a, alpha = fp16(0.25))", leaky_relu, 0, 0},
    {"clamped_relu(x = a, alpha = fp16(0.25), beta = fp16(3))", clamped_relu, 0, 0},
    {"thresholded_relu(x = a, alpha = fp16(1.5))", thresholded_relu, 0, 0},
    {"elu(x = a, alpha = fp16(2))", elu, 1, 1e-7},
    {"linear_activation(x = a, alpha = fp16(0.25), beta = fp16(0.5))", line, 1, 0},
    {"sigmoid_hard(x = a, alpha = fp16(0.25), beta = fp16(0.5))", sigmoid_hard, 1, 0},
    {"scaled_tanh(x = a, alpha = fp16(3), beta = fp16(2))", scaled_tanh, 2, 0},
    {"sigmoid(x = a)", sigmoid, 1, 0},
    {"silu(x = a)", silu, 2, 0},
    {"gelu(x = a)", gelu, 2, 2e-7},
    {"gelu(x = a, mode = string(\"TANH_APPROXIMATION\"))", tanh_gelu, 2, 1e-8},
    {"gelu(x = a, mode = string(\"SIGMOID_APPROXIMATION\"))", sigmoid_gelu, 2, 1e-8},
    {"softplus(x = a)", softplus, 2, 0},
    {"softsign(x = a)", softsign, 2, 0},
};

START_TEST(unary_operators_match_libm)
{
    const DType type = FLOAT_TYPES[_i % 2];
    const char *call = UNARIES[_i / 2].call, *name = FLOAT_NAMES[_i % 2];
    Graph *graph = lower_call(call, name, name, COUNT_OF(REALS));
    const Tensor *y = run_on_reals(graph, (const double *[]){REALS, REALS});
    for (size_t i = 0; i < COUNT_OF(REALS); i++) {
        const double x = float_round(type, REALS[i]), actual = tensor_real(y, (Dim)i);
        const double exact = UNARIES[_i / 2].function(x);
        ck_assert_msg(is_close(type, actual, exact, UNARIES[_i / 2].ulps, UNARIES[_i / 2].absolute),
                      "%s of %s %a is %a, not %a", call, name, x, actual, exact);
    }
    graph_destroy(graph);
}
END_TEST

#define BINARY(name, expression)           \
    static double name(double a, double b) \
    {                                      \
        return expression;                 \
    }
BINARY(add, a + b)
BINARY(subtract, a - b)
BINARY(multiply, a *b)
BINARY(divide, a / b)
BINARY(maximum, isnan(b) || b > a ? b : a)
BINARY(minimum, isnan(b) || b < a ? b : a)
BINARY(equal, a == b)
BINARY(not_equal, a != b)
BINARY(greater, a > b)
BINARY(greater_equal, a >= b)
BINARY(less, a < b)
BINARY(less_equal, a <= b)

static bool rounds_down(double a, double b)
{
    const double rest = fmod(a, b);
    return (rest > 0 && b < 0) || (rest < 0 && b > 0);
}

BINARY(modulo, copysign(fmod(a, b) + (rounds_down(a, b) ? b : 0), b))
BINARY(floor_divide, isnan(fmod(a, b))
                         ? a / b
                         : copysign(nearbyint((a - fmod(a, b)) / b) - rounds_down(a, b), a / b))

static const struct {
    const char *name;
    double (*function)(double, double);
    const char *result; /* NULL for the operands' type */
    double ulps;
} BINARIES[] = {
    {"add", add, NULL, 0},
    {"sub", subtract, NULL, 0},
    {"mul", multiply, NULL, 0},
    {"maximum", maximum, NULL, 1e-9},
    {"minimum", minimum, NULL, 1e-9},
    {"real_div", divide, NULL, 1},
    {"floor_div", floor_divide, NULL, 1},
    {"mod", modulo, NULL, 0},
    {"pow", pow, NULL, 1},
    {"equal", equal, "bool", 0},
    {"not_equal", not_equal, "bool", 0},
    {"greater", greater, "bool", 0},
    {"greater_equal", greater_equal, "bool", 0},
    {"less", less, "bool", 0},
    {"less_equal", less_equal, "bool", 0},
};

typedef struct {
    double a[MAX_PAIRS], b[MAX_PAIRS], y[MAX_PAIRS];
    size_t count;
} Pairs;

static const Pairs *run_on_pairs(const char *name, const char *type, const char *result,
                                 const double *values, size_t count)
{
    static Pairs pairs;
    pairs.count = count * count;
    for (size_t i = 0; i < pairs.count; i++) {
        pairs.a[i] = values[i / count];
        pairs.b[i] = values[i % count];
    }
    char call[50];
    snprintf(call, sizeof call, "%s(x = a, y = b)", name);
    Graph *graph = lower_call(call, type, result ? result : type, pairs.count);
    const Tensor *y = run_on_reals(graph, (const double *[]){pairs.a, pairs.b});
    for (size_t i = 0; i < pairs.count; i++)
        pairs.y[i] = tensor_real(y, (Dim)i);
    graph_destroy(graph);
    return &pairs;
}

START_TEST(binary_operators_match_c)
{
    const DType type = FLOAT_TYPES[_i % 2];
    const char *name = BINARIES[_i / 2].name;
    double (*function)(double, double) = BINARIES[_i / 2].function;
    const Pairs *pairs =
        run_on_pairs(name, FLOAT_NAMES[_i % 2], BINARIES[_i / 2].result, REALS, COUNT_OF(REALS));
    for (size_t i = 0; i < pairs->count; i++) {
        const double a = float_round(type, pairs->a[i]), b = float_round(type, pairs->b[i]);
        const double exact = function(a, b), actual = pairs->y[i];
        if (function == modulo && isnan(actual) && fabs(a / b) > 0x1p47)
            continue;
        /* What the type can hold must come out exactly. */
        const bool is_held = exact == float_round(type, exact) && exact != 0;
        const double ulps = is_held ? 0 : BINARIES[_i / 2].ulps;
        ck_assert_msg(is_close(type, actual, exact, ulps, 0), "%s of %s %a and %a is %a, not %a",
                      name, FLOAT_NAMES[_i % 2], a, b, actual, exact);
    }
}
END_TEST

START_TEST(whole_quotients_and_roots_are_exact)
{
    enum { COUNT = 4000 };
    static const char *const CALLS[] = {"real_div(x = a, y = b)", "floor_div(x = a, y = b)",
                                        "sqrt(x = a)"};
    static double squares[COUNT], roots[COUNT];
    for (int i = 0; i < COUNT; i++) {
        roots[i] = i + 1;
        squares[i] = square(roots[i]);
    }
    Graph *graph = lower_call(CALLS[_i], "fp32", "fp32", COUNT);
    const Tensor *y = run_on_reals(graph, (const double *[]){squares, roots});
    for (int i = 0; i < COUNT; i++)
        ck_assert_double_eq(tensor_real(y, i), roots[i]);
    graph_destroy(graph);
}
END_TEST

static double wrapping_power(double a, double b)
{
    if (b < 0 && fabs(a) > 1)
        return 0;
    uint32_t power = 1;
    for (int bit = 31; bit >= 0; bit--)
        power *= power * ((uint32_t)fabs(b) >> bit & 1 ? (uint32_t)(int32_t)a : 1);
    return power;
}

START_TEST(integer_division_and_powers_take_all_operands)
{
    static const char *const NAMES[] = {"real_div", "floor_div", "mod", "pow"};
    double (*const functions[])(double, double) = {divide, floor_divide, modulo, wrapping_power};
    const Pairs *pairs = run_on_pairs(NAMES[_i], "int32", NULL, INTEGERS, COUNT_OF(INTEGERS));
    for (size_t i = 0; i < pairs->count; i++) {
        const double a = pairs->a[i], b = pairs->b[i], exact = functions[_i](a, b);
        const bool is_pole = functions[_i] == wrapping_power && a == 0 && b < 0;
        const int32_t expected =
            isfinite(exact) && !is_pole ? (int32_t)(uint32_t)(int64_t)exact : 0;
        ck_assert_msg(pairs->y[i] == expected, "%s of %.0f and %.0f is %.0f, not %d", NAMES[_i], a,
                      b, pairs->y[i], expected);
    }
}
END_TEST

START_TEST(fp16_stays_narrow_where_the_bits_are_the_same)
{
    static const char *const CALLS[] = {"add(x = a, y = b)", "mul(x = a, y = b)", "relu(x = a)",
                                        "square(x = a)", "pow(x = a, y = fp16(2))"};
    Graph *graph = lower_call(CALLS[_i], "fp16", "fp16", 3);
    ck_assert_uint_eq(count_operators(graph, OP_CAST), 0);
    graph_destroy(graph);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, unary_operators_match_libm, 0, 2 * COUNT_OF(UNARIES));
    tcase_add_loop_test(tests, binary_operators_match_c, 0, 2 * COUNT_OF(BINARIES));
    tcase_add_loop_test(tests, whole_quotients_and_roots_are_exact, 0, 3);
    tcase_add_loop_test(tests, integer_division_and_powers_take_all_operands, 0, 4);
    tcase_add_loop_test(tests, fp16_stays_narrow_where_the_bits_are_the_same, 0, 5);
}
