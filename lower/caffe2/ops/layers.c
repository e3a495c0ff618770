/* Float convolutions, fully connected layers and pools. */
#include <inttypes.h>
#include <string.h>

#include "lower/caffe2/operators.h"
#include "lower/caffe2/ops/operands.h"

static void refuse_half_precision(Step *step)
{
    if (step_int(step, "float16_compute", 0))
        lowering_fail(step->lowering, STATUS_UNSUPPORTED, "'float16_compute' is not supported");
}

/* Operand `index` with its channels last. */
static Value *image_operand(Step *step, size_t index)
{
    Value *value = step_float(step, index);
    int rank = shape_of(value)->rank;
    if (index == 0 && (rank == 3 || rank == 5))
        lowering_fail(step->lowering, STATUS_UNSUPPORTED,
                      "%d-D kernels are not supported: blob '%s' has shape %s", rank - 2,
                      step->op->inputs.items[0], shape_text(shape_of(value)).text);
    step_expect_rank(step, index, 4);
    return step_to_channels_last(step, value);
}

static Value *optional_bias(Step *step, Dim channels)
{
    if (step->op->inputs.count < 3)
        return NULL;
    Value *bias = step_float(step, 2);
    step_expect_shape(step, 2, &SHAPE(channels));
    return bias;
}

void caffe2_conv(Step *step)
{
    refuse_half_precision(step);
    /* Only the NNPACK engine applies it, and other builds of Caffe2 fall back without a word. */
    if (strcmp(step_string(step, "activation", "identity"), "identity") != 0)
        lowering_fail(step->lowering, STATUS_UNSUPPORTED, "'activation' is not supported");
    Value *input = image_operand(step, 0);
    Value *weights = image_operand(step, 1);
    if (lowering_failed(step->lowering))
        return;
    Dim channels = shape_of(input)->dims[3], filters = shape_of(weights)->dims[0];
    Convolution layer = {.window = step_window(step, shape_of(input)), .weights = weights};
    step_groups(step, 1, filters);
    layer.groups = step_groups(step, 0, channels);
    step_expect_filter(step, filters, &layer.window, channels / layer.groups);
    layer.bias = optional_bias(step, filters);
    step_define_float(
        step, step_from_channels_last(step, emit_convolution(step->lowering, input, &layer)));
}

void caffe2_conv_transpose(Step *step)
{
    Lowering *lowering = step->lowering;
    Value *input = image_operand(step, 0);
    Value *weights = image_operand(step, 1);
    if (lowering_failed(lowering))
        return;
    Dim channels = shape_of(input)->dims[3], filters = shape_of(weights)->dims[3];
    Window window = step_transposed_window(step);
    Dim groups = step_groups(step, 0, channels);
    if (!step_expect_filter(step, channels, &window, filters))
        return;

    /* Within each group, the input and output channels change places. */
    Dim height = window.kernel[0], width = window.kernel[1], depth = channels / groups;
    weights = emit_reshape(lowering, weights, &SHAPE(groups, depth, height * width, filters));
    weights = emit_transpose(lowering, weights, (int32_t[]){0, 3, 2, 1});
    weights = emit_reshape(lowering, weights, &SHAPE(groups * filters, height, width, depth));
    Convolution layer = {.window = window, .weights = weights, .groups = groups};
    layer.bias = optional_bias(step, groups * filters);
    step_define_float(
        step, step_from_channels_last(step, emit_transposed_convolution(lowering, input, &layer)));
}

void caffe2_fc(Step *step)
{
    Lowering *lowering = step->lowering;
    refuse_half_precision(step);
    Value *input = step_float(step, 0), *weights = step_float(step, 1);
    Shape shape = *shape_of(input);
    int axis = step_axis(step, "axis", 1, shape.rank);
    int weight_axis = step_axis(step, "axis_w", 1, shape_of(weights)->rank);
    Value *rows = emit_as_matrix(lowering, input, axis);
    Convolution layer = {.weights = emit_as_matrix(lowering, weights, weight_axis)};
    if (lowering_failed(lowering))
        return;
    Dim depth = shape_of(rows)->dims[1], units = shape_of(layer.weights)->dims[0];
    if (shape_of(layer.weights)->dims[1] != depth)
        lowering_fail(lowering, STATUS_BAD_INPUT,
                      "blob '%s' has shape %s, but blob '%s' of shape %s needs rows of %" PRId64
                      " weights",
                      step->op->inputs.items[1], shape_text(shape_of(weights)).text,
                      step->op->inputs.items[0], shape_text(&shape).text, depth);
    layer.bias = step_float(step, 2);
    step_expect_shape(step, 2, &SHAPE(units));
    shape.rank = axis + 1;
    shape.dims[axis] = units;
    step_define_float(step,
                      emit_reshape(lowering, emit_fully_connected(lowering, rows, &layer), &shape));
}

static bool pool_window(Step *step, const Value *image, Window *window)
{
    if (lowering_failed(step->lowering))
        return false;
    *window = step_window(step, shape_of(image));
    if (window->dilation[0] != 1 || window->dilation[1] != 1)
        lowering_fail(step->lowering, STATUS_BAD_INPUT, "a pool has no 'dilation'");
    return !lowering_failed(step->lowering);
}

void caffe2_max_pool(Step *step)
{
    Value *input = image_operand(step, 0);
    Window window;
    if (pool_window(step, input, &window))
        step_define_float(
            step, step_from_channels_last(step, emit_max_pool(step->lowering, input, &window)));
}

void caffe2_average_pool(Step *step)
{
    Value *input = image_operand(step, 0);
    Window window;
    if (!pool_window(step, input, &window))
        return;
    bool padding_counts = step_int(step, "count_include_pad", 0) != 0;
    Value *means = emit_average_pool(step->lowering, input, &window, padding_counts);
    step_define_float(step, step_from_channels_last(step, means));
}
