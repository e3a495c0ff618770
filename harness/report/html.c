/* Fills in page/page.html. The report goes in as JSON, which its scripts read and show. */
#include "harness/report/html.h"

#include <inttypes.h>
#include <math.h>
#include <nettle/base64.h>
#include <nettle/sha2.h>
#include <string.h>

#include "base/embed.h"
#include "base/version.h"
#include "harness/escape.h"
#include "harness/report/standing.h"

EMBED_TEXT(html_page, "harness/page/page.html");
EMBED_TEXT(html_style, "harness/page/page.css");
EMBED_TEXT(html_elements, "harness/page/elements.js");
EMBED_TEXT(html_charts, "harness/page/charts.js");
EMBED_TEXT(html_results, "harness/page/results.js");
EMBED_TEXT(html_summary, "harness/page/summary.js");

static const char *const STYLE[] = {html_style, NULL};
static const char *const SCRIPT[] = {html_elements, html_charts, html_results, html_summary, NULL};

/* JSON without spaces. A key is NULL in an array. */

typedef struct {
    FILE *stream;
    bool follows_value;
} Json;

static FILE *begin_value(Json *json, const char *key)
{
    if (json->follows_value)
        fputc(',', json->stream);
    if (key)
        fprintf(json->stream, "\"%s\":", key);
    json->follows_value = true;
    return json->stream;
}

static void open_with(Json *json, const char *key, char bracket)
{
    fputc(bracket, begin_value(json, key));
    json->follows_value = false;
}

static void close_with(Json *json, char bracket)
{
    fputc(bracket, json->stream);
    json->follows_value = true;
}

static void put_count(Json *json, const char *key, uint64_t count)
{
    fprintf(begin_value(json, key), "%" PRIu64, count);
}

/* What is not finite becomes null. */
static void put_real(Json *json, const char *key, double value)
{
    if (isfinite(value))
        fprintf(begin_value(json, key), "%.6g", value);
    else
        fputs("null", begin_value(json, key));
}

/* An object leaves out empty text. */
static void put_text(Json *json, const char *key, const char *text)
{
    if (key && (!text || !*text))
        return;
    fputc('"', begin_value(json, key));
    escape_print(json->stream, text, ESCAPE_SCRIPT);
    fputc('"', json->stream);
}

/* Explanations */

static size_t at_most(size_t count, size_t limit)
{
    return count < limit ? count : limit;
}

static void put_heat(Json *json, const HeatMap *heat)
{
    put_count(json, "isImage", heat->is_image);
    open_with(json, "heat", '[');
    for (size_t row = 0; row < at_most(heat->rows, HEAT_ROWS); row++) {
        char digits[HEAT_COLUMNS + 1] = {0};
        for (size_t column = 0; column < at_most(heat->columns, HEAT_COLUMNS); column++)
            digits[column] = (char)('0' + at_most(heat->cells[row][column], 9));
        put_text(json, NULL, digits);
    }
    close_with(json, ']');
}

static void put_depths(Json *json, const Explanation *explanation)
{
    put_count(json, "suspect", explanation->suspect_count == 1 ? explanation->suspects->depth : 0);
    open_with(json, "depths", '[');
    for (size_t i = 0; i < at_most(explanation->depth_count, MAX_DEPTHS); i++) {
        const DepthError *error = &explanation->depths[i];
        open_with(json, NULL, '[');
        put_count(json, NULL, error->depth);
        put_text(json, NULL, error->op);
        put_real(json, NULL, error->share);
        put_real(json, NULL, error->largest);
        close_with(json, ']');
    }
    close_with(json, ']');
}

static void put_explanation(Json *json, const Explanation *explanation)
{
    put_text(json, "where", explanation->where);
    put_text(json, "tensor", explanation->tensor);
    put_text(json, "pattern", explanation->pattern);
    put_text(json, "working", explanation->working);
    put_count(json, "causeCount", explanation->cause_count);
    open_with(json, "causes", '[');
    for (size_t i = 0; i < at_most(explanation->cause_count, MAX_CAUSES); i++) {
        open_with(json, NULL, '[');
        put_text(json, NULL, explanation->causes[i].name);
        put_text(json, NULL, explanation->causes[i].phrase);
        close_with(json, ']');
    }
    close_with(json, ']');
    open_with(json, "ulps", '[');
    for (size_t i = 0; i < ULP_BINS; i++)
        put_count(json, NULL, explanation->ulps[i]);
    close_with(json, ']');
    put_heat(json, &explanation->heat);
    put_depths(json, explanation);
}

/* Results */

static void put_samples(Json *json, const Difference *difference)
{
    open_with(json, "samples", '[');
    for (int i = 0; i < difference->sample_count; i++) {
        const Sample *sample = &difference->samples[i];
        const Shape coordinates = shape_coordinates(&difference->shape, sample->offset);
        open_with(json, NULL, '[');
        put_text(json, NULL, shape_text(&coordinates).text);
        put_text(json, NULL, element_text(difference->type, sample->got).text);
        put_text(json, NULL, element_text(difference->type, sample->expected).text);
        close_with(json, ']');
    }
    close_with(json, ']');
}

