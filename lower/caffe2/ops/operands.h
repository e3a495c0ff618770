/* What several operators ask of their operands. Failures are sticky and name the blob. */
#pragma once

#include "lower/caffe2/step.h"

/* The elements of operand `index`, which must be a constant vector of integers. */
Integers step_constant_ints(Step *step, size_t index);

/* False after any failure. */
bool step_expect_least_rank(Step *step, size_t index, int rank);

/* The axis of channels that `order` names, in a tensor of at least two axes. */
int step_channel_axis(Step *step, const Shape *shape);

/* `group`, which must divide the `channels` of operand `index`. It is 1 after a failure. */
Dim step_groups(Step *step, size_t index, Dim channels);

/* Operand 1 must be these sizes around the window's kernel, in the step's order. */
bool step_expect_filter(Step *step, Dim first, const Window *window, Dim channels);

void step_append_sizes(Step *step, Shape *shape, Integers sizes);

/* The result has an axis of size 1 for each bit of `axes`. */
Value *step_insert_axes(Step *step, Value *input, uint32_t axes);

/* The axes before `axis` become rows, and the others columns. */
Value *emit_as_matrix(Lowering *lowering, Value *input, int axis);

/* Reshapes a vector so that it broadcasts along `axis` of a tensor of `rank`. */
Value *emit_along_axis(Lowering *lowering, Value *vector, int axis, int rank);
