#include "harness/workers/schedule.h"

#include <math.h>

#include "base/clock.h"
#include "harness/workers/steps.h"
#include "harness/workers/worker.h"

/* What one worker is doing. */
typedef struct {
    Step step;
    size_t share_end;    /* the position after its last case */
    size_t next_backend; /* the first without a result */
    double reference_seconds;
    Coverage coverage;
    bool resumed;    /* the case is being loaded again, after a backend took its worker down */
    bool is_illegal; /* so only outside backends are given it */
    bool suspect;    /* something failed in this process, which may have damaged its memory */
    bool is_spent;   /* explaining has left the process unfit for the case's other backends */
} Job;

/* What the reference's step tells of a case. It is unknown yet when a batch settles. */
typedef struct {
    Features features;
    bool has_synthetic_weights;
    SourceRemarks remarks;
} CaseFacts;

typedef struct {
    const Plan *plan;
    Arena *arena;
    Error *error;
    Worker *workers;
    Job *jobs;
    Result *table;    /* by case and backend; an entry without an id is empty */
    bool *finished;   /* by case */
    CaseFacts *facts; /* by case */
    Coverage *coverage;
    ExplainingBudget budget;
    size_t started, finished_count, published, result_count;
} Schedule;

/* Results */

static const char *keep_text(Schedule *schedule, const char *text)
{
    return *text ? arena_printf(schedule->arena, schedule->error, "%s", text) : "";
}

static bool add_command(Schedule *schedule, const Backend *backend, Result *result)
{
    const Plan *plan = schedule->plan;
    const bool is_wanted = verdict_outcome(result->verdict) == OUTCOME_FAILED || result->is_error ||
                           result_is_unexpected(result);
    if (!is_wanted || !plan->recipe->program)
        return true;
    const char *choice = backend->choice ? backend->choice : backend->name;
    result->command = recipe_command(plan->recipe, result->id, plan->examine ? NULL : choice,
                                     schedule->arena, schedule->error);
    return result->command != NULL;
}

static bool record(Schedule *schedule, Step step, const Finding *finding, const char *printed,
                   double seconds)
{
    const Plan *plan = schedule->plan;
    Result result = {
        .id = plan->cases.items[step.position].id,
        .backend = plan->backends[step.backend].name,
        .verdict = finding->verdict,
        .is_error = finding->is_error,
        .noteworthy = finding->noteworthy,
        .message = keep_text(schedule, finding->message),
        .printed = keep_text(schedule, finding_fails(finding) ? printed : ""),
        .deviation = finding->deviation,
        .seconds = seconds,
    };
    if (finding->difference.count > 0) {
        result.difference = arena_copy(schedule->arena, &finding->difference, 1, sizeof(Difference),
                                       schedule->error);
        if (!result.difference)
            return false;
    }
    if (!result.message || !result.printed ||
        !baseline_apply(plan->baseline, schedule->arena, &result, schedule->error) ||
        !add_command(schedule, &plan->backends[step.backend], &result))
        return false;
    schedule->table[step.position * plan->backend_count + step.backend] = result;
    return true;
}

/* Moves the results of the next case to the front of the table, which thus becomes the report. */
static void publish_next(Schedule *schedule, Console *console)
{
    const size_t width = schedule->plan->backend_count;
    const size_t position = schedule->published++;
    Result *row = &schedule->table[position * width];
    CaseFacts *facts = &schedule->facts[position];
    for (size_t i = 0; i < width; i++) {
        if (!row[i].id)
            continue;
        row[i].features = facts->features;
        row[i].has_synthetic_weights = facts->has_synthetic_weights;
        row[i].remarks = facts->remarks;
        facts->remarks = (SourceRemarks){0};
        console_print_result(console, &row[i]);
        schedule->table[schedule->result_count++] = row[i];
    }
}

/* The first backend after `previous` that can run, or the count of backends. */
static size_t backend_after(const Plan *plan, size_t previous)
{
    size_t next = previous + 1;
    while (next < plan->backend_count && plan->backends[next].obstacle)
        next++;
    return next;
}

/* The same among outside backends, or among our own. */
static size_t kind_after(const Plan *plan, size_t previous, bool is_outside)
{
    size_t next = backend_after(plan, previous);
    while (next < plan->backend_count && plan->backends[next].is_outside != is_outside)
        next = backend_after(plan, next);
    return next;
}

