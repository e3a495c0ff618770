#include "base/threads.h"

#include <pthreadpool.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

typedef struct {
    RangeTask *task;
    void *context;
    int64_t count, grain;
    _Atomic int64_t next;
} Job;

int cpu_count(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}

/* Without the flag, idle workers spin for a million rounds before they sleep. */
static void run_then_sleep(pthreadpool_t pool, pthreadpool_task_1d_t task, void *context)
{
    pthreadpool_parallelize_1d(pool, task, context, pthreadpool_get_threads_count(pool),
                               PTHREADPOOL_FLAG_YIELD_WORKERS);
}

static void do_nothing(void *context, size_t worker)
{
    (void)context, (void)worker;
}

Threads *threads_create(int count, Error *error)
{
    count = count > 0 ? count : cpu_count();
    pthreadpool_t pool = pthreadpool_create((size_t)count);
    if (pool)
        run_then_sleep(pool, do_nothing, NULL);
    else
        error_set(error, STATUS_SYSTEM, "cannot start %d threads", count);
    return (Threads *)pool;
}

void threads_destroy(Threads *threads)
{
    pthreadpool_destroy((pthreadpool_t)threads);
}

int threads_count(const Threads *threads)
{
    return (int)pthreadpool_get_threads_count((pthreadpool_t)threads);
}

/* pthreadpool does not tell a task which thread runs it, so each of its items is one worker. */
static void work(void *context, size_t worker)
{
    Job *job = context;
    for (;;) {
        const int64_t begin = atomic_fetch_add(&job->next, job->grain);
        if (begin >= job->count)
            return;
        const int64_t end = job->count - begin > job->grain ? begin + job->grain : job->count;
        job->task(job->context, (int)worker, begin, end);
    }
}

void threads_for(Threads *threads, int64_t count, int64_t grain, RangeTask *task, void *context)
{
    const int workers = threads_count(threads);
    if (count <= 0)
        return;
    if (workers == 1 || count <= grain) {
        task(context, 0, 0, count);
        return;
    }
    Job job = {task, context, count, grain > 0 ? grain : 1, 0};
    run_then_sleep((pthreadpool_t)threads, work, &job);
}
