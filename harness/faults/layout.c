/* Faults in where elements are read from and written to. */
#include "harness/faults/variant.h"

static bool compute_without_broadcast(const Operation *op, size_t index)
{
    const Tensor *input = op->in[index];
    Tensor *flat = scratch_tensor(op, input->type, &op->out[0]->shape);
    if (flat)
        repeat_elements(flat, input, tensor_count(input));
    return compute_with_input(op, index, flat);
}

static bool broadcast_second_only(const Operation *op)
{
    return compute_without_broadcast(op, 0);
}

static bool broadcast_first_only(const Operation *op)
{
    return compute_without_broadcast(op, 1);
}

static bool is_broadcast(const Node *node, size_t index)
{
    return op_broadcasts(node->op) && tensor_count(&node->inputs.items[index]->tensor) <
                                          tensor_count(&node->outputs.items[0]->tensor);
}

static bool broadcasts_first(const Node *node)
{
    return is_broadcast(node, 0);
}

static bool broadcasts_second(const Node *node)
{
    return is_broadcast(node, 1);
}

static bool invert_permutation(const Operation *op)
{
    Attributes attributes = *op->attributes;
    int32_t inverse[MAX_RANK];
    for (size_t i = 0; i < attributes.perms.count; i++)
        inverse[attributes.perms.items[i]] = (int32_t)i;
    attributes.perms.items = inverse;
    return compute_with_attributes(op, &attributes);
}

static bool gather_from_batch_0(const Operation *op)
{
    return compute_with_input(op, 0, first_batch_repeated(op, op->in[0]));
}

static bool scatter_to_batch_0(const Operation *op)
{
    const Tensor *indices = op->in[1], *input = op->in[2];
    Tensor *output = op->out[0];
    const Dim K = output->shape.dims[1], C = output->shape.dims[2];
    tensor_copy(output, op->in[0]);
    for (Dim row = 0, rows = tensor_count(indices); row < rows; row++)
        memcpy(element_at(output, clip(tensor_int(indices, row), 0, K - 1) * C),
               element_at(input, row * C), (size_t)C * dtype_size(output->type));
    return true;
}

static bool scatter_into_zeros(const Operation *op)
{
    return compute_with_input(op, 0, scratch_tensor(op, op->in[0]->type, &op->in[0]->shape));
}

const Fault LAYOUT_FAULTS[] = {
    {"first-not-broadcast", "the first operand read in order and repeated, instead of broadcast",
     .applies = broadcasts_first, .compute = broadcast_second_only},
    {"second-not-broadcast", "the second operand read in order and repeated, instead of broadcast",
     .applies = broadcasts_second, .compute = broadcast_first_only},
    {"transpose-inverse", "the inverse of the permutation applied", FAULT_OPS(OP_TRANSPOSE),
     .compute = invert_permutation},
    {"gather-batch-0", "every batch gathered from the values of batch 0", FAULT_OPS(OP_GATHER),
     .applies = has_batches, .compute = gather_from_batch_0},
    {"scatter-batch-0", "every batch scattered into the rows of batch 0", FAULT_OPS(OP_SCATTER),
     .applies = has_batches, .compute = scatter_to_batch_0},
    {"scatter-rows-not-copied",
     "rows that no index names left as 0 instead of copied from values_in", FAULT_OPS(OP_SCATTER),
     .compute = scatter_into_zeros},
    {0},
};
