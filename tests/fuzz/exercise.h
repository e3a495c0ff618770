/* Takes a model as far as it goes: reading, lowering, validation, writing and execution. */
#pragma once

#include "harness/cases/case.h"
#include "tests/fuzz/outcome.h"

/* A valid graph that is small enough runs on the reference and on each tier of the runtime, whose
 * bits must agree. `variant` chooses the format and version in which the graph is also written. */
void exercise_model(const char *path, CaseOptions options, size_t variant, Outcome *outcome);
