#include "conformance/generator/parameters.h"

#include <math.h>
#include <stdlib.h>

#include "conformance/generator/values.h"

static int bit_length(int64_t magnitude)
{
    return magnitude ? 64 - __builtin_clzll((uint64_t)magnitude) : 0;
}

static int64_t element_of(const Tensor *tensor, Dim i, bool is_unsigned)
{
    return is_unsigned ? tensor_int(tensor, i) & ((INT64_C(1) << DTYPES[tensor->type].bits) - 1)
                       : tensor_int(tensor, i);
}

/* The bits that the largest distance of an element from `zero_point` takes. */
static int magnitude_bits(const Tensor *tensor, int64_t zero_point, bool is_unsigned)
{
    int64_t all = 0;
    for (Dim i = 0, count = tensor_count(tensor); i < count; i++)
        all |= labs(element_of(tensor, i, is_unsigned) - zero_point);
    return bit_length(all);
}

static void fill_zero_point(const Recipe *recipe, size_t index, Tensor *tensor)
{
    const bool is_input = index == 3;
    const bool is_unsigned =
        recipe->op == OP_RESCALE &&
        (is_input ? recipe->attributes.input_unsigned : recipe->attributes.output_unsigned);
    const int bits = dtype_is_float(tensor->type) ? 0 : DTYPES[tensor->type].bits;
    if (bits == 16 && is_unsigned && !one_in(recipe, 3))
        tensor_set_int(tensor, 0, 32768);
    /* Compilers have their own paths for no zero point, and in a chain for two that match. */
    const bool has_none = recipe->pattern == DATA_TIES ||
                          (recipe->op == OP_NEGATE ? recipe->number % 2 == 0 : one_in(recipe, 5));
    if (bits != 8 || has_none)
        return;
    if (recipe->pattern == DATA_ACCUMULATOR) { /* far from where the values lean */
        const bool is_second = index + 1 == recipe->input_count;
        tensor_set_int(tensor, 0, recipe->number & (is_second ? 2 : 1) ? INT8_MIN : INT8_MAX);
        return;
    }
    static const int64_t USUAL[] = {INT8_MIN, INT8_MAX, -56};
    tensor_set_int(tensor, 0,
                   one_in(recipe, 3) ? PICK_FROM(recipe, USUAL) : pick(recipe, INT8_MIN, INT8_MAX));
}

static void fill_multipliers(const Recipe *recipe, Tensor *tensor)
{
    const int bits = DTYPES[tensor->type].bits - 1;
    for (Dim c = 0; c < tensor->shape.dims[0]; c++) {
        const int64_t usual = pick(recipe, INT64_C(1) << (bits - 1), (INT64_C(1) << bits) - 1);
        const int64_t rare[] = {DTYPES[tensor->type].max, INT64_C(1) << (bits - 1), 1,
                                usual >> bits / 2};
        if (recipe->pattern == DATA_TIES)
            tensor_set_int(tensor, c, rare[1]);
        else
            tensor_set_int(tensor, c, one_in(recipe, 6) ? PICK_FROM(recipe, rare) : usual);
    }
}

/* Shifts that spread the results over the output's range, and now and then past it. */
static void fill_shifts(const Recipe *recipe, Tensor *tensor)
{
    const Attributes *attributes = &recipe->attributes;
    const int64_t zero_point = element_of(&recipe->in[3], 0, attributes->input_unsigned);
    const int input_bits = magnitude_bits(&recipe->in[0], zero_point, attributes->input_unsigned);
    const int output_bits = DTYPES[recipe->variant->types.out].bits - 1;
    for (Dim c = 0; c < tensor->shape.dims[0]; c++) {
        const int multiplier_bits = bit_length(tensor_int(&recipe->in[1], c));
        const int64_t least =
            attributes->scale32 ? input_bits + 1 : input_bits + multiplier_bits - 30;
        int64_t shift = input_bits + multiplier_bits - output_bits + pick(recipe, -2, 2);
        if (recipe->pattern == DATA_TIES)
            shift = multiplier_bits + (recipe->number + c) % 3;
        shift = shift < least ? least : shift;
        tensor_set_int(tensor, c, shift < 2 ? 2 : shift > 62 ? 62 : shift);
    }
}

static void fill_mul_shift(const Recipe *recipe, Tensor *tensor)
{
    if (recipe->in[0].type != DTYPE_INT32 ||
        (recipe->pattern != DATA_TIES && recipe->number % 3 == 0))
        return;
    const int product_bits =
        magnitude_bits(&recipe->in[0], 0, false) + magnitude_bits(&recipe->in[1], 0, false);
    const int64_t least = product_bits > 31 ? product_bits - 30 : 1;
    const int64_t shift = recipe->pattern == DATA_TIES
                              ? least + recipe->number % 2
                              : pick(recipe, least, least + product_bits / 2);
    tensor_set_int(tensor, 0, shift < 63 ? shift : 63);
}

/* Steep, but with slopes that fit 16 bits. */
static void fill_table(const Recipe *recipe, Tensor *tensor)
{
    int64_t previous = 0;
    for (Dim i = 0; i < tensor->shape.dims[0]; i++) {
        const int64_t entry = pick(recipe, DTYPES[tensor->type].min, DTYPES[tensor->type].max);
        const int64_t slope = entry - previous;
        previous += slope < INT16_MIN ? INT16_MIN : slope > INT16_MAX ? INT16_MAX : slope;
        tensor_set_int(tensor, i, previous);
    }
}

static void fill_pad_const(const Recipe *recipe, Tensor *tensor)
{
    const DTypeInfo *type = &DTYPES[tensor->type];
    const Range range = dtype_is_float(tensor->type)
                            ? (Range){-4, 4}
                            : (Range){(double)type->min, (double)type->max};
    if (recipe->number % 2 == 1)
        tensor_set_real(tensor, 0,
                        recipe->pattern == DATA_SMALL
                            ? draw_small_value(recipe, range)
                            : draw_random_value(recipe, tensor->type, range));
}

void fill_parameter(const Recipe *recipe, size_t index, Tensor *tensor)
{
    if (recipe->op == OP_RESCALE && index == 1)
        fill_multipliers(recipe, tensor);
    else if (recipe->op == OP_RESCALE && index == 2)
        fill_shifts(recipe, tensor);
    else if (recipe->op == OP_MUL)
        fill_mul_shift(recipe, tensor);
    else if (recipe->op == OP_TABLE)
        fill_table(recipe, tensor);
    else if (recipe->op == OP_PAD)
        fill_pad_const(recipe, tensor);
    else
        fill_zero_point(recipe, index, tensor);
}

/* Bounds from among the data, so that they cut it. */
void draw_clamp_bounds(Recipe *recipe)
{
    const Tensor *input = &recipe->in[0];
    double bounds[2];
    for (int i = 0; i < 2; i++) {
        const double element = tensor_real(input, pick(recipe, 0, tensor_count(input) - 1));
        bounds[i] = isnan(element) || (i == 0 && one_in(recipe, 4)) ? 0 : element;
    }
    const bool in_order = bounds[0] <= bounds[1];
    recipe->attributes.min_val = bounds[!in_order];
    recipe->attributes.max_val = bounds[in_order];
}
