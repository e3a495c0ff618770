#include "harness/test.h"

#include "base/clock.h"
#include "harness/cases/choose.h"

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
                      Plan *plan, RunIdentity *identity, Error *error)
{
    *plan = (Plan){
        .stream = stream,
        .examine = options->examine,
        .strictness = options->strictness,
        .reference_timeout =
            options->reference_timeout > 0 ? options->reference_timeout : DEFAULT_REFERENCE_TIMEOUT,
        .stop = options->stop,
        .recipe = &options->recipe,
    };
    if (!plan_backends(options, arena, plan, error) ||
        !choose_cases(stream, options, arena, &plan->cases, identity, error))
        return false;

    const int cpus = cpu_count();
    const size_t wanted = (size_t)(options->jobs > 0 ? options->jobs : cpus);
    plan->jobs = wanted < plan->cases.count ? wanted : plan->cases.count;
    const int share = plan->jobs > 0 ? cpus / (int)plan->jobs : 0;
    plan->threads = options->threads > 0 ? options->threads : share + (share == 0);
    return true;
}

static bool add_input(Arena *arena, PathList *inputs, const char *path, Error *error)
{
    return !path || LIST_PUSH(arena, inputs, path, error);
}

static bool list_inputs(const TestOptions *options, Arena *arena, PathList *inputs, Error *error)
{
    bool ok = add_input(arena, inputs, options->last_report, error) &&
              add_input(arena, inputs, options->results_folder, error);
    for (size_t i = 0; ok && i < options->recipe.operands.count; i++)
        ok = add_input(arena, inputs, options->recipe.operands.items[i], error);
    for (size_t i = 0; ok && i < options->named_files.count; i++)
        ok = add_input(arena, inputs, options->named_files.items[i], error);
    for (size_t i = 0; ok && i < options->backend_count; i++)
        ok = add_input(arena, inputs, options->backends[i].choice, error);
    return ok;
}

static ExitStatus test_in(Arena *arena, const CaseStream *stream, const TestOptions *options,
                          Error *error)
{
    Report report = {.shard = options->shard,
                     .is_filtered = options->filter || options->only_case || options->last_report};
    ReportFiles files = options->files;
    PathList inputs = {0};
    Baseline baseline;
    Plan plan;
    if (!make_plan(stream, options, arena, &plan, &report.identity, error) ||
        !list_inputs(options, arena, &inputs, error) ||
        !conclusion_prepare(arena, &files, &inputs, &baseline, error))
        return EXIT_TROUBLE;
    report.identity.tests_reference = plan.tests_reference;
    plan.baseline = &baseline;
    plan.files = &files;
    report.backends = plan.backends;
    report.backend_count = plan.backend_count;

    Console console = {.stream = options->log,
                       .progress =
                           progress_start(options->progress, plan.cases.count, clock_seconds())};
    report.complete = schedule_run(&plan, &console, arena, &report, error);
    return conclude(arena, &files, &baseline, &report, &console, error);
}

ExitStatus test_stream(const CaseStream *stream, const TestOptions *options, Error *error)
{
    Arena arena = {0};
    const ExitStatus status = test_in(&arena, stream, options, error);
    arena_release(&arena);
    return status;
}
