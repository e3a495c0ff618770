#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "base/threads.h"
#include "tests/support/testing.h"

enum { WORKERS = 4, LONGEST = 300 };

static Error error;

typedef struct {
    int visits[LONGEST];
    atomic_int in_use[WORKERS], clashes;
} Tally;

static void visit(void *context, int worker, int64_t begin, int64_t end)
{
    Tally *tally = context;
    tally->clashes += tally->in_use[worker]++;
    for (int64_t i = begin; i < end; i++)
        tally->visits[i]++;
    tally->in_use[worker]--;
}

START_TEST(each_item_is_visited_once)
{
    Threads *threads = threads_create(1 + _i, &error);
    ASSERT_OK(threads, &error);
    for (int count = 0; count < LONGEST; count++) {
        Tally tally = {0};
        threads_for(threads, count, count % 7, visit, &tally);
        int wrong = tally.clashes;
        for (int i = 0; i < LONGEST; i++)
            wrong += tally.visits[i] != (i < count);
        ck_assert_int_eq(wrong, 0);
    }
    threads_destroy(threads);
}
END_TEST

/* No call returns before every worker is in one. */
static void meet(void *context, int worker, int64_t begin, int64_t end)
{
    atomic_int *present = context;
    *present |= 1 << worker;
    while (*present != (1 << WORKERS) - 1)
        sched_yield();
}

START_TEST(every_worker_wakes_for_each_job)
{
    Threads *threads = threads_create(WORKERS, &error);
    ASSERT_OK(threads, &error);
    for (int job = 0; job < 5; job++) {
        atomic_int present = 0;
        threads_for(threads, WORKERS, 1, meet, &present);
        ck_assert_int_eq(present, (1 << WORKERS) - 1);
    }
    threads_destroy(threads);
}
END_TEST

START_TEST(a_thread_that_cannot_start_is_an_error)
{
    const rlim_t bytes = 64 << 20; /* far too few for the stacks */
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}), 0);
    ASSERT_FAILS(threads_create(1024, &error), &error, STATUS_SYSTEM, "cannot start 1024 threads");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_item_is_visited_once, 0, WORKERS);
    tcase_add_test(tests, every_worker_wakes_for_each_job);
    if (!ALLOCATOR_IS_SANITIZED) /* sanitizers need the address space */
        tcase_add_test(tests, a_thread_that_cannot_start_is_an_error);
}
