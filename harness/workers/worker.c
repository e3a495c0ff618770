#include "harness/workers/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "harness/workers/keeper.h"

enum { PARENT_END, CHILD_END };

bool worker_next_request(int channel, void *request, size_t size)
{
    return TEMP_FAILURE_RETRY(recv(channel, request, size, 0)) == (ssize_t)size;
}

/* A failure means that the other side has gone, which the next receive shows. */
static void send_message(int channel, const void *message, size_t size)
{
    TEMP_FAILURE_RETRY(send(channel, message, size, MSG_NOSIGNAL));
}

void worker_reply(int channel, const void *reply, size_t size)
{
    fflush(NULL);
    send_message(channel, reply, size);
}

static void close_end(const int *channel, const int *output, int end)
{
    if (channel[end] >= 0)
        close(channel[end]);
    if (output[end] >= 0)
        close(output[end]);
}

bool worker_start(Worker *worker, WorkerMain *work, const void *context, Error *error)
{
    int channel[2] = {-1, -1}, output[2] = {-1, -1};
    const bool connected = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) == 0 &&
                           pipe2(output, O_CLOEXEC) == 0 &&
                           fcntl(output[PARENT_END], F_SETFL, O_NONBLOCK) == 0;
    fflush(NULL); /* or the child would write the same buffered text again */
    const pid_t child = connected ? keeper_fork() : -1;
    if (child == 0) {
        close_end(channel, output, PARENT_END);
        if (dup2(output[CHILD_END], STDOUT_FILENO) < 0 ||
            dup2(output[CHILD_END], STDERR_FILENO) < 0)
            _exit(EXIT_FAILURE);
        work(context, channel[CHILD_END]);
        _exit(EXIT_SUCCESS);
    }
    if (child < 0) {
        error_set_errno(error, "cannot start a worker process");
        close_end(channel, output, PARENT_END);
    } else {
        *worker = (Worker){
            .process = child, .channel = channel[PARENT_END], .output = output[PARENT_END]};
    }
    close_end(channel, output, CHILD_END);
    return child > 0;
}

static void read_output(Worker *worker)
{
    if (worker->output >= 0 && !tail_read(&worker->tail, worker->output, worker->echo)) {
        close(worker->output);
        worker->output = -1;
    }
}

/* Returns the status from waitpid. A process that was already ending keeps its own. */
static int kill_and_reap(Worker *worker)
{
    const int status = keeper_end(worker->process);
    read_output(worker);
    if (worker->output >= 0)
        close(worker->output);
    close(worker->channel);
    worker->process = 0;
    worker->busy = false;
    return status;
}

void worker_stop(Worker *worker)
{
    if (worker->process)
        kill_and_reap(worker);
}

void worker_await(Worker *worker, double time_limit)
{
    worker->busy = true;
    worker->time_limit = time_limit;
    worker->deadline = clock_seconds() + time_limit;
}

void worker_ask(Worker *worker, const void *request, size_t size, double time_limit)
{
    worker->asked_at = clock_seconds();
    worker_await(worker, time_limit);
    worker->tail = (Tail){0};
    send_message(worker->channel, request, size);
}

bool workers_wait(const Worker *workers, size_t count, int stop, bool *stopped, Error *error)
{
    struct pollfd *watched = memory_zeroed(2 * count + 1, sizeof *watched, error);
    if (!watched)
        return false;
    nfds_t used = 0;
    watched[used++] = (struct pollfd){.fd = stop, .events = POLLIN};
    double seconds = 60;
    for (const Worker *worker = workers; worker < workers + count; worker++) {
        if (!worker->busy)
            continue;
        watched[used++] = (struct pollfd){.fd = worker->channel, .events = POLLIN};
        watched[used++] = (struct pollfd){.fd = worker->output, .events = POLLIN};
        seconds = fmin(seconds, worker->deadline - clock_seconds());
    }
    const bool ok = poll(watched, used, (int)ceil(1000 * fmax(seconds, 0))) >= 0 ||
                    errno == EINTR || FAIL_ERRNO(error, "cannot wait for the workers");
    *stopped = watched[0].revents != 0;
    free(watched);
    return ok;
}

WorkerNews worker_check(Worker *worker, void *reply, size_t size)
{
    /* The clock comes first, so that a parent which was held up never calls a reply late. */
    WorkerNews news = {.state = WORKER_BUSY, .seconds = clock_seconds() - worker->asked_at};
    const ssize_t received = recv(worker->channel, reply, size, MSG_DONTWAIT | MSG_TRUNC);
    const bool silent = received < 0 && (errno == EAGAIN || errno == EINTR);
    read_output(worker);
    if (received == (ssize_t)size) {
        worker->busy = false;
        news.state = WORKER_REPLIED;
        return news;
    }
    if (silent && worker->asked_at + news.seconds < worker->deadline)
        return news;

    const int status = kill_and_reap(worker);
    const bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    news.state = silent && killed ? WORKER_LATE : WORKER_DIED;
    Ending ending;
    ending_describe(&ending, status);
    snprintf(news.cause, sizeof news.cause, "%s%s", ending.cause,
             ending.status < 0 ? "" : " before it had finished");
    return news;
}

typedef struct {
    const Errand *errand;
    void *reply;
    size_t size;
} Assignment;

static void do_errand(const void *context, int channel)
{
    const Assignment *assignment = context;
    assignment->errand->work(assignment->errand->context, assignment->reply);
    worker_reply(channel, assignment->reply, assignment->size);
}

bool worker_run_errand(const Errand *errand, void *reply, size_t size, Error *error)
{
    Worker worker;
    if (!worker_start(&worker, do_errand, &(Assignment){errand, reply, size}, error))
        return false;
    worker.echo = errand->echo;
    worker.asked_at = clock_seconds();
    worker_await(&worker, errand->time_limit);
    WorkerNews news = {.state = WORKER_BUSY};
    bool stopped = false;
    while (news.state == WORKER_BUSY && workers_wait(&worker, 1, errand->stop, &stopped, error) &&
           !stopped)
        news = worker_check(&worker, reply, size);
    worker_stop(&worker);
    if (stopped)
        return FAIL(error, STATUS_SYSTEM, "interrupted");
    if (news.state == WORKER_DIED)
        return FAIL(error, STATUS_SYSTEM, "%s %s", errand->subject, news.cause);
    if (news.state == WORKER_LATE)
        return FAIL(error, STATUS_LATE, "%s took more than %.3g s", errand->subject,
                    errand->time_limit);
    return news.state == WORKER_REPLIED;
}
