#include "formats/document.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/suggest.h"

static const char *const KIND_NAMES[] = {
    [ITEM_NULL] = "null",        [ITEM_BOOL] = "true or false", [ITEM_INTEGER] = "an integer",
    [ITEM_REAL] = "a number",    [ITEM_STRING] = "a string",    [ITEM_ARRAY] = "an array",
    [ITEM_OBJECT] = "an object",
};

typedef struct {
    char text[400];
} Phrase;

Item item_at(const Item *container, size_t index)
{
    if (!container->is_packed)
        return container->items[index];
    Item element = *container;
    element.kind = ITEM_INTEGER;
    element.is_packed = false;
    element.is_element = true;
    element.count = 0;
    element.integer = container->packed->data[index];
    return element;
}

const Item *item_member(const Item *object, const char *key)
{
    for (size_t i = 0; object && object->kind == ITEM_OBJECT && i < object->count; i++)
        if (strcmp(object->items[i].key, key) == 0)
            return &object->items[i];
    return NULL;
}

void item_locate(const Item *item, Error *error)
{
    if (item->line)
        error_locate(error, "%s%s%" PRIu32 ":%" PRIu32, item->source ? item->source : "line ",
                     item->source ? ":" : "", item->line, item->column);
    else if (item->source)
        error_locate(error, "%s", item->source);
}

void item_error(const Item *item, Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_set_list(error, STATUS_BAD_INPUT, format, arguments);
    va_end(arguments);
    item_locate(item, error);
}

static Phrase name_of(const Item *item)
{
    Phrase name = {"the document"};
    if (item->key)
        snprintf(name.text, sizeof name.text, "%s'%.100s'",
                 item->is_element ? "an element of " : "", item->key);
    else if (item->is_element)
        name = (Phrase){"an element"};
    return name;
}

static Phrase value_of(const Item *item)
{
    Phrase value;
    char *text = value.text;
    switch (item->kind) {
    case ITEM_BOOL: snprintf(text, sizeof value, "%s", item->boolean ? "true" : "false"); break;
    case ITEM_INTEGER: snprintf(text, sizeof value, "%" PRId64, item->integer); break;
    case ITEM_REAL: snprintf(text, sizeof value, "%.15g", item->real); break;
    case ITEM_STRING: snprintf(text, sizeof value, "\"%.100s\"", item->string); break;
    default: snprintf(text, sizeof value, "%s", KIND_NAMES[item->kind]);
    }
    return value;
}

void item_mismatch(const Item *item, const char *wanted, Error *error)
{
    item_error(item, error, "%s must be %s, not %s", name_of(item).text, wanted,
               value_of(item).text);
}

static bool refuse(const Item *item, const char *wanted, Error *error)
{
    item_mismatch(item, wanted, error);
    return false;
}

static Phrase list_of(const char *opening, const char *const *names)
{
    Phrase list;
    size_t used = (size_t)snprintf(list.text, sizeof list, "%s", opening);
    for (size_t i = 0; names[i] && used < sizeof list; i++)
        used +=
            (size_t)snprintf(list.text + used, sizeof list - used, "%s%s", i ? ", " : "", names[i]);
    return list;
}

static int index_of(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}

const Item *item_required(const Item *object, const char *key, Error *error)
{
    const Item *member = item_member(object, key);
    if (!member && item_expect(object, ITEM_OBJECT, error))
        item_error(object, error, "%s has no '%s'", name_of(object).text, key);
    return member;
}

bool item_expect(const Item *item, ItemKind kind, Error *error)
{
    return !item || item->kind == kind || refuse(item, KIND_NAMES[kind], error);
}

bool item_expect_keys(const Item *item, const char *const *keys, Error *error)
{
    if (!item_expect(item, ITEM_OBJECT, error))
        return false;
    for (size_t i = 0; i < item_count(item); i++) {
        const Item *member = &item->items[i];
        if (index_of(keys, member->key) >= 0)
            continue;
        Suggestion suggestion = {.word = member->key};
        for (const char *const *key = keys; *key; key++)
            suggestion_consider(&suggestion, *key);
        if (suggestion.text[0])
            return FAIL_AT(member, error, "unknown key '%.100s' in %s%s", member->key,
                           name_of(item).text, suggestion.text);
        return FAIL_AT(member, error, "unknown key '%.100s' in %s, which takes %s", member->key,
                       name_of(item).text, keys[0] ? list_of("", keys).text : "none");
    }
    return true;
}

bool item_bool(const Item *item, bool *value, Error *error)
{
    if (!item_expect(item, ITEM_BOOL, error))
        return false;
    if (item)
        *value = item->boolean;
    return true;
}

bool item_integer(const Item *item, int64_t min, int64_t max, int64_t *value, Error *error)
{
    if (!item)
        return true;
    /* From 2^53 on, a real may have been rounded when it was read. */
    const bool is_whole =
        item->kind == ITEM_REAL && fabs(item->real) < 0x1p53 && item->real == trunc(item->real);
    if (item->kind == ITEM_INTEGER || is_whole) {
        const int64_t number = is_whole ? (int64_t)item->real : item->integer;
        if (min <= number && number <= max) {
            *value = number;
            return true;
        }
    }
    char wanted[80];
    snprintf(wanted, sizeof wanted, "an integer from %" PRId64 " to %" PRId64, min, max);
    return refuse(item, wanted, error);
}

bool item_real(const Item *item, double *value, Error *error)
{
    if (!item)
        return true;
    if (item->kind != ITEM_INTEGER && !item_expect(item, ITEM_REAL, error))
        return false;
    *value = item->kind == ITEM_INTEGER ? (double)item->integer : item->real;
    return true;
}

bool item_string(const Item *item, const char **value, Error *error)
{
    if (!item)
        return true;
    if (!item_expect(item, ITEM_STRING, error))
        return false;
    if (strlen(item->string) != item->count)
        return FAIL_AT(item, error, "%s holds a NUL character", name_of(item).text);
    *value = item->string;
    return true;
}

bool item_choice(const Item *item, const char *const *choices, int *value, Error *error)
{
    if (!item)
        return true;
    const bool is_name = item->kind == ITEM_STRING && strlen(item->string) == item->count;
    const int index = is_name ? index_of(choices, item->string) : -1;
    if (index < 0)
        return refuse(item, list_of("one of ", choices).text, error);
    *value = index;
    return true;
}
