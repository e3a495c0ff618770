/* A child process that answers requests, and whose death or silence does its parent no harm.
 * Requests and replies are structures of fixed size. */
#pragma once

#include <sys/types.h>

#include "harness/workers/subprocess.h"

/* All zeros is a worker that is not running. */
typedef struct {
    pid_t process; /* of its keeper */
    int channel;
    int output; /* its stdout and stderr; negative once they are closed */
    FILE *echo; /* gets what it prints; or NULL */
    bool busy;
    double asked_at, time_limit, deadline; /* seconds */
    Tail tail;                             /* of what it printed since the request */
} Worker;

/* The child's work: it calls the two functions below until the first is false. */
typedef void WorkerMain(const void *context, int channel);
bool worker_next_request(int channel, void *request, size_t size);
void worker_reply(int channel, const void *reply, size_t size);

/* Forks, so the caller must have no other threads. The child dies if the caller does. */
bool worker_start(Worker *worker, WorkerMain *work, const void *context, Error *error);

/* Kills the worker, if it is running, and every process that it started. */
void worker_stop(Worker *worker);

void worker_ask(Worker *worker, const void *request, size_t size, double time_limit);

/* Expects one more reply to the same request, within `time_limit` from now. */
void worker_await(Worker *worker, double time_limit);

/* Sleeps until a busy worker has news or is late, or `stop` (a descriptor, or -1) can be read. */
bool workers_wait(const Worker *workers, size_t count, int stop, bool *stopped, Error *error);

typedef struct {
    enum { WORKER_BUSY, WORKER_REPLIED, WORKER_DIED, WORKER_LATE } state;
    double seconds;  /* since the request */
    char cause[128]; /* of death: "was killed by signal 6 (Aborted)" */
} WorkerNews;

/* Looks at a busy worker without waiting. One that has died or is late is stopped. */
WorkerNews worker_check(Worker *worker, void *reply, size_t size);

/* One piece of work for a worker of its own. */
typedef struct {
    const char *subject; /* for messages: "the plugin" */
    void (*work)(const void *context, void *reply);
    const void *context;
    double time_limit;
    int stop;   /* as for workers_wait */
    FILE *echo; /* as in a Worker */
} Errand;

/* Fails if the worker dies, is late or is stopped. */
bool worker_run_errand(const Errand *errand, void *reply, size_t size, Error *error);
