/* The pools, the reductions and ARGMAX, one result at a time. */
#pragma once

#include "harness/faults/variant.h"

/* The inputs behind one result, in order. Their types all fit a double. */
typedef struct {
    const Operation *op;
    const double *values;
    Dim count;
    Dim padding; /* the positions of a pool's kernel that have no input */
} Folded;

/* The result, which the output's type must hold unless it is a float. */
typedef double Folder(const Folded *folded);

bool compute_folds(const Operation *op, Folder *fold);

/* Defines the Body `name`, which does only that. */
#define FOLDS_BODY(name, fold)            \
    static bool name(const Operation *op) \
    {                                     \
        return compute_folds(op, fold);   \
    }

/* AVG_POOL2D's result, which for a window without inputs is zero. */
double folded_average(const Folded *folded);

/* Its parts: the sum less the zero points, the quotient, and the output for a quotient. */
double folded_sum(const Folded *folded);
double folded_quotient(const Folded *folded, Dim divisor);
double folded_output(const Folded *folded, double quotient);
