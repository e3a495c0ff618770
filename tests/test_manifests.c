#include <errno.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "tests/support/clamp_case.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

#define RUN "exec \"$TOSACHECK\" run \"$1\" --output-dir \"$2\""
#define ALL_CLAIMS                                                                            \
    "profiles: [PRO-INT, PRO-FP]\nextensions: [EXT-INT16, EXT-INT4, EXT-BF16, EXT-VARIABLE, " \
    "EXT-CONTROLFLOW, EXT-DYNAMIC, EXT-DOUBLEROUND]\n"

/* The script gets the descriptor, the output folder and the graph, and runs in "my npu". */
static void write_backend(const char *keys, const char *script)
{
    char text[2048];
    snprintf(text, sizeof text,
             "name: npu\ncommand: [./runner, '{descriptor}', '{output_dir}', '{graph}']\n%s%s\n",
             strstr(keys, "profiles") ? "" : "profiles: [PRO-INT]\n", keys);
    scratch_file("my npu/m.yaml", text);
    snprintf(text, sizeof text, "#!/bin/sh\n%s\n", script);
    scratch_file("my npu/runner", text);
    shell("chmod +x npu/runner");
}

static void set_up(void)
{
    program_set_up();
    shell("rm -rf 'my npu' npu temporary got && mkdir 'my npu' temporary && ln -s 'my npu' npu");
    setenv("TMPDIR", scratch_path("temporary"), 1);
    clamp_case("a.json5", (ClampCase){0});
    clamp_case("b.json5", (ClampCase){.input_name = "second"});
    clamp_case("illegal.json5",
               (ClampCase){.output_type = "INT16", .status = "illegal", .golden = ""});
}

static json_object *report;

static const char *verdicts_of(const char *arguments)
{
    char line[512];
    snprintf(line, sizeof line, "test %s --backend npu/m.yaml --json report.json", arguments);
    unlink("report.json");
    tosacheck(line);
    ck_assert_msg(access("report.json", F_OK) == 0, "%s", err);
    report = json_file("report.json");
    return report_verdicts(report);
}

/* Reading */

#define NAME "name: x\n"
#define COMMAND "command: [sh]\n"
#define SOUND NAME COMMAND "profiles: [PRO-INT]\n"

static const char *const MISTAKES[][2] = {
    {"[1]", "must be an object"},
    {COMMAND "profiles: [PRO-INT]", "'name'"},
    {NAME COMMAND, "'profiles'"},
    {NAME COMMAND "profiles: []", "'profiles' is empty"},
    {NAME COMMAND "profiles: [PRO_INT]",
     "m.yaml:3:12: profiles: 'PRO_INT' is not one of PRO-INT, PRO-FP; did"},
    {SOUND "extentions: []", "did you mean 'extensions'?"},
    {SOUND "extensions: [PRO-FP]", "'PRO-FP' is not one of EXT-INT16"},
    {SOUND "format_version: 2\nnovelty: 1", "newer than this tosacheck"},
    {SOUND "graph: onnx", "tosa, json, mlir"},
    {SOUND "version: 0.9", "0.60, 0.70, 0.80 or 1.0"},
    {SOUND "tensors: csv", "raw"},
    {SOUND "level: 4k", "none, 8k"},
    {SOUND "timeout: 0", "positive"},
    {"name: ref\n" COMMAND "profiles: [PRO-INT]", "belongs to a built-in backend"},
    {NAME "profiles: [PRO-INT]\ncommand: sh -c true", "must be a list"},
    {NAME "profiles: [PRO-INT]\ncommand: [sh, {graph}]", "put quotes"},
    {NAME "profiles: [PRO-INT]\ncommand: [sh, '{output-dir}']", "did you mean '{output_dir}'?"},
    {NAME "profiles: [PRO-INT]\ncommand: [no-such-runner]", "no-such-runner is not on PATH"},
    {NAME "profiles: [PRO-INT]\ncommand: [./m.yaml]", "is not executable"},
};

START_TEST(a_mistake_is_explained)
{
    scratch_file("my npu/m.yaml", MISTAKES[_i][0]);
    ck_assert_int_eq(tosacheck("test a.json5 --backend npu/m.yaml"), 3);
    ASSERT_CONTAINS(err, MISTAKES[_i][1]);
}
END_TEST

START_TEST(two_backends_cannot_share_a_name)
{
    write_backend("", RUN);
    shell("cp npu/m.yaml npu/other.yaml");
    ck_assert_int_eq(tosacheck("test a.json5 --backend npu/m.yaml --backend npu/other.yaml"), 3);
    ASSERT_CONTAINS(err, "two backends are named 'npu'");
}
END_TEST

/* Verdicts */

