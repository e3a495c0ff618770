#include "harness/test.h"
#include "cli/command.h"
#include "cli/process.h"
#include "conformance/sources.h"
#include "harness/backends/built_in.h"
#include "harness/backends/catalog.h"

static const Option OPTIONS[] = {
    {"--backend", "B", "a backend to test (default: all)", read_text_item, INTO(backends),
     .repeats = true},
    {"--exact", NULL, "demand the reference's bits, as built-in backends always must", read_flag,
     INTO(exact)},
    {"--filter", "GLOB", "only cases whose id, or a part between slashes, matches", read_text,
     INTO(filter)},
    {"--shard", "I/N", "only part I of N, counted from 1", read_shard, INTO(shard)},
    {"--json", "FILE", "write a JSON report", read_text, INTO(json_path)},
    {"--junit", "FILE", "write a JUnit XML report", read_text, INTO(junit_path)},
    {"--jobs", "N", "cases at a time (default: one for each CPU)", read_count, INTO(jobs)},
    {"--threads", "N", "threads in each job (default: its share of the CPUs)", read_count,
     INTO(threads)},
    {"--timeout", "SECONDS", "for a backend, beyond twice the reference's time (default: 60)",
     read_seconds, INTO(timeout)},
    {"--reference-timeout", "SECONDS", "to load a case and run the reference (default: 1800)",
     read_seconds, INTO(reference_timeout)},
    {"--level", "none|8k", "skip graphs beyond this level (default: none)", read_level,
     INTO(level)},
    {"--seed", "N", "for generated data (default: a suite's own, or 0)", read_seed, INTO(seed)},
    {"--tosa-version", "V", "of a suite's cases: 0.60, 0.70, 0.80 or 1.0 (default: its own)",
     read_version, INTO(version)},
};

static ExitStatus execute(Arena *arena, const Arguments *arguments, Error *error)
{
    BackendList backends = {0};
    const SuiteOptions generating = suite_options_of(arguments);
    CaseStream stream;
    int stop;
    if (!backends_choose(arena, arguments->backends.items, arguments->backends.count, &backends,
                         error) ||
        !sources_open(arena, arguments->operands.items, arguments->operands.count, &generating,
                      &stream, error) ||
        !process_catch_interruptions(&stop, error))
        return EXIT_TROUBLE;
    const TestOptions options = {
        .reference = &REFERENCE_BACKEND,
        .backends = backends.items,
        .backend_count = backends.count,
        .filter = arguments->filter,
        .shard = arguments->shard,
        .jobs = arguments->jobs,
        .threads = arguments->threads,
        .timeout = arguments->timeout,
        .reference_timeout = arguments->reference_timeout,
        .stop = stop,
        .log = stdout,
        .progress = stderr,
        .json_path = arguments->json_path,
        .junit_path = arguments->junit_path,
    };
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
