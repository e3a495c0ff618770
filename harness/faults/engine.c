/* Runs a graph on the reference, with a fault's variant or rewrite. */
#include <stdlib.h>

#include "harness/faults/fault.h"
#include "ref/ops/ops.h"
#include "tosa/convert/convert.h"
#include "tosa/validate.h"

typedef struct {
    const Fault *fault;
    Graph *rewritten; /* or NULL */
    Reference *reference;
} Compiled;

static bool compute(void *context, const Operation *op)
{
    const Fault *fault = ((const Compiled *)context)->fault;
    return fault_concerns_node(fault, op->node) ? fault->compute(op) : BODIES[op->node->op](op);
}

static bool rewrite_block(const Fault *fault, const Block *original, Block *copy, Error *error)
{
    for (size_t i = 0; original->is_used && i < original->nodes.count; i++) {
        const Node *node = original->nodes.items[i];
        if (node->outputs.count == 0 || !fault_concerns_node(fault, node))
            continue;
        const Value *twin = block_find_value(copy, node->outputs.items[0]->name);
        if (twin && twin->producer && !fault->rewrite(copy, twin->producer, error))
            return false;
    }
    return true;
}

static bool rewrite(Compiled *compiled, const Graph *graph, Error *error)
{
    Graph *copy = compiled->rewritten = graph_convert(graph, STATUS_OK, graph->version, error);
    bool ok = copy;
    for (size_t i = 0; ok && i < graph->blocks.count; i++)
        ok = rewrite_block(compiled->fault, graph->blocks.items[i], copy->blocks.items[i], error);
    return ok && graph_validate(copy, LEVEL_NONE, error);
}

static void release(void *context)
{
    Compiled *compiled = context;
    ref_destroy(compiled->reference);
    graph_destroy(compiled->rewritten);
    free(compiled);
}

static void *compile(const Backend *backend, const Graph *graph, Threads *threads, Error *error)
{
    Compiled *compiled = memory_zeroed(1, sizeof *compiled, error);
    if (!compiled)
        return NULL;
    const Fault *fault = compiled->fault = backend->settings;
    const RefOptions options = {.threads = threads,
                                .custom = backend->custom,
                                .substitute = fault->compute ? compute : NULL,
                                .observer_context = compiled};
    if (!fault->rewrite || rewrite(compiled, graph, error))
        compiled->reference =
            ref_create(fault->rewrite ? compiled->rewritten : graph, &options, error);
    if (compiled->reference)
        return compiled;
    release(compiled);
    return NULL;
}

static bool run(void *compiled, const Tensor *inputs, Tensor *outputs, Error *error)
{
    if (ref_run(((Compiled *)compiled)->reference, inputs, outputs, error))
        return true;
    if (error->status == STATUS_LIMIT) /* the fault has made a loop endless */
        error->status = STATUS_SYSTEM;
    return false;
}

Backend backend_with_fault(const Fault *fault)
{
    static const BackendCalls CALLS = {.compile = compile, .run = run, .release = release};
    return (Backend){.name = fault->name,
                     .description = fault->phrase,
                     .features = ALL_FEATURES,
                     .level = LEVEL_NONE,
                     .calls = &CALLS,
                     .settings = fault};
}