static void put_remarks(Json *json, const SourceRemarks *remarks)
{
    open_with(json, "notes", '[');
    for (size_t i = 0; i < remarks->notes.count; i++)
        put_text(json, NULL, remarks->notes.items[i]);
    close_with(json, ']');
    open_with(json, "drift", '[');
    for (size_t i = 0; i < remarks->drift.count; i++) {
        const LayerDrift *layer = &remarks->drift.items[i];
        open_with(json, NULL, '[');
        put_count(json, NULL, i + 1);
        put_text(json, NULL, layer->origin);
        put_real(json, NULL, drift_share(layer));
        put_real(json, NULL, layer->largest);
        close_with(json, ']');
    }
    close_with(json, ']');
}

static void put_details(Json *json, const Result *result)
{
    const bool has_remarks = result->remarks.notes.count > 0 || result->remarks.drift.count > 0;
    if (!result->explanation && !result->difference && !result->deviation.is_measured &&
        !*result->printed && !result->command && !result->expected.reason && !has_remarks)
        return;
    open_with(json, NULL, '{');
    put_text(json, "printed", result->printed);
    put_text(json, "command", result->command);
    if (result->expected.reason) {
        put_text(json, "expected", verdict_name(result->expected.verdict));
        put_text(json, "reason", result->expected.reason);
    }
    if (result->deviation.is_measured) {
        open_with(json, "deviation", '[');
        put_real(json, NULL, result->deviation.absolute);
        put_real(json, NULL, result->deviation.ulps);
        put_real(json, NULL, result->deviation.sqnr);
        close_with(json, ']');
    }
    if (result->difference)
        put_samples(json, result->difference);
    if (result->explanation)
        put_explanation(json, result->explanation);
    if (has_remarks)
        put_remarks(json, &result->remarks);
    close_with(json, '}');
}

/* In the order of KINDS in page/elements.js. */
typedef enum { KIND_FAILED, KIND_CHANGED, KIND_ERROR, KIND_KNOWN, KIND_SKIPPED, KIND_PASSED } Kind;

static Kind kind_of(const Result *result)
{
    const Outcome outcome = verdict_outcome(result->verdict);
    if (result->is_error)
        return KIND_ERROR;
    if (result_is_unexpected(result))
        return outcome == OUTCOME_FAILED ? KIND_FAILED : KIND_CHANGED;
    if (outcome == OUTCOME_FAILED)
        return KIND_KNOWN;
    return outcome == OUTCOME_PASSED ? KIND_PASSED : KIND_SKIPPED;
}

static const char *key_of(const Result *result)
{
    return result->explanation ? result->explanation->key : "";
}

/* 0 stands for the text of the row before. */
static void put_unless_repeated(Json *json, const char *text, const char *previous)
{
    if (strcmp(text, previous) == 0)
        put_count(json, NULL, 0);
    else
        put_text(json, NULL, text);
}

static void put_results(Json *json, const Report *report)
{
    const Result *previous = &(Result){.id = "", .message = ""};
    open_with(json, "results", '[');
    for (size_t i = 0; i < report->result_count; i++) {
        const Result *result = &report->results[i];
        size_t backend = 0;
        while (backend + 1 < report->backend_count &&
               strcmp(report->backends[backend].name, result->backend) != 0)
            backend++;
        open_with(json, NULL, '[');
        put_unless_repeated(json, result->id, previous->id);
        put_unless_repeated(json, result->message, previous->message);
        put_unless_repeated(json, key_of(result), key_of(previous));
        put_count(json, NULL, backend);
        put_count(json, NULL, result->verdict);
        put_count(json, NULL, kind_of(result));
        put_count(json, NULL, result->features != 0);
        put_count(json, NULL, result->has_synthetic_weights);
        put_details(json, result);
        close_with(json, ']');
        previous = result;
    }
    close_with(json, ']');
}

/* The summary. Every claim in it comes from the functions that the terminal's comes from. */

static void put_tally(Json *json, const Tally *tally)
{
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        put_count(json, outcome_name(outcome), tally->outcomes[outcome]);
    put_count(json, "total", tally->total);
    put_count(json, "rejected", tally->verdicts[VERDICT_REJECTED]);
    put_count(json, "errors", tally->errors);
    put_count(json, "known", tally->known);
    put_count(json, "unexpected", tally->unexpected);
    put_count(json, "synthetic", tally->synthetic);
}

