/* No bound uses the C library's inexact functions, so verdicts are the same on every machine. */
#include "harness/precision/rules.h"

#include "harness/precision/sums.h"

/* Bounds of elementary functions */

/* Correctly rounded to 33 bits, which seldom needs MPFR and so is a hundred times as fast as 53. */
static double roughly(Function function, double x, double y)
{
    enum { KEPT_BITS = 32, DROPPED_BITS = 52 - KEPT_BITS };
    const double value =
        elementary(function, x, y, (Precision){KEPT_BITS, DOUBLE_PRECISION.min_exponent});
    const uint64_t bits = double_to_bits(value) + (UINT64_C(1) << (DROPPED_BITS - 1));
    return isnan(value) ? value : double_from_bits(bits >> DROPPED_BITS << DROPPED_BITS);
}

/* exp(x) - 1 for x >= 0, from a series for x / 2^n that is then squared n times. */
static double exp_minus_one(double x)
{
    int halvings = 0;
    for (; x > 0x1p-20 && isfinite(x); halvings++)
        x /= 2;
    double result = x + x * x / 2 + x * x * x / 6;
    while (halvings-- > 0)
        result *= result + 2;
    return result;
}

/* calcAbsErrorBound, with a normal_divisor of 1. */
static double error_bound(DType type, double magnitude, double factor, double lower_bound)
{
    const double scaled = at_least(fabs(magnitude), normal_min(type)) * factor;
    return at_least(scaled, lower_bound) * 2 * unit_roundoff(type);
}

/* The same, with a normal_divisor of 2. */
static double coarse_error_bound(DType type, double magnitude, double factor)
{
    return at_least(fabs(magnitude), normal_min(type)) * factor * sqrt(2 * unit_roundoff(type));
}

static double exp_factor(DType type, double x)
{
    return (type == DTYPE_FP32 ? 3 : 1) + 2 * fabs(x);
}

static double exp_bound(const Point *p)
{
    return error_bound(p->type, p->value, exp_factor(p->type, p->x), 0);
}

static double log_bound(const Point *p)
{
    return error_bound(p->type, p->value, 5, 0.5);
}

static double sigmoid_bound(const Point *p)
{
    return error_bound(p->type, p->value, 2 * (1 + fabs(p->x)), 0);
}

static double tanh_bound(const Point *p)
{
    return error_bound(p->type, p->value, 4 * exp_factor(p->type, p->x), 0.5);
}

static double sin_bound(const Point *p)
{
    return at_least(coarse_error_bound(p->type, p->x, 2), M_PI * normal_min(p->type));
}

static double cos_bound(const Point *p)
{
    return coarse_error_bound(p->type, 1 + fabs(p->x), 1);
}

double pow_error_bound(const Point *p, double log_x)
{
    if (p->x == 0 || p->y == 0)
        return 0;
    const double exponent = p->y * log_x;
    const double product_error = error_bound(p->type, exponent, 5.5, fabs(0.55 * p->y));
    return fabs(p->value) * exp_minus_one(product_error) +
           error_bound(p->type, p->value, exp_factor(p->type, exponent + product_error), 0);
}

static double pow_bound(const Point *p)
{
    return pow_error_bound(p, roughly(FUNCTION_LOG, fabs(p->x), 0));
}

/* Rules that hold element by element */

static Allowance allow_point(const Rule *rule, const Point *point)
{
    const DType type = point->type;
    const double value = point->value;
    if (!dtype_is_float(type))
        return allow_between(value, value, value);
    if (rule->has_table && (point->x == 0 || isinf(point->x)))
        return with_sign_kept(allow_between(value, value, value));

    const double bound = rule->bound ? rule->bound(point) : rule->ulps * float_ulp(type, value);
    const Allowance allowance = allow_error(type, value, bound);
    const bool is_signed =
        rule->zero == ZERO_SIGNED || (rule->zero == ZERO_SIGNED_IF_FLUSHED && value != 0);
    return is_signed ? with_sign_kept(allowance) : allowance;
}

static bool fill_elements(Allowances *allowances)
{
    const Step *step = allowances->step;
    const Rule *rule = allowances->rule;
    const Tensor *values = step_evaluate(step, true);
    for (Dim i = 0; values && i < allowances->count; i++) {
        const Point point = {step->out->type, .x = rule->has_table ? tensor_real(step->in, i) : 0,
                             .value = tensor_real(values, i)};
        allowances->items[i] = allow_point(rule, &point);
    }
    return values;
}

/* Calls what the reference's body calls, an element at a time: all 53 bits take microseconds, and
 * only a result other than the reference's can be near enough to its bound to need them. */
