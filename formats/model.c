#include "formats/model.h"

#include "formats/json5.h"
#include "formats/tosa_document.h"

static Graph *read_document(Arena *arena, const Item *root, Error *error)
{
    Graph *graph = root ? tosa_document_take(root, (Bytes){0}, error) : NULL;
    arena_release(arena);
    return graph;
}

Graph *model_read(const char *path, Error *error)
{
    Arena arena = {0};
    return read_document(&arena, json5_read_file(&arena, path, error), error);
}

Graph *model_read_memory(Bytes content, const char *source, Error *error)
{
    Arena arena = {0};
    return read_document(&arena, json5_read_memory(&arena, content, source, error), error);
}
