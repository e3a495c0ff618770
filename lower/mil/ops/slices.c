/* Reading and replacing slices, whose bounds work as Python's do. */
#include "lower/mil/operators.h"

/* Along axis i: first[i], first[i] + stride[i], ..., counts.dims[i] in all. */
typedef struct {
    Dim first[MAX_RANK], stride[MAX_RANK];
    Shape counts;
    Shape squeezed; /* the counts, without the axes that a single index removes */
} Slice;

static Shape per_axis_or(Call *call, const char *name, int rank, Dim otherwise)
{
    if (call_has(call, name))
        return call_per_axis(call, name, rank);
    Shape all = {.rank = rank};
    for (int i = 0; i < rank; i++)
        all.dims[i] = otherwise;
    return all;
}

/* Going backwards, the places are -1 to size - 1. */
static Dim clip_bound(Dim bound, Dim size, bool is_backwards)
{
    const Dim low = is_backwards ? -1 : 0, place = bound < 0 ? bound + size : bound;
    return place < low ? low : place > size + low ? size + low : place;
}

static Slice read_slice(Call *call, const Shape *shape)
{
    const int rank = shape->rank;
    const Shape begin = call_per_axis(call, "begin", rank), end = call_per_axis(call, "end", rank);
    const Shape strides = per_axis_or(call, "stride", rank, 1);
    const Shape begin_mask = per_axis_or(call, "begin_mask", rank, 0);
    const Shape end_mask = per_axis_or(call, "end_mask", rank, 0);
    const Shape squeeze_mask = per_axis_or(call, "squeeze_mask", rank, 0);
    Slice slice = {.counts.rank = rank};
    for (int i = 0; i < rank && !call_failed(call); i++) {
        const Dim size = shape->dims[i], stride = strides.dims[i];
        if (squeeze_mask.dims[i]) {
            const Dim index = begin_mask.dims[i] ? 0 : begin.dims[i];
            if (index < -size || index >= size)
                REFUSE(call, "axis %d of %s has no index %ld", i, shape_text(shape).text, index);
            slice.first[i] = index < 0 ? index + size : index;
            slice.stride[i] = slice.counts.dims[i] = 1;
        } else if (stride == 0) {
            REFUSE(call, "the stride of axis %d is 0", i);
        } else {
            const Dim sign = stride < 0 ? -1 : 1, far = sign * (size + 1);
            const Dim first = clip_bound(begin_mask.dims[i] ? -far : begin.dims[i], size, sign < 0);
            const Dim stop = clip_bound(end_mask.dims[i] ? far : end.dims[i], size, sign < 0);
            const Dim count = (stop - first) * sign > 0 ? (stop - first - sign) / stride + 1 : 0;
            slice.first[i] = first;
            slice.stride[i] = count > 1 ? stride : 1;
            slice.squeezed.dims[slice.squeezed.rank++] = slice.counts.dims[i] = count;
        }
    }
    return slice;
}

static Value *slice_one_axis(Lowering *lowering, Value *input, const Slice *slice, int axis)
{
    const Dim first = slice->first[axis], stride = slice->stride[axis];
    const Dim count = slice->counts.dims[axis];
    if (stride == 1)
        return emit_slice_axis(lowering, input, axis, first, count);
    if (stride == -1)
        return emit_reverse(lowering,
                            emit_slice_axis(lowering, input, axis, first - count + 1, count), axis);
    Dim *indices = lowering_allocate(lowering, (size_t)count, sizeof(Dim));
    if (!indices)
        return &lowering->placeholder;
    for (Dim i = 0; i < count; i++)
        indices[i] = first + i * stride;
    return emit_take(lowering, input, axis, indices, count);
}

void mil_slice_by_index(Call *call)
{
    Lowering *lowering = call->lowering;
    Shape sizes = call_term(call, "x").shape;
    const Slice slice = read_slice(call, &sizes);
    if (call_ends_empty(call, 0, &slice.squeezed))
        return;
    /* One SLICE serves every axis of stride 1. */
    Dim starts[MAX_RANK] = {0};
    for (int axis = 0; axis < sizes.rank; axis++) {
        if (slice.stride[axis] == 1) {
            starts[axis] = slice.first[axis];
            sizes.dims[axis] = slice.counts.dims[axis];
        }
    }
    Value *result = emit_slice(lowering, call_tensor(call, "x"), starts, sizes.dims);
    for (int axis = 0; axis < sizes.rank; axis++)
        if (slice.stride[axis] != 1)
            result = slice_one_axis(lowering, result, &slice, axis);
    call_define(call, emit_reshape(lowering, result, &slice.squeezed));
}

/* `whole`, with `part` where the slice lies along `axis`. */
static Value *replace_along(Lowering *lowering, Value *whole, Value *part, const Slice *slice,
                            int axis)
{
    const Dim size = shape_of(whole)->dims[axis], count = slice->counts.dims[axis];
    const Dim first = slice->first[axis], end = first + count;
    if (slice->stride[axis] == 1) {
        Value *pieces[3];
        size_t used = 0;
        if (first > 0)
            pieces[used++] = emit_slice_axis(lowering, whole, axis, 0, first);
        pieces[used++] = part;
        if (end < size)
            pieces[used++] = emit_slice_axis(lowering, whole, axis, end, size - end);
        return emit_concat(lowering, (Operands){pieces, used}, axis);
    }
    Dim *sources = lowering_allocate(lowering, (size_t)size, sizeof(Dim));
    if (!sources)
        return &lowering->placeholder;
    for (Dim i = 0; i < size; i++)
        sources[i] = i;
    for (Dim i = 0; i < count; i++)
        sources[first + i * slice->stride[axis]] = size + i;
    return emit_take(lowering, emit_concat(lowering, OPERANDS(whole, part), axis), axis, sources,
                     size);
}

