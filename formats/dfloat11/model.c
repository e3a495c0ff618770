#include "formats/dfloat11/model.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "formats/dfloat11/patterns.h"

/* A tensor named like one of the last two could be a plain one, so those do not reveal a group. */
typedef enum { SIGNS, CODES, POSITIONS, SPLITS, TABLES, GAPS, FIELD_COUNT } Field;

static const struct {
    const char *name, *dtype;
    int rank;
} FIELDS[FIELD_COUNT] = {
    [SIGNS] = {"sign_mantissa", "U8", 1},
    [CODES] = {"encoded_exponent", "U8", 1},
    [POSITIONS] = {"output_positions", "U8", 1},
    [SPLITS] = {"split_positions", "I64", 1},
    [TABLES] = {"luts", "U8", 2},
    [GAPS] = {"gaps", "U8", 1},
};

typedef struct {
    Arena *arena;
    DFloatModel *model;
    const ShapesFile *shapes;
    PatternSet *patterns;
    Checkpoint stored;
    NameTable claimed; /* the groups' fields and members, each with its group */
} ModelReader;

const char *dfloat_last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

char *dfloat_name_within(Arena *arena, const char *module, const char *name, Error *error)
{
    return arena_printf(arena, error, "%s%s%s", module, *module ? "." : "", name);
}

static bool are_identical(const StoredTensor *a, const StoredTensor *b)
{
    return stored_tensor_is(a, b->dtype) && shape_equal(&a->shape, &b->shape) &&
           memcmp(a->data.data, b->data.data, a->data.size) == 0;
}

static bool find_field(ModelReader *reader, WeightGroup *group, Field field, Bytes *data,
                       Error *error)
{
    const char *name = dfloat_name_within(reader->arena, group->module, FIELDS[field].name, error);
    /* The per-module layout saves the root module a second time, with a dot before each name. */
    const char *dotted = name ? arena_printf(reader->arena, error, ".%s", name) : NULL;
    if (!dotted)
        return false;
    const StoredTensor *tensor = checkpoint_find(&reader->stored, name);
    const StoredTensor *copy = checkpoint_find(&reader->stored, dotted);
    if (tensor && copy && !are_identical(tensor, copy))
        return FAIL(error, STATUS_BAD_INPUT, "%s: differs from its second copy, in %s",
                    FIELDS[field].name, copy->file);
    group->is_stored_twice |= tensor && copy;
    tensor = tensor ? tensor : copy;
    if (!tensor)
        return FAIL(error, STATUS_BAD_INPUT, "the tensor '%s' is missing", name);
    if (!stored_tensor_is(tensor, FIELDS[field].dtype) ||
        tensor->shape.rank != FIELDS[field].rank ||
        (field == TABLES && tensor->shape.dims[1] != TABLE_ENTRIES))
        return FAIL(error, STATUS_BAD_INPUT, "%s: is %s %s, and must be %s [n%s]",
                    FIELDS[field].name, tensor->dtype, shape_text(&tensor->shape).text,
                    FIELDS[field].dtype, field == TABLES ? ", 256" : "");
    *data = tensor->data;
    return true;
}

/* An entry of a pattern's list is a sub-module or a parameter, and a Linear ignores its list. */
static const char *member_name(ModelReader *reader, const char *module, const char *entry,
                               bool is_alone, Error *error)
{
    const char *own = dfloat_name_within(reader->arena, module, "weight", error);
    if (!own || !entry)
        return own;
    const char *parameter = dfloat_name_within(reader->arena, module, entry, error);
    const char *weight =
        parameter ? dfloat_name_within(reader->arena, parameter, "weight", error) : NULL;
    if (!weight || shapes_find(reader->shapes, weight))
        return weight;
    return is_alone && !shapes_find(reader->shapes, parameter) && shapes_find(reader->shapes, own)
               ? own
               : parameter;
}

static int64_t split_at(Bytes splits, size_t index)
{
    uint64_t value = 0;
    for (size_t i = 8; i-- > 0;)
        value = value << 8 | splits.data[8 * index + i];
    return (int64_t)value;
}

