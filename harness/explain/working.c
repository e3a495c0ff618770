#include "harness/explain/working.h"

#include <inttypes.h>

#include "harness/compare.h"
#include "harness/explain/text.h"
#include "harness/precision/rules.h"

enum { TERMS_SHOWN = 3 }; /* and the last */

/* Integers are held as doubles too, which have room for every accumulator. */
typedef struct {
    const Step *step;
    const Attributes *attributes;
    Dim offset;
    Shape at;
    DType acc_type;
    double acc;
    Dim terms;
    char last[200]; /* the line of the latest term, if that is not shown yet */
    char text[sizeof((Explanation *)NULL)->working];
} Sheet;

typedef struct {
    char text[32];
} Figure;

static Figure figure(double value)
{
    Figure result;
    const bool is_whole = fabs(value) < 0x1p53 && value == trunc(value);
    snprintf(result.text, sizeof result.text, is_whole ? "%.0f" : "%.9g",
             isnan(value) ? (double)NAN : value);
    return result;
}

static double rounded(DType type, double value)
{
    return dtype_is_float(type) ? float_round(type, value) : value + 0.0; /* no integer is -0 */
}

static double round_to(Sheet *sheet, DType type, double value)
{
    const double result = rounded(type, value);
    if (distance_between(result, value) > 0)
        APPEND(sheet->text, "%.17g rounds to %s in %s\n", value, figure(result).text,
               dtype_name(type));
    return result;
}

static double clip_to(Sheet *sheet, double value, double low, double high)
{
    const double result = fmin(fmax(value, low), high);
    if (result != value)
        APPEND(sheet->text, "clipped to %s\n", figure(result).text);
    return result;
}

static double clip_to_type(Sheet *sheet, double value)
{
    const DTypeInfo *type = &DTYPES[sheet->step->out->type];
    return clip_to(sheet, value, (double)type->min, (double)type->max);
}

/* Sums */

/* `term` says what has made the accumulator `acc`. */
static void note_term(Sheet *sheet, const char *term, double acc)
{
    sheet->acc = acc;
    sheet->last[0] = '\0';
    APPEND(sheet->last, "term %" PRId64 ": %s, giving %s\n", ++sheet->terms, term,
           figure(acc).text);
    if (sheet->terms <= TERMS_SHOWN)
        APPEND(sheet->text, "%s", sheet->last);
}

static double end_terms(Sheet *sheet)
{
    if (sheet->terms > TERMS_SHOWN)
        APPEND(sheet->text, "%s%s", sheet->terms > TERMS_SHOWN + 1 ? "...\n" : "", sheet->last);
    if (sheet->terms == 0)
        APPEND(sheet->text, "no input reaches it\n");
    return sheet->acc;
}

static void begin_sum(Sheet *sheet, DType type)
{
    sheet->acc_type = type;
    APPEND(sheet->text, "the accumulator is %s%s\n", dtype_name(type),
           dtype_is_float(type) ? ", and each step rounds to it" : "");
}

static void append_factor(char *text, size_t size, double value, double zero_point)
{
    if (zero_point == 0)
        text_append(text, size, "%s", figure(value).text);
    else
        text_append(text, size, "(%s - %s)", figure(value).text, figure(zero_point).text);
}

/* The zero points are the last two operands. */
static void add_product(Sheet *sheet, Dim input, Dim weight)
{
    const Tensor *in = sheet->step->in, *zero_points = &in[sheet->step->node->inputs.count - 2];
    const double a = tensor_real(&in[0], input), a_zp = tensor_real(&zero_points[0], 0);
    const double b = tensor_real(&in[1], weight), b_zp = tensor_real(&zero_points[1], 0);
    const double product = rounded(sheet->acc_type, (a - a_zp) * (b - b_zp));
    char term[160] = "";
    append_factor(term, sizeof term, a, a_zp);
    APPEND(term, " * ");
    append_factor(term, sizeof term, b, b_zp);
    APPEND(term, " = %s", figure(product).text);
    note_term(sheet, term, rounded(sheet->acc_type, sheet->acc + product));
}

