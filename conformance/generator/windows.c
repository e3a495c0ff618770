/* Attributes and shapes of the operators that have spatial axes or are dot products. */
#include "conformance/generator/drawing.h"

enum { MIN_DOT_PRODUCTS = 1000, LONG_CHANNELS = 1024, LONG_SIDE = 24 };

/* The sizes along the spatial axes, beside the attribute lists that go with them. */
typedef struct {
    int axes;
    Shape input;
    Dim kernel[3];
    int32_t *pad, *stride, *dilation;
} Window;

/* An odd number asks for full significands instead, and one product shows those best. */
static bool has_long_sums(const Recipe *recipe)
{
    const bool is_short = dtype_is_float(recipe->variant->types.in) && recipe->number % 2 == 1;
    return recipe->style == SHAPES_LONG ||
           (recipe->style == SHAPES_AUTO && recipe->pattern == DATA_ACCUMULATOR && !is_short);
}

static bool sums_channels(Op op)
{
    return op_is_convolution(op) && op != OP_DEPTHWISE_CONV2D;
}

static void make_axis_plain(Window *window, int axis, Dim size)
{
    window->input.dims[1 + axis] = window->kernel[axis] = size;
    window->stride[axis] = window->dilation[axis] = 1;
    window->pad[(ptrdiff_t)2 * axis] = window->pad[2 * axis + 1] = 0;
}

/* Takes one axis to the limit of the stride, the kernel or the padding. */
static void stretch_to_level(const Recipe *recipe, Window *window)
{
    const LevelLimits level = level_limits(LEVEL_8K, recipe->version);
    for (int axis = 0; axis < window->axes; axis++)
        make_axis_plain(window, axis, 1);
    window->input.dims[0] = 1;
    const int axis = (int)pick(recipe, 0, window->axes - 1);
    const bool is_transposed = recipe->op == OP_TRANSPOSE_CONV2D;
    const int32_t kernel = at_limit(recipe, level.max_kernel);
    if (recipe->number % 3 == 0) {
        window->stride[axis] = at_limit(recipe, level.max_stride);
        window->input.dims[1 + axis] = is_transposed ? 2 : window->stride[axis] + 1;
    } else if (recipe->number % 3 == 2 && !op_is_pool(recipe->op)) {
        window->pad[2 * axis + (int)pick(recipe, 0, 1)] = kernel;
    } else if (op_is_pool(recipe->op) || is_transposed) {
        window->kernel[axis] = kernel;
        window->input.dims[1 + axis] = is_transposed ? 1 : kernel + 1;
    } else {
        window->kernel[axis] = 2 + kernel % 2; /* a factor of 8192 and of 8193 */
        window->dilation[axis] = kernel / (int32_t)window->kernel[axis];
        window->input.dims[1 + axis] = kernel;
    }
}

static void suit_pattern(const Recipe *recipe, Window *window)
{
    Dim *channels = &window->input.dims[1 + window->axes];
    if (tests_level(recipe)) {
        stretch_to_level(recipe, window);
    } else if (has_long_sums(recipe)) {
        const bool by_channels = sums_channels(recipe->op);
        for (int axis = 0; axis < window->axes; axis++)
            make_axis_plain(window, axis,
                            axis < window->axes - 2 ? 1
                            : by_channels           ? 3
                                                    : LONG_SIDE);
        window->input.dims[0] = 1;
        window->input.dims[window->axes] += 1;
        *channels = by_channels ? LONG_CHANNELS : *channels;
    } else if (recipe->style != SHAPES_AUTO) {
        return;
    } else if (is_data_set(recipe->pattern)) {
        *channels = pick(recipe, 6, 12);
    } else if (recipe->pattern == DATA_ACCUMULATOR) {
        for (int axis = 0; axis < window->axes; axis++)
            make_axis_plain(window, axis, 1);
        window->input.dims[0] = 8;
    } else if (recipe->pattern == DATA_SPECIAL && recipe->op == OP_MAX_POOL2D) {
        make_axis_plain(window, 0, 1);
        make_axis_plain(window, 1, 3);
        window->input.dims[0] = 1;
        *channels = SPECIAL_PAIRS;
    }
}

