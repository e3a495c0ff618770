#include "tosa/convert/rewrites.h"

enum { INPUT, WEIGHT, BIAS, INPUT_ZP, WEIGHT_ZP };

/* Building blocks. After a failure their operands are NULL, and they do nothing. */

static bool has_failed(const Converter *converter)
{
    return converter->builder.failed;
}

static Value *temporary(Converter *converter, const Value *named_after, DType type)
{
    return has_failed(converter) ? NULL
                                 : build_value(&converter->builder, named_after->name, type,
                                               &(Shape){.rank = RANK_OPEN});
}

static Value *apply(Converter *converter, Op op, Operands inputs, Value *output)
{
    build_node(&converter->builder, op, inputs, OPERANDS(output), NULL);
    return output;
}

static Value *cast(Converter *converter, Value *input, DType type)
{
    return apply(converter, OP_CAST, OPERANDS(input), temporary(converter, input, type));
}

static Value *scalar_parameter(Converter *converter, const char *name, DType type, double value)
{
    return as_parameter(converter, build_scalar(&converter->builder, name, type, value));
}

static Value *shape_parameter(Converter *converter, const Shape *shape)
{
    if (shape_is_open(shape))
        refuse(converter, "it needs the sizes of %s; give the inputs' shapes",
               shape_text(shape).text);
    const size_t count = has_failed(converter) ? 0 : (size_t)shape->rank;
    return as_parameter(
        converter, build_vector(&converter->builder, "shape", DTYPE_SHAPE, shape->dims, count));
}

static void reshape_into(Converter *converter, Value *input, const Shape *shape, Value *output)
{
    apply(converter, OP_RESHAPE, OPERANDS(input, shape_parameter(converter, shape)), output);
}

/* A constant is reshaped at once, since RESHAPE does not take INT4 or INT48. */
static Value *reshape(Converter *converter, Value *input, const Shape *shape)
{
    if (has_failed(converter))
        return NULL;
    if (input->tensor.data)
        return build_borrowed_constant(&converter->builder, input->name,
                                       &(Tensor){input->tensor.type, *shape, input->tensor.data});
    Value *output = temporary(converter, input, input->tensor.type);
    reshape_into(converter, input, shape, output);
    return output;
}

/* `last` after enough ones to make up the rank. */
static Shape trailing_shape(int rank, Dim last)
{
    Shape shape = {.rank = rank};
    for (int i = 0; i < rank; i++)
        shape.dims[i] = i == rank - 1 ? last : 1;
    return shape;
}

static Value *filled(Converter *converter, const char *name, DType type, const Shape *shape,
                     double value)
{
    Value *constant = build_constant(&converter->builder, name, type, shape);
    for (Dim i = 0; constant && i < shape_size(shape); i++)
        tensor_set_real(&constant->tensor, i, value);
    return constant;
}

static const Shape *input_shape(const Call *call, size_t index)
{
    return &call->source->inputs.items[index]->tensor.shape;
}

static const Shape *output_shape(const Call *call)
{
    return &call->source->outputs.items[0]->tensor.shape;
}

static bool has_static_shapes(Converter *converter, const Call *call)
{
    bool open = shape_is_open(output_shape(call));
    for (size_t i = 0; i < call->input_count; i++)
        open |= shape_is_open(input_shape(call, i));
    if (open)
        refuse(converter, "it depends on sizes that are open; give the inputs' shapes");
    return !open;
}

/* Convolutions */

/* 1.0 narrows an FP32 sum to the input's type, so a wide result needs wide operands. */
static void widen_operands(Converter *converter, Call *call)
{
    for (size_t i = INPUT; i <= WEIGHT; i++) {
        call->in[i] = cast(converter, call->in[i], DTYPE_FP32);
        call->in[INPUT_ZP + i] = scalar_parameter(converter, "zero_point", DTYPE_FP32, 0);
    }
}

/* 1.0 narrows the sum and then adds the bias. A sum is never -0, so adding 0 first is harmless. */
static void narrow_afterwards(Converter *converter, Call *call)
{
    const Shape *shape = output_shape(call);
    const Shape bias_shape = trailing_shape(shape->rank, input_shape(call, BIAS)->dims[0]);
    Value *bias = reshape(converter, call->in[BIAS], &bias_shape), *output = call->out[0];
    call->in[BIAS] =
        filled(converter, "no_bias", DTYPE_FP32, &SHAPE(shape->dims[shape->rank - 1]), 0);
    call->out[0] = temporary(converter, output, DTYPE_FP32);
    emit_call(converter, call);
    apply(converter, OP_ADD, OPERANDS(cast(converter, call->out[0], output->tensor.type), bias),
          output);
}