/* The input coordinate that kernel position `k` takes on a spatial axis, or -1 if there is none. */
static Dim input_under(const Sheet *sheet, int axis, Dim k)
{
    const Attributes *attributes = sheet->attributes;
    const Dim output = sheet->at.dims[1 + axis], stride = attributes->stride.items[axis];
    Dim input;
    if (sheet->step->node->op == OP_TRANSPOSE_CONV2D) {
        const Dim spread = output - attributes->out_pad.items[(ptrdiff_t)2 * axis] - k;
        input = spread % stride == 0 ? spread / stride : -1;
    } else {
        input = output * stride - attributes->pad.items[(ptrdiff_t)2 * axis] +
                k * (attributes->dilation.count ? attributes->dilation.items[axis] : 1);
    }
    return 0 <= input && input < sheet->step->in->shape.dims[1 + axis] ? input : -1;
}

/* The offset of the first channel under position `tap` of the kernel, or -1 in the padding. */
static Dim pixel_under(const Sheet *sheet, const Shape *kernel, Dim tap)
{
    const Shape *input = &sheet->step->in->shape;
    const Shape place = shape_coordinates(kernel, tap);
    Dim pixel = sheet->at.dims[0];
    for (int axis = 0; axis < kernel->rank; axis++) {
        const Dim coordinate = input_under(sheet, axis, place.dims[axis]);
        if (coordinate < 0)
            return -1;
        pixel = pixel * input->dims[1 + axis] + coordinate;
    }
    return pixel * input->dims[input->rank - 1];
}

static void note_padding(Sheet *sheet, Dim skipped, Dim taps)
{
    if (skipped > 0)
        APPEND(sheet->text, "%" PRId64 " of %" PRId64 " kernel positions have no input\n", skipped,
               taps);
}

static double work_convolution(Sheet *sheet)
{
    const Step *step = sheet->step;
    const Shape *weights = &step->in[1].shape;
    const bool is_depthwise = step->node->op == OP_DEPTHWISE_CONV2D;
    Shape kernel = {.rank = weights->rank - 2};
    memcpy(kernel.dims, weights->dims + !is_depthwise, (size_t)kernel.rank * sizeof(Dim));
    const Dim taps = shape_size(&kernel), depth = weights->dims[weights->rank - 1];
    const Dim channel = sheet->at.dims[sheet->at.rank - 1];
    Dim skipped = 0;
    begin_sum(sheet, sheet->attributes->acc_type ? sheet->attributes->acc_type : step->out->type);
    for (Dim tap = 0; tap < taps; tap++) {
        const Dim pixel = pixel_under(sheet, &kernel, tap);
        skipped += pixel < 0;
        if (pixel >= 0 && is_depthwise)
            add_product(sheet, pixel + channel / depth, tap * weights->dims[2] * depth + channel);
        for (Dim c = 0; pixel >= 0 && !is_depthwise && c < depth; c++)
            add_product(sheet, pixel + c, (channel * taps + tap) * depth + c);
    }
    end_terms(sheet);
    note_padding(sheet, skipped, taps);
    const double sum = round_to(sheet, step->out->type, sheet->acc);
    const double bias = tensor_real(&step->in[2], channel % tensor_count(&step->in[2]));
    APPEND(sheet->text, "the bias is %s, giving %s\n", figure(bias).text, figure(sum + bias).text);
    return round_to(sheet, step->out->type, sum + bias);
}

static double work_matmul(Sheet *sheet)
{
    const Dim *a = sheet->step->in[0].shape.dims, *b = sheet->step->in[1].shape.dims;
    const Dim *at = sheet->at.dims;
    begin_sum(sheet, sheet->step->out->type);
    for (Dim c = 0; c < a[2]; c++)
        add_product(sheet, (at[0] * a[1] + at[1]) * a[2] + c, (at[0] * b[1] + c) * b[2] + at[2]);
    return end_terms(sheet);
}

/* Pools and reductions */

static double combine(const Sheet *sheet, double acc, double value)
{
    const bool keeps_nan = sheet->attributes->nan_mode != NAN_IGNORE && isunordered(acc, value);
    switch (sheet->step->node->op) {
    case OP_MAX_POOL2D:
    case OP_REDUCE_ANY:
    case OP_REDUCE_MAX: return keeps_nan ? (double)NAN : fmax(acc, value);
    case OP_REDUCE_ALL:
    case OP_REDUCE_MIN: return keeps_nan ? (double)NAN : fmin(acc, value);
    case OP_REDUCE_PRODUCT: return rounded(sheet->acc_type, acc * value);
    default: return rounded(sheet->acc_type, acc + value);
    }
}

