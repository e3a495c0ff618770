#include "conformance/vectors/write_case.h"

#include <string.h>

#include "base/file.h"
#include "formats/descriptor.h"
#include "formats/model.h"
#include "formats/npy.h"
#include "formats/raw.h"
#include "harness/cases/output_names.h"
#include "ref/ref.h"

const char *const EXTRA_NAMES[EXTRA_COUNT] = {"mlir", "bin", "c", "hex"};

static const char FLATBUFFER_NAME[] = "test.tosa";

typedef struct {
    const Vector *vector;
    const Contents *contents;
    VectorFolder *folder;
    Arena arena;
    OutputNames layer_names;
    Descriptor descriptor;
} Writer;

/* One file of the case. */
typedef struct {
    const char *name;
    const char *stem; /* of a tensor's files, from the vectors' folder */
    const Tensor *tensor;
} File;

typedef bool Printer(const Writer *writer, const File *file, FILE *stream, Error *error);

static bool add_file(Writer *writer, const File *file, Printer *print, Error *error)
{
    const char *id = writer->vector->id;
    const char *path =
        file->name && id ? path_join(&writer->arena, id, file->name, error) : file->name;
    MemoryFile memory;
    if (!path || !memory_file_open(&memory, error))
        return false;
    Bytes content;
    const bool ok = print(writer, file, memory.stream, error) &&
                    memory_file_content(&memory, &content, error) &&
                    vector_folder_add(writer->folder, path, content, error);
    memory_file_close(&memory);
    return ok;
}

/* Tensors */

static bool print_npy(const Writer *writer, const File *file, FILE *stream, Error *error)
{
    return npy_print(file->tensor, writer->vector->test->graph->version, stream, error);
}

static bool print_bin(const Writer *writer, const File *file, FILE *stream, Error *error)
{
    (void)writer, (void)error;
    raw_print_bytes(file->tensor, stream);
    return true;
}

static bool print_c(const Writer *writer, const File *file, FILE *stream, Error *error)
{
    (void)writer, (void)error;
    raw_print_c(file->tensor, file->stem, stream);
    return true;
}

static bool print_hex(const Writer *writer, const File *file, FILE *stream, Error *error)
{
    (void)writer, (void)error;
    raw_print_hex(file->tensor, stream);
    return true;
}

static const struct {
    Extra extra;
    const char *extension;
    Printer *print;
} TENSOR_FORMS[] = {
    {EXTRA_BIN, "bin", print_bin}, {EXTRA_C, "h", print_c}, {EXTRA_HEX, "hex", print_hex}};

/* `name` ends in .npy, and is NULL if it could not be made. */
static bool add_tensor(Writer *writer, const char *name, const Tensor *tensor, Error *error)
{
    Arena *arena = &writer->arena;
    File file = {name, .tensor = tensor};
    if (!add_file(writer, &file, print_npy, error))
        return false;
    const int length = (int)(strlen(name) - strlen(".npy"));
    const char *id = writer->vector->id;
    file.stem = arena_printf(arena, error, "%s%s%.*s", id ? id : "", id ? "/" : "", length, name);
    for (size_t i = 0; file.stem && i < COUNT_OF(TENSOR_FORMS); i++) {
        if (!writer->contents->extras[TENSOR_FORMS[i].extra])
            continue;
        file.name = arena_printf(arena, error, "%.*s.%s", length, name, TENSOR_FORMS[i].extension);
        if (!add_file(writer, &file, TENSOR_FORMS[i].print, error))
            return false;
    }
    return file.stem != NULL;
}

/* Invocations */

/* Adds operand `index` of the current invocation to `list`, and returns its file. */
static const char *describe(Writer *writer, NamedTensors *list, const char *role,
                            const ValueList *values, size_t index, Error *error)
{
    return descriptor_add_file(&writer->arena, &writer->descriptor, list, role,
                               values->items[index]->name, "npy", error);
}

/* A stored graph that is not valid comes without data, and any data will do for it. The tensor
 * stays without where its declaration is too wild. */
static bool make_zeros(Arena *arena, Tensor *tensor, Error *error)
{
    enum { MOST_ELEMENTS = 1 << 20 };
    const Dim count = tensor_count(tensor);
    tensor->data = NULL;
    if (tensor->type == DTYPE_UNKNOWN || count <= 0 || count > MOST_ELEMENTS)
        return true;
    tensor->data = arena_allocate(arena, (size_t)count, dtype_size(tensor->type), error);
    return tensor->data != NULL;
}

