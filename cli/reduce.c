#include "conformance/reduce.h"
#include "cli/command.h"
#include "conformance/sources.h"
#include "harness/backends/catalog.h"

#include <string.h>

static const Option OPTIONS[] = {
    {"--backend", "B", "the backend that fails", read_text, INTO(backend)},
    {"--output-dir", "DIR", "where the result goes: a new or empty folder", read_text,
     INTO(output_folder)},
    {"--case", "ID", "the case with this id, where there are several", read_text, INTO(only_case)},
    {"--max-runs", "N", "stop after N backend runs on smaller cases (default: 1000)",
     read_run_count, INTO(max_runs)},
    STRICTNESS_OPTIONS,
    {"--timeout", "SECONDS", "for the backend, beyond twice the reference's time (default: 60)",
     read_seconds, INTO(timeout)},
    {"--reference-timeout", "SECONDS", "to run the reference (default: 1800)", read_seconds,
     INTO(reference_timeout)},
    THREADS_OPTION,
    LEVEL_OPTION,
    SUITE_SEED_OPTION,
    SUITE_VERSION_OPTION,
    INPUT_OPTION,
    INPUT_SHAPE_OPTION,
    SOURCE_MODEL_OPTIONS,
};

/* The result stands alone, so only the options that judge it are needed to run it again. */
static void keep_judging_options(PathList *words)
{
    static const char *const KEPT[] = {"--exact", "--min-sqnr=", "--timeout=", "--limit="};
    size_t count = 0;
    for (size_t i = 0; i < words->count; i++)
        for (size_t k = 0; k < COUNT_OF(KEPT); k++)
            if (strncmp(words->items[i], KEPT[k], strlen(KEPT[k])) == 0)
                words->items[count++] = words->items[i];
    words->count = count;
}

static ExitStatus execute(Arena *arena, const Arguments *arguments, Error *error)
{
    if (!arguments->backend || !arguments->output_folder) {
        error_set(error, STATUS_BAD_INPUT, "reduce needs --backend B and --output-dir DIR");
        return EXIT_TROUBLE;
    }
    const SuiteOptions generating = suite_options_of(arguments);
    const CaseOptions loading = case_options_of(arguments);
    Backend backend;
    CaseStream stream;
    ReduceOptions options = {.output_folder = arguments->output_folder,
                             .max_runs = arguments->max_runs};
    if (!backend_open(arena, arguments->backend, &backend, error) ||
        !sources_open(arena, arguments->operands.items, arguments->operands.count, &generating,
                      &loading, &stream, error) ||
        !test_options_of(arena, arguments, &options.test, error))
        return EXIT_TROUBLE;
    options.test.backends = &backend;
    options.test.backend_count = 1;
    keep_judging_options(&options.test.recipe.options);
    return reduce_stream(&stream, &options, error);
}

const Command REDUCE_COMMAND = {
    .name = "reduce",
    .summary = "Shrink a case that a backend fails, and write it as a folder that stands alone",
    .operands = "CASE|MODEL|SUITE|DIR...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .details =
        "In the command that 'tosacheck test' gives for a failure, replace test with reduce\n"
        "and add --output-dir.\n"
        "Exit status: 0 written, 1 the case does not fail, 3 interrupted or any error.\n\n"
        "Example:\n"
        "  tosacheck reduce model/desc.json --backend my-npu.yaml --output-dir bug\n",
    .execute = execute,
};
