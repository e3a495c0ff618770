#include "harness/handover.h"

#include "base/file.h"
#include "formats/model.h"
#include "harness/backends/built_in.h"
#include "tosa/convert/convert.h"
#include "tosa/validate.h"

/* Illegal graphs, whose operators may have no signature to say what they need */

static bool claims_type(const Backend *backend, DType type, Error *error)
{
    static const Features NEEDS[DTYPE_COUNT] = {
        [DTYPE_INT4] = EXT_INT4,       [DTYPE_INT48] = EXT_INT16, [DTYPE_FP8E4M3] = EXT_FP8E4M3,
        [DTYPE_FP8E5M2] = EXT_FP8E5M2, [DTYPE_FP16] = PRO_FP,     [DTYPE_BF16] = EXT_BF16,
        [DTYPE_FP32] = PRO_FP,
    };
    return !(NEEDS[type] & ~backend->features) ||
           FAIL(error, STATUS_UNSUPPORTED, "the graph has the type %s, which is not claimed",
                dtype_name(type));
}

static bool claims_operator(const Backend *backend, Op op, Error *error)
{
    for (const Signature *row = OPERATORS[op].signatures; row && row->needs; row++) {
        const Features profiles = row->needs & ALL_PROFILES;
        if (!(row->needs & ~profiles & ~backend->features) &&
            (!profiles || profiles & backend->features))
            return true;
    }
    return op == OP_UNKNOWN ||
           FAIL(error, STATUS_UNSUPPORTED, "the graph has the operator %s, which is not claimed",
                op_name(op));
}

static bool claims_parts(const Backend *backend, const Graph *graph, Error *error)
{
    bool ok = true;
    for (size_t b = 0; b < graph->blocks.count; b++) {
        const Block *block = graph->blocks.items[b];
        for (size_t i = 0; ok && i < block->values.count; i++)
            ok = claims_type(backend, block->values.items[i]->tensor.type, error);
        for (size_t i = 0; ok && i < block->nodes.count; i++)
            ok = claims_operator(backend, block->nodes.items[i]->op, error);
    }
    return ok;
}

static Tensor *zeros_like(Arena *arena, const ValueList *values, Error *error)
{
    enum { MOST_ELEMENTS = 1 << 24 };
    Tensor *tensors = arena_allocate(arena, values->count, sizeof *tensors, error);
    for (size_t i = 0; tensors && i < values->count; i++) {
        tensors[i] = values->items[i]->tensor;
        const Dim count = tensor_count(&tensors[i]);
        if (tensors[i].type == DTYPE_UNKNOWN || count < 0 || count > MOST_ELEMENTS) {
            error_set(error, STATUS_UNSUPPORTED, "no data can be made for '%s', of %s %s",
                      values->items[i]->name, dtype_name(tensors[i].type),
                      shape_text(&tensors[i].shape).text);
            return NULL;
        }
        tensors[i].data = arena_allocate(arena, 1, tensor_bytes(&tensors[i]), error);
        if (!tensors[i].data)
            return NULL;
    }
    return tensors;
}

bool buffers_for_illegal(Arena *arena, const Case *test, Buffers *buffers, Error *error)
{
    if (!test->graph)
        return FAIL(error, STATUS_UNSUPPORTED, "no file can hold this fault: %s",
                    test->validity.message);
    const Block *block = graph_main(test->graph);
    const size_t given = test->invocations.count;
    bool ok = buffers_allocate(arena, given ? given : 1, buffers, error);
    buffers->need_no_run = test->validity.status == STATUS_ILLEGAL;
    for (size_t i = 0; ok && i < buffers->invocation_count; i++) {
        buffers->inputs[i] =
            given ? test->invocations.items[i].inputs : zeros_like(arena, &block->inputs, error);
        buffers->outputs[i] = zeros_like(arena, &block->outputs, error);
        ok = (given || buffers->inputs[i]) && buffers->outputs[i];
    }
    return ok;
}

/* File formats */

