#include "harness/trial.h"

#include "harness/handover.h"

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

void stopwatch_announce(const Stopwatch *stopwatch, bool backend_runs)
{
    if (stopwatch->call)
        stopwatch->call(stopwatch->context, backend_runs);
}

static Verdict verdict_of_failure(Status status)
{
    switch (status) {
    case STATUS_SYSTEM: return VERDICT_CRASH;
    case STATUS_LATE: return VERDICT_TIMEOUT;
    case STATUS_FAULTY: return VERDICT_WRONG;
    default: return VERDICT_REFUSED_LEGAL;
    }
}

static bool execute(const Trial *trial, const Handover *handover, Error *error)
{
    stopwatch_announce(&trial->stopwatch, true);
    const bool ran =
        backend_execute(trial->backend, handover->graph, trial->threads, &handover->buffers, error);
    stopwatch_announce(&trial->stopwatch, false);
    return ran;
}

Tensor **trial_run(const Trial *trial, Arena *arena, Finding *finding)
{
    Graph *graph = trial->test->graph;
    Error error = {0};
    Buffers buffers;
    if (!buffers_create(arena, trial->test, &buffers, &error) ||
        !buffers_copy_inputs(arena, graph, &buffers, &error)) {
        *finding = finding_untested(&error);
        return NULL;
    }
    for (size_t i = 0; i < buffers.invocation_count; i++)
        for (size_t k = 0; k < graph_main(graph)->outputs.count; k++)
            tensor_poison(&buffers.outputs[i][k], &trial->expected[i][k]);

    Handover handover = {STATUS_OK, buffers, NULL};
    if (!handover_prepare(arena, trial->backend, trial->test, trial->threads, &handover, &error)) {
        *finding = finding_untested(&error);
        return NULL;
    }
    if (execute(trial, &handover, &error))
        return keeps_inputs(trial->test, &buffers, finding) ? buffers.outputs : NULL;
    *finding = error.status == STATUS_LIMIT || error.is_shortage
                   ? finding_untested(&error)
                   : finding_of(verdict_of_failure(error.status), "%s", error.message);
    return NULL;
}

static Finding finding_on_illegal(const Error *end, const char *fault)
{
    if (end->is_shortage)
        return finding_untested(end);
    switch (end->status) {
    case STATUS_ILLEGAL: return finding_of(VERDICT_REJECTED, "%s", fault);
    case STATUS_OK:
    case STATUS_FAULTY:
        return finding_of(VERDICT_ACCEPTED_ILLEGAL,
                          "the backend ran the graph, which is illegal: %s", fault);
    case STATUS_LIMIT: return finding_untested(end);
    default: break;
    }
    /* No claim includes an illegal graph, so to decline one is neither a failure nor a pass. */
    Verdict verdict =
        end->status == STATUS_UNSUPPORTED ? VERDICT_UNSUPPORTED : verdict_of_failure(end->status);
    if (verdict == VERDICT_REFUSED_LEGAL)
        verdict = VERDICT_WRONG;
    return finding_of(verdict, "%s; the graph is illegal: %s", end->message, fault);
}

Finding trial_of_illegal(const Trial *trial, const char *fault)
{
    Arena arena = {0};
    Error error = {0}, end = {0};
    Handover handover = {.status = STATUS_ILLEGAL};
    const bool ready =
        buffers_for_illegal(&arena, trial->test, &handover.buffers, &error) &&
        handover_prepare(&arena, trial->backend, trial->test, trial->threads, &handover, &error);
    if (ready && execute(trial, &handover, &end))
        end.status = STATUS_OK;
    arena_release(&arena);
    return ready ? finding_on_illegal(&end, fault) : finding_untested(&error);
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
