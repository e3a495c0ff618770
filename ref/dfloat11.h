/* The reference decoder of DFloat11: one code after another, using neither index. */
#pragma once

#include "formats/dfloat11/group.h"

/* Writes coded_group_weights() BF16 values. `group` has passed coded_group_check. */
bool ref_decode_group(const CodedGroup *group, uint16_t *weights, Error *error);

/* The same, and says how many weights it wrote, even if it fails. */
bool ref_decode_counting(const CodedGroup *group, uint16_t *weights, size_t *decoded, Error *error);
