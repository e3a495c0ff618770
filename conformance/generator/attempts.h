/* One try at each kind of case. generate.c repeats it until it succeeds. */
#pragma once

#include "conformance/generator/assembly.h"

typedef struct {
    const Plan *plan;
    Random *random;
    int tries;  /* before this one; wishes are given up as they grow */
    Case *test; /* empty */
    Error *error;
} Attempt;

/* False with STATUS_LIMIT ends the search; any other status says why this try would not do. */
typedef bool Attempter(const Attempt *attempt);

Attempter attempt_operator, attempt_error; /* single.c */
Attempter attempt_chain, attempt_graph;    /* network.c */

/* Whether the float results of `op` can be exact on small integers. */
bool can_be_exact(Op op);
