/* Memory for a plugin's tensors, in which a stray write shows and harms nothing of ours. */
#pragma once

#include <tosacheck/tosacheck.h>

#include "base/memory.h"
#include "tosa/tensor.h"

typedef struct {
    const char *role, *name; /* for messages */
    const void *original;    /* what the data must still be; NULL for an output */
    uint8_t *data;
    size_t size;
} Fenced;

typedef struct {
    Arena *arena;
    LIST(Fenced) list;
} Fences;

/* Describes a fenced copy of the tensor, which must not be changed. One without data gets none. */
bool fence_operand(Fences *fences, const char *role, const char *name, const Tensor *tensor,
                   tc_tensor *copy, Error *error);

/* Describes fenced room for the tensor, with each byte set to `fill`. */
bool fence_output(Fences *fences, const char *name, const Tensor *tensor, uint8_t fill,
                  tc_tensor *room, Error *error);

/* STATUS_FAULTY if a fence is broken or an operand has changed. */
bool fences_check(const Fences *fences, Error *error);
