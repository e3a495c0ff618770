/* The commands on models of another framework. Expected values are worked out in the comments. */
#include <math.h>

#include "base/memory.h"
#include "formats/npy.h"
#include "tests/support/clamp_case.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

/* On x = [1, 2, 3], the blob g/fc is [-2, 4] and g/y is [0, 4]. */
static const char FLOAT_NET[] =
    "op { type: 'FC' input: 'x' input: 'w' input: 'b' output: 'g/fc' }\n"
    "op { type: 'Relu' input: 'g/fc' output: 'g/y' }\n"
    "external_output: 'g/y'\n";
static const char FLOAT_WEIGHTS[] =
    "op { type: 'GivenTensorFill' output: 'w' arg { name: 'shape' ints: [2, 3] }\n"
    "     arg { name: 'values' floats: [1, 0, -1, 0.5, 0.5, 0.5] } }\n"
    "op { type: 'GivenTensorFill' output: 'b' arg { name: 'shape' ints: 2 }\n"
    "     arg { name: 'values' floats: [0, 1] } }\n";

#define STEPS_OF(scale) "arg { name: 'Y_scale' f: " #scale " } arg { name: 'Y_zero_point' i: 0 }"

/* Halves its input. On [1, 2, 3, 5], ties to even give the codes [0, 1, 2, 2], and RESCALE's ties
 * upwards give [1, 1, 2, 3]. */
static const char QUANTIZED_NET[] =
    "op { type: 'Int8Quantize' engine: 'DNNLOWP' input: 'x' output: 'q' " STEPS_OF(
        1) " }\n"
           "op { type: 'Int8FC' engine: 'DNNLOWP' input: ['q', 'w', 'b'] output: 'h' " STEPS_OF(
               2) " }\n"
                  "op { type: 'Int8Dequantize' engine: 'DNNLOWP' input: 'h' output: 'y' }\n"
                  "external_output: 'y'\n";
static const char QUANTIZED_WEIGHTS[] =
    "op { type: 'Int8GivenTensorFill' output: 'w' arg { name: 'shape' ints: [1, 1] }\n"
    "     arg { name: 'values' s: '\\001' } " STEPS_OF(
        1) " }\n"
           "op { type: 'Int8GivenIntTensorFill' output: 'b' arg { name: 'shape' ints: 1 }\n"
           "     arg { name: 'values' ints: 0 } " STEPS_OF(1) " }\n";

#define REAL "net.pbtxt --weights init.pbtxt --input x=x.npy"
#define SYNTHETIC "net.pbtxt --synthetic-weights --input-shape x=1x3"
#define QUANTIZED "int8.pbtxt --weights int8-init.pbtxt"
#define MARK "the weights are synthetic"
#define JSON_MARK "\"synthetic_weights\": true"
#define JUNIT_MARK "<property name=\"synthetic_weights\" value=\"true\"/>"

static Arena arena;
static Error error;

static void save(const char *path, Dim rows, Dim columns, const float *values)
{
    const Tensor tensor = {DTYPE_FP32, {.rank = 2, .dims = {rows, columns}}, (void *)values};
    ASSERT_OK(npy_write(path, &tensor, TOSA_1_0, &error), &error);
}

static Tensor load(const char *path, Dim rows, Dim columns)
{
    Tensor tensor = {DTYPE_FP32, {.rank = 2, .dims = {rows, columns}}, NULL};
    ASSERT_OK(npy_read(path, &tensor, &error), &error);
    return tensor;
}

static void assert_holds(const char *path, Dim rows, Dim columns, const float *values)
{
    Tensor tensor = load(path, rows, columns);
    for (Dim i = 0; i < rows * columns; i++)
        ck_assert_double_eq(tensor_real(&tensor, i), values[i]);
    tensor_free(&tensor);
}

static void describe(const char *more)
{
    scratch_file("desc.json",
                 arena_printf(&arena, &error,
                              "{model_file: 'net.pbtxt', weights_file: 'init.pbtxt', ifm_name: 'x',"
                              "ifm_file: 'x.npy', ofm_name: 'g/fc', ofm_file: 'fc.npy', %s}",
                              more));
}

static void set_up(void)
{
    program_set_up();
    shell("rm -rf ./*");
    scratch_file("net.pbtxt", FLOAT_NET);
    scratch_file("init.pbtxt", FLOAT_WEIGHTS);
    scratch_file("int8.pbtxt", QUANTIZED_NET);
    scratch_file("int8-init.pbtxt", QUANTIZED_WEIGHTS);
    save("x.npy", 1, 3, (float[]){1, 2, 3});
    save("ties.npy", 4, 1, (float[]){1, 2, 3, 5});
}

START_TEST(a_bare_model_runs_and_converts)
{
    succeed("run " REAL " --output-dir bare");
    ck_assert(!strstr(out, MARK));
    assert_holds("bare/g_y.npy", 1, 2, (float[]){0, 4});
    succeed("convert " REAL " --output net.tosa");
    succeed("run net.tosa --input x=x.npy --output-dir converted");
    ck_assert(!strstr(out, MARK) && !strstr(err, MARK));
    assert_holds("converted/g_y.npy", 1, 2, (float[]){0, 4});
}
END_TEST

