/* The loops of every tile kernel, for a file that has set the three sizes below. Each lane is one
 * output, so the order within a sum is kept. */
#pragma once

#include <string.h>

#include "runtime/kernels/floats.h"
#include "runtime/kernels/kernels.h"

#ifndef TILE_LANES
#define TILE_LANES 4
#define TILE_ROWS 4
#define TILE_VECTORS 2
#endif

_Static_assert(TILE_ROWS <= MAX_TILE_ROWS && TILE_VECTORS * TILE_LANES <= MAX_TILE_COLUMNS,
               "a tile must fit in Sums");
_Static_assert(TILE_VECTORS == 2 || TILE_VECTORS == 4, "sum_gemm_tile lists the widths");

enum { DEPTHWISE_VECTORS = TILE_VECTORS / 2 };

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* clang unrolls these loops unasked. Asked, it does so before it knows their lengths. */
#ifdef __clang__
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

typedef uint32_t Vector __attribute__((vector_size(TILE_LANES * LANE_BYTES)));
typedef float Floats __attribute__((vector_size(TILE_LANES * LANE_BYTES)));

static const Dim VECTOR_BYTES = sizeof(Vector);

typedef Vector MacStep(Vector sum, Vector input, Vector weight);
typedef Vector Load(const uint8_t *from);
typedef void StoreShort(uint8_t *to, Vector sum, const uint8_t *bias);

