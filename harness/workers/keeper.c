#include "harness/workers/keeper.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

static bool follow_parent(pid_t parent, int signal_at_its_death)
{
    return prctl(PR_SET_PDEATHSIG, signal_at_its_death) == 0 && getppid() == parent &&
           setpgid(0, 0) == 0;
}

static bool is_our_child(const char *process)
{
    char text[512];
    snprintf(text, sizeof text, "/proc/%s/stat", process);
    FILE *file = fopen(text, "re");
    if (!file)
        return false;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    const char *name_end = strrchr(text, ')'); /* "id (name) S parent ..." */
    return name_end && strlen(name_end) > 4 && strtol(name_end + 4, NULL, 10) == getpid();
}

static bool kill_children(void)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return false;
    bool any = false;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        const pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process > 0 && is_our_child(entry->d_name))
            any |= kill(process, SIGKILL) == 0;
    }
    closedir(processes);
    return any;
}

/* A subreaper inherits the children of each process that it kills, even from other sessions. */
static void kill_descendants(void)
{
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;)
        if (ended == 0 && (!kill_children() || wait(NULL) < 0))
            return;
}

static int outlive(pid_t child)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    int status = 0;
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) != child && ended >= 0;)
        if (ended == 0 && sigwaitinfo(&awaited, NULL) == SIGTERM)
            kill(child, SIGKILL);
    kill(-child, SIGKILL);
    kill_descendants();
    return status;
}

static void unblock_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void end_like(int status)
{
    if (WIFSIGNALED(status)) {
        prctl(PR_SET_DUMPABLE, 0);
        signal(WTERMSIG(status), SIG_DFL);
        unblock_signals();
        raise(WTERMSIG(status));
    }
    _exit(WEXITSTATUS(status));
}

/* Returns only in the child. */
static void keep(pid_t caller)
{
    if (!follow_parent(caller, SIGTERM))
        _exit(EXIT_FAILURE);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    /* Without a folder the child still runs, since it may need none. */
    Arena arena = {0};
    Error ignored;
    const char *folder = folder_temporary(&arena, &ignored);

    const pid_t keeper = getpid(), child = fork();
    if (child == 0) {
        if (!follow_parent(keeper, SIGKILL))
            _exit(EXIT_FAILURE);
        if (folder)
            setenv("TMPDIR", folder, 1);
        arena_release(&arena);
        unblock_signals();
        return;
    }
    const int status = child > 0 ? outlive(child) : W_EXITCODE(EXIT_FAILURE, 0);
    arena_release(&arena);
    end_like(status);
}

pid_t keeper_fork(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t caller = getpid(), keeper = fork();
    if (keeper == 0)
        keep(caller);
    else
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    return keeper;
}

int keeper_end(pid_t keeper)
{
    int status = 0;
    kill(keeper, SIGTERM);
    TEMP_FAILURE_RETRY(waitpid(keeper, &status, 0));
    return status;
}
