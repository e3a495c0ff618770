#include <string.h>

#include "harness/escape.h"
#include "harness/report.h"

enum { MAX_NOTES = 10, MAX_SKIPS = 10 };

static void print_heading(Console *console, const char *label, const Result *result)
{
    FILE *stream = console->stream;
    progress_hide(&console->progress);
    fprintf(stream, "%s ", label);
    escape_print(stream, result->id, ESCAPE_TERMINAL);
    if (!result->is_error) {
        fputs(" [", stream);
        escape_print(stream, result->backend, ESCAPE_TERMINAL);
        fprintf(stream, "] %s", verdict_name(result->verdict));
    }
    fputs(": ", stream);
    escape_print(stream, result->message, ESCAPE_TERMINAL);
    fputc('\n', stream);
    deviation_print(stream, &result->deviation);
}

static void print_quoted(FILE *stream, const char *text)
{
    while (*text) {
        char line[256];
        const size_t length = strcspn(text, "\n");
        const size_t shown = length < sizeof line ? length : sizeof line - 1;
        snprintf(line, sizeof line, "%.*s", (int)shown, text);
        fputs("    | ", stream);
        escape_print(stream, line, ESCAPE_TERMINAL);
        fputc('\n', stream);
        text += shown + (text[shown] == '\n');
    }
}

/* Backends often skip a case for the same reason, which is worth one line. */
static bool repeats(const Result *result, const Result *previous)
{
    return result->id == previous->id && strcmp(result->message, previous->message) == 0;
}

void console_print_result(Console *console, const Result *result)
{
    const Outcome outcome = verdict_outcome(result->verdict);
    if (outcome == OUTCOME_FAILED || result->is_error) {
        print_heading(console, result->is_error ? "ERROR" : "FAIL", result);
        if (result->difference)
            difference_print(console->stream, result->difference);
        print_quoted(console->stream, result->printed);
    } else if (result->noteworthy) {
        if (console->notes++ < MAX_NOTES)
            print_heading(console, "NOTE", result);
    } else if (outcome == OUTCOME_SKIPPED && !repeats(result, &console->previous)) {
        if (console->skips++ < MAX_SKIPS)
            print_heading(console, "SKIP", result);
    }
    console->previous = *result;
    fflush(console->stream);
}

static void print_backend(FILE *stream, const Report *report, const Backend *backend)
{
    Tally tally = report_tally(report, backend->name);
    tally.total -= tally.verdicts[VERDICT_REJECTED];
    tally.verdicts[VERDICT_REJECTED] = 0;
    if (tally.total == 0 && !backend->obstacle)
        return;

    escape_print(stream, backend->name, ESCAPE_TERMINAL);
    if (backend->obstacle)
        fprintf(stream, ": not tested, since it is unavailable: %s", backend->obstacle);
    const char *separator = ": ";
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
        for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
            if (verdict_outcome(verdict) != outcome || tally.verdicts[verdict] == 0)
                continue;
            fprintf(stream, "%s%zu %s", separator, tally.verdicts[verdict], verdict_name(verdict));
            separator = ", ";
        }
    }
    const bool conformant = report_shows_conformance(report, backend->name);
    fputs(conformant ? "; conformant on the cases tested\n" : "\n", stream);
}

static void print_coverage(FILE *stream, const Coverage *coverage)
{
    const CoverageSummary summary = coverage_summarize(coverage);
    if (coverage->versions)
        fprintf(stream,
                "coverage: %zu of %zu operators, %zu of %zu type signatures, "
                "%zu of %zu ERROR_IF rules\n",
                summary.operators.covered, summary.operators.total, summary.signatures.covered,
                summary.signatures.total, summary.rules.covered, summary.rules.total);
}

void console_print_summary(const Console *console, const Report *report)
{
    FILE *stream = console->stream;
    if (console->notes > MAX_NOTES || console->skips > MAX_SKIPS)
        fputs("More notes or skips are not shown; --json lists them all.\n", stream);
    print_coverage(stream, &report->coverage);
    for (size_t i = 0; i < report->backend_count; i++)
        print_backend(stream, report, &report->backends[i]);

    const Tally tally = report_tally(report, NULL);
    if (tally.verdicts[VERDICT_REJECTED] > 0)
        fprintf(stream, "illegal graphs: %zu rejected\n", tally.verdicts[VERDICT_REJECTED]);
    if (tally.outcomes[OUTCOME_PASSED] == tally.verdicts[VERDICT_REJECTED])
        fputs("No valid case passed.\n", stream);
    if (!report->complete)
        fputs("The run was cut short.\n", stream);
    fprintf(stream, "%zu passed, %zu failed, %zu skipped\n", tally.outcomes[OUTCOME_PASSED],
            tally.outcomes[OUTCOME_FAILED], tally.outcomes[OUTCOME_SKIPPED]);
    fflush(stream);
}
