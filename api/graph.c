#include "api/boundary.h"
#include "base/limits.h"
#include "formats/model.h"
#include "lower/caffe2/model.h"
#include "lower/mil/program.h"
#include "lower/mil/read/forms.h"
#include "tosa/validate.h"

static bool wrap(Graph *loaded, tc_graph **graph, Error *error)
{
    *graph = loaded ? arena_allocate(&loaded->arena, 1, sizeof **graph, error) : NULL;
    if (*graph)
        (*graph)->graph = loaded;
    else
        graph_destroy(loaded);
    return *graph;
}

static Graph *refuse_source_model(const char *name, Error *error)
{
    error_set(
        error, STATUS_UNSUPPORTED,
        "%s: is in another framework's format; lower it to TOSA with 'tosacheck convert' first",
        name);
    return NULL;
}

tc_status tc_graph_load(const void *bytes, size_t size, tc_graph **graph, tc_error *error)
{
    Entry entry;
    enter(&entry);
    if (!limits_check_environment(&entry.error))
        return leave(&entry, wrap(NULL, graph, &entry.error), error);
    const Bytes content = {bytes, size};
    Graph *loaded = size > 0 && (is_net(content) || mil_looks_like_text(content))
                        ? refuse_source_model("the model", &entry.error)
                        : model_read_memory(content, NULL, &entry.error);
    return leave(&entry, wrap(loaded, graph, &entry.error), error);
}

tc_status tc_graph_load_file(const char *path, tc_graph **graph, tc_error *error)
{
    Entry entry;
    enter(&entry);
    if (!limits_check_environment(&entry.error))
        return leave(&entry, wrap(NULL, graph, &entry.error), error);
    /* Not is_source_model, which would make each user link what DFloat11 needs. */
    Graph *loaded = is_mil_program(path) || is_net_model(path)
                        ? refuse_source_model(path, &entry.error)
                        : model_read(path, &entry.error);
    return leave(&entry, wrap(loaded, graph, &entry.error), error);
}

void tc_graph_free(tc_graph *graph)
{
    if (graph)
        graph_destroy(graph->graph);
}

size_t tc_graph_input_count(const tc_graph *graph)
{
    return graph_main(graph->graph)->inputs.count;
}

size_t tc_graph_output_count(const tc_graph *graph)
{
    return graph_main(graph->graph)->outputs.count;
}

static tc_tensor describe(const ValueList *values, size_t index)
{
    if (index >= values->count)
        return (tc_tensor){0};
    tc_tensor tensor = tensor_export(values->items[index]->name, &values->items[index]->tensor);
    tensor.data = NULL;
    return tensor;
}

tc_tensor tc_graph_input(const tc_graph *graph, size_t index)
{
    return describe(&graph_main(graph->graph)->inputs, index);
}

tc_tensor tc_graph_output(const tc_graph *graph, size_t index)
{
    return describe(&graph_main(graph->graph)->outputs, index);
}

static bool set_shape(const ValueList *inputs, size_t index, const Shape *shape, Error *error)
{
    if (index >= inputs->count)
        return FAIL(error, STATUS_BAD_INPUT, "there is no input %zu among %zu", index,
                    inputs->count);
    Value *input = inputs->items[index];
    return shape_merge(&input->tensor.shape, shape) ||
           FAIL(error, STATUS_BAD_INPUT, "input '%s' is %s, which %s does not fit", input->name,
                shape_text(&input->tensor.shape).text, shape_text(shape).text);
}

tc_status tc_graph_set_input_shape(tc_graph *graph, size_t index, int32_t rank,
                                   const int64_t *shape, tc_error *error)
{
    Entry entry;
    enter(&entry);
    Shape given;
    const bool ok = shape_import(rank, shape, &given, &entry.error) &&
                    set_shape(&graph_main(graph->graph)->inputs, index, &given, &entry.error);
    return leave(&entry, ok, error);
}

tc_status tc_graph_validate(tc_graph *graph, tc_level level, tc_error *error)
{
    Entry entry;
    enter(&entry);
    if (level != TC_LEVEL_NONE && level != TC_LEVEL_8K)
        return leave(&entry,
                     FAIL(&entry.error, STATUS_BAD_INPUT, "%d is not a tc_level", (int)level),
                     error);
    graph->is_valid =
        graph_validate(graph->graph, level == TC_LEVEL_8K ? LEVEL_8K : LEVEL_NONE, &entry.error);
    return leave(&entry, graph->is_valid, error);
}
