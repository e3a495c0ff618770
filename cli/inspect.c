#include "harness/inspect.h"
#include "cli/command.h"
#include "harness/backends/catalog.h"

static const Option OPTIONS[] = {
    {"--backend", "B", "also show how a compiled backend would run it", read_text, INTO(backend)},
    LEVEL_OPTION,
    INPUT_OPTION,
    INPUT_SHAPE_OPTION,
    MODEL_SEED_OPTION,
    SOURCE_MODEL_OPTIONS,
};

static ExitStatus execute(Arena *arena, const Arguments *arguments, Error *error)
{
    if (!check_seed_is_for_weights(arguments, error))
        return EXIT_TROUBLE;
    Backend backend;
    if (arguments->backend && !backend_open(arena, arguments->backend, &backend, error))
        return EXIT_TROUBLE;
    return inspect_model(arguments->operands.items[0], case_options_of(arguments),
                         arguments->backend ? &backend : NULL, stdout, error);
}

const Command INSPECT_COMMAND = {
    .name = "inspect",
    .summary = "Describe a graph, and list every rule that it breaks",
    .operands = "MODEL",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .details =
        "Shows the version, inputs, outputs and operators, and the profiles, extensions and\n"
        "level needed. Nothing is run, so rules that depend on data are not checked.\n"
        "Exit status: 0 valid, 1 unpredictable, 2 illegal graph, 3 any other error.\n\n"
        "Example:\n"
        "  tosacheck inspect model.tosa --level 8k\n",
    .execute = execute,
};
