#include "tests/support/faulty_backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "harness/backends/built_in.h"

typedef struct {
    void *reference;
    Fault fault;
} Compiled;

void fault_strike(Fault fault)
{
    for (int i = 0; fault == FAULT_FLOOD && i < 4096; i++)
        fprintf(stderr, "%1000d\n", i);
    if (fault == FAULT_CRASH || fault == FAULT_FLOOD) {
        fputs(LAST_WORDS, stderr);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        abort();
    }
    if (fault == FAULT_EARLY_EXIT)
        exit(0);
    if (fault == FAULT_HANG)
        for (;;)
            pause();
}

static Fault fault_on(const Backend *backend, const Graph *graph)
{
    const bool is_victim = strcmp(graph_main(graph)->inputs.items[0]->name, "victim") == 0;
    return is_victim ? *(const Fault *)backend->settings : FAULT_NONE;
}

static bool supports(const Backend *backend, const Graph *graph, Error *error)
{
    return fault_on(backend, graph) != FAULT_UNSUPPORTED ||
           FAIL(error, STATUS_UNSUPPORTED, "not claimed");
}

static void *compile(const Backend *backend, const Graph *graph, Threads *threads, Error *error)
{
    const Fault fault = fault_on(backend, graph);
    if (fault == FAULT_DECLINES) {
        error_set(error, STATUS_UNSUPPORTED, "declined");
        return NULL;
    }
    void *reference = REFERENCE_BACKEND.calls->compile(&REFERENCE_BACKEND, graph, threads, error);
    Compiled *compiled = reference ? memory_zeroed(1, sizeof *compiled, error) : NULL;
    if (compiled)
        *compiled = (Compiled){reference, fault};
    return compiled;
}

static bool run(void *context, const Tensor *inputs, Tensor *outputs, Error *error)
{
    const Compiled *compiled = context;
    fault_strike(compiled->fault);
    const Dim last = tensor_count(outputs) - 1;
    const int64_t before = tensor_int(outputs, last);
    const bool ok = REFERENCE_BACKEND.calls->run(compiled->reference, inputs, outputs, error);
    if (compiled->fault == FAULT_WRONG_ELEMENT)
        tensor_set_int(outputs, 4, tensor_int(outputs, 4) ^ 1);
    if (compiled->fault == FAULT_UNWRITTEN)
        tensor_set_int(outputs, last, before);
    if (compiled->fault == FAULT_CHANGED_INPUT)
        memset(inputs->data, 0, tensor_bytes(inputs));
    return ok;
}

static void release(void *context)
{
    Compiled *compiled = context;
    REFERENCE_BACKEND.calls->release(compiled->reference);
    free(compiled);
}

Backend faulty_backend(const Fault *fault)
{
    static const BackendCalls CALLS = {supports, compile, run, release};
    return (Backend){
        .name = "faulty", .features = ALL_FEATURES, .calls = &CALLS, .settings = fault};
}
