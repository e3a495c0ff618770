#include "harness/dfloat11/compress.h"

#include <string.h>
#include <unistd.h>

#include "base/staging.h"
#include "formats/dfloat11/encode.h"
#include "formats/dfloat11/model.h"
#include "formats/dfloat11/patterns.h"
#include "formats/safetensors.h"
#include "formats/text.h"

static const char MODEL_FILE[] = "model.safetensors";

typedef struct {
    const char *module;
    LIST(PlainWeights) members;
} PlannedGroup;

typedef struct {
    Arena *arena;
    DFloatConfig config;
    Checkpoint source;
    PatternSet *patterns;
    bool *is_pattern_used;
    NameTable modules, members; /* those seen so far */
    LIST(PlannedGroup) groups;
    TensorList held;     /* whose data is at hand */
    TensorList streamed; /* the large fields, which are encoded again when it is their turn */
} Compressor;

/* An entry names a sub-module's weight if there is one, and otherwise a parameter. */
static const char *name_of_entry(Compressor *job, const char *module, const char *entry,
                                 Error *error)
{
    const char *parameter = dfloat_name_within(job->arena, module, entry, error);
    const char *weight =
        parameter ? dfloat_name_within(job->arena, parameter, "weight", error) : NULL;
    return !weight || checkpoint_find(&job->source, weight) ? weight : parameter;
}

static bool add_member(Compressor *job, PlannedGroup *group, const char *name, Error *error)
{
    const StoredTensor *tensor = checkpoint_find(&job->source, name);
    if (!tensor)
        return FAIL(error, STATUS_BAD_INPUT, "the tensor '%s' is missing", name);
    if (!stored_tensor_is(tensor, "BF16"))
        return FAIL(error, STATUS_UNSUPPORTED, "tensor '%s' is %s, and DFloat11 holds only BF16",
                    name, tensor->dtype);
    if (names_find(&job->members, name))
        return FAIL(error, STATUS_BAD_INPUT, "the patterns list the tensor '%s' twice", name);
    const PlainWeights member = {name, tensor->data.data, tensor->data.size / sizeof(uint16_t)};
    return names_put(&job->members, job->arena, name, job, error) &&
           LIST_PUSH(job->arena, &group->members, member, error);
}

/* A module with a weight of its own and none of the list's is a Linear, which ignores the list. */
static bool add_members(Compressor *job, PlannedGroup *group, const ModulePattern *pattern,
                        Error *error)
{
    const size_t count = pattern->entries.count;
    const char *own = dfloat_name_within(job->arena, group->module, "weight", error);
    const char **names = own ? arena_allocate(job->arena, count, sizeof *names, error) : NULL;
    if (!names)
        return false;
    bool has_any = false;
    for (size_t i = 0; i < count; i++) {
        if (!(names[i] = name_of_entry(job, group->module, pattern->entries.items[i], error)))
            return false;
        has_any |= checkpoint_find(&job->source, names[i]) != NULL;
    }
    if (count == 0 || (!has_any && checkpoint_find(&job->source, own)))
        return add_member(job, group, own, error);
    for (size_t i = 0; i < count; i++)
        if (!add_member(job, group, names[i], error))
            return false;
    return true;
}

static bool plan_module(Compressor *job, const char *name, size_t length, Error *error)
{
    PlannedGroup group = {.module = arena_printf(job->arena, error, "%.*s", (int)length, name)};
    if (!group.module)
        return false;
    if (names_find(&job->modules, group.module))
        return true;
    const ModulePattern *pattern;
    if (!names_put(&job->modules, job->arena, group.module, job, error) ||
        !patterns_find(job->patterns, group.module, &pattern, error))
        return false;
    if (!pattern)
        return true;
    for (size_t i = 0; i < job->config.patterns.count; i++) {
        bool matches;
        if (!pattern_matches(job->patterns, i, group.module, &matches, error))
            return false;
        job->is_pattern_used[i] |= matches;
    }
    if (!add_members(job, &group, pattern, error))
        return FAIL_IN(error, "module '%s'", group.module);
    return LIST_PUSH(job->arena, &job->groups, group, error);
}

