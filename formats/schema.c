#include "formats/schema.h"

#include <inttypes.h>
#include <string.h>

#include "base/suggest.h"

const FieldTypeInfo FIELD_TYPES[] = {
    [FIELD_BOOL] = {1, 0, 1},
    [FIELD_BYTE] = {1, 0, UINT8_MAX},
    [FIELD_INT16] = {2, INT16_MIN, INT16_MAX},
    [FIELD_INT32] = {4, INT32_MIN, INT32_MAX},
    [FIELD_UINT32] = {4, 0, UINT32_MAX},
    [FIELD_UINT64] = {8, 0, INT64_MAX},
    [FIELD_STRING] = {.size = 4},
    [FIELD_TABLE] = {.size = 4},
    [FIELD_UNION] = {.size = 4},
    [FIELD_TEXT_ONLY] = {.size = 0},
};

const Field *field_from(const Field *field, Version version)
{
    for (; field && field->name; field++)
        if (!field->versions || field->versions & 1U << version)
            return field;
    return NULL;
}

const Field *table_field(const Table *table, Version version, const char *name)
{
    const Field *field = field_from(table->fields, version);
    while (field && strcmp(field->name, name) != 0)
        field = field_from(field + 1, version);
    return field;
}

/* -1 if there is none of that name. */
static int64_t enum_named(const Enum *choices, const char *name)
{
    for (uint32_t number = 0; choices->name(number); number++)
        if (strcmp(choices->name(number), name) == 0)
            return number;
    return -1;
}

/* Bad input rather than unsupported, or `test` would skip a case over a misspelling. */
static bool refuse_name(const Item *item, const Enum *choices, Version version, Error *error)
{
    Suggestion suggestion = {.word = item->string};
    for (uint32_t number = 0; choices->name(number); number++)
        suggestion_consider(&suggestion, choices->name(number));
    return FAIL_AT(item, error, "%s '%.100s' is not part of TOSA %s%s", choices->noun, item->string,
                   VERSION_NAMES[version], suggestion.text);
}

static bool check_enum(const Item *item, const Field *field, Version version, Error *error)
{
    const Enum *choices = field->choices;
    const char *name = NULL;
    int64_t number = -1;
    if (item->kind == ITEM_STRING) {
        if (!item_string(item, &name, error))
            return false;
        number = enum_named(choices, name);
        if (number < 0)
            return refuse_name(item, choices, version, error);
    } else {
        if (!item_integer(item, 0, FIELD_TYPES[field->type].max, &number, error))
            return false;
        name = choices->name((uint32_t)number);
    }

    if (!name)
        error_set(error, STATUS_UNSUPPORTED, "%s number %" PRId64 " is not part of TOSA %s",
                  choices->noun, number, VERSION_NAMES[version]);
    else if (choices->first_unsupported && number >= choices->first_unsupported)
        error_set(error, STATUS_UNSUPPORTED, "%s %.100s is not part of TOSA %s", choices->noun,
                  name, VERSION_NAMES[version]);
    else
        return true;
    item_locate(item, error);
    return false;
}

static bool check_element(const Item *item, const Field *field, Version version, Error *error)
{
    const FieldTypeInfo *type = &FIELD_TYPES[field->type];
    switch (field->type) {
    case FIELD_BOOL: return item_expect(item, ITEM_BOOL, error);
    case FIELD_STRING: return item_string(item, &(const char *){NULL}, error);
    case FIELD_TABLE: return schema_check(item, field->table, version, error);
    case FIELD_UNION: return item_expect(item, ITEM_OBJECT, error);
    case FIELD_TEXT_ONLY: return item_expect(item, ITEM_ARRAY, error);
    default:
        return field->choices ? check_enum(item, field, version, error)
                              : item_integer(item, type->min, type->max, &(int64_t){0}, error);
    }
}

static bool check_field(const Item *item, const Field *field, Version version, Error *error)
{
    if (!field->is_vector)
        return check_element(item, field, version, error);
    if (!item_expect(item, ITEM_ARRAY, error))
        return false;
    if (item->is_packed && field->type == FIELD_BYTE)
        return true;
    for (size_t i = 0; i < item->count; i++) {
        const Item element = item_at(item, i);
        if (!check_element(&element, field, version, error))
            return false;
    }
    return true;
}

bool schema_check(const Item *object, const Table *table, Version version, Error *error)
{
    const char *keys[MAX_FIELDS + 1] = {0};
    size_t count = 0;
    for (const Field *field = field_from(table->fields, version); field && count < MAX_FIELDS;
         field = field_from(field + 1, version)) {
        keys[count++] = field->name;
        const Item *member = item_member(object, field->name);
        if (member && !check_field(member, field, version, error))
            return false;
    }
    return item_expect_keys(object, keys, error);
}

int64_t checked_integer(const Item *item)
{
    return !item ? 0 : item->kind == ITEM_REAL ? (int64_t)item->real : item->integer;
}

bool checked_flag(const Item *item)
{
    return item && item->boolean;
}

const char *checked_string(const Item *item)
{
    return item ? item->string : "";
}

uint32_t checked_enum(const Item *item, const Enum *choices)
{
    const bool is_name = item && item->kind == ITEM_STRING;
    return (uint32_t)(is_name ? enum_named(choices, item->string) : checked_integer(item));
}

bool checked_bytes(const Item *item, Arena *arena, Bytes *bytes, Error *error)
{
    if (item && item->is_packed) {
        *bytes = (Bytes){item->packed->data, item->count};
        return true;
    }
    const size_t count = item_count(item);
    uint8_t *data = arena_allocate(arena, count, 1, error);
    for (size_t i = 0; data && i < count; i++)
        data[i] = (uint8_t)checked_integer(&item->items[i]);
    *bytes = (Bytes){data, count};
    return data;
}
