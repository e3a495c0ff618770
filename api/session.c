#include <stdlib.h>
#include <string.h>

#include "api/boundary.h"
#include "base/limits.h"
#include "harness/backends/built_in.h"

enum { MAX_THREADS = 1024 };

typedef struct {
    const char *domain_name, *operator_name;
    tc_custom_function *function;
    void *user;
} Registration;

struct tc_session {
    Arena arena;
    const Block *main;
    Backend backend;
    void *compiled;
    Tensor *inputs, *outputs;
    LIST(Registration) registrations;
};

/* The caller's data may hold what no file could: an element outside a type narrower than its
 * storage. */
static bool check_elements(const Tensor *tensor, Error *error)
{
    const DTypeInfo *type = &DTYPES[tensor->type];
    const Dim count = (size_t)type->bits < 8 * type->size ? tensor_count(tensor) : 0;
    for (Dim i = 0; i < count; i++)
        if (tensor_int(tensor, i) < type->min || tensor_int(tensor, i) > type->max)
            return FAIL(error, STATUS_BAD_INPUT, "element %ld is %ld, which is not a value of %s",
                        i, tensor_int(tensor, i), type->name);
    return true;
}

static const Registration *find_registration(const tc_session *session, const char *domain_name,
                                             const char *operator_name)
{
    for (size_t i = 0; i < session->registrations.count; i++) {
        const Registration *entry = &session->registrations.items[i];
        if (strcmp(entry->domain_name, domain_name) == 0 &&
            strcmp(entry->operator_name, operator_name) == 0)
            return entry;
    }
    return NULL;
}

static bool call_custom(void *context, const Node *node, const Tensor *const *inputs,
                        Tensor *const *outputs, Error *error)
{
    const Attributes *attributes = &node->attributes;
    const Registration *entry =
        find_registration(context, attributes->domain_name, attributes->operator_name);
    if (!entry)
        return custom_refuse(node, error);
    const size_t input_count = node->inputs.count, output_count = node->outputs.count;
    tc_tensor *tensors = memory_zeroed(input_count + output_count, sizeof *tensors, error);
    if (!tensors)
        return false;
    for (size_t i = 0; i < input_count; i++)
        tensors[i] = tensor_export(node->inputs.items[i]->name, inputs[i]);
    for (size_t i = 0; i < output_count; i++) {
        memset(outputs[i]->data, 0, tensor_bytes(outputs[i]));
        tensors[input_count + i] = tensor_export(node->outputs.items[i]->name, outputs[i]);
    }

    const Bytes bytes = attributes->implementation_attrs;
    const tc_custom_call call = {bytes.data,  bytes.size,  tensors, tensors + input_count,
                                 input_count, output_count};
    tc_error reason = {"the registered function failed"};
    const tc_status status = entry->function(entry->user, &call, &reason);
    free(tensors);
    fesetenv(FE_DFL_ENV);
    if (status != TC_OK)
        return FAIL(error, (Status)status, "%.*s", (int)sizeof reason.message - 1, reason.message);
    for (size_t i = 0; i < output_count; i++)
        if (!check_elements(outputs[i], error))
            return FAIL_IN(error, "output %zu of the registered function", i);
    return true;
}

static void stop_threads(void *threads)
{
    threads_destroy(threads);
}

static bool prepare(tc_session *session, const tc_graph *graph, const char *name, int thread_count,
                    Error *error)
{
    if (!limits_check_environment(error))
        return false;
    if (!graph->is_valid)
        return FAIL(error, STATUS_BAD_INPUT, "the graph has not passed tc_graph_validate");
    if (thread_count < 0 || thread_count > MAX_THREADS)
        return FAIL(error, STATUS_BAD_INPUT, "%d is not a number of threads from 0 to %d",
                    thread_count, MAX_THREADS);
    Backend *backend = &session->backend;
    if (!backend_find(name ? name : "ref", backend, error))
        return false;
    backend->custom = (Custom){call_custom, session};

    Arena *arena = &session->arena;
    session->main = graph_main(graph->graph);
    session->inputs = arena_allocate(arena, session->main->inputs.count, sizeof(Tensor), error);
    session->outputs = arena_allocate(arena, session->main->outputs.count, sizeof(Tensor), error);
    Threads *threads =
        session->inputs && session->outputs ? threads_create(thread_count, error) : NULL;
    if (!threads || !arena_defer(arena, stop_threads, threads, error))
        return false;
    session->compiled = backend->calls->compile(backend, graph->graph, threads, error);
    return session->compiled &&
           arena_defer(arena, backend->calls->release, session->compiled, error);
}

