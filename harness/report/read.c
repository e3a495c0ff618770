/* Reads back what json.c writes. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/json5.h"
#include "harness/explain/read.h"
#include "harness/report/report.h"

typedef struct {
    Arena *arena;
    Error *error;
} Reader;

static bool read_text(Reader *reader, const Item *object, const char *key, const char **text)
{
    return item_string(item_member(object, key), text, reader->error);
}

static bool require_text(Reader *reader, const Item *object, const char *key, const char **text)
{
    return item_required(object, key, reader->error) && read_text(reader, object, key, text);
}

static bool read_real(Reader *reader, const Item *object, const char *key, double *value)
{
    *value = INFINITY; /* which is left out */
    return item_real(item_member(object, key), value, reader->error);
}

static bool require_count(Reader *reader, const Item *object, const char *key, int64_t min,
                          int64_t max, size_t *count)
{
    const Item *item = item_required(object, key, reader->error);
    int64_t value = 0;
    const bool ok = item && item_integer(item, min, max, &value, reader->error);
    *count = (size_t)value;
    return ok;
}

static const Item *require_array(Reader *reader, const Item *object, const char *key, size_t most)
{
    const Item *array = item_required(object, key, reader->error);
    if (!array || !item_expect(array, ITEM_ARRAY, reader->error))
        return NULL;
    if (array->count <= most)
        return array;
    item_error(array, reader->error, "'%s' has more than %zu elements", key, most);
    return NULL;
}

static bool read_features(Reader *reader, const Item *array, Features *features)
{
    const char *names[FEATURE_COUNT + 1] = {0};
    memcpy(names, FEATURE_NAMES, sizeof FEATURE_NAMES);
    if (!item_expect(array, ITEM_ARRAY, reader->error))
        return false;
    for (size_t i = 0; i < item_count(array); i++) {
        const Item name = item_at(array, i);
        int bit = 0;
        if (!item_choice(&name, names, &bit, reader->error))
            return false;
        *features |= (Features)1 << bit;
    }
    return true;
}

/* Differences */

static bool read_shape(Reader *reader, const Item *object, Shape *shape)
{
    const Item *array = require_array(reader, object, "shape", MAX_RANK);
    Dim size = 1;
    for (; array && (size_t)shape->rank < array->count; shape->rank++) {
        const Item item = item_at(array, (size_t)shape->rank);
        if (!item_integer(&item, 1, INT64_MAX / size, &shape->dims[shape->rank], reader->error))
            return false;
        size *= shape->dims[shape->rank];
    }
    return array != NULL;
}

static bool read_element(Reader *reader, const Item *sample, const char *key, Element *element)
{
    const char *text = "";
    if (!require_text(reader, sample, key, &text))
        return false;
    const char *bits = strchr(text, '(');
    element->value = strtod(text, NULL);
    element->bits = bits ? strtoull(bits + 1, NULL, 16) : (uint64_t)strtoll(text, NULL, 10);
    return true;
}

static bool read_sample(Reader *reader, const Item *item, const Shape *shape, Sample *sample)
{
    const Item *at = require_array(reader, item, "at", (size_t)shape->rank);
    for (size_t i = 0; i < item_count(at); i++) {
        const Item coordinate = item_at(at, i);
        int64_t value = 0;
        if (!item_integer(&coordinate, 0, shape->dims[i] - 1, &value, reader->error))
            return false;
        sample->offset = sample->offset * shape->dims[i] + value;
    }
    return at && read_element(reader, item, "got", &sample->got) &&
           read_element(reader, item, "expected", &sample->expected);
}

static bool read_type(Reader *reader, const Item *object, DType *type)
{
    const char *name = "";
    if (!require_text(reader, object, "type", &name))
        return false;
    for (*type = 0; *type < DTYPE_COUNT; (*type)++)
        if (strcmp(dtype_name(*type), name) == 0)
            return true;
    return FAIL_AT(object, reader->error, "unknown type '%s'", name);
}

static bool read_difference(Reader *reader, const Item *object, Result *result)
{
    if (!object)
        return true;
    Difference *difference = arena_allocate(reader->arena, 1, sizeof *difference, reader->error);
    const Item *first = difference ? require_array(reader, object, "first", MAX_SAMPLES) : NULL;
    size_t count;
    if (!first || !read_type(reader, object, &difference->type) ||
        !read_shape(reader, object, &difference->shape) ||
        !require_count(reader, object, "count", 0, INT64_MAX, &count) ||
        !read_real(reader, object, "largest", &difference->distance))
        return false;
    difference->count = (Dim)count;
    difference->sample_count = (int)first->count;
    result->difference = difference;
    for (size_t i = 0; i < first->count; i++) {
        const Item sample = item_at(first, i);
        if (!read_sample(reader, &sample, &difference->shape, &difference->samples[i]))
            return false;
    }
    return true;
}

