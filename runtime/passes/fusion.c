/* Puts an operator into the step of the elementwise operators that read it, if nothing else does.
 * A step takes elementwise operators, and at most one dot product before them. */
#include "runtime/chain/chain.h"
#include "runtime/ops/ops.h"
#include "runtime/passes/passes.h"

/* A group, while it grows backwards from its last operator. */
typedef struct {
    Group *group;
    size_t size;
    Dim count; /* of the elements of each result */
} Fusion;

typedef struct {
    Fusion *fusion; /* the one that reads the value, or NULL */
    bool escapes;   /* it is needed whole, or by a second step */
} Readers;

static bool can_join(const Node *node, const Readers *readers)
{
    const Fusion *fusion = readers->fusion;
    return fusion && !readers->escapes && fusion->size < MAX_GROUP &&
           !node->has_run_time_parameters &&
           tensor_count(&node->outputs.items[0]->tensor) == fusion->count &&
           (lowers_to_chain(node) || fusion->group->count == 0);
}

static void note_reads(const Node *node, Fusion *fusion, Readers *values)
{
    for (size_t i = 0; i < node->inputs.count; i++) {
        Readers *readers = &values[node->inputs.items[i]->index];
        readers->escapes |= !lowers_to_chain(node) || (node->op == OP_GATHER && i == 0) ||
                            OPERATORS[node->op].inputs[i].kind == OPERAND_PARAMETER ||
                            (readers->fusion && readers->fusion != fusion);
        readers->fusion = fusion;
    }
}

/* Chooses each node's fusion. Any but an elementwise one goes into its group at once, as the first.
 */
static bool choose(Draft *draft, Fusion *own, Fusion **chosen, Readers *values, size_t *fired)
{
    for (size_t i = 0; i < draft->outputs.count; i++)
        values[draft->outputs.items[i]->index].escapes = true;
    for (size_t i = draft->nodes.count; i-- > 0;) {
        const Node *node = draft->nodes.items[i];
        own[i].group = &draft->groups[i];
        chosen[i] = &own[i];
        if (lowers_to_chain(node) || lowers_to_dot(node->op)) {
            const Value *result = node->outputs.items[0];
            own[i].count = tensor_count(&result->tensor);
            if (can_join(node, &values[result->index]))
                chosen[i] = values[result->index].fusion;
        }
        *fired += chosen[i]->size++ > 0;
        note_reads(node, chosen[i], values);
        if (!lowers_to_chain(node) &&
            !LIST_PUSH(draft->arena, chosen[i]->group, node, draft->error))
            return false;
    }
    return true;
}

bool fuse_chains(Draft *draft, size_t *fired)
{
    const size_t count = draft->nodes.count;
    Fusion *own = arena_allocate(draft->arena, count, sizeof *own, draft->error);
    Fusion **chosen = arena_allocate(draft->arena, count, sizeof(Fusion *), draft->error);
    Readers *values =
        arena_allocate(draft->arena, draft->value_count, sizeof *values, draft->error);
    draft->groups = arena_allocate(draft->arena, count, sizeof(Group), draft->error);
    if (!own || !chosen || !values || !draft->groups || !choose(draft, own, chosen, values, fired))
        return false;
    for (size_t i = 0; i < count; i++) {
        const Node *node = draft->nodes.items[i];
        if (lowers_to_chain(node) && !LIST_PUSH(draft->arena, chosen[i]->group, node, draft->error))
            return false;
    }
    return true;
}
