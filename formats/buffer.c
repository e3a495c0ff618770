#include "formats/buffer.h"

#include <string.h>

bool buffer_reserve(Buffer *buffer, size_t extra, Error *error)
{
    if (buffer->data && extra <= buffer->capacity - buffer->size)
        return true;
    /* Growing by a quarter keeps the peak low even if realloc has to copy. */
    const size_t capacity = buffer->size + buffer->size / 4 + extra + 256;
    uint8_t *data = memory_resize(buffer->data, capacity, 1, error);
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool buffer_append(Buffer *buffer, const void *bytes, size_t size, Error *error)
{
    if (!buffer_reserve(buffer, size, error))
        return false;
    if (size > 0)
        memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    return true;
}
