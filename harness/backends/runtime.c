#include <inttypes.h>
#include <stdlib.h>

#include "harness/backends/built_in.h"
#include "harness/escape.h"
#include "runtime/dfloat11.h"

typedef struct {
    Tier tier;
    const char *description;
} Variant;

static const Variant VARIANTS[TIER_COUNT] = {
    {TIER_PORTABLE, "the compiled runtime, in plain C"},
    {TIER_AVX2, "the compiled runtime, with AVX2"},
    {TIER_AVX512, "the compiled runtime, with AVX-512"},
    {TIER_NEON, "the compiled runtime, with Arm's dot-product instructions"},
};

static bool read_disabled(Passes *passes, Error *error)
{
    static const char SWITCH[] = "TOSACHECK_DISABLE_PASSES";
    const char *list = getenv(SWITCH);
    return passes_named(list ? list : "", passes, error) || FAIL_IN(error, "%s", SWITCH);
}

static void *compile(const Backend *backend, const Graph *graph, Threads *threads, Error *error)
{
    const Variant *variant = backend->settings;
    RuntimeOptions options = {variant->tier, threads, .times_steps = backend->profile != NULL,
                              .custom = backend->custom};
    return read_disabled(&options.disabled, error) ? runtime_compile(graph, &options, error) : NULL;
}

static bool run(void *compiled, const Tensor *inputs, Tensor *outputs, Error *error)
{
    return runtime_run(compiled, inputs, outputs, error);
}

static void release(void *compiled)
{
    runtime_destroy(compiled);
}

static bool decode(const Backend *backend, const CodedGroup *group, Threads *threads,
                   uint16_t *weights, Error *error)
{
    const Variant *variant = backend->settings;
    return runtime_decode_group(group, variant->tier, threads, weights, error);
}

static void print_step(FILE *stream, const StepReport *step, bool with_time)
{
    fprintf(stream, "%-11s", "step");
    if (with_time)
        fprintf(stream, "%10.3f ms %7" PRId64 " x  ", step->seconds * 1e3, step->runs);
    fprintf(stream, "%-13s ", step->kernel);
    for (size_t i = 0; i < step->group.count; i++)
        fprintf(stream, "%s%s", i ? " + " : "", op_name(step->group.items[i]->op));
    const ValueList *outputs = &step->group.items[step->group.count - 1]->outputs;
    for (size_t i = 0; i < outputs->count; i++) {
        fputs(i ? ", " : " -> ", stream);
        escape_print(stream, outputs->items[i]->name, ESCAPE_TERMINAL);
    }
    fputc('\n', stream);
}

static void print_block(FILE *stream, const Program *program, const Block *block, bool with_time)
{
    double seconds = 0;
    const StepReport *step;
    for (size_t i = 0; (step = runtime_step(program, block, i)); i++) {
        if (i == 0) {
            fputs("block      ", stream);
            escape_print(stream, block->name, ESCAPE_TERMINAL);
            fputc('\n', stream);
        }
        print_step(stream, step, with_time);
        seconds += step->seconds;
    }
    if (with_time && runtime_step(program, block, 0))
        fprintf(stream, "total      %10.3f ms\n", seconds * 1e3);
}

static void describe(const Backend *backend, const Graph *graph, void *compiled, FILE *stream)
{
    const PlanSummary summary = runtime_summary(compiled);
    fprintf(stream, "backend    %s\narena      %zu bytes\n", backend->name, summary.arena_bytes);
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        fprintf(stream, "%-11s%zu %s\n", pass ? "" : "passes", summary.fired[pass],
                pass_name(pass));
    for (size_t b = 0; b < graph->blocks.count; b++)
        print_block(stream, compiled, graph->blocks.items[b], backend->profile != NULL);
}

bool runtime_check_environment(const Backend *backend, Error *error)
{
    Passes passes;
    return backend->obstacle || backend->calls->compile != compile || read_disabled(&passes, error);
}

Backend runtime_backend(Tier tier)
{
    static const BackendCalls CALLS = {
        .compile = compile, .run = run, .release = release, .describe = describe, .decode = decode};
    return (Backend){
        .name = tier_name(tier),
        .description = VARIANTS[tier].description,
        .obstacle = tier_obstacle(tier),
        .is_bit_exact = true,
        .features = ALL_FEATURES,
        .level = LEVEL_NONE,
        .calls = &CALLS,
        .settings = &VARIANTS[tier],
    };
}
