/* Each case is built and written alone, since a tree of a whole suite would take gigabytes. */
#include <errno.h>
#include <inttypes.h>
#include <json-c/json.h>
#include <math.h>

#include "base/version.h"
#include "harness/escape.h"
#include "harness/report/report.h"
#include "harness/report/standing.h"

/* A lack of memory is sticky, and is reported once at the end. */
typedef struct {
    FILE *stream;
    bool failed;
} Writer;

/* Gives `value` to an object, or to an array if `key` is NULL. Returns it, or NULL on failure. */
static json_object *add(Writer *writer, json_object *parent, const char *key, json_object *value)
{
    if (parent && value &&
        (key ? json_object_object_add(parent, key, value) : json_object_array_add(parent, value)) ==
            0)
        return value;
    json_object_put(value);
    writer->failed = true;
    return NULL;
}

static void add_count(Writer *writer, json_object *parent, const char *key, uint64_t count)
{
    add(writer, parent, key, json_object_new_uint64(count));
}

/* Empty text is left out. */
static void add_text(Writer *writer, json_object *parent, const char *key, const char *text)
{
    if (!text || !*text)
        return;
    Arena arena = {0};
    Error error;
    const char *valid = escape_copy(&arena, text, ESCAPE_UTF8, &error);
    add(writer, parent, key, valid ? json_object_new_string(valid) : NULL);
    arena_release(&arena);
}

/* JSON has no infinity, so that is left out. */
static void add_real(Writer *writer, json_object *parent, const char *key, double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.9g", value);
    if (isfinite(value))
        add(writer, parent, key, json_object_new_double_s(value, text));
}

static void add_shape(Writer *writer, json_object *parent, const char *key, const Shape *shape)
{
    json_object *array = add(writer, parent, key, json_object_new_array());
    for (int i = 0; i < shape->rank; i++)
        add_count(writer, array, NULL, (uint64_t)shape->dims[i]);
}

static void add_difference(Writer *writer, json_object *parent, const Difference *difference)
{
    json_object *object = add(writer, parent, "difference", json_object_new_object());
    add_text(writer, object, "type", dtype_name(difference->type));
    add_shape(writer, object, "shape", &difference->shape);
    add_count(writer, object, "count", (uint64_t)difference->count);
    add_real(writer, object, "largest", difference->distance);
    json_object *first = add(writer, object, "first", json_object_new_array());
    for (int i = 0; i < difference->sample_count; i++) {
        const Sample *sample = &difference->samples[i];
        const Shape coordinates = shape_coordinates(&difference->shape, sample->offset);
        json_object *element = add(writer, first, NULL, json_object_new_object());
        add_shape(writer, element, "at", &coordinates);
        add_text(writer, element, "got", element_text(difference->type, sample->got).text);
        add_text(writer, element, "expected",
                 element_text(difference->type, sample->expected).text);
    }
}

static void add_deviation(Writer *writer, json_object *parent, const Deviation *deviation)
{
    json_object *object = add(writer, parent, "end_to_end", json_object_new_object());
    add_real(writer, object, "largest_absolute", deviation->absolute);
    add_real(writer, object, "largest_ulp", deviation->ulps);
    add_real(writer, object, "sqnr_db", deviation->sqnr);
}

static void add_features(Writer *writer, json_object *parent, const char *key, Features features)
{
    json_object *array = add(writer, parent, key, json_object_new_array());
    for (int i = 0; i < FEATURE_COUNT; i++)
        if (features >> i & 1)
            add_text(writer, array, NULL, FEATURE_NAMES[i]);
}

static void add_expectation(Writer *writer, json_object *parent, const Result *result)
{
    json_object *object = add(writer, parent, "baseline", json_object_new_object());
    add_text(writer, object, "verdict", verdict_name(result->expected.verdict));
    add_text(writer, object, "reason", result->expected.reason);
    add(writer, object, "changed", json_object_new_boolean(result_is_unexpected(result)));
}

static void add_notes(Writer *writer, json_object *parent, const SourceRemarks *remarks)
{
    json_object *array = add(writer, parent, "notes", json_object_new_array());
    for (size_t i = 0; i < remarks->notes.count; i++)
        add_text(writer, array, NULL, remarks->notes.items[i]);
}

static void add_drift(Writer *writer, json_object *parent, const DriftList *drift)
{
    json_object *array = add(writer, parent, "drift", json_object_new_array());
    for (size_t i = 0; i < drift->count; i++) {
        const LayerDrift *layer = &drift->items[i];
        json_object *object = add(writer, array, NULL, json_object_new_object());
        add_text(writer, object, "origin", layer->origin);
        add_count(writer, object, "codes", layer->codes);
        add_count(writer, object, "differing", layer->differing);
        add_real(writer, object, "share", drift_share(layer));
        add_count(writer, object, "largest_steps", (uint64_t)layer->largest);
    }
}

