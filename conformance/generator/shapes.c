/* Attributes and shapes of the operators that take any rank, and the choice among all. */
#include "conformance/generator/drawing.h"

/* Of the main operand. The sizes shrink as the rank grows. */
static Shape draw_main_shape(const Recipe *recipe)
{
    static const Dim LARGEST[] = {1, 24, 9, 6, 4, 3, 3};
    const DType type = recipe->variant->types.in;
    if (recipe->style == SHAPES_GIVEN)
        return *recipe->shape;
    if (type == DTYPE_SHAPE)
        return op_is_elementwise(recipe->op) ? (Shape){0} : draw_sizes(recipe, 1, 6);
    if (tests_level(recipe))
        return draw_sizes(recipe,
                          at_limit(recipe, level_limits(LEVEL_8K, recipe->version).max_rank), 3);
    for (;;) {
        const int rank = recipe->style == SHAPES_VECTOR
                             ? (int)pick(recipe, 1, 3)
                             : (int)pick(recipe, recipe->number < 2 ? 2 : 0, 6);
        Shape shape = draw_sizes(recipe, rank, recipe->style == SHAPES_VECTOR ? 3 : LARGEST[rank]);
        if (recipe->style == SHAPES_VECTOR)
            shape.dims[rank - 1] = draw_channels(recipe);
        if (shape_suits(recipe->op, recipe->version, &shape))
            return shape;
    }
}

static Shape spread_factors(const Recipe *recipe, int rank, Dim count)
{
    Shape shape = draw_sizes(recipe, rank, 1);
    for (Dim factor = 2; count > 1 && rank > 0; factor++) {
        if (factor * factor > count)
            factor = count;
        for (; count % factor == 0; count /= factor)
            shape.dims[pick(recipe, 0, rank - 1)] *= factor;
    }
    return shape;
}

Shape recipe_draw_factors(const Recipe *recipe, Op op, Dim count)
{
    if (op_is_fft(op)) {
        const Dim even_part = count & -count, image = min_dim(even_part, 64);
        const Shape sides = spread_factors(recipe, 2, image);
        return SHAPE(count / image, sides.dims[0], sides.dims[1]);
    }
    const bool may_be_scalar = count == 1 && shape_suits(op, recipe->version, &(Shape){0});
    const int rank = fixed_rank(op) >= 0 ? fixed_rank(op) : (int)pick(recipe, !may_be_scalar, 4);
    return spread_factors(recipe, rank, count);
}

/* Elementwise operators */

static Shape draw_elementwise_shape(const Recipe *recipe)
{
    const DType type = recipe->variant->types.in;
    if (recipe->style != SHAPES_AUTO || type == DTYPE_SHAPE)
        return draw_main_shape(recipe);
    if (recipe->pattern == DATA_SWEEP)
        return SHAPE(dtype_size(type) == 1 && !op_broadcasts(recipe->op) ? 1 : 256, 256);
    if (recipe->pattern == DATA_SPECIAL)
        return SHAPE(op_broadcasts(recipe->op) ? SPECIAL_COUNT : 3, SPECIAL_COUNT);
    return recipe->pattern == DATA_TIES ? SHAPE(8, 16) : draw_main_shape(recipe);
}

static void draw_unary(Recipe *recipe)
{
    add_input(recipe, draw_elementwise_shape(recipe));
}

static void draw_broadcast(Recipe *recipe)
{
    const Shape shape = draw_elementwise_shape(recipe);
    const bool is_patterned = recipe->style == SHAPES_AUTO && recipe->pattern > DATA_SMALL;
    const bool broadcasts = !is_patterned && recipe->number % 2 == 1;
    const size_t count = recipe->op == OP_SELECT ? 3 : 2;
    for (size_t i = 0; i < count; i++) {
        Tensor *input = add_input(recipe, shape);
        const bool is_fixed = recipe->style == SHAPES_GIVEN && i == main_operand(recipe->op);
        for (int axis = 0; broadcasts && !is_fixed && axis < shape.rank; axis++)
            if (one_in(recipe, 3))
                input->shape.dims[axis] = 1;
    }
    if (recipe->op == OP_MUL)
        add_input(recipe, SHAPE(1));
    recipe->attributes.round = recipe->op == OP_ARITHMETIC_RIGHT_SHIFT &&
                               (recipe->pattern == DATA_TIES || (recipe->number + 1) / 2 % 2 == 0);
}

