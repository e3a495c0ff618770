/* Keeps gcov's counts right in workers and threads. For `make coverage`, the linker routes some
 * calls through here. gcov writes its counts at exit(), which a worker never reaches; those of a
 * process that crashes or hangs are still lost. */
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include "harness/workers/worker.h"

void write_counts(void) __asm__("__gcov_dump");

/* The names that the linker's --wrap gives to a function and to its stand-in. */
#define WRAP(function, stand_in)                                       \
    __typeof__(function) real_##stand_in __asm__("__real_" #function); \
    __typeof__(function)(stand_in) __asm__("__wrap_" #function)

WRAP(_exit, exit_at_once);
WRAP(execv, execute);
WRAP(pthread_create, create_thread);
WRAP(worker_stop, stop_worker);
WRAP(worker_run_errand, run_errand);

void exit_at_once(int status)
{
    write_counts();
    real_exit_at_once(status);
}

int execute(const char *path, char *const argv[])
{
    write_counts();
    return real_execute(path, argv);
}

/* Threads on two CPUs lose counts, and gcov then credits the difference to lines that never ran.
 * Atomic counters would slow every loop instead. */
int create_thread(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                  void *argument)
{
    cpu_set_t here;
    CPU_ZERO(&here);
    CPU_SET((size_t)sched_getcpu(), &here);
    sched_setaffinity(0, sizeof here, &here);
    return real_create_thread(thread, attributes, start, argument);
}

/* An idle worker leaves by itself when no more requests can come, and its keeper then hangs up. */
void stop_worker(Worker *worker)
{
    enum { PATIENCE_MS = 60 * 1000 };
    if (worker->process && !worker->busy && shutdown(worker->channel, SHUT_WR) == 0)
        poll(&(struct pollfd){.fd = worker->channel}, 1, PATIENCE_MS);
    real_stop_worker(worker);
}

static void work_and_count(const void *context, void *reply)
{
    const Errand *errand = context;
    errand->work(errand->context, reply);
    write_counts();
}

/* An errand's worker is killed as soon as it has replied. */
bool run_errand(const Errand *errand, void *reply, size_t size, Error *error)
{
    Errand counted = *errand;
    counted.work = work_and_count;
    counted.context = errand;
    return real_run_errand(&counted, reply, size, error);
}
