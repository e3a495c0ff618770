/* Data movement. */
#include "lower/blocks.h"
#include "lower/internal.h"

static Value *emit_sizes(Lowering *lowering, const Dim *sizes, int count)
{
    return emit_vector(lowering, DTYPE_SHAPE, sizes, (size_t)count);
}

bool lowering_require_axis(Lowering *lowering, const Value *input, int axis)
{
    if (axis < 0 || axis >= shape_of(input)->rank)
        lowering_fail(lowering, STATUS_BAD_INPUT, "a tensor of shape %s has no axis %d",
                      shape_text(shape_of(input)).text, axis);
    return !lowering_failed(lowering);
}

void append_axes(Lowering *lowering, Shape *shape, const Shape *from, int begin, int end)
{
    if (shape->rank + end - begin > MAX_RANK)
        lowering_fail(lowering, STATUS_LIMIT, "the result has more than %d axes", MAX_RANK);
    for (int i = begin; i < end && shape->rank < MAX_RANK; i++)
        shape->dims[shape->rank++] = from->dims[i];
}

Value *emit_reshape(Lowering *lowering, Value *input, const Shape *shape)
{
    if (shape_size(shape) != shape_size(shape_of(input)))
        return lowering_fail(lowering, STATUS_BAD_INPUT, "cannot reshape %s to %s",
                             shape_text(shape_of(input)).text, shape_text(shape).text);
    if (shape_equal(shape, shape_of(input)))
        return input;
    return emit(lowering, OP_RESHAPE,
                OPERANDS(input, emit_sizes(lowering, shape->dims, shape->rank)), type_of(input),
                NULL);
}

Value *emit_transpose(Lowering *lowering, Value *input, const int32_t *perms)
{
    const int rank = shape_of(input)->rank;
    bool moves = false;
    for (int i = 0; i < rank; i++)
        moves |= perms[i] != i;
    if (!moves)
        return input;
    return emit(lowering, OP_TRANSPOSE, OPERANDS(input), type_of(input),
                &(Attributes){.perms = {perms, (size_t)rank}});
}

Value *emit_move_axis(Lowering *lowering, Value *input, int from, int to)
{
    if (!lowering_require_axis(lowering, input, from) ||
        !lowering_require_axis(lowering, input, to))
        return &lowering->placeholder;
    int32_t perms[MAX_RANK] = {0};
    for (int i = 0, next = 0; i < shape_of(input)->rank; i++) {
        next += next == from;
        perms[i] = i == to ? from : next++;
    }
    return emit_transpose(lowering, input, perms);
}

Value *emit_channels_last(Lowering *lowering, Value *input)
{
    return emit_move_axis(lowering, input, 1, shape_of(input)->rank - 1);
}

Value *emit_channels_first(Lowering *lowering, Value *input)
{
    return emit_move_axis(lowering, input, shape_of(input)->rank - 1, 1);
}

Value *emit_slice(Lowering *lowering, Value *input, const Dim *start, const Dim *size)
{
    const Shape *shape = shape_of(input);
    bool is_whole = true;
    for (int i = 0; i < shape->rank; i++) {
        if (start[i] < 0 || size[i] < 0 || size[i] > shape->dims[i] - start[i])
            return lowering_fail(lowering, STATUS_BAD_INPUT,
                                 "cannot take %ld elements from position %ld of axis %d of %s",
                                 size[i], start[i], i, shape_text(shape).text);
        if (size[i] == 0)
            return lowering_fail(lowering, STATUS_UNSUPPORTED,
                                 "the slice takes nothing of axis %d of %s, and TOSA has no empty "
                                 "tensors",
                                 i, shape_text(shape).text);
        is_whole &= size[i] == shape->dims[i];
    }
    if (is_whole)
        return input;
    Value *starts = emit_sizes(lowering, start, shape->rank);
    Value *sizes = emit_sizes(lowering, size, shape->rank);
    return emit(lowering, OP_SLICE, OPERANDS(input, starts, sizes), type_of(input), NULL);
}

Value *emit_slice_axis(Lowering *lowering, Value *input, int axis, Dim start, Dim size)
{
    if (!lowering_require_axis(lowering, input, axis))
        return &lowering->placeholder;
    Dim starts[MAX_RANK] = {0};
    Shape sizes = *shape_of(input);
    starts[axis] = start;
    sizes.dims[axis] = size;
    return emit_slice(lowering, input, starts, sizes.dims);
}

