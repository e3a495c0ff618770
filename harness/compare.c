#include "harness/compare.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Flips the bits of each expected byte. No likely fault, such as an error of one, does the same. */
static const uint64_t POISON = UINT64_C(0xa5a5a5a5a5a5a5a5);

static uint64_t storage_mask(DType type)
{
    return UINT64_MAX >> (64 - 8 * dtype_size(type));
}

static Element element_at(const Tensor *tensor, Dim offset)
{
    uint64_t bits = 0; /* every supported machine is little-endian */
    const size_t size = dtype_size(tensor->type);
    memcpy(&bits, (const uint8_t *)tensor->data + (size_t)offset * size, size);
    return (Element){tensor_real(tensor, offset), bits};
}

static double distance_between(double a, double b)
{
    if (a == b || (isnan(a) && isnan(b)))
        return 0;
    return isnan(a) || isnan(b) ? (double)INFINITY : fabs(a - b);
}

Difference tensor_compare(const Tensor *got, const Tensor *expected)
{
    Difference difference = {.type = expected->type, .shape = expected->shape};
    const Dim count = tensor_count(expected);
    if (count == 0 || memcmp(got->data, expected->data, tensor_bytes(expected)) == 0)
        return difference;

    for (Dim i = 0; i < count; i++) {
        const Sample sample = {i, element_at(got, i), element_at(expected, i)};
        const uint64_t flipped = sample.got.bits ^ sample.expected.bits;
        if (!flipped)
            continue;
        difference.count++;
        difference.unwritten += flipped == (POISON & storage_mask(expected->type));
        difference.distance =
            fmax(difference.distance, distance_between(sample.got.value, sample.expected.value));
        if (difference.sample_count < MAX_SAMPLES)
            difference.samples[difference.sample_count++] = sample;
    }
    return difference;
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
