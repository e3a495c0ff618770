/* A hash table from names to pointers. */
#pragma once

#include "base/memory.h"

/* All zeros is the empty table. */
typedef struct {
    struct NameSlot *slots;
    size_t count, capacity;
} NameTable;

/* NULL if the name is absent. */
void *names_find(const NameTable *table, const char *name);

/* Adds or replaces. `name` is not copied. */
bool names_put(NameTable *table, Arena *arena, const char *name, void *item, Error *error);

uint64_t name_hash(const char *name);
