/* What the operators that consume a tensor need of its values. */
#pragma once

#include "tosa/graph.h"

typedef struct {
    double low, high; /* both included */
} Interval;

typedef struct {
    Interval valid;  /* keeps the run from being unpredictable, and floats finite */
    Interval lively; /* makes the outputs vary; a wish that gives way to `valid` */
    bool nonzero;
    bool whole;         /* floats without a fraction, so that some are equal */
    double true_chance; /* for BOOL; 0 means one half */
    Dim distinct_run;   /* if not 0, no value may repeat within each run of this many elements */
    bool sets_a_shape;  /* so there is one right value, and no range */
} Need;

/* The overlap of the two, or `a` if there is none. */
Interval interval_narrow(Interval a, Interval b);

/* The needs of the main block's values, by index. The graph is valid. */
const Need *graph_value_needs(Arena *arena, const Graph *graph, Error *error);
