/* The state of one dot product: plan.c fills it, operands.c prepares its data, run.c sums. */
#pragma once

#include "runtime/chain/chain.h"
#include "runtime/dot/dot.h"

enum { MAX_PLANES = 2 };

typedef struct {
    const Kernels *kernels;
    const Buffer *input, *weights, *input_zp, *weight_zp;
    const Buffer *output; /* or NULL, and the results go through `chain` */
    Chain *chain;
    const Buffer *bias; /* or NULL */
    DType input_type, weight_type, output_type;
    WeightLayout layout;
    bool broadcasts_bias;
    Window window;
    PatchList patches;

    Mac mac;
    TileKernel kernel;
    Dim operand_size;      /* of a converted element */
    Dim input_count, taps; /* in the whole input, and in the whole filter */
    Dim depth, groups;     /* the channels that one tap sums, and the lanes that hold them */
    Dim columns;           /* output channels */
    Dim panels, width;     /* the columns are cut into panels, each one tile wide */

    Conversion input_conversion;
    Dim copies;           /* of each input element: the multiplier of a depthwise convolution */
    const Buffer *staged; /* the converted input, or NULL if the kernel can read the input */

    int planes; /* INT16 weights are split into a plane of low bytes and one of high bytes */
    Conversion weight_conversions[MAX_PLANES];
    const Buffer *packed;   /* [panel][plane][tap][group][width] lanes */
    const Buffer *tap_sums; /* MAC_I8: [panel][tap][width] sums of weights; otherwise NULL */
    bool packs_each_run;
    bool moderate_weights; /* BF16 whose products with moderate inputs are exact */

    const Buffer *tap_lists; /* room for each worker's taps */
} DotStep;

static inline Dim plane_bytes(const DotStep *step)
{
    return step->taps * step->window.tap_pitch;
}

static inline uint8_t *packed_plane(const DotStep *step, Dim panel, int plane)
{
    return (uint8_t *)step->packed->data + (panel * step->planes + plane) * plane_bytes(step);
}

static inline uint32_t *sums_of_tap(const DotStep *step, Dim panel, Dim tap)
{
    return (uint32_t *)step->tap_sums->data + (panel * step->taps + tap) * step->width;
}

static inline Dim panel_columns(const DotStep *step, Dim panel)
{
    return min_dim(step->width, step->columns - panel * step->width);
}

/* With a gap, so that two workers' lists never share a cache line. */
static inline Dim tap_list_length(const DotStep *step)
{
    return step->taps + BUFFER_ALIGNMENT / (Dim)sizeof(Tap);
}

/* Only INT8 has a zero point. */
static inline int zero_point(const Buffer *buffer, DType type)
{
    return type == DTYPE_INT8 ? *(const int8_t *)buffer->data : 0;
}

void dot_pack_weights(DotStep *step, Threads *threads);
void dot_stage_input(DotStep *step, Threads *threads);
bool dot_run(void *state, const Machine *machine, Error *error);
