/* Describes flatbuffer tables. One description serves their binary and their JSON form. */
#pragma once

#include "formats/document.h"
#include "tosa/operators.h"

typedef enum {
    FIELD_BOOL,
    FIELD_BYTE,
    FIELD_INT16,
    FIELD_INT32,
    FIELD_UINT32,
    FIELD_UINT64,
    FIELD_STRING,
    FIELD_TABLE,
    FIELD_UNION,     /* a table, chosen by the field before it */
    FIELD_TEXT_ONLY, /* an array that the binary form lacks; comes last */
} FieldType;

typedef struct {
    size_t size;      /* in a binary table or vector */
    int64_t min, max; /* of a scalar */
} FieldTypeInfo;

extern const FieldTypeInfo FIELD_TYPES[];

typedef struct {
    const char *noun;
    const char *(*name)(uint32_t number); /* NULL past the last */
    uint32_t first_unsupported;           /* 0 if all are supported */
} Enum;

/* Sets of versions. */
enum {
    BEFORE_0_80 = 1 << TOSA_0_60 | 1 << TOSA_0_70,
    BEFORE_1_0 = BEFORE_0_80 | 1 << TOSA_0_80,
    SINCE_1_0 = 1 << TOSA_1_0,
    SINCE_0_80 = SINCE_1_0 | 1 << TOSA_0_80,
};

typedef struct Table Table;

typedef struct {
    const char *name;
    FieldType type;
    bool is_vector;
    const Enum *choices; /* for a number that has names */
    const Table *table;  /* for a union, an array indexed by the choice */
    unsigned versions;   /* that have the field; 0 for all */
    Attribute attribute; /* that it holds as it is, if any */
} Field;

enum { MAX_FIELDS = 16 }; /* in one version of a table */

struct Table {
    const char *name;
    const Field *fields; /* in the order of their slots; a NULL name ends them */
};

#define FIELDS(...) ((const Field[]){__VA_ARGS__, {0}})

/* for (field = field_from(table->fields, v); field; field = field_from(field + 1, v)) */
const Field *field_from(const Field *field, Version version);

/* NULL if that version of the table has no such field. */
const Field *table_field(const Table *table, Version version, const char *name);

/* Checks an object's keys, types and ranges, and those of its tables but not of its unions. */
bool schema_check(const Item *object, const Table *table, Version version, Error *error);

/* These read what has been checked. NULL, a field left out, gives 0, false or "". */
int64_t checked_integer(const Item *item);
bool checked_flag(const Item *item);
const char *checked_string(const Item *item);
uint32_t checked_enum(const Item *item, const Enum *choices);

/* `arena` is needed only for a list that is not packed. */
bool checked_bytes(const Item *item, Arena *arena, Bytes *bytes, Error *error);
