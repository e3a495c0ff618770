/* YAML files, as documents. */
#pragma once

#include "formats/document.h"

/* One document. Plain scalars are typed as YAML 1.2's core schema says. An alias shares its
 * anchor's items, within the limit alias-bytes. `source` names the file in messages. */
const Item *yaml_read(Arena *arena, Bytes text, const char *source, Error *error);
const Item *yaml_read_file(Arena *arena, const char *path, Error *error);
