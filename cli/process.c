#include "cli/process.h"

#include <fcntl.h>
#include <fenv.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/memory.h"
#include "base/memory_cap.h"
#include "base/threads.h"

void process_prepare(void)
{
    fesetenv(FE_DFL_ENV); /* -Ofast links code that flushes subnormals, despite -fno-fast-math */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, how a worker died is lost */

    /* A closed standard stream must not lend its number to one of our files. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return;
}

bool process_set_limits(const char *settings, Error *error)
{
    const char *earlier = getenv(LIMITS_VARIABLE);
    earlier = earlier ? earlier : "";
    const bool needs_comma = *earlier && earlier[strlen(earlier) - 1] != ',';
    Arena arena = {0};
    const char *all =
        arena_printf(&arena, error, "%s%s%s", earlier, needs_comma ? "," : "", settings);
    const bool ok = all && limits_check(settings, error) &&
                    (setenv(LIMITS_VARIABLE, all, 1) == 0 || FAIL_ERRNO(error, "cannot set it"));
    arena_release(&arena);
    return ok;
}

bool process_apply_limits(int threads, Error *error)
{
    if (!limits_check_environment(error))
        return false;
    if (limit_of(LIMIT_MEMORY) == 0) {
        char setting[64];
        snprintf(setting, sizeof setting, "%s=%" PRIu64, LIMITS[LIMIT_MEMORY].name,
                 memory_of_machine());
        if (!process_set_limits(setting, error))
            return false;
    }
    return memory_cap(threads > 0 ? threads : cpu_count(), error);
}

bool process_catch_interruptions(int *descriptor, Error *error)
{
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        struct sigaction action;
        /* What nohup or a shell has chosen to ignore stays ignored. */
        if (sigaction(SIGNALS[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&caught, SIGNALS[i]);
    }
    *descriptor = signalfd(-1, &caught, SFD_CLOEXEC);
    return (*descriptor >= 0 && sigprocmask(SIG_BLOCK, &caught, NULL) == 0) ||
           FAIL_ERRNO(error, "cannot catch interruptions");
}
