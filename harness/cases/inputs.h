/* Seeded inputs for a graph that comes without any. */
#pragma once

#include "tosa/graph.h"

/* `inputs` matches the main block's, and the graph is valid. Allocates and fills those without
 * data, within the ranges that their consumers need. The values of one depend only on the graph,
 * the seed and its name. */
bool inputs_generate(const Graph *graph, uint64_t seed, Tensor *inputs, Error *error);
