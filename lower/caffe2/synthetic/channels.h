/* Decides how many channels each layer of a net has, where its weights do not say. */
#pragma once

#include "lower/caffe2/model.h"

/* The output channels of each Conv, ConvTranspose and FC, by the operator's index, or NULL after a
 * failure. `workspace` holds the inputs and the weights that exist. Choices go into the notes. */
const Dim *plan_channels(const NetModel *model, Workspace *workspace);
