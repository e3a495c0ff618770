/* The catalogue's rows, a file to a family. A row without a name ends each. */
#pragma once

#include "harness/faults/fault.h"

extern const Fault SUM_FAULTS[];
extern const Fault WINDOW_FAULTS[];
extern const Fault POOL_FAULTS[];
extern const Fault RESCALE_FAULTS[];
extern const Fault TABLE_FAULTS[];
extern const Fault RESIZE_FAULTS[];
extern const Fault CAST_FAULTS[];
extern const Fault SUBNORMAL_FAULTS[];
extern const Fault ARITHMETIC_FAULTS[];
extern const Fault FOLDING_FAULTS[];
extern const Fault LAYOUT_FAULTS[];
extern const Fault CONTROL_FAULTS[];
extern const Fault BUFFER_FAULTS[];
