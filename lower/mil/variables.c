/* What a function's text says of its variables: where each is defined, and what reads it. */
#include <string.h>

#include "lower/mil/scope.h"

enum { MOST_DEFERRED_DEPTH = 6 }; /* bounds the recursion of scope_read */

const MilArgument *operation_argument(const MilOperation *operation, const char *name)
{
    for (size_t i = 0; i < operation->arguments.count; i++)
        if (strcmp(operation->arguments.items[i].name, name) == 0)
            return &operation->arguments.items[i];
    return NULL;
}

bool is_among_words(const char *word, const char *words)
{
    while (*words) {
        const size_t length = strcspn(words, " ");
        if (strncmp(words, word, length) == 0 && word[length] == '\0')
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

Variable *scope_find(const Scope *scope, const char *name)
{
    return names_find(&scope->variables, name);
}

static const MilValue *first_value(const MilOperation *operation, const char *name)
{
    const MilArgument *argument = operation_argument(operation, name);
    return argument && argument->values.count > 0 ? argument->values.items : NULL;
}

const MilType *scope_argument_type(const Scope *scope, const MilOperation *operation,
                                   const char *name)
{
    const MilValue *value = first_value(operation, name);
    if (!value)
        return NULL;
    return value->variable ? &scope_find(scope, value->variable)->declared->type : &value->type;
}

double scope_stated_number(const Scope *scope, const MilOperation *operation, const char *name,
                           double otherwise)
{
    const MilValue *value = first_value(operation, name);
    const MilOperation *producer =
        value && value->variable ? scope_find(scope, value->variable)->producer : NULL;
    if (producer)
        value = first_value(producer, "val");
    if (!value || !value->data || shape_size(&value->type.shape) < 1)
        return otherwise;
    return tensor_real(
        &(Tensor){MIL_DTYPES[value->type.dtype].held_as, value->type.shape, value->data}, 0);
}

/* Declaring */

static void add_variable(Scope *scope, Variable made)
{
    Lowering *lowering = scope->lowering;
    const char *name = made.declared->name;
    if (scope_find(scope, name))
        lowering_fail(lowering, STATUS_BAD_INPUT, "'%s' is defined twice", name);
    lowering_store(lowering, &scope->variables, name, &made, sizeof made);
}

static const Variable *add_use(Scope *scope, const char *name, VariableUse use)
{
    Lowering *lowering = scope->lowering;
    Variable *variable = scope_find(scope, name);
    if (!variable)
        lowering_fail(lowering, STATUS_BAD_INPUT, "%s reads '%s', which nothing before it defines",
                      use.operation->type, name);
    else if (!LIST_PUSH(&lowering->scratch, &variable->uses, use, lowering->builder.error))
        lowering_adopt_error(lowering);
    return variable;
}

static void declare_operation(Scope *scope, const MilOperation *operation)
{
    int deepest = 0;
    for (size_t i = 0; i < operation->arguments.count; i++) {
        const MilArgument *argument = &operation->arguments.items[i];
        for (size_t k = 0; k < argument->values.count; k++) {
            const char *name = argument->values.items[k].variable;
            const Variable *operand =
                name ? add_use(scope, name, (VariableUse){operation, argument->name}) : NULL;
            if (operand && operand->deferred_depth == 0)
                deepest = MOST_DEFERRED_DEPTH;
            else if (operand && operand->deferred_depth > deepest)
                deepest = operand->deferred_depth;
        }
    }
    const int depth = deepest < MOST_DEFERRED_DEPTH ? deepest + 1 : 0;
    for (size_t i = 0; i < operation->results.count; i++)
        add_variable(scope, (Variable){.declared = &operation->results.items[i],
                                       .producer = operation,
                                       .deferred_depth = depth});
}

static void rename_operands(MilOperation *operation, const NameTable *definitions)
{
    for (size_t i = 0; i < operation->arguments.count; i++) {
        const MilArgument *argument = &operation->arguments.items[i];
        for (size_t k = 0; k < argument->values.count; k++) {
            MilValue *value = &argument->values.items[k];
            const MilVariable *meant =
                value->variable ? names_find(definitions, value->variable) : NULL;
            if (meant)
                value->variable = meant->name;
        }
    }
}

/* Some generators define a name again. The last definition keeps it, and each earlier one becomes
 * "name.N", after the number of its operation. */
static bool rename_redefined(Scope *scope, Error *error)
{
    Arena *scratch = &scope->lowering->scratch, *lasting = &scope->lowering->lowered->graph->arena;
    MilOperation *operations = scope->function->operations.items;
    const size_t count = scope->function->operations.count;
    NameTable last = {0}, current = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < operations[i].results.count; k++)
            if (!names_put(&last, scratch, operations[i].results.items[k].name, &operations[i],
                           error))
                return false;
    for (size_t i = 0; i < count; i++) {
        rename_operands(&operations[i], &current);
        for (size_t k = 0; k < operations[i].results.count; k++) {
            MilVariable *result = &operations[i].results.items[k];
            const char *name = result->name;
            if (names_find(&last, name) != &operations[i])
                result->name = arena_printf(lasting, error, "%s.%zu", name, i + 1);
            if (!result->name || !names_put(&current, scratch, name, result, error))
                return false;
        }
    }
    return true;
}

void scope_declare(Scope *scope)
{
    Lowering *lowering = scope->lowering;
    const MilFunction *function = scope->function;
    if (!rename_redefined(scope, lowering->builder.error))
        lowering_adopt_error(lowering);
    lowering->line = function->line;
    for (size_t i = 0; i < function->inputs.count; i++)
        add_variable(scope, (Variable){.declared = &function->inputs.items[i].variable});
    for (size_t i = 0; i < function->operations.count && !lowering_failed(lowering); i++) {
        lowering->line = function->operations.items[i].line;
        declare_operation(scope, &function->operations.items[i]);
    }
    lowering->line = 0;
}
