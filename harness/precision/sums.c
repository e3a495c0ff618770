#include "harness/precision/sums.h"

enum { INPUT, WEIGHT, BIAS };

/* The operands that come before the zero points. */
static size_t data_operand_count(const Step *step)
{
    size_t count = 0;
    while (count < step->node->inputs.count &&
           OPERATORS[step->node->op].inputs[count].kind == OPERAND_DATA)
        count++;
    return count;
}

static bool has_bias(const Step *step)
{
    return data_operand_count(step) > BIAS;
}

bool step_terms(const Step *step, size_t *operand, Lines *lines)
{
    const Op op = step->node->op;
    const bool reduces = op == OP_REDUCE_SUM || op == OP_REDUCE_PRODUCT;
    if (!rule_of(step->node)->is_long || op == OP_AVG_POOL2D || op_is_fft(step->node->op))
        return false;
    *operand = reduces ? INPUT : WEIGHT;
    const Shape *shape = &step->in[*operand].shape;
    if (reduces)
        *lines = lines_along(shape, step->node->attributes.axis, step->node->attributes.axis);
    else if (op == OP_DEPTHWISE_CONV2D)
        *lines = lines_along(shape, 0, 1);
    else
        *lines = lines_along(shape, 1, op == OP_MATMUL ? 1 : shape->rank - 1);
    return true;
}

/* KS */
static double kernel_size(const Step *step)
{
    size_t operand;
    Lines lines;
    if (step_terms(step, &operand, &lines))
        return (double)lines.length;
    const Dim *dims = step->in->shape.dims;
    const int32_t *kernel = step->node->attributes.kernel.items;
    return op_is_fft(step->node->op)
               ? (double)(dims[1] * dims[2]) * (double)step->node->inputs.count
               : (double)kernel[0] * kernel[1];
}

static DType accumulator_type(const Step *step)
{
    const Signature *signature = step->node->signature;
    return signature->acc == DTYPE_UNKNOWN ? signature->out : signature->acc;
}

/* Magnitudes */

static void take_magnitudes(Tensor *tensors, size_t count, bool at_least_normal)
{
    for (Tensor *tensor = tensors; tensor < tensors + count; tensor++) {
        const double least = at_least_normal ? normal_min(tensor->type) : 0;
        const Dim size = tensor_count(tensor);
        for (Dim i = 0; i < size; i++)
            tensor_set_real(tensor, i, at_least(fabs(tensor_real(tensor, i)), least));
    }
}

static void fill(Tensor *tensor, double value)
{
    const Dim count = tensor_count(tensor);
    for (Dim i = 0; i < count; i++)
        tensor_set_real(tensor, i, value);
}

void spread_maximum(Tensor *tensors, size_t count)
{
    const Dim size = tensor_count(tensors);
    double maximum = 0;
    for (size_t k = 0; k < count; k++)
        for (Dim i = 0; i < size && !isnan(maximum); i++)
            maximum = at_least(fabs(tensor_real(&tensors[k], i)), maximum);
    for (size_t k = 0; k < count; k++)
        fill(&tensors[k], maximum);
}

/* |sin| for each of the `steps` of a turn, which are a multiple of 4. */
static double *sine_magnitudes(const Step *step, Dim steps)
{
    double *sines = arena_allocate(step->arena, (size_t)steps, sizeof *sines, step->error);
    for (Dim i = 0; sines && i <= steps / 4; i++) {
        const double sine =
            elementary(FUNCTION_SIN_TURNS, (double)i / (double)steps, 0, DOUBLE_PRECISION);
        sines[i] = sines[steps / 2 - i] = sines[steps / 2 + i] = sines[(steps - i) % steps] =
            at_least(sine, normal_min(step->in->type));
    }
    return sines;
}

/* The real and the imaginary magnitude of one output. */
static void sum_frequency(const Step *step, const double *sines, Dim steps, Dim offset,
                          Tensor *results)
{
    const Dim H = step->in->shape.dims[1], W = step->in->shape.dims[2];
    const Shape at = shape_coordinates(&results->shape, offset);
    const Dim y_steps = at.dims[1] * (steps / H), x_steps = at.dims[2] * (steps / W);
    double sums[2] = {0, 0};
    for (Dim i = 0; i < H * W; i++) {
        const Dim angle = i / W * y_steps + i % W * x_steps;
        const double weights[2] = {sines[(angle + steps / 4) & (steps - 1)],
                                   sines[angle & (steps - 1)]};
        for (size_t k = 0; k < step->node->inputs.count; k++) {
            const double magnitude = tensor_real(&step->in[k], at.dims[0] * H * W + i);
            sums[0] += magnitude * weights[k > 0];
            sums[1] += magnitude * weights[k == 0];
        }
    }
    for (int part = 0; part < 2; part++)
        tensor_set_real(&results[part], offset, sums[part]);
}

