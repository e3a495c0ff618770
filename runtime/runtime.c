#include "runtime/runtime.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/ops/ops.h"

struct Program {
    Arena arena;
    const Block *block;
    Machine machine;
    Buffer **values; /* by the index of the value */
    StepList steps;
};

bool runtime_supports(const Graph *graph, Error *error)
{
    const Block *block = graph_main(graph);
    for (size_t i = 0; i < block->nodes.count; i++) {
        const Node *node = block->nodes.items[i];
        if (!LOWERINGS[node->op]) {
            error_set(error, STATUS_UNSUPPORTED, "the runtime does not have this operator");
            node_locate(graph, node, error);
            return false;
        }
    }
    return true;
}

/* Constants, inputs and outputs stay where their owners hold them, outside the plan. */
static bool add_outside_buffers(Program *program, const ValueList *values, bool only_constants,
                                Error *error)
{
    for (size_t i = 0; i < values->count; i++) {
        const Value *value = values->items[i];
        if (program->values[value->index] || (only_constants && !is_constant(value)))
            continue;
        const Buffer buffer = {.data = value->tensor.data, .bytes = tensor_bytes(&value->tensor)};
        program->values[value->index] =
            arena_copy(&program->arena, &buffer, 1, sizeof buffer, error);
        if (!program->values[value->index])
            return false;
    }
    return true;
}

static bool lower_nodes(Compiler *compiler, const Block *block)
{
    for (size_t i = 0; i < block->nodes.count; i++) {
        const Node *node = block->nodes.items[i];
        if ((node->has_run_time_parameters && !lower_parameter_check(compiler, node)) ||
            !LOWERINGS[node->op](compiler, node)) {
            node_locate(compiler->graph, node, compiler->error);
            return false;
        }
    }
    return true;
}

static bool compile(Program *program, Error *error)
{
    const Block *block = program->block;
    program->values = arena_allocate(&program->arena, block->values.count, sizeof(Buffer *), error);
    Compiler compiler = {.graph = block->graph,
                         .arena = &program->arena,
                         .machine = &program->machine,
                         .error = error,
                         .values = program->values};
    if (!program->values || !add_outside_buffers(program, &block->values, true, error) ||
        !add_outside_buffers(program, &block->inputs, false, error) ||
        !add_outside_buffers(program, &block->outputs, false, error) ||
        !lower_nodes(&compiler, block))
        return false;
    program->steps = compiler.steps;
    return buffers_plan(&program->arena, &compiler.planned, error);
}

Program *runtime_compile(const Graph *graph, const RuntimeOptions *options, Error *error)
{
    const char *obstacle = tier_obstacle(options->tier);
    if (obstacle) {
        error_set(error, STATUS_UNSUPPORTED, "%s is unavailable: %s", tier_name(options->tier),
                  obstacle);
        return NULL;
    }
    Program *program =
        runtime_supports(graph, error) ? memory_zeroed(1, sizeof *program, error) : NULL;
    if (!program)
        return NULL;
    program->block = graph_main(graph);
    program->machine = (Machine){kernels_for(options->tier), options->threads};
    if (compile(program, error))
        return program;
    runtime_destroy(program);
    return NULL;
}

void runtime_destroy(Program *program)
{
    if (program)
        arena_release(&program->arena);
    free(program);
}

static void bind_tensors(Program *program, const ValueList *values, const Tensor *tensors)
{
    for (size_t i = 0; i < values->count; i++)
        if (!is_constant(values->items[i]))
            program->values[values->items[i]->index]->data = tensors[i].data;
}

bool runtime_run(Program *program, const Tensor *inputs, Tensor *outputs, Error *error)
{
    const Block *block = program->block;
    /* Inputs come second, so that a value which is both is read from the input. */
    bind_tensors(program, &block->outputs, outputs);
    bind_tensors(program, &block->inputs, inputs);

    for (size_t i = 0; i < program->steps.count; i++) {
        const Step *step = &program->steps.items[i];
        if (!step->run(step->state, &program->machine, error))
            return false;
    }
    /* No step wrote an output that is a constant or an input, or that is listed again later. */
    for (size_t i = 0; i < block->outputs.count; i++) {
        const Buffer *buffer = program->values[block->outputs.items[i]->index];
        if (buffer->data != outputs[i].data && buffer->bytes > 0)
            memcpy(outputs[i].data, buffer->data, buffer->bytes);
    }
    return true;
}
