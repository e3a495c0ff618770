/* A TRANSPOSE of a TRANSPOSE becomes one, and one that moves no element becomes IDENTITY. */
#include "runtime/passes/passes.h"

static bool merge_with_producer(Draft *draft, Node *node, const Node *producer)
{
    Int32List *perms = &node->attributes.perms;
    int32_t *merged = arena_allocate(draft->arena, perms->count, sizeof *merged, draft->error);
    if (!merged)
        return false;
    for (size_t i = 0; i < perms->count; i++)
        merged[i] = producer->attributes.perms.items[perms->items[i]];
    perms->items = merged;
    node->inputs.items[0] = producer->inputs.items[0];
    return true;
}

/* An axis of size 1 may go anywhere. */
static bool keeps_order(const Node *node)
{
    const Int32List perms = node->attributes.perms;
    int32_t last = -1;
    for (size_t i = 0; i < perms.count; i++) {
        if (node->outputs.items[0]->tensor.shape.dims[i] == 1)
            continue;
        if (perms.items[i] < last)
            return false;
        last = perms.items[i];
    }
    return true;
}

bool cancel_transposes(Draft *draft, size_t *fired)
{
    for (size_t i = 0; i < draft->nodes.count; i++) {
        Node *node = draft->nodes.items[i];
        if (node->op != OP_TRANSPOSE)
            continue;
        const Node *producer = node->inputs.items[0]->producer;
        const bool merges = producer && producer->op == OP_TRANSPOSE;
        if (merges && !merge_with_producer(draft, node, producer))
            return false;
        if (keeps_order(node))
            node->op = OP_IDENTITY;
        *fired += merges || node->op == OP_IDENTITY;
    }
    return true;
}
