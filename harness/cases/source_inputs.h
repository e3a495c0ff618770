/* Seeded inputs for a model of another framework. */
#pragma once

#include "lower/lower.h"

/* Of the inputs that have no data, fills the floats and those with a hint. The graph is valid. */
bool source_inputs_generate(const Lowered *lowered, uint64_t seed, Tensor *inputs, Error *error);
