/* Flatbuffers to documents and back, as a schema describes them. */
#pragma once

#include "formats/buffer.h"
#include "formats/schema.h"

/* Checks every offset. Strings and byte vectors point into `file`; enums stay numbers, which
 * schema_check then checks. `source` is not copied. NULL on failure. */
const Item *flatbuffer_decode(Arena *arena, Bytes file, const char *source, const Table *root,
                              Version version, Error *error);

/* Fills an empty buffer from a document that has passed schema_check, unions included. */
bool flatbuffer_encode(const Item *document, const Table *root, Version version,
                       const char identifier[4], Buffer *file, Error *error);
