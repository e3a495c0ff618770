/* Lowers and runs small MIL programs that a test writes as text. */
#pragma once

#include "tosa/graph.h"

/* The function `main`. */
typedef struct {
    const char *inputs;  /* "tensor<fp32, [2]> x, ..." */
    const char *body;    /* "tensor<fp32, [2]> y = relu(x = x); ..." */
    const char *outputs; /* NULL for "y" */
    int opset;           /* 0 for 18 */
} MilText;

/* A graph that is valid at level 8K, which the caller destroys, or NULL. */
Graph *lower_mil_text(const MilText *text, Error *error);

/* Runs on the reference. `inputs` has the elements of each input, which are rounded to its type.
 * The outputs last as long as the graph. */
const Tensor *run_on_reals(Graph *graph, const double *const *inputs);
