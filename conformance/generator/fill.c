/* Data for each operand, inside what the operator's REQUIREs allow. */
#include "conformance/generator/drawing.h"
#include "conformance/generator/parameters.h"
#include "conformance/generator/values.h"
#include "tosa/number.h"

static Range symmetric(double magnitude)
{
    return (Range){-magnitude, magnitude};
}

static Range float_range(const Recipe *recipe, size_t index)
{
    const DType out_t = recipe->variant->types.out;
    switch (recipe->op) {
    case OP_LOG:
    case OP_RSQRT: return (Range){0x1p-6, 100};
    case OP_POW: return index == 0 ? (Range){0x1p-4, 4} : symmetric(3);
    case OP_EXP:
    case OP_SIGMOID: return symmetric(10);
    case OP_SIN:
    case OP_COS:
    case OP_CEIL:
    case OP_FLOOR: return symmetric(40);
    case OP_REDUCE_PRODUCT: return symmetric(2);
    case OP_CAST:
        return symmetric(fmin(dtype_is_float(out_t) ? 400 : 1.25 * (double)DTYPES[out_t].max,
                              DTYPES[recipe->in[0].type].largest));
    default: return symmetric(4);
    }
}

/* As much as the products of a convolution leave of its accumulator. */
static double room_for_bias(const Recipe *recipe)
{
    const Signature *types = &recipe->variant->types;
    const double products = ldexp((double)dot_product_length(recipe),
                                  DTYPES[types->in].bits + DTYPES[types->weight].bits);
    const double room = fmax((double)DTYPES[types->out].max - products, 0);
    return recipe->pattern == DATA_ACCUMULATOR || recipe->pattern == DATA_SPECIAL ||
                   one_in(recipe, 4)
               ? room
               : fmin(room, floor(products / 16));
}

static Range integer_range(const Recipe *recipe, size_t index)
{
    const Op op = recipe->op;
    const DType type = recipe->in[index].type;
    const Range whole = type == DTYPE_SHAPE
                            ? symmetric(1000)
                            : (Range){(double)DTYPES[type].min, (double)DTYPES[type].max};
    const bool is_logical_shift = op == OP_LOGICAL_LEFT_SHIFT || op == OP_LOGICAL_RIGHT_SHIFT;
    if (index == 1 && (is_logical_shift || op == OP_ARITHMETIC_RIGHT_SHIFT))
        return (Range){0,
                       is_logical_shift && recipe->version < TOSA_1_0 ? 31 : DTYPES[type].bits - 1};
    if (index == 1 && op == OP_GATHER)
        return (Range){0, (double)recipe->in[0].shape.dims[1] - 1};
    if (index == 2 && op_is_convolution(op))
        return symmetric(room_for_bias(recipe));
    if (type != DTYPE_INT32 && type != DTYPE_INT48)
        return whole;
    if (op == OP_ABS || op == OP_NEGATE)
        return symmetric(whole.high);
    if (op == OP_REDUCE_SUM)
        return symmetric(floor(whole.high / (double)dot_product_length(recipe)));
    if ((op == OP_ADD || op == OP_SUB) && !shape_equal(&recipe->in[0].shape, &recipe->in[1].shape))
        return symmetric(floor(whole.high / 2));
    /* One MUL in three shifts a product that needs all 64 bits. */
    const bool varies_its_width = op == OP_RESCALE || (op == OP_MUL && recipe->number % 3 != 1) ||
                                  (op == OP_INTDIV && index == 1);
    if (varies_its_width && recipe->pattern == DATA_RANDOM && !one_in(recipe, 3))
        return symmetric(ldexp(1, (int)pick(recipe, 4, DTYPES[type].bits - 2)));
    return whole;
}

/* One operand that is being filled. */
typedef struct {
    const Recipe *recipe;
    size_t index;
    Tensor *tensor;
    Range range;
    bool leans_high; /* DATA_ACCUMULATOR */
} Filling;