Value *emit_pad(Lowering *lowering, Value *input, const Dim *before, const Dim *after, double fill)
{
    const int rank = shape_of(input)->rank;
    Dim padding[MAX_RANK][2];
    bool pads = false;
    for (int i = 0; i < rank; i++) {
        padding[i][0] = before[i];
        padding[i][1] = after[i];
        pads |= before[i] != 0 || after[i] != 0;
    }
    if (!pads)
        return input;
    Value *sizes = emit_sizes(lowering, (const Dim *)padding, 2 * rank);
    Value *filler = emit_scalar(lowering, type_of(input), fill);
    return emit(lowering, OP_PAD, OPERANDS(input, sizes, filler), type_of(input), NULL);
}

Value *emit_reverse(Lowering *lowering, Value *input, int axis)
{
    if (!lowering_require_axis(lowering, input, axis) || shape_of(input)->dims[axis] == 1)
        return input;
    return emit(lowering, OP_REVERSE, OPERANDS(input), type_of(input), &(Attributes){.axis = axis});
}

Value *emit_tile(Lowering *lowering, Value *input, const Dim *multiples)
{
    const int rank = shape_of(input)->rank;
    bool repeats = false;
    for (int i = 0; i < rank; i++)
        repeats |= multiples[i] != 1;
    if (!repeats)
        return input;
    return emit(lowering, OP_TILE, OPERANDS(input, emit_sizes(lowering, multiples, rank)),
                type_of(input), NULL);
}

static Value *border_side(Lowering *lowering, Value *input, int axis, Dim width, bool is_after,
                          Border border)
{
    Shape shape = *shape_of(input);
    const Dim last = shape.dims[axis] - 1;
    if (border == BORDER_REFLECT)
        return emit_reverse(
            lowering, emit_slice_axis(lowering, input, axis, is_after ? last - width : 1, width),
            axis);
    shape.dims[axis] = width;
    return emit_broadcast_to(
        lowering, emit_slice_axis(lowering, input, axis, is_after ? last : 0, 1), &shape);
}

Value *emit_border(Lowering *lowering, Value *input, const Dim *before, const Dim *after,
                   Border border)
{
    const Shape shape = *shape_of(input);
    for (int axis = 0; axis < shape.rank && !lowering_failed(lowering); axis++) {
        const Dim most = border == BORDER_REFLECT ? shape.dims[axis] - 1 : INT32_MAX;
        if (before[axis] < 0 || after[axis] < 0 || before[axis] > most || after[axis] > most)
            return lowering_fail(lowering, STATUS_BAD_INPUT,
                                 "axis %d of %s is padded by %ld and %ld; each must be 0 to %ld",
                                 axis, shape_text(&shape).text, before[axis], after[axis], most);
        Value *parts[3];
        size_t count = 0;
        if (before[axis] > 0)
            parts[count++] = border_side(lowering, input, axis, before[axis], false, border);
        parts[count++] = input;
        if (after[axis] > 0)
            parts[count++] = border_side(lowering, input, axis, after[axis], true, border);
        input = emit_concat(lowering, (Operands){parts, count}, axis);
    }
    return input;
}

static Value *join(Lowering *lowering, Operands inputs, int axis)
{
    if (inputs.count == 1)
        return inputs.items[0];
    return emit(lowering, OP_CONCAT, inputs, type_of(inputs.items[0]), &(Attributes){.axis = axis});
}

Value *emit_concat(Lowering *lowering, Operands inputs, int axis)
{
    if (inputs.count == 0)
        return lowering_fail(lowering, STATUS_BAD_INPUT, "there is nothing to concatenate");
    if (!lowering_require_axis(lowering, inputs.items[0], axis))
        return &lowering->placeholder;
    const size_t most = (size_t)level_limits(LEVEL_8K, TOSA_1_0).max_tensor_list_size;
    while (inputs.count > most) {
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the level allows 64
        const size_t count = (inputs.count + most - 1) / most;
        Value **groups = lowering_allocate(lowering, count, sizeof(Value *));
        if (!groups)
            return &lowering->placeholder;
        for (size_t i = 0; i < count; i++) {
            const size_t size = i + 1 < count ? most : inputs.count - i * most;
            groups[i] = join(lowering, (Operands){inputs.items + i * most, size}, axis);
        }
        inputs = (Operands){groups, count};
    }
    return join(lowering, inputs, axis);
}

