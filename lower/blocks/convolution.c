/* Convolutions with groups and any padding, from TOSA's three kinds. */
#include <inttypes.h>

#include "lower/blocks/windows.h"
#include "lower/internal.h"

static DType sum_type(DType operands)
{
    return dtype_is_float(operands) ? operands : DTYPE_INT32;
}

static bool has_rank(Lowering *lowering, const char *role, const Value *value, int rank)
{
    if (shape_of(value)->rank != rank)
        lowering_fail(lowering, STATUS_BAD_INPUT,
                      "the shape of the %s is %s, and must have rank %d", role,
                      shape_text(shape_of(value)).text, rank);
    return !lowering_failed(lowering);
}

static void check_zero_point(Lowering *lowering, DType type, int32_t zero_point)
{
    if (zero_point != 0 && (type != DTYPE_INT8 || !dtype_holds(type, zero_point)))
        lowering_fail(lowering, STATUS_BAD_INPUT, "%s cannot have a zero point of %d",
                      dtype_name(type), zero_point);
}

/* Checks all but the window, and gives that its kernel. */
static bool prepare(Lowering *lowering, const Value *input, Convolution *layer)
{
    if (!has_rank(lowering, "image", input, 4) || !has_rank(lowering, "weights", layer->weights, 4))
        return false;
    const Dim *weights = shape_of(layer->weights)->dims;
    const Dim channels = shape_of(input)->dims[3], groups = layer->groups;
    const DType type = type_of(input);
    if (groups < 1 || channels % groups != 0 || weights[0] % groups != 0)
        lowering_fail(lowering, STATUS_BAD_INPUT,
                      "%" PRId64 " input and %" PRId64 " output channels do not make %" PRId64
                      " groups",
                      channels, weights[0], groups);
    else if (weights[3] != channels / groups)
        lowering_fail(lowering, STATUS_BAD_INPUT,
                      "the weights are for %" PRId64 " input channels, but there are %" PRId64,
                      weights[3] * groups, channels);
    if (type_of(layer->weights) != type)
        lowering_fail(lowering, STATUS_BAD_INPUT, "the weights are %s, but the input is %s",
                      dtype_name(type_of(layer->weights)), dtype_name(type));
    if (layer->bias && (type_of(layer->bias) != sum_type(type) ||
                        !shape_equal(shape_of(layer->bias), &SHAPE(weights[0]))))
        lowering_fail(lowering, STATUS_BAD_INPUT, "the bias is %s %s, and must be %s [%" PRId64 "]",
                      dtype_name(type_of(layer->bias)), shape_text(shape_of(layer->bias)).text,
                      dtype_name(sum_type(type)), weights[0]);
    check_zero_point(lowering, type, layer->input_zero_point);
    check_zero_point(lowering, type, layer->weight_zero_point);
    layer->window.kernel[0] = weights[1];
    layer->window.kernel[1] = weights[2];
    return !lowering_failed(lowering);
}

/* `geometry` has the operator's padding, stride and dilation. */
static Value *emit_operator(Lowering *lowering, Op op, Value *input, const Convolution *layer,
                            const Attributes *geometry)
{
    const DType type = type_of(input);
    Value *bias = layer->bias ? layer->bias : emit_scalar(lowering, sum_type(type), 0);
    Value *input_zero_point = emit_scalar(lowering, type, layer->input_zero_point);
    Value *weight_zero_point = emit_scalar(lowering, type, layer->weight_zero_point);
    Attributes attributes = *geometry;
    attributes.local_bound = layer->local_bound;
    attributes.acc_type = dtype_is_float(type) ? DTYPE_FP32 : DTYPE_INT32;
    return emit(lowering, op,
                OPERANDS(input, layer->weights, bias, input_zero_point, weight_zero_point),
                sum_type(type), &attributes);
}