/* A writer may leave out the very thing that is wrong. */
static bool stays_illegal(Bytes content, const char *name, Level level, Error *error)
{
    Error finding = {0};
    Graph *copy = model_read_memory(content, NULL, &finding);
    if (copy)
        graph_validate(copy, level, &finding);
    graph_destroy(copy);
    if (finding.status == STATUS_LIMIT)
        return FAIL(error, STATUS_LIMIT, "%s", finding.message);
    return finding.status == STATUS_ILLEGAL ||
           FAIL(error, STATUS_UNSUPPORTED, "%s cannot hold this fault", name);
}

static bool fits_format(const Graph *graph, Status validity, const char *name, Error *error)
{
    MemoryFile file;
    if (!memory_file_open(&file, error))
        return false;
    Bytes content;
    const bool ok =
        model_print(graph, name, file.stream, error) &&
        memory_file_content(&file, &content, error) &&
        (validity != STATUS_ILLEGAL || stays_illegal(content, name, graph->level, error));
    memory_file_close(&file);
    return ok;
}

/* Versions */

static void destroy_graph(void *graph)
{
    graph_destroy(graph);
}

/* A conversion keeps the bits, but may change whether their type says that they are unsigned. */
static Tensor *retyped(Arena *arena, const Tensor *tensors, const ValueList *values, Error *error)
{
    Tensor *copies = arena_allocate(arena, values->count, sizeof *copies, error);
    for (size_t i = 0; copies && i < values->count; i++)
        copies[i] = (Tensor){values->items[i]->tensor.type, tensors[i].shape, tensors[i].data};
    return copies;
}

static bool retype_buffers(Arena *arena, Handover *handover, Error *error)
{
    const Block *block = graph_main(handover->graph);
    const Buffers own = handover->buffers;
    Buffers *views = &handover->buffers;
    bool ok = buffers_allocate(arena, own.invocation_count, views, error);
    views->need_no_run = own.need_no_run;
    for (size_t i = 0; ok && i < own.invocation_count; i++) {
        views->inputs[i] = retyped(arena, own.inputs[i], &block->inputs, error);
        views->outputs[i] = retyped(arena, own.outputs[i], &block->outputs, error);
        ok = views->inputs[i] && views->outputs[i];
    }
    return ok;
}

/* How the reference ends. Its outputs are thrown away, so that none reaches the backend. */
static Error run_reference(Graph *graph, const Buffers *buffers, Threads *threads)
{
    Case test = {.graph = graph};
    Error end = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < buffers->invocation_count; i++)
        ok = LIST_PUSH(&test.arena, &test.invocations, (Invocation){.inputs = buffers->inputs[i]},
                       &end);
    Buffers own;
    if (ok && buffers_create(&test.arena, &test, &own, &end))
        backend_execute(&REFERENCE_BACKEND, graph, threads, &own, &end);
    arena_release(&test.arena);
    return end;
}

static bool ends_alike(Graph *converted, const Buffers *buffers, Status status, Threads *threads,
                       Error *error)
{
    const Error end = run_reference(converted, buffers, threads);
    if (end.status == STATUS_LIMIT)
        return FAIL(error, STATUS_LIMIT, "%s", end.message);
    return end.status == status ||
           FAIL(error, STATUS_UNSUPPORTED, "the case ends another way in TOSA %s: %s",
                VERSION_NAMES[converted->version], end.status ? end.message : "it is valid");
}

static Graph *convert(Arena *arena, const Case *test, Version version, Error *error)
{
    if (test->graph->version == version && !test->graph->reshape_infers)
        return test->graph;
    Graph *graph = graph_convert(test->graph, test->validity.status, version, error);
    return graph && arena_defer(arena, destroy_graph, graph, error) ? graph : NULL;
}

bool handover_prepare(Arena *arena, const Backend *backend, const Case *test, Threads *threads,
                      Handover *handover, Error *error)
{
    const Status validity = test->validity.status;
    Graph *graph =
        backend->is_outside ? convert(arena, test, backend->version, error) : test->graph;
    handover->graph = graph;
    if (!graph || (validity == STATUS_ILLEGAL && !claims_parts(backend, graph, error)) ||
        !backend_claims(backend, graph, error) ||
        (backend->graph_file && !fits_format(graph, validity, backend->graph_file, error)))
        return false;
    return graph == test->graph ||
           (retype_buffers(arena, handover, error) &&
            (validity != STATUS_OK ||
             ends_alike(graph, &handover->buffers, handover->status, threads, error)));
}
