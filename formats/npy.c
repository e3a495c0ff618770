#include "formats/npy.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/file.h"
#include "formats/npy_header.h"
#include "tosa/number.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are copied as they are");

/* The element type with the same bytes as a tensor in memory, and that Arm's 1.0 model uses. */
static const NpyType NATIVE[DTYPE_COUNT] = {
    [DTYPE_BOOL] = {'b', 1},  [DTYPE_INT4] = {'i', 1},    [DTYPE_INT8] = {'i', 1},
    [DTYPE_INT16] = {'i', 2}, [DTYPE_INT32] = {'i', 4},   [DTYPE_INT48] = {'i', 8},
    [DTYPE_UINT8] = {'u', 1}, [DTYPE_UINT16] = {'u', 2},  [DTYPE_SHAPE] = {'i', 8},
    [DTYPE_FP16] = {'f', 2},  [DTYPE_FP8E4M3] = {'V', 1}, [DTYPE_FP8E5M2] = {'u', 1},
    [DTYPE_BF16] = {'V', 2},  [DTYPE_FP32] = {'f', 4},    [DTYPE_FP64] = {'f', 8},
};

static const DType FLOAT_OF_SIZE[] = {
    [1] = DTYPE_FP8E5M2, [2] = DTYPE_FP16, [4] = DTYPE_FP32, [8] = DTYPE_FP64};

enum { CHUNK = 16384 }; /* elements converted at a time */

typedef struct {
    int64_t file[CHUNK];   /* elements as the file has them */
    int64_t wide[CHUNK];   /* the value of each integer, or the bits of each float */
    int64_t tensor[CHUNK]; /* elements as the tensor has them, before they are reordered */
} Buffers;

static bool same_type(NpyType a, NpyType b)
{
    return a.kind == b.kind && a.size == b.size;
}

#define COPY_AS(To, to, From, from, count) \
    for (size_t i = 0; i < (count); i++)   \
    ((To *)(to))[i] = (To)((const From *)(from))[i]

static void widen(int64_t *restrict wide, const void *restrict elements, NpyType type, size_t count)
{
    switch (type.kind == 'i' ? -(int)type.size : (int)type.size) {
    case -1: COPY_AS(int64_t, wide, int8_t, elements, count); break;
    case -2: COPY_AS(int64_t, wide, int16_t, elements, count); break;
    case -4: COPY_AS(int64_t, wide, int32_t, elements, count); break;
    case 1: COPY_AS(int64_t, wide, uint8_t, elements, count); break;
    case 2: COPY_AS(int64_t, wide, uint16_t, elements, count); break;
    case 4: COPY_AS(int64_t, wide, uint32_t, elements, count); break;
    default: memcpy(wide, elements, count * sizeof *wide); break;
    }
}

static void narrow(void *restrict elements, size_t size, const int64_t *restrict wide, size_t count)
{
    switch (size) {
    case 1: COPY_AS(uint8_t, elements, int64_t, wide, count); break;
    case 2: COPY_AS(uint16_t, elements, int64_t, wide, count); break;
    case 4: COPY_AS(uint32_t, elements, int64_t, wide, count); break;
    default: memcpy(elements, wide, count * sizeof *wide); break;
    }
}

static void reverse_bytes(uint8_t *elements, size_t size, size_t count)
{
    for (uint8_t *element = elements; element < elements + size * count; element += size) {
        for (size_t i = 0; i < size / 2; i++) {
            const uint8_t byte = element[i];
            element[i] = element[size - 1 - i];
            element[size - 1 - i] = byte;
        }
    }
}

typedef struct {
    FILE *stream;
    NpyHeader header;
    Tensor *tensor;
    int64_t max;   /* of an integer tensor's values */
    bool verbatim; /* whatever bits the file has are the tensor's */
    Buffers *buffers;
} Reader;

static double float_value(NpyType type, int64_t bits)
{
    return type.size == 8 ? double_from_bits((uint64_t)bits)
                          : float_decode(FLOAT_OF_SIZE[type.size], (uint32_t)bits);
}

/* Each convert_ function turns the wide elements into the tensor's bits, and returns how many it
 * converted before meeting one that does not fit. */
static size_t convert_integers(const Reader *reader, const int64_t *wide, size_t count)
{
    /* A uint64 past INT64_MAX looks negative. */
    const int64_t min = reader->header.type.kind == 'u' ? 0 : DTYPES[reader->tensor->type].min;
    size_t i = 0;
    while (i < count && wide[i] >= min && wide[i] <= reader->max)
        i++;
    return i;
}

/* False if a double cannot hold the element exactly. */
static bool real_value(NpyType type, int64_t wide, double *value)
{
    if (type.kind == 'f') {
        *value = float_value(type, wide);
        return true;
    }
    const __int128 whole = type.kind == 'u' ? (__int128)(uint64_t)wide : wide;
    *value = (double)whole;
    return (__int128)*value == whole;
}

static bool holds(const Reader *reader, double value)
{
    const DType type = reader->tensor->type;
    const bool is_upper_half = reader->max > DTYPES[type].max && value > 0 &&
                               value <= (double)reader->max && value == trunc(value);
    return is_upper_half || dtype_holds(type, value);
}

