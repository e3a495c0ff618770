/* What the avx512 tier gains on a CPU with VNNI. */
#include <immintrin.h>

#define TILE_LANES 16
#define TILE_ROWS 6
#define TILE_VECTORS 4

#include "runtime/kernels/tile_loops.h"

static inline Vector mac_i8(Vector sum, Vector input, Vector weight)
{
    return (Vector)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)input, (__m512i)weight);
}

static inline Vector mac_i16(Vector sum, Vector input, Vector weight)
{
    return (Vector)_mm512_dpwssd_epi32((__m512i)sum, (__m512i)input, (__m512i)weight);
}

static inline Vector load_i8(const uint8_t *from)
{
    return (Vector)_mm512_cvtepi8_epi32(_mm_loadu_si128((const void *)from));
}

DEFINE_GEMM(gemm_i8, mac_i8, add_bias_i32)
DEFINE_GEMM(gemm_i16, mac_i16, add_bias_i32)
DEFINE_DEPTHWISE(depthwise_i8, mac_i16, add_bias_i32, load_i8, 1, NULL)

void kernels_install_vnni(Kernels *kernels)
{
    kernels->gemm[MAC_I8] = gemm_kernel(gemm_i8);
    kernels->gemm[MAC_I16] = gemm_kernel(gemm_i16);
    kernels->depthwise[MAC_I8] = depthwise_kernel(depthwise_i8, false);
    kernels->i8_max_weight = 128;
}