/* Unlike emit_slice, it lets no transpose sink, which would leave one for each group. */
static Value *slice_channels(Lowering *lowering, Value *image, Dim start, Dim count)
{
    Tensor part = {.type = type_of(image), .shape = *shape_of(image)};
    if (lowering_failed(lowering) || is_constant(image) || count == part.shape.dims[3])
        return emit_slice_axis(lowering, image, 3, start, count);
    part.shape.dims[3] = count;
    Value *starts = emit_vector(lowering, DTYPE_SHAPE, (const Dim[]){0, 0, 0, start}, 4);
    Value *sizes = emit_vector(lowering, DTYPE_SHAPE, part.shape.dims, 4);
    return lowering_add_node(lowering, OP_SLICE, OPERANDS(image, starts, sizes), &part, NULL);
}

static Value *emit_each_group(Lowering *lowering, Op op, Value *input, const Convolution *layer,
                              const Attributes *geometry)
{
    const size_t groups = (size_t)layer->groups;
    Value **results = (Value **)lowering_allocate(lowering, groups, sizeof(Value *));
    if (!results)
        return &lowering->placeholder;
    const Dim inputs = shape_of(layer->weights)->dims[3];
    const Dim outputs = shape_of(layer->weights)->dims[0] / layer->groups;
    for (Dim group = 0; group < layer->groups; group++) {
        Convolution part = *layer;
        part.weights = emit_slice_axis(lowering, layer->weights, 0, group * outputs, outputs);
        if (layer->bias)
            part.bias = emit_slice_axis(lowering, layer->bias, 0, group * outputs, outputs);
        Value *channels = slice_channels(lowering, input, group * inputs, inputs);
        results[group] = emit_operator(lowering, op, channels, &part, geometry);
    }
    return emit_concat(lowering, (Operands){results, groups}, 3);
}

static bool is_depthwise(const Convolution *layer)
{
    return layer->groups > 1 && shape_of(layer->weights)->dims[3] == 1;
}

/* Negative padding crops the image. */
static Value *convolve(Lowering *lowering, Value *input, Convolution layer)
{
    Window *window = &layer.window;
    input = window_fit(lowering, input, window, layer.input_zero_point);
    if (lowering_failed(lowering))
        return input;
    const Attributes geometry = {.pad = WINDOW_PADDING(window->before, window->after),
                                 .stride = WINDOW_PAIR(window->stride),
                                 .dilation = WINDOW_PAIR(window->dilation)};
    if (!is_depthwise(&layer))
        return emit_each_group(lowering, OP_CONV2D, input, &layer, &geometry);

    const Dim multiplier = shape_of(layer.weights)->dims[0] / layer.groups;
    Value *taps_first = emit_transpose(lowering, layer.weights, (const int32_t[]){1, 2, 0, 3});
    layer.weights =
        emit_reshape(lowering, taps_first,
                     &SHAPE(window->kernel[0], window->kernel[1], layer.groups, multiplier));
    return emit_operator(lowering, OP_DEPTHWISE_CONV2D, input, &layer, &geometry);
}

Value *emit_convolution(Lowering *lowering, Value *input, const Convolution *convolution)
{
    Convolution layer = *convolution;
    if (!prepare(lowering, input, &layer) || !window_check(lowering, input, &layer.window))
        return &lowering->placeholder;
    return convolve(lowering, input, layer);
}

/* Puts stride - 1 cells of `fill` after each cell. */
static Value *spread(Lowering *lowering, Value *input, const Dim *stride, double fill)
{
    if (stride[0] == 1 && stride[1] == 1)
        return input;
    const Dim *size = shape_of(input)->dims;
    Value *cells = emit_reshape(lowering, input, &SHAPE(size[0] * size[1], 1, size[2], 1, size[3]));
    Value *padded = emit_pad(lowering, cells, (const Dim[5]){0},
                             (const Dim[]){0, stride[0] - 1, 0, stride[1] - 1, 0}, fill);
    if (lowering_failed(lowering))
        return padded;
    return emit_reshape(lowering, padded,
                        &SHAPE(size[0], size[1] * stride[0], size[2] * stride[1], size[3]));
}

