/* No table of a schema contains itself, so the schema bounds the depth of the recursion. */
#include <string.h>

#include "formats/flatbuffer.h"

/* An item takes at least a byte of the file, and this much text or data counts as one more. So
 * only parts that are shared again and again can cost more than the file has bytes. */
enum { BYTES_PER_COST = 16, SPARE_COST = 4096 };

typedef struct {
    Arena *arena;
    Error *error;
    Bytes file;
    Version version;
    size_t budget;
} Decoder;

/* Where the parts of a table are. */
typedef struct {
    size_t start, slots, slot_count;
} TableView;

static bool decode_table(Decoder *decoder, size_t at, const Table *table, bool is_strict,
                         Item *item);

static bool check_span(const Decoder *decoder, size_t at, size_t size, const Item *item)
{
    return (at <= decoder->file.size && size <= decoder->file.size - at) ||
           FAIL_AT(item, decoder->error,
                   "the file is damaged or cut short: '%s' reaches outside its %zu bytes",
                   item->key ? item->key : "the root", decoder->file.size);
}

static bool load(const Decoder *decoder, size_t at, size_t size, const Item *item, size_t *value)
{
    if (!check_span(decoder, at, size, item))
        return false;
    *value = 0;
    memcpy(value, decoder->file.data + at, size);
    return true;
}

/* Moves `at` from an offset to what it points to. */
static bool follow(const Decoder *decoder, size_t *at, const Item *item)
{
    size_t offset;
    if (!load(decoder, *at, 4, item, &offset))
        return false;
    *at += offset;
    return true;
}

static bool spend(Decoder *decoder, size_t cost, const Item *item)
{
    if (cost <= decoder->budget) {
        decoder->budget -= cost;
        return true;
    }
    error_set(decoder->error, STATUS_LIMIT,
              "parts of the file are shared so often that it expands far past its size");
    item_locate(item, decoder->error);
    return false;
}

/* Sets the item's count, and moves `at` from the offset of a vector to its elements. */
static bool open_vector(const Decoder *decoder, size_t *at, size_t width, Item *item)
{
    if (!follow(decoder, at, item) || !load(decoder, *at, 4, item, &item->count))
        return false;
    *at += 4;
    return check_span(decoder, *at, item->count * width, item);
}

static bool decode_string(Decoder *decoder, size_t at, Item *item)
{
    size_t terminator;
    if (!open_vector(decoder, &at, 1, item) ||
        !load(decoder, at + item->count, 1, item, &terminator))
        return false;
    if (terminator != 0)
        return FAIL_AT(item, decoder->error, "the file is damaged: '%s' does not end", item->key);
    item->kind = ITEM_STRING;
    item->string = (const char *)decoder->file.data + at;
    return spend(decoder, item->count / BYTES_PER_COST, item);
}

static bool decode_element(Decoder *decoder, size_t at, const Field *field, Item *item)
{
    if (field->type == FIELD_STRING)
        return decode_string(decoder, at, item);
    if (field->type == FIELD_TABLE)
        return follow(decoder, &at, item) && decode_table(decoder, at, field->table, false, item);

    const FieldTypeInfo *type = &FIELD_TYPES[field->type];
    size_t bits;
    if (!load(decoder, at, type->size, item, &bits))
        return false;
    if (field->type == FIELD_BOOL) {
        item->kind = ITEM_BOOL;
        item->boolean = bits != 0;
    } else {
        item->kind = ITEM_INTEGER;
        item->integer = (int64_t)bits + (bits > (size_t)type->max ? 2 * type->min : 0);
    }
    return true;
}

static bool decode_vector(Decoder *decoder, size_t at, const Field *field, Item *item)
{
    const size_t width = FIELD_TYPES[field->type].size;
    if (!open_vector(decoder, &at, width, item))
        return false;
    item->kind = ITEM_ARRAY;
    if (field->type == FIELD_BYTE) {
        const PackedBytes bytes = {.data = decoder->file.data + at};
        item->is_packed = true;
        item->packed = arena_copy(decoder->arena, &bytes, 1, sizeof bytes, decoder->error);
        return item->packed && spend(decoder, item->count / BYTES_PER_COST, item);
    }
    if (!spend(decoder, item->count, item))
        return false;
    Item *elements = arena_allocate(decoder->arena, item->count, sizeof *elements, decoder->error);
    item->items = elements;
    for (size_t i = 0; elements && i < item->count; i++) {
        elements[i] = (Item){.is_element = true, .source = item->source, .key = item->key};
        if (!decode_element(decoder, at + i * width, field, &elements[i]))
            return false;
    }
    return elements;
}

