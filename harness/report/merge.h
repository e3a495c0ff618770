/* Joins the JSON reports of a run's shards. */
#pragma once

#include "harness/report/conclude.h"

/* Ends as the whole run would have. Always sets `error` for EXIT_TROUBLE. */
ExitStatus merge_reports(Arena *arena, const PathList *paths, ReportFiles files, FILE *log,
                         Error *error);
