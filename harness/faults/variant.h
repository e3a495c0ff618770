/* What the body of a fault is made from. Most run the operator's own body on other operands or
 * attributes, or change its result. Nothing is validated again, so keep indexes in bounds. */
#pragma once

#include "harness/faults/families.h"
#include "ref/elements.h"

/* The right results. */
bool compute_correctly(const Operation *op);

/* An operation whose attributes and inputs may be changed. Do not move it. */
typedef struct {
    Operation op;
    Attributes attributes;
    const Tensor **in;
} Altered;

bool alter(const Operation *op, Altered *altered);

/* Replaces an input with a copy, in scratch memory, for the caller to change. NULL on failure. */
Tensor *alter_input(Altered *altered, size_t index);

/* All zeros, in scratch memory. NULL on failure. */
Tensor *scratch_tensor(const Operation *op, DType type, const Shape *shape);

/* The results with other attributes, or with one other input. NULL, for no input, gives false. */
bool compute_with_attributes(const Operation *op, const Attributes *attributes);
bool compute_with_input(const Operation *op, size_t index, const Tensor *input);

static inline DType node_input_type(const Node *node, size_t index)
{
    return node->inputs.items[index]->tensor.type;
}

static inline DType node_output_type(const Node *node)
{
    return node->outputs.items[0]->tensor.type;
}

/* Fills `to` with copies of the first `count` elements of `from`. */
void repeat_elements(Tensor *to, const Tensor *from, Dim count);

/* A scratch tensor in which every batch is the first, or NULL on failure. */
Tensor *first_batch_repeated(const Operation *op, const Tensor *tensor);

/* For Fault.applies, by the first input or the result. */
bool takes_floats(const Node *node);
bool takes_integers(const Node *node);
bool takes_int8(const Node *node);
bool gives_int48(const Node *node);
bool has_batches(const Node *node);
