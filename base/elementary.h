/* Elementary functions whose rounded results are the same on every machine. */
#pragma once

typedef enum {
    FUNCTION_EXP,
    FUNCTION_LOG,
    FUNCTION_SIN,
    FUNCTION_COS,
    FUNCTION_TANH,
    FUNCTION_ERF,
    FUNCTION_SIGMOID,
    FUNCTION_RSQRT,
    FUNCTION_POW,       /* the only one that uses y */
    FUNCTION_SIN_TURNS, /* sin(2 pi x), for x from -1/4 to 1/4 */
} Function;

/* The binary float format to which the caller will round. */
typedef struct {
    int fraction_bits, min_exponent;
} Precision;

#define DOUBLE_PRECISION ((Precision){52, -1022})

/* A double that rounds, to nearest in `precision`, to the same value as the exact result does.
 * `precision` is a double's, or has at most 32 fraction bits. */
double elementary(Function function, double x, double y, Precision precision);
