/* Exact codes for a rounding that TOSA cannot express, such as one with a fused multiply-add or a
 * division: the graph estimates each code, and settles it against the least float of the next. */
#pragma once

#include "lower/caffe2/int8/parameters.h"

/* A function that never falls, and is value * slope + zero_point but for rounding. */
typedef struct Staircase Staircase;
struct Staircase {
    double (*code)(const Staircase *stairs, float value); /* whole, not yet saturated */
    float slope;
    float divisor; /* for a `code` that divides instead */
    int32_t zero_point;
};

/* A `code` that rounds fma(value, slope, zero_point), as DNNLOWP does. */
double staircase_fused(const Staircase *stairs, float value);

/* The least float that gives `code` or more. */
float staircase_threshold(const Staircase *stairs, double code);

/* The codes of FP32 `values`, none of them NaN. Each takes the staircase that the INT32 `choice`
 * gives it, which broadcasts, and is not read if `count` is 1. All have one zero point. */
Value *emit_staircases(Lowering *lowering, Value *values, const Staircase *stairs, size_t count,
                       Value *choice);
