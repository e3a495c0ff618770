/* CUSTOM, control flow and variables. */
#include "ref/elements.h"
#include "ref/ops/ops.h"

bool ref_custom(const Operation *op)
{
    return custom_call(op->options->custom, op->node, op->in, op->out, op->error);
}

/* The tensors side by side, as a block takes them. They share their data with the originals. */
static Tensor *list_of(const Operation *op, const Tensor *const *tensors, size_t count)
{
    Tensor *list = arena_allocate(op->scratch, count, sizeof *list, op->error);
    for (size_t i = 0; list && i < count; i++)
        list[i] = *tensors[i];
    return list;
}

static Tensor *output_list_of(const Operation *op)
{
    return list_of(op, (const Tensor *const *)op->out, op->node->outputs.count);
}

bool ref_cond_if(const Operation *op)
{
    const Block *graph =
        tensor_int(op->in[0], 0) ? op->attributes->then_graph : op->attributes->else_graph;
    const Tensor *input_list = list_of(op, op->in + 1, op->node->inputs.count - 1);
    Tensor *output_list = output_list_of(op);
    return input_list && output_list &&
           run_block(op->reference, graph, input_list, output_list, op->error);
}

bool ref_while_loop(const Operation *op)
{
    const Block *cond_graph = op->attributes->cond_graph, *body_graph = op->attributes->body_graph;
    const size_t count = op->node->inputs.count;
    /* Iterations write to the outputs and to a spare list by turns. */
    const Tensor *list = list_of(op, op->in, count);
    Tensor *output_list = output_list_of(op), *spare_list = output_list_of(op);
    if (!list || !output_list || !spare_list)
        return false;
    for (size_t i = 0; i < count; i++) {
        spare_list[i].data =
            arena_allocate(op->scratch, 1, tensor_bytes(&spare_list[i]), op->error);
        if (!spare_list[i].data)
            return false;
    }

    uint8_t again;
    Tensor condition = {DTYPE_BOOL, cond_graph->outputs.items[0]->tensor.shape, &again};
    for (;;) {
        if (!run_block(op->reference, cond_graph, list, &condition, op->error))
            return false;
        if (!again)
            break;
        Tensor *next = list == output_list ? spare_list : output_list;
        if (!count_iteration(op->reference, op->error) ||
            !run_block(op->reference, body_graph, list, next, op->error))
            return false;
        list = next;
    }
    for (size_t i = 0; list != output_list && i < count; i++)
        tensor_copy(&output_list[i], &list[i]);
    return true;
}

bool ref_variable_write(const Operation *op)
{
    Variable *variable = ref_variable(op->reference, op->attributes->name);
    tensor_copy(&variable->tensor, op->in[0]);
    variable->is_written = true;
    return true;
}

bool ref_variable_read(const Operation *op)
{
    const Variable *variable = ref_variable(op->reference, op->attributes->name);
    if (!variable->is_written)
        return FAIL(op->error, STATUS_UNPREDICTABLE,
                    "REQUIRE(variable_tensor.is_written): '%s' has no initial value and has not "
                    "been written",
                    op->attributes->name);
    tensor_copy(op->out[0], &variable->tensor);
    return true;
}
