/* What one element of a result may be, and the specification's helpers for working that out. */
#pragma once

#include "tosa/number.h"
#include "tosa/tensor.h"

typedef struct {
    double value;     /* the FP64 result */
    double low, high; /* of a result that is neither zero nor NaN; both included */
    bool nan, plus_zero, minus_zero;
} Allowance;

static inline bool allowance_admits(const Allowance *allowance, double got)
{
    if (isnan(got))
        return allowance->nan;
    if (got == 0)
        return signbit(got) ? allowance->minus_zero : allowance->plus_zero;
    return allowance->low <= got && got <= allowance->high;
}

/* From `low` to `high`, and nothing else; only a NaN if `value` is one. */
Allowance allow_between(double value, double low, double high);

/* Anything at all; only a NaN if `value` is one. */
Allowance allow_anything(double value);

/* From `least` to `most` on the value's side of zero. A subnormal may be flushed, and FP8E4M3 has a
 * NaN for an infinity. */
Allowance allow_magnitudes(DType type, double value, double least, double most);

/* tosa_reference_check_fp_bnd: a bound that reaches past the largest value allows an overflow. */
Allowance allow_error(DType type, double value, double bound);

/* Forbids the zero whose sign is not that of the value. */
Allowance with_sign_kept(Allowance allowance);

static inline double normal_min(DType type)
{
    return power_of_two(DTYPES[type].min_exponent);
}

/* Half an ulp, relative to the bottom of a binade. */
static inline double unit_roundoff(DType type)
{
    return power_of_two(-1 - DTYPES[type].fraction_bits);
}

static inline bool dtype_may_flush(DType type)
{
    return type == DTYPE_FP16 || type == DTYPE_BF16 || type == DTYPE_FP32;
}

/* Whether a backend may take this value of `type` for a zero, although it is not one. */
static inline bool may_flush(DType type, double value)
{
    return dtype_may_flush(type) && value != 0 && fabs(value) < normal_min(type);
}

/* Whether that holds for an element of any of `count` tensors. */
bool tensors_may_flush(const Tensor *tensors, size_t count);

bool tensors_are_finite(const Tensor *tensors, size_t count);

/* Unlike fmax, it keeps a NaN in `value`. */
static inline double at_least(double value, double least)
{
    return value < least ? least : value;
}

/* The largest magnitude, leaving out NaNs, and also infinities if `finite`. */
double tensor_peak(const Tensor *tensor, bool finite);
