#include "harness/backend.h"

#include <stdlib.h>

#include "tosa/validate.h"

static bool claims_features(const Backend *backend, const Graph *graph, Error *error)
{
    const Features missing = graph_needs(graph, backend->features);
    return !missing || FAIL(error, STATUS_UNSUPPORTED, "the graph needs %s, which is not claimed",
                            FEATURE_NAMES[__builtin_ctz(missing)]);
}

static bool claims_level(const Backend *backend, Graph *graph, Error *error)
{
    const Level level = graph->level;
    if (backend->level == LEVEL_NONE || backend->level == level)
        return true;
    Error excess;
    const bool fits = graph_validate(graph, backend->level, &excess);
    if (!graph_validate(graph, level, error))
        return false;
    return fits || FAIL(error, STATUS_UNSUPPORTED, "only level %s is claimed: %s",
                        LEVEL_NAMES[backend->level], excess.message);
}

bool backend_claims(const Backend *backend, Graph *graph, Error *error)
{
    return claims_features(backend, graph, error) && claims_level(backend, graph, error) &&
           (!backend->calls->supports || backend->calls->supports(backend, graph, error));
}

static Tensor *allocate_like(Arena *arena, const ValueList *values, Error *error)
{
    Tensor *tensors = arena_allocate(arena, values->count, sizeof *tensors, error);
    for (size_t i = 0; tensors && i < values->count; i++) {
        tensors[i] = values->items[i]->tensor;
        if (!tensor_allocate(&tensors[i], error) ||
            !arena_defer(arena, free, tensors[i].data, error))
            return NULL;
    }
    return tensors;
}

Tensor **outputs_allocate(Arena *arena, const Case *test, Error *error)
{
    Tensor **outputs = arena_allocate(arena, test->invocations.count, sizeof(Tensor *), error);
    for (size_t i = 0; outputs && i < test->invocations.count; i++) {
        outputs[i] = allocate_like(arena, &graph_main(test->graph)->outputs, error);
        if (!outputs[i])
            return NULL;
    }
    return outputs;
}

bool backend_execute(const Backend *backend, const Case *test, Threads *threads,
                     Tensor *const *outputs, Error *error)
{
    void *compiled = backend->calls->compile(backend, test->graph, threads, error);
    if (!compiled)
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < test->invocations.count; i++) {
        ok = backend->calls->run(compiled, test->invocations.items[i].inputs, outputs[i], error);
        if (!ok && test->invocations.count > 1)
            error_locate(error, "invocation %zu", i + 1);
    }
    backend->calls->release(compiled);
    return ok;
}
