/* The kernels around the tiles, as plain loops that the compiler vectorizes for the tier whose
 * file includes this. Sums that could overflow are unsigned, so that bad data only wraps. */
#pragma once

#include "runtime/kernels/floats.h"
#include "runtime/kernels/kernels.h"

/* Defines a Convert that gives `result` for each `element`. */
#define DEFINE_CONVERT(name, From, To, result)                                                \
    static void name(void *restrict to, const void *restrict from, Dim count, int zero_point) \
    {                                                                                         \
        (void)zero_point;                                                                     \
        for (Dim i = 0; i < count; i++) {                                                     \
            const From element = ((const From *)from)[i];                                     \
            ((To *)to)[i] = (To)(result);                                                     \
        }                                                                                     \
    }

DEFINE_CONVERT(convert_i8_i8, int8_t, uint8_t, element - zero_point)
DEFINE_CONVERT(convert_i8_i16, int8_t, int16_t, element - zero_point)
DEFINE_CONVERT(convert_i16_i16, int16_t, int16_t, element)
DEFINE_CONVERT(convert_i16_low, int16_t, int16_t, element & 0xFF)
DEFINE_CONVERT(convert_i16_high, int16_t, int16_t, element >> 8)
DEFINE_CONVERT(convert_fp8e4m3_f32, uint8_t, float, fp8e4m3_value(element))
DEFINE_CONVERT(convert_fp8e5m2_f32, uint8_t, float, fp8e5m2_value(element))
DEFINE_CONVERT(convert_fp16_f32, uint16_t, float, fp16_value(element))
DEFINE_CONVERT(convert_bf16_f32, uint16_t, float, bf16_value(element))
DEFINE_CONVERT(convert_f32_f32, float, float, element)

/* Defines a Finish that stores `result` for each `sum` and its `bias`. */
#define DEFINE_FINISH(name, field, Sum, Bits, result)           \
    static void name(const Sums *sums, const Destination *to)   \
    {                                                           \
        const int columns = to->columns;                        \
        const Bits *biases = to->bias;                          \
        for (int row = 0; row < to->row_count; row++) {         \
            void *restrict output = to->output + to->rows[row]; \
            for (int column = 0; column < columns; column++) {  \
                const Sum sum = (Sum)sums->field[row][column];  \
                const Bits bias = biases[column];               \
                ((Bits *)output)[column] = (Bits)(result);      \
            }                                                   \
        }                                                       \
    }

DEFINE_FINISH(finish_i32, i32, uint32_t, uint32_t, sum + bias)
DEFINE_FINISH(finish_i48, i64, uint64_t, uint64_t, (int64_t)((sum + bias) << 16) >> 16)
DEFINE_FINISH(finish_fp16, f32, float, uint16_t,
              fp16_result(fp16_value(fp16_result(sum)) + fp16_value(bias)))
DEFINE_FINISH(finish_bf16, f32, float, uint16_t,
              bf16_result(bf16_value(bf16_result(sum)) + bf16_value(bias)))
DEFINE_FINISH(finish_fp32, f32, float, float, fp32_value(fp32_result(sum + bias)))

static void carry_i32(Sums *restrict totals, const Sums *restrict sums, Carry carry)
{
    for (int row = 0; row < carry.rows; row++) {
        for (int column = 0; column < carry.columns; column++) {
            const uint64_t total = carry.is_first ? 0 : (uint64_t)totals->i64[row][column];
            totals->i64[row][column] =
                (int64_t)(total + ((uint64_t)sums->i32[row][column] << carry.shift));
        }
    }
}

static void subtract_i32(uint32_t *restrict totals, const uint32_t *restrict values,
                         uint32_t factor, Dim count)
{
    for (Dim i = 0; i < count; i++)
        totals[i] -= values[i] * factor;
}

/* A product has 16 significant bits, so only its exponent can make it inexact. Magnitudes from
 * 2^-63 up to 2^63 give normal numbers. */
static bool moderate_bf16(const uint16_t *values, Dim count)
{
    enum { SMALLEST = (127 - 63) << 7, TOO_LARGE = (127 + 63) << 7 };
    uint16_t least = UINT16_MAX, greatest = 0;
    for (Dim i = 0; i < count; i++) {
        const uint16_t code = values[i] & 0x7FFF, before = (uint16_t)(code - 1); /* 0 wraps */
        least = before < least ? before : least;
        greatest = code > greatest ? code : greatest;
    }
    return least >= SMALLEST - 1 && greatest < TOO_LARGE;
}

static bool within_i8(const int8_t *values, Dim count, int low, int high)
{
    int8_t least = INT8_MAX, greatest = INT8_MIN;
    for (Dim i = 0; i < count; i++) {
        least = (int8_t)(values[i] < least ? values[i] : least);
        greatest = (int8_t)(values[i] > greatest ? values[i] : greatest);
    }
    return least >= low && greatest <= high;
}

static bool fp16_values(const float *values, Dim count)
{
    uint32_t changed = 0;
    for (Dim i = 0; i < count; i++)
        changed |= fp32_bits(values[i]) ^ fp32_bits(fp16_value(fp16_result(values[i])));
    return !changed;
}

static void install_dot_loops(Kernels *kernels)
{
    kernels->convert[CONVERT_I8_I8] = convert_i8_i8;
    kernels->convert[CONVERT_I8_I16] = convert_i8_i16;
    kernels->convert[CONVERT_I16_I16] = convert_i16_i16;
    kernels->convert[CONVERT_I16_LOW] = convert_i16_low;
    kernels->convert[CONVERT_I16_HIGH] = convert_i16_high;
    kernels->convert[CONVERT_FP8E4M3_F32] = convert_fp8e4m3_f32;
    kernels->convert[CONVERT_FP8E5M2_F32] = convert_fp8e5m2_f32;
    kernels->convert[CONVERT_FP16_F32] = convert_fp16_f32;
    kernels->convert[CONVERT_BF16_F32] = convert_bf16_f32;
    kernels->convert[CONVERT_F32_F32] = convert_f32_f32;
    kernels->finish[DTYPE_INT32] = finish_i32;
    kernels->finish[DTYPE_INT48] = finish_i48;
    kernels->finish[DTYPE_FP16] = finish_fp16;
    kernels->finish[DTYPE_BF16] = finish_bf16;
    kernels->finish[DTYPE_FP32] = finish_fp32;
    kernels->carry_i32 = carry_i32;
    kernels->subtract_i32 = subtract_i32;
    kernels->moderate_bf16 = moderate_bf16;
    kernels->within_i8 = within_i8;
    kernels->fp16_values = fp16_values;
}
