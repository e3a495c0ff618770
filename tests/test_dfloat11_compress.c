/* Which tensors `dfloat11 encode` puts in which group, and what it refuses. */
#include "formats/dfloat11/model.h"
#include "harness/dfloat11/compress.h"
#include "ref/dfloat11.h"
#include "tests/support/testing.h"

static const uint16_t VALUES[] = {0x3f80, 0xbc01, 0x0000, 0x77ff, 0x7f80};

static StoredTensor tensor_of(const char *name, const char *dtype, int first, int count)
{
    return (StoredTensor){.name = name,
                          .dtype = dtype,
                          .shape = {.rank = 1, .dims = {count}},
                          .data = {(const uint8_t *)&VALUES[first], 2 * (size_t)count}};
}

static bool compress_with(Arena *arena, const char *patterns, const char *half_name, Error *error)
{
    const StoredTensor tensors[] = {
        tensor_of("scale", "BF16", 3, 1),      tensor_of("net.0.fc.weight", "BF16", 0, 3),
        tensor_of("net.0.gain", "BF16", 3, 1), tensor_of("head.weight", "BF16", 0, 2),
        tensor_of(half_name, "F16", 0, 2),     tensor_of("huge.weight", "BF16", 3, 2)};
    const char *config = arena_printf(arena, error,
                                      "{\"dfloat11_config\": {\"version\": \"0.5.0\", "
                                      "\"threads_per_block\": [512], \"bytes_per_thread\": 8, "
                                      "\"pattern_dict\": {%s}}}",
                                      patterns);
    const CompressOptions options = {scratch_path("plain.safetensors"),
                                     scratch_file("given.json", config), scratch_path("model"),
                                     fopen(scratch_path("log"), "w")};
    ASSERT_OK(safetensors_write(options.source, tensors, COUNT_OF(tensors), error), error);
    const bool ok = dfloat_compress(arena, &options, error);
    fclose(options.log);
    return ok;
}

static bool compress(Arena *arena, const char *patterns, Error *error)
{
    return compress_with(arena, patterns, "half.weight", error);
}

START_TEST(patterns_choose_the_groups)
{
    Arena arena = {0};
    Error error;
    DFloatModel model;
    const ShapesFile shapes = {0};
    ASSERT_OK(compress(&arena,
                       "\"^$\": [\"scale\"], \"net.[0-9]\": [\"fc\", \"gain\"], \"head\": []",
                       &error),
              &error);
    ASSERT_OK(dfloat_model_read(&arena, scratch_path("model"), &shapes, &model, &error), &error);
    ck_assert_uint_eq(model.groups.count, 3);
    ck_assert_uint_eq(model.plain.count, 2);
    const WeightGroup *group = &model.groups.items[2];
    ck_assert_str_eq(group->module, "net.0");
    ck_assert_uint_eq(group->members.items[1].first, 3);
    uint16_t weights[4];
    ASSERT_OK(ref_decode_group(&group->coded, weights, &error), &error);
    ck_assert_mem_eq(weights, VALUES, sizeof weights);
    arena_release(&arena);
}
END_TEST

static const struct {
    const char *patterns;
    Status status;
    const char *message;
} REFUSALS[] = {
    {"", STATUS_BAD_INPUT, "is empty"},
    {"\"tail\": []", STATUS_BAD_INPUT, "no module matches the pattern 'tail'"},
    {"\"head\": [\"weight\", \"bias\"]", STATUS_BAD_INPUT, "'head.bias' is missing"},
    {"\"net.0\": [\"fc\"], \"net.0.fc\": []", STATUS_BAD_INPUT, "'net.0.fc.weight' twice"},
    {"\"half\": []", STATUS_UNSUPPORTED, "'half.weight' is F16"},
    {"\"huge\": []", STATUS_UNSUPPORTED, "'huge.weight': weight 1 is 0x7F80"},
};

START_TEST(a_bad_choice_is_named)
{
    Arena arena = {0};
    Error error;
    ASSERT_FAILS(compress(&arena, REFUSALS[_i].patterns, &error), &error, REFUSALS[_i].status,
                 REFUSALS[_i].message);
    arena_release(&arena);
}
END_TEST

static const char *const MISLEADING_NAMES[] = {".half.weight",    ".head.weight",
                                               ".head.luts",      "head.gaps",
                                               "a.sign_mantissa", "split_positions"};

START_TEST(a_name_that_would_be_misread_is_refused)
{
    Arena arena = {0};
    Error error;
    ASSERT_FAILS(compress_with(&arena, "\"head\": []", MISLEADING_NAMES[_i], &error), &error,
                 STATUS_BAD_INPUT, MISLEADING_NAMES[_i]);
    ASSERT_OK(compress_with(&arena, "\"head\": []", "a.gaps", &error), &error);
    arena_release(&arena);
}
END_TEST

START_TEST(only_an_earlier_model_is_replaced)
{
    Arena arena = {0};
    Error error;
    scratch_file("model/._model.safetensors", "attributes");
    for (int turn = 0; turn < 2; turn++)
        ASSERT_OK(compress(&arena, "\"head\": []", &error), &error);
    const char *other = scratch_file(_i ? "model/config.json" : "model/model.safetensors", "{}");
    ASSERT_FAILS(compress(&arena, "\"head\": []", &error), &error, STATUS_BAD_INPUT,
                 "that is not of a DFloat11 model");
    Bytes content;
    ASSERT_OK(file_map(&arena, other, &content, &error), &error);
    ck_assert_uint_eq(content.size, 2);
    remove(other);
    arena_release(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_an_earlier_model_is_replaced, 0, 2);
    tcase_add_test(tests, patterns_choose_the_groups);
    tcase_add_loop_test(tests, a_bad_choice_is_named, 0, COUNT_OF(REFUSALS));
    tcase_add_loop_test(tests, a_name_that_would_be_misread_is_refused, 0,
                        COUNT_OF(MISLEADING_NAMES));
}