static size_t convert_reals(const Reader *reader, int64_t *wide, size_t count)
{
    const NpyType from = reader->header.type;
    const DType to = reader->tensor->type;
    const bool bf16_in_float32 = to == DTYPE_BF16 && same_type(from, NATIVE[DTYPE_FP32]);
    for (size_t i = 0; i < count; i++) {
        if (bf16_in_float32 && (wide[i] & 0xffff) == 0) {
            wide[i] >>= 16; /* which keeps the payload of a NaN */
            continue;
        }
        double value;
        if (!real_value(from, wide[i], &value) || !holds(reader, value))
            return i;
        if (to == DTYPE_FP64)
            wide[i] = (int64_t)double_to_bits(value);
        else
            wide[i] = dtype_is_float(to) ? float_encode(to, value) : (int64_t)value;
    }
    return count;
}

/* The coordinates of the element at `position` in the file. */
static Shape file_coordinates(const NpyHeader *header, Dim position)
{
    if (!header->fortran_order)
        return shape_coordinates(&header->shape, position);
    Shape coordinates = {.rank = header->shape.rank};
    for (int axis = 0; axis < header->shape.rank; axis++) {
        coordinates.dims[axis] = position % header->shape.dims[axis];
        position /= header->shape.dims[axis];
    }
    return coordinates;
}

static bool report_misfit(const Reader *reader, Dim position, int64_t wide, Error *error)
{
    const NpyType type = reader->header.type;
    char value[32];
    if (type.kind == 'f')
        snprintf(value, sizeof value, "%.*g", type.size == 8 ? 17 : 9, float_value(type, wide));
    else if (type.kind == 'u')
        snprintf(value, sizeof value, "%" PRIu64, (uint64_t)wide);
    else
        snprintf(value, sizeof value, "%" PRId64, wide);
    const Shape coordinates = file_coordinates(&reader->header, position);
    return FAIL(error, STATUS_BAD_INPUT, "element %s is %s, which is not a value of %s",
                shape_text(&coordinates).text, value, dtype_name(reader->tensor->type));
}

/* Reads the next `count` elements, the first of which is at `position` in the file. */
static bool read_chunk(const Reader *reader, Dim position, size_t count, void *out, Error *error)
{
    const NpyType from = reader->header.type;
    const DType to = reader->tensor->type;
    void *elements = reader->verbatim ? out : reader->buffers->file;
    if (fread(elements, from.size, count, reader->stream) != count)
        return FAIL(error, STATUS_SYSTEM, "cannot read the data");
    if (reader->header.big_endian)
        reverse_bytes(elements, from.size, count);
    if (reader->verbatim)
        return true;

    int64_t *wide = reader->buffers->wide;
    widen(wide, elements, from, count);
    const size_t done = from.kind == 'f' || dtype_is_float(to)
                            ? convert_reals(reader, wide, count)
                            : convert_integers(reader, wide, count);
    if (done < count)
        return report_misfit(reader, position + (Dim)done, wide[done], error);
    narrow(out, dtype_size(to), wide, count);
    return true;
}

/* Moves elements, which follow each other in Fortran order from `position`, into the tensor. */
static void scatter_chunk(const Reader *reader, Dim position, size_t count, const uint8_t *elements)
{
    const Shape *shape = &reader->header.shape;
    const size_t size = dtype_size(reader->tensor->type);
    Shape at = file_coordinates(&reader->header, position);
    for (size_t i = 0; i < count; i++) {
        Dim offset = 0;
        for (int axis = 0; axis < shape->rank; axis++)
            offset = offset * shape->dims[axis] + at.dims[axis];
        memcpy((uint8_t *)reader->tensor->data + (size_t)offset * size, elements + i * size, size);
        for (int axis = 0; axis < shape->rank && ++at.dims[axis] == shape->dims[axis]; axis++)
            at.dims[axis] = 0;
    }
}

static size_t chunk_length(const Tensor *tensor, Dim position)
{
    const Dim left = tensor_count(tensor) - position;
    return (size_t)(left < CHUNK ? left : CHUNK);
}

static bool read_data(const Reader *reader, Error *error)
{
    const Tensor *tensor = reader->tensor;
    for (Dim position = 0; position < tensor_count(tensor); position += CHUNK) {
        const size_t count = chunk_length(tensor, position);
        void *out = reader->header.fortran_order
                        ? (void *)reader->buffers->tensor
                        : (uint8_t *)tensor->data + (size_t)position * dtype_size(tensor->type);
        if (!read_chunk(reader, position, count, out, error))
            return false;
        if (reader->header.fortran_order)
            scatter_chunk(reader, position, count, out);
    }
    return true;
}

