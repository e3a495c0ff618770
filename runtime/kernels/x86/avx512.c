/* AVX-512 F, BW, DQ, VL and VNNI. */
#include <immintrin.h>

#define TILE_LANES 16
#define TILE_ROWS 6
#define TILE_VECTORS 4

#include "runtime/kernels/dot_loops.h"
#include "runtime/kernels/elementwise.h"
#include "runtime/kernels/tiles.h"

static inline Vector mac_i8(Vector sum, Vector input, Vector weight)
{
    return (Vector)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)input, (__m512i)weight);
}

static inline Vector mac_i16(Vector sum, Vector input, Vector weight)
{
    return (Vector)_mm512_dpwssd_epi32((__m512i)sum, (__m512i)input, (__m512i)weight);
}

static inline Vector mac_fma(Vector sum, Vector input, Vector weight)
{
    return (Vector)_mm512_fmadd_ps((__m512)input, (__m512)weight, (__m512)sum);
}

static inline Floats round_to_fp16(Floats values)
{
    return _mm512_cvtph_ps(_mm512_maskz_cvtps_ph(0xFFFF, values, _MM_FROUND_TO_NEAREST_INT));
}

static inline Vector load_u16(const uint8_t *from)
{
    return (Vector)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)from));
}

static void gemm_i8(const Tile *tile, Sums *sums)
{
    gemm(tile, sums, mac_i8);
}

void kernels_install_avx512(Kernels *kernels)
{
    install_tiles(kernels);
    install_dot_loops(kernels);
    install_elementwise(kernels);
    kernels->gemm[MAC_I8] = tile_kernel(gemm_i8);
    kernels->i8_offset = 128;
}
