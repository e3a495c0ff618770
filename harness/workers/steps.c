#include "harness/workers/steps.h"

#include "harness/batch.h"
#include "harness/explain/explain.h"
#include "harness/report/standing.h"
#include "harness/workers/worker.h"

static void send_note(int channel, const char *prefix, const char *text)
{
    const Reply reply = {CASE_NOTED,
                         .finding = finding_of(VERDICT_INCONCLUSIVE, "%s%s", prefix, text)};
    worker_reply(channel, &reply, sizeof reply);
}

static void send_remarks(Judge *judge, int channel)
{
    const SourceModel *source = &judge->test.source;
    for (size_t i = 0; i < source->lowered.notes.count; i++)
        send_note(channel, "", source->lowered.notes.items[i]);
    if (!judge->expected || !source->request.choices.integer_only)
        return;
    DriftList drift = {0};
    Error error;
    if (!drift_measure(&judge->test, judge->reference, judge->threads, &drift, &error))
        send_note(channel, "drift was not measured: ", error.message);
    for (size_t i = 0; i < drift.count; i++)
        worker_reply(channel, &(Reply){LAYER_DRIFTS, .drift = drift.items[i]}, sizeof(Reply));
}

static Reply take_step(const Plan *plan, Judge *judge, Step step, int channel)
{
    const size_t index = plan->cases.items[step.position].index;
    Backend backend = plan->backends[step.backend];
    backend.timeout = 0; /* the parent keeps the time */
    if (step.backend != REFERENCE)
        return (Reply){.finding = plan->examine ? plan->examine(plan->stream->source, index, judge)
                                                : judge_backend(judge, &backend)};
    Reply reply = {.finding = judge_reference(judge, plan->stream, index)};
    send_remarks(judge, channel);
    reply.has_synthetic_weights = judge->test.has_synthetic_weights;
    reply.backends_can_run =
        judge->expected || (plan->examine && reply.finding.verdict == VERDICT_REJECTED);
    if (judge->test.graph && !reply.finding.is_error)
        coverage_add_graph(&reply.coverage, judge->test.graph);
    if (judge->test.graph && !reply.finding.is_error && judge->test.validity.status == STATUS_OK)
        reply.features = features_tested_by(judge->test.graph);
    Error error;
    if (!report_files_spare(plan->files, &judge->test, &error))
        return (Reply){.finding = finding_untested(&error), .would_be_overwritten = true};
    return reply;
}

static void announce(void *channel, bool backend_runs)
{
    const Reply reply = {.event = backend_runs ? BACKEND_STARTS : BACKEND_STOPS};
    worker_reply(*(const int *)channel, &reply, sizeof reply);
}

typedef struct {
    int channel;
    Step first;
} BatchOrigin;

static void announce_settled(void *context, size_t which, const Finding *finding, double seconds)
{
    const BatchOrigin *origin = context;
    const Reply reply = {
        .event = BATCH_SETTLES,
        .finding = *finding,
        .settled = {.position = origin->first.position + which, .backend = origin->first.backend},
        .seconds = seconds};
    worker_reply(origin->channel, &reply, sizeof reply);
}

static void try_batch(const Plan *plan, const Judge *judge, Step step, int channel)
{
    BatchOrigin origin = {channel, step};
    const Batch batch = {plan->stream, &plan->cases.items[step.position], step.batch,
                         announce_settled, &origin};
    for (size_t i = 0; i < plan->backend_count; i++) {
        origin.first.backend = i;
        if (plan->backends[i].batch_size > 0 && !plan->backends[i].obstacle)
            batch_judge(&batch, judge, &plan->backends[i]);
    }
    worker_reply(channel, &(Reply){.event = STEP_ENDS}, sizeof(Reply));
}

static void announce_replay(void *channel, bool backend_runs)
{
    const Dispatch dispatch = {.event = backend_runs ? REPLAY_STARTS : REPLAY_STOPS};
    worker_reply(*(const int *)channel, &dispatch, sizeof dispatch);
}

static void send_draft(void *channel, const Explanation *draft)
{
    worker_reply(*(const int *)channel, &(Dispatch){DRAFT_MADE, *draft}, sizeof(Dispatch));
}

/* `finding` is the worker's last. A worker that takes the place of a lost one has no case yet. */
static void explain_step(const Plan *plan, Judge *judge, Step step, Finding finding, int channel)
{
    if (!judge->expected && judge->threads) {
        judge_reference(judge, plan->stream, plan->cases.items[step.position].index);
        finding = (Finding){.verdict = step.verdict};
    }
    Backend backend = plan->backends[step.backend];
    backend.timeout = 0;
    const Inquest inquest = {.judge = judge,
                             .finding = &finding,
                             .backend = plan->examine ? NULL : &backend,
                             .may_run_backend = step.effort == EFFORT_FULL,
                             .seconds = SECONDS_FOR_ONE_FAILURE,
                             .time_limit = step.time_limit,
                             .stopwatch = {announce_replay, &channel},
                             .keep_draft = send_draft,
                             .context = &channel};
    Explanation explanation;
    if (judge->expected && explain_failure(&inquest, &explanation))
        send_draft(&channel, &explanation);
    worker_reply(channel, &(Dispatch){.event = EXPLAINING_ENDS}, sizeof(Dispatch));
}

void serve_steps(const void *context, int channel)
{
    const Plan *plan = context;
    Error error;
    Judge judge = {.reference = &plan->backends[REFERENCE],
                   .threads = threads_create(plan->threads, &error),
                   .strictness = plan->strictness,
                   .tests_reference = plan->tests_reference,
                   .stopwatch = {announce, &channel}};
    Step step;
    Reply reply = {0};
    while (worker_next_request(channel, &step, sizeof step)) {
        if (step.batch > 0) {
            try_batch(plan, &judge, step, channel);
            continue;
        }
        if (step.effort != EFFORT_NONE) {
            explain_step(plan, &judge, step, reply.finding, channel);
            continue;
        }
        reply = judge.threads ? take_step(plan, &judge, step, channel)
                              : (Reply){.finding = finding_untested(&error)};
        worker_reply(channel, &reply, sizeof reply);
    }
    judge_release(&judge);
    threads_destroy(judge.threads);
}
