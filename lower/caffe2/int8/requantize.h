/* The ways in which sums and reals become codes. Zero points are Caffe2's, from 0 to 255. */
#pragma once

#include "lower/caffe2/int8/parameters.h"

/* INT32 values with a bound on their magnitude, which no data can exceed. */
typedef struct {
    Value *value;
    int64_t bound;
} Sums;

/* The INT8 value for a whole number, saturated as a code. */
int8_t stored_code(double code);

/* Single RESCALEs, which round ties up. `factor` is positive and keeps 31 bits. */

/* (codes - zero_point) * factor as INT32, for a factor below 2^21. */
Value *emit_widened_codes(Lowering *lowering, Value *codes, int32_t zero_point, double factor);

/* sums * factor + zero_point as codes. */
Value *emit_rescaled_codes(Lowering *lowering, Sums sums, double factor, int32_t zero_point);

/* The engines' own roundings of sums * factor + zero_point. */

/* DNNLOWP's: the product is a float, and its ties go to even. */
Value *emit_dnnlowp_codes(Lowering *lowering, Value *sums, float factor, int32_t zero_point);

/* QNNPACK's for layers: to 31 fraction bits, then ties away from zero. 2^-32 <= factor < 1. */
Value *emit_qnnpack_layer_codes(Lowering *lowering, Sums sums, float factor, int32_t zero_point);

/* QNNPACK's for averages: the product is exact, and its ties go away from zero. */
Value *emit_qnnpack_average_codes(Lowering *lowering, Sums sums, float factor, int32_t zero_point);
