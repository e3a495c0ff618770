/* The least change that keeps an operator legal once its operands have other shapes. */
#include "harness/precision/step.h"
#include "harness/reduce/draft.h"
#include "tosa/validate.h"

static const Shape *operand_shape(const Node *node, size_t operand)
{
    return &node->inputs.items[operand]->tensor.shape;
}

static bool has_data(const Node *node, size_t operand)
{
    return node->inputs.items[operand]->tensor.data;
}

static Dim parameter(const Node *node, size_t operand, Dim offset)
{
    return tensor_int(&node->inputs.items[operand]->tensor, offset);
}

/* The windows must end exactly at the end of the padding. A node owns its lists. */
static bool fit_windows(Draft *draft, Node *node)
{
    (void)draft;
    const Attributes *attributes = &node->attributes;
    const size_t first_kernel_axis = node->op == OP_DEPTHWISE_CONV2D ? 0 : 1;
    for (size_t axis = 0; axis < attributes->stride.count; axis++) {
        int32_t *pad = (int32_t *)attributes->pad.items + 2 * axis;
        const Dim size = operand_shape(node, 0)->dims[1 + axis];
        const Dim stride = attributes->stride.items[axis];
        Dim extent;
        if (op_has_attribute(node->op, ATTR_KERNEL)) {
            int32_t *kernel = (int32_t *)attributes->kernel.items + axis;
            extent = *kernel = (int32_t)min_dim(*kernel, size + pad[0] + pad[1]);
            pad[0] = (int32_t)min_dim(pad[0], extent - 1);
            pad[1] = (int32_t)min_dim(pad[1], extent - 1);
        } else {
            const Dim taps = operand_shape(node, 1)->dims[first_kernel_axis + axis];
            extent = (taps - 1) * attributes->dilation.items[axis] + 1;
        }
        const Dim span = size + pad[0] + pad[1] - extent, excess = span % stride;
        if (span < 0)
            return false;
        pad[1] = (int32_t)(pad[1] - excess + (pad[1] >= excess ? 0 : stride));
    }
    return true;
}

static bool fit_depthwise(Draft *draft, Node *node)
{
    const Dim channels = operand_shape(node, 1)->dims[2] * operand_shape(node, 1)->dims[3];
    const bool bias_is_long = has_data(node, 2) && operand_shape(node, 2)->dims[0] > channels;
    return (!bias_is_long || draft_crop(draft, node->inputs.items[2], 0, 0, channels)) &&
           fit_windows(draft, node);
}

static bool fit_resize(Draft *draft, Node *node)
{
    enum { SCALE = 1, OFFSET, BORDER };
    bool ok = has_data(node, SCALE) && has_data(node, OFFSET) && has_data(node, BORDER);
    for (Dim axis = 0; ok && axis < 2; axis++) {
        const Dim border = parameter(node, BORDER, axis);
        const Dim step = parameter(node, SCALE, 2 * axis + 1);
        const Dim span =
            (operand_shape(node, 0)->dims[1 + axis] - 1) * parameter(node, SCALE, 2 * axis) -
            parameter(node, OFFSET, axis) + border;
        ok = step > 0 && draft_set_parameter(draft, node, BORDER, axis,
                                             border - (span < 0 ? span : span % step));
    }
    return ok;
}

static bool fit_slice(Draft *draft, Node *node)
{
    enum { START = 1, SIZE };
    const Shape *shape = operand_shape(node, 0);
    bool ok = has_data(node, START) && has_data(node, SIZE);
    for (int axis = 0; ok && axis < shape->rank; axis++) {
        const Dim size = min_dim(parameter(node, SIZE, axis), shape->dims[axis]);
        const Dim start = min_dim(parameter(node, START, axis), shape->dims[axis] - size);
        ok = draft_set_parameter(draft, node, SIZE, axis, size) &&
             draft_set_parameter(draft, node, START, axis, start);
    }
    return ok;
}

/* Each axis keeps as much of its size as divides the elements, and the first takes the rest. */
static bool fit_reshape(Draft *draft, Node *node)
{
    const Shape *wish = &node->outputs.items[0]->tensor.shape;
    Dim rest = shape_size(operand_shape(node, 0));
    bool ok = has_data(node, 1) && rest > 0;
    for (int axis = wish->rank - 1; ok && axis >= 0; axis--) {
        const Dim size = axis == 0 ? rest : common_divisor(rest, wish->dims[axis]);
        rest /= size;
        ok = draft_set_parameter(draft, node, 1, axis, size);
    }
    return ok;
}

static bool fit_indices(Draft *draft, Node *node)
{
    Value *indices = node->inputs.items[1];
    if (!indices->tensor.data)
        return true;
    if (!draft_own_data(draft, indices))
        return false;
    Tensor all = draft_elements(draft, indices);
    for (Dim i = 0; i < all.shape.dims[0]; i++)
        tensor_set_int(&all, i, tensor_int(&all, i) % operand_shape(node, 0)->dims[1]);
    return true;
}

static bool (*const FITTERS[OP_COUNT])(Draft *, Node *) = {
    [OP_AVG_POOL2D] = fit_windows,
    [OP_MAX_POOL2D] = fit_windows,
    [OP_CONV2D] = fit_windows,
    [OP_CONV3D] = fit_windows,
    [OP_DEPTHWISE_CONV2D] = fit_depthwise,
    [OP_RESIZE] = fit_resize,
    [OP_SLICE] = fit_slice,
    [OP_RESHAPE] = fit_reshape,
    [OP_GATHER] = fit_indices,
    [OP_SCATTER] = fit_indices,
};

static bool infer_results(Draft *draft, Node *node)
{
    const Tensor **inputs =
        arena_allocate(&draft->test.arena, node->inputs.count, sizeof(Tensor *), &draft->error);
    if (!inputs)
        return false;
    for (size_t i = 0; i < node->inputs.count; i++)
        inputs[i] = &node->inputs.items[i]->tensor;
    for (size_t i = 0; i < node->outputs.count; i++)
        node->outputs.items[i]->tensor.shape = (Shape){.rank = RANK_OPEN};
    const Int32List stated = node->attributes.out_shape;
    for (size_t i = 0; i < stated.count; i++)
        ((int32_t *)stated.items)[i] = DIM_OPEN;
    if (!node_validate(draft->test.graph, node, inputs, &draft->error))
        return false;
    for (size_t i = 0; i < stated.count; i++)
        ((int32_t *)stated.items)[i] = (int32_t)node->outputs.items[0]->tensor.shape.dims[i];
    return !shape_is_open(&node->outputs.items[0]->tensor.shape);
}

bool draft_refit(Draft *draft)
{
    for (size_t i = 0; i < draft->operators.count; i++) {
        Node *node = draft->operators.items[i];
        const bool has_fixed_shapes =
            op_is_control_flow(node->op) || node->op == OP_CUSTOM || op_uses_variable(node->op);
        if (has_fixed_shapes)
            continue;
        if ((FITTERS[node->op] && !FITTERS[node->op](draft, node)) || !infer_results(draft, node))
            return false;
    }
    return true;
}
