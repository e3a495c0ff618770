#include "harness/faults/variant.h"

#include "ref/ops/ops.h"

bool compute_correctly(const Operation *op)
{
    return BODIES[op->node->op](op);
}

bool alter(const Operation *op, Altered *altered)
{
    *altered = (Altered){
        .op = *op,
        .attributes = *op->attributes,
        .in = arena_copy(op->scratch, op->in, op->node->inputs.count, sizeof(Tensor *), op->error),
    };
    altered->op.attributes = &altered->attributes;
    altered->op.in = altered->in;
    return altered->in;
}

Tensor *scratch_tensor(const Operation *op, DType type, const Shape *shape)
{
    Tensor *tensor = arena_allocate(op->scratch, 1, sizeof *tensor, op->error);
    if (!tensor)
        return NULL;
    *tensor = (Tensor){.type = type, .shape = *shape};
    tensor->data =
        arena_allocate(op->scratch, (size_t)tensor_count(tensor), dtype_size(type), op->error);
    return tensor->data ? tensor : NULL;
}

Tensor *alter_input(Altered *altered, size_t index)
{
    const Tensor *original = altered->in[index];
    Tensor *copy = scratch_tensor(&altered->op, original->type, &original->shape);
    if (copy) {
        tensor_copy(copy, original);
        altered->in[index] = copy;
    }
    return copy;
}

bool compute_with_attributes(const Operation *op, const Attributes *attributes)
{
    Operation changed = *op;
    changed.attributes = attributes;
    return compute_correctly(&changed);
}

bool compute_with_input(const Operation *op, size_t index, const Tensor *input)
{
    Altered altered;
    if (!input || !alter(op, &altered))
        return false;
    altered.in[index] = input;
    return compute_correctly(&altered.op);
}

void repeat_elements(Tensor *to, const Tensor *from, Dim count)
{
    for (Dim i = 0, total = tensor_count(to); i < total; i += count)
        memcpy(element_at(to, i), from->data,
               (size_t)min_dim(count, total - i) * dtype_size(to->type));
}

Tensor *first_batch_repeated(const Operation *op, const Tensor *tensor)
{
    Tensor *repeated = scratch_tensor(op, tensor->type, &tensor->shape);
    if (repeated)
        repeat_elements(repeated, tensor, tensor_count(tensor) / tensor->shape.dims[0]);
    return repeated;
}

bool takes_floats(const Node *node)
{
    return node->inputs.count > 0 && dtype_is_float(node_input_type(node, 0));
}

bool takes_integers(const Node *node)
{
    return node->inputs.count > 0 && !takes_floats(node);
}

bool takes_int8(const Node *node)
{
    return node_input_type(node, 0) == DTYPE_INT8;
}

bool gives_int48(const Node *node)
{
    return node_output_type(node) == DTYPE_INT48;
}

bool has_batches(const Node *node)
{
    return node->inputs.items[0]->tensor.shape.dims[0] > 1;
}
