/* The elementwise kernels, as plain loops that the compiler vectorizes for the tier whose file
 * includes this. */
#pragma once

#include "base/elementary.h"
#include "runtime/kernels/copies.h"
#include "runtime/kernels/reductions.h"

/* Defines a Map whose element i is `result`, of a[i], b[i], c[i] and `setting`. */
#define DEFINE_MIXED_MAP(name, First, Other, To, result)                          \
    static void name(void *restrict to, const void *const from[MAX_MAP_OPERANDS], \
                     const Setting *given, Dim count)                             \
    {                                                                             \
        const Setting setting = *given;                                           \
        const First *a = from[0];                                                 \
        const Other *b = from[1], *c = from[2];                                   \
        (void)setting, (void)b, (void)c;                                          \
        for (Dim i = 0; i < count; i++)                                           \
            ((To *)to)[i] = (To)(result);                                         \
    }
#define DEFINE_MAP(name, From, To, result) DEFINE_MIXED_MAP(name, From, From, To, result)
#define DEFINE_I32_MAP(name, result) DEFINE_MAP(name, int32_t, int32_t, result)
#define DEFINE_F32_MAP(name, result) DEFINE_MAP(name, float, float, fp32_value(fp32_result(result)))

DEFINE_MAP(widen_i8, int8_t, int32_t, a[i])
DEFINE_MAP(widen_u8, uint8_t, int32_t, a[i])
DEFINE_MAP(widen_i16, int16_t, int32_t, a[i])
DEFINE_MAP(widen_u16, uint16_t, int32_t, a[i])
DEFINE_MAP(widen_fp8e4m3, uint8_t, float, fp8e4m3_value(a[i]))
DEFINE_MAP(widen_fp8e5m2, uint8_t, float, fp8e5m2_value(a[i]))
DEFINE_MAP(widen_fp16, uint16_t, float, fp16_value(a[i]))
DEFINE_MAP(widen_bf16, uint16_t, float, bf16_value(a[i]))

DEFINE_MAP(narrow_bool, int32_t, uint8_t, a[i] != 0)
DEFINE_MAP(narrow_i8, int32_t, uint8_t, a[i])
DEFINE_MAP(narrow_i16, int32_t, uint16_t, a[i])
DEFINE_I32_MAP(narrow_i32, a[i])
DEFINE_MAP(narrow_fp8e4m3, float, uint8_t, fp8e4m3_result(a[i]))
DEFINE_MAP(narrow_fp8e5m2, float, uint8_t, fp8e5m2_result(a[i]))
DEFINE_MAP(narrow_fp16, float, uint16_t, fp16_result(a[i]))
DEFINE_MAP(narrow_bf16, float, uint16_t, bf16_result(a[i]))
DEFINE_F32_MAP(narrow_fp32, a[i])

static inline int32_t arithmetic_shift(int32_t value, int32_t shift, bool rounds)
{
    return (value >> shift) + (rounds & (shift > 0) & value >> ((shift - 1) & 31));
}

static inline int32_t multiply(int32_t a, int32_t b, int32_t shift)
{
    return (int32_t)(shift ? shift_to_nearest((int64_t)a * b, shift) : (int64_t)a * b);
}

static inline int32_t negate(int32_t value, const Setting *setting)
{
    const int32_t zero_points = wrapping_add(setting->parameters[0], setting->parameters[1]);
    return clip(wrapping_sub(zero_points, value), setting->low, setting->high);
}

static inline int32_t look_up(int32_t value, const Setting *setting)
{
    if (setting->type == DTYPE_INT8)
        return ((const int8_t *)setting->table)[value - INT8_MIN];
    const int16_t *entry = (const int16_t *)setting->table + ((value - INT16_MIN) >> 7);
    return entry[0] * 128 + (entry[1] - entry[0]) * (value & 127);
}

