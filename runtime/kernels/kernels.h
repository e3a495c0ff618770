/* The table of kernels: the only code that differs between tiers. A kernel is named
 * <family>_<type>, and the file that installs it gives its instruction set. */
#pragma once

#include "runtime/runtime.h"

enum {
    LANE_BYTES = 4, /* a lane holds one sum, or one group of operands: 4 x 8, 2 x 16 or 32 bits */
    CACHE_LINE = 64,
    MAX_TILE_ROWS = 6,
    MAX_TILE_COLUMNS = 64,
};

/* What a tile kernel does to each lane. */
typedef enum {
    MAC_I8,        /* 8 bits by int8 into int32, wrapping; a depthwise weight is as in MAC_I16 */
    MAC_I16,       /* int16 by an int16 from -255 to 255 into int32, wrapping */
    MAC_F16,       /* floats that hold FP16 values; the product and the sum are rounded to FP16 */
    MAC_F32,       /* the product and the sum are rounded */
    MAC_FMA,       /* as MAC_F32 for products that need no rounding, which may therefore be fused */
    MAC_FROM_FP16, /* MAC_FMA that widens FP16 inputs as it loads them */
    MAC_FROM_BF16, /* MAC_F32 that widens BF16 inputs as it loads them */
    MAC_FMA_FROM_BF16, /* MAC_FMA that does so */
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
    /* 1 or 2 if the taps come in evenly spaced threes, and the rows are that many such spaces
     * apart, so that neighbours share inputs. Otherwise 0. */
    int overlap_stride;
} Tile;

typedef union {
    int32_t i32[MAX_TILE_ROWS][MAX_TILE_COLUMNS];
    float f32[MAX_TILE_ROWS][MAX_TILE_COLUMNS];
    int64_t i64[MAX_TILE_ROWS][MAX_TILE_COLUMNS];
} Sums;

/* Where the sums of a tile go. */
typedef struct {
    uint8_t *output;
    const Dim *rows; /* byte offsets from `output` */
    int row_count, columns;
    const void *bias; /* for each column, in the output's type */
    bool is_short;    /* the output has 16 bits */
} Destination;

/* Sums from zero, in order of taps, then groups. Then adds the bias, and stores whole vectors of
 * INT32 or FP32. It may compute and store all of its rows, even if `row_count` is less. */
typedef struct {
    void (*run)(const Tile *tile, const Destination *to);
    int rows, max_vectors, lanes;
    bool stores_short; /* it can also store the 16-bit type of its inputs */
} TileKernel;

/* Casts sums, whose NaNs are canonical, to the output's type, adds the bias and stores them. */
typedef void Finish(const Sums *sums, const Destination *to);

/* totals->i64 += sums->i32 * 2^shift, wrapping. The first part does not read the totals. */
typedef struct {
    int rows, columns, shift;
    bool is_first;
} Carry;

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

/* What is known of all the shifts of a RESCALE: nothing, that they are below 32, or above. */
typedef enum { SHIFTS_ANY, SHIFTS_LOW, SHIFTS_HIGH } Shifts;

/* What an elementwise operator needs besides its operands. */
typedef struct {
    DType type;            /* of the first operand */
    int32_t parameters[2]; /* the two zero points, or MUL's shift */
    const void *table;
    int32_t low, high, nan; /* the result's range; for CLAMP of floats, bits, and a NaN's result */
    int32_t factor, offset, shift; /* of a ramp */
    Shifts shifts;
    bool rounds; /* RESCALE: twice; ARITHMETIC_RIGHT_SHIFT: at all; CAST: to FP32 */
    bool ignores_nan;
} Setting;

enum { MAX_MAP_OPERANDS = 3 };

/* Computes each element from those at the same place in the operands. */
typedef void Map(void *restrict to, const void *const from[MAX_MAP_OPERANDS],
                 const Setting *setting, Dim count);

/* A ramp gives clip(x, low, high) * factor + offset, wrapping. This is where x comes from. */
typedef enum {
    RAMP_I8,      /* INT8 elements */
    RAMP_I32,     /* lanes */
    RAMP_SHIFTED, /* lanes / 2^shift, with halves rounded up */
    RAMP_F32,     /* floats, rounded; `low` and `high` are within 2^22, and a NaN gives `low` */
    RAMP_PRODUCT, /* likewise, of int32 lanes as floats times a second operand */
    RAMP_SOURCES
} RampSource;

