/* Runs a dot product: each job is one patch of rows by one block of panels of columns. */
#include <stdalign.h>
#include <string.h>

#include "runtime/dot/step.h"

_Static_assert(MAX_PIECE >= MAX_TILE_ROWS * MAX_TILE_COLUMNS, "a tile must fit in a piece");

enum {
    GRAIN_PRODUCTS = 1 << 19, /* work that is worth a thread */
    /* 128 pairs of products, each at most 32768 x 255, cannot overflow an int32. */
    EXACT_GROUPS = 128,
};

typedef union {
    uint16_t u16[MAX_TILE_COLUMNS];
    uint32_t u32[MAX_TILE_COLUMNS];
    uint64_t u64[MAX_TILE_COLUMNS];
    float f32[MAX_TILE_COLUMNS];
} Bias;

/* Without a bias this gives +0, which changes no sum: one that starts from +0 is never -0. */
static void load_bias(const DotStep *step, Dim panel, Bias *bias)
{
    const size_t size = dtype_size(step->output_type), columns = (size_t)panel_columns(step, panel);
    if (!step->bias) {
        memset(bias, 0, sizeof *bias);
    } else if (step->broadcasts_bias) {
        for (size_t column = 0; column < columns; column++)
            memcpy((uint8_t *)bias + column * size, step->bias->data, size);
    } else {
        memcpy(bias, (const uint8_t *)step->bias->data + (size_t)(panel * step->width) * size,
               columns * size);
    }
}

void dot_sum_tile(const DotStep *step, const Tile *tile, int row_count, Sums *sums)
{
    static const Bias NO_BIAS;
    Dim rows[MAX_TILE_ROWS];
    for (int row = 0; row < MAX_TILE_ROWS; row++)
        rows[row] = row * (Dim)sizeof sums->i32[0];
    step->kernel.run(tile, &(Destination){(uint8_t *)sums, rows, row_count, .bias = &NO_BIAS});
}

/* INT48 totals, in parts that are exact in 32 bits. */
static void sum_in_parts(const DotStep *step, const Tile *tile, int row_count, Sums *totals)
{
    Carry carry = {row_count, (int)step->width, .is_first = true};
    Tile part = *tile;
    for (int plane = 0; plane < step->planes; plane++, carry.shift += 8) {
        for (Dim group = 0; group < tile->groups; group += EXACT_GROUPS) {
            part.input = tile->input + group * LANE_BYTES;
            part.weights =
                tile->weights + plane * plane_bytes(step) + group * step->width * LANE_BYTES;
            part.groups = min_dim(tile->groups - group, EXACT_GROUPS);
            for (Dim tap = 0; tap < tile->tap_count; tap += part.tap_count) {
                part.taps = tile->taps + tap;
                part.tap_count = min_dim(tile->tap_count - tap, EXACT_GROUPS / part.groups);
                alignas(BUFFER_ALIGNMENT) Sums sums;
                dot_sum_tile(step, &part, row_count, &sums);
                step->kernels->carry_i32(totals, &sums, carry);
                carry.is_first = false;
            }
        }
    }
    if (carry.is_first)
        memset(totals, 0, sizeof *totals);
}

static void run_tile(const DotStep *step, const Tile *tile, const Destination *to)
{
    const DType type = step->output_type;
    const bool stores_itself = to->is_short ? step->kernel.stores_short : type != DTYPE_INT48;
    if (stores_itself && to->columns == step->width) {
        step->kernel.run(tile, to);
        return;
    }
    alignas(BUFFER_ALIGNMENT) Sums sums;
    if (type == DTYPE_INT48)
        sum_in_parts(step, tile, to->row_count, &sums);
    else
        dot_sum_tile(step, tile, to->row_count, &sums);
    step->kernels->finish[type](&sums, to);
}

/* A patch, as its panels see it. A last tile that is not full repeats the last row. */
typedef struct {
    uint8_t *input;
    Dim input_rows[MAX_PATCH_ROWS + MAX_TILE_ROWS], output_rows[MAX_PATCH_ROWS + MAX_TILE_ROWS];
    Dim row_count;
    Tap *taps;
    Dim tap_count;
    Dim tap_space; /* between the inputs of each three taps, or 0 if they do not come in threes */
    int overlap_stride; /* of the current strip, which for a depthwise kernel is one tile */
    int worker;
} Job;

static Dim space_in_threes(const DotStep *step, const Tap *taps, Dim count)
{
    /* sum_in_parts may cut a list of taps anywhere. */
    const bool is_whole = step->layout == WEIGHTS_DEPTHWISE && step->output_type != DTYPE_INT48;
    if (!is_whole || count == 0 || count % 3 != 0)
        return 0;
    const Dim distance = taps[1].input - taps[0].input;
    for (Dim t = 1; t < count; t++)
        if (t % 3 && taps[t].input != taps[t - 1].input + distance)
            return 0;
    return distance;
}

static int overlap_stride(const Job *job, const Dim *rows, int count)
{
    if (job->tap_space == 0)
        return 0;
    const int stride = rows[1] - rows[0] == job->tap_space ? 1 : 2;
    for (int row = 1; row < count; row++)
        if (rows[row] != rows[row - 1] + stride * job->tap_space)
            return 0;
    return stride;
}

static void start_job(const DotStep *step, const Patch *patch, int worker, Job *job)
{
    job->worker = worker;
    job->row_count = patch->row_count;
    job->taps = (Tap *)step->tap_lists->data + worker * tap_list_length(step);
    job->tap_count = patch_taps(&step->window, patch, job->taps);
    job->tap_space = space_in_threes(step, job->taps, job->tap_count);
    patch_rows(&step->window, patch, job->input_rows, job->output_rows);
    job->input = (step->staged ? step->staged : step->input)->data;
    if (step->staging == STAGE_BY_STRIP)
        job->input += worker * step->strip_bytes;
}

