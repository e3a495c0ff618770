#include "harness/backend.h"

#include <stdlib.h>
#include <string.h>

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
    Error excess = {0};
    graph_validate(graph, backend->level, &excess);
    Error own = {0};
    graph_validate(graph, level, &own);
    if (own.status == STATUS_LIMIT || excess.status == STATUS_LIMIT) {
        *error = own.status == STATUS_LIMIT ? own : excess;
        return false;
    }
    return excess.status == own.status ||
           FAIL(error, STATUS_UNSUPPORTED, "only level %s is claimed: %s",
                LEVEL_NAMES[backend->level], excess.message);
}

bool backend_claims(const Backend *backend, Graph *graph, Error *error)
{
    return claims_features(backend, graph, error) && claims_level(backend, graph, error) &&
           (!backend->calls->supports || backend->calls->supports(backend, graph, error));
}

bool backend_is_available(const Backend *backend, Error *error)
{
    return !backend->obstacle || FAIL(error, STATUS_UNSUPPORTED, "backend %s is unavailable: %s",
                                      backend->name, backend->obstacle);
}

bool backend_has_plan(const Backend *backend, Error *error)
{
    return backend->calls->describe ||
           FAIL(error, STATUS_BAD_INPUT, "backend %s has no plan to show; try --backend native",
                backend->name);
}

static bool allocate_in(Arena *arena, Tensor *tensor, Error *error)
{
    return tensor_allocate(tensor, error) && arena_defer(arena, free, tensor->data, error);
}

static Tensor *allocate_like(Arena *arena, const ValueList *values, Error *error)
{
    Tensor *tensors = arena_allocate(arena, values->count, sizeof *tensors, error);
    for (size_t i = 0; tensors && i < values->count; i++) {
        tensors[i] = values->items[i]->tensor;
        if (!allocate_in(arena, &tensors[i], error))
            return NULL;
    }
    return tensors;
}

bool buffers_allocate(Arena *arena, size_t invocation_count, Buffers *buffers, Error *error)
{
    Tensor **rows = arena_allocate(arena, 2 * invocation_count, sizeof(Tensor *), error);
    if (rows)
        *buffers = (Buffers){.invocation_count = invocation_count,
                             .inputs = rows,
                             .outputs = rows + invocation_count};
    return rows;
}

bool buffers_create(Arena *arena, const Case *test, Buffers *buffers, Error *error)
{
    const Block *block = graph_main(test->graph);
    const size_t count = test->invocations.count;
    if (!buffers_allocate(arena, count, buffers, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        buffers->inputs[i] = test->invocations.items[i].inputs;
        buffers->outputs[i] = allocate_like(arena, &block->outputs, error);
        if (!buffers->outputs[i])
            return false;
    }
    return true;
}

bool buffers_copy_inputs(Arena *arena, const Graph *graph, const Buffers *buffers, Error *error)
{
    const ValueList *values = &graph_main(graph)->inputs;
    for (size_t i = 0; i < buffers->invocation_count; i++) {
        const Tensor *inputs = buffers->inputs[i];
        buffers->inputs[i] = allocate_like(arena, values, error);
        if (!buffers->inputs[i])
            return false;
        for (size_t k = 0; k < values->count; k++)
            memcpy(buffers->inputs[i][k].data, inputs[k].data, tensor_bytes(&inputs[k]));
    }
    return true;
}

bool buffers_widen_outputs(Arena *arena, const Graph *graph, const Buffers *buffers, Error *error)
{
    for (size_t i = 0; i < buffers->invocation_count; i++) {
        for (size_t k = 0; k < graph_main(graph)->outputs.count; k++) {
            Tensor *output = &buffers->outputs[i][k];
            if (!dtype_is_float(output->type))
                continue;
            output->type = DTYPE_FP64;
            if (!allocate_in(arena, output, error))
                return false;
        }
    }
    return true;
}

bool result_lacks_room(const Tensor *result, const Error *failure)
{
    if (failure->is_shortage || failure->status != STATUS_LIMIT)
        return failure->is_shortage;
    Tensor probe = *result;
    Error ignored;
    if (!tensor_allocate(&probe, &ignored))
        return true;
    tensor_free(&probe);
    return false;
}

bool backend_execute(const Backend *backend, const Graph *graph, Threads *threads,
                     const Buffers *buffers, Error *error)
{
    if (backend->calls->execute)
        return backend->calls->execute(backend, graph, buffers, error);
    void *compiled = backend->calls->compile(backend, graph, threads, error);
    if (!compiled)
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < buffers->invocation_count; i++) {
        ok = backend->calls->run(compiled, buffers->inputs[i], buffers->outputs[i], error);
        if (!ok && buffers->invocation_count > 1)
            error_locate(error, "invocation %zu", i + 1);
    }
    if (ok && backend->profile)
        backend->calls->describe(backend, graph, compiled, backend->profile);
    backend->calls->release(compiled);
    return ok;
}
