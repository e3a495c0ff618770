/* Runs blocks: binds tensors, calls each operator's body, and frees what is no longer needed. */
#include "ref/ref.h"

#include <stdlib.h>

#include "ref/elements.h"
#include "ref/ops/ops.h"
#include "tosa/control_budget.h"
#include "tosa/validate.h"

/* One value of a block during a run. */
typedef struct {
    Tensor tensor;
    const Node *last_user; /* NULL if it lasts to the end of the block */
    bool owned;
} Slot;

/* A block cannot call itself, so one frame for each is enough. */
typedef struct {
    Slot *slots;       /* by value */
    Tensor **operands; /* room for any one node's */
} Frame;

struct Reference {
    Arena arena;
    const Graph *graph;
    RefOptions options;
    Frame *frames; /* by block */
    NameTable variables;
    ControlBudget full_budget, budget;
    bool error_is_located; /* by the innermost block */
};

static bool add_variable(Reference *reference, const Attributes *declaration, Error *error)
{
    const Tensor *initial = declaration->variable;
    Variable *variable = arena_allocate(&reference->arena, 1, sizeof *variable, error);
    if (!variable)
        return false;
    variable->tensor =
        (Tensor){.type = ref_type(&reference->options, initial->type), .shape = initial->shape};
    if (!tensor_allocate(&variable->tensor, error) ||
        !arena_defer(&reference->arena, free, variable->tensor.data, error))
        return false;
    variable->is_written = initial->data;
    if (initial->data)
        tensor_copy(&variable->tensor, initial);
    return names_put(&reference->variables, &reference->arena, declaration->name, variable, error);
}

static void set_last_user(Frame *frame, const ValueList *values, const Node *node)
{
    for (size_t i = 0; i < values->count; i++)
        frame->slots[values->items[i]->index].last_user = node;
}

static bool prepare_block(Reference *reference, const Block *block, Error *error)
{
    Frame *frame = &reference->frames[block->index];
    frame->slots = arena_allocate(&reference->arena, block->values.count, sizeof(Slot), error);
    if (!frame->slots)
        return false;
    for (size_t i = 0; i < block->values.count; i++) {
        const Tensor *declared = &block->values.items[i]->tensor;
        frame->slots[i].tensor = (Tensor){.type = ref_type(&reference->options, declared->type),
                                          .shape = declared->shape};
    }

    size_t most_operands = 0;
    for (size_t i = 0; i < block->nodes.count; i++) {
        const Node *node = block->nodes.items[i];
        set_last_user(frame, &node->inputs, node);
        set_last_user(frame, &node->outputs, node);
        if (node->inputs.count + node->outputs.count > most_operands)
            most_operands = node->inputs.count + node->outputs.count;
        if (node->op == OP_VARIABLE && !add_variable(reference, &node->attributes, error))
            return false;
    }
    set_last_user(frame, &block->outputs, NULL);
    frame->operands = arena_allocate(&reference->arena, most_operands, sizeof(Tensor *), error);
    return frame->operands;
}

Reference *ref_create(const Graph *graph, const RefOptions *options, Error *error)
{
    Arena arena = {0};
    Reference *reference = arena_allocate(&arena, 1, sizeof *reference, error);
    if (!reference)
        return NULL;
    *reference = (Reference){
        .arena = arena, .graph = graph, .options = *options, .full_budget = control_budget()};
    reference->frames =
        arena_allocate(&reference->arena, graph->blocks.count, sizeof(Frame), error);
    bool ok = reference->frames;
    for (size_t i = 0; ok && i < graph->blocks.count; i++)
        ok = !graph->blocks.items[i]->is_used ||
             prepare_block(reference, graph->blocks.items[i], error);
    if (ok)
        return reference;
    ref_destroy(reference);
    return NULL;
}

void ref_destroy(Reference *reference)
{
    if (reference)
        arena_release(&reference->arena);
}

Variable *ref_variable(Reference *reference, const char *name)
{
    return names_find(&reference->variables, name);
}

static bool fill_slot(Slot *slot, Error *error)
{
    if (slot->tensor.data)
        return true;
    slot->owned = tensor_allocate(&slot->tensor, error);
    return slot->owned;
}

static void clear_slot(Slot *slot)
{
    if (slot->owned)
        tensor_free(&slot->tensor);
    slot->tensor.data = NULL;
    slot->owned = false;
}

/* Uses the tensor's data in place, unless it must be widened. */
static bool bind_slot(Slot *slot, const Tensor *tensor, Error *error)
{
    if (slot->tensor.type == tensor->type) {
        slot->tensor.data = tensor->data;
        return true;
    }
    if (!fill_slot(slot, error))
        return false;
    tensor_copy(&slot->tensor, tensor);
    return true;
}

