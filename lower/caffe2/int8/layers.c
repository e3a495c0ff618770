/* The operators with weights: convolutions and fully connected layers. */
#include <math.h>
#include <stdlib.h>

#include "lower/caffe2/int8/requantize.h"
#include "lower/caffe2/operators.h"
#include "lower/caffe2/ops/operands.h"

enum { INPUT, WEIGHTS, BIAS };

typedef struct {
    Blob input, weights;
    Target target;
} Layer;

static Layer read_layer(Step *step, Fused fused)
{
    Layer layer;
    layer.input = int8_operand(step, INPUT);
    layer.weights = int8_operand(step, WEIGHTS);
    layer.target = int8_target(step, fused);
    return layer;
}

static Value *read_bias(Step *step, const Layer *layer, Dim channels)
{
    Blob bias = step_blob(step, BIAS);
    if (lowering_failed(step->lowering))
        return bias.value;
    const char *name = step->op->inputs.items[BIAS];
    float scale = layer->input.scale * layer->weights.scale;
    if (!bias.is_quantized || type_of(bias.value) != DTYPE_INT32 || !is_constant(bias.value))
        return lowering_fail(step->lowering, STATUS_UNSUPPORTED,
                             "the bias '%s' must come from Int8GivenIntTensorFill", name);
    if (step->engine == ENGINE_DNNLOWP &&
        (bias.zero_point != 0 || !(fabsf(bias.scale - scale) <= 1e-4)))
        return lowering_fail(step->lowering, STATUS_BAD_INPUT,
                             "the bias '%s' has scale %.9g and zero point %d, but DNNLOWP needs "
                             "%.9g (within 1e-4) and 0",
                             name, (double)bias.scale, bias.zero_point, (double)scale);
    step_expect_shape(step, BIAS, &SHAPE(channels));
    return bias.value;
}

/* `weights` have their output channels first. */
static Convolution describe(Step *step, const Layer *layer, Value *weights, bool has_bias)
{
    return (Convolution){
        .weights = weights,
        .bias = has_bias ? read_bias(step, layer, shape_of(weights)->dims[0]) : NULL,
        .groups = 1,
        .input_zero_point = layer->input.zero_point - CODE_OFFSET,
        .weight_zero_point = layer->weights.zero_point - CODE_OFFSET,
    };
}

/* In blocks of a fixed length, which the compiler vectorizes. */
static int64_t sum_magnitudes(const int8_t *codes, Dim count, int32_t zero_point)
{
    enum { BLOCK = 64 };
    int64_t total = 0;
    for (; count >= BLOCK; count -= BLOCK, codes += BLOCK) {
        int32_t part = 0;
        for (Dim i = 0; i < BLOCK; i++)
            part += abs(codes[i] - zero_point);
        total += part;
    }
    for (Dim i = 0; i < count; i++)
        total += abs(codes[i] - zero_point);
    return total;
}

/* The greatest magnitude that any input can give a sum, or a part of one. */
static int64_t sum_bound(const Convolution *layer)
{
    const Tensor *weights = &layer->weights->tensor;
    Dim channels = weights->shape.dims[0], terms = channels ? tensor_count(weights) / channels : 0;
    int32_t zero_point = layer->input_zero_point;
    int64_t input = zero_point < 0 ? INT8_MAX - zero_point : zero_point - INT8_MIN, bound = 0;
    const int8_t *codes = weights->data;
    for (Dim channel = 0; channel < channels; channel++) {
        int64_t total =
            codes ? sum_magnitudes(codes + channel * terms, terms, layer->weight_zero_point)
                  : terms * MAX_CODE;
        total =
            total * input + (layer->bias ? llabs(tensor_int(&layer->bias->tensor, channel)) : 0);
        bound = total > bound ? total : bound;
    }
    return bound;
}

static Value *emit_layer_codes(Step *step, const Layer *layer, const Convolution *convolution,
                               Value *accumulator)
{
    Lowering *lowering = step->lowering;
    if (lowering_failed(lowering))
        return accumulator;
    Sums sums = {accumulator, sum_bound(convolution)};
    float factor = layer->input.scale * layer->weights.scale / layer->target.scale;
    int32_t zero_point = layer->target.zero_point;
    if (step->engine == ENGINE_QNNPACK &&
        !int8_expect_range(step, "input scale * weight scale / Y_scale", factor, -32, 0))
        return accumulator;
    /* What Caffe2 gives after an overflow depends on the kernel that it picks. */
    double reach = fmax((double)sums.bound, (double)((float)sums.bound * factor) + zero_point);
    if (reach > INT32_MAX)
        return lowering_fail(lowering, STATUS_UNSUPPORTED,
                             "some inputs would overflow int32: sums can reach %lld, and are then "
                             "scaled by %.9g",
                             (long long)sums.bound, (double)factor);
    if (step->integer_only)
        return emit_rescaled_codes(lowering, sums, factor, zero_point);
    if (step->engine == ENGINE_DNNLOWP)
        return emit_dnnlowp_codes(lowering, accumulator, factor, zero_point);
    return emit_qnnpack_layer_codes(lowering, sums, factor, zero_point);
}

