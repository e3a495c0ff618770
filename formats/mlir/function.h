/* Turns a parsed function into a graph. */
#pragma once

#include "formats/mlir/parser.h"
#include "tosa/graph.h"

typedef LIST(const MlirOperation *) MlirOperations;

/* `graph` is empty, and `function` has a body. `variables` are those of its module. */
void mlir_read_function(MlirLexer *lexer, const MlirOperation *function,
                        const MlirOperations *variables, Graph *graph);
