/* The binary form of a protocol buffer. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/limits.h"
#include "formats/protobuf_store.h"

enum { LONGEST_VARINT = 10, LAST_FIELD_NUMBER = (1 << 29) - 1, STEPS_SHOWN = 8 };

static const char *const WIRE_NAMES[] = {
    [WIRE_VARINT] = "a varint",
    [WIRE_FIXED64] = "a 64-bit value",
    [WIRE_SIZED] = "a string or message",
    [WIRE_GROUP_START] = "a group",
    [WIRE_GROUP_END] = "the end of a group",
    [WIRE_FIXED32] = "a 32-bit value",
};

typedef struct {
    uint32_t number; /* 0 while the tag is being read */
    WireType type;
    const ProtoField *field; /* NULL if it is unknown */
    size_t index;            /* in a repeated message */
} Step;

/* After a failure, `depth`, `path` and `tag` still tell the place. */
typedef struct {
    const uint8_t *tag, *end; /* the last tag, and the end of the file */
    int depth;
    Step path[DEEPEST_NESTING + 1];
    Error *error;
} WireReader;

static Bytes take(Bytes *rest, size_t size)
{
    const Bytes taken = {rest->data, size};
    *rest = (Bytes){rest->data + size, rest->size - size};
    return taken;
}

bool proto_take_varint(Bytes *rest, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < rest->size; i++) {
        const uint8_t byte = rest->data[i];
        if (i == LONGEST_VARINT - 1 && byte > 1)
            return false;
        sum |= (uint64_t)(byte & 0x7f) << 7 * i;
        if (byte < 0x80) {
            take(rest, i + 1);
            *value = sum;
            return true;
        }
    }
    return false;
}

static const char *what_ends(const WireReader *reader, Bytes rest)
{
    return rest.data + rest.size == reader->end ? "the file" : "the enclosing field";
}

static bool read_varint(WireReader *reader, Bytes *rest, uint64_t *value)
{
    if (proto_take_varint(rest, value))
        return true;
    if (rest->size >= LONGEST_VARINT)
        return FAIL(reader->error, STATUS_BAD_INPUT, "a number has more than 64 bits");
    return FAIL(reader->error, STATUS_BAD_INPUT, "%s ends inside a number",
                what_ends(reader, *rest));
}

static bool fail_short(WireReader *reader, Bytes rest, uint64_t size)
{
    return FAIL(reader->error, STATUS_BAD_INPUT,
                "the value needs %" PRIu64 " bytes, but %s ends after %zu", size,
                what_ends(reader, rest), rest.size);
}

static inline bool read_number(WireReader *reader, Bytes *rest, WireType type, uint64_t *bits)
{
    if (type == WIRE_VARINT)
        return read_varint(reader, rest, bits);
    const size_t size = type == WIRE_FIXED32 ? 4 : 8;
    if (size > rest->size)
        return fail_short(reader, *rest, size);
    const uint8_t *bytes = take(rest, size).data;
    *bits = 0;
    for (size_t i = 0; i < size; i += 4)
        *bits |= ((uint64_t)bytes[i] | (uint64_t)bytes[i + 1] << 8 | (uint64_t)bytes[i + 2] << 16 |
                  (uint64_t)bytes[i + 3] << 24)
                 << 8 * i;
    return true;
}

static bool read_sized(WireReader *reader, Bytes *rest, Bytes *value)
{
    uint64_t size;
    if (!read_varint(reader, rest, &size))
        return false;
    if (size > rest->size)
        return fail_short(reader, *rest, size);
    *value = take(rest, (size_t)size);
    return true;
}

/* Starts the step at the current depth. */
static Step *read_tag(WireReader *reader, Bytes *rest)
{
    Step *step = &reader->path[reader->depth];
    *step = (Step){0};
    reader->tag = rest->data;
    uint64_t tag;
    if (!read_varint(reader, rest, &tag))
        return NULL;
    if (tag >> 3 == 0 || tag >> 3 > LAST_FIELD_NUMBER || (tag & 7) > WIRE_FIXED32) {
        error_set(reader->error, STATUS_BAD_INPUT, "0x%02" PRIx64 " is not the tag of a field",
                  tag);
        return NULL;
    }
    *step = (Step){.number = (uint32_t)(tag >> 3), .type = (WireType)(tag & 7)};
    return step;
}

static bool descend(WireReader *reader)
{
    if (!limit_admits(LIMIT_NESTING, (uint64_t)reader->depth + 1))
        return FAIL(reader->error, STATUS_LIMIT, "messages are nested %d deep, %s",
                    reader->depth + 1, past_limit(LIMIT_NESTING).text);
    reader->depth++;
    return true;
}

static bool skip_value(WireReader *reader, Bytes *rest, const Step *step)
{
    uint64_t bits;
    Bytes bytes;
    if (step->type == WIRE_SIZED)
        return read_sized(reader, rest, &bytes);
    if (step->type == WIRE_GROUP_END)
        return FAIL(reader->error, STATUS_BAD_INPUT, "a group ends that has not begun");
    if (step->type != WIRE_GROUP_START)
        return read_number(reader, rest, step->type, &bits);

    if (!descend(reader))
        return false;
    while (rest->size > 0) {
        const Step *inner = read_tag(reader, rest);
        if (inner && inner->type == WIRE_GROUP_END && inner->number == step->number) {
            reader->depth--;
            return true;
        }
        if (!inner || !skip_value(reader, rest, inner))
            return false;
    }
    reader->depth--;
    return FAIL(reader->error, STATUS_BAD_INPUT, "%s ends inside a group",
                what_ends(reader, *rest));
}