/* The modules are the root, and each part of a tensor's name before a dot. */
static bool plan_groups(Compressor *job, Error *error)
{
    if (job->config.patterns.count == 0)
        return FAIL(error, STATUS_BAD_INPUT, "the pattern_dict of %s is empty", job->config.path);
    job->is_pattern_used =
        arena_allocate(job->arena, job->config.patterns.count, sizeof(bool), error);
    if (!job->is_pattern_used || !plan_module(job, "", 0, error))
        return false;
    for (size_t i = 0; i < job->source.tensors.count; i++) {
        const char *name = job->source.tensors.items[i].name;
        if (!dfloat_check_name(name, error))
            return false;
        for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
            if (!plan_module(job, name, (size_t)(dot - name), error))
                return false;
    }
    for (size_t i = 0; i < job->config.patterns.count; i++)
        if (!job->is_pattern_used[i])
            return FAIL(error, STATUS_BAD_INPUT, "no module matches the pattern '%s' of %s",
                        job->config.patterns.items[i].expression, job->config.path);
    return true;
}

static bool encode_planned(const Compressor *job, Arena *arena, const PlannedGroup *group,
                           CodedGroup *coded, Error *error)
{
    return encode_group(arena, group->members.items, group->members.count,
                        job->config.threads_per_block, job->config.bytes_per_thread, coded, error);
}

static StoredTensor byte_field(const char *name, Bytes data)
{
    return (StoredTensor){
        .name = name, .dtype = "U8", .shape = {.rank = 1, .dims = {(Dim)data.size}}, .data = data};
}

static bool add_field(Compressor *job, TensorList *list, const PlannedGroup *group,
                      StoredTensor field, Error *error)
{
    if (!(field.name = dfloat_name_within(job->arena, group->module, field.name, error)))
        return false;
    if (checkpoint_find(&job->source, field.name))
        return FAIL(error, STATUS_BAD_INPUT, "tensor '%s' has the name of a group's field",
                    field.name);
    if (list == &job->held &&
        !(field.data.data = arena_copy(job->arena, field.data.data, field.data.size, 1, error)))
        return false;
    return LIST_PUSH(job->arena, list, field, error);
}

static bool add_fields(Compressor *job, Arena *scratch, const PlannedGroup *group, Error *error)
{
    CodedGroup coded;
    const size_t count = group->members.count - 1;
    int64_t *starts = arena_allocate(scratch, count, sizeof *starts, error);
    if (!starts || !encode_planned(job, scratch, group, &coded, error))
        return false;
    for (size_t i = 0; i < count; i++)
        starts[i] = (i ? starts[i - 1] : 0) + (int64_t)group->members.items[i].count;
    const StoredTensor splits = {.name = "split_positions",
                                 .dtype = "I64",
                                 .shape = {.rank = 1, .dims = {(Dim)count}},
                                 .data = {(const uint8_t *)starts, count * sizeof *starts}};
    StoredTensor luts = byte_field("luts", coded.luts);
    luts.shape = (Shape){.rank = 2, .dims = {(Dim)coded.luts.size / TABLE_ENTRIES, TABLE_ENTRIES}};
    TensorList *held = &job->held, *streamed = &job->streamed;
    return add_field(job, held, group, splits, error) && add_field(job, held, group, luts, error) &&
           add_field(job, held, group, byte_field("output_positions", coded.output_positions),
                     error) &&
           add_field(job, streamed, group, byte_field("sign_mantissa", coded.sign_mantissa),
                     error) &&
           add_field(job, streamed, group, byte_field("encoded_exponent", coded.encoded_exponent),
                     error) &&
           add_field(job, streamed, group, byte_field("gaps", coded.gaps), error);
}

/* The header comes first in the file, and needs each field's size. */
static bool list_tensors(Compressor *job, Error *error)
{
    for (size_t i = 0; i < job->groups.count; i++) {
        Arena scratch = {0};
        const bool ok = add_fields(job, &scratch, &job->groups.items[i], error);
        arena_release(&scratch);
        if (!ok)
            return false;
    }
    for (size_t i = 0; i < job->source.tensors.count; i++) {
        const StoredTensor *tensor = &job->source.tensors.items[i];
        if (!names_find(&job->members, tensor->name) &&
            !LIST_PUSH(job->arena, &job->held, *tensor, error))
            return false;
    }
    return true;
}

