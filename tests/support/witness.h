/* The runtime as a second witness: each available tier must give the reference's bits. */
#pragma once

#include "runtime/runtime.h"

/* Each has an allocation of its exact size, so that a sanitizer sees any access outside it. The
 * data starts as a poison value. */
Tensor *tensors_like(Arena *arena, const ValueList *values);

Program *compile_or_abort(const Graph *graph, RuntimeOptions options);

/* Runs a valid graph on every tier, on one thread and on two. Without `expected`, any values and
 * any finding about the parameters will do. */
void check_every_tier(const Graph *graph, const Tensor *inputs, const Tensor *expected,
                      const char *what);

/* Returns whether the data kept to every REQUIRE, so that the outputs were compared. */
bool check_against_reference(const Graph *graph, const Tensor *inputs, const char *what);