static void draw_table(Recipe *recipe)
{
    draw_unary(recipe);
    add_input(recipe, SHAPE(recipe->variant->types.in == DTYPE_INT8 ? 256 : 513));
}

static void draw_negate(Recipe *recipe)
{
    draw_unary(recipe);
    add_input(recipe, SHAPE(1));
    add_input(recipe, SHAPE(1));
}

static void draw_rescale(Recipe *recipe)
{
    const Signature *types = &recipe->variant->types;
    Attributes *attributes = &recipe->attributes;
    const Shape shape = draw_elementwise_shape(recipe);
    attributes->rounding_mode = recipe->variant->rounding_mode;
    attributes->scale32 = attributes->rounding_mode != ROUND_SINGLE ||
                          (types->in != DTYPE_INT48 && !one_in(recipe, 3));
    attributes->per_channel = shape.rank > 0 && one_in(recipe, 2);
    if (recipe->version < TOSA_1_0) {
        attributes->input_unsigned = DTYPES[types->in].min == 0;
        attributes->output_unsigned = DTYPES[types->out].min == 0;
    } else if (dtype_size(types->in) <= 2 && dtype_size(types->out) <= 2) {
        attributes->input_unsigned = recipe->number % 3 == 1;
        attributes->output_unsigned = recipe->number % 3 == 2;
    }
    apply_pins(recipe);
    const Shape channels =
        SHAPE(attributes->per_channel && shape.rank > 0 ? shape.dims[shape.rank - 1] : 1);
    add_input(recipe, shape);
    add_input(recipe, channels);
    add_input(recipe, channels);
    add_input(recipe, SHAPE(1));
    add_input(recipe, SHAPE(1));
}

/* Reductions and data layout */

/* Adds the main operand, and draws one of its axes. */
static Tensor *draw_with_axis(Recipe *recipe)
{
    Tensor *input = add_input(recipe, draw_main_shape(recipe));
    recipe->attributes.axis = (int32_t)pick(recipe, 0, input->shape.rank - 1);
    apply_pins(recipe);
    return input;
}

static void draw_axis(Recipe *recipe)
{
    draw_with_axis(recipe);
}

static void draw_reduction(Recipe *recipe)
{
    Tensor *input = draw_with_axis(recipe);
    Dim length, others;
    if (recipe->style == SHAPES_LONG ||
        (recipe->style == SHAPES_AUTO && recipe->pattern == DATA_ACCUMULATOR)) {
        length = pick(recipe, 500, 3000);
        others = 3;
    } else if (recipe->style == SHAPES_AUTO && is_data_set(recipe->pattern)) {
        length = pick(recipe, 4, 40);
        others = 1000;
    } else if (recipe->style == SHAPES_AUTO && recipe->pattern == DATA_SPECIAL) {
        length = 3;
        others = SPECIAL_PAIRS;
    } else {
        return;
    }
    recipe->attributes.axis = (int32_t)pick(recipe, 0, 1);
    apply_pins(recipe);
    const int axis = recipe->attributes.axis;
    input->shape = (Shape){.rank = axis < 2 ? 2 : axis + 1};
    for (int i = 0; i < input->shape.rank; i++)
        input->shape.dims[i] = i == axis ? length : i == (axis == 0) ? others : 1;
}

static void draw_concat(Recipe *recipe)
{
    Shape *first = &draw_with_axis(recipe)->shape;
    int64_t count = pick(recipe, recipe->number < 2 ? 2 : 1, 4);
    if (tests_level(recipe) && recipe->number % 2 == 1 && recipe->version >= TOSA_1_0) {
        count = at_limit(recipe, level_limits(LEVEL_8K, recipe->version).max_tensor_list_size);
        *first = SHAPE(2, 2);
        recipe->attributes.axis %= 2;
    }
    const int32_t axis = recipe->attributes.axis;
    for (int64_t i = 1; i < count; i++) {
        Shape *next = &add_input(recipe, *first)->shape;
        if (axis >= 0 && axis < next->rank && one_in(recipe, 2))
            next->dims[axis] = pick(recipe, 1, 4);
    }
}

