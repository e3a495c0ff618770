/* Drops a CAST from FP16 to FP32 that only dot products read, perhaps through operators that move
 * elements. They widen their operands themselves, so the FP32 tensor need never be in memory. */
#include "runtime/ops/ops.h"
#include "runtime/passes/passes.h"

typedef struct {
    bool keeps_type;     /* something reads it that cannot take FP16 in its place */
    const Value *narrow; /* what holds it as FP16, or NULL */
} Reading;

static bool only_moves_elements(Op op)
{
    return op == OP_TRANSPOSE || op == OP_SLICE || op == OP_RESHAPE || op == OP_IDENTITY;
}

static bool can_take_fp16(const Node *node, size_t operand, const Reading *values)
{
    if (node->has_run_time_parameters)
        return false;
    if (only_moves_elements(node->op))
        return operand == 0 && !values[node->outputs.items[0]->index].keeps_type;
    return lowers_to_dot(node->op) && operand < 2;
}

static void note_readers(const Draft *draft, Reading *values)
{
    for (size_t i = 0; i < draft->outputs.count; i++)
        values[draft->outputs.items[i]->index].keeps_type = true;
    for (size_t i = draft->nodes.count; i-- > 0;) {
        const Node *node = draft->nodes.items[i];
        for (size_t k = 0; k < node->inputs.count; k++)
            values[node->inputs.items[k]->index].keeps_type |= !can_take_fp16(node, k, values);
    }
}

static void narrow_operands(const Node *node, const Reading *values)
{
    for (size_t i = 0; i < node->inputs.count; i++) {
        Value *input = node->inputs.items[i];
        const Value *narrow = values[input->index].narrow;
        if (narrow) {
            input->index = narrow->index;
            input->tensor.type = DTYPE_FP16;
            input->tensor.data = narrow->tensor.data;
        }
    }
}

/* Returns whether the node is still needed. */
static bool narrow_result(const Node *node, Reading *values)
{
    if (node->op != OP_CAST && !only_moves_elements(node->op))
        return true;
    Value *input = node->inputs.items[0], *output = node->outputs.items[0];
    Reading *result = &values[output->index];
    if (input->tensor.type != DTYPE_FP16 || output->tensor.type != DTYPE_FP32 || result->keeps_type)
        return true;
    result->narrow = node->op == OP_CAST ? input : output;
    output->tensor.type = DTYPE_FP16;
    return node->op != OP_CAST;
}

bool fuse_widening(Draft *draft, size_t *fired)
{
    Reading *values =
        arena_allocate(draft->arena, draft->value_count, sizeof *values, draft->error);
    if (!values)
        return false;
    note_readers(draft, values);
    for (size_t i = 0; i < draft->nodes.count; i++) {
        Node *node = draft->nodes.items[i];
        narrow_operands(node, values);
        if (!narrow_result(node, values)) {
            draft->nodes.items[i] = NULL;
            ++*fired;
        }
    }
    return true;
}
