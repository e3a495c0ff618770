#include "lower/mil/read/forms.h"

#include <string.h>

MilInput mil_plain_input(MilVariable variable)
{
    const Shape none = {.rank = RANK_OPEN};
    return (MilInput){.variable = variable, .default_shape = none, .least = none, .most = none};
}

bool mil_add_argument(Arena *arena, MilOperation *operation, MilArgument argument, Error *error)
{
    if (operation->arguments.count == MIL_MAX_ARGUMENTS)
        return FAIL(error, STATUS_LIMIT, "%.60s has more than %d arguments", operation->type,
                    MIL_MAX_ARGUMENTS);
    for (size_t i = 0; i < operation->arguments.count; i++)
        if (strcmp(operation->arguments.items[i].name, argument.name) == 0)
            return FAIL(error, STATUS_BAD_INPUT, "%.60s has the argument '%.60s' twice",
                        operation->type, argument.name);
    return LIST_PUSH(arena, &operation->arguments, argument, error);
}
