#include "harness/report/standing.h"

#include <string.h>

#include "tosa/validate.h"

static const Features PROFILES = ALL_PROFILES;

Features features_tested_by(const Graph *graph)
{
    const Features needs = graph_needs(graph, PRO_INT) | graph_needs(graph, PRO_FP);
    if (needs & ~PROFILES)
        return needs & ~PROFILES;
    return needs ? needs : PROFILES; /* either would do */
}

static bool allows_claims(const Report *report)
{
    const Tally tally = report_tally(report, NULL);
    const Tally reference = report_tally(report, report->backends[0].name);
    const bool baseline_matters =
        tally.known > 0 || tally.unexpected > tally.outcomes[OUTCOME_FAILED];
    return report->complete && report_is_whole(report) && tally.errors == 0 && !baseline_matters &&
           reference.outcomes[OUTCOME_FAILED] == 0;
}

Standings report_standings(const Report *report, const Backend *backend)
{
    Features passed = 0, failed = 0;
    bool may_claim = allows_claims(report);
    for (size_t i = 0; i < report->result_count; i++) {
        const Result *result = &report->results[i];
        const Outcome outcome = verdict_outcome(result->verdict);
        if (outcome == OUTCOME_SKIPPED || strcmp(result->backend, backend->name) != 0)
            continue;
        if (outcome == OUTCOME_PASSED) {
            passed |= result->features;
        } else if (result->features & backend->features) {
            failed |= result->features;
        } else { /* a graph that is not valid, and so may belong anywhere */
            failed |= PROFILES;
            may_claim = false;
        }
    }
    const Features claimed = backend->features;
    Standings standings = {0};
    standings.features[may_claim ? STANDING_CONFORMANT : STANDING_PASSING] =
        claimed & passed & ~failed;
    standings.features[STANDING_FAILING] = claimed & failed;
    standings.features[STANDING_NOT_TESTED] = claimed & ~passed & ~failed;
    standings.features[STANDING_NOT_CLAIMED] = ALL_FEATURES & ~claimed;
    return standings;
}
