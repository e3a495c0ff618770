#include "harness/test.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"

enum { DEFAULT_TIMEOUT = 60, DEFAULT_REFERENCE_TIMEOUT = 1800 };

typedef struct {
    const char *path; /* NULL if it was not asked for */
    ReportWriter *write;
} ReportFile;

/* Finds out now, not after a long run, whether the file can be written. */
static bool prepare_file(Arena *arena, ReportFile *report, Error *error)
{
    struct stat info;
    /* Trying a pipe would end its reader. */
    if (!report->path || (stat(report->path, &info) == 0 && S_ISFIFO(info.st_mode)))
        return true;
    /* The report replaces what a link points to, and never the link, which may be /dev/stdout. */
    char *target = realpath(report->path, NULL);
    if (target && !arena_defer(arena, free, target, error))
        return false;
    report->path = target ? target : report->path;

    OutputFile file;
    if (!output_open(&file, report->path, error))
        return false;
    output_discard(&file);
    return true;
}

static bool write_file(const ReportFile *destination, const Report *report, Error *error)
{
    if (!destination->path)
        return true;
    OutputFile file;
    if (!output_open(&file, destination->path, error))
        return false;
    if (destination->write(file.stream, report, error))
        return output_commit(&file, error);
    output_discard(&file);
    return false;
}

static bool plan_backends(const TestOptions *options, Arena *arena, Plan *plan, Error *error)
{
    Backend *backends = arena_allocate(arena, options->backend_count + 1, sizeof *backends, error);
    if (!backends)
        return false;
    plan->backends = backends;
    backends[plan->backend_count++] = *options->reference;
    bool any_available = false;
    for (size_t i = 0; i < options->backend_count; i++) {
        any_available |= !options->backends[i].obstacle;
        if (options->backends[i].is_reference)
            plan->tests_reference = true;
        else
            backends[plan->backend_count++] = options->backends[i];
    }
    for (Backend *backend = backends; backend < backends + plan->backend_count; backend++)
        if (options->timeout > 0 || backend->timeout <= 0)
            backend->timeout = options->timeout > 0 ? options->timeout : DEFAULT_TIMEOUT;
    return any_available || FAIL(error, STATUS_UNSUPPORTED, "no backend is available to test");
}

static bool make_plan(const CaseStream *stream, const TestOptions *options, Arena *arena,
                      Plan *plan, Error *error)
{
    *plan = (Plan){
        .stream = stream,
        .examine = options->examine,
        .strictness = options->strictness,
        .reference_timeout =
            options->reference_timeout > 0 ? options->reference_timeout : DEFAULT_REFERENCE_TIMEOUT,
        .stop = options->stop,
    };
    if (!plan_backends(options, arena, plan, error) ||
        !stream_select(stream, options->filter, options->shard, arena, &plan->cases, error))
        return false;

    const int cpus = cpu_count();
    const size_t wanted = (size_t)(options->jobs > 0 ? options->jobs : cpus);
    plan->jobs = wanted < plan->cases.count ? wanted : plan->cases.count;
    const int share = plan->jobs > 0 ? cpus / (int)plan->jobs : 0;
    plan->threads = options->threads > 0 ? options->threads : share + (share == 0);
    return true;
}

static void explain_trouble(const Plan *plan, const Report *report, Error *error)
{
    const size_t errors = report_tally(report, NULL).errors;
    if (errors > 0)
        error_set(error, STATUS_BAD_INPUT, "%zu %s could not be read or run", errors,
                  errors == 1 ? "case" : "cases");
    else if (plan->cases.count == 0)
        error_set(error, STATUS_BAD_INPUT,
                  "nothing was tested: the filter and shard leave none of "
                  "the %zu cases",
                  plan->stream->count);
    else
        error_set(error, STATUS_BAD_INPUT, "nothing was tested: every case was skipped");
}

static ExitStatus test_in(Arena *arena, const CaseStream *stream, const TestOptions *options,
                          Error *error)
{
    ReportFile json = {options->json_path, report_write_json};
    ReportFile junit = {options->junit_path, report_write_junit};
    if (json.path && junit.path && strcmp(json.path, junit.path) == 0) {
        error_set(error, STATUS_BAD_INPUT, "%s: cannot hold both reports", json.path);
        return EXIT_TROUBLE;
    }
    Plan plan;
    if (!make_plan(stream, options, arena, &plan, error) || !prepare_file(arena, &json, error) ||
        !prepare_file(arena, &junit, error))
        return EXIT_TROUBLE;

    Console console = {.stream = options->log,
                       .progress =
                           progress_start(options->progress, plan.cases.count, clock_seconds())};
    Report report = {
        .backends = plan.backends, .backend_count = plan.backend_count, .shard = options->shard};
    bool ok = schedule_run(&plan, &console, arena, &report, error);
    ok = write_file(&json, &report, error) && ok;
    ok = write_file(&junit, &report, error) && ok;
    console_print_summary(&console, &report);

    const ExitStatus status = report_exit_status(&report);
    if (ok && status == EXIT_TROUBLE)
        explain_trouble(&plan, &report, error);
    return ok || status == EXIT_CASE_FAILED ? status : EXIT_TROUBLE;
}

ExitStatus test_stream(const CaseStream *stream, const TestOptions *options, Error *error)
{
    Arena arena = {0};
    const ExitStatus status = test_in(&arena, stream, options, error);
    arena_release(&arena);
    return status;
}
