#include "lower/caffe2/int8/parameters.h"

#include <math.h>

/* Within 2^-40 to 2^40, every product and quotient of three scales is a normal float. */
enum { SCALE_EXPONENT_LIMIT = 40 };

/* DNNLOWP's arguments that change its arithmetic, with the one value that is modelled. */
static const struct {
    const char *name;
    int64_t value;
} dnnlowp_settings[] = {
    {"dequantize_output", 0},
    {"quantize_groupwise", 0},
    {"activation_precision", 8},
    {"weight_precision", 8},
    {"requantization_multiplier_precision", 32},
    {"eltwise_quantization_precision", 16},
    {"preserve_activation_sparsity", 0},
    {"force_scale_power_of_two", 0},
};

static void check_dnnlowp_settings(Step *step)
{
    for (size_t i = 0; i < sizeof dnnlowp_settings / sizeof *dnnlowp_settings; i++) {
        const char *name = dnnlowp_settings[i].name;
        int64_t modelled = dnnlowp_settings[i].value, value = step_int(step, name, modelled);
        if (value != modelled)
            lowering_fail(step->lowering, STATUS_UNSUPPORTED,
                          "DNNLOWP's argument %s is %lld, and only %lld is supported", name,
                          (long long)value, (long long)modelled);
    }
    if (*step_string(step, "followed_by", ""))
        lowering_fail(step->lowering, STATUS_UNSUPPORTED,
                      "DNNLOWP's argument followed_by is not supported");
}

static Quantization checked(Step *step, const char *blob, float scale, int64_t zero_point)
{
    if (!isfinite(scale) || scale <= 0)
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "the scale of '%s' is %.9g, but must be positive and finite", blob,
                      (double)scale);
    else if (scale < ldexpf(1, -SCALE_EXPONENT_LIMIT) || scale > ldexpf(1, SCALE_EXPONENT_LIMIT))
        lowering_fail(step->lowering, STATUS_UNSUPPORTED,
                      "the scale of '%s' is %.9g, and only 2^-%d to 2^%d is supported", blob,
                      (double)scale, SCALE_EXPONENT_LIMIT, SCALE_EXPONENT_LIMIT);
    else if (zero_point < 0 || zero_point > MAX_CODE)
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "the zero point of '%s' is %lld, but must be from 0 to 255", blob,
                      (long long)zero_point);
    if (lowering_failed(step->lowering))
        return (Quantization){1, 0};
    return (Quantization){scale, (int32_t)zero_point};
}

static const char *name_at(const BlobNames *names, size_t index)
{
    return index < names->count ? names->items[index] : "";
}

Blob int8_operand(Step *step, size_t index)
{
    Blob blob = step_codes(step, index);
    Quantization usable =
        checked(step, name_at(&step->op->inputs, index), blob.scale, blob.zero_point);
    blob.scale = usable.scale;
    blob.zero_point = usable.zero_point;
    return blob;
}

Target int8_target(Step *step, Fused fused)
{
    if (step->engine == ENGINE_DNNLOWP) {
        check_dnnlowp_settings(step);
        if (!step_has(step, "Y_scale"))
            lowering_fail(step->lowering, STATUS_UNSUPPORTED,
                          "without Y_scale, DNNLOWP chooses a scale from the data at run time, "
                          "which is not supported");
    }
    float scale = step_real(step, "Y_scale", 1);
    Quantization y =
        checked(step, name_at(&step->op->outputs, 0), scale, step_int(step, "Y_zero_point", 0));
    if (fused == FUSED_RELU && step->engine == ENGINE_DNNLOWP)
        y = dnnlowp_quantization(0, y.scale * (float)(MAX_CODE - y.zero_point), MAX_CODE);
    return (Target){y.scale, y.zero_point, fused == FUSED_RELU ? y.zero_point : 0};
}

Target int8_fixed_target(Step *step, Fused fused, float scale, int32_t zero_point)
{
    if (step->engine == ENGINE_DNNLOWP) {
        check_dnnlowp_settings(step);
    } else {
        Target stated = int8_target(step, fused);
        if (stated.scale != scale || stated.zero_point != zero_point)
            lowering_fail(step->lowering, STATUS_BAD_INPUT,
                          "QNNPACK needs Y_scale %.9g and Y_zero_point %d here, not %.9g and %d",
                          (double)scale, zero_point, (double)stated.scale, stated.zero_point);
    }
    return (Target){scale, zero_point, fused == FUSED_RELU ? zero_point : 0};
}

void int8_define(Step *step, Value *codes, Target target)
{
    if (target.lowest_code > 0)
        codes = emit_clamp(step->lowering, codes, target.lowest_code - CODE_OFFSET, INT8_MAX);
    step_define(step, 0, (Blob){codes, true, target.scale, target.zero_point});
}

bool int8_expect_range(Step *step, const char *what, float value, int low, int high)
{
    if (!(value >= ldexpf(1, low) && value < ldexpf(1, high)))
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "%s is %.9g, but %s needs at least 2^%d and less than 2^%d", what,
                      (double)value, step->engine == ENGINE_DNNLOWP ? "DNNLOWP" : "QNNPACK", low,
                      high);
    return !lowering_failed(step->lowering);
}

void int8_check_order(Step *step)
{
    if (step->engine == ENGINE_QNNPACK && !step_is_channels_last(step))
        lowering_fail(step->lowering, STATUS_BAD_INPUT, "QNNPACK needs order NHWC, not NCHW");
}

Quantization dnnlowp_quantization(float low, float high, int32_t top)
{
    const float scale_of_empty_range = 0.1F, least_scale = 6.1e-5F;
    float scale = (float)(((double)high - low) / top);
    if (scale == 0)
        scale = scale_of_empty_range;
    if (scale < least_scale) {
        low = high == 0 ? -least_scale * (float)top : low * (least_scale / scale);
        scale = least_scale;
    }
    return (Quantization){scale, (int32_t)fmin(nearbyint(-low / (double)scale), top)};
}
