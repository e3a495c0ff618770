#include "harness/reduce/attempt.h"

#include <string.h>
#include <sys/mman.h>

#include "base/file.h"
#include "harness/workers/worker.h"

typedef struct {
    const TestOptions *options;
    const Case *test;
    Tensor **expected, **actual; /* shared with the worker */
} Job;

typedef struct {
    enum { REFERENCE_ENDS, BACKEND_STARTS, BACKEND_STOPS, JOB_ENDS } event;
    Finding finding;
    bool is_illegal, has_expected, has_actual;
} Reply;

/* Memory that both processes see */

static size_t padded_size(const Tensor *tensor)
{
    return (tensor_bytes(tensor) / sizeof(double) + 1) * sizeof(double);
}

static Tensor **share_outputs(Case *test, Error *error)
{
    Arena *arena = &test->arena;
    const ValueList *values = &graph_main(test->graph)->outputs;
    size_t size = 1;
    for (size_t k = 0; k < values->count; k++)
        size += test->invocations.count * padded_size(&values->items[k]->tensor);
    uint8_t *next = pages_map(arena, size, PROT_READ | PROT_WRITE, MAP_SHARED, error);
    Tensor **outputs =
        next ? arena_allocate(arena, test->invocations.count, sizeof(Tensor *), error) : NULL;
    if (!outputs)
        return NULL;
    for (size_t i = 0; i < test->invocations.count; i++) {
        outputs[i] = arena_allocate(arena, values->count, sizeof(Tensor), error);
        if (!outputs[i])
            return NULL;
        for (size_t k = 0; k < values->count; k++) {
            outputs[i][k] = values->items[k]->tensor;
            outputs[i][k].data = next;
            next += padded_size(&outputs[i][k]);
        }
    }
    return outputs;
}

/* In the worker */

static bool hand_back(const Case *test, Tensor *const *outputs, Tensor *const *shared)
{
    for (size_t i = 0; outputs && i < test->invocations.count; i++)
        for (size_t k = 0; k < graph_main(test->graph)->outputs.count; k++)
            memcpy(shared[i][k].data, outputs[i][k].data, tensor_bytes(&shared[i][k]));
    return outputs;
}

static bool load(const void *source, size_t index, Case *test, Error *error)
{
    (void)index, (void)error;
    *test = *(const Case *)source;
    test->states_status = false;
    test->source = (SourceModel){0};
    for (size_t i = 0; i < test->invocations.count; i++)
        test->invocations.items[i].goldens = NULL;
    return true;
}

static void announce(void *channel, bool backend_runs)
{
    const Reply reply = {.event = backend_runs ? BACKEND_STARTS : BACKEND_STOPS};
    worker_reply(*(const int *)channel, &reply, sizeof reply);
}

static void judge_job(const Job *job, Judge *judge, int channel, Reply *reply)
{
    Backend backend = job->options->backends[0];
    backend.timeout = 0; /* the parent keeps the time */
    reply->finding = judge_reference(judge, &(CaseStream){1, job->test, NULL, load}, 0);
    reply->is_illegal = reply->finding.verdict == VERDICT_REJECTED;
    reply->has_expected = hand_back(job->test, judge->expected, job->expected);
    worker_reply(channel, reply, sizeof *reply);

    if (reply->is_illegal && backend.is_outside)
        reply->finding = judge_backend(judge, &backend);
    if (!judge->expected)
        return;
    const Trial trial = {&judge->test, judge->expected, &backend, judge->threads, judge->stopwatch};
    Tensor **outputs = trial_run(&trial, &judge->test.arena, &reply->finding);
    reply->has_actual = hand_back(job->test, outputs, job->actual);
    if (outputs)
        reply->finding = judge_finished_run(judge, &backend, outputs);
}