/* Sizes that divide by 8 come first, then by 4 and by 2, which aligns each tensor's elements. */
static bool order_tensors(Compressor *job, TensorList *all, Error *error)
{
    for (int shift = 3; shift >= 0; shift--)
        for (size_t i = 0; i < job->held.count; i++)
            if (__builtin_ctzll(job->held.items[i].data.size | 8) == shift &&
                !LIST_PUSH(job->arena, all, job->held.items[i], error))
                return false;
    for (size_t i = 0; i < job->streamed.count; i++)
        if (!LIST_PUSH(job->arena, all, job->streamed.items[i], error))
            return false;
    return true;
}

static bool write_tensors(Compressor *job, const char *path, Error *error)
{
    TensorList all = {0};
    SafetensorsWriter writer;
    if (!order_tensors(job, &all, error) ||
        !safetensors_begin(&writer, path, all.items, all.count, error))
        return false;
    for (size_t i = 0; i < all.count && i < job->held.count; i++)
        safetensors_append(&writer, all.items[i].data);
    for (size_t i = 0; i < job->groups.count; i++) {
        Arena scratch = {0};
        CodedGroup coded;
        if (!encode_planned(job, &scratch, &job->groups.items[i], &coded, error)) {
            arena_release(&scratch);
            safetensors_discard(&writer);
            return false;
        }
        safetensors_append(&writer, coded.sign_mantissa);
        safetensors_append(&writer, coded.encoded_exponent);
        safetensors_append(&writer, coded.gaps);
        arena_release(&scratch);
    }
    return safetensors_commit(&writer, error);
}

static bool write_model(Compressor *job, const char *folder, Bytes config, Error *error)
{
    Staging staging = {.arena = job->arena, .folder = folder};
    const char *path = staging_add(&staging, MODEL_FILE, error);
    if (!path || !write_tensors(job, path, error))
        return false;
    path = staging_add(&staging, DFLOAT_CONFIG_NAME, error);
    return path && file_write(path, config, error) && staging_commit(&staging, error);
}

static bool names_coded_weights(Bytes content)
{
    static const char FIELD[] = "encoded_exponent";
    return memmem(content.data, content.size, FIELD, strlen(FIELD)) != NULL;
}

/* A plain checkpoint's files have the same names as ours. */
static bool refuse_replacing(const char *folder, const char *name, Error *error)
{
    return FAIL(error, STATUS_BAD_INPUT,
                "%s: holds a %s that is not of a DFloat11 model; choose another --output-dir",
                folder, name);
}

static bool check_output(const Compressor *job, const char *folder, const char *path, Error *error)
{
    for (size_t i = 0; i < job->source.files.count; i++)
        if (path_is_same_file(path, job->source.files.items[i]))
            return FAIL(error, STATUS_BAD_INPUT, "%s: the output would replace the source", path);
    FileList files = {0};
    const char *config = path_join(job->arena, folder, DFLOAT_CONFIG_NAME, error);
    if (!config ||
        (path_is_folder(folder) && !folder_list(job->arena, folder, ".safetensors", &files, error)))
        return false;
    for (size_t i = 0; i < files.count; i++)
        if (strcmp(basename(files.items[i]), MODEL_FILE) != 0)
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s: holds %s, which would be read as a part of the model", folder,
                        basename(files.items[i]));
    if (access(path, F_OK) == 0 && !file_passes(path, names_coded_weights))
        return refuse_replacing(folder, MODEL_FILE, error);
    return access(config, F_OK) != 0 || is_dfloat_model(config) ||
           refuse_replacing(folder, DFLOAT_CONFIG_NAME, error);
}

bool dfloat_compress(Arena *arena, const CompressOptions *options, Error *error)
{
    Compressor job = {.arena = arena};
    Bytes config;
    const char *model_path = path_join(arena, options->output_folder, MODEL_FILE, error);
    if (!model_path || !dfloat_config_read(arena, options->config, &job.config, error) ||
        !text_read_file(arena, job.config.path, &config, error) ||
        !(job.patterns = patterns_compile(arena, &job.config, error)) ||
        !safetensors_read(arena, options->source, &job.source, error) ||
        !check_output(&job, options->output_folder, model_path, error))
        return false;
    if (!plan_groups(&job, error) || !list_tensors(&job, error))
        return FAIL_IN(error, "%s", options->source);
    if (!write_model(&job, options->output_folder, config, error))
        return false;
    fprintf(options->log, "Groups written: %zu. Tensors in the source: %zu.\n", job.groups.count,
            job.source.tensors.count);
    return true;
}
