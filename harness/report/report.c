#include "harness/report/report.h"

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

const char *result_group_key(const Result *result)
{
    return result->explanation ? result->explanation->key : verdict_name(result->verdict);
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
        tally.synthetic += result->has_synthetic_weights;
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

/* Each line of `text` on a line of its own, and the first after `label`. */
static void print_labelled(FILE *stream, const char *label, const char *text, Escaping escape)
{
    for (; *text; label = "") {
        char line[sizeof((Explanation *)NULL)->working];
        const size_t length = strcspn(text, "\n");
        snprintf(line, sizeof line, "%.*s", (int)length, text);
        fprintf(stream, "    %-9s", label);
        escape_print(stream, line, escape);
        fputc('\n', stream);
        text += length + (text[length] == '\n');
    }
}

void explanation_print(FILE *stream, const Explanation *explanation, Escaping escape)
{
    char line[512];
    if (explanation->operator_count > 1 || *explanation->suspects->origin)
        print_labelled(stream, "where:", explanation->where, escape);
    snprintf(line, sizeof line, "wrong in %s: %s", explanation->tensor, explanation->pattern);
    print_labelled(stream, "pattern:", *explanation->pattern ? line : "", escape);
    print_labelled(stream, "working:", explanation->working, escape);
    for (uint32_t i = 0; i < explanation->cause_count && i < MAX_CAUSES; i++) {
        snprintf(line, sizeof line, "%s %s (%s)", i ? "and equally" : "matches",
                 explanation->causes[i].phrase, explanation->causes[i].name);
        print_labelled(stream, i ? "" : "why:", line, escape);
    }
    if (explanation->cause_count > MAX_CAUSES)
        fprintf(stream, "    %-9sand %u more\n", "", explanation->cause_count - MAX_CAUSES);
}
