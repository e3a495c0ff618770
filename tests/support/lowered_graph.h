/* Finishes and runs the graphs that tests of the lowering emit. */
#pragma once

#include "lower/lowering.h"

/* Finishes the lowering, which must succeed and give a graph that is valid at level 8K. */
Graph *finish_lowered(Lowering *lowering);

/* Runs a valid graph on the reference, which must succeed. `inputs` has the data of each input, in
 * order. The outputs last as long as the graph. */
const Tensor *run_lowered(Graph *graph, const void *const *inputs);

size_t count_operators(const Graph *graph, Op op);
