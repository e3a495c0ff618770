#include "harness/explain/read.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool read_text(const Item *object, const char *key, char *text, size_t size, Error *error)
{
    const char *value = "";
    const bool ok = item_string(item_member(object, key), &value, error);
    snprintf(text, size, "%s", value);
    return ok;
}

#define READ_TEXT(object, key, array, error) read_text(object, key, array, sizeof(array), error)

static bool read_count(const Item *object, const char *key, uint32_t *count, Error *error)
{
    int64_t value = 0;
    const bool ok = item_integer(item_member(object, key), 0, UINT32_MAX, &value, error);
    *count = (uint32_t)value;
    return ok;
}

typedef bool ElementReader(const Item *item, size_t index, Explanation *explanation, Error *error);

static bool read_array(const Item *object, const char *key, size_t most, ElementReader *read,
                       Explanation *explanation, Error *error)
{
    const Item *array = item_member(object, key);
    if (!item_expect(array, ITEM_ARRAY, error))
        return false;
    if (item_count(array) > most)
        return FAIL_AT(array, error, "'%s' has more than %zu elements", key, most);
    for (size_t i = 0; i < item_count(array); i++) {
        const Item item = item_at(array, i);
        if (!read(&item, i, explanation, error))
            return false;
    }
    return true;
}

static bool read_suspect(const Item *item, size_t index, Explanation *explanation, Error *error)
{
    Suspect *suspect = &explanation->suspects[index];
    return READ_TEXT(item, "op", suspect->op, error) &&
           READ_TEXT(item, "type", suspect->type, error) &&
           READ_TEXT(item, "output", suspect->output, error) &&
           READ_TEXT(item, "origin", suspect->origin, error) &&
           read_count(item, "line", &suspect->line, error) &&
           read_count(item, "depth", &suspect->depth, error);
}

static bool read_cause(const Item *item, size_t index, Explanation *explanation, Error *error)
{
    Cause *cause = &explanation->causes[index];
    return READ_TEXT(item, "name", cause->name, error) &&
           READ_TEXT(item, "phrase", cause->phrase, error);
}

static bool read_heat_row(const Item *item, size_t index, Explanation *explanation, Error *error)
{
    HeatMap *heat = &explanation->heat;
    const char *digits = "";
    if (!item_string(item, &digits, error))
        return false;
    const size_t length = strspn(digits, "0123456789");
    if (digits[length] || length == 0 || length > HEAT_COLUMNS ||
        (index > 0 && length != heat->columns))
        return FAIL_AT(item, error, "the rows of a heat map are 1 to %d digits, and equally long",
                       HEAT_COLUMNS);
    heat->rows++;
    heat->columns = (uint8_t)length;
    for (size_t i = 0; i < length; i++)
        heat->cells[index][i] = (uint8_t)(digits[i] - '0');
    return true;
}

static bool read_heat_view(const Item *object, HeatMap *heat, Error *error)
{
    const char *view = "";
    const bool ok = item_string(item_member(object, "heat_view"), &view, error);
    heat->is_image = strcmp(view, "image") == 0;
    return ok;
}

static bool read_bin(const Item *item, size_t index, Explanation *explanation, Error *error)
{
    int64_t count = 0;
    const bool ok = item_integer(item, 0, INT64_MAX, &count, error);
    explanation->ulps[index] = (uint64_t)count;
    return ok;
}

static bool read_depth(const Item *item, size_t index, Explanation *explanation, Error *error)
{
    DepthError *point = &explanation->depths[index];
    double share = 0, largest = INFINITY; /* which is left out */
    if (!item_real(item_member(item, "share"), &share, error) ||
        !item_real(item_member(item, "largest_ulp"), &largest, error))
        return false;
    point->share = (float)fmin(fmax(share, 0), 1);
    point->largest = (float)fmax(largest, 0);
    explanation->depth_count++;
    return read_count(item, "depth", &point->depth, error) &&
           READ_TEXT(item, "op", point->op, error);
}

bool explanation_read(Arena *arena, const Item *object, const Explanation **result, Error *error)
{
    if (!object)
        return true;
    Explanation *read = arena_allocate(arena, 1, sizeof *read, error);
    *result = read;
    return read && item_required(object, "key", error) &&
           READ_TEXT(object, "key", read->key, error) &&
           read_count(object, "operators", &read->operator_count, error) &&
           READ_TEXT(object, "where", read->where, error) &&
           read_count(object, "suspect_count", &read->suspect_count, error) &&
           read_array(object, "suspects", MAX_GROUP, read_suspect, read, error) &&
           READ_TEXT(object, "tensor", read->tensor, error) &&
           READ_TEXT(object, "pattern", read->pattern, error) &&
           READ_TEXT(object, "working", read->working, error) &&
           read_count(object, "cause_count", &read->cause_count, error) &&
           read_array(object, "causes", MAX_CAUSES, read_cause, read, error) &&
           read_heat_view(object, &read->heat, error) &&
           read_array(object, "heat_map", HEAT_ROWS, read_heat_row, read, error) &&
           read_array(object, "ulps", ULP_BINS, read_bin, read, error) &&
           read_array(object, "depths", MAX_DEPTHS, read_depth, read, error);
}
