#include <stdlib.h>
#include <string.h>

#include "harness/escape.h"
#include "harness/report/report.h"
#include "harness/report/standing.h"
#include "harness/terminal.h"

enum { MAX_NOTES = 10, MAX_SKIPS = 10, MAX_KNOWN = 10, SHOWN_OF_A_GROUP = 3, MAX_GROUPS = 20 };

static const Colour OUTCOME_COLOURS[OUTCOME_COUNT] = {[OUTCOME_PASSED] = COLOUR_GREEN,
                                                      [OUTCOME_FAILED] = COLOUR_RED,
                                                      [OUTCOME_SKIPPED] = COLOUR_YELLOW};

static void print_heading(Console *console, const char *label, const Result *result)
{
    FILE *stream = console->stream;
    progress_hide(&console->progress);
    const bool fails_run = result->is_error || result_is_unexpected(result);
    terminal_print(stream, fails_run ? COLOUR_RED : COLOUR_YELLOW, "%s", label);
    fputc(' ', stream);
    escape_print(stream, result->id, ESCAPE_TERMINAL);
    if (!result->is_error) {
        fputs(" [", stream);
        escape_print(stream, result->backend, ESCAPE_TERMINAL);
        fprintf(stream, "] %s", verdict_name(result->verdict));
    }
    fputs(result->has_synthetic_weights ? " (synthetic weights)" : "", stream);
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

static void print_remark(Console *console, const char *label, const char *id, const char *text)
{
    progress_hide(&console->progress);
    terminal_print(console->stream, COLOUR_YELLOW, "%s", label);
    fputc(' ', console->stream);
    escape_print(console->stream, id, ESCAPE_TERMINAL);
    fputs(": ", console->stream);
    escape_print(console->stream, text, ESCAPE_TERMINAL);
    fputc('\n', console->stream);
}

static void print_remarks(Console *console, const Result *result)
{
    const SourceRemarks *remarks = &result->remarks;
    if (remarks->notes.count > 0 && console->notes++ < MAX_NOTES)
        for (size_t i = 0; i < remarks->notes.count; i++)
            print_remark(console, "NOTE", result->id, remarks->notes.items[i]);
    if (remarks->drift.count == 0)
        return;
    print_remark(console, "DRIFT", result->id, "of --integer-only from the exact mode");
    fputs("    codes that differ  most steps  layer\n", console->stream);
    for (size_t i = 0; i < remarks->drift.count; i++) {
        const LayerDrift *layer = &remarks->drift.items[i];
        fprintf(console->stream, "    %16.3f%%  %10d  ", 100 * drift_share(layer), layer->largest);
        escape_print(console->stream, layer->origin, ESCAPE_TERMINAL);
        fputc('\n', console->stream);
    }
}

static bool is_new_failure(const Result *result)
{
    return result_is_unexpected(result) && verdict_outcome(result->verdict) == OUTCOME_FAILED;
}

/* Whether a failure is among the first few, of its group and of all. */
static bool earns_place(Console *console, const Result *result)
{
    const char *key = result_group_key(result);
    size_t alike = 0;
    for (size_t i = 0; i < console->shown_count; i++)
        alike += strcmp(console->shown[i].key, key) == 0 &&
                 strcmp(console->shown[i].backend, result->backend) == 0;
    if (alike == SHOWN_OF_A_GROUP || console->shown_count == MAX_FAILURES_SHOWN)
        return false;
    console->shown[console->shown_count].backend = result->backend;
    console->shown[console->shown_count++].key = key;
    return true;
}

static void print_in_full(Console *console, const char *label, const Result *result)
{
    print_heading(console, label, result);
    if (result->difference)
        difference_print(console->stream, result->difference);
    if (result->explanation)
        explanation_print(console->stream, result->explanation, ESCAPE_TERMINAL);
    print_quoted(console->stream, result->printed);
    if (result->command) {
        fputs("    reproduce: ", console->stream);
        escape_print(console->stream, result->command, ESCAPE_TERMINAL);
        fputc('\n', console->stream);
    }
}

void console_print_result(Console *console, const Result *result)
{
    print_remarks(console, result);
    const Outcome outcome = verdict_outcome(result->verdict);
    if (is_new_failure(result)) {
        if (earns_place(console, result))
            print_in_full(console, "FAIL", result);
    } else if (result_is_unexpected(result) || result->is_error) {
        print_in_full(console, result->is_error ? "ERROR" : "CHANGED", result);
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

/* Failures by cause */

typedef struct {
    const Result *first;
    size_t count;
} Group;

static int compare_keys(const Result *a, const Result *b)
{
    const int by_backend = strcmp(a->backend, b->backend);
    return by_backend ? by_backend : strcmp(result_group_key(a), result_group_key(b));
}

static int by_key(const void *left, const void *right)
{
    const Group *a = left, *b = right;
    const int order = compare_keys(a->first, b->first);
    return order ? order : strcmp(a->first->id, b->first->id);
}

static int by_size(const void *left, const void *right)
{
    const Group *a = left, *b = right;
    return a->count == b->count ? by_key(a, b) : a->count < b->count ? 1 : -1;
}

/* Joins groups of one failure each, and returns how many are left. */
static size_t join_groups(Group *groups, size_t failures)
{
    qsort(groups, failures, sizeof *groups, by_key);
    size_t count = 0;
    for (size_t i = 0; i < failures; i++) {
        if (count > 0 && compare_keys(groups[count - 1].first, groups[i].first) == 0)
            groups[count - 1].count++;
        else
            groups[count++] = groups[i];
    }
    qsort(groups, count, sizeof *groups, by_size);
    return count;
}

static void print_group(FILE *stream, const Group *group)
{
    fprintf(stream, "%7zu  [", group->count);
    escape_print(stream, group->first->backend, ESCAPE_TERMINAL);
    fputs("] ", stream);
    escape_print(stream, result_group_key(group->first), ESCAPE_TERMINAL);
    fputs(group->count > 1 ? ", as in " : ", in ", stream);
    escape_print(stream, group->first->id, ESCAPE_TERMINAL);
    fputc('\n', stream);
}

static void print_groups(const Console *console, const Report *report)
{
    FILE *stream = console->stream;
    Error error;
    Group *groups = memory_zeroed(report->result_count + 1, sizeof *groups, &error);
    size_t failures = 0;
    for (size_t i = 0; groups && i < report->result_count; i++)
        if (is_new_failure(&report->results[i]))
            groups[failures++] = (Group){&report->results[i], 1};
    const size_t count = failures > 1 ? join_groups(groups, failures) : 0;
    if (count > 0)
        fputs("failures by cause:\n", stream);
    size_t rest = failures;
    for (size_t i = 0; i < count && i < MAX_GROUPS; i++) {
        print_group(stream, &groups[i]);
        rest -= groups[i].count;
    }
    if (count > MAX_GROUPS)
        fprintf(stream, "%7zu  in smaller groups\n", rest);
    if (failures > console->shown_count)
        fprintf(stream, "%zu of the %zu failures are shown in full; --json lists them all.\n",
                console->shown_count, failures);
    free(groups);
}

/* The summary */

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
            fputs(separator, stream);
            terminal_print(stream, OUTCOME_COLOURS[outcome], "%zu %s", tally.verdicts[verdict],
                           verdict_name(verdict));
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

static void print_totals(FILE *stream, const size_t counts[OUTCOME_COUNT])
{
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
        terminal_print(stream, counts[outcome] ? OUTCOME_COLOURS[outcome] : COLOUR_NONE, "%zu %s",
                       counts[outcome], outcome_name(outcome));
        fputs(outcome + 1 < OUTCOME_COUNT ? ", " : "\n", stream);
    }
}

void console_print_summary(const Console *console, const Report *report)
{
    FILE *stream = console->stream;
    if (console->notes > MAX_NOTES || console->skips > MAX_SKIPS)
        fputs("More notes or skips are not shown; --json lists them all.\n", stream);
    if (console->known > MAX_KNOWN)
        fputs("More known failures are not shown; --json lists them all.\n", stream);
    print_groups(console, report);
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
    if (tally.synthetic > 0)
        fprintf(stream, "synthetic weights: in %zu of %zu results\n", tally.synthetic, tally.total);
    if (report->has_baseline)
        print_baseline(stream, report, &tally);
    if (!report->complete)
        fputs("The run was cut short.\n", stream);
    print_totals(stream, tally.outcomes);
    fflush(stream);
}
