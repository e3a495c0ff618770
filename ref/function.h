/* Elementary functions of scalars. */
#pragma once

#include "base/elementary.h"
#include "ref/scalar.h"

/* Correctly rounded once the result is rounded to `type`, as writing it does. */
INLINE Scalar apply_function(Function function, DType type, Scalar x, Scalar y)
{
    const Precision precision = {DTYPES[type].fraction_bits, DTYPES[type].min_exponent};
    return (Scalar){.f = elementary(function, x.f, y.f, precision)};
}