static double draw_special(const Filling *filling, Dim i)
{
    const Recipe *recipe = filling->recipe;
    const Op op = recipe->op;
    const DType type = filling->tensor->type;
    const bool is_laid_out = recipe->style == SHAPES_AUTO && type != DTYPE_SHAPE;
    Dim which = pick(recipe, 0, SPECIAL_COUNT - 1);
    if (is_laid_out && op_is_elementwise(op)) { /* every pair */
        which = filling->index == main_operand(op) ? i : i / SPECIAL_COUNT;
    } else if (is_laid_out &&
               (op_is_reduction(op) || op == OP_MAX_POOL2D)) { /* a, b, a of every pair */
        const bool by_rows = op_is_reduction(op) && recipe->attributes.axis == 1;
        const Dim pair = by_rows ? i / 3 : i % SPECIAL_PAIRS,
                  place = by_rows ? i % 3 : i / SPECIAL_PAIRS;
        which = place == 1 ? pair / SPECIAL_COUNT : pair;
    } else if (dtype_is_float(type) && (is_dot_product(op) || op == OP_RESIZE)) {
        /* Many special values in one sum would make every result NaN. */
        const Dim spacing = op == OP_RESIZE ? 16 : 4 * dot_product_length(recipe);
        if (!one_in(recipe, spacing))
            return draw_random_value(recipe, type, filling->range);
    }
    return special_value(type, filling->range, which % SPECIAL_COUNT);
}

static double draw_tie(const Filling *filling, Dim i)
{
    const Recipe *recipe = filling->recipe;
    const DType type = filling->tensor->type;
    if (recipe->op == OP_CAST)
        return draw_cast_tie(recipe, type, recipe->variant->types.out);
    if (recipe->op == OP_RESCALE)
        return (double)pick(recipe, DTYPES[type].min < 0 ? -24 : 0, 24);
    if (!dtype_is_float(type) || !op_broadcasts(recipe->op))
        return draw_small_value(recipe, filling->range);

    const double sign = one_in(recipe, 2) ? 1 : -1;
    if (recipe->op == OP_MUL) { /* odd numbers, whose product is a bit or two too long */
        const int bits = (DTYPES[type].fraction_bits + 3 + (int)filling->index) / 2;
        return sign *
               (double)(pick(recipe, INT64_C(1) << (bits - 1), (INT64_C(1) << bits) - 1) | 1);
    }
    if (filling->index == 0 || i >= tensor_count(&recipe->in[0]))
        return sign * random_real(recipe->random, 1, 4);
    static const double STEPS[] = {1, 1, 3, 0.75, 1.5};
    return sign * PICK_FROM(recipe, STEPS) * half_ulp(type, tensor_real(&recipe->in[0], i));
}

static double draw_accumulated(const Filling *filling, Dim i)
{
    const Recipe *recipe = filling->recipe;
    const DType type = filling->tensor->type;
    if (!dtype_is_float(type)) {
        if (one_in(recipe, 16))
            return draw_random_value(recipe, type, filling->range);
        return filling->leans_high ? filling->range.high : filling->range.low;
    }
    if (filling->index == 2)
        return 0;
    if (recipe->number % 2 == 1) /* low bits, which narrowed operands lose */
        return 1 + ldexp((double)pick(recipe, 1, 127), -DTYPES[type].fraction_bits);
    /* A large first term, beside which a sum in the input's type loses the ones that follow. */
    return filling->index == 0 && i == 0 ? ldexp(1, DTYPES[type].fraction_bits + 1) : 1;
}

static double draw_value(const Filling *filling, Dim i)
{
    const Recipe *recipe = filling->recipe;
    const DType type = filling->tensor->type;
    if (type == DTYPE_BOOL && op_is_reduction(recipe->op) && recipe->pattern != DATA_SPECIAL) {
        const Dim length = filling->tensor->shape.dims[recipe->attributes.axis & (MAX_RANK - 1)];
        return one_in(recipe, length + 1) == (recipe->op == OP_REDUCE_ANY); /* so results vary */
    }
    switch (recipe->pattern) {
    case DATA_SMALL: return draw_small_value(recipe, filling->range);
    case DATA_SPECIAL: return draw_special(filling, i);
    case DATA_TIES: return draw_tie(filling, i);
    case DATA_ACCUMULATOR: return draw_accumulated(filling, i);
    case DATA_SWEEP:
        if (filling->index == main_operand(recipe->op))
            return swept_value(type, filling->range, i);
        if (dtype_size(type) == 1)
            return swept_value(type, filling->range, i / 256);
        return draw_random_value(recipe, type, filling->range);
    default: return draw_random_value(recipe, type, filling->range);
    }
}

