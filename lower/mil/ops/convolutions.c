/* conv and conv_transpose. They work in FP32, since TOSA's FP16 ones round before the bias. */
#include <inttypes.h>

#include "lower/mil/operators.h"
#include "lower/mil/ops/sliding.h"

static Convolution read_layer(Call *call, const Slides *slides)
{
    return (Convolution){.window = slides_window(slides->axes, slides->count),
                         .bias = call_has(call, "bias") ? call_float(call, "bias") : NULL,
                         .groups = call_int(call, "groups", 1)};
}

static Value *convolve_planes(Lowering *lowering, Value *input, Value *weights, Convolution layer)
{
    layer.weights = emit_as_image(lowering, weights);
    Value *image = emit_convolution(lowering, emit_as_image(lowering, input), &layer);
    return emit_from_image(lowering, image, shape_of(input));
}

/* The sum of a 2D convolution for each tap in depth, which unlike CONV3D allows groups. */
static Value *convolve_volume(Lowering *lowering, Value *input, Value *weights, Convolution layer,
                              const Slide *depth)
{
    input = emit_pad(lowering, input, (const Dim[5]){[2] = depth->before},
                     (const Dim[5]){[2] = depth->after}, 0);
    const Dim room = shape_of(input)->dims[2] - slide_span(depth);
    if (room < 0)
        return lowering_fail(lowering, STATUS_BAD_INPUT,
                             "a window of depth %" PRId64
                             " does not fit a padded depth of %" PRId64,
                             slide_span(depth), shape_of(input)->dims[2]);
    const Dim count = room / depth->stride + 1;
    Dim *planes = lowering_allocate(lowering, (size_t)count, sizeof *planes);
    Value *sum = &lowering->placeholder;
    for (Dim tap = 0; tap < depth->kernel && !lowering_failed(lowering); tap++) {
        for (Dim i = 0; i < count; i++)
            planes[i] = i * depth->stride + tap * depth->dilation;
        Value *taken = emit_take(lowering, input, 2, planes, count);
        Value *taps = emit_slice_axis(lowering, weights, 2, tap, 1);
        Value *part = convolve_planes(lowering, taken, taps, layer);
        sum = tap == 0 ? part : emit_binary(lowering, OP_ADD, sum, part);
        layer.bias = NULL;
    }
    return sum;
}

void mil_conv(Call *call)
{
    Value *input = call_float(call, "x"), *weights = call_float(call, "weight");
    Slides slides;
    if (!call_slides(call, input, weights, &slides))
        return;
    const Convolution layer = read_layer(call, &slides);
    call_define(call, slides.count == 3
                          ? convolve_volume(call->lowering, input, weights, layer, &slides.axes[0])
                          : convolve_planes(call->lowering, input, weights, layer));
}

/* Sets the padding of a transposed convolution, which it cuts from its result. `wanted` is NULL
 * without an output_shape. */
static void crop_to_size(Lowering *lowering, Slide *slide, PadType pad_type, const Dim *wanted)
{
    const Dim whole = (slide->size - 1) * slide->stride + slide_span(slide);
    const bool is_same = pad_type >= PAD_SAME;
    /* The sizes that the convolution in the other direction maps to the input's. */
    const Dim least =
        is_same ? (slide->size - 1) * slide->stride + 1 : whole - slide->before - slide->after;
    const Dim most = least + slide->stride - 1;
    const Dim size = wanted ? *wanted : is_same ? most : least;
    if (size < least || size > most) {
        lowering_fail(lowering, STATUS_BAD_INPUT,
                      "'output_shape' holds %" PRId64 ", which must be from %" PRId64
                      " to %" PRId64,
                      size, least, most);
        return;
    }
    if (is_same)
        slide->before = whole > size ? (whole - size + (pad_type == PAD_SAME_LOWER)) / 2 : 0;
    slide->after = whole - slide->before - size;
}

/* From [IC, OC / groups, kernel...] to [OC, KH, KW, IC / groups]. */
static Value *swap_channels(Lowering *lowering, Value *weights, const Convolution *layer)
{
    const Dim *size = shape_of(weights)->dims, *kernel = layer->window.kernel;
    const Dim groups = layer->groups;
    if (groups < 1 || size[0] % groups != 0)
        return lowering_fail(lowering, STATUS_BAD_INPUT,
                             "%" PRId64 " input channels do not make %" PRId64 " groups", size[0],
                             groups);
    const Dim inputs = size[0] / groups;
    weights =
        emit_reshape(lowering, weights, &SHAPE(groups, inputs, size[1] * kernel[0] * kernel[1]));
    weights = emit_transpose(lowering, weights, (const int32_t[]){0, 2, 1});
    return emit_reshape(lowering, weights, &SHAPE(groups * size[1], kernel[0], kernel[1], inputs));
}

void mil_conv_transpose(Call *call)
{
    Lowering *lowering = call->lowering;
    Value *input = call_float(call, "x"), *weights = call_float(call, "weight");
    Slides slides;
    if (!call_slides(call, input, weights, &slides))
        return;
    const Numbers wanted = call_ints(call, "output_shape");
    if (slides.count == 3)
        lowering_fail(lowering, STATUS_UNSUPPORTED, "three spatial axes are not supported");
    if (wanted.count > 0 && wanted.count != (size_t)shape_of(input)->rank)
        lowering_fail(lowering, STATUS_BAD_INPUT, "'output_shape' has %zu sizes, but 'x' is %s",
                      wanted.count, shape_text(shape_of(input)).text);
    for (int i = 0; i < slides.count && !lowering_failed(lowering); i++)
        crop_to_size(lowering, &slides.axes[i], slides.pad_type,
                     wanted.count > 0 ? &wanted.items[2 + i] : NULL);

    Convolution layer = read_layer(call, &slides);
    layer.weights = swap_channels(lowering, weights, &layer);
    Value *image = emit_transposed_convolution(lowering, emit_as_image(lowering, input), &layer);
    call_define(call, emit_from_image(lowering, image, shape_of(input)));
}
