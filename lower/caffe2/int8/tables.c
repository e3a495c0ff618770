/* The operators whose every result depends on one code. They are exact in the integer mode too. */
#include <math.h>

#include "base/elementary.h"
#include "lower/caffe2/int8/requantize.h"
#include "lower/caffe2/operators.h"
#include "lower/caffe2/ops/operands.h"

/* `results` has the whole, unsaturated code that each code becomes. */
static Value *emit_code_table(Lowering *lowering, Value *codes, const double results[CODE_COUNT])
{
    int64_t entries[CODE_COUNT];
    bool changes = false;
    for (int code = 0; code < CODE_COUNT; code++) {
        entries[code] = (int64_t)stored_code(results[code]);
        changes |= entries[code] != code - CODE_OFFSET;
    }
    if (!changes)
        return codes;
    Value *table = emit_vector(lowering, DTYPE_INT8, entries, CODE_COUNT);
    return emit(lowering, OP_TABLE, OPERANDS(codes, table), DTYPE_INT8, NULL);
}

/* (x - zero point) in the target's steps, times `slope` where that is negative. */
static Value *emit_requantized(Lowering *lowering, Blob x, float slope, Target y)
{
    double results[CODE_COUNT];
    for (int code = 0; code < CODE_COUNT; code++) {
        float steps = x.scale / y.scale * (float)(code - x.zero_point);
        results[code] = (double)nearbyintf(steps < 0 ? steps * slope : steps) + y.zero_point;
    }
    return emit_code_table(lowering, x.value, results);
}

void caffe2_int8_relu(Step *step)
{
    Blob x = int8_operand(step, 0);
    int8_define(step, x.value, int8_fixed_target(step, FUSED_RELU, x.scale, x.zero_point));
}

void caffe2_int8_leaky_relu(Step *step)
{
    Blob x = int8_operand(step, 0);
    Target y = int8_target(step, FUSED_NOTHING);
    float alpha = step_real(step, "alpha", 0.01F);
    if (int8_expect_range(step, "alpha", alpha, -126, 0) &&
        int8_expect_range(step, "input scale / Y_scale", x.scale / y.scale, -8, 8))
        int8_define(step, emit_requantized(step->lowering, x, alpha, y), y);
}

void caffe2_int8_sigmoid(Step *step)
{
    Blob x = int8_operand(step, 0);
    Target y = int8_fixed_target(step, FUSED_NOTHING, 1.0F / CODE_COUNT, 0);
    double results[CODE_COUNT];
    for (int code = 0; code < CODE_COUNT; code++) {
        /* Past 64 the result has long been saturated, and the power would leave a float's range. */
        float real = fminf(fmaxf(x.scale * (float)(code - x.zero_point), -64), 64);
        float power = (float)elementary(FUNCTION_EXP, -real, 0, (Precision){23, -126});
        results[code] = nearbyintf(CODE_COUNT / (1 + power));
    }
    int8_define(step, emit_code_table(step->lowering, x.value, results), y);
}

static int concat_axis(Step *step, int rank)
{
    bool has_order = step->engine == ENGINE_DNNLOWP || *step_string(step, "order", "");
    int channels = has_order && step_is_channels_last(step) ? 3 : 1;
    return step_axis(step, "axis", has_order ? channels : 0, rank);
}

void caffe2_int8_concat(Step *step)
{
    Lowering *lowering = step->lowering;
    Blob first = int8_operand(step, 0);
    bool requantizes = step->engine == ENGINE_DNNLOWP;
    Target y = requantizes ? int8_target(step, FUSED_NOTHING)
                           : int8_fixed_target(step, FUSED_NOTHING, first.scale, first.zero_point);
    bool adds_axis = requantizes && step_has(step, "axis") && step_int(step, "add_axis", 0);
    Shape shape = *shape_of(first.value);
    if (adds_axis && shape.rank == MAX_RANK)
        lowering_fail(lowering, STATUS_LIMIT, "add_axis gives more than %d axes", MAX_RANK);
    int axis = concat_axis(step, shape.rank + adds_axis);
    size_t count = step->op->inputs.count;
    Value **parts = (Value **)lowering_allocate(lowering, count, sizeof(Value *));
    for (size_t i = 0; i < count; i++) {
        Blob x = int8_operand(step, i);
        if (!step_expect_rank(step, i, shape.rank))
            return;
        if (!adds_axis)
            shape.dims[axis] = shape_of(x.value)->dims[axis];
        step_expect_shape(step, i, &shape);
        if (adds_axis)
            x.value = step_insert_axes(step, x.value, 1U << axis);
        parts[i] = requantizes ? emit_requantized(lowering, x, 1, y) : x.value;
    }
    int8_define(step, emit_concat(lowering, (Operands){parts, count}, axis), y);
}
