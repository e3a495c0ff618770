/* Int8Sum and Int8Add. */
#include <math.h>
#include <string.h>

#include "lower/caffe2/int8/requantize.h"
#include "lower/caffe2/operators.h"

enum {
    DNNLOWP_VECTOR = 32,  /* elements that its loop over two inputs takes at once */
    DNNLOWP_TOP = 65535,  /* the greatest code of its common scale for other sums */
    MAX_TERMS = 1 << 15,  /* so many of those codes fit INT32 */
    QNNPACK_BITS = 21,    /* below the leading bit of its greater multiplier */
    LINE_BITS = 22,       /* of a slope: the most that RESCALE can multiply a code by */
    INTEGER_SUM_BITS = 28 /* that the integer mode's total may take */
};

typedef struct {
    Blob *terms;
    size_t count;
    Target target;
} Sum;

/* The whole, unsaturated code for the codes of two terms. */
typedef double PairRule(const Sum *sum, int a, int b);

static double dnnlowp_vector_rule(const Sum *sum, int a, int b)
{
    const Blob *x = sum->terms;
    float offset =
        fmaf((float)-x[0].zero_point, x[0].scale, -((float)x[1].zero_point * x[1].scale));
    float real = fmaf((float)b, x[1].scale, fmaf((float)a, x[0].scale, offset));
    return nearbyintf(fmaf(real, 1 / sum->target.scale, (float)sum->target.zero_point));
}

static double dnnlowp_tail_rule(const Sum *sum, int a, int b)
{
    const Blob *x = sum->terms;
    float real =
        fmaf((float)(b - x[1].zero_point), x[1].scale, (float)(a - x[0].zero_point) * x[0].scale);
    return nearbyintf(real / sum->target.scale + (float)sum->target.zero_point);
}

static double qnnpack_rule(const Sum *sum, int a, int b)
{
    const Blob *x = sum->terms;
    float ratio_a = x[0].scale / sum->target.scale, ratio_b = x[1].scale / sum->target.scale;
    int shift = QNNPACK_BITS - ilogbf(fmaxf(ratio_a, ratio_b));
    double total = (a - x[0].zero_point) * nearbyint(ldexp(ratio_a, shift)) +
                   (b - x[1].zero_point) * nearbyint(ldexp(ratio_b, shift));
    return round(ldexp(total, -shift)) + sum->target.zero_point;
}

/* The code (a * slopes[0] + b * slopes[1] + offset) / 2^shift, with halves rounded up, where a, b
 * and the code have lost their zero points. */
typedef struct {
    int64_t slopes[2], offset;
    int shift;
} Line;

/* Whether some small offset makes the line give the stored code of every pair. It then has one. */
static bool fit_offset(const Sum *sum, const int8_t *codes, Line *line)
{
    const int64_t unit = INT64_C(1) << line->shift;
    int64_t least = -(INT64_C(1) << (LINE_BITS - 2)), most = -least;
    for (int a = 0; a < CODE_COUNT && least <= most; a++) {
        for (int b = 0; b < CODE_COUNT; b++) {
            const int code = codes[a * CODE_COUNT + b] + CODE_OFFSET;
            const int64_t lowest = (code - sum->target.zero_point) * unit - unit / 2 -
                                   (a - sum->terms[0].zero_point) * line->slopes[0] -
                                   (b - sum->terms[1].zero_point) * line->slopes[1];
            if (code > 0 && lowest > least)
                least = lowest;
            if (code < MAX_CODE && lowest + unit - 1 < most)
                most = lowest + unit - 1;
        }
    }
    line->offset = least;
    return least <= most;
}

/* Tries the slopes nearest to the true ones. */
static bool fit_line(const Sum *sum, const int8_t *codes, Line *line)
{
    static const int NUDGES[] = {0, 1, -1, 2, -2};
    const double ratios[] = {(double)sum->terms[0].scale / sum->target.scale,
                             (double)sum->terms[1].scale / sum->target.scale};
    const double greater = fmax(ratios[0], ratios[1]);
    if (!(greater >= 0x1p-8 && greater <= 0x1p8))
        return false;
    line->shift = LINE_BITS - 1 - ilogb(greater);
    for (size_t i = 0; i < COUNT_OF(NUDGES) * COUNT_OF(NUDGES); i++) {
        const int nudges[] = {NUDGES[i / COUNT_OF(NUDGES)], NUDGES[i % COUNT_OF(NUDGES)]};
        bool in_range = true;
        for (int k = 0; k < 2; k++) {
            line->slopes[k] = (int64_t)nearbyint(ldexp(ratios[k], line->shift)) + nudges[k];
            in_range &= line->slopes[k] > 0 && line->slopes[k] < 1 << LINE_BITS;
        }
        if (in_range && fit_offset(sum, codes, line))
            return true;
    }
    return false;
}

