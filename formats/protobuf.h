/* Reads protocol buffers, binary or text, into C structs as tables describe them. */
#pragma once

#include "base/memory.h"

/* Each with the type of its member. A repeated field is a LIST of that type. */
typedef enum {
    PROTO_SKIPPED,      /* none: a field of any type that text may name */
    PROTO_BOOL,         /* bool */
    PROTO_INT32,        /* int32_t */
    PROTO_INT64,        /* int64_t */
    PROTO_UINT64,       /* uint64_t */
    PROTO_ENUM,         /* int32_t, which may be a number that has no name */
    PROTO_FLOAT,        /* float */
    PROTO_DOUBLE,       /* double */
    PROTO_STRING,       /* const char *, "" if absent; a zero byte in it is refused */
    PROTO_BYTES,        /* Bytes, which may point into the content */
    PROTO_COPIED_BYTES, /* Bytes in the arena, followed by a zero byte */
    PROTO_MESSAGE,      /* a pointer to the struct, NULL if absent; a LIST holds the structs */
} ProtoKind;

typedef struct {
    const char *name;
    int32_t value;
} ProtoEnumValue;

typedef struct ProtoMessage ProtoMessage;

/* A map is a repeated message with the fields 1 "key" and 2 "value", in the order of the file. */
typedef struct {
    uint32_t number;
    const char *name;
    ProtoKind kind;
    size_t offset;
    bool repeated;
    bool has_flag; /* a bool at `flag_offset` tells whether the field is present */
    size_t flag_offset;
    int oneof; /* of the fields that share a number above 0 here, at most one is present */
    const ProtoMessage *message;
    const ProtoEnumValue *values; /* ends with a NULL name */
} ProtoField;

enum { PROTO_MAX_FIELDS = 64 }; /* in one table */

struct ProtoMessage {
    const char *name;
    size_t size;
    const ProtoField *fields;
    size_t field_count;
    bool has_line; /* a uint32_t at `line_offset` gets the line in a text, or else 0 */
    size_t line_offset;
};

/* Parts of initializers, as in {PROTO_ONE(2, "f", PROTO_FLOAT, Arg, f), PROTO_FLAG(Arg, has_f)}. */
#define PROTO_SKIP(field_number, field_name) .number = (field_number), .name = (field_name)
#define PROTO_ONE(field_number, field_name, field_kind, Struct, member)   \
    .number = (field_number), .name = (field_name), .kind = (field_kind), \
    .offset = offsetof(Struct, member)
#define PROTO_MANY(...) PROTO_ONE(__VA_ARGS__), .repeated = true
#define PROTO_FLAG(Struct, member) .has_flag = true, .flag_offset = offsetof(Struct, member)
#define PROTO_TABLE(message_name, Struct, table)                       \
    .name = (message_name), .size = sizeof(Struct), .fields = (table), \
    .field_count = COUNT_OF(table)
#define PROTO_LINE(Struct, member) .has_line = true, .line_offset = offsetof(Struct, member)

/* These overwrite the struct at `result`, and put all else in the arena. `source` names the content
 * in errors. Binary: fields that the tables lack are skipped, a later value replaces an earlier
 * one, and messages merge. Text: such a field, or a second value, is an error. */
bool proto_read_binary(Arena *arena, const char *source, Bytes content, const ProtoMessage *message,
                       void *result, Error *error);
bool proto_read_text(Arena *arena, const char *source, Bytes content, const ProtoMessage *message,
                     void *result, Error *error);

/* The low three bits of a tag. The field's number is above them. */
typedef enum {
    WIRE_VARINT,
    WIRE_FIXED64,
    WIRE_SIZED,
    WIRE_GROUP_START,
    WIRE_GROUP_END,
    WIRE_FIXED32,
} WireType;

/* Takes a varint off the front of `rest`. If it is cut off or past 64 bits, takes nothing. */
bool proto_take_varint(Bytes *rest, uint64_t *value);
