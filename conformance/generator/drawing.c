#include "conformance/generator/drawing.h"

#include <string.h>

#include "tosa/number.h"

Recipe *recipe_start(Arena *arena, const Plan *plan, const Variant *variant, Random *random,
                     Error *error)
{
    Recipe *recipe = arena_allocate(arena, 1, sizeof *recipe, error);
    if (!recipe)
        return NULL;
    recipe->random = random;
    recipe->version = plan->version;
    recipe->op = variant->op;
    recipe->variant = variant;
    recipe->number = plan->number;
    recipe->pattern = plan->pattern;
    recipe->style = plan->style;
    recipe->shape = plan->shape;
    recipe->pins = plan->pins;
    return recipe;
}

bool recipe_is_parameter(const Recipe *recipe, size_t index)
{
    const Operand *operand = operand_at(OPERATORS[recipe->op].inputs, index);
    return operand && operand->kind == OPERAND_PARAMETER;
}

int32_t *draw_list(Recipe *recipe, Attribute which, size_t count, int32_t low, int32_t high)
{
    int32_t *items = recipe->lists[which];
    for (size_t i = 0; i < count; i++)
        items[i] = (int32_t)pick(recipe, low, high);
    *(Int32List *)attribute_field(&recipe->attributes, which) = (Int32List){items, count};
    return items;
}

void apply_pins(Recipe *recipe)
{
    for (const Attribute *which = OPERATORS[recipe->op].attributes; recipe->pins && *which;
         which++) {
        if (!recipe->pins->is_pinned[*which])
            continue;
        const void *from = attribute_field(&recipe->pins->values, *which);
        void *to = attribute_field(&recipe->attributes, *which);
        switch (ATTRIBUTES[*which].kind) {
        case KIND_INT32_LIST: {
            const Int32List *list = from;
            memcpy(recipe->lists[*which], list->items, list->count * sizeof *list->items);
            *(Int32List *)to = (Int32List){recipe->lists[*which], list->count};
            break;
        }
        case KIND_BOOL: *(bool *)to = *(const bool *)from; break;
        case KIND_ELEMENT: {
            const DType type = recipe->variant->types.in;
            const double value = *(const double *)from;
            *(double *)to = dtype_is_float(type) ? float_round(type, value) : value;
            break;
        }
        default: memcpy(to, from, sizeof(int32_t)); break;
        }
    }
}

Tensor *add_input(Recipe *recipe, Shape shape)
{
    const Operand *operand = operand_at(OPERATORS[recipe->op].inputs, recipe->input_count);
    const Signature *types = &recipe->variant->types;
    const bool is_typed = operand && operand->type != TYPE_ANY;
    Tensor *input = &recipe->in[recipe->input_count++];
    *input = (Tensor){is_typed ? operand_type(operand, types, &recipe->attributes) : types->in,
                      shape, NULL};
    return input;
}

int64_t *add_shape_parameter(Recipe *recipe, int count)
{
    int64_t *values = recipe->shape_parameters[recipe->input_count];
    add_input(recipe, SHAPE(count))->data = values;
    return values;
}

Shape draw_sizes(const Recipe *recipe, int rank, Dim largest)
{
    Shape shape = {.rank = rank};
    for (int i = 0; i < rank; i++)
        shape.dims[i] = pick(recipe, 1, largest);
    return shape;
}

Dim draw_channels(const Recipe *recipe)
{
    static const Dim AROUND_WIDTHS[] = {7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 63, 64, 65, 129};
    return recipe->style == SHAPES_VECTOR ? PICK_FROM(recipe, AROUND_WIDTHS) : pick(recipe, 1, 5);
}

bool tests_level(const Recipe *recipe)
{
    return recipe->style == SHAPES_AT_LEVEL || recipe->style == SHAPES_BEYOND_LEVEL;
}

int32_t at_limit(const Recipe *recipe, int64_t limit)
{
    return (int32_t)limit + (recipe->style == SHAPES_BEYOND_LEVEL);
}
