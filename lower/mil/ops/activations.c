/* Activations that take more than one TOSA operator, and the clamps. */
#include <math.h>

#include "lower/mil/operators.h"
#include "lower/mil/ops/coefficients.h"

void mil_relu(Call *call)
{
    call_define(call, emit_clamp(call->lowering, call_tensor(call, "x"), 0, INFINITY));
}

void mil_relu6(Call *call)
{
    call_define(call, emit_clamp(call->lowering, call_tensor(call, "x"), 0, 6));
}

static Value *leaky(Call *call)
{
    Value *x = call_float(call, "x");
    Value *slope = emit_scalar_like(call->lowering, x, call_coefficient(call, "alpha"));
    return emit_leaky_relu(call->lowering, x, slope);
}

void mil_leaky_relu(Call *call)
{
    call_define(call, leaky(call));
}

void mil_clamped_relu(Call *call)
{
    const double high = call_coefficient(call, "beta");
    call_define(call, emit_clamp(call->lowering, leaky(call), -INFINITY, high));
}

void mil_prelu(Call *call)
{
    Value *x = call_float(call, "x");
    if (!call_expect_least_rank(call, x, 2))
        return;
    Value *slopes = call_coefficients(call, "alpha", shape_of(x), CHANNEL_AXIS_BIT);
    call_define(call, emit_leaky_relu(call->lowering, x, slopes));
}

void mil_thresholded_relu(Call *call)
{
    Value *x = call_float(call, "x");
    Value *is_cut = emit_is_below(call->lowering, x, call_coefficient(call, "alpha"));
    call_define(call, emit_select_scalar(call->lowering, is_cut, 0, x));
}

void mil_elu(Call *call)
{
    Value *x = call_float(call, "x");
    call_define(call, emit_elu(call->lowering, x, call_coefficient(call, "alpha")));
}

static Value *times(Call *call, Value *x, const char *name)
{
    return emit_with_scalar(call->lowering, OP_MUL, x, call_coefficient(call, name));
}

static Value *line(Call *call)
{
    Value *product = times(call, call_float(call, "x"), "alpha");
    return emit_with_scalar(call->lowering, OP_ADD, product, call_coefficient(call, "beta"));
}

void mil_linear_activation(Call *call)
{
    call_define(call, line(call));
}

void mil_sigmoid_hard(Call *call)
{
    call_define(call, emit_clamp(call->lowering, line(call), 0, 1));
}

void mil_scaled_tanh(Call *call)
{
    Value *curve = emit_unary(call->lowering, OP_TANH, times(call, call_float(call, "x"), "beta"));
    call_define(call, times(call, curve, "alpha"));
}

/* x * sigmoid(gate) */
static Value *gated(Lowering *lowering, Value *x, Value *gate)
{
    return emit_binary(lowering, OP_MUL, x, emit_unary(lowering, OP_SIGMOID, gate));
}

void mil_silu(Call *call)
{
    Value *x = call_float(call, "x");
    call_define(call, gated(call->lowering, x, x));
}

static Value *exact_gelu(Lowering *lowering, Value *x)
{
    Value *curve = emit_unary(lowering, OP_ERF, emit_with_scalar(lowering, OP_MUL, x, M_SQRT1_2));
    Value *share =
        emit_with_scalar(lowering, OP_MUL, emit_with_scalar(lowering, OP_ADD, curve, 1), 0.5);
    return emit_binary(lowering, OP_MUL, x, share);
}

/* (1 + tanh(a)) / 2 is sigmoid(2a), which does not cancel where a is negative. */
static Value *tanh_gelu(Lowering *lowering, Value *x)
{
    const double slope = M_2_SQRTPI * M_SQRT2;
    Value *square = emit_binary(lowering, OP_MUL, x, x);
    Value *factor = emit_with_scalar(lowering, OP_MUL, square, 0.044715 * slope);
    factor = emit_with_scalar(lowering, OP_ADD, factor, slope);
    return gated(lowering, x, emit_binary(lowering, OP_MUL, x, factor));
}

static Value *sigmoid_gelu(Lowering *lowering, Value *x)
{
    return gated(lowering, x, emit_with_scalar(lowering, OP_MUL, x, 1.702));
}

void mil_gelu(Call *call)
{
    static const char *const MODES[] = {"EXACT", "TANH_APPROXIMATION", "SIGMOID_APPROXIMATION",
                                        NULL};
    static Value *(*const CURVES[])(Lowering *, Value *) = {exact_gelu, tanh_gelu, sigmoid_gelu};
    const int mode = call_choice(call, "mode", MODES, 0);
    call_define(call, CURVES[mode](call->lowering, call_float(call, "x")));
}

/* log(1 + u) for u from 0 to 1. What the sum loses of a small u is added back. */
static Value *log_of_one_plus(Lowering *lowering, Value *u)
{
    Value *sum = emit_with_scalar(lowering, OP_ADD, u, 1);
    Value *lost = emit_binary(lowering, OP_SUB, u, emit_with_scalar(lowering, OP_SUB, sum, 1));
    lost = emit_binary(lowering, OP_MUL, lost, emit_unary(lowering, OP_RECIPROCAL, sum));
    return emit_binary(lowering, OP_ADD, emit_unary(lowering, OP_LOG, sum), lost);
}

/* max(x, 0) + log(1 + exp(-|x|)), which cannot overflow. */
void mil_softplus(Call *call)
{
    Lowering *lowering = call->lowering;
    Value *x = call_float(call, "x");
    Value *falling = emit_unary(lowering, OP_NEGATE, emit_unary(lowering, OP_ABS, x));
    Value *bend = log_of_one_plus(lowering, emit_unary(lowering, OP_EXP, falling));
    call_define(call, emit_binary(lowering, OP_ADD, emit_clamp(lowering, x, 0, INFINITY), bend));
}

void mil_softsign(Call *call)
{
    Lowering *lowering = call->lowering;
    Value *x = call_float(call, "x");
    Value *divisor = emit_with_scalar(lowering, OP_ADD, emit_unary(lowering, OP_ABS, x), 1);
    call_define(call, emit_divide(lowering, x, divisor));
}

void mil_softmax(Call *call)
{
    Value *x = call_float(call, "x");
    call_define(call,
                emit_softmax(call->lowering, x, call_axis(call, "axis", -1, shape_of(x)->rank)));
}