static Window draw_window(Recipe *recipe, Attribute pad)
{
    Window window = {.axes = fixed_rank(recipe->op) - 2};
    const size_t axes = (size_t)window.axes;
    const bool is_plain = one_in(recipe, 4), is_pointwise = one_in(recipe, 5);
    window.pad = draw_list(recipe, pad, 2 * axes, 0, one_in(recipe, 3) ? 0 : 2);
    window.stride = draw_list(recipe, ATTR_STRIDE, axes, 1, is_plain ? 1 : 3);
    window.dilation = draw_list(recipe, ATTR_DILATION, axes, 1,
                                is_plain || !op_has_attribute(recipe->op, ATTR_DILATION) ? 1 : 2);
    if (!op_has_attribute(recipe->op, ATTR_DILATION))
        recipe->attributes.dilation = (Int32List){0};
    for (int axis = 0; axis < window.axes; axis++)
        window.kernel[axis] =
            is_pointwise ? 1 : pick(recipe, 1, one_in(recipe, 4) && axes == 2 ? 5 : 3);

    if (recipe->style == SHAPES_GIVEN) {
        window.input = *recipe->shape;
    } else {
        window.input = draw_sizes(recipe, window.axes + 2, axes == 2 ? 8 : 4);
        window.input.dims[0] = pick(recipe, 1, 2);
        window.input.dims[1 + axes] = draw_channels(recipe);
    }
    suit_pattern(recipe, &window);
    return window;
}

/* Makes the window fit a whole number of times, and returns that number. */
static Dim fit_axis(const Recipe *recipe, Window *window, int axis)
{
    Dim *size = &window->input.dims[1 + axis];
    int32_t *pad = window->pad + (ptrdiff_t)2 * axis;
    const Dim stride = window->stride[axis] > 0 ? window->stride[axis] : 1;
    const Dim span =
        *size - 1 + pad[0] + pad[1] - (window->kernel[axis] - 1) * window->dilation[axis];
    const Dim missing = span < 0 ? -span : (stride - span % stride) % stride;
    if (recipe->style == SHAPES_GIVEN)
        pad[1] += (int32_t)missing;
    else
        *size += missing;
    return (span + missing) / stride + 1;
}

static Dim crop_axis(const Recipe *recipe, Window *window, int axis)
{
    int32_t *out_pad = window->pad + (ptrdiff_t)2 * axis;
    const Dim kernel = window->kernel[axis];
    for (int side = 0; side < 2 && !tests_level(recipe); side++)
        if (one_in(recipe, 3))
            out_pad[side] = (int32_t)pick(recipe, 1 - kernel, 0);
    return (window->input.dims[1 + axis] - 1) * window->stride[axis] + out_pad[0] + out_pad[1] +
           kernel;
}

/* The statistics of a test set need enough results. */
static Dim enough_batches(const Recipe *recipe, Dim batches, Dim results_in_each)
{
    if (!is_data_set(recipe->pattern) || recipe->style == SHAPES_GIVEN || results_in_each < 1)
        return batches;
    return divide_up(MIN_DOT_PRODUCTS, results_in_each);
}

static Dim draw_output_channels(const Recipe *recipe)
{
    if (is_data_set(recipe->pattern))
        return pick(recipe, 8, 16);
    return tests_level(recipe) ? 1 : draw_channels(recipe);
}

static void add_bias_and_zero_points(Recipe *recipe, Dim channels)
{
    const bool is_single =
        recipe->version >= TOSA_0_80 && !is_data_set(recipe->pattern) && one_in(recipe, 5);
    add_input(recipe, SHAPE(is_single ? 1 : channels));
    add_input(recipe, SHAPE(1));
    add_input(recipe, SHAPE(1));
}

void draw_convolution(Recipe *recipe)
{
    const bool is_transposed = recipe->op == OP_TRANSPOSE_CONV2D,
               is_depthwise = recipe->op == OP_DEPTHWISE_CONV2D;
    Window window = draw_window(recipe, is_transposed ? ATTR_OUT_PAD : ATTR_PAD);
    apply_pins(recipe);
    const Dim IC = window.input.dims[1 + window.axes];
    const Dim M = one_in(recipe, 2) ? 1 : pick(recipe, 2, 3);
    const Dim OC = is_depthwise ? IC * M : draw_output_channels(recipe);

    Shape output = window.input, weight = window.input;
    output.dims[0] = 1;
    output.dims[1 + window.axes] = weight.dims[0] = OC;
    for (int axis = 0; axis < window.axes; axis++) {
        output.dims[1 + axis] =
            is_transposed ? crop_axis(recipe, &window, axis) : fit_axis(recipe, &window, axis);
        weight.dims[1 + axis] = window.kernel[axis];
    }
    output.dims[0] = window.input.dims[0] =
        enough_batches(recipe, window.input.dims[0], shape_size(&output));

    add_input(recipe, window.input);
    add_input(recipe, is_depthwise ? SHAPE(window.kernel[0], window.kernel[1], IC, M) : weight);
    add_bias_and_zero_points(recipe, OC);
}