/* A bias of length 1 is legal from 0.80. */
static Value *repeat_bias(Converter *converter, Value *bias, Dim channels)
{
    const Tensor *tensor = &bias->tensor;
    if (!tensor->data)
        return apply(converter, OP_TILE,
                     OPERANDS(bias, shape_parameter(converter, &SHAPE(channels))),
                     temporary(converter, bias, tensor->type));
    return filled(converter, bias->name, tensor->type, &SHAPE(channels), tensor_real(tensor, 0));
}

static void rewrite_convolution(Converter *converter, Call *call)
{
    const Signature *signature = call->source->signature;
    if (converter->to >= TOSA_1_0 && !signature_exists_in(signature, converter->to))
        widen_operands(converter, call);
    if (converter->to >= TOSA_1_0 || !has_static_shapes(converter, call)) {
        emit_call(converter, call);
        return;
    }

    const Shape *shape = output_shape(call);
    const Dim channels = shape->dims[shape->rank - 1];
    if (converter->to < TOSA_0_80)
        call->attributes.local_bound = false; /* it only tightens the accuracy required */
    if (signature->acc != signature->out) {
        narrow_afterwards(converter, call);
    } else {
        if (converter->to < TOSA_0_80 && input_shape(call, BIAS)->dims[0] != channels)
            call->in[BIAS] = repeat_bias(converter, call->in[BIAS], channels);
        emit_call(converter, call);
    }
}

static void rewrite_fully_connected(Converter *converter, Call *call)
{
    if (converter->to < TOSA_1_0 || !has_static_shapes(converter, call)) {
        rewrite_convolution(converter, call);
        return;
    }
    for (size_t i = INPUT; i <= WEIGHT; i++) {
        const Dim *dims = input_shape(call, i)->dims;
        call->in[i] = reshape(converter, call->in[i], &SHAPE(dims[0], 1, 1, dims[1]));
    }
    Value *output = call->out[0];
    call->op = OP_CONV2D;
    call->out[0] = temporary(converter, output, output->tensor.type);
    static const int32_t ZEROS[4] = {0}, ONES[2] = {1, 1};
    call->attributes = (Attributes){.pad = {ZEROS, 4},
                                    .stride = {ONES, 2},
                                    .dilation = {ONES, 2},
                                    .acc_type = call->source->signature->acc};
    rewrite_convolution(converter, call);
    if (output->tensor.type == DTYPE_INT48)
        converter->unshaped[call->source->outputs.items[0]->index] = call->out[0];
    else
        reshape_into(converter, call->out[0], output_shape(call), output);
}

/* RESCALE */

/* A RESCALE by one, which only moves a value from one zero point and signedness to another. */
static void move_zero_point(Converter *converter, Value *input, Value *input_zp, Value *output_zp,
                            Value *output, Attributes signs)
{
    signs.scale32 = true;
    signs.rounding_mode = ROUND_SINGLE;
    Value *multiplier = scalar_parameter(converter, "multiplier", DTYPE_INT32, 1 << 30);
    Value *shift = scalar_parameter(converter, "shift", DTYPE_INT8, 30);
    build_node(&converter->builder, OP_RESCALE,
               OPERANDS(input, multiplier, shift, input_zp, output_zp), OPERANDS(output), &signs);
}

/* The signed zero point that stands where the unsigned `zero_point` does. */
static double recentred(Converter *converter, const Value *zero_point)
{
    const int bits = DTYPES[zero_point->tensor.type].bits;
    const int64_t value =
        (tensor_int(&zero_point->tensor, 0) & ((1 << bits) - 1)) - (1 << (bits - 1));
    if (bits == 16 && value != 0)
        refuse(converter,
               "unsigned 16 bits with a zero point of 0 cannot pass through a signed type");
    return (double)value;
}

/* 0.80 has more pairs with an unsigned side than the other versions. Such a side passes through the
 * signed type of its width, whose range lies the same way around the recentred zero point. */