Value *emit_broadcast_to(Lowering *lowering, Value *input, const Shape *shape)
{
    const Shape *from = shape_of(input);
    const int added = shape->rank - from->rank;
    Shape aligned = *shape, multiples = *shape;
    bool fits = added >= 0;
    for (int i = 0; fits && i < shape->rank; i++) {
        aligned.dims[i] = i < added ? 1 : from->dims[i - added];
        multiples.dims[i] = aligned.dims[i] == 1 ? shape->dims[i] : 1;
        fits = aligned.dims[i] == 1 || aligned.dims[i] == shape->dims[i];
    }
    if (!fits)
        return lowering_fail(lowering, STATUS_BAD_INPUT, "cannot broadcast %s to %s",
                             shape_text(from).text, shape_text(shape).text);
    if (!lowering_admits(lowering, lowering_result_name(lowering, OP_TILE).text, type_of(input),
                         shape))
        return &lowering->placeholder;
    return emit_tile(lowering, emit_reshape(lowering, input, &aligned), multiples.dims);
}

Value *emit_gather_rows(Lowering *lowering, Value *values, Value *indices)
{
    const DType type = type_of(values) == DTYPE_BOOL ? DTYPE_INT8 : type_of(values);
    Value *rows =
        emit(lowering, OP_GATHER, OPERANDS(emit_cast(lowering, values, type), indices), type, NULL);
    return emit_cast(lowering, rows, type_of(values));
}

/* GATHER wants the indices again for each batch. A large TILE would keep it from folding. */
static Value *repeat_indices(Lowering *lowering, const Dim *indices, const Shape *shape,
                             bool must_fold)
{
    const Dim count = shape->dims[1];
    if (!must_fold)
        return emit_broadcast_to(lowering,
                                 emit_vector(lowering, DTYPE_INT32, indices, (size_t)count), shape);
    Value *rows = emit_constant(lowering, DTYPE_INT32, shape);
    const Dim total = lowering_failed(lowering) ? 0 : shape_size(shape);
    for (Dim i = 0; i < total; i++)
        tensor_set_int(&rows->tensor, i, indices[i % count]);
    return rows;
}

Value *emit_take(Lowering *lowering, Value *input, int axis, const Dim *indices, Dim count)
{
    if (!lowering_require_axis(lowering, input, axis))
        return &lowering->placeholder;
    Shape shape = *shape_of(input);
    const Dim size = shape.dims[axis];
    bool is_run = true;
    for (Dim i = 0; i < count; i++) {
        if (indices[i] < 0 || indices[i] >= size)
            return lowering_fail(lowering, STATUS_BAD_INPUT, "axis %d of %s has no index %ld", axis,
                                 shape_text(&shape).text, indices[i]);
        is_run &= indices[i] == indices[0] + i;
    }
    if (is_run)
        return emit_slice_axis(lowering, input, axis, count > 0 ? indices[0] : 0, count);

    /* The same elements are along another axis of what was transposed. */
    const Node *transpose = transpose_behind(with_transpose_last(lowering, input));
    if (transpose) {
        input = transpose->inputs.items[0];
        axis = transpose->attributes.perms.items[axis];
        shape = *shape_of(input);
    }
    const Dim outer = axes_size(&shape, 0, axis), inner = axes_size(&shape, axis + 1, shape.rank);
    Value *values = emit_reshape(lowering, input, &SHAPE(outer, size, inner));
    Value *rows = repeat_indices(lowering, indices, &SHAPE(outer, count), is_constant(input));
    Value *taken = emit_gather_rows(lowering, values, rows);
    shape.dims[axis] = count;
    taken = emit_reshape(lowering, taken, &shape);
    return transpose ? emit_transpose(lowering, taken, transpose->attributes.perms.items) : taken;
}

Value *emit_lookup(Lowering *lowering, Value *table, Value *indices)
{
    if (shape_of(table)->rank != 1)
        return lowering_fail(lowering, STATUS_BAD_INPUT, "a table must have rank 1, but is %s",
                             shape_text(shape_of(table)).text);
    const Node *transpose = transpose_behind(with_transpose_last(lowering, indices));
    if (transpose)
        indices = transpose->inputs.items[0];
    Value *values = emit_reshape(lowering, table, &SHAPE(1, shape_of(table)->dims[0], 1));
    Value *row = emit_reshape(lowering, indices, &SHAPE(1, shape_size(shape_of(indices))));
    Value *found = emit(lowering, OP_GATHER, OPERANDS(values, row), type_of(table), NULL);
    found = emit_reshape(lowering, found, shape_of(indices));
    return transpose ? emit_transpose(lowering, found, transpose->attributes.perms.items) : found;
}
