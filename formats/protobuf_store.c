#include "formats/protobuf_store.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* A member may be any LIST, so the compiler must not tell them apart by type. */
typedef struct __attribute__((may_alias)) {
    uint8_t *items;
    size_t count, capacity;
} AnyList;

/* An arena keeps every copy of a growing list. From this many items on, a list is on the heap
 * instead, after a header, where realloc moves it without leaving a copy. */
enum { LONG_LIST = 256 };

typedef struct {
    alignas(max_align_t) void **owner; /* in the arena, which frees what it points to */
} LongListHeader;

static const uint8_t KIND_SIZES[] = {
    [PROTO_BOOL] = sizeof(bool),      [PROTO_INT32] = sizeof(int32_t),
    [PROTO_INT64] = sizeof(int64_t),  [PROTO_UINT64] = sizeof(uint64_t),
    [PROTO_ENUM] = sizeof(int32_t),   [PROTO_FLOAT] = sizeof(float),
    [PROTO_DOUBLE] = sizeof(double),  [PROTO_STRING] = sizeof(char *),
    [PROTO_BYTES] = sizeof(Bytes),    [PROTO_COPIED_BYTES] = sizeof(Bytes),
    [PROTO_MESSAGE] = sizeof(void *),
};

static void free_long_list(void *owner)
{
    free(*(void **)owner);
}

static bool grow(Arena *arena, AnyList *list, size_t size, Error *error)
{
    if (list->count < LONG_LIST)
        return list_make_room(arena, &list->items, list->count, &list->capacity, size, error);

    const bool in_arena = list->count == LONG_LIST;
    void **owner = in_arena ? arena_allocate(arena, 1, sizeof *owner, error)
                            : ((LongListHeader *)list->items)[-1].owner;
    if (!owner || (in_arena && !arena_defer(arena, free_long_list, owner, error)))
        return false;
    const size_t capacity = 2 * list->count;
    LongListHeader *header = memory_resize(*owner, 1, sizeof *header + capacity * size, error);
    if (!header)
        return false;
    *owner = header;
    header->owner = owner;
    if (in_arena)
        memcpy(header + 1, list->items, list->count * size);
    list->items = (uint8_t *)(header + 1);
    list->capacity = capacity;
    return true;
}

static void write_bytes(uint8_t *place, ProtoKind kind, Bytes bytes)
{
    if (kind == PROTO_STRING)
        *(const char **)place = (const char *)bytes.data;
    else
        *(Bytes *)place = bytes;
}

static void make_absent(uint8_t *base, const ProtoField *field)
{
    if (field->has_flag)
        *(bool *)(base + field->flag_offset) = false;
    if (field->kind >= PROTO_STRING && field->kind <= PROTO_COPIED_BYTES)
        write_bytes(base + field->offset, field->kind, (Bytes){(const uint8_t *)"", 0});
    else
        memset(base + field->offset, 0, KIND_SIZES[field->kind]);
}

void proto_start(const ProtoTarget *target, uint32_t line)
{
    const ProtoMessage *message = target->message;
    memset(target->base, 0, message->size);
    if (message->has_line)
        *(uint32_t *)(target->base + message->line_offset) = line;
    for (size_t i = 0; i < message->field_count; i++)
        if (!message->fields[i].repeated)
            make_absent(target->base, &message->fields[i]);
}

static void clear_rivals(const ProtoTarget *target, const ProtoField *field)
{
    for (size_t i = 0; i < target->message->field_count; i++) {
        const ProtoField *other = &target->message->fields[i];
        if (other != field && other->oneof == field->oneof)
            make_absent(target->base, other);
    }
}

/* Where the field's next value goes. */
static inline uint8_t *next_place(const ProtoTarget *target, const ProtoField *field)
{
    if (field->oneof)
        clear_rivals(target, field);
    if (field->has_flag)
        *(bool *)(target->base + field->flag_offset) = true;
    if (!field->repeated)
        return target->base + field->offset;

    AnyList *list = (AnyList *)(target->base + field->offset);
    const size_t size =
        field->kind == PROTO_MESSAGE ? field->message->size : KIND_SIZES[field->kind];
    if (list->count == list->capacity && !grow(target->arena, list, size, target->error))
        return NULL;
    return list->items + size * list->count++;
}

bool proto_store_number(const ProtoTarget *target, const ProtoField *field, uint64_t bits)
{
    uint8_t *place = next_place(target, field);
    if (!place)
        return false;
    const uint32_t low = (uint32_t)bits;
    if (field->kind == PROTO_BOOL)
        *(bool *)place = bits != 0;
    else if (KIND_SIZES[field->kind] == sizeof low)
        memcpy(place, &low, sizeof low);
    else
        memcpy(place, &bits, sizeof bits);
    return true;
}

bool proto_store_bytes(const ProtoTarget *target, const ProtoField *field, Bytes bytes)
{
    if (field->kind == PROTO_STRING && memchr(bytes.data, 0, bytes.size))
        return FAIL(target->error, STATUS_BAD_INPUT, "the string has a zero byte after '%.60s'",
                    (const char *)bytes.data);
    uint8_t *place = next_place(target, field);
    if (place)
        write_bytes(place, field->kind, bytes);
    return place != NULL;
}

bool proto_store_message(const ProtoTarget *target, const ProtoField *field, uint32_t line,
                         ProtoTarget *inner)
{
    uint8_t *place = next_place(target, field);
    if (!place)
        return false;
    *inner = (ProtoTarget){target->arena, field->message, place, target->error};
    if (!field->repeated) {
        memcpy(&inner->base, place, sizeof inner->base);
        if (inner->base)
            return true;
        inner->base = arena_allocate(target->arena, 1, field->message->size, target->error);
        if (!inner->base)
            return false;
        memcpy(place, &inner->base, sizeof inner->base);
    }
    proto_start(inner, line);
    return true;
}

size_t proto_count(const ProtoTarget *target, const ProtoField *field)
{
    return ((const AnyList *)(target->base + field->offset))->count;
}
