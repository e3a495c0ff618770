/* Baselines, reruns, reproduction commands, the summary by profile, and merge. */
#include <stdlib.h>

#include "base/memory.h"
#include "tests/support/clamp_case.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

#define VERIFY "verify v --results r"
#define GUARDED VERIFY " --baseline b.yaml"
#define INT_0 "abs/int32/random/0"
#define INT_1 "abs/int32/random/1"
#define BF16_0 "abs/bf16/random/0"
#define NPU "{name: npu, command: ['false'], profiles: [PRO-INT]}"
#define ENTRY(pattern, verdict) \
    "{case: '" pattern "', backend: results, verdict: " verdict ", reason: the why},"
#define BASELINE(entries) scratch_file("b.yaml", "{format_version: 1, entries: [" entries "]}")

static Arena arena;
static Error error;

static void shell_on(const char *format, const char *word)
{
    shell(arena_printf(&arena, &error, "x='%s' && %s", word, format));
}

static void spoil(const char *id)
{
    shell_on("for f in r/$x/*.bin; do tr '\\0-\\377' 'A' <$f >t && mv t $f; done", id);
}

static void mend(const char *id)
{
    shell_on("mkdir -p r/$x && cp v/$x/expected/*.bin r/$x", id);
}

/* Vectors in v/ and their results in r/, of which only INT_1 is wrong. */
static void set_up(void)
{
    program_set_up();
    shell("rm -rf ./*");
    scratch_file("s.yaml", "{format_version: 1, seed: 5, groups: [{operators: [ABS],"
                           "types: [INT32, BF16], data: random, count: 2}]}");
    succeed("gen s.yaml --output-dir v --emit bin");
    mend(INT_0), mend(INT_1), mend(BF16_0), mend("abs/bf16/random/1");
    spoil(INT_1);
}

static void expect(const char *line, int status, const char *text)
{
    ck_assert_msg(tosacheck(line) == status, "%s: %s%s", line, out, err);
    ASSERT_CONTAINS(status == 3 ? err : out, text);
}

/* Baselines */

START_TEST(a_known_failure_passes_but_is_never_conformant)
{
    BASELINE(ENTRY(INT_1, "wrong"));
    expect(GUARDED " --json j --junit x", 0, "KNOWN " INT_1);
    ASSERT_CONTAINS(out, "baseline: 1 failed as known, 0 changed\n3 passed, 1 failed, 0 skipped\n");
    ck_assert(!strstr(out, "conformant"));
    json_object *report = json_file("j");
    ck_assert_str_eq(json_at(report, "/summary/failed"), "1");
    ck_assert_str_eq(json_at(report, "/cases/3/baseline/reason"), "the why");
    ck_assert_str_eq(json_at(report, "/backends/1/features/conformant/0"), "");
    ASSERT_CONTAINS(file_text("x"), "failures=\"0\" errors=\"0\" skipped=\"1\"");
}
END_TEST

START_TEST(every_change_fails)
{
    BASELINE(ENTRY(INT_1, "wrong"));
    spoil(INT_0);
    expect(GUARDED, 1, "FAIL " INT_0);
    mend(INT_0), mend(INT_1);
    expect(GUARDED " --junit x", 1, "CHANGED " INT_1 " [results] exact\n");
    ASSERT_CONTAINS(file_text("x"), "<failure type=\"exact\" message=\"an unexpected pass\"");
    ck_assert(!strstr(out, "; conformant"));
    shell("rm r/" INT_1 "/* && echo 77 >r/" INT_1 "/status");
    expect(GUARDED, 1, "CHANGED " INT_1 " [results] unsupported");
    ck_assert(!strstr(out, "conformant"));
    shell("echo 2 >r/" INT_1 "/status");
    expect(GUARDED, 1, "FAIL " INT_1 " [results] refused-legal");
}
END_TEST

