#include "base/file.h"
#include "base/random.h"
#include "formats/flatbuffer.h"
#include "formats/model.h"
#include "formats/tosa_schema.h"
#include "tests/support/graph_files.h"
#include "tests/support/testing.h"

/* What flatc 2.0.8 makes, with Arm's schema for the 1.1 draft, of this block with the two bytes of
 * 'b' given instead as `offset: 1024, size: 2`. */
static const char BLOCK[] =
    "outputs: ['y'],"
    "operators: [{op: 'CONST', outputs: ['a']}, {op: 'CONST', outputs: ['b']},"
    "            {op: 'CONCAT', attribute: {axis: -2}, inputs: ['a', 'b'], outputs: ['y']}],"
    "tensors: [{name: 'a', type: 'INT16', shape: [2], data: [1, 0, 254, 255]},"
    "          {name: 'b', type: 'INT16', shape: [1], data: [7, 1]},"
    "          {name: 'y', type: 'INT16', shape: [3]}]";
// clang-format off
static const uint8_t FILE_BYTES[1026] = {
    8,0,0,0,84,79,83,65,236,255,255,255,228,1,0,0,4,0,0,0,1,0,0,0,12,0,0,0,8,0,12,0,
    4,0,8,0,8,0,0,0,180,1,0,0,4,0,0,0,1,0,0,0,20,0,0,0,0,0,14,0,20,0,4,0,
    8,0,12,0,0,0,16,0,14,0,0,0,132,1,0,0,188,0,0,0,8,0,0,0,104,1,0,0,3,0,0,0,
    128,0,0,0,60,0,0,0,4,0,0,0,134,254,255,255,20,0,0,0,8,0,0,0,4,0,0,0,1,0,0,0,
    3,0,0,0,1,0,0,0,121,0,22,0,36,0,4,0,8,0,12,0,0,0,0,0,0,0,0,0,16,0,24,0,
    22,0,0,0,40,0,0,0,28,0,0,0,4,0,0,0,0,4,0,0,0,0,0,0,2,0,0,0,0,0,0,0,
    0,0,0,0,1,0,0,0,1,0,0,0,1,0,0,0,98,0,0,0,12,0,20,0,4,0,8,0,12,0,16,0,
    12,0,0,0,32,0,0,0,20,0,0,0,4,0,0,0,4,0,0,0,4,0,0,0,1,0,254,255,1,0,0,0,
    2,0,0,0,1,0,0,0,97,0,0,0,3,0,0,0,148,0,0,0,104,0,0,0,20,0,0,0,0,0,14,0,
    24,0,8,0,7,0,12,0,16,0,20,0,14,0,0,0,0,0,0,55,55,0,0,0,60,0,0,0,24,0,0,0,
    4,0,0,0,1,0,0,0,4,0,0,0,1,0,0,0,121,0,0,0,2,0,0,0,16,0,0,0,4,0,0,0,
    1,0,0,0,98,0,0,0,1,0,0,0,97,0,6,0,8,0,4,0,6,0,0,0,254,255,255,255,230,255,255,255,
    67,0,0,0,4,0,0,0,1,0,0,0,4,0,0,0,1,0,0,0,98,0,14,0,12,0,4,0,0,0,0,0,
    0,0,8,0,14,0,0,0,67,0,0,0,4,0,0,0,1,0,0,0,4,0,0,0,1,0,0,0,97,0,0,0,
    1,0,0,0,4,0,0,0,1,0,0,0,121,0,0,0,4,0,0,0,109,97,105,110,0,0,0,0,4,0,0,0,
    109,97,105,110,0,0,10,0,16,0,4,0,8,0,12,0,10,0,0,0,1,0,0,0,1,0,0,0,0,0,0,0,
    [1024] = 7, 1,
};
// clang-format on

static Error error;

