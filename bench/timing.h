/* Times programs that take turns, so that a busy spell slows all alike. */
#pragma once

#include "base/error.h"

enum { MAX_ROUNDS = 101 };

typedef struct {
    int rounds;
    bool counts_processor_time; /* of the calling thread, instead of the clock's */
    bool has_threads;
} Timing;

typedef struct {
    bool (*run)(void *context, Error *error); /* NULL for one that is absent */
    void *context;
    double times[MAX_ROUNDS], median; /* seconds */
} Contender;

/* Each turn starts when the last one's threads are asleep, and with an untimed run. */
bool time_contenders(const Timing *timing, Contender *contenders, int count, Error *error);