START_TEST(a_pattern_cannot_cover_a_pass)
{
    BASELINE(ENTRY("abs/int32/*", "wrong"));
    expect(GUARDED, 1, "CHANGED " INT_0);
    expect(GUARDED " --update-baseline", 0, "changes recorded in the baseline: 1");
    ASSERT_CONTAINS(file_text("b.yaml"), "abs/int32/*");
    succeed(GUARDED);
    spoil(INT_0);
    expect(GUARDED, 1, "FAIL " INT_0);
}
END_TEST

START_TEST(an_entry_binds_only_its_own_cases_and_backend)
{
    BASELINE(ENTRY("abs/int32", "wrong") "{case: '*', backend: other, verdict: wrong, reason: r}");
    expect(GUARDED, 1, "1 changed; 1 of its entries matched no case");
    BASELINE(ENTRY(INT_1, "wrong"));
    expect(GUARDED " --filter bf16", 0, "0 failed as known, 0 changed\n");
}
END_TEST

START_TEST(an_update_keeps_reasons_and_cases_left_out)
{
    BASELINE(ENTRY(INT_1, "crash") ENTRY(INT_0, "wrong") ENTRY("*/bf16/*", "timeout"));
    succeed(GUARDED " --update-baseline --filter int32");
    ck_assert_str_eq(file_text("b.yaml"),
                     "format_version: 1\nentries:\n"
                     "  - case: \"*/bf16/*\"\n    backend: \"results\"\n    verdict: timeout\n"
                     "    reason: \"the why\"\n"
                     "  - case: \"" INT_1 "\"\n    backend: \"results\"\n    verdict: wrong\n"
                     "    reason: \"the why\"\n");
    succeed(GUARDED " --update-baseline");
    ck_assert(!strstr(file_text("b.yaml"), "bf16"));
    shell("echo '# a comment' >>b.yaml");
    succeed(GUARDED " --update-baseline");
    ASSERT_CONTAINS(file_text("b.yaml"), "# a comment");
}
END_TEST

START_TEST(an_interrupted_run_updates_nothing_and_fails)
{
    interrupted_from_the_start = true;
    expect(GUARDED " --update-baseline --json j", 3, "interrupted");
    ck_assert_str_eq(json_at(json_file("j"), "/complete"), "false");
    shell("test ! -e b.yaml");
}
END_TEST

static const struct {
    const char *text, *complaint;
} BAD_BASELINES[] = {
    {"entries: []", "format_version"},
    {"{format_version: 2, entries: []}", "format_version"},
    {"{format_version: 1, entries: 3}", "entries"},
    {"{format_version: 1, entries: [" ENTRY("a", "bad") "]}", "verdict"},
    {"{format_version: 1, entries: [{case: a, backend: b, verdict: wrong}]}", "reason"},
    {"{format_version: 1, entries: [" ENTRY("a", "wrong") ENTRY("a", "crash") "]}", "twice"},
};

START_TEST(a_bad_baseline_is_refused_and_kept)
{
    scratch_file("b.yaml", BAD_BASELINES[_i].text);
    expect(GUARDED " --update-baseline", 3, BAD_BASELINES[_i].complaint);
    ASSERT_CONTAINS(err, "b.yaml:1:");
    ck_assert_str_eq(file_text("b.yaml"), BAD_BASELINES[_i].text);
}
END_TEST

/* Running failures again */

static const char *const ODD_NAMES[] = {"it's a \"$x\" \\ [1]*", "new\nline\x1b'\\\xff",
                                        "caf\xc3\xa9"};

/* A failing case with an odd name, and others whose ids contain its id or match it as a glob. */
static void add_odd_cases(const char *name)
{
    clamp_case(arena_printf(&arena, &error, "c/%s.json5", name),
               (ClampCase){.golden = "[0, 0, 0, 0, 0, 0]"});
    clamp_case(arena_printf(&arena, &error, "c/c/%s.json5", name), (ClampCase){0});
    clamp_case("c/it's a \"$x\"  1.json5", (ClampCase){0});
}

