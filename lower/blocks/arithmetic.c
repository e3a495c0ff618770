/* Elementwise arithmetic and reductions. A block of several steps on FP16 or BF16 works in FP32,
 * and rounds to the narrow type once. */
#include <inttypes.h>
#include <math.h>

#include "lower/blocks.h"
#include "tosa/number.h"

static bool has_signature(Op op, DType in, DType out)
{
    for (const Signature *row = OPERATORS[op].signatures; row->needs; row++) {
        if (row->in == in && row->out == out && signature_exists_in(row, TOSA_1_0))
            return true;
    }
    return false;
}

Value *emit_cast(Lowering *lowering, Value *input, DType type)
{
    const DType from = type_of(input);
    if (from == type || lowering_failed(lowering))
        return input;
    if (has_signature(OP_CAST, from, type))
        return emit(lowering, OP_CAST, OPERANDS(input), type, NULL);
    if (type == DTYPE_BOOL && dtype_is_float(from)) {
        Value *comparable = dtype_is_fp8(from) ? emit_cast(lowering, input, DTYPE_FP32) : input;
        return emit_unary(lowering, OP_LOGICAL_NOT,
                          emit_with_scalar(lowering, OP_EQUAL, comparable, 0));
    }
    /* FP32 rounds only an INT32 that is beyond FP8's range anyway. */
    const DType between = from == DTYPE_BOOL ? DTYPE_INT8 : DTYPE_FP32;
    const bool is_reachable = type == DTYPE_FP32 || has_signature(OP_CAST, DTYPE_FP32, type);
    if (!is_reachable || !has_signature(OP_CAST, from, between))
        return lowering_fail(lowering, STATUS_UNSUPPORTED, "TOSA cannot cast %s to %s",
                             dtype_name(from), dtype_name(type));
    return emit_cast(lowering, emit_cast(lowering, input, between), type);
}

Value *emit_rescale(Lowering *lowering, Value *input, DType type, Rescaling rescaling)
{
    Value *multiplier = emit_scalar(lowering, DTYPE_INT32, rescaling.factor.multiplier);
    Value *shift = emit_scalar(lowering, DTYPE_INT8, rescaling.factor.shift);
    Value *from = emit_scalar(lowering, type_of(input), rescaling.input_zero_point);
    Value *to = emit_scalar(lowering, type, rescaling.output_zero_point);
    const Attributes attributes = {
        .scale32 = true, .rounding_mode = ROUND_SINGLE, .input_unsigned = rescaling.input_unsigned};
    return emit(lowering, OP_RESCALE, OPERANDS(input, multiplier, shift, from, to), type,
                &attributes);
}

Value *emit_wide_float(Lowering *lowering, Value *input)
{
    if (!dtype_is_float(type_of(input)))
        return lowering_fail(lowering, STATUS_UNSUPPORTED, "an operand is %s, and must be a float",
                             dtype_name(type_of(input)));
    return emit_cast(lowering, input, DTYPE_FP32);
}

static DType result_type(Op op, DType operands)
{
    return op_is_comparison(op) ? DTYPE_BOOL : operands;
}

/* Much of TOSA's integer arithmetic is for INT32 alone. */
static DType working_type(Op op, DType type)
{
    const bool is_narrow = type == DTYPE_BOOL || type == DTYPE_INT8 || type == DTYPE_INT16;
    const bool needs_widening = is_narrow && !has_signature(op, type, result_type(op, type)) &&
                                has_signature(op, DTYPE_INT32, result_type(op, DTYPE_INT32));
    return needs_widening ? DTYPE_INT32 : type;
}

Value *emit_unary(Lowering *lowering, Op op, Value *input)
{
    const DType type = working_type(op, type_of(input));
    Value *operand = emit_cast(lowering, input, type), *result;
    if (op == OP_NEGATE) {
        Value *zero_point = emit_scalar(lowering, type, 0);
        result = emit(lowering, op, OPERANDS(operand, zero_point, zero_point), type, NULL);
    } else {
        result = emit(lowering, op, OPERANDS(operand), type, NULL);
    }
    return emit_cast(lowering, result, type_of(input));
}

