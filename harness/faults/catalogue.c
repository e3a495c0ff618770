#include <string.h>

#include "harness/faults/families.h"
#include "ref/ops/ops.h"

static const Fault *const FAMILIES[] = {
    SUM_FAULTS,    WINDOW_FAULTS,  POOL_FAULTS,      RESCALE_FAULTS,    TABLE_FAULTS,
    RESIZE_FAULTS, CAST_FAULTS,    SUBNORMAL_FAULTS, ARITHMETIC_FAULTS, FOLDING_FAULTS,
    LAYOUT_FAULTS, CONTROL_FAULTS, BUFFER_FAULTS,
};

const Fault *fault_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++)
        for (const Fault *fault = FAMILIES[i]; fault->name; fault++)
            if (index-- == 0)
                return fault;
    return NULL;
}

const Fault *fault_named(const char *name)
{
    size_t i = 0;
    while (fault_at(i) && strcmp(fault_at(i)->name, name) != 0)
        i++;
    return fault_at(i);
}

static bool lists(const Op *ops, Op op)
{
    while (*ops && *ops != op)
        ops++;
    return *ops;
}

bool fault_concerns_node(const Fault *fault, const Node *node)
{
    return (fault->ops ? lists(fault->ops, node->op) : BODIES[node->op] != NULL) &&
           (!fault->applies || fault->applies(node));
}

bool fault_concerns_graph(const Fault *fault, const Graph *graph)
{
    for (size_t b = 0; b < graph->blocks.count; b++) {
        const Block *block = graph->blocks.items[b];
        for (size_t i = 0; block->is_used && i < block->nodes.count; i++)
            if (fault_concerns_node(fault, block->nodes.items[i]))
                return true;
    }
    return false;
}
