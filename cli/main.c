#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "base/version.h"
#include "cli/arm_model.h"
#include "cli/command.h"
#include "cli/process.h"
#include "harness/escape.h"

static const Command *const COMMANDS[] = {&RUN_COMMAND,     &TEST_COMMAND,    &GEN_COMMAND,
                                          &VERIFY_COMMAND,  &MERGE_COMMAND,   &CONVERT_COMMAND,
                                          &INSPECT_COMMAND, &BACKENDS_COMMAND};

static void print_help(FILE *stream)
{
    fputs("usage: tosacheck COMMAND [ARGUMENT]...\n\n"
          "Runs TOSA graphs, and checks backends against a bit-exact reference.\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        fprintf(stream, "  %-10s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fputs("\n'tosacheck COMMAND --help' describes a command; 'tosacheck --version' gives the "
          "version.\n",
          stream);
}

static const Command *find_command(const char *name, Error *error)
{
    Suggestion suggestion = {.word = name};
    suggestion_consider(&suggestion, "--help");
    suggestion_consider(&suggestion, "--version");
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(name, COMMANDS[i]->name) == 0)
            return COMMANDS[i];
        suggestion_consider(&suggestion, COMMANDS[i]->name);
    }
    error_set(error, STATUS_BAD_INPUT, "unknown command '%s'%s (see 'tosacheck --help')", name,
              suggestion.text);
    return NULL;
}

static ExitStatus dispatch(Arena *arena, char *const *words, Error *error)
{
    if (!words[0]) {
        print_help(stderr);
        return EXIT_TROUBLE;
    }
    if (asks_for_help(words[0])) {
        print_help(stdout);
        return EXIT_OK;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("tosacheck " TOSACHECK_VERSION);
        return EXIT_OK;
    }
    const Command *command = find_command(words[0], error);
    Arguments arguments;
    if (!command || !command_parse(command, words + 1, arena, &arguments, error))
        return EXIT_TROUBLE;
    if (arguments.help) {
        command_print_help(command);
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
        fputs("tosacheck: ", stderr);
        escape_print(stderr, error.message, ESCAPE_TERMINAL);
        fputc('\n', stderr);
    }
    return (int)status;
}
