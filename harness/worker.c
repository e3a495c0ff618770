#include "harness/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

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

/* A group of its own keeps Ctrl-C from the child, and lets one signal end all that it starts. */
static bool become_worker(pid_t parent, int output)
{
    sigset_t none;
    sigemptyset(&none);
    return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && setpgid(0, 0) == 0 &&
           sigprocmask(SIG_SETMASK, &none, NULL) == 0 && dup2(output, STDOUT_FILENO) >= 0 &&
           dup2(output, STDERR_FILENO) >= 0;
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
    const pid_t parent = getpid(), child = connected ? fork() : -1;
    if (child == 0) {
        close_end(channel, output, PARENT_END);
        if (!become_worker(parent, output[CHILD_END]))
            _exit(EXIT_FAILURE);
        work(context, channel[CHILD_END]);
        _exit(EXIT_SUCCESS);
    }
    if (child < 0) {
        error_set_errno(error, "cannot start a worker process");
        close_end(channel, output, PARENT_END);
    } else {
        setpgid(child, child); /* as the child does, since either may run first */
        *worker = (Worker){
            .process = child, .channel = channel[PARENT_END], .output = output[PARENT_END]};
    }
    close_end(channel, output, CHILD_END);
    return child > 0;
}

static void keep_tail(Worker *worker, const char *text, size_t size)
{
    const size_t room = sizeof worker->tail - 1;
    const size_t added = size < room ? size : room;
    const size_t kept = worker->tail_size < room - added ? worker->tail_size : room - added;
    memmove(worker->tail, worker->tail + worker->tail_size - kept, kept);
    for (size_t i = 0; i < added; i++) {
        const char c = text[size - added + i];
        worker->tail[kept + i] = (char)(c ? c : ' ');
    }
    worker->tail_size = kept + added;
    worker->tail[worker->tail_size] = '\0';
}

/* Reads no more than a pipe can hold, so that a flood cannot keep the parent here. */
static void read_output(Worker *worker)
{
    enum { CHUNK = 16 << 10, LARGEST_PIPE = 1 << 20 };
    char chunk[CHUNK];
    for (int i = 0; worker->output >= 0 && i < LARGEST_PIPE / CHUNK; i++) {
        const ssize_t size = read(worker->output, chunk, sizeof chunk);
        if (size < 0)
            return;
        keep_tail(worker, chunk, (size_t)size);
        if (size == 0) {
            close(worker->output);
            worker->output = -1;
        }
    }
}

/* Returns the status from waitpid. A process that was already ending keeps its own. */
static int kill_and_reap(Worker *worker)
{
    int status = 0;
    kill(-worker->process, SIGKILL);
    kill(worker->process, SIGKILL); /* in case it left its group */
    TEMP_FAILURE_RETRY(waitpid(worker->process, &status, 0));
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
    worker->tail_size = 0;
    worker->tail[0] = '\0';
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
    const int fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    news.state = silent && fatal_signal == SIGKILL ? WORKER_LATE : WORKER_DIED;
    if (fatal_signal)
        snprintf(news.cause, sizeof news.cause, "was killed by signal %d (%s)", fatal_signal,
                 strsignal(fatal_signal));
    else
        snprintf(news.cause, sizeof news.cause, "exited with status %d before it had finished",
                 WEXITSTATUS(status));
    return news;
}
