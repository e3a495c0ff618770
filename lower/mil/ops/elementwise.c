/* Arithmetic, comparisons and casts. One sum or product of FP16 values rounds to the same bits
 * with or without FP32 in between, so those stay narrow, as does all that never rounds. */
#include <math.h>
#include <string.h>

#include "lower/mil/operators.h"
#include "lower/mil/ops/coefficients.h"
#include "tosa/number.h"

/* A float or a bool as it is, and an integer as INT32. */
static Value *operand(Call *call, const char *name)
{
    Value *value = call_tensor(call, name);
    const DType type = type_of(value);
    return dtype_is_float(type) || type == DTYPE_BOOL ? value : call_widened(call, name);
}

typedef struct {
    Value *x, *y;
} Pair;

static Pair pair_of(Call *call, const char *first, const char *second)
{
    Pair pair = {.x = operand(call, first)};
    pair.y = operand(call, second);
    if (type_of(pair.x) != type_of(pair.y)) {
        pair.x = call_widened(call, first);
        pair.y = call_widened(call, second);
    }
    return pair;
}

void mil_binary(Call *call)
{
    const Pair pair = pair_of(call, "x", "y");
    call_define(call, emit_binary(call->lowering, (Op)call->variant, pair.x, pair.y));
}

void mil_swapped_binary(Call *call)
{
    const Pair pair = pair_of(call, "x", "y");
    call_define(call, emit_binary(call->lowering, (Op)call->variant, pair.y, pair.x));
}

void mil_not_equal(Call *call)
{
    const Pair pair = pair_of(call, "x", "y");
    Value *is_equal = emit_binary(call->lowering, OP_EQUAL, pair.x, pair.y);
    call_define(call, emit_unary(call->lowering, OP_LOGICAL_NOT, is_equal));
}

static void define_by(Call *call, Value *(*block)(Lowering *, Value *, Value *))
{
    const Pair pair = pair_of(call, "x", "y");
    call_define(call, block(call->lowering, pair.x, pair.y));
}

void mil_real_div(Call *call)
{
    define_by(call, emit_divide);
}

void mil_floor_div(Call *call)
{
    define_by(call, emit_floor_divide);
}

void mil_mod(Call *call)
{
    define_by(call, emit_modulo);
}

void mil_pow(Call *call)
{
    define_by(call, emit_power);
}

void mil_select(Call *call)
{
    Value *condition = emit_cast(call->lowering, call_tensor(call, "cond"), DTYPE_BOOL);
    const Pair pair = pair_of(call, "a", "b");
    call_define(call, emit_select(call->lowering, condition, pair.x, pair.y));
}

void mil_exact_unary(Call *call)
{
    call_define(call, emit_unary(call->lowering, (Op)call->variant, operand(call, "x")));
}

void mil_float_unary(Call *call)
{
    call_define(call, emit_unary(call->lowering, (Op)call->variant, call_float(call, "x")));
}

/* The default epsilon has the type of x, so in FP16 the two smallest are 0. */
static void define_with_epsilon(Call *call, Op op, double otherwise)
{
    Value *x = call_float(call, "x");
    if (lowering_failed(call->lowering))
        return;
    const DType type = type_of(call_tensor(call, "x"));
    const double epsilon = call_real(call, "epsilon", float_round(type, otherwise));
    call_define(
        call, emit_unary(call->lowering, op, emit_with_scalar(call->lowering, OP_ADD, x, epsilon)));
}

void mil_inverse(Call *call)
{
    define_with_epsilon(call, OP_RECIPROCAL, 1e-4);
}

void mil_log(Call *call)
{
    define_with_epsilon(call, OP_LOG, 1e-45);
}

void mil_rsqrt(Call *call)
{
    define_with_epsilon(call, OP_RSQRT, 1e-12);
}

void mil_sqrt(Call *call)
{
    call_define(call, emit_square_root(call->lowering, call_tensor(call, "x")));
}

void mil_square(Call *call)
{
    Value *x = operand(call, "x");
    call_define(call, emit_binary(call->lowering, OP_MUL, x, x));
}

void mil_exp2(Call *call)
{
    Value *x = call_float(call, "x");
    call_define(call, emit_power(call->lowering, emit_scalar_like(call->lowering, x, 2), x));
}

/* Adding 0 takes the sign off a zero. */
void mil_sign(Call *call)
{
    Value *sign = emit_sign(call->lowering, operand(call, "x"));
    call_define(call, emit_with_scalar(call->lowering, OP_ADD, sign, 0));
}

/* Ties go to even. From 2^23 up, FP32 has whole numbers only, so adding that much rounds. */
void mil_round(Call *call)
{
    Lowering *lowering = call->lowering;
    Value *x = call_widened(call, "x");
    if (dtype_is_float(type_of(x))) {
        Value *size = emit_unary(lowering, OP_ABS, x);
        Value *whole = emit_with_scalar(lowering, OP_ADD, size, 0x1p23);
        whole = emit_with_scalar(lowering, OP_SUB, whole, 0x1p23);
        whole = emit_binary(lowering, OP_MUL, whole, emit_sign(lowering, x));
        x = emit_select(lowering, emit_is_below(lowering, size, 0x1p23), whole, x);
    }
    call_define(call, x);
}

/* The upper bound is applied last, so it wins. */
void mil_clip(Call *call)
{
    const double low = call_coefficient(call, "alpha"), high = call_coefficient(call, "beta");
    call_define(call,
                emit_clamp(call->lowering, operand(call, "x"), low > high ? high : low, high));
}

void mil_threshold(Call *call)
{
    const double low = call_coefficient(call, "alpha");
    call_define(call, emit_clamp(call->lowering, operand(call, "x"), low, INFINITY));
}

/* A float loses its fraction and saturates at INT32, and NaN gives 0. Then the integer wraps. */
void mil_cast(Call *call)
{
    Lowering *lowering = call->lowering;
    Value *x = call_tensor(call, "x");
    const MilDTypeInfo *declared = &MIL_DTYPES[call_declared(call, 0)->dtype];
    const char *name = call_string(call, "dtype", declared->name);
    if (lowering_failed(lowering))
        return;
    if (strcmp(name, declared->name) != 0)
        lowering_fail(lowering, STATUS_BAD_INPUT,
                      "'dtype' is \"%s\", but the result is declared as %s", name, declared->name);
    if (dtype_is_float(declared->held_as) || declared->held_as == DTYPE_BOOL) {
        call_define(call, emit_cast(lowering, x, declared->held_as));
        return;
    }
    if (dtype_is_float(type_of(x))) {
        Value *is_number = emit_binary(lowering, OP_EQUAL, x, x);
        Value *whole = emit_truncate(lowering, x);
        x = emit_select(lowering, is_number, whole, emit_scalar_like(lowering, x, 0));
    }
    call_define(call, emit_cast(lowering, x, DTYPE_INT32));
}
