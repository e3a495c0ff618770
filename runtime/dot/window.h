/* Which inputs and weights each output position meets. Positions that meet the same taps are put
 * together, so kernels never see padding, nor the gaps of a transposed convolution. */
#pragma once

#include "runtime/compiler.h"

enum { WINDOW_AXES = 4, MAX_PATCH_ROWS = 96 };

typedef enum {
    AXIS_SLIDING,    /* input = output * stride - pad + tap * dilation */
    AXIS_TRANSPOSED, /* output = input * stride + pad + tap */
    AXIS_PAIRED,     /* input = output = tap: the batches of MATMUL */
} AxisKind;

typedef struct {
    AxisKind kind;
    Dim inputs, outputs, taps;
    Dim stride, dilation, pad;
} Axis;

typedef struct {
    Axis axes[WINDOW_AXES];
    Dim input_pitch, output_pitch, tap_pitch; /* bytes from one to the next on the last axis */
} Window;

/* Evenly spaced outputs along one axis that meet the same taps. */
typedef struct {
    Dim first_tap, tap_count;
    Dim first_input, input_step; /* under the first tap */
    Dim first_output, output_step, output_count;
} Span;

/* Some of the output positions (rows) in the product of one span from each axis. */
typedef struct {
    const Span *spans[WINDOW_AXES];
    Dim first_row, row_count;
} Patch;

typedef LIST(Patch) PatchList;

/* Covers every output position once. */
bool window_split(const Window *window, Arena *arena, PatchList *patches, Error *error);

/* The taps of a patch in the specification's order. Returns how many. */
Dim patch_taps(const Window *window, const Patch *patch, Tap *taps);

/* The byte offsets of each row of a patch in the input and in the output. */
void patch_rows(const Window *window, const Patch *patch, Dim *inputs, Dim *outputs);
