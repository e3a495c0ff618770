/* Parameters and bounds, chosen to suit the data that an operator already has. */
#pragma once

#include "conformance/generator/recipe.h"

/* `tensor` starts as zeros. */
void fill_parameter(const Recipe *recipe, size_t index, Tensor *tensor);

void draw_clamp_bounds(Recipe *recipe);
