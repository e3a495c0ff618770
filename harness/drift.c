#include "harness/drift.h"

#include <string.h>

#include "harness/compare.h"
#include "tosa/validate.h"

/* One mode, with every quantized layer among its outputs. */
typedef struct {
    Lowered lowered;
    Case test;
    Buffers buffers;
} Mode;

static bool have_same_inputs(const Graph *a, const Graph *b)
{
    const ValueList *own = &graph_main(a)->inputs, *other = &graph_main(b)->inputs;
    bool same = own->count == other->count;
    for (size_t i = 0; same && i < own->count; i++)
        same = strcmp(own->items[i]->name, other->items[i]->name) == 0 &&
               own->items[i]->tensor.type == other->items[i]->tensor.type &&
               shape_equal(&own->items[i]->tensor.shape, &other->items[i]->tensor.shape);
    return same;
}

static bool run_mode(const Case *test, bool integer_only, const Backend *reference,
                     Threads *threads, Mode *mode, Error *error)
{
    LowerRequest request = test->source.request;
    request.choices.integer_only = integer_only;
    request.layers_are_outputs = true;
    if (!lower_model(test->source.path, &request, &mode->lowered, error))
        return false;
    Graph *graph = mode->test.graph = mode->lowered.graph;
    if (!have_same_inputs(graph, test->graph))
        return FAIL(error, STATUS_UNSUPPORTED, "the two modes have different inputs");
    mode->test.invocations = test->invocations;
    return graph_validate(graph, LEVEL_NONE, error) &&
           buffers_create(&mode->test.arena, &mode->test, &mode->buffers, error) &&
           backend_execute(reference, graph, threads, &mode->buffers, error);
}

/* NULL if the layer is not among the outputs. */
static const Tensor *layer_result(const Mode *mode, size_t invocation, size_t layer)
{
    const ValueList *outputs = &graph_main(mode->test.graph)->outputs;
    for (size_t i = 0; i < outputs->count; i++)
        if (outputs->items[i] == mode->lowered.layers.items[layer].value)
            return &mode->buffers.outputs[invocation][i];
    return NULL;
}

static bool compare_layer(const Mode *exact, const Mode *integer, size_t layer, LayerDrift *drift,
                          Error *error)
{
    snprintf(drift->origin, sizeof drift->origin, "%s", exact->lowered.layers.items[layer].origin);
    for (size_t i = 0; i < exact->buffers.invocation_count; i++) {
        const Tensor *expected = layer_result(exact, i, layer);
        const Tensor *got = layer_result(integer, i, layer);
        if (!expected || !got || got->type != expected->type ||
            !shape_equal(&got->shape, &expected->shape))
            return FAIL(error, STATUS_UNSUPPORTED, "%s: the two modes have different results",
                        drift->origin);
        const Difference difference = tensor_compare(got, expected);
        drift->codes += (size_t)tensor_count(expected);
        drift->differing += (size_t)difference.count;
        if (difference.distance > drift->largest)
            drift->largest = (int)difference.distance;
    }
    return true;
}

static bool compare_modes(Arena *arena, const Mode *exact, const Mode *integer, DriftList *drift,
                          Error *error)
{
    const size_t count = exact->lowered.layers.count;
    if (count == 0)
        return FAIL(error, STATUS_UNSUPPORTED, "the model has no quantized layer");
    if (integer->lowered.layers.count != count)
        return FAIL(error, STATUS_UNSUPPORTED, "the two modes have different layers");
    DriftList layers = {0};
    for (size_t i = 0; i < count; i++) {
        LayerDrift layer = {0};
        if (!compare_layer(exact, integer, i, &layer, error) ||
            !LIST_PUSH(arena, &layers, layer, error))
            return false;
    }
    *drift = layers;
    return true;
}

bool drift_measure(Case *test, const Backend *reference, Threads *threads, DriftList *drift,
                   Error *error)
{
    *drift = (DriftList){0};
    Mode exact = {0}, integer = {0};
    const bool ok = run_mode(test, false, reference, threads, &exact, error) &&
                    run_mode(test, true, reference, threads, &integer, error) &&
                    compare_modes(&test->arena, &exact, &integer, drift, error);
    case_release(&exact.test);
    case_release(&integer.test);
    return ok;
}
