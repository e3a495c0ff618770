/* Protects the program from what it may inherit, and from signals. */
#pragma once

#include "base/error.h"

/* Call it first. Afterwards a failed write is an error to report, not a sudden death. */
void process_prepare(void);

/* Adds to the environment's limits, which workers inherit. */
bool process_set_limits(const char *settings, Error *error);

/* Checks the environment's limits and caps the memory. `threads` is 0 for one on each CPU. */
bool process_apply_limits(int threads, Error *error);

/* Holds back Ctrl-C and other requests to end. The descriptor can be read once one has come. */
bool process_catch_interruptions(int *descriptor, Error *error);
