/* Tensors to compare a model's with: the original checkpoint, or another decoder's results. */
#pragma once

#include "formats/safetensors.h"

/* `path` is safetensors, or a folder with a NAME.npy for each tensor, where BF16 is uint16. */
bool comparand_read(Arena *arena, const char *path, Checkpoint *comparand, Error *error);

/* Whether `theirs` has the bits of `ours`, which may have only the start of its
 * data. `owner` names theirs in the message. Either may be flat, and theirs may hold BF16 as 16-bit
 * integers. */
bool comparand_matches(const StoredTensor *ours, const StoredTensor *theirs, const char *owner,
                       Error *error);

/* Puts "tensor 'name', weight N at [i, j]" in front of the error's message. */
void weight_locate(const char *tensor, const Shape *shape, size_t index, Error *error);
