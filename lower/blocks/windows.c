#include "lower/blocks/windows.h"

#include <inttypes.h>

static const char *const AXIS_NAMES[] = {"height", "width"};

static Dim positive_part(Dim value)
{
    return value > 0 ? value : 0;
}

Dim window_limit(void)
{
    return level_limits(LEVEL_8K, TOSA_1_0).max_kernel;
}

typedef struct {
    const char *name; /* NULL if all are in range */
    Dim value, least;
} WindowNumber;

static WindowNumber number_out_of_range(const Window *window, int axis, Dim least_padding)
{
    const WindowNumber numbers[] = {
        {"kernel", window->kernel[axis], 1},
        {"stride", window->stride[axis], 1},
        {"dilation", window->dilation[axis], 1},
        {"padding", window->before[axis], least_padding},
        {"padding", window->after[axis], least_padding},
    };
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (numbers[i].value < numbers[i].least || numbers[i].value > INT32_MAX)
            return numbers[i];
    }
    return (WindowNumber){0};
}

static Dim count_of_checked(const Window *window, int axis, Dim size)
{
    const Dim room = size + window->before[axis] + window->after[axis] - window_span(window, axis);
    return room < 0 ? 0 : room / window->stride[axis] + 1;
}

Dim window_count(const Window *window, int axis, Dim size)
{
    return number_out_of_range(window, axis, -INT32_MAX).name
               ? 0
               : count_of_checked(window, axis, size);
}

static bool check_numbers(Lowering *lowering, const Value *input, const Window *window,
                          Dim least_padding)
{
    if (shape_of(input)->rank != 4)
        lowering_fail(lowering, STATUS_BAD_INPUT, "the image has shape %s, and must have rank 4",
                      shape_text(shape_of(input)).text);
    for (int axis = 0; axis < 2; axis++) {
        const WindowNumber number = number_out_of_range(window, axis, least_padding);
        if (number.name)
            lowering_fail(lowering, STATUS_BAD_INPUT,
                          "the %s along the %s is %" PRId64 ", and must be from %" PRId64 " to %d",
                          number.name, AXIS_NAMES[axis], number.value, number.least, INT32_MAX);
    }
    return !lowering_failed(lowering);
}

bool window_check_numbers(Lowering *lowering, const Value *input, const Window *window)
{
    return check_numbers(lowering, input, window, -INT32_MAX);
}

bool window_check(Lowering *lowering, const Value *input, const Window *window)
{
    if (!check_numbers(lowering, input, window, 0))
        return false;
    for (int axis = 0; axis < 2; axis++) {
        const Dim size = shape_of(input)->dims[1 + axis];
        if (count_of_checked(window, axis, size) < 1)
            lowering_fail(lowering, STATUS_BAD_INPUT,
                          "a window of %s %" PRId64 " does not fit an image of %s %" PRId64
                          " with padding of %" PRId64 " and %" PRId64,
                          AXIS_NAMES[axis], window_span(window, axis), AXIS_NAMES[axis], size,
                          window->before[axis], window->after[axis]);
    }
    return !lowering_failed(lowering);
}

Value *window_pad_image(Lowering *lowering, Value *input, Window *window, double fill)
{
    Dim before[4] = {0}, after[4] = {0};
    for (int axis = 0; axis < 2; axis++) {
        before[1 + axis] = positive_part(window->before[axis]);
        after[1 + axis] = positive_part(window->after[axis]);
        window->before[axis] -= before[1 + axis];
        window->after[axis] -= after[1 + axis];
    }
    return emit_pad(lowering, input, before, after, fill);
}

Value *window_fit(Lowering *lowering, Value *input, Window *window, double fill)
{
    if (lowering_failed(lowering))
        return input;
    bool needs_padded_image = false;
    for (int axis = 0; axis < 2; axis++) {
        const Dim size = shape_of(input)->dims[1 + axis], before = window->before[axis];
        const Dim count = count_of_checked(window, axis, size);
        const Dim after =
            (count - 1) * window->stride[axis] + window_span(window, axis) - before - size;
        window->after[axis] = after;
        /* A number that has no effect must not break a level's limit. */
        if (count == 1)
            window->stride[axis] = 1;
        if (window->kernel[axis] == 1)
            window->dilation[axis] = 1;
        const bool misses_image = positive_part(-before) + positive_part(-after) >= size;
        needs_padded_image |= misses_image || before > window_limit() || after > window_limit();
    }
    if (needs_padded_image)
        input = window_pad_image(lowering, input, window, fill);

    Shape kept = *shape_of(input);
    Dim start[4] = {0};
    for (int axis = 0; axis < 2; axis++) {
        start[1 + axis] = positive_part(-window->before[axis]);
        kept.dims[1 + axis] -= start[1 + axis] + positive_part(-window->after[axis]);
        window->before[axis] = positive_part(window->before[axis]);
        window->after[axis] = positive_part(window->after[axis]);
    }
    return emit_slice(lowering, input, start, kept.dims);
}