/* The reference's body cannot do this, since the coefficients have signs. */
static Tensor *transform_magnitudes(const Step *step)
{
    const Dim H = step->in->shape.dims[1], W = step->in->shape.dims[2], steps = 4 * max_dim(H, W);
    const Tensor model = {.type = DTYPE_FP64, .shape = step->out->shape};
    const double *sines = sine_magnitudes(step, steps);
    Tensor *results = arena_allocate(step->arena, 2, sizeof *results, step->error);
    if (!sines || !results || !step_allocate(step, &model, &results[0]) ||
        !step_allocate(step, &model, &results[1]))
        return NULL;
    for (Dim i = 0; i < tensor_count(&model); i++)
        sum_frequency(step, sines, steps, i, results);
    return results;
}

/* A backend may multiply padding by an infinite or NaN weight, so such an output has no bound. It
 * is found by counting those weights that do meet the input. This overwrites the inputs, `in`. */
static bool multiply_padding(const Step *step, Tensor *in, Tensor *magnitudes)
{
    size_t operand;
    Lines channels;
    if (!has_bias(step) || tensors_are_finite(&in[WEIGHT], 1) ||
        !step_terms(step, &operand, &channels))
        return true;
    Dim *totals = arena_allocate(step->arena, (size_t)channels.count, sizeof *totals, step->error);
    for (Dim channel = 0; totals && channel < channels.count; channel++) {
        for (Dim k = 0; k < channels.length; k++) {
            const Dim offset = lines_offset(&channels, channel, k);
            const bool is_special = !isfinite(tensor_real(&in[WEIGHT], offset));
            tensor_set_real(&in[WEIGHT], offset, is_special);
            totals[channel] += is_special;
        }
    }
    fill(&in[INPUT], 1);
    fill(&in[BIAS], 0);
    const Tensor *met = totals ? step_evaluate(step, true) : NULL;
    for (Dim i = 0; met && i < tensor_count(met); i++)
        if (tensor_real(met, i) < (double)totals[i % channels.count])
            tensor_set_real(magnitudes, i, NAN);
    return met;
}

Tensor *dot_product_magnitudes(const Step *step)
{
    Step changed = *step;
    Tensor *in = step_copy_inputs(&changed);
    if (!in)
        return NULL;
    take_magnitudes(in, data_operand_count(step), true);
    if (op_has_attribute(step->node->op, ATTR_LOCAL_BOUND) && !step->node->attributes.local_bound)
        spread_maximum(in, op_is_fft(step->node->op) ? step->node->inputs.count : 1);
    if (op_is_fft(step->node->op))
        return transform_magnitudes(&changed);
    Tensor *magnitudes = step_evaluate(&changed, true);
    return magnitudes && multiply_padding(&changed, in, magnitudes) ? magnitudes : NULL;
}

/* Dot products */

static double ksb_of(const Step *step)
{
    const int spare_bits =
        DTYPES[accumulator_type(step)].fraction_bits - DTYPES[step->out->type].fraction_bits;
    const bool adds_bias = has_bias(step) && tensor_peak(&step->in[BIAS], false) > 0;
    return ceil(kernel_size(step) / sqrt(power_of_two(spare_bits))) + adds_bias;
}

bool fill_dot_product(Allowances *allowances)
{
    const Step *step = allowances->step;
    const Tensor *values = step_evaluate(step, true);
    const Tensor *magnitudes = values ? dot_product_magnitudes(step) : NULL;
    if (!magnitudes)
        return false;
    allowances->ksb = ksb_of(step);
    const DType type = step->out->type, acc_type = accumulator_type(step);
    const double abs_bound = 2 * allowances->ksb, roundoff = unit_roundoff(type);
    /* The pseudocode sums a window before it divides, and that sum may overflow. */
    const double window = step->node->op == OP_AVG_POOL2D ? kernel_size(step) : 0;

    Allowance *allowance = allowances->items;
    for (size_t k = 0; k < step->node->outputs.count; k++) {
        for (Dim i = 0; i < allowances->count; i++) {
            const double value = tensor_real(&values[k], i);
            const double magnitude = tensor_real(&magnitudes[k], i);
            const double most = magnitude * (1 + abs_bound * roundoff);
            const double sum = magnitude * window * (1 + window * unit_roundoff(acc_type));
            const double bound = abs_bound * at_least(magnitude * roundoff, normal_min(type));
            const bool fits =
                isfinite(float_round(type, most)) && isfinite(float_round(acc_type, sum));
            *allowance++ =
                fits ? allow_between(value, value - bound, value + bound) : allow_anything(value);
        }
    }
    return true;
}

