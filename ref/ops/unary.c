/* Elementwise unary operators. */
#include "ref/elementwise.h"
#include "ref/function.h"
#include "ref/ops/ops.h"

ELEMENTWISE(abs)
{
    if (dtype_is_float(e->in_t))
        return (Scalar){.f = fabs(value1.f)};
    const int64_t result = value1.i < 0 ? -value1.i : value1.i;
    REQUIRE(e->worker, result <= INT32_MAX, "0 - %ld overflows INT32", value1.i);
    return integer(result);
}

ELEMENTWISE(bitwise_not)
{
    return integer(~value1.i);
}

ELEMENTWISE(ceil)
{
    return (Scalar){.f = ceil(value1.f)};
}

ELEMENTWISE(clz)
{
    return integer(value1.i == 0 ? 32 : __builtin_clz((uint32_t)value1.i));
}

ELEMENTWISE(cos)
{
    return apply_function(FUNCTION_COS, e->out_t, value1, value1);
}

ELEMENTWISE(exp)
{
    return apply_function(FUNCTION_EXP, e->out_t, value1, value1);
}

ELEMENTWISE(floor)
{
    return (Scalar){.f = floor(value1.f)};
}

ELEMENTWISE(log)
{
    return apply_function(FUNCTION_LOG, e->out_t, value1, value1);
}

ELEMENTWISE(logical_not)
{
    return integer(!value1.i);
}

typedef struct {
    Scalar input1_zp, output_zp;
} ZeroPoints;

INLINE Scalar negate(const Element *e, Scalar value1, Scalar unused)
{
    (void)unused;
    /* The pseudocode's 0 - x would give +0 for +0, where the operator's table requires -0. */
    if (dtype_is_float(e->in_t))
        return (Scalar){.f = -value1.f};
    const ZeroPoints *zero_points = e->parameters;
    Scalar value = apply_sub_s(e->worker, DTYPE_INT32, value1, zero_points->input1_zp);
    value = apply_sub_s(e->worker, DTYPE_INT32, integer(0), value);
    value = apply_add_s(e->worker, DTYPE_INT32, value, zero_points->output_zp);
    return integer(clip(value.i, DTYPES[e->out_t].min, DTYPES[e->out_t].max));
}
RUN_FUNCTION(negate)

bool ref_negate(const Operation *op)
{
    const ZeroPoints zero_points = {tensor_read_one(op->in[1], 0), tensor_read_one(op->in[2], 0)};
    return for_each_run(op, negate_run, &zero_points);
}

ELEMENTWISE(reciprocal)
{
    return (Scalar){.f = 1 / value1.f};
}

ELEMENTWISE(rsqrt)
{
    return apply_function(FUNCTION_RSQRT, e->out_t, value1, value1);
}

ELEMENTWISE(sin)
{
    return apply_function(FUNCTION_SIN, e->out_t, value1, value1);
}
