/* A tensor's elements in another order: broadcast, sliced, reversed, permuted or tiled. */
#pragma once

#include "tosa/tensor.h"

/* Element (i, j, ...) of the view is element start + i * strides[0] + j * strides[1] + ... */
typedef struct {
    const Tensor *tensor;
    Dim start;
    int rank;
    Dim sizes[2 * MAX_RANK], strides[2 * MAX_RANK]; /* TILE has two axes for each of its input's */
} View;

/* The tensor as it is, to be changed by the caller. */
View view_of(const Tensor *tensor);

View view_broadcast(const Tensor *tensor, const Shape *shape);

/* Joins axes where that changes nothing, and leaves at least one. Reading and writing need it. */
void view_simplify(View *view);

/* Copies the bits of `count` elements, from element `first` of the view on, out of or into it. */
void view_read(const View *view, Dim first, Dim count, void *elements);
void view_write(const View *view, Dim first, Dim count, const void *elements);
