#include "tests/support/random_graph.h"

#include <math.h>

#include "tests/support/testing.h"
#include "tosa/validate.h"

Dim pick(RandomGraph *graph, Dim low, Dim high)
{
    return random_between(&graph->random, low, high);
}

static bool one_in(RandomGraph *graph, Dim count)
{
    return pick(graph, 1, count) == 1;
}

static Version version_of(const RandomGraph *graph)
{
    return graph->builder.block->graph->version;
}

static double special_float(RandomGraph *graph, const DTypeInfo *type)
{
    const double smallest = ldexp(1, type->min_exponent - type->fraction_bits);
    const double specials[] = {0,        0,  smallest, ldexp(1, type->min_exponent), type->largest,
                               INFINITY, NAN};
    const double special = specials[pick(graph, 0, COUNT_OF(specials) - 1)];
    return one_in(graph, 2) ? special : -special;
}

static double random_float(RandomGraph *graph, const DTypeInfo *type, int exponent, Dim rarity)
{
    if (graph->style == DATA_SPECIAL && one_in(graph, rarity))
        return special_float(graph, type);
    const double value = random_real(&graph->random, -2, 2);
    return ldexp(value, exponent + (int)pick(graph, -2, 0));
}

static void fill_floats(RandomGraph *graph, Tensor *tensor)
{
    const DTypeInfo *type = &DTYPES[tensor->type];
    if (graph->style == DATA_RAW) {
        for (size_t i = 0; i < tensor_bytes(tensor); i++)
            ((uint8_t *)tensor->data)[i] = (uint8_t)random_bits(&graph->random);
        return;
    }
    int exponent = 0;
    if (graph->style == DATA_SMALL)
        exponent = type->min_exponent / 2 + (int)pick(graph, -8, 2);
    if (graph->style == DATA_LARGE)
        exponent = ilogb(type->largest) / 2 + (int)pick(graph, -1, 1);
    const Dim rarity = pick(graph, 1, 2 + tensor_count(tensor) / 4);
    for (Dim i = 0, count = tensor_count(tensor); i < count; i++)
        tensor_set_real(tensor, i, random_float(graph, type, exponent, rarity));
}

static int64_t extreme_integer(RandomGraph *graph, DType type)
{
    return one_in(graph, 2) ? DTYPES[type].min : DTYPES[type].max;
}

static void fill_integers(RandomGraph *graph, Tensor *tensor)
{
    const DTypeInfo *type = &DTYPES[tensor->type];
    const int64_t throughout = extreme_integer(graph, tensor->type);
    for (Dim i = 0, count = tensor_count(tensor); i < count; i++) {
        int64_t value = pick(graph, type->min, type->max);
        if (graph->style == DATA_SMALL)
            value %= 4;
        if (graph->style == DATA_LARGE || (graph->style == DATA_SPECIAL && one_in(graph, 8)))
            value = extreme_integer(graph, tensor->type);
        tensor_set_int(tensor, i, graph->style == DATA_RAW ? throughout : value);
    }
}

void random_fill(RandomGraph *graph, Tensor *tensor)
{
    if (dtype_is_float(tensor->type))
        fill_floats(graph, tensor);
    else
        fill_integers(graph, tensor);
}

/* `tensor` gets the operand's data, which is all zeros. */
static Value *new_operand(RandomGraph *graph, bool is_input, Tensor *tensor)
{
    Builder *builder = &graph->builder;
    Arena *arena = &builder->block->graph->arena;
    Value *value =
        (is_input ? build_input : build_constant)(builder, "operand", tensor->type, &tensor->shape);
    ASSERT_OK(value, builder->error);
    *tensor = value->tensor;
    if (is_input) {
        tensor->data = arena_allocate(arena, tensor_bytes(tensor), 1, builder->error);
        ASSERT_OK(tensor->data && LIST_PUSH(arena, &graph->inputs, *tensor, builder->error),
                  builder->error);
    }
    return value;
}

Value *random_operand(RandomGraph *graph, DType type, const Shape *shape)
{
    Tensor tensor = {type, *shape};
    Value *value = new_operand(graph, dtype_is_unsigned(type) || one_in(graph, 2), &tensor);
    random_fill(graph, &tensor);
    return value;
}

/* Integers from `low` to `high`, or float zeros. */
static Value *parameter(RandomGraph *graph, DType type, Dim count, int64_t low, int64_t high)
{
    Tensor tensor = {type, SHAPE(count)};
    Value *value = new_operand(graph, version_of(graph) >= TOSA_1_0 && one_in(graph, 4), &tensor);
    for (Dim i = 0; !dtype_is_float(type) && i < count; i++)
        tensor_set_int(&tensor, i, pick(graph, low, high));
    return value;
}

static Value *zero_point(RandomGraph *graph, DType type, bool is_unsigned)
{
    int64_t value = 0;
    if (DTYPES[type].bits == 8 && !dtype_is_float(type) && one_in(graph, 2))
        value = one_in(graph, 2) ? extreme_integer(graph, type)
                                 : pick(graph, DTYPES[type].min, DTYPES[type].max);
    if (DTYPES[type].bits == 16 && is_unsigned && one_in(graph, 2))
        value = 32768;
    Value *operand = parameter(graph, type, 1, value, value);
    operand->from_attribute = version_of(graph) < TOSA_1_0;
    return operand;
}

