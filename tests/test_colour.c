/* The program, with one of its streams on a pseudo-terminal. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "tests/support/clamp_case.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

static void set_up(void)
{
    program_set_up();
    clamp_case("good.json5", (ClampCase){0});
    clamp_case("wrong.json5", (ClampCase){.golden = "[0, 0, 0, 0, 0, 0]"});
    unsetenv("NO_COLOR");
    setenv("TERM", "xterm", true);
}

/* What a shell's command writes to the terminal $SCREEN. */
static const char *shown_by(const char *command)
{
    const int screen = posix_openpt(O_RDWR | O_NOCTTY);
    ck_assert(screen >= 0 && unlockpt(screen) == 0 && setenv("SCREEN", ptsname(screen), true) == 0);
    shell(command);
    static char shown[4096];
    size_t size = 0;
    while (size + 1 < sizeof shown && read(screen, shown + size, 1) == 1)
        size++;
    shown[size] = '\0';
    close(screen);
    return shown;
}

#define FAILING_TEST "\"$TOSACHECK\" test good.json5 wrong.json5 --backend ref"
#define BAD_USAGE "\"$TOSACHECK\" rnu"

START_TEST(verdicts_are_coloured_but_reports_are_not)
{
    const char *shown = shown_by(FAILING_TEST " --junit r.xml >$SCREEN; [ $? = 1 ]");
    ASSERT_CONTAINS(shown, "\033[31mFAIL\033[m wrong.json5");
    ASSERT_CONTAINS(shown, "ref: \033[32m1 exact\033[m, \033[31m1 wrong\033[m\r\n");
    ASSERT_CONTAINS(shown, "\n\033[32m1 passed\033[m, \033[31m1 failed\033[m, 0 skipped\r\n");
    ck_assert(!strstr(file_text("r.xml"), "[31m"));
}
END_TEST

START_TEST(an_error_is_coloured_and_an_empty_no_color_is_unset)
{
    ASSERT_CONTAINS(shown_by("NO_COLOR= " BAD_USAGE " 2>$SCREEN; [ $? = 3 ]"),
                    "\033[31mtosacheck: \033[munknown command");
}
END_TEST

static const struct {
    const char *command, *text;
} PLAIN[] = {
    {"NO_COLOR=1 " FAILING_TEST " >$SCREEN; [ $? = 1 ]", "\n1 passed, 1 failed, 0 skipped"},
    {"TERM=dumb " FAILING_TEST " >$SCREEN; [ $? = 1 ]", "\n1 passed, 1 failed, 0 skipped"},
    {FAILING_TEST " | cat >$SCREEN", "\n1 passed, 1 failed, 0 skipped"},
    {"NO_COLOR=0 " BAD_USAGE " 2>$SCREEN; [ $? = 3 ]", "tosacheck: unknown command"},
    {BAD_USAGE " 2>&1 >$SCREEN | cat >$SCREEN", "tosacheck: unknown command"},
};

START_TEST(otherwise_the_text_is_plain)
{
    const char *shown = shown_by(PLAIN[_i].command);
    ASSERT_CONTAINS(shown, PLAIN[_i].text);
    ck_assert_msg(!strchr(shown, '\033'), "%s", shown);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, verdicts_are_coloured_but_reports_are_not);
    tcase_add_test(tests, an_error_is_coloured_and_an_empty_no_color_is_unset);
    tcase_add_loop_test(tests, otherwise_the_text_is_plain, 0, COUNT_OF(PLAIN));
}