/* With sizes of 1 in front. */
static Shape shape_with_rank(const Shape *shape, int rank)
{
    Shape result = {.rank = rank};
    const int added = rank - shape->rank;
    for (int axis = 0; axis < rank; axis++)
        result.dims[axis] = axis < added ? 1 : shape->dims[axis - added];
    return result;
}

/* Gives the operands one rank, since TOSA broadcasts sizes only. */
static void align_operands(Lowering *lowering, Value **operands, int count)
{
    int rank = 0;
    for (int i = 0; i < count; i++)
        rank = shape_of(operands[i])->rank > rank ? shape_of(operands[i])->rank : rank;
    for (int i = 0; i < count; i++) {
        const Shape aligned = shape_with_rank(shape_of(operands[i]), rank);
        for (int other = 0; other < i; other++) {
            const Shape earlier = shape_with_rank(shape_of(operands[other]), rank);
            for (int axis = 0; axis < rank; axis++) {
                const Dim a = earlier.dims[axis], b = aligned.dims[axis];
                if (a != b && a != 1 && b != 1)
                    lowering_fail(lowering, STATUS_BAD_INPUT, "shapes %s and %s do not broadcast",
                                  shape_text(shape_of(operands[other])).text,
                                  shape_text(shape_of(operands[i])).text);
            }
        }
    }
    for (int i = 0; i < count; i++) {
        const Shape aligned = shape_with_rank(shape_of(operands[i]), rank);
        operands[i] = emit_reshape(lowering, operands[i], &aligned);
    }
}

void lowering_require_one_type(Lowering *lowering, const Value *a, const Value *b)
{
    if (type_of(a) != type_of(b))
        lowering_fail(lowering, STATUS_BAD_INPUT, "operands are %s and %s, and must have one type",
                      dtype_name(type_of(a)), dtype_name(type_of(b)));
}

static Attributes propagating_nan(Op op)
{
    return (Attributes){.nan_mode =
                            op_has_attribute(op, ATTR_NAN_MODE) ? NAN_PROPAGATE : NAN_UNKNOWN};
}

Value *emit_binary(Lowering *lowering, Op op, Value *a, Value *b)
{
    lowering_require_one_type(lowering, a, b);
    const DType type = working_type(op, type_of(a));
    Value *operands[3] = {a, b};
    align_operands(lowering, operands, 2);
    for (int i = 0; i < 2; i++)
        operands[i] = emit_cast(lowering, operands[i], type);
    size_t count = 2;
    if (op == OP_MUL)
        operands[count++] = emit_scalar(lowering, DTYPE_INT8, 0);
    const Attributes attributes = propagating_nan(op);
    Value *result =
        emit(lowering, op, (Operands){operands, count}, result_type(op, type), &attributes);
    return emit_cast(lowering, result, result_type(op, type_of(a)));
}

Value *emit_scalar_like(Lowering *lowering, const Value *like, double value)
{
    const DType type = type_of(like);
    if (!dtype_is_float(type) && !dtype_holds(type, value))
        return lowering_fail(lowering, STATUS_BAD_INPUT, "%s cannot hold %.17g", dtype_name(type),
                             value);
    const Shape shape = shape_with_rank(&(Shape){0}, shape_of(like)->rank);
    Value *constant = emit_constant(lowering, type, &shape);
    if (!lowering_failed(lowering))
        tensor_set_real(&constant->tensor, 0, value);
    return constant;
}

Value *emit_with_scalar(Lowering *lowering, Op op, Value *a, double b)
{
    return emit_binary(lowering, op, a, emit_scalar_like(lowering, a, b));
}

Value *emit_select(Lowering *lowering, Value *condition, Value *if_true, Value *if_false)
{
    lowering_require_one_type(lowering, if_true, if_false);
    Value *operands[] = {condition, if_true, if_false};
    align_operands(lowering, operands, 3);
    return emit(lowering, OP_SELECT, (Operands){operands, 3}, type_of(if_true), NULL);
}

static double nearest_value(DType type, double value)
{
    if (dtype_is_float(type))
        return float_round(type, value);
    return fmin(fmax(nearbyint(value), (double)DTYPES[type].min), (double)DTYPES[type].max);
}