START_TEST(a_descriptor_may_ask_for_any_blob)
{
    describe("");
    succeed("run desc.json --output-dir out");
    assert_holds("out/fc.npy", 1, 2, (float[]){-2, 4});
    expect_exit("inspect desc.json", 0, "output     g/fc: FP32 [1, 2]");
    ASSERT_CONTAINS(out, "source     Caffe2");
}
END_TEST

static void save_codes(const char *path, uint8_t last)
{
    const Tensor codes = {DTYPE_UINT8, SHAPE(2, 1), (uint8_t[]){3, last}};
    ASSERT_OK(npy_write(path, &codes, TOSA_1_0, &error), &error);
}

START_TEST(a_quantized_blob_holds_unsigned_codes)
{
    save("x.npy", 2, 1, (float[]){3, 200});
    scratch_file("desc.json",
                 "{model_file: 'int8.pbtxt', weights_file: 'int8-init.pbtxt',"
                 "ifm_name: 'x', ifm_file: 'x.npy', ofm_name: 'q', ofm_file: 'q.npy'}");
    shell("mkdir expected");
    save_codes("expected/q.npy", 200);
    expect_exit("run desc.json --output-dir out", 0, "UINT8 [2, 1]");
    shell("cmp expected/q.npy out/q.npy");
    succeed("test desc.json");
    save_codes("expected/q.npy", 201);
    expect_exit("test desc.json", 1, "got 200, expected 201");
}
END_TEST

START_TEST(an_overwritten_input_gives_its_last_value)
{
    scratch_file("net.pbtxt", "op { type: 'Sum' input: ['x', 'x'] output: 'x' }\n");
    scratch_file("desc.json", "{model_file: 'net.pbtxt', ifm_name: 'x', ifm_file: 'x.npy',"
                              "ofm_name: 'x', ofm_file: 'last.npy'}");
    succeed("run desc.json --output-dir out");
    assert_holds("out/last.npy", 1, 3, (float[]){2, 4, 6});
}
END_TEST

static const struct {
    const char *key;
    float golden; /* in place of 4 */
    int status;
    const char *text;
} GOLDENS[] = {
    {"", 5, 3, "do not bind"},
    {"float_goldens: 'exact'", 4, 0, "ref: 1 exact"},
    {"float_goldens: 'exact'", 0x1.000002p2F, 1, "differ from the golden"},
    {"float_goldens: {absolute: 0.5}", 4.5F, 0, "ref: 1 within-tolerance"},
    {"float_goldens: {absolute: 0.49}", 4.5F, 1, "beyond its tolerance"},
    {"float_goldens: {relative: 0.5}", 8, 0, "ref: 1 within-tolerance"},
    {"float_goldens: {relative: 0.5}", 2, 1, "output 'g/fc'"},
    {"float_goldens: {relative: 0.5}", INFINITY, 1, "beyond its tolerance"},
    {"float_goldens: {absolute: 100}", NAN, 1, "beyond its tolerance"},
    {"float_goldens: {absolute: Infinity}", 4, 3, "must be finite"},
    {"float_goldens: {abs: 1}", 4, 3, "abs"},
    {"float_goldens: 'close'", 4, 3, "'float_goldens' must be"},
};

START_TEST(stored_floats_bind_as_the_descriptor_says)
{
    describe(GOLDENS[_i].key);
    save("expected/fc.npy", 1, 2, (float[]){-2, GOLDENS[_i].golden});
    expect_exit("test desc.json --backend ref", GOLDENS[_i].status, GOLDENS[_i].text);
}
END_TEST

START_TEST(a_binding_golden_must_exist)
{
    describe("float_goldens: 'exact'");
    expect_exit("test desc.json --backend portable", 3, "expected/fc.npy");
}
END_TEST

START_TEST(synthetic_weights_are_marked_by_each_command)
{
    expect_exit("run " SYNTHETIC " --output-dir out", 0, MARK);
    expect_exit("inspect net.pbtxt --input-shape x=1x3", 0, MARK);
    expect_exit("convert " SYNTHETIC " --output net.mlir", 0, MARK);
    ASSERT_CONTAINS(file_text("net.mlir"), "// note: " MARK);
    expect_exit("run net.mlir --output-dir out", 0, MARK);
    expect_exit("convert " SYNTHETIC " --output net.tosa", 0, MARK);
    expect_exit("convert net.tosa --output net.json", 0, MARK);
    expect_exit("test net.json --backend portable", 0, "synthetic weights: in 1 of 1 results");

    expect_exit("gen " SYNTHETIC " --output-dir v", 0, MARK);
    shell("mkdir r && cp -r v/net/expected r/net");
    expect_exit("verify v --results r --json v.json", 0, "synthetic weights: in 1 of 1 results");
    ASSERT_CONTAINS(file_text("v.json"), JSON_MARK);
}
END_TEST

