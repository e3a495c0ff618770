/* AVX-512 F, BW, DQ and VL. */
#include <immintrin.h>

#define TILE_LANES 16
#define TILE_ROWS 6
#define TILE_VECTORS 4

#include "runtime/kernels/x86/tiles.h"

static inline Vector mac_i8(Vector sum, Vector input, Vector weight)
{
    const __m512i pairs = _mm512_maddubs_epi16((__m512i)input, (__m512i)weight);
    return sum + (Vector)_mm512_madd_epi16(pairs, _mm512_set1_epi16(1));
}

static inline Vector mac_i16(Vector sum, Vector input, Vector weight)
{
    return sum + (Vector)_mm512_madd_epi16((__m512i)input, (__m512i)weight);
}

static inline Vector mac_low_i16(Vector sum, Vector input, Vector weight)
{
    return mac_i16(sum, input, weight);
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

static inline Vector load_i8(const uint8_t *from)
{
    return (Vector)_mm512_cvtepi8_epi32(_mm_loadu_si128((const void *)from));
}

static inline Vector load_fp16(const uint8_t *from)
{
    return (Vector)_mm512_cvtph_ps(_mm256_loadu_si256((const void *)from));
}

static const Vector LANE_NUMBERS = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/* One shuffle, in place of an extension and a shift. */
static inline Vector load_bf16(const uint8_t *from)
{
    const __m512i halves = _mm512_castsi256_si512(_mm256_loadu_si256((const void *)from));
    return (Vector)_mm512_maskz_permutexvar_epi16(0xAAAAAAAA, (__m512i)(LANE_NUMBERS << 16),
                                                  halves);
}

static inline void store_bf16(uint8_t *to, Vector lanes)
{
    const Vector odd_halves = LANE_NUMBERS * 0x40004 + 0x30001;
    const __m512i halves = _mm512_permutexvar_epi16((__m512i)odd_halves, (__m512i)lanes);
    _mm256_storeu_si256((void *)to, _mm512_castsi512_si256(halves));
}

static inline void store_fp16(uint8_t *to, Vector lanes)
{
    _mm256_storeu_si256((void *)to,
                        _mm512_maskz_cvtps_ph(0xFFFF, (__m512)lanes, _MM_FROUND_TO_NEAREST_INT));
}

void kernels_install_avx512(Kernels *kernels)
{
    install_x86_tiles(kernels);
    kernels_install_avx512_maps(kernels);
}
