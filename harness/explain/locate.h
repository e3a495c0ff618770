/* Narrows a failure down to few operators, by running the backend on parts of the graph. */
#pragma once

#include "harness/explain/cut.h"
#include "harness/explain/explain.h"

/* Some of the graph's operators, and what the backend made of them. */
typedef struct {
    Case test;        /* without a graph if there is none */
    bool *kept;       /* as for recording_cut */
    Tensor *expected; /* by output, like the next */
    Tensor *got;      /* NULL if the backend did not finish */
} Part;

/* Set the first four members, and leave the rest zero. Release `failing.test` afterwards. */
typedef struct {
    const Inquest *inquest;
    const Recording *recording; /* of a graph that can be cut */
    Explanation *explanation;   /* gets the error at each depth that is tried */
    double deadline;

    Part failing;      /* the smallest so far */
    bool members_pass; /* none of its operators, or else of the graph's, fails like that alone */
    bool is_out_of_budget;
    size_t runs_left;
} Search;

void search_locate(Search *search);

/* Tries some more depths, so that they show how the error grows. */
void search_survey_depths(Search *search);

/* Whether the backend is held to the reference's bits on this graph. */
bool inquest_demands_bits(const Inquest *inquest, const Graph *graph);
