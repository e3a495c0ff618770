#include "harness/convert.h"
#include "cli/command.h"

static const Option OPTIONS[] = {
    {"--output", "FILE", "ends in .json, .tosa or .mlir", read_text, INTO(output_file)},
    {"--tosa-version", "V", "0.60, 0.70, 0.80 or 1.0 (default: the graph's own; 1.0 for MLIR)",
     read_version, INTO(version)},
    INPUT_OPTION,
    INPUT_SHAPE_OPTION,
    MODEL_SEED_OPTION,
    SOURCE_MODEL_OPTIONS,
};

static ExitStatus execute(Arena *arena, const Arguments *arguments, Error *error)
{
    (void)arena;
    if (!arguments->output_file) {
        error_set(error, STATUS_BAD_INPUT,
                  "convert needs --output FILE.json, FILE.tosa or FILE.mlir");
        return EXIT_TROUBLE;
    }
    if (!check_seed_is_for_weights(arguments, error))
        return EXIT_TROUBLE;
    const ConvertOptions options = {
        .path = arguments->operands.items[0],
        .loading = case_options_of(arguments),
        .output = arguments->output_file,
        .version = arguments->version,
        .log = stdout,
    };
    return convert_model(&options, error);
}

const Command CONVERT_COMMAND = {
    .name = "convert",
    .summary = "Write a graph in another format or version of TOSA",
    .operands = "MODEL",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .details = "The new graph gives the same results. What has no faithful form is refused.\n"
               "Exit status: 0 valid, 1 unpredictable, 2 illegal graph, 3 any other error.\n"
               "An unpredictable or illegal graph is written too, where its fault can be.\n\n"
               "Example:\n"
               "  tosacheck convert old.json --output new.tosa --tosa-version 1.0\n",
    .execute = execute,
};