static const struct {
    const char *script, *verdicts, *message;
} ENDINGS[] = {
    {RUN, "npu=exact npu=rejected", ""},
    {"exit 2", "npu=refused-legal npu=rejected", "calls the graph illegal"},
    {"exit 77", "npu=refused-legal npu=unsupported", "does not support"},
    {"exit 1", "npu=crash npu=crash", "exited with status 1"},
    {"kill -SEGV $$", "npu=crash npu=crash", "signal 11"},
    {"exit 0", "npu=wrong npu=accepted-illegal",
     "output 'y': the program did not write result-0.npy"},
    {"echo junk >\"$2/result-0.npy\"", "npu=wrong npu=accepted-illegal",
     "output 'y': result-0.npy: "},
    {"mkfifo \"$2/result-0.npy\"", "npu=wrong npu=accepted-illegal", "result-0.npy"},
    {"cp \"$2/../input-0.npy\" \"$2/result-0.npy\"", "npu=wrong npu=accepted-illegal",
     "differ from the reference"},
};

START_TEST(each_ending_has_its_verdict)
{
    write_backend("", ENDINGS[_i].script);
    ck_assert_str_eq(verdicts_of("a.json5 illegal.json5"), ENDINGS[_i].verdicts);
    ASSERT_CONTAINS(json_at(report, "/cases/0/message"), ENDINGS[_i].message);
}
END_TEST

START_TEST(each_outside_backend_is_asked_about_an_illegal_graph)
{
    write_backend("", "exit 0");
    scratch_file("dies.yaml",
                 "{name: dies, command: [sh, -c, 'kill -KILL $$'], profiles: [PRO-INT]}");
    scratch_file("strict.yaml", "{name: strict, command: [sh, -c, exit 2], profiles: [PRO-INT]}");
    ck_assert_str_eq(
        verdicts_of("illegal.json5 --backend dies.yaml --backend portable --backend strict.yaml"),
        "dies=crash portable=rejected strict=rejected npu=accepted-illegal");
}
END_TEST

START_TEST(what_is_not_claimed_is_not_handed_over)
{
    write_backend("", "exit 1");
    clamp_case("float.json5", (ClampCase){.type = "FP32", .golden = ""});
    clamp_case("deep.json5", (ClampCase){.shape = RANK_7});
    clamp_case("bad-float.json5",
               (ClampCase){.output_type = "FP32", .status = "illegal", .golden = ""});
    clamp_case(
        "bad-deep.json5",
        (ClampCase){.shape = RANK_7, .output_type = "INT16", .status = "illegal", .golden = ""});
    ck_assert_str_eq(verdicts_of("float.json5 deep.json5 bad-float.json5 bad-deep.json5"),
                     "npu=unsupported npu=unsupported npu=unsupported npu=unsupported");
}
END_TEST

START_TEST(the_program_is_told_nothing_of_the_answer)
{
    write_backend("", "cat \"$1\" >>seen; cd \"$2/..\" && find . | LC_ALL=C sort | xargs "
                      ">\"$OLDPWD/files\"; exit 2");
    verdicts_of("illegal.json5 a.json5 --jobs 1");
    ck_assert_str_eq(file_text("npu/files"), ". ./desc.json ./input-0.npy ./results ./test.tosa\n");
    ASSERT_CONTAINS(file_text("npu/seen"), "ofm_file");
    ck_assert(!strstr(file_text("npu/seen"), "expected"));
}
END_TEST

/* Formats and versions */

static const char *const FORMS[][2] = {
    {"graph: tosa\nversion: 0.80", "test.tosa 0.80"},
    {"graph: json\nversion: '0.60'\nformat_version: 1", "test.json 0.60"},
    {"graph: mlir\nlevel: none", "test.mlir 1.0"},
};

START_TEST(cases_come_in_the_form_asked_for)
{
    char keys[256];
    snprintf(keys, sizeof keys, ALL_CLAIMS "%s", FORMS[_i][0]);
    write_backend(keys, "echo \"${3##*/}\" $(\"$TOSACHECK\" inspect \"$3\" | grep -Eo "
                        "'[01][.][0-9]+' | head -1) >form\n" RUN);
    ASSERT_CONTAINS(verdicts_of("quick --filter rescale/int8/* --jobs 1"), "npu=exact");
    ck_assert_str_eq(json_at(report, "/summary/failed"), "0");
    ASSERT_CONTAINS(file_text("npu/form"), FORMS[_i][1]);
}
END_TEST

START_TEST(raw_tensors_are_bare_bytes)
{
    write_backend("tensors: raw", "tr '\\003-\\177\\200-\\375' '[\\002*125][\\376*]' "
                                  "<\"$2/../input-0.bin\" >\"$2/result-0.bin\"");
    ck_assert_str_eq(verdicts_of("a.json5"), "npu=exact");
    write_backend("tensors: raw", "printf 12345 >\"$2/result-0.bin\"");
    ck_assert_str_eq(verdicts_of("a.json5"), "npu=wrong");
    ASSERT_CONTAINS(json_at(report, "/cases/0/message"), "has 5 bytes");
}
END_TEST

