/* Crops or drops an axis, together with all those that must keep the same size. */
#include <string.h>

#include "harness/reduce/edits.h"

/* A letter for each axis of the first operands, and of the results. Axes with the same letter go
 * together if they have the same size. Operators that are not listed go by position. */
static const struct {
    const char *operands[3], *results;
} LETTERS[OP_COUNT] = {
    [OP_CONV2D] = {{"nhwc", "oyxc", "o"}, "nhwo"},
    [OP_TRANSPOSE_CONV2D] = {{"nhwc", "oyxc", "o"}, "nhwo"},
    [OP_CONV3D] = {{"ndhwc", "ozyxc", "o"}, "ndhwo"},
    [OP_DEPTHWISE_CONV2D] = {{"nhwc", "yxcm", "c"}, "nhwc"},
    [OP_FULLY_CONNECTED] = {{"nc", "oc", "o"}, "no"},
    [OP_MATMUL] = {{"nhc", "ncw"}, "nhw"},
    [OP_GATHER] = {{"nkc", "nw"}, "nwc"},
    [OP_SCATTER] = {{"nkc", "nw", "nwc"}, "nkc"},
};

enum { UNTIED = -1 };

/* An operator's operands, and then its results. */
static Value *tensor_at(const Node *node, size_t index)
{
    const size_t count = node->inputs.count;
    return index < count ? node->inputs.items[index] : node->outputs.items[index - count];
}

/* Axes of one size that go together: a bit for each, by the index of the value. */
typedef struct {
    uint32_t *axes;
    Dim size;
    bool has_grown;
} Group;

/* An axis of size 1 is only ever dropped, which asks nothing of a RESHAPE or of scales. */
static Dim label_of(const Group *group, const Node *node, size_t index, int axis)
{
    const bool is_result = index >= node->inputs.count;
    if (node->op == OP_RESCALE && (index == 1 || index == 2) && group->size > 1)
        return tensor_at(node, 0)->tensor.shape.rank - 1;
    if (!is_result && operand_at(OPERATORS[node->op].inputs, index)->kind == OPERAND_PARAMETER)
        return UNTIED;
    if (LETTERS[node->op].results)
        return (is_result ? LETTERS[node->op].results : LETTERS[node->op].operands[index])[axis];
    if (node->op == OP_RESHAPE)
        /* Axes correspond if they have as many elements before them. */
        return group->size > 1 ? axes_size(&tensor_at(node, index)->tensor.shape, 0, axis) : UNTIED;
    if (is_result && node->op == OP_TRANSPOSE)
        return node->attributes.perms.items[axis];
    return axis + (is_result && node->op == OP_ARGMAX && axis >= node->attributes.axis);
}

static bool is_member(const Group *group, const Value *value, int axis)
{
    return group->axes[value->index] >> axis & 1;
}

static void add_label(Group *group, const Node *node, Dim label)
{
    for (size_t i = 0; label != UNTIED && i < node->inputs.count + node->outputs.count; i++) {
        const Value *value = tensor_at(node, i);
        for (int axis = 0; axis < value->tensor.shape.rank; axis++) {
            if (is_member(group, value, axis) || value->tensor.shape.dims[axis] != group->size ||
                label_of(group, node, i, axis) != label)
                continue;
            group->axes[value->index] |= UINT32_C(1) << axis;
            group->has_grown = true;
        }
    }
}

static void spread(Group *group, const Node *node)
{
    for (size_t i = 0; i < node->inputs.count + node->outputs.count; i++)
        for (int axis = 0; axis < tensor_at(node, i)->tensor.shape.rank; axis++)
            if (is_member(group, tensor_at(node, i), axis))
                add_label(group, node, label_of(group, node, i, axis));
}

static bool find_group(Draft *draft, const Value *value, int axis, Group *group)
{
    *group = (Group){arena_allocate(&draft->test.arena, draft->builder.block->values.count,
                                    sizeof(uint32_t), &draft->error),
                     value->tensor.shape.dims[axis], true};
    if (!group->axes)
        return false;
    group->axes[value->index] = UINT32_C(1) << axis;
    while (group->has_grown) {
        group->has_grown = false;
        for (size_t i = 0; i < draft->operators.count; i++)
            spread(group, draft->operators.items[i]);
    }
    return true;
}

/* The places are the axes of the operands that are inputs or constants, other than parameters. */
static const Value *find_place(const Draft *draft, size_t place, int *axis)
{
    for (size_t n = 0; n < draft->operators.count; n++) {
        const Node *node = draft->operators.items[n];
        for (size_t i = 0; i < node->inputs.count; i++) {
            const Tensor *tensor = &node->inputs.items[i]->tensor;
            if (!tensor->data ||
                operand_at(OPERATORS[node->op].inputs, i)->kind == OPERAND_PARAMETER)
                continue;
            if (place < (size_t)tensor->shape.rank) {
                *axis = (int)place;
                return node->inputs.items[i];
            }
            place -= (size_t)tensor->shape.rank;
        }
    }
    return NULL;
}

static Dim wrong_position(const Draft *draft, const Group *group)
{
    for (int axis = 0; draft->wrong && axis < draft->wrong_at.rank; axis++)
        if (is_member(group, draft->wrong, axis))
            return draft->wrong_at.dims[axis];
    return 0;
}