static bool check_convertible(NpyType from, DType to, Error *error)
{
    if (from.kind == 'V')
        return FAIL(error, STATUS_BAD_INPUT, "raw elements of type V%zu stand for %s, not %s",
                    from.size, dtype_name(from.size == 2 ? DTYPE_BF16 : DTYPE_FP8E4M3),
                    dtype_name(to));
    /* The bits of a short float are often saved as integers, and may pass for one of its values. */
    const bool may_be_bits = (from.kind == 'i' || from.kind == 'u') && dtype_is_float(to) &&
                             from.size == dtype_size(to) && from.size < sizeof(float);
    return !may_be_bits ||
           FAIL(error, STATUS_BAD_INPUT,
                "%zu-bit integers could be the bits of %s or numbers; save bits with "
                ".view('%c%zu'), or numbers with .astype('f4')",
                8 * from.size, dtype_name(to), NATIVE[to].kind, from.size);
}

static bool check_header(Reader *reader, Error *error)
{
    const NpyHeader *header = &reader->header;
    const Tensor *tensor = reader->tensor;
    /* Arm's generator stores some tensors of rank 0 with rank 1. */
    const bool both_single = shape_size(&header->shape) == 1 && tensor_count(tensor) == 1;
    if (!both_single && !shape_equal(&header->shape, &tensor->shape))
        return FAIL(error, STATUS_BAD_INPUT, "the array has shape %s, and the tensor %s",
                    shape_text(&header->shape).text, shape_text(&tensor->shape).text);

    const bool fills_storage = (size_t)DTYPES[tensor->type].bits == 8 * dtype_size(tensor->type);
    reader->verbatim =
        (same_type(header->type, NATIVE[tensor->type]) && fills_storage) ||
        (header->type.kind == 'f' && FLOAT_OF_SIZE[header->type.size] == tensor->type);
    return reader->verbatim || check_convertible(header->type, tensor->type, error);
}

static bool read_tensor(const char *path, Tensor *tensor, int64_t max, Error *error)
{
    tensor->data = NULL;
    Reader reader = {.stream = file_open(path, error), .tensor = tensor, .max = max};
    if (!reader.stream)
        return false;
    reader.buffers = memory_aligned(1, sizeof *reader.buffers, error);
    const bool ok = reader.buffers && npy_header_read(reader.stream, &reader.header, error) &&
                    check_header(&reader, error) && tensor_allocate(tensor, error) &&
                    read_data(&reader, error);
    free(reader.buffers);
    fclose(reader.stream);
    if (!ok)
        tensor_free(tensor);
    return ok || FAIL_IN(error, "%s", path);
}

bool npy_read(const char *path, Tensor *tensor, Error *error)
{
    return read_tensor(path, tensor, DTYPES[tensor->type].max, error);
}

bool npy_read_signless(const char *path, Tensor *tensor, Error *error)
{
    return read_tensor(path, tensor, 2 * DTYPES[tensor->type].max + 1, error);
}

bool npy_read_header(const char *path, NpyHeader *header, Error *error)
{
    FILE *stream = file_open(path, error);
    if (!stream)
        return false;
    const bool ok = npy_header_read(stream, header, error);
    fclose(stream);
    return ok || FAIL_IN(error, "%s", path);
}

bool npy_read_shape(const char *path, Shape *shape, Error *error)
{
    NpyHeader header;
    if (!npy_read_header(path, &header, error))
        return false;
    *shape = header.shape;
    return true;
}

static NpyType written_type(DType type, Version version)
{
    const NpyType native = NATIVE[type];
    if (type == DTYPE_BF16 && version < TOSA_1_0)
        return NATIVE[DTYPE_FP32];
    const bool is_short_integer = !dtype_is_float(type) && type != DTYPE_BOOL && native.size < 4;
    return is_short_integer && version < TOSA_0_80 ? NATIVE[DTYPE_INT32] : native;
}

static bool write_widened(FILE *stream, const Tensor *tensor, NpyType type, Error *error)
{
    Buffers *buffers = memory_aligned(1, sizeof *buffers, error);
    if (!buffers)
        return false;
    const NpyType native = NATIVE[tensor->type];
    for (Dim position = 0; position < tensor_count(tensor); position += CHUNK) {
        const size_t count = chunk_length(tensor, position);
        widen(buffers->wide, (uint8_t *)tensor->data + (size_t)position * native.size, native,
              count);
        if (tensor->type == DTYPE_BF16)
            for (size_t i = 0; i < count; i++)
                buffers->wide[i] <<= 16;
        narrow(buffers->file, type.size, buffers->wide, count);
        fwrite(buffers->file, type.size, count, stream);
    }
    free(buffers);
    return true;
}

bool npy_print(const Tensor *tensor, Version version, FILE *stream, Error *error)
{
    const NpyType type = written_type(tensor->type, version);
    npy_header_write(stream, type, &tensor->shape);
    if (!same_type(type, NATIVE[tensor->type]))
        return write_widened(stream, tensor, type, error);
    fwrite(tensor->data, 1, tensor_bytes(tensor), stream);
    return true;
}

bool npy_write(const char *path, const Tensor *tensor, Version version, Error *error)
{
    OutputFile file;
    if (!output_open(&file, path, error))
        return false;
    if (npy_print(tensor, version, file.stream, error))
        return output_commit(&file, error);
    output_discard(&file);
    return false;
}
