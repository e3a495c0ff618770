/* Faults in the use of memory. Each has the result of its kind of access without making one: what
 * was never written, and what lies beyond a tensor, reads as zeros. */
#include "harness/faults/variant.h"
#include "tosa/builder.h"

enum { LANES = 16 };

static bool has_vector_tail(const Node *node)
{
    const Dim count = node->outputs.count == 1 ? tensor_count(&node->outputs.items[0]->tensor) : 0;
    return count > LANES && count % LANES != 0 && node_output_type(node) != DTYPE_SHAPE;
}

static bool skip_tail(const Operation *op)
{
    Tensor *output = op->out[0];
    const Dim count = tensor_count(output), tail = count % LANES;
    if (!compute_correctly(op))
        return false;
    memset(element_at(output, count - tail), 0, (size_t)tail * dtype_size(output->type));
    return true;
}

static bool reduces_rows_with_tail(const Node *node)
{
    const Shape *shape = &node->inputs.items[0]->tensor.shape;
    const int axis = node->attributes.axis;
    return shape->rank > 0 && axis == shape->rank - 1 && shape->dims[axis] % LANES != 0;
}

static bool overrun_rows(const Operation *op)
{
    const Tensor *input = op->in[0];
    Shape shape = input->shape;
    const Dim count = tensor_count(input), length = shape.dims[shape.rank - 1];
    const Dim longer = shape.dims[shape.rank - 1] = (length + LANES - 1) / LANES * LANES;
    Tensor *rows = scratch_tensor(op, input->type, &shape);
    for (Dim row = 0; rows && row < count / length; row++)
        memcpy(element_at(rows, row * longer), element_at(input, row * length),
               (size_t)min_dim(longer, count - row * length) * dtype_size(input->type));
    return compute_with_input(op, 0, rows);
}

static bool leave_padding_unwritten(const Operation *op)
{
    return compute_with_input(op, 2, scratch_tensor(op, op->in[2]->type, &op->in[2]->shape));
}

/* What the second run on the same inputs gives. */
static bool add_to_previous_run(const Operation *op)
{
    Tensor *output = op->out[0];
    const bool ok = compute_correctly(op);
    for (Dim i = 0, count = tensor_count(output); ok && i < count; i++) {
        const Scalar twice =
            apply_mul_s(output->type, tensor_read_one(output, i), scalar_of(output->type, 2));
        tensor_write(output, i, 1, &twice);
    }
    return ok;
}

/* Whether an elementwise result fits exactly into the buffer of a computed first operand. */
static bool could_work_in_place(const Node *node)
{
    if ((node->op < OP_CLAMP || node->op > OP_SIN) && node->op != OP_RESCALE)
        return false;
    const Value *input = node->inputs.items[0];
    const Tensor *output = &node->outputs.items[0]->tensor;
    return input->producer && !op_is_constant(input->producer->op) &&
           input->tensor.type == output->type && shape_equal(&input->tensor.shape, &output->shape);
}

static bool overwrite_operand(Block *block, Node *node, Error *error)
{
    (void)error;
    for (size_t n = block->nodes.count - 1; block->nodes.items[n] != node; n--) {
        ValueList *inputs = &block->nodes.items[n]->inputs;
        for (size_t i = 0; i < inputs->count; i++)
            if (inputs->items[i] == node->inputs.items[0])
                inputs->items[i] = node->outputs.items[0];
    }
    return true;
}

static bool overwrite_output(Block *block, Node *node, Error *error)
{
    Builder builder = {.block = block, .error = error};
    Value *result = node->outputs.items[0];
    for (size_t i = 0; i < block->outputs.count; i++)
        if (block->outputs.items[i] == node->inputs.items[0])
            block->outputs.items[i] =
                build_op(&builder, OP_IDENTITY, OPERANDS(result), result->tensor.type, NULL);
    return !builder.failed;
}

const Fault BUFFER_FAULTS[] = {
    {"vector-tail-skipped", "the elements after the last whole vector of 16 left as 0",
     .applies = has_vector_tail, .compute = skip_tail},
    {"vector-tail-overrun", "a row read in whole vectors of 16, on into the rows after it",
     FAULT_OPS(OP_REDUCE_SUM, OP_REDUCE_MAX, OP_REDUCE_MIN, OP_REDUCE_ANY),
     .applies = reduces_rows_with_tail, .compute = overrun_rows},
    {"pad-unwritten", "padding left as 0 instead of filled with pad_const", FAULT_OPS(OP_PAD),
     .compute = leave_padding_unwritten},
    {"accumulator-not-cleared", "sums added to those of the run before, which doubles them",
     FAULT_OPS(OP_CONV2D, OP_CONV3D, OP_DEPTHWISE_CONV2D, OP_TRANSPOSE_CONV2D, OP_MATMUL,
               OP_REDUCE_SUM),
     .compute = add_to_previous_run},
    {"live-operand-overwritten",
     "a result written over an operand that a later operator still reads",
     .applies = could_work_in_place, .rewrite = overwrite_operand},
    {"live-output-overwritten", "a result written over an operand that is also an output",
     .applies = could_work_in_place, .rewrite = overwrite_output},
    {0},
};