/* An integer bias leaves room for the sum, or extreme data would always break a REQUIRE. */
static Value *random_bias(RandomGraph *graph, DType type, Dim columns)
{
    const Dim count = version_of(graph) >= TOSA_1_0 && one_in(graph, 4) ? 1 : columns;
    if (dtype_is_float(type))
        return random_operand(graph, type, &SHAPE(count));
    return parameter(graph, type, count, DTYPES[type].min / 2, DTYPES[type].max / 2);
}

/* Mostly small, often near a multiple of a vector, and now and then past every block size. */
static Dim random_channels(RandomGraph *graph, Dim largest)
{
    switch (pick(graph, 0, 7)) {
    case 0: return pick(graph, 1, largest);
    case 1:
    case 2: return 8 * pick(graph, 1, 8);
    case 3: return pick(graph, 10, 70);
    default: return pick(graph, 1, 9);
    }
}

static Shape random_input_shape(RandomGraph *graph, Op op)
{
    static const int RANKS[OP_COUNT] = {
        [OP_CONV2D] = 4, [OP_DEPTHWISE_CONV2D] = 4, [OP_TRANSPOSE_CONV2D] = 4,
        [OP_CONV3D] = 5, [OP_MATMUL] = 3,           [OP_FULLY_CONNECTED] = 2};
    Shape shape = {.rank = RANKS[op] ? RANKS[op] : (int)pick(graph, 0, 4)};
    if (shape.rank == 0)
        return shape;
    const Dim channels = random_channels(graph, shape.rank > 3 ? 300 : 1100);
    Dim room = (RANKS[op] ? 3000 : 100000) / channels;
    shape.dims[shape.rank - 1] = channels;
    for (int d = shape.rank - 2; d >= 0; d--) {
        const Dim size = pick(graph, 1, d == 0 && shape.rank > 2 ? 3 : one_in(graph, 6) ? 120 : 12);
        shape.dims[d] = size < room ? size : room;
        room /= shape.dims[d];
    }
    return shape;
}

typedef struct {
    int32_t pad[6], stride[3], dilation[3];
    Dim kernel[3];
} Filter;

static void random_axis(RandomGraph *graph, Op op, Dim size, Filter *filter, int axis)
{
    const Dim kernel = pick(graph, 1, op == OP_CONV3D ? 3 : 4);
    const Dim stride = one_in(graph, 2) ? 1 : pick(graph, 2, 3),
              dilation = one_in(graph, 2) ? 1 : pick(graph, 2, 3);
    Dim before, after;
    if (op == OP_TRANSPOSE_CONV2D) {
        before = pick(graph, 1 - kernel, 2);
        after = pick(graph, 1 - kernel, 2);
        while ((size - 1) * stride + before + after + kernel < 1)
            after++;
    } else {
        before = pick(graph, 0, 3);
        after = pick(graph, 0, 2);
        const Dim room = size - 1 + before - (kernel - 1) * dilation;
        while (room + after < 0 || (room + after) % stride != 0)
            after++;
    }
    filter->kernel[axis] = kernel;
    filter->stride[axis] = (int32_t)stride;
    filter->dilation[axis] = (int32_t)dilation;
    filter->pad[2 * axis] = (int32_t)before;
    filter->pad[2 * axis + 1] = (int32_t)after;
}

static Value *random_convolution(RandomGraph *graph, Op op, const Signature *types, Value *input)
{
    const Shape *shape = &input->tensor.shape;
    const int axes = shape->rank - 2;
    const Dim channels = shape->dims[axes + 1];
    Dim columns = random_channels(graph, 140);
    Shape weights = {shape->rank, {columns}};
    Filter filter = {0};
    for (int axis = 0; axis < axes; axis++) {
        random_axis(graph, op, shape->dims[1 + axis], &filter, axis);
        weights.dims[1 + axis] = filter.kernel[axis];
    }
    weights.dims[axes + 1] = channels;
    if (op == OP_DEPTHWISE_CONV2D) {
        weights = SHAPE(filter.kernel[0], filter.kernel[1], channels,
                        one_in(graph, 2) ? 1 : pick(graph, 2, 5));
        columns = channels * weights.dims[3];
    }

    Attributes attributes = {.stride = {filter.stride, axes}, .acc_type = types->acc};
    if (op == OP_TRANSPOSE_CONV2D) {
        attributes.out_pad = (Int32List){filter.pad, 2 * axes};
    } else {
        attributes.pad = (Int32List){filter.pad, 2 * axes};
        attributes.dilation = (Int32List){filter.dilation, axes};
    }
    int32_t out_shape[4] = {shape->dims[0], 0, 0, columns};
    if (op == OP_TRANSPOSE_CONV2D && version_of(graph) < TOSA_1_0) {
        for (int axis = 0; axis < 2; axis++)
            out_shape[1 + axis] = (shape->dims[1 + axis] - 1) * filter.stride[axis] +
                                  filter.pad[2 * axis] + filter.pad[2 * axis + 1] +
                                  filter.kernel[axis];
        attributes.out_shape = (Int32List){out_shape, 4};
    }
    Value *operands[5] = {input, random_operand(graph, types->weight, &weights)};
    operands[2] = random_bias(graph, types->out, columns);
    operands[3] = zero_point(graph, types->in, false);
    operands[4] = zero_point(graph, types->weight, false);
    return build_op(&graph->builder, op, (Operands){operands, 5}, types->out, &attributes);
}

