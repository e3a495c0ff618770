/* Quotients, remainders and square roots. TOSA has only reciprocals for floats, and 41 * (1 / 41)
 * is less than 1, which a floor or a cast would turn into 0. So an FP32 estimate is corrected by
 * its exact residual. FP16 needs none of that: rounding to it hides the error. */
#include <math.h>

#include "lower/blocks.h"

typedef struct {
    Value *high, *low;
} Halves;

/* Veltkamp's split into parts of 12 bits, whose products are exact. It overflows above 2^115. */
static Halves split(Lowering *lowering, Value *x)
{
    Value *spread = emit_with_scalar(lowering, OP_MUL, x, 0x1p12 + 1);
    Value *high = emit_binary(lowering, OP_SUB, spread, emit_binary(lowering, OP_SUB, spread, x));
    return (Halves){high, emit_binary(lowering, OP_SUB, x, high)};
}

/* a - q * b with one rounding, if q * b is near a. This is Dekker's product. */
static Value *residual(Lowering *lowering, Value *a, Value *q, Value *b)
{
    const Halves x = split(lowering, q), y = q == b ? x : split(lowering, b);
    Value *const pairs[][2] = {{x.high, y.high}, {x.high, y.low}, {x.low, y.high}, {x.low, y.low}};
    Value *product = emit_binary(lowering, OP_MUL, q, b), *excess = product;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        excess = emit_binary(lowering, OP_SUB, excess,
                             emit_binary(lowering, OP_MUL, pairs[i][0], pairs[i][1]));
    return emit_binary(lowering, OP_ADD, emit_binary(lowering, OP_SUB, a, product), excess);
}

/* One step of Newton's method for estimate * b = a, except where the residual leaves the range. */
static Value *refine(Lowering *lowering, Value *estimate, Value *a, Value *b, Value *slope)
{
    Value *step = emit_binary(lowering, OP_MUL, residual(lowering, a, estimate, b), slope);
    Value *refined = emit_binary(lowering, OP_ADD, estimate, step);
    Value *is_large =
        emit_with_scalar(lowering, OP_GREATER, emit_unary(lowering, OP_ABS, a), 0x1p-100);
    Value *is_finite = emit_is_below(lowering, emit_unary(lowering, OP_ABS, refined), INFINITY);
    return emit_select(lowering, emit_binary(lowering, OP_LOGICAL_AND, is_large, is_finite),
                       refined, estimate);
}

/* A power of two that brings `b` to where its reciprocal is a normal number. */
static Value *range_scale(Lowering *lowering, Value *b)
{
    Value *size = emit_unary(lowering, OP_ABS, b);
    Value *is_huge = emit_with_scalar(lowering, OP_GREATER, size, 0x1p64);
    Value *down = emit_select_scalar(lowering, is_huge, 0x1p-64, emit_scalar_like(lowering, b, 1));
    return emit_select_scalar(lowering, emit_is_below(lowering, size, 0x1p-64), 0x1p64, down);
}

/* INTDIV requires a divisor other than 0 and a result that fits. For 0 and -1, MUL serves. */
static Value *divide_integers(Lowering *lowering, Value *a, Value *b)
{
    Value *is_zero = emit_with_scalar(lowering, OP_EQUAL, b, 0);
    Value *is_unsafe =
        emit_binary(lowering, OP_LOGICAL_OR, is_zero, emit_with_scalar(lowering, OP_EQUAL, b, -1));
    Value *quotient =
        emit_binary(lowering, OP_INTDIV, a, emit_select_scalar(lowering, is_unsafe, 1, b));
    return emit_select(lowering, is_unsafe, emit_binary(lowering, OP_MUL, a, b), quotient);
}

Value *emit_divide(Lowering *lowering, Value *a, Value *b)
{
    const DType type = type_of(a);
    lowering_require_one_type(lowering, a, b);
    if (type == DTYPE_INT32)
        return divide_integers(lowering, a, b);
    a = emit_wide_float(lowering, a);
    b = emit_wide_float(lowering, b);
    if (type != DTYPE_FP16) {
        Value *scale = range_scale(lowering, b);
        a = emit_binary(lowering, OP_MUL, a, scale);
        b = emit_binary(lowering, OP_MUL, b, scale);
    }
    Value *reciprocal = emit_unary(lowering, OP_RECIPROCAL, b);
    Value *quotient = emit_binary(lowering, OP_MUL, a, reciprocal);
    return type == DTYPE_FP32 ? refine(lowering, quotient, a, b, reciprocal)
                              : emit_cast(lowering, quotient, type);
}

