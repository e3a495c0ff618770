/* What test, gen and verify do with suites. */
#include "base/memory.h"
#include "tests/support/clamp_case.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

#define ABS_GROUP "groups: [{operators: [ABS], types: [INT32], data: random, count: 1}]"
#define ABS_ID "abs/int32/random/0"

static void set_up(void)
{
    program_set_up();
    shell("rm -rf ./*");
    scratch_file("a.yaml", "{format_version: 1, seed: 5, " ABS_GROUP "}");
    scratch_file("other/b.yaml", "{format_version: 1, seed: 6, " ABS_GROUP "}");
}

START_TEST(test_takes_a_mixture_and_keeps_ids_apart)
{
    clamp_case("z.json5", (ClampCase){0});
    succeed("test a.yaml other/b.yaml a.yaml z.json5 --backend portable --json report.json");
    ASSERT_CONTAINS(out, "3 passed, 0 failed, 0 skipped");
    ASSERT_CONTAINS(out, "coverage: 2 of ");
    json_object *report = json_file("report.json");
    ck_assert_str_eq(json_at(report, "/cases/0/id"), "z.json5");
    ck_assert_str_eq(json_at(report, "/cases/1/id"), ABS_ID);
    ck_assert_str_eq(json_at(report, "/cases/2/id"), "other/b.yaml/" ABS_ID);
    ck_assert_str_eq(json_at(report, "/coverage/signatures/covered"), "2");
    ck_assert_str_eq(json_at(report, "/coverage/error_rules/covered"), "0");
}
END_TEST

START_TEST(a_skipped_case_covers_nothing)
{
    succeed("gen a.yaml --output-dir v");
    scratch_file("r/" ABS_ID "/status", "77");
    ck_assert_int_eq(tosacheck("verify v --results r --json report.json"), 3);
    ck_assert_str_eq(json_at(json_file("report.json"), "/coverage/operators/covered"), "0");
}
END_TEST

START_TEST(options_replace_what_a_suite_says_only_if_given)
{
    succeed("gen a.yaml --output-dir own --emit mlir");
    succeed("gen other/b.yaml --output-dir five --seed 5 --emit mlir");
    succeed("gen a.yaml --output-dir zero --seed 0 --emit mlir");
    shell("diff -r own five && ! diff -r own zero >/dev/null");
    succeed("gen a.yaml --output-dir old --tosa-version 0.70");
    shell("grep -rq '_minor\": 70' old");
}
END_TEST

static const struct {
    const char *suite, *line;
    int status;
    const char *text;
} IN_VAIN[] = {
    {"groups: [{operators: ADD, types: int32}, {operators: CONV2D, types: int32}]",
     "test s.yaml --tosa-version 1.0", 3, "what this group asks for"},
    {"{include: quick, profiles: PRO-INT, operators: EXP}", "test s.yaml a.yaml", 3,
     "s.yaml: no operator and type"},
    {"{operators: [CONV2D, ADD], types: int32}", "test s.yaml", 0, "names CONV2D, but no case"},
    {"{kind: chains, operators: ABS, types: fp32, then: [ABS, EXP]}", "test s.yaml", 0,
     "names EXP"},
    {"{include: quick, operators: ABS, count: 50}", "test s.yaml", 0, "'count' does not apply"},
};

START_TEST(nothing_is_asked_for_in_vain_silently)
{
    scratch_file("s.yaml", IN_VAIN[_i].suite);
    expect_exit(IN_VAIN[_i].line, IN_VAIN[_i].status, IN_VAIN[_i].text);
}
END_TEST

START_TEST(two_cases_cannot_share_a_name)
{
    clamp_case("c/a.json5", (ClampCase){0});
    succeed("gen c --output-dir v");
    shell("cp -r v/a c && mkdir r");
    expect_exit("gen c --output-dir w", 3, "both are named 'a'");
    expect_exit("verify c --results r", 3, "both are named 'a'");
}
END_TEST

START_TEST(gen_clears_what_was_left_beside_its_vectors)
{
    succeed("gen a.yaml --output-dir v");
    scratch_file("v/.tosacheck-unfinished/part", "");
    succeed("gen a.yaml --output-dir v");
    succeed("test v");
}
END_TEST

START_TEST(shards_make_up_the_whole)
{
    succeed("gen quick --filter clamp --output-dir whole");
    succeed("gen quick --filter clamp --output-dir parts/1 --shard 1/2");
    succeed("gen quick --filter clamp --output-dir parts/2 --shard 2/2");
    shell("grep -hv '#' parts/*/manifest.sha256 | sort >parts.txt &&"
          "grep -v '#' whole/manifest.sha256 | sort | cmp - parts.txt");
    succeed("test parts --backend ref");
}
END_TEST

START_TEST(a_vector_keeps_its_data_set)
{
    succeed("gen quick --filter matmul/fp32/dot-3 --output-dir v");
    succeed("gen v --output-dir again");
    shell("cat again/matmul/fp32/dot-3/0/desc.json | tr -d ' \\n' |"
          "grep -q 'tosacheck:generated\",\"tosacheck:data_set=3'");
}
END_TEST

/* Results in r/ that are the expected ones of v/. */
#define COPY_EXPECTED                                            \
    "cd v && for file in $(find . -path '*/expected/*.bin'); do" \
    " mkdir -p ../r/${file%/expected/*} && cp $file ../r/${file%/expected/*}; done"

START_TEST(zeros_fail_a_long_sum)
{
    succeed("gen quick --filter conv2d/bf16*/long --output-dir v --emit bin");
    succeed("gen v --output-dir again --emit bin"); /* which has its companion already */
    shell("diff -r v again");
    shell(COPY_EXPECTED);
    succeed("verify v --results r");
    shell("for file in $(find r -type f); do"
          " head -c $(wc -c <$file) /dev/zero >zeros && mv zeros $file; done");
    ck_assert_int_eq(tosacheck("verify v --results r"), 1);
    ASSERT_CONTAINS(out, "-sparse [results] wrong");
    ASSERT_CONTAINS(out, "\n0 passed");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, test_takes_a_mixture_and_keeps_ids_apart);
    tcase_add_test(tests, a_skipped_case_covers_nothing);
    tcase_add_test(tests, options_replace_what_a_suite_says_only_if_given);
    tcase_add_loop_test(tests, nothing_is_asked_for_in_vain_silently, 0, COUNT_OF(IN_VAIN));
    tcase_add_test(tests, two_cases_cannot_share_a_name);
    tcase_add_test(tests, gen_clears_what_was_left_beside_its_vectors);
    tcase_add_test(tests, shards_make_up_the_whole);
    tcase_add_test(tests, a_vector_keeps_its_data_set);
    tcase_add_test(tests, zeros_fail_a_long_sum);
}