void draw_pool(Recipe *recipe)
{
    Window window = draw_window(recipe, ATTR_PAD);
    int32_t *kernel = draw_list(recipe, ATTR_KERNEL, 2, 1, 1);
    for (int axis = 0; axis < 2; axis++)
        kernel[axis] = recipe->pattern == DATA_TIES ? 2 : (int32_t)window.kernel[axis];
    apply_pins(recipe);

    Dim results = window.input.dims[3];
    for (int axis = 0; axis < 2; axis++) {
        window.kernel[axis] = kernel[axis];
        for (int side = 2 * axis; side < 2 * axis + 2; side++)
            if (window.pad[side] >= kernel[axis])
                window.pad[side] = kernel[axis] - 1;
        results *= fit_axis(recipe, &window, axis);
    }
    window.input.dims[0] = enough_batches(recipe, window.input.dims[0], results);
    add_input(recipe, window.input);
    for (int i = 0; recipe->op == OP_AVG_POOL2D && i < 2; i++)
        add_input(recipe, SHAPE(1));
}

void draw_matrices(Recipe *recipe)
{
    Shape a = draw_sizes(recipe, fixed_rank(recipe->op), 3);
    Dim *rows = &a.dims[a.rank - 2], *depth = &a.dims[a.rank - 1];
    *rows = pick(recipe, 1, recipe->style == SHAPES_VECTOR ? 15 : 6);
    *depth = is_data_set(recipe->pattern) ? pick(recipe, 16, 128) : draw_channels(recipe);
    if (has_long_sums(recipe))
        *depth = pick(recipe, LONG_CHANNELS, (Dim)4 * LONG_CHANNELS);
    if (recipe->style == SHAPES_GIVEN)
        a = *recipe->shape;
    const Dim columns = draw_output_channels(recipe);
    *rows = enough_batches(recipe, *rows, columns);

    add_input(recipe, a);
    if (recipe->op == OP_FULLY_CONNECTED) {
        add_input(recipe, SHAPE(columns, *depth));
        add_bias_and_zero_points(recipe, columns);
        return;
    }
    add_input(recipe, SHAPE(a.dims[0], *depth, columns));
    add_input(recipe, SHAPE(1));
    add_input(recipe, SHAPE(1));
}

void draw_fft(Recipe *recipe)
{
    Shape shape = draw_sizes(recipe, 3, 2);
    shape.dims[1] = (Dim)1 << pick(recipe, 0, 3);
    shape.dims[2] = (Dim)1 << pick(recipe, 0, recipe->style == SHAPES_VECTOR ? 6 : 3);
    shape.dims[0] = enough_batches(
        recipe, shape.dims[0],
        shape.dims[1] * (recipe->op == OP_RFFT2D ? shape.dims[2] / 2 + 1 : shape.dims[2]));
    recipe->attributes.inverse = recipe->op == OP_FFT2D && recipe->number % 2;
    for (const Operand *operand = OPERATORS[recipe->op].inputs; operand->name; operand++)
        add_input(recipe, recipe->style == SHAPES_GIVEN ? *recipe->shape : shape);
}

/* Sets scale_n and scale_d. */
static void draw_scale(const Recipe *recipe, int axis, int64_t *scale)
{
    scale[0] = pick(recipe, 1, 6);
    scale[1] = pick(recipe, 1, 4);
    if (tests_level(recipe) && axis == recipe->number / 2 % 2) {
        scale[1] = pick(recipe, 1, 4);
        scale[0] = scale[1] * at_limit(recipe, level_limits(LEVEL_8K, recipe->version).max_scale);
    } else if (recipe->pattern == DATA_TIES) {
        scale[0] = 2 * scale[1];
    } else if (recipe->pattern == DATA_SPECIAL || one_in(recipe, 8)) { /* the widest products */
        scale[0] = 2048;
        scale[1] = pick(recipe, 700, 3000);
    }
}

void draw_resize(Recipe *recipe)
{
    const Signature *types = &recipe->variant->types;
    const bool is_bilinear =
        dtype_is_float(types->in) ? recipe->number % 2 == 0 : types->in != types->out;
    recipe->attributes.mode = is_bilinear ? RESIZE_BILINEAR : RESIZE_NEAREST;
    Shape shape = draw_sizes(recipe, 4, tests_level(recipe) ? 2 : 5);
    shape.dims[0] = pick(recipe, 1, 2);
    shape.dims[3] = draw_channels(recipe);
    const Tensor *input = add_input(recipe, recipe->style == SHAPES_GIVEN ? *recipe->shape : shape);
    int64_t *scales = add_shape_parameter(recipe, 4), *offset = add_shape_parameter(recipe, 2),
            *border = add_shape_parameter(recipe, 2);

    for (int axis = 0; axis < 2; axis++) {
        int64_t *scale = scales + (ptrdiff_t)2 * axis;
        draw_scale(recipe, axis, scale);
        offset[axis] = recipe->pattern == DATA_TIES || one_in(recipe, 4)
                           ? 0
                           : pick(recipe, -scale[0], scale[0] / 2);
        const Dim span = (input->shape.dims[1 + axis] - 1) * scale[0] - offset[axis];
        border[axis] = pick(recipe, 0, scale[0] - 1);
        border[axis] -= (span + border[axis]) % scale[1];
    }
}
