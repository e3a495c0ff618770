/* Products of matrices, for the operators that are built on them. */
#pragma once

#include "lower/blocks.h"

/* NumPy's matmul, of FP32 or INT32 operands with rank 2 or more. */
Value *emit_matrix_product(Lowering *lowering, Value *a, Value *b);

/* Swaps the last two axes, if there are two. */
Value *emit_matrix_transpose(Lowering *lowering, Value *input);