/* The first step keeps only the wrong position. The others take a half, a quarter and so on, from
 * the end that is further from it and then from the nearer. */
EditResult edit_crop_axis(Draft *draft, size_t place, size_t step)
{
    int first_axis;
    const Value *first = find_place(draft, place, &first_axis);
    if (!first)
        return EDIT_PAST_PLACES;
    const Dim size = first->tensor.shape.dims[first_axis];
    const Dim taken = step == 0 ? size - 1 : size >> (step + 1) / 2;
    Group group;
    if (taken <= 0 || !find_group(draft, first, first_axis, &group))
        return EDIT_PAST_STEPS;
    const Dim position = wrong_position(draft, &group), length = size - taken;
    const bool keeps_front = (2 * position < size) == (step % 2 == 1);
    const Dim start = step == 0 ? position : keeps_front ? 0 : taken;

    const ValueList *values = &draft->builder.block->values;
    for (size_t i = 0; i < values->count; i++) {
        Value *value = values->items[i];
        for (int axis = 0; axis < value->tensor.shape.rank; axis++) {
            if (!is_member(&group, value, axis))
                continue;
            if (value->tensor.data && !draft_crop(draft, value, axis, start, length))
                return EDIT_NOT_MADE;
            value->tensor.shape.dims[axis] = length;
        }
    }
    return edit_made_if(draft_refit(draft));
}

/* Dropping an axis of size 1 */

/* -1 if the value has none in the group. */
static int dropped_axis(const Group *group, const Value *value)
{
    return __builtin_ffs((int)group->axes[value->index]) - 1;
}

/* A shape operand has equally many numbers for each axis of the result. */
static bool drop_from_operand(Draft *draft, Node *node, size_t operand, int axis)
{
    const Value *old = node->inputs.items[operand];
    const Dim count = tensor_count(&old->tensor);
    const Dim each = count / node->outputs.items[0]->tensor.shape.rank;
    Value *new = build_constant(&draft->builder, old->name, DTYPE_SHAPE, &SHAPE(count - each));
    if (!new || !old->producer || !old->tensor.data)
        return false;
    for (Dim i = 0; i < count - each; i++)
        tensor_set_int(&new->tensor, i, tensor_int(&old->tensor, i < axis * each ? i : i + each));
    const Block *block = draft->builder.block;
    new->producer = block->nodes.items[block->nodes.count - 1];
    new->from_attribute = old->from_attribute;
    node->inputs.items[operand] = new;
    return true;
}

static bool drop_from_attributes(Node *node, int axis)
{
    Attributes *attributes = &node->attributes;
    int32_t *perms = (int32_t *)attributes->perms.items; /* a node owns its lists */
    size_t kept = 0;
    for (size_t i = 0; i < attributes->perms.count; i++)
        if (perms[i] != axis)
            perms[kept++] = perms[i] - (perms[i] > axis);
    attributes->perms.count = kept;
    const bool works_along_it = op_has_attribute(node->op, ATTR_AXIS) && attributes->axis == axis;
    attributes->axis -= attributes->axis > axis;
    return !works_along_it;
}

static bool drop_from_operator(Draft *draft, const Group *group, Node *node)
{
    if (node->inputs.count == 0 || node->outputs.count == 0)
        return true;
    const int taken = dropped_axis(group, node->inputs.items[0]);
    const int given = dropped_axis(group, node->outputs.items[0]);
    if ((taken < 0) != (given < 0) && node->op != OP_RESHAPE)
        return false;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const Operand *operand = operand_at(OPERATORS[node->op].inputs, i);
        const bool has_fixed_rank = operand->shape;
        if (has_fixed_rank && dropped_axis(group, node->inputs.items[i]) >= 0)
            return false;
        if (operand->type == TYPE_SHAPE && given >= 0 && !drop_from_operand(draft, node, i, given))
            return false;
    }
    return taken < 0 || drop_from_attributes(node, taken);
}

/* One axis stays, since rank 0 is a special case in many backends. */
EditResult edit_drop_axis(Draft *draft, size_t place, size_t step)
{
    int first_axis;
    const Value *first = find_place(draft, place, &first_axis);
    if (!first)
        return EDIT_PAST_PLACES;
    Group group;
    if (step > 0 || first->tensor.shape.dims[first_axis] != 1 ||
        !find_group(draft, first, first_axis, &group))
        return EDIT_PAST_STEPS;
    const ValueList *values = &draft->builder.block->values;
    const size_t count = values->count;
    for (size_t i = 0; i < count; i++) {
        const int most = values->items[i]->tensor.shape.rank > 1 ? 1 : 0;
        if (__builtin_popcount(group.axes[i]) > most)
            return EDIT_NOT_MADE;
    }
    for (size_t i = 0; i < draft->operators.count; i++)
        if (!drop_from_operator(draft, &group, draft->operators.items[i]))
            return EDIT_NOT_MADE;
    for (size_t i = 0; i < count; i++) {
        Shape *shape = &values->items[i]->tensor.shape;
        const int axis = dropped_axis(&group, values->items[i]);
        if (axis >= 0)
            memmove(shape->dims + axis, shape->dims + axis + 1,
                    (size_t)(--shape->rank - axis) * sizeof(Dim));
    }
    return edit_made_if(draft_refit(draft));
}
