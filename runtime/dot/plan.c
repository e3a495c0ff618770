/* Chooses the layout, the jobs and the buffers of a dot product. */
#include "runtime/dot/step.h"

enum {
    MAX_PANEL_BYTES = 5 << 17, /* a panel must stay in the cache from one tile to the next */
    MAX_BLOCK_BYTES = 1 << 18, /* weights that stay in the cache while the input streams by */
    MAX_STRIP_BYTES = 3 << 14, /* inputs that stay beside them */
    JOBS_PER_THREAD = 12,      /* so that the threads end at nearly the same time */
};

static Dim last_dim(const Value *value)
{
    return value->tensor.shape.dims[value->tensor.shape.rank - 1];
}

/* That one output meets. The taps of MATMUL are its batches. */
static Dim most_taps(const DotStep *step)
{
    return step->layout == WEIGHTS_BY_TAP ? 1 : step->taps;
}

static void choose_layout(DotStep *step, const DotProduct *dot)
{
    const bool is_depthwise = dot->layout == WEIGHTS_DEPTHWISE;
    const Dim channels = last_dim(dot->input);
    step->columns = last_dim(dot->output);
    step->copies = is_depthwise ? step->columns / channels : 1;
    step->depth = is_depthwise ? 1 : channels;
    step->groups = divide_up(step->depth * step->weight_size, LANE_BYTES);
    step->taps = 1;
    for (int a = 0; a < WINDOW_AXES; a++) {
        step->window.axes[a] = dot->axes[a];
        step->taps *= dot->axes[a].taps;
    }

    /* Panels of one width, as narrow as their number allows. */
    const Dim vector_bytes = most_taps(step) * step->groups * step->kernel.lanes * LANE_BYTES;
    const Dim widest =
        min_dim(max_dim(MAX_PANEL_BYTES / vector_bytes, 2), step->kernel.max_vectors);
    const Dim vectors = divide_up(step->columns, step->kernel.lanes);
    step->panels = divide_up(vectors, widest);
    step->width = divide_up(vectors, step->panels) * step->kernel.lanes;

    step->window.input_pitch = channels * step->copies * step->input_size;
    /* A chain counts elements, and not bytes. */
    step->window.output_pitch = step->columns * (step->chain ? 1 : element_size(dot->output));
    step->window.tap_pitch = step->groups * step->width * LANE_BYTES;
}

/* Kernels read whole lanes and whole panels, which may reach past the last input element. */
static bool reads_input_in_place(const DotStep *step)
{
    if (step->input_size != (Dim)dtype_size(step->input_type) ||
        (step->mac == MAC_I8 && input_offset(step) != 0))
        return false;
    if (step->layout == WEIGHTS_DEPTHWISE)
        return step->copies == 1 && step->columns % step->width == 0;
    return step->window.input_pitch % LANE_BYTES == 0;
}

static void choose_block(DotStep *step, Dim threads)
{
    const Dim panel_bytes = step->planes * most_taps(step) * step->window.tap_pitch;
    Dim blocks =
        divide_up(step->panels, max_dim(min_dim(MAX_BLOCK_BYTES / panel_bytes, MAX_BLOCK), 1));
    if (threads > 1)
        blocks = max_dim(blocks, divide_up(JOBS_PER_THREAD * threads, (Dim)step->patches.count));
    step->block = divide_up(step->panels, blocks);
}

static Dim strip_rows(const DotStep *step)
{
    const Dim rows = step->kernel.rows;
    /* A depthwise panel reads only its own part of each row, so the panels keep close together. */
    if (step->layout == WEIGHTS_DEPTHWISE)
        return rows;
    const Dim tiles = max_dim(MAX_STRIP_BYTES / (rows * step->window.input_pitch), 1);
    return min_dim(tiles * rows, MAX_PATCH_ROWS);
}

static void add_staging(Compiler *compiler, DotStep *step)
{
    if (reads_input_in_place(step))
        return;
    if (most_taps(step) > 1 || step->layout == WEIGHTS_DEPTHWISE) {
        step->staging = STAGE_WHOLE;
        step->staged = compiler_scratch(compiler, step->input_count + MAX_TILE_COLUMNS,
                                        step->copies * step->input_size);
        return;
    }
    const Dim bytes =
        min_dim(step->strip * step->depth, step->input_count) * step->input_size + LANE_BYTES;
    step->staging = STAGE_BY_STRIP;
    step->strip_bytes = divide_up(bytes, BUFFER_ALIGNMENT) * BUFFER_ALIGNMENT;
    step->staged =
        compiler_scratch(compiler, threads_count(compiler->machine->threads), step->strip_bytes);
}

static void add_work_buffers(Compiler *compiler, DotStep *step)
{
    add_staging(compiler, step);
    Buffer *(*const weight_buffer)(Compiler *, Dim, Dim) =
        step->packs_each_run ? compiler_scratch : compiler_keep;
    step->packed = weight_buffer(compiler, step->panels * step->planes, plane_bytes(step));
    if (step->mac == MAC_I8)
        step->tap_sums =
            weight_buffer(compiler, step->panels * step->taps, step->width * LANE_BYTES);
    step->tap_lists = compiler_scratch(
        compiler, threads_count(compiler->machine->threads) * tap_list_length(step), sizeof(Tap));
}

bool emit_dot_product(Compiler *compiler, const DotProduct *dot)
{
    const bool is_fused = compiler->group.count > 1;
    DotStep step = {
        .kernels = &compiler->machine->kernels,
        .input = compiler_use(compiler, dot->input),
        .weights = compiler_use(compiler, dot->weights),
        .input_zp = compiler_use(compiler, dot->input_zp),
        .weight_zp = compiler_use(compiler, dot->weight_zp),
        .output = is_fused ? NULL : compiler_use(compiler, dot->output),
        .chain = is_fused ? chain_create(compiler, dot->output) : NULL,
        .bias = dot->bias ? compiler_use(compiler, dot->bias) : NULL,
        .input_type = dot->input->tensor.type,
        .weight_type = dot->weights->tensor.type,
        .output_type = dot->output->tensor.type,
        .layout = dot->layout,
        .broadcasts_bias = dot->bias && tensor_count(&dot->bias->tensor) == 1,
        .input_count = tensor_count(&dot->input->tensor),
        .packs_each_run = !is_constant(dot->weights) || !is_constant(dot->weight_zp),
    };
    if (compiler->failed)
        return false;
    dot_choose_kernel(&step, dot);
    choose_layout(&step, dot);
    step.strip = strip_rows(&step);
    add_work_buffers(compiler, &step);
    if (compiler->failed ||
        !window_split(&step.window, compiler->arena, &step.patches, compiler->error))
        return false;
    choose_block(&step, threads_count(compiler->machine->threads));
    if (!step.packs_each_run)
        dot_pack_weights(&step, compiler->machine->threads);
    return compiler_emit(compiler, (Work){dot_kernel_name(&step), .run = dot_run}, &step,
                         sizeof step);
}