static void add_suspects(Writer *writer, json_object *parent, const Explanation *explanation)
{
    add_count(writer, parent, "suspect_count", explanation->suspect_count);
    json_object *array = add(writer, parent, "suspects", json_object_new_array());
    for (uint32_t i = 0; i < explanation->suspect_count && i < MAX_GROUP; i++) {
        const Suspect *suspect = &explanation->suspects[i];
        json_object *object = add(writer, array, NULL, json_object_new_object());
        add_text(writer, object, "op", suspect->op);
        add_text(writer, object, "type", suspect->type);
        add_text(writer, object, "output", suspect->output);
        add_text(writer, object, "origin", suspect->origin);
        if (suspect->line)
            add_count(writer, object, "line", suspect->line);
        add_count(writer, object, "depth", suspect->depth);
    }
}

static void add_causes(Writer *writer, json_object *parent, const Explanation *explanation)
{
    add_count(writer, parent, "cause_count", explanation->cause_count);
    json_object *array = add(writer, parent, "causes", json_object_new_array());
    for (uint32_t i = 0; i < explanation->cause_count && i < MAX_CAUSES; i++) {
        json_object *object = add(writer, array, NULL, json_object_new_object());
        add_text(writer, object, "name", explanation->causes[i].name);
        add_text(writer, object, "phrase", explanation->causes[i].phrase);
    }
}

static void add_charts(Writer *writer, json_object *parent, const Explanation *explanation)
{
    const HeatMap *heat = &explanation->heat;
    add_text(writer, parent, "heat_view", heat->is_image ? "image" : "matrix");
    json_object *rows = add(writer, parent, "heat_map", json_object_new_array());
    for (int row = 0; row < heat->rows; row++) {
        char digits[HEAT_COLUMNS + 1] = "";
        for (int column = 0; column < heat->columns; column++)
            digits[column] = (char)('0' + heat->cells[row][column]);
        add_text(writer, rows, NULL, digits);
    }
    json_object *bins = add(writer, parent, "ulps", json_object_new_array());
    for (int i = 0; i < ULP_BINS; i++)
        add_count(writer, bins, NULL, explanation->ulps[i]);
}

static void add_depths(Writer *writer, json_object *parent, const Explanation *explanation)
{
    json_object *array = add(writer, parent, "depths", json_object_new_array());
    for (uint32_t i = 0; i < explanation->depth_count; i++) {
        const DepthError *point = &explanation->depths[i];
        json_object *object = add(writer, array, NULL, json_object_new_object());
        add_count(writer, object, "depth", point->depth);
        add_text(writer, object, "op", point->op);
        add_real(writer, object, "share", (double)point->share);
        add_real(writer, object, "largest_ulp", (double)point->largest);
    }
}

static void add_explanation(Writer *writer, json_object *parent, const Explanation *explanation)
{
    json_object *object = add(writer, parent, "explanation", json_object_new_object());
    add_text(writer, object, "key", explanation->key);
    add_count(writer, object, "operators", explanation->operator_count);
    add_text(writer, object, "where", explanation->where);
    add_suspects(writer, object, explanation);
    add_text(writer, object, "tensor", explanation->tensor);
    add_text(writer, object, "pattern", explanation->pattern);
    add_text(writer, object, "working", explanation->working);
    add_causes(writer, object, explanation);
    if (explanation->heat.rows > 0)
        add_charts(writer, object, explanation);
    if (explanation->depth_count > 0)
        add_depths(writer, object, explanation);
}

static json_object *describe_result(Writer *writer, const Result *result)
{
    json_object *object = json_object_new_object();
    add_text(writer, object, "id", result->id);
    add_text(writer, object, "backend", result->backend);
    add_text(writer, object, "verdict", verdict_name(result->verdict));
    add_real(writer, object, "seconds", round(result->seconds * 1e6) / 1e6);
    if (result->is_error)
        add(writer, object, "error", json_object_new_boolean(true));
    add_text(writer, object, "message", result->message);
    if (result->difference)
        add_difference(writer, object, result->difference);
    if (result->deviation.is_measured)
        add_deviation(writer, object, &result->deviation);
    if (result->explanation)
        add_explanation(writer, object, result->explanation);
    add_text(writer, object, "stderr", result->printed);
    if (result->features)
        add_features(writer, object, "features", result->features);
    if (result->expected.reason)
        add_expectation(writer, object, result);
    add_text(writer, object, "reproduce", result->command);
    if (result->has_synthetic_weights)
        add(writer, object, "synthetic_weights", json_object_new_boolean(true));
    if (result->remarks.notes.count > 0)
        add_notes(writer, object, &result->remarks);
    if (result->remarks.drift.count > 0)
        add_drift(writer, object, &result->remarks.drift);
    return object;
}

static json_object *describe_outcomes(Writer *writer, const Tally *tally)
{
    json_object *object = json_object_new_object();
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        add_count(writer, object, outcome_name(outcome), tally->outcomes[outcome]);
    return object;
}

static void add_standings(Writer *writer, json_object *parent, Standings standings)
{
    static const char *const KEYS[STANDING_COUNT] = {
        [STANDING_CONFORMANT] = "conformant",   [STANDING_PASSING] = "passing",
        [STANDING_FAILING] = "failing",         [STANDING_NOT_TESTED] = "not_tested",
        [STANDING_NOT_CLAIMED] = "not_claimed",
    };
    json_object *object = add(writer, parent, "features", json_object_new_object());
    for (Standing standing = 0; standing < STANDING_COUNT; standing++)
        add_features(writer, object, KEYS[standing], standings.features[standing]);
}

