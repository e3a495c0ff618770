/* Edits that leave out invocations, operators, operands and outputs. */
#include <string.h>

#include "harness/reduce/edits.h"

static void remove_value(ValueList *list, size_t index)
{
    list->count--;
    memmove(list->items + index, list->items + index + 1, (list->count - index) * sizeof(Value *));
}

static void remove_node(Block *block, const Node *node)
{
    size_t kept = 0;
    for (size_t i = 0; i < block->nodes.count; i++)
        if (block->nodes.items[i] != node)
            block->nodes.items[kept++] = block->nodes.items[i];
    block->nodes.count = kept;
}

static bool is_computed(const Value *value)
{
    return value->producer && !op_is_constant(value->producer->op);
}

/* A result that has lost its last use becomes an output, so that it is still computed. */
static void expose_operands(Draft *draft, const ValueList *operands)
{
    for (size_t i = 0; i < operands->count; i++)
        if (is_computed(operands->items[i]) && draft_uses(draft, operands->items[i]) == 0)
            build_output(&draft->builder, operands->items[i]);
}

EditResult edit_drop_invocation(Draft *draft, size_t place, size_t step)
{
    if (draft->invocation_count < 2 || place >= draft->invocation_count)
        return EDIT_PAST_PLACES;
    if (step > 0)
        return EDIT_PAST_STEPS;
    const size_t later = --draft->invocation_count - place;
    const ValueList *inputs = &draft->builder.block->inputs;
    for (size_t i = 0; i < inputs->count; i++) {
        const size_t size = tensor_bytes(&inputs->items[i]->tensor);
        uint8_t *gap = (uint8_t *)inputs->items[i]->tensor.data + place * size;
        memmove(gap, gap + size, later * size);
    }
    return EDIT_MADE;
}

/* The value gets the data that it had in the reference's run, or else zeros. */
static bool stand_in(Draft *draft, Value *value, bool as_constant)
{
    Tensor *tensor = &value->tensor;
    const Value *original = block_find_value(graph_main(draft->base->graph), value->name);
    if (draft->recorded && original)
        tensor->data = draft->recorded[original->index].data;
    else if (draft->invocation_count > 0)
        tensor->data = arena_allocate(&draft->test.arena, draft->invocation_count,
                                      tensor_bytes(tensor), &draft->error);
    if (!tensor->data && (as_constant || draft->invocation_count > 0))
        return false;
    Graph *graph = draft->test.graph;
    value->producer = as_constant
                          ? build_node(&draft->builder, constant_op(tensor->type, graph->version),
                                       (Operands){0}, OPERANDS(value), NULL)
                          : NULL;
    return as_constant ||
           LIST_PUSH(&graph->arena, &draft->builder.block->inputs, value, &draft->error);
}

/* Its results become inputs, or in the second step constants. */
EditResult edit_drop_operator(Draft *draft, size_t place, size_t step)
{
    if (draft->operators.count < 2 || place >= draft->operators.count)
        return EDIT_PAST_PLACES;
    if (step > 1)
        return EDIT_PAST_STEPS;
    Block *block = draft->builder.block;
    const Node *node = draft->operators.items[draft->operators.count - 1 - place];
    remove_node(block, node);
    for (size_t i = block->outputs.count; i-- > 0;)
        if (block->outputs.items[i]->producer == node)
            remove_value(&block->outputs, i);
    expose_operands(draft, &node->inputs);
    bool ok = true;
    for (size_t i = 0; ok && i < node->outputs.count; i++)
        ok = draft_uses(draft, node->outputs.items[i]) == 0 ||
             stand_in(draft, node->outputs.items[i], step == 1);
    return edit_made_if(ok);
}

EditResult edit_drop_output(Draft *draft, size_t place, size_t step)
{
    ValueList *outputs = &draft->builder.block->outputs;
    if (place >= outputs->count)
        return EDIT_PAST_PLACES;
    if (step > 0)
        return EDIT_PAST_STEPS;
    const Value *value = outputs->items[place];
    remove_value(outputs, place);
    return edit_made_if(!is_computed(value) || draft_uses(draft, value) > 0);
}

static void substitute(ValueList *list, const Value *old, Value *new)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == old)
            list->items[i] = new;
}

/* One of its operands takes the place of its result. */
EditResult edit_bypass_operator(Draft *draft, size_t place, size_t step)
{
    if (draft->operators.count < 2 || place >= draft->operators.count)
        return EDIT_PAST_PLACES;
    const Node *node = draft->operators.items[place];
    if (node->outputs.count != 1 || step >= node->inputs.count)
        return EDIT_PAST_STEPS;
    Value *operand = node->inputs.items[step];
    const Value *result = node->outputs.items[0];
    if (operand->tensor.type != result->tensor.type ||
        operand_at(OPERATORS[node->op].inputs, step)->kind == OPERAND_PARAMETER)
        return EDIT_NOT_MADE;
    Block *block = draft->builder.block;
    remove_node(block, node);
    for (size_t i = 0; i < block->nodes.count; i++)
        substitute(&block->nodes.items[i]->inputs, result, operand);
    substitute(&block->outputs, result, operand);
    expose_operands(draft, &node->inputs);
    memmove(draft->operators.items + place, draft->operators.items + place + 1,
            (--draft->operators.count - place) * sizeof(Node *));
    return edit_made_if(draft_refit(draft));
}

EditResult edit_drop_operand(Draft *draft, size_t place, size_t step)
{
    if (place >= draft->operators.count)
        return EDIT_PAST_PLACES;
    Node *node = draft->operators.items[place];
    if (node->op != OP_CONCAT || node->inputs.count < 2 || step >= node->inputs.count)
        return EDIT_PAST_STEPS;
    Value *operand = node->inputs.items[step];
    remove_value(&node->inputs, step);
    expose_operands(draft, &(ValueList){.items = &operand, .count = 1});
    return edit_made_if(draft_refit(draft));
}