static void draw_pad(Recipe *recipe)
{
    const int rank = add_input(recipe, draw_main_shape(recipe))->shape.rank;
    int64_t *padding = add_shape_parameter(recipe, 2 * rank);
    /* As before a convolution or a pool, where compilers look for it. */
    const bool is_spatial = rank == 4 && one_in(recipe, 2);
    for (int i = 0; i < 2 * rank; i++)
        padding[i] =
            is_spatial && (i < 2 || i >= 6) ? 0 : pick(recipe, 0, rank > 4 || is_spatial ? 1 : 2);
    add_input(recipe, SHAPE(1));
}

static void draw_reshape(Recipe *recipe)
{
    const Dim count = tensor_count(add_input(recipe, draw_main_shape(recipe)));
    const Shape shape = recipe->result_shape ? *recipe->result_shape
                                             : recipe_draw_factors(recipe, OP_RESHAPE, count);
    int64_t *sizes = add_shape_parameter(recipe, shape.rank);
    for (int i = 0; i < shape.rank; i++)
        sizes[i] = shape.dims[i];
}

static void draw_slice(Recipe *recipe)
{
    const Shape *shape = &add_input(recipe, draw_main_shape(recipe))->shape;
    int64_t *start = add_shape_parameter(recipe, shape->rank),
            *size = add_shape_parameter(recipe, shape->rank);
    for (int axis = 0; axis < shape->rank; axis++) {
        const Dim whole = shape->dims[axis];
        size[axis] = one_in(recipe, 3) ? whole : pick(recipe, (whole + 1) / 2, whole);
        start[axis] = pick(recipe, 0, whole - size[axis]);
    }
}

static void draw_tile(Recipe *recipe)
{
    const int rank = add_input(recipe, draw_main_shape(recipe))->shape.rank;
    int64_t *multiples = add_shape_parameter(recipe, rank);
    for (int axis = 0; axis < rank; axis++)
        multiples[axis] = pick(recipe, 1, rank > 3 ? 2 : 3);
}

static void draw_transpose(Recipe *recipe)
{
    const int rank = add_input(recipe, draw_main_shape(recipe))->shape.rank;
    int32_t *perms = draw_list(recipe, ATTR_PERMS, (size_t)rank, 0, 0);
    for (int axis = 1; axis < rank; axis++) {
        const int64_t other = pick(recipe, 0, axis);
        perms[axis] = perms[other];
        perms[other] = axis;
    }
}

static void draw_gather_or_scatter(Recipe *recipe)
{
    Shape values = draw_sizes(recipe, 3, 3);
    values.dims[1] = pick(recipe, 1, 9);
    values.dims[2] = draw_channels(recipe);
    const Dim *dims =
        add_input(recipe, recipe->style == SHAPES_GIVEN ? *recipe->shape : values)->shape.dims;
    const Dim W = pick(recipe, 1, recipe->op == OP_SCATTER ? dims[1] : 9);
    add_input(recipe, SHAPE(dims[0], W));
    if (recipe->op == OP_SCATTER)
        add_input(recipe, SHAPE(dims[0], W, dims[2]));
}

/* Control flow and variables. Their blocks are in control.c. */

static void draw_control_flow(Recipe *recipe)
{
    /* The condition, or the loop's counter. Both ranks are legal. */
    Tensor *control = add_input(recipe, recipe->number / 2 % 2 ? SHAPE(1) : (Shape){0});
    if (recipe->op == OP_WHILE_LOOP && !dtype_is_float(control->type))
        control->type = DTYPE_INT32;
    recipe->carried = *add_input(recipe, draw_main_shape(recipe));
    add_input(recipe, recipe->carried.shape);
    const int64_t max_nesting = level_limits(LEVEL_8K, recipe->version).max_nesting;
    recipe->nesting =
        tests_level(recipe) && max_nesting < 10 ? (int)max_nesting - 1 : one_in(recipe, 6);
    recipe->output_count = recipe->op == OP_COND_IF ? 1 : 3;
    if (recipe->op == OP_WHILE_LOOP)
        recipe->out[0].type = control->type;
}

