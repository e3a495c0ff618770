/* Damages each part of a model in turn. The groups are worked by hand, or come from our encoder. */
#include <unistd.h>

#include "formats/dfloat11/encode.h"
#include "formats/dfloat11/model.h"
#include "harness/dfloat11/verify.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

enum { SIGNS, CODES, TABLES, GAPS, POSITIONS, SPLITS, PLAIN, STORED_COUNT };
enum { WEIGHTS = 1023, SPLIT = 1000 };

static Arena arena;
static Error error;
static StoredTensor stored[STORED_COUNT], original[3];
static uint16_t weights[WEIGHTS];
static const char *verdict; /* what the last verify printed */

static void write_config(const char *version, int threads, int bytes, const char *patterns)
{
    const char *text = arena_printf(
        &arena, &error,
        "\xef\xbb\xbf{\"eps\": NaN, \"dfloat11_config\": {\"version\": \"%s\",\r\n"
        "\"threads_per_block\": [%d], \"bytes_per_thread\": %d, \"pattern_dict\": {%s}}}\r\n",
        version, threads, bytes, patterns);
    ASSERT_OK(file_write("m/config.json", (Bytes){(const uint8_t *)text, strlen(text)}, &error),
              &error);
}

static void save(const char *path, const StoredTensor *tensors, size_t count)
{
    ASSERT_OK(safetensors_write(path, tensors, count, &error), &error);
}

static uint8_t *data_of(int field)
{
    return (uint8_t *)stored[field].data.data;
}

/* Fills with zeros where it grows. */
static void resize(int field, size_t size)
{
    StoredTensor *tensor = &stored[field];
    uint8_t *data = arena_allocate(&arena, size + 1, 1, &error);
    memcpy(data, tensor->data.data, size < tensor->data.size ? size : tensor->data.size);
    tensor->data = (Bytes){data, size};
    tensor->shape = field == TABLES ? SHAPE((Dim)size / 256, 256)
                                    : SHAPE((Dim)size * 8 / stored_tensor_bits(tensor));
}

/* As the module net.0, with the members a and b and a plain tensor. */
static void adopt(const CodedGroup *group, size_t split)
{
    const int64_t splits[] = {(int64_t)split};
    const StoredTensor fields[] = {
        {"net.0.sign_mantissa", "U8", .data = group->sign_mantissa},
        {"net.0.encoded_exponent", "U8", .data = group->encoded_exponent},
        {"net.0.luts", "U8", .data = group->luts},
        {"net.0.gaps", "U8", .data = group->gaps},
        {"net.0.output_positions", "U8", .data = group->output_positions},
        {"net.0.split_positions", "I64", .data = {(const uint8_t *)splits, 8}},
        {"norm", "F32", .data = {(const uint8_t *)"plaindat", 8}}};
    for (int field = 0; field < STORED_COUNT; field++) {
        stored[field] = fields[field];
        resize(field, fields[field].data.size);
    }
    const size_t rest = coded_group_weights(group) - split;
    original[0] = (StoredTensor){
        "net.0.a.weight", "BF16", SHAPE(2, (Dim)split / 2), {(const uint8_t *)weights, 2 * split}};
    original[1] = (StoredTensor){
        "net.0.b", "BF16", SHAPE((Dim)rest), {(const uint8_t *)(weights + split), 2 * rest}};
    original[2] = (StoredTensor){"norm", "F32", SHAPE(2), fields[PLAIN].data};
    save("original", original, 3);
    save("m/model.safetensors", stored, STORED_COUNT);
    write_config("0.5.0", group->threads_per_block, group->bytes_per_thread,
                 "\"net\\\\.\\\\d++\": [\"a\", \"b\"]");
}