/* `value` has lost its zero point. */
static inline int32_t rescale(int64_t value, int32_t multiplier, int32_t shift,
                              const Setting *setting)
{
    const int32_t nudge = (setting->rounds & (shift > 31)) << 30;
    const uint64_t product =
        (uint64_t)wrapping_product(value, multiplier) + (uint64_t)(value < 0 ? -nudge : nudge);
    const int32_t scaled = (int32_t)shift_to_nearest((int64_t)product, shift);
    return clip(wrapping_add(scaled, setting->parameters[1]), setting->low, setting->high);
}

/* Beyond 24 bits, an odd last bit stands for those below it, so that only narrowing rounds. */
static inline float integer_to_float(int32_t value, bool rounds)
{
    const int32_t odd = (value | ((value & 0xFF) + 0xFF)) & ~0xFF;
    return (float)(rounds | ((value > -(1 << 24)) & (value < 1 << 24)) ? value : odd);
}

/* A NaN gives `low`. */
static inline int32_t float_to_integer(float value, int32_t low, int32_t high)
{
    const float raised = value > (float)low ? value : (float)low;
    const int32_t whole = (int32_t)rintf(raised < 0x1p31F ? raised : 0);
    return raised >= (float)high ? high : whole;
}

DEFINE_I32_MAP(add_i32, wrapping_add(a[i], b[i]))
DEFINE_I32_MAP(sub_i32, wrapping_sub(a[i], b[i]))
DEFINE_I32_MAP(mul_i32, multiply(a[i], b[i], setting.parameters[0]))
DEFINE_I32_MAP(divide_i32, quotient(a[i], b[i]))
DEFINE_I32_MAP(maximum_i32, a[i] > b[i] ? a[i] : b[i])
DEFINE_I32_MAP(minimum_i32, a[i] < b[i] ? a[i] : b[i])
DEFINE_I32_MAP(and_i32, a[i] & b[i])
DEFINE_I32_MAP(or_i32, a[i] | b[i])
DEFINE_I32_MAP(xor_i32, a[i] ^ b[i])
DEFINE_I32_MAP(not_i32, ~a[i])
DEFINE_I32_MAP(logical_not_i32, !a[i])
DEFINE_I32_MAP(left_shift_i32, (uint32_t)a[i] << (b[i] & 31))
DEFINE_I32_MAP(right_shift_i32, (uint32_t)a[i] >> (b[i] & 31))
DEFINE_I32_MAP(arithmetic_shift_i32, arithmetic_shift(a[i], b[i] & 31, setting.rounds))
DEFINE_I32_MAP(table_i32, look_up(a[i], &setting))
DEFINE_I32_MAP(abs_i32, a[i] < 0 ? wrapping_sub(0, a[i]) : a[i])
DEFINE_I32_MAP(clz_i32, a[i] ? __builtin_clz((uint32_t)a[i]) : 32)
DEFINE_I32_MAP(negate_i32, negate(a[i], &setting))
DEFINE_I32_MAP(select_i32, (-a[i] & b[i]) | (~-a[i] & c[i]))
DEFINE_I32_MAP(equal_i32, a[i] == b[i])
DEFINE_I32_MAP(greater_i32, a[i] > b[i])
DEFINE_I32_MAP(greater_equal_i32, a[i] >= b[i])
DEFINE_I32_MAP(rescale_i32,
               rescale(wrapping_sub(a[i], setting.parameters[0]), b[i], c[i], &setting))
DEFINE_MAP(cast_i32, int32_t, float, integer_to_float(a[i], setting.rounds))

DEFINE_MAP(add_i64, uint64_t, uint64_t, a[i] + b[i])
DEFINE_MAP(sub_i64, uint64_t, uint64_t, a[i] - b[i])
DEFINE_MAP(mul_i64, int64_t, int64_t, wrapping_product(a[i], b[i]))
DEFINE_MAP(divide_i64, int64_t, int64_t, quotient(a[i], b[i]))
DEFINE_MIXED_MAP(rescale_i64, int64_t, int32_t, int32_t, rescale(a[i], b[i], c[i], &setting))

static float evaluate(Function function, float x, float y, DType type)
{
    const Precision precision = {DTYPES[type].fraction_bits, DTYPES[type].min_exponent};
    return float_for(type, elementary(function, x, y, precision));
}

