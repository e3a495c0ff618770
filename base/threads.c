/* Not pthreadpool, which hangs if a thread cannot be started and spins long while it waits; nor
 * OpenMP, which hangs after fork(). */
#include "base/threads.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"

typedef struct {
    RangeTask *task;
    void *context;
    int64_t count, grain;
    _Atomic int64_t next;
} Job;

struct Threads {
    pthread_mutex_t lock; /* for all up to `stopping` */
    pthread_cond_t news, all_idle;
    Job *_Atomic job; /* NULL once a worker has found nothing left of it */
    _Atomic int busy;
    int numbered;
    bool stopping;

    int helper_count;
    pthread_t helpers[]; /* the workers besides the caller, who is number 0 */
};

int cpu_count(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}

/* Takes ranges of the current job until none is left. The lock is held before and after. */
static void work(Threads *threads, int worker)
{
    Job *job = threads->job;
    threads->busy++;
    pthread_mutex_unlock(&threads->lock);
    for (;;) {
        const int64_t begin = atomic_fetch_add(&job->next, job->grain);
        if (begin >= job->count)
            break;
        const int64_t end = job->count - begin > job->grain ? begin + job->grain : job->count;
        job->task(job->context, worker, begin, end);
    }
    pthread_mutex_lock(&threads->lock);
    threads->job = NULL;
    if (--threads->busy == 0)
        pthread_cond_signal(&threads->all_idle);
}

static bool has_job(const Threads *threads)
{
    return threads->job != NULL;
}

static bool is_idle(const Threads *threads)
{
    return threads->busy == 0;
}

/* Waking takes longer than a small job, so a thread polls for a moment before it sleeps. The lock
 * is held before and after. */
static void poll_for(Threads *threads, bool (*event)(const Threads *))
{
    enum { POLLS = 200 };
    pthread_mutex_unlock(&threads->lock);
    for (int i = 0; i < POLLS && !event(threads); i++)
        sched_yield();
    pthread_mutex_lock(&threads->lock);
}

static void *help(void *pool)
{
    Threads *threads = pool;
    pthread_mutex_lock(&threads->lock);
    const int worker = ++threads->numbered;
    while (!threads->stopping) {
        if (has_job(threads)) {
            work(threads, worker);
            poll_for(threads, has_job);
        } else {
            pthread_cond_wait(&threads->news, &threads->lock);
        }
    }
    pthread_mutex_unlock(&threads->lock);
    return NULL;
}

Threads *threads_create(int count, Error *error)
{
    count = count > 0 ? count : cpu_count();
    Threads *threads = memory_zeroed(1, sizeof *threads + (size_t)count * sizeof(pthread_t), error);
    if (!threads)
        return NULL;
    *threads = (Threads){.lock = PTHREAD_MUTEX_INITIALIZER,
                         .news = PTHREAD_COND_INITIALIZER,
                         .all_idle = PTHREAD_COND_INITIALIZER};
    for (; threads->helper_count < count - 1; threads->helper_count++) {
        const int cause =
            pthread_create(&threads->helpers[threads->helper_count], NULL, help, threads);
        if (cause) {
            threads_destroy(threads);
            errno = cause;
            error_set_errno(error, "cannot start %d threads", count);
            return NULL;
        }
    }
    return threads;
}

void threads_destroy(Threads *threads)
{
    if (!threads)
        return;
    pthread_mutex_lock(&threads->lock);
    threads->stopping = true;
    pthread_cond_broadcast(&threads->news);
    pthread_mutex_unlock(&threads->lock);
    for (int i = 0; i < threads->helper_count; i++)
        pthread_join(threads->helpers[i], NULL);
    pthread_cond_destroy(&threads->all_idle);
    pthread_cond_destroy(&threads->news);
    pthread_mutex_destroy(&threads->lock);
    free(threads);
}

int threads_count(const Threads *threads)
{
    return threads ? threads->helper_count + 1 : 1;
}

void threads_for(Threads *threads, int64_t count, int64_t grain, RangeTask *task, void *context)
{
    if (count <= 0)
        return;
    if (threads_count(threads) == 1 || count <= grain) {
        task(context, 0, 0, count);
        return;
    }
    Job job = {task, context, count, grain > 0 ? grain : 1, 0};
    pthread_mutex_lock(&threads->lock);
    threads->job = &job;
    pthread_cond_broadcast(&threads->news);
    work(threads, 0);
    poll_for(threads, is_idle);
    while (!is_idle(threads))
        pthread_cond_wait(&threads->all_idle, &threads->lock);
    pthread_mutex_unlock(&threads->lock);
}
