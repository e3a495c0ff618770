/* Bytes that grow on the heap, for data too large to outgrow copies of itself in an arena. */
#pragma once

#include "base/memory.h"

/* All zeros is the empty buffer. Release `data` with free(). */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
} Buffer;

/* Makes room for `extra` more bytes. */
bool buffer_reserve(Buffer *buffer, size_t extra, Error *error);

bool buffer_append(Buffer *buffer, const void *bytes, size_t size, Error *error);