/* Operators work on lanes: int32, float, or for the two widest types int64. */
typedef struct {
    /* Each of these three makes a NaN canonical. */
    Map *widen[DTYPE_COUNT];  /* elements to lanes; NULL where they are lanes already */
    Map *narrow[DTYPE_COUNT]; /* lanes to elements: wraps or rounds */
    Map *round[DTYPE_COUNT];  /* narrows and widens again; for FP16 and BF16 */
    Map *i32[OP_COUNT], *i64[OP_COUNT], *f32[OP_COUNT];  /* by the first operand's lanes */
    Map *ramp_i32[RAMP_SOURCES], *ramp_i8[RAMP_SOURCES]; /* `ramp_i8` takes the factor for 1 */
} Maps;

enum { MAX_REDUCTIONS = 512, FEW_REDUCTIONS = 16 };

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

/* Reduces `count` runs of `length` elements, in any order, to an element each. It is false if the
 * order could matter, which is for a float that is NaN or a zero of either sign. */
typedef bool Fold(void *restrict to, const void *restrict runs, Dim count, Dim length);

/* One axis of a copy: its length, and the elements from one index to the next on each side. */
typedef struct {
    Dim size, from, to;
} Stride;

enum { MIN_TRANSPOSED_BYTES = 16 }; /* along each axis */

typedef void Copy(void *restrict to, const void *restrict from, const Stride *rows,
                  const Stride *columns);

/* For memory that is about to be read in runs too short for the CPU to fetch ahead. */
static inline void prefetch(const uint8_t *bytes, Dim count)
{
    for (Dim at = 0; at < count; at += CACHE_LINE)
        __builtin_prefetch(bytes + at, 0, 2);
}

/* A BF16 value from its exponent and a byte with its sign and mantissa. */
static inline uint16_t joined_weight(uint8_t exponent, uint8_t rest)
{
    return (uint16_t)(((uint16_t)(rest * 0x101) & 0x807f) | exponent << 7);
}

typedef void JoinWeights(uint16_t *restrict to, const uint8_t *restrict exponents,
                         const uint8_t *restrict rests, size_t count);

typedef struct {
    TileKernel gemm[MAC_COUNT], depthwise[MAC_COUNT]; /* `run` is NULL where there is none */
    int i8_offset;     /* added to the inputs of gemm[MAC_I8]: 128 if they are unsigned, or 0 */
    int i8_max_weight; /* the greatest magnitude for which that kernel is exact */
    Finish *finish[DTYPE_COUNT]; /* by output type */
    Convert *convert[CONVERT_COUNT];
    void (*carry_i32)(Sums *restrict totals, const Sums *restrict sums, Carry carry);
    /* totals -= values * factor, wrapping */
    void (*subtract_i32)(uint32_t *restrict totals, const uint32_t *restrict values,
                         uint32_t factor, Dim count);
    /* Whether the product of any two such values is exact in FP32. */
    bool (*moderate_bf16)(const uint16_t *values, Dim count);
    bool (*within_i8)(const int8_t *values, Dim count, int low, int high);
    bool (*fp16_values)(const float *values, Dim count); /* whether FP16 can hold each */
    const Maps *maps;
    Reduce *const (*reduce)[REDUCTION_KINDS]; /* by the accumulator's type */
    Fold *const (*fold)[REDUCTION_KINDS];     /* by the elements' type; or NULL */
    Copy *copy[sizeof(int64_t) + 1];          /* by the size of an element */
    /* A copy whose `rows` lie together in the source, and whose `columns` in the target. */
    Copy *transpose[sizeof(int64_t) + 1];
    /* Likewise, or NULL, for columns that fill a cache line. `stream_lines` stores past the cache,
     * so the target must be whole, aligned lines. */
    Copy *transpose_lines[sizeof(int64_t) + 1], *stream_lines[sizeof(int64_t) + 1];
    /* The table's element at each int32 lane. An index beyond 0 to `high` stands for 0. */
    Map *look_up[sizeof(int64_t) + 1];
    JoinWeights *join_weights;
} Kernels;

/* The portable kernels, overwritten by those of each tier up to `tier`, which is available. */
Kernels kernels_for(Tier tier);

void kernels_install_portable(Kernels *kernels);
void kernels_install_avx2(Kernels *kernels);
void kernels_install_avx512(Kernels *kernels);
void kernels_install_vnni(Kernels *kernels);
void kernels_install_neon(Kernels *kernels);

/* The part of a tier that is not for dot products, which is compiled on its own. */
void kernels_install_portable_maps(Kernels *kernels);
void kernels_install_moves(Kernels *kernels);
void kernels_install_avx2_maps(Kernels *kernels);
void kernels_install_avx512_maps(Kernels *kernels);