static bool add_member(ModelReader *reader, WeightGroup *group, GroupMember member, Error *error)
{
    const Shape *shape = shapes_find(reader->shapes, member.name);
    member.shape = shape ? *shape : (Shape){.rank = RANK_OPEN};
    if (member.shape.rank != RANK_OPEN && shape_size(&member.shape) != (Dim)member.count)
        return FAIL(error, STATUS_BAD_INPUT,
                    "tensor '%s' has %zu weights by split_positions and sign_mantissa, but its "
                    "shape %s has %" PRId64,
                    member.name, member.count, shape_text(&member.shape).text,
                    shape_size(&member.shape));
    const WeightGroup *owner = names_find(&reader->claimed, member.name);
    if (owner)
        return FAIL(error, STATUS_BAD_INPUT, "tensor '%s' is already in the group '%s'",
                    member.name, owner->module);
    const StoredTensor *plain = checkpoint_find(&reader->stored, member.name);
    if (plain)
        return FAIL(error, STATUS_BAD_INPUT, "tensor '%s' is also stored plain, in %s", member.name,
                    plain->file);
    return names_put(&reader->claimed, reader->arena, member.name, group, error) &&
           LIST_PUSH(reader->arena, &group->members, member, error);
}

static bool read_members(ModelReader *reader, WeightGroup *group, Bytes splits, Error *error)
{
    const ModulePattern *pattern;
    if (!patterns_find(reader->patterns, group->module, &pattern, error))
        return false;
    if (!pattern)
        return FAIL(error, STATUS_BAD_INPUT, "no pattern of %s matches it",
                    reader->model->config.path);
    const size_t count = splits.size / 8 + 1, weights = coded_group_weights(&group->coded);
    const bool is_listed = pattern->entries.count == count;
    if (!is_listed && count > 1)
        return FAIL(error, STATUS_BAD_INPUT,
                    "split_positions: makes %zu tensors, but the pattern '%s' lists %zu", count,
                    pattern->expression, pattern->entries.count);
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = member_name(
            reader, group->module, is_listed ? pattern->entries.items[i] : NULL, count == 1, error);
        if (!name)
            return false;
        const int64_t end = i + 1 < count ? split_at(splits, i) : (int64_t)weights;
        if (end < (int64_t)first || end > (int64_t)weights)
            return FAIL(error, STATUS_BAD_INPUT,
                        "split_positions: tensor '%s' ends at %" PRId64 ", outside %zu to %zu",
                        name, end, first, weights);
        const GroupMember member = {.name = name, .first = first, .count = (size_t)end - first};
        if (!add_member(reader, group, member, error))
            return false;
        first = (size_t)end;
    }
    return true;
}

static bool read_group(ModelReader *reader, WeightGroup *group, Error *error)
{
    Bytes data[FIELD_COUNT];
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (!find_field(reader, group, field, &data[field], error))
            return false;
    group->coded = (CodedGroup){.sign_mantissa = data[SIGNS],
                                .encoded_exponent = data[CODES],
                                .luts = data[TABLES],
                                .gaps = data[GAPS],
                                .output_positions = data[POSITIONS],
                                .threads_per_block = reader->model->config.threads_per_block,
                                .bytes_per_thread = reader->model->config.bytes_per_thread};
    return read_members(reader, group, data[SPLITS], error) &&
           coded_group_check(&group->coded, error);
}

static int compare_modules(const void *a, const void *b)
{
    return strcmp(((const WeightGroup *)a)->module, ((const WeightGroup *)b)->module);
}

static bool reveals_group(const char *name)
{
    for (Field field = 0; field < TABLES; field++)
        if (strcmp(dfloat_last_part(name), FIELDS[field].name) == 0)
            return true;
    return false;
}

bool dfloat_check_name(const char *name, Error *error)
{
    if (name[0] == '.')
        return FAIL(error, STATUS_BAD_INPUT,
                    "tensor '%s' starts with a dot, which in DFloat11 marks a second copy", name);
    return !reveals_group(name) ||
           FAIL(error, STATUS_BAD_INPUT, "tensor '%s' has the name of a group's field", name);
}

