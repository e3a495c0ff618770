/* Activation functions. */
#include "ref/elementwise.h"
#include "ref/function.h"
#include "ref/ops/ops.h"

ELEMENTWISE(clamp)
{
    const Attributes *attributes = e->attributes;
    const Scalar min_val = scalar_of(e->in_t, attributes->min_val),
                 max_val = scalar_of(e->in_t, attributes->max_val);
    const Scalar value = apply_max_s(e->in_t, value1, min_val, attributes->nan_mode);
    return apply_min_s(e->in_t, value, max_val, attributes->nan_mode);
}

ELEMENTWISE(erf)
{
    return apply_function(FUNCTION_ERF, e->out_t, value1, value1);
}

ELEMENTWISE(sigmoid)
{
    return apply_function(FUNCTION_SIGMOID, e->out_t, value1, value1);
}

ELEMENTWISE(tanh)
{
    return apply_function(FUNCTION_TANH, e->out_t, value1, value1);
}
