/* The scales and zero points of an Int8 operator, and what its engine demands of them. */
#pragma once

#include "lower/caffe2/step.h"

enum { CODE_COUNT = 256, MAX_CODE = 255 };

/* A code c stands for scale * (c - zero_point). */
typedef struct {
    float scale;
    int32_t zero_point;
} Quantization;

/* What an operator's result is to be. */
typedef struct {
    float scale;
    int32_t zero_point;
    int32_t lowest_code; /* above 0 only under a fused Relu */
} Target;

typedef enum { FUSED_NOTHING, FUSED_RELU } Fused;

/* step_codes, with a usable scale and zero point even after a failure. */
Blob int8_operand(Step *step, size_t index);

/* From `Y_scale` and `Y_zero_point`. Usable even after a failure. */
Target int8_target(Step *step, Fused fused);

/* The same for an operator whose result has these parameters whatever its arguments say. */
Target int8_fixed_target(Step *step, Fused fused, float scale, int32_t zero_point);

/* Defines the first result, raised to the target's lowest code. */
void int8_define(Step *step, Value *codes, Target target);

/* Fails unless 2^low <= value < 2^high. False after any failure. */
bool int8_expect_range(Step *step, const char *what, float value, int low, int high);

/* Fails if the engine is QNNPACK and `order` is not NHWC. */
void int8_check_order(Step *step);

/* What DNNLOWP chooses for reals from `low` to `high`, which include 0, and codes up to `top`. */
Quantization dnnlowp_quantization(float low, float high, int32_t top);
