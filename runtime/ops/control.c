/* Control flow and variables. */
#include "runtime/ops/ops.h"
#include "runtime/program.h"

typedef struct {
    Program *program;
    const Node *node;
    const Block *blocks[2]; /* then and else, or the condition and the body */
    const Routine *routines[2];
    Buffer **inputs, **outputs;
    Buffer **spares; /* a loop's values go back and forth between these and the outputs */
} ControlStep;

static bool fail_here(const ControlStep *step, Error *error)
{
    node_locate(step->program->graph, step->node, error);
    return false;
}

static bool call(const ControlStep *step, int which, Buffer *const *inputs, Buffer *const *outputs,
                 Error *error)
{
    if (!budget_spend_block(&step->program->budget, step->blocks[which], error))
        return fail_here(step, error);
    return routine_run(step->program, step->routines[which], inputs, outputs, error);
}

static bool run_cond_if(void *state, const Machine *machine, Error *error)
{
    (void)machine;
    const ControlStep *step = state;
    const bool condition = *(const uint8_t *)step->inputs[0]->data;
    return call(step, !condition, step->inputs + 1, step->outputs, error);
}

static bool run_while_loop(void *state, const Machine *machine, Error *error)
{
    (void)machine;
    const ControlStep *step = state;
    uint8_t goes_on = 0;
    Buffer *condition = &(Buffer){.data = &goes_on, .bytes = 1};
    Buffer *const *values = step->inputs;
    for (;;) {
        if (!call(step, 0, values, &condition, error))
            return false;
        if (!goes_on)
            break;
        if (!budget_spend_iteration(&step->program->budget, error))
            return fail_here(step, error);
        Buffer *const *next = values == step->outputs ? step->spares : step->outputs;
        if (!call(step, 1, values, next, error))
            return false;
        values = next;
    }
    buffers_copy(step->outputs, values, step->node->outputs.count);
    return true;
}

static Buffer **use_all(Compiler *compiler, const ValueList *values)
{
    Buffer **buffers = compiler_allocate(compiler, values->count, sizeof(Buffer *));
    for (size_t i = 0; buffers && i < values->count; i++)
        buffers[i] = compiler_use(compiler, values->items[i]);
    return buffers;
}

static ControlStep step_for(Compiler *compiler, const Node *node, const Block *first,
                            const Block *second)
{
    ControlStep step = {compiler->program,
                        node,
                        {first, second},
                        .inputs = use_all(compiler, &node->inputs),
                        .outputs = use_all(compiler, &node->outputs)};
    for (int i = 0; i < 2 && !compiler->failed; i++) {
        step.routines[i] = program_routine(compiler->program, step.blocks[i], compiler->error);
        compiler->failed = !step.routines[i];
    }
    return step;
}

bool lower_cond_if(Compiler *compiler, const Node *node)
{
    const ControlStep step =
        step_for(compiler, node, node->attributes.then_graph, node->attributes.else_graph);
    return compiler_emit(compiler, (Work){"branch", .run = run_cond_if}, &step, sizeof step);
}

bool lower_while_loop(Compiler *compiler, const Node *node)
{
    ControlStep step =
        step_for(compiler, node, node->attributes.cond_graph, node->attributes.body_graph);
    step.spares = compiler_allocate(compiler, node->outputs.count, sizeof(Buffer *));
    for (size_t i = 0; step.spares && i < node->outputs.count; i++) {
        const Value *value = node->outputs.items[i];
        step.spares[i] =
            compiler_scratch(compiler, tensor_count(&value->tensor), element_size(value));
    }
    return compiler_emit(compiler, (Work){"loop", .run = run_while_loop}, &step, sizeof step);
}

static const Buffer *variable_of(const Compiler *compiler, const Node *node)
{
    return names_find(&compiler->program->variables, node->attributes.name);
}

bool lower_variable_write(Compiler *compiler, const Node *node)
{
    const Value *input = node->inputs.items[0];
    return emit_plain_copy(compiler, variable_of(compiler, node), compiler_use(compiler, input),
                           input);
}

bool lower_variable_read(Compiler *compiler, const Node *node)
{
    const Value *output = node->outputs.items[0];
    return emit_plain_copy(compiler, compiler_use(compiler, output), variable_of(compiler, node),
                           output);
}
