/* The rules of operators that sum or multiply many terms. */
#pragma once

#include "harness/precision/rules.h"

/* tosa_reference_check_dotproduct, without its statistics. */
bool fill_dot_product(Allowances *allowances);
bool sums_are_exact(const Step *step, bool *exact);

/* REDUCE_PRODUCT */
bool fill_product(Allowances *allowances);
bool products_are_exact(const Step *step, bool *exact);

/* The specification's output_bnd: the operator applied to magnitudes, in FP64. */
Tensor *dot_product_magnitudes(const Step *step);

/* Sets every element of `count` tensors of one shape to the largest magnitude, or to a NaN. */
void spread_maximum(Tensor *tensors, size_t count);

/* The operand that has, in each of its `lines`, one factor of every term of an output: the weights
 * if there are any. False for pooling and Fourier transforms, which have no such operand. */
bool step_terms(const Step *step, size_t *operand, Lines *lines);
