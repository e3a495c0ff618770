/* Keeps transposes and reshapes few, without changing any result.
 *
 * Transposes sink: an operator on a transposed value is emitted on the value itself, and its result
 * is transposed instead. There the transpose meets the next one, and they merge or cancel. Those
 * that nothing uses any more go when the lowering finishes. */
#include <stdio.h>

#include "lower/blocks.h"
#include "lower/internal.h"

/* Axis i of the result is axis axes[i] of the input. */
typedef struct {
    int rank;
    int32_t axes[MAX_RANK];
} Permutation;

static Permutation permutation_of(const Node *transpose)
{
    Permutation permutation = {.rank = (int)transpose->attributes.perms.count};
    for (int i = 0; i < permutation.rank; i++)
        permutation.axes[i] = transpose->attributes.perms.items[i];
    return permutation;
}

static Permutation inverse_of(const Permutation *permutation)
{
    Permutation inverse = {.rank = permutation->rank};
    for (int i = 0; i < inverse.rank; i++)
        inverse.axes[permutation->axes[i]] = i;
    return inverse;
}

static Shape permuted(const Shape *shape, const Permutation *permutation)
{
    Shape result = {.rank = shape->rank};
    for (int i = 0; i < result.rank; i++)
        result.dims[i] = shape->dims[permutation->axes[i]];
    return result;
}

/* Whether each element stays where it is, because only axes of size 1 move. */
static bool keeps_order(const Shape *shape, const Permutation *permutation)
{
    for (int i = 0, previous = -1; i < permutation->rank; i++) {
        const int axis = permutation->axes[i];
        if (shape->dims[axis] == 1)
            continue;
        if (axis < previous)
            return false;
        previous = axis;
    }
    return true;
}

bool node_keeps_order(const Node *node)
{
    if (node->op != OP_TRANSPOSE)
        return node->op == OP_RESHAPE;
    const Permutation permutation = permutation_of(node);
    return keeps_order(shape_of(node->inputs.items[0]), &permutation);
}

/* Merging transposes */

/* A transpose that may not exist yet. Its input is not the result of another. */
typedef struct {
    Value *input;
    Permutation permutation;
    char key[24 + 3 * MAX_RANK];
} Merged;

static Merged merge(Value *input, const Permutation *permutation)
{
    Merged merged = {input, *permutation, ""};
    const Node *earlier = transpose_behind(input);
    if (earlier) {
        merged.input = earlier->inputs.items[0];
        for (int i = 0; i < permutation->rank; i++)
            merged.permutation.axes[i] = earlier->attributes.perms.items[permutation->axes[i]];
    }
    size_t length = (size_t)snprintf(merged.key, sizeof merged.key, "%zu", merged.input->index);
    for (int i = 0; i < permutation->rank; i++)
        length += (size_t)snprintf(merged.key + length, sizeof merged.key - length, " %d",
                                   merged.permutation.axes[i]);
    return merged;
}

static Value *find_merged(const Lowering *lowering, const Merged *merged)
{
    for (int i = 0; i < merged->permutation.rank; i++)
        if (merged->permutation.axes[i] != i)
            return names_find(&lowering->rearranged, merged->key);
    return merged->input;
}

static Value *add_transpose(Lowering *lowering, Value *input, const Permutation *permutation)
{
    if (lowering_failed(lowering) || is_constant(input))
        return emit_transpose(lowering, input, permutation->axes);
    const Merged merged = merge(input, permutation);
    Value *result = find_merged(lowering, &merged);
    if (result)
        return result;
    const Tensor tensor = {.type = type_of(input), .shape = permuted(shape_of(input), permutation)};
    const Attributes attributes = {.perms = {merged.permutation.axes, (size_t)permutation->rank}};
    result =
        lowering_add_node(lowering, OP_TRANSPOSE, OPERANDS(merged.input), &tensor, &attributes);
    return lowering_remember(lowering, &lowering->rearranged, merged.key, result);
}

/* Reshapes */

/* The earliest value that has the same elements in the same order. */
static Value *before_reshapes(Value *value)
{
    while (value->producer && node_keeps_order(value->producer))
        value = value->producer->inputs.items[0];
    return value;
}

static Value *add_reshape(Lowering *lowering, Value *input, const Shape *shape)
{
    if (!shape_equal(shape_of(input), shape))
        input = before_reshapes(input);
    if (shape_equal(shape_of(input), shape))
        return input;
    Value *sizes = emit_vector(lowering, DTYPE_SHAPE, shape->dims, (size_t)shape->rank);
    char key[48];
    snprintf(key, sizeof key, "%zu as %zu", input->index, sizes->index);
    Value *result = names_find(&lowering->rearranged, key);
    if (result)
        return result;
    result = lowering_add_node(lowering, OP_RESHAPE, OPERANDS(input, sizes),
                               &(Tensor){.type = type_of(input), .shape = *shape}, NULL);
    return lowering_remember(lowering, &lowering->rearranged, key, result);
}

