/* Holds the results of one step to its rule. */
#pragma once

#include "harness/finding.h"
#include "harness/precision/rules.h"

enum { NO_DATA_SET = -1 };

/* How much it means that results meet the rule. */
typedef enum {
    WIDTH_TIGHT,
    WIDTH_LOOSE,   /* zero would pass for over a quarter of the elements that are not zero */
    WIDTH_VACUOUS, /* all zeros would pass, although they are not the reference's results */
} Width;

typedef struct {
    Finding finding; /* within-tolerance or wrong; the message does not name the operator */
    Width width;
    bool rejects_zeros;
} Ruling;

/* `got` follows the step's outputs. `data_set` is the specification's, or NO_DATA_SET. */
bool step_judge(const Step *step, const Tensor *got, int data_set, Ruling *ruling);

/* Whether each element of output `k` breaks the rule. NULL on failure. */
const bool *step_find_broken(const Step *step, const Tensor *got, size_t k);
