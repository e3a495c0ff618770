#include "tests/fuzz/outcome.h"

bool outcome_fault(Outcome *outcome, const char *promise, const char *detail)
{
    if (outcome->fault.status == STATUS_OK)
        error_set(&outcome->fault, STATUS_FAULTY, "%s: %s", promise, detail);
    return false;
}

bool outcome_refuse(Outcome *outcome, const Error *error)
{
    if (error->status == STATUS_OK || !*error->message)
        return outcome_fault(outcome, "a refusal has no status or no message", error->message);
    if (outcome->refusal.status == STATUS_OK)
        outcome->refusal = *error;
    return false;
}