static bool find_groups(ModelReader *reader, Error *error)
{
    DFloatModel *model = reader->model;
    NameTable seen = {0};
    for (size_t i = 0; i < reader->stored.tensors.count; i++) {
        const StoredTensor *tensor = &reader->stored.tensors.items[i];
        const char *name = tensor->name + (tensor->name[0] == '.'), *dot = strrchr(name, '.');
        if (!reveals_group(name) ||
            (name != tensor->name && checkpoint_find(&reader->stored, name)))
            continue;
        char *module =
            arena_printf(reader->arena, error, "%.*s", dot ? (int)(dot - name) : 0, name);
        if (!module)
            return false;
        const WeightGroup group = {.module = module, .file = tensor->file};
        if (!names_find(&seen, module) &&
            (!names_put(&seen, reader->arena, module, module, error) ||
             !LIST_PUSH(reader->arena, &model->groups, group, error)))
            return false;
    }
    if (model->groups.count == 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s: holds no compressed tensors", model->folder);
    qsort(model->groups.items, model->groups.count, sizeof(WeightGroup), compare_modules);
    return true;
}

static bool read_groups(ModelReader *reader, Error *error)
{
    for (size_t i = 0; i < reader->model->groups.count; i++) {
        WeightGroup *group = &reader->model->groups.items[i];
        for (Field field = 0; field < FIELD_COUNT; field++) {
            const char *name =
                dfloat_name_within(reader->arena, group->module, FIELDS[field].name, error);
            if (!name || !names_put(&reader->claimed, reader->arena, name, group, error))
                return false;
        }
        Error fault;
        if (read_group(reader, group, &fault))
            continue;
        if (fault.status != STATUS_BAD_INPUT) {
            *error = fault;
            return false;
        }
        group->fault = arena_printf(reader->arena, error, "%s", fault.message);
        if (!group->fault)
            return false;
    }
    return true;
}

static bool collect_plain(ModelReader *reader, Error *error)
{
    Checkpoint plain = {0};
    for (size_t i = 0; i < reader->stored.tensors.count; i++) {
        StoredTensor tensor = reader->stored.tensors.items[i];
        const bool is_copy = tensor.name[0] == '.';
        tensor.name += is_copy;
        if (names_find(&reader->claimed, tensor.name))
            continue;
        const StoredTensor *first = is_copy ? checkpoint_find(&reader->stored, tensor.name) : NULL;
        if (first && !are_identical(first, &tensor))
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s: tensor '%s' differs from its second copy, in %s", first->file,
                        tensor.name, tensor.file);
        if (!first && !LIST_PUSH(reader->arena, &plain.tensors, tensor, error))
            return false;
    }
    reader->model->plain = plain.tensors;
    return checkpoint_sort(&plain, error);
}

/* Says what `path` is, if it is a known kind of model without a config. */
static bool check_has_config(Arena *arena, const char *path, Error *error)
{
    const char *config = dfloat_config_path(arena, path, error);
    if (!config)
        return false;
    Bytes content;
    FileList pickles = {0};
    Error ignored;
    const bool is_folder = path_is_folder(path);
    if (is_folder ? access(config, F_OK) == 0
                  : !file_map(arena, path, &content, &ignored) || !starts_like_safetensors(content))
        return true;
    if (is_folder && folder_list(arena, path, ".pkl", &pickles, &ignored) && pickles.count > 0)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "%s: holds Python pickles, as DFloat11 0.1.0 wrote them, which cannot be read "
                    "safely; compress the model again with 0.2.0 or later",
                    path);
    return FAIL(error, STATUS_BAD_INPUT,
                "%s: %s; a DFloat11 model is a folder with a config.json. Files for ComfyUI come "
                "without one: write one whose dfloat11_config has the model's pattern_dict",
                path, is_folder ? "has no config.json" : "is a safetensors file");
}

bool dfloat_model_survey(Arena *arena, const char *path, const ShapesFile *shapes,
                         DFloatModel *model, Error *error)
{
    static const ShapesFile NO_SHAPES;
    *model = (DFloatModel){.folder = path_is_folder(path) ? path : path_parent(arena, path, error)};
    ModelReader reader = {.arena = arena, .model = model, .shapes = shapes ? shapes : &NO_SHAPES};
    if (!model->folder || !check_has_config(arena, path, error) ||
        !dfloat_config_read(arena, path, &model->config, error))
        return false;
    reader.patterns = patterns_compile(arena, &model->config, error);
    if (!reader.patterns || !safetensors_read(arena, model->folder, &reader.stored, error))
        return false;
    model->files = reader.stored.files;
    return LIST_PUSH(arena, &model->files, model->config.path, error) &&
           find_groups(&reader, error) && read_groups(&reader, error) &&
           collect_plain(&reader, error);
}

bool dfloat_model_read(Arena *arena, const char *path, const ShapesFile *shapes, DFloatModel *model,
                       Error *error)
{
    if (!dfloat_model_survey(arena, path, shapes, model, error))
        return false;
    for (size_t i = 0; i < model->groups.count; i++) {
        const WeightGroup *group = &model->groups.items[i];
        if (group->fault) {
            error_set(error, STATUS_BAD_INPUT, "%s", group->fault);
            weight_group_locate(group, error);
            return false;
        }
    }
    return true;
}

void weight_group_locate(const WeightGroup *group, Error *error)
{
    error_locate(error, "%s: group '%s'", group->file, group->module);
}
