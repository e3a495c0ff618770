/* Operators that change a shape alone, and those that make a tensor from sizes. */
#include <math.h>

#include "lower/mil/operators.h"
#include "tosa/number.h"

enum { MAX_RANGE_STEPS = 1 << 26 }; /* a range is filled before its shape is checked */

static void define_reshaped(Call *call, const Term *x, const Shape *shape)
{
    if (shape_size(shape) != shape_size(&x->shape))
        REFUSE(call, "cannot reshape %s to %s", shape_text(&x->shape).text, shape_text(shape).text);
    if (!call_ends_empty(call, 0, shape))
        call_define(call, emit_reshape(call->lowering, call_tensor(call, "x"), shape));
}

/* A 0 keeps a size. From ios17 the ranks may differ, and the last axes are paired. */
static void keep_sizes(Call *call, const Shape *from, Shape *shape)
{
    for (int i = 0; i < shape->rank; i++) {
        if (shape->dims[i] != 0)
            continue;
        if (call->opset < 17 && shape->rank != from->rank)
            REFUSE(call, "before ios17, a 0 in 'shape' needs as many sizes as %s has",
                   shape_text(from).text);
        const int paired = i + from->rank - shape->rank;
        shape->dims[i] = paired < 0 ? 1 : from->dims[paired];
    }
}

void mil_reshape(Call *call)
{
    const Term x = call_term(call, "x");
    Shape shape = call_sizes(call, "shape");
    keep_sizes(call, &x.shape, &shape);
    int open = -1;
    for (int i = 0; i < shape.rank; i++) {
        if (shape.dims[i] < -1 || (shape.dims[i] == -1 && open >= 0))
            REFUSE(call, "size %d of 'shape' is %ld, but the only negative size may be one -1", i,
                   shape.dims[i]);
        open = shape.dims[i] == -1 ? i : open;
    }
    if (open >= 0) {
        shape.dims[open] = 1;
        const Dim others = shape_size(&shape), total = shape_size(&x.shape);
        if (others > 0 && total % others == 0)
            shape.dims[open] = total / others;
        else
            shape.dims[open] = DIM_OPEN;
    }
    define_reshaped(call, &x, &shape);
}

/* A bound of a slice of `rank` axes, as in Python. */
static int axis_bound(Call *call, const Term *bound, int rank)
{
    if (!bound->value || !is_constant(bound->value) || dtype_is_float(type_of(bound->value)) ||
        bound->shape.rank != 0) {
        REFUSE(call, "'begins', 'ends' and 'end_masks' must hold constant integer scalars");
        return 0;
    }
    const int64_t given = tensor_int(&bound->value->tensor, 0);
    const int64_t axis = given < 0 ? given + rank : given;
    return axis < 0 ? 0 : axis > rank ? rank : (int)axis;
}

void mil_reshape_like(Call *call)
{
    const Term x = call_term(call, "x");
    const Terms models = call_terms(call, "ref_tensors"), begins = call_terms(call, "begins");
    const Terms ends = call_terms(call, "ends"), masks = call_terms(call, "end_masks");
    if (begins.count != models.count || ends.count != models.count || masks.count != models.count)
        REFUSE(call, "'begins', 'ends' and 'end_masks' must each have %zu items, as 'ref_tensors'",
               models.count);
    Shape shape = {0};
    for (size_t i = 0; i < models.count && !call_failed(call); i++) {
        const Shape *model = &models.items[i].shape;
        const bool is_masked = axis_bound(call, &masks.items[i], 1);
        append_axes(call->lowering, &shape, model, axis_bound(call, &begins.items[i], model->rank),
                    is_masked ? model->rank : axis_bound(call, &ends.items[i], model->rank));
    }
    define_reshaped(call, &x, &shape);
}

void mil_expand_dims(Call *call)
{
    const Term x = call_term(call, "x");
    const Shape axes = call_sizes(call, "axes");
    Shape shape = x.shape;
    append_axes(call->lowering, &shape, &axes, 0, axes.rank);
    const uint32_t added = call_axes(call, "axes", shape.rank);
    for (int i = 0, next = 0; i < shape.rank; i++)
        shape.dims[i] = added >> i & 1 ? 1 : x.shape.dims[next++];
    define_reshaped(call, &x, &shape);
}

/* An axis whose size is not 1 stays, even if it is named. */
void mil_squeeze(Call *call)
{
    const Term x = call_term(call, "x");
    const uint32_t axes = call_axes(call, "axes", x.shape.rank);
    Shape shape = {0};
    for (int i = 0; i < x.shape.rank; i++)
        if (!(axes >> i & 1) || x.shape.dims[i] != 1)
            shape.dims[shape.rank++] = x.shape.dims[i];
    define_reshaped(call, &x, &shape);
}

void mil_flatten2d(Call *call)
{
    const Term x = call_term(call, "x");
    const int rank = x.shape.rank;
    const int axis = call_int(call, "axis", 1) == rank ? rank : call_axis(call, "axis", 1, rank);
    define_reshaped(call, &x,
                    &SHAPE(axes_size(&x.shape, 0, axis), axes_size(&x.shape, axis, rank)));
}

void mil_shape(Call *call)
{
    const Shape shape = call_term(call, "x").shape;
    if (!call_ends_empty(call, 0, &SHAPE(shape.rank)))
        call_define(call, emit_vector(call->lowering, DTYPE_INT32, shape.dims, (size_t)shape.rank));
}

void mil_range_1d(Call *call)
{
    const DType type = type_of(call_tensor(call, "start"));
    if (type_of(call_tensor(call, "end")) != type || type_of(call_tensor(call, "step")) != type)
        REFUSE(call, "'start', 'end' and 'step' must have one type");
    const double start = call_real(call, "start", 0), end = call_real(call, "end", 0);
    const double step = call_real(call, "step", 1);
    /* The program's declared size was worked out in the operands' own type. */
    const double steps = dtype_is_float(type)
                             ? float_round(type, float_round(type, end - start) / step)
                             : (end - start) / step;
    if (!isfinite(steps) || steps > MAX_RANGE_STEPS) {
        REFUSE(call, "there are too many steps of %g from %g to %g; the limit is %d", step, start,
               end, MAX_RANGE_STEPS);
        return;
    }
    const Dim count = steps > 0 ? (Dim)ceil(steps) : 0;
    if (call_ends_empty(call, 0, &SHAPE(count)))
        return;
    Value *range = emit_constant(call->lowering, type, &SHAPE(count));
    for (Dim i = 0; i < count && !call_failed(call); i++)
        tensor_set_real(&range->tensor, i, start + (double)i * step);
    call_define(call, range);
}

static void define_filled(Call *call, const Shape *shape)
{
    Lowering *lowering = call->lowering;
    Value *value =
        call_has(call, "value") ? call_tensor(call, "value") : emit_scalar(lowering, DTYPE_FP32, 0);
    value = emit_reshape(lowering, value, &(Shape){0});
    if (!call_ends_empty(call, 0, shape))
        call_define(call, emit_broadcast_to(lowering, value, shape));
}

void mil_fill(Call *call)
{
    const Shape shape = call_sizes(call, "shape");
    define_filled(call, &shape);
}

void mil_fill_like(Call *call)
{
    const Term model = call_term(call, "ref_tensor");
    define_filled(call, &model.shape);
}