Value *emit_clamp(Lowering *lowering, Value *input, double low, double high)
{
    if (!(low <= high))
        return lowering_fail(lowering, STATUS_BAD_INPUT, "the range from %g to %g is empty", low,
                             high);
    const DType type = type_of(input);
    const Attributes bounds = {.min_val = nearest_value(type, low),
                               .max_val = nearest_value(type, high),
                               .nan_mode = NAN_PROPAGATE};
    const bool has_low = bounds.min_val > nearest_value(type, -INFINITY);
    const bool has_high = bounds.max_val < nearest_value(type, INFINITY);
    if (type != DTYPE_INT32 && (has_low || has_high))
        return emit(lowering, OP_CLAMP, OPERANDS(input), type, &bounds);
    if (has_low)
        input = emit_with_scalar(lowering, OP_MAXIMUM, input, bounds.min_val);
    return has_high ? emit_with_scalar(lowering, OP_MINIMUM, input, bounds.max_val) : input;
}

Value *emit_is_below(Lowering *lowering, Value *input, double bound)
{
    return emit_binary(lowering, OP_GREATER, emit_scalar_like(lowering, input, bound), input);
}

Value *emit_select_scalar(Lowering *lowering, Value *condition, double if_true, Value *if_false)
{
    return emit_select(lowering, condition, emit_scalar_like(lowering, if_false, if_true),
                       if_false);
}

Value *emit_sign(Lowering *lowering, Value *input)
{
    Value *sign = emit_select_scalar(lowering, emit_is_below(lowering, input, 0), -1, input);
    return emit_select_scalar(lowering, emit_with_scalar(lowering, OP_GREATER, input, 0), 1, sign);
}

Value *emit_truncate(Lowering *lowering, Value *input)
{
    Value *up = emit_unary(lowering, OP_CEIL, input);
    Value *down = emit_unary(lowering, OP_FLOOR, input);
    return emit_select(lowering, emit_is_below(lowering, input, 0), up, down);
}

Value *emit_elu(Lowering *lowering, Value *input, double alpha)
{
    Value *wide = emit_wide_float(lowering, input);
    Value *curve = emit_with_scalar(lowering, OP_SUB, emit_unary(lowering, OP_EXP, wide), 1);
    curve = emit_with_scalar(lowering, OP_MUL, curve, alpha);
    Value *is_linear = emit_with_scalar(lowering, OP_GREATER_EQUAL, wide, 0);
    return emit_cast(lowering, emit_select(lowering, is_linear, wide, curve), type_of(input));
}

Value *emit_leaky_relu(Lowering *lowering, Value *input, Value *slope)
{
    Value *is_kept = emit_with_scalar(lowering, OP_GREATER_EQUAL, input, 0);
    return emit_select(lowering, is_kept, input, emit_binary(lowering, OP_MUL, input, slope));
}

static bool has_axis(uint32_t axes, int axis)
{
    return axes >> axis & 1;
}

/* How many elements go into each result. */
static Dim reduced_count(const Shape *shape, uint32_t axes)
{
    Dim count = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        count *= has_axis(axes, axis) ? shape->dims[axis] : 1;
    return count;
}

Value *emit_reduce(Lowering *lowering, Op op, Value *input, uint32_t axes)
{
    const Shape *shape = shape_of(input);
    for (int axis = shape->rank; axis < MAX_RANK; axis++) {
        if (has_axis(axes, axis) && !lowering_require_axis(lowering, input, axis))
            return &lowering->placeholder;
    }
    if (reduced_count(shape, axes) == 1)
        return input;

    const bool rounds =
        dtype_is_float(type_of(input)) && (op == OP_REDUCE_SUM || op == OP_REDUCE_PRODUCT);
    const DType type = rounds ? DTYPE_FP32 : working_type(op, type_of(input));
    Value *result = emit_cast(lowering, input, type);
    Attributes attributes = propagating_nan(op);
    for (; attributes.axis < shape->rank; attributes.axis++) {
        if (has_axis(axes, attributes.axis) && shape->dims[attributes.axis] > 1)
            result = emit(lowering, op, OPERANDS(result), type, &attributes);
    }
    return emit_cast(lowering, result, type_of(input));
}

