/* Verdicts, workers and reports, through the function that `tosacheck test` calls. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/backends/built_in.h"
#include "harness/cases/file_stream.h"
#include "harness/judge.h"
#include "harness/test.h"
#include "tests/support/clamp_case.h"
#include "tests/support/faulty_backend.h"
#include "tests/support/testing.h"

static Arena arena;
static Error error;
static Fault fault;
static Backend backends[3];
static TestOptions options;
static CaseStream stream;
static json_object *report;
static const char *printed;

/* Tests the faulty backend, then a sound one. */
static void set_up(void)
{
    static const Fault NO_FAULT = FAULT_NONE;
    backends[0] = faulty_backend(&fault);
    backends[1] = faulty_backend(&NO_FAULT);
    backends[1].name = "sound";
    backends[2] = REFERENCE_BACKEND;
    options = (TestOptions){.reference = &REFERENCE_BACKEND,
                            .backends = backends,
                            .backend_count = 2,
                            .jobs = 1,
                            .stop = -1,
                            .files.json_path = scratch_path("report.json"),
                            .files.junit_path = scratch_path("report.xml")};
}

static void open_cases(Level level)
{
    const char *folder = scratch_path("cases");
    ASSERT_OK(file_stream_open(&arena, &folder, 1, &(CaseOptions){.level = level}, &stream, &error),
              &error);
}

static void open_victim_between_others(void)
{
    clamp_case("cases/a.json5", (ClampCase){0});
    clamp_case("cases/b.json5", (ClampCase){.input_name = "victim"});
    clamp_case("cases/c.json5", (ClampCase){0});
    open_cases(LEVEL_NONE);
}

static ExitStatus run_stream(void)
{
    options.log = fopen(scratch_path("log"), "w");
    const ExitStatus status = test_stream(&stream, &options, &error);
    fclose(options.log);
    ck_assert_msg(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD, "a worker was left behind");
    printed = file_text(scratch_path("log"));
    report = json_file(options.files.json_path);
    return status;
}

static const struct {
    Fault fault;
    const char *verdict, *text;
} FAULTS[] = {
    {FAULT_WRONG_ELEMENT, "wrong",
     "1 of 6 elements differ from the reference, by at most 1\n    at [1, 1]: got 3, expected 2\n"},
    {FAULT_CRASH, "crash", "killed by signal 6 (Aborted)\n    | <lost> \"it\" & \\x01\\x1b[0m"},
    {FAULT_FLOOD, "crash", " 4095\n    | <lost>"},
    {FAULT_HANG, "timeout", "the backend took more than"},
    {FAULT_EARLY_EXIT, "crash", "exited with status 0"},
    {FAULT_UNWRITTEN, "wrong", "look unwritten\n    at [1, 2]:"},
    {FAULT_CHANGED_INPUT, "wrong", "input 'victim': 4 of 6 elements differ"},
    {FAULT_DECLINES, "refused-legal", "declined"},
};

enum { REFERENCE_FAULT_COUNT = 6 }; /* the first so many apply to the reference too */

START_TEST(a_fault_costs_exactly_one_result)
{
    fault = FAULTS[_i / 2].fault;
    options.jobs = _i % 2 ? 3 : 1;
    options.timeout = fault == FAULT_HANG ? 2 : 0;
    open_victim_between_others();
    ck_assert_int_eq(run_stream(), 1);
    ck_assert_str_eq(
        report_verdicts(report),
        arena_printf(&arena, &error,
                     "faulty=exact sound=exact faulty=%s sound=exact faulty=exact sound=exact",
                     FAULTS[_i / 2].verdict));
    ASSERT_CONTAINS(printed, FAULTS[_i / 2].text);
    ck_assert_str_eq(strstr(printed, "\n5 passed"), "\n5 passed, 1 failed, 0 skipped\n");
    ck_assert(!strstr(printed, "; conformant"));
    ASSERT_CONTAINS(printed, "of faulty:\n    failing: PRO-INT\n");
    ASSERT_CONTAINS(printed, "of sound:\n    conformant on this suite: PRO-INT\n");
}
END_TEST

