/* max_pool, avg_pool and l2_pool. */
#include <inttypes.h>

#include "lower/mil/operators.h"
#include "lower/mil/ops/sliding.h"

/* `overhang` is how far the last window reaches past the padding, in height and width. */
typedef Value *ImagePool(Call *call, Value *image, Window window, const Dim *overhang);

static Window with_overhang(Window window, const Dim *overhang)
{
    for (int axis = 0; axis < 2; axis++)
        window.after[axis] += overhang[axis];
    return window;
}

/* Under ceil_mode a last, partial window counts, unless it starts in the padding. */
static Dim overhang_of(Call *call, const Slide *slide)
{
    if (!call_bool(call, "ceil_mode", false))
        return 0;
    const Dim room = slide->before + slide->size + slide->after - slide->kernel;
    const Dim last_start = divide_up(room, slide->stride) * slide->stride;
    if (last_start < slide->before + slide->size)
        return last_start - room;
    if (slide->before + slide->after == 0 || last_start == room)
        lowering_fail(call->lowering, STATUS_UNSUPPORTED,
                      "under ceil_mode, a stride of %" PRId64
                      " puts the last window outside a size of %" PRId64
                      ", where it has no defined value",
                      slide->stride, slide->size);
    return 0;
}

/* Pools the last one or two axes. */
static Value *pool_planes(Call *call, ImagePool *pool, Value *input, const Slide *axes, int count)
{
    const Dim overhang[] = {count > 1 ? overhang_of(call, &axes[count - 2]) : 0,
                            overhang_of(call, &axes[count - 1])};
    Value *image = emit_as_image(call->lowering, input);
    image = pool(call, image, slides_window(axes, count), overhang);
    return emit_from_image(call->lowering, image, shape_of(input));
}

/* Each of these pools is separable, so depth comes second, as the height of flattened planes. */
static Value *pool_depth(Call *call, ImagePool *pool, Value *input, const Slide *depth)
{
    Shape shape = *shape_of(input);
    const Dim *size = shape.dims;
    const Slide axes[] = {*depth,
                          {.size = size[3] * size[4], .kernel = 1, .stride = 1, .dilation = 1}};
    input = emit_reshape(call->lowering, input, &SHAPE(size[0], size[1], size[2], axes[1].size));
    Value *result = pool_planes(call, pool, input, axes, 2);
    shape.dims[2] = shape_of(result)->dims[2];
    return emit_reshape(call->lowering, result, &shape);
}

static void define_pooled(Call *call, ImagePool *pool, Value *input)
{
    Slides slides;
    if (!call_slides(call, input, NULL, &slides))
        return;
    Value *result = pool_planes(call, pool, input, slides.axes, slides.count);
    if (slides.count == 3 && !lowering_failed(call->lowering))
        result = pool_depth(call, pool, result, &slides.axes[0]);
    call_define(call, result);
}

static Value *pool_maxima(Call *call, Value *image, Window window, const Dim *overhang)
{
    window = with_overhang(window, overhang);
    return emit_max_pool(call->lowering, image, &window);
}

/* Padding may count in the divisor, but the overhang never does. */
static Value *pool_averages(Call *call, Value *image, Window window, const Dim *overhang)
{
    if (!call_bool(call, "exclude_padding_from_average", false)) {
        image =
            emit_pad(call->lowering, image, (const Dim[]){0, window.before[0], window.before[1], 0},
                     (const Dim[]){0, window.after[0], window.after[1], 0}, 0);
        for (int axis = 0; axis < 2; axis++)
            window.before[axis] = window.after[axis] = 0;
    }
    window = with_overhang(window, overhang);
    return emit_average_pool(call->lowering, image, &window, false);
}

static Value *pool_norms(Call *call, Value *image, Window window, const Dim *overhang)
{
    Lowering *lowering = call->lowering;
    window = with_overhang(window, overhang);
    Value *squares = emit_binary(lowering, OP_MUL, image, image);
    Value *means = emit_average_pool(lowering, squares, &window, true);
    const Dim cells = window.kernel[0] * window.kernel[1];
    return emit_square_root(lowering, emit_with_scalar(lowering, OP_MUL, means, (double)cells));
}

void mil_max_pool(Call *call)
{
    define_pooled(call, pool_maxima, call_tensor(call, "x"));
}

void mil_avg_pool(Call *call)
{
    define_pooled(call, pool_averages, call_float(call, "x"));
}

void mil_l2_pool(Call *call)
{
    define_pooled(call, pool_norms, call_float(call, "x"));
}
