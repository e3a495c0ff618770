/* The elementwise, copy and reduction kernels for AVX2. */
#include <immintrin.h>

#define MAP_LANES 8

#include "runtime/kernels/x86/transposes.h"
#include "runtime/kernels/x86/vector_maps.h"

static inline Floats from_fp16(Halves halves)
{
    return _mm256_cvtph_ps((__m128i)halves);
}

static inline Halves to_fp16(Floats values)
{
    return (Halves)_mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT);
}

static inline Pairs multiply_low_words(Pairs a, Pairs b)
{
    return (Pairs)_mm256_mul_epi32((__m256i)a, (__m256i)b);
}

static inline Words clip_words(Words words, int32_t low, int32_t high)
{
    const __m256i raised = _mm256_max_epi32((__m256i)words, _mm256_set1_epi32(low));
    return (Words)_mm256_min_epi32(raised, _mm256_set1_epi32(high));
}

INLINE Words load_parts(const uint8_t *first, Dim pitch)
{
    return (Words)_mm256_loadu2_m128i((const void *)(first + pitch), (const void *)first);
}

INLINE Words interleave_parts(Words a, Words b, int half, Dim size)
{
    const __m256i x = (__m256i)a, y = (__m256i)b;
    switch (size) {
    case 1: return (Words)(half ? _mm256_unpackhi_epi8(x, y) : _mm256_unpacklo_epi8(x, y));
    case 2: return (Words)(half ? _mm256_unpackhi_epi16(x, y) : _mm256_unpacklo_epi16(x, y));
    default: return (Words)(half ? _mm256_unpackhi_epi32(x, y) : _mm256_unpacklo_epi32(x, y));
    }
}

INLINE void stream_words(void *to, Words words)
{
    _mm256_stream_si256(to, (__m256i)words);
}

void kernels_install_avx2_maps(Kernels *kernels)
{
    install_elementwise(kernels);
    install_transposes(kernels);
}
