/* The program, as a user runs it. Its path is in $TOSACHECK. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "formats/npy.h"
#include "tests/support/clamp_case.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

static Error error;

static void set_up(void)
{
    program_set_up();
    clamp_case("cases/good.json5", (ClampCase){0});
    clamp_case("cases/illegal.json5", (ClampCase){.output_type = "INT16", .status = "illegal"});
    clamp_case("deep.json5", (ClampCase){.shape = RANK_7});
    clamp_case("wrong.json5", (ClampCase){.golden = "[0, 0, 0, 0, 0, 0]"});
    scratch_file("model.json", clamp_graph((ClampCase){0}));
    scratch_file("broken.json5", "{");
}

static void assert_holds(const char *path, DType type, const double expected[6])
{
    Tensor tensor = {type, SHAPE(2, 3)};
    ASSERT_OK(npy_read(path, &tensor, &error), &error);
    for (Dim i = 0; i < 6; i++)
        ck_assert_double_eq(tensor_real(&tensor, i), expected[i]);
    tensor_free(&tensor);
}

static void store(const char *path, DType type, const double values[6])
{
    Tensor tensor = {type, SHAPE(2, 3)};
    ASSERT_OK(tensor_allocate(&tensor, &error), &error);
    for (Dim i = 0; i < 6; i++)
        tensor_set_real(&tensor, i, values[i]);
    ASSERT_OK(npy_write(path, &tensor, TOSA_0_80, &error), &error);
    tensor_free(&tensor);
}

static const double INPUT[] = {-9, -1, 0, 1, 9, 0}, CLAMPED[] = {-2, -1, 0, 1, 2, 0};

static const struct {
    const char *line, *text;
} SUCCESSES[] = {
    {"--version", "tosacheck 0.2.0\n"},
    {"--help", "  backends "},
    {"run --help", "Example:\n  tosacheck run"},
    {"test -h", "--shard I/N"},
    {"backends", "portable  available"},
    {"run --seed=18446744073709551615 --threads 2 -- model.json", "wrote y.npy: INT8 [2, 3]\n"},
    {"inspect model.json --backend portable", "main\nstep       map           CLAMP -> y\n"},
    {"run model.json --backend portable --profile", " ms       1 x  map           CLAMP -> y\n"},
    {"test cases --backend ref", "illegal graphs: 1 rejected\n2 passed, 0 failed, 0 skipped\n"},
    {"test cases ./cases//good.json5 --backend native --backend=native --exact", "\n2 passed"},
    {"test cases --filter illegal*", "No valid case passed.\n1 passed"},
    {"test cases --backend ref --shard 2/2 --jobs 4 --timeout 99.5", "rejected\nNo valid case"},
    {"test model.json", "ref: 1 inconclusive\nportable: 1 exact; conformant"},
};

START_TEST(commands_succeed)
{
    ck_assert_msg(tosacheck(SUCCESSES[_i].line) == 0, "%s: %s", SUCCESSES[_i].line, err);
    ASSERT_CONTAINS(out, SUCCESSES[_i].text);
    ck_assert_str_eq(err, "");
}
END_TEST

static const struct {
    const char *line;
    int status;
    const char *text;
} REFUSALS[] = {
    {"run deep.json5 --level 8k", 1, "unpredictable: "},
    {"run cases/illegal.json5", 2, "illegal graph: "},
    {"run broken.json5", 3, "broken.json5:1:"},
    {"run absent\x1b.json", 3, "absent\\x1b.json"},
    {"rnu", 3, "did you mean 'run'?"},
    {"run", 3, "run needs CASE|MODEL"},
    {"run a b", 3, "unexpected argument 'b'"},
    {"run model.json --ouptut-dir x", 3, "did you mean '--output-dir'?"},
    {"run model.json --output-dir --seed 1", 3, "--output-dir needs a value"},
    {"run model.json --output-dir model.json/x", 3, "model.json"},
    {"run model.json --precise --backend portable", 3, "--precise needs the backend ref"},
    {"run model.json --profile", 3, "--profile: backend ref has no plan"},
    {"inspect model.json --backend ref", 3, "backend ref has no plan"},
    {"inspect cases/illegal.json5 --backend portable", 2, "illegal graph: "},
    {"run model.json --dump --backend portable", 3, "--dump needs the backend ref"},
    {"--tosa_file model.json --precise_mod 1", 1, "did you mean '--precise_mode'?"},
    {"--tosa_file model.json --tosa_level 8k", 1, "expected NONE or EIGHTK"},
    {"--tosa_file model.json --eval=true", 1, "expected 0 or 1"},
    {"--tosa_file model.json --fp_format %n", 1, "expected WIDTH.PRECISION"},
    {"--tosa_file model.json -p", 1, "--precise_mode needs a value"},
    {"--tosa_file model.json --custom_op_lib_path x.so", 3, "--custom_op_lib_path"},
    {"--tosa_file model.json --ofm_name y --ofm_file y.npy", 3, "1 inputs, and ifm_name has 0"},
    {"--tosa_file model.json --ifm_name x,z --ifm_file x.npy", 3, "ifm_name has 2 entries"},
    {"--test_desc absent.json", 3, "absent.json"},
    {"run model.json --threads 2x", 3, "--threads '2x': expected a whole number"},
    {"run model.json --threads 0", 3, "from 1 to"},
    {"run model.json --seed -1", 3, "expected a whole number"},
    {"run model.json --seed 18446744073709551616", 3, "expected a whole number"},
    {"run model.json --seed 1 --seed 2", 3, "given twice"},
    {"run model.json --level 4k", 3, "none or 8k"},
    {"run model.json --input x", 3, "NAME=FILE.npy"},
    {"run model.json --input-shape x=2x", 3, "positive sizes"},
    {"run model.json --input-shape x=2x4", 3, "does not fit"},
    {"run model.json --weights w.bin", 3, "w.bin: cannot open"},
    {"run model.json --synthetic-weights", 3, "--synthetic-weights does not apply"},
    {"run model.json --backend avx521", 3, "did you mean 'avx512'?"},
    {"run model.json --backend all", 3, "only 'tosacheck test'"},
    {"test absent", 3, "absent: No such file"},
    {"test cases --htlm x", 3, "unknown option '--htlm'"},
    {"test cases --exact=yes", 3, "takes no value"},
    {"test cases --shard 0/2", 3, "expected I/N"},
    {"test cases --shard 3/2", 3, "expected I/N"},
    {"test cases --timeout nan", 3, "positive number"},
    {"test cases --filter nothing", 3, "nothing was tested"},
    {"test model.json --backend ref", 3, "nothing was tested"},
    {"test cases broken.json5", 3, "1 case could not be read"},
    {"test cases --json r --junit r", 3, "both reports"},
};

START_TEST(a_refusal_is_one_line_and_writes_no_output)
{
    ck_assert_msg(tosacheck(REFUSALS[_i].line) == REFUSALS[_i].status, "%s: %s", REFUSALS[_i].line,
                  err);
    ASSERT_CONTAINS(err, REFUSALS[_i].text);
    ck_assert_str_eq(strchr(err, '\n'), "\n");
    ck_assert(access("y.npy", F_OK) != 0);
}
END_TEST

START_TEST(run_writes_what_the_graph_computes)
{
    store("x.npy", DTYPE_INT8, INPUT);
    ck_assert_int_eq(tosacheck("run model.json --input x=x.npy --output-dir a/b --backend native"),
                     0);
    assert_holds("a/b/y.npy", DTYPE_INT8, CLAMPED);
    ck_assert_int_eq(tosacheck("run cases/good.json5 --output-dir a/b"), 0);
    ck_assert_str_eq(out, "replaced a/b/y.npy: INT8 [2, 3]\n");
    assert_holds("a/b/y.npy", DTYPE_INT8, CLAMPED);
}
END_TEST

static void write_arm_case(DType type)
{
    store("x.npy", type, INPUT);
    scratch_file("desc.json", "{'tosa_file': 'model.json', 'ifm_name': ['x'], "
                              "'ifm_file': ['x.npy'], 'ofm_name': ['y'], 'ofm_file': ['y.npy']}");
}

START_TEST(run_keeps_inputs_and_goldens)
{
    write_arm_case(DTYPE_INT8);
    ck_assert_int_eq(tosacheck("run ."), 0);
    ck_assert_int_eq(tosacheck("run ."), 0); /* the same output again does no harm */

    store("y.npy", DTYPE_INT8, INPUT);
    store("expected/y.npy", DTYPE_INT8, INPUT);
    ck_assert_int_eq(tosacheck("run ."), 3);
    ck_assert_int_eq(tosacheck("run . --output-dir expected"), 3);
    ck_assert_int_eq(tosacheck("run model.json --input x=y.npy"), 3);
    assert_holds("y.npy", DTYPE_INT8, INPUT);
    assert_holds("expected/y.npy", DTYPE_INT8, INPUT);

    ck_assert_int_eq(tosacheck("run . --output-dir ."), 0);
    assert_holds("y.npy", DTYPE_INT8, CLAMPED);
}
END_TEST

