/* The result of a RESHAPE or an IDENTITY shares its input's memory. */
#include "runtime/passes/passes.h"

bool make_views(Draft *draft, size_t *fired)
{
    for (size_t i = 0; i < draft->nodes.count; i++) {
        const Node *node = draft->nodes.items[i];
        if ((node->op != OP_RESHAPE && node->op != OP_IDENTITY) || node->has_run_time_parameters)
            continue;
        const Value *input = node->inputs.items[0];
        Value *output = node->outputs.items[0];
        output->index = input->index;
        output->tensor.data = input->tensor.data;
        draft->nodes.items[i] = NULL;
        ++*fired;
    }
    return true;
}
