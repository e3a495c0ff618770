/* Small changes to a valid recipe. None aims at a rule: validation says which one a change broke,
 * and the search in generate.c keeps the change that broke the one it wants. */
#include <math.h>

#include "conformance/generator/drawing.h"

/* Just past the limits that the rules have. */
static int32_t draw_wrong_number(const Recipe *recipe, int64_t right)
{
    const int64_t candidates[] = {0,          -1,  right + 1, right - 1, right + 2, right + 3,
                                  -right - 1, -3,  -8,        8,         64,        16 * right,
                                  -100,       100, 300,       2049,      40000};
    const int64_t number = PICK_FROM(recipe, candidates);
    return number >= INT32_MIN && number <= INT32_MAX ? (int32_t)number : 0;
}

static DType draw_type(const Recipe *recipe)
{
    static const DType TYPES[] = {DTYPE_BOOL, DTYPE_INT8, DTYPE_INT16, DTYPE_INT32, DTYPE_INT48,
                                  DTYPE_FP16, DTYPE_BF16, DTYPE_FP32,  DTYPE_UINT8, DTYPE_UINT16};
    return TYPES[pick(recipe, 0, (int64_t)COUNT_OF(TYPES) - (recipe->version < TOSA_1_0 ? 1 : 3))];
}

static void change_shape(const Recipe *recipe, Shape *shape)
{
    const int64_t choice = pick(recipe, shape->rank == 0 ? 6 : 0, 7);
    Dim *size = &shape->dims[pick(recipe, 0, shape->rank > 0 ? shape->rank - 1 : 0)];
    if (choice <= 2)
        *size += choice == 0 && *size > 1 ? -1 : pick(recipe, 1, 2);
    else if (choice == 3)
        *size = recipe->op == OP_RESIZE && one_in(recipe, 8) ? 16384 : 1;
    else if (choice <= 5)
        shape->rank = choice == 4 ? shape->rank - 1 : 0;
    else if (shape->rank < 6)
        shape->dims[shape->rank++] = pick(recipe, 1, 2);
}

/* Gives an input another type or shape, with the values that it had where they still fit. */
static bool recast(Tensor *tensor, DType type, const Shape *shape, Arena *arena, Error *error)
{
    Tensor changed = {type, *shape, NULL};
    const Dim count = tensor_count(&changed), old_count = tensor_count(tensor);
    changed.data = arena_allocate(arena, (size_t)count, dtype_size(type), error);
    for (Dim i = 0; changed.data && i < count; i++) {
        const double value = old_count > 0 ? tensor_real(tensor, i % old_count) : 1;
        tensor_set_real(&changed, i, dtype_holds(type, value) ? value : 1);
    }
    *tensor = changed;
    return changed.data;
}

typedef bool Mutation(Recipe *recipe, Arena *arena, Error *error);

static size_t draw_input_index(const Recipe *recipe)
{
    return (size_t)pick(recipe, 0, (int64_t)recipe->input_count - 1);
}

/* Files hold a SHAPE, and before 1.0 any parameter, as a plain list or number. */
static bool is_plain_list(const Recipe *recipe, size_t index)
{
    return recipe_is_parameter(recipe, index) &&
           (recipe->version < TOSA_1_0 || recipe->in[index].type == DTYPE_SHAPE);
}

static bool change_input_shape(Recipe *recipe, Arena *arena, Error *error)
{
    const size_t index = draw_input_index(recipe);
    Tensor *input = &recipe->in[index];
    Shape shape = input->shape;
    change_shape(recipe, &shape);
    if (is_plain_list(recipe, index) &&
        (shape.rank != 1 || OPERATORS[recipe->op].inputs[index].shape[0] == '1'))
        return true;
    return recast(input, input->type, &shape, arena, error);
}