START_TEST(stored_floats_are_measured_but_do_not_bind)
{
    scratch_file("model.json", clamp_graph((ClampCase){.type = "FP32"}));
    write_arm_case(DTYPE_FP32);
    store("expected/y.npy", DTYPE_FP32, (double[]){-2, -1, 0, 1.25, 2, 0});
    ck_assert_int_eq(tosacheck("test . --backend ref --backend portable --json r.json"), 0);
    ck_assert_str_eq(report_verdicts(json_file("r.json")), "ref=inconclusive portable=exact");
    ASSERT_CONTAINS(out, "by at most 0.25\n");
}
END_TEST

START_TEST(test_fails_with_both_reports)
{
    ck_assert_int_eq(
        tosacheck("test wrong.json5 ./cases/ --backend portable --json a/r.json --junit b/r.xml"),
        1);
    ASSERT_CONTAINS(out, "FAIL wrong.json5 [ref] wrong: output 'y': 4 of 6 elements differ");
    ck_assert_str_eq(strstr(out, "\n2 passed"), "\n2 passed, 1 failed, 1 skipped\n");
    json_object *report = json_file("a/r.json");
    ck_assert_str_eq(report_verdicts(report),
                     "portable=exact portable=rejected ref=wrong portable=inconclusive");
    ck_assert_str_eq(json_at(report, "/cases/0/id"), "cases/good.json5");
    ASSERT_CONTAINS(file_text("b/r.xml"), "tests=\"4\" failures=\"1\" errors=\"0\" skipped=\"1\">");
}
END_TEST

