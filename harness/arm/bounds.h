/* The "bounds" that Arm's verifier reads beside each FP64 result: the part of the specification's
 * precision rule that depends on the operands. */
#pragma once

#include "tosa/graph.h"

/* The bounds of `results`, which a precise run gave for `inputs`. For an inexact RESCALE they are
 * the greatest values allowed, and `results` become the least. Only a graph of one operator besides
 * constants has bounds; any other is STATUS_UNSUPPORTED. */
const Tensor *arm_bounds(Arena *arena, const Graph *graph, const Tensor *inputs, Tensor *results,
                         Error *error);
