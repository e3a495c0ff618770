/* The CPU's peak rates of products, measured in registers and apart from the runtime's kernels. */
#pragma once

#include "bench/timing.h"
#include "runtime/runtime.h"

typedef enum {
    PEAK_NONE,
    PEAK_SEPARATE, /* FP32: a multiply, then an add */
    PEAK_FUSED,
    PEAK_INT8,
    PEAK_INT16,
    PEAK_COUNT
} Peak;

/* Whether the tier multiplies bytes straight into 32-bit sums on this CPU. */
bool tier_has_vnni(Tier tier);

/* Products a second on one thread; zeros for a tier that has no such loops. */
bool measure_peaks(const Timing *timing, Tier tier, double rates[PEAK_COUNT], Error *error);