START_TEST(an_unwritable_report_is_found_before_the_run)
{
    ck_assert_int_eq(tosacheck("test wrong.json5 --junit model.json/r.xml"), 3);
    ck_assert_str_eq(out, "");
}
END_TEST

START_TEST(ctrl_c_still_writes_the_report)
{
    interrupted_from_the_start = true;
    ck_assert_int_eq(tosacheck("test cases --json r.json"), 3);
    ck_assert_str_eq(err, "tosacheck: interrupted\n");
    ck_assert_str_eq(json_at(json_file("r.json"), "/complete"), "false");
}
END_TEST

START_TEST(a_full_stdout_is_an_error)
{
    stdout_path = "/dev/full";
    ck_assert_int_eq(tosacheck("test cases"), 3);
    ASSERT_CONTAINS(err, "cannot write to standard output");
}
END_TEST

/* In "arm/": y = |v + x|, and the variable v, which starts as zeros, becomes the sum. */
static void write_stateful_case(const char *descriptor_fields)
{
    scratch_file(
        "arm/g.json",
        "{version: {_major: 1, _minor: 0}, regions: [{name: 'main', blocks: [{name: 'main',"
        "inputs: ['x'], outputs: ['y'], operators: ["
        "  {op: 'IDENTITY', inputs: ['v'], outputs: ['../a']},"
        "  {op: 'ADD', inputs: ['../a', 'x'], outputs: ['..:a']},"
        "  {op: 'IDENTITY', inputs: ['..:a'], outputs: ['v']},"
        "  {op: 'ABS', inputs: ['..:a'], outputs: ['y']}], tensors: ["
        "{name: 'x', type: 'FP16', shape: [2, 3]}, {name: 'y', type: 'FP16', shape: [2, 3]},"
        "{name: '../a', type: 'FP16', shape: [2, 3]}, {name: '..:a', type: 'FP16', shape: [2, 3]},"
        "{name: 'v', type: 'FP16', shape: [2, 3], variable: true, variable_name: 'state',"
        " data: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}]}]}]}");
    char text[512];
    snprintf(text, sizeof text,
             "{tosa_file: 'g.json', ifm_name: ['x'], ifm_file: ['x.npy'], ofm_name: ['y'], %s}",
             descriptor_fields);
    scratch_file("arm/desc.json", text);
    store("arm/x.npy", DTYPE_FP16, INPUT);
}

