/* Reads MLIR's numbers and tensors of them. Each function leaves the lexer anywhere. */
#pragma once

#include "formats/mlir/types.h"

/* The number at the current token, which it takes: an integer's value, or a float's bits. */
int64_t mlir_take_element(MlirLexer *lexer, const MlirType *type);

/* A `dense` or `dense_resource` attribute, with its data in `arena`. Its size is taken from
 * `*bytes_left` before that is allocated, since a short splat can ask for any amount. */
Tensor mlir_read_constant(MlirLexer *lexer, MlirPlace place, Arena *arena, uint64_t *bytes_left);
