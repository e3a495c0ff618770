/* How `test`, `verify` and `merge` end: the baseline, the report files and the summary. */
#pragma once

#include "harness/report/baseline.h"

/* Each path may be NULL. */
typedef struct {
    const char *json_path, *junit_path, *html_path, *baseline_path;
    bool updates_baseline;
} ReportFiles;

/* Finds out now, not after a long run, whether the files can be written, and that none would
 * replace one of `inputs` or a file in one. Resolves their paths, and reads the baseline. */
bool conclusion_prepare(Arena *arena, ReportFiles *files, const PathList *inputs,
                        Baseline *baseline, Error *error);

/* For the text of the run: stdout, or stderr if a report goes to stdout. */
FILE *report_files_log(const ReportFiles *files);

/* Whether no report would replace a file of the case. */
bool report_files_spare(const ReportFiles *files, const Case *test, Error *error);

/* If the report is incomplete, `error` says why already. It is always set for EXIT_TROUBLE. */
ExitStatus conclude(Arena *arena, const ReportFiles *files, Baseline *baseline, Report *report,
                    const Console *console, Error *error);
