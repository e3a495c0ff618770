#include "bench/timing.h"

#include <stdlib.h>
#include <time.h>

static double read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double other_threads_seconds(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID) - read_clock(CLOCK_THREAD_CPUTIME_ID);
}

/* OpenMP's threads spin for a while after their work, and would take a core from ours. The kernel
 * may account for them only at its next tick. */
static void await_quiet(void)
{
    for (int tries = 0; tries < 20; tries++) {
        const double before = other_threads_seconds();
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
        if (other_threads_seconds() - before < 1e-4)
            return;
    }
}

static bool take_turn(const Timing *timing, Contender *contender, int round, Error *error)
{
    const clockid_t clock =
        timing->counts_processor_time ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
    /* Wide vectors reach their speed only after a while. */
    const double warm = read_clock(clock) + (timing->has_threads ? 3e-3 : 5e-4);
    do {
        if (!contender->run(contender->context, error))
            return false;
    } while (read_clock(clock) < warm);
    const double start = read_clock(clock);
    const bool ran = contender->run(contender->context, error);
    contender->times[round] = read_clock(clock) - start;
    if (timing->has_threads)
        await_quiet();
    return ran;
}

static int compare_times(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

bool time_contenders(const Timing *timing, Contender *contenders, int count, Error *error)
{
    for (int round = 0; round < timing->rounds; round++) {
        for (int i = 0; i < count; i++) {
            if (contenders[i].run && !take_turn(timing, &contenders[i], round, error))
                return false;
        }
    }
    for (int i = 0; i < count; i++) {
        qsort(contenders[i].times, (size_t)timing->rounds, sizeof(double), compare_times);
        contenders[i].median = contenders[i].times[timing->rounds / 2];
    }
    return true;
}
