/* The elementwise, copy and reduction kernels for AVX-512. */
#include <immintrin.h>

#define MAP_LANES 16

#include "runtime/kernels/x86/transposes.h"
#include "runtime/kernels/x86/vector_maps.h"

static inline Floats from_fp16(Halves halves)
{
    return _mm512_cvtph_ps((__m256i)halves);
}

static inline Halves to_fp16(Floats values)
{
    return (Halves)_mm512_maskz_cvtps_ph(0xFFFF, values, _MM_FROUND_TO_NEAREST_INT);
}

static inline Pairs multiply_low_words(Pairs a, Pairs b)
{
    return (Pairs)_mm512_mul_epi32((__m512i)a, (__m512i)b);
}

static inline Words clip_words(Words words, int32_t low, int32_t high)
{
    const __m512i raised = _mm512_max_epi32((__m512i)words, _mm512_set1_epi32(low));
    return (Words)_mm512_min_epi32(raised, _mm512_set1_epi32(high));
}

INLINE Words load_parts(const uint8_t *first, Dim pitch)
{
    __m512i parts = _mm512_castsi128_si512(_mm_loadu_si128((const void *)first));
    parts = _mm512_inserti32x4(parts, _mm_loadu_si128((const void *)(first + pitch)), 1);
    parts = _mm512_inserti32x4(parts, _mm_loadu_si128((const void *)(first + 2 * pitch)), 2);
    return (Words)_mm512_inserti32x4(parts, _mm_loadu_si128((const void *)(first + 3 * pitch)), 3);
}

INLINE Words interleave_parts(Words a, Words b, int half, Dim size)
{
    const __m512i x = (__m512i)a, y = (__m512i)b;
    switch (size) {
    case 1: return (Words)(half ? _mm512_unpackhi_epi8(x, y) : _mm512_unpacklo_epi8(x, y));
    case 2: return (Words)(half ? _mm512_unpackhi_epi16(x, y) : _mm512_unpacklo_epi16(x, y));
    default: return (Words)(half ? _mm512_unpackhi_epi32(x, y) : _mm512_unpacklo_epi32(x, y));
    }
}

INLINE void stream_words(void *to, Words words)
{
    _mm512_stream_si512(to, (__m512i)words);
}

void kernels_install_avx512_maps(Kernels *kernels)
{
    install_elementwise(kernels);
    install_transposes(kernels);
}
