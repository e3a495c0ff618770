/* The order in which a copy or a broadcast visits two tensors. */
#pragma once

#include "runtime/compiler.h"

/* Outermost axis first. */
typedef struct {
    Stride *axes;
    int rank;
} Walk;

/* Fills `axes` for a copy between two dense tensors of that shape. */
void dense_strides(const Shape *shape, Stride *axes);

/* The same walk in as few axes as it can have, which is at least one. NULL axes on failure. */
Walk walk_create(Compiler *compiler, const Stride *axes, int rank);

/* The best kernel that a rectangle of elements of that size is large enough for. */
static inline Copy *transposer_for(const Kernels *kernels, Dim rows, Dim columns, Dim size)
{
    if (min_dim(rows, columns) * size < MIN_TRANSPOSED_BYTES)
        return kernels->copy[size];
    Copy *wide = columns * size >= CACHE_LINE ? kernels->transpose_lines[size] : NULL;
    return wide ? wide : kernels->transpose[size];
}

typedef struct {
    Dim from, to;
} Offsets;

/* Where position `index` of the first `rank` axes lies. */
static inline Offsets walk_offsets(const Stride *axes, int rank, Dim index)
{
    Offsets offsets = {0};
    for (int axis = rank - 1; axis >= 0; axis--) {
        const Dim coordinate = axis ? index % axes[axis].size : index;
        index = axis ? index / axes[axis].size : 0;
        offsets.from += coordinate * axes[axis].from;
        offsets.to += coordinate * axes[axis].to;
    }
    return offsets;
}
