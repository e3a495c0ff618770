/* The elementwise kernels that a compiler does not vectorize well on its own. The including file
 * gives MAP_LANES and four primitives. */
#pragma once

#include "runtime/kernels/elementwise.h"

enum { VECTOR_BYTES = MAP_LANES * LANE_BYTES };

typedef float Floats __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t Words __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t SignedWords __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t Pairs __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t SignedPairs __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t Halves __attribute__((vector_size(VECTOR_BYTES / 2)));

static inline Floats from_fp16(Halves halves);
static inline Halves to_fp16(Floats values);
static inline Pairs multiply_low_words(Pairs a, Pairs b);               /* as signed numbers */
static inline Words clip_words(Words words, int32_t low, int32_t high); /* likewise */

/* Computes the vector that starts at element `at` of the operands. */
typedef void VectorMap(void *to, const void *const *from, Dim at, const Setting *setting);

/* A last vector that is not full goes through padded copies. */
static inline __attribute__((always_inline)) void map_vectors(VectorMap *map, uint8_t *to,
                                                              Dim to_size, const void *const *given,
                                                              Dim from_size, int operand_count,
                                                              Setting setting, Dim count)
{
    const void *from[MAX_MAP_OPERANDS] = {given[0], given[1], given[2]};
    Dim at = 0;
    for (; at + MAP_LANES <= count; at += MAP_LANES)
        map(to + at * to_size, from, at, &setting);
    if (at == count)
        return;
    Words padded[MAX_MAP_OPERANDS] = {0}, result;
    for (int i = 0; i < operand_count; i++)
        from[i] = memcpy(&padded[i], (const uint8_t *)from[i] + at * from_size,
                         (size_t)((count - at) * from_size));
    map(&result, from, 0, &setting);
    memcpy(to + at * to_size, &result, (size_t)((count - at) * to_size));
}

#define DEFINE_VECTOR_MAP(name, From, To, operand_count)                                        \
    static void name(void *restrict to, const void *const from[MAX_MAP_OPERANDS],               \
                     const Setting *setting, Dim count)                                         \
    {                                                                                           \
        map_vectors(name##_vector, to, sizeof(To), from, sizeof(From), operand_count, *setting, \
                    count);                                                                     \
    }

static inline Words load_words(const void *lanes, Dim at)
{
    Words words;
    memcpy(&words, (const uint32_t *)lanes + at, sizeof words);
    return words;
}

static inline Floats canonical(Floats values)
{
    const Words is_number = (Words)(values >= -INFINITY);
    return (Floats)(((Words)values & is_number) | (FP32_NAN & ~is_number));
}

static inline void widen_fp16_vector(void *to, const void *const *from, Dim at,
                                     const Setting *setting)
{
    (void)setting;
    Halves halves;
    memcpy(&halves, (const uint16_t *)from[0] + at, sizeof halves);
    const Floats values = canonical(from_fp16(halves));
    memcpy(to, &values, sizeof values);
}

static inline void narrow_fp16_vector(void *to, const void *const *from, Dim at,
                                      const Setting *setting)
{
    (void)setting;
    const Halves halves = to_fp16(canonical((Floats)load_words(from[0], at)));
    memcpy(to, &halves, sizeof halves);
}

static inline void round_fp16_vector(void *to, const void *const *from, Dim at,
                                     const Setting *setting)
{
    (void)setting;
    const Floats values = from_fp16(to_fp16(canonical((Floats)load_words(from[0], at))));
    memcpy(to, &values, sizeof values);
}

/* x86 multiplies the even words of a vector into pairs, so the odd ones take a second turn. */
typedef struct {
    Pairs even, odd;
} Products;

/* With the nudge of double rounding where `nudged` is all ones. */
static inline Products scale_words(const void *const *from, Dim at, const Setting *setting,
                                   Words nudged)
{
    const Words values = load_words(from[0], at) - (uint32_t)setting->parameters[0];
    const Pairs multipliers = (Pairs)load_words(from[1], at), one = (Pairs){0} + 1;
    Products products = {multiply_low_words((Pairs)values, multipliers),
                         multiply_low_words((Pairs)values >> 32, multipliers >> 32)};
    if (setting->rounds) {
        const Pairs nudges = (Pairs)(((values & 1U << 31) | 1U << 30) & nudged);
        products.even += multiply_low_words(nudges, one);
        products.odd += multiply_low_words(nudges >> 32, one);
    }
    return products;
}

static inline void store_rescaled(void *to, SignedWords scaled, const Setting *setting)
{
    const Words results =
        clip_words((Words)scaled + (uint32_t)setting->parameters[1], setting->low, setting->high);
    memcpy(to, &results, sizeof results);
}

/* From twice each scaled value, rounded down. */
static inline SignedWords round_halves(Pairs even, Pairs odd)
{
    return (SignedWords)(((even + 1) >> 1 & UINT32_MAX) |
                         ((odd + 1) << 31 & ~(uint64_t)UINT32_MAX));
}

static inline void rescale_any_vector(void *to, const void *const *from, Dim at,
                                      const Setting *setting)
{
    const Words shifts = load_words(from[2], at);
    const Products products = scale_words(from, at, setting, (Words)((SignedWords)shifts > 31));
    const SignedPairs counts = (SignedPairs)((shifts - 1) & 63);
    const Pairs even = (Pairs)((SignedPairs)products.even >> (counts & UINT32_MAX));
    const Pairs odd = (Pairs)((SignedPairs)products.odd >> (counts >> 32));
    store_rescaled(to, round_halves(even, odd), setting);
}

/* With a shift below 32, no copy of the sign reaches the result. AVX2 has only this shift. */
static inline void rescale_low_words_vector(void *to, const void *const *from, Dim at,
                                            const Setting *setting)
{
    const Products products = scale_words(from, at, setting, (Words){0});
    const Pairs counts = (Pairs)((load_words(from[2], at) - 1) & 31);
    store_rescaled(
        to, round_halves(products.even >> (counts & UINT32_MAX), products.odd >> (counts >> 32)),
        setting);
}

/* With a shift above 32, the low word of a product does not even reach the half that rounds. */
static inline void rescale_high_words_vector(void *to, const void *const *from, Dim at,
                                             const Setting *setting)
{
    const Products products = scale_words(from, at, setting, ~(Words){0});
    const SignedWords high =
        (SignedWords)(products.even >> 32 | (products.odd & ~(uint64_t)UINT32_MAX));
    const SignedWords halves = high >> (SignedWords)((load_words(from[2], at) - 33) & 31);
    store_rescaled(to, halves - (halves >> 1), setting);
}

DEFINE_VECTOR_MAP(widen_fp16, uint16_t, float, 1)
DEFINE_VECTOR_MAP(narrow_fp16, float, uint16_t, 1)
DEFINE_VECTOR_MAP(round_fp16, float, float, 1)
DEFINE_VECTOR_MAP(rescale_any, int32_t, int32_t, 3)
DEFINE_VECTOR_MAP(rescale_low_words, int32_t, int32_t, 3)
DEFINE_VECTOR_MAP(rescale_high_words, int32_t, int32_t, 3)

static void rescale_i32(void *restrict to, const void *const from[MAX_MAP_OPERANDS],
                        const Setting *setting, Dim count)
{
    static Map *const BY_SHIFTS[] = {[SHIFTS_ANY] = rescale_any,
                                     [SHIFTS_LOW] = rescale_low_words,
                                     [SHIFTS_HIGH] = rescale_high_words};
    BY_SHIFTS[setting->shifts](to, from, setting, count);
}