START_TEST(without_a_fault_the_backends_conform)
{
    open_victim_between_others();
    backends[1].obstacle = "no such device";
    ck_assert_int_eq(run_stream(), 0);
    ck_assert_str_eq(strstr(printed, "faulty: 3"),
                     "faulty: 3 exact; conformant on the cases tested\n"
                     "sound: not tested, since it is unavailable: no such device\n"
                     "3 passed, 0 failed, 0 skipped\n");
}
END_TEST

START_TEST(what_a_backend_does_not_claim_is_skipped)
{
    clamp_case("cases/a.json5", (ClampCase){.input_name = "victim", .shape = RANK_7});
    open_cases(LEVEL_NONE);
    fault = _i == 0 ? FAULT_UNSUPPORTED : FAULT_CRASH;
    backends[0].features = _i == 1 ? PRO_FP : ALL_FEATURES;
    backends[0].level = _i == 2 ? LEVEL_8K : LEVEL_NONE;
    ck_assert_int_eq(run_stream(), 0);
    ck_assert_str_eq(report_verdicts(report), "faulty=unsupported sound=exact");
    ASSERT_CONTAINS(printed, "faulty: 1 unsupported\n");
}
END_TEST

static const char REFERENCE_LOST[] = "faulty=exact sound=exact ref=%s faulty=inconclusive "
                                     "sound=inconclusive faulty=exact sound=exact";

START_TEST(a_fault_of_the_reference_is_blamed_on_no_backend)
{
    static const Fault NO_FAULT = FAULT_NONE;
    fault = FAULTS[_i].fault;
    Backend reference = faulty_backend(&fault);
    reference.name = "ref";
    backends[0].settings = &NO_FAULT;
    options.reference = &reference;
    options.reference_timeout = fault == FAULT_HANG ? 2 : 0;
    open_victim_between_others();
    ck_assert_int_eq(run_stream(), 1);
    ck_assert_str_eq(report_verdicts(report),
                     arena_printf(&arena, &error, REFERENCE_LOST, FAULTS[_i].verdict));
}
END_TEST

static CaseStream stored;
static void (*before_second_case)(void);

static bool load_with_hook(const void *source, size_t index, Case *test, Error *load_error)
{
    if (index == 1)
        before_second_case();
    return stored.load(source, index, test, load_error);
}

static void open_with_hook(void (*hook)(void))
{
    open_victim_between_others();
    before_second_case = hook;
    stored = stream;
    stream.load = load_with_hook;
}

static void crash(void)
{
    fault_strike(FAULT_CRASH);
}

START_TEST(a_crash_in_loading_is_blamed_on_no_backend)
{
    open_with_hook(crash);
    ck_assert_int_eq(run_stream(), 1);
    ck_assert_str_eq(report_verdicts(report),
                     arena_printf(&arena, &error, REFERENCE_LOST, "crash"));
}
END_TEST

static void outlast_the_timeout(void)
{
    sleep(3);
}

START_TEST(a_slow_reference_does_not_count_against_backends)
{
    open_with_hook(outlast_the_timeout);
    options.timeout = 2;
    ck_assert_int_eq(run_stream(), 0);
}
END_TEST

static int alarm_pipe[2];

static void sound_alarm_and_hang(void)
{
    const pid_t self = getpid();
    if (write(alarm_pipe[1], &self, sizeof self) == sizeof self)
        fault_strike(FAULT_HANG);
}

START_TEST(an_interrupted_run_reports_what_it_has)
{
    ck_assert(pipe(alarm_pipe) == 0);
    options.stop = alarm_pipe[0];
    open_with_hook(sound_alarm_and_hang);
    ck_assert_int_eq(run_stream(), 3);
    ck_assert_str_eq(report_verdicts(report), "faulty=exact sound=exact");
    ck_assert_str_eq(json_at(report, "/complete"), "false");
    ASSERT_CONTAINS(file_text(options.files.junit_path), "<error message=\"the run was cut short");
    ck_assert(!strstr(printed, "conformant"));
}
END_TEST

START_TEST(workers_die_with_their_parent)
{
    ck_assert(pipe(alarm_pipe) == 0);
    ck_assert(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0); /* so that the orphan can be waited for */
    open_with_hook(sound_alarm_and_hang);
    options.log = stdout;
    const pid_t parent = fork();
    if (parent == 0)
        _exit(test_stream(&stream, &options, &error));
    ck_assert_int_gt(parent, 0);

    pid_t worker;
    ck_assert(read(alarm_pipe[0], &worker, sizeof worker) == sizeof worker);
    kill(parent, SIGKILL);
    ck_assert_int_eq(waitpid(parent, NULL, 0), parent);
    while (wait(NULL) > 0) /* for each worker's keeper */
        continue;
    ck_assert_int_eq(kill(worker, 0), -1);
}
END_TEST

