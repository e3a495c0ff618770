/* What can be said of one backend on one case. */
#pragma once

#include "formats/document.h"

typedef enum { OUTCOME_PASSED, OUTCOME_FAILED, OUTCOME_SKIPPED, OUTCOME_COUNT } Outcome;

/* Zero is a verdict that does not pass, so that one left unset never does. */
typedef enum {
    VERDICT_INCONCLUSIVE,
    VERDICT_UNSUPPORTED,
    VERDICT_UNPREDICTABLE,
    VERDICT_EXACT,
    VERDICT_WITHIN_TOLERANCE,
    VERDICT_REJECTED,
    VERDICT_WRONG,
    VERDICT_ACCEPTED_ILLEGAL,
    VERDICT_REFUSED_LEGAL,
    VERDICT_CRASH,
    VERDICT_TIMEOUT,
    VERDICT_COUNT
} Verdict;

/* As reports spell them. */
const char *verdict_name(Verdict verdict);
const char *outcome_name(Outcome outcome);

Outcome verdict_outcome(Verdict verdict);

/* From the member "verdict" of `object`. */
bool verdict_read(const Item *object, Verdict *verdict, Error *error);
