/* A tensor written out in a document: one flat list, or lists nested as its shape says. */
#pragma once

#include "formats/document.h"
#include "tosa/tensor.h"

/* What becomes of a real that lies between two values of a float type. */
typedef enum { VALUES_EXACT, VALUES_ROUNDED } ValuesMode;

/* The shape that the nesting suggests. */
bool values_shape(const Item *values, Shape *shape, Error *error);

/* Checks only the lengths of the lists, so that it can come before any allocation. */
bool values_check_shape(const Item *values, const Shape *shape, Error *error);

/* Fills the tensor's data from values that have passed values_check_shape. */
bool values_read(const Item *values, ValuesMode mode, Tensor *tensor, Error *error);
