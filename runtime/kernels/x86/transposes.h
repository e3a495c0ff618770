/* Transposes that store whole cache lines. Each 16-byte part of a vector is a row of its own
 * square, as in moves.c. The including file gives MAP_LANES and three primitives. */
#pragma once

#include <immintrin.h>

#include "runtime/kernels/x86/vector_maps.h"

#define INLINE static inline __attribute__((always_inline))

enum { PART_BYTES = MIN_TRANSPOSED_BYTES, LINE_VECTORS = CACHE_LINE / VECTOR_BYTES };

INLINE Words load_parts(const uint8_t *first, Dim pitch);
INLINE Words interleave_parts(Words a, Words b, int half, Dim size); /* within each part */
INLINE void stream_words(void *to, Words words);

/* The pitch is in bytes. */
INLINE void transpose_squares(Words *rows, const uint8_t *from, Dim pitch, Dim size)
{
    const Dim side = PART_BYTES / size;
    Words next[PART_BYTES];
#pragma GCC unroll 16
    for (Dim i = 0; i < side; i++)
        rows[i] = load_parts(from + i * pitch, side * pitch);
#pragma GCC unroll 4
    for (Dim done = 1; done < side; done *= 2) {
#pragma GCC unroll 16
        for (int i = 0; i < side; i++)
            next[i] = interleave_parts(rows[i / 2], rows[(side + i) / 2], i % 2, size);
#pragma GCC unroll 16
        for (Dim i = 0; i < side; i++)
            rows[i] = next[i];
    }
}

/* The parts of a line are stored together, so that the CPU can combine them. */
INLINE void transpose_line(uint8_t *to, Dim to_pitch, const uint8_t *from, Dim from_pitch, Dim size,
                           bool streams)
{
    Words rows[LINE_VECTORS][PART_BYTES];
#pragma GCC unroll 2
    for (Dim k = 0; k < LINE_VECTORS; k++)
        transpose_squares(rows[k], from + k * VECTOR_BYTES / size * from_pitch, from_pitch, size);
    const Dim count = PART_BYTES / size * LINE_VECTORS;
#pragma GCC unroll 32
    for (Dim i = 0; i < count; i++) {
        uint8_t *place = to + i / LINE_VECTORS * to_pitch + i % LINE_VECTORS * VECTOR_BYTES;
        if (streams)
            stream_words(place, rows[i % LINE_VECTORS][i / LINE_VECTORS]);
        else
            memcpy(place, &rows[i % LINE_VECTORS][i / LINE_VECTORS], VECTOR_BYTES);
    }
}

/* The last rows and columns overlap those before them. Meanwhile, the source of the next line of
 * columns is fetched a quarter at a time. */
INLINE void transpose_lines(uint8_t *to, const uint8_t *from, Stride rows, Stride columns, Dim size,
                            bool streams)
{
    const Dim side = PART_BYTES / size, line = CACHE_LINE / size;
    const Dim to_pitch = rows.to * size, from_pitch = columns.from * size;
    const Dim last_row = rows.size - side, last_column = columns.size - line;
    for (Dim across = 0; across < columns.size; across += line) {
        const Dim column = across < last_column ? across : last_column;
        const Dim ahead = column + line < last_column ? column + line : last_column;
        for (Dim down = 0; down < rows.size; down += side) {
            const uint8_t *next =
                from + (ahead + down % line) * from_pitch + down / line * CACHE_LINE;
            for (Dim i = 0; ahead > column && i < side; i++)
                __builtin_prefetch(next + i * from_pitch, 0, 2);
            const Dim row = down < last_row ? down : last_row;
            transpose_line(to + row * to_pitch + column * size, to_pitch,
                           from + column * from_pitch + row * size, from_pitch, size, streams);
        }
    }
    if (streams)
        _mm_sfence();
}

#define DEFINE_TRANSPOSE(name, size, streams)                                          \
    static void name(void *restrict to, const void *restrict from, const Stride *rows, \
                     const Stride *columns)                                            \
    {                                                                                  \
        transpose_lines(to, from, *rows, *columns, size, streams);                     \
    }

DEFINE_TRANSPOSE(transpose_lines_8, 1, false)
DEFINE_TRANSPOSE(transpose_lines_16, 2, false)
DEFINE_TRANSPOSE(transpose_lines_32, 4, false)
DEFINE_TRANSPOSE(stream_lines_8, 1, true)
DEFINE_TRANSPOSE(stream_lines_16, 2, true)
DEFINE_TRANSPOSE(stream_lines_32, 4, true)

static void install_transposes(Kernels *kernels)
{
    kernels->transpose_lines[1] = transpose_lines_8;
    kernels->transpose_lines[2] = transpose_lines_16;
    kernels->transpose_lines[4] = transpose_lines_32;
    kernels->stream_lines[1] = stream_lines_8;
    kernels->stream_lines[2] = stream_lines_16;
    kernels->stream_lines[4] = stream_lines_32;
}
