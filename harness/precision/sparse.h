/* Data on which the precision rules cannot be too wide. */
#pragma once

#include "harness/precision/step.h"

/* Makes the same operator with small integers for its floats, and so few terms in each sum or
 * product that no order needs rounding. `found` says whether an output of zeros then fails. */
bool step_make_sparse(const Step *step, Step *sparse, bool *found);