static inline Vector load_lanes(const uint8_t *from)
{
    Vector lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

static inline Vector load_broadcast(const uint8_t *from)
{
    uint32_t group;
    memcpy(&group, from, sizeof group);
    return (Vector){0} + group;
}

static inline Vector add_bias_i32(Vector sum, Vector bias)
{
    return sum + bias;
}

static inline Vector add_bias_f32(Vector sum, Vector bias)
{
    const Floats total = (Floats)sum + (Floats)bias;
    const Vector is_nan = (Vector)(total != total); /* NOLINT(misc-redundant-expression) */
    return ((Vector)total & ~is_nan) | (FP32_NAN & is_nan);
}

/* What tells one kernel from another. Vector v of a row's inputs is `load(row + v * pitch)`. */
typedef struct {
    MacStep *mac;
    Vector (*add_bias)(Vector sum, Vector bias);
    Load *load;
    Dim pitch;
    StoreShort *store_short; /* or NULL */
} Method;

/* A panel is too large for the first cache, and the CPU does not prefetch across pages. */
ALWAYS_INLINE void prefetch_weights(const uint8_t *weights, int vectors)
{
    enum { AHEAD = 2048, LINE = 64 };
    UNROLLED
    for (size_t at = 0; at < (size_t)vectors * sizeof(Vector); at += LINE)
        __builtin_prefetch(weights + AHEAD + at);
}

/* The part of a tile whose sums are in registers. The counts are constants once it is inlined. */
typedef struct {
    int first_row, rows, first_vector, vectors;
} Part;

typedef Vector Registers[TILE_ROWS][TILE_VECTORS];

ALWAYS_INLINE const uint8_t *tap_input(const Tile *tile, Dim tap, Method method, Part part)
{
    return tile->input + part.first_vector * method.pitch + tile->taps[tap].input;
}

ALWAYS_INLINE const uint8_t *tap_weights(const Tile *tile, Dim tap, Part part)
{
    return tile->weights + part.first_vector * VECTOR_BYTES + tile->taps[tap].weights;
}

ALWAYS_INLINE void add_group(Registers sums, const uint8_t *input, const Dim *starts,
                             const uint8_t *weights, Method method, Part part)
{
    if (!method.pitch)
        prefetch_weights(weights, part.vectors);
    UNROLLED
    for (int row = 0; row < part.rows; row++) {
        UNROLLED
        for (int v = 0; v < part.vectors; v++)
            sums[row][v] =
                method.mac(sums[row][v], method.load(input + starts[row] + v * method.pitch),
                           load_lanes(weights + v * VECTOR_BYTES));
    }
}

ALWAYS_INLINE void add_taps(Registers sums, const Tile *tile, Method method, Part part)
{
    const Dim groups = method.pitch ? 1 : tile->groups;
    for (Dim t = 0; t < tile->tap_count; t++) {
        const uint8_t *input = tap_input(tile, t, method, part);
        const uint8_t *weights = tap_weights(tile, t, part);
        Dim g = 0;
        do
            add_group(sums, input + g * LANE_BYTES, tile->rows + part.first_row,
                      weights + g * part.vectors * VECTOR_BYTES, method, part);
        while (++g < groups);
    }
}

/* Neighbouring rows share inputs, so each is loaded and widened once, for all that meet it. */
ALWAYS_INLINE void add_three_taps(Registers sums, const Tile *tile, Dim first, Method method,
                                  Part part, int stride)
{
    const Dim space = tile->taps[1].input - tile->taps[0].input;
    const uint8_t *input = tap_input(tile, first, method, part) + tile->rows[0];
    UNROLLED
    for (int place = 0; place < (part.rows - 1) * stride + 3; place++, input += space) {
        __asm__("" : "+r"(input)); /* or each multiple of `space` would take a register */
        UNROLLED
        for (int v = 0; v < part.vectors; v++) {
            const Vector lanes = method.load(input + v * method.pitch);
            UNROLLED
            for (int k = 0; k < 3; k++) {
                const int row = (place - k) / stride;
                if (place >= k && (place - k) % stride == 0 && row < part.rows)
                    sums[row][v] = method.mac(
                        sums[row][v], lanes,
                        load_lanes(tap_weights(tile, first + k, part) + v * VECTOR_BYTES));
            }
        }
    }
}

ALWAYS_INLINE void store_sums(Registers sums, Destination to, Method method, Part part,
                              bool is_short)
{
    UNROLLED
    for (int row = 0; row < part.rows; row++) {
        uint8_t *output = to.output + to.rows[part.first_row + row];
        UNROLLED
        for (int v = 0; v < part.vectors; v++) {
            const Dim at = (part.first_vector + v) * (is_short ? VECTOR_BYTES / 2 : VECTOR_BYTES);
            const uint8_t *bias = (const uint8_t *)to.bias + at;
            if (is_short) {
                method.store_short(output + at, sums[row][v], bias);
            } else {
                const Vector result = method.add_bias(sums[row][v], load_lanes(bias));
                memcpy(output + at, &result, sizeof result);
            }
        }
    }
}

ALWAYS_INLINE void sum_part(const Tile *tile, const Destination *to, Method method, Part part)
{
    Registers sums = {0};
    const int stride = method.pitch && part.rows > 1 ? tile->overlap_stride : 0;
    if (stride == 1)
        for (Dim t = 0; t < tile->tap_count; t += 3)
            add_three_taps(sums, tile, t, method, part, 1);
    else if (stride == 2)
        for (Dim t = 0; t < tile->tap_count; t += 3)
            add_three_taps(sums, tile, t, method, part, 2);
    else
        add_taps(sums, tile, method, part);
    if (method.store_short && to->is_short)
        store_sums(sums, *to, method, part, true);
    else
        store_sums(sums, *to, method, part, false);
}

/* A tile that is mostly empty, as at the corner of an image, goes a row at a time. */
ALWAYS_INLINE void sum_rows(const Tile *tile, const Destination *to, Method method,
                            int first_vector, int vectors)
{
    if (2 * to->row_count >= TILE_ROWS)
        sum_part(tile, to, method, (Part){0, TILE_ROWS, first_vector, vectors});
    else
        for (int row = 0; row < to->row_count; row++)
            sum_part(tile, to, method, (Part){row, 1, first_vector, vectors});
}

/* Each width gets a loop of its own, so that the sums stay in registers. */
ALWAYS_INLINE void sum_gemm_tile(const Tile *tile, const Destination *to, Method method)
{
    if (tile->vectors == 1)
        sum_rows(tile, to, method, 0, 1);
#if TILE_VECTORS == 4
    else if (tile->vectors == 2)
        sum_rows(tile, to, method, 0, 2);
    else if (tile->vectors == 3)
        sum_rows(tile, to, method, 0, 3);
#endif
    else
        sum_rows(tile, to, method, 0, TILE_VECTORS);
}

/* Vectors share nothing here, so a wide tile goes a few at a time. */
ALWAYS_INLINE void sum_depthwise_tile(const Tile *tile, const Destination *to, Method method)
{
    int v = 0;
    for (; v + DEPTHWISE_VECTORS <= tile->vectors; v += DEPTHWISE_VECTORS)
        sum_rows(tile, to, method, v, DEPTHWISE_VECTORS);
    for (; DEPTHWISE_VECTORS > 1 && v < tile->vectors; v++)
        sum_rows(tile, to, method, v, 1);
}

/* All the lanes of a row share one group of inputs. */
#define DEFINE_GEMM(name, mac, add_bias)                                           \
    static void name(const Tile *tile, const Destination *to)                      \
    {                                                                              \
        sum_gemm_tile(tile, to, (Method){mac, add_bias, load_broadcast, 0, NULL}); \
    }

/* Each lane has an input of its own, of `size` bytes. */
#define DEFINE_DEPTHWISE(name, mac, add_bias, load, size, store_short)                          \
    static void name(const Tile *tile, const Destination *to)                                   \
    {                                                                                           \
        sum_depthwise_tile(tile, to,                                                            \
                           (Method){mac, add_bias, load, (Dim)(size)*TILE_LANES, store_short}); \
    }

typedef void RunTile(const Tile *tile, const Destination *to);

static inline TileKernel gemm_kernel(RunTile *run)
{
    return (TileKernel){run, TILE_ROWS, TILE_VECTORS, TILE_LANES, false};
}

static inline TileKernel depthwise_kernel(RunTile *run, bool stores_short)
{
    return (TileKernel){run, TILE_ROWS, MAX_TILE_COLUMNS / TILE_LANES, TILE_LANES, stores_short};
}
