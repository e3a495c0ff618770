/* Drops the operators whose results nothing needs. */
#include "runtime/passes/passes.h"

/* Run-time parameters may make a run illegal, whether or not the result is used. */
static bool is_needed(const Node *node, const size_t *uses)
{
    bool needed = !is_pure(node) || node->has_run_time_parameters;
    for (size_t i = 0; i < node->outputs.count; i++)
        needed |= uses[node->outputs.items[i]->index] > 0;
    return needed;
}

bool remove_dead_code(Draft *draft, size_t *fired)
{
    size_t *uses = count_uses(draft);
    if (!uses)
        return false;
    for (size_t i = draft->nodes.count; i-- > 0;) {
        const Node *node = draft->nodes.items[i];
        if (is_needed(node, uses))
            continue;
        for (size_t k = 0; k < node->inputs.count; k++)
            uses[node->inputs.items[k]->index]--;
        draft->nodes.items[i] = NULL;
        ++*fired;
    }
    return true;
}