/* Each exponent is half as common as the one before, so the rarest need a second table. */
static void set_up(void)
{
    program_set_up();
    shell("rm -rf m");
    for (unsigned i = 0; i < WEIGHTS; i++)
        weights[i] = (uint16_t)((i * 40503 & 0x807f) |
                                (120U - (unsigned)__builtin_ctz(i * 389 % WEIGHTS + 1)) << 7);
    CodedGroup group;
    ASSERT_OK(encode_group(&arena, &(PlainWeights){"w", weights, WEIGHTS}, 1, 4, 8, &group, &error),
              &error);
    ck_assert_uint_eq(coded_group_tables(&group), 2);
    adopt(&group, SPLIT);
}

static void tear_down(void)
{
    arena_release(&arena);
}

static ExitStatus verify(AuditOptions options)
{
    save("m/model.safetensors", stored, STORED_COUNT);
    Arena scratch = {0};
    MemoryFile log;
    Bytes text;
    ASSERT_OK(memory_file_open(&log, &error), &error);
    options.model = "m";
    options.threads = 1;
    options.log = log.stream;
    const ExitStatus status = dfloat_verify(&scratch, &options, &error);
    if (status == EXIT_TROUBLE)
        fputs(error.message, log.stream);
    ASSERT_OK(memory_file_content(&log, &text, &error), &error);
    verdict = arena_printf(&arena, &error, "%.*s", (int)text.size, (const char *)text.data);
    memory_file_close(&log);
    arena_release(&scratch);
    return status;
}

static const AuditOptions ALONE = {.shapes = "original"}, COMPARED = {.original = "original"};

static void expect(AuditOptions options, ExitStatus status, const char *text)
{
    const ExitStatus actual = verify(options);
    ck_assert_msg(actual == status && strstr(verdict, text), "wanted '%s'; exit %d: %s", text,
                  actual, verdict);
}

/* The exponent 127 is 0, 128 is 10, and the end of the data is 11. `ones` weights of 1.0 come
 * before -3.0 and `more` of 1.0. A block is one slice of 32 bits. */
static void adopt_by_hand(size_t ones, size_t more, Bytes codes, Bytes gaps, Bytes positions)
{
    uint8_t signs[64] = {0}, luts[2][256] = {[1] = {[127] = 1, [128] = 2}};
    memset(luts[0], 127, 128);
    memset(luts[0] + 128, 128, 128);
    const size_t count = ones + 1 + more;
    for (size_t i = 0; i < count; i++)
        weights[i] = i == ones ? 0xc040 : 0x3f80;
    signs[ones] = 0xc0;
    adopt(&(CodedGroup){{signs, count}, codes, {(const uint8_t *)luts, 512}, gaps, positions, 1, 4},
          2);
}

#define BYTES(...) ((Bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})})

START_TEST(a_tiny_group)
{
    adopt_by_hand(2, 1, BYTES(0x26 /* 0 0 10 0 11 0 */), BYTES(0), BYTES(0, 0, 0, 0, 4, 0, 0, 0));
    expect(COMPARED, EXIT_OK, "passed: 1 groups, 4 weights");
    expect(ALONE, EXIT_OK, "unless bytes_per_thread is 8");
    data_of(CODES)[0] = 0x20;
    expect(ALONE, EXIT_OK, "filled with zeros");
    data_of(CODES)[0] = 0x22;
    expect(ALONE, EXIT_CASE_FAILED, "its last 3 bits");
    data_of(CODES)[0] = 0x36;
    expect(ALONE, EXIT_CASE_FAILED,
           "'net.0.b', weight 0: encoded_exponent: the end-of-data code is at bit 2");
}

START_TEST(a_last_code_that_spills_into_a_block)
{
    adopt_by_hand(31, 0, BYTES(0, 0, 0, 1, 0x60), BYTES(0, 0x40),
                  BYTES(0, 0, 0, 0, 32, 0, 0, 0, 32, 0, 0, 0));
    expect(COMPARED, EXIT_OK, "passed");
    resize(POSITIONS, 8);
    expect(ALONE, EXIT_CASE_FAILED, "output_positions: has 2 entries, and needs 3");
}

/* The code of 127 is 0, that of 128 is nine ones, and 129 to 135 have the lengths between. The end
 * of the data is the first half of table 1, so that repeats the pointer to table 1. */