START_TEST(all_invocations_go_into_one_call)
{
    write_backend(ALL_CLAIMS, "cat \"$1\" >>seen\n" RUN);
    ASSERT_CONTAINS(verdicts_of("quick --filter variable*"), "npu=exact");
    ck_assert_str_eq(json_at(report, "/summary/failed"), "0");
    ASSERT_CONTAINS(file_text("npu/seen"), "result-0-run2.npy");
}
END_TEST

#define FLOAT_CASE(version, op, a, b)                                                       \
    "{format_version: 1, inputs: {a: [" a "], b: [" b "]}, graph: {version: " version ","   \
    " regions: [{name: 'main', blocks: [{name: 'main', inputs: ['a', 'b'], outputs: ['c']," \
    "  operators: [{op: '" op "', inputs: ['a', 'b'], outputs: ['c']}], tensors: ["         \
    "   {name: 'a', type: 'FP32', shape: [1]}, {name: 'b', type: 'FP32', shape: [1]},"      \
    "   {name: 'c', type: 'FP32', shape: [1]}]}]}]}}"

START_TEST(a_case_whose_status_changes_is_unsupported)
{
    write_backend(ALL_CLAIMS, RUN);
    scratch_file("positive.json5", FLOAT_CASE("{_major: 0, _minor: 80}", "POW", "2", "2"));
    scratch_file("negative.json5", FLOAT_CASE("{_major: 0, _minor: 80}", "POW", "-2", "2"));
    ck_assert_str_eq(verdicts_of("negative.json5 positive.json5"), "npu=unsupported npu=exact");
    ASSERT_CONTAINS(json_at(report, "/cases/0/message"), "ends another way in TOSA 1.0");
}
END_TEST

START_TEST(floats_are_judged_by_the_precision_rules)
{
    /* 1 + 2^-24 is a tie, and this is the neighbour that is not even. */
    write_backend(ALL_CLAIMS "tensors: raw", "printf '\\001\\000\\200\\077' >\"$2/result-0.bin\"");
    scratch_file("tie.json5",
                 FLOAT_CASE("{_major: 1, _minor: 0}", "ADD", "1", "5.960464477539063e-08"));
    ck_assert_str_eq(verdicts_of("tie.json5"), "npu=within-tolerance");
    ck_assert_str_eq(verdicts_of("tie.json5 --exact"), "npu=wrong");
}
END_TEST

/* Containment */

/* Runs the second case properly. On the first it leaves a file, a child, and an orphan in a
 * session of its own, and then misbehaves. */
#define MESS(then)                                                                         \
    "grep -q second \"$1\" && " RUN "\nmkdir -p \"$TMPDIR/a/b\" && : >\"$TMPDIR/a/b/c\"\n" \
    "sleep 600 & echo $! $$ >started\n"                                                    \
    "(setsid sleep 600 & echo $! >>started)\necho last words >&2\n" then

static void assert_nothing_is_left(void)
{
    int count = 0;
    char *next = (char *)file_text("npu/started");
    for (long process; (process = strtol(next, &next, 10)) > 0; count++)
        ck_assert(kill((pid_t)process, 0) != 0 && errno == ESRCH);
    ck_assert_int_eq(count, 3);
    ck_assert_msg(rmdir("temporary") == 0, "a temporary file is left");
}

START_TEST(locked_temporary_folders_are_removed)
{
    /* Root would pass through the locks. */
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    ck_assert_int_eq(syscall(SYS_capset, &header, none), 0);

    Arena arena = {0};
    Error error;
    ASSERT_OK(folder_temporary(&arena, &error), &error);
    shell("cd temporary/* && mkdir -p a/b && : >a/b/c && chmod 0 a/b && chmod a-w a");
    arena_release(&arena);
    ck_assert_msg(rmdir("temporary") == 0, "a temporary file is left");
}
END_TEST

static const char *const MISHAPS[][4] = {
    {"", MESS("kill -ABRT $$"), "npu=crash npu=exact", "last words"},
    {"", MESS("exit 0"), "npu=wrong npu=exact", "last words"},
    {"", MESS("yes | head -c 20000000; echo the end; exit 1"), "npu=crash npu=exact", "y\nthe end"},
    {"timeout: 3", MESS("wait"), "npu=timeout npu=exact", "last words"},
    {"timeout: 3", MESS("yes again"), "npu=timeout npu=exact", "again"},
};