static void run_printed_command(const char *last_line)
{
    const char *command = strstr(out, "    reproduce: ") + strlen("    reproduce: ");
    scratch_file("again.sh",
                 arena_printf(&arena, &error, "%.*s", (int)strcspn(command, "\n"), command));
    shell("bash again.sh >again.txt; test $? = 1");
    ASSERT_CONTAINS(file_text("again.txt"), last_line);
}

START_TEST(an_odd_name_survives_each_way_back)
{
    add_odd_cases(ODD_NAMES[_i]);
    expect("test c --backend ref --json j", 1, "2 passed, 1 failed");
    run_printed_command("\n0 passed, 1 failed, 0 skipped\n");
    expect("test c --backend ref --rerun-failed j", 1, "\n0 passed, 1 failed, 0 skipped\n");
    succeed("test c --backend ref --baseline b.yaml --update-baseline");
    expect("test c --backend ref --baseline b.yaml", 0, "1 failed as known, 0 changed\n");
}
END_TEST

START_TEST(the_command_keeps_what_bears_on_the_verdict)
{
    expect(VERIFY " --exact --jobs 2 --filter abs --shard 2/2 --json j --junit x", 1,
           " verify v --results=r --exact --case=" INT_1 "\n");
    ASSERT_CONTAINS(out, json_at(json_file("j"), "/cases/1/reproduce"));
    ASSERT_CONTAINS(file_text("x"), " --case=" INT_1 "\n");
    run_printed_command("\n0 passed, 1 failed, 0 skipped\n");
    expect(VERIFY " --case abs", 3, "no case has the id 'abs'");
}
END_TEST

START_TEST(a_rerun_takes_only_what_failed_the_run)
{
    BASELINE(ENTRY(INT_1, "wrong") ENTRY(BF16_0, "wrong"));
    spoil(INT_0);
    expect(GUARDED " --json j", 1, "2 changed");
    mend(INT_0);
    expect(VERIFY " --rerun-failed j --json k", 0, "\n2 passed, 0 failed, 0 skipped\n");
    expect(VERIFY " --rerun-failed k", 3, "no failure to run again");
    expect("verify v/abs/bf16 --results r --rerun-failed j", 3, "is not among those given");
}
END_TEST

/* The summary */

START_TEST(each_profile_and_extension_has_its_standing)
{
    expect(VERIFY " --json j", 1,
           "    conformant on this suite: EXT-BF16\n    failing: PRO-INT\n    not tested: PRO-FP ");
    ck_assert_str_eq(json_at(json_file("j"), "/backends/1/features/failing/0"), "PRO-INT");
    expect(VERIFY " --filter bf16", 0, "    passing: EXT-BF16\n    not tested: PRO-INT ");
    expect("test s.yaml --backend ref --backend portable", 0,
           "of ref, portable:\n    conformant on this suite: PRO-INT EXT-BF16\n");
}
END_TEST

START_TEST(a_backend_of_ones_own_stands_by_its_claims)
{
    scratch_file("my npu.yaml", NPU);
    shell(arena_printf(&arena, &error, "'%s' test s.yaml --backend 'my npu.yaml' >log; test $? = 1",
                       program));
    out = file_text("log");
    ASSERT_CONTAINS(out, "of npu:\n    failing: PRO-INT\n    not claimed: PRO-FP EXT-INT16 ");
    ASSERT_CONTAINS(out, " test s.yaml --backend='my npu.yaml' --case=" INT_0 "\n");
    run_printed_command("\n0 passed, 1 failed, 0 skipped\n");
}
END_TEST

/* Merging */

static void run_shards(const char *line, int count)
{
    for (int i = 1; i <= count; i++)
        tosacheck(arena_printf(&arena, &error, "%s --shard %d/%d --json %d", line, i, count, i));
}

static const struct {
    const char *line;
    int status;
} RUNS[] = {
    {VERIFY, 1},
    {GUARDED, 0},
    {VERIFY " --case " INT_1, 1}, /* leaves shards empty */
    {"test quick --filter clamp", 0},
    {"test quick --filter clamp --backend npu.yaml --backend portable", 1},
};

