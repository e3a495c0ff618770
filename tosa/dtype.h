/* Element types, and how each is held in memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    DTYPE_UNKNOWN,
    DTYPE_BOOL,    /* uint8_t, 0 or 1 */
    DTYPE_INT4,    /* int8_t, one element to a byte */
    DTYPE_INT8,    /* int8_t */
    DTYPE_INT16,   /* int16_t */
    DTYPE_INT32,   /* int32_t */
    DTYPE_INT48,   /* int64_t, sign-extended */
    DTYPE_UINT8,   /* uint8_t; before TOSA 1.0 only */
    DTYPE_UINT16,  /* uint16_t; before TOSA 1.0 only */
    DTYPE_SHAPE,   /* int64_t; a shape_t of TOSA 1.0 is a tensor of rank 1, possibly empty */
    DTYPE_FP8E4M3, /* its 8 bits */
    DTYPE_FP8E5M2, /* its 8 bits */
    DTYPE_FP16,    /* its 16 bits */
    DTYPE_BF16,    /* its 16 bits */
    DTYPE_FP32,    /* float */
    DTYPE_FP64,    /* double; never in a graph, only in a precise evaluation of one */
    DTYPE_COUNT
} DType;

typedef struct {
    const char *name; /* as in TOSA files */
    size_t size;      /* bytes in memory */
    int bits;
    int64_t min, max;  /* integers and BOOL */
    int fraction_bits; /* floats, like those below */
    int min_exponent;  /* of a normal number */
    double largest;    /* finite */
} DTypeInfo;

extern const DTypeInfo DTYPES[DTYPE_COUNT];

static inline bool dtype_is_float(DType type)
{
    return type >= DTYPE_FP8E4M3;
}

static inline bool dtype_is_fp8(DType type)
{
    return type == DTYPE_FP8E4M3 || type == DTYPE_FP8E5M2;
}

static inline bool dtype_is_unsigned(DType type)
{
    return type == DTYPE_UINT8 || type == DTYPE_UINT16;
}

static inline const char *dtype_name(DType type)
{
    return DTYPES[type].name;
}

static inline size_t dtype_size(DType type)
{
    return DTYPES[type].size;
}

/* DTYPE_UNKNOWN if there is none of that name. */
DType dtype_named(const char *name);

/* Whether `value` is exactly a value of `type`. NaN is one of every float type. */
bool dtype_holds(DType type, double value);
