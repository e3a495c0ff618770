/* Operators that choose elements by index or by rank. */
#include "lower/mil/operators.h"

static Value *call_indices(Call *call)
{
    Value *indices = call_widened(call, "indices");
    if (type_of(indices) != DTYPE_INT32)
        REFUSE(call, "'indices' must be integers");
    return indices;
}

/* A negative index counts from the end. From ios17 its result is undefined, so that will do there
 * too, unless the program asks for it to be refused. */
static Value *from_start(Call *call, Value *indices, Dim size)
{
    Lowering *lowering = call->lowering;
    const bool may_be_negative = !call_bool(call, "validate_indices", false) &&
                                 MIL_DTYPES[call_term(call, "indices").dtype].min < 0;
    const Dim known =
        is_constant(indices) && !call_failed(call) ? shape_size(shape_of(indices)) : 0;
    for (Dim i = 0; i < known; i++) {
        const Dim index = tensor_int(&indices->tensor, i);
        if (index >= size || index < (may_be_negative ? -size : 0))
            return lowering_fail(lowering, STATUS_BAD_INPUT,
                                 "index %ld is out of range for an axis of size %ld", index, size);
    }
    if (!may_be_negative)
        return indices;
    /* Adding to the negative ones alone cannot overflow. */
    Value *shift = emit_select(lowering, emit_with_scalar(lowering, OP_GREATER_EQUAL, indices, 0),
                               emit_scalar(lowering, DTYPE_INT32, 0),
                               emit_scalar(lowering, DTYPE_INT32, (double)size));
    return emit_binary(lowering, OP_ADD, indices, emit_reshape(lowering, shift, shape_of(indices)));
}

static int call_batch_axes(Call *call, int most)
{
    const int64_t count = call_int(call, "batch_dims", 0);
    if (count < 0 || count > most)
        REFUSE(call, "'batch_dims' is %ld, and must be 0 to %d", count, most);
    return call_failed(call) ? 0 : (int)count;
}

void mil_gather(Call *call)
{
    const Shape from = call_term(call, "x").shape, by = call_term(call, "indices").shape;
    const int axis = call_axis(call, "axis", 0, from.rank);
    const int batch_axes = call_batch_axes(call, axis < by.rank ? axis : by.rank);
    Shape shape = {0};
    append_axes(call->lowering, &shape, &from, 0, axis);
    append_axes(call->lowering, &shape, &by, batch_axes, by.rank);
    append_axes(call->lowering, &shape, &from, axis + 1, from.rank);
    if (call_ends_empty(call, 0, &shape))
        return;
    Value *x = call_tensor(call, "x");
    Value *indices = from_start(call, call_indices(call), from.dims[axis]);
    call_define(call, emit_gather(call->lowering, x, axis, indices, batch_axes));
}

void mil_gather_along_axis(Call *call)
{
    const Shape from = call_term(call, "x").shape, by = call_term(call, "indices").shape;
    const int axis = call_axis(call, "axis", 0, from.rank);
    if (call_ends_empty(call, 0, &by))
        return;
    Value *x = call_tensor(call, "x");
    Value *indices = from_start(call, call_indices(call), from.dims[axis]);
    call_define(call, emit_gather_along(call->lowering, x, axis, indices));
}

/* The indexed axes become one. Each coordinate's share of the index comes from a table, so one
 * that is out of range is caught and does not land in another row. */
void mil_gather_nd(Call *call)
{
    Lowering *lowering = call->lowering;
    const Shape from = call_term(call, "x").shape, by = call_term(call, "indices").shape;
    if (by.rank == 0) {
        REFUSE(call, "'indices' must not be a scalar");
        return;
    }
    const int last = by.rank - 1, first = call_batch_axes(call, last);
    if (by.dims[last] < 1 || by.dims[last] > from.rank - first) {
        REFUSE(call, "indices %s do not suit %s with %d batch axes", shape_text(&by).text,
               shape_text(&from).text, first);
        return;
    }
    const int end = first + (int)by.dims[last];
    Shape shape = {0}, merged = {0};
    append_axes(lowering, &shape, &by, 0, last);
    append_axes(lowering, &shape, &from, end, from.rank);
    if (call_ends_empty(call, 0, &shape))
        return;
    Value *x = call_tensor(call, "x"), *indices = call_indices(call), *sum = NULL;
    for (int axis = first; axis < end; axis++) {
        Value *coordinate = emit_slice_axis(lowering, indices, last, axis - first, 1);
        Value *shares = emit_steps(lowering, from.dims[axis], axes_size(&from, axis + 1, end));
        Value *share = emit_lookup(lowering, shares, from_start(call, coordinate, from.dims[axis]));
        sum = sum ? emit_binary(lowering, OP_ADD, sum, share) : share;
    }
    append_axes(lowering, &merged, &from, 0, first);
    append_axes(lowering, &merged, &SHAPE(axes_size(&from, first, end)), 0, 1);
    append_axes(lowering, &merged, &from, end, from.rank);
    Value *found = emit_gather(lowering, emit_reshape(lowering, x, &merged), first, sum, first);
    call_define(call, emit_reshape(lowering, found, &shape));
}