#define PLAIN_OUTPUT "ofm_file: ['y.npy']"
static const double ZEROS[6], MAGNITUDES[] = {9, 1, 0, 1, 9, 0};

START_TEST(run_dumps_under_safe_and_distinct_names)
{
    write_stateful_case(PLAIN_OUTPUT);
    ck_assert_msg(tosacheck("run arm --dump --precise --output-dir dump") == 0, "%s", err);
    ASSERT_CONTAINS(out, "wrote dump/y.npy: FP64");
    assert_holds("dump/intermediates/_._a.npy", DTYPE_FP64, ZEROS);
    assert_holds("dump/intermediates/_._a-3.npy", DTYPE_FP64, INPUT);
    assert_holds("dump/intermediates/y.npy", DTYPE_FP64, MAGNITUDES);
}
END_TEST

START_TEST(called_as_arms_model_it_writes_beside_the_descriptor)
{
    write_stateful_case("ofm_file: ['beside.npy']");
    ck_assert(symlink(program, "tosa_reference_model") == 0 && chdir("arm") == 0);
    program = "../tosa_reference_model";
    ck_assert_msg(tosacheck("") == 0, "%s", err);
    assert_holds("beside.npy", DTYPE_FP16, MAGNITUDES);
}
END_TEST

START_TEST(arms_flags_can_stop_short_of_writing)
{
    write_stateful_case("ofm_file: ['never.npy'], meta: {data_gen: {}}");
    ck_assert_int_eq(tosacheck("--test_desc arm/desc.json --validate_only=1 --ifm_file no.npy"), 0);
    ck_assert_int_eq(tosacheck("--test_desc arm/desc.json --eval 0 --ifm_file no.npy"), 3);
    ASSERT_CONTAINS(err, "tosa_verif_run_tests");
    ck_assert_int_eq(tosacheck("--test_desc arm/desc.json --eval 0"), 0);
    ck_assert_int_eq(tosacheck("--test_desc arm/desc.json --output_tensors 0 -p1 -o log "
                               "--dump_intermediates 1 --fp_format 4.1"),
                     0);
    ASSERT_CONTAINS(file_text("log"), "Name: y DType=FP64 Shape=[2, 3]\n[  9.0  1.0  0.0 ]\n");
    ck_assert(access("arm/never.npy", F_OK) != 0);
}
END_TEST

START_TEST(arms_variable_files_carry_state_between_runs)
{
    write_stateful_case(PLAIN_OUTPUT ", variable_name: ['v'], variable_file: ['v.npy']");
    ck_assert_msg(tosacheck("--test_desc=arm/desc.json") == 0, "%s", err);
    assert_holds("arm/v.npy", DTYPE_FP16, INPUT);
    ck_assert_int_eq(tosacheck("--test_desc=arm/desc.json --variable_name state "
                               "--initialize_variable_tensor_from_numpy 1"),
                     0);
    assert_holds("arm/y.npy", DTYPE_FP16, (double[]){18, 2, 0, 2, 18, 0});
}
END_TEST

