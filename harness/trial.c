#include "harness/trial.h"

static bool keeps_inputs(const Case *test, const Buffers *buffers, Finding *finding)
{
    const ValueList *values = &graph_main(test->graph)->inputs;
    for (size_t i = 0; i < test->invocations.count; i++) {
        for (size_t k = 0; k < values->count; k++) {
            const Difference change =
                tensor_compare(&buffers->inputs[i][k], &test->invocations.items[i].inputs[k]);
            if (change.count == 0)
                continue;
            *finding = finding_differs(VERDICT_WRONG, &change, "what the backend was given");
            finding_locate_tensor(finding, test, i, "input", values->items[k]);
            return false;
        }
    }
    return true;
}

static void announce(const Stopwatch *stopwatch, bool backend_runs)
{
    if (stopwatch->call)
        stopwatch->call(stopwatch->context, backend_runs);
}

static Verdict verdict_of_failure(Status status)
{
    switch (status) {
    case STATUS_LIMIT:
    case STATUS_SYSTEM: return VERDICT_CRASH;
    case STATUS_LATE: return VERDICT_TIMEOUT;
    case STATUS_FAULTY: return VERDICT_WRONG;
    default: return VERDICT_REFUSED_LEGAL;
    }
}

Tensor **trial_run(const Trial *trial, Arena *arena, Finding *finding)
{
    Graph *graph = trial->test->graph;
    Error error = {0};
    Buffers buffers;
    if (!backend_claims(trial->backend, graph, &error) ||
        !buffers_create(arena, trial->test, &buffers, &error) ||
        !buffers_copy_inputs(arena, graph, &buffers, &error)) {
        *finding = finding_untested(&error);
        return NULL;
    }
    for (size_t i = 0; i < buffers.invocation_count; i++)
        for (size_t k = 0; k < graph_main(graph)->outputs.count; k++)
            tensor_poison(&buffers.outputs[i][k], &trial->expected[i][k]);

    announce(&trial->stopwatch, true);
    const bool ran = backend_execute(trial->backend, graph, trial->threads, &buffers, &error);
    announce(&trial->stopwatch, false);
    if (ran)
        return keeps_inputs(trial->test, &buffers, finding) ? buffers.outputs : NULL;
    *finding = finding_of(verdict_of_failure(error.status), "%s", error.message);
    return NULL;
}

Finding trial_compare_bits(const Trial *trial, Tensor *const *outputs)
{
    const Case *test = trial->test;
    const ValueList *values = &graph_main(test->graph)->outputs;
    Dim compared = 0;
    for (size_t i = 0; i < test->invocations.count; i++) {
        for (size_t k = 0; k < values->count; k++) {
            const Difference error = tensor_compare(&outputs[i][k], &trial->expected[i][k]);
            compared += shape_size(&error.shape);
            if (error.count == 0)
                continue;
            Finding finding = finding_differs(VERDICT_WRONG, &error, "the reference");
            finding_locate_tensor(&finding, test, i, "output", values->items[k]);
            return finding;
        }
    }
    return compared > 0 ? (Finding){.verdict = VERDICT_EXACT}
                        : finding_of(VERDICT_INCONCLUSIVE, "the graph has no output to compare");
}
