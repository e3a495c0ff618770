#include "harness/backends/built_in.h"

typedef struct {
    Tier tier;
    const char *description;
} Variant;

static const Variant VARIANTS[TIER_COUNT] = {
    {TIER_PORTABLE, "the compiled runtime, in plain C"},
    {TIER_AVX2, "the compiled runtime, with AVX2"},
    {TIER_AVX512, "the compiled runtime, with AVX-512 and VNNI"},
};

static bool supports(const Backend *backend, const Graph *graph, Error *error)
{
    (void)backend;
    return runtime_supports(graph, error);
}

static void *compile(const Backend *backend, const Graph *graph, Threads *threads, Error *error)
{
    const Variant *variant = backend->settings;
    const RuntimeOptions options = {.tier = variant->tier, .threads = threads};
    return runtime_compile(graph, &options, error);
}

static bool run(void *compiled, const Tensor *inputs, Tensor *outputs, Error *error)
{
    return runtime_run(compiled, inputs, outputs, error);
}

static void release(void *compiled)
{
    runtime_destroy(compiled);
}

Backend runtime_backend(Tier tier)
{
    static const BackendCalls CALLS = {supports, compile, run, release};
    return (Backend){
        .name = tier_name(tier),
        .description = VARIANTS[tier].description,
        .obstacle = tier_obstacle(tier),
        .features = ALL_FEATURES,
        .level = LEVEL_NONE,
        .calls = &CALLS,
        .settings = &VARIANTS[tier],
    };
}
