/* The operators that make constants, of which a weights file consists. */
#include <inttypes.h>
#include <math.h>

#include "lower/caffe2/operators.h"
#include "lower/caffe2/ops/operands.h"

/* Caffe2's numbers for the types that ConstantFill's `dtype` may name. */
enum { PROTO_FLOAT = 1, PROTO_INT32 = 2, PROTO_INT64 = 10 };

/* From `shape`, or else from the operand and `extra_shape`. */
static Shape filled_shape(Step *step)
{
    Shape shape = {0};
    if (step->op->inputs.count == 0) {
        step_append_sizes(step, &shape, step_ints(step, "shape"));
    } else {
        if (step_int(step, "input_as_shape", 0))
            step_append_sizes(step, &shape, step_constant_ints(step, 0));
        else
            shape = *shape_of(step_blob(step, 0).value);
        step_append_sizes(step, &shape, step_ints(step, "extra_shape"));
    }
    if (shape_size(&shape) < 0)
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "the shape has a negative size, or too many elements");
    return shape;
}

static const NetArgument *given_values(const Step *step)
{
    static const NetArgument none = {0};
    const NetArgument *values = net_find_argument(step->op, "values");
    return values ? values : &none;
}

static bool given_shape(Step *step, size_t count, Shape *shape)
{
    *shape = filled_shape(step);
    if (!lowering_failed(step->lowering) && (size_t)shape_size(shape) != count)
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "the shape %s has %" PRId64 " elements, but 'values' has %zu",
                      shape_text(shape).text, shape_size(shape), count);
    return !lowering_failed(step->lowering);
}

static void expect_int32(Step *step, int64_t value)
{
    if (value < INT32_MIN || value > INT32_MAX)
        lowering_fail(step->lowering, STATUS_UNSUPPORTED,
                      "the value %" PRId64 " does not fit 32 bits", value);
}

static Value *given_integers(Step *step)
{
    const NetArgument *values = given_values(step);
    Shape shape;
    given_shape(step, values->ints.count, &shape);
    Value *result = emit_constant(step->lowering, DTYPE_INT32, &shape);
    for (size_t i = 0; i < values->ints.count && !lowering_failed(step->lowering); i++) {
        expect_int32(step, values->ints.items[i]);
        tensor_set_int(&result->tensor, (Dim)i, values->ints.items[i]);
    }
    return result;
}

static void define_quantized(Step *step, Value *value, int64_t least_zero, int64_t greatest_zero)
{
    float scale = step_real(step, "Y_scale", 1);
    int64_t zero_point = step_int(step, "Y_zero_point", 0);
    if (!isfinite(scale) || (scale <= 0 && type_of(value) == DTYPE_INT8))
        lowering_fail(step->lowering, STATUS_BAD_INPUT, "'Y_scale' is %g, but must be positive",
                      (double)scale);
    if (zero_point < least_zero || zero_point > greatest_zero)
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "'Y_zero_point' is %" PRId64 ", outside %" PRId64 " to %" PRId64, zero_point,
                      least_zero, greatest_zero);
    step_define(step, 0, (Blob){value, true, scale, (int32_t)zero_point});
}

void caffe2_given_tensor_fill(Step *step)
{
    int64_t type = step_int(step, "dtype", PROTO_FLOAT);
    if (type == PROTO_INT32 || type == PROTO_INT64) {
        caffe2_given_tensor_int_fill(step);
        return;
    }
    if (type != PROTO_FLOAT)
        lowering_fail(step->lowering, STATUS_UNSUPPORTED, "'dtype' %" PRId64 " is not supported",
                      type);
    const NetArgument *values = given_values(step);
    Tensor tensor = {.type = DTYPE_FP32, .data = values->floats.items};
    if (!given_shape(step, values->floats.count, &tensor.shape))
        return;
    const char *name = step->op->outputs.items[0];
    step_define_float(step, tensor.data ? emit_borrowed_constant(step->lowering, name, &tensor)
                                        : emit_constant(step->lowering, DTYPE_FP32, &tensor.shape));
}

void caffe2_given_tensor_int_fill(Step *step)
{
    step_define(step, 0, (Blob){.value = given_integers(step)});
}

/* net_model_read has already made the codes signed. */
void caffe2_int8_given_tensor_fill(Step *step)
{
    Bytes codes = given_values(step)->s;
    Tensor tensor = {.type = DTYPE_INT8, .data = (void *)codes.data};
    if (!given_shape(step, codes.size, &tensor.shape))
        return;
    const char *name = step->op->outputs.items[0];
    Value *result = emit_borrowed_constant(step->lowering, name, &tensor);
    if (lowering_failed(step->lowering))
        return;
    define_quantized(step, result, 0, UINT8_MAX);
}

void caffe2_int8_given_int_tensor_fill(Step *step)
{
    define_quantized(step, given_integers(step), INT32_MIN, INT32_MAX);
}

void caffe2_constant_fill(Step *step)
{
    const NetArgument *given = net_find_argument(step->op, "value");
    int64_t type = step_int(step, "dtype", given && given->has_i ? PROTO_INT64 : PROTO_FLOAT);
    double value = 0;
    if (type == PROTO_FLOAT) {
        value = step_real(step, "value", 0);
    } else if (type == PROTO_INT32 || type == PROTO_INT64) {
        expect_int32(step, step_int(step, "value", 0));
        value = (double)step_int(step, "value", 0);
    } else {
        lowering_fail(step->lowering, STATUS_UNSUPPORTED, "'dtype' %" PRId64 " is not supported",
                      type);
    }
    if (step->op->inputs.count > 1)
        lowering_fail(step->lowering, STATUS_UNSUPPORTED,
                      "a value from a second operand is not supported");
    Shape shape = filled_shape(step);
    Value *result =
        emit_constant(step->lowering, type == PROTO_FLOAT ? DTYPE_FP32 : DTYPE_INT32, &shape);
    if (lowering_failed(step->lowering))
        return;
    for (Dim i = 0, count = shape_size(&shape); i < count; i++)
        tensor_set_real(&result->tensor, i, value);
    step_define(step, 0, (Blob){.value = result});
}