Value *emit_mean(Lowering *lowering, Value *input, uint32_t axes)
{
    const Dim count = reduced_count(shape_of(input), axes);
    if (count == 1)
        return emit_reduce(lowering, OP_REDUCE_SUM, input, axes);
    Value *sum = emit_reduce(lowering, OP_REDUCE_SUM, emit_wide_float(lowering, input), axes);
    Value *mean = emit_with_scalar(lowering, OP_MUL, sum, 1 / (double)count);
    return emit_cast(lowering, mean, type_of(input));
}

/* Of each element and the `reach` on either side of it. */
static Value *emit_neighbour_sums(Lowering *lowering, Value *input, int axis, Dim reach)
{
    Dim size = shape_of(input)->dims[axis], margins[MAX_RANK] = {0};
    margins[axis] = reach < size ? reach : size - 1;
    Value *padded = emit_pad(lowering, input, margins, margins, 0);
    Value *sums = emit_slice_axis(lowering, padded, axis, 0, size);
    for (Dim start = 1; start <= 2 * margins[axis] && !lowering_failed(lowering); start++)
        sums = emit_binary(lowering, OP_ADD, sums,
                           emit_slice_axis(lowering, padded, axis, start, size));
    return sums;
}

Value *emit_local_response(Lowering *lowering, Value *input, LocalResponse *response)
{
    enum { MAX_SIZE = 4095 }; /* each neighbour takes two operators */
    if (response->size > MAX_SIZE)
        lowering_fail(lowering, STATUS_LIMIT, "'size' is %" PRId64 ", past the limit of %d",
                      response->size, MAX_SIZE);
    Value *squares = emit_binary(lowering, OP_MUL, input, input);
    Value *base = emit_neighbour_sums(lowering, squares, response->axis, response->size / 2);
    base = emit_with_scalar(lowering, OP_MUL, base, response->weight);
    base = response->base = emit_with_scalar(lowering, OP_ADD, base, response->bias);
    Value *exponent = emit_scalar_like(lowering, base, -response->beta);
    return emit_binary(lowering, OP_MUL, input, emit_power(lowering, base, exponent));
}

Value *emit_softmax(Lowering *lowering, Value *input, int axis)
{
    if (!lowering_require_axis(lowering, input, axis))
        return &lowering->placeholder;
    const uint32_t axes = UINT32_C(1) << axis;
    Value *wide = emit_wide_float(lowering, input);
    Value *largest = emit_reduce(lowering, OP_REDUCE_MAX, wide, axes);
    Value *powers = emit_unary(lowering, OP_EXP, emit_binary(lowering, OP_SUB, wide, largest));
    Value *sum = emit_reduce(lowering, OP_REDUCE_SUM, powers, axes);
    Value *shares = emit_binary(lowering, OP_MUL, powers, emit_unary(lowering, OP_RECIPROCAL, sum));
    return emit_cast(lowering, shares, type_of(input));
}

Value *emit_normalization(Lowering *lowering, Value *input, const Normalization *normalization)
{
    Value *result = emit_wide_float(lowering, input);
    Value *mean = normalization->mean ? emit_wide_float(lowering, normalization->mean) : NULL;
    Value *variance = emit_wide_float(lowering, normalization->variance);
    Value *scale = normalization->scale ? emit_wide_float(lowering, normalization->scale) : NULL;
    Value *offset = normalization->offset ? emit_wide_float(lowering, normalization->offset) : NULL;
    Value *factor = emit_unary(
        lowering, OP_RSQRT, emit_with_scalar(lowering, OP_ADD, variance, normalization->epsilon));

    /* What is constant folds, which saves a step for each element. */
    const bool is_fixed = mean && is_constant(mean) && is_constant(factor);
    if (is_fixed && scale) {
        factor = emit_binary(lowering, OP_MUL, factor, scale);
        scale = NULL;
    }
    if (is_fixed && normalization->folds_mean) {
        Value *shift = emit_binary(lowering, OP_MUL, mean, factor);
        offset = offset ? emit_binary(lowering, OP_SUB, offset, shift)
                        : emit_unary(lowering, OP_NEGATE, shift);
    } else if (mean) {
        result = emit_binary(lowering, OP_SUB, result, mean);
    }
    result = emit_binary(lowering, OP_MUL, result, factor);
    if (scale)
        result = emit_binary(lowering, OP_MUL, result, scale);
    if (offset)
        result = emit_binary(lowering, OP_ADD, result, offset);
    return emit_cast(lowering, result, type_of(input));
}