static bool fill_function(Allowances *allowances)
{
    const Step *step = allowances->step;
    const Function function = allowances->rule->function;
    const bool is_pow = function == FUNCTION_POW;
    for (Dim i = 0; i < allowances->count; i++) {
        const double x = is_pow ? step_operand_at(step, 0, i) : tensor_real(step->in, i);
        const double y = is_pow ? step_operand_at(step, 1, i) : 0;
        const bool is_usual = tensor_real(allowances->got, i) == tensor_real(step->out, i);
        const Point point = {step->out->type, x, y,
                             is_usual ? roughly(function, x, y)
                                      : elementary(function, x, y, DOUBLE_PRECISION)};
        const bool is_undefined = is_pow && (!isfinite(x) || !isfinite(y) || (x == 0 && y <= 0));
        allowances->items[i] =
            is_undefined ? allow_anything(0) : allow_point(allowances->rule, &point);
    }
    return true;
}

/* Rounding to nearest or towards zero, and then overflowing if the result is too large. */
static Allowance allow_conversion(DType type, double value)
{
    const double largest = DTYPES[type].largest, magnitude = fabs(value);
    const double ulp = float_ulp(type, value), last_ulp = float_ulp(type, largest);
    const double least = magnitude >= largest + last_ulp ? INFINITY : at_least(magnitude - ulp, 0);
    const double most = magnitude >= largest + last_ulp / 2 ? INFINITY : magnitude + ulp / 2;
    return with_sign_kept(allow_magnitudes(type, value, least, most));
}

static bool fill_conversion(Allowances *allowances)
{
    const Step *step = allowances->step;
    for (Dim i = 0; i < allowances->count; i++)
        allowances->items[i] = allow_conversion(step->out->type, tensor_real(step->in, i));
    return true;
}

static bool fill_resize(Allowances *allowances)
{
    const Step *step = allowances->step;
    const DType type = step->out->type;
    const double peak = tensor_peak(step->in, false);
    const double bound = at_least(error_bound(type, peak, 20, 0), 0.006 * peak);
    const Tensor *values = step_evaluate(step, true);
    for (Dim i = 0; values && i < allowances->count; i++)
        allowances->items[i] = allow_error(type, tensor_real(values, i), bound);
    return values;
}

double integer_at(const Tensor *tensor, Dim offset, bool is_unsigned)
{
    const double value = tensor_real(tensor, offset);
    return is_unsigned && value < 0 ? value + power_of_two(DTYPES[tensor->type].bits) : value;
}

Allowance rescale_allowance(const Step *step, Dim offset)
{
    const Tensor *in = step->in;
    const bool input_unsigned = step->node->attributes.input_unsigned;
    const bool output_unsigned = step->node->attributes.output_unsigned;
    const DTypeInfo *type = &DTYPES[step->out->type];
    const double minimum = output_unsigned ? 0 : (double)type->min;
    const double maximum = minimum + (double)(type->max - type->min);
    const Dim channel = offset % tensor_count(&in[1]);

    const double x = integer_at(in, offset, input_unsigned) - integer_at(&in[3], 0, input_unsigned);
    const double scaled =
        x * tensor_real(&in[1], channel) * power_of_two(-(int)tensor_int(&in[2], channel));
    const double output_zp = integer_at(&in[4], 0, output_unsigned);
    const double bound =
        0.5 + (3 * fabs(scaled) + fabs(scaled + output_zp)) * unit_roundoff(DTYPE_FP32);
    return allow_between(fmin(fmax(scaled + output_zp, minimum), maximum),
                         fmin(fmax(ceil(scaled - bound + output_zp), minimum), maximum),
                         fmin(fmax(floor(scaled + bound + output_zp), minimum), maximum));
}

static bool fill_rescale(Allowances *allowances)
{
    for (Dim i = 0; i < allowances->count; i++)
        allowances->items[i] = rescale_allowance(allowances->step, i);
    return true;
}

/* Exactness */

static bool is_always_exact(const Step *step, bool *exact)
{
    (void)step;
    *exact = true;
    return true;
}

static bool needs_no_rounding(const Step *step, bool *exact)
{
    const Tensor *values = step_evaluate(step, true);
    const Dim count = tensor_count(step->out);
    *exact = true;
    for (Dim i = 0; values && i < count && *exact; i++)
        *exact = dtype_holds(step->out->type, tensor_real(values, i));
    return values;
}

static bool rescale_has_no_choice(const Step *step, bool *exact)
{
    const Dim count = tensor_count(step->out);
    *exact = true;
    for (Dim i = 0; i < count && *exact; i++) {
        const Allowance allowance = rescale_allowance(step, i);
        *exact = allowance.low == allowance.high;
    }
    return true;
}

/* The table */