/* x * RSQRT(x) would be NaN at 0 and at infinity. */
Value *emit_square_root(Lowering *lowering, Value *input)
{
    Value *inverse = emit_unary(lowering, OP_RSQRT, emit_wide_float(lowering, input));
    Value *root = emit_unary(lowering, OP_RECIPROCAL, inverse);
    if (type_of(input) != DTYPE_FP32)
        return emit_cast(lowering, root, type_of(input));
    return refine(lowering, root, input, root, emit_with_scalar(lowering, OP_MUL, inverse, 0.5));
}

typedef struct {
    Value *quotient, *remainder;
} Division;

/* The quotient is whole and less than 1 from the true one, or else is its rounding. */
static Division divide_roughly(Lowering *lowering, Value *a, Value *b)
{
    Value *quotient = emit_divide(lowering, a, b);
    if (type_of(a) == DTYPE_INT32)
        return (Division){
            quotient, emit_binary(lowering, OP_SUB, a, emit_binary(lowering, OP_MUL, quotient, b))};
    quotient = emit_truncate(lowering, quotient);
    /* A huge dividend, and with it the divisor, is scaled to where the residual cannot overflow. */
    Value *is_huge =
        emit_with_scalar(lowering, OP_GREATER, emit_unary(lowering, OP_ABS, a), 0x1p100);
    Value *scale = emit_select_scalar(lowering, is_huge, 0x1p-16, emit_scalar_like(lowering, a, 1));
    Value *dividend = emit_binary(lowering, OP_MUL, a, scale);
    Value *rest = residual(lowering, dividend, quotient, emit_binary(lowering, OP_MUL, b, scale));
    rest = emit_binary(lowering, OP_MUL, rest, emit_unary(lowering, OP_RECIPROCAL, scale));
    /* The divisor may be infinite. */
    Value *is_zero = emit_with_scalar(lowering, OP_EQUAL, quotient, 0);
    return (Division){quotient, emit_select(lowering, is_zero, a, rest)};
}

static Value *signs_differ(Lowering *lowering, Value *a, Value *b)
{
    Value *sign = emit_sign(lowering, a);
    return emit_is_below(lowering, emit_binary(lowering, OP_MUL, sign, emit_sign(lowering, b)), 0);
}

static Value *widen(Lowering *lowering, Value *input)
{
    return type_of(input) == DTYPE_INT32 ? input : emit_wide_float(lowering, input);
}

Value *emit_floor_divide(Lowering *lowering, Value *a, Value *b)
{
    Value *divisor = widen(lowering, b);
    const Division rough = divide_roughly(lowering, widen(lowering, a), divisor);
    Value *is_over = signs_differ(lowering, rough.remainder, divisor);
    Value *floor = emit_binary(lowering, OP_SUB, rough.quotient,
                               emit_cast(lowering, is_over, type_of(divisor)));
    return emit_cast(lowering, floor, type_of(a));
}

Value *emit_modulo(Lowering *lowering, Value *a, Value *b)
{
    Value *divisor = widen(lowering, b);
    const Division rough = divide_roughly(lowering, widen(lowering, a), divisor);
    Value *rest = rough.remainder;
    if (type_of(a) == DTYPE_INT32) {
        rest = emit_select_scalar(lowering, emit_with_scalar(lowering, OP_EQUAL, b, 0), 0, rest);
    } else {
        /* A quotient has 24 bits, so a second pass takes off what the first could not. */
        const Division fine = divide_roughly(lowering, rest, divisor);
        Value *is_inexact = emit_with_scalar(lowering, OP_GREATER,
                                             emit_unary(lowering, OP_ABS, fine.quotient), 0x1p24);
        rest = emit_select_scalar(lowering, is_inexact, NAN, fine.remainder);
    }
    Value *is_over = signs_differ(lowering, rest, divisor);
    Value *turn = emit_select(lowering, is_over, divisor, emit_scalar_like(lowering, divisor, 0));
    rest = emit_binary(lowering, OP_ADD, rest, turn);
    /* A zero takes the divisor's sign too. */
    if (type_of(a) != DTYPE_INT32) {
        Value *size = emit_unary(lowering, OP_ABS, rest);
        rest = emit_binary(lowering, OP_MUL, size, emit_sign(lowering, divisor));
    }
    return emit_cast(lowering, rest, type_of(a));
}
