/* Operators that scale each element by statistics. */
#include <inttypes.h>

#include "lower/mil/operators.h"
#include "lower/mil/ops/coefficients.h"

static Value *optional_coefficients(Call *call, const char *name, const Value *x, uint32_t axes)
{
    return call_has(call, name) ? call_coefficients(call, name, shape_of(x), axes) : NULL;
}

/* `axes` are those of gamma and beta. */
static void define_normalized(Call *call, Value *x, Value *mean, Value *variance, uint32_t axes)
{
    Normalization normalization = {.mean = mean, .variance = variance};
    normalization.epsilon = call_real(call, "epsilon", 1e-5);
    normalization.scale = optional_coefficients(call, "gamma", x, axes);
    normalization.offset = optional_coefficients(call, "beta", x, axes);
    call_define(call, emit_normalization(call->lowering, x, &normalization));
}

void mil_batch_norm(Call *call)
{
    Value *x = call_float(call, "x");
    if (!call_expect_least_rank(call, x, 2))
        return;
    Value *mean = call_coefficients(call, "mean", shape_of(x), CHANNEL_AXIS_BIT);
    Value *variance = call_coefficients(call, "variance", shape_of(x), CHANNEL_AXIS_BIT);
    define_normalized(call, x, mean, variance, CHANNEL_AXIS_BIT);
}

static void define_standardized(Call *call, Value *x, uint32_t axes, uint32_t coefficient_axes)
{
    Lowering *lowering = call->lowering;
    Value *centered = emit_binary(lowering, OP_SUB, x, emit_mean(lowering, x, axes));
    Value *variance = emit_mean(lowering, emit_binary(lowering, OP_MUL, centered, centered), axes);
    define_normalized(call, centered, NULL, variance, coefficient_axes);
}

void mil_layer_norm(Call *call)
{
    Value *x = call_float(call, "x");
    const uint32_t axes = call_axes(call, "axes", shape_of(x)->rank);
    define_standardized(call, x, axes, axes);
}

static uint32_t axes_from(const Value *x, int first)
{
    return (uint32_t)((UINT64_C(1) << shape_of(x)->rank) - (UINT64_C(1) << first));
}

void mil_instance_norm(Call *call)
{
    Value *x = call_float(call, "x");
    if (call_expect_least_rank(call, x, 3))
        define_standardized(call, x, axes_from(x, 2), CHANNEL_AXIS_BIT);
}

/* Over the last three axes. */
void mil_l2_norm(Call *call)
{
    Lowering *lowering = call->lowering;
    Value *x = call_float(call, "x");
    if (!call_expect_least_rank(call, x, 3))
        return;
    Normalization normalization = {.epsilon = call_real(call, "epsilon", 1e-6)};
    normalization.variance =
        emit_reduce(lowering, OP_REDUCE_SUM, emit_binary(lowering, OP_MUL, x, x),
                    axes_from(x, shape_of(x)->rank - 3));
    call_define(call, emit_normalization(lowering, x, &normalization));
}

void mil_local_response_norm(Call *call)
{
    Lowering *lowering = call->lowering;
    Value *x = call_float(call, "x");
    call_tensor(call, "size"); /* refuses one that is missing */
    const int64_t size = call_int(call, "size", 1);
    /* MIL does not say which side of an even window is the longer. */
    if (size < 1 || size % 2 == 0)
        lowering_fail(lowering, size < 1 ? STATUS_BAD_INPUT : STATUS_UNSUPPORTED,
                      "'size' is %" PRId64 ", and must be odd and positive", size);
    if (!call_expect_least_rank(call, x, 3))
        return;
    LocalResponse response = {.axis = 1, .size = size};
    response.weight = call_real(call, "alpha", 1e-4) / (double)size;
    response.bias = call_real(call, "k", 1);
    response.beta = call_real(call, "beta", 0.75);
    call_define(call, emit_local_response(lowering, x, &response));
}
