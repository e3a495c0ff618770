#include "harness/dfloat11/comparand.h"

#include <inttypes.h>
#include <string.h>

#include "formats/npy.h"

static const char NPY[] = ".npy";

static const char *name_of_array(Arena *arena, const char *path, Error *error)
{
    const char *name = basename(path);
    return arena_printf(arena, error, "%.*s", (int)(strlen(name) - strlen(NPY)), name);
}

static bool add_array(Arena *arena, const char *path, Checkpoint *comparand, Error *error)
{
    NpyHeader header;
    if (!npy_read_header(path, &header, error))
        return false;
    if (header.big_endian || (header.fortran_order && header.shape.rank > 1))
        return FAIL(error, STATUS_UNSUPPORTED, "%s: must be little-endian and in row-major order",
                    path);
    const char kind = header.type.kind;
    StoredTensor tensor = {.name = name_of_array(arena, path, error),
                           .dtype = kind == 'b' ? "BOOL"
                                                : arena_printf(arena, error, "%c%zu",
                                                               kind == 'f'   ? 'F'
                                                               : kind == 'i' ? 'I'
                                                                             : 'U',
                                                               8 * header.type.size),
                           .shape = header.shape,
                           .data.size = (size_t)shape_size(&header.shape) * header.type.size,
                           .file = path};
    Bytes content;
    if (!tensor.name || !tensor.dtype || !file_map(arena, path, &content, error))
        return false;
    tensor.data.data = content.data + content.size - tensor.data.size;
    return LIST_PUSH(arena, &comparand->tensors, tensor, error);
}

/* Or the arrays would pass without being read. */
static bool check_none_is_hidden(Arena *arena, const FileList *arrays, const Checkpoint *shards,
                                 Error *error)
{
    for (size_t i = 0; i < arrays->count; i++) {
        const char *name = name_of_array(arena, arrays->items[i], error);
        if (!name)
            return false;
        const StoredTensor *tensor = checkpoint_find(shards, name);
        if (tensor)
            return FAIL(error, STATUS_BAD_INPUT, "the tensor '%s' is in both %s and %s", name,
                        tensor->file, arrays->items[i]);
    }
    return true;
}

bool comparand_read(Arena *arena, const char *path, Checkpoint *comparand, Error *error)
{
    *comparand = (Checkpoint){0};
    FileList shards = {0};
    if (path_is_folder(path) && (!folder_list(arena, path, ".safetensors", &shards, error) ||
                                 !folder_list(arena, path, NPY, &comparand->files, error)))
        return false;
    const FileList arrays = comparand->files;
    if (shards.count > 0 || arrays.count == 0)
        return safetensors_read(arena, path, comparand, error) &&
               check_none_is_hidden(arena, &arrays, comparand, error);
    for (size_t i = 0; i < comparand->files.count; i++)
        if (!add_array(arena, comparand->files.items[i], comparand, error))
            return false;
    return checkpoint_sort(comparand, error);
}

void weight_locate(const char *tensor, const Shape *shape, size_t index, Error *error)
{
    if (shape->rank < 2) {
        error_locate(error, "tensor '%s', weight %zu", tensor, index);
        return;
    }
    const Shape place = shape_coordinates(shape, (Dim)index);
    error_locate(error, "tensor '%s', weight %zu at %s", tensor, index, shape_text(&place).text);
}

static bool have_same_form(const StoredTensor *ours, const StoredTensor *theirs)
{
    const bool holds_bits = stored_tensor_is(ours, "BF16") &&
                            (stored_tensor_is(theirs, "U16") || stored_tensor_is(theirs, "I16"));
    return (holds_bits || stored_tensor_is(theirs, ours->dtype)) &&
           shape_size(&ours->shape) == shape_size(&theirs->shape) &&
           (ours->shape.rank == 1 || theirs->shape.rank == 1 ||
            shape_equal(&ours->shape, &theirs->shape));
}

static uint64_t element_at(const StoredTensor *tensor, size_t index, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, tensor->data.data + index * size, size);
    return bits;
}

bool comparand_matches(const StoredTensor *ours, const StoredTensor *theirs, const char *owner,
                       Error *error)
{
    if (!have_same_form(ours, theirs))
        return FAIL(error, STATUS_BAD_INPUT, "tensor '%s': is %s %s in the model, and %s %s in %s",
                    ours->name, ours->dtype, shape_text(&ours->shape).text, theirs->dtype,
                    shape_text(&theirs->shape).text, owner);
    if (memcmp(ours->data.data, theirs->data.data, ours->data.size) == 0)
        return true;
    const size_t bits = (size_t)stored_tensor_bits(ours), size = (bits + 7) / 8;
    size_t first = 0, differing = 0;
    for (size_t i = 0; i < ours->data.size / size; i++)
        if (element_at(ours, i, size) != element_at(theirs, i, size) && differing++ == 0)
            first = i;
    error_set(error, STATUS_BAD_INPUT,
              "is 0x%0*" PRIx64 " in the model, and 0x%0*" PRIx64 " in %s (%zu of %zu differ)",
              2 * (int)size, element_at(ours, first, size), 2 * (int)size,
              element_at(theirs, first, size), owner, differing, ours->data.size / size);
    weight_locate(ours->name, &theirs->shape, first * size * 8 / bits, error);
    return false;
}
