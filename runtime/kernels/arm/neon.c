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

static inline Vector mac_low_i16(Vector sum, Vector input, Vector weight)
{
    return (Vector)vmlal_s16((int32x4_t)sum, vmovn_s32((int32x4_t)input),
                             vmovn_s32((int32x4_t)weight));
}

/* No instruction sums pairs of 16-bit products. The rows of a tile share the narrowed weights. */
static inline Vector mac_i16(Vector sum, Vector input, Vector weight)
{
    return mac_low_i16(mac_low_i16(sum, input, weight), input >> 16, weight >> 16);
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

static inline Vector load_bf16(const uint8_t *from)
{
    return load_u16(from) << 16;
}

static inline void store_bf16(uint8_t *to, Vector lanes)
{
    vst1_u8(to, vreinterpret_u8_u16(vshrn_n_u32(lanes, 16)));
}

DEFINE_GEMM(gemm_i8, mac_i8, add_bias_i32)

void kernels_install_neon(Kernels *kernels)
{
    install_tiles(kernels);
    kernels->gemm[MAC_I8] = gemm_kernel(gemm_i8);
    kernels->i8_max_weight = 128;
}
