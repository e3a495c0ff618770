#include "harness/report.h"

#include <string.h>

bool result_is_unexpected(const Result *result)
{
    const Outcome outcome = verdict_outcome(result->verdict);
    if (!result->expected.reason)
        return outcome == OUTCOME_FAILED;
    if (outcome == OUTCOME_PASSED) /* one pass is as good as another */
        return verdict_outcome(result->expected.verdict) != OUTCOME_PASSED;
    return result->verdict != result->expected.verdict;
}

bool result_is_known_failure(const Result *result)
{
    return verdict_outcome(result->verdict) == OUTCOME_FAILED && !result_is_unexpected(result);
}

bool report_is_whole(const Report *report)
{
    return !report->is_filtered && report->shard.count <= 1;
}

Tally report_tally(const Report *report, const char *backend)
{
    Tally tally = {0};
    for (size_t i = 0; i < report->result_count; i++) {
        const Result *result = &report->results[i];
        if (backend && strcmp(result->backend, backend) != 0)
            continue;
        tally.verdicts[result->verdict]++;
        tally.outcomes[verdict_outcome(result->verdict)]++;
        tally.errors += result->is_error;
        tally.known += result_is_known_failure(result);
        tally.unexpected += result_is_unexpected(result);
        tally.total++;
    }
    return tally;
}

ExitStatus report_exit_status(const Report *report)
{
    const Tally tally = report_tally(report, NULL);
    if (tally.unexpected > 0)
        return EXIT_CASE_FAILED;
    const bool tested = tally.outcomes[OUTCOME_SKIPPED] < tally.total;
    return tested && report->complete && tally.errors == 0 ? EXIT_OK : EXIT_TROUBLE;
}

bool report_shows_conformance(const Report *report, const char *backend)
{
    const Tally tally = report_tally(report, backend);
    return report_exit_status(report) == EXIT_OK && report_tally(report, NULL).known == 0 &&
           tally.outcomes[OUTCOME_PASSED] > tally.verdicts[VERDICT_REJECTED];
}

void difference_print(FILE *stream, const Difference *difference)
{
    for (int i = 0; i < difference->sample_count; i++) {
        const Sample *sample = &difference->samples[i];
        const Shape coordinates = shape_coordinates(&difference->shape, sample->offset);
        fprintf(stream, "    at %s: got %s, expected %s\n", shape_text(&coordinates).text,
                element_text(difference->type, sample->got).text,
                element_text(difference->type, sample->expected).text);
    }
}

void deviation_print(FILE *stream, const Deviation *deviation)
{
    if (deviation->is_measured)
        fprintf(stream,
                "    from the reference: largest error %.6g, largest in ulp %.6g, SQNR %.1f dB\n",
                deviation->absolute, deviation->ulps, deviation->sqnr);
}
