/* The DFloat11 encoder against both decoders. The expected weights are the encoder's input. */
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "formats/dfloat11/encode.h"
#include "ref/dfloat11.h"
#include "runtime/dfloat11.h"
#include "tests/support/testing.h"

typedef enum { BELL, ONE_EXPONENT, UNIFORM, MANY_RARE, SPREADS } Spread;

static const int GEOMETRIES[][2] = {{512, 8}, {256, 8}, {64, 16}, {1, 4},
                                    {3, 5},   {41, 8},  {2, 300}};

static uint16_t *draw(Arena *arena, Spread spread, size_t count)
{
    Error error;
    Random random = random_stream(count, "weights");
    uint16_t *weights = arena_allocate(arena, count, sizeof *weights, &error);
    ck_assert_ptr_nonnull(weights);
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = random_bits(&random);
        float sum = 0;
        for (int part = 0; part < 4; part++)
            sum += (float)(int16_t)(bits >> 16 * part) + 0.5F;
        uint32_t bell;
        memcpy(&bell, &sum, sizeof bell);
        const uint64_t any = (bits >> 16) % FIRST_POINTER;
        const uint64_t exponents[SPREADS] = {
            bell >> 23 & 0xff, 239, any,
            bits >> 58 ? (uint64_t)__builtin_ctzll(bits >> 16 | 1 << 20) : any};
        weights[i] = (uint16_t)((bits & 0x807f) | exponents[spread] << 7);
    }
    return weights;
}

/* A copy without slack, so that a sanitizer sees any access past its end. */
static void *exact_copy(Arena *arena, const void *data, size_t size)
{
    Error error;
    void *copy = malloc(size ? size : 1);
    ck_assert(copy && arena_defer(arena, free, copy, &error));
    return memcpy(copy, data, size);
}

static CodedGroup encoded(Arena *arena, const uint16_t *weights, size_t count, const int *geometry)
{
    const size_t split = count / 3;
    const PlainWeights members[] = {
        {"a", weights, split}, {"empty", NULL, 0}, {"b", weights + split, count - split}};
    CodedGroup group;
    Error error;
    ck_assert_msg(encode_group(arena, members, 3, geometry[0], geometry[1], &group, &error) &&
                      coded_group_check(&group, &error),
                  "%s", error.message);
    Bytes *fields[] = {&group.sign_mantissa, &group.encoded_exponent, &group.luts, &group.gaps,
                       &group.output_positions};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        fields[i]->data = exact_copy(arena, fields[i]->data, fields[i]->size);
    return group;
}

static void expect_weights(const CodedGroup *group, const uint16_t *weights)
{
    Arena arena = {0};
    Error error;
    const size_t size = 2 * coded_group_weights(group);
    uint16_t *decoded = memset(exact_copy(&arena, weights, size), 0xff, size);
    ck_assert_msg(ref_decode_group(group, decoded, &error), "%s", error.message);
    ck_assert(memcmp(decoded, weights, size) == 0);
    for (int count = 1; count <= 3; count++) {
        Threads *threads = threads_create(count, &error);
        for (Tier tier = 0; tier < TIER_COUNT; tier++) {
            if (tier_obstacle(tier))
                continue;
            memset(decoded, 0xff, size);
            ck_assert_msg(runtime_decode_group(group, tier, threads, decoded, &error), "%s",
                          error.message);
            ck_assert(memcmp(decoded, weights, size) == 0);
        }
        threads_destroy(threads);
    }
    arena_release(&arena);
}

static void round_trip(Spread spread, size_t count, const int *geometry)
{
    Arena arena = {0};
    const uint16_t *weights = draw(&arena, spread, count);
    const CodedGroup group = encoded(&arena, weights, count, geometry);
    expect_weights(&group, weights);
    arena_release(&arena);
}

START_TEST(each_spread_returns_in_each_geometry)
{
    for (Spread spread = 0; spread < SPREADS; spread++)
        round_trip(spread, _i == 0 ? 600000 : 40000, GEOMETRIES[_i]);
}
END_TEST

START_TEST(sizes_around_slices_and_blocks_return)
{
    for (size_t count = 0; count < 140; count++)
        round_trip(BELL, count, GEOMETRIES[3 + count % 2]);
    for (size_t count = 32767; count <= 32769; count++)
        round_trip(ONE_EXPONENT, count, GEOMETRIES[0]);
}
END_TEST

