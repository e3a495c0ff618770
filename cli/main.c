#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "base/version.h"
#include "cli/arm_model.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/process.h"
#include "harness/escape.h"
#include "harness/terminal.h"

static const Command *const COMMANDS[] = {&RUN_COMMAND,
                                          &TEST_COMMAND,
                                          &GEN_COMMAND,
                                          &VERIFY_COMMAND,
                                          &REDUCE_COMMAND,
                                          &MERGE_COMMAND,
                                          &CONVERT_COMMAND,
                                          &INSPECT_COMMAND,
                                          &BACKENDS_COMMAND,
                                          &DFLOAT11_COMMAND,
                                          NULL};

static const Command PROGRAM = {
    .name = "",
    .summary = "Run TOSA graphs, and check backends against a bit-exact reference",
    .details = "'tosacheck --version' gives the version.\n\n"
               "Example:\n"
               "  tosacheck test quick\n",
    .subcommands = COMMANDS,
};

static const Command *find_subcommand(const Command *parent, const char *word, Error *error)
{
    Suggestion suggestion = {.word = word};
    suggestion_consider(&suggestion, "--help");
    if (parent == &PROGRAM)
        suggestion_consider(&suggestion, "--version");
    for (const Command *const *each = parent->subcommands; *each; each++) {
        if (strcmp(word, command_word(*each)) == 0)
            return *each;
        suggestion_consider(&suggestion, command_word(*each));
    }
    const char *space = parent == &PROGRAM ? "" : " ";
    if (word[0] == '-')
        error_set(error, STATUS_BAD_INPUT, "unknown option '%s'%s (see 'tosacheck %s%s--help')",
                  word, *suggestion.text ? suggestion.text : "; the command comes first",
                  parent->name, space);
    else
        error_set(error, STATUS_BAD_INPUT,
                  "unknown command '%s%s%s'%s (see 'tosacheck %s%s--help')", parent->name, space,
                  word, suggestion.text, parent->name, space);
    return NULL;
}

static ExitStatus dispatch(Arena *arena, char *const *words, Error *error)
{
    if (*words && strcmp(*words, "--version") == 0) {
        puts("tosacheck " TOSACHECK_VERSION);
        return EXIT_OK;
    }
    const Command *command = &PROGRAM;
    while (command && !command->execute) {
        if (!*words || asks_for_help(*words)) {
            help_print(*words ? stdout : stderr, command);
            return *words ? EXIT_OK : EXIT_TROUBLE;
        }
        command = find_subcommand(command, *words++, error);
    }
    Arguments arguments;
    if (!command || !command_parse(command, words, arena, &arguments, error))
        return EXIT_TROUBLE;
    if (arguments.help) {
        help_print(stdout, command);
        return EXIT_OK;
    }
    return command->execute(arena, &arguments, error);
}

int main(int count, char **words)
{
    process_prepare();
    Arena arena = {0};
    Error error = {0};
    ExitStatus status = count > 0 && arm_model_is_meant(words[0], words[1])
                            ? arm_model_main(&arena, words + 1, &error)
                            : dispatch(&arena, words + (count > 0), &error);
    arena_release(&arena);

    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_OK) {
        error_set(&error, STATUS_SYSTEM, "cannot write to standard output");
        status = EXIT_TROUBLE;
    }
    if (status != EXIT_OK && error.status != STATUS_OK) {
        terminal_print(stderr, COLOUR_RED, "tosacheck: ");
        escape_print(stderr, error.message, ESCAPE_TERMINAL);
        fputc('\n', stderr);
    }
    return (int)status;
}
