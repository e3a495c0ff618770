/* Spreads a range of independent work over threads. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* NULL is a valid pool: the calling thread alone. A pool serves one caller at a time, sleeps
 * soon after each call, and does not survive fork(). */
typedef struct Threads Threads;

/* The CPUs that this process may use. */
int cpu_count(void);

/* `count` includes the calling thread; 0 means cpu_count(). */
Threads *threads_create(int count, Error *error);
void threads_destroy(Threads *threads);
int threads_count(const Threads *threads);

/* `worker` is below threads_count(), and no two running calls share one. */
typedef void RangeTask(void *context, int worker, int64_t begin, int64_t end);

/* Covers [0, count) with calls of `task` and waits for them. Each range starts at a multiple of
 * `grain`, and each worker meets its ranges in rising order. Allocates nothing. */
void threads_for(Threads *threads, int64_t count, int64_t grain, RangeTask *task, void *context);
