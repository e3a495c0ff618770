#include "harness/backends/built_in.h"
#include "ref/ref.h"

static void *compile(const Backend *backend, const Graph *graph, Threads *threads, Error *error)
{
    /* The settings, if there are any, are RefOptions. */
    RefOptions options =
        backend->settings ? *(const RefOptions *)backend->settings : (RefOptions){0};
    options.threads = threads;
    options.custom = backend->custom;
    return ref_create(graph, &options, error);
}

static bool run(void *compiled, const Tensor *inputs, Tensor *outputs, Error *error)
{
    return ref_run(compiled, inputs, outputs, error);
}

static void release(void *compiled)
{
    ref_destroy(compiled);
}

const Backend REFERENCE_BACKEND = {
    .name = "ref",
    .description = "the reference interpreter",
    .is_reference = true,
    .is_bit_exact = true,
    .features = ALL_FEATURES,
    .level = LEVEL_NONE,
    .calls = &(const BackendCalls){.compile = compile, .run = run, .release = release},
};