DEFINE_F32_MAP(add_f32, a[i] + b[i])
DEFINE_F32_MAP(sub_f32, a[i] - b[i])
DEFINE_F32_MAP(mul_f32, a[i] * b[i])
DEFINE_F32_MAP(maximum_f32, float_max(a[i], b[i], setting.ignores_nan))
DEFINE_F32_MAP(minimum_f32, float_min(a[i], b[i], setting.ignores_nan))
DEFINE_F32_MAP(abs_f32, fabsf(a[i]))
DEFINE_F32_MAP(ceil_f32, ceilf(a[i]))
DEFINE_F32_MAP(floor_f32, floorf(a[i]))
DEFINE_F32_MAP(negate_f32, -a[i])
DEFINE_F32_MAP(reciprocal_f32, 1 / a[i])
DEFINE_F32_MAP(exp_f32, evaluate(FUNCTION_EXP, a[i], 0, setting.type))
DEFINE_F32_MAP(log_f32, evaluate(FUNCTION_LOG, a[i], 0, setting.type))
DEFINE_F32_MAP(sin_f32, evaluate(FUNCTION_SIN, a[i], 0, setting.type))
DEFINE_F32_MAP(cos_f32, evaluate(FUNCTION_COS, a[i], 0, setting.type))
DEFINE_F32_MAP(tanh_f32, evaluate(FUNCTION_TANH, a[i], 0, setting.type))
DEFINE_F32_MAP(erf_f32, evaluate(FUNCTION_ERF, a[i], 0, setting.type))
DEFINE_F32_MAP(sigmoid_f32, evaluate(FUNCTION_SIGMOID, a[i], 0, setting.type))
DEFINE_F32_MAP(rsqrt_f32, evaluate(FUNCTION_RSQRT, a[i], 0, setting.type))
DEFINE_F32_MAP(pow_f32,
               a[i] == 0 && b[i] == 0 ? NAN : evaluate(FUNCTION_POW, a[i], b[i], setting.type))
DEFINE_MAP(equal_f32, float, int32_t, a[i] == b[i])
DEFINE_MAP(greater_f32, float, int32_t, a[i] > b[i])
DEFINE_MAP(greater_equal_f32, float, int32_t, a[i] >= b[i])
DEFINE_MAP(cast_f32, float, int32_t, float_to_integer(a[i], setting.low, setting.high))

/* An integer that compares as the float does, so both zeros give 0. */
static inline int32_t float_order(int32_t bits, int32_t magnitude_mask)
{
    return bits & ~magnitude_mask ? -(bits & magnitude_mask) : bits;
}

/* A tie keeps the value in apply_max_s, and takes the bound in apply_min_s. */
static inline int32_t clamp_bits(int32_t bits, const Setting *clamp, int32_t mask, int32_t infinity)
{
    const int32_t raised =
        float_order(bits, mask) >= float_order(clamp->low, mask) ? bits : clamp->low;
    const int32_t result =
        float_order(raised, mask) < float_order(clamp->high, mask) ? raised : clamp->high;
    return (bits & mask) > infinity ? clamp->nan : result;
}

DEFINE_MAP(clamp_i8, int8_t, int8_t, clip(a[i], setting.low, setting.high))
DEFINE_MAP(clamp_i16, int16_t, int16_t, clip(a[i], setting.low, setting.high))
DEFINE_MAP(clamp_fp16, uint16_t, uint16_t, clamp_bits(a[i], &setting, INT16_MAX, FP16_INFINITY))
DEFINE_MAP(clamp_bf16, uint16_t, uint16_t, clamp_bits(a[i], &setting, INT16_MAX, BF16_INFINITY))
DEFINE_I32_MAP(clamp_fp32, clamp_bits(a[i], &setting, INT32_MAX, FP32_INFINITY))

