/* Edits that move attributes, parameters and data toward plain numbers. */
#include <math.h>
#include <string.h>

#include "harness/reduce/edits.h"

/* Attributes */

static const struct {
    Attribute attribute;
    int32_t plain;
} PLAIN_LISTS[] = {
    {ATTR_PAD, 0}, {ATTR_OUT_PAD, 0}, {ATTR_STRIDE, 1}, {ATTR_DILATION, 1}, {ATTR_KERNEL, 1}};

/* The first step makes the whole list plain. Then each number in turn becomes plain, comes halfway
 * and comes one nearer. */
EditResult edit_plain_attribute(Draft *draft, size_t place, size_t step)
{
    enum { WAYS = 3 };
    const size_t row = place % COUNT_OF(PLAIN_LISTS), index = place / COUNT_OF(PLAIN_LISTS);
    if (index >= draft->operators.count)
        return EDIT_PAST_PLACES;
    const Node *node = draft->operators.items[index];
    const Int32List *list = attribute_field(&node->attributes, PLAIN_LISTS[row].attribute);
    if (!op_has_attribute(node->op, PLAIN_LISTS[row].attribute) || step > WAYS * list->count)
        return EDIT_PAST_STEPS;
    int32_t *items = (int32_t *)list->items; /* a node owns its lists */
    bool has_changed = false;
    for (size_t i = 0; i < list->count; i++) {
        const int32_t distance = items[i] - PLAIN_LISTS[row].plain;
        if (distance == 0 || (step > 0 && i != (step - 1) / WAYS))
            continue;
        const int32_t distances[WAYS] = {0, distance / 2, distance + (distance > 0 ? -1 : 1)};
        items[i] = PLAIN_LISTS[row].plain + distances[step > 0 ? (step - 1) % WAYS : 0];
        has_changed = true;
    }
    return edit_made_if(has_changed && draft_refit(draft));
}

/* Data */

/* Where that is not 0. The two rows for RESCALE make its scale 1. */
static const struct {
    Op op;
    const char *operand;
    double plain, with_scale32;
} PLAIN_OPERANDS[] = {
    {OP_RESCALE, "multiplier", 1 << 14, 1 << 30},
    {OP_RESCALE, "shift", 14, 30},
    {OP_SLICE, "size", 1, 0},
    {OP_TILE, "multiples", 1, 0},
    {OP_RESIZE, "scale", 1, 0},
};

typedef struct {
    Value *value;
    Tensor all; /* its elements; none if the operand is computed */
    double plain;
} Numbers;

static double plain_value(const Node *node, size_t operand)
{
    const char *name = operand_at(OPERATORS[node->op].inputs, operand)->name;
    for (size_t i = 0; i < COUNT_OF(PLAIN_OPERANDS); i++)
        if (PLAIN_OPERANDS[i].op == node->op && strcmp(PLAIN_OPERANDS[i].operand, name) == 0)
            return node->attributes.scale32 ? PLAIN_OPERANDS[i].with_scale32
                                            : PLAIN_OPERANDS[i].plain;
    return 0;
}

/* The places are the operands of each operator. */
static bool find_numbers(const Draft *draft, size_t place, Numbers *numbers)
{
    for (size_t n = 0; n < draft->operators.count; n++) {
        const Node *node = draft->operators.items[n];
        if (place >= node->inputs.count) {
            place -= node->inputs.count;
            continue;
        }
        Value *value = node->inputs.items[place];
        *numbers = (Numbers){value, {.shape = SHAPE(0)}, plain_value(node, place)};
        if (value->tensor.data)
            numbers->all = draft_elements(draft, value);
        return true;
    }
    return false;
}

static bool is_plain(const Numbers *numbers, Dim offset)
{
    const double number = tensor_real(&numbers->all, offset);
    return number == numbers->plain && !signbit(number);
}

static EditResult fill(Draft *draft, Numbers *numbers, Dim start, Dim end, double number)
{
    if (!dtype_holds(numbers->all.type, number) || !draft_own_data(draft, numbers->value))
        return EDIT_NOT_MADE;
    numbers->all.data = numbers->value->tensor.data;
    for (Dim i = start; i < end; i++)
        tensor_set_real(&numbers->all, i, number);
    return edit_made_if(numbers->all.type != DTYPE_SHAPE || draft_refit(draft));
}

/* Makes all elements plain, then each half, each quarter and so on. */
EditResult edit_plain_runs(Draft *draft, size_t place, size_t step)
{
    enum { MOST_PARTS = 64, MOST_PARTS_OF_LARGE = 8, LARGE = 512 };
    Numbers numbers;
    if (!find_numbers(draft, place, &numbers))
        return EDIT_PAST_PLACES;
    const Dim count = numbers.all.shape.dims[0];
    Dim parts = 1, part = (Dim)step;
    for (; part >= parts; parts *= 2)
        part -= parts;
    if (parts >= 2 * count || parts > (count > LARGE ? MOST_PARTS_OF_LARGE : MOST_PARTS))
        return EDIT_PAST_STEPS;
    const Dim start = count * part / parts, end = count * (part + 1) / parts;
    for (Dim i = start; i < end; i++)
        if (!is_plain(&numbers, i))
            return fill(draft, &numbers, start, end, numbers.plain);
    return EDIT_NOT_MADE;
}

/* Where few elements are left that are not plain, brings each nearer to that. */
EditResult edit_small_element(Draft *draft, size_t place, size_t step)
{
    enum { MOST_ELEMENTS = 8, WAYS = 5 };
    Numbers numbers;
    if (!find_numbers(draft, place, &numbers))
        return EDIT_PAST_PLACES;
    size_t count = 0;
    Dim offset = 0;
    for (Dim i = 0; i < numbers.all.shape.dims[0] && count <= MOST_ELEMENTS; i++)
        if (!is_plain(&numbers, i) && count++ == step / WAYS)
            offset = i;
    if (count > MOST_ELEMENTS || step / WAYS >= count)
        return EDIT_PAST_STEPS;

    const double distance = tensor_real(&numbers.all, offset) - numbers.plain;
    const double distances[WAYS] = {1, -1, trunc(distance / 256), trunc(distance / 2),
                                    trunc(distance)};
    const double nearer = distances[step % WAYS];
    const bool is_whole = isfinite(distance) && distance == trunc(distance);
    const bool is_simpler =
        isfinite(nearer) && nearer != 0 &&
        (!is_whole || fabs(nearer) < fabs(distance) || (nearer == 1 && distance == -1));
    return is_simpler ? fill(draft, &numbers, offset, offset + 1, numbers.plain + nearer)
                      : EDIT_NOT_MADE;
}
