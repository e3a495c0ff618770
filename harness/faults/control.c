/* Faults of branches and loops. */
#include "harness/faults/variant.h"

static bool has_ranked_condition(const Node *node)
{
    const ValueList *values =
        node->op == OP_COND_IF ? &node->inputs : &node->attributes.cond_graph->outputs;
    return values->items[0]->tensor.shape.rank > 0;
}

static bool refuse_condition(const Operation *op)
{
    return FAIL(op->error, STATUS_ILLEGAL, "the condition must have rank 0");
}

/* Copies of the loop's inputs, side by side as a block takes them. NULL on failure. */
static Tensor *copy_carried(const Operation *op)
{
    const size_t count = op->node->inputs.count;
    Tensor *list = arena_allocate(op->scratch, count, sizeof *list, op->error);
    for (size_t i = 0; list && i < count; i++) {
        Tensor *copy = scratch_tensor(op, op->in[i]->type, &op->in[i]->shape);
        if (!copy)
            return NULL;
        tensor_copy(copy, op->in[i]);
        list[i] = *copy;
    }
    return list;
}

static bool run_body_first(const Operation *op)
{
    Tensor *before = copy_carried(op), *after = copy_carried(op);
    Altered altered;
    if (!before || !after || !alter(op, &altered) ||
        !run_block(op->reference, op->attributes->body_graph, before, after, op->error))
        return false;
    for (size_t i = 0; i < op->node->inputs.count; i++)
        altered.in[i] = &after[i];
    return compute_correctly(&altered.op);
}

/* Which input the body passes on as output `index`; `index` if there is none. */
static size_t source_of(const Block *body, size_t index)
{
    const Value *value = body->outputs.items[index];
    while (value->producer && value->producer->op == OP_IDENTITY)
        value = value->producer->inputs.items[0];
    for (size_t i = 0; i < body->inputs.count; i++)
        if (body->inputs.items[i] == value)
            return i;
    return index;
}

static bool moves_carried_tensor(const Node *node)
{
    const Block *body = node->attributes.body_graph;
    for (size_t i = 0; i < body->outputs.count; i++)
        if (source_of(body, i) != i)
            return true;
    return false;
}

/* What the body computes replaces the old tensors before those that it passes on are moved. */
static bool carry_in_place(const Operation *op)
{
    const Block *test = op->attributes->cond_graph, *body = op->attributes->body_graph;
    const size_t count = op->node->inputs.count;
    Tensor *carried = copy_carried(op), *next = copy_carried(op);
    uint8_t again;
    Tensor condition = {DTYPE_BOOL, test->outputs.items[0]->tensor.shape, &again};
    if (!carried || !next)
        return false;
    for (;;) {
        if (!run_block(op->reference, test, carried, &condition, op->error))
            return false;
        if (!again)
            break;
        if (!count_iteration(op->reference, op->error) ||
            !run_block(op->reference, body, carried, next, op->error))
            return false;
        for (size_t i = 0; i < count; i++)
            if (source_of(body, i) == i)
                tensor_copy(&carried[i], &next[i]);
        for (size_t i = 0; i < count; i++)
            if (source_of(body, i) != i)
                tensor_copy(&carried[i], &carried[source_of(body, i)]);
    }
    for (size_t i = 0; i < count; i++)
        tensor_copy(op->out[i], &carried[i]);
    return true;
}

const Fault CONTROL_FAULTS[] = {
    {"condition-rank-refused", "a condition of one element refused unless its rank is 0",
     FAULT_OPS(OP_COND_IF, OP_WHILE_LOOP), .applies = has_ranked_condition,
     .compute = refuse_condition},
    {"loop-body-first", "the loop's body run once before the condition is tested",
     FAULT_OPS(OP_WHILE_LOOP), .compute = run_body_first},
    {"loop-carried-alias",
     "carried tensors updated in place, so that one is read after it has changed",
     FAULT_OPS(OP_WHILE_LOOP), .applies = moves_carried_tensor, .compute = carry_in_place},
    {0},
};
