/* The files of conformance/suites, compiled in so that they work from anywhere. */
#pragma once

#include "base/memory.h"

/* NULL ends them. */
extern const char *const BUILT_IN_NAMES[];

/* Without data if there is no such suite. */
Bytes built_in_suite(const char *name);
