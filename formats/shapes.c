#include "formats/shapes.h"

#include "base/file.h"
#include "formats/json5.h"
#include "formats/safetensors.h"
#include "formats/text.h"
#include "formats/yaml.h"

enum { CAFFE2_FLOAT = 1 };

static bool starts_like_json(Bytes content)
{
    Text text;
    text_open_memory(&text, content);
    while (text.current == ' ' || text.current == '\t' || is_line_break(text.current))
        text_advance(&text);
    return text.current == '{' || text.current == '/';
}

static bool read_shape(Item sizes, Dim least, Shape *shape, Error *error)
{
    if (!item_expect(&sizes, ITEM_ARRAY, error))
        return false;
    if (sizes.count == 2 && item_at(&sizes, 1).kind == ITEM_ARRAY) {
        const Item code = item_at(&sizes, 0);
        int64_t type;
        if (!item_integer(&code, CAFFE2_FLOAT, CAFFE2_FLOAT, &type, error))
            return FAIL_AT(&sizes, error, "the type before the shape of '%s' must be 1, for float",
                           sizes.key);
        sizes = item_at(&sizes, 1);
    }
    if (sizes.count > MAX_RANK)
        return FAIL_AT(&sizes, error, "'%s' has rank %zu, and the most is %d", sizes.key,
                       sizes.count, MAX_RANK);
    shape->rank = (int)sizes.count;
    for (size_t i = 0; i < sizes.count; i++) {
        Item size = item_at(&sizes, i);
        if (!item_integer(&size, least, INT32_MAX, &shape->dims[i], error))
            return false;
    }
    return shape_size(shape) >= 0 ||
           FAIL_AT(&sizes, error, "'%s' has too many elements", sizes.key);
}

bool shapes_add(Arena *arena, ShapesFile *shapes, const char *name, const Shape *shape,
                Error *error)
{
    NamedShape *entry = arena_copy(arena, &(NamedShape){name, *shape}, 1, sizeof *entry, error);
    return entry && LIST_PUSH(arena, &shapes->entries, entry, error) &&
           names_put(&shapes->by_name, arena, name, &entry->shape, error);
}

static bool read_text(Arena *arena, const char *path, Dim least, ShapesFile *shapes, Error *error)
{
    *shapes = (ShapesFile){0};
    Bytes content;
    if (!text_read_file(arena, path, &content, error))
        return false;
    const Item *root = starts_like_json(content) ? json5_read_memory(arena, content, path, error)
                                                 : yaml_read(arena, content, path, error);
    if (!root || !item_expect(root, ITEM_OBJECT, error))
        return false;
    for (size_t i = 0; i < root->count; i++) {
        const Item member = item_at(root, i);
        Shape shape = {0};
        if (!read_shape(member, least, &shape, error) ||
            !shapes_add(arena, shapes, member.key, &shape, error))
            return false;
    }
    return LIST_PUSH(arena, &shapes->files, path, error);
}

bool shapes_read_positive(Arena *arena, const char *path, ShapesFile *shapes, Error *error)
{
    return read_text(arena, path, 1, shapes, error);
}

bool shapes_read(Arena *arena, const char *path, ShapesFile *shapes, Error *error)
{
    if (!path_is_folder(path)) {
        Bytes content;
        if (!file_map(arena, path, &content, error))
            return false;
        if (!starts_like_safetensors(content))
            return read_text(arena, path, 0, shapes, error);
    }
    Checkpoint checkpoint;
    if (!safetensors_read_header(arena, path, &checkpoint, error))
        return false;
    *shapes = (ShapesFile){.files = checkpoint.files};
    for (size_t i = 0; i < checkpoint.tensors.count; i++) {
        const StoredTensor *tensor = &checkpoint.tensors.items[i];
        if (!shapes_add(arena, shapes, tensor->name, &tensor->shape, error))
            return false;
    }
    return true;
}

const Shape *shapes_find(const ShapesFile *shapes, const char *name)
{
    return names_find(&shapes->by_name, name);
}