static Value *random_matmul(RandomGraph *graph, const Signature *types, Value *a)
{
    const Dim *dims = a->tensor.shape.dims, columns = random_channels(graph, 140);
    Value *b = random_operand(graph, types->in, &SHAPE(dims[0], dims[2], columns));
    Value *a_zp = zero_point(graph, types->in, false), *b_zp = zero_point(graph, types->in, false);
    return build_op(&graph->builder, OP_MATMUL, OPERANDS(a, b, a_zp, b_zp), types->out, NULL);
}

static Attributes random_rescale_attributes(RandomGraph *graph, const Signature *types, int rank)
{
    static const RoundingMode MODES[] = {ROUND_DOUBLE, ROUND_SINGLE, ROUND_INEXACT};
    const bool is_current = version_of(graph) >= TOSA_1_0;
    Attributes attributes = {.input_unsigned = dtype_is_unsigned(types->in),
                             .output_unsigned = dtype_is_unsigned(types->out)};
    attributes.scale32 = types->in != DTYPE_INT48 && !one_in(graph, 3);
    attributes.per_channel = rank > 0 && one_in(graph, 2);
    attributes.rounding_mode = MODES[pick(graph, !attributes.scale32, is_current ? 2 : 1)];
    if (is_current && dtype_size(types->in) <= 2 && dtype_size(types->out) <= 2) {
        const Dim side = pick(graph, 0, 2);
        attributes.input_unsigned = side == 1;
        attributes.output_unsigned = side == 2;
    }
    return attributes;
}

static Value *random_rescale(RandomGraph *graph, const Signature *types, Value *input)
{
    const Shape *shape = &input->tensor.shape;
    const Attributes attributes = random_rescale_attributes(graph, types, shape->rank);
    const Dim channels = attributes.per_channel ? shape->dims[shape->rank - 1] : 1;
    const DType scale_type = attributes.scale32 ? DTYPE_INT32 : DTYPE_INT16;
    /* Shifts that keep to the REQUIREs on any input, and that leave some results unclipped. */
    const int bits = DTYPES[types->in].bits + (dtype_size(types->in) <= 2);
    const int least = attributes.scale32 ? bits : bits > 17 ? bits - 15 : 2;
    const int most = bits + DTYPES[scale_type].bits - 4;
    Value *operands[5] = {input, parameter(graph, scale_type, channels, 0, DTYPES[scale_type].max)};
    operands[2] = parameter(graph, DTYPE_INT8, channels, least, one_in(graph, 8) ? 62 : most);
    operands[3] = zero_point(graph, types->in, attributes.input_unsigned);
    operands[4] = zero_point(graph, types->out, attributes.output_unsigned);
    return build_op(&graph->builder, OP_RESCALE, (Operands){operands, 5}, types->out, &attributes);
}

static double random_bound(RandomGraph *graph, DType type)
{
    if (dtype_is_float(type) && one_in(graph, 2))
        return one_in(graph, 2) ? 0.0 : -0.0;
    uint64_t storage;
    Tensor bound = {type, SHAPE(1), &storage};
    do
        random_fill(graph, &bound);
    while (isnan(tensor_real(&bound, 0)));
    return tensor_real(&bound, 0);
}

static Value *random_clamp(RandomGraph *graph, Value *input)
{
    const DType type = input->tensor.type;
    const double a = random_bound(graph, type), b = random_bound(graph, type);
    const bool ignores_nan = version_of(graph) >= TOSA_1_0 && one_in(graph, 2);
    const Attributes attributes = {.min_val = a < b ? a : b,
                                   .max_val = a < b ? b : a,
                                   .nan_mode = ignores_nan ? NAN_IGNORE : NAN_PROPAGATE};
    return build_op(&graph->builder, OP_CLAMP, OPERANDS(input), type, &attributes);
}

Value *random_operator(RandomGraph *graph, Op op, const Signature *signature, Value *input)
{
    if (!input) {
        const Shape shape = random_input_shape(graph, op);
        input = random_operand(graph, signature->in, &shape);
    }
    Value *output;
    switch (op) {
    case OP_CLAMP: output = random_clamp(graph, input); break;
    case OP_RESCALE: output = random_rescale(graph, signature, input); break;
    case OP_MATMUL: output = random_matmul(graph, signature, input); break;
    default: output = random_convolution(graph, op, signature, input); break;
    }
    Error *error = graph->builder.error;
    ASSERT_OK(output && graph_validate(graph->builder.block->graph, LEVEL_NONE, error), error);
    return output;
}
