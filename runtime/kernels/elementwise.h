/* The elementwise kernels, for the tier whose file includes this. */
#pragma once

#include "runtime/kernels/copies.h"
#include "runtime/kernels/folds.h"
#include "runtime/kernels/functions.h"
#include "runtime/kernels/reductions.h"

/* The including file defines these, with its own instructions. */
static Map widen_fp16, narrow_fp16, round_fp16, rescale_i32;

DEFINE_MAP(widen_i8, int8_t, int32_t, a[i])
DEFINE_MAP(widen_u8, uint8_t, int32_t, a[i])
DEFINE_MAP(widen_i16, int16_t, int32_t, a[i])
DEFINE_MAP(widen_u16, uint16_t, int32_t, a[i])
DEFINE_MAP(widen_fp8e4m3, uint8_t, uint32_t, fp32_result(fp8e4m3_value(a[i])))
DEFINE_MAP(widen_fp8e5m2, uint8_t, uint32_t, fp32_result(fp8e5m2_value(a[i])))
DEFINE_MAP(widen_bf16, uint16_t, uint32_t, fp32_result(bf16_value(a[i])))

DEFINE_MAP(narrow_bool, int32_t, uint8_t, a[i] != 0)
DEFINE_MAP(narrow_i8, int32_t, uint8_t, a[i])
DEFINE_MAP(narrow_i16, int32_t, uint16_t, a[i])
DEFINE_I32_MAP(narrow_i32, a[i])
DEFINE_MAP(narrow_fp8e4m3, float, uint8_t, fp8e4m3_result(a[i]))
DEFINE_MAP(narrow_fp8e5m2, float, uint8_t, fp8e5m2_result(a[i]))
DEFINE_MAP(narrow_bf16, float, uint16_t, bf16_result(a[i]))
DEFINE_F32_MAP(narrow_fp32, a[i])

DEFINE_MAP(round_bf16, float, float, rounded(DTYPE_BF16, a[i]))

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

static inline int32_t interpolate(int32_t value, const Setting *setting)
{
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
DEFINE_I32_MAP(table_i32, interpolate(a[i], &setting))
DEFINE_I32_MAP(abs_i32, a[i] < 0 ? wrapping_sub(0, a[i]) : a[i])
DEFINE_I32_MAP(clz_i32, a[i] ? __builtin_clz((uint32_t)a[i]) : 32)
DEFINE_I32_MAP(negate_i32, negate(a[i], &setting))
DEFINE_I32_MAP(select_i32, (-a[i] & b[i]) | (~-a[i] & c[i]))
DEFINE_I32_MAP(equal_i32, a[i] == b[i])
DEFINE_I32_MAP(greater_i32, a[i] > b[i])
DEFINE_I32_MAP(greater_equal_i32, a[i] >= b[i])
DEFINE_MAP(cast_i32, int32_t, float, integer_to_float(a[i], setting.rounds))

DEFINE_MAP(add_i64, uint64_t, uint64_t, a[i] + b[i])
DEFINE_MAP(sub_i64, uint64_t, uint64_t, a[i] - b[i])
DEFINE_MAP(mul_i64, int64_t, int64_t, wrapping_product(a[i], b[i]))
DEFINE_MAP(divide_i64, int64_t, int64_t, quotient(a[i], b[i]))
DEFINE_MIXED_MAP(rescale_i64, int64_t, int32_t, int32_t, rescale(a[i], b[i], c[i], &setting))

/* A tie keeps the value in apply_max_s, and takes the bound in apply_min_s. */
static inline float clamp(float value, const Setting *setting)
{
    const float low = fp32_value((uint32_t)setting->low),
                high = fp32_value((uint32_t)setting->high);
    const float raised = low > value ? low : value;
    const float result = raised < high ? raised : high;
    return isnan(value) ? fp32_value((uint32_t)setting->nan) : result;
}

DEFINE_MAP(clamp_f32, float, float, clamp(a[i], &setting))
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
DEFINE_MAP(equal_f32, float, int32_t, a[i] == b[i])
DEFINE_MAP(greater_f32, float, int32_t, a[i] > b[i])
DEFINE_MAP(greater_equal_f32, float, int32_t, a[i] >= b[i])
DEFINE_MAP(cast_f32, float, int32_t, float_to_integer(a[i], setting.low, setting.high))

/* Adding 1.5 x 2^23 leaves no fraction, and puts the whole part in the low bits. */
static inline int32_t clip_and_round(float value, const Setting *ramp)
{
    const float low = (float)ramp->low, high = (float)ramp->high;
    const float raised = value > low ? value : low;
    return (int32_t)(fp32_bits((raised < high ? raised : high) + 0x1.8p23F) - fp32_bits(0x1.8p23F));
}

static inline int32_t shift_and_clip(int32_t value, const Setting *ramp)
{
    const int32_t halves = value >> (ramp->shift - 1);
    return clip(halves - (halves >> 1), ramp->low, ramp->high);
}

/* Stays in bytes, of which a vector holds four times as many. */
static inline uint8_t ramp_byte(int8_t value, const Setting *ramp)
{
    const int8_t low = (int8_t)clip(ramp->low, INT8_MIN, INT8_MAX);
    const int8_t high = (int8_t)clip(ramp->high, INT8_MIN, INT8_MAX);
    const int32_t beyond = wrapping_sub(clip(low, ramp->low, ramp->high), low);
    const int8_t raised = (int8_t)(value < low ? low : value);
    return (uint8_t)((raised > high ? high : raised) + (uint8_t)wrapping_add(ramp->offset, beyond));
}

#define DEFINE_WIDE_RAMP(source, From, clipped)                  \
    DEFINE_MIXED_MAP(ramp_##source##_i32, From, float, uint32_t, \
                     (uint32_t)(clipped) * (uint32_t)setting.factor + (uint32_t)setting.offset)
#define DEFINE_RAMPS(source, From, clipped)                    \
    DEFINE_WIDE_RAMP(source, From, clipped)                    \
    DEFINE_MIXED_MAP(ramp_##source##_i8, From, float, uint8_t, \
                     wrapping_add(clipped, setting.offset))

DEFINE_MAP(ramp_i8_i8, int8_t, uint8_t, ramp_byte(a[i], &setting))
DEFINE_WIDE_RAMP(i8, int8_t, clip(a[i], setting.low, setting.high))
DEFINE_RAMPS(i32, int32_t, clip(a[i], setting.low, setting.high))
DEFINE_RAMPS(shifted, int32_t, shift_and_clip(a[i], &setting))
DEFINE_RAMPS(f32, float, clip_and_round(a[i], &setting))
DEFINE_RAMPS(product, int32_t, clip_and_round((float)a[i] * b[i], &setting))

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
    .round = {[DTYPE_FP16] = round_fp16, [DTYPE_BF16] = round_bf16},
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
        [OP_CAST] = cast_f32, [OP_CLAMP] = clamp_f32,
    },
    .ramp_i32 = {ramp_i8_i32, ramp_i32_i32, ramp_shifted_i32, ramp_f32_i32, ramp_product_i32},
    .ramp_i8 = {ramp_i8_i8, ramp_i32_i8, ramp_shifted_i8, ramp_f32_i8, ramp_product_i8},
};
/* clang-format on */

static void install_elementwise(Kernels *kernels)
{
    kernels->maps = &MAPS;
    kernels->reduce = REDUCERS;
    kernels->fold = FOLDS;
    install_copies(kernels);
}
