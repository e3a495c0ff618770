/* quantize and dequantize, of tensors that need not be constant. */
#include <math.h>

#include "lower/mil/operators.h"
#include "lower/mil/scope.h"

/* From any zero point, each 8-bit value is fewer steps away than this. */
enum { MAX_STEPS = 256, BOUNDARY_COUNT = 2 * MAX_STEPS };

/* The least x whose FP32 quotient by the positive `scale` rounds, ties to even, above `step`. */
static float boundary_above(int step, float scale)
{
    float x = ((float)step + 0.5F) * scale;
    while (nearbyintf(x / scale) > (float)step)
        x = nextafterf(x, -INFINITY);
    while (nearbyintf(x / scale) <= (float)step)
        x = nextafterf(x, INFINITY);
    return x;
}

static Value *boundary_table(Call *call, const Tensor *scales)
{
    const Dim count = tensor_count(scales);
    Value *table = emit_constant(call->lowering, DTYPE_FP32, &SHAPE(count * BOUNDARY_COUNT));
    if (call->scope->request->never_runs)
        return table;
    for (Dim i = 0; i < count && !call_failed(call); i++) {
        const float scale = (float)tensor_real(scales, i);
        if (!(scale >= 0x1p-126F && scale <= 0x1p119F))
            return lowering_fail(call->lowering, STATUS_UNSUPPORTED,
                                 "'scale' has %g, and must be from 2^-126 to 2^119", (double)scale);
        for (int j = 0; j < BOUNDARY_COUNT; j++)
            tensor_set_real(&table->tensor, i * BOUNDARY_COUNT + j,
                            boundary_above(j - MAX_STEPS, scale));
    }
    return table;
}

/* round(x / scale), up to MAX_STEPS either way. TOSA has no division, and a product with the
 * reciprocal can fall on the wrong side of a tie. So that only finds the nearest boundary between
 * two results, and a comparison with the exact boundary decides. */
static Value *rounded_quotient(Call *call, Value *x, Value *scale)
{
    static const Attributes RANGE = {
        .min_val = -MAX_STEPS, .max_val = MAX_STEPS - 1, .nan_mode = NAN_IGNORE};
    Lowering *lowering = call->lowering;
    Value *table = boundary_table(call, &scale->tensor);
    Value *below = emit_unary(lowering, OP_FLOOR, emit_divide(lowering, x, scale));
    below = emit_cast(lowering, emit(lowering, OP_CLAMP, OPERANDS(below), DTYPE_FP32, &RANGE),
                      DTYPE_INT32);
    Value *rows = emit_steps(lowering, tensor_count(&scale->tensor), BOUNDARY_COUNT);
    rows = emit_with_scalar(lowering, OP_ADD, emit_reshape(lowering, rows, shape_of(scale)),
                            MAX_STEPS);
    Value *boundary = emit_lookup(lowering, table, emit_binary(lowering, OP_ADD, below, rows));
    Value *is_above = emit_binary(lowering, OP_GREATER_EQUAL, x, boundary);
    return emit_binary(lowering, OP_ADD, below, emit_cast(lowering, is_above, DTYPE_INT32));
}

static Value *with_zero_point(Call *call, Op op, Value *steps, MilDType dtype)
{
    if (dtype != MIL_INT8 && dtype != MIL_UINT8)
        REFUSE(call, "quantized values are int8 or uint8, not %s", MIL_DTYPES[dtype].name);
    if (!call_has(call, "zero_point"))
        return steps;
    const MilDType given = call_term(call, "zero_point").dtype;
    if (given != dtype)
        REFUSE(call, "'zero_point' is %s, but the quantized values are %s", MIL_DTYPES[given].name,
               MIL_DTYPES[dtype].name);
    Value *zero_point = call_per_channel(call, "zero_point", shape_of(steps));
    return emit_binary(call->lowering, op, steps,
                       emit_cast(call->lowering, zero_point, DTYPE_INT32));
}

void mil_quantize(Call *call)
{
    static const char *const TYPES[] = {"int8", "uint8", NULL};
    Lowering *lowering = call->lowering;
    call_term(call, "output_dtype");
    const MilDType dtype = mil_dtype_named(TYPES[call_choice(call, "output_dtype", TYPES, 0)]);
    Value *x = call_float(call, "input");
    Value *scale = emit_wide_float(lowering, call_per_channel(call, "scale", shape_of(x)));
    Value *sum = with_zero_point(call, OP_ADD, rounded_quotient(call, x, scale), dtype);
    const MilDTypeInfo *type = &MIL_DTYPES[dtype];
    Value *result = emit_clamp(lowering, sum, (double)type->min, (double)type->max);
    call_define_as(call, 0, emit_cast(lowering, result, type->held_as), dtype);
}

void mil_dequantize(Call *call)
{
    Lowering *lowering = call->lowering;
    Value *steps =
        with_zero_point(call, OP_SUB, call_widened(call, "input"), call_term(call, "input").dtype);
    Value *scale = call_per_channel(call, "scale", shape_of(steps));
    Value *product = emit_binary(lowering, OP_MUL, emit_cast(lowering, steps, DTYPE_FP32),
                                 emit_wide_float(lowering, scale));
    call_define_as(call, 0, emit_cast(lowering, product, type_of(scale)),
                   call_term(call, "scale").dtype);
}
