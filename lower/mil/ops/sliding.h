/* What MIL's convolutions and pools share. Their tensors are [N, C, 1 to 3 spatial axes]. */
#pragma once

#include "lower/mil/call.h"

enum { MAX_SPATIAL_AXES = 3 };

typedef enum { PAD_VALID, PAD_CUSTOM, PAD_SAME, PAD_SAME_LOWER } PadType;

/* How a window slides along one axis. */
typedef struct {
    Dim size; /* of the input */
    Dim kernel, stride, dilation, before, after;
} Slide;

typedef struct {
    int count;
    PadType pad_type;
    Slide axes[MAX_SPATIAL_AXES];
} Slides;

static inline Dim slide_span(const Slide *slide)
{
    return (slide->kernel - 1) * slide->dilation + 1;
}

/* Reads strides, dilations and padding. The kernel is that of `weights`, or else `kernel_sizes`.
 * False after a failure. */
bool call_slides(Call *call, const Value *input, const Value *weights, Slides *slides);

/* Of the last two of `count` axes. A single axis is the width. */
Window slides_window(const Slide *axes, int count);

/* [N, C, ...] as the image [N * D, H, W, C], where D and H are 1 if they are absent. */
Value *emit_as_image(Lowering *lowering, Value *input);

/* The reverse, for a tensor with the rank, N and D of `like`. */
Value *emit_from_image(Lowering *lowering, Value *image, const Shape *like);