/* Results and backends */

static bool read_deviation(Reader *reader, const Item *object, Deviation *deviation)
{
    deviation->is_measured = object != NULL;
    return read_real(reader, object, "largest_absolute", &deviation->absolute) &&
           read_real(reader, object, "largest_ulp", &deviation->ulps) &&
           read_real(reader, object, "sqnr_db", &deviation->sqnr);
}

static bool read_expectation(Reader *reader, const Item *object, Expectation *expected)
{
    return !object || (verdict_read(object, &expected->verdict, reader->error) &&
                       require_text(reader, object, "reason", &expected->reason));
}

static bool read_notes(Reader *reader, const Item *array, SourceRemarks *remarks)
{
    bool ok = item_expect(array, ITEM_ARRAY, reader->error);
    for (size_t i = 0; ok && i < item_count(array); i++) {
        const Item item = item_at(array, i);
        const char *note = "";
        ok = item_string(&item, &note, reader->error) &&
             LIST_PUSH(reader->arena, &remarks->notes, note, reader->error);
    }
    return ok;
}

static bool read_layer_drift(Reader *reader, const Item *item, DriftList *drift)
{
    LayerDrift layer = {0};
    const char *origin = "";
    size_t largest;
    if (!read_text(reader, item, "origin", &origin) ||
        !require_count(reader, item, "codes", 1, INT64_MAX, &layer.codes) ||
        !require_count(reader, item, "differing", 0, (int64_t)layer.codes, &layer.differing) ||
        !require_count(reader, item, "largest_steps", 0, INT32_MAX, &largest))
        return false;
    snprintf(layer.origin, sizeof layer.origin, "%s", origin);
    layer.largest = (int)largest;
    return LIST_PUSH(reader->arena, drift, layer, reader->error);
}

static bool read_drift(Reader *reader, const Item *array, DriftList *drift)
{
    bool ok = item_expect(array, ITEM_ARRAY, reader->error);
    for (size_t i = 0; ok && i < item_count(array); i++) {
        const Item item = item_at(array, i);
        ok = read_layer_drift(reader, &item, drift);
    }
    return ok;
}

static bool read_result(Reader *reader, const Item *item, const Report *report, Result *result)
{
    *result = (Result){.id = "", .backend = "", .message = "", .printed = ""};
    if (!require_text(reader, item, "id", &result->id) ||
        !require_text(reader, item, "backend", &result->backend) ||
        !verdict_read(item, &result->verdict, reader->error) ||
        !item_real(item_member(item, "seconds"), &result->seconds, reader->error) ||
        !item_bool(item_member(item, "error"), &result->is_error, reader->error) ||
        !read_text(reader, item, "message", &result->message) ||
        !read_text(reader, item, "stderr", &result->printed) ||
        !read_text(reader, item, "reproduce", &result->command) ||
        !read_features(reader, item_member(item, "features"), &result->features) ||
        !read_difference(reader, item_member(item, "difference"), result) ||
        !explanation_read(reader->arena, item_member(item, "explanation"), &result->explanation,
                          reader->error) ||
        !read_deviation(reader, item_member(item, "end_to_end"), &result->deviation) ||
        !item_bool(item_member(item, "synthetic_weights"), &result->has_synthetic_weights,
                   reader->error) ||
        !read_notes(reader, item_member(item, "notes"), &result->remarks) ||
        !read_drift(reader, item_member(item, "drift"), &result->remarks.drift) ||
        !read_expectation(reader, item_member(item, "baseline"), &result->expected))
        return false;
    for (size_t i = 0; i < report->backend_count; i++)
        if (strcmp(report->backends[i].name, result->backend) == 0)
            return true;
    return FAIL_AT(item, reader->error, "'%s' is not among the backends", result->backend);
}

static bool read_results(Reader *reader, const Item *root, Report *report)
{
    const Item *array = require_array(reader, root, "cases", SIZE_MAX);
    report->results =
        array ? arena_allocate(reader->arena, array->count + 1, sizeof(Result), reader->error)
              : NULL;
    for (; report->results && report->result_count < array->count; report->result_count++) {
        const Item item = item_at(array, report->result_count);
        if (!read_result(reader, &item, report, &report->results[report->result_count]))
            return false;
    }
    return report->results != NULL;
}

