/* A JSON or YAML file that gives shapes by name: {"fc.weight": [48, 80]}. An entry may also be a
 * type code and a shape, {"data": [1, [1, 3, 224, 224]]}, as in Caffe2's value_info.json. */
#pragma once

#include "base/file.h"
#include "base/names.h"
#include "tosa/tensor.h"

typedef struct {
    const char *name;
    Shape shape;
} NamedShape;

/* All zeros is a file without entries. */
typedef struct {
    LIST(NamedShape *) entries; /* in the file's order */
    NameTable by_name;
    FileList files; /* that were read */
} ShapesFile;

/* Also takes the headers of safetensors: a file, told by its content, or a folder of shards. */
bool shapes_read(Arena *arena, const char *path, ShapesFile *shapes, Error *error);

/* Only JSON or YAML, and refuses a size of 0. */
bool shapes_read_positive(Arena *arena, const char *path, ShapesFile *shapes, Error *error);

/* `name` is not copied. */
bool shapes_add(Arena *arena, ShapesFile *shapes, const char *name, const Shape *shape,
                Error *error);

/* NULL if the file has none of that name. */
const Shape *shapes_find(const ShapesFile *shapes, const char *name);
