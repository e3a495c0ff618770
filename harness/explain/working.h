/* Shows how the reference arrives at one element. */
#pragma once

#include "harness/explain/explanation.h"
#include "harness/precision/step.h"

/* Fills `working` for element `offset` of the step's first result. It stays empty unless the
 * arithmetic that it shows ends in the reference's value. */
void working_show(const Step *step, Dim offset, Explanation *explanation);
