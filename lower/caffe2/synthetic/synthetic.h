/* Seeded stand-ins for the weights that a model lacks. */
#pragma once

#include "lower/caffe2/model.h"

/* Adds them to `workspace`, which holds the inputs and the other weights. Each is scaled for what
 * reaches its layer when the net runs on a seeded sample. */
void define_synthetic_weights(const NetModel *model, Workspace *workspace);