tc_status tc_session_create(const tc_graph *graph, const char *backend, int threads,
                            tc_session **session, tc_error *error)
{
    Entry entry;
    enter(&entry); /* new threads inherit the mode */
    Arena arena = {0};
    *session = arena_allocate(&arena, 1, sizeof **session, &entry.error);
    if (*session) {
        (*session)->arena = arena;
        if (!prepare(*session, graph, backend, threads, &entry.error)) {
            tc_session_free(*session);
            *session = NULL;
        }
    }
    return leave(&entry, *session, error);
}

void tc_session_free(tc_session *session)
{
    if (session)
        arena_release(&session->arena);
}

static bool bind_tensors(const char *role, const ValueList *values, const tc_tensor *given,
                         size_t count, Tensor *tensors, Error *error)
{
    if (count != values->count)
        return FAIL(error, STATUS_BAD_INPUT, "the graph has %zu %ss, not %zu", values->count, role,
                    count);
    for (size_t i = 0; i < count; i++) {
        const Value *value = values->items[i];
        if (!tensor_import(&given[i], &tensors[i], error))
            return FAIL_IN(error, "%s '%s'", role, value->name);
        if (tensors[i].type != value->tensor.type ||
            !shape_equal(&tensors[i].shape, &value->tensor.shape))
            return FAIL(error, STATUS_BAD_INPUT, "%s '%s' is %s %s, not %s %s", role, value->name,
                        dtype_name(value->tensor.type), shape_text(&value->tensor.shape).text,
                        dtype_name(tensors[i].type), shape_text(&tensors[i].shape).text);
    }
    return true;
}

static bool run_bound(tc_session *session, Error *error)
{
    for (size_t i = 0; i < session->main->inputs.count; i++)
        if (!check_elements(&session->inputs[i], error))
            return FAIL_IN(error, "input '%s'", session->main->inputs.items[i]->name);
    return session->backend.calls->run(session->compiled, session->inputs, session->outputs, error);
}

tc_status tc_session_run(tc_session *session, const tc_tensor *inputs, size_t input_count,
                         const tc_tensor *outputs, size_t output_count, tc_error *error)
{
    Entry entry;
    enter(&entry);
    const Block *block = session->main;
    const bool ok =
        bind_tensors("input", &block->inputs, inputs, input_count, session->inputs, &entry.error) &&
        bind_tensors("output", &block->outputs, outputs, output_count, session->outputs,
                     &entry.error) &&
        run_bound(session, &entry.error);
    return leave(&entry, ok, error);
}

static bool add_registration(tc_session *session, Registration entry, Error *error)
{
    if (!entry.domain_name || !entry.operator_name || !entry.function)
        return FAIL(error, STATUS_BAD_INPUT,
                    "a custom operator needs a domain, a name and a function");
    if (find_registration(session, entry.domain_name, entry.operator_name))
        return FAIL(error, STATUS_BAD_INPUT, "operator '%s' of domain '%s' has a function already",
                    entry.operator_name, entry.domain_name);
    entry.domain_name = arena_printf(&session->arena, error, "%s", entry.domain_name);
    entry.operator_name = arena_printf(&session->arena, error, "%s", entry.operator_name);
    return entry.domain_name && entry.operator_name &&
           LIST_PUSH(&session->arena, &session->registrations, entry, error);
}

tc_status tc_session_register_custom(tc_session *session, const char *domain_name,
                                     const char *operator_name, tc_custom_function *function,
                                     void *user, tc_error *error)
{
    Entry entry;
    enter(&entry);
    const Registration registration = {domain_name, operator_name, function, user};
    return leave(&entry, add_registration(session, registration, &entry.error), error);
}
