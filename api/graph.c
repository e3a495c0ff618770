#include "api/boundary.h"
#include "formats/model.h"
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

tc_status tc_graph_load(const void *bytes, size_t size, tc_graph **graph, tc_error *error)
{
    Entry entry;
    enter(&entry);
    Graph *loaded = model_read_memory((Bytes){bytes, size}, NULL, &entry.error);
    return leave(&entry, wrap(loaded, graph, &entry.error), error);
}

tc_status tc_graph_load_file(const char *path, tc_graph **graph, tc_error *error)
{
    Entry entry;
    enter(&entry);
    return leave(&entry, wrap(model_read(path, &entry.error), graph, &entry.error), error);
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
