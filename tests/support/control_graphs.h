/* Graphs with loops, branches and variables, not yet validated. */
#pragma once

#include "tosa/graph.h"

/* From n, an INT32 [1], with a = 0 and b = step: while (n > 0) (n, a, b) = (n - step, b, a + b).
 * Gives a. */
Graph *fibonacci_graph(int step);

/* Each block calls the next twice, 60 deep. No inputs or outputs. */
Graph *doubling_graph(void);

/* total += x for an FP32 [1], with the write in a branch that runs only where x > 0. */
Graph *accumulator_graph(const Tensor *variable);