/* The process ends after this, so nothing is released. */
static void work(const void *context, int channel)
{
    const Job *job = context;
    const TestOptions *options = job->options;
    char request;
    if (!worker_next_request(channel, &request, sizeof request))
        return;
    Error error;
    Judge judge = {.reference = options->reference,
                   .threads = threads_create(options->threads, &error),
                   .strictness = options->strictness,
                   .stopwatch = {announce, &channel}};
    Reply reply = {.event = REFERENCE_ENDS};
    if (judge.threads)
        judge_job(job, &judge, channel, &reply);
    else
        reply.finding = finding_untested(&error);
    reply.event = JOB_ENDS;
    worker_reply(channel, &reply, sizeof reply);
}

/* In the parent */

static Finding finding_of_loss(const Worker *worker, const WorkerNews *news, bool backend_has_run)
{
    Finding finding =
        news->state == WORKER_LATE
            ? finding_of(VERDICT_TIMEOUT, "the backend took more than %.3g s", worker->time_limit)
            : finding_of(VERDICT_CRASH, "the backend %s", news->cause);
    if (!backend_has_run) {
        finding = finding_of(VERDICT_INCONCLUSIVE, "the reference %s",
                             news->state == WORKER_LATE ? "ran out of time" : news->cause);
        finding.is_error = true;
    }
    return finding;
}

static bool attend(Worker *worker, const Job *job, Attempt *attempt, Error *error)
{
    const TestOptions *options = job->options;
    double backend_limit = options->timeout;
    worker_ask(worker, "", 1, options->reference_timeout);
    for (;;) {
        bool stopped;
        if (!workers_wait(worker, 1, options->stop, &stopped, error))
            return false;
        if (stopped)
            return FAIL(error, STATUS_SYSTEM, "interrupted");
        Reply reply;
        const WorkerNews news = worker_check(worker, &reply, sizeof reply);
        if (news.state == WORKER_BUSY)
            continue;
        if (news.state != WORKER_REPLIED) {
            attempt->finding = finding_of_loss(worker, &news, attempt->runs > 0);
            return true;
        }
        if (reply.event == JOB_ENDS) {
            attempt->finding = reply.finding;
            attempt->actual = reply.has_actual ? job->actual : NULL;
            return true;
        }
        if (reply.event == REFERENCE_ENDS) {
            backend_limit += 2 * news.seconds;
            attempt->is_illegal = reply.is_illegal;
            attempt->expected = reply.has_expected ? job->expected : NULL;
        }
        const bool starts = reply.event == BACKEND_STARTS;
        attempt->runs += starts;
        worker_await(worker, starts ? backend_limit : options->reference_timeout);
    }
}

static void find_cry(char *head, Attempt *attempt)
{
    static const char *const SIGNS[] = {"error", "assert", "fatal", "panic"};
    char *rest = NULL;
    for (char *line = strtok_r(head, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        for (size_t i = 0; i < COUNT_OF(SIGNS); i++) {
            if (strcasestr(line, SIGNS[i])) {
                snprintf(attempt->cry, sizeof attempt->cry, "%s", line);
                return;
            }
        }
    }
    Tail tail = attempt->printed;
    for (char *line = strtok_r(tail.text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        snprintf(attempt->cry, sizeof attempt->cry, "%.500s", line);
}

bool attempt_case(const TestOptions *options, Case *test, Attempt *attempt, Error *error)
{
    *attempt = (Attempt){0};
    Job job = {options, test, NULL, NULL};
    if (test->validity.status == STATUS_OK) {
        job.expected = share_outputs(test, error);
        job.actual = job.expected ? share_outputs(test, error) : NULL;
        if (!job.actual)
            return false;
    }
    Worker worker;
    if (!worker_start(&worker, work, &job, error))
        return false;
    char head[1 << 15] = {0}; /* what does not fit is dropped */
    FILE *echo = worker.echo = fmemopen(head, sizeof head - 1, "w");
    const bool ok = attend(&worker, &job, attempt, error);
    worker_stop(&worker);
    if (echo)
        fclose(echo);
    attempt->printed = worker.tail;
    find_cry(head, attempt);
    return ok;
}