START_TEST(merged_shards_equal_the_whole_run)
{
    BASELINE(ENTRY(INT_1, "wrong") ENTRY(BF16_0, "wrong"));
    spoil(BF16_0);
    scratch_file("npu.yaml", NPU);
    const char *line = arena_printf(&arena, &error, "%s --json j --junit x", RUNS[_i].line);
    ck_assert_int_eq(tosacheck(line), RUNS[_i].status);
    const char *whole = out;
    run_shards(RUNS[_i].line, 3);
    ck_assert_int_eq(tosacheck("merge 3 1 2 --json merged-j --junit merged-x"), RUNS[_i].status);
    ck_assert_str_eq(out, whole);
    shell("sed -i -E 's/(\"seconds\": |time=\")[-+.e0-9]+//' j x merged-j merged-x &&"
          "cmp j merged-j && cmp x merged-x");
}
END_TEST

#define SUITE "test s.yaml --backend portable"
#define SECOND " --shard 2/2 --json 2"

static const struct {
    const char *edit, *second_run, *complaint;
} STRANGERS[] = {
    {"true", SUITE " --shard 1/2 --json 2", "shard 1/2 is repeated"},
    {"true", SUITE " --shard 2/3 --json 2", "one of 3 shards, not of 2"},
    {"true", SUITE " --json 2", "not from a run with --shard"},
    {"true", SUITE " --seed 1" SECOND, "seed 1"},
    {"true", SUITE " --exact" SECOND, "exact yes"},
    {"true", SUITE " --filter int32" SECOND, "another suite or filter"},
    {"true", SUITE " --backend ref" SECOND, "backends"},
    {"true", "test s.yaml --backend ref" SECOND, "backends"},
    {"sed -i s/ABS/NEGATE/ s.yaml", SUITE SECOND, "another suite or filter"},
    {"sed -i s/5/6/ s.yaml", SUITE SECOND, "other content"},
    {"sed -i /bf16.random/d 1", SUITE SECOND, "lacks cases"},
    {"sed -i '/complete/s/true/false/' 1", SUITE SECOND, "shard 1/2 was cut short"},
    {"sed -i '/\"tosacheck\"/s/: \"/&9/' 1", SUITE SECOND, "was written by tosacheck 9"},
    {"echo '{}' >1", SUITE SECOND, "not a JSON report"},
};

START_TEST(a_wrong_set_of_shards_is_refused)
{
    succeed(SUITE " --shard 1/2 --json 1");
    expect("merge 1", 3, "shard 2/2 is missing");
    shell(STRANGERS[_i].edit);
    succeed(STRANGERS[_i].second_run);
    expect("merge 1 2 --json j", 3, STRANGERS[_i].complaint);
    shell("test ! -e j");
}
END_TEST

static const struct {
    const char *edit;
    bool is_noted;
} REBUILDS[] = {
    {"touch npu.sh", false},
    {"echo >>npu.sh", true},
    {"echo >>npu.yaml", true},
    {"echo >>npu.sh && sed -i -E 's/\"builds\": \"[0-9a-f]+\", //' 1", false},
};

START_TEST(shards_of_another_build_are_noted)
{
    scratch_file("npu.yaml", "{name: npu, command: [sh, npu.sh], profiles: [PRO-INT]}");
    scratch_file("npu.sh", "exit 9");
    expect("test s.yaml --backend npu.yaml --shard 1/2 --json 1", 1, "1 failed");
    shell(REBUILDS[_i].edit);
    expect("test s.yaml --backend npu.yaml" SECOND, 1, "1 failed");
    expect("merge 2 1", 1, "0 passed, 2 failed, 2 skipped");
    const char *note = "note: shard 2/2 tested another build of a backend than shard 1/2\n";
    ck_assert_int_eq(strstr(out, note) != NULL, REBUILDS[_i].is_noted);
}
END_TEST

