#include "harness/backends/plugin/fences.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/public_tensor.h"

enum { FENCE_BYTES = 4096 };

/* No two neighbours are alike, so that a run of any one value breaks it. */
static uint8_t fence_byte(size_t distance)
{
    return (uint8_t)(0xd3 + 29 * distance);
}

/* Beyond each fence lies a page that cannot be touched. */
static uint8_t *map_fenced(Arena *arena, size_t size, Error *error)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t usable = (FENCE_BYTES + size + FENCE_BYTES + page - 1) / page * page;
    uint8_t *start = pages_map(arena, page + usable + page, PROT_NONE, MAP_PRIVATE, error);
    if (!start)
        return NULL;
    if (mprotect(start + page, usable, PROT_READ | PROT_WRITE) != 0) {
        error_set_errno(error, "cannot map %zu bytes", usable);
        return NULL;
    }
    uint8_t *data = start + page + FENCE_BYTES;
    for (size_t i = 0; i < FENCE_BYTES; i++)
        *(data - 1 - i) = data[size + i] = fence_byte(i);
    return data;
}

static bool add_fenced(Fences *fences, Fenced fenced, tc_tensor *tensor, Error *error)
{
    fenced.size = tensor->size;
    tensor->data = fenced.data = map_fenced(fences->arena, fenced.size, error);
    return fenced.data && LIST_PUSH(fences->arena, &fences->list, fenced, error);
}

bool fence_operand(Fences *fences, const char *role, const char *name, const Tensor *tensor,
                   tc_tensor *copy, Error *error)
{
    *copy = tensor_export(name, tensor);
    if (!tensor->data)
        return true;
    if (!add_fenced(fences, (Fenced){role, name, .original = tensor->data}, copy, error))
        return false;
    memcpy(copy->data, tensor->data, copy->size);
    return true;
}

bool fence_output(Fences *fences, const char *name, const Tensor *tensor, uint8_t fill,
                  tc_tensor *room, Error *error)
{
    *room = tensor_export(name, tensor);
    if (!add_fenced(fences, (Fenced){.role = "output", .name = name}, room, error))
        return false;
    memset(room->data, fill, room->size);
    return true;
}

/* NULL if there is none. */
static const char *damage_to(const Fenced *fenced)
{
    for (size_t i = 0; i < FENCE_BYTES; i++) {
        if (fenced->data[fenced->size + i] != fence_byte(i))
            return "wrote past its end";
        if (*(fenced->data - 1 - i) != fence_byte(i))
            return "wrote before its start";
    }
    return fenced->original && memcmp(fenced->data, fenced->original, fenced->size) != 0
               ? "changed it"
               : NULL;
}

bool fences_check(const Fences *fences, Error *error)
{
    for (size_t i = 0; i < fences->list.count; i++) {
        const Fenced *fenced = &fences->list.items[i];
        const char *damage = damage_to(fenced);
        if (damage)
            return FAIL(error, STATUS_FAULTY, "%s '%s': the plugin %s", fenced->role, fenced->name,
                        damage);
    }
    return true;
}
