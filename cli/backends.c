#include "cli/command.h"
#include "harness/backends/catalog.h"

static ExitStatus execute(Arena *arena, const Arguments *arguments, Error *error)
{
    (void)arguments;
    return backends_print(arena, stdout, error) ? EXIT_OK : EXIT_TROUBLE;
}

const Command BACKENDS_COMMAND = {
    .name = "backends",
    .summary = "List the backends, and say which this machine can run",
    .operands = "",
    .details = "Example:\n"
               "  tosacheck backends\n",
    .execute = execute,
};