/* A transposed convolution is a plain one, with mirrored weights, of the spread image. */
static Value *convolve_spread(Lowering *lowering, Value *input, Convolution layer)
{
    Window *window = &layer.window;
    input = spread(lowering, input, window->stride, layer.input_zero_point);
    for (int axis = 0; axis < 2; axis++) {
        layer.weights = emit_reverse(lowering, layer.weights, 1 + axis);
        window->before[axis] = window_span(window, axis) - 1 - window->before[axis];
        window->after[axis] =
            window_span(window, axis) - window->stride[axis] - window->after[axis];
        window->stride[axis] = 1;
    }
    return convolve(lowering, input, layer);
}

/* TRANSPOSE_CONV2D crops less than a kernel from each side. */
static Dim out_pad_for(Dim padding, Dim kernel)
{
    return padding < kernel ? -padding : 1 - kernel;
}

Value *emit_transposed_convolution(Lowering *lowering, Value *input, const Convolution *convolution)
{
    Convolution layer = *convolution;
    const Window *window = &layer.window;
    if (!prepare(lowering, input, &layer) || !window_check_numbers(lowering, input, window))
        return &lowering->placeholder;

    Dim size[4] = {shape_of(input)->dims[0], 0, 0, shape_of(layer.weights)->dims[0]};
    Dim start[4] = {0}, out_before[2], out_after[2];
    bool is_dilated = false;
    for (int axis = 0; axis < 2; axis++) {
        const Dim steps = shape_of(input)->dims[1 + axis] - 1, span = window_span(window, axis);
        if (steps > INT32_MAX / window->stride[axis] || span > INT32_MAX)
            return lowering_fail(lowering, STATUS_LIMIT,
                                 "a stride of %" PRId64 " and a window of %" PRId64
                                 " cells give a size of more than %d",
                                 window->stride[axis], span, INT32_MAX);
        const Dim whole = steps * window->stride[axis] + span;
        size[1 + axis] = whole - window->before[axis] - window->after[axis];
        if (size[1 + axis] < 1)
            return lowering_fail(lowering, STATUS_BAD_INPUT,
                                 "padding of %" PRId64 " and %" PRId64
                                 " leaves nothing of a size of %" PRId64,
                                 window->before[axis], window->after[axis], whole);
        out_before[axis] = out_pad_for(window->before[axis], window->kernel[axis]);
        out_after[axis] = out_pad_for(window->after[axis], window->kernel[axis]);
        start[1 + axis] = window->before[axis] + out_before[axis];
        is_dilated |= span > window->kernel[axis];
    }
    if (is_dilated || is_depthwise(&layer))
        return convolve_spread(lowering, input, layer);

    const Attributes geometry = {.out_pad = WINDOW_PADDING(out_before, out_after),
                                 .stride = WINDOW_PAIR(window->stride)};
    Value *result = emit_each_group(lowering, OP_TRANSPOSE_CONV2D, input, &layer, &geometry);
    return emit_slice(lowering, result, start, size);
}

Value *emit_fully_connected(Lowering *lowering, Value *input, const Convolution *layer)
{
    if (!has_rank(lowering, "input", input, 2) || !has_rank(lowering, "weights", layer->weights, 2))
        return &lowering->placeholder;
    const Dim *rows = shape_of(input)->dims, *weights = shape_of(layer->weights)->dims;
    Convolution pointwise = *layer;
    pointwise.window = (Window){.stride = {1, 1}, .dilation = {1, 1}};
    pointwise.groups = 1;
    pointwise.weights =
        emit_reshape(lowering, layer->weights, &SHAPE(weights[0], 1, 1, weights[1]));
    Value *image = emit_reshape(lowering, input, &SHAPE(1, 1, rows[0], rows[1]));
    return emit_reshape(lowering, emit_convolution(lowering, image, &pointwise),
                        &SHAPE(rows[0], weights[0]));
}