/* The largest power of two that divides every element; 0 if one is not finite. */
static double quantum_of(const Tensor *tensor)
{
    const Dim count = tensor_count(tensor);
    double quantum = 0x1p200;
    for (Dim i = 0; i < count; i++) {
        const double value = tensor_real(tensor, i);
        if (!isfinite(value))
            return 0;
        while (value / quantum != trunc(value / quantum))
            quantum /= 2;
    }
    return quantum;
}

/* The weight of an average, if it is the same power of two in every window; otherwise 0. */
static double exact_pool_weight(const Step *step)
{
    const Int32List pad = step->node->attributes.pad;
    int exponent;
    for (size_t i = 0; i < pad.count; i++)
        if (pad.items[i] != 0)
            return 0;
    return frexp(kernel_size(step), &exponent) == 0.5 ? 1 / kernel_size(step) : 0;
}

/* Every partial sum is a multiple of one power of two, and no larger than the sum of magnitudes. */
bool sums_are_exact(const Step *step, bool *exact)
{
    const DType type = step->out->type;
    const size_t operand_count = data_operand_count(step);
    const double weight = step->node->op == OP_AVG_POOL2D ? exact_pool_weight(step) : 1;
    double quantum = op_is_fft(step->node->op) ? 0 : quantum_of(&step->in[INPUT]) * weight;
    if (operand_count > WEIGHT)
        quantum *= quantum_of(&step->in[WEIGHT]);
    if (operand_count > BIAS)
        quantum = fmin(quantum, quantum_of(&step->in[BIAS]));
    const double limit = fmin(quantum / unit_roundoff(type), DTYPES[type].largest * weight);
    *exact = quantum >= normal_min(type) && tensor_peak(step->out, false) <= limit &&
             !tensors_may_flush(step->in, operand_count);
    if (!*exact)
        return true;

    Step changed = *step;
    Tensor *in = step_copy_inputs(&changed);
    if (!in)
        return false;
    take_magnitudes(in, operand_count, false);
    const Tensor *magnitudes = step_evaluate(&changed, true);
    *exact = magnitudes && tensor_peak(magnitudes, false) <= limit;
    return magnitudes;
}

/* Products */

/* Whether the pseudocode's running product may overflow or underflow before a factor that would
 * have brought it back. The bound makes no room for that, although no backend can avoid it. */
static bool leaves_range(const Tensor *input, const Lines *lines, Dim line, double slack)
{
    double product = 1;
    bool overflowed = false, underflowed = false;
    for (Dim k = 0; k < lines->length; k++) {
        const double factor = fabs(tensor_real(input, lines_offset(lines, line, k)));
        if ((overflowed && factor < 1) || (underflowed && factor > 1))
            return true;
        product *= factor;
        if (k == 0 || product == 0 || !isfinite(product))
            continue;
        overflowed |= product * slack > DTYPES[input->type].largest;
        underflowed |= product < normal_min(input->type) * slack;
    }
    return false;
}

bool fill_product(Allowances *allowances)
{
    const Step *step = allowances->step;
    const DType type = step->out->type;
    const int axis = step->node->attributes.axis;
    const Lines lines = lines_along(&step->in->shape, axis, axis);
    double growth = 1;
    for (Dim k = 0; k < lines.length; k++)
        growth *= 1 + unit_roundoff(type);

    const Tensor *values = step_evaluate(step, true);
    for (Dim i = 0; values && i < lines.count; i++) {
        const double value = tensor_real(values, i);
        const double bound = at_least(fabs(value), normal_min(type)) * (growth - 1);
        allowances->items[i] = leaves_range(step->in, &lines, i, growth)
                                   ? allow_anything(value)
                                   : allow_error(type, value, isinf(value) ? 0 : bound);
    }
    return values;
}

/* No partial product has more significant bits than that of all factors but the zeros, nor lies
 * outside the products of all the large and of all the small ones. */
static bool product_is_exact(const Tensor *input, const Lines *lines, Dim line)
{
    double large = 1, small = 1;
    for (Dim k = 0; k < lines->length; k++) {
        const double factor = fabs(tensor_real(input, lines_offset(lines, line, k)));
        if (factor != 0)
            *(factor < 1 ? &small : &large) *= factor;
        if (!isfinite(large) || small < normal_min(input->type) ||
            !dtype_holds(input->type, large) || !dtype_holds(input->type, small))
            return false;
    }
    return dtype_holds(input->type, large * small);
}

bool products_are_exact(const Step *step, bool *exact)
{
    const int axis = step->node->attributes.axis;
    const Lines lines = lines_along(&step->in->shape, axis, axis);
    *exact = true;
    for (Dim i = 0; i < lines.count && *exact; i++)
        *exact = product_is_exact(step->in, &lines, i);
    return true;
}
