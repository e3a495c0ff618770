#include "harness/report/merge.h"
#include "cli/command.h"

static const Option OPTIONS[] = {REPORT_OPTIONS};

static ExitStatus execute(Arena *arena, const Arguments *arguments, Error *error)
{
    return merge_reports(arena, &arguments->operands, arguments->files,
                         report_files_log(&arguments->files), error);
}

const Command MERGE_COMMAND = {
    .name = "merge",
    .summary = "Join the JSON reports of a run's shards",
    .operands = "REPORT.json...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .details = "Exit status: that of the whole run, or 3 if a shard is missing, repeated,\n"
               "cut short or from another run.\n\n"
               "Example:\n"
               "  tosacheck merge shards/*.json --junit report.xml\n",
    .execute = execute,
};
