#include "harness/report.h"

#include <string.h>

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
        tally.total++;
    }
    return tally;
}

ExitStatus report_exit_status(const Report *report)
{
    const Tally tally = report_tally(report, NULL);
    if (tally.outcomes[OUTCOME_FAILED] > 0)
        return EXIT_CASE_FAILED;
    const bool tested = report->complete && tally.errors == 0 && tally.outcomes[OUTCOME_PASSED] > 0;
    return tested ? EXIT_OK : EXIT_TROUBLE;
}

bool report_shows_conformance(const Report *report, const char *backend)
{
    const Tally tally = report_tally(report, backend);
    return report_exit_status(report) == EXIT_OK &&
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
