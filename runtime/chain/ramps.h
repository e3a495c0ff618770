/* Runs of conversions, clips and constant integer steps, each as one ramp kernel. */
#pragma once

#include "runtime/chain/stage.h"

/* Each of these takes the stage that has the operand's lanes, and makes one to use instead of the
 * general kernel. That reads past the operand where it can. */

/* False if a ramp cannot be this RESCALE, whose zero points are among the stage's settings. */
bool ramp_for_rescale(const Chain *chain, size_t operand, const Setting *rescale,
                      int64_t multiplier, int64_t shift, Stage *ramp);

/* For a sum that is required to fit. */
Stage ramp_for_add(const Chain *chain, size_t operand, int32_t term);

/* These two take bounds of at most 16 bits. */
Stage ramp_for_clamp(const Chain *chain, size_t operand, int32_t low, int32_t high);
Stage ramp_for_floats(const Chain *chain, size_t operand, int32_t low, int32_t high);

/* False unless the operand is a ramp that can store INT8 elements itself. */
bool ramp_for_int8(const Chain *chain, size_t operand, Stage *ramp);
