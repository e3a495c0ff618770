/* What became of one input. */
#pragma once

#include "base/error.h"

typedef struct {
    Error refusal; /* the first; STATUS_OK if there was none */
    Error fault;   /* the first promise that tosacheck broke; STATUS_OK if it kept them all */
    int compared;  /* results on which two implementations agreed */
} Outcome;

/* Each returns false. A refusal without a status or a message is a fault too. */
bool outcome_refuse(Outcome *outcome, const Error *error);
bool outcome_fault(Outcome *outcome, const char *promise, const char *detail);
