#include "harness/compare.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/elementary.h"
#include "tosa/number.h"

/* Flips the bits of each expected byte. No likely fault, such as an error of one, does the same. */
static const uint64_t POISON = UINT64_C(0xa5a5a5a5a5a5a5a5);

static uint64_t storage_mask(DType type)
{
    return UINT64_MAX >> (64 - 8 * dtype_size(type));
}

static Element element_at(const Tensor *tensor, Dim offset)
{
    return (Element){tensor_real(tensor, offset), tensor_bits(tensor, offset)};
}

double distance_between(double a, double b)
{
    if (a == b || (isnan(a) && isnan(b)))
        return 0;
    return isnan(a) || isnan(b) ? (double)INFINITY : fabs(a - b);
}

bool element_is_unwritten(const Tensor *got, const Tensor *expected, Dim offset)
{
    const uint64_t flipped = tensor_bits(got, offset) ^ tensor_bits(expected, offset);
    return flipped == (POISON & storage_mask(expected->type));
}

void difference_add(Difference *difference, const Tensor *got, const Tensor *expected, Dim offset)
{
    const Sample sample = {offset, element_at(got, offset), element_at(expected, offset)};
    difference->count++;
    difference->unwritten += element_is_unwritten(got, expected, offset);
    difference->distance =
        fmax(difference->distance, distance_between(sample.got.value, sample.expected.value));
    if (difference->sample_count < MAX_SAMPLES)
        difference->samples[difference->sample_count++] = sample;
}

Difference tensor_compare(const Tensor *got, const Tensor *expected)
{
    Difference difference = {.type = expected->type, .shape = expected->shape};
    const Dim count = tensor_count(expected);
    if (count == 0 || memcmp(got->data, expected->data, tensor_bytes(expected)) == 0)
        return difference;
    for (Dim i = 0; i < count; i++)
        if (element_at(got, i).bits != element_at(expected, i).bits)
            difference_add(&difference, got, expected, i);
    return difference;
}

double decibels(double signal, double noise)
{
    if (noise == 0)
        return INFINITY;
    return 10 / M_LN10 * elementary(FUNCTION_LOG, signal / noise, 0, DOUBLE_PRECISION);
}

static double ulp_at(DType type, double value)
{
    if (!dtype_is_float(type))
        return 1;
    return fmax(float_ulp(type, value), float_ulp(type, power_of_two(DTYPES[type].min_exponent)));
}

double element_ulps(const Tensor *got, const Tensor *expected, Dim offset)
{
    const double value = tensor_real(expected, offset);
    const double error = distance_between(tensor_real(got, offset), value);
    return error == 0 || isinf(error) ? error : error / ulp_at(expected->type, value);
}

Deviation tensor_deviation(const Tensor *got, const Tensor *expected)
{
    Deviation deviation = {.is_measured = true};
    const Dim count = tensor_count(expected);
    double signal = 0, noise = 0;
    for (Dim i = 0; i < count; i++) {
        const double value = tensor_real(expected, i);
        const double error = distance_between(tensor_real(got, i), value);
        noise += error * error;
        deviation.absolute = fmax(deviation.absolute, error);
        deviation.ulps = fmax(deviation.ulps, error / ulp_at(expected->type, value));
        if (isfinite(value)) {
            signal += value * value;
            deviation.peak = fmax(deviation.peak, fabs(value));
        }
    }
    deviation.sqnr = decibels(signal, noise);
    return deviation;
}

void tensor_poison(Tensor *output, const Tensor *expected)
{
    uint8_t *bytes = output->data;
    const uint8_t *right = expected->data;
    const size_t size = tensor_bytes(output);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)((right ? right[i] : 0) ^ POISON);
}

ElementText element_text(DType type, Element element)
{
    ElementText result;
    if (dtype_is_float(type))
        snprintf(result.text, sizeof result.text, "%.9g (0x%0*" PRIx64 ")", element.value,
                 2 * (int)dtype_size(type), element.bits);
    else if (dtype_size(type) == sizeof(int64_t)) /* a double may not hold it */
        snprintf(result.text, sizeof result.text, "%" PRId64, (int64_t)element.bits);
    else
        snprintf(result.text, sizeof result.text, "%.0f", element.value);
    return result;
}
