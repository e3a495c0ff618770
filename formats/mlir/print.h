/* Prints MLIR's types, strings and numbers. Types must be in MLIR_ELEMENT_TYPES, and the thread's
 * locale must be "C". */
#pragma once

#include <stdio.h>

#include "base/memory.h"
#include "tosa/tensor.h"

void mlir_print_bytes(FILE *stream, Bytes bytes);
void mlir_print_string(FILE *stream, const char *text);

/* Whether `name` can follow a '%' or an '@' as it is. */
bool mlir_is_plain_name(const char *name);

/* A tensor, or a !tosa.shape. */
void mlir_print_type(FILE *stream, const Tensor *tensor);

void mlir_print_element(FILE *stream, const Tensor *tensor, Dim offset);

/* "dense<...> : tensor<...>" */
void mlir_print_constant(FILE *stream, const Tensor *tensor);