static WireType wire_type_of(ProtoKind kind)
{
    if (kind >= PROTO_STRING)
        return WIRE_SIZED;
    return kind == PROTO_FLOAT ? WIRE_FIXED32 : kind == PROTO_DOUBLE ? WIRE_FIXED64 : WIRE_VARINT;
}

static bool read_packed(WireReader *reader, Bytes run, const ProtoTarget *target,
                        const ProtoField *field)
{
    const WireType type = wire_type_of(field->kind);
    for (uint64_t bits; run.size > 0;)
        if (!read_number(reader, &run, type, &bits) || !proto_store_number(target, field, bits))
            return false;
    return true;
}

/* Goes on while the same tag of one byte follows, which is how most weights are stored. */
static bool read_unpacked(WireReader *reader, Bytes *rest, const ProtoTarget *target,
                          const Step *step)
{
    const uint8_t tag = *reader->tag;
    for (uint64_t bits;; reader->tag = take(rest, 1).data) {
        if (!read_number(reader, rest, step->type, &bits) ||
            !proto_store_number(target, step->field, bits))
            return false;
        if (tag >= 0x80 || rest->size == 0 || rest->data[0] != tag)
            return true;
    }
}

static bool read_bytes(Bytes bytes, const ProtoTarget *target, const ProtoField *field)
{
    if (field->kind != PROTO_BYTES) {
        uint8_t *copy = arena_allocate(target->arena, bytes.size + 1, 1, target->error);
        if (!copy)
            return false;
        bytes.data = memcpy(copy, bytes.data, bytes.size);
    }
    return proto_store_bytes(target, field, bytes);
}

static bool read_fields(WireReader *reader, Bytes rest, const ProtoTarget *target);

static bool read_value(WireReader *reader, Bytes *rest, const ProtoTarget *target, Step *step)
{
    const ProtoField *field = step->field;
    const WireType expected = wire_type_of(field->kind);
    if (field->kind == PROTO_MESSAGE && field->repeated)
        step->index = proto_count(target, field);
    if (step->type != expected && !(field->repeated && step->type == WIRE_SIZED))
        return FAIL(reader->error, STATUS_BAD_INPUT, "expected %s, not %s", WIRE_NAMES[expected],
                    WIRE_NAMES[step->type]);
    if (step->type != WIRE_SIZED)
        return read_unpacked(reader, rest, target, step);

    Bytes value;
    if (!read_sized(reader, rest, &value))
        return false;
    if (expected != WIRE_SIZED)
        return read_packed(reader, value, target, field);
    if (field->kind != PROTO_MESSAGE)
        return read_bytes(value, target, field);

    ProtoTarget inner;
    if (!proto_store_message(target, field, 0, &inner) || !descend(reader) ||
        !read_fields(reader, value, &inner))
        return false;
    reader->depth--;
    return true;
}

static bool read_fields(WireReader *reader, Bytes rest, const ProtoTarget *target)
{
    const ProtoMessage *message = target->message;
    while (rest.size > 0) {
        Step *step = read_tag(reader, &rest);
        if (!step)
            return false;
        for (size_t i = 0; i < message->field_count && !step->field; i++)
            if (message->fields[i].number == step->number)
                step->field = &message->fields[i];
        const bool wanted = step->field && step->field->kind != PROTO_SKIPPED;
        if (!(wanted ? read_value(reader, &rest, target, step) : skip_value(reader, &rest, step)))
            return false;
    }
    return true;
}

/* As "op[2].arg[0].f: ", with a number for a field that has no name. */
static void locate_path(const WireReader *reader)
{
    const int count = reader->depth + (reader->path[reader->depth].number != 0);
    const int first = count > STEPS_SHOWN ? count - STEPS_SHOWN : 0;
    char text[STEPS_SHOWN * 80];
    size_t size = 0;
    for (int i = first; i < count; i++) {
        const Step *step = &reader->path[i];
        const ProtoField *field = step->field;
        char *end = text + size;
        const size_t room = sizeof text - size;
        if (!field)
            size += (size_t)snprintf(end, room, ".%" PRIu32, step->number);
        else if (field->kind == PROTO_MESSAGE && field->repeated)
            size += (size_t)snprintf(end, room, ".%.50s[%zu]", field->name, step->index);
        else
            size += (size_t)snprintf(end, room, ".%.50s", field->name);
    }
    if (size > 0)
        error_locate(reader->error, "field %s%s", first > 0 ? "..." : "", text + 1);
}

bool proto_read_binary(Arena *arena, const char *source, Bytes content, const ProtoMessage *message,
                       void *result, Error *error)
{
    const ProtoTarget target = {arena, message, result, error};
    proto_start(&target, 0);
    if (content.size == 0)
        return true;
    WireReader reader = {.end = content.data + content.size, .error = error};
    if (read_fields(&reader, content, &target))
        return true;
    locate_path(&reader);
    return FAIL_IN(error, "%s: byte %td", source, reader.tag - content.data);
}
