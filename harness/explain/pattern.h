/* Describes the wrong elements of a tensor. */
#pragma once

#include "harness/explain/explanation.h"
#include "tosa/graph.h"

typedef struct {
    const Value *value;
    const Tensor *got, *expected;
    const bool *is_wrong; /* by element; at least one is */
} WrongTensor;

/* Fills `tensor`, `pattern`, `heat` and `ulps`. */
void pattern_describe(const WrongTensor *wrong, Explanation *explanation);
