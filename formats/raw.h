/* A tensor's bare elements, for boards and test benches. Write errors are left in the stream. */
#pragma once

#include <stdio.h>

#include "tosa/tensor.h"

/* The bytes as they are in memory: see DType. */
void raw_print_bytes(const Tensor *tensor, FILE *stream);

/* Allocates and fills `tensor`, whose type and shape are set, from a file of exactly those bytes.
 * On failure there is no data. */
bool raw_read_bytes(const char *path, Tensor *tensor, Error *error);

/* A C header with an array of the same bytes. Its name is "tosa_" and `name`, with an underscore
 * for each character that C does not allow. */
void raw_print_c(const Tensor *tensor, const char *name, FILE *stream);

/* For Verilog's $readmemh: a line for each element, with as many bits as its type has. */
void raw_print_hex(const Tensor *tensor, FILE *stream);
