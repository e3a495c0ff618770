/* Compresses BF16 weights into a group that the DFloat11 authors' kernel decodes. */
#pragma once

#include "formats/dfloat11/group.h"

typedef struct {
    const char *name;
    const void *values; /* BF16, at any alignment */
    size_t count;
} PlainWeights;

/* Joins `members` under one code. The fields of `group` live in `arena`. Refuses what the format
 * cannot hold: an exponent from FIRST_POINTER on, and 2^31 weights or more. */
bool encode_group(Arena *arena, const PlainWeights *members, size_t member_count,
                  int threads_per_block, int bytes_per_thread, CodedGroup *group, Error *error);
