#include "lower/mil/ops/sliding.h"

#include <inttypes.h>

static const char *const PAD_TYPES[] = {"valid", "custom", "same", "same_lower", NULL};

/* Each number is at least `least`, which is also its default. */
static void read_numbers(Call *call, const char *name, int count, Dim least, Dim *numbers)
{
    const Numbers given = call_ints(call, name);
    const bool is_complete = given.count == (size_t)count;
    if (!is_complete && call_has(call, name))
        lowering_fail(call->lowering, STATUS_BAD_INPUT, "'%s' has %zu numbers, and must have %d",
                      name, given.count, count);
    for (int i = 0; i < count; i++) {
        numbers[i] = is_complete ? given.items[i] : least;
        if (numbers[i] < least || numbers[i] > INT32_MAX)
            lowering_fail(call->lowering, STATUS_BAD_INPUT,
                          "'%s' holds %" PRId64 ", which must be from %" PRId64 " to %d", name,
                          numbers[i], least, INT32_MAX);
    }
}

static void pad_to_same_size(Slide *slide, PadType pad_type)
{
    const Dim last_start = (slide->size - 1) / slide->stride * slide->stride;
    const Dim excess = last_start + slide_span(slide) - slide->size;
    const Dim total = max_dim(excess, 0);
    slide->before = (total + (pad_type == PAD_SAME_LOWER)) / 2;
    slide->after = total - slide->before;
}

bool call_slides(Call *call, const Value *input, const Value *weights, Slides *slides)
{
    Lowering *lowering = call->lowering;
    const Shape *shape = shape_of(input);
    const int count = shape->rank - 2;
    if (count < 1 || count > MAX_SPATIAL_AXES) {
        lowering_fail(lowering, STATUS_BAD_INPUT, "'x' is %s, and must have rank 3, 4 or 5",
                      shape_text(shape).text);
        return false;
    }
    if (weights && shape_of(weights)->rank != shape->rank)
        lowering_fail(lowering, STATUS_BAD_INPUT, "'x' is %s, but 'weight' is %s",
                      shape_text(shape).text, shape_text(shape_of(weights)).text);
    if (!weights)
        call_tensor(call, "kernel_sizes"); /* it has no default */

    const PadType pad_type = (PadType)call_choice(call, "pad_type", PAD_TYPES, PAD_VALID);
    Dim kernel[MAX_SPATIAL_AXES], strides[MAX_SPATIAL_AXES], dilations[MAX_SPATIAL_AXES];
    Dim padding[MAX_SPATIAL_AXES][2] = {0};
    read_numbers(call, "kernel_sizes", count, 1, kernel);
    read_numbers(call, "strides", count, 1, strides);
    read_numbers(call, "dilations", count, 1, dilations);
    if (pad_type == PAD_CUSTOM)
        read_numbers(call, "pad", 2 * count, 0, (Dim *)padding);
    if (lowering_failed(lowering))
        return false;

    *slides = (Slides){.count = count, .pad_type = pad_type};
    for (int i = 0; i < count; i++) {
        slides->axes[i] = (Slide){.size = shape->dims[2 + i],
                                  .kernel = weights ? shape_of(weights)->dims[2 + i] : kernel[i],
                                  .stride = strides[i],
                                  .dilation = dilations[i],
                                  .before = padding[i][0],
                                  .after = padding[i][1]};
        if (pad_type >= PAD_SAME)
            pad_to_same_size(&slides->axes[i], pad_type);
    }
    return true;
}

Window slides_window(const Slide *axes, int count)
{
    Window window = {.kernel = {1, 1}, .stride = {1, 1}, .dilation = {1, 1}};
    for (int axis = count > 1 ? 0 : 1; axis < 2; axis++) {
        const Slide *slide = &axes[count - 2 + axis];
        window.kernel[axis] = slide->kernel;
        window.stride[axis] = slide->stride;
        window.dilation[axis] = slide->dilation;
        window.before[axis] = slide->before;
        window.after[axis] = slide->after;
    }
    return window;
}

Value *emit_as_image(Lowering *lowering, Value *input)
{
    input = emit_channels_last(lowering, input);
    if (lowering_failed(lowering))
        return input;
    const int rank = shape_of(input)->rank;
    const Dim *size = shape_of(input)->dims;
    return emit_reshape(lowering, input,
                        &SHAPE(size[0] * (rank == 5 ? size[1] : 1), rank > 3 ? size[rank - 3] : 1,
                               size[rank - 2], size[rank - 1]));
}

Value *emit_from_image(Lowering *lowering, Value *image, const Shape *like)
{
    const Dim *size = shape_of(image)->dims;
    if (like->rank == 3)
        image = emit_reshape(lowering, image, &SHAPE(size[0], size[2], size[3]));
    else if (like->rank == 5)
        image = emit_reshape(lowering, image,
                             &SHAPE(like->dims[0], like->dims[2], size[1], size[2], size[3]));
    return emit_channels_first(lowering, image);
}
