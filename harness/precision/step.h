/* A step is one operator of a graph, with the operands that it had in the reference's run. */
#pragma once

#include "base/threads.h"
#include "harness/cases/case.h"

typedef struct {
    const Graph *graph;
    const Node *node;
    const Tensor *in, *out; /* by operand */
    size_t invocation;
    bool is_nested; /* in a branch or a loop */
    bool is_repeat; /* the node has already run in this invocation */

    Threads *threads;
    Arena *arena; /* holds all that is made for the step */
    Error *error;
} Step;

/* False ends the trace with the step's error. */
typedef bool StepVisitor(void *context, const Step *step);

/* Runs the reference on a valid case, and visits each operator other than a constant or a
 * declaration. Those inside a branch or a loop come before the operator that holds them. */
bool steps_trace(const Case *test, Threads *threads, StepVisitor *visit, void *context,
                 Error *error);

/* The operator, if the graph has only one and its results are the graph's outputs. */
const Node *graph_only_operator(const Graph *graph);

/* Whether the operator means the same without the rest of its graph. */
bool step_can_stand_alone(const Step *step);

/* Fills `alone`, which is empty, with a case of this one operator. Constants stay constants. It
 * shares the operands' data. Call case_release afterwards, whether or not this succeeds. */
bool step_isolate(const Step *step, Case *alone);

/* The reference's results for the step's inputs; if `precise`, floats are computed as FP64. */
Tensor *step_evaluate(const Step *step, bool precise);

/* A tensor with the type and shape of `model`, and all zeros. */
bool step_allocate(const Step *step, const Tensor *model, Tensor *tensor);

/* Gives the step inputs of its own, which the caller may change through the result. */
Tensor *step_copy_inputs(Step *step);

/* The same, with each subnormal that may be flushed taken as a zero of its sign. */
bool step_flush_inputs(Step *step);

/* The element of input `operand` that is broadcast to element `offset` of the output. */
double step_operand_at(const Step *step, size_t operand, Dim offset);

/* A tensor seen as lines of `length` elements that lie `stride` apart. */
typedef struct {
    Dim count, length, stride;
} Lines;

/* Lines that each run through the axes from `first` to `last`. */
Lines lines_along(const Shape *shape, int first, int last);

static inline Dim lines_offset(const Lines *lines, Dim line, Dim position)
{
    return (line / lines->stride * lines->length + position) * lines->stride + line % lines->stride;
}