START_TEST(only_arms_flags_may_name_an_output_outside_the_folder)
{
    write_stateful_case("ofm_file: ['../outside.npy']");
    ck_assert_int_eq(tosacheck("--test_desc arm/desc.json"), 3);
    ck_assert(access("outside.npy", F_OK) != 0);
    ck_assert_int_eq(tosacheck("--test_desc arm/desc.json --ofm_file x.npy"), 3);
    ck_assert_int_eq(tosacheck("--test_desc arm/desc.json --ofm_file ../outside.npy"), 0);
    assert_holds("outside.npy", DTYPE_FP16, MAGNITUDES);
}
END_TEST

START_TEST(arms_precise_mode_writes_the_bounds_that_are_required)
{
    write_stateful_case("ofm_file: ['e.npy'], test_requirements: {bounds_file_required: true}");
    ck_assert_int_eq(tosacheck("--test_desc arm/desc.json -p 1"), 3);
    ASSERT_CONTAINS(err, "several operators");
    scratch_file(
        "arm/g.json",
        "{version: {_major: 1, _minor: 0}, regions: [{name: 'main', blocks: [{name: 'main',"
        "inputs: ['x'], outputs: ['y'], operators: [{op: 'COS', inputs: ['x'], outputs: ['y']}],"
        "tensors: [{name: 'x', type: 'FP16', shape: [2, 3]},"
        "{name: 'y', type: 'FP16', shape: [2, 3]}]}]}]}");
    ck_assert_msg(tosacheck("--test_desc arm/desc.json -p 1") == 0, "%s", err);
    assert_holds("arm/bounds_e.npy", DTYPE_FP64, (double[]){10, 2, 1, 2, 10, 1}); /* 1 + |x| */
}
END_TEST

START_TEST(arms_default_level_follows_the_version)
{
    scratch_file("deep_old.json", clamp_graph((ClampCase){.shape = RANK_7}));
    scratch_file(
        "deep_new.json",
        "{version: {_major: 1, _minor: 0}, regions: [{name: 'main', blocks: [{name: 'main',"
        "inputs: ['x'], outputs: ['x'], tensors: [{name: 'x', type: 'INT8', shape: " RANK_7
        "}, {name: 'y', type: 'INT8', shape: " RANK_7 "}],"
        "operators: [{op: 'IDENTITY', inputs: ['x'], outputs: ['y']}]}]}]}");
    ck_assert_int_eq(tosacheck("--validate_only 1 --tosa_file deep_old.json"), 0);
    ck_assert_int_eq(tosacheck("--validate_only 1 --tosa_file deep_old.json --tosa_level EIGHTK"),
                     1);
    ck_assert_int_eq(tosacheck("--validate_only 1 --tosa_file deep_new.json"), 2); /* as Arm's */
    ck_assert_int_eq(tosacheck("--validate_only 1 --tosa_file deep_new.json --tosa_level NONE"), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, commands_succeed, 0, COUNT_OF(SUCCESSES));
    tcase_add_loop_test(tests, a_refusal_is_one_line_and_writes_no_output, 0, COUNT_OF(REFUSALS));
    tcase_add_test(tests, run_writes_what_the_graph_computes);
    tcase_add_test(tests, run_keeps_inputs_and_goldens);
    tcase_add_test(tests, stored_floats_are_measured_but_do_not_bind);
    tcase_add_test(tests, test_fails_with_both_reports);
    tcase_add_test(tests, an_unwritable_report_is_found_before_the_run);
    tcase_add_test(tests, ctrl_c_still_writes_the_report);
    tcase_add_test(tests, a_full_stdout_is_an_error);
    tcase_add_test(tests, run_dumps_under_safe_and_distinct_names);
    tcase_add_test(tests, called_as_arms_model_it_writes_beside_the_descriptor);
    tcase_add_test(tests, arms_flags_can_stop_short_of_writing);
    tcase_add_test(tests, arms_variable_files_carry_state_between_runs);
    tcase_add_test(tests, only_arms_flags_may_name_an_output_outside_the_folder);
    tcase_add_test(tests, arms_precise_mode_writes_the_bounds_that_are_required);
    tcase_add_test(tests, arms_default_level_follows_the_version);
}
