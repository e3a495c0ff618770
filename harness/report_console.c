#include <string.h>

#include "harness/escape.h"
#include "harness/report.h"
#include "harness/standing.h"

enum { MAX_NOTES = 10, MAX_SKIPS = 10, MAX_KNOWN = 10 };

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
    fputs(*result->message ? ": " : "", stream);
    escape_print(stream, result->message, ESCAPE_TERMINAL);
    fputc('\n', stream);
    if (result->expected.reason) {
        fprintf(stream, "    the baseline expects %s: ", verdict_name(result->expected.verdict));
        escape_print(stream, result->expected.reason, ESCAPE_TERMINAL);
        fputc('\n', stream);
    }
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
    if (result_is_unexpected(result) || result->is_error) {
        const char *label = outcome == OUTCOME_FAILED ? "FAIL" : "CHANGED";
        print_heading(console, result->is_error ? "ERROR" : label, result);
        if (result->difference)
            difference_print(console->stream, result->difference);
        print_quoted(console->stream, result->printed);
        if (result->command) {
            fputs("    reproduce: ", console->stream);
            escape_print(console->stream, result->command, ESCAPE_TERMINAL);
            fputc('\n', console->stream);
        }
    } else if (result_is_known_failure(result)) {
        if (console->known++ < MAX_KNOWN)
            print_heading(console, "KNOWN", result);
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

static void print_standing(FILE *stream, Standing standing, Features features)
{
    static const char *const WORDS[STANDING_COUNT] = {
        [STANDING_CONFORMANT] = "conformant on this suite",
        [STANDING_PASSING] = "passing",
        [STANDING_FAILING] = "failing",
        [STANDING_NOT_TESTED] = "not tested",
        [STANDING_NOT_CLAIMED] = "not claimed",
    };
    fprintf(stream, "    %s:%s", WORDS[standing], features == ALL_FEATURES ? " all" : "");
    for (int i = 0; features != ALL_FEATURES && i < FEATURE_COUNT; i++)
        if (features >> i & 1)
            fprintf(stream, " %s", FEATURE_NAMES[i]);
    fputc('\n', stream);
}

/* Whether the backend has results, and these standings. */
static bool stands_so(const Report *report, size_t backend, const Standings *standings)
{
    const Standings own = report_standings(report, &report->backends[backend]);
    return report_tally(report, report->backends[backend].name).total > 0 &&
           memcmp(&own, standings, sizeof own) == 0;
}

/* Backends that stand alike share the lines of the first of them. */
static void print_standings(FILE *stream, const Report *report, size_t backend)
{
    const Standings standings = report_standings(report, &report->backends[backend]);
    for (size_t i = 0; i <= backend; i++)
        if (stands_so(report, i, &standings) != (i == backend))
            return;
    for (size_t i = backend; i < report->backend_count; i++) {
        if (!stands_so(report, i, &standings))
            continue;
        fputs(i == backend ? "profiles and extensions of " : ", ", stream);
        escape_print(stream, report->backends[i].name, ESCAPE_TERMINAL);
    }
    fputs(":\n", stream);
    for (Standing standing = 0; standing < STANDING_COUNT; standing++)
        if (standings.features[standing])
            print_standing(stream, standing, standings.features[standing]);
}

static void print_baseline(FILE *stream, const Report *report, const Tally *tally)
{
    fprintf(stream, "baseline: %zu failed as known, %zu changed", tally->known, tally->unexpected);
    if (report->idle_entries > 0)
        fprintf(stream, "; %zu of its entries matched no case", report->idle_entries);
    fputc('\n', stream);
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
    if (console->known > MAX_KNOWN)
        fputs("More known failures are not shown; --json lists them all.\n", stream);
    print_coverage(stream, &report->coverage);
    for (size_t i = 0; i < report->backend_count; i++)
        print_standings(stream, report, i);
    for (size_t i = 0; i < report->backend_count; i++)
        print_backend(stream, report, &report->backends[i]);

    const Tally tally = report_tally(report, NULL);
    if (tally.verdicts[VERDICT_REJECTED] > 0)
        fprintf(stream, "illegal graphs: %zu rejected\n", tally.verdicts[VERDICT_REJECTED]);
    if (tally.outcomes[OUTCOME_PASSED] == tally.verdicts[VERDICT_REJECTED])
        fputs("No valid case passed.\n", stream);
    if (report->has_baseline)
        print_baseline(stream, report, &tally);
    if (!report->complete)
        fputs("The run was cut short.\n", stream);
    fprintf(stream, "%zu passed, %zu failed, %zu skipped\n", tally.outcomes[OUTCOME_PASSED],
            tally.outcomes[OUTCOME_FAILED], tally.outcomes[OUTCOME_SKIPPED]);
    fflush(stream);
}
