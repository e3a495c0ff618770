/* TOSA 1.0 as MLIR text. */
#pragma once

#include <stdio.h>

#include "tosa/graph.h"

/* Whether the first thing after any comments can start an MLIR file. */
bool mlir_recognize(Bytes content);

/* The function `main`, or the only public one. Neither argument need outlive the call, and
 * `source` may be NULL. */
Graph *mlir_read(Bytes content, const char *source, Error *error);

/* The custom form of operators reads better, but changes between releases of MLIR. */
typedef enum { MLIR_CUSTOM_FORM, MLIR_GENERIC_FORM } MlirForm;

/* Writes the graph's variables and one function, so several graphs can share a module. Unless
 * `name` is "main", variable v is called `name`.v. Nodes must be in the order that validation gives
 * them, but need not be legal. A failure leaves part of the text in the stream. */
bool mlir_write_function(const Graph *graph, const char *name, MlirForm form, FILE *stream,
                         Error *error);

/* A module with the function `main`. */
bool mlir_write(const Graph *graph, FILE *stream, Error *error);
