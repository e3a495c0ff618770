#include "harness/precision/allowance.h"

Allowance allow_between(double value, double low, double high)
{
    if (isnan(value))
        return (Allowance){.value = value, .low = NAN, .high = NAN, .nan = true};
    const bool zero = low <= 0 && 0 <= high;
    return (Allowance){value, low, high, .plus_zero = zero, .minus_zero = zero};
}

Allowance allow_anything(double value)
{
    Allowance allowance = allow_between(value, -INFINITY, INFINITY);
    allowance.nan = true;
    return allowance;
}

Allowance allow_magnitudes(DType type, double value, double least, double most)
{
    Allowance allowance =
        value < 0 ? allow_between(value, -most, -least) : allow_between(value, least, most);
    if (isnan(value))
        return allowance;
    if (dtype_may_flush(type) && least < normal_min(type))
        allowance.plus_zero = allowance.minus_zero = true;
    allowance.nan = type == DTYPE_FP8E4M3 && isinf(most);
    return allowance;
}

Allowance allow_error(DType type, double value, double bound)
{
    if (!isfinite(bound))
        return allow_anything(value);
    const double largest = DTYPES[type].largest;
    const double least = fabs(value) - bound, most = fabs(value) + bound;
    return allow_magnitudes(type, value, fabs(least) > largest ? copysign(INFINITY, least) : least,
                            most > largest ? INFINITY : most);
}

Allowance with_sign_kept(Allowance allowance)
{
    *(signbit(allowance.value) ? &allowance.plus_zero : &allowance.minus_zero) = false;
    return allowance;
}

bool tensors_may_flush(const Tensor *tensors, size_t count)
{
    for (const Tensor *tensor = tensors; tensor < tensors + count; tensor++) {
        const Dim size = dtype_may_flush(tensor->type) ? tensor_count(tensor) : 0;
        for (Dim i = 0; i < size; i++)
            if (may_flush(tensor->type, tensor_real(tensor, i)))
                return true;
    }
    return false;
}

bool tensors_are_finite(const Tensor *tensors, size_t count)
{
    for (const Tensor *tensor = tensors; tensor < tensors + count; tensor++) {
        const Dim size = dtype_is_float(tensor->type) ? tensor_count(tensor) : 0;
        for (Dim i = 0; i < size; i++)
            if (!isfinite(tensor_real(tensor, i)))
                return false;
    }
    return true;
}

double tensor_peak(const Tensor *tensor, bool finite)
{
    const Dim count = tensor_count(tensor);
    double peak = 0;
    for (Dim i = 0; i < count; i++) {
        const double magnitude = fabs(tensor_real(tensor, i));
        if (magnitude > peak && !(finite && isinf(magnitude)))
            peak = magnitude;
    }
    return peak;
}