static json_object *describe_backend(Writer *writer, const Report *report, const Backend *backend)
{
    const Tally tally = report_tally(report, backend->name);
    json_object *object = json_object_new_object();
    add_text(writer, object, "name", backend->name);
    add_text(writer, object, "unavailable", backend->obstacle);
    json_object *verdicts = add(writer, object, "verdicts", json_object_new_object());
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (tally.verdicts[verdict] > 0)
            add_count(writer, verdicts, verdict_name(verdict), tally.verdicts[verdict]);
    add_standings(writer, object, report_standings(report, backend));
    return object;
}

static void add_share(Writer *writer, json_object *parent, const char *key, Share share)
{
    json_object *object = add(writer, parent, key, json_object_new_object());
    add_count(writer, object, "covered", share.covered);
    add_count(writer, object, "total", share.total);
}

static json_object *describe_coverage(Writer *writer, const Coverage *coverage)
{
    const CoverageSummary summary = coverage_summarize(coverage);
    json_object *object = json_object_new_object();
    add_share(writer, object, "operators", summary.operators);
    add_share(writer, object, "signatures", summary.signatures);
    add_share(writer, object, "error_rules", summary.rules);
    return object;
}

static json_object *describe_baseline(Writer *writer, const Tally *tally)
{
    json_object *object = json_object_new_object();
    add_count(writer, object, "known_failures", tally->known);
    add_count(writer, object, "changed", tally->unexpected);
    return object;
}

/* As text, since many readers of JSON would round 64 bits. */
static void add_bits(Writer *writer, json_object *array, uint64_t bits)
{
    char text[17];
    snprintf(text, sizeof text, "%" PRIx64, bits);
    add_text(writer, array, NULL, text);
}

static json_object *describe_shard(Writer *writer, const Report *report)
{
    json_object *object = json_object_new_object();
    add_count(writer, object, "number", report->shard.number);
    add_count(writer, object, "count", report->shard.count);
    add_count(writer, object, "cases_in_all", report->identity.case_count);
    add_text(writer, object, "ids", report->identity.ids.text);
    add_text(writer, object, "sources", report->identity.sources.text);
    add_text(writer, object, "builds", report->identity.builds.text);
    add_text(writer, object, "settings", report->identity.settings);
    add(writer, object, "tests_ref", json_object_new_boolean(report->identity.tests_reference));

    const Coverage *coverage = &report->coverage;
    json_object *bits = add(writer, object, "covered", json_object_new_array());
    add_bits(writer, bits, coverage->versions);
    for (Op op = 0; op < OP_COUNT; op++) {
        add_bits(writer, bits, coverage->signatures[op]);
        for (size_t word = 0; word < COUNT_OF(coverage->rules[op]); word++)
            add_bits(writer, bits, coverage->rules[op][word]);
    }
    return object;
}

/* Writes `value` on one line after `prefix`, and releases it. */
static void emit(Writer *writer, const char *prefix, json_object *value)
{
    const int style = JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    errno = 0; /* json-c leaves out what it has no memory for, and gives no other sign */
    const char *text = value ? json_object_to_json_string_ext(value, style) : NULL;
    writer->failed |= errno == ENOMEM;
    if (text)
        fprintf(writer->stream, "%s%s", prefix, text);
    writer->failed |= !text;
    json_object_put(value);
}

bool report_write_json(FILE *stream, const Report *report, Error *error)
{
    Writer writer = {.stream = stream};
    fprintf(stream, "{\n  \"format_version\": %d,\n  \"tosacheck\": \"%s\",\n  \"complete\": %s,\n",
            REPORT_FORMAT_VERSION, TOSACHECK_VERSION, report->complete ? "true" : "false");
    fprintf(stream, "  \"filtered\": %s,\n", report->is_filtered ? "true" : "false");
    const Tally tally = report_tally(report, NULL);
    emit(&writer, "  \"summary\": ", describe_outcomes(&writer, &tally));
    if (report->has_baseline)
        emit(&writer, ",\n  \"baseline\": ", describe_baseline(&writer, &tally));
    if (report->shard.count > 0)
        emit(&writer, ",\n  \"shard\": ", describe_shard(&writer, report));
    emit(&writer, ",\n  \"coverage\": ", describe_coverage(&writer, &report->coverage));

    fputs(",\n  \"backends\": [", stream);
    for (size_t i = 0; i < report->backend_count; i++)
        emit(&writer, i ? ",\n    " : "\n    ",
             describe_backend(&writer, report, &report->backends[i]));
    fputs("\n  ],\n  \"cases\": [", stream);
    for (size_t i = 0; i < report->result_count; i++)
        emit(&writer, i ? ",\n    " : "\n    ", describe_result(&writer, &report->results[i]));
    fputs("\n  ]\n}\n", stream);
    return !writer.failed || FAIL(error, STATUS_LIMIT, "out of memory writing the JSON report");
}