/* clang-format off */
static const Maps MAPS = {
    .widen = {
        [DTYPE_BOOL] = widen_u8, [DTYPE_INT8] = widen_i8, [DTYPE_UINT8] = widen_u8,
        [DTYPE_INT16] = widen_i16, [DTYPE_UINT16] = widen_u16,
        [DTYPE_FP8E4M3] = widen_fp8e4m3, [DTYPE_FP8E5M2] = widen_fp8e5m2,
        [DTYPE_FP16] = widen_fp16, [DTYPE_BF16] = widen_bf16,
    },
    .narrow = {
        [DTYPE_BOOL] = narrow_bool, [DTYPE_INT8] = narrow_i8, [DTYPE_UINT8] = narrow_i8,
        [DTYPE_INT16] = narrow_i16, [DTYPE_UINT16] = narrow_i16, [DTYPE_INT32] = narrow_i32,
        [DTYPE_FP8E4M3] = narrow_fp8e4m3, [DTYPE_FP8E5M2] = narrow_fp8e5m2,
        [DTYPE_FP16] = narrow_fp16, [DTYPE_BF16] = narrow_bf16, [DTYPE_FP32] = narrow_fp32,
    },
    .i32 = {
        [OP_ADD] = add_i32, [OP_SUB] = sub_i32, [OP_MUL] = mul_i32, [OP_INTDIV] = divide_i32,
        [OP_MAXIMUM] = maximum_i32, [OP_MINIMUM] = minimum_i32,
        [OP_BITWISE_AND] = and_i32, [OP_BITWISE_OR] = or_i32, [OP_BITWISE_XOR] = xor_i32,
        [OP_LOGICAL_AND] = and_i32, [OP_LOGICAL_OR] = or_i32, [OP_LOGICAL_XOR] = xor_i32,
        [OP_BITWISE_NOT] = not_i32, [OP_LOGICAL_NOT] = logical_not_i32,
        [OP_LOGICAL_LEFT_SHIFT] = left_shift_i32, [OP_LOGICAL_RIGHT_SHIFT] = right_shift_i32,
        [OP_ARITHMETIC_RIGHT_SHIFT] = arithmetic_shift_i32, [OP_TABLE] = table_i32,
        [OP_ABS] = abs_i32, [OP_CLZ] = clz_i32, [OP_NEGATE] = negate_i32, [OP_SELECT] = select_i32,
        [OP_EQUAL] = equal_i32, [OP_GREATER] = greater_i32, [OP_GREATER_EQUAL] = greater_equal_i32,
        [OP_RESCALE] = rescale_i32, [OP_CAST] = cast_i32,
    },
    .i64 = {
        [OP_ADD] = add_i64, [OP_SUB] = sub_i64, [OP_MUL] = mul_i64, [OP_INTDIV] = divide_i64,
        [OP_RESCALE] = rescale_i64,
    },
    .f32 = {
        [OP_ADD] = add_f32, [OP_SUB] = sub_f32, [OP_MUL] = mul_f32, [OP_POW] = pow_f32,
        [OP_MAXIMUM] = maximum_f32, [OP_MINIMUM] = minimum_f32,
        [OP_ABS] = abs_f32, [OP_CEIL] = ceil_f32, [OP_FLOOR] = floor_f32, [OP_NEGATE] = negate_f32,
        [OP_RECIPROCAL] = reciprocal_f32, [OP_RSQRT] = rsqrt_f32,
        [OP_EXP] = exp_f32, [OP_LOG] = log_f32, [OP_SIN] = sin_f32, [OP_COS] = cos_f32,
        [OP_TANH] = tanh_f32, [OP_ERF] = erf_f32, [OP_SIGMOID] = sigmoid_f32,
        [OP_EQUAL] = equal_f32, [OP_GREATER] = greater_f32, [OP_GREATER_EQUAL] = greater_equal_f32,
        [OP_CAST] = cast_f32,
    },
    .clamp = {
        [DTYPE_INT8] = clamp_i8, [DTYPE_INT16] = clamp_i16,
        [DTYPE_FP16] = clamp_fp16, [DTYPE_BF16] = clamp_bf16, [DTYPE_FP32] = clamp_fp32,
    },
};
/* clang-format on */

static void install_elementwise(Kernels *kernels)
{
    kernels->maps = &MAPS;
    kernels->reduce = REDUCERS;
    install_copies(kernels);
}
