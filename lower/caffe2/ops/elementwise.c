/* Float activations and arithmetic. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "lower/caffe2/operators.h"
#include "lower/caffe2/ops/operands.h"

static Value *real_argument(Step *step, const char *name, float otherwise)
{
    return emit_scalar(step->lowering, DTYPE_FP32, step_real(step, name, otherwise));
}

void caffe2_relu(Step *step)
{
    step_define_float(step, emit_clamp(step->lowering, step_float(step, 0), 0, INFINITY));
}

void caffe2_clip(Step *step)
{
    float low = step_real(step, "min", -FLT_MAX), high = step_real(step, "max", FLT_MAX);
    /* The upper bound is applied last, so it wins. */
    step_define_float(
        step, emit_clamp(step->lowering, step_float(step, 0), low < high ? low : high, high));
}

void caffe2_sigmoid(Step *step)
{
    step_define_float(step, emit_unary(step->lowering, OP_SIGMOID, step_float(step, 0)));
}

void caffe2_tanh(Step *step)
{
    step_define_float(step, emit_unary(step->lowering, OP_TANH, step_float(step, 0)));
}

void caffe2_leaky_relu(Step *step)
{
    Value *input = step_float(step, 0);
    step_define_float(step,
                      emit_leaky_relu(step->lowering, input, real_argument(step, "alpha", 0.01F)));
}

void caffe2_prelu(Step *step)
{
    Value *input = step_float(step, 0);
    Value *slopes = step_float(step, 1);
    if (!step_expect_least_rank(step, 0, 2))
        return;
    const Shape *shape = shape_of(input);
    int axis = step_channel_axis(step, shape);
    Dim count = tensor_count(&slopes->tensor);
    if (count != 1 && count != shape->dims[axis])
        step_expect_shape(step, 1, &SHAPE(shape->dims[axis]));
    slopes = emit_along_axis(step->lowering, slopes, axis, shape->rank);
    step_define_float(step, emit_leaky_relu(step->lowering, input, slopes));
}

void caffe2_elu(Step *step)
{
    Value *input = step_float(step, 0);
    step_define_float(step, emit_elu(step->lowering, input, step_real(step, "alpha", 1)));
}

void caffe2_scale(Step *step)
{
    Value *input = step_float(step, 0);
    step_define_float(step,
                      emit_binary(step->lowering, OP_MUL, input, real_argument(step, "scale", 1)));
}

void caffe2_sum(Step *step)
{
    Value *sum = step_float(step, 0);
    for (size_t i = 1; i < step->op->inputs.count; i++) {
        Value *term = step_float(step, i);
        step_expect_shape(step, i, shape_of(sum));
        sum = emit_binary(step->lowering, OP_ADD, sum, term);
    }
    step_define_float(step, sum);
}

/* The axis of the first operand at which the second begins, under `broadcast: 1`. */
static int64_t first_shared_axis(Step *step, const Shape *a, const Shape *b)
{
    const char *letter = step_string(step, "axis_str", "");
    if (!*letter) {
        int64_t axis = step_int(step, "axis", -1);
        return axis == -1 ? a->rank - b->rank : axis;
    }
    const char *order = step_string(step, "order", "NCHW"), *place = strstr(order, letter);
    if (place && !letter[1] && step_int(step, "axis", -1) == -1)
        return place - order;
    lowering_fail(step->lowering, STATUS_BAD_INPUT,
                  "'axis_str' is \"%s\", but must be one letter of %s, without 'axis'", letter,
                  order);
    return 0;
}

/* The second operand, shaped so that NumPy's rules broadcast it as Caffe2 does. */
static Value *second_operand(Step *step, const Shape *first)
{
    Value *second = step_float(step, 1);
    Shape shape = *shape_of(second);
    bool keeps_first_shape = step_int(step, "broadcast", 0) != 0, fits = true;
    if (keeps_first_shape && shape_size(&shape) == 1) {
        shape.rank = 0;
    } else if (keeps_first_shape) {
        int64_t axis = first_shared_axis(step, first, &shape);
        fits = axis >= 0 && axis <= first->rank - shape.rank;
        while (fits && shape.rank < first->rank - axis)
            shape.dims[shape.rank++] = 1;
    }
    for (int distance = 1; distance <= shape.rank; distance++) {
        Dim a = size_from_end(first, distance), b = size_from_end(&shape, distance);
        fits = fits && (a == b || b == 1 || (a == 1 && !keeps_first_shape));
    }
    if (!fits && !lowering_failed(step->lowering))
        return lowering_fail(step->lowering, STATUS_BAD_INPUT,
                             "blob '%s' of shape %s does not broadcast with blob '%s' of shape %s",
                             step->op->inputs.items[1], shape_text(shape_of(second)).text,
                             step->op->inputs.items[0], shape_text(first).text);
    return emit_reshape(step->lowering, second, &shape);
}

static void define_binary(Step *step, Op op)
{
    Value *first = step_float(step, 0);
    step_define_float(
        step, emit_binary(step->lowering, op, first, second_operand(step, shape_of(first))));
}

void caffe2_add(Step *step)
{
    define_binary(step, OP_ADD);
}

void caffe2_sub(Step *step)
{
    define_binary(step, OP_SUB);
}

void caffe2_mul(Step *step)
{
    define_binary(step, OP_MUL);
}

void caffe2_div(Step *step)
{
    Value *first = step_float(step, 0);
    step_define_float(step,
                      emit_divide(step->lowering, first, second_operand(step, shape_of(first))));
}
