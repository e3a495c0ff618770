#include "harness/dfloat11/decode.h"

#include <stdlib.h>
#include <string.h>

#include "formats/dfloat11/model.h"
#include "harness/backends/built_in.h"
#include "harness/escape.h"
#include "ref/dfloat11.h"

typedef struct {
    Backend backend;
    Threads *threads;
} DecoderChoice;

static bool check_not_among(const char *output, const FileList *inputs, Error *error)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (path_is_same_file(output, inputs->items[i]))
            return FAIL(error, STATUS_BAD_INPUT, "%s: the output would replace the input %s",
                        output, inputs->items[i]);
    return true;
}

static bool check_output(Arena *arena, const char *output, const DFloatModel *model,
                         const ShapesFile *shapes, Error *error)
{
    const char *folder = path_parent(arena, output, error), *extension = strrchr(output, '.');
    if (!folder || !check_not_among(output, &model->files, error) ||
        !check_not_among(output, &shapes->files, error))
        return false;
    return !path_is_same_file(folder, model->folder) || !extension ||
           strcmp(extension, ".safetensors") != 0 ||
           FAIL(error, STATUS_BAD_INPUT,
                "%s: would become part of the model; write it to another folder", output);
}

static bool list_plain(Arena *arena, const DFloatModel *model, int least_bits, int most_bits,
                       TensorList *tensors, Error *error)
{
    for (int bits = most_bits; bits >= least_bits; bits--)
        for (size_t i = 0; i < model->plain.count; i++)
            if (stored_tensor_bits(&model->plain.items[i]) == bits &&
                !LIST_PUSH(arena, tensors, model->plain.items[i], error))
                return false;
    return true;
}

static bool list_members(Arena *arena, const DFloatModel *model, const char *shapes,
                         TensorList *tensors, Error *error)
{
    for (size_t i = 0; i < model->groups.count; i++) {
        const WeightGroup *group = &model->groups.items[i];
        for (size_t j = 0; j < group->members.count; j++) {
            const GroupMember *member = &group->members.items[j];
            const StoredTensor tensor = {member->name, "BF16", member->shape, {0}, NULL};
            if (member->shape.rank == RANK_OPEN)
                return FAIL(error, STATUS_BAD_INPUT,
                            "%s: has no shape for '%s', which has %zu weights in the group '%s'",
                            shapes, member->name, member->count, group->module);
            if (!LIST_PUSH(arena, tensors, tensor, error))
                return false;
        }
    }
    return true;
}

static bool append_group(SafetensorsWriter *writer, const WeightGroup *group, DecoderChoice choice,
                         Error *error)
{
    const size_t count = coded_group_weights(&group->coded);
    uint16_t *weights = memory_aligned(count, sizeof *weights, error);
    const Backend *backend = &choice.backend;
    const bool ok =
        weights && (backend->calls->decode ? backend->calls->decode(backend, &group->coded,
                                                                    choice.threads, weights, error)
                                           : ref_decode_group(&group->coded, weights, error));
    if (ok)
        safetensors_append(writer, (Bytes){(const uint8_t *)weights, count * sizeof *weights});
    else
        weight_group_locate(group, error);
    free(weights);
    return ok;
}

static bool warn_of_absent(Arena *arena, FILE *log, const ShapesFile *shapes, TensorList *tensors,
                           Error *error)
{
    NameTable written = {0};
    for (size_t i = 0; i < tensors->count; i++)
        if (!names_put(&written, arena, tensors->items[i].name, &tensors->items[i], error))
            return false;
    for (size_t i = 0; i < shapes->entries.count; i++) {
        if (names_find(&written, shapes->entries.items[i]->name))
            continue;
        fputs("warning: the shapes name the tensor '", log);
        escape_print(log, shapes->entries.items[i]->name, ESCAPE_TERMINAL);
        fputs("', which the model lacks\n", log);
    }
    return true;
}

/* Wider elements come first, which leaves each tensor aligned. */
static bool write_model(Arena *arena, const DecodeOptions *options, const DFloatModel *model,
                        const ShapesFile *shapes, DecoderChoice choice, TensorList *tensors,
                        Error *error)
{
    if (!list_plain(arena, model, 16, 64, tensors, error))
        return false;
    const size_t wide = tensors->count;
    SafetensorsWriter writer;
    if (!list_members(arena, model, options->shapes, tensors, error) ||
        !list_plain(arena, model, 1, 15, tensors, error) ||
        !warn_of_absent(arena, options->log, shapes, tensors, error) ||
        !safetensors_begin(&writer, options->output, tensors->items, tensors->count, error))
        return false;
    for (size_t i = 0; i < wide; i++)
        safetensors_append(&writer, tensors->items[i].data);
    for (size_t i = 0; i < model->groups.count; i++) {
        if (!append_group(&writer, &model->groups.items[i], choice, error)) {
            safetensors_discard(&writer);
            return false;
        }
    }
    for (size_t i = wide; i < tensors->count; i++) /* members have no data of their own */
        safetensors_append(&writer, tensors->items[i].data);
    return safetensors_commit(&writer, error);
}

bool dfloat_decode(Arena *arena, const DecodeOptions *options, Error *error)
{
    DecoderChoice choice;
    ShapesFile shapes;
    DFloatModel model;
    if (!backend_find(options->backend, &choice.backend, error) ||
        !shapes_read(arena, options->shapes, &shapes, error) ||
        !dfloat_model_read(arena, options->model, &shapes, &model, error) ||
        !check_output(arena, options->output, &model, &shapes, error))
        return false;
    choice.threads = threads_create(options->threads, error);
    if (!choice.threads)
        return false;
    TensorList tensors = {0};
    const bool ok = write_model(arena, options, &model, &shapes, choice, &tensors, error);
    threads_destroy(choice.threads);
    return ok;
}