START_TEST(marks_and_notes_survive_a_merge)
{
    succeed("test " SYNTHETIC " --backend portable --shard 1/1 --json a.json --junit a.xml");
    ASSERT_CONTAINS(out, "NOTE net.pbtxt: ");
    ASSERT_CONTAINS(file_text("a.json"), JSON_MARK);
    ASSERT_CONTAINS(file_text("a.xml"), JUNIT_MARK);
    const char *whole = out;
    expect_exit("merge a.json --junit b.xml", 0, "synthetic weights: in 1 of 1 results");
    ck_assert_str_eq(out, whole);
    ASSERT_CONTAINS(file_text("b.xml"), JUNIT_MARK);

    succeed("test " REAL " --backend portable --json real.json");
    ck_assert(!strstr(out, "synthetic") && !strstr(file_text("real.json"), "synthetic"));
}
END_TEST

START_TEST(drift_is_reported_and_fails_nothing)
{
    succeed("run " QUANTIZED " --input x=ties.npy --output-dir exact");
    assert_holds("exact/y.npy", 4, 1, (float[]){0, 2, 4, 4});
    expect_exit("test " QUANTIZED
                " --input x=ties.npy --integer-only --backend portable --shard 1/1 "
                "--json a.json",
                0, "50.000%           1  Int8FC");
    const char *layer = "\"codes\": 4, \"differing\": 2, \"share\": 0.5, \"largest_steps\": 1";
    ASSERT_CONTAINS(file_text("a.json"), layer);
    expect_exit("merge a.json --json b.json", 0, "50.000%           1  Int8FC");
    ASSERT_CONTAINS(file_text("b.json"), layer);
}
END_TEST

START_TEST(seeded_inputs_reach_every_code)
{
    enum { COUNT = 4096, CODES = 129 }; /* 0 to 255, halved */
    succeed("run " QUANTIZED " --input-shape x=4096x1 --output-dir out");
    Tensor y = load("out/y.npy", COUNT, 1);
    int uses[CODES] = {0};
    for (Dim i = 0; i < COUNT; i++)
        uses[(int)tensor_real(&y, i) / 2]++;
    tensor_free(&y);
    for (int code = 0; code < CODES; code++)
        ck_assert_msg(uses[code] > 0 && uses[code] < COUNT / 8, "%d: %d", code, uses[code]);
}
END_TEST

static const struct {
    const char *line, *text;
} REFUSALS[] = {
    {"run net.tosa --synthetic-weights", "--synthetic-weights does not apply"},
    {"inspect net.tosa --shapes s.json", "--shapes does not apply"},
    {"convert net.tosa --integer-only --output a.json", "--integer-only does not apply"},
    {"test quick --weights init.pbtxt", "--weights does not apply"},
    {"run net.tosa --weights init.pbtxt", "safetensors"},
    {"test quick --integer-only", "--integer-only does not apply"},
    {"test quick --input-shape x=1", "--input-shape do not apply"},
    {"gen quick --synthetic-weights --output-dir v", "--synthetic-weights does not apply"},
    {"inspect " REAL " --seed 1", "--seed applies only with"},
    {"run " REAL " --integer-only", "--integer-only does not apply"},
    {"run " REAL " --input-shape x=2x3", "does not fit its shape [1, 3]"},
    {"run net.pbtxt --input x=x.npy", "'w'"},
    {"run init.pbtxt --weights net.pbtxt --input x=x.npy", "the predict net as the model"},
    {"run net.pbtxt --weights init.pbtxt", "--input-shape"},
    {"run net.pbtxt --weights g_y.npy --input x=x.npy", "would replace it"},
    {"convert net.pbtxt --weights w.json --input x=x.npy --output w.json", "would replace it"},
    {"convert " REAL " --output x.tosa", "would replace it"},
    {"test net.pbtxt --weights w.json --input x=x.npy --json w.json", "w.json"},
};

START_TEST(a_senseless_command_is_refused_and_harms_nothing)
{
    succeed("convert " REAL " --output net.tosa");
    shell("cp init.pbtxt w.json && cp init.pbtxt g_y.npy && ln x.npy x.tosa");
    expect_exit(REFUSALS[_i].line, 3, REFUSALS[_i].text);
    shell("cmp init.pbtxt w.json && cmp init.pbtxt g_y.npy && cmp x.npy x.tosa");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, a_bare_model_runs_and_converts);
    tcase_add_test(tests, a_descriptor_may_ask_for_any_blob);
    tcase_add_test(tests, a_quantized_blob_holds_unsigned_codes);
    tcase_add_test(tests, an_overwritten_input_gives_its_last_value);
    tcase_add_loop_test(tests, stored_floats_bind_as_the_descriptor_says, 0, COUNT_OF(GOLDENS));
    tcase_add_test(tests, a_binding_golden_must_exist);
    tcase_add_test(tests, synthetic_weights_are_marked_by_each_command);
    tcase_add_test(tests, marks_and_notes_survive_a_merge);
    tcase_add_test(tests, drift_is_reported_and_fails_nothing);
    tcase_add_test(tests, seeded_inputs_reach_every_code);
    tcase_add_loop_test(tests, a_senseless_command_is_refused_and_harms_nothing, 0,
                        COUNT_OF(REFUSALS));
}
