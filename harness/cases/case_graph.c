#include "harness/cases/case_graph.h"

#include <string.h>

#include "base/file.h"
#include "formats/json5.h"
#include "formats/model.h"
#include "formats/tosa_document.h"
#include "harness/cases/case_source.h"

typedef struct {
    Case *test;
    const char *path;
    const CaseOptions *options;
    Arena *scratch;
    Descriptor *descriptor;
    Error *error;
} Reader;

static bool check_suits_tosa(const Reader *reader)
{
    ModelChoices others = reader->options->choices;
    if (others.weights || reader->descriptor->weights_file)
        others.weights = others.shapes = NULL;
    if (reader->descriptor->function)
        return FAIL(reader->error, STATUS_BAD_INPUT,
                    "%s: a TOSA graph needs no lowering, so 'function' does not apply",
                    reader->path);
    return check_no_model_choices(&others, reader->path, "a TOSA graph", reader->error);
}

/* If the graph cannot be read, that is the better message: it may be a damaged source model. */
static Graph *accept_tosa(const Reader *reader, Graph *graph)
{
    reader->test->has_synthetic_weights |= graph && graph_is_marked_synthetic(graph);
    if (!graph ||
        (check_suits_tosa(reader) && case_bind_weights(reader->test, graph, reader->descriptor,
                                                       reader->options, reader->error)))
        return graph;
    graph_destroy(graph);
    return NULL;
}

static Graph *read_model(const Reader *reader, const char *model)
{
    if (is_source_model(model))
        return case_lower(reader->test, model, reader->descriptor, reader->options, reader->error);
    return accept_tosa(reader, model_read(model, reader->error));
}

static Graph *read_described_graph(const Reader *reader, const Item *root)
{
    Case *test = reader->test;
    Descriptor *descriptor = reader->descriptor;
    if (!descriptor_read(reader->scratch, root, descriptor, reader->error))
        return NULL;
    test->states_status = descriptor->states_status;
    test->expected_status = descriptor->expected_status;
    test->goldens_are_exact =
        descriptor->graph || descriptor->is_vector || descriptor->floats_are_exact;
    test->tolerance = descriptor->tolerance;
    test->has_synthetic_weights = descriptor->has_synthetic_weights;
    test->is_vector = descriptor->is_vector;
    test->is_generated = descriptor->is_generated;
    test->has_data_set = descriptor->has_data_set;
    test->data_set = descriptor->data_set;
    if (descriptor->graph)
        return accept_tosa(reader,
                           tosa_document_read(descriptor->graph, (Bytes){0}, reader->error));
    const char *model =
        path_join(reader->scratch, test->folder, descriptor->model_file, reader->error);
    return model && case_add_file(reader->test, model, reader->error) ? read_model(reader, model)
                                                                      : NULL;
}

static bool is_named_as_descriptor(const char *path)
{
    return strcmp(basename(path), CASE_DESCRIPTOR_NAME) == 0;
}

static bool describe_bare_model(const Reader *reader)
{
    reader->test->is_bare = true;
    return LIST_PUSH(&reader->test->arena, &reader->descriptor->runs, (DescribedRun){0},
                     reader->error);
}

/* A JSON5 file is parsed once, whichever it turns out to be. Other formats fail that at once. */
static Graph *read_graph(const Reader *reader)
{
    Error *error = reader->error;
    if (!is_named_as_descriptor(reader->path) && is_source_model(reader->path))
        return describe_bare_model(reader) ? read_model(reader, reader->path) : NULL;
    const Item *root = json5_read_file(reader->scratch, reader->path, error);
    if (!root && (error->status != STATUS_BAD_INPUT || is_named_as_descriptor(reader->path)))
        return NULL;
    if (root && (is_descriptor(root) || is_named_as_descriptor(reader->path)))
        return read_described_graph(reader, root);

    if (!describe_bare_model(reader))
        return NULL;
    Graph *graph = root ? tosa_document_read(root, (Bytes){0}, error) : NULL;
    arena_release(reader->scratch);
    return accept_tosa(reader, root ? graph : model_read(reader->path, error));
}

Graph *case_read_graph(Case *test, const char *path, const CaseOptions *options, Arena *scratch,
                       Descriptor *descriptor, Error *error)
{
    return read_graph(&(Reader){test, path, options, scratch, descriptor, error});
}
