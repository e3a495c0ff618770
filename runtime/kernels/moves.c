/* The kernels that move elements about, which every tier shares. Memory bounds a transposition
 * before its 16-byte shuffles do, and gather instructions are slower than loads on many CPUs. */
#include <string.h>

#include "runtime/kernels/kernels.h"

#define INLINE static inline __attribute__((always_inline))

enum {
    ROW_BYTES = MIN_TRANSPOSED_BYTES, /* of a square that is transposed in registers */
    UNROLLED_LOOKUPS = 8,
    PREFETCHED_RUNS = 16, /* of the source, which are too short for the CPU to fetch ahead */
};

typedef uint8_t Row8 __attribute__((vector_size(ROW_BYTES)));
typedef uint16_t Row16 __attribute__((vector_size(ROW_BYTES)));
typedef uint32_t Row32 __attribute__((vector_size(ROW_BYTES)));
typedef uint64_t Row64 __attribute__((vector_size(ROW_BYTES)));

#define ZIP_1(Row, at) ((Row)a)[at], ((Row)b)[at]
#define ZIP_2(Row, at) ZIP_1(Row, at), ZIP_1(Row, (at) + 1)
#define ZIP_4(Row, at) ZIP_2(Row, at), ZIP_2(Row, (at) + 2)

/* Elements of `a` and `b` in turn, from half 0 or 1 of each. */
INLINE Row8 interleave(Row8 a, Row8 b, int half, Dim size)
{
    switch (size) {
    case 1: return (Row8){ZIP_4(Row8, 8 * half), ZIP_4(Row8, 8 * half + 4)};
    case 2: return (Row8)(Row16){ZIP_4(Row16, 4 * half)};
    case 4: return (Row8)(Row32){ZIP_2(Row32, 2 * half)};
    default: return (Row8)(Row64){ZIP_1(Row64, half)};
    }
}

/* A square of side 2^n is transposed by n perfect shuffles. The pitches are in bytes. */
INLINE void transpose_square(uint8_t *to, Dim to_pitch, const uint8_t *from, Dim from_pitch,
                             Dim size)
{
    const Dim side = ROW_BYTES / size;
    Row8 rows[ROW_BYTES], next[ROW_BYTES];
    for (Dim i = 0; i < side; i++)
        memcpy(&rows[i], from + i * from_pitch, ROW_BYTES);
#pragma GCC unroll 4
    for (Dim done = 1; done < side; done *= 2) {
#pragma GCC unroll 16
        for (int i = 0; i < side; i++)
            next[i] = interleave(rows[i / 2], rows[(side + i) / 2], i % 2, size);
#pragma GCC unroll 16
        for (Dim i = 0; i < side; i++)
            rows[i] = next[i];
    }
    for (Dim i = 0; i < side; i++)
        memcpy(to + i * to_pitch, &rows[i], ROW_BYTES);
}

/* Each side is at least that of a square. The last square overlaps the one before it. */
INLINE void transpose(uint8_t *to, const uint8_t *from, Stride rows, Stride columns, Dim size)
{
    const Dim side = ROW_BYTES / size, to_pitch = rows.to * size, from_pitch = columns.from * size;
    for (Dim across = 0; across < columns.size; across += side) {
        const Dim column = min_dim(across, columns.size - side);
        const Dim ahead = min_dim(column + PREFETCHED_RUNS, columns.size - side);
        for (Dim down = 0; down < rows.size; down += side) {
            for (Dim i = 0; down * size % CACHE_LINE == 0 && i < side; i++)
                __builtin_prefetch(from + (ahead + i) * from_pitch + down * size, 0, 2);
            const Dim row = min_dim(down, rows.size - side);
            transpose_square(to + row * to_pitch + column * size, to_pitch,
                             from + column * from_pitch + row * size, from_pitch, size);
        }
    }
}

INLINE void look_up_one(uint8_t *to, uint32_t index, Setting setting, Dim size)
{
    const Dim place = __builtin_expect(index <= (uint32_t)setting.high, 1) ? index : 0;
    memcpy(to, (const uint8_t *)setting.table + place * size, (size_t)size);
}

INLINE void look_up(uint8_t *to, const uint32_t *indices, Setting setting, Dim count, Dim size)
{
    Dim at = 0;
    for (; at + UNROLLED_LOOKUPS <= count; at += UNROLLED_LOOKUPS)
        for (Dim i = 0; i < UNROLLED_LOOKUPS; i++)
            look_up_one(to + (at + i) * size, indices[at + i], setting, size);
    for (; at < count; at++)
        look_up_one(to + at * size, indices[at], setting, size);
}

#define DEFINE_MOVES(bits)                                                                         \
    static void transpose_##bits(void *restrict to, const void *restrict from, const Stride *rows, \
                                 const Stride *columns)                                            \
    {                                                                                              \
        transpose(to, from, *rows, *columns, (bits) / 8);                                          \
    }                                                                                              \
    static void look_up_##bits(void *restrict to, const void *const from[MAX_MAP_OPERANDS],        \
                               const Setting *setting, Dim count)                                  \
    {                                                                                              \
        look_up(to, from[0], *setting, count, (bits) / 8);                                         \
    }

DEFINE_MOVES(8)
DEFINE_MOVES(16)
DEFINE_MOVES(32)
DEFINE_MOVES(64)

void kernels_install_moves(Kernels *kernels)
{
    kernels->transpose[1] = transpose_8;
    kernels->transpose[2] = transpose_16;
    kernels->transpose[4] = transpose_32;
    kernels->transpose[8] = transpose_64;
    kernels->look_up[1] = look_up_8;
    kernels->look_up[2] = look_up_16;
    kernels->look_up[4] = look_up_32;
    kernels->look_up[8] = look_up_64;
}
