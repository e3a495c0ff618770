/* A baseline: the verdicts that are expected of some cases, so that only a change fails a run. */
#pragma once

#include "base/names.h"
#include "harness/report/report.h"

typedef struct BaselineEntry BaselineEntry;
typedef LIST(BaselineEntry *) BaselineEntries;

/* All zeros is the empty baseline. */
typedef struct {
    BaselineEntries entries, patterns; /* all in the file's order, and those with wildcards */
    NameTable singles;                 /* the others, by id */
} Baseline;

bool baseline_read(Arena *arena, const char *path, Baseline *baseline, Error *error);

/* Sets the result's `expected`. An entry for the case alone comes before the first pattern. */
bool baseline_apply(const Baseline *baseline, Arena *arena, Result *result, Error *error);

/* How many entries for the report's backends have been applied to no result. */
size_t baseline_count_idle(const Baseline *baseline, const Report *report);

/* Makes the baseline, which has been applied to the results, expect just those, and applies it
 * again. What it says of other cases stays. The file is left alone if it needs no change. */
bool baseline_update(Baseline *baseline, Arena *arena, const char *path, Report *report,
                     Error *error);
