/* The kernels that avx2 and avx512 have beyond those of every tier, and their primitives. */
#pragma once

#include "runtime/kernels/dot_loops.h"
#include "runtime/kernels/tiles.h"

/* By vpmaddubsw. A pair of products saturates at 16 bits, and 2 x 255 x 64 is just below that. */
enum { I8_MAX_WEIGHT = 64 };
static inline Vector mac_i8(Vector sum, Vector input, Vector weight);

static inline Vector load_i8(const uint8_t *from); /* one to a lane, sign-extended */
static inline Vector load_fp16(const uint8_t *from);
static inline void store_fp16(uint8_t *to, Vector lanes);

static inline void store_fp16_sum(uint8_t *to, Vector sum, const uint8_t *bias)
{
    store_fp16(to, add_bias_f32((Vector)round_to_fp16((Floats)sum), load_fp16(bias)));
}

DEFINE_GEMM(gemm_i8, mac_i8, add_bias_i32)
DEFINE_DEPTHWISE(depthwise_i8, mac_low_i16, add_bias_i32, load_i8, 1, NULL)
DEFINE_DEPTHWISE(depthwise_from_fp16, mac_fma, add_bias_f32, load_fp16, 2, store_fp16_sum)
DEFINE_DEPTHWISE(depthwise_fma_from_bf16, mac_fma, add_bias_f32, load_bf16, 2, store_bf16_sum)

static void convert_fp16_vectors(void *restrict to, const void *restrict from, Dim count,
                                 int zero_point)
{
    Dim i = 0;
    for (; i + TILE_LANES <= count; i += TILE_LANES) {
        const Vector lanes = load_fp16((const uint8_t *)from + 2 * i);
        memcpy((float *)to + i, &lanes, sizeof lanes);
    }
    convert_fp16_f32((float *)to + i, (const uint16_t *)from + i, count - i, zero_point);
}

ALWAYS_INLINE void finish_vectors(const Sums *sums, const Destination *to, StoreShort *store)
{
    const Destination at = *to;
    for (int row = 0; row < at.row_count; row++)
        for (Dim column = 0; column < at.columns; column += TILE_LANES)
            store(at.output + at.rows[row] + 2 * column,
                  load_lanes((const uint8_t *)&sums->f32[row][column]),
                  (const uint8_t *)at.bias + 2 * column);
}

static void finish_fp16_vectors(const Sums *sums, const Destination *to)
{
    if (to->columns % TILE_LANES == 0)
        finish_vectors(sums, to, store_fp16_sum);
    else
        finish_fp16(sums, to);
}

static void finish_bf16_vectors(const Sums *sums, const Destination *to)
{
    if (to->columns % TILE_LANES == 0)
        finish_vectors(sums, to, store_bf16_sum);
    else
        finish_bf16(sums, to);
}

static void install_x86_tiles(Kernels *kernels)
{
    install_tiles(kernels);
    install_dot_loops(kernels);
    kernels->gemm[MAC_I8] = gemm_kernel(gemm_i8);
    kernels->i8_offset = 128;
    kernels->i8_max_weight = I8_MAX_WEIGHT;
    kernels->depthwise[MAC_I8] = depthwise_kernel(depthwise_i8, false);
    kernels->depthwise[MAC_FROM_FP16] = depthwise_kernel(depthwise_from_fp16, true);
    kernels->depthwise[MAC_FMA_FROM_BF16] = depthwise_kernel(depthwise_fma_from_bf16, true);
    kernels->convert[CONVERT_FP16_F32] = convert_fp16_vectors;
    kernels->finish[DTYPE_FP16] = finish_fp16_vectors;
    kernels->finish[DTYPE_BF16] = finish_bf16_vectors;
}