static Value *emit_line(Lowering *lowering, const Sum *sum, const Line *line, Value *a, Value *b)
{
    a = emit_widened_codes(lowering, a, sum->terms[0].zero_point, (double)line->slopes[0]);
    a = emit_with_scalar(lowering, OP_ADD, a, (double)line->offset);
    b = emit_widened_codes(lowering, b, sum->terms[1].zero_point, (double)line->slopes[1]);
    const Sums total = {emit_binary(lowering, OP_ADD, a, b), INT32_MAX};
    return emit_rescaled_codes(lowering, total, ldexp(1, -line->shift), sum->target.zero_point);
}

/* Integer arithmetic, if that gives what `rule` does for every pair of codes. Otherwise a table. */
static Value *emit_pairs(Lowering *lowering, const Sum *sum, PairRule *rule, Value *a, Value *b)
{
    int8_t codes[CODE_COUNT * CODE_COUNT];
    for (int i = 0; i < CODE_COUNT * CODE_COUNT; i++)
        codes[i] = stored_code(rule(sum, i / CODE_COUNT, i % CODE_COUNT));
    Line line;
    if (fit_line(sum, codes, &line))
        return emit_line(lowering, sum, &line, a, b);
    Value *table = emit_constant(lowering, DTYPE_INT8, &SHAPE((Dim)CODE_COUNT * CODE_COUNT));
    if (lowering_failed(lowering))
        return table;
    memcpy(table->tensor.data, codes, sizeof codes);
    Value *row = emit_widened_codes(lowering, a, 0, CODE_COUNT);
    Value *column = emit_widened_codes(lowering, b, 0, 1);
    return emit_lookup(lowering, table, emit_binary(lowering, OP_ADD, row, column));
}

static Value *emit_pair_range(Lowering *lowering, const Sum *sum, PairRule *rule, Dim start,
                              Dim size)
{
    Value *parts[2];
    for (int i = 0; i < 2; i++) {
        Value *term = sum->terms[i].value;
        Value *flat = emit_reshape(lowering, term, &SHAPE(shape_size(shape_of(term))));
        parts[i] = emit_slice_axis(lowering, flat, 0, start, size);
    }
    return emit_pairs(lowering, sum, rule, parts[0], parts[1]);
}

static Value *emit_dnnlowp_pair(Lowering *lowering, const Sum *sum)
{
    Value *a = sum->terms[0].value, *b = sum->terms[1].value;
    Dim count = shape_size(shape_of(a)), tail = count % DNNLOWP_VECTOR;
    if (tail == 0 || tail == count)
        return emit_pairs(lowering, sum, tail ? dnnlowp_tail_rule : dnnlowp_vector_rule, a, b);
    Value *first = emit_pair_range(lowering, sum, dnnlowp_vector_rule, 0, count - tail);
    Value *last = emit_pair_range(lowering, sum, dnnlowp_tail_rule, count - tail, tail);
    return emit_reshape(lowering, emit_concat(lowering, OPERANDS(first, last), 0), shape_of(a));
}

static Quantization dnnlowp_common_quantization(const Sum *sum)
{
    float low = 0, high = 0;
    for (size_t i = 0; i < sum->count; i++) {
        const Blob *x = &sum->terms[i];
        low = fminf(low, x->scale * (float)-x->zero_point);
        high = fmaxf(high, x->scale * (float)(MAX_CODE - x->zero_point));
    }
    return dnnlowp_quantization(low, high, DNNLOWP_TOP);
}

static Value *emit_dnnlowp_term(Lowering *lowering, const Blob *x, Quantization common)
{
    int64_t steps[CODE_COUNT];
    for (int code = 0; code < CODE_COUNT; code++) {
        float step = nearbyintf((float)(code - x->zero_point) * (x->scale / common.scale));
        steps[code] =
            (int64_t)fmin(fmax(step, -common.zero_point), DNNLOWP_TOP - common.zero_point);
    }
    Value *table = emit_vector(lowering, DTYPE_INT32, steps, CODE_COUNT);
    return emit_lookup(lowering, table, emit_widened_codes(lowering, x->value, 0, 1));
}

static Value *emit_dnnlowp_terms(Lowering *lowering, const Sum *sum)
{
    Quantization common = dnnlowp_common_quantization(sum);
    Value *total = NULL;
    for (size_t i = 0; i < sum->count; i++) {
        Value *term = emit_dnnlowp_term(lowering, &sum->terms[i], common);
        total = total ? emit_binary(lowering, OP_ADD, total, term) : term;
    }
    return emit_dnnlowp_codes(lowering, total, common.scale / sum->target.scale,
                              sum->target.zero_point);
}

/* Adds in a unit that is a power of two below the result's step, and as fine as INT32 allows. */
static Value *emit_integer_sum(Lowering *lowering, const Sum *sum)
{
    double reach = 0;
    for (size_t i = 0; i < sum->count; i++)
        reach += CODE_COUNT * (double)sum->terms[i].scale / sum->target.scale;
    double unit = ldexp(1, ilogb(reach) + 1 - INTEGER_SUM_BITS);
    Sums total = {NULL, (1 << INTEGER_SUM_BITS) + (int64_t)sum->count};
    for (size_t i = 0; i < sum->count; i++) {
        const Blob *x = &sum->terms[i];
        Value *term = emit_widened_codes(lowering, x->value, x->zero_point,
                                         (double)x->scale / sum->target.scale / unit);
        total.value = total.value ? emit_binary(lowering, OP_ADD, total.value, term) : term;
    }
    return emit_rescaled_codes(lowering, total, unit, sum->target.zero_point);
}

