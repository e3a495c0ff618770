#include "conformance/vectors/gen.h"
#include "cli/command.h"
#include "harness/backends/built_in.h"

static const Option OPTIONS[] = {
    {"--output-dir", "DIR", "where the vectors go: a new or empty folder", read_text,
     INTO(output_folder)},
    SUITE_SEED_OPTION,
    {"--tosa-version", "V", "0.60, 0.70, 0.80 or 1.0 (default: the source's own; 1.0 for MLIR)",
     read_version, INTO(version)},
    {"--emit", "mlir,bin,c,hex", "also write MLIR, raw bytes, C arrays or $readmemh files",
     read_extras, INTO(contents.extras), .repeats = true},
    {"--dump", NULL, "also write each operator's results, under intermediates/", read_flag,
     INTO(contents.layers)},
    SELECTION_OPTIONS,
    LEVEL_OPTION,
    INPUT_OPTION,
    INPUT_SHAPE_OPTION,
    SOURCE_MODEL_OPTIONS,
};

static ExitStatus execute(Arena *arena, const Arguments *arguments, Error *error)
{
    (void)arena;
    if (!arguments->output_folder) {
        error_set(error, STATUS_BAD_INPUT, "gen needs --output-dir DIR");
        return EXIT_TROUBLE;
    }
    const GenOptions options = {
        .source = arguments->operands.items[0],
        .suite = suite_options_of(arguments),
        .loading = case_options_of(arguments),
        .filter = arguments->filter,
        .shard = arguments->shard,
        .reference = &REFERENCE_BACKEND,
        .jobs = arguments->jobs,
        .output_folder = arguments->output_folder,
        .contents = arguments->contents,
        .log = stdout,
        .progress = stderr,
    };
    return vectors_generate(&options, error);
}

const Command GEN_COMMAND = {
    .name = "gen",
    .summary = "Write golden vectors: graphs, inputs and expected outputs",
    .operands = "SUITE|CASE|DIR|MODEL",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .details =
        "SUITE is quick, standard, full or a YAML file. Each case gets a folder in the layout\n"
        "of Arm's tests, and manifest.sha256 lists every file.\n"
        "Exit status: 0 written, 1 an unpredictable or 2 an illegal model, 3 any other error.\n\n"
        "Example:\n"
        "  tosacheck gen quick --output-dir vectors --emit bin,c\n",
    .execute = execute,
};
