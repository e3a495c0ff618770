/* Runs a dot product: each job is one patch of rows by one panel of columns. */
#include <stdalign.h>
#include <string.h>

#include "runtime/dot/step.h"

_Static_assert(MAX_PIECE >= MAX_TILE_ROWS * MAX_TILE_COLUMNS, "a tile must fit in a piece");

enum {
    GRAIN_PRODUCTS = 1 << 19,      /* work that is worth a thread */
    CACHED_WEIGHT_BYTES = 1 << 18, /* weights that stay in the cache while the input streams by */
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

/* MAC_I8 sums (input + offset) * weight where (input - zero point) * weight is wanted. */
static void correct_bias(const DotStep *step, Dim panel, const Tile *tile, Bias *restrict bias)
{
    const uint32_t excess =
        (uint32_t)(zero_point(step->input_zp, step->input_type) + step->kernels->i8_offset);
    const Dim columns = panel_columns(step, panel);
    for (Dim t = 0; t < tile->tap_count; t++) {
        const uint32_t *sums =
            sums_of_tap(step, panel, tile->taps[t].weights / step->window.tap_pitch);
        for (Dim column = 0; column < columns; column++)
            bias->u32[column] -= excess * sums[column];
    }
}

/* Adds one plane to INT48 totals, in parts that are exact in 32 bits. */
static void add_plane(const DotStep *step, const Tile *tile, int plane, Sums *totals)
{
    Tile part = *tile;
    for (Dim group = 0; group < tile->groups; group += EXACT_GROUPS) {
        part.input = tile->input + group * LANE_BYTES;
        part.weights = tile->weights + plane * plane_bytes(step) + group * step->width * LANE_BYTES;
        part.groups = min_dim(tile->groups - group, EXACT_GROUPS);
        for (Dim tap = 0; tap < tile->tap_count; tap += part.tap_count) {
            part.taps = tile->taps + tap;
            part.tap_count = min_dim(tile->tap_count - tap, EXACT_GROUPS / part.groups);
            alignas(BUFFER_ALIGNMENT) Sums sums;
            step->kernel.run(&part, &sums);
            step->kernels->carry_i32(totals, &sums, step->kernel.rows, (int)step->width, 8 * plane);
        }
    }
}

static void compute_sums(const DotStep *step, const Tile *tile, Sums *sums)
{
    if (step->output_type != DTYPE_INT48) {
        step->kernel.run(tile, sums);
        return;
    }
    memset(sums, 0, sizeof *sums);
    for (int plane = 0; plane < step->planes; plane++)
        add_plane(step, tile, plane, sums);
}

/* Finishes a tile as the first stage of the chain, which then stores its own results. */
static void finish_in_chain(const DotStep *step, const Sums *sums, Destination to, Piece piece)
{
    Dim rows[MAX_TILE_ROWS];
    for (int row = 0; row < to.row_count; row++)
        rows[row] = (Dim)row * to.columns * (Dim)dtype_size(step->output_type);
    to.output = chain_head(step->chain, piece.worker);
    to.rows = rows;
    step->kernels->finish[step->output_type](sums, &to);
    chain_run(step->chain, &piece);
}

static void run_job(const DotStep *step, const Patch *patch, Dim panel, int worker)
{
    Tap *taps = (Tap *)step->tap_lists->data + worker * tap_list_length(step);
    Dim input_rows[MAX_PATCH_ROWS + MAX_TILE_ROWS], output_rows[MAX_PATCH_ROWS];
    patch_rows(&step->window, patch, input_rows, output_rows);
    /* A last tile that is not full repeats a row, and those sums are dropped. */
    for (Dim row = patch->row_count; row < patch->row_count + MAX_TILE_ROWS; row++)
        input_rows[row] = input_rows[row - 1];

    const Dim first_column = panel * step->width;
    const uint8_t *input = (step->staged ? step->staged : step->input)->data;
    Tile tile = {
        .input =
            input + (step->layout == WEIGHTS_DEPTHWISE ? first_column * step->operand_size : 0),
        .weights = packed_plane(step, panel, 0),
        .taps = taps,
        .tap_count = patch_taps(&step->window, patch, taps),
        .groups = step->groups,
        .vectors = (int)step->width / step->kernel.lanes,
    };
    alignas(BUFFER_ALIGNMENT) Bias bias;
    load_bias(step, panel, &bias);
    if (step->mac == MAC_I8)
        correct_bias(step, panel, &tile, &bias);
    Destination to = {.columns = (int)panel_columns(step, panel), .bias = &bias};
    if (step->output)
        to.output = buffer_at(step->output, first_column, (Dim)dtype_size(step->output_type));

    for (Dim row = 0; row < patch->row_count; row += step->kernel.rows) {
        tile.rows = input_rows + row;
        to.rows = output_rows + row;
        to.row_count = (int)min_dim(patch->row_count - row, step->kernel.rows);
        alignas(BUFFER_ALIGNMENT) Sums sums;
        compute_sums(step, &tile, &sums);
        if (step->chain)
            finish_in_chain(step, &sums, to,
                            (Piece){to.rows, to.row_count, first_column, to.columns, worker,
                                    .continues = row > 0});
        else
            step->kernels->finish[step->output_type](&sums, &to);
    }
}

static void run_jobs(void *context, int worker, int64_t begin, int64_t end)
{
    const DotStep *step = context;
    const Dim patches = (Dim)step->patches.count;
    const bool patch_by_patch = step->packed->bytes <= CACHED_WEIGHT_BYTES;
    for (Dim job = begin; job < end; job++) {
        const Dim patch = patch_by_patch ? job / step->panels : job % patches;
        const Dim panel = patch_by_patch ? job % step->panels : job / patches;
        run_job(step, &step->patches.items[patch], panel, worker);
    }
}

bool dot_run(void *state, const Machine *machine, Error *error)
{
    (void)error;
    DotStep step = *(const DotStep *)state;
    if (step.chain)
        chain_read_parameters(step.chain);
    if (step.packs_each_run)
        dot_pack_weights(&step, machine->threads);
    if (step.staged)
        dot_stage_input(&step, machine->threads);
    if (step.moderate_weights && step.kernels->moderate_bf16(step.input->data, step.input_count))
        step.kernel = step.kernels->gemm[MAC_FMA];

    const Dim job_products = MAX_PATCH_ROWS * step.width * step.taps * step.depth;
    threads_for(machine->threads, (Dim)step.patches.count * step.panels,
                divide_up(GRAIN_PRODUCTS, job_products), run_jobs, &step);
    return true;
}