/* Moves a value off what a range cannot rule out. */
static double make_predictable(const Filling *filling, Dim i, double value)
{
    const Recipe *recipe = filling->recipe;
    const Tensor *first = &recipe->in[0];
    const Op op = recipe->op;
    if (op == OP_CAST && !dtype_is_float(recipe->variant->types.out))
        return isnan(value) ? 0 : value;
    if (op == OP_POW && (filling->index == 0 || !isfinite(value)))
        return isfinite(value) ? fabs(value) : 2;
    if (op == OP_INTDIV && filling->index == 1 && value == 0)
        return 3;
    if (filling->index != 1 || !shape_equal(&first->shape, &filling->tensor->shape))
        return value;

    const double other = tensor_real(first, i);
    if (op == OP_POW && other == 0 && value <= 0)
        return 1;
    if (op == OP_INTDIV && other == INT32_MIN && value == -1)
        return 1;
    if (op == OP_ADD && first->type == DTYPE_INT32)
        return fmin(fmax(other + value, INT32_MIN), INT32_MAX) - other;
    if (op == OP_SUB && first->type == DTYPE_INT32)
        return other - fmin(fmax(other - value, INT32_MIN), INT32_MAX);
    return value;
}

/* Any NaN is a NaN: signed, signalling, or with a payload only in the bits that narrowing drops. */
static void vary_nan(const Recipe *recipe, Tensor *tensor, Dim i)
{
    const DTypeInfo *format = &DTYPES[tensor->type];
    const int64_t sign = INT64_C(1) << (format->bits - 1),
                  fraction = (INT64_C(1) << format->fraction_bits) - 1;
    const int64_t payloads[] = {fraction, 1, (fraction + 1) / 2};
    const int64_t payload = tensor->type == DTYPE_FP8E4M3 ? fraction : PICK_FROM(recipe, payloads);
    tensor_set_int(tensor, i, (one_in(recipe, 2) ? sign : 0) | (sign - 1 - fraction) | payload);
}

static void fill_by_pattern(const Recipe *recipe, size_t index, Tensor *tensor)
{
    const bool is_float = dtype_is_float(tensor->type);
    Filling filling = {recipe, index, tensor,
                       is_float ? float_range(recipe, index) : integer_range(recipe, index), false};
    /* The bias pushes the way that the products do. */
    const bool input_high = recipe->number & 1, weight_high = recipe->number & 2;
    filling.leans_high = index == 0   ? input_high
                         : index == 1 ? weight_high
                                      : input_high == weight_high;
    for (Dim i = 0, count = tensor_count(tensor); i < count; i++) {
        const double value = make_predictable(&filling, i, draw_value(&filling, i));
        tensor_set_real(tensor, i, value);
        if (isnan(value))
            vary_nan(recipe, tensor, i);
    }
}

/* A different row for each index of a batch, by selection sampling and then a shuffle. */
static void fill_scatter_indices(const Recipe *recipe, Tensor *indices)
{
    const Dim K = recipe->in[0].shape.dims[1], W = indices->shape.dims[1];
    for (Dim n = 0; n < indices->shape.dims[0]; n++) {
        int32_t *row = (int32_t *)indices->data + n * W;
        for (Dim k = 0, w = 0; w < W; k++) {
            if (pick(recipe, 1, K - k) > W - w)
                continue;
            const Dim other = pick(recipe, 0, w);
            row[w++] = row[other];
            row[other] = (int32_t)k;
        }
    }
}

static void fill_input(const Recipe *recipe, size_t index, Tensor *tensor)
{
    static const int ITERATIONS[] = {3, 0, 1, 5};
    if (recipe_is_parameter(recipe, index))
        fill_parameter(recipe, index, tensor);
    else if (recipe->op == OP_SCATTER && index == 1)
        fill_scatter_indices(recipe, tensor);
    else if (recipe->op == OP_COND_IF && index == 0)
        tensor_set_int(tensor, 0, recipe->number % 2 == 0);
    else if (recipe->op == OP_WHILE_LOOP && index == 0)
        tensor_set_real(tensor, 0, ITERATIONS[(size_t)recipe->number % COUNT_OF(ITERATIONS)]);
    else if (is_data_set(recipe->pattern))
        fill_data_set(recipe, index, tensor);
    else
        fill_by_pattern(recipe, index, tensor);
}

bool recipe_fill(Recipe *recipe, Arena *arena, Error *error)
{
    for (size_t i = 0; i < recipe->input_count; i++) {
        /* RESCALE's scales depend on its zero points, which come after them. */
        static const size_t RESCALE_ORDER[] = {0, 3, 4, 1, 2};
        const size_t index = recipe->op == OP_RESCALE ? RESCALE_ORDER[i] : i;
        Tensor *tensor = &recipe->in[index];
        if (tensor->data)
            continue;
        tensor->data =
            arena_allocate(arena, (size_t)tensor_count(tensor), dtype_size(tensor->type), error);
        if (!tensor->data)
            return false;
        fill_input(recipe, index, tensor);
    }
    if (recipe->op == OP_CLAMP)
        draw_clamp_bounds(recipe);
    apply_pins(recipe);
    return true;
}