START_TEST(reads_what_flatc_writes)
{
    const char *path = scratch_path("flatc.bin");
    ASSERT_OK(file_write(path, (Bytes){FILE_BYTES, sizeof FILE_BYTES}, &error), &error);
    Graph *graph = model_read(path, &error), *expected = read_main_block(V1_0, &error, BLOCK);
    ASSERT_OK(graph && expected, &error);
    ck_assert_pstr_eq(graph_difference(graph, expected), NULL);

    /* Both constants are still in the mapped file, which starts on a page. */
    const uint8_t *a = block_find_value(graph_main(graph), "a")->tensor.data;
    const uint8_t *b = block_find_value(graph_main(graph), "b")->tensor.data;
    const uint8_t *a_in_file = memmem(FILE_BYTES, sizeof FILE_BYTES, "\x01\x00\xfe\xff", 4);
    ck_assert_uint_eq((uintptr_t)b % 4096, 1024);
    ck_assert_uint_eq((uintptr_t)a % 4096, a_in_file - FILE_BYTES);
    graph_destroy(graph);
    graph_destroy(expected);
}
END_TEST

START_TEST(refuses_every_truncation)
{
    for (size_t size = 8; size < sizeof FILE_BYTES; size++)
        ASSERT_FAILS(model_read_memory((Bytes){FILE_BYTES, size}, "cut", &error), &error,
                     STATUS_BAD_INPUT, "cut: the ");
}
END_TEST

/* Under the sanitizers this also shows that nothing is read out of bounds or leaked. */
START_TEST(survives_damage)
{
    Random random = random_stream(1, "damage");
    int refused = 0;
    for (int trial = 0; trial < 5000; trial++) {
        uint8_t damaged[sizeof FILE_BYTES];
        memcpy(damaged, FILE_BYTES, sizeof damaged);
        for (int i = 0; i < 1 + trial % 3; i++)
            damaged[random_between(&random, 0, 511)] = (uint8_t)random_bits(&random);
        error = (Error){0};
        Graph *graph = model_read_memory((Bytes){damaged, sizeof damaged}, "damaged", &error);
        if (!graph && !strstr(error.message, "damaged"))
            ck_abort_msg("trial %d: '%s' does not name the file", trial, error.message);
        refused += !graph;
        graph_destroy(graph);
    }
    ck_assert(refused > 0 && refused < 5000);
}
END_TEST

/* Each level is a table whose second field is a vector of offsets to one and the same next table:
 * a thousand regions of a thousand blocks of a thousand operators. */
START_TEST(limits_sharing)
{
    enum { WIDTH = 1000, LEVEL = 5 + WIDTH };
    uint32_t words[1 + 3 * LEVEL + 2] = {12};
    uint32_t *level = words + 1;
    for (int depth = 0; depth < 3; depth++, level += LEVEL) {
        memcpy(level, (uint32_t[]){8 | 8 << 16, 4 << 16, 8, 4, WIDTH}, 5 * sizeof *level);
        for (uint32_t i = 0; i < WIDTH; i++)
            level[5 + i] = 4 * (WIDTH - i + (depth < 2 ? 2 : 1));
    }
    memcpy(level, (uint32_t[]){4 | 4 << 16, 4}, 2 * sizeof *level);

    Arena arena = {0};
    ASSERT_FAILS(flatbuffer_decode(&arena, (Bytes){(uint8_t *)words, sizeof words}, NULL,
                                   &TOSA_GRAPH_TABLE, TOSA_1_0, &error),
                 &error, STATUS_LIMIT, "shared so often");
    arena_release(&arena);
}
END_TEST

START_TEST(refuses_a_later_attribute)
{
    Graph *graph = read_main_block(V0_80, &error,
                                   "operators: [{op: 'FFT2D', attribute: {local_bound: true}}]");
    const char *path = scratch_path("later.tosa");
    Arena arena = {0};
    Bytes file;
    ASSERT_OK(graph && model_write(graph, path, &error) && file_map(&arena, path, &file, &error),
              &error);
    ASSERT_FAILS(flatbuffer_decode(&arena, file, NULL, &TOSA_GRAPH_TABLE, TOSA_0_70, &error),
                 &error, STATUS_UNSUPPORTED, "FFTAttribute has a field that TOSA 0.70 lacks");
    arena_release(&arena);
    graph_destroy(graph);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, reads_what_flatc_writes);
    tcase_add_test(tests, refuses_every_truncation);
    tcase_add_test(tests, survives_damage);
    tcase_add_test(tests, limits_sharing);
    tcase_add_test(tests, refuses_a_later_attribute);
}
