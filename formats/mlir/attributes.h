/* Reads what an operation says beside its operands. Each function leaves the lexer anywhere. */
#pragma once

#include "formats/mlir/parser.h"
#include "tosa/operators.h"

/* Those of the operator table, but for blocks and a variable's. Lists and strings are in the
 * lexer's arena. */
Attributes mlir_read_attributes(MlirLexer *lexer, const MlirOperation *operation, Op op);

/* Fails if the operation has none of that name. */
MlirPlace mlir_require(MlirLexer *lexer, const MlirOperation *operation, const char *attribute);

const char *mlir_read_name(MlirLexer *lexer, MlirPlace place);

/* The first name in a location, or NULL. */
const char *mlir_read_origin(MlirLexer *lexer, MlirPlace location);

/* The `count` names of a function's arguments, or of its results. NULL on failure. */
const char **mlir_read_interface(MlirLexer *lexer, const MlirOperation *function, bool of_results,
                                 size_t count);
