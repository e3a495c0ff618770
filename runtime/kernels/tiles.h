/* The tile kernels, written once. A tier's file sets the three sizes below, includes this, and
 * defines the vector primitives. Each lane is one output, so the order within a sum is kept. */
#pragma once

#include <string.h>

#include "runtime/kernels/kernels.h"

#ifndef TILE_LANES
#define TILE_LANES 4
#define TILE_ROWS 4
#define TILE_VECTORS 2
#endif

_Static_assert(TILE_ROWS <= MAX_TILE_ROWS && TILE_VECTORS * TILE_LANES <= MAX_TILE_COLUMNS,
               "a tile must fit in Sums");
_Static_assert(TILE_VECTORS == 2 || TILE_VECTORS == 4, "sum_tile lists the widths");

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* clang unrolls these loops unasked. Asked, it does so before it knows their lengths. */
#ifdef __clang__
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 8")
#endif

typedef uint32_t Vector __attribute__((vector_size(TILE_LANES * LANE_BYTES)));
typedef float Floats __attribute__((vector_size(TILE_LANES * LANE_BYTES)));

typedef Vector MacStep(Vector sum, Vector input, Vector weight);
typedef Vector Load(const uint8_t *from);

/* The primitives. */
static inline Vector mac_i16(Vector sum, Vector input, Vector weight);
static inline Vector mac_fma(Vector sum, Vector input, Vector weight);
static inline Floats round_to_fp16(Floats values);
static inline Vector load_u16(const uint8_t *from); /* one to a lane, zero-extended */

static inline Vector mac_f32(Vector sum, Vector input, Vector weight)
{
    return (Vector)((Floats)sum + (Floats)input * (Floats)weight);
}

static inline Vector mac_f16(Vector sum, Vector input, Vector weight)
{
    return (Vector)round_to_fp16((Floats)sum + round_to_fp16((Floats)input * (Floats)weight));
}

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

/* How a kernel gets its inputs: vector v of a row is `load(row + v * pitch)`. */
typedef struct {
    Load *load;
    Dim pitch;
} Feed;

ALWAYS_INLINE void add_group(Vector sums[TILE_ROWS][TILE_VECTORS], const uint8_t *input,
                             const Dim *rows, const uint8_t *weights, MacStep *mac, Feed feed,
                             int vectors)
{
    UNROLLED
    for (int row = 0; row < TILE_ROWS; row++) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            sums[row][v] = mac(sums[row][v], feed.load(input + rows[row] + v * feed.pitch),
                               load_lanes(weights + (size_t)v * sizeof(Vector)));
    }
}

ALWAYS_INLINE void sum_vectors(const Tile *tile, Sums *result, MacStep *mac, Feed feed, int vectors)
{
    Vector sums[TILE_ROWS][TILE_VECTORS] = {0};
    const Dim groups = feed.pitch ? 1 : tile->groups;
    for (Dim t = 0; t < tile->tap_count; t++) {
        const uint8_t *input = tile->input + tile->taps[t].input;
        const uint8_t *weights = tile->weights + tile->taps[t].weights;
        for (Dim g = 0; g < groups; g++)
            add_group(sums, input + g * LANE_BYTES, tile->rows,
                      weights + g * vectors * (Dim)sizeof(Vector), mac, feed, vectors);
    }
    UNROLLED
    for (int row = 0; row < TILE_ROWS; row++) {
        UNROLLED
        for (int v = 0; v < vectors; v++) {
            const Vector sum = sums[row][v];
            memcpy(&result->i32[row][(Dim)v * TILE_LANES], &sum, sizeof sum);
        }
    }
}

/* Each width gets a loop of its own, so that the sums stay in registers. */
ALWAYS_INLINE void sum_tile(const Tile *tile, Sums *sums, MacStep *mac, Feed feed)
{
    if (tile->vectors == 1)
        sum_vectors(tile, sums, mac, feed, 1);
#if TILE_VECTORS == 4
    else if (tile->vectors == 2)
        sum_vectors(tile, sums, mac, feed, 2);
    else if (tile->vectors == 3)
        sum_vectors(tile, sums, mac, feed, 3);
#endif
    else
        sum_vectors(tile, sums, mac, feed, TILE_VECTORS);
}

ALWAYS_INLINE void gemm(const Tile *tile, Sums *sums, MacStep *mac)
{
    sum_tile(tile, sums, mac, (Feed){load_broadcast, 0});
}

static void gemm_i16(const Tile *tile, Sums *sums)
{
    gemm(tile, sums, mac_i16);
}

static void gemm_f16(const Tile *tile, Sums *sums)
{
    gemm(tile, sums, mac_f16);
}

static void gemm_f32(const Tile *tile, Sums *sums)
{
    gemm(tile, sums, mac_f32);
}

static void gemm_fma(const Tile *tile, Sums *sums)
{
    gemm(tile, sums, mac_fma);
}

static void depthwise_i16(const Tile *tile, Sums *sums)
{
    sum_tile(tile, sums, mac_i16, (Feed){load_u16, sizeof(Vector) / 2});
}

static void depthwise_f16(const Tile *tile, Sums *sums)
{
    sum_tile(tile, sums, mac_f16, (Feed){load_lanes, sizeof(Vector)});
}

static void depthwise_f32(const Tile *tile, Sums *sums)
{
    sum_tile(tile, sums, mac_f32, (Feed){load_lanes, sizeof(Vector)});
}

static TileKernel tile_kernel(void (*run)(const Tile *, Sums *))
{
    return (TileKernel){run, TILE_ROWS, TILE_VECTORS, TILE_LANES};
}

static void install_tiles(Kernels *kernels)
{
    kernels->gemm[MAC_I16] = tile_kernel(gemm_i16);
    kernels->gemm[MAC_F16] = tile_kernel(gemm_f16);
    kernels->gemm[MAC_F32] = tile_kernel(gemm_f32);
    kernels->gemm[MAC_FMA] = tile_kernel(gemm_fma);
    kernels->depthwise[MAC_I16] = tile_kernel(depthwise_i16);
    kernels->depthwise[MAC_F16] = tile_kernel(depthwise_f16);
    kernels->depthwise[MAC_F32] = tile_kernel(depthwise_f32);
}
