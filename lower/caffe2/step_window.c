/* The arguments that describe the window of a convolution or pool. */
#include <inttypes.h>

#include "lower/caffe2/step.h"

enum { LEGACY_NONE, LEGACY_VALID, LEGACY_SAME, LEGACY_CAFFE_POOLING };

/* Numbers that are given as a list, as one for all, or each by its name, in that precedence. */
typedef struct {
    const char *all, *list;
    size_t count;
    const char *each[4];
    Dim least; /* and the default */
} Spelling;

static const Spelling KERNEL = {"kernel", "kernels", 2, {"kernel_h", "kernel_w"}, 1};
static const Spelling STRIDE = {"stride", "strides", 2, {"stride_h", "stride_w"}, 1};
static const Spelling DILATION = {"dilation", "dilations", 2, {"dilation_h", "dilation_w"}, 1};
static const Spelling ADJUSTMENT = {"adj", "adjs", 2, {"adj_h", "adj_w"}, 0};
static const Spelling PADDING = {"pad", "pads", 4, {"pad_t", "pad_l", "pad_b", "pad_r"}, 0};

static const Window UNIT_WINDOW = {.kernel = {1, 1}, .stride = {1, 1}, .dilation = {1, 1}};

static Dim checked(Step *step, const Spelling *spelling, const char *name, int64_t value)
{
    if (value >= spelling->least && value <= INT32_MAX)
        return value;
    lowering_fail(step->lowering, STATUS_BAD_INPUT,
                  "'%s' must be from %" PRId64 " to %d, not %" PRId64, name, spelling->least,
                  INT32_MAX, value);
    return spelling->least;
}

/* Whether the operator gives them. */
static bool read_numbers(Step *step, const Spelling *spelling, Dim *values)
{
    const char *named = NULL;
    for (size_t i = 0; i < spelling->count; i++) {
        values[i] = spelling->least;
        if (step_has(step, spelling->each[i]))
            named = spelling->each[i];
    }
    bool has_all = step_has(step, spelling->all);
    Integers list = step_ints(step, spelling->list);
    if (list.count > 0 && named && !has_all)
        lowering_fail(step->lowering, STATUS_BAD_INPUT, "has both '%s' and '%s'", spelling->list,
                      named);
    if (list.count == 0 && (has_all || named)) {
        for (size_t i = 0; i < spelling->count; i++) {
            const char *name = has_all ? spelling->all : spelling->each[i];
            if (!step_has(step, name))
                lowering_fail(step->lowering, STATUS_BAD_INPUT, "has '%s' but no '%s'", named,
                              name);
            values[i] = checked(step, spelling, name, step_int(step, name, 0));
        }
        return true;
    }
    if (list.count == spelling->count)
        for (size_t i = 0; i < list.count; i++)
            values[i] = checked(step, spelling, spelling->list, list.items[i]);
    else if (list.count > 0)
        lowering_fail(step->lowering, STATUS_UNSUPPORTED,
                      "only 2-D windows are supported, so '%s' must have %zu values, not %zu",
                      spelling->list, spelling->count, list.count);
    return list.count > 0;
}

static Window read_window(Step *step, bool needs_kernel)
{
    Window window = UNIT_WINDOW;
    if (needs_kernel && !read_numbers(step, &KERNEL, window.kernel))
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "needs 'kernel', 'kernels', or 'kernel_h' and 'kernel_w'");
    read_numbers(step, &STRIDE, window.stride);
    read_numbers(step, &DILATION, window.dilation);
    Dim pads[4] = {0};
    read_numbers(step, &PADDING, pads);
    for (int axis = 0; axis < 2; axis++) {
        window.before[axis] = pads[axis];
        window.after[axis] = pads[2 + axis];
    }
    return window;
}

static bool is_dilated(const Window *window)
{
    return window->dilation[0] != 1 || window->dilation[1] != 1;
}

static int64_t read_legacy_pad(Step *step, const Window *window, int64_t last)
{
    int64_t legacy = step_int(step, "legacy_pad", LEGACY_NONE);
    if (legacy < LEGACY_NONE || legacy > last)
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "'legacy_pad' must be from 0 to %" PRId64 ", not %" PRId64, last, legacy);
    else if ((legacy == LEGACY_VALID || legacy == LEGACY_SAME) && window_is_padded(window))
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "'legacy_pad' %" PRId64 " cannot be combined with padding", legacy);
    else if (legacy >= LEGACY_SAME && is_dilated(window))
        lowering_fail(step->lowering, STATUS_UNSUPPORTED,
                      "'legacy_pad' %" PRId64 " with dilation is not supported", legacy);
    return legacy;
}

static void pad_to_same(Step *step, Window *window, int axis, Dim size)
{
    Dim stride = window->stride[axis];
    Dim total = (size - 1) / stride * stride + window->kernel[axis] - size;
    if (total / 2 < 0)
        lowering_fail(
            step->lowering, STATUS_UNSUPPORTED,
            "'legacy_pad' 2 gives the negative padding %" PRId64 ", which is not supported", total);
    window->before[axis] = total / 2;
    window->after[axis] = total > 0 ? total - total / 2 : 0;
}

static void pad_to_round_up(Window *window, int axis, Dim size)
{
    Dim stride = window->stride[axis], before = window->before[axis];
    Dim room = size + 2 * before - window->kernel[axis];
    Dim last_start = room < 0 ? 0 : divide_up(room, stride) * stride;
    if (before > 0 && last_start >= size + before)
        last_start -= stride;
    Dim after = last_start + window->kernel[axis] - size - before;
    /* If no window fits even so, the caller must still see that. */
    window->after[axis] = after > 0 && room > -stride ? after : 0;
}

Window step_window(Step *step, const Shape *image)
{
    if (image->rank != 4) {
        lowering_fail(step->lowering, STATUS_UNSUPPORTED,
                      "only 2-D windows are supported, so the input must have rank 4, not %d",
                      image->rank);
        return UNIT_WINDOW;
    }
    bool is_global = step_int(step, "global_pooling", 0) != 0;
    Window window = read_window(step, !is_global);
    int64_t legacy = read_legacy_pad(step, &window, LEGACY_CAFFE_POOLING);
    if (is_global && (window_is_padded(&window) || is_dilated(&window)))
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "'global_pooling' cannot be combined with padding or dilation");
    for (int axis = 0; axis < 2 && !lowering_failed(step->lowering); axis++) {
        Dim size = image->dims[1 + axis];
        if (is_global)
            window.kernel[axis] = size;
        else if (legacy == LEGACY_SAME)
            pad_to_same(step, &window, axis, size);
        else if (legacy == LEGACY_CAFFE_POOLING)
            pad_to_round_up(&window, axis, size);
    }
    return lowering_failed(step->lowering) ? UNIT_WINDOW : window;
}

Window step_transposed_window(Step *step)
{
    Window window = read_window(step, true);
    read_legacy_pad(step, &window, LEGACY_SAME); /* 1 and 2 both mean no padding here */
    if (is_dilated(&window))
        lowering_fail(step->lowering, STATUS_UNSUPPORTED, "dilation is not supported");
    Dim adjustment[4] = {0};
    read_numbers(step, &ADJUSTMENT, adjustment);
    for (int axis = 0; axis < 2; axis++) {
        if (adjustment[axis] > window.stride[axis])
            lowering_fail(step->lowering, STATUS_BAD_INPUT,
                          "'adj' is %" PRId64 ", which is more than the stride %" PRId64,
                          adjustment[axis], window.stride[axis]);
        window.after[axis] -= adjustment[axis];
    }
    return lowering_failed(step->lowering) ? UNIT_WINDOW : window;
}
