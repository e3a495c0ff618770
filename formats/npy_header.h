/* The part of a .npy file that says what its data is. */
#pragma once

#include <stdio.h>

#include "tosa/tensor.h"

/* As NumPy spells it: {'i', 4} is int32. The kinds are b, i, u, f and V (raw bytes). */
typedef struct {
    char kind;
    size_t size;
} NpyType;

typedef struct {
    NpyType type;
    bool big_endian, fortran_order;
    Shape shape;
} NpyHeader;

/* Leaves `stream` at the data, having checked that the file holds exactly what the header says. */
bool npy_header_read(FILE *stream, NpyHeader *header, Error *error);

/* For little-endian data in row-major order. */
void npy_header_write(FILE *stream, NpyType type, const Shape *shape);
