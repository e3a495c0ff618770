/* NEON with the dot-product instructions. It replaces only tile kernels: every aarch64 CPU has
 * NEON, so the compiler already uses it for the portable loops. */
#include <arm_neon.h>

#define TILE_LANES 4
#define TILE_ROWS 4
#define TILE_VECTORS 4

#include "runtime/kernels/tiles.h"

static inline Vector mac_i8(Vector sum, Vector input, Vector weight)
{
    return (Vector)vdotq_s32((int32x4_t)sum, (int8x16_t)input, (int8x16_t)weight);
}

static inline Vector mac_low_halves(Vector sum, Vector input, Vector weight)
{
    return (Vector)vmlal_s16((int32x4_t)sum, vmovn_s32((int32x4_t)input),
                             vmovn_s32((int32x4_t)weight));
}

/* No instruction sums pairs of 16-bit products. The rows of a tile share the narrowed weights. */
static inline Vector mac_i16(Vector sum, Vector input, Vector weight)
{
    return mac_low_halves(mac_low_halves(sum, input, weight), input >> 16, weight >> 16);
}

static inline Vector mac_fma(Vector sum, Vector input, Vector weight)
{
    return (Vector)vfmaq_f32((float32x4_t)sum, (float32x4_t)input, (float32x4_t)weight);
}

static inline Floats round_to_fp16(Floats values)
{
    return vcvt_f32_f16(vcvt_f16_f32(values));
}

static inline Vector load_u16(const uint8_t *from)
{
    return vmovl_u16(vreinterpret_u16_u8(vld1_u8(from)));
}

static void gemm_i8(const Tile *tile, Sums *sums)
{
    gemm(tile, sums, mac_i8);
}

/* A depthwise lane has one operand, so its high half would only add zero. */
static void depthwise_low_halves(const Tile *tile, Sums *sums)
{
    sum_tile(tile, sums, mac_low_halves, (Feed){load_u16, sizeof(Vector) / 2});
}

void kernels_install_neon(Kernels *kernels)
{
    install_tiles(kernels);
    kernels->gemm[MAC_I8] = tile_kernel(gemm_i8);
    kernels->depthwise[MAC_I16] = tile_kernel(depthwise_low_halves);
}
