/* A tensor is a type, a shape and bytes. */
#pragma once

#include "base/error.h"
#include "tosa/dtype.h"

/* A size, a coordinate or a count of elements. */
typedef int64_t Dim;

static inline Dim min_dim(Dim a, Dim b)
{
    return a < b ? a : b;
}

static inline Dim max_dim(Dim a, Dim b)
{
    return a > b ? a : b;
}

static inline Dim divide_up(Dim dividend, Dim divisor)
{
    return (dividend + divisor - 1) / divisor;
}

Dim common_divisor(Dim a, Dim b); /* the greatest */

enum { MAX_RANK = 32 }; /* TOSA's own limit when no level is chosen */

/* What a file leaves unstated. Validation fills these in, so nothing that runs has them. */
enum { RANK_OPEN = -1, DIM_OPEN = -1 };

typedef struct {
    int rank;
    Dim dims[MAX_RANK];
} Shape;

/* SHAPE(1, 8, 8, 3). Rank 0 is (Shape){0}. */
#define SHAPE(...) ((Shape){(int)(sizeof((Dim[]){__VA_ARGS__}) / sizeof(Dim)), {__VA_ARGS__}})

typedef struct {
    DType type;
    Shape shape;
    void *data; /* row-major, elements as DType describes; aligned only to an element */
} Tensor;

bool shape_equal(const Shape *a, const Shape *b);
bool shape_is_open(const Shape *shape);

/* The number of elements, or -1 if the shape is open, has a negative size, or overflows. */
Dim shape_size(const Shape *shape);

/* The same, of the axes from `begin` up to `end`. */
Dim axes_size(const Shape *shape, int begin, int end);

/* 1 is the last axis. Axes that a shape lacks have size 1. */
Dim size_from_end(const Shape *shape, int position);

/* Fills the open parts of `shape` from `known`. False, and no change, if they disagree. */
bool shape_merge(Shape *shape, const Shape *known);

/* The coordinates of element `offset`, held as a shape. */
Shape shape_coordinates(const Shape *shape, Dim offset);

/* For messages: printf("%s", shape_text(&shape).text) gives "[1, ?, 3]". */
typedef struct {
    char text[160];
} ShapeText;
ShapeText shape_text(const Shape *shape);

static inline Dim tensor_count(const Tensor *tensor)
{
    return shape_size(&tensor->shape);
}

static inline size_t tensor_bytes(const Tensor *tensor)
{
    return (size_t)tensor_count(tensor) * dtype_size(tensor->type);
}

/* Gives `tensor`, whose type and shape are set, data that is not yet initialized. */
bool tensor_allocate(Tensor *tensor, Error *error);
void tensor_free(Tensor *tensor);

/* An element of an integer or BOOL tensor. Setting keeps the bits that the storage holds. */
int64_t tensor_int(const Tensor *tensor, Dim offset);
void tensor_set_int(Tensor *tensor, Dim offset, int64_t value);

/* The bits that store an element of any tensor. */
uint64_t tensor_bits(const Tensor *tensor, Dim offset);

/* An element of any tensor. Setting rounds for a float type; an integer type must hold `value`. */
double tensor_real(const Tensor *tensor, Dim offset);
void tensor_set_real(Tensor *tensor, Dim offset, double value);
