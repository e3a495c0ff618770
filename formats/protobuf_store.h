/* How both forms of a protocol buffer put values into structs. */
#pragma once

#include "formats/protobuf.h"

typedef struct {
    Arena *arena;
    const ProtoMessage *message;
    uint8_t *base;
    Error *error;
} ProtoTarget;

/* Makes every field absent. */
void proto_start(const ProtoTarget *target, uint32_t line);

/* These set the field, or add to it if it is repeated. `bits` are those of the wire format. */
bool proto_store_number(const ProtoTarget *target, const ProtoField *field, uint64_t bits);

/* Unless the field is PROTO_BYTES, `bytes` is in the arena and followed by a zero byte. */
bool proto_store_bytes(const ProtoTarget *target, const ProtoField *field, Bytes bytes);

/* `inner` is a new message, or the one that a singular field already has. */
bool proto_store_message(const ProtoTarget *target, const ProtoField *field, uint32_t line,
                         ProtoTarget *inner);

/* Of a repeated field. */
size_t proto_count(const ProtoTarget *target, const ProtoField *field);