static int next_long_axis(const Shape *shape, int axis)
{
    do
        axis++;
    while (axis < shape->rank && shape->dims[axis] == 1);
    return axis;
}

/* For each axis of `shape`, to which the result of `transpose` is reshaped, finds the axis of the
 * transpose's input that it starts from. False if axes are joined that are not neighbours there. */
static bool find_sources(const Node *transpose, const Shape *shape, int *sources)
{
    const Shape *input = shape_of(transpose->inputs.items[0]);
    const Shape *transposed = shape_of(transpose->outputs.items[0]);
    const int32_t *perms = transpose->attributes.perms.items;
    Dim taken = 1, given = 1; /* equal wherever a group of axes ends in both shapes */
    for (int i = 0, axis = -1, source = -1; i < shape->rank; i++) {
        bool starts_group = taken == given;
        for (given *= shape->dims[i]; taken < given; starts_group = false) {
            const int previous = axis;
            axis = next_long_axis(transposed, axis);
            taken *= transposed->dims[axis];
            if (starts_group)
                source = perms[axis];
            else if (perms[axis] != next_long_axis(input, perms[previous]))
                return false;
        }
        sources[i] = source;
    }
    return true;
}

Value *with_transpose_last(Lowering *lowering, Value *value)
{
    if (!value->producer || value->producer->op != OP_RESHAPE)
        return value;
    const Node *transpose = transpose_behind(before_reshapes(value));
    const Shape *shape = shape_of(value);
    int sources[MAX_RANK] = {0};
    if (!transpose || !find_sources(transpose, shape, sources))
        return value;

    /* Before the transpose, the new axes are in the order of their sources. */
    Permutation permutation = {.rank = shape->rank};
    for (int i = 0; i < shape->rank; i++)
        for (int other = 0; other < shape->rank; other++)
            permutation.axes[i] +=
                sources[other] < sources[i] || (sources[other] == sources[i] && other < i);
    const Permutation inverse = inverse_of(&permutation);
    const Shape inner = permuted(shape, &inverse);
    return add_transpose(lowering, add_reshape(lowering, transpose->inputs.items[0], &inner),
                         &permutation);
}

/* Other operators */

/* Whether the operator treats all axes alike, apart from its `axis` and its SHAPE operands. */
static bool commutes_with_transposes(const Node *node)
{
    switch (node->op) {
    case OP_CONCAT:
    case OP_PAD:
    case OP_REVERSE:
    case OP_SLICE:
    case OP_TILE: return true;
    case OP_RESCALE: return !node->attributes.per_channel;
    default: return op_is_elementwise(node->op) || op_is_reduction(node->op);
    }
}

static bool is_data(const Node *node, size_t index)
{
    return operand_at(OPERATORS[node->op].inputs, index)->kind != OPERAND_PARAMETER;
}

/* The transpose that moves the most, of those behind operands that are not broadcast. */
static const Node *choose_transpose(const Node *node)
{
    const Node *chosen = NULL;
    Dim most = -1;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const Value *input = node->inputs.items[i];
        const Node *transpose = is_data(node, i) ? transpose_behind(input) : NULL;
        if (!transpose || (op_broadcasts(node->op) &&
                           !shape_equal(shape_of(input), shape_of(node->outputs.items[0]))))
            continue;
        const Dim moved = node_keeps_order(transpose) ? 0 : tensor_count(&input->tensor);
        if (moved > most) {
            chosen = transpose;
            most = moved;
        }
    }
    return chosen;
}

/* Whether fewer elements are moved if each operand is transposed by `inverse`. */
static bool pays_to_sink(const Lowering *lowering, const Node *node, const Permutation *inverse)
{
    Dim saved = 0, added = 0;
    for (size_t i = 0; i < node->inputs.count; i++) {
        Value *input = node->inputs.items[i];
        if (!is_data(node, i) || is_constant(input))
            continue;
        const Merged merged = merge(input, inverse);
        if (!keeps_order(shape_of(merged.input), &merged.permutation) &&
            !find_merged(lowering, &merged))
            added += tensor_count(&input->tensor);
        else if (transpose_behind(input))
            saved += tensor_count(&input->tensor);
    }
    return added < saved;
}

