#include "ref/operation.h"

#include <stdarg.h>
#include <stdio.h>

/* Steps of work that are worth handing to another thread. */
enum { STEPS_PER_RANGE = 1 << 15 };

typedef struct {
    Worker worker;
    Dim last_begin;
} Share;

typedef struct {
    Work *work;
    Share *shares;
} Job;

static void do_range(void *context, int index, int64_t begin, int64_t end)
{
    const Job *job = context;
    Share *share = &job->shares[index];
    if (!share->worker.failed) {
        share->last_begin = begin;
        job->work(&share->worker, begin, end);
    }
}

bool for_each_item(const Operation *op, Dim count, Dim cost, Work *work, const void *context)
{
    const Dim grain = cost < STEPS_PER_RANGE ? STEPS_PER_RANGE / (cost > 0 ? cost : 1) : 1;
    Threads *threads = count > grain ? op->options->threads : NULL;
    const int workers = threads_count(threads);
    Share only;
    Job job = {work, workers == 1
                         ? &only
                         : arena_allocate(op->scratch, (size_t)workers, sizeof only, op->error)};
    if (!job.shares)
        return false;
    for (int i = 0; i < workers; i++)
        job.shares[i].worker = (Worker){.op = op, .context = context, .index = i};
    threads_for(threads, count, grain, do_range, &job);

    const Share *first = NULL;
    for (const Share *share = job.shares; share < job.shares + workers; share++)
        if (share->worker.failed && (!first || share->last_begin < first->last_begin))
            first = share;
    if (first)
        *op->error = first->worker.error;
    return !first;
}

void worker_fail(Worker *worker, const char *rule, const char *format, ...)
{
    if (worker->failed)
        return;
    worker->failed = true;
    char values[sizeof worker->error.message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(values, sizeof values, format, arguments);
    va_end(arguments);

    const Shape place = shape_coordinates(&worker->op->out[0]->shape, worker->position);
    error_set(&worker->error, STATUS_UNPREDICTABLE, "%s: %s, at output %s", rule, values,
              shape_text(&place).text);
}
