#include "formats/tosa_data.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored elements are used in place");

/* Bytes of an element, where two INT4 elements share one. */
static size_t stored_width(DType type, Version version)
{
    if (type == DTYPE_INT48 || (type == DTYPE_SHAPE && version < TOSA_1_0))
        return 6;
    return type == DTYPE_BF16 && version < TOSA_1_0 ? sizeof(float) : dtype_size(type);
}

static bool is_stored_as_held(DType type, Version version)
{
    return type != DTYPE_INT4 && stored_width(type, version) == dtype_size(type);
}

size_t stored_size(DType type, Version version, Dim count)
{
    size_t size;
    if (type == DTYPE_INT4)
        return ((size_t)count + 1) / 2;
    return __builtin_mul_overflow(count, stored_width(type, version), &size) ? SIZE_MAX : size;
}

/* Some of Arm's writers pad data with zeros to a multiple of 8 bytes. */
static bool has_size(Bytes stored, size_t size)
{
    static const uint8_t zeros[8];
    return stored.size == size ||
           (stored.size > size && stored.size - size < 8 && stored.size % 8 == 0 &&
            memcmp(stored.data + size, zeros, stored.size - size) == 0);
}

const char *stored_defect(Bytes stored, const Tensor *tensor, Version version)
{
    const Dim count = tensor_count(tensor);
    if (count < 0 || tensor->type == DTYPE_UNKNOWN)
        return "a constant must state its type and shape";
    /* Arm's tools store an empty shape as one element. */
    const bool is_empty_shape = tensor->type == DTYPE_SHAPE && count == 0 && stored.size == 8;
    const size_t size = stored_size(tensor->type, version, count);
    if (!is_empty_shape && !has_size(stored, size))
        return "the length of the data does not match the type and shape";
    if (tensor->type == DTYPE_BF16 && version < TOSA_1_0)
        for (size_t i = 0; i < size; i += sizeof(float))
            if (stored.data[i] || stored.data[i + 1])
                return "BF16 data holds a value that is not a BF16";
    return NULL;
}

bool stored_is_usable(Bytes stored, const Tensor *tensor, Version version)
{
    if (tensor->type == DTYPE_BOOL)
        for (size_t i = 0; i < stored.size; i++)
            if (stored.data[i] > 1)
                return false;
    return is_stored_as_held(tensor->type, version) &&
           (uintptr_t)stored.data % dtype_size(tensor->type) == 0;
}

/* Elements that grow are converted last to first, so that none is overwritten before it is read. */
void stored_decode(const uint8_t *stored, Tensor *tensor, Version version)
{
    const size_t count = (size_t)tensor_count(tensor);
    uint8_t *held = tensor->data;
    if (tensor->type == DTYPE_BOOL) {
        for (size_t i = 0; i < count; i++)
            held[i] = stored[i] != 0;
    } else if (is_stored_as_held(tensor->type, version)) {
        if (held != stored)
            memcpy(held, stored, tensor_bytes(tensor));
    } else if (tensor->type == DTYPE_INT4) {
        for (size_t i = count; i-- > 0;)
            held[i] = (uint8_t)(((stored[i / 2] >> i % 2 * 4 & 0xf) ^ 8) - 8);
    } else if (tensor->type == DTYPE_BF16) {
        for (size_t i = 0; i < count; i++)
            memcpy(held + 2 * i, stored + 4 * i + 2, 2);
    } else {
        for (size_t i = count; i-- > 0;) {
            uint8_t element[8];
            memset(element, stored[6 * i + 5] & 0x80 ? 0xff : 0, sizeof element);
            memcpy(element, stored + 6 * i, 6);
            memcpy(held + 8 * i, element, sizeof element);
        }
    }
}

bool stored_encode(const Tensor *tensor, Version version, Arena *arena, Bytes *stored, Error *error)
{
    const size_t count = (size_t)tensor_count(tensor);
    const uint8_t *held = tensor->data;
    *stored = (Bytes){held, stored_size(tensor->type, version, (Dim)count)};
    if (is_stored_as_held(tensor->type, version))
        return true;
    uint8_t *bytes = arena_allocate(arena, stored->size, 1, error);
    stored->data = bytes;
    for (size_t i = 0; bytes && i < count; i++) {
        if (tensor->type == DTYPE_INT4)
            bytes[i / 2] |= (uint8_t)((held[i] & 0xf) << i % 2 * 4);
        else if (tensor->type == DTYPE_BF16)
            memcpy(bytes + 4 * i + 2, held + 2 * i, 2);
        else if (dtype_holds(DTYPE_INT48, tensor_real(tensor, (Dim)i)))
            memcpy(bytes + 6 * i, held + 8 * i, 6);
        else
            return FAIL(error, STATUS_UNSUPPORTED, "a file holds only 48 bits of an element");
    }
    return bytes;
}