START_TEST(a_short_tail_and_a_carried_pointer)
{
    uint8_t signs[32] = {0}, luts[3][256] = {0};
    for (int length = 1, slot = 0; length <= 8; slot += 256 >> length, length++) {
        const int exponent = length == 1 ? 127 : 127 + length;
        memset(luts[0] + slot, exponent, 256U >> length);
        luts[2][exponent] = (uint8_t)length;
    }
    memset(&luts[0][255], 255, 1);
    memset(luts[1], 255, 128);
    memset(luts[1] + 128, 128, 128);
    luts[2][128] = 9;
    for (size_t i = 0; i < 32; i++)
        weights[i] = i == 31 ? 0x4000 : 0x3f80;
    adopt(&(CodedGroup){{signs, 32},
                        BYTES(0, 0, 0, 1, 0xff),
                        {(const uint8_t *)luts, 768},
                        BYTES(0, 0),
                        BYTES(0, 0, 0, 0, 32, 0, 0, 0),
                        1,
                        4},
          2);
    expect(COMPARED, EXIT_OK, "no entry for the last block");
    resize(POSITIONS, 12);
    data_of(POSITIONS)[8] = 32;
    expect(COMPARED, EXIT_OK, "passed");
    data_of(CODES)[4] = 0xfe;
    expect(ALONE, EXIT_CASE_FAILED, "no code starts at bit 31");
}