/* False after a failure. */
static bool read_sum(Step *step, Fused fused, Sum *sum)
{
    sum->count = step->op->inputs.count;
    if (step->engine == ENGINE_QNNPACK && sum->count != 2)
        lowering_fail(step->lowering, STATUS_BAD_INPUT, "QNNPACK adds 2 inputs, not %zu",
                      sum->count);
    if (sum->count < 1 || sum->count > MAX_TERMS)
        lowering_fail(step->lowering, STATUS_UNSUPPORTED,
                      "there are %zu inputs, and only 1 to %d are supported", sum->count,
                      MAX_TERMS);
    sum->target = int8_target(step, fused);
    sum->terms = lowering_allocate(step->lowering, sum->count, sizeof *sum->terms);
    for (size_t i = 0; sum->terms && i < sum->count; i++) {
        sum->terms[i] = int8_operand(step, i);
        if (step->engine == ENGINE_QNNPACK)
            int8_expect_range(step, "an input's scale / Y_scale",
                              sum->terms[i].scale / sum->target.scale, -14, 8);
    }
    return sum->terms && !lowering_failed(step->lowering);
}

static Value *emit_sum(Step *step, const Sum *sum)
{
    Lowering *lowering = step->lowering;
    const Blob *x = sum->terms;
    if (step->integer_only)
        return emit_integer_sum(lowering, sum);
    if (step->engine == ENGINE_QNNPACK)
        return emit_pairs(lowering, sum, qnnpack_rule, x[0].value, x[1].value);
    if (sum->count == 2 && shape_equal(shape_of(x[0].value), shape_of(x[1].value)))
        return emit_dnnlowp_pair(lowering, sum);
    return emit_dnnlowp_terms(lowering, sum);
}

static void lower_equal_shapes(Step *step, Fused fused)
{
    Sum sum;
    if (!read_sum(step, fused, &sum))
        return;
    for (size_t i = 1; i < sum.count; i++)
        if (!step_expect_shape(step, i, shape_of(sum.terms[0].value)))
            return;
    int8_define(step, emit_sum(step, &sum), sum.target);
}

void caffe2_int8_sum(Step *step)
{
    lower_equal_shapes(step, FUSED_NOTHING);
}

void caffe2_int8_sum_relu(Step *step)
{
    lower_equal_shapes(step, FUSED_RELU);
}

/* Gives the second term the rank of the first. Its sizes, but for 1s at either end, must be those
 * of the first from `axis` on. */
static Value *emit_lined_up(Step *step, Value *first, Value *second)
{
    const Shape *a = shape_of(first), *b = shape_of(second);
    if (step_has(step, "axis_str"))
        lowering_fail(step->lowering, STATUS_UNSUPPORTED, "the argument axis_str is not supported");
    int64_t axis = step_int(step, "axis", -1);
    if (axis == -1)
        axis = a->rank - b->rank;
    int start = 0, end = b->rank;
    while (start < end && b->dims[start] == 1)
        start++;
    while (start < end && b->dims[end - 1] == 1)
        end--;
    Shape shape = {.rank = a->rank};
    for (int i = 0; i < a->rank; i++)
        shape.dims[i] = 1;
    bool fits = start == end || (axis >= 0 && axis <= a->rank - b->rank);
    for (int i = start; fits && i < end; i++) {
        shape.dims[axis + i] = b->dims[i];
        fits = a->dims[axis + i] == b->dims[i];
    }
    if (!fits)
        return lowering_fail(step->lowering, STATUS_BAD_INPUT,
                             "'%s' has shape %s, which does not line up with %s at axis %lld",
                             step->op->inputs.items[1], shape_text(b).text, shape_text(a).text,
                             (long long)axis);
    return emit_reshape(step->lowering, second, &shape);
}

void caffe2_int8_add(Step *step)
{
    if (step->engine == ENGINE_QNNPACK) {
        lower_equal_shapes(step, FUSED_NOTHING);
        return;
    }
    Sum sum;
    if (!read_sum(step, FUSED_NOTHING, &sum))
        return;
    Value *first = sum.terms[0].value, *second = sum.terms[1].value;
    /* DNNLOWP compares the counts before it looks at shapes or arguments. */
    if (shape_size(shape_of(first)) == shape_size(shape_of(second)))
        sum.terms[1].value = emit_reshape(step->lowering, second, shape_of(first));
    else if (step_int(step, "broadcast", 0))
        sum.terms[1].value = emit_lined_up(step, first, second);
    else
        step_expect_shape(step, 1, shape_of(first));
    int8_define(step, emit_sum(step, &sum), sum.target);
}
