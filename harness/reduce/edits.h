/* The ways to make a case simpler. Each numbers the places that it can change, and at each place
 * its steps, from the boldest to the most timid. A step that worked is taken again. */
#pragma once

#include "harness/reduce/draft.h"

typedef enum { EDIT_MADE, EDIT_NOT_MADE, EDIT_PAST_STEPS, EDIT_PAST_PLACES } EditResult;

typedef EditResult Edit(Draft *draft, size_t place, size_t step);

static inline EditResult edit_made_if(bool made)
{
    return made ? EDIT_MADE : EDIT_NOT_MADE;
}

/* These three are also safe on an illegal graph. */
Edit edit_drop_invocation, edit_drop_operator, edit_drop_output;

Edit edit_bypass_operator, edit_drop_operand;
Edit edit_crop_axis, edit_drop_axis;
Edit edit_plain_attribute, edit_plain_runs, edit_small_element;
