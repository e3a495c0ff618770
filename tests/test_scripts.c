/* The scripts that guard the build must be able to fail. Run from the project's root. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "tests/support/testing.h"

/* Runs a shell command, in which $SCRATCH is the scratch folder. */
static void assert_command(const char *command, int status, const char *text)
{
    ck_assert_int_eq(setenv("SCRATCH", scratch_path("."), 1), 0);
    FILE *pipe = popen(command, "r"); // NOLINT(cert-env33-c): the commands are constants
    ck_assert_ptr_nonnull(pipe);
    char output[2048] = "";
    output[fread(output, 1, sizeof output - 1, pipe)] = '\0';
    const int ended = pclose(pipe);
    ck_assert_msg(WIFEXITED(ended) && WEXITSTATUS(ended) == status && strstr(output, text),
                  "ended with %#x after: %s", ended, output);
}

static const struct {
    const char *file, *include;
    int status;
    const char *complaint;
} INCLUDES[] = {
    {"ref/ops/a.c", "\"tosa/graph.h\"", 0, ""},
    {"base/a.c", "<sys/stat.h>", 0, ""},
    {"base/a.h", "\"tosa/graph.h\"", 1, "base/a.h:2: base may not include tosa/graph.h"},
    {"runtime/kernels/a.c", "\"ref/ref.h\"", 1, "runtime may not include ref/ref.h"},
    {"ref/a.c", "<runtime/runtime.h>", 1, "ref may not include runtime/runtime.h"},
    {"ref/a.c", "\"ref/../cli/command.h\"", 1, "from the root"},
    {"ref/a.c", "\"ref.h\"", 1, "from the root"},
    {"misc/a.c", "<stdio.h>", 1, "no place among the layers"},
};

START_TEST(includes_must_point_down)
{
    char source[100];
    snprintf(source, sizeof source, "\n#include %s\n", INCLUDES[_i].include);
    scratch_file(INCLUDES[_i].file, source);
    assert_command("scripts/check-includes \"$SCRATCH\" 2>&1", INCLUDES[_i].status,
                   INCLUDES[_i].complaint);
}
END_TEST

static const struct {
    const char *program;
    int status;
    const char *total;
} PROGRAMS[] = {
    {"echo '100%: Checks: 3, Failures: 0, Errors: 0'", 0, "\n3 passed, 0 failed\n"},
    {"echo '40%: Checks: 5, Failures: 2, Errors: 1'; exit 1", 1, "\n2 passed, 3 failed\n"},
    {"echo '100%: Checks: 3, Failures: 0, Errors: 0'; exit 23", 1, "\n3 passed, 1 failed\n"},
    {"exit 0", 1, "\n0 passed, 1 failed\n"},
};

START_TEST(every_failure_is_counted)
{
    char script[100];
    snprintf(script, sizeof script, "#!/bin/sh\n%s\n", PROGRAMS[_i].program);
    ck_assert_int_eq(chmod(scratch_file("program", script), 0700), 0);
    assert_command("scripts/run-tests \"$SCRATCH/program\"", PROGRAMS[_i].status,
                   PROGRAMS[_i].total);
}
END_TEST

static const struct {
    const char *counts; /* a file, its lines, and how many ran */
    int status;
    const char *line;
} COUNTS[] = {
    {"ref/a.c,60,60\nbase/a.c,100,85\nref/ops/b.c,40,35\n", 0, "180 of    200 lines  90.0%\n"},
    {"ref/a.c,10000,9499\n", 1, "ref/           9499 of  10000 lines  94.9%, below 95%\n"},
    {"ref/a.c,100,100\nbase/a.c,100,79\n", 1, "179 of    200 lines  89.5%, below 90%\n"},
    {"base/a.c,100,100\n", 1, "ref/              0 of      0 lines   0.0%, below 95%\n"},
};

START_TEST(too_little_coverage_fails)
{
    char table[200];
    snprintf(table, sizeof table, "filename,line_total,line_covered\n%s", COUNTS[_i].counts);
    scratch_file("lines.csv", table);
    assert_command("scripts/check-coverage \"$SCRATCH/lines.csv\"", COUNTS[_i].status,
                   COUNTS[_i].line);
}
END_TEST

START_TEST(missing_packages_are_named)
{
    assert_command("CC=false scripts/install-deps --check build 2>&1", 1,
                   "missing: libc6-dev libjson-c-dev libmpfr-dev");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, includes_must_point_down, 0, COUNT_OF(INCLUDES));
    tcase_add_loop_test(tests, every_failure_is_counted, 0, COUNT_OF(PROGRAMS));
    tcase_add_loop_test(tests, too_little_coverage_fails, 0, COUNT_OF(COUNTS));
    tcase_add_test(tests, missing_packages_are_named);
}
