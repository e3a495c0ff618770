/* Elementwise binary operators. */
#include "ref/elementwise.h"
#include "ref/function.h"
#include "ref/ops/ops.h"

/* A count that is safe to shift by, even after it has broken the rule. */
INLINE int64_t shift_count(const Element *e, Scalar value2, int64_t limit)
{
    const int64_t count = value2.i;
    REQUIRE(e->worker, 0 <= count && count <= limit, "the shift count is %ld, and the limit %ld",
            count, limit);
    return clip(count, 0, limit);
}

INLINE int64_t logical_shift_count(const Element *e, Scalar value2)
{
    return shift_count(e, value2, e->version < TOSA_1_0 ? 31 : DTYPES[e->in_t].bits - 1);
}

ELEMENTWISE(add)
{
    return apply_add_s(e->worker, e->in_t, value1, value2);
}

ELEMENTWISE(arithmetic_right_shift)
{
    const int64_t count = shift_count(e, value2, DTYPES[e->in_t].bits - 1);
    int64_t result = value1.i >> count;
    if (e->attributes->round && count > 0)
        result += value1.i >> (count - 1) & 1;
    return integer(result);
}

ELEMENTWISE(bitwise_and)
{
    return integer(value1.i & value2.i);
}

ELEMENTWISE(bitwise_or)
{
    return integer(value1.i | value2.i);
}

ELEMENTWISE(bitwise_xor)
{
    return integer(value1.i ^ value2.i);
}

ELEMENTWISE(intdiv)
{
    const int64_t dividend = value1.i, divisor = value2.i;
    const bool quotient_fits = dividend != DTYPES[e->in_t].min || divisor != -1;
    REQUIRE(e->worker, divisor != 0, "%ld is divided by 0", dividend);
    REQUIRE(e->worker, quotient_fits, "%ld / -1 overflows %s", dividend, dtype_name(e->in_t));
    return integer(e->worker->failed ? 0 : dividend / divisor);
}

ELEMENTWISE(logical_left_shift)
{
    return integer(truncate_to(e->in_t, (uint64_t)value1.i << logical_shift_count(e, value2)));
}

ELEMENTWISE(logical_right_shift)
{
    return integer(zero_extend(e->in_t, value1.i) >> logical_shift_count(e, value2));
}

ELEMENTWISE(maximum)
{
    return apply_max_s(e->in_t, value1, value2, e->attributes->nan_mode);
}

ELEMENTWISE(minimum)
{
    return apply_min_s(e->in_t, value1, value2, e->attributes->nan_mode);
}

INLINE Scalar multiply(const Element *e, Scalar value1, Scalar value2)
{
    const int64_t shift = *(const int64_t *)e->parameters;
    if (e->in_t != DTYPE_INT32 || shift == 0)
        return apply_mul_s(e->out_t, value1, value2); /* the low 32 bits for INT32 */

    /* (product + (1 << (shift - 1))) >> shift, whose sum could overflow at a shift of 63 */
    const int64_t product = (((value1.i * value2.i) >> (shift - 1)) + 1) >> 1;
    REQUIRE(e->worker, product >= INT32_MIN && product <= INT32_MAX, "%ld * %ld >> %ld is %ld",
            value1.i, value2.i, shift, product);
    return integer(product);
}
RUN_FUNCTION(multiply)

bool ref_mul(const Operation *op)
{
    const int64_t shift = tensor_int(op->in[2], 0);
    return for_each_run(op, multiply_run, &shift);
}

ELEMENTWISE(pow)
{
    const double base = value1.f, exponent = value2.f;
    if (e->version >= TOSA_1_0) {
        REQUIRE(e->worker, isfinite(base) && isfinite(exponent), "%.9g is raised to %.9g", base,
                exponent);
        REQUIRE(e->worker, base >= 0, "%.9g is raised to %.9g", base, exponent);
        REQUIRE(e->worker, base > 0 || exponent > 0, "%.9g is raised to %.9g", base, exponent);
    } else if (base == 0 && exponent == 0) {
        return (Scalar){.f = NAN};
    }
    return apply_function(FUNCTION_POW, e->out_t, value1, value2);
}

ELEMENTWISE(sub)
{
    return apply_sub_s(e->worker, e->in_t, value1, value2);
}

INLINE Scalar look_up(const Element *e, Scalar value, Scalar unused)
{
    (void)unused;
    const Scalar *table = e->parameters;
    if (e->in_t == DTYPE_INT8)
        return table[value.i + 128];

    const int64_t index = (value.i + 32768) >> 7, fraction = value.i & 0x7f;
    const int64_t base = table[index].i, next = table[index + 1].i, slope = next - base;
    REQUIRE(e->worker, slope >= INT16_MIN && slope <= INT16_MAX,
            "entries %ld and %ld are %ld and %ld", index, index + 1, base, next);
    return integer(base * 128 + slope * fraction);
}
RUN_FUNCTION(look_up)

bool ref_table(const Operation *op)
{
    Scalar table[513];
    tensor_read(op->in[1], 0, tensor_count(op->in[1]), table);
    return for_each_run(op, look_up_run, table);
}