#define ALL(verdict) "ref=" verdict " faulty=" verdict " sound=" verdict
#define REFERENCE_FAILS(verdict) "ref=" verdict " faulty=inconclusive sound=inconclusive"

static const struct {
    ClampCase test;
    Level level;
    ExitStatus status;
    const char *verdicts;
} CASES[] = {
    {{0}, LEVEL_NONE, 0, ALL("exact")},
    {{.golden = ""}, LEVEL_NONE, 0, "ref=inconclusive faulty=exact sound=exact"},
    {{.golden = "[-2, -1, 0, 1, 2, 1]"}, LEVEL_NONE, 1, REFERENCE_FAILS("wrong")},
    {{.output_type = "INT16", .status = "illegal"}, LEVEL_NONE, 0, "ref=rejected"},
    {{.output_type = "INT16"}, LEVEL_NONE, 1, REFERENCE_FAILS("refused-legal")},
    {{.status = "illegal"}, LEVEL_NONE, 1, REFERENCE_FAILS("accepted-illegal")},
    {{.status = "unpredictable"}, LEVEL_NONE, 1, REFERENCE_FAILS("wrong")},
    {{.shape = RANK_7, .status = "unpredictable"}, LEVEL_8K, 3, ALL("unpredictable")},
    {{.shape = RANK_7}, LEVEL_8K, 3, ALL("unpredictable")},
    {{.op = "RESERVED"}, LEVEL_NONE, 3, ALL("unsupported")},
    {{.op = "CLAPM"}, LEVEL_NONE, 3, "ref=inconclusive"},
    {{.shape = "["}, LEVEL_NONE, 3, "ref=inconclusive"},
};

START_TEST(each_kind_of_case_gets_its_verdicts)
{
    clamp_case("cases/a.json5", CASES[_i].test);
    open_cases(CASES[_i].level);
    options.backend_count = 3;
    const ExitStatus status = run_stream();
    ck_assert_str_eq(report_verdicts(report), CASES[_i].verdicts);
    ck_assert_int_eq(status, CASES[_i].status);
    ck_assert_int_eq(strstr(printed, "conformant") != NULL,
                     strstr(CASES[_i].verdicts, "exact") != NULL);

    options.backend_count = 2; /* leaving the reference out hides nothing */
    ck_assert_int_eq(run_stream(), CASES[_i].status);
}
END_TEST

/* Workers are killed, so a leak shows only where the judge runs in this process. */
START_TEST(the_judge_agrees_without_workers)
{
    clamp_case("cases/a.json5", CASES[_i].test);
    open_cases(CASES[_i].level);
    Judge judge = {.reference = &REFERENCE_BACKEND};
    for (int round = 0; round < 2; round++) {
        const Verdict verdict = judge_reference(&judge, &stream, 0).verdict;
        ck_assert_ptr_eq(strstr(CASES[_i].verdicts, verdict_name(verdict)),
                         CASES[_i].verdicts + strlen("ref="));
        if (judge.expected)
            ck_assert_int_eq(judge_backend(&judge, &backends[1]).verdict, VERDICT_EXACT);
    }
    judge_release(&judge);
}
END_TEST

START_TEST(an_unreadable_case_spoils_a_run_but_a_failure_comes_first)
{
    scratch_file("cases/d.json5", "{");
    open_victim_between_others();
    ck_assert_int_eq(run_stream(), 3);
    assert_error(&error, STATUS_BAD_INPUT, "1 case could not be read");
    ASSERT_CONTAINS(printed, "ERROR ");
    ck_assert_str_eq(json_at(report, "/cases/6/error"), "true");
    ck_assert(!strstr(printed, "conformant"));

    fault = FAULT_WRONG_ELEMENT;
    ck_assert_int_eq(run_stream(), 1);
}
END_TEST

