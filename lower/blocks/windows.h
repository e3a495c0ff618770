/* What convolutions and pools share: making a window one that TOSA accepts. */
#pragma once

#include "lower/blocks.h"

/* The cells from a window's first to its last. */
static inline Dim window_span(const Window *window, int axis)
{
    return (window->kernel[axis] - 1) * window->dilation[axis] + 1;
}

/* The largest kernel and padding of level 8K. */
Dim window_limit(void);

/* These fail the lowering if they return false. The first wants an image, and numbers that TOSA's
 * attributes hold; the second also that no padding is negative, and that a window fits. */
bool window_check_numbers(Lowering *lowering, const Value *input, const Window *window);
bool window_check(Lowering *lowering, const Value *input, const Window *window);

/* Moves the padding from the window into the image. */
Value *window_pad_image(Lowering *lowering, Value *input, Window *window, double fill);

/* Cuts off the padding and the cells that lie beyond the first and last windows, so that strides
 * divide exactly and no padding is negative. Padding that TOSA cannot express becomes `fill`. */
Value *window_fit(Lowering *lowering, Value *input, Window *window, double fill);

/* A pair as an attribute, and the padding as one. Valid to the end of the enclosing block. */
#define WINDOW_PAIR(pair) INT32_LIST((int32_t)(pair)[0], (int32_t)(pair)[1])
#define WINDOW_PADDING(before, after) \
    INT32_LIST((int32_t)(before)[0], (int32_t)(after)[0], (int32_t)(before)[1], (int32_t)(after)[1])