static Value *scalar_or(Call *call, const char *name, double otherwise)
{
    Value *value = call_has(call, name) ? call_tensor(call, name)
                                        : emit_scalar(call->lowering, DTYPE_INT32, otherwise);
    return emit_reshape(call->lowering, value, &(Shape){0});
}

void mil_one_hot(Call *call)
{
    Lowering *lowering = call->lowering;
    const Shape by = call_term(call, "indices").shape;
    call_term(call, "one_hot_vector_size");
    const Dim size = call_int(call, "one_hot_vector_size", 0);
    const int axis = call_axis(call, "axis", -1, by.rank + 1);
    Shape shape = {0};
    append_axes(lowering, &shape, &by, 0, axis);
    append_axes(lowering, &shape, &SHAPE(size), 0, 1);
    append_axes(lowering, &shape, &by, axis, by.rank);
    if (call_ends_empty(call, 0, &shape))
        return;
    Value *indices =
        emit_reshape(lowering, call_indices(call),
                     &SHAPE(axes_size(&by, 0, axis), 1, axes_size(&by, axis, by.rank)));
    Value *places = emit_reshape(lowering, emit_steps(lowering, size, 1), &SHAPE(size, 1));
    Value *is_hot = emit_binary(lowering, OP_EQUAL, indices, places);
    Value *on = scalar_or(call, "on_value", 1), *off = scalar_or(call, "off_value", 0);
    call_define(call, emit_reshape(lowering, emit_select(lowering, is_hot, on, off), &shape));
}

void mil_band_part(Call *call)
{
    Lowering *lowering = call->lowering;
    const Shape shape = call_term(call, "x").shape;
    const int64_t lower = call_int(call, "lower", -1), upper = call_int(call, "upper", -1);
    if (shape.rank < 2)
        REFUSE(call, "'x' is %s, and must have at least 2 axes", shape_text(&shape).text);
    if (call_ends_empty(call, 0, &shape))
        return;
    const Dim height = shape.dims[shape.rank - 2], width = shape.dims[shape.rank - 1];
    Value *rows = emit_reshape(lowering, emit_steps(lowering, height, 1), &SHAPE(height, 1));
    Value *diagonals = emit_binary(lowering, OP_SUB, emit_steps(lowering, width, 1), rows);
    Value *nearest = emit_clamp(lowering, diagonals, (double)(lower < 0 ? -height : -lower),
                                (double)(upper < 0 ? width : upper));
    Value *is_inside = emit_binary(lowering, OP_EQUAL, diagonals, nearest);
    Value *x = call_tensor(call, "x");
    call_define(call, emit_select(lowering, is_inside, x, emit_scalar(lowering, type_of(x), 0)));
}

/* The result is sorted even if `sort` allows any order. */
void mil_topk(Call *call)
{
    Value *x = call_tensor(call, "x");
    const int axis = call_axis(call, "axis", -1, shape_of(x)->rank);
    const bool has_indices = call_bool(call, "return_indices", true);
    const Dim size = shape_of(x)->dims[axis], k = call_int(call, "k", 1);
    Value *indices = emit_top_indices(call->lowering, x, axis, k == -1 ? size : k,
                                      call_bool(call, "ascending", false));
    call_define(call, emit_gather_along(call->lowering, x, axis, indices));
    if (has_indices)
        call_define_indices(call, 1, indices, "output_indices_dtype", size);
}
