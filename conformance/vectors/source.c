#include "conformance/vectors/source.h"

#include "conformance/sources.h"
#include "harness/cases/stored.h"
#include "tosa/convert/convert.h"

typedef struct {
    StoredCases cases;
    SuiteOptions suite;
    CaseOptions loading;
} Source;

static void destroy_graph(void *graph)
{
    graph_destroy(graph);
}

/* A conversion keeps the bits, but may change whether their type says that they are unsigned. */
static void retype(Tensor *tensors, const ValueList *values)
{
    for (size_t i = 0; i < values->count; i++)
        tensors[i].type = values->items[i]->tensor.type;
}

static bool convert(Case *test, Version version, Error *error)
{
    Graph *original = test->graph;
    if (!original || original->version == version)
        return true;
    test->graph = NULL;
    if (!arena_defer(&test->arena, destroy_graph, original, error))
        return false;
    test->graph = graph_convert(original, test->validity.status, version, error);
    for (size_t i = 0; test->graph && i < test->invocations.count; i++) {
        retype(test->invocations.items[i].inputs, &graph_main(test->graph)->inputs);
        retype(test->invocations.items[i].goldens, &graph_main(test->graph)->outputs);
    }
    return test->graph != NULL;
}

static const char *stored_name(const void *source, size_t index, Arena *arena, Error *error)
{
    (void)arena, (void)error;
    return ((const Source *)source)->cases.items[index].name;
}

static bool load_converted(const void *context, size_t index, Case *test, Error *error)
{
    const Source *source = context;
    return stored_load(&source->cases.items[index], &source->loading, test, error) &&
           (!source->suite.has_version || convert(test, source->suite.version, error));
}

bool vector_source_open(Arena *arena, const char *name, const SuiteOptions *suite,
                        const CaseOptions *loading, CaseStream *stream, Error *error)
{
    if (is_suite(name))
        return check_suits_suite(name, loading, error) &&
               suite_open(arena, name, suite, stream, error);
    Source *source = arena_copy(arena, &(Source){.suite = *suite, .loading = *loading}, 1,
                                sizeof *source, error);
    if (!source || !stored_find(arena, name, &source->cases, error) ||
        !stored_check_names(&source->cases, error) ||
        !stored_split_layers(arena, &source->cases, &loading->choices, error))
        return false;
    *stream = (CaseStream){source->cases.count, source, stored_name, load_converted};
    return true;
}
