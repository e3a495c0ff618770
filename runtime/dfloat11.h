/* The runtime's decoder of DFloat11. Like a GPU, it starts each slice where the indexes say. */
#pragma once

#include "formats/dfloat11/group.h"
#include "runtime/runtime.h"

/* Writes coded_group_weights() BF16 values. `group` has passed coded_group_check. Indexes that
 * contradict the codes are an error. `threads` may be NULL. */
bool runtime_decode_group(const CodedGroup *group, Tier tier, Threads *threads, uint16_t *weights,
                          Error *error);