/* Together, where the fault lies in a rank or a size that they share. */
static bool change_every_shape(Recipe *recipe, Arena *arena, Error *error)
{
    const Shape first = recipe->in[0].shape;
    Shape shape = first;
    change_shape(recipe, &shape);
    for (size_t i = 0; i < recipe->input_count; i++)
        if (!recipe_is_parameter(recipe, i) && shape_equal(&recipe->in[i].shape, &first) &&
            !recast(&recipe->in[i], recipe->in[i].type, &shape, arena, error))
            return false;
    return true;
}

/* One operand, or all that share its type. */
static bool change_types(Recipe *recipe, Arena *arena, Error *error)
{
    const DType type = draw_type(recipe);
    if (one_in(recipe, 3)) {
        recipe->out[0].type = type;
        return true;
    }
    const size_t chosen = draw_input_index(recipe);
    const DType old_type = recipe->in[chosen].type;
    const bool together = one_in(recipe, 2);
    if (is_plain_list(recipe, chosen))
        return true;
    for (size_t i = 0; i < recipe->input_count; i++) {
        Tensor *input = &recipe->in[i];
        const bool follows = together || is_plain_list(recipe, i);
        if ((i == chosen || (follows && input->type == old_type && old_type != DTYPE_SHAPE)) &&
            !recast(input, type, &input->shape, arena, error))
            return false;
    }
    for (size_t i = 0; together && i < recipe->output_count; i++)
        recipe->out[i].type = recipe->out[i].type == old_type ? type : recipe->out[i].type;
    return true;
}

static bool change_parameter(Recipe *recipe, Arena *arena, Error *error)
{
    const size_t index = draw_input_index(recipe);
    Tensor *input = &recipe->in[index];
    if ((!recipe_is_parameter(recipe, index) && recipe->op != OP_CONST) || tensor_count(input) == 0)
        return true;
    const Dim at = pick(recipe, 0, tensor_count(input) - 1);
    const int32_t number = draw_wrong_number(recipe, (int64_t)tensor_real(input, at));
    if (recipe->op == OP_RESIZE && !dtype_holds(DTYPE_INT16, number)) /* as old files hold it */
        return true;
    if (!dtype_holds(input->type, number) && !(recipe->op == OP_CONST && number == -8)) {
        if (recipe->version >= TOSA_1_0 || dtype_is_float(input->type) || recipe->op == OP_CONST ||
            (recipe->op == OP_TABLE && number > INT16_MAX))
            return true;
        if (!recast(input, DTYPE_INT32, &input->shape, arena, error))
            return false;
    }
    tensor_set_real(input, at, number);
    return true;
}

static void change_list(Recipe *recipe, Attribute which)
{
    Int32List *list = attribute_field(&recipe->attributes, which);
    if (list->count == 0)
        return;
    int32_t *item = &recipe->lists[which][pick(recipe, 0, (int64_t)list->count - 1)];
    if (one_in(recipe, 5)) {
        list->count--;
    } else if (which == ATTR_OUT_PAD && one_in(recipe, 2)) { /* crops from both sides */
        const int32_t crop = (int32_t)pick(recipe, 1, 4);
        const size_t first = (size_t)(item - list->items) & ~(size_t)1;
        recipe->lists[which][first] = recipe->lists[which][first + 1] = -crop;
    } else {
        *item = one_in(recipe, 4) ? list->items[0] : draw_wrong_number(recipe, *item);
    }
}