#define EXACT "exact", fill_elements, is_always_exact, .is_strict = true
#define HALF_ULP "0.5 ulp", fill_elements, needs_no_rounding, .ulps = 0.5
#define DOT_PRODUCT "the dot-product bound", fill_dot_product, sums_are_exact, .is_long = true
#define FUNCTION(name, text) text, fill_function, .function = FUNCTION_##name

/* For float results. An operator without a row moves data, or changes only its sign. */
static const Rule RULES[OP_COUNT] = {
    [OP_AVG_POOL2D] = {DOT_PRODUCT},
    [OP_CONV2D] = {DOT_PRODUCT},
    [OP_CONV3D] = {DOT_PRODUCT},
    [OP_DEPTHWISE_CONV2D] = {DOT_PRODUCT},
    [OP_FFT2D] = {DOT_PRODUCT},
    [OP_FULLY_CONNECTED] = {DOT_PRODUCT},
    [OP_MATMUL] = {DOT_PRODUCT},
    [OP_REDUCE_SUM] = {DOT_PRODUCT},
    [OP_RFFT2D] = {DOT_PRODUCT},
    [OP_TRANSPOSE_CONV2D] = {DOT_PRODUCT},
    [OP_REDUCE_PRODUCT] = {"one rounding for each factor", fill_product, products_are_exact,
                           .is_long = true},

    [OP_CLAMP] = {EXACT},
    [OP_MAX_POOL2D] = {EXACT},
    [OP_MAXIMUM] = {EXACT},
    [OP_MINIMUM] = {EXACT},
    [OP_REDUCE_MAX] = {EXACT},
    [OP_REDUCE_MIN] = {EXACT},

    [OP_ADD] = {HALF_ULP, .zero = ZERO_SIGNED_IF_FLUSHED},
    [OP_MUL] = {HALF_ULP, .zero = ZERO_SIGNED_IF_FLUSHED},
    [OP_SUB] = {HALF_ULP, .zero = ZERO_SIGNED_IF_FLUSHED},
    [OP_CEIL] = {HALF_ULP, .has_table = true},
    [OP_FLOOR] = {HALF_ULP, .has_table = true},
    [OP_RECIPROCAL] = {"1 ulp", fill_elements, .ulps = 1, .has_table = true},

    [OP_RSQRT] = {FUNCTION(RSQRT, "2 ulp"), .ulps = 2, .has_table = true},
    [OP_ERF] = {FUNCTION(ERF, "5 ulp"), .ulps = 5},
    [OP_COS] = {FUNCTION(COS, "the bound of COS"), .bound = cos_bound, .has_table = true},
    [OP_EXP] = {FUNCTION(EXP, "the bound of EXP"), .bound = exp_bound, .has_table = true},
    [OP_LOG] = {FUNCTION(LOG, "the bound of LOG"), .bound = log_bound, .has_table = true},
    [OP_POW] = {FUNCTION(POW, "the bound of POW"), .bound = pow_bound},
    [OP_SIGMOID] = {FUNCTION(SIGMOID, "the bound of SIGMOID"), .bound = sigmoid_bound,
                    .has_table = true},
    [OP_SIN] = {FUNCTION(SIN, "the bound of SIN"), .bound = sin_bound, .has_table = true},
    [OP_TANH] = {FUNCTION(TANH, "the bound of TANH"), .bound = tanh_bound, .has_table = true},

    [OP_RESIZE] = {"the bound of RESIZE", .fill = fill_resize},
    [OP_CAST] = {"1 ulp towards zero, 0.5 ulp away from it", fill_conversion,
                 .is_exact = needs_no_rounding},
};

static const Rule EXACT_RULE = {EXACT, .zero = ZERO_SIGNED};
static const Rule INTEGER_TO_FLOAT = {HALF_ULP};
static const Rule INEXACT_ROUND = {"the bound of INEXACT_ROUND", fill_rescale,
                                   .is_exact = rescale_has_no_choice};

static bool rounds_inexactly(const Node *node)
{
    return node->op == OP_RESCALE && node->attributes.rounding_mode == ROUND_INEXACT;
}

const Rule *rule_of(const Node *node)
{
    if (rounds_inexactly(node))
        return &INEXACT_ROUND;
    if (!RULES[node->op].text || !dtype_is_float(node->signature->out))
        return &EXACT_RULE;
    return dtype_is_float(node->signature->in) ? &RULES[node->op] : &INTEGER_TO_FLOAT;
}

bool graph_has_latitude(const Graph *graph)
{
    for (size_t b = 0; b < graph->blocks.count; b++) {
        const Block *block = graph->blocks.items[b];
        for (size_t i = 0; block->is_used && i < block->values.count; i++) {
            const Value *value = block->values.items[i];
            if (dtype_is_float(value->tensor.type) ||
                (value->producer && rounds_inexactly(value->producer)))
                return true;
        }
    }
    return false;
}
