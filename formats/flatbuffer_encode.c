/* Offsets point forward, so each table is written first and then what it refers to. */
#include <string.h>

#include "formats/flatbuffer.h"

enum { DATA_ALIGNMENT = 8 };

typedef struct {
    Buffer *file;
    Version version;
    Error *error;
} Encoder;

/* A field that a table has, and where its value goes. */
typedef struct {
    const Field *field;
    const Item *item;
    const Table *table;
    size_t offset;
} Slot;

static bool encode_table(Encoder *encoder, const Item *object, const Table *table, size_t referrer);

/* Appends `size` zeros at `at`, which is chosen so that `at + header` is aligned. */
static bool reserve(Encoder *encoder, size_t size, size_t header, size_t alignment, size_t *at)
{
    Buffer *file = encoder->file;
    const size_t padding = (alignment - (file->size + header) % alignment) % alignment;
    *at = file->size + padding;
    if (*at + size > INT32_MAX)
        return FAIL(encoder->error, STATUS_LIMIT, "a flatbuffer cannot be larger than 2 GiB");
    if (!buffer_reserve(file, padding + size, encoder->error))
        return false;
    memset(file->data + file->size, 0, padding + size);
    file->size += padding + size;
    return true;
}

static void store(Encoder *encoder, size_t at, size_t size, uint64_t value)
{
    memcpy(encoder->file->data + at, &value, size);
}

/* Room for `size` bytes of elements at `at`, after their count. `referrer` gets the offset. */
static bool open_vector(Encoder *encoder, size_t referrer, size_t count, size_t size, size_t *at)
{
    if (!reserve(encoder, 4 + size, 4, DATA_ALIGNMENT, at))
        return false;
    store(encoder, referrer, 4, *at - referrer);
    store(encoder, *at, 4, count);
    *at += 4;
    return true;
}

static bool encode_bytes(Encoder *encoder, const void *bytes, size_t count, size_t terminator,
                         size_t referrer)
{
    size_t at;
    if (!open_vector(encoder, referrer, count, count + terminator, &at))
        return false;
    if (count > 0)
        memcpy(encoder->file->data + at, bytes, count);
    return true;
}

static bool encode_element(Encoder *encoder, const Item *item, const Slot *slot, size_t at)
{
    const Field *field = slot->field;
    if (field->type == FIELD_STRING)
        return encode_bytes(encoder, item->string, item->count, 1, at);
    if (slot->table)
        return encode_table(encoder, item, slot->table, at);
    const int64_t value = field->type == FIELD_BOOL ? item->boolean
                          : field->choices          ? checked_enum(item, field->choices)
                                                    : checked_integer(item);
    store(encoder, at, FIELD_TYPES[field->type].size, (uint64_t)value);
    return true;
}

static bool encode_vector(Encoder *encoder, const Slot *slot, size_t referrer)
{
    const Item *array = slot->item;
    if (array->is_packed && slot->field->type == FIELD_BYTE)
        return encode_bytes(encoder, array->packed->data, array->count, 0, referrer);
    const size_t width = FIELD_TYPES[slot->field->type].size;
    size_t at;
    bool ok = open_vector(encoder, referrer, array->count, array->count * width, &at);
    for (size_t i = 0; ok && i < array->count; i++) {
        const Item element = item_at(array, i);
        ok = encode_element(encoder, &element, slot, at + i * width);
    }
    return ok;
}

/* Returns how many slots the table needs, and sets `size` to that of its body. */
static size_t lay_out(const Item *object, const Table *table, Version version, Slot *slots,
                      size_t *size)
{
    size_t count = 0, used = 0;
    uint32_t choice = 0;
    *size = 4;
    for (const Field *field = field_from(table->fields, version);
         field && field->type != FIELD_TEXT_ONLY; field = field_from(field + 1, version)) {
        Slot *slot = &slots[count++];
        *slot = (Slot){field, item_member(object, field->name), field->table, 0};
        if (field->type == FIELD_UNION)
            slot->table += choice;
        choice = field->choices ? checked_enum(slot->item, field->choices) : 0;
        if (slot->item) {
            const size_t width = field->is_vector ? 4 : FIELD_TYPES[field->type].size;
            slot->offset = (*size + width - 1) / width * width;
            *size = slot->offset + width;
            used = count;
        }
    }
    return used;
}

static bool encode_table(Encoder *encoder, const Item *object, const Table *table, size_t referrer)
{
    Slot slots[MAX_FIELDS];
    size_t size, vtable;
    const size_t count = lay_out(object, table, encoder->version, slots, &size);
    const size_t vtable_size = 4 + 2 * count;
    if (!reserve(encoder, vtable_size + size, vtable_size, DATA_ALIGNMENT, &vtable))
        return false;
    const size_t start = vtable + vtable_size;
    store(encoder, referrer, 4, start - referrer);
    store(encoder, vtable, 2, vtable_size);
    store(encoder, vtable + 2, 2, size);
    store(encoder, start, 4, vtable_size);

    for (size_t i = 0; i < count; i++) {
        const Slot *slot = &slots[i];
        const size_t at = start + slot->offset;
        store(encoder, vtable + 4 + 2 * i, 2, slot->offset);
        if (slot->item && !(slot->field->is_vector ? encode_vector(encoder, slot, at)
                                                   : encode_element(encoder, slot->item, slot, at)))
            return false;
    }
    return true;
}

bool flatbuffer_encode(const Item *document, const Table *root, Version version,
                       const char identifier[4], Buffer *file, Error *error)
{
    Encoder encoder = {file, version, error};
    size_t header;
    if (!reserve(&encoder, 8, 0, 1, &header))
        return false;
    memcpy(file->data + header + 4, identifier, 4);
    return encode_table(&encoder, document, root, header);
}
