/* The program, as a user runs it. Its path is in $TOSACHECK. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "formats/npy.h"
#include "tests/support/clamp_case.h"
#include "tests/support/testing.h"

static Error error;
static char *program;
static const char *stdout_path = "stdout";
static bool interrupted_from_the_start;
static const char *out, *err;

static void set_up(void)
{
    const char *path = getenv("TOSACHECK");
    program = realpath(path ? path : "build/tosacheck", NULL);
    ck_assert_msg(program, "the program is not built");
    ck_assert(chdir(scratch_path(".")) == 0);
    clamp_case("cases/good.json5", (ClampCase){0});
    clamp_case("cases/illegal.json5", (ClampCase){.output_type = "INT16", .status = "illegal"});
    clamp_case("deep.json5", (ClampCase){.shape = RANK_7});
    clamp_case("wrong.json5", (ClampCase){.golden = "[0, 0, 0, 0, 0, 0]"});
    scratch_file("model.json", clamp_graph((ClampCase){0}));
    scratch_file("broken.json5", "{");
}

static bool redirect(int descriptor, const char *path)
{
    return dup2(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), descriptor) >= 0;
}

/* A signal that is held back stays pending across exec, so no timing is involved. */
static void leave_interruption_pending(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    signal(SIGINT, SIG_DFL);
    sigprocmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGINT);
}

/* Runs the program on the words of `line`, sets `out` and `err`, and returns the exit status. */
static int tosacheck(const char *line)
{
    const pid_t child = fork();
    if (child == 0) {
        char *words[32] = {program, strtok(strdup(line), " ")};
        for (int i = 1; words[i]; i++)
            words[i + 1] = strtok(NULL, " ");
        if (interrupted_from_the_start)
            leave_interruption_pending();
        if (redirect(STDOUT_FILENO, stdout_path) && redirect(STDERR_FILENO, "stderr"))
            execv(program, words);
        _exit(127);
    }
    int status;
    ck_assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
    out = access("stdout", F_OK) == 0 ? file_text("stdout") : "";
    err = file_text("stderr");
    return WEXITSTATUS(status);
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
    {"--version", "tosacheck 0.1.0\n"},
    {"--help", "  backends "},
    {"run --help", "Example:\n  tosacheck run"},
    {"test -h", "--shard I/N"},
    {"backends", "portable  available"},
    {"run --seed=18446744073709551615 --threads 2 -- model.json", "wrote y.npy: INT8 [2, 3]\n"},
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
    {"run model.json --threads 2x", 3, "--threads '2x': expected a whole number"},
    {"run model.json --threads 0", 3, "from 1 to"},
    {"run model.json --seed -1", 3, "expected a whole number"},
    {"run model.json --seed 18446744073709551616", 3, "expected a whole number"},
    {"run model.json --seed 1 --seed 2", 3, "given twice"},
    {"run model.json --level 4k", 3, "none or 8k"},
    {"run model.json --input x", 3, "NAME=FILE.npy"},
    {"run model.json --input-shape x=2x", 3, "positive sizes"},
    {"run model.json --input-shape x=2x4", 3, "does not fit"},
    {"run model.json --weights w.bin", 3, "--weights does not apply"},
    {"run model.json --backend avx521", 3, "did you mean 'avx512'?"},
    {"run model.json --backend all", 3, "only 'tosacheck test'"},
    {"test absent", 3, "absent: No such file"},
    {"test cases --html x", 3, "unknown option '--html'"},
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
}