/* Our backends share one validator, so only the first is credited. Each of the others is asked. */
static bool settle_rejection(Schedule *schedule, Job *job, const Finding *finding, double seconds)
{
    const Plan *plan = schedule->plan;
    const Step step = {.position = job->step.position,
                       .backend =
                           plan->tests_reference ? REFERENCE : kind_after(plan, REFERENCE, false)};
    job->is_illegal = true;
    job->next_backend = kind_after(plan, job->next_backend - 1, true);
    return step.backend == plan->backend_count || record(schedule, step, finding, "", seconds);
}

/* Records what the reference's step means for everyone, when it leaves no outputs to compare. */
static bool settle_case(Schedule *schedule, Job *job, Finding finding, const char *printed,
                        double seconds)
{
    const Plan *plan = schedule->plan;
    if (finding.verdict == VERDICT_REJECTED && (!job->resumed || job->is_illegal))
        return settle_rejection(schedule, job, &finding, seconds);
    if (job->resumed && !finding_fails(&finding)) {
        finding = finding_of(VERDICT_INCONCLUSIVE, "the case changed while it was being tested");
        finding.is_error = true;
    }
    Step step = job->step;
    const bool must_show = finding.is_error || finding_fails(&finding);
    if ((must_show || plan->tests_reference) && !record(schedule, step, &finding, printed, seconds))
        return false;

    if (finding_fails(&finding))
        finding = finding_of(VERDICT_INCONCLUSIVE, "the reference failed on this case");
    for (step.backend = job->next_backend; !finding.is_error && step.backend < plan->backend_count;
         step.backend = backend_after(plan, step.backend))
        if (!record(schedule, step, &finding, "", 0))
            return false;
    job->next_backend = plan->backend_count;
    return true;
}

static Finding finding_of_loss(const Worker *worker, const Job *job, const WorkerNews *news)
{
    const char *who = job->step.backend == REFERENCE ? "loading the case or running the reference"
                                                     : "the backend";
    return news->state == WORKER_LATE
               ? finding_of(VERDICT_TIMEOUT, "%s took more than %.3g s", who, worker->time_limit)
               : finding_of(VERDICT_CRASH, "%s %s", who, news->cause);
}

static bool end_step(Schedule *schedule, const Worker *worker, Job *job, const Reply *reply,
                     double seconds)
{
    if (reply->would_be_overwritten) {
        *schedule->plan->files = (ReportFiles){0};
        return FAIL(schedule->error, STATUS_BAD_INPUT, "%s", reply->finding.message);
    }
    job->suspect |= finding_fails(&reply->finding);
    if (job->step.backend != REFERENCE) {
        job->next_backend = job->is_illegal ? kind_after(schedule->plan, job->step.backend, true)
                                            : backend_after(schedule->plan, job->step.backend);
        return record(schedule, job->step, &reply->finding, worker->tail.text, seconds);
    }
    job->reference_seconds = seconds;
    job->coverage = reply->coverage;
    CaseFacts *facts = &schedule->facts[job->step.position];
    facts->features = reply->features;
    facts->has_synthetic_weights |= reply->has_synthetic_weights;
    if (!reply->backends_can_run)
        return settle_case(schedule, job, reply->finding, worker->tail.text, seconds);
    return !schedule->plan->tests_reference ||
           record(schedule, job->step, &reply->finding, worker->tail.text, seconds);
}

/* Steps */

static double time_limit(const Plan *plan, const Job *job, bool backend_runs)
{
    const double limit = plan->backends[job->step.backend].timeout;
    return backend_runs ? limit + 2 * job->reference_seconds : plan->reference_timeout;
}

static bool begin_step(Schedule *schedule, Worker *worker, Job *job, size_t backend)
{
    const Plan *plan = schedule->plan;
    if (!worker->process) {
        job->suspect = false;
        if (!worker_start(worker, serve_steps, plan, schedule->error))
            return false;
    }
    job->step.backend = backend;
    /* An outside backend announces its start, since its case is prepared first. */
    const bool is_own =
        backend != REFERENCE && !plan->examine && !plan->backends[backend].is_outside;
    worker_ask(worker, &job->step, sizeof job->step,
               time_limit(plan, job, job->step.batch > 0 || is_own));
    return true;
}

/* What every backend that takes batches can take, but no more than keeps all workers busy. */
static size_t next_share(const Schedule *schedule)
{
    const Plan *plan = schedule->plan;
    size_t share = (plan->cases.count - schedule->started + plan->jobs - 1) / plan->jobs;
    bool is_wanted = false;
    for (size_t i = 0; i < plan->backend_count; i++) {
        const size_t size = plan->backends[i].batch_size;
        is_wanted |= size > 0;
        share = size > 0 && size < share ? size : share;
    }
    return is_wanted ? share : 1;
}