START_TEST(a_mishap_costs_one_case)
{
    write_backend(MISHAPS[_i][0], MISHAPS[_i][1]);
    ck_assert_str_eq(verdicts_of("a.json5 b.json5 --jobs 1"), MISHAPS[_i][2]);
    const char *kept = json_at(report, "/cases/0/stderr");
    ASSERT_CONTAINS(kept, MISHAPS[_i][3]);
    ck_assert_uint_le(strlen(kept), 2048);
    assert_nothing_is_left();
}
END_TEST

static const char *const INTERRUPTED[] = {"test a.json5", "run a.json5 --output-dir got"};

START_TEST(an_interruption_leaves_nothing_behind)
{
    write_backend("", MESS("kill -INT $(cat ../first); wait"));
    char command[256];
    snprintf(command, sizeof command,
             "sh -c 'echo $$ >first; exec \"$TOSACHECK\" %s --backend npu/m.yaml' >/dev/null "
             "2>said; [ $? = 3 ]",
             INTERRUPTED[_i]);
    signal(SIGINT, SIG_DFL);
    shell(command);
    ASSERT_CONTAINS(file_text("said"), "interrupted");
    assert_nothing_is_left();
}
END_TEST

START_TEST(run_takes_a_manifest)
{
    write_backend("version: '0.70'", RUN);
    succeed("run a.json5 --backend npu/m.yaml --output-dir got");
    succeed("run a.json5 --output-dir expected");
    shell("cmp got/y.npy expected/y.npy");

    write_backend("timeout: 3", MESS("wait"));
    ck_assert_int_eq(tosacheck("run a.json5 --backend npu/m.yaml --output-dir got"), 3);
    ASSERT_CONTAINS(err, "last words");
    ASSERT_CONTAINS(err, "took more than 3 s");
    assert_nothing_is_left();
}
END_TEST

/* Finding Arm's model */

START_TEST(arm_is_never_our_own_drop_in)
{
    shell("mkdir npu/link npu/copy && ln -s \"$TOSACHECK\" npu/link/tosa_reference_model &&"
          "cp \"$TOSACHECK\" npu/copy/tosa_reference_model");
    unsetenv("TOSACHECK_ARM");
    setenv("PATH", "npu/link:npu/copy", 1);
    ck_assert_int_eq(tosacheck("test a.json5 --backend arm"), 3);
    ASSERT_CONTAINS(err, "pip install tosa-tools");
    setenv("TOSACHECK_ARM", "npu/link/tosa_reference_model", 1);
    ck_assert_int_eq(tosacheck("test a.json5 --backend arm"), 3);
    ASSERT_CONTAINS(err, "names tosacheck itself");
}
END_TEST

START_TEST(arm_is_started_without_its_python_script)
{
    shell("cd npu && real=lib/python3.11/site-packages/bin && mkdir -p bin $real &&"
          "printf '#!/bin/sh\\nexit 9 # tosa_tools_cli\\n' >bin/tosa_reference_model &&"
          "printf '#!/bin/sh\\nexec \"$TOSACHECK\" \"$@\"\\n' >$real/tosa_reference_model &&"
          "chmod +x bin/* $real/*");
    unsetenv("TOSACHECK_ARM");
    setenv("PATH", "npu/bin", 1);
    succeed("test a.json5 illegal.json5 --backend arm");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, a_mistake_is_explained, 0, COUNT_OF(MISTAKES));
    tcase_add_test(tests, two_backends_cannot_share_a_name);
    tcase_add_loop_test(tests, each_ending_has_its_verdict, 0, COUNT_OF(ENDINGS));
    tcase_add_test(tests, each_outside_backend_is_asked_about_an_illegal_graph);
    tcase_add_test(tests, what_is_not_claimed_is_not_handed_over);
    tcase_add_test(tests, the_program_is_told_nothing_of_the_answer);
    tcase_add_loop_test(tests, cases_come_in_the_form_asked_for, 0, COUNT_OF(FORMS));
    tcase_add_test(tests, raw_tensors_are_bare_bytes);
    tcase_add_test(tests, all_invocations_go_into_one_call);
    tcase_add_test(tests, a_case_whose_status_changes_is_unsupported);
    tcase_add_test(tests, floats_are_judged_by_the_precision_rules);
    tcase_add_test(tests, locked_temporary_folders_are_removed);
    tcase_add_loop_test(tests, a_mishap_costs_one_case, 0, COUNT_OF(MISHAPS));
    tcase_add_loop_test(tests, an_interruption_leaves_nothing_behind, 0, COUNT_OF(INTERRUPTED));
    tcase_add_test(tests, run_takes_a_manifest);
    tcase_add_test(tests, arm_is_never_our_own_drop_in);
    tcase_add_test(tests, arm_is_started_without_its_python_script);
}
