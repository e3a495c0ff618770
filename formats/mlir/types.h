/* Reads MLIR's types. Each function leaves the lexer anywhere. */
#pragma once

#include "formats/mlir/lexer.h"
#include "tosa/tensor.h"

typedef struct {
    DType element; /* for a quantized type its storage; signless, as in TOSA 1.0 */
    bool is_unsigned;
    Shape shape;
} MlirType;

/* Of rank 0. */
MlirType mlir_read_element_type(MlirLexer *lexer, MlirPlace place);

/* A tensor or a !tosa.shape. */
MlirType mlir_read_type(MlirLexer *lexer, MlirPlace place);

/* Fails at `place` unless `actual`, which is that of `what`, is the type written there. */
void mlir_check_type(MlirLexer *lexer, MlirPlace place, const char *what, const Tensor *actual);