static bool begin_next_case(Schedule *schedule, Worker *worker, Job *job)
{
    Step step = {.position = job->step.position + (job->step.batch == 0)};
    size_t share_end = job->share_end;
    const bool needs_share = step.position >= share_end;
    const bool none_left = needs_share && schedule->started == schedule->plan->cases.count;
    if (job->suspect || none_left)
        worker_stop(worker);
    if (none_left)
        return true;
    if (needs_share) {
        const size_t share = next_share(schedule);
        step = (Step){.position = schedule->started, .batch = share > 1 ? share : 0};
        share_end = schedule->started += share;
    }
    *job = (Job){.step = step,
                 .share_end = share_end,
                 .next_backend = backend_after(schedule->plan, REFERENCE)};
    return begin_step(schedule, worker, job, REFERENCE);
}

static void finish_case(Schedule *schedule, const Job *job)
{
    const size_t width = schedule->plan->backend_count;
    const Result *row = &schedule->table[job->step.position * width];
    /* The reference runs every case, so beside other backends it proves nothing about coverage. */
    const bool others_run = backend_after(schedule->plan, REFERENCE) < width;
    bool exercised = row[REFERENCE].verdict == VERDICT_REJECTED;
    for (size_t i = others_run; i < width; i++)
        exercised |= verdict_outcome(row[i].verdict) != OUTCOME_SKIPPED;
    if (exercised)
        coverage_merge(schedule->coverage, &job->coverage);
    schedule->finished[job->step.position] = true;
    schedule->finished_count++;
}

static bool attend_batch(Schedule *schedule, Worker *worker, Job *job, const Reply *reply)
{
    if (!reply || reply->event == STEP_ENDS)
        return begin_next_case(schedule, worker, job);
    worker_await(worker, time_limit(schedule->plan, job, true));
    return record(schedule, reply->settled, &reply->finding, "", reply->seconds);
}

static void skip_settled(Schedule *schedule, Job *job)
{
    const size_t width = schedule->plan->backend_count;
    const Result *row = &schedule->table[job->step.position * width];
    while (job->next_backend < width && row[job->next_backend].id)
        job->next_backend = backend_after(schedule->plan, job->next_backend);
}

/* A case that is loaded again repeats its remarks. */
static bool keep_remark(Schedule *schedule, const Job *job, const Reply *reply)
{
    SourceRemarks *remarks = &schedule->facts[job->step.position].remarks;
    if (job->resumed || (reply->event != CASE_NOTED && reply->event != LAYER_DRIFTS))
        return true;
    if (reply->event == LAYER_DRIFTS)
        return LIST_PUSH(schedule->arena, &remarks->drift, reply->drift, schedule->error);
    const char *note = keep_text(schedule, reply->finding.message);
    return note && LIST_PUSH(schedule->arena, &remarks->notes, note, schedule->error);
}

static bool go_on(Schedule *schedule, Worker *worker, Job *job)
{
    skip_settled(schedule, job);
    if (job->next_backend == schedule->plan->backend_count) {
        finish_case(schedule, job);
        return begin_next_case(schedule, worker, job);
    }
    job->resumed = !worker->process;
    return begin_step(schedule, worker, job, job->resumed ? REFERENCE : job->next_backend);
}

/* Explanations */

static Result *result_of(const Schedule *schedule, Step step)
{
    return &schedule->table[step.position * schedule->plan->backend_count + step.backend];
}

/* For the harness's own work between two replies. */
static double explaining_limit(const Plan *plan, const Job *job)
{
    return fmin(plan->reference_timeout, 2 * SECONDS_FOR_ONE_FAILURE + 10 * job->reference_seconds);
}

static bool explain_or_go_on(Schedule *schedule, Worker *worker, Job *job)
{
    const Result *result = result_of(schedule, job->step);
    if (job->step.backend != REFERENCE && !job->is_illegal)
        job->step.effort = budget_grant(&schedule->budget, result);
    if (job->step.effort == EFFORT_NONE)
        return go_on(schedule, worker, job);
    job->step.verdict = result->verdict;
    job->step.time_limit = time_limit(schedule->plan, job, true);
    job->is_spent = !worker->process;
    if (!worker->process && !worker_start(worker, serve_steps, schedule->plan, schedule->error))
        return false;
    worker_ask(worker, &job->step, sizeof job->step, explaining_limit(schedule->plan, job));
    return true;
}