static bool change_attribute(Recipe *recipe, Arena *arena, Error *error)
{
    const Attribute which = OPERATORS[recipe->op].attributes[pick(recipe, 0, MAX_ATTRIBUTES - 1)];
    void *field = attribute_field(&recipe->attributes, which);
    const bool is_old = recipe->version < TOSA_1_0;
    const DType type = recipe->in[0].type;
    if (!which || which == ATTR_NAN_MODE || which == ATTR_LOCAL_BOUND ||
        (recipe->version < TOSA_0_80 && which >= ATTR_INPUT_UNSIGNED &&
         which <= ATTR_OUTPUT_UNSIGNED))
        return true;
    switch (ATTRIBUTES[which].kind) {
    case KIND_INT32_LIST: change_list(recipe, which); break;
    case KIND_INT32: *(int32_t *)field = one_in(recipe, 2) ? -1 : recipe->in[0].shape.rank; break;
    case KIND_DTYPE:
        *(DType *)field =
            is_old && recipe->op != OP_AVG_POOL2D ? *(DType *)field : draw_type(recipe);
        break;
    case KIND_BOOL: *(bool *)field = !*(bool *)field; break;
    case KIND_ENUM:
        if (which == ATTR_MODE)
            recipe->attributes.mode = (ResizeMode)pick(recipe, RESIZE_UNKNOWN, RESIZE_BILINEAR);
        else
            recipe->attributes.rounding_mode =
                is_old || one_in(recipe, 2) ? ROUND_DOUBLE : ROUND_UNKNOWN;
        break;
    case KIND_ELEMENT: {
        const double bound =
            dtype_is_float(type) && one_in(recipe, 2) ? (double)NAN : draw_wrong_number(recipe, 0);
        *(double *)field =
            dtype_holds(type, bound) || (is_old && !dtype_is_float(type)) ? bound : 0;
        break;
    }
    default: break;
    }
    Tensor *multiplier = &recipe->in[1];
    return which != ATTR_SCALE32 ||
           recast(multiplier, recipe->attributes.scale32 ? DTYPE_INT32 : DTYPE_INT16,
                  &multiplier->shape, arena, error);
}

static bool change_output(Recipe *recipe, Arena *arena, Error *error)
{
    (void)arena;
    (void)error;
    change_shape(recipe, &recipe->out[0].shape);
    return true;
}

static bool change_operand_count(Recipe *recipe, Arena *arena, Error *error)
{
    (void)arena;
    (void)error;
    /* Before 1.0 the last operands are attributes, which files cannot add or leave out. */
    const bool inputs_are_fixed =
        recipe->version < TOSA_1_0 && recipe_is_parameter(recipe, recipe->input_count - 1);
    if (recipe->op == OP_CONST)
        return true;
    if (!inputs_are_fixed && one_in(recipe, 2)) {
        recipe->in[recipe->input_count] = recipe->in[0];
        recipe->input_count += one_in(recipe, 2) ? 1 : (size_t)-1;
    } else if (recipe->output_count < COUNT_OF(recipe->out)) {
        recipe->out[recipe->output_count++] = recipe->out[0];
    }
    return true;
}

static bool change_blocks(Recipe *recipe, Arena *arena, Error *error)
{
    (void)arena;
    (void)error;
    if (op_is_control_flow(recipe->op) && one_in(recipe, 8))
        recipe->nesting = (int)level_limits(LEVEL_NONE, recipe->version).max_nesting;
    else
        recipe->flaw = (Flaw)pick(recipe, FLAW_TWO_CONDITIONS, FLAW_CONDITION_SIZE);
    return true;
}

bool recipe_mutate(Recipe *recipe, Arena *arena, Error *error)
{
    static Mutation *const MUTATIONS[] = {
        change_input_shape, change_every_shape,   change_types,     change_parameter,
        change_parameter,   change_attribute,     change_attribute, change_attribute,
        change_output,      change_operand_count, change_blocks,
    };
    if (recipe->input_count == 0)
        return true;
    if (!PICK_FROM(recipe, MUTATIONS)(recipe, arena, error))
        return false;
    if (recipe->version >= TOSA_1_0)
        return true;
    /* Older files leave these to the types. */
    Attributes *attributes = &recipe->attributes;
    if (op_is_convolution(recipe->op) && op_has_attribute(recipe->op, ATTR_ACC_TYPE))
        attributes->acc_type = recipe->out[0].type;
    if (recipe->op == OP_RESCALE) {
        const bool has_flags = recipe->version == TOSA_0_80;
        const DType in_t = recipe->in[0].type, out_t = recipe->out[0].type;
        attributes->input_unsigned =
            (has_flags && attributes->input_unsigned) || dtype_is_unsigned(in_t);
        attributes->output_unsigned =
            (has_flags && attributes->output_unsigned) || dtype_is_unsigned(out_t);
    }
    return true;
}
