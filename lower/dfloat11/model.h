/* The front end for DFloat11 models: one graph, in which each layer stands alone. */
#pragma once

#include "lower/lowering.h"

void lower_dfloat_model(const char *path, const LowerRequest *request, Lowering *lowering);