START_TEST(a_mistyped_pass_is_bad_usage_and_no_verdict)
{
    ck_assert_int_eq(setenv("TOSACHECK_DISABLE_PASSES", "all,fusoin", true), 0);
    expect("test s.yaml --backend portable", 3, "TOSACHECK_DISABLE_PASSES: 'fusoin' is not a pass");
    expect("test s.yaml", 3, "'fusoin' is not a pass");
    ck_assert_str_eq(out, "");
    expect("test s.yaml --backend ref", 0, "4 passed");
    ck_assert_int_eq(unsetenv("TOSACHECK_DISABLE_PASSES"), 0);
}
END_TEST

/* Inputs */

static const char *const OVERWRITES[] = {
    SUITE " --json ./s.yaml",
    SUITE " --junit link",
    SUITE " --baseline s.yaml --update-baseline",
    GUARDED " --json b.yaml",
    VERIFY " --baseline new --update-baseline --junit ./new",
    VERIFY " --json v/manifest.sha256",
    VERIFY " --filter bf16 --json v/" INT_0 "/desc.json",
    VERIFY " --junit r/note",
    VERIFY " --rerun-failed 1 --json 1",
    "test v/" INT_0 "/desc.json --json graph-link",
    "test s.yaml --backend npu.yaml --json npu.yaml",
    "test v --filter none --weights r/note --json r/note",
    "test v --filter none --input x=r/note --html r/note",
    "merge 1 --json 1",
};

START_TEST(no_input_is_overwritten)
{
    BASELINE("");
    scratch_file("npu.yaml", NPU);
    run_shards(VERIFY, 1);
    shell("echo note >r/note && ln -s s.yaml link && ln -s v/" INT_0 "/*.tosa graph-link &&"
          "sha256sum graph-link 1 *.yaml $(find v r -type f) >sums");
    expect(OVERWRITES[_i], 3, "would be overwritten");
    shell("sha256sum --quiet -c sums");
}
END_TEST

START_TEST(an_earlier_report_among_the_inputs_is_replaced)
{
    for (int i = 0; i < 2; i++)
        succeed("test v --backend ref --json v/report.json --junit v/report.xml");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, a_known_failure_passes_but_is_never_conformant);
    tcase_add_test(tests, every_change_fails);
    tcase_add_test(tests, a_pattern_cannot_cover_a_pass);
    tcase_add_test(tests, an_entry_binds_only_its_own_cases_and_backend);
    tcase_add_test(tests, an_update_keeps_reasons_and_cases_left_out);
    tcase_add_test(tests, an_interrupted_run_updates_nothing_and_fails);
    tcase_add_loop_test(tests, a_bad_baseline_is_refused_and_kept, 0, COUNT_OF(BAD_BASELINES));
    tcase_add_loop_test(tests, an_odd_name_survives_each_way_back, 0, COUNT_OF(ODD_NAMES));
    tcase_add_test(tests, the_command_keeps_what_bears_on_the_verdict);
    tcase_add_test(tests, a_rerun_takes_only_what_failed_the_run);
    tcase_add_test(tests, each_profile_and_extension_has_its_standing);
    tcase_add_test(tests, a_backend_of_ones_own_stands_by_its_claims);
    tcase_add_loop_test(tests, merged_shards_equal_the_whole_run, 0, COUNT_OF(RUNS));
    tcase_add_loop_test(tests, a_wrong_set_of_shards_is_refused, 0, COUNT_OF(STRANGERS));
    tcase_add_loop_test(tests, shards_of_another_build_are_noted, 0, COUNT_OF(REBUILDS));
    tcase_add_test(tests, a_mistyped_pass_is_bad_usage_and_no_verdict);
    tcase_add_loop_test(tests, no_input_is_overwritten, 0, COUNT_OF(OVERWRITES));
    tcase_add_test(tests, an_earlier_report_among_the_inputs_is_replaced);
}
