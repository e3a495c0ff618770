/* Builds a document. A failure is sticky, so check `failed` once at the end. */
#pragma once

#include "formats/document.h"

typedef struct {
    Arena *arena;
    Error *error;
    bool failed;
} Composer;

/* The members of an object, or the elements of an array. */
typedef LIST(Item) Items;

/* Keeps the first failure, as STATUS_UNSUPPORTED. */
void compose_refuse(Composer *composer, const char *format, ...) PRINTF_LIKE(2);

/* None of these copies a key, a string or bytes. */
void compose_member(Composer *composer, Items *object, const char *key, Item value);
void compose_element(Composer *composer, Items *array, Item value);

Item bool_item(bool value);
Item integer_item(int64_t value);
Item string_item(const char *text);
Item object_item(Items members);
Item array_item(Items elements);
Item bytes_item(Composer *composer, Bytes bytes);
