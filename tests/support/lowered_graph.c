#include "tests/support/lowered_graph.h"

#include "ref/ref.h"
#include "tests/support/testing.h"
#include "tosa/validate.h"

Graph *finish_lowered(Lowering *lowering)
{
    Error *error = lowering->builder.error;
    ASSERT_OK(lowering_finish(lowering), error);
    ASSERT_OK(graph_validate(lowering->lowered->graph, LEVEL_8K, error), error);
    return lowering->lowered->graph;
}

static void *allocate(Graph *graph, size_t count, size_t size)
{
    Error error;
    void *memory = arena_allocate(&graph->arena, count, size, &error);
    ASSERT_OK(memory, &error);
    return memory;
}

const Tensor *run_lowered(Graph *graph, const void *const *inputs)
{
    const Block *block = graph_main(graph);
    Tensor *in = allocate(graph, block->inputs.count, sizeof *in);
    for (size_t i = 0; i < block->inputs.count; i++) {
        in[i] = block->inputs.items[i]->tensor;
        in[i].data = (void *)inputs[i];
    }
    Tensor *out = allocate(graph, block->outputs.count, sizeof *out);
    for (size_t i = 0; i < block->outputs.count; i++) {
        out[i] = block->outputs.items[i]->tensor;
        out[i].data = allocate(graph, tensor_bytes(&out[i]), 1);
    }
    Error error;
    Reference *reference = ref_create(graph, &(RefOptions){0}, &error);
    ASSERT_OK(reference && ref_run(reference, in, out, &error), &error);
    ref_destroy(reference);
    return out;
}

size_t count_operators(const Graph *graph, Op op)
{
    const Block *block = graph_main(graph);
    size_t count = 0;
    for (size_t i = 0; i < block->nodes.count; i++)
        count += block->nodes.items[i]->op == op;
    return count;
}
