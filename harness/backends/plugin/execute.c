/* An element that still has its fill may be right by chance. The case then runs again with another
 * fill, and an element that keeps both was never written. A graph with variables always runs again,
 * which tests `reset`. */
#include <inttypes.h>
#include <string.h>

#include "harness/backends/plugin/export.h"
#include "harness/backends/plugin/plugin.h"

enum { FIRST_FILL = 0xa5, SECOND_FILL = 0x5a };

typedef struct {
    const tc_backend *plugin;
    const Block *main;
    const Buffers *buffers;
    Fences constants;
    void *compiled;
    bool has_variables, may_be_unwritten;
    tc_error said;
    Error *error;
} Session;

static bool succeeded(Session *session, const char *call, tc_status status)
{
    static const char *const NAMES[] = {"TC_OK",          "TC_UNPREDICTABLE", "TC_ILLEGAL",
                                        "TC_UNSUPPORTED", "TC_BAD_INPUT",     "TC_LIMIT",
                                        "TC_SYSTEM"};
    const tc_error said = session->said;
    session->said = (tc_error){0};
    if ((unsigned)status >= COUNT_OF(NAMES))
        return FAIL(session->error, STATUS_SYSTEM, "%s returned %d, which is no tc_status", call,
                    (int)status);
    /* Its own limit is its failure; STATUS_LIMIT would be ours. */
    const Status ours = status == TC_LIMIT ? STATUS_SYSTEM : (Status)status;
    return status == TC_OK ||
           FAIL(session->error, ours, "%s returned %s%s%.*s", call, NAMES[status],
                *said.message ? ": " : "", (int)sizeof said.message, said.message);
}

static bool is_filled(const Tensor *tensor, Dim offset, uint8_t fill)
{
    const size_t size = dtype_size(tensor->type);
    const uint8_t *element = (const uint8_t *)tensor->data + (size_t)offset * size;
    for (size_t i = 0; i < size; i++)
        if (element[i] != fill)
            return false;
    return true;
}

static void keep_result(Session *session, const void *data, const Tensor *output)
{
    memcpy(output->data, data, tensor_bytes(output));
    const Dim count = tensor_count(output);
    for (Dim i = 0; i < count && !session->may_be_unwritten; i++)
        session->may_be_unwritten = is_filled(output, i, FIRST_FILL);
}

static bool confirm_result(const Session *session, const char *name, void *data,
                           const Tensor *first)
{
    const Tensor second = {first->type, first->shape, data};
    const Dim count = tensor_count(first);
    Dim unwritten = 0, earliest = 0;
    for (Dim i = 0; i < count; i++)
        if (is_filled(first, i, FIRST_FILL) && is_filled(&second, i, SECOND_FILL) &&
            unwritten++ == 0)
            earliest = i;
    if (unwritten > 0) {
        const Shape place = shape_coordinates(&first->shape, earliest);
        return FAIL(session->error, STATUS_FAULTY,
                    "output '%s': %" PRId64 " of %" PRId64
                    " elements are unwritten, the first at %s",
                    name, unwritten, count, shape_text(&place).text);
    }
    return !session->has_variables || memcmp(first->data, data, tensor_bytes(first)) == 0 ||
           FAIL(session->error, STATUS_FAULTY,
                "output '%s': differs when the case runs again after reset", name);
}

static bool invoke(Session *session, Arena *arena, size_t invocation, uint8_t fill)
{
    const ValueList *in = &session->main->inputs, *out = &session->main->outputs;
    const Tensor *given = session->buffers->inputs[invocation],
                 *results = session->buffers->outputs[invocation];
    Error *error = session->error;
    Fences fences = {.arena = arena};
    tc_tensor *inputs = arena_allocate(arena, in->count, sizeof *inputs, error);
    tc_tensor *outputs = arena_allocate(arena, out->count, sizeof *outputs, error);
    bool ok = inputs && outputs;
    for (size_t i = 0; ok && i < in->count; i++)
        ok = fence_operand(&fences, "input", in->items[i]->name, &given[i], &inputs[i], error);
    for (size_t i = 0; ok && i < out->count; i++)
        ok = fence_output(&fences, out->items[i]->name, &results[i], fill, &outputs[i], error);

    ok = ok &&
         succeeded(session, "run",
                   session->plugin->run(session->compiled, inputs, in->count, outputs, out->count,
                                        &session->said)) &&
         fences_check(&fences, error) && fences_check(&session->constants, error);
    for (size_t i = 0; ok && i < out->count; i++) {
        if (fill == FIRST_FILL)
            keep_result(session, outputs[i].data, &results[i]);
        else
            ok = confirm_result(session, out->items[i]->name, outputs[i].data, &results[i]);
    }
    return ok;
}

static bool invoke_all(Session *session, uint8_t fill)
{
    const size_t count = session->buffers->invocation_count;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        Arena arena = {0};
        ok = invoke(session, &arena, i, fill);
        arena_release(&arena);
        if (!ok && count > 1)
            error_locate(session->error, "invocation %zu", i + 1);
    }
    return ok;
}

static bool run_again(Session *session)
{
    const tc_backend *plugin = session->plugin;
    return (!plugin->reset ||
            succeeded(session, "reset", plugin->reset(session->compiled, &session->said))) &&
           invoke_all(session, SECOND_FILL);
}

static bool declares_variables(const Graph *graph)
{
    for (size_t b = 0; b < graph->blocks.count; b++)
        for (size_t i = 0; i < graph->blocks.items[b]->nodes.count; i++)
            if (graph->blocks.items[b]->nodes.items[i]->op == OP_VARIABLE)
                return true;
    return false;
}

bool plugin_execute(const tc_backend *plugin, const char *graph_file, const Graph *graph,
                    const Buffers *buffers, Error *error)
{
    Arena arena = {0};
    Session session = {plugin,
                       graph_main(graph),
                       buffers,
                       .constants.arena = &arena,
                       .has_variables = declares_variables(graph),
                       .error = error};
    tc_backend_graph exported;
    const bool compiled = graph_export(graph, graph_file, &session.constants, &exported, error) &&
                          succeeded(&session, "compile",
                                    plugin->compile(&exported, &session.compiled, &session.said));
    const bool ok = compiled && invoke_all(&session, FIRST_FILL) &&
                    (!(session.has_variables || session.may_be_unwritten) || run_again(&session));
    if (compiled && plugin->release)
        plugin->release(session.compiled);
    arena_release(&arena);
    return ok;
}
