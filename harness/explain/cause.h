/* Finds the faults of the catalogue that reproduce a backend's outputs. */
#pragma once

#include "harness/explain/explanation.h"
#include "harness/precision/step.h"
#include "harness/trial.h"

typedef struct Symptoms {
    Trial trial;        /* without a backend */
    Tensor *const *got; /* by invocation and then by output */
    /* If the case is one operator whose rule leaves the backend some latitude: that, in one of the
     * invocations. Otherwise NULL. */
    const Step *lenient;
    /* Parts of the graph on which the backend gave the reference's bits, as a cause must too. */
    const Case *alibis;
    size_t alibi_count;
    const struct Symptoms *part; /* or NULL: one that fails alone, whose bits a cause must give */
    double deadline;
} Symptoms;

/* Fills `causes` and `cause_count`. Names none if the deadline comes before all are tried. */
void cause_find(const Symptoms *symptoms, Explanation *explanation);
