/* Chooses the fastest kernel that gives a dot product's exact bits. */
#include "runtime/dot/step.h"

static const Conversion CONVERSIONS[DTYPE_COUNT] = {
    [DTYPE_INT4] = CONVERT_I8_I16,         [DTYPE_INT8] = CONVERT_I8_I16,
    [DTYPE_INT16] = CONVERT_I16_I16,       [DTYPE_FP8E4M3] = CONVERT_FP8E4M3_F32,
    [DTYPE_FP8E5M2] = CONVERT_FP8E5M2_F32, [DTYPE_FP16] = CONVERT_FP16_F32,
    [DTYPE_BF16] = CONVERT_BF16_F32,       [DTYPE_FP32] = CONVERT_F32_F32,
};

/* By the size of an element. */
static const Conversion COPIES[] = {
    [1] = CONVERT_I8_I8, [2] = CONVERT_I16_I16, [4] = CONVERT_F32_F32};

static const struct {
    const char *gemm, *depthwise;
    Dim input_size;
} MACS[MAC_COUNT] = {
    [MAC_I8] = {"gemm_i8", "depthwise_i8", 1},
    [MAC_I16] = {"gemm_i16", "depthwise_i16", 2},
    [MAC_F16] = {"gemm_f16", "depthwise_f16", 4},
    [MAC_F32] = {"gemm_f32", "depthwise_f32", 4},
    [MAC_FMA] = {"gemm_fma", NULL, 4},
    [MAC_FROM_FP16] = {NULL, "depthwise_from_fp16", 2},
    [MAC_FROM_BF16] = {NULL, "depthwise_from_bf16", 2},
};

static bool holds_fp16_values(const Kernels *kernels, const Value *value)
{
    const Tensor *tensor = &value->tensor;
    if (tensor->type == DTYPE_FP32 && is_constant(value))
        return kernels->fp16_values(tensor->data, tensor_count(tensor));
    return tensor->type == DTYPE_FP16;
}

/* Whether gemm[MAC_I8] can take each weight less its zero point, which may need nine bits. */
static bool weights_fit_bytes(const Kernels *kernels, const DotProduct *dot)
{
    if (!is_constant(dot->weight_zp))
        return false;
    const int zero = (int)tensor_int(&dot->weight_zp->tensor, 0), limit = kernels->i8_max_weight;
    const int low = zero - limit, high = zero + (limit < INT8_MAX ? limit : INT8_MAX);
    if (low <= INT8_MIN && high >= INT8_MAX)
        return true;
    const Tensor *weights = &dot->weights->tensor;
    return is_constant(dot->weights) &&
           kernels->within_i8(weights->data, tensor_count(weights), low, high);
}

static Mac choose_mac(const DotStep *step, const DotProduct *dot, const TileKernel *family)
{
    const Kernels *kernels = step->kernels;
    if (dot->accumulator == DTYPE_FP16)
        return MAC_F16;
    if (dot->accumulator != DTYPE_FP32) {
        const bool in_bytes =
            step->input_type == DTYPE_INT8 && family[MAC_I8].run &&
            (step->layout == WEIGHTS_DEPTHWISE || weights_fit_bytes(kernels, dot));
        return in_bytes ? MAC_I8 : MAC_I16;
    }
    if (step->input_type == DTYPE_BF16 && family[MAC_FROM_BF16].run)
        return MAC_FROM_BF16;
    /* The product of two FP16 values is always exact in FP32. */
    if (!holds_fp16_values(kernels, dot->input) || !holds_fp16_values(kernels, dot->weights))
        return MAC_F32;
    if (step->input_type == DTYPE_FP16 && family[MAC_FROM_FP16].run)
        return MAC_FROM_FP16;
    return family[MAC_FMA].run ? MAC_FMA : MAC_F32;
}

void dot_choose_kernel(DotStep *step, const DotProduct *dot)
{
    const bool is_depthwise = step->layout == WEIGHTS_DEPTHWISE;
    const TileKernel *family = is_depthwise ? step->kernels->depthwise : step->kernels->gemm;
    step->mac = choose_mac(step, dot, family);
    step->kernel = family[step->mac];

    step->input_size = MACS[step->mac].input_size;
    step->input_conversion = step->input_size == element_size(dot->input)
                                 ? COPIES[step->input_size]
                                 : CONVERSIONS[step->input_type];

    const bool in_bytes = step->mac == MAC_I8 && !is_depthwise;
    const bool in_halves = step->mac == MAC_I8 || step->mac == MAC_I16;
    step->weight_size = in_bytes ? 1 : in_halves ? 2 : LANE_BYTES;
    step->weight_conversions[0] = in_bytes ? CONVERT_I8_I8 : CONVERSIONS[step->weight_type];
    step->planes = 1;
    if (step->weight_type == DTYPE_INT16) {
        step->weight_conversions[0] = CONVERT_I16_LOW;
        step->weight_conversions[step->planes++] = CONVERT_I16_HIGH;
    }
}

const char *dot_kernel_name(const DotStep *step)
{
    return step->layout == WEIGHTS_DEPTHWISE ? MACS[step->mac].depthwise : MACS[step->mac].gemm;
}