static bool read_backends(Reader *reader, const Item *root, Report *report)
{
    const Item *array = require_array(reader, root, "backends", SIZE_MAX);
    if (!array || (array->count == 0 && !FAIL_AT(array, reader->error, "'backends' is empty")))
        return false;
    Backend *backends = arena_allocate(reader->arena, array->count, sizeof(Backend), reader->error);
    for (size_t i = 0; backends && i < array->count; i++) {
        const Item item = item_at(array, i);
        Features unclaimed = 0;
        if (!require_text(reader, &item, "name", &backends[i].name) ||
            !read_text(reader, &item, "unavailable", &backends[i].obstacle) ||
            !read_features(reader, item_member(item_member(&item, "features"), "not_claimed"),
                           &unclaimed))
            return false;
        backends[i].features = ALL_FEATURES & ~unclaimed;
    }
    report->backends = backends;
    report->backend_count = array->count;
    return backends != NULL;
}

/* Shards */

static bool read_bits(Reader *reader, const Item *array, size_t *next, uint64_t *bits)
{
    if (*next == array->count)
        return FAIL_AT(array, reader->error, "'covered' is too short");
    const Item item = item_at(array, (*next)++);
    const char *text = "";
    if (!item_string(&item, &text, reader->error))
        return false;
    char *end;
    *bits = strtoull(text, &end, 16);
    return (*text && !*end) || FAIL_AT(&item, reader->error, "'%s' is not hexadecimal", text);
}

static bool read_coverage(Reader *reader, const Item *shard, Coverage *coverage)
{
    const Item *array = require_array(reader, shard, "covered", SIZE_MAX);
    size_t next = 0;
    uint64_t versions = 0;
    bool ok = array && read_bits(reader, array, &next, &versions);
    coverage->versions = (uint8_t)versions;
    for (Op op = 0; ok && op < OP_COUNT; op++) {
        ok = read_bits(reader, array, &next, &coverage->signatures[op]);
        for (size_t word = 0; ok && word < COUNT_OF(coverage->rules[op]); word++)
            ok = read_bits(reader, array, &next, &coverage->rules[op][word]);
    }
    return ok;
}

static bool read_digest(Reader *reader, const Item *object, const char *key, Digest *digest)
{
    const char *text = "";
    const bool ok = read_text(reader, object, key, &text);
    snprintf(digest->text, sizeof digest->text, "%s", text);
    return ok;
}

static bool read_shard(Reader *reader, const Item *shard, Report *report)
{
    RunIdentity *identity = &report->identity;
    identity->settings = "";
    return !shard ||
           (require_count(reader, shard, "count", 1, UINT32_MAX, &report->shard.count) &&
            require_count(reader, shard, "number", 1, (int64_t)report->shard.count,
                          &report->shard.number) &&
            require_count(reader, shard, "cases_in_all", 0, INT64_MAX, &identity->case_count) &&
            read_digest(reader, shard, "ids", &identity->ids) &&
            read_digest(reader, shard, "sources", &identity->sources) &&
            read_digest(reader, shard, "builds", &identity->builds) &&
            read_text(reader, shard, "settings", &identity->settings) &&
            item_bool(item_member(shard, "tests_ref"), &identity->tests_reference, reader->error) &&
            read_coverage(reader, shard, &report->coverage));
}

bool report_read_json(Arena *arena, const char *path, Report *report, Error *error)
{
    Reader reader = {arena, error};
    const Item *root = json5_read_file(arena, path, error);
    if (!root)
        return false;
    if (!item_member(root, "tosacheck"))
        return FAIL(error, STATUS_BAD_INPUT, "%s: is not a JSON report of tosacheck", path);
    *report = (Report){.has_baseline = item_member(root, "baseline") != NULL};
    size_t version;
    return require_count(&reader, root, "format_version", REPORT_FORMAT_VERSION,
                         REPORT_FORMAT_VERSION, &version) &&
           require_text(&reader, root, "tosacheck", &report->written_by) &&
           item_bool(item_member(root, "complete"), &report->complete, error) &&
           item_bool(item_member(root, "filtered"), &report->is_filtered, error) &&
           read_shard(&reader, item_member(root, "shard"), report) &&
           read_backends(&reader, root, report) && read_results(&reader, root, report);
}
