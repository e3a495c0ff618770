/* The constant arguments of activations and normalizations. */
#pragma once

#include "lower/mil/call.h"

/* A scalar that has no default. */
double call_coefficient(Call *call, const char *name);

/* A float tensor with the sizes that `shape` has on `axes`, as FP32 and reshaped to broadcast. */
Value *call_coefficients(Call *call, const char *name, const Shape *shape, uint32_t axes);

#define CHANNEL_AXIS_BIT (UINT32_C(1) << 1)

/* Whether `x` has at least `rank` axes, and nothing has failed. */
bool call_expect_least_rank(Call *call, const Value *x, int rank);
