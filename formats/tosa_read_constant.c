/* The elements of constants: stored bytes, or the `values` that we accept in their place. */
#include <stdlib.h>

#include "formats/tosa_data.h"
#include "formats/tosa_reader.h"
#include "formats/values.h"

/* How many times over the tensors of a file may use its bytes. */
enum { MAX_SHARING = 16 };

static bool allocate_data(Reader *reader, Tensor *tensor)
{
    tensor->data = arena_allocate(&reader->graph->arena, (size_t)tensor_count(tensor),
                                  dtype_size(tensor->type), reader->error);
    return tensor->data;
}

static bool read_values(Reader *reader, const Item *values, Tensor *tensor)
{
    if (tensor_count(tensor) < 0 || tensor->type == DTYPE_UNKNOWN)
        return FAIL_AT(values, reader->error, "'values' needs the tensor's type and shape");
    return values_check_shape(values, &tensor->shape, reader->error) &&
           allocate_data(reader, tensor) &&
           values_read(values, VALUES_ROUNDED, tensor, reader->error);
}

/* Data that follows the flatbuffer, which is how files pass 2 GB. */
static bool is_out_of_line(const Item *declaration)
{
    return checked_integer(item_member(declaration, "offset")) > 1;
}

static bool find_out_of_line(Reader *reader, const Item *declaration, Bytes *stored)
{
    const size_t offset = (size_t)checked_integer(item_member(declaration, "offset"));
    const size_t size = (size_t)checked_integer(item_member(declaration, "size"));
    const char *name = checked_string(item_member(declaration, "name"));
    if (!reader->file.data)
        return FAIL_AT(declaration, reader->error,
                       "the data of '%s' is at an offset, which only a .tosa file can have", name);
    if (offset > reader->file.size || size > reader->file.size - offset)
        return FAIL_AT(declaration, reader->error,
                       "the data of '%s', %zu bytes at %zu, is past the end of the file", name,
                       size, offset);
    reader->out_of_line_bytes += size;
    if (reader->out_of_line_bytes / MAX_SHARING > reader->file.size)
        return FAIL_AT(declaration, reader->error, "tensors share their data over %d times",
                       MAX_SHARING);
    *stored = (Bytes){reader->file.data + offset, size};
    return true;
}

/* Converts the document's own buffer in place, so that a large constant is never held twice. */
static bool take_data(Reader *reader, const Item *data, Tensor *tensor)
{
    PackedBytes *packed = data->packed;
    const size_t held = tensor_bytes(tensor), larger = held > data->count ? held : data->count;
    void *heap = memory_resize(packed->heap, larger, 1, reader->error);
    if (!heap)
        return false;
    *packed = (PackedBytes){0};
    tensor->data = heap;
    stored_decode(heap, tensor, reader->graph->version);
    void *trimmed = realloc(heap, held);
    tensor->data = trimmed ? trimmed : heap;
    return arena_defer(&reader->graph->arena, free, tensor->data, reader->error);
}

bool declares_data(const Item *declaration)
{
    return item_count(item_member(declaration, "data")) > 0 || item_member(declaration, "values") ||
           is_out_of_line(declaration);
}

bool read_constant(Reader *reader, const Item *declaration, Tensor *tensor, const char **defect)
{
    const Version version = reader->graph->version;
    const Item *data = item_member(declaration, "data");
    const Item *values = item_member(declaration, "values");
    if (values && item_count(data) > 0)
        return FAIL_AT(values, reader->error, "a tensor has 'data' or 'values', not both");
    if (values)
        return read_values(reader, values, tensor);

    Bytes stored;
    const bool is_inline = !is_out_of_line(declaration);
    if (!(is_inline ? checked_bytes(data, &reader->scratch, &stored, reader->error)
                    : find_out_of_line(reader, declaration, &stored)))
        return false;
    const char *mismatch = stored_defect(stored, tensor, version);
    if (mismatch) {
        *defect = mismatch;
        return true;
    }
    if (reader->file.data && stored.size > 0 && stored_is_usable(stored, tensor, version)) {
        tensor->data = (void *)stored.data;
        return true;
    }
    if (is_inline && data && data->is_packed && data->packed->heap)
        return take_data(reader, data, tensor);
    if (!allocate_data(reader, tensor))
        return false;
    stored_decode(stored.data, tensor, version);
    return true;
}
