#include "harness/test.h"
#include "cli/command.h"
#include "conformance/sources.h"
#include "harness/backends/catalog.h"

static const Option OPTIONS[] = {
    {"--backend", "B", "a backend to test (default: all)", read_text_item, INTO(backends),
     .repeats = true, INCIDENTAL},
    SELECTION_OPTIONS,
    JUDGING_OPTIONS,
    {"--timeout", "SECONDS", "for a backend, beyond twice the reference's time (default: 60)",
     read_seconds, INTO(timeout)},
    SUITE_SEED_OPTION,
    SUITE_VERSION_OPTION,
    INPUT_OPTION,
    INPUT_SHAPE_OPTION,
    SOURCE_MODEL_OPTIONS,
};

static ExitStatus execute(Arena *arena, const Arguments *arguments, Error *error)
{
    BackendList backends = {0};
    const SuiteOptions generating = suite_options_of(arguments);
    const CaseOptions loading = case_options_of(arguments);
    CaseStream stream;
    TestOptions options;
    if (!backends_choose(arena, arguments->backends.items, arguments->backends.count, &backends,
                         error) ||
        !sources_open(arena, arguments->operands.items, arguments->operands.count, &generating,
                      &loading, &stream, error) ||
        !test_options_of(arena, arguments, &options, error))
        return EXIT_TROUBLE;
    options.backends = backends.items;
    options.backend_count = backends.count;
    return test_stream(&stream, &options, error);
}

const Command TEST_COMMAND = {
    .name = "test",
    .summary = "Check the reference against goldens, and backends against the reference",
    .operands = "SUITE|CASE|DIR|MODEL...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .details = "SUITE is quick, standard, full or a YAML file.\n"
               "DIR stands for every desc.json and .json5 descriptor below it.\n"
               "Exit status: 0 something was tested and nothing failed, 1 a case failed,\n"
               "3 nothing was tested, a case is unreadable, or any other error.\n\n"
               "Example:\n"
               "  tosacheck test quick --backend native --junit report.xml\n",
    .execute = execute,
};
