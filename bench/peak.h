/* The CPU's peak rate of FP32 products, measured apart from the runtime's kernels. */
#pragma once

#include "runtime/runtime.h"

/* Each does the same number of products, in registers. */
typedef struct {
    void (*separate)(void); /* a multiply, then an add */
    void (*fused)(void);
} PeakLoops;

/* NULLs for a tier that does not fuse. */
extern const PeakLoops PEAK_LOOPS[TIER_COUNT];