/* A SHAPE operand has one or two sizes for each axis. */
static Value *permute_sizes(Lowering *lowering, const Value *sizes, const Permutation *permutation)
{
    const Dim count = tensor_count(&sizes->tensor), per_axis = count / permutation->rank;
    Dim values[2 * MAX_RANK];
    for (Dim i = 0; i < count; i++)
        values[i] =
            tensor_int(&sizes->tensor, permutation->axes[i / per_axis] * per_axis + i % per_axis);
    return emit_vector(lowering, DTYPE_SHAPE, values, (size_t)count);
}

static Permutation without_axis(const Permutation *permutation, int axis)
{
    Permutation rest = {0};
    for (int i = 0; i < permutation->rank; i++)
        if (i != axis)
            rest.axes[rest.rank++] =
                permutation->axes[i] - (permutation->axes[i] > permutation->axes[axis]);
    return rest;
}

/* Replaces the node's inputs. */
static Value *sink_below(Lowering *lowering, Node *node, Permutation permutation)
{
    Permutation inverse = inverse_of(&permutation);
    Value **inputs = node->inputs.items;
    for (size_t i = 0; i < node->inputs.count; i++) {
        if (is_data(node, i))
            inputs[i] = add_transpose(lowering, inputs[i], &inverse);
        else if (type_of(inputs[i]) == DTYPE_SHAPE)
            inputs[i] = permute_sizes(lowering, inputs[i], &inverse);
    }
    Attributes attributes = node->attributes;
    if (op_has_attribute(node->op, ATTR_AXIS))
        attributes.axis = permutation.axes[attributes.axis];
    if (node->op == OP_ARGMAX) {
        permutation = without_axis(&permutation, node->attributes.axis);
        inverse = inverse_of(&permutation);
    }
    Tensor result = node->outputs.items[0]->tensor;
    result.shape = permuted(&result.shape, &inverse);
    Value *inner = lowering_add_node(lowering, node->op, (Operands){inputs, node->inputs.count},
                                     &result, &attributes);
    return add_transpose(lowering, inner, &permutation);
}

/* NULL if no transpose sinks. */
static Value *try_sinking(Lowering *lowering, Node node)
{
    Value **inputs = lowering_allocate(lowering, node.inputs.count, sizeof(Value *));
    if (!inputs)
        return &lowering->placeholder;
    for (size_t i = 0; i < node.inputs.count; i++)
        inputs[i] = with_transpose_last(lowering, node.inputs.items[i]);
    if (lowering_failed(lowering))
        return &lowering->placeholder;
    node.inputs.items = inputs;
    const Node *transpose = choose_transpose(&node);
    if (!transpose)
        return NULL;
    const Permutation permutation = permutation_of(transpose), inverse = inverse_of(&permutation);
    return pays_to_sink(lowering, &node, &inverse) ? sink_below(lowering, &node, permutation)
                                                   : NULL;
}

Value *add_with_few_transposes(Lowering *lowering, const Node *node)
{
    const Operands inputs = {node->inputs.items, node->inputs.count};
    const Tensor *result = &node->outputs.items[0]->tensor;
    if (node->op == OP_RESHAPE)
        return add_reshape(lowering, inputs.items[0], &result->shape);
    if (node->op == OP_TRANSPOSE) {
        const Permutation permutation = permutation_of(node);
        return add_transpose(lowering, with_transpose_last(lowering, inputs.items[0]),
                             &permutation);
    }
    Value *sunk = commutes_with_transposes(node) ? try_sinking(lowering, *node) : NULL;
    return sunk ? sunk : lowering_add_node(lowering, node->op, inputs, result, &node->attributes);
}

void turn_idle_transposes_into_reshapes(Lowering *lowering)
{
    Block *block = lowering->builder.block;
    for (size_t i = 0; i < block->nodes.count && !lowering_failed(lowering); i++) {
        Node *node = block->nodes.items[i];
        if (node->op != OP_TRANSPOSE || !node_keeps_order(node))
            continue;
        lowering->origin = node->origin;
        lowering->line = node->line;
        lowering->stem = NULL;
        const Shape *shape = shape_of(node->outputs.items[0]);
        Value *sizes = emit_vector(lowering, DTYPE_SHAPE, shape->dims, (size_t)shape->rank);
        if (!LIST_PUSH(&block->graph->arena, &node->inputs, sizes, lowering->builder.error))
            lowering_adopt_error(lowering);
        node->op = OP_RESHAPE;
        node->attributes = (Attributes){0};
        node->inputs.items[0] = before_reshapes(node->inputs.items[0]);
    }
}
