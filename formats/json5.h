/* Reads JSON5, in UTF-8 or UTF-16, into a document that lives in `arena`. NULL on failure. */
#pragma once

#include "formats/document.h"

/* Streams the file, so memory is needed only for its values. */
const Item *json5_read_file(Arena *arena, const char *path, Error *error);

/* `source` names the text in messages, and may be NULL. Neither need outlive the call. */
const Item *json5_read_memory(Arena *arena, Bytes text, const char *source, Error *error);
