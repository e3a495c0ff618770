/* QNNPACK's softmax, which works in uint32, from INT32 operators that never overflow. */
#include <math.h>

#include "base/elementary.h"
#include "lower/caffe2/int8/requantize.h"
#include "lower/caffe2/operators.h"

enum { MAX_POWER = (1 << 23) - 1, MAX_CLASSES = 1 << 28, ROWS = 1 << 1 };

/* A uint32 for each row: 4 * quarter + rest. */
typedef struct {
    Value *quarter, *rest;
} Total;

/* The scaled exponential of each code's distance below the greatest of its row. */
static Value *emit_powers(Lowering *lowering, Value *rows, float scale)
{
    double top = fmin(UINT32_MAX / (double)shape_of(rows)->dims[1], MAX_POWER);
    int64_t powers[CODE_COUNT];
    for (int distance = 0; distance < CODE_COUNT; distance++)
        powers[distance] = (int64_t)nearbyint(
            top * elementary(FUNCTION_EXP, -distance * (double)scale, 0, DOUBLE_PRECISION));
    Value *greatest =
        emit_cast(lowering, emit_reduce(lowering, OP_REDUCE_MAX, rows, ROWS), DTYPE_INT32);
    Value *distances =
        emit_binary(lowering, OP_SUB, greatest, emit_cast(lowering, rows, DTYPE_INT32));
    return emit_lookup(lowering, emit_vector(lowering, DTYPE_INT32, powers, CODE_COUNT), distances);
}

static Total emit_split(Lowering *lowering, Value *value)
{
    Value *quarter = emit_with_scalar(lowering, OP_LOGICAL_RIGHT_SHIFT, value, 2);
    return (Total){quarter, emit_with_scalar(lowering, OP_BITWISE_AND, value, 3)};
}

/* It wraps as QNNPACK's does, which happens when powers that were rounded up fill a row. */
static Total emit_total(Lowering *lowering, Value *powers)
{
    Total each = emit_split(lowering, powers);
    Value *quarters = emit_reduce(lowering, OP_REDUCE_SUM, each.quarter, ROWS);
    Total total = emit_split(lowering, emit_reduce(lowering, OP_REDUCE_SUM, each.rest, ROWS));
    quarters = emit_binary(lowering, OP_ADD, quarters, total.quarter);
    total.quarter = emit_with_scalar(lowering, OP_BITWISE_AND, quarters, (1 << 30) - 1);
    return total;
}

/* (dividends + total / 2) / total, for dividends up to 256 * MAX_POWER. */
static Value *emit_rounded_quotient(Lowering *lowering, Value *dividends, Total total)
{
    /* A total past INT32 gives way to a divisor that is still above every dividend. */
    Value *divisor = emit_clamp(lowering, total.quarter, -INFINITY, (1 << 29) - 1);
    divisor = emit_with_scalar(lowering, OP_MUL, divisor, 4);
    divisor = emit_clamp(lowering, emit_binary(lowering, OP_ADD, divisor, total.rest), 1, INFINITY);
    Value *quotient = emit_binary(lowering, OP_INTDIV, dividends, divisor);
    Value *remainder =
        emit_binary(lowering, OP_SUB, dividends, emit_binary(lowering, OP_MUL, quotient, divisor));

    /* (total - 1) / 2 is the greatest remainder that rounds down. */
    Value *half = emit_with_scalar(lowering, OP_SUB, total.rest, 1);
    half = emit_with_scalar(lowering, OP_ARITHMETIC_RIGHT_SHIFT, half, 1);
    half =
        emit_binary(lowering, OP_ADD, emit_with_scalar(lowering, OP_MUL, total.quarter, 2), half);
    Value *rounds_up = emit_binary(lowering, OP_GREATER, remainder, half);
    return emit_binary(lowering, OP_ADD, quotient, emit_cast(lowering, rounds_up, DTYPE_INT32));
}

void caffe2_int8_softmax(Step *step)
{
    Lowering *lowering = step->lowering;
    Blob x = int8_operand(step, 0);
    Target y = int8_fixed_target(step, FUSED_NOTHING, 1.0F / CODE_COUNT, 0);
    const Shape *shape = shape_of(x.value);
    Dim count = shape->rank > 0 ? shape->dims[0] : 0;
    Dim classes = count > 0 ? shape_size(shape) / count : 0;
    if (classes < 1 || classes > MAX_CLASSES)
        lowering_fail(lowering, STATUS_UNSUPPORTED,
                      "the input has shape %s, and only rows of 1 to 2^28 classes are supported",
                      shape_text(shape).text);
    Value *rows = emit_reshape(lowering, x.value, &SHAPE(count, classes));
    if (lowering_failed(lowering))
        return;
    Value *powers = emit_powers(lowering, rows, x.scale);
    Total total = emit_total(lowering, powers);
    Value *dividends = emit_with_scalar(lowering, OP_MUL, powers, CODE_COUNT);
    Sums shares = {emit_rounded_quotient(lowering, dividends, total), INT32_MAX};
    int8_define(step, emit_reshape(lowering, emit_rescaled_codes(lowering, shares, 1, 0), shape),
                y);
}
