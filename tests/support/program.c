#include "tests/support/program.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/clamp_case.h"
#include "tests/support/testing.h"

const char *out, *err;
char *program;
const char *stdout_path = "stdout";
bool interrupted_from_the_start;

void program_set_up(void)
{
    const char *path = getenv("TOSACHECK");
    static char resolved[PATH_MAX];
    program = realpath(path ? path : "build/tosacheck", resolved);
    ck_assert_msg(program, "the program is not built");
    ck_assert(setenv("TOSACHECK", program, 1) == 0);
    ck_assert(chdir(scratch_path(".")) == 0);
}

static bool redirect(int descriptor, const char *path)
{
    return dup2(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), descriptor) >= 0;
}

/* A signal that is held back stays pending across exec, so no timing is involved. */
static void leave_interruption_pending(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    signal(SIGINT, SIG_DFL);
    sigprocmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGINT);
}

int tosacheck(const char *line)
{
    const pid_t child = fork();
    if (child == 0) {
        char *words[32] = {program, strtok(strdup(line), " ")};
        for (int i = 1; words[i]; i++)
            words[i + 1] = strtok(NULL, " ");
        if (interrupted_from_the_start)
            leave_interruption_pending();
        if (redirect(STDOUT_FILENO, stdout_path) && redirect(STDERR_FILENO, "stderr"))
            execv(program, words);
        _exit(127);
    }
    int status;
    ck_assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
    out = access("stdout", F_OK) == 0 ? file_text("stdout") : "";
    err = file_text("stderr");
    return WEXITSTATUS(status);
}

void shell(const char *command)
{
    ck_assert_msg(system(command) == 0, "failed: %s", command); // NOLINT(cert-env33-c)
}

void succeed(const char *line)
{
    ck_assert_msg(tosacheck(line) == 0, "%s: %s%s", line, out, err);
}

void expect_exit(const char *line, int status, const char *text)
{
    ck_assert_msg(tosacheck(line) == status, "%s: %s%s", line, out, err);
    ck_assert_msg(strstr(out, text) || strstr(err, text), "%s: %s%s", line, out, err);
}
