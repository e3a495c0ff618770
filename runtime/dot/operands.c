/* Puts the input and the weights of a dot product into the form that its kernel reads. */
#include <stdatomic.h>
#include <string.h>

#include "runtime/dot/step.h"

enum { GRAIN = 1 << 16 }; /* elements that are worth a thread */

/* A tensor, and how its elements are converted. */
typedef struct {
    const uint8_t *data;
    Dim size, converted_size;
    Convert *convert;
    int zero_point;
} Source;

static inline void scatter(uint8_t *to, Dim pitch, const uint8_t *from, Dim bytes, Dim piece)
{
    for (Dim i = 0; i < bytes / piece; i++)
        memcpy(to + i * pitch, from + i * piece, (size_t)piece);
}

/* Converts `count` elements from `first` on, and stores each `piece` bytes `pitch` apart. A last
 * piece that is not full ends in zeros. */
static void convert_spread(const Source *source, Dim first, Dim count, uint8_t *to, Dim piece,
                           Dim pitch)
{
    enum { CHUNK = 256 };
    const uint8_t *from = source->data + first * source->size;
    if (piece == pitch && piece == source->converted_size) {
        source->convert(to, from, count, source->zero_point);
        return;
    }
    union {
        uint8_t bytes[(CHUNK + 1) * LANE_BYTES];
        int16_t i16[CHUNK];
        float f32[CHUNK];
    } chunk;
    for (Dim done = 0; done < count; done += CHUNK) {
        const Dim length = min_dim(count - done, CHUNK), bytes = length * source->converted_size;
        source->convert(&chunk, from + done * source->size, length, source->zero_point);
        memset(chunk.bytes + bytes, 0, LANE_BYTES);
        uint8_t *next = to + done * source->converted_size / piece * pitch;
        /* A constant size makes each copy one instruction. */
        if (piece == 1)
            scatter(next, pitch, chunk.bytes, bytes, 1);
        else if (piece == 2)
            scatter(next, pitch, chunk.bytes, bytes, 2);
        else
            scatter(next, pitch, chunk.bytes, bytes + LANE_BYTES - 1, LANE_BYTES);
    }
}

static void pack_tap(const DotStep *step, const Source *source, Dim panel, Dim tap, uint8_t *to)
{
    const Dim first = panel * step->width, columns = panel_columns(step, panel);
    const Dim size = step->weight_size, group_bytes = step->width * LANE_BYTES;
    memset(to, 0, (size_t)step->window.tap_pitch);
    if (step->layout == WEIGHTS_BY_COLUMN) {
        for (Dim column = 0; column < columns; column++)
            convert_spread(source, ((first + column) * step->taps + tap) * step->depth, step->depth,
                           to + column * LANE_BYTES, LANE_BYTES, group_bytes);
    } else {
        for (Dim channel = 0; channel < step->depth; channel++) {
            const Dim byte = channel * size;
            convert_spread(source, (tap * step->depth + channel) * step->columns + first, columns,
                           to + byte / LANE_BYTES * group_bytes + byte % LANE_BYTES, size,
                           LANE_BYTES);
        }
    }
}

/* The kernel itself adds up the weights, given an input of ones. */
static void sum_tap(const DotStep *step, const uint8_t *weights, uint32_t *totals)
{
    enum { CHUNK = 256 };
    uint8_t ones[CHUNK * LANE_BYTES];
    memset(ones, 1, sizeof ones);
    memset(totals, 0, (size_t)step->width * sizeof *totals);
    for (Dim group = 0; group < step->groups; group += CHUNK) {
        const Tile tile = {.input = ones,
                           .rows = (Dim[MAX_TILE_ROWS]){0},
                           .weights = weights + group * step->width * LANE_BYTES,
                           .taps = &(Tap){0},
                           .tap_count = 1,
                           .groups = min_dim(step->groups - group, CHUNK),
                           .vectors = (int)step->width / step->kernel.lanes};
        Sums sums;
        dot_sum_tile(step, &tile, 1, &sums);
        for (Dim column = 0; column < step->width; column++)
            totals[column] += (uint32_t)sums.i32[0][column];
    }
}

static void pack_range(void *context, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    const DotStep *step = context;
    for (int plane = 0; plane < step->planes; plane++) {
        const Source source = {step->weights->data, (Dim)dtype_size(step->weight_type),
                               step->weight_size,
                               step->kernels->convert[step->weight_conversions[plane]],
                               zero_point(step->weight_zp, step->weight_type)};
        for (Dim item = begin; item < end; item++) {
            const Dim panel = item / step->taps, tap = item % step->taps;
            uint8_t *to = packed_plane(step, panel, plane) + tap * step->window.tap_pitch;
            pack_tap(step, &source, panel, tap, to);
            if (step->tap_sums)
                sum_tap(step, to, sums_of_tap(step, panel, tap));
        }
    }
}

void dot_pack_weights(DotStep *step, Threads *threads)
{
    threads_for(threads, step->panels * step->taps, divide_up(GRAIN, step->depth * step->width),
                pack_range, step);
    const TileKernel *fused = step->layout == WEIGHTS_DEPTHWISE
                                  ? &step->kernels->depthwise[MAC_FMA_FROM_BF16]
                                  : &step->kernels->gemm[MAC_FMA];
    const bool may_fuse =
        step->weight_type == DTYPE_BF16 && fused->run &&
        step->kernels->moderate_bf16(step->weights->data, step->taps * step->depth * step->columns);
    step->fused = may_fuse ? fused : NULL;
}

static Source input_source(const DotStep *step)
{
    /* The inputs of MAC_I8 must fit in a byte, so run.c corrects for their zero point. */
    return (Source){step->input->data, (Dim)dtype_size(step->input_type), step->input_size,
                    step->kernels->convert[step->input_conversion],
                    step->mac == MAC_I8 ? -input_offset(step)
                                        : zero_point(step->input_zp, step->input_type)};
}

void dot_stage_strip(const DotStep *step, Dim *rows, Dim row_count, uint8_t *room)
{
    const Source source = input_source(step);
    const Dim pitch = step->window.input_pitch;
    for (Dim row = 0, run; row < row_count; row += run) {
        const Dim start = rows[row];
        for (run = 0; row + run < row_count && rows[row + run] == start + run * pitch; run++)
            rows[row + run] = (row + run) * pitch;
        source.convert(room + row * pitch, source.data + start / step->input_size * source.size,
                       run * step->depth, source.zero_point);
    }
}

static void stage_range(void *context, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    const DotStep *step = context;
    const Source source = input_source(step);
    const Dim size = step->input_size, pitch = step->copies * size;
    enum { CHUNK = 2048 }; /* whose copies stay in the cache */
    for (Dim first = begin; first < end; first += CHUNK)
        for (Dim copy = 0; copy < step->copies; copy++)
            convert_spread(&source, first, min_dim(end - first, CHUNK),
                           (uint8_t *)step->staged->data + first * pitch + copy * size, size,
                           pitch);
}

void dot_stage_input(DotStep *step, Threads *threads)
{
    threads_for(threads, step->input_count, GRAIN, stage_range, step);
}

typedef struct {
    const DotStep *step;
    atomic_bool found_extreme;
} Scan;

static void scan_range(void *context, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    Scan *scan = context;
    const uint16_t *values = scan->step->input->data;
    if (!scan->step->kernels->moderate_bf16(values + begin, end - begin))
        scan->found_extreme = true;
}

bool dot_input_is_moderate(const DotStep *step, Threads *threads)
{
    Scan scan = {step, false};
    threads_for(threads, step->input_count, GRAIN, scan_range, &scan);
    return !scan.found_extreme;
}
