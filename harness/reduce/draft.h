/* A copy of a case that is being changed. Only its main block is ever edited. */
#pragma once

#include "harness/cases/case.h"
#include "tosa/builder.h"

typedef struct {
    size_t operators;      /* in all blocks that are used, without constants */
    Dim elements, largest; /* of all tensors, and of the largest; tables are left out */
} CaseSize;

CaseSize case_size(const Case *test);

/* Until it is closed, each input of the graph has data like a constant: that of every invocation,
 * one after the other. Data is shared with the base, so it is replaced and never overwritten. */
typedef struct {
    const Case *base;
    Case test;
    Builder builder; /* for the main block */
    Error error;
    LIST(Node *) operators; /* of the main block when it was copied, in order, without constants */
    size_t invocation_count;

    const Tensor *recorded; /* the base's values in the reference's run, by index; or NULL */
    const Value *wrong;     /* the output in which the backend is wrong, or NULL */
    Shape wrong_at;         /* the coordinates of its first wrong element */
} Draft;

/* `base` must outlive the result. Call case_release on `test`, whether or not this succeeds. */
bool draft_open(Draft *draft, const Case *base);

/* Drops what is no longer used, and makes `test` a case again. False unless its graph is as valid
 * as the base's. */
bool draft_close(Draft *draft);

/* How many tensors the data of an input or a constant holds. */
static inline Dim draft_copies(const Draft *draft, const Value *value)
{
    return value->producer ? 1 : (Dim)draft->invocation_count;
}

/* All the data of an input or a constant, as a vector. */
Tensor draft_elements(const Draft *draft, const Value *value);

/* By operators, and as an output. */
size_t draft_uses(const Draft *draft, const Value *value);

/* Gives a value data that may be overwritten. */
bool draft_own_data(Draft *draft, Value *value);

/* Sets one element of a constant parameter, for this operator alone. */
bool draft_set_parameter(Draft *draft, Node *node, size_t operand, Dim offset, int64_t number);

/* Keeps `length` positions of one axis of an input or a constant. */
bool draft_crop(Draft *draft, Value *value, int axis, Dim start, Dim length);

/* After a change to shapes or attributes: makes each operator's parameters fit its operands, and
 * infers its results anew. */
bool draft_refit(Draft *draft);
