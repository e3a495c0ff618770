/* The rules on parameters that only a run supplies (EXT-DYNAMIC). */
#include "runtime/ops/ops.h"
#include "tosa/validate.h"

typedef struct {
    const Graph *graph;
    const Node *node;
    const Buffer **buffers; /* these three have one item for each input */
    Tensor *tensors;
    const Tensor **inputs;
} ParameterCheck;

static bool run_check(void *state, const Machine *machine, Error *error)
{
    (void)machine;
    const ParameterCheck *check = state;
    for (size_t i = 0; i < check->node->inputs.count; i++)
        check->tensors[i].data = check->buffers[i]->data;
    return node_validate_parameters(check->graph, check->node, check->inputs, error);
}

bool lower_parameter_check(Compiler *compiler, const Node *node)
{
    const size_t count = node->inputs.count;
    const ParameterCheck check = {
        .graph = compiler->graph,
        .node = node,
        .buffers = arena_allocate(compiler->arena, count, sizeof(Buffer *), compiler->error),
        .tensors = arena_allocate(compiler->arena, count, sizeof(Tensor), compiler->error),
        .inputs = arena_allocate(compiler->arena, count, sizeof(Tensor *), compiler->error),
    };
    if (!check.buffers || !check.tensors || !check.inputs)
        return false;
    for (size_t i = 0; i < count; i++) {
        check.buffers[i] = compiler_use(compiler, node->inputs.items[i]);
        check.tensors[i] = node->inputs.items[i]->tensor;
        check.inputs[i] = &check.tensors[i];
    }
    return compiler_emit(compiler, run_check, &check, sizeof check);
}
