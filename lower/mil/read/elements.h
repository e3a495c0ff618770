/* Elements as weight files and packages store them: little endian, and bit after bit from the low
 * end of each byte. */
#pragma once

#include "lower/mil/program.h"

/* How many bytes a tensor of a known shape takes; UINT64_MAX if no file could hold it. */
uint64_t mil_packed_size(const MilType *type);

/* Sets `elements` to those in `packed`, as the dtype's `held_as`, or to NULL if one does not fit
 * it. They are `packed` itself if that has the right layout. */
bool mil_unpack(Arena *arena, const MilType *type, const uint8_t *packed, const void **elements,
                Error *error);
