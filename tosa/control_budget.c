#include "tosa/control_budget.h"

#include <inttypes.h>

#include "base/limits.h"

ControlBudget control_budget(void)
{
    return (ControlBudget){.most_iterations = limit_of(LIMIT_LOOP_ITERATIONS),
                           .most_operators = limit_of(LIMIT_NESTED_OPERATORS)};
}

bool budget_spend_iteration(ControlBudget *budget, Error *error)
{
    return ++budget->iterations <= budget->most_iterations ||
           FAIL(error, STATUS_LIMIT, "still looping at iteration %" PRIu64 ", %s",
                budget->iterations, past_limit(LIMIT_LOOP_ITERATIONS).text);
}

bool budget_spend_block(ControlBudget *budget, const Block *block, Error *error)
{
    budget->operators += block->nodes.count;
    return budget->operators <= budget->most_operators ||
           FAIL(error, STATUS_LIMIT, "loops and branches come to %" PRIu64 " operators, %s",
                budget->operators, past_limit(LIMIT_NESTED_OPERATORS).text);
}
