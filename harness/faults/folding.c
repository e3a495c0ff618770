/* Simplifications of a graph that change its results. */
#include "harness/faults/per_element.h"

static bool is_zero_constant(const Value *value)
{
    const Tensor *tensor = &value->tensor;
    bool is_zero = tensor->data;
    for (Dim i = 0; is_zero && i < tensor_count(tensor); i++)
        is_zero = tensor_real(tensor, i) == 0;
    return is_zero;
}

/* NULL if another operator, or none, gives the node's first input. */
static const Node *fed_by(const Node *node, Op op)
{
    const Node *producer = node->inputs.items[0]->producer;
    return producer && producer->op == op ? producer : NULL;
}

static bool multiplies_narrow_constants(const Node *node)
{
    return node_input_type(node, 0) != node_output_type(node) &&
           node->inputs.items[0]->tensor.data && node->inputs.items[1]->tensor.data;
}

ELEMENT_FAULT(multiply_in_input_width)
{
    return integer(zero_extend(e->in_t, value1.i * value2.i));
}

static bool multiplies_float_by_zero(const Node *node)
{
    return takes_floats(node) &&
           (is_zero_constant(node->inputs.items[0]) || is_zero_constant(node->inputs.items[1]));
}

static bool give_zeros(const Operation *op)
{
    memset(op->out[0]->data, 0, tensor_bytes(op->out[0]));
    return true;
}

static bool lacks_zero_points(const Node *negate)
{
    return is_zero_constant(negate->inputs.items[1]) && is_zero_constant(negate->inputs.items[2]);
}

static bool negates_again(const Node *node)
{
    const Node *first = fed_by(node, OP_NEGATE);
    return first && takes_integers(node) && lacks_zero_points(first) && lacks_zero_points(node);
}

static bool cancel_negations(Block *block, Node *node, Error *error)
{
    (void)block, (void)error;
    const Node *first = fed_by(node, OP_NEGATE);
    if (first) { /* or else it was the second of another pair */
        node->op = OP_IDENTITY;
        node->inputs.items[0] = first->inputs.items[0];
        node->inputs.count = 1;
    }
    return true;
}

/* The pool's padding plus that of the PAD before it. False if no valid pool has that. */
static bool sum_padding(const Node *pool, int32_t sum[4])
{
    const Node *pad = fed_by(pool, OP_PAD);
    const Tensor *padding = pad ? &pad->inputs.items[1]->tensor : NULL;
    if (!padding || !padding->data)
        return false;
    for (Dim i = 0; i < 8; i++) { /* before and after N, H, W and C */
        const Dim extra = tensor_int(padding, i), side = i - 2;
        if (side < 0 || side >= 4) {
            if (extra != 0)
                return false;
            continue;
        }
        const Dim total = pool->attributes.pad.items[side] + extra;
        if (total >= pool->attributes.kernel.items[side / 2])
            return false;
        sum[side] = (int32_t)total;
    }
    return true;
}

static bool can_absorb_pad(const Node *pool)
{
    int32_t sum[4];
    return sum_padding(pool, sum);
}

static bool absorb_pad(Block *block, Node *pool, Error *error)
{
    int32_t *sum = arena_allocate(&block->graph->arena, 4, sizeof *sum, error);
    if (sum && sum_padding(pool, sum)) {
        pool->attributes.pad.items = sum;
        pool->inputs.items[0] = pool->inputs.items[0]->producer->inputs.items[0];
    }
    return sum;
}

const Fault FOLDING_FAULTS[] = {
    {"mul-folded-narrow", "a product of constants folded in the width of the inputs",
     FAULT_OPS(OP_MUL), .applies = multiplies_narrow_constants, .compute = multiply_in_input_width},
    {"mul-zero-folded", "x * 0 folded to 0, although x may be infinite or NaN", FAULT_OPS(OP_MUL),
     .applies = multiplies_float_by_zero, .compute = give_zeros},
    {"negate-pair-cancelled", "two NEGATEs cancelled, although the first clips the lowest value",
     FAULT_OPS(OP_NEGATE), .applies = negates_again, .rewrite = cancel_negations},
    {"pad-merged-into-pool", "a PAD merged into the pool's own padding, which the pool leaves out",
     FAULT_OPS(OP_AVG_POOL2D, OP_MAX_POOL2D), .applies = can_absorb_pad, .rewrite = absorb_pad},
    {0},
};
