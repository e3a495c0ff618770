/* The data in the HTML report. scripts/check-html tests what a browser makes of it. */
#include <math.h>

#include "harness/report/html.h"
#include "tests/support/clamp_case.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

static const Backend BACKENDS[] = {{.name = "ref"}, {.name = "npu", .features = PRO_INT}};

static Result result_of(const char *id, Verdict verdict)
{
    return (Result){.id = id,
                    .backend = "npu",
                    .verdict = verdict,
                    .message = "",
                    .printed = "",
                    .features = PRO_INT};
}

/* No '<' comes before the element's end, so no text can be taken for markup. */
static json_object *data_in(const char *path)
{
    static const char START[] = "type=\"application/json\">";
    const char *start = strstr(file_text(path), START);
    ck_assert_ptr_nonnull(start);
    start += strlen(START);
    const char *end = strstr(start, "</script>\n<script type=\"module\">");
    ck_assert_ptr_eq(strchr(start, '<'), end);
    char text[8192];
    snprintf(text, sizeof text, "%.*s", (int)(end - start), start);
    return json_file(scratch_file("data.json", text));
}

static json_object *data_of(Result *results, size_t count, bool complete)
{
    const Report report = {.backends = BACKENDS,
                           .backend_count = COUNT_OF(BACKENDS),
                           .results = results,
                           .result_count = count,
                           .complete = complete};
    Error error;
    FILE *stream = fopen(scratch_path("report.html"), "we");
    ck_assert_ptr_nonnull(stream);
    ASSERT_OK(report_write_html(stream, &report, &error), &error);
    fclose(stream);
    return data_in(scratch_path("report.html"));
}

START_TEST(text_stays_data)
{
    Result result = result_of("</script><!--<script>{{script}}", VERDICT_CRASH);
    result.printed = "\"a\\b\"\t\xc3\xa9\n\x1b\xff";
    json_object *data = data_of(&result, 1, true);
    ck_assert_str_eq(json_at(data, "/results/0/0"), result.id);
    ck_assert_str_eq(json_at(data, "/results/0/8/printed"), "\"a\\b\"\t\xc3\xa9\n\\x1b\\xff");
}
END_TEST

START_TEST(an_explanation_is_written_with_its_charts)
{
    const Explanation explanation = {.key = "ABS",
                                     .heat = {true, 2, 3, {{0, 9, 0}, {1, 0, 5}}},
                                     .ulps = {3, 0, 7},
                                     .cause_count = MAX_CAUSES + 1,
                                     .causes = {{"name", "phrase"}},
                                     .depth_count = 1,
                                     .depths = {{4, "ABS", 0.5F, INFINITY}}};
    Result results[] = {result_of("a", VERDICT_WRONG), result_of("b", VERDICT_WRONG)};
    results[0].explanation = results[1].explanation = &explanation;
    json_object *data = data_of(results, COUNT_OF(results), true);
    ck_assert_str_eq(json_at(data, "/results/0/2"), "ABS");
    ck_assert_str_eq(json_at(data, "/results/1/2"), "0");
    ck_assert_str_eq(json_at(data, "/results/1/8/heat/1"), "105");
    ck_assert_str_eq(json_at(data, "/results/1/8/isImage"), "1");
    ck_assert_str_eq(json_at(data, "/results/1/8/ulps/2"), "7");
    ck_assert_str_eq(json_at(data, "/results/1/8/causes/0/1"), "phrase");
    ck_assert_str_eq(json_at(data, "/results/1/8/depths/0/2"), "0.5");
}
END_TEST

START_TEST(a_run_that_was_cut_short_claims_nothing)
{
    const bool complete = _i;
    Result result = result_of("a", VERDICT_EXACT);
    json_object *data = data_of(&result, 1, complete);
    ck_assert_str_eq(json_at(data, "/succeeded"), complete ? "1" : "0");
    ck_assert_str_eq(json_at(data, "/backends/1/conformant"), complete ? "1" : "0");
    ck_assert_str_eq(json_at(data, "/backends/1/standings/conformant/0"),
                     complete ? "PRO-INT" : "");
}
END_TEST

START_TEST(the_page_replaces_only_an_earlier_report)
{
    program_set_up();
    shell("mkdir -p cases && echo note >cases/note");
    clamp_case("cases/a.json5", (ClampCase){0});
    for (int i = 0; i < 2; i++)
        succeed("test cases --backend ref --html cases/report.html");
    ck_assert_str_eq(json_at(data_in("cases/report.html"), "/passed"), "1");
    ck_assert_int_eq(tosacheck("test cases --backend ref --html cases/note"), 3);
    ASSERT_CONTAINS(err, "would be overwritten");
    ck_assert_int_eq(tosacheck("test cases --backend ref --junit r --html r"), 3);
    ASSERT_CONTAINS(err, "both reports");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, text_stays_data);
    tcase_add_test(tests, an_explanation_is_written_with_its_charts);
    tcase_add_loop_test(tests, a_run_that_was_cut_short_claims_nothing, 0, 2);
    tcase_add_test(tests, the_page_replaces_only_an_earlier_report);
}
