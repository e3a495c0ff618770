/* How TOSA files lay out the elements of a constant. */
#pragma once

#include "base/memory.h"
#include "tosa/target.h"
#include "tosa/tensor.h"

/* The bytes that `count` elements take in a file; SIZE_MAX if that overflows. */
size_t stored_size(DType type, Version version, Dim count);

/* Why `stored` is not the data of a tensor of this type and shape, or NULL if it is. */
const char *stored_defect(Bytes stored, const Tensor *tensor, Version version);

/* Whether the stored bytes can be the tensor's data as they are, and where they are. */
bool stored_is_usable(Bytes stored, const Tensor *tensor, Version version);

/* Fills the tensor's data, which may start where `stored` does. */
void stored_decode(const uint8_t *stored, Tensor *tensor, Version version);

/* The tensor's own data if the layouts match, otherwise a copy in `arena`. */
bool stored_encode(const Tensor *tensor, Version version, Arena *arena, Bytes *stored,
                   Error *error);
