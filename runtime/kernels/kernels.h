/* The table of kernels: the only code that differs between tiers. A kernel is named
 * <family>_<type>, and the file that installs it gives its instruction set. */
#pragma once

#include "runtime/runtime.h"

enum {
    LANE_BYTES = 4, /* a lane holds one sum, or one group of operands: 4 x 8, 2 x 16 or 32 bits */
    MAX_TILE_ROWS = 6,
    MAX_TILE_COLUMNS = 64,
};

/* What a tile kernel does to each lane. */
typedef enum {
    MAC_I8,  /* 8 bits by int8 into int32, wrapping; only where an instruction does it exactly */
    MAC_I16, /* int16 by an int16 from -255 to 255 into int32, wrapping */
    MAC_F16, /* floats that hold FP16 values; the product and the sum are rounded to FP16 */
    MAC_F32, /* the product and the sum are rounded */
    MAC_FMA, /* as MAC_F32 for products that need no rounding, which may therefore be fused */
    MAC_COUNT
} Mac;

/* One position of a filter, as byte offsets from a row's input and from the weights. */
typedef struct {
    Dim input, weights;
} Tap;

/* A few rows (output positions) by a few vectors of columns (output channels). */
typedef struct {
    const uint8_t *input;
    const Dim *rows;        /* byte offsets from `input`, as many as the kernel has rows */
    const uint8_t *weights; /* for each tap and each group, `vectors` vectors */
    const Tap *taps;
    Dim tap_count;
    Dim groups; /* of input channels in each tap; 1 for a depthwise kernel */
    int vectors;
} Tile;

typedef union {
    int32_t i32[MAX_TILE_ROWS][MAX_TILE_COLUMNS];
    float f32[MAX_TILE_ROWS][MAX_TILE_COLUMNS];
    int64_t i64[MAX_TILE_ROWS][MAX_TILE_COLUMNS];
} Sums;

typedef struct {
    void (*run)(const Tile *tile, Sums *sums); /* sums from zero, in order of taps, then groups */
    int rows, max_vectors, lanes;
} TileKernel;

/* Where the sums of a tile go. */
typedef struct {
    uint8_t *output;
    const Dim *rows; /* byte offsets from `output` */
    int row_count, columns;
    const void *bias; /* for each column, in the output's type */
} Destination;

/* Casts sums to the output's type, adds the bias and stores them. */
typedef void Finish(const Sums *sums, const Destination *to);

/* Turns elements into the operands of a tile kernel. Integers lose `zero_point`. */
typedef void Convert(void *restrict to, const void *restrict from, Dim count, int zero_point);

typedef enum {
    CONVERT_I8_I8,
    CONVERT_I8_I16,
    CONVERT_I16_I16,
    CONVERT_I16_LOW,  /* bits 0 to 7, unsigned, as an int16 */
    CONVERT_I16_HIGH, /* bits 8 to 15, signed, as an int16 */
    CONVERT_FP8E4M3_F32,
    CONVERT_FP8E5M2_F32,
    CONVERT_FP16_F32,
    CONVERT_BF16_F32,
    CONVERT_F32_F32,
    CONVERT_COUNT
} Conversion;

/* What an elementwise operator needs besides its operands. */
typedef struct {
    DType type;            /* of the first operand */
    int32_t parameters[2]; /* the two zero points, or MUL's shift */
    const void *table;
    int32_t low, high, nan; /* the result's range; for CLAMP of floats, bits, and a NaN's result */
    bool rounds;            /* RESCALE: twice; ARITHMETIC_RIGHT_SHIFT: at all; CAST: to FP32 */
    bool ignores_nan;
} Setting;

enum { MAX_MAP_OPERANDS = 3 };

/* Computes each element from those at the same place in the operands. */
typedef void Map(void *restrict to, const void *const from[MAX_MAP_OPERANDS],
                 const Setting *setting, Dim count);

/* Operators work on lanes: int32, float, or for the two widest types int64. */
typedef struct {
    Map *widen[DTYPE_COUNT];  /* elements to lanes; NULL where they are lanes already */
    Map *narrow[DTYPE_COUNT]; /* lanes to elements: wraps, or rounds and makes NaN canonical */
    Map *i32[OP_COUNT], *i64[OP_COUNT], *f32[OP_COUNT]; /* by the first operand's lanes */
    Map *clamp[DTYPE_COUNT];                            /* on elements */
} Maps;

enum { MAX_REDUCTIONS = 256 };

/* Reductions in progress, side by side. */
typedef struct {
    union {
        int32_t i32[MAX_REDUCTIONS];
        float f32[MAX_REDUCTIONS];
    } totals;
    int32_t indexes[MAX_REDUCTIONS], steps_done; /* for ARGMAX */
    Dim count;
    bool ignores_nan;
} Reductions;

typedef enum { BY_SUM, BY_PRODUCT, BY_MAX, BY_MIN, BY_ARGMAX, REDUCTION_KINDS } ReductionKind;

/* Takes `steps` more lanes into each reduction, from an array [steps][count]. */
typedef void Reduce(Reductions *restrict reductions, const void *restrict lanes, Dim steps);

/* One axis of a copy: its length, and the elements from one index to the next on each side. */
typedef struct {
    Dim size, from, to;
} Stride;

typedef void Copy(void *restrict to, const void *restrict from, const Stride *rows,
                  const Stride *columns);

typedef struct {
    TileKernel gemm[MAC_COUNT], depthwise[MAC_COUNT]; /* `run` is NULL where there is none */
    int i8_offset; /* added to the inputs of MAC_I8: 128 if it takes them as unsigned, or 0 */
    Finish *finish[DTYPE_COUNT]; /* by output type */
    Convert *convert[CONVERT_COUNT];
    /* totals->i64 += sums->i32 * 2^shift, wrapping */
    void (*carry_i32)(Sums *restrict totals, const Sums *restrict sums, int rows, int columns,
                      int shift);
    /* Whether the product of any two such values is exact in FP32. */
    bool (*moderate_bf16)(const uint16_t *values, Dim count);
    const Maps *maps;
    Reduce *const (*reduce)[REDUCTION_KINDS]; /* by the accumulator's type */
    Copy *copy[sizeof(int64_t) + 1];          /* by the size of an element */
} Kernels;

/* The portable kernels, overwritten by those of each tier up to `tier`, which is available. */
Kernels kernels_for(Tier tier);

void kernels_install_portable(Kernels *kernels);
void kernels_install_avx2(Kernels *kernels);
void kernels_install_avx512(Kernels *kernels);
void kernels_install_neon(Kernels *kernels);
