/* The strided copy, for each size of element. */
#pragma once

#include <string.h>

#include "runtime/kernels/kernels.h"

/* `size` is a constant wherever this is inlined, so each memcpy of it is one instruction. */
static inline __attribute__((always_inline)) void
copy_row(uint8_t *restrict to, const uint8_t *restrict from, Stride row, Dim size)
{
    if (row.to == 1 && row.from == 1)
        memcpy(to, from, (size_t)(row.size * size));
    else if (row.to == 1 && row.from == 0)
        for (Dim i = 0; i < row.size; i++)
            memcpy(to + i * size, from, (size_t)size);
    else
        for (Dim i = 0; i < row.size; i++)
            memcpy(to + i * row.to * size, from + i * row.from * size, (size_t)size);
}

#define DEFINE_COPY(name, bytes)                                                           \
    static void name(void *restrict to, const void *restrict from, const Stride *rows,     \
                     const Stride *columns)                                                \
    {                                                                                      \
        for (Dim row = 0; row < rows->size; row++)                                         \
            copy_row((uint8_t *)to + row * rows->to * (bytes),                             \
                     (const uint8_t *)from + row * rows->from * (bytes), *columns, bytes); \
    }

DEFINE_COPY(copy_8, 1)
DEFINE_COPY(copy_16, 2)
DEFINE_COPY(copy_32, 4)
DEFINE_COPY(copy_64, 8)

static void install_copies(Kernels *kernels)
{
    kernels->copy[1] = copy_8;
    kernels->copy[2] = copy_16;
    kernels->copy[4] = copy_32;
    kernels->copy[8] = copy_64;
}
