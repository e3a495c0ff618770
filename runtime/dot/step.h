/* The state of one dot product: plan.c fills it, operands.c prepares its data, run.c sums. */
#pragma once

#include "runtime/chain/chain.h"
#include "runtime/dot/dot.h"

enum { MAX_PLANES = 2, MAX_BLOCK = 16 };

/* When the input is converted. */
typedef enum {
    STAGE_NEVER,    /* the kernel reads it in place */
    STAGE_BY_STRIP, /* with only one tap, each job converts its own rows, which stay in the cache */
    STAGE_WHOLE,
} Staging;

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
    Dim input_size, weight_size; /* of a converted element */
    Dim input_count, taps;       /* in the whole input, and in the whole filter */
    Dim depth, groups;           /* the channels that one tap sums, and the lanes that hold them */
    Dim columns;                 /* output channels */
    Dim panels, width;           /* the columns are cut into panels, each one tile wide */
    Dim block;                   /* the panels of one job */
    Dim strip; /* the rows that go through one panel before the next has its turn */

    Conversion input_conversion;
    Dim copies; /* of each input element: the multiplier of a depthwise convolution */
    Staging staging;
    const Buffer *staged; /* the converted input, or each worker's strip of it */
    Dim strip_bytes;      /* of a worker's part */

    int planes; /* INT16 weights are split into a plane of low bytes and one of high bytes */
    Conversion weight_conversions[MAX_PLANES];
    const Buffer *packed;   /* [panel][plane][tap][group][width] lanes */
    const Buffer *tap_sums; /* MAC_I8: [panel][tap][width] sums of weights; otherwise NULL */
    bool packs_each_run;
    const TileKernel *fused; /* if the weights are moderate BF16: for inputs that are so too */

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

/* What MAC_I8 adds to each input. */
static inline int input_offset(const DotStep *step)
{
    return step->layout == WEIGHTS_DEPTHWISE ? 0 : step->kernels->i8_offset;
}

/* Sets the kernel, and the conversions and sizes of its operands. */
void dot_choose_kernel(DotStep *step, const DotProduct *dot);
const char *dot_kernel_name(const DotStep *step);

/* Runs the kernel with no bias. */
void dot_sum_tile(const DotStep *step, const Tile *tile, int row_count, Sums *sums);

/* Converts the rows at these offsets, and replaces each with its offset in `room`. */
void dot_stage_strip(const DotStep *step, Dim *rows, Dim row_count, uint8_t *room);

void dot_pack_weights(DotStep *step, Threads *threads);
void dot_stage_input(DotStep *step, Threads *threads);
bool dot_input_is_moderate(const DotStep *step, Threads *threads);
bool dot_run(void *state, const Machine *machine, Error *error);
