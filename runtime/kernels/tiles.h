/* The tile kernels that every tier has. A tier's file sets the sizes of tile_loops.h, includes
 * this, and defines the vector primitives. */
#pragma once

#include "runtime/kernels/tile_loops.h"

/* The primitives. */
static inline Vector mac_i16(Vector sum, Vector input, Vector weight);
static inline Vector mac_low_i16(Vector sum, Vector input, Vector weight); /* high weights are 0 */
static inline Vector mac_fma(Vector sum, Vector input, Vector weight);
static inline Floats round_to_fp16(Floats values);
static inline Vector load_u16(const uint8_t *from); /* one to a lane, zero-extended */
static inline Vector load_bf16(const uint8_t *from);
static inline void store_bf16(uint8_t *to, Vector lanes); /* the high halves */

static inline Vector mac_f32(Vector sum, Vector input, Vector weight)
{
    return (Vector)((Floats)sum + (Floats)input * (Floats)weight);
}

static inline Vector mac_f16(Vector sum, Vector input, Vector weight)
{
    return (Vector)round_to_fp16((Floats)sum + round_to_fp16((Floats)input * (Floats)weight));
}

/* In the high halves. The low half of a NaN must be zero. */
static inline Vector round_to_bf16(Vector values)
{
    return (values + 0x7FFF + (values >> 16 & 1)) & 0xFFFF0000;
}

/* A NaN sum is canonical or has the payload of a BF16 operand. */
static inline void store_bf16_sum(uint8_t *to, Vector sum, const uint8_t *bias)
{
    store_bf16(to, round_to_bf16(add_bias_f32(round_to_bf16(sum), load_bf16(bias))));
}

DEFINE_GEMM(gemm_i16, mac_i16, add_bias_i32)
DEFINE_GEMM(gemm_f16, mac_f16, add_bias_f32)
DEFINE_GEMM(gemm_f32, mac_f32, add_bias_f32)
DEFINE_GEMM(gemm_fma, mac_fma, add_bias_f32)
DEFINE_DEPTHWISE(depthwise_i16, mac_low_i16, add_bias_i32, load_u16, 2, NULL)
DEFINE_DEPTHWISE(depthwise_f16, mac_f16, add_bias_f32, load_lanes, 4, NULL)
DEFINE_DEPTHWISE(depthwise_f32, mac_f32, add_bias_f32, load_lanes, 4, NULL)
DEFINE_DEPTHWISE(depthwise_from_bf16, mac_f32, add_bias_f32, load_bf16, 2, store_bf16_sum)

static void install_tiles(Kernels *kernels)
{
    kernels->gemm[MAC_I16] = gemm_kernel(gemm_i16);
    kernels->gemm[MAC_F16] = gemm_kernel(gemm_f16);
    kernels->gemm[MAC_F32] = gemm_kernel(gemm_f32);
    kernels->gemm[MAC_FMA] = gemm_kernel(gemm_fma);
    kernels->depthwise[MAC_I16] = depthwise_kernel(depthwise_i16, false);
    kernels->depthwise[MAC_F16] = depthwise_kernel(depthwise_f16, false);
    kernels->depthwise[MAC_F32] = depthwise_kernel(depthwise_f32, false);
    kernels->depthwise[MAC_FROM_BF16] = depthwise_kernel(depthwise_from_bf16, true);
}