static void put_backend(Json *json, const Report *report, const Backend *backend)
{
    const Tally tally = report_tally(report, backend->name);
    const Standings standings = report_standings(report, backend);
    open_with(json, NULL, '{');
    put_text(json, "name", backend->name);
    put_text(json, "unavailable", backend->obstacle);
    put_count(json, "conformant", report_shows_conformance(report, backend->name));
    put_tally(json, &tally);
    open_with(json, "verdicts", '[');
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        put_count(json, NULL, tally.verdicts[verdict]);
    close_with(json, ']');
    static const char *const KEYS[STANDING_COUNT] = {
        [STANDING_CONFORMANT] = "conformant", [STANDING_PASSING] = "passing",
        [STANDING_FAILING] = "failing",       [STANDING_NOT_TESTED] = "untested",
        [STANDING_NOT_CLAIMED] = "unclaimed",
    };
    open_with(json, "standings", '{');
    for (Standing standing = 0; standing < STANDING_COUNT; standing++) {
        open_with(json, KEYS[standing], '[');
        for (int i = 0; i < FEATURE_COUNT; i++)
            if (standings.features[standing] >> i & 1)
                put_text(json, NULL, FEATURE_NAMES[i]);
        close_with(json, ']');
    }
    close_with(json, '}');
    close_with(json, '}');
}

static void put_coverage(Json *json, const Coverage *coverage)
{
    const CoverageSummary summary = coverage_summarize(coverage);
    const Share shares[] = {summary.operators, summary.signatures, summary.rules};
    open_with(json, "coverage", '[');
    for (size_t i = 0; coverage->versions && i < COUNT_OF(shares); i++) {
        open_with(json, NULL, '[');
        put_count(json, NULL, shares[i].covered);
        put_count(json, NULL, shares[i].total);
        close_with(json, ']');
    }
    close_with(json, ']');
}

static void put_names(Json *json)
{
    open_with(json, "verdictNames", '[');
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        put_text(json, NULL, verdict_name(verdict));
    close_with(json, ']');
    open_with(json, "operatorNames", '[');
    for (Op op = OP_UNKNOWN + 1; op < OP_COUNT; op++)
        put_text(json, NULL, op_name(op));
    close_with(json, ']');
    open_with(json, "typeNames", '[');
    for (DType type = DTYPE_UNKNOWN + 1; type < DTYPE_COUNT; type++)
        put_text(json, NULL, dtype_name(type));
    close_with(json, ']');
}

static void write_data(FILE *stream, const Report *report)
{
    Json *json = &(Json){.stream = stream};
    const Tally tally = report_tally(report, NULL);
    open_with(json, NULL, '{');
    put_text(json, "version", TOSACHECK_VERSION);
    put_count(json, "succeeded", report_exit_status(report) == EXIT_OK);
    put_count(json, "complete", report->complete);
    put_count(json, "filtered", report->is_filtered);
    put_count(json, "shard", report->shard.number);
    put_count(json, "shards", report->shard.count);
    put_count(json, "hasBaseline", report->has_baseline);
    put_count(json, "idleEntries", report->idle_entries);
    put_tally(json, &tally);
    put_coverage(json, &report->coverage);
    put_names(json);
    open_with(json, "backends", '[');
    for (size_t i = 0; i < report->backend_count; i++)
        put_backend(json, report, &report->backends[i]);
    close_with(json, ']');
    put_results(json, report);
    close_with(json, '}');
}

/* The page */

static void write_texts(FILE *stream, const char *const *texts)
{
    for (; *texts; texts++)
        fputs(*texts, stream);
}

/* By which the page's policy lets in our own script and style, and no other. */
static void write_hash(FILE *stream, const char *const *texts)
{
    struct sha256_ctx context;
    uint8_t digest[SHA256_DIGEST_SIZE];
    char encoded[BASE64_ENCODE_RAW_LENGTH(SHA256_DIGEST_SIZE) + 1] = {0};
    sha256_init(&context);
    for (; *texts; texts++)
        sha256_update(&context, strlen(*texts), (const uint8_t *)*texts);
    sha256_digest(&context, sizeof digest, digest);
    base64_encode_raw(encoded, sizeof digest, digest);
    fprintf(stream, "'sha256-%s'", encoded);
}

/* Writes the template up to `mark`, and returns what follows that. */
static const char *write_until(FILE *stream, const char *rest, const char *mark)
{
    const char *found = strstr(rest, mark);
    fwrite(rest, 1, (size_t)(found - rest), stream);
    return found + strlen(mark);
}

bool report_write_html(FILE *stream, const Report *report, Error *error)
{
    (void)error;
    const char *rest = write_until(stream, html_page, "{{style hash}}");
    write_hash(stream, STYLE);
    rest = write_until(stream, rest, "{{script hash}}");
    write_hash(stream, SCRIPT);
    rest = write_until(stream, rest, "{{style}}");
    write_texts(stream, STYLE);
    rest = write_until(stream, rest, "{{data}}");
    write_data(stream, report);
    rest = write_until(stream, rest, "{{script}}");
    write_texts(stream, SCRIPT);
    fputs(rest, stream);
    return true;
}