static bool expect_images(Step *step)
{
    int8_check_order(step);
    return step_expect_rank(step, INPUT, 4) && step_expect_rank(step, WEIGHTS, 4);
}

static void lower_convolution(Step *step, Fused fused)
{
    Layer layer = read_layer(step, fused);
    if (!expect_images(step))
        return;
    Value *image = step_to_channels_last(step, layer.input.value);
    Value *weights = step_to_channels_last(step, layer.weights.value);
    Window window = step_window(step, shape_of(image));
    Dim inputs = shape_of(image)->dims[3], outputs = shape_of(weights)->dims[0];
    Dim groups = step_groups(step, INPUT, inputs);
    step_groups(step, WEIGHTS, outputs);
    step_expect_filter(step, outputs, &window, inputs / groups);
    bool has_bias = step->engine == ENGINE_QNNPACK || step->op->inputs.count > BIAS;
    Convolution convolution = describe(step, &layer, weights, has_bias);
    convolution.window = window;
    convolution.groups = groups;
    Value *sums = emit_convolution(step->lowering, image, &convolution);
    Value *codes = emit_layer_codes(step, &layer, &convolution, sums);
    int8_define(step, step_from_channels_last(step, codes), layer.target);
}

void caffe2_int8_conv(Step *step)
{
    lower_convolution(step, FUSED_NOTHING);
}

void caffe2_int8_conv_relu(Step *step)
{
    lower_convolution(step, FUSED_RELU);
}

void caffe2_int8_conv_transpose(Step *step)
{
    Layer layer = read_layer(step, FUSED_NOTHING);
    if (!expect_images(step))
        return;
    if (step_int(step, "group", 1) != 1)
        lowering_fail(step->lowering, STATUS_UNSUPPORTED, "a group other than 1 is not supported");
    Window window = step_transposed_window(step);
    step_expect_shape(step, WEIGHTS,
                      &SHAPE(shape_of(layer.input.value)->dims[3], window.kernel[0],
                             window.kernel[1], shape_of(layer.weights.value)->dims[3]));
    Value *weights = emit_transpose(step->lowering, layer.weights.value, (int32_t[]){3, 1, 2, 0});
    Convolution convolution = describe(step, &layer, weights, true);
    convolution.window = window;
    Value *sums = emit_transposed_convolution(step->lowering, layer.input.value, &convolution);
    int8_define(step, emit_layer_codes(step, &layer, &convolution, sums), layer.target);
}

static void lower_fully_connected(Step *step, Fused fused)
{
    Lowering *lowering = step->lowering;
    Layer layer = read_layer(step, fused);
    if (!step_expect_least_rank(step, INPUT, 1) || !step_expect_least_rank(step, WEIGHTS, 1))
        return;
    Shape shape = *shape_of(layer.input.value);
    int axis = 1, weight_axis = 1;
    if (step->engine == ENGINE_DNNLOWP) {
        axis = step_axis(step, "axis", 1, shape.rank);
        weight_axis = step_axis(step, "axis_w", 1, shape_of(layer.weights.value)->rank);
    }
    Value *rows = emit_as_matrix(lowering, layer.input.value, axis);
    Value *weights = emit_as_matrix(lowering, layer.weights.value, weight_axis);
    if (lowering_failed(lowering))
        return;
    Dim outputs = shape_of(weights)->dims[0], depth = shape_of(rows)->dims[1];
    if (shape_of(weights)->dims[1] != depth ||
        (step->engine == ENGINE_QNNPACK && shape_of(layer.weights.value)->dims[1] != depth))
        step_expect_shape(step, WEIGHTS, &SHAPE(outputs, depth));
    Convolution product = describe(step, &layer, weights, true);
    Value *codes =
        emit_layer_codes(step, &layer, &product, emit_fully_connected(lowering, rows, &product));
    shape.rank = axis + 1;
    shape.dims[axis] = outputs;
    int8_define(step, emit_reshape(lowering, codes, &shape), layer.target);
}

void caffe2_int8_fc(Step *step)
{
    lower_fully_connected(step, FUSED_NOTHING);
}

void caffe2_int8_fc_relu(Step *step)
{
    lower_fully_connected(step, FUSED_RELU);
}
