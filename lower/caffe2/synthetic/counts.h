/* Unknown channel counts, what a net says about them, and a choice that satisfies it. */
#pragma once

#include "lower/lowering.h"

typedef struct Count Count;
struct Count {
    Count *same;      /* leads to the one that speaks for all that are equal */
    Dim value;        /* 0 while it is open */
    Dim multiple;     /* which divides it */
    const char *name; /* seeds its choice */
    bool is_total, is_chosen;
};

typedef struct {
    Count *total, **parts;
    size_t part_count;
} CountSum;

/* Set `lowering`. Facts that contradict earlier ones are dropped: the operator that they come from
 * will refuse its operands, and say why. NULL is a count of which nothing can be said. */
typedef struct {
    Lowering *lowering;
    LIST(Count *) counts;
    LIST(CountSum) sums;
} Counts;

Count *count_create(Counts *counts, const char *name);
Count *count_of_sum(Counts *counts, const char *name, Count **parts, size_t part_count);
void count_fix(Count *count, Dim value);
void count_require_multiple(Count *count, Dim multiple);
void count_unite(Count *a, Count *b);

/* Gives every count a value. */
void counts_solve(Counts *counts);
const Count *count_solution(Count *count);
