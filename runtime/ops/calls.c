/* Steps that hand tensors to other code: CUSTOM, and the rules on parameters that only a run
 * supplies (EXT-DYNAMIC). */
#include "runtime/ops/ops.h"
#include "runtime/program.h"
#include "tosa/validate.h"

typedef struct {
    size_t count;
    const Buffer **buffers; /* NULL for a tensor whose data is not needed */
    Tensor **tensors;
} Arguments;

static Arguments arguments_for(Compiler *compiler, const ValueList *values,
                               const Operand *only_parameters_of)
{
    const Arguments arguments = {values->count,
                                 compiler_allocate(compiler, values->count, sizeof(Buffer *)),
                                 compiler_allocate(compiler, values->count, sizeof(Tensor *))};
    Tensor *tensors = compiler_allocate(compiler, values->count, sizeof *tensors);
    for (size_t i = 0; tensors && !compiler->failed && i < values->count; i++) {
        tensors[i] = values->items[i]->tensor;
        arguments.tensors[i] = &tensors[i];
        if (!only_parameters_of || only_parameters_of[i].kind == OPERAND_PARAMETER)
            arguments.buffers[i] = compiler_use(compiler, values->items[i]);
    }
    return arguments;
}

static void *bound(const Arguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++)
        if (arguments->buffers[i])
            arguments->tensors[i]->data = arguments->buffers[i]->data;
    return arguments->tensors;
}

typedef struct {
    const Program *program;
    const Node *node;
    Arguments inputs, outputs;
} CallStep;

static bool run_check(void *state, const Machine *machine, Error *error)
{
    (void)machine;
    const CallStep *step = state;
    return node_validate_parameters(step->program->graph, step->node, bound(&step->inputs), error);
}

bool lower_parameter_check(Compiler *compiler, const Node *node)
{
    const CallStep step = {compiler->program, node,
                           .inputs =
                               arguments_for(compiler, &node->inputs, OPERATORS[node->op].inputs)};
    return compiler_emit(compiler, (Work){"check", .run = run_check}, &step, sizeof step);
}

static bool run_custom(void *state, const Machine *machine, Error *error)
{
    (void)machine;
    const CallStep *step = state;
    if (custom_call(step->program->options.custom, step->node, bound(&step->inputs),
                    bound(&step->outputs), error))
        return true;
    node_locate(step->program->graph, step->node, error);
    return false;
}

bool lower_custom(Compiler *compiler, const Node *node)
{
    const CallStep step = {compiler->program, node, arguments_for(compiler, &node->inputs, NULL),
                           arguments_for(compiler, &node->outputs, NULL)};
    return compiler_emit(compiler, (Work){"custom", .run = run_custom}, &step, sizeof step);
}
