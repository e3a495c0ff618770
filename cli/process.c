#include "cli/process.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/memory.h"

void process_prepare(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, how a worker died is lost */

    /* A closed standard stream must not lend its number to one of our files. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return;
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
