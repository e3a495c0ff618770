/* What must stay the same about a failure while its case shrinks. */
#pragma once

#include "harness/reduce/attempt.h"

enum { MAX_KIND_FAULTS = 16 };

typedef struct {
    Verdict verdict;
    bool is_illegal;
    char gist[2048]; /* what was said about it, without numbers and paths */
    /* The faults of the catalogue that gave the backend's very output, by index. */
    bool knows_faults;
    size_t fault_count, faults[MAX_KIND_FAULTS];
} FailureKind;

FailureKind failure_kind_of(const Attempt *attempt);

/* Looks for the faults, once, as soon as the case is small enough for that to be quick. */
void failure_kind_learn(FailureKind *kind, const Case *test, const Attempt *attempt);

bool failure_is_of_kind(const FailureKind *kind, const Case *test, const Attempt *attempt);
