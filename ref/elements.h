/* Moves elements between tensors and scalars, a run at a time so that the type is looked at once.
 */
#pragma once

#include "ref/scalar.h"

/* The length of the runs that bodies keep on the stack. */
enum { RUN = 256 };

INLINE void *element_at(const Tensor *tensor, Dim offset)
{
    return (char *)tensor->data + (size_t)offset * dtype_size(tensor->type);
}

void decode_elements(DType type, const void *elements, Dim count, Scalar *values);

INLINE void tensor_read(const Tensor *tensor, Dim offset, Dim count, Scalar *values)
{
    decode_elements(tensor->type, element_at(tensor, offset), count, values);
}

INLINE Scalar tensor_read_one(const Tensor *tensor, Dim offset)
{
    Scalar value;
    tensor_read(tensor, offset, 1, &value);
    return value;
}

/* Into the operation's scratch memory. NULL if there is none left. */
Scalar *read_whole(const Operation *op, const Tensor *tensor);

/* Rounds floats, writes the canonical NaN, and keeps the low bits of integers. */
void tensor_write(Tensor *tensor, Dim offset, Dim count, const Scalar *values);

/* Copies a whole tensor into one of the same size: the bits, or the values if the types differ. */
void tensor_copy(Tensor *to, const Tensor *from);