void mil_slice_update(Call *call)
{
    Lowering *lowering = call->lowering;
    const Term x = call_term(call, "x"), update = call_term(call, "update");
    const Slice slice = read_slice(call, &x.shape);
    if (update.dtype != x.dtype || !shape_equal(&update.shape, &slice.squeezed))
        REFUSE(call, "'update' is %s %s, but the slice is %s %s", MIL_DTYPES[update.dtype].name,
               shape_text(&update.shape).text, MIL_DTYPES[x.dtype].name,
               shape_text(&slice.squeezed).text);
    if (call_ends_empty(call, 0, &x.shape))
        return;
    /* Narrow down to the slice an axis at a time, and build back out around the update. */
    Value *narrowed[MAX_RANK] = {call_tensor(call, "x")};
    if (!update.value) {
        call_define(call, narrowed[0]);
        return;
    }
    for (int axis = 1; axis < x.shape.rank; axis++)
        narrowed[axis] = slice_one_axis(lowering, narrowed[axis - 1], &slice, axis - 1);
    Value *result = emit_reshape(lowering, update.value, &slice.counts);
    for (int axis = x.shape.rank - 1; axis >= 0 && !call_failed(call); axis--)
        result = replace_along(lowering, narrowed[axis], result, &slice, axis);
    call_define(call, result);
}

/* SLICE needs a constant start, so each axis is gathered. */
static void define_moving_slice(Call *call, const Shape *from, const Shape *sizes)
{
    Lowering *lowering = call->lowering;
    Value *begin = call_widened(call, "begin");
    if (!shape_equal(shape_of(begin), &SHAPE(from->rank)))
        REFUSE(call, "'begin' is %s, but the tensor has %d axes", shape_text(shape_of(begin)).text,
               from->rank);
    for (int axis = 0; axis < sizes->rank; axis++)
        if (sizes->dims[axis] < 0 || sizes->dims[axis] > from->dims[axis])
            REFUSE(call, "'size' has %ld for axis %d of %s, and 'begin' is not constant",
                   sizes->dims[axis], axis, shape_text(from).text);
    if (call_ends_empty(call, 0, sizes))
        return;
    Value *from_end =
        emit_binary(lowering, OP_ADD, begin,
                    emit_vector(lowering, DTYPE_INT32, from->dims, (size_t)from->rank));
    begin = emit_select(lowering, emit_with_scalar(lowering, OP_GREATER_EQUAL, begin, 0), begin,
                        from_end);
    Value *result = call_tensor(call, "x");
    for (int axis = 0; axis < from->rank; axis++) {
        Value *indices = emit_binary(lowering, OP_ADD, emit_slice_axis(lowering, begin, 0, axis, 1),
                                     emit_steps(lowering, sizes->dims[axis], 1));
        result = emit_gather(lowering, result, axis, indices, 0);
    }
    call_define(call, result);
}

void mil_slice_by_size(Call *call)
{
    const Shape from = call_term(call, "x").shape;
    Shape sizes = call_per_axis(call, "size", from.rank);
    const Value *begin = call_term(call, "begin").value;
    if (begin && !is_constant(begin)) {
        define_moving_slice(call, &from, &sizes);
        return;
    }
    Shape starts = call_per_axis(call, "begin", from.rank);
    for (int i = 0; i < from.rank && !call_failed(call); i++) {
        const Dim start = starts.dims[i] + (starts.dims[i] < 0 ? from.dims[i] : 0);
        const Dim size = sizes.dims[i] == -1 ? from.dims[i] - start : sizes.dims[i];
        if (start < 0 || size < 0 || start + size > from.dims[i])
            REFUSE(call, "cannot take %ld elements from position %ld of axis %d of %s",
                   sizes.dims[i], starts.dims[i], i, shape_text(&from).text);
        starts.dims[i] = start;
        sizes.dims[i] = size;
    }
    if (!call_ends_empty(call, 0, &sizes))
        call_define(call,
                    emit_slice(call->lowering, call_tensor(call, "x"), starts.dims, sizes.dims));
}

/* Cuts (before, after) off each of the last two axes. */
void mil_crop(Call *call)
{
    static const char *const NAMES[] = {"crop_height", "crop_width"};
    Shape sizes = call_term(call, "x").shape;
    Dim starts[MAX_RANK] = {0};
    if (sizes.rank < 3)
        REFUSE(call, "'x' is %s, and must have at least 3 axes", shape_text(&sizes).text);
    for (int i = 0; i < 2 && !call_failed(call); i++) {
        const int axis = sizes.rank - 2 + i;
        const Shape cuts = call_sizes(call, NAMES[i]);
        if (cuts.rank != 2 || cuts.dims[0] < 0 || cuts.dims[1] < 0 ||
            cuts.dims[0] + cuts.dims[1] > sizes.dims[axis])
            REFUSE(call, "'%s' must be two counts whose sum is at most %ld", NAMES[i],
                   sizes.dims[axis]);
        starts[axis] = cuts.dims[0];
        sizes.dims[axis] -= cuts.dims[0] + cuts.dims[1];
    }
    if (!call_ends_empty(call, 0, &sizes))
        call_define(call, emit_slice(call->lowering, call_tensor(call, "x"), starts, sizes.dims));
}
