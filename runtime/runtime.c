#include "runtime/runtime.h"

#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "runtime/passes/passes.h"

/* Plans multiply sizes freely, also those of tensors that the caller will allocate. */
static bool check_sizes(const ValueList *values, Error *error)
{
    for (size_t i = 0; i < values->count; i++) {
        const Tensor *tensor = &values->items[i]->tensor;
        if (!tensor->data && !limit_admits(LIMIT_TENSOR_BYTES, tensor_bytes(tensor)))
            return FAIL(error, STATUS_LIMIT, "'%s' is %s %s, %s", values->items[i]->name,
                        dtype_name(tensor->type), shape_text(&tensor->shape).text,
                        past_limit(LIMIT_TENSOR_BYTES).text);
    }
    return true;
}

static bool check_block(const Block *block, Error *error)
{
    bool ok = check_sizes(&block->inputs, error);
    for (size_t i = 0; ok && i < block->nodes.count; i++)
        ok = check_sizes(&block->nodes.items[i]->outputs, error);
    return ok;
}

const Routine *program_routine(Program *program, const Block *block, Error *error)
{
    Routine **routine = &program->routines[block->index];
    if (*routine)
        return *routine;
    Draft draft = {program, &program->arena, .error = error};
    if (!check_block(block, error) || !draft_prepare(&draft, block))
        return NULL;
    *routine = routine_compile(&draft);
    if (*routine) {
        program->summary.fired[PASS_REUSE] += (*routine)->workspace.reused;
        program->summary.arena_bytes += (*routine)->workspace.bytes;
    }
    return *routine;
}

/* One that is read before it is written breaks a REQUIRE, and gives zeros. */
static bool add_variable(Program *program, const Attributes *declaration, Error *error)
{
    const Tensor *initial = declaration->variable;
    Buffer *buffer = arena_allocate(&program->arena, 1, sizeof *buffer, error);
    if (!buffer)
        return false;
    buffer->data = arena_allocate(&program->arena, (size_t)tensor_count(initial),
                                  dtype_size(initial->type), error);
    if (!buffer->data)
        return false;
    if (initial->data)
        memcpy(buffer->data, initial->data, tensor_bytes(initial));
    return names_put(&program->variables, &program->arena, declaration->name, buffer, error);
}

static bool add_variables(Program *program, Error *error)
{
    for (size_t b = 0; b < program->graph->blocks.count; b++) {
        const Block *block = program->graph->blocks.items[b];
        for (size_t i = 0; block->is_used && i < block->nodes.count; i++) {
            const Node *node = block->nodes.items[i];
            if (node->op == OP_VARIABLE && !add_variable(program, &node->attributes, error))
                return false;
        }
    }
    return true;
}

static bool compile(Program *program, Error *error)
{
    const Block *block = graph_main(program->graph);
    Arena *arena = &program->arena;
    program->routines =
        arena_allocate(arena, program->graph->blocks.count, sizeof(Routine *), error);
    program->inputs = buffers_empty(arena, block->inputs.count, error);
    program->outputs = buffers_empty(arena, block->outputs.count, error);
    return program->routines && program->inputs && program->outputs &&
           add_variables(program, error) && program_routine(program, block, error);
}

Program *runtime_compile(const Graph *graph, const RuntimeOptions *options, Error *error)
{
    const char *obstacle = tier_obstacle(options->tier);
    if (obstacle) {
        error_set(error, STATUS_UNSUPPORTED, "%s is unavailable: %s", tier_name(options->tier),
                  obstacle);
        return NULL;
    }
    Program *program = memory_zeroed(1, sizeof *program, error);
    if (!program)
        return NULL;
    program->graph = graph;
    program->options = *options;
    program->full_budget = control_budget();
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

bool runtime_run(Program *program, const Tensor *inputs, Tensor *outputs, Error *error)
{
    const Routine *routine = program->routines[0];
    for (size_t i = 0; i < routine->input_count; i++)
        program->inputs[i]->data = inputs[i].data;
    for (size_t i = 0; i < routine->output_count; i++)
        program->outputs[i]->data = outputs[i].data;
    program->budget = program->full_budget;
    return routine_run(program, routine, program->inputs, program->outputs, error);
}

PlanSummary runtime_summary(const Program *program)
{
    return program->summary;
}

const StepReport *runtime_step(const Program *program, const Block *block, size_t index)
{
    const Routine *routine = program->routines[block->index];
    return routine && index < routine->steps.count ? &routine->steps.items[index].report : NULL;
}