static void begin_fold(Sheet *sheet, DType acc_type)
{
    const Op op = sheet->step->node->op;
    const char *nan =
        sheet->attributes->nan_mode == NAN_IGNORE ? ", and ignores NaN" : ", or a NaN";
    if (op == OP_AVG_POOL2D || op == OP_REDUCE_SUM || op == OP_REDUCE_PRODUCT)
        begin_sum(sheet, acc_type);
    else
        APPEND(sheet->text, "each step keeps the %s%s\n",
               op == OP_REDUCE_MIN || op == OP_REDUCE_ALL ? "smaller" : "larger",
               dtype_is_float(sheet->step->out->type) ? nan : "");
}

static void add_value(Sheet *sheet, Dim offset, double zero_point)
{
    const double value = tensor_real(sheet->step->in, offset);
    char term[80] = "";
    append_factor(term, sizeof term, value, zero_point);
    note_term(sheet, term,
              sheet->terms ? combine(sheet, sheet->acc, value - zero_point) : value - zero_point);
}

static double work_reduction(Sheet *sheet)
{
    const int axis = sheet->attributes->axis;
    const Lines lines = lines_along(&sheet->step->in->shape, axis, axis);
    const DType stated = sheet->step->node->signature->acc;
    begin_fold(sheet, stated ? stated : sheet->step->out->type);
    for (Dim i = 0; i < lines.length; i++)
        add_value(sheet, lines_offset(&lines, sheet->offset, i), 0);
    return round_to(sheet, sheet->step->out->type, end_terms(sheet));
}

static double scale(Sheet *sheet, int64_t value, int64_t multiplier, int shift, bool rounds_twice)
{
    int64_t round = INT64_C(1) << (shift - 1);
    if (rounds_twice && shift > 31)
        round += value >= 0 ? 1 << 30 : -(1 << 30);
    const int64_t product = value * multiplier, result = (product + round) >> shift;
    APPEND(sheet->text, "%" PRId64 " * %" PRId64 " = %" PRId64 ", which is %.12g * 2^%d\n", value,
           multiplier, product, ldexp((double)product, -shift), shift);
    APPEND(sheet->text, "adding %" PRId64 " to round%s, then >> %d, gives %" PRId64 "\n", round,
           rounds_twice && shift > 31 ? " twice" : "", shift, result);
    return (double)result;
}

static double add_zero_point(Sheet *sheet, double value, double zero_point)
{
    if (zero_point != 0)
        APPEND(sheet->text, "the output zero point is %s, giving %s\n", figure(zero_point).text,
               figure(value + zero_point).text);
    return value + zero_point;
}

static double work_pool(Sheet *sheet)
{
    const Step *step = sheet->step;
    const bool averages = step->node->op == OP_AVG_POOL2D;
    const Shape kernel =
        SHAPE(sheet->attributes->kernel.items[0], sheet->attributes->kernel.items[1]);
    const Dim taps = shape_size(&kernel);
    begin_fold(sheet, sheet->attributes->acc_type);
    for (Dim tap = 0; tap < taps; tap++) {
        const Dim pixel = pixel_under(sheet, &kernel, tap);
        if (pixel >= 0)
            add_value(sheet, pixel + sheet->at.dims[3],
                      averages ? tensor_real(&step->in[1], 0) : 0);
    }
    const double acc = end_terms(sheet);
    const Dim count = sheet->terms;
    note_padding(sheet, taps - count, taps);
    if (!averages || count == 0)
        return acc;
    APPEND(sheet->text, "the divisor is %" PRId64 "\n", count);
    if (dtype_is_float(step->out->type))
        return round_to(sheet, step->out->type,
                        round_to(sheet, sheet->acc_type, acc / (double)count));
    const int k = count > 1 ? 64 - __builtin_clzll((uint64_t)count - 1) : 0;
    const double mean =
        scale(sheet, (int64_t)acc, (((INT64_C(1) << 30) + 1) << k) / count, 30 + k, false);
    return clip_to_type(sheet, add_zero_point(sheet, mean, tensor_real(&step->in[2], 0)));
}

/* Interpolation */

/* The pixels on either side of a position, along one axis. */
typedef struct {
    Dim pixels[2], nearest;
    double weights[2];
} Neighbours;

