#include "tosa/tensor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "tosa/number.h"

Dim common_divisor(Dim a, Dim b)
{
    while (b != 0) {
        const Dim rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

bool shape_equal(const Shape *a, const Shape *b)
{
    if (a->rank != b->rank)
        return false;
    for (int i = 0; i < a->rank; i++)
        if (a->dims[i] != b->dims[i])
            return false;
    return true;
}

bool shape_is_open(const Shape *shape)
{
    for (int i = 0; i < shape->rank; i++)
        if (shape->dims[i] == DIM_OPEN)
            return true;
    return shape->rank == RANK_OPEN;
}

Dim axes_size(const Shape *shape, int begin, int end)
{
    Dim size = 1;
    for (int i = begin; i < end; i++)
        if (shape->dims[i] < 0 || __builtin_mul_overflow(size, shape->dims[i], &size))
            return -1;
    return size;
}

Dim shape_size(const Shape *shape)
{
    return shape->rank == RANK_OPEN ? -1 : axes_size(shape, 0, shape->rank);
}

Dim size_from_end(const Shape *shape, int position)
{
    return position <= shape->rank ? shape->dims[shape->rank - position] : 1;
}

bool shape_merge(Shape *shape, const Shape *known)
{
    if (known->rank == RANK_OPEN)
        return true;
    if (shape->rank != RANK_OPEN && shape->rank != known->rank)
        return false;
    Shape merged = *known;
    for (int i = 0; i < shape->rank; i++) {
        if (merged.dims[i] == DIM_OPEN)
            merged.dims[i] = shape->dims[i];
        else if (shape->dims[i] != DIM_OPEN && shape->dims[i] != merged.dims[i])
            return false;
    }
    *shape = merged;
    return true;
}

Shape shape_coordinates(const Shape *shape, Dim offset)
{
    Shape coordinates = {.rank = shape->rank};
    for (int i = shape->rank - 1; i >= 0; i--) {
        coordinates.dims[i] = offset % shape->dims[i];
        offset /= shape->dims[i];
    }
    return coordinates;
}

ShapeText shape_text(const Shape *shape)
{
    if (shape->rank == RANK_OPEN)
        return (ShapeText){"[*]"};
    enum { LONGEST_ITEM = 32 };
    ShapeText result = {"["};
    char *end = result.text + 1;
    for (int i = 0; i < shape->rank; i++) {
        end = stpcpy(end, i > 0 ? ", " : "");
        if (end + LONGEST_ITEM > result.text + sizeof result.text) {
            end = stpcpy(end, "...");
            break;
        }
        if (shape->dims[i] == DIM_OPEN)
            end = stpcpy(end, "?");
        else
            end += snprintf(end, LONGEST_ITEM, "%" PRId64, shape->dims[i]);
    }
    *end = ']';
    return result;
}

bool tensor_allocate(Tensor *tensor, Error *error)
{
    const Dim count = tensor_count(tensor);
    if (count < 0)
        return FAIL(error, STATUS_LIMIT, "cannot allocate a tensor of shape %s",
                    shape_text(&tensor->shape).text);
    tensor->data = memory_aligned((size_t)count, dtype_size(tensor->type), error);
    return tensor->data || FAIL_IN(error, "%s tensor of shape %s", dtype_name(tensor->type),
                                   shape_text(&tensor->shape).text);
}

void tensor_free(Tensor *tensor)
{
    free(tensor->data);
    tensor->data = NULL;
}

int64_t tensor_int(const Tensor *tensor, Dim offset)
{
    const bool is_signed = DTYPES[tensor->type].min < 0;
    const void *data = tensor->data;
    switch (dtype_size(tensor->type)) {
    case 1: return is_signed ? ((const int8_t *)data)[offset] : ((const uint8_t *)data)[offset];
    case 2: return is_signed ? ((const int16_t *)data)[offset] : ((const uint16_t *)data)[offset];
    case 4: return ((const int32_t *)data)[offset];
    default: return ((const int64_t *)data)[offset];
    }
}

void tensor_set_int(Tensor *tensor, Dim offset, int64_t value)
{
    switch (dtype_size(tensor->type)) {
    case 1: ((uint8_t *)tensor->data)[offset] = (uint8_t)value; break;
    case 2: ((uint16_t *)tensor->data)[offset] = (uint16_t)value; break;
    case 4: ((uint32_t *)tensor->data)[offset] = (uint32_t)value; break;
    default: ((int64_t *)tensor->data)[offset] = value; break;
    }
}

uint64_t tensor_bits(const Tensor *tensor, Dim offset)
{
    uint64_t bits = 0; /* every supported machine is little-endian */
    const size_t size = dtype_size(tensor->type);
    memcpy(&bits, (const uint8_t *)tensor->data + (size_t)offset * size, size);
    return bits;
}

double tensor_real(const Tensor *tensor, Dim offset)
{
    if (tensor->type == DTYPE_FP64)
        return ((const double *)tensor->data)[offset];
    if (tensor->type == DTYPE_FP32)
        return ((const float *)tensor->data)[offset];
    const int64_t stored = tensor_int(tensor, offset);
    return dtype_is_float(tensor->type) ? float_decode(tensor->type, (uint32_t)stored)
                                        : (double)stored;
}

void tensor_set_real(Tensor *tensor, Dim offset, double value)
{
    if (tensor->type == DTYPE_FP64)
        ((double *)tensor->data)[offset] = isnan(value) ? (double)NAN : value;
    else if (tensor->type == DTYPE_FP32)
        ((float *)tensor->data)[offset] = isnan(value) ? NAN : (float)value;
    else if (dtype_is_float(tensor->type))
        tensor_set_int(tensor, offset, float_encode(tensor->type, value));
    else
        tensor_set_int(tensor, offset, (int64_t)value);
}
