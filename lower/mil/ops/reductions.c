/* Reductions and running sums. */
#include <float.h>

#include "lower/mil/operators.h"

/* Unless `keep_dims` keeps them. */
static Value *drop_axes(Call *call, Value *result, uint32_t axes)
{
    const Shape *kept = shape_of(result);
    Shape shape = {0};
    const bool keeps_axes = call_bool(call, "keep_dims", false);
    for (int axis = 0; axis < kept->rank; axis++) {
        if (keeps_axes || !(axes >> axis & 1))
            shape.dims[shape.rank++] = kept->dims[axis];
    }
    return emit_reshape(call->lowering, result, &shape);
}

/* `reduction` takes FP32 or INT32, and keeps the axes. If it gives floats for integers, they lose
 * their fractions. */
static void define_by(Call *call, Value *(*reduction)(Lowering *, Value *, uint32_t))
{
    Lowering *lowering = call->lowering;
    Value *x = call_widened(call, "x");
    const uint32_t axes = call_axes(call, "axes", shape_of(x)->rank);
    Value *result = reduction(lowering, x, axes);
    if (type_of(result) != type_of(x))
        result = emit_cast(lowering, emit_truncate(lowering, result), type_of(x));
    call_define(call, drop_axes(call, result, axes));
}

void mil_reduce(Call *call)
{
    Value *x = call_tensor(call, "x");
    if (!dtype_is_float(type_of(x)))
        x = call_widened(call, "x");
    const uint32_t axes = call_axes(call, "axes", shape_of(x)->rank);
    call_define(call,
                drop_axes(call, emit_reduce(call->lowering, (Op)call->variant, x, axes), axes));
}

/* REDUCE_PRODUCT is for floats, so integers are multiplied half by half. */
static Value *product(Lowering *lowering, Value *x, uint32_t axes)
{
    if (dtype_is_float(type_of(x)))
        return emit_reduce(lowering, OP_REDUCE_PRODUCT, x, axes);
    for (int axis = 0; axis < shape_of(x)->rank; axis++) {
        while (axes >> axis & 1 && !lowering_failed(lowering) && shape_of(x)->dims[axis] > 1) {
            const Dim size = shape_of(x)->dims[axis], half = (size + 1) / 2;
            Dim after[MAX_RANK] = {0};
            after[axis] = size % 2;
            x = emit_pad(lowering, x, (const Dim[MAX_RANK]){0}, after, 1);
            Value *first = emit_slice_axis(lowering, x, axis, 0, half);
            x = emit_binary(lowering, OP_MUL, first,
                            emit_slice_axis(lowering, x, axis, half, half));
        }
    }
    return x;
}

static Value *mean(Lowering *lowering, Value *x, uint32_t axes)
{
    if (dtype_is_float(type_of(x)))
        return emit_mean(lowering, x, axes);
    Value *sum = emit_reduce(lowering, OP_REDUCE_SUM, x, axes);
    const Dim count = tensor_count(&x->tensor) / tensor_count(&sum->tensor);
    return emit_with_scalar(lowering, OP_INTDIV, sum, (double)count);
}

static Value *l1_norm(Lowering *lowering, Value *x, uint32_t axes)
{
    return emit_reduce(lowering, OP_REDUCE_SUM, emit_unary(lowering, OP_ABS, x), axes);
}

static Value *sum_square(Lowering *lowering, Value *x, uint32_t axes)
{
    return emit_reduce(lowering, OP_REDUCE_SUM, emit_binary(lowering, OP_MUL, x, x), axes);
}

static Value *l2_norm(Lowering *lowering, Value *x, uint32_t axes)
{
    return emit_square_root(lowering,
                            sum_square(lowering, emit_cast(lowering, x, DTYPE_FP32), axes));
}

static Value *log_sum(Lowering *lowering, Value *x, uint32_t axes)
{
    Value *sum = emit_reduce(lowering, OP_REDUCE_SUM, emit_cast(lowering, x, DTYPE_FP32), axes);
    return emit_unary(lowering, OP_LOG, sum);
}

