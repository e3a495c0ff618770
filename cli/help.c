#include "cli/help.h"

#include <string.h>

#include "base/limits.h"

const char *command_word(const Command *command)
{
    const char *space = strrchr(command->name, ' ');
    return space ? space + 1 : command->name;
}

static const char *space_before(const char *text)
{
    return *text ? " " : "";
}

/* Follows a term of that width with two spaces or more, by which readers find the description. */
static void pad_term(FILE *stream, int width, int column)
{
    fprintf(stream, "%*s", width + 2 < column ? column - width : 2, "");
}

static void print_option(FILE *stream, const Option *option)
{
    enum { COLUMN = 32 };
    const char *value = option->value_name ? option->value_name : "";
    pad_term(stream, fprintf(stream, "  %s%s%s", option->name, space_before(value), value), COLUMN);
    fprintf(stream, "%s%s\n", option->help, option->repeats ? "; may be repeated" : "");
}

static void print_limits(FILE *stream)
{
    enum { COLUMN = 30 };
    fprintf(stream, "\nLimits, which %s changes:\n", LIMIT_OPTION.name);
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        const LimitRow *row = &LIMITS[limit];
        const LimitText usual = limit_amount_text(limit, row->usual);
        pad_term(stream, fprintf(stream, "  %s=%s", row->name, row->usual ? usual.text : "SIZE"),
                 COLUMN);
        fprintf(stream, "%s%s\n", row->meaning, row->usual ? "" : " (default: the machine's)");
    }
}

static void print_options(FILE *stream, const Command *command)
{
    fprintf(stream, "%s%s [OPTION]...\n\n%s.\n\n", space_before(command->operands),
            command->operands, command->summary);
    for (size_t i = 0; i < command->option_count; i++)
        print_option(stream, &command->options[i]);
    print_option(stream, &LIMIT_OPTION);
    fputc('\n', stream);
}

static void print_subcommands(FILE *stream, const Command *command)
{
    fprintf(stream, " COMMAND [ARGUMENT]...\n\n%s.\n\n", command->summary);
    for (const Command *const *each = command->subcommands; *each; each++)
        fprintf(stream, "  %-9s  %s\n", command_word(*each), (*each)->summary);
    if (!*command->name)
        print_limits(stream);
    fprintf(stream, "\n'tosacheck%s%s COMMAND --help' describes a command.\n",
            space_before(command->name), command->name);
}

void help_print(FILE *stream, const Command *command)
{
    fprintf(stream, "usage: tosacheck%s%s", space_before(command->name), command->name);
    (command->subcommands ? print_subcommands : print_options)(stream, command);
    fputs(command->details, stream);
}