static Neighbours find_neighbours(Sheet *sheet, Dim axis)
{
    const Tensor *in = sheet->step->in;
    const char *name = axis ? "column" : "row";
    const Dim last = in->shape.dims[1 + axis] - 1, unit = tensor_int(&in[1], 2 * axis);
    const Dim position =
        sheet->at.dims[1 + axis] * tensor_int(&in[1], 2 * axis + 1) + tensor_int(&in[2], axis);
    const Dim rest = (position % unit + unit) % unit, whole = (position - rest) / unit;
    Neighbours found = {.weights = {(double)(unit - rest), (double)rest}};
    for (int i = 0; i < 2; i++)
        found.pixels[i] = whole + i < 0 ? 0 : whole + i > last ? last : whole + i;
    found.nearest = found.pixels[2 * rest >= unit];
    if (dtype_is_float(sheet->acc_type)) {
        found.weights[1] = rounded(sheet->acc_type, (double)rest / (double)unit);
        found.weights[0] = rounded(sheet->acc_type, 1 - found.weights[1]);
    }
    APPEND(sheet->text, "the %s is %" PRId64 "/%" PRId64 " = %" PRId64 " + %" PRId64 "/%" PRId64,
           name, position, unit, whole, rest, unit);
    if (sheet->attributes->mode == RESIZE_BILINEAR)
        APPEND(sheet->text, ", so %ss %" PRId64 " and %" PRId64 " weigh %s and %s\n", name,
               found.pixels[0], found.pixels[1], figure(found.weights[0]).text,
               figure(found.weights[1]).text);
    else
        APPEND(sheet->text, ", and the nearest is %" PRId64 "\n", found.nearest);
    return found;
}

static double pixel_at(const Sheet *sheet, Dim y, Dim x)
{
    const Dim *size = sheet->step->in->shape.dims, *at = sheet->at.dims;
    return tensor_real(sheet->step->in, ((at[0] * size[1] + y) * size[2] + x) * size[3] + at[3]);
}

static double work_resize(Sheet *sheet)
{
    const DType type = sheet->acc_type = sheet->step->out->type;
    const Neighbours y = find_neighbours(sheet, 0), x = find_neighbours(sheet, 1);
    if (sheet->attributes->mode != RESIZE_BILINEAR)
        return pixel_at(sheet, y.nearest, x.nearest);
    begin_sum(sheet, type);
    for (int corner = 0; corner < 4; corner++) {
        const double value = pixel_at(sheet, y.pixels[corner / 2], x.pixels[corner % 2]);
        const double y_weight = y.weights[corner / 2], x_weight = x.weights[corner % 2];
        const double product = rounded(type, rounded(type, value * y_weight) * x_weight);
        char term[160] = "";
        APPEND(term, "%s * %s * %s = %s", figure(value).text, figure(y_weight).text,
               figure(x_weight).text, figure(product).text);
        note_term(sheet, term, corner ? rounded(type, sheet->acc + product) : product);
    }
    return end_terms(sheet);
}

static double work_table(Sheet *sheet)
{
    const Tensor *input = &sheet->step->in[0], *table = &sheet->step->in[1];
    const int64_t value = tensor_int(input, sheet->offset), place = value - DTYPES[input->type].min;
    APPEND(sheet->text, "the input is %" PRId64 ", which is ", value);
    if (input->type == DTYPE_INT8) {
        APPEND(sheet->text, "entry %" PRId64 "\n", place);
        return tensor_real(table, place);
    }
    const int64_t index = place / 128, fraction = place % 128;
    const int64_t base = tensor_int(table, index), next = tensor_int(table, index + 1);
    APPEND(sheet->text, "%" PRId64 "/128 of the way from entry %" PRId64 " to the next\n", fraction,
           index);
    APPEND(sheet->text, "%" PRId64 " * 128 + (%" PRId64 " - %" PRId64 ") * %" PRId64 "\n", base,
           next, base, fraction);
    return (double)(base * 128 + (next - base) * fraction);
}

/* One element at a time */

