/* Arm's flatbuffer schemas for TOSA 0.60 to 1.0, with what the 1.1 draft appends. */
#pragma once

#include "formats/schema.h"

extern const Table TOSA_GRAPH_TABLE;

/* Only the version, which decides how the rest is read. */
extern const Table TOSA_HEADER_TABLE;

typedef struct {
    int major, minor, patch;
} VersionStamp;

extern const VersionStamp VERSION_STAMPS[VERSION_COUNT];

/* The version whose schema and rules apply to the document. */
bool tosa_schema_version(const Item *root, Version *version, Error *error);

/* Whether the 1.1 draft adds this operator, in capitals or not. */
bool is_draft_operator(const char *name);

const Enum *tosa_types(Version version);
const Enum *tosa_operators(Version version);

/* The union of attribute tables: its choices, and the tables by choice. */
const Enum *tosa_attribute_types(Version version);
const Table *tosa_attribute_tables(Version version);

/* The choice that `op` takes; 0 is NONE. */
uint32_t tosa_attribute_type_of(Op op, Version version);

extern const Enum RESIZE_MODES_ENUM;

/* Fields that hold an attribute as it is. */
#define LIST_FIELD(key, which)                                                      \
    {                                                                               \
        .name = (key), .type = FIELD_INT32, .is_vector = true, .attribute = (which) \
    }
#define BYTES_FIELD(key, which)                                                    \
    {                                                                              \
        .name = (key), .type = FIELD_BYTE, .is_vector = true, .attribute = (which) \
    }
#define PLAIN_FIELD(key, of_type, which)                       \
    {                                                          \
        .name = (key), .type = (of_type), .attribute = (which) \
    }
#define ENUM_FIELD(key, of_enum, which)                                                  \
    {                                                                                    \
        .name = (key), .type = FIELD_UINT32, .choices = &(of_enum), .attribute = (which) \
    }
