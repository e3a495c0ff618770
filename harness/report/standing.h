/* What a run shows about one backend in each profile and extension. */
#pragma once

#include "harness/report/report.h"

typedef enum {
    STANDING_CONFORMANT,
    STANDING_PASSING, /* nothing failed in it, but the run as a whole allows no claim */
    STANDING_FAILING,
    STANDING_NOT_TESTED,
    STANDING_NOT_CLAIMED,
    STANDING_COUNT
} Standing;

/* The profiles and extensions that have each standing. */
typedef struct {
    Features features[STANDING_COUNT];
} Standings;

Standings report_standings(const Report *report, const Backend *backend);

/* What a valid graph is a test of: the extensions that it needs, or else its profiles. */
Features features_tested_by(const Graph *graph);