static void start_strip(const DotStep *step, Job *job, Dim begin, Dim end)
{
    if (step->staging == STAGE_BY_STRIP && job->tap_count > 0)
        dot_stage_strip(step, job->input_rows + begin, end - begin, job->input);
    for (Dim row = end; end == job->row_count && row < end + MAX_TILE_ROWS; row++) {
        job->input_rows[row] = job->input_rows[row - 1];
        job->output_rows[row] = job->output_rows[row - 1];
    }
    job->overlap_stride = overlap_stride(job, job->input_rows + begin, step->kernel.rows);
}

/* What the tiles of one panel share. */
typedef struct {
    alignas(BUFFER_ALIGNMENT) Bias bias;
    Tile tile;
    Destination to;
    Dim first_column;
    Dim head_rows[MAX_TILE_ROWS];
} Panel;

static void start_panel(const DotStep *step, const Job *job, Dim number, Panel *panel)
{
    const Dim first = number * step->width, size = (Dim)dtype_size(step->output_type);
    panel->first_column = first;
    panel->tile = (Tile){
        .input = job->input + (step->layout == WEIGHTS_DEPTHWISE ? first * step->input_size : 0),
        .weights = packed_plane(step, number, 0),
        .taps = job->taps,
        .tap_count = job->tap_count,
        .groups = step->groups,
        .vectors = (int)step->width / step->kernel.lanes,
    };
    load_bias(step, number, &panel->bias);

    /* With a chain, a tile goes to its head, and the chain then stores its own results. */
    panel->to = (Destination){.output = step->chain ? chain_head(step->chain, job->worker)
                                                    : buffer_at(step->output, first, size),
                              .columns = (int)panel_columns(step, number),
                              .bias = &panel->bias,
                              .is_short = size == 2};
    /* The head of a small result has no room for the rows that only repeat the last. */
    for (Dim row = 0; row < MAX_TILE_ROWS; row++)
        panel->head_rows[row] = min_dim(row, job->row_count - 1) * panel->to.columns * size;
}

/* MAC_I8 sums (input + offset) * weight where (input - zero point) * weight is wanted. */
static void correct_biases(const DotStep *step, const Job *job, Dim first, Dim count, Panel *panels)
{
    const uint32_t excess =
        (uint32_t)(zero_point(step->input_zp, step->input_type) + input_offset(step));
    for (Dim t = 0; excess && t < job->tap_count; t++) {
        const Dim tap = job->taps[t].weights / step->window.tap_pitch;
        for (Dim i = 0; i < count; i++)
            step->kernels->subtract_i32(panels[i].bias.u32, sums_of_tap(step, first + i, tap),
                                        excess, panels[i].to.columns);
    }
}

static void run_strip(const DotStep *step, const Job *job, Panel *panel, Dim begin, Dim end)
{
    Destination *to = &panel->to;
    for (Dim row = begin; row < end; row += step->kernel.rows) {
        panel->tile.rows = job->input_rows + row;
        panel->tile.overlap_stride = job->overlap_stride;
        to->rows = step->chain ? panel->head_rows : job->output_rows + row;
        to->row_count = (int)min_dim(end - row, step->kernel.rows);
        run_tile(step, &panel->tile, to);
        if (step->chain)
            chain_run(step->chain,
                      &(Piece){job->output_rows + row, to->row_count, panel->first_column,
                               to->columns, job->worker, .continues = row > begin});
    }
}

static void run_job(const DotStep *step, const Patch *patch, Dim first_panel, int worker)
{
    Job job;
    start_job(step, patch, worker, &job);
    Panel panels[MAX_BLOCK];
    const Dim count = min_dim(step->block, step->panels - first_panel);
    for (Dim i = 0; i < count; i++)
        start_panel(step, &job, first_panel + i, &panels[i]);
    if (step->mac == MAC_I8)
        correct_biases(step, &job, first_panel, count, panels);
    for (Dim begin = 0; begin < job.row_count; begin += step->strip) {
        const Dim end = min_dim(begin + step->strip, job.row_count);
        start_strip(step, &job, begin, end);
        for (Dim i = 0; i < count; i++)
            run_strip(step, &job, &panels[i], begin, end);
    }
}

static void run_jobs(void *context, int worker, int64_t begin, int64_t end)
{
    const DotStep *step = context;
    const Dim patches = (Dim)step->patches.count;
    for (Dim job = begin; job < end; job++)
        run_job(step, &step->patches.items[job % patches], job / patches * step->block, worker);
}

bool dot_run(void *state, const Machine *machine, Error *error)
{
    (void)error;
    DotStep step = *(const DotStep *)state;
    if (step.chain)
        chain_read_parameters(step.chain);
    if (step.packs_each_run)
        dot_pack_weights(&step, machine->threads);
    if (step.staging == STAGE_WHOLE)
        dot_stage_input(&step, machine->threads);
    if (step.fused && dot_input_is_moderate(&step, machine->threads))
        step.kernel = *step.fused;

    const Dim job_products = MAX_PATCH_ROWS * step.block * step.width * step.taps * step.depth;
    threads_for(machine->threads, (Dim)step.patches.count * divide_up(step.panels, step.block),
                divide_up(GRAIN_PRODUCTS, job_products), run_jobs, &step);
    return true;
}
