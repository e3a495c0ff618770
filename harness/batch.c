#include "harness/batch.h"

#include "base/clock.h"

/* All cases are in memory together, and a large one gains little from sharing a start. */
enum { MAX_ELEMENTS = 1 << 20 };

static bool is_small(const Graph *graph)
{
    const ValueList *values = &graph_main(graph)->values;
    Dim room = MAX_ELEMENTS;
    for (size_t i = 0; i < values->count && room >= 0; i++)
        room -= tensor_count(&values->items[i]->tensor);
    return room >= 0;
}

static bool enter(Judge *judge, const Backend *backend, BatchEntry *entry)
{
    Case *test = &judge->test;
    Error error;
    *entry = (BatchEntry){.graph = test->graph};
    return judge->expected && test->graph->version == backend->version && is_small(test->graph) &&
           backend_claims(backend, test->graph, &error) &&
           buffers_create(&test->arena, test, &entry->buffers, &error);
}

static void judge_in(Arena *arena, const Batch *batch, Judge *judges, const Backend *backend)
{
    Error error;
    BatchEntry *entries = arena_allocate(arena, batch->count, sizeof *entries, &error);
    size_t *places = arena_allocate(arena, batch->count, sizeof *places, &error);
    if (!entries || !places)
        return;
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        judge_reference(&judges[i], batch->stream, batch->cases[i].index);
        if (enter(&judges[i], backend, &entries[count]))
            places[count++] = i;
        else
            judge_release(&judges[i]);
    }

    const double start = clock_seconds();
    backend->calls->execute_batch(backend, entries, count);
    const double seconds = clock_seconds() - start;
    for (size_t i = 0; i < count; i++) {
        if (!entries[i].has_run)
            continue;
        const Finding finding =
            judge_finished_run(&judges[places[i]], backend, entries[i].buffers.outputs);
        if (!finding_fails(&finding) && !finding.is_error)
            batch->settle(batch->context, places[i], &finding, seconds / (double)count);
    }
}

void batch_judge(const Batch *batch, const Judge *model, const Backend *backend)
{
    Arena arena = {0};
    Error error;
    Judge *judges = arena_allocate(&arena, batch->count, sizeof *judges, &error);
    if (!judges)
        return;
    for (size_t i = 0; i < batch->count; i++)
        judges[i] = (Judge){.reference = model->reference,
                            .threads = model->threads,
                            .strictness = model->strictness};
    judge_in(&arena, batch, judges, backend);
    for (size_t i = 0; i < batch->count; i++)
        judge_release(&judges[i]);
    arena_release(&arena);
}