static bool compute_node(Reference *reference, Frame *frame, const Node *node, Error *error)
{
    if (node->op == OP_VARIABLE) /* set up once, by ref_create */
        return true;
    if (op_is_constant(node->op)) {
        const Value *constant = node->outputs.items[0];
        return bind_slot(&frame->slots[constant->index], &constant->tensor, error);
    }

    Tensor **inputs = frame->operands, **outputs = inputs + node->inputs.count;
    for (size_t i = 0; i < node->inputs.count; i++)
        inputs[i] = &frame->slots[node->inputs.items[i]->index].tensor;
    if (node->has_run_time_parameters &&
        !node_validate_parameters(reference->graph, node, (const Tensor *const *)inputs, error)) {
        reference->error_is_located = true;
        return false;
    }
    for (size_t i = 0; i < node->outputs.count; i++) {
        Slot *slot = &frame->slots[node->outputs.items[i]->index];
        if (!fill_slot(slot, error))
            return false;
        outputs[i] = &slot->tensor;
    }

    Arena scratch = {0};
    const Operation op = {
        .reference = reference,
        .options = &reference->options,
        .node = node,
        .attributes = &node->attributes,
        .version = reference->graph->version,
        .acc_t = ref_type(&reference->options, node->signature->acc),
        .in = (const Tensor *const *)inputs,
        .out = outputs,
        .scratch = &scratch,
        .error = error,
    };
    const bool ok = op.options->substitute
                        ? op.options->substitute(op.options->observer_context, &op)
                        : BODIES[node->op](&op);
    arena_release(&scratch);
    return ok;
}

static void clear_finished(Frame *frame, const ValueList *values, const Node *node)
{
    for (size_t i = 0; i < values->count; i++)
        if (frame->slots[values->items[i]->index].last_user == node)
            clear_slot(&frame->slots[values->items[i]->index]);
}

static bool run_node(Reference *reference, const Block *block, const Node *node, Error *error)
{
    Frame *frame = &reference->frames[block->index];
    const RefOptions *options = &reference->options;
    bool ok = compute_node(reference, frame, node, error);
    for (size_t i = 0; ok && options->observer && i < node->outputs.count; i++) {
        const Value *value = node->outputs.items[i];
        ok = options->observer(options->observer_context, block, value,
                               &frame->slots[value->index].tensor, error);
    }
    if (ok && options->node_observer && node->op != OP_VARIABLE && !op_is_constant(node->op))
        ok = options->node_observer(options->observer_context, block, node,
                                    (const Tensor *const *)frame->operands, error);
    clear_finished(frame, &node->inputs, node);
    clear_finished(frame, &node->outputs, node);
    if (!ok && !reference->error_is_located)
        node_locate(reference->graph, node, error);
    reference->error_is_located = !ok;
    return ok;
}

bool run_block(Reference *reference, const Block *block, const Tensor *inputs, Tensor *outputs,
               Error *error)
{
    if (block != graph_main(reference->graph) &&
        !budget_spend_block(&reference->budget, block, error))
        return false;
    Slot *slots = reference->frames[block->index].slots;
    /* Operators write straight into the outputs. Inputs and constants replace this binding. */
    for (size_t i = 0; i < block->outputs.count; i++)
        slots[block->outputs.items[i]->index].tensor.data = outputs[i].data;
    bool ok = true;
    for (size_t i = 0; ok && i < block->inputs.count; i++)
        ok = bind_slot(&slots[block->inputs.items[i]->index], &inputs[i], error);
    for (size_t i = 0; ok && i < block->nodes.count; i++)
        ok = run_node(reference, block, block->nodes.items[i], error);

    for (size_t i = 0; ok && i < block->outputs.count; i++) {
        const Tensor *result = &slots[block->outputs.items[i]->index].tensor;
        if (result->data != outputs[i].data)
            tensor_copy(&outputs[i], result);
    }
    for (size_t i = 0; i < block->values.count; i++)
        clear_slot(&slots[i]);
    return ok;
}

bool count_iteration(Reference *reference, Error *error)
{
    return budget_spend_iteration(&reference->budget, error);
}

bool ref_run(Reference *reference, const Tensor *inputs, Tensor *outputs, Error *error)
{
    reference->budget = reference->full_budget;
    reference->error_is_located = false;
    return run_block(reference, graph_main(reference->graph), inputs, outputs, error);
}
