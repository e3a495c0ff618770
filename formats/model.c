#include "formats/model.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "formats/flatbuffer.h"
#include "formats/json5.h"
#include "formats/json_write.h"
#include "formats/mlir/mlir.h"
#include "formats/recognize.h"
#include "formats/tosa_document.h"
#include "formats/tosa_schema.h"

static const char IDENTIFIER[] = "TOSA";

/* A file or a piece of memory to be read. */
typedef struct {
    const char *source;
    const Bytes *content; /* NULL if `source` is the path to read */
    Arena scratch;
} Input;

static Graph *read_json(Input *input, Error *error)
{
    const Item *root =
        input->content ? json5_read_memory(&input->scratch, *input->content, input->source, error)
                       : json5_read_file(&input->scratch, input->source, error);
    return root ? tosa_document_read(root, (Bytes){0}, error) : NULL;
}

static Graph *decode_flatbuffer(Input *input, Bytes file, Error *error)
{
    Version version;
    const Item *header = flatbuffer_decode(&input->scratch, file, input->source, &TOSA_HEADER_TABLE,
                                           TOSA_1_0, error);
    if (!header || !tosa_schema_version(header, &version, error))
        return NULL;
    const Item *root =
        flatbuffer_decode(&input->scratch, file, input->source, &TOSA_GRAPH_TABLE, version, error);
    return root ? tosa_document_read(root, file, error) : NULL;
}

static void release_arena(void *arena)
{
    arena_release(arena);
}

/* Has the graph release `storage` with itself. */
static bool adopt(Graph *graph, Arena *storage, Error *error)
{
    Arena *kept = arena_copy(&graph->arena, storage, 1, sizeof *storage, error);
    if (!kept)
        return false;
    *storage = (Arena){0};
    return arena_defer(&graph->arena, release_arena, kept, error);
}

static bool keep_content(const Input *input, Arena *storage, Bytes *file, Error *error)
{
    if (!input->content)
        return file_map(storage, input->source, file, error);
    file->size = input->content->size;
    file->data = arena_copy(storage, input->content->data, file->size, 1, error);
    return file->data;
}

/* Constants stay in the file's bytes, which therefore last as long as the graph. */
static Graph *read_flatbuffer(Input *input, Error *error)
{
    Arena storage = {0};
    Bytes file;
    Graph *graph =
        keep_content(input, &storage, &file, error) ? decode_flatbuffer(input, file, error) : NULL;
    if (graph && adopt(graph, &storage, error))
        return graph;
    graph_destroy(graph);
    arena_release(&storage);
    return NULL;
}

/* Comments of any length may come before what tells MLIR from JSON5. */
static Graph *read_text(Input *input, Error *error)
{
    Bytes content = input->content ? *input->content : (Bytes){0};
    if (!input->content && !file_map(&input->scratch, input->source, &content, error))
        return NULL;
    if (mlir_recognize(content))
        return mlir_read(content, input->source, error);
    arena_release(&input->scratch);
    return read_json(input, error);
}

static Graph *read_input(Input *input, Bytes start, Error *error)
{
    Graph *graph = NULL;
    if (is_flatbuffer_of(start, IDENTIFIER))
        graph = read_flatbuffer(input, error);
    else if (check_not_foreign(start, input->source ? input->source : "the model", error))
        graph = read_text(input, error);
    arena_release(&input->scratch);
    return graph;
}

Graph *model_read(const char *path, Error *error)
{
    FILE *file = file_open(path, error);
    if (!file)
        return NULL;
    uint8_t start[RECOGNIZED_BYTES];
    const size_t size = fread(start, 1, sizeof start, file);
    const bool ok = !ferror(file) || FAIL_ERRNO(error, "%s: cannot read", path);
    fclose(file);
    return ok ? read_input(&(Input){.source = path}, (Bytes){start, size}, error) : NULL;
}

Graph *model_read_memory(Bytes content, const char *source, Error *error)
{
    return read_input(&(Input){.source = source, .content = &content}, content, error);
}

static bool write_json(const Graph *graph, Arena *scratch, FILE *stream, Error *error)
{
    const Item *document = tosa_document_write(graph, scratch, error);
    return document && json_write(document, stream, error);
}

static bool write_flatbuffer(const Graph *graph, Arena *scratch, FILE *stream, Error *error)
{
    const Item *document = tosa_document_write(graph, scratch, error);
    Buffer file = {0};
    const bool ok = document && flatbuffer_encode(document, &TOSA_GRAPH_TABLE, graph->version,
                                                  IDENTIFIER, &file, error);
    if (ok)
        fwrite(file.data, 1, file.size, stream);
    free(file.data);
    return ok;
}

static bool write_mlir(const Graph *graph, Arena *scratch, FILE *stream, Error *error)
{
    (void)scratch;
    return mlir_write(graph, stream, error);
}

typedef bool GraphWriter(const Graph *graph, Arena *scratch, FILE *stream, Error *error);

static const struct {
    const char *extension;
    GraphWriter *write;
} WRITERS[] = {{".json", write_json}, {".tosa", write_flatbuffer}, {".mlir", write_mlir}};

static GraphWriter *writer_for(const char *path, Error *error)
{
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(WRITERS); i++)
        if (strcasecmp(extension, WRITERS[i].extension) == 0)
            return WRITERS[i].write;
    error_set(error, STATUS_BAD_INPUT, "%s: the name must end in .json, .tosa or .mlir", path);
    return NULL;
}

bool model_print(const Graph *graph, const char *name, FILE *stream, Error *error)
{
    GraphWriter *write = writer_for(name, error);
    Arena scratch = {0};
    const bool ok = write && (write(graph, &scratch, stream, error) ||
                              FAIL_IN(error, "%s: cannot be written", name));
    arena_release(&scratch);
    return ok;
}

bool model_write(const Graph *graph, const char *path, Error *error)
{
    OutputFile file;
    if (!writer_for(path, error) || !output_open(&file, path, error))
        return false;
    if (model_print(graph, path, file.stream, error))
        return output_commit(&file, error);
    output_discard(&file);
    return false;
}
