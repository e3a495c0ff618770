/* Pools with dilation and any padding, from TOSA's, which have no dilation and whose every window
 * must meet the image. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "lower/blocks/windows.h"

enum { SPATIAL_AXES = 1 << 1 | 1 << 2 };

static Dim cell_count(const Window *window)
{
    return window->kernel[0] * window->kernel[1];
}

static bool is_dilated(const Window *window, int axis)
{
    return window_span(window, axis) > window->kernel[axis];
}

static bool is_global(const Value *input, const Window *window)
{
    const Dim *size = shape_of(input)->dims;
    return window->kernel[0] == size[1] && window->kernel[1] == size[2] &&
           !window_is_padded(window);
}

static bool is_beyond_level(const Window *window)
{
    return window->kernel[0] > window_limit() || window->kernel[1] > window_limit();
}

static bool tosa_can_pad(const Window *window)
{
    for (int axis = 0; axis < 2; axis++) {
        const Dim most = window->kernel[axis] - 1;
        if (is_dilated(window, axis) || window->before[axis] > most || window->after[axis] > most)
            return false;
    }
    return !is_beyond_level(window);
}

/* Lays the cells of dilated windows side by side. The window has no padding. */
static Value *remove_dilation(Lowering *lowering, Value *input, Window *window, int axis)
{
    if (!is_dilated(window, axis) || lowering_failed(lowering))
        return input;
    const Dim kernel = window->kernel[axis];
    const Dim count = window_count(window, axis, shape_of(input)->dims[1 + axis]);
    Dim *cells = lowering_allocate(lowering, (size_t)count, (size_t)kernel * sizeof *cells);
    if (!cells)
        return &lowering->placeholder;
    for (Dim i = 0; i < count * kernel; i++)
        cells[i] = i / kernel * window->stride[axis] + i % kernel * window->dilation[axis];
    window->stride[axis] = kernel;
    window->dilation[axis] = 1;
    return emit_take(lowering, input, 1 + axis, cells, count * kernel);
}

static Value *emit_pool(Lowering *lowering, Op op, Value *input, Window window, double fill)
{
    if (!tosa_can_pad(&window))
        input = window_pad_image(lowering, input, &window, fill);
    for (int axis = 0; axis < 2; axis++)
        input = remove_dilation(lowering, input, &window, axis);
    input = window_fit(lowering, input, &window, fill);

    const DType type = type_of(input);
    Attributes attributes = {.kernel = WINDOW_PAIR(window.kernel),
                             .stride = WINDOW_PAIR(window.stride),
                             .pad = WINDOW_PADDING(window.before, window.after)};
    if (op == OP_MAX_POOL2D) {
        attributes.nan_mode = NAN_PROPAGATE;
        return emit(lowering, op, OPERANDS(input), type, &attributes);
    }
    attributes.acc_type = DTYPE_FP32;
    Value *zero_point = emit_scalar(lowering, type, 0);
    return emit(lowering, op, OPERANDS(input, zero_point, zero_point), type, &attributes);
}

Value *emit_max_pool(Lowering *lowering, Value *input, const Window *window)
{
    if (!window_check(lowering, input, window))
        return &lowering->placeholder;
    if (is_global(input, window) && is_beyond_level(window))
        return emit_reduce(lowering, OP_REDUCE_MAX, input, SPATIAL_AXES);
    const DType type = type_of(input);
    const double lowest = dtype_is_float(type) ? (double)-INFINITY : (double)DTYPES[type].min;
    return emit_pool(lowering, OP_MAX_POOL2D, input, *window, lowest);
}

/* How many cells of the window at `position` come before cell `end` of the image. */
static Dim cells_before(const Window *window, int axis, Dim position, Dim end)
{
    const Dim distance = end - (position * window->stride[axis] - window->before[axis]);
    const Dim cells = distance > 0 ? (distance - 1) / window->dilation[axis] + 1 : 0;
    return min_dim(cells, window->kernel[axis]);
}

/* Turns averages that count the padding into ones that do not. */
static Value *discount_padding(Lowering *lowering, Value *averages, const Shape *image,
                               const Window *window)
{
    const Dim *size = shape_of(averages)->dims;
    Value *factors = emit_constant(lowering, DTYPE_FP32, &SHAPE(1, size[1], size[2], 1));
    if (lowering_failed(lowering))
        return factors;
    for (Dim i = 0; i < size[1] * size[2]; i++) {
        const Dim position[] = {i / size[2], i % size[2]};
        Dim inside = 1;
        for (int axis = 0; axis < 2; axis++)
            inside *= cells_before(window, axis, position[axis], image->dims[1 + axis]) -
                      cells_before(window, axis, position[axis], 0);
        if (inside > 0)
            tensor_set_real(&factors->tensor, i, (double)cell_count(window) / (double)inside);
    }
    return emit_binary(lowering, OP_MUL, averages, factors);
}

Value *emit_average_pool(Lowering *lowering, Value *input, const Window *window,
                         bool padding_counts)
{
    if (!window_check(lowering, input, window))
        return &lowering->placeholder;
    if (is_global(input, window) && is_beyond_level(window))
        return emit_mean(lowering, input, SPATIAL_AXES);

    const DType type = type_of(input);
    const bool needs_discount =
        !padding_counts && window_is_padded(window) && !tosa_can_pad(window);
    /* AVG_POOL2D rounds its divisor to the image's type. */
    const bool divisor_is_exact =
        dtype_is_float(type) && cell_count(window) <= (Dim)2 << DTYPES[type].fraction_bits;
    Value *result = divisor_is_exact && !needs_discount ? input : emit_wide_float(lowering, input);
    Window rest = *window;
    if (padding_counts)
        result = window_pad_image(lowering, result, &rest, 0);
    result = emit_pool(lowering, OP_AVG_POOL2D, result, rest, 0);
    if (needs_discount)
        result = discount_padding(lowering, result, shape_of(input), window);
    return emit_cast(lowering, result, type);
}

Value *emit_window_sums(Lowering *lowering, Value *input, const Window *window, int32_t zero_point)
{
    if (!window_check(lowering, input, window))
        return &lowering->placeholder;
    if (type_of(input) != DTYPE_INT8 || !dtype_holds(DTYPE_INT8, zero_point))
        return lowering_fail(lowering, STATUS_BAD_INPUT,
                             "the image is %s with a zero point of %d, and both must be INT8",
                             dtype_name(type_of(input)), zero_point);
    if (cell_count(window) > INT32_MAX / UINT8_MAX)
        return lowering_fail(lowering, STATUS_UNSUPPORTED,
                             "the sum over a window of %" PRId64 " cells may not fit INT32",
                             cell_count(window));
    if (is_global(input, window)) {
        Value *wide = emit_cast(lowering, input, DTYPE_INT32);
        return emit_with_scalar(lowering, OP_SUB,
                                emit_reduce(lowering, OP_REDUCE_SUM, wide, SPATIAL_AXES),
                                (double)(cell_count(window) * zero_point));
    }

    const Dim channels = shape_of(input)->dims[3];
    Value *ones = emit_constant(lowering, DTYPE_INT8,
                                &SHAPE(channels, window->kernel[0], window->kernel[1], 1));
    if (lowering_failed(lowering))
        return ones;
    memset(ones->tensor.data, 1, tensor_bytes(&ones->tensor));
    const Convolution sums = {
        .window = *window, .weights = ones, .groups = channels, .input_zero_point = zero_point};
    return emit_convolution(lowering, input, &sums);
}
