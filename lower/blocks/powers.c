/* x to the power y for all operands. POW requires finite ones and a positive base. */
#include <math.h>

#include "lower/blocks.h"

static Value *both(Lowering *lowering, Value *a, Value *b)
{
    return emit_binary(lowering, OP_LOGICAL_AND, a, b);
}

static Value *has_fraction(Lowering *lowering, Value *x)
{
    Value *is_whole = emit_binary(lowering, OP_EQUAL, emit_unary(lowering, OP_FLOOR, x), x);
    return emit_unary(lowering, OP_LOGICAL_NOT, is_whole);
}

/* `size` is not negative. */
static Value *power_of_size(Lowering *lowering, Value *size, Value *y)
{
    Value *is_positive = emit_with_scalar(lowering, OP_GREATER, size, 0);
    Value *is_usual = both(lowering, is_positive, emit_is_below(lowering, size, INFINITY));
    Value *is_finite = emit_is_below(lowering, emit_unary(lowering, OP_ABS, y), INFINITY);
    Value *one = emit_scalar_like(lowering, y, 1);
    Value *safe_size = emit_select(lowering, is_usual, size, one);
    Value *power =
        emit_binary(lowering, OP_POW, safe_size, emit_select(lowering, is_finite, y, one));

    /* Otherwise it is infinite or 0, by the sign of y * log(size), or else NaN. */
    Value *growth = emit_binary(lowering, OP_MUL, emit_with_scalar(lowering, OP_SUB, size, 1), y);
    Value *limit =
        emit_clamp(lowering, emit_with_scalar(lowering, OP_MUL, growth, INFINITY), 0, INFINITY);
    power = emit_select(lowering, both(lowering, is_usual, is_finite), power, limit);

    Value *is_one = emit_with_scalar(lowering, OP_EQUAL, size, 1);
    is_one =
        emit_binary(lowering, OP_LOGICAL_OR, is_one, emit_with_scalar(lowering, OP_EQUAL, y, 0));
    return emit_select(lowering, is_one, one, power);
}

static Value *float_power(Lowering *lowering, Value *x, Value *y)
{
    Value *size = emit_unary(lowering, OP_ABS, x);
    Value *power = power_of_size(lowering, size, y);

    /* The reciprocal shows the sign of a zero. */
    Value *has_sign = emit_is_below(
        lowering, emit_binary(lowering, OP_ADD, x, emit_unary(lowering, OP_RECIPROCAL, x)), 0);
    Value *is_fraction = has_fraction(lowering, y);
    Value *is_odd = has_fraction(lowering, emit_with_scalar(lowering, OP_MUL, y, 0.5));
    is_odd = both(lowering, is_odd, emit_unary(lowering, OP_LOGICAL_NOT, is_fraction));
    Value *negated = emit_with_scalar(lowering, OP_MUL, power, -1);
    power = emit_select(lowering, both(lowering, has_sign, is_odd), negated, power);

    Value *has_no_root = emit_is_below(lowering, x, 0);
    has_no_root = both(lowering, has_no_root, emit_is_below(lowering, size, INFINITY));
    return emit_select_scalar(lowering, both(lowering, has_no_root, is_fraction), NAN, power);
}

/* The bits that may be set in some element. */
static uint32_t possible_bits(const Value *value)
{
    if (!is_constant(value))
        return UINT32_MAX;
    uint32_t bits = 0;
    for (Dim i = 0; i < tensor_count(&value->tensor); i++)
        bits |= (uint32_t)tensor_int(&value->tensor, i);
    return bits;
}

/* By squaring. A negative exponent leaves 0, except of the bases 1 and -1. */
static Value *integer_power(Lowering *lowering, Value *x, Value *y)
{
    Value *one = emit_scalar_like(lowering, x, 1), *power = one, *square = x;
    const uint32_t bits = possible_bits(y) & INT32_MAX;
    for (uint32_t bit = 1; bit <= bits; bit *= 2) {
        Value *is_set =
            emit_cast(lowering, emit_with_scalar(lowering, OP_BITWISE_AND, y, bit), DTYPE_BOOL);
        power = emit_binary(lowering, OP_MUL, power, emit_select(lowering, is_set, square, one));
        square = emit_binary(lowering, OP_MUL, square, square);
    }
    Value *is_unit = emit_with_scalar(lowering, OP_EQUAL, x, -1);
    is_unit =
        emit_binary(lowering, OP_LOGICAL_OR, is_unit, emit_binary(lowering, OP_EQUAL, x, one));
    Value *vanishes = emit_unary(lowering, OP_LOGICAL_NOT, is_unit);
    return emit_select_scalar(lowering, both(lowering, vanishes, emit_is_below(lowering, y, 0)), 0,
                              power);
}

Value *emit_power(Lowering *lowering, Value *x, Value *y)
{
    const DType type = type_of(x);
    lowering_require_one_type(lowering, x, y);
    if (lowering_failed(lowering))
        return x;
    if (type == DTYPE_INT32)
        return integer_power(lowering, x, y);

    const bool is_scalar =
        is_constant(y) && tensor_count(&y->tensor) == 1 && shape_of(y)->rank <= shape_of(x)->rank;
    const double exponent = is_scalar ? tensor_real(&y->tensor, 0) : (double)NAN;
    if (exponent == 1)
        return x;
    if (exponent == 2)
        return emit_binary(lowering, OP_MUL, x, x);
    if (exponent == 0.5)
        return emit_square_root(lowering, x);

    Value *wide = emit_wide_float(lowering, x), *power;
    if (exponent == 3)
        power = emit_binary(lowering, OP_MUL, emit_binary(lowering, OP_MUL, wide, wide), wide);
    else if (exponent == -0.5)
        power = emit_unary(lowering, OP_RSQRT, wide);
    else
        power = float_power(lowering, wide, emit_wide_float(lowering, y));
    return emit_cast(lowering, power, type);
}
