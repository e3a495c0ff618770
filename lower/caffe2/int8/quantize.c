/* From floats to codes and back. Both are exact in the integer mode too. */
#include <math.h>

#include "lower/caffe2/int8/staircase.h"
#include "lower/caffe2/operators.h"

static double qnnpack_code(const Staircase *stairs, float value)
{
    return (double)nearbyintf(value / stairs->divisor) + stairs->zero_point;
}

void caffe2_int8_quantize(Step *step)
{
    Lowering *lowering = step->lowering;
    Value *x = step_float(step, 0);
    Target y = int8_target(step, FUSED_NOTHING);
    Staircase stairs = {staircase_fused, 1 / y.scale, y.scale, y.zero_point};
    if (step->engine == ENGINE_DNNLOWP) {
        /* NaN gives 255. */
        Value *is_number = emit_binary(lowering, OP_EQUAL, x, x);
        x = emit_select(lowering, is_number, x, emit_scalar(lowering, DTYPE_FP32, INFINITY));
    } else {
        /* NaN gives 0, and so does a code past INT32, which is saturated after it overflows. */
        stairs.code = qnnpack_code;
        Value *overflow = emit_scalar(lowering, DTYPE_FP32, staircase_threshold(&stairs, 0x1p31));
        Value *fits = emit_binary(lowering, OP_GREATER, overflow, x);
        x = emit_select(lowering, fits, x, emit_scalar(lowering, DTYPE_FP32, -INFINITY));
    }
    Value *codes = emit_staircases(lowering, x, &stairs, 1, NULL);
    int8_define(step, emit_reshape(lowering, codes, shape_of(step_float(step, 0))), y);
}

void caffe2_int8_dequantize(Step *step)
{
    Lowering *lowering = step->lowering;
    Blob x = int8_operand(step, 0);
    Value *steps = emit_with_scalar(lowering, OP_SUB, emit_cast(lowering, x.value, DTYPE_FP32),
                                    x.zero_point - CODE_OFFSET);
    step_define_float(step, emit_with_scalar(lowering, OP_MUL, steps, x.scale));
}
