/* AVX2 with FMA and F16C. There is no MAC_I8, because vpmaddubsw saturates. */
#include <immintrin.h>

#define TILE_LANES 8
#define TILE_ROWS 6
#define TILE_VECTORS 2

#include "runtime/kernels/dot_loops.h"
#include "runtime/kernels/elementwise.h"
#include "runtime/kernels/tiles.h"

static inline Vector mac_i16(Vector sum, Vector input, Vector weight)
{
    return sum + (Vector)_mm256_madd_epi16((__m256i)input, (__m256i)weight);
}

static inline Vector mac_fma(Vector sum, Vector input, Vector weight)
{
    return (Vector)_mm256_fmadd_ps((__m256)input, (__m256)weight, (__m256)sum);
}

static inline Floats round_to_fp16(Floats values)
{
    return _mm256_cvtph_ps(_mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}

static inline Vector load_u16(const uint8_t *from)
{
    return (Vector)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)from));
}

void kernels_install_avx2(Kernels *kernels)
{
    install_tiles(kernels);
    install_dot_loops(kernels);
    install_elementwise(kernels);
}