static void rescale_through_signed(Converter *converter, Call *call)
{
    Attributes *attributes = &call->attributes;
    Value *output = call->out[0], *output_zp = call->in[RESCALE_OUTPUT_ZP];
    const bool output_unsigned = attributes->output_unsigned;
    if (attributes->input_unsigned) {
        Value *input = call->in[INPUT], *input_zp = call->in[RESCALE_INPUT_ZP];
        const DType type = dtype_size(input->tensor.type) == 1 ? DTYPE_INT8 : DTYPE_INT16;
        call->in[INPUT] = temporary(converter, input, type);
        call->in[RESCALE_INPUT_ZP] =
            scalar_parameter(converter, "input_zp", type, recentred(converter, input_zp));
        move_zero_point(converter, input, input_zp, call->in[RESCALE_INPUT_ZP], call->in[INPUT],
                        (Attributes){.input_unsigned = true});
    }
    if (output_unsigned) {
        const DType type = dtype_size(output->tensor.type) == 1 ? DTYPE_INT8 : DTYPE_INT16;
        call->out[0] = temporary(converter, output, type);
        call->in[RESCALE_OUTPUT_ZP] =
            scalar_parameter(converter, "output_zp", type, recentred(converter, output_zp));
    }
    attributes->input_unsigned = attributes->output_unsigned = false;
    emit_call(converter, call);
    if (output_unsigned)
        move_zero_point(converter, call->out[0], call->in[RESCALE_OUTPUT_ZP], output_zp, output,
                        (Attributes){.output_unsigned = true});
}

static bool has_unsigned_pair(Version version, const Attributes *attributes, size_t in_size,
                              size_t out_size)
{
    const bool input_unsigned = attributes->input_unsigned,
               output_unsigned = attributes->output_unsigned;
    if (version == TOSA_0_80 || (!input_unsigned && !output_unsigned))
        return true;
    if ((input_unsigned && output_unsigned) || in_size > 2 || out_size > 2)
        return false;
    return version >= TOSA_1_0 || (input_unsigned ? in_size <= out_size : out_size <= in_size);
}

static bool type_says_unsigned(const Value *value)
{
    return dtype_is_unsigned(value->tensor.type);
}

static void rewrite_rescale(Converter *converter, Call *call)
{
    const Attributes *attributes = &call->attributes;
    Value *input = call->in[INPUT], *output = call->out[0];
    if (converter->to < TOSA_1_0 && attributes->rounding_mode == ROUND_INEXACT)
        refuse(converter, "it has no INEXACT_ROUND");
    if (converter->to < TOSA_1_0 && ((type_says_unsigned(input) && !attributes->input_unsigned) ||
                                     (type_says_unsigned(output) && !attributes->output_unsigned)))
        refuse(converter, "one tensor is used both as signed and as unsigned");
    /* Open sizes have kept validation from finding this. */
    if ((attributes->input_unsigned && dtype_size(input->tensor.type) > 2) ||
        (attributes->output_unsigned && dtype_size(output->tensor.type) > 2))
        refuse(converter, "an unsigned side has more than 16 bits");

    const bool is_unshaped = converter->unshaped[call->source->inputs.items[INPUT]->index];
    if (is_unshaped)
        call->out[0] = temporary(converter, output, output->tensor.type);
    Value *result = call->out[0];
    if (has_failed(converter) ||
        has_unsigned_pair(converter->to, attributes, dtype_size(input->tensor.type),
                          dtype_size(output->tensor.type)))
        emit_call(converter, call);
    else
        rescale_through_signed(converter, call);
    if (is_unshaped)
        reshape_into(converter, result, output_shape(call), output);
}

/* Elementwise operators */

static bool counts_are_below(const Tensor *counts, int limit)
{
    for (Dim i = 0; counts->data && i < tensor_count(counts); i++)
        if (tensor_int(counts, i) >= limit)
            return false;
    return counts->data;
}

/* Before 1.0 a narrow value may be shifted by up to 31, which afterwards takes INT32. */
static void rewrite_logical_shift(Converter *converter, Call *call)
{
    Value *output = call->out[0];
    const int bits = DTYPES[output->tensor.type].bits;
    if (converter->from >= TOSA_1_0 || converter->to < TOSA_1_0 || bits == 32 ||
        counts_are_below(&call->in[1]->tensor, bits) || !has_static_shapes(converter, call)) {
        emit_call(converter, call);
        return;
    }
    Value *value = cast(converter, call->in[0], DTYPE_INT32),
          *count = cast(converter, call->in[1], DTYPE_INT32);
    if (call->op == OP_LOGICAL_RIGHT_SHIFT) {
        const Shape ones = trailing_shape(output_shape(call)->rank, 1);
        Value *mask = filled(converter, "mask", DTYPE_INT32, &ones, (1 << bits) - 1);
        value = apply(converter, OP_BITWISE_AND, OPERANDS(value, mask),
                      temporary(converter, value, DTYPE_INT32));
    }
    value = apply(converter, call->op, OPERANDS(value, count),
                  temporary(converter, output, DTYPE_INT32));
    apply(converter, OP_CAST, OPERANDS(value), output);
}

