#include "harness/backends/built_in.h"
#include "ref/ref.h"

static void *compile(const Backend *backend, const Graph *graph, Threads *threads, Error *error)
{
    (void)backend;
    return ref_create(graph, &(RefOptions){.threads = threads}, error);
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
    .features = ALL_FEATURES,
    .level = LEVEL_NONE,
    .calls = &(const BackendCalls){.compile = compile, .run = run, .release = release},
};
