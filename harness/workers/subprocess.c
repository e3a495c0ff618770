#include "harness/workers/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory_cap.h"
#include "harness/workers/keeper.h"

enum { EXIT_CANNOT_START = 127 };

static void tail_add(Tail *tail, const char *text, size_t size)
{
    const size_t room = sizeof tail->text - 1;
    const size_t added = size < room ? size : room;
    const size_t kept = tail->size < room - added ? tail->size : room - added;
    memmove(tail->text, tail->text + tail->size - kept, kept);
    for (size_t i = 0; i < added; i++) {
        const char c = text[size - added + i];
        tail->text[kept + i] = (char)(c ? c : ' ');
    }
    tail->size = kept + added;
    tail->text[tail->size] = '\0';
}

/* Reads no more than a pipe can hold, so that a flood cannot keep the caller here. */
bool tail_read(Tail *tail, int pipe, FILE *echo)
{
    enum { CHUNK = 16 << 10, LARGEST_PIPE = 1 << 20 };
    char chunk[CHUNK];
    for (int i = 0; i < LARGEST_PIPE / CHUNK; i++) {
        const ssize_t size = read(pipe, chunk, sizeof chunk);
        if (size <= 0)
            return size < 0;
        tail_add(tail, chunk, (size_t)size);
        if (echo)
            fwrite(chunk, 1, (size_t)size, echo);
    }
    return true;
}

static bool is_program(const char *path)
{
    return access(path, X_OK) == 0 && !path_is_folder(path);
}

char *program_find(Arena *arena, const char *name, Error *error)
{
    return program_choose(arena, name, NULL, error);
}

char *program_choose(Arena *arena, const char *name, bool (*suits)(const char *path), Error *error)
{
    if (strchr(name, '/')) {
        if (is_program(name))
            return path_absolute(arena, name, error);
        error_set(error, STATUS_UNSUPPORTED, "%s %s", name,
                  access(name, F_OK) == 0 ? "is not executable" : "does not exist");
        return NULL;
    }
    for (const char *next = getenv("PATH"); next && *next; next += *next == ':') {
        const int length = (int)strcspn(next, ":");
        const char *path = arena_printf(arena, error, "%.*s/%s", length, next, name);
        if (!path)
            return NULL;
        if (length > 0 && is_program(path) && (!suits || suits(path)))
            return path_absolute(arena, path, error);
        next += length;
    }
    error_set(error, STATUS_UNSUPPORTED, "%s is not on PATH", name);
    return NULL;
}

static bool redirect(int stream, const char *path, int flags)
{
    const int file = open(path, flags | O_CLOEXEC, 0600);
    return file >= 0 && dup2(file, stream) >= 0;
}

static _Noreturn void become(const Subprocess *subprocess, int printed)
{
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    memory_uncap();
    bool ready =
        dup2(printed, STDERR_FILENO) >= 0 &&
        redirect(STDIN_FILENO, subprocess->input ? subprocess->input : "/dev/null", O_RDONLY) &&
        (subprocess->output
             ? redirect(STDOUT_FILENO, subprocess->output, O_WRONLY | O_CREAT | O_TRUNC)
             : dup2(printed, STDOUT_FILENO) >= 0);
    for (const char *const *setting = subprocess->environment; setting && *setting; setting++)
        ready = ready && putenv((char *)*setting) == 0;
    if (ready && (!subprocess->folder || chdir(subprocess->folder) == 0))
        execv(subprocess->argv[0], (char *const *)subprocess->argv);
    dprintf(printed, "cannot start %s: %s\n", subprocess->argv[0], strerror(errno));
    _exit(EXIT_CANNOT_START);
}

/* The keeper holds the pipe open, so it ends only when all is over. False if time runs out. */
static bool read_to_end(const Subprocess *subprocess, int pipe, Tail *tail)
{
    const double limit = subprocess->time_limit;
    const double deadline = limit > 0 ? clock_seconds() + limit : INFINITY;
    for (;;) {
        const double left = deadline - clock_seconds();
        poll(&(struct pollfd){.fd = pipe, .events = POLLIN}, 1,
             (int)ceil(1000 * fmax(fmin(left, 60), 0)));
        if (!tail_read(tail, pipe, subprocess->echo))
            return true;
        if (left <= 0)
            return false;
    }
}

bool subprocess_run(const Subprocess *subprocess, Ending *ending, Error *error)
{
    *ending = (Ending){0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL_ERRNO(error, "cannot start %s", subprocess->argv[0]);
    const pid_t keeper = fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0 ? keeper_fork() : -1;
    if (keeper == 0)
        become(subprocess, ends[1]);
    bool ok = keeper > 0 || FAIL_ERRNO(error, "cannot start %s", subprocess->argv[0]);
    close(ends[1]);
    if (ok) {
        ok = read_to_end(subprocess, ends[0], &ending->printed) ||
             FAIL(error, STATUS_LATE, "%s took more than %.3g s", subprocess->argv[0],
                  subprocess->time_limit);
        ending_describe(ending, keeper_end(keeper));
    }
    close(ends[0]);
    return ok;
}

void ending_describe(Ending *ending, int wait_status)
{
    ending->status = WIFSIGNALED(wait_status) ? -1 : WEXITSTATUS(wait_status);
    if (ending->status < 0)
        snprintf(ending->cause, sizeof ending->cause, "was killed by signal %d (%s)",
                 WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
    else
        snprintf(ending->cause, sizeof ending->cause, "exited with status %d", ending->status);
}