START_TEST(a_flipped_bit_fails)
{
    const bool leaves_a_trace = _i != SIGNS && _i != CODES && _i != PLAIN;
    const size_t bits = 8 * stored[_i].data.size, step = (bits / 150) | 1;
    /* The stream's last byte may end in padding. */
    for (size_t bit = 0; bit < bits - (_i == CODES ? 8 : 0); bit += step) {
        data_of(_i)[bit / 8] ^= (uint8_t)(1 << bit % 8);
        ck_assert_msg(verify(leaves_a_trace ? ALONE : COMPARED) == EXIT_CASE_FAILED,
                      "bit %zu of %s: %s", bit, stored[_i].name, verdict);
        data_of(_i)[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    expect(COMPARED, EXIT_OK, "0 warnings");
}

START_TEST(a_field_of_another_size_fails)
{
    const size_t size = stored[_i].data.size, unit = _i == TABLES ? 256 : _i >= SPLITS ? 8 : 1;
    const size_t sizes[] = {size + unit, size - unit, 0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        resize(_i, sizes[i]);
        expect(ALONE, EXIT_CASE_FAILED, "FAIL: ");
        ck_assert_int_eq(tosacheck("dfloat11 decode m --shapes original --output o"),
                         _i == PLAIN ? 0 : 3);
    }
}

START_TEST(a_missing_field_fails)
{
    stored[_i].name = "other";
    expect(ALONE, EXIT_CASE_FAILED,
           _i == PLAIN ? "'norm': is in the shapes, but not" : "is missing");
}

START_TEST(names_the_first_bad_weight)
{
    data_of(SIGNS)[507] ^= 1;
    data_of(SIGNS)[600] ^= 1;
    expect(ALONE, EXIT_OK, "not checked: signs, mantissas");
    expect(COMPARED, EXIT_CASE_FAILED, "tensor 'net.0.a.weight', weight 507 at [1, 7]: is 0x");
    ck_assert(strstr(verdict, "(2 of 1000 differ)"));
}

START_TEST(tables_that_cannot_be_followed)
{
    data_of(TABLES)[256 + 200] = 255;
    expect(ALONE, EXIT_CASE_FAILED, "the pointers loop");
    data_of(TABLES)[256 + 200] = 254;
    expect(ALONE, EXIT_CASE_FAILED, "points to table 2, and the last is 1");
    data_of(TABLES)[512 + 255] = 9;
    weights[SPLIT + 3] = 0x7f80;
    save("original", original, 3);
    expect(COMPARED, EXIT_CASE_FAILED, "the exponent 255 has a code");
    ck_assert(strstr(verdict, "'net.0.b', weight 3: is 0x7f80 in the original"));
    resize(TABLES, (size_t)19 * 256);
    expect(ALONE, EXIT_CASE_FAILED, "there are 18 tables");
}

START_TEST(a_wrong_split)
{
    data_of(SPLITS)[0]++;
    expect(ALONE, EXIT_CASE_FAILED, "'net.0.a.weight' has 1001 weights");
    expect((AuditOptions){0}, EXIT_OK, "not checked: the names and sizes of 2 tensors");
    data_of(SPLITS)[7] = 0x80;
    expect((AuditOptions){0}, EXIT_CASE_FAILED, "outside 0 to 1023");
}

START_TEST(judges_results)
{
    const AuditOptions judged = {.results = "results"};
    save("results", original, 2);
    expect(judged, EXIT_OK, ", the results");
    save("results", original, 0);
    expect(judged, EXIT_CASE_FAILED, "is not in the results");
    weights[WEIGHTS - 1] ^= 0x8000;
    save("results", original, 3);
    expect(judged, EXIT_CASE_FAILED, "'net.0.b', weight 22");
    original[1].dtype = "F16";
    save("results", original, 3);
    expect(judged, EXIT_CASE_FAILED, "and F16 [23] in the results");
}

START_TEST(no_result_goes_unread)
{
    original[2].name = "nrom";
    save("results", original, 3);
    expect((AuditOptions){.results = "results"}, EXIT_CASE_FAILED,
           "'nrom': is in the results, but not in the model");
    save("both/all.safetensors", original, 2);
    scratch_file("both/notes.npy", "");
    expect((AuditOptions){.results = "both"}, EXIT_OK, ", the results");
    scratch_file("both/net.0.b.npy", "");
    expect((AuditOptions){.results = "both"}, EXIT_TROUBLE, "'net.0.b' is in both");
}

START_TEST(a_tied_head_must_equal_its_embedding)
{
    StoredTensor head = stored[PLAIN];
    head.name = "lm_head.weight";
    save("m/head.safetensors", &head, 1);
    expect(COMPARED, EXIT_OK, "0 warnings");
    head.data.data = (const uint8_t *)"otherdat";
    save("m/head.safetensors", &head, 1);
    expect(COMPARED, EXIT_CASE_FAILED, "'lm_head.weight': is not in the original, and equals no");
}

START_TEST(a_root_group_that_is_stored_twice)
{
    StoredTensor copies[PLAIN];
    for (int field = 0; field < PLAIN; field++) {
        copies[field] = stored[field];
        copies[field].name += strlen("net.0");
        stored[field].name += strlen("net.0.");
    }
    save("m/.safetensors", copies, PLAIN);
    write_config("0.2.0", 4, 8, "\"^$\": [\"net.0.a\", \"net.0.b\"], \"lost\": []");
    expect(COMPARED, EXIT_OK, "is stored twice");
    ck_assert(strstr(verdict, "the pattern 'lost' matches no group"));
    data_of(SIGNS)[0] ^= 1;
    expect(ALONE, EXIT_CASE_FAILED, "differs from its second copy");
}

static const struct {
    const char *version;
    int threads;
    const char *patterns;
    ExitStatus status;
    const char *complaint;
} CONFIGS[] = {
    {"0.1.0", 4, "", EXIT_TROUBLE, "Python pickles"},
    {"0.6.0", 4, "", EXIT_TROUBLE, "0.2.0 to 0.5.0"},
    {"0.3.2", 0, "", EXIT_TROUBLE, "'threads_per_block' must be"},
    {"0.5.0", 4, "\"(\": []", EXIT_TROUBLE, "pattern '('"},
    {"0.5.0", 4, "\"a\": [1]", EXIT_TROUBLE, "a list of names"},
    {"0.5.0", 4, "\"a", EXIT_TROUBLE, "config.json:2:72: expected a closing quote"},
    {"0.5.0", 4, "\"net|0\": [\"a\", \"b\"]", EXIT_CASE_FAILED, "no pattern"},
    {"0.5.0", 4, "\"net|net.0\": [\"a\", \"b\"]", EXIT_OK, "passed"},
    {"0.5.0", 4, "\"net.0\": [\"a\"]", EXIT_CASE_FAILED, "makes 2 tensors"},
    {"0.5.0", 4, "\"net.0\": [\"b\", \"a\"]", EXIT_CASE_FAILED, "'net.0.b' has 1000 weights"},
    {"0.5.0", 4, "\"net.0\": [\"a\", \"b\"], \".*\": []", EXIT_CASE_FAILED, "both match"},
    {"0.5.0", 4, "\"(?:|){40}n[xy]\": []", EXIT_TROUBLE, "pattern-steps="},
    {"0.5.0", 8, "\"net.0\": [\"a\", \"b\"]", EXIT_CASE_FAILED, "output_positions: has"},
};

START_TEST(another_config)
{
    write_config(CONFIGS[_i].version, CONFIGS[_i].threads, 8, CONFIGS[_i].patterns);
    expect(ALONE, CONFIGS[_i].status, CONFIGS[_i].complaint);
}

static void expect_refusal(const char *line, const char *text)
{
    ck_assert_msg(tosacheck(line) == 3 && strstr(err, text), "%s: %s", line, err);
}

START_TEST(the_commands)
{
    succeed("dfloat11 decode m --shapes original --output ref");
    succeed("dfloat11 decode m --shapes original --output fast --backend native --threads 2");
    shell("cmp ref fast");
    Checkpoint decoded;
    ASSERT_OK(safetensors_read(&arena, "ref", &decoded, &error), &error);
    for (size_t i = 0; i < COUNT_OF(original); i++) {
        const StoredTensor *tensor = checkpoint_find(&decoded, original[i].name);
        ck_assert(tensor && shape_equal(&tensor->shape, &original[i].shape));
        ck_assert_mem_eq(tensor->data.data, original[i].data.data, original[i].data.size);
    }
    succeed("dfloat11 verify m/config.json --original original --results fast");

    expect_refusal("dfloat11 decode m --shapes original --output ./original", "would replace");
    expect_refusal("dfloat11 decode m --shapes original --output m/config.json", "would replace");
    expect_refusal("dfloat11 decode m --shapes original --output m/x.safetensors",
                   "part of the model");
    expect_refusal("dfloat11 decode m --output x", "needs --shapes");
    scratch_file("few.yaml", "net.0.b: [23]");
    expect_refusal("dfloat11 decode m --shapes few.yaml --output x", "has no shape for 'net.0.a'");
    expect_refusal("dfloat11 verify m/model.safetensors", "ComfyUI");
    expect_refusal("dfloat11 verfy m", "did you mean 'verify'");
    ck_assert(truncate("m/model.safetensors", 1000) == 0);
    expect_refusal("dfloat11 verify m", "is cut short");
    shell("rm m/config.json && touch m/lm_head.pkl");
    expect_refusal("dfloat11 verify m", "Python pickles");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_tiny_group);
    tcase_add_test(tests, a_last_code_that_spills_into_a_block);
    tcase_add_test(tests, a_short_tail_and_a_carried_pointer);
    tcase_add_loop_test(tests, a_flipped_bit_fails, 0, STORED_COUNT);
    tcase_add_loop_test(tests, a_field_of_another_size_fails, 0, STORED_COUNT);
    tcase_add_loop_test(tests, a_missing_field_fails, 0, STORED_COUNT);
    tcase_add_test(tests, names_the_first_bad_weight);
    tcase_add_test(tests, tables_that_cannot_be_followed);
    tcase_add_test(tests, a_wrong_split);
    tcase_add_test(tests, judges_results);
    tcase_add_test(tests, no_result_goes_unread);
    tcase_add_test(tests, a_tied_head_must_equal_its_embedding);
    tcase_add_test(tests, a_root_group_that_is_stored_twice);
    tcase_add_loop_test(tests, another_config, 0, COUNT_OF(CONFIGS));
    tcase_add_test(tests, the_commands);
}
