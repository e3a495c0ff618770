/* The help of every command, found as a user finds it: from the help of the one above. */
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "tests/support/clamp_case.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

enum { LONGEST_LINE = 256 };

/* `command` is empty, or has a space in front of each word. */
typedef void HelpCheck(const char *command, const char *help);

/* The first word of the next row of the first table, or false. Moves `text` into that row. */
static bool next_term(const char **text, char term[static 64])
{
    const char *row = strstr(*text, "\n  "), *heading = strstr(*text, ":\n");
    if (!row || (heading && heading < row))
        return false;
    *text = row + 1;
    return sscanf(row, "%63s", term) == 1;
}

/* Returns how many commands there are, from this one down. */
static int check_each_help(const char *command, HelpCheck *check)
{
    char line[LONGEST_LINE], term[64];
    snprintf(line, sizeof line, "%s --help", command);
    succeed(line);
    ck_assert_str_eq(err, "");
    char *help = strdup(out);
    check(command, help);

    int count = 1;
    for (const char *rest = help; strstr(help, " COMMAND [") && next_term(&rest, term);) {
        snprintf(line, sizeof line, "%s %s", command, term);
        count += check_each_help(line, check);
    }
    free(help);
    return count;
}

static void check_example(const char *command, const char *help)
{
    char line[LONGEST_LINE];
    snprintf(line, sizeof line, "\nExample:\n  tosacheck%s", command);
    const char *example = strstr(help, line);
    ck_assert_msg(example, "'tosacheck%s --help' has no example", command);

    /* What comes before --help is still parsed. */
    example += strlen("\nExample:\n  tosacheck");
    snprintf(line, sizeof line, "%.*s --help", (int)strcspn(example, "\n"), example);
    succeed(line);
}

static void check_suggestions(const char *command, const char *help)
{
    char term[64], line[LONGEST_LINE], suggestion[LONGEST_LINE];
    const bool lists_commands = strstr(help, " COMMAND [");
    while (next_term(&help, term)) {
        if (!lists_commands && term[0] != '-')
            continue;
        const int kept = (int)strlen(term) - 1; /* a slip doubles the letter before the last */
        snprintf(line, sizeof line, "%s %.*s%s", command, kept, term, term + kept - 1);
        ck_assert_int_eq(tosacheck(line), 3);
        snprintf(suggestion, sizeof suggestion, "did you mean '%s'? (see 'tosacheck%s --help')",
                 term, command);
        ck_assert_msg(strstr(err, suggestion), "%s: %s", line, err);
    }
}

enum { RELEASED_HELPS = 14 }; /* the program, ten commands and three of dfloat11 */

START_TEST(every_help_has_an_example_that_parses)
{
    ck_assert_int_ge(check_each_help("", check_example), RELEASED_HELPS);
}
END_TEST

START_TEST(every_mistyped_command_and_option_gets_the_right_suggestion)
{
    ck_assert_int_ge(check_each_help("", check_suggestions), RELEASED_HELPS);
}
END_TEST

START_TEST(the_programs_help_gives_the_limits)
{
    succeed("--help");
    ASSERT_CONTAINS(out, "\n  tensor-bytes=16G  ");
    ASSERT_CONTAINS(out, "\n  memory=SIZE  ");
}
END_TEST

static const struct {
    const char *line, *text;
} MISTAKES[] = {
    {"", "usage: tosacheck COMMAND"},
    {"dfloat11", "usage: tosacheck dfloat11 COMMAND"},
    {"help", "unknown command 'help'; did you mean '--help'?"},
    {"--verison", "unknown option '--verison'; did you mean '--version'?"},
    {"dfloat11 --hepl", "did you mean '--help'?"},
    {"dfloat11 unpack", "unknown command 'dfloat11 unpack' (see 'tosacheck dfloat11 --help')"},
    {"--backend ref test quick", "unknown option '--backend'; the command comes first"},
    {"test quick -backend ref", "did you mean '--backend'?"},
    {"run a --output_dir=b", "did you mean '--output-dir'?"},
};

START_TEST(a_mistake_is_explained_on_stderr)
{
    ck_assert_int_eq(tosacheck(MISTAKES[_i].line), 3);
    ck_assert_str_eq(out, "");
    ck_assert_msg(strstr(err, MISTAKES[_i].text), "%s", err);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, program_set_up, NULL);
    tcase_add_test(tests, every_help_has_an_example_that_parses);
    tcase_add_test(tests, every_mistyped_command_and_option_gets_the_right_suggestion);
    tcase_add_test(tests, the_programs_help_gives_the_limits);
    tcase_add_loop_test(tests, a_mistake_is_explained_on_stderr, 0, COUNT_OF(MISTAKES));
}
