/* The strided copy, for each size of element. */
#pragma once

#include <string.h>

#include "runtime/kernels/kernels.h"

enum { SHORT_ROW = 8, PAGE = 4096, ROWS_AHEAD = 2 };

/* `size` is a constant wherever this is inlined, so each memcpy of it is one instruction. */
static inline __attribute__((always_inline)) void
copy_row(uint8_t *restrict to, const uint8_t *restrict from, Stride row, Dim size)
{
    if (row.to == 1 && row.from == 1)
        memcpy(to, from, (size_t)(row.size * size));
    else if (row.to == 1 && row.from == 0)
        for (Dim i = 0; i < row.size; i++)
            memcpy(to + i * size, from, (size_t)size);
    else if (row.to == 1 && row.from == -1)
        for (Dim i = 0; i < row.size; i++)
            memcpy(to + i * size, from - i * size, (size_t)size);
    else
        for (Dim i = 0; i < row.size; i++)
            memcpy(to + i * row.to * size, from + i * row.from * size, (size_t)size);
}

/* Rows that are too short for a vector are copied down the columns. */
static inline __attribute__((always_inline)) void
copy_rows(uint8_t *restrict to, const uint8_t *restrict from, Stride rows, Stride columns, Dim size)
{
    const bool goes_down = columns.size < SHORT_ROW && columns.size < rows.size;
    const Stride outer = goes_down ? columns : rows, inner = goes_down ? rows : columns;
    const bool jumps = inner.from == 1 && outer.from * size > PAGE && inner.size * size <= PAGE;
    for (Dim i = 0; i < outer.size; i++) {
        if (jumps && i + ROWS_AHEAD < outer.size)
            prefetch(from + (i + ROWS_AHEAD) * outer.from * size, inner.size * size);
        copy_row(to + i * outer.to * size, from + i * outer.from * size, inner, size);
    }
}

#define DEFINE_COPY(name, bytes)                                                       \
    static void name(void *restrict to, const void *restrict from, const Stride *rows, \
                     const Stride *columns)                                            \
    {                                                                                  \
        copy_rows(to, from, *rows, *columns, bytes);                                   \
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
