#include "harness/run.h"
#include "cli/command.h"
#include "cli/process.h"
#include "harness/backends/catalog.h"

static const Option OPTIONS[] = {
    {"--output-dir", "DIR", "where outputs go (default: the current folder)", read_text,
     INTO(output_folder)},
    {"--backend", "B", "what runs the graph (default: ref)", read_text, INTO(backend)},
    THREADS_OPTION,
    LEVEL_OPTION,
    INPUT_OPTION,
    INPUT_SHAPE_OPTION,
    MODEL_SEED_OPTION,
    SOURCE_MODEL_OPTIONS,
    {"--precise", NULL, "compute and write every float as FP64", read_flag, INTO(precise)},
    {"--dump", NULL, "also write each operator's results, under intermediates/", read_flag,
     INTO(dump)},
    {"--profile", NULL, "show the time of each step of a compiled backend", read_flag,
     INTO(profile)},
};

static ExitStatus execute(Arena *arena, const Arguments *arguments, Error *error)
{
    Backend backend;
    if (!backend_open(arena, arguments->backend ? arguments->backend : "ref", &backend, error))
        return EXIT_TROUBLE;
    int stop = -1;
    if (backend.is_outside && !process_catch_interruptions(&stop, error))
        return EXIT_TROUBLE;
    const RunOptions options = {
        .path = arguments->operands.items[0],
        .loading = case_options_of(arguments),
        .backend = &backend,
        .threads = arguments->threads,
        .precise = arguments->precise,
        .dump = arguments->dump,
        .profile = arguments->profile,
        .output_folder = arguments->output_folder,
        .log = stdout,
        .stop = stop,
    };
    return run_case(&options, error);
}

const Command RUN_COMMAND = {
    .name = "run",
    .summary = "Run one graph and write its outputs as .npy files",
    .operands = "CASE|MODEL",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .details = "CASE is a descriptor, or a folder that holds a desc.json. MODEL is a graph alone:\n"
               "TOSA, or a Caffe2 net, Core ML MIL program or DFloat11 folder, which is lowered.\n"
               "Exit status: 0 valid, 1 unpredictable, 2 illegal graph, 3 any other error.\n\n"
               "Example:\n"
               "  tosacheck run model.json --input image=cat.npy --output-dir out\n",
    .execute = execute,
};
