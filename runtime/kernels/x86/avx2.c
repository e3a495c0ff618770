/* AVX2 with FMA and F16C. */
#include <immintrin.h>

#define TILE_LANES 8
#define TILE_ROWS 6
#define TILE_VECTORS 2

#include "runtime/kernels/join.h"
#include "runtime/kernels/x86/tiles.h"

static inline Vector mac_i8(Vector sum, Vector input, Vector weight)
{
    const __m256i pairs = _mm256_maddubs_epi16((__m256i)input, (__m256i)weight);
    return sum + (Vector)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
}

static inline Vector mac_i16(Vector sum, Vector input, Vector weight)
{
    return sum + (Vector)_mm256_madd_epi16((__m256i)input, (__m256i)weight);
}

static inline Vector mac_low_i16(Vector sum, Vector input, Vector weight)
{
    return mac_i16(sum, input, weight);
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

static inline Vector load_i8(const uint8_t *from)
{
    return (Vector)_mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)from));
}

static inline Vector load_fp16(const uint8_t *from)
{
    return (Vector)_mm256_cvtph_ps(_mm_loadu_si128((const void *)from));
}

/* One shuffle, in place of an extension and a shift. A negative index gives a zero. */
static inline Vector load_bf16(const uint8_t *from)
{
    const __m256i twice = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)from));
    const Vector indexes = (Vector){0, 1, 2, 3, 4, 5, 6, 7} * 0x02020000 + 0x0100FFFF;
    return (Vector)_mm256_shuffle_epi8(twice, (__m256i)indexes);
}

static inline void store_bf16(uint8_t *to, Vector lanes)
{
    const __m256i all = (__m256i)(lanes >> 16);
    _mm_storeu_si128((void *)to, _mm_packus_epi32(_mm256_castsi256_si128(all),
                                                  _mm256_extracti128_si256(all, 1)));
}

static inline void store_fp16(uint8_t *to, Vector lanes)
{
    _mm_storeu_si128((void *)to, _mm256_cvtps_ph((__m256)lanes, _MM_FROUND_TO_NEAREST_INT));
}

void kernels_install_avx2(Kernels *kernels)
{
    install_x86_tiles(kernels);
    kernels_install_avx2_maps(kernels);
    kernels->join_weights = join_weights;
}
