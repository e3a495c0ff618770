/* What a function's integer inputs stand for: indices, masks or lengths. */
#include <string.h>

#include "lower/mil/scope.h"

enum { MOST_STEPS = 12, MOST_VISITS = 1000 };

/* The rows of the smallest table that the variable indexes, or 0. The converter wraps a negative
 * index with an add and a select, of which the select leads on. */
static Dim rows_indexed(const Scope *scope, const Variable *variable, int steps, int *visits)
{
    Dim fewest = 0;
    for (size_t i = 0; i < variable->uses.count && steps > 0 && (*visits)++ < MOST_VISITS; i++) {
        const MilOperation *reader = variable->uses.items[i].operation;
        const char *argument = variable->uses.items[i].argument;
        const MilType *table = scope_argument_type(scope, reader, "x");
        Dim rows = 0;
        if (table && strcmp(argument, "indices") == 0 &&
            is_among_words(reader->type, "gather gather_along_axis")) {
            const int rank = table->shape.rank;
            const double axis = scope_stated_number(scope, reader, "axis", 0);
            if (axis >= -rank && axis < rank)
                rows = table->shape.dims[(int)axis + (axis < 0 ? rank : 0)];
        } else if (reader->results.count == 1 && is_among_words(argument, "x a b values") &&
                   is_among_words(reader->type, MOVERS " select concat stack")) {
            rows = rows_indexed(scope, scope_find(scope, reader->results.items[0].name), steps - 1,
                                visits);
        }
        if (rows > 0 && (fewest == 0 || rows < fewest))
            fewest = rows;
    }
    return fewest;
}

static bool is_named_as_length(const char *name)
{
    const char *last_word = strrchr(name, '_');
    return strcasestr(name, "length") || (last_word && is_among_words(last_word, "_len _lens"));
}

/* The last size of the input whose name starts most like the length's, or 1. */
static Dim length_measured(const ValueList *inputs, const Value *length)
{
    Dim size = 1;
    size_t best = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        const Value *other = inputs->items[i];
        size_t shared = 0;
        while (other->name[shared] && other->name[shared] == length->name[shared])
            shared++;
        if (!is_named_as_length(other->name) && shape_of(other)->rank > 0 && shared >= best) {
            best = shared + 1;
            size = shape_of(other)->dims[shape_of(other)->rank - 1];
        }
    }
    return size;
}

void hint_at_inputs(Scope *scope)
{
    Lowering *lowering = scope->lowering;
    Lowered *lowered = lowering->lowered;
    const ValueList *inputs = &lowering->builder.block->inputs;
    for (size_t i = 0; i < inputs->count; i++) {
        const Value *input = inputs->items[i];
        if (dtype_is_float(type_of(input)))
            continue;
        int visits = 0;
        const Dim rows = rows_indexed(scope, scope_find(scope, input->name), MOST_STEPS, &visits);
        InputHint hint = {.input = input};
        if (strcasestr(input->name, "mask"))
            hint = (InputHint){input, 0, 1, HINT_MASK};
        else if (rows > 0)
            hint.high = rows - 1;
        else if (is_named_as_length(input->name))
            hint.low = hint.high = length_measured(inputs, input);
        else
            continue;
        if (!LIST_PUSH(&lowered->graph->arena, &lowered->hints, hint, lowering->builder.error))
            lowering_adopt_error(lowering);
    }
}
