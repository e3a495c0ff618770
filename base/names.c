#include "base/names.h"

#include <string.h>

typedef struct NameSlot {
    const char *name;
    void *item;
} NameSlot;

/* FNV-1a. Seeds of generated data depend on it, so it must never change. */
uint64_t name_hash(const char *name)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (; *name; name++)
        hash = (hash ^ (uint8_t)*name) * UINT64_C(0x100000001b3);
    return hash;
}

/* The slot that holds `name`, or the empty one where it belongs. */
static NameSlot *slot_for(const NameTable *table, const char *name)
{
    const uint64_t hash = name_hash(name);
    size_t at = (hash ^ hash >> 32) & (table->capacity - 1);
    while (table->slots[at].name && strcmp(table->slots[at].name, name) != 0)
        at = (at + 1) & (table->capacity - 1);
    return &table->slots[at];
}

static bool grow(NameTable *table, Arena *arena, Error *error)
{
    NameTable grown = {.count = table->count};
    grown.capacity = table->capacity ? 2 * table->capacity : 16;
    grown.slots = arena_allocate(arena, grown.capacity, sizeof *grown.slots, error);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].name)
            *slot_for(&grown, table->slots[i].name) = table->slots[i];
    *table = grown;
    return true;
}

void *names_find(const NameTable *table, const char *name)
{
    return table->count ? slot_for(table, name)->item : NULL;
}

bool names_put(NameTable *table, Arena *arena, const char *name, void *item, Error *error)
{
    if (2 * table->count >= table->capacity && !grow(table, arena, error))
        return false;
    NameSlot *slot = slot_for(table, name);
    table->count += !slot->name;
    *slot = (NameSlot){name, item};
    return true;
}
