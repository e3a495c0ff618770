/* The tests supply the times, so none depends on a clock. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/progress.h"
#include "tests/support/clamp_case.h"
#include "tests/support/testing.h"

static void work(FILE *stream)
{
    Progress progress = progress_start(stream, 200, 1000);
    progress_update(&progress, 1, 1000.1);
    progress_update(&progress, 2, 1001);
    progress_update(&progress, 100, 1011);
    progress_update(&progress, 101, 1011.1);
    progress_update(&progress, 200, 1099);
    progress_hide(&progress);
    progress_hide(&progress);
}

START_TEST(a_log_gets_few_plain_lines)
{
    FILE *log = fopen(scratch_path("log"), "w");
    work(log);
    fclose(log);
    ck_assert_str_eq(file_text(scratch_path("log")), "100 of 200 cases (50%) after 11 s\n");
}
END_TEST

START_TEST(a_terminal_gets_one_line_that_is_erased)
{
    setenv("TERM", "xterm", true);
    const int screen = posix_openpt(O_RDWR | O_NOCTTY);
    ck_assert(screen >= 0 && unlockpt(screen) == 0);
    FILE *terminal = fdopen(open(ptsname(screen), O_WRONLY | O_NOCTTY), "w");
    ck_assert(terminal);
    work(terminal);
    fputc('.', terminal);
    fflush(terminal);

    char shown[256] = "";
    for (size_t size = 0; !strchr(shown, '.'); size++)
        ck_assert(size + 1 < sizeof shown && read(screen, shown + size, 1) == 1);
    ck_assert_str_eq(shown, "\r\033[K2 of 200 cases (1%) after 1 s"
                            "\r\033[K100 of 200 cases (50%) after 11 s"
                            "\r\033[K.");
    fclose(terminal);
    close(screen);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_log_gets_few_plain_lines);
    tcase_add_test(tests, a_terminal_gets_one_line_that_is_erased);
}