static bool keep_draft(Schedule *schedule, Result *result, const Explanation *draft)
{
    /* Each draft replaces the one before, which was allocated here. */
    Explanation *kept = result->explanation
                            ? (Explanation *)result->explanation
                            : arena_allocate(schedule->arena, 1, sizeof *kept, schedule->error);
    if (kept)
        *kept = *draft;
    result->explanation = kept;
    return kept;
}

static bool attend_explaining(Schedule *schedule, Worker *worker, Job *job)
{
    const Plan *plan = schedule->plan;
    Dispatch dispatch;
    const WorkerNews news = worker_check(worker, &dispatch, sizeof dispatch);
    if (news.state == WORKER_BUSY)
        return true;
    if (news.state == WORKER_REPLIED && dispatch.event != EXPLAINING_ENDS) {
        const bool backend_runs = dispatch.event == REPLAY_STARTS;
        job->is_spent |= backend_runs && backend_runs_here(&plan->backends[job->step.backend]);
        worker_await(worker,
                     backend_runs ? time_limit(plan, job, true) : explaining_limit(plan, job));
        return dispatch.event != DRAFT_MADE ||
               keep_draft(schedule, result_of(schedule, job->step), &dispatch.explanation);
    }
    schedule->budget.explaining += news.seconds;
    job->step.effort = EFFORT_NONE;
    if (job->is_spent)
        worker_stop(worker);
    return go_on(schedule, worker, job);
}

/* The run */

static bool attend(Schedule *schedule, Worker *worker, Job *job)
{
    if (job->step.effort != EFFORT_NONE)
        return attend_explaining(schedule, worker, job);
    Reply reply;
    const WorkerNews news = worker_check(worker, &reply, sizeof reply);
    if (news.state == WORKER_BUSY)
        return true;
    if (job->step.batch > 0)
        return attend_batch(schedule, worker, job, news.state == WORKER_REPLIED ? &reply : NULL);
    if (news.state == WORKER_REPLIED && reply.event != STEP_ENDS) {
        worker_await(worker, time_limit(schedule->plan, job, reply.event == BACKEND_STARTS));
        return keep_remark(schedule, job, &reply);
    }
    if (news.state != WORKER_REPLIED)
        reply = (Reply){.finding = finding_of_loss(worker, job, &news)};
    schedule->budget.testing += news.seconds;
    return end_step(schedule, worker, job, &reply, news.seconds) &&
           explain_or_go_on(schedule, worker, job);
}

static bool run_cases(Schedule *schedule, Console *console)
{
    const Plan *plan = schedule->plan;
    for (size_t i = 0; i < plan->jobs; i++)
        if (!begin_next_case(schedule, &schedule->workers[i], &schedule->jobs[i]))
            return false;

    while (schedule->published < plan->cases.count) {
        bool stopped;
        if (!workers_wait(schedule->workers, plan->jobs, plan->stop, &stopped, schedule->error))
            return false;
        if (stopped)
            return FAIL(schedule->error, STATUS_SYSTEM, "interrupted");
        for (size_t i = 0; i < plan->jobs; i++)
            if (schedule->workers[i].busy &&
                !attend(schedule, &schedule->workers[i], &schedule->jobs[i]))
                return false;
        while (schedule->published < schedule->started && schedule->finished[schedule->published])
            publish_next(schedule, console);
        progress_update(&console->progress, schedule->finished_count, clock_seconds());
    }
    return true;
}

bool schedule_run(const Plan *plan, Console *console, Arena *arena, Report *report, Error *error)
{
    const size_t count = plan->cases.count;
    Schedule schedule = {
        .plan = plan,
        .arena = arena,
        .error = error,
        .workers = arena_allocate(arena, plan->jobs, sizeof(Worker), error),
        .jobs = arena_allocate(arena, plan->jobs, sizeof(Job), error),
        .table = arena_allocate(arena, count, plan->backend_count * sizeof(Result), error),
        .finished = arena_allocate(arena, count, sizeof(bool), error),
        .facts = arena_allocate(arena, count, sizeof(CaseFacts), error),
        .coverage = &report->coverage,
    };
    if (!schedule.workers || !schedule.jobs || !schedule.table || !schedule.finished ||
        !schedule.facts)
        return false;

    const bool complete = run_cases(&schedule, console);
    for (size_t i = 0; i < plan->jobs; i++)
        worker_stop(&schedule.workers[i]);
    while (schedule.published < schedule.started)
        publish_next(&schedule, console);
    progress_hide(&console->progress);
    report->results = schedule.table;
    report->result_count = schedule.result_count;
    return complete;
}
