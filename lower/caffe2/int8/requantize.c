#include "lower/caffe2/int8/requantize.h"

#include <math.h>

enum { MULTIPLIER_BITS = 31, MAX_SHIFT = 62 };

static FixedPoint fixed_point(double factor)
{
    int exponent = 0;
    (void)frexp(factor, &exponent);
    int shift = MULTIPLIER_BITS - exponent < MAX_SHIFT ? MULTIPLIER_BITS - exponent : MAX_SHIFT;
    return (FixedPoint){(int32_t)fmin(nearbyint(ldexp(factor, shift)), INT32_MAX), shift};
}

/* RESCALE requires an input of fewer bits than its shift. What is cut off here would have given
 * 2^28 or more, which saturates a code either way. */
static Value *emit_rescaled_sums(Lowering *lowering, Sums sums, double factor, DType type,
                                 int32_t zero_point)
{
    FixedPoint fixed = fixed_point(fmin(factor, 0x1p22));
    int64_t limit = (INT64_C(1) << (fixed.shift - 1)) - 1;
    if (sums.bound > limit)
        sums.value = emit_clamp(lowering, sums.value, (double)-limit, (double)limit);
    return emit_rescale(lowering, sums.value, type,
                        (Rescaling){fixed, .output_zero_point = zero_point});
}

int8_t stored_code(double code)
{
    return (int8_t)(fmin(fmax(code, 0), MAX_CODE) - CODE_OFFSET);
}

Value *emit_widened_codes(Lowering *lowering, Value *codes, int32_t zero_point, double factor)
{
    return emit_rescale(
        lowering, codes, DTYPE_INT32,
        (Rescaling){fixed_point(factor), .input_zero_point = zero_point - CODE_OFFSET});
}

Value *emit_rescaled_codes(Lowering *lowering, Sums sums, double factor, int32_t zero_point)
{
    return emit_rescaled_sums(lowering, sums, factor, DTYPE_INT8, zero_point - CODE_OFFSET);
}

Value *emit_dnnlowp_codes(Lowering *lowering, Value *sums, float factor, int32_t zero_point)
{
    Value *product =
        emit_with_scalar(lowering, OP_MUL, emit_cast(lowering, sums, DTYPE_FP32), factor);
    /* The CAST rounds and saturates, and the RESCALE adds the zero point and saturates again. */
    Sums rounded = {emit_cast(lowering, product, DTYPE_INT16), -INT16_MIN};
    return emit_rescaled_codes(lowering, rounded, 1, zero_point);
}

Value *emit_qnnpack_layer_codes(Lowering *lowering, Sums sums, float factor, int32_t zero_point)
{
    FixedPoint fixed = fixed_point(factor);
    Shape ones = *shape_of(sums.value);
    for (int axis = 0; axis < ones.rank; axis++)
        ones.dims[axis] = 1;
    /* MUL, because a RESCALE with this shift takes only half of INT32's range. */
    Value *multiplier =
        emit_reshape(lowering, emit_scalar(lowering, DTYPE_INT32, fixed.multiplier), &ones);
    Value *shift = emit_scalar(lowering, DTYPE_INT8, MULTIPLIER_BITS);
    sums.value = emit(lowering, OP_MUL, OPERANDS(sums.value, multiplier, shift), DTYPE_INT32, NULL);
    if (fixed.shift > MULTIPLIER_BITS) {
        /* With 1 taken from negative values, ties that go up go away from zero. */
        Value *sign = emit_with_scalar(lowering, OP_ARITHMETIC_RIGHT_SHIFT, sums.value, 31);
        sums.value = emit_binary(lowering, OP_ADD, sums.value, sign);
        sums.bound++;
    }
    return emit_rescaled_codes(lowering, sums, ldexp(1, MULTIPLIER_BITS - fixed.shift), zero_point);
}

Value *emit_qnnpack_average_codes(Lowering *lowering, Sums sums, float factor, int32_t zero_point)
{
    Sums magnitudes = {emit_unary(lowering, OP_ABS, sums.value), sums.bound};
    Value *rounded = emit_rescaled_sums(lowering, magnitudes, factor, DTYPE_INT32, 0);
    Value *sign = emit_clamp(lowering, sums.value, -1, 1);
    Sums averages = {emit_binary(lowering, OP_MUL, rounded, sign),
                     (int64_t)((double)sums.bound * factor) + 1};
    return emit_rescaled_codes(lowering, averages, 1, zero_point);
}