static Value *log_sum_exp(Lowering *lowering, Value *x, uint32_t axes)
{
    x = emit_cast(lowering, x, DTYPE_FP32);
    /* An infinite shift would turn an infinite element into NaN. */
    Value *shift =
        emit_clamp(lowering, emit_reduce(lowering, OP_REDUCE_MAX, x, axes), -FLT_MAX, FLT_MAX);
    Value *powers = emit_unary(lowering, OP_EXP, emit_binary(lowering, OP_SUB, x, shift));
    return emit_binary(lowering, OP_ADD, log_sum(lowering, powers, axes), shift);
}

void mil_reduce_prod(Call *call)
{
    define_by(call, product);
}

void mil_reduce_mean(Call *call)
{
    define_by(call, mean);
}

void mil_reduce_l1_norm(Call *call)
{
    define_by(call, l1_norm);
}

void mil_reduce_sum_square(Call *call)
{
    define_by(call, sum_square);
}

void mil_reduce_l2_norm(Call *call)
{
    define_by(call, l2_norm);
}

void mil_reduce_log_sum(Call *call)
{
    define_by(call, log_sum);
}

void mil_reduce_log_sum_exp(Call *call)
{
    define_by(call, log_sum_exp);
}

/* The first of equals wins, and a NaN beats every number. */
void mil_reduce_arg(Call *call)
{
    Lowering *lowering = call->lowering;
    const Op op = (Op)call->variant;
    Value *x = call_tensor(call, "x");
    const int axis = call_axis(call, "axis", -1, shape_of(x)->rank);
    if (lowering_failed(lowering))
        return;
    Shape kept = *shape_of(x);
    const Dim size = kept.dims[axis];
    kept.dims[axis] = 1;
    const uint32_t axes = UINT32_C(1) << axis;
    if (!dtype_is_float(type_of(x))) {
        /* ARGMAX takes no INT32, and FP32 would merge large neighbours. */
        Value *is_best = emit_binary(lowering, OP_EQUAL, x, emit_reduce(lowering, op, x, axes));
        x = emit_cast(lowering, is_best, DTYPE_INT8);
    } else if (op == OP_REDUCE_MIN) {
        x = emit_unary(lowering, OP_NEGATE, x);
    }
    Value *indices = emit(lowering, OP_ARGMAX, OPERANDS(x), DTYPE_INT32,
                          &(Attributes){.axis = axis, .nan_mode = NAN_PROPAGATE});
    indices = drop_axes(call, emit_reshape(lowering, indices, &kept), axes);
    call_define_indices(call, 0, indices, "output_dtype", size);
}

/* Moves the elements along `axis`, toward the end unless `backward`. Zeros come in. */
static Value *shifted(Lowering *lowering, Value *x, int axis, Dim distance, bool backward)
{
    const Dim size = shape_of(x)->dims[axis];
    Dim before[MAX_RANK] = {0}, after[MAX_RANK] = {0};
    (backward ? after : before)[axis] = distance;
    Value *padded = emit_pad(lowering, x, before, after, 0);
    return emit_slice_axis(lowering, padded, axis, after[axis], size);
}

/* Each step doubles the number of elements in a sum. */
void mil_cumsum(Call *call)
{
    Lowering *lowering = call->lowering;
    Value *sums = call_widened(call, "x");
    const int axis = call_axis(call, "axis", 0, shape_of(sums)->rank);
    const bool backward = call_bool(call, "reverse", false);
    const bool is_exclusive = call_bool(call, "exclusive", false);
    if (lowering_failed(lowering))
        return;
    const Dim size = shape_of(sums)->dims[axis];
    if (is_exclusive)
        sums = shifted(lowering, sums, axis, 1, backward);
    for (Dim distance = 1; distance < size; distance *= 2)
        sums =
            emit_binary(lowering, OP_ADD, sums, shifted(lowering, sums, axis, distance, backward));
    call_define(call, sums);
}
