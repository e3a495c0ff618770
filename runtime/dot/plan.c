/* Chooses the kernel, the layout and the buffers of a dot product. */
#include "runtime/dot/step.h"

static const Conversion CONVERSIONS[DTYPE_COUNT] = {
    [DTYPE_INT4] = CONVERT_I8_I16,         [DTYPE_INT8] = CONVERT_I8_I16,
    [DTYPE_INT16] = CONVERT_I16_I16,       [DTYPE_FP8E4M3] = CONVERT_FP8E4M3_F32,
    [DTYPE_FP8E5M2] = CONVERT_FP8E5M2_F32, [DTYPE_FP16] = CONVERT_FP16_F32,
    [DTYPE_BF16] = CONVERT_BF16_F32,       [DTYPE_FP32] = CONVERT_F32_F32,
};

static const Dim OPERAND_SIZES[MAC_COUNT] = {
    [MAC_I8] = 1, [MAC_I16] = 2, [MAC_F16] = 4, [MAC_F32] = 4, [MAC_FMA] = 4};

static const char *const KERNEL_NAMES[MAC_COUNT][2] = {[MAC_I8] = {"gemm_i8", "depthwise_i8"},
                                                       [MAC_I16] = {"gemm_i16", "depthwise_i16"},
                                                       [MAC_F16] = {"gemm_f16", "depthwise_f16"},
                                                       [MAC_F32] = {"gemm_f32", "depthwise_f32"},
                                                       [MAC_FMA] = {"gemm_fma", "depthwise_fma"}};

static Dim last_dim(const Value *value)
{
    return value->tensor.shape.dims[value->tensor.shape.rank - 1];
}

static Mac choose_mac(const DotProduct *dot, const TileKernel *family)
{
    const DType input_type = dot->input->tensor.type;
    if (dot->accumulator == DTYPE_FP16)
        return MAC_F16;
    /* The product of two FP16 values is always exact in FP32. */
    if (dot->accumulator == DTYPE_FP32)
        return input_type == DTYPE_FP16 && family[MAC_FMA].run ? MAC_FMA : MAC_F32;
    /* Without its zero point, a weight would need nine bits. */
    const bool weights_fit =
        is_constant(dot->weight_zp) && tensor_int(&dot->weight_zp->tensor, 0) == 0;
    return input_type == DTYPE_INT8 && weights_fit && family[MAC_I8].run ? MAC_I8 : MAC_I16;
}

static void choose_kernel(DotStep *step, const DotProduct *dot)
{
    const TileKernel *family =
        dot->layout == WEIGHTS_DEPTHWISE ? step->kernels->depthwise : step->kernels->gemm;
    step->mac = choose_mac(dot, family);
    step->kernel = family[step->mac];
    step->operand_size = OPERAND_SIZES[step->mac];

    const bool in_bytes = step->mac == MAC_I8;
    step->input_conversion = in_bytes ? CONVERT_I8_I8 : CONVERSIONS[step->input_type];
    step->weight_conversions[0] = in_bytes ? CONVERT_I8_I8 : CONVERSIONS[step->weight_type];
    step->planes = 1;
    if (step->weight_type == DTYPE_INT16) {
        step->weight_conversions[0] = CONVERT_I16_LOW;
        step->weight_conversions[step->planes++] = CONVERT_I16_HIGH;
    }
}

static void choose_layout(DotStep *step, const DotProduct *dot)
{
    const bool is_depthwise = dot->layout == WEIGHTS_DEPTHWISE;
    const Dim channels = last_dim(dot->input);
    step->columns = last_dim(dot->output);
    step->copies = is_depthwise ? step->columns / channels : 1;
    step->depth = is_depthwise ? 1 : channels;
    step->groups = divide_up(step->depth * step->operand_size, LANE_BYTES);

    /* Panels of one width, as narrow as their number allows. */
    const Dim vectors = divide_up(step->columns, step->kernel.lanes);
    step->panels = divide_up(vectors, step->kernel.max_vectors);
    step->width = divide_up(vectors, step->panels) * step->kernel.lanes;

    step->taps = 1;
    for (int a = 0; a < WINDOW_AXES; a++) {
        step->window.axes[a] = dot->axes[a];
        step->taps *= dot->axes[a].taps;
    }
    step->window.input_pitch = channels * step->copies * step->operand_size;
    /* A chain counts elements, and not bytes. */
    step->window.output_pitch = step->columns * (step->chain ? 1 : element_size(dot->output));
    step->window.tap_pitch = step->groups * step->width * LANE_BYTES;
}

/* Kernels read whole lanes and whole panels, which may reach past the last input element. */
static bool reads_input_in_place(const DotStep *step)
{
    if (step->input_conversion != CONVERT_I16_I16 && step->input_conversion != CONVERT_F32_F32)
        return false;
    if (step->layout == WEIGHTS_DEPTHWISE)
        return step->copies == 1 && step->columns % step->width == 0;
    return step->window.input_pitch % LANE_BYTES == 0;
}

static void add_work_buffers(Compiler *compiler, DotStep *step)
{
    if (!reads_input_in_place(step))
        step->staged = compiler_scratch(compiler, step->input_count + MAX_TILE_COLUMNS,
                                        step->copies * step->operand_size);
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
    choose_kernel(&step, dot);
    choose_layout(&step, dot);
    add_work_buffers(compiler, &step);
    if (compiler->failed ||
        !window_split(&step.window, compiler->arena, &step.patches, compiler->error))
        return false;
    if (!step.packs_each_run)
        dot_pack_weights(&step, compiler->machine->threads);
    const char *name = KERNEL_NAMES[step.mac][dot->layout == WEIGHTS_DEPTHWISE];
    return compiler_emit(compiler, (Work){name, .run = dot_run}, &step, sizeof step);
}