static double work_rescale(Sheet *sheet)
{
    const Attributes *attributes = sheet->attributes;
    const Tensor *in = sheet->step->in;
    const Dim channel = sheet->offset % tensor_count(&in[1]);
    const double input = integer_at(&in[0], sheet->offset, attributes->input_unsigned);
    const double input_zp = integer_at(&in[3], 0, attributes->input_unsigned);
    APPEND(sheet->text, "the input is %s, and its zero point %s\n", figure(input).text,
           figure(input_zp).text);
    const double scaled =
        scale(sheet, (int64_t)(input - input_zp), tensor_int(&in[1], channel),
              (int)tensor_int(&in[2], channel), attributes->rounding_mode == ROUND_DOUBLE);
    const double sum =
        add_zero_point(sheet, scaled, integer_at(&in[4], 0, attributes->output_unsigned));
    if (!attributes->output_unsigned)
        return clip_to_type(sheet, sum);
    const DTypeInfo *type = &DTYPES[sheet->step->out->type];
    const double span = ldexp(1, type->bits), result = clip_to(sheet, sum, 0, span - 1);
    if (result <= (double)type->max)
        return result;
    APPEND(sheet->text, "as %s, those bits are %s\n", type->name, figure(result - span).text);
    return result - span;
}

static double work_cast(Sheet *sheet)
{
    const DType from = sheet->step->in->type, to = sheet->step->out->type;
    const double value = tensor_real(sheet->step->in, sheet->offset);
    APPEND(sheet->text, "the input is %s in %s\n", figure(value).text, dtype_name(from));
    if (to == DTYPE_BOOL)
        return value != 0;
    if (dtype_is_float(to))
        return round_to(sheet, to, value);
    if (dtype_is_float(from)) {
        APPEND(sheet->text, "the nearest integer, with ties to even, is %s\n",
               figure(rounded(to, nearbyint(value))).text);
        return clip_to_type(sheet, nearbyint(value));
    }
    const int spare = 64 - DTYPES[to].bits;
    const double low = (double)((int64_t)((uint64_t)(int64_t)value << spare) >> spare);
    if (low != value)
        APPEND(sheet->text, "its low %d bits are %s\n", DTYPES[to].bits, figure(low).text);
    return low;
}

static double work_elementwise(Sheet *sheet)
{
    const Step *step = sheet->step;
    const Op op = step->node->op;
    for (size_t k = 0; k < step->node->inputs.count; k++) {
        const Operand *operand = operand_at(OPERATORS[op].inputs, k);
        const double value = operand->kind == OPERAND_PARAMETER || tensor_count(&step->in[k]) == 1
                                 ? tensor_real(&step->in[k], 0)
                                 : step_operand_at(step, k, sheet->offset);
        APPEND(sheet->text, "%s%s is %s", k ? ", " : "", operand->name, figure(value).text);
    }
    APPEND(sheet->text, "\n");
    const int shift = op == OP_MUL ? (int)tensor_int(&step->in[2], 0) : 0;
    if (shift > 0 && shift < 63)
        return scale(sheet, (int64_t)step_operand_at(step, 0, sheet->offset),
                     (int64_t)step_operand_at(step, 1, sheet->offset), shift, false);
    const Tensor *precise = dtype_is_float(step->out->type) ? step_evaluate(step, true) : NULL;
    return round_to(sheet, step->out->type,
                    tensor_real(precise ? precise : step->out, sheet->offset));
}

typedef double Work(Sheet *sheet);

static Work *work_for(Op op)
{
    if (op_is_convolution(op))
        return work_convolution;
    switch (op) {
    case OP_MATMUL: return work_matmul;
    case OP_AVG_POOL2D:
    case OP_MAX_POOL2D: return work_pool;
    case OP_RESIZE: return work_resize;
    case OP_TABLE: return work_table;
    case OP_RESCALE: return work_rescale;
    case OP_CAST: return work_cast;
    default: break;
    }
    if (op >= OP_REDUCE_ALL && op <= OP_REDUCE_SUM)
        return work_reduction;
    return op_is_elementwise(op) ? work_elementwise : NULL;
}

void working_show(const Step *step, Dim offset, Explanation *explanation)
{
    Work *work = work_for(step->node->op);
    if (!work)
        return;
    Sheet sheet = {.step = step,
                   .attributes = &step->node->attributes,
                   .offset = offset,
                   .at = shape_coordinates(&step->out->shape, offset)};
    const double expected = tensor_real(step->out, offset);
    if (distance_between(work(&sheet), expected) == 0)
        APPEND(explanation->working, "%sthe result at %s is %s\n", sheet.text,
               shape_text(&sheet.at).text, figure(expected).text);
}