/* `inputs` and `expected` may be NULL. */
static bool add_invocation(Writer *writer, const Tensor *inputs, const Tensor *expected,
                           Error *error)
{
    const Block *block = graph_main(writer->vector->test->graph);
    DescribedRun run = {0};
    for (size_t i = 0; i < block->inputs.count; i++) {
        Tensor input = inputs ? inputs[i] : block->inputs.items[i]->tensor;
        if (!inputs && !make_zeros(&writer->arena, &input, error))
            return false;
        if (input.data &&
            !add_tensor(writer, describe(writer, &run.inputs, "input", &block->inputs, i, error),
                        &input, error))
            return false;
    }
    for (size_t i = 0; i < block->outputs.count; i++) {
        const char *file = describe(writer, &run.outputs, "result", &block->outputs, i, error);
        if (!file || (expected &&
                      !add_tensor(writer, path_join(&writer->arena, CASE_GOLDENS_NAME, file, error),
                                  &expected[i], error)))
            return false;
    }
    return LIST_PUSH(&writer->arena, &writer->descriptor.runs, run, error);
}

static bool add_invocations(Writer *writer, Error *error)
{
    const Vector *vector = writer->vector;
    const size_t count = vector->test->invocations.count;
    for (size_t i = 0; i < count; i++)
        if (!add_invocation(writer, vector->test->invocations.items[i].inputs,
                            vector->expected ? vector->expected[i] : NULL, error))
            return false;
    return count > 0 || add_invocation(writer, NULL, NULL, error);
}

/* Layers */

static bool add_layer(void *context, const Block *block, const Value *value, const Tensor *tensor,
                      Error *error)
{
    Writer *writer = context;
    return !is_intermediate(value) ||
           add_tensor(writer, output_names_intermediate(&writer->layer_names, block, value, error),
                      tensor, error);
}

static bool add_layers(Writer *writer, Error *error)
{
    const Vector *vector = writer->vector;
    if (!writer->contents->layers || !vector->expected)
        return true;
    Backend observed = *vector->reference;
    observed.settings = &(RefOptions){.observer = add_layer, .observer_context = writer};
    writer->layer_names.arena = &writer->arena;
    Buffers buffers;
    return buffers_create(&writer->arena, vector->test, &buffers, error) &&
           backend_execute(&observed, vector->test->graph, vector->threads, &buffers, error);
}

/* The graph and the descriptor */

static bool print_graph(const Writer *writer, const File *file, FILE *stream, Error *error)
{
    return model_print(writer->vector->test->graph, file->name, stream, error);
}

static bool add_mlir(Writer *writer, Error *omission, Error *error)
{
    if (!writer->contents->extras[EXTRA_MLIR] ||
        add_file(writer, &(File){.name = "test.mlir"}, print_graph, error))
        return true;
    *omission = *error;
    return error->status == STATUS_UNSUPPORTED;
}

static bool print_descriptor(const Writer *writer, const File *file, FILE *stream, Error *error)
{
    (void)file;
    return descriptor_print(&writer->descriptor, stream, error);
}

static bool add_the_rest(Writer *writer, Error *omission, Error *error)
{
    if (add_file(writer, &(File){.name = "test.json"}, print_graph, error) &&
        add_mlir(writer, omission, error) && add_invocations(writer, error) &&
        add_layers(writer, error) &&
        add_file(writer, &(File){.name = CASE_DESCRIPTOR_NAME}, print_descriptor, error))
        return true;
    if (error->status == STATUS_UNSUPPORTED) /* too late to leave the case out */
        error->status = STATUS_BAD_INPUT;
    return false;
}

bool vector_write(const Vector *vector, const Contents *contents, VectorFolder *folder,
                  Error *omission, Error *error)
{
    const Case *test = vector->test;
    if (!test->graph)
        return FAIL(error, STATUS_UNSUPPORTED, "no file can hold this fault: %s",
                    test->validity.message);
    Writer writer = {vector, contents, folder,
                     .descriptor = {.model_file = FLATBUFFER_NAME,
                                    .states_status = true,
                                    .expected_status = vector->status,
                                    .is_vector = true,
                                    .is_generated = test->is_generated,
                                    .has_synthetic_weights = test->has_synthetic_weights,
                                    .has_data_set = test->has_data_set,
                                    .data_set = test->data_set}};
    const bool ok = add_file(&writer, &(File){.name = FLATBUFFER_NAME}, print_graph, error) &&
                    add_the_rest(&writer, omission, error);
    arena_release(&writer.arena);
    return ok;
}