static bool open_table(const Decoder *decoder, size_t at, const Item *item, TableView *view)
{
    size_t distance, size;
    if (!load(decoder, at, 4, item, &distance))
        return false;
    const size_t vtable = at - (size_t)(int32_t)distance;
    if (!load(decoder, vtable, 2, item, &size) || !check_span(decoder, vtable, size, item))
        return false;
    *view = (TableView){.start = at, .slots = vtable + 4, .slot_count = size / 2 - 2};
    return size >= 4 ||
           FAIL_AT(item, decoder->error, "the file is damaged: a table has no list of fields");
}

/* 0 for a field that is left out. */
static size_t field_position(const Decoder *decoder, const TableView *view, size_t slot)
{
    uint16_t offset = 0;
    if (slot < view->slot_count)
        memcpy(&offset, decoder->file.data + view->slots + 2 * slot, sizeof offset);
    return offset ? view->start + offset : 0;
}

/* A field that a later schema adds to an attribute table would change what the operator does. */
static bool check_no_more_fields(Decoder *decoder, const TableView *view, size_t slot,
                                 const Table *table, const Item *item)
{
    for (; slot < view->slot_count; slot++) {
        if (!spend(decoder, 1, item))
            return false;
        if (field_position(decoder, view, slot)) {
            error_set(decoder->error, STATUS_UNSUPPORTED, "%s has a field that TOSA %s lacks",
                      table->name, VERSION_NAMES[decoder->version]);
            item_locate(item, decoder->error);
            return false;
        }
    }
    return true;
}

static bool decode_field(Decoder *decoder, size_t at, const Field *field, uint32_t choice,
                         Item *item)
{
    if (field->type == FIELD_UNION)
        return follow(decoder, &at, item) &&
               decode_table(decoder, at, &field->table[choice], true, item);
    return field->is_vector ? decode_vector(decoder, at, field, item)
                            : decode_element(decoder, at, field, item);
}

static bool decode_table(Decoder *decoder, size_t at, const Table *table, bool is_strict,
                         Item *item)
{
    TableView view;
    if (!open_table(decoder, at, item, &view))
        return false;
    Item members[MAX_FIELDS];
    size_t count = 0, slot = 0;
    uint32_t choice = 0; /* of the field before, if it made a known one */
    for (const Field *field = field_from(table->fields, decoder->version);
         field && field->type != FIELD_TEXT_ONLY; field = field_from(field + 1, decoder->version)) {
        const size_t position = field_position(decoder, &view, slot++);
        if (position == 0 || (field->type == FIELD_UNION && choice == 0)) {
            choice = 0;
            continue;
        }
        Item *member = &members[count++];
        *member = (Item){.source = item->source, .key = field->name};
        if (!decode_field(decoder, position, field, choice, member))
            return false;
        const bool is_known = field->choices && field->choices->name((uint32_t)member->integer);
        choice = is_known ? (uint32_t)member->integer : 0;
    }
    item->kind = ITEM_OBJECT;
    item->count = count;
    item->items = arena_copy(decoder->arena, members, count, sizeof *members, decoder->error);
    return item->items && spend(decoder, count, item) &&
           (!is_strict || check_no_more_fields(decoder, &view, slot, table, item));
}

const Item *flatbuffer_decode(Arena *arena, Bytes file, const char *source, const Table *root,
                              Version version, Error *error)
{
    Decoder decoder = {arena, error, file, version, .budget = file.size + SPARE_COST};
    Item *item = arena_copy(arena, &(Item){.source = source}, 1, sizeof *item, error);
    const Field field = {.type = FIELD_TABLE, .table = root};
    return item && decode_element(&decoder, 0, &field, item) ? item : NULL;
}
