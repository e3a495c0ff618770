#include "harness/explain/budget.h"

enum { MAX_EXPLANATIONS = 20000 }; /* about 100 MB */

Effort budget_grant(ExplainingBudget *budget, const Result *result)
{
    const double allowance = SECONDS_FOR_ONE_FAILURE + budget->testing / 2;
    if (verdict_outcome(result->verdict) != OUTCOME_FAILED || budget->granted == MAX_EXPLANATIONS ||
        budget->explaining > 2 * allowance)
        return EFFORT_NONE;
    budget->granted++;
    return result_is_known_failure(result) || budget->explaining > allowance ? EFFORT_OUTPUTS
                                                                             : EFFORT_FULL;
}