/* 0.60 broadcasts to the output too, which afterwards takes a TILE of one input. */
static void broadcast_to_output(Converter *converter, Call *call)
{
    const Shape *shape = output_shape(call);
    const Operand *operands = OPERATORS[call->op].inputs;
    Shape multiples = *shape;
    for (size_t i = 0; i < call->input_count && operands[i].kind == OPERAND_DATA; i++)
        for (int axis = 0; axis < multiples.rank && axis < input_shape(call, i)->rank; axis++)
            if (input_shape(call, i)->dims[axis] != 1)
                multiples.dims[axis] = 1;
    if (shape_size(&multiples) > 1)
        call->in[0] =
            apply(converter, OP_TILE, OPERANDS(call->in[0], shape_parameter(converter, &multiples)),
                  temporary(converter, call->in[0], call->in[0]->tensor.type));
}

/* Data layout */

/* Only 0.80 concatenates scalars. */
static void rewrite_concat(Converter *converter, Call *call)
{
    for (size_t i = 0; converter->to != TOSA_0_80 && i < call->input_count; i++)
        if (input_shape(call, i)->rank == 0)
            call->in[i] = reshape(converter, call->in[i], &SHAPE(1));
    emit_call(converter, call);
}

static void rewrite_fft(Converter *converter, Call *call)
{
    call->attributes.local_bound &= converter->to >= TOSA_0_80;
    emit_call(converter, call);
}

/* A size of -1 is legal up to 0.70, and in MLIR. */
static bool states_free_size(const Call *call)
{
    const Tensor *sizes = &call->source->inputs.items[1]->tensor;
    for (Dim i = 0; sizes->data && i < tensor_count(sizes); i++)
        if (tensor_int(sizes, i) < 0)
            return true;
    return false;
}

static void rewrite_reshape(Converter *converter, Call *call)
{
    if (converter->to >= TOSA_0_80 && states_free_size(call))
        call->in[1] = shape_parameter(converter, output_shape(call));
    emit_call(converter, call);
}

/* Control flow */

/* Validation does not enter a block whose arguments are open, so nothing in it can be rewritten. */
static void rewrite_control_flow(Converter *converter, Call *call)
{
    const Attributes *source = &call->source->attributes;
    const Block *callee = call->op == OP_COND_IF ? source->then_graph : source->body_graph;
    if (converter->from != converter->to && callee && !callee->is_used)
        refuse(converter, "its blocks depend on sizes that are open; give the inputs' shapes");
    emit_call(converter, call);
}

static void (*const REWRITES[OP_COUNT])(Converter *, Call *) = {
    [OP_CONV2D] = rewrite_convolution,
    [OP_CONV3D] = rewrite_convolution,
    [OP_DEPTHWISE_CONV2D] = rewrite_convolution,
    [OP_TRANSPOSE_CONV2D] = rewrite_convolution,
    [OP_FULLY_CONNECTED] = rewrite_fully_connected,
    [OP_FFT2D] = rewrite_fft,
    [OP_RFFT2D] = rewrite_fft,
    [OP_RESCALE] = rewrite_rescale,
    [OP_LOGICAL_LEFT_SHIFT] = rewrite_logical_shift,
    [OP_LOGICAL_RIGHT_SHIFT] = rewrite_logical_shift,
    [OP_CONCAT] = rewrite_concat,
    [OP_RESHAPE] = rewrite_reshape,
    [OP_COND_IF] = rewrite_control_flow,
    [OP_WHILE_LOOP] = rewrite_control_flow,
};

void rewrite_call(Converter *converter, Call *call)
{
    const Signature *signature = call->source->signature;
    if (converter->to != TOSA_0_80 && converter->from == TOSA_0_80 && signature->out == DTYPE_SHAPE)
        refuse(converter, "only 0.80 has tensors of SHAPE");
    if (converter->to < TOSA_1_0 && call->attributes.nan_mode == NAN_IGNORE) {
        if (dtype_is_float(signature->in))
            refuse(converter, "it has no nan_mode IGNORE");
        call->attributes.nan_mode = NAN_PROPAGATE;
    }
    if (converter->from == TOSA_0_60 && converter->to != TOSA_0_60 && op_broadcasts(call->op))
        broadcast_to_output(converter, call);

    if (REWRITES[call->op] && !has_failed(converter))
        REWRITES[call->op](converter, call);
    else
        emit_call(converter, call);
}
