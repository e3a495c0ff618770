/* Cuts some operators out of a case's main block, as a case of their own. */
#pragma once

#include "harness/backend.h"
#include "harness/finding.h"

/* Every value of the main block in one run of the reference. */
typedef struct {
    const Case *test;
    const Node **operators; /* in order, without constants and declarations */
    size_t operator_count;
    Tensor *values; /* by the value's index */
} Recording;

/* The case is valid. The recording lives in `arena`, and shares the case's constants. */
bool recording_make(Arena *arena, const Case *test, size_t invocation, Threads *threads,
                    Recording *recording, Error *error);

/* The place of the operator that failed when the judge replayed it, or else the count of all. */
size_t recording_place_of_replayed(const Recording *recording, const Finding *finding);

/* Whether the graph can be cut, which one that has variables cannot. */
bool graph_can_be_cut(const Graph *graph);

/* Fills `part`, which is empty, with the operators that `kept` marks, by their place in the
 * recording. Constants stay constants, and any other operand from outside becomes an input with
 * the recorded data. The outputs are the results that no kept operator uses, and with
 * `keeps_outputs` also those that are outputs of the whole. The one invocation has the recorded
 * outputs as its goldens. Names, origins and lines are kept, and all data is shared with the
 * recording. Call case_release afterwards, whether or not this succeeds. */
bool recording_cut(const Recording *recording, const bool *kept, bool keeps_outputs, Case *part,
                   Error *error);
