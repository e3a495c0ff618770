#include "lower/dfloat11/store.h"

#include <stdlib.h>
#include <string.h>

#include "ref/dfloat11.h"

static const struct {
    const char *dtype;
    DType type;
} TYPES[] = {
    {"BF16", DTYPE_BF16}, {"F16", DTYPE_FP16},        {"F32", DTYPE_FP32},
    {"BOOL", DTYPE_BOOL}, {"F8_E4M3", DTYPE_FP8E4M3}, {"F8_E5M2", DTYPE_FP8E5M2},
    {"I8", DTYPE_INT8},   {"I16", DTYPE_INT16},       {"I32", DTYPE_INT32},
    {"U8", DTYPE_UINT8},  {"U16", DTYPE_UINT16},
};

static bool add_plain(WeightStore *store, const StoredTensor *tensors, size_t count, Error *error)
{
    for (const StoredTensor *tensor = tensors; count-- > 0; tensor++) {
        Weight weight = {.name = tensor->name,
                         .dtype = tensor->dtype,
                         .type = DTYPE_UNKNOWN,
                         .shape = tensor->shape,
                         .count = (size_t)shape_size(&tensor->shape),
                         .plain = tensor->data.data};
        for (size_t i = 0; i < COUNT_OF(TYPES); i++)
            if (stored_tensor_is(tensor, TYPES[i].dtype))
                weight.type = TYPES[i].type;
        if (!LIST_PUSH(store->arena, &store->weights, weight, error))
            return false;
    }
    return true;
}

static bool add_group(WeightStore *store, const WeightGroup *group, Error *error)
{
    for (size_t i = 0; i < group->members.count; i++) {
        const GroupMember *member = &group->members.items[i];
        const Weight weight = {member->name,  "BF16", DTYPE_BF16,    member->shape,
                               member->count, group,  member->first, NULL};
        if (!LIST_PUSH(store->arena, &store->weights, weight, error))
            return false;
    }
    return true;
}

static bool add_files(WeightStore *store, const char *const *files, size_t count, Error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!LIST_PUSH(store->arena, &store->files, files[i], error))
            return false;
    return true;
}

static bool add_model(WeightStore *store, const char *path, const char *shapes_path,
                      const ShapesFile *shapes, Error *error)
{
    ShapesFile from_file = {0};
    DFloatModel model;
    if (shapes_path && (!shapes_read(store->arena, shapes_path, &from_file, error) ||
                        !add_files(store, from_file.files.items, from_file.files.count, error)))
        return false;
    if (!dfloat_model_read(store->arena, path, shapes_path ? &from_file : shapes, &model, error))
        return false;
    for (size_t i = 0; i < model.groups.count; i++)
        if (!add_group(store, &model.groups.items[i], error))
            return false;
    return add_plain(store, model.plain.items, model.plain.count, error) &&
           add_files(store, model.files.items, model.files.count, error);
}

/* Without its config, a group's fields would pass for plain tensors. */
static bool check_is_plain(const Checkpoint *checkpoint, Error *error)
{
    for (size_t i = 0; i < checkpoint->tensors.count; i++) {
        const StoredTensor *tensor = &checkpoint->tensors.items[i];
        if (strcmp(dfloat_last_part(tensor->name), "encoded_exponent") == 0)
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s: holds DFloat11 groups; give the folder, with its config.json",
                        tensor->file);
    }
    return true;
}

static bool add_checkpoint(WeightStore *store, const char *path, const char *shapes_path,
                           Error *error)
{
    Checkpoint checkpoint = {0};
    if (!safetensors_read(store->arena, path, &checkpoint, error) ||
        !check_is_plain(&checkpoint, error))
        return false;
    if (shapes_path)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: plain safetensors hold their shapes, so --shapes does not apply", path);
    return add_plain(store, checkpoint.tensors.items, checkpoint.tensors.count, error) &&
           add_files(store, checkpoint.files.items, checkpoint.files.count, error);
}

static void drop_held_group(void *resource)
{
    WeightStore *store = resource;
    free(store->decoded);
    store->decoded = NULL;
    store->held = NULL;
}

WeightStore *store_open(Arena *arena, const char *path, const char *shapes_path,
                        const ShapesFile *shapes, Error *error)
{
    WeightStore *store = arena_copy(arena, &(WeightStore){.arena = arena}, 1, sizeof *store, error);
    if (!store || !arena_defer(arena, drop_held_group, store, error))
        return NULL;
    if (is_dfloat_model(path) ? !add_model(store, path, shapes_path, shapes, error)
                              : !add_checkpoint(store, path, shapes_path, error))
        return NULL;
    for (size_t i = 0; i < store->weights.count; i++) {
        Weight *weight = &store->weights.items[i];
        if (!names_put(&store->by_name, arena, weight->name, weight, error))
            return NULL;
    }
    return store;
}

const Weight *store_find(const WeightStore *store, const char *name)
{
    return names_find(&store->by_name, name);
}

static bool hold(WeightStore *store, const WeightGroup *group, Error *error)
{
    drop_held_group(store);
    store->decoded = memory_aligned(coded_group_weights(&group->coded), sizeof(uint16_t), error);
    if (!store->decoded || !ref_decode_group(&group->coded, store->decoded, error)) {
        weight_group_locate(group, error);
        return false;
    }
    store->held = group;
    for (size_t i = 0; i < store->used.count; i++)
        if (store->used.items[i] == group)
            return true;
    return LIST_PUSH(store->arena, &store->used, group, error);
}

const uint8_t *store_read(WeightStore *store, const Weight *weight, Error *error)
{
    if (!weight->group)
        return weight->plain;
    if (store->held != weight->group && !hold(store, weight->group, error))
        return NULL;
    return (const uint8_t *)(store->decoded + weight->first);
}

bool store_finish(WeightStore *store, Lowered *lowered, Error *error)
{
    drop_held_group(store);
    for (size_t i = 0; i < store->files.count; i++)
        if (!LIST_PUSH(store->arena, &lowered->files, store->files.items[i], error))
            return false;
    lowered->groups = store->used.items;
    lowered->group_count = store->used.count;
    return true;
}

bool note_names(Arena *arena, Lowered *lowered, const char *heading, const char *const *names,
                size_t count, size_t most, Error *error)
{
    MemoryFile file;
    if (count == 0)
        return true;
    if (!memory_file_open(&file, error))
        return false;
    fprintf(file.stream, "%s (%zu): ", heading, count);
    for (size_t i = 0; i < count && i < most; i++)
        fprintf(file.stream, "%s'%s'", i ? ", " : "", names[i]);
    if (count > most)
        fprintf(file.stream, " and %zu more", count - most);
    Bytes text;
    const char *note = memory_file_content(&file, &text, error)
                           ? arena_printf(arena, error, "%s", (const char *)text.data)
                           : NULL;
    memory_file_close(&file);
    return note && LIST_PUSH(arena, &lowered->notes, note, error);
}