/* A value to take in at each invocation, and another to start from. */
static void draw_variable(Recipe *recipe)
{
    const Shape shape = draw_main_shape(recipe);
    add_input(recipe, shape);
    add_input(recipe, shape);
}

static void (*const DRAWERS[OP_COUNT])(Recipe *) = {
    [OP_AVG_POOL2D] = draw_pool,
    [OP_MAX_POOL2D] = draw_pool,
    [OP_CONV2D] = draw_convolution,
    [OP_CONV3D] = draw_convolution,
    [OP_DEPTHWISE_CONV2D] = draw_convolution,
    [OP_TRANSPOSE_CONV2D] = draw_convolution,
    [OP_FULLY_CONNECTED] = draw_matrices,
    [OP_MATMUL] = draw_matrices,
    [OP_FFT2D] = draw_fft,
    [OP_RFFT2D] = draw_fft,
    [OP_TABLE] = draw_table,
    [OP_NEGATE] = draw_negate,
    [OP_CONCAT] = draw_concat,
    [OP_PAD] = draw_pad,
    [OP_DIM] = draw_axis,
    [OP_RESHAPE] = draw_reshape,
    [OP_REVERSE] = draw_axis,
    [OP_SLICE] = draw_slice,
    [OP_TILE] = draw_tile,
    [OP_TRANSPOSE] = draw_transpose,
    [OP_GATHER] = draw_gather_or_scatter,
    [OP_SCATTER] = draw_gather_or_scatter,
    [OP_RESIZE] = draw_resize,
    [OP_RESCALE] = draw_rescale,
    [OP_COND_IF] = draw_control_flow,
    [OP_WHILE_LOOP] = draw_control_flow,
    [OP_VARIABLE] = draw_variable,
    [OP_VARIABLE_WRITE] = draw_variable,
    [OP_VARIABLE_READ] = draw_variable,
};

static void draw_common_attributes(Recipe *recipe)
{
    const Op op = recipe->op;
    const Signature *types = &recipe->variant->types;
    const bool is_float = dtype_is_float(types->in);
    Attributes *attributes = &recipe->attributes;
    if (op_has_attribute(op, ATTR_ACC_TYPE))
        attributes->acc_type = types->acc;
    if (op_has_attribute(op, ATTR_NAN_MODE))
        attributes->nan_mode = is_float && recipe->version >= TOSA_1_0 && recipe->number % 2
                                   ? NAN_IGNORE
                                   : NAN_PROPAGATE;
    /* One infinite input would otherwise lift the bound from every result. */
    if (op_has_attribute(op, ATTR_LOCAL_BOUND) && is_float && recipe->version >= TOSA_0_80)
        attributes->local_bound = recipe->pattern == DATA_SPECIAL || one_in(recipe, 2);
    /* TOSA holds an FFT to a local bound only on the test sets. On other data its own pseudocode
     * can miss it, since an FP32 angle gives no coefficient of exactly zero. */
    if (op_is_fft(op) && !is_data_set(recipe->pattern))
        attributes->local_bound = false;
}

void recipe_draw_shapes(Recipe *recipe)
{
    const Op op = recipe->op;
    recipe->output_count = op_is_fft(op) ? 2 : 1;
    for (size_t i = 0; i < COUNT_OF(recipe->out); i++)
        recipe->out[i] = (Tensor){.type = recipe->variant->types.out, .shape.rank = RANK_OPEN};
    draw_common_attributes(recipe);
    if (DRAWERS[op])
        DRAWERS[op](recipe);
    else if (op_is_reduction(op))
        draw_reduction(recipe);
    else if (op_broadcasts(op))
        draw_broadcast(recipe);
    else
        draw_unary(recipe);
    apply_pins(recipe);
    if (op == OP_TRANSPOSE_CONV2D && recipe->version < TOSA_1_0)
        draw_list(recipe, ATTR_OUT_SHAPE, 4, DIM_OPEN, DIM_OPEN);
}