START_TEST(the_json_report_describes_a_difference)
{
    fault = FAULT_WRONG_ELEMENT;
    open_victim_between_others();
    ck_assert_int_eq(run_stream(), 1);
    ck_assert_str_eq(json_at(report, "/format_version"), "1");
    ck_assert_str_eq(json_at(report, "/summary"),
                     "{ \"passed\": 5, \"failed\": 1, \"skipped\": 0 }");
    ASSERT_CONTAINS(json_at(report, "/cases/2/id"), "cases/b.json5");
    ck_assert_str_eq(json_at(report, "/cases/2/difference/count"), "1");
    ck_assert_str_eq(json_at(report, "/cases/2/difference/first"),
                     "[ { \"at\": [ 1, 1 ], \"got\": \"3\", \"expected\": \"2\" } ]");
}
END_TEST

START_TEST(reports_escape_names_and_what_a_backend_printed)
{
    fault = FAULT_CRASH;
    clamp_case("cases/<\"\x1b\xc3\xa9\xc3\n.json5", (ClampCase){.input_name = "victim"});
    open_cases(LEVEL_NONE);
    ck_assert_int_eq(run_stream(), 1);
    ASSERT_CONTAINS(printed, "/<\"\\x1b\xc3\xa9\\xc3\\x0a.json5 [faulty] crash");
    ASSERT_CONTAINS(json_at(report, "/cases/0/id"), "/<\"\x1b\xc3\xa9\\xc3\n.json5");
    ck_assert_str_eq(json_at(report, "/cases/0/stderr"), "<lost> \"it\" & \x01\x1b[0m \\xff");

    const char *xml = file_text(options.files.junit_path);
    ASSERT_CONTAINS(xml, "name=\"faulty\" tests=\"1\" failures=\"1\" errors=\"0\" skipped=\"0\">");
    ASSERT_CONTAINS(xml, "/&lt;&quot;\\x1b\xc3\xa9\\xc3&#10;.json5\"");
    ASSERT_CONTAINS(xml, "<failure type=\"crash\"");
    ASSERT_CONTAINS(xml, "<system-err>&lt;lost&gt; &quot;it&quot; &amp; \\x01\\x1b[0m \\xff<");
}
END_TEST

static const char *numbered_id(const void *source, size_t index, Arena *ids, Error *id_error)
{
    return arena_printf(ids, id_error, "suite/%s/%zu", index % 2 ? "odd" : "even", index);
}

START_TEST(shards_divide_the_filtered_cases_evenly)
{
    const CaseStream numbers = {.count = 100000, .id = numbered_id};
    static char seen[100000];
    for (size_t number = 1; number <= 7; number++) {
        Selection part;
        ASSERT_OK(stream_select(&numbers, "od?", (Shard){number, 7}, &arena, &part, &error),
                  &error);
        ck_assert_uint_eq(part.count, number < 7 ? 7143 : 7142);
        for (size_t i = 0; i < part.count; i++)
            seen[part.items[i].index]++;
    }
    size_t misplaced = 0;
    for (size_t i = 0; i < numbers.count; i++)
        misplaced += seen[i] != (char)(i % 2);
    ck_assert_uint_eq(misplaced, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, a_fault_costs_exactly_one_result, 0, 2 * COUNT_OF(FAULTS));
    tcase_add_test(tests, without_a_fault_the_backends_conform);
    tcase_add_loop_test(tests, what_a_backend_does_not_claim_is_skipped, 0, 3);
    tcase_add_loop_test(tests, a_fault_of_the_reference_is_blamed_on_no_backend, 0,
                        REFERENCE_FAULT_COUNT);
    tcase_add_test(tests, a_crash_in_loading_is_blamed_on_no_backend);
    tcase_add_test(tests, a_slow_reference_does_not_count_against_backends);
    tcase_add_test(tests, an_interrupted_run_reports_what_it_has);
    tcase_add_test(tests, workers_die_with_their_parent);
    tcase_add_loop_test(tests, each_kind_of_case_gets_its_verdicts, 0, COUNT_OF(CASES));
    tcase_add_loop_test(tests, the_judge_agrees_without_workers, 0, COUNT_OF(CASES));
    tcase_add_test(tests, an_unreadable_case_spoils_a_run_but_a_failure_comes_first);
    tcase_add_test(tests, the_json_report_describes_a_difference);
    tcase_add_test(tests, reports_escape_names_and_what_a_backend_printed);
    tcase_add_test(tests, shards_divide_the_filtered_cases_evenly);
}