START_TEST(both_forms_of_the_positions_decode)
{
    int short_forms = 0;
    for (size_t count = 50; count < 300; count++) {
        Arena arena = {0};
        const uint16_t *weights = draw(&arena, UNIFORM, count);
        CodedGroup group = encoded(&arena, weights, count, GEOMETRIES[3]);
        if (coded_group_position(&group, coded_group_blocks(&group) - 1) == count) {
            group.output_positions.size -= 4;
            expect_weights(&group, weights);
            short_forms++;
        }
        arena_release(&arena);
    }
    ck_assert_int_gt(short_forms, 0);
}
END_TEST

/* Huffman's code for these counts has 33 bits. */
START_TEST(fibonacci_counts_keep_within_32_bits)
{
    Arena arena = {0};
    Error error;
    uint16_t *weights = arena_allocate(&arena, 9227464, sizeof *weights, &error);
    size_t count = 0;
    for (size_t exponent = 0, run = 1, next = 1; exponent < 33; exponent++) {
        for (size_t i = 0; i < run; i++)
            weights[count++] = (uint16_t)(exponent << 7);
        next += run;
        run = next - run;
    }
    const CodedGroup group = encoded(&arena, weights, count, GEOMETRIES[0]);
    expect_weights(&group, weights);
    arena_release(&arena);
}
END_TEST

START_TEST(what_the_format_cannot_hold_is_refused)
{
    Arena arena = {0};
    Error error;
    CodedGroup group;
    const uint16_t weights[] = {0x77ff, 0xf7ff, 0x7800};
    const PlainWeights large[] = {{"a", weights, 2}, {"b", weights, 3}};
    ck_assert(!encode_group(&arena, large, 2, 512, 8, &group, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "tensor 'b': weight 2 is 0x7800"));
    const PlainWeights many[] = {{"a", weights, 1}, {"b", NULL, INT32_MAX}};
    ck_assert(!encode_group(&arena, many, 2, 512, 8, &group, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "tensor 'b': its 2147483647 weights"));
    arena_release(&arena);
}
END_TEST

/* A flipped index is always an error. Otherwise the runtime accepts only what the reference does,
 * with the same weights. */
START_TEST(a_flipped_bit_is_never_healed)
{
    enum { COUNT = 6000 };
    Arena arena = {0};
    Error error;
    const uint16_t *weights = draw(&arena, _i % 2 ? MANY_RARE : BELL, COUNT);
    const CodedGroup group = encoded(&arena, weights, COUNT, GEOMETRIES[2 + _i]);
    uint16_t *fast = exact_copy(&arena, weights, sizeof *weights * COUNT);
    uint16_t *plain = exact_copy(&arena, weights, sizeof *weights * COUNT);
    const size_t used_gaps = (group.encoded_exponent.size - 4) / (size_t)group.bytes_per_thread;
    const Bytes fields[] = {{group.gaps.data, used_gaps * GAP_BITS / 8},
                            group.output_positions,
                            group.encoded_exponent,
                            group.luts};
    Random random = random_stream((uint64_t)_i, "damage");
    for (size_t round = 0; round < 800; round++) {
        const Bytes field = fields[round % 4];
        const uint64_t bit = random_bits(&random) % (8 * field.size);
        ((uint8_t *)field.data)[bit / 8] ^= (uint8_t)(1 << bit % 8);
        if (coded_group_check(&group, &error) &&
            runtime_decode_group(&group, tier_native(), NULL, fast, &error)) {
            ck_assert_uint_ge(round % 4, 2);
            ck_assert_msg(ref_decode_group(&group, plain, &error), "%s", error.message);
            ck_assert(memcmp(fast, plain, sizeof *weights * COUNT) == 0);
        }
        ((uint8_t *)field.data)[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    arena_release(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_spread_returns_in_each_geometry, 0, COUNT_OF(GEOMETRIES));
    tcase_add_test(tests, sizes_around_slices_and_blocks_return);
    tcase_add_test(tests, both_forms_of_the_positions_decode);
    tcase_add_test(tests, fibonacci_counts_keep_within_32_bits);
    tcase_add_test(tests, what_the_format_cannot_hold_is_refused);
    tcase_add_loop_test(tests, a_flipped_bit_is_never_healed, 0, 4);
}
