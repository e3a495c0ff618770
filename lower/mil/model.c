/* Chooses a program's function, and lowers the operations that its outputs and states need. */
#include "lower/mil/model.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "lower/mil/operators.h"
#include "lower/mil/scope.h"
#include "lower/unsupported.h"

static const MilFunction *choose_function(Lowering *lowering, const MilProgram *program,
                                          const char *chosen)
{
    const char *name = chosen ? chosen : program->default_function;
    if (!chosen && program->functions.count == 1)
        return program->functions.items;
    char list[600] = "";
    for (size_t i = 0; i < program->functions.count; i++) {
        const MilFunction *function = &program->functions.items[i];
        if (strcmp(function->name, name ? name : "main") == 0) {
            if (!chosen)
                lowering_note(lowering,
                              "The program has %zu functions, and this is '%s'; --function "
                              "chooses another.",
                              program->functions.count, function->name);
            return function;
        }
        const size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", function->name);
    }
    if (program->functions.count == 0)
        lowering_fail(lowering, STATUS_BAD_INPUT, "the program has no function");
    else
        lowering_fail(lowering, STATUS_BAD_INPUT,
                      "the program has no function '%s'; choose one with --function: %s",
                      name ? name : "main", list);
    return NULL;
}

typedef LIST(Variable *) Variables;

static void fail_unknown_output(Scope *scope, const char *name)
{
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < scope->function->operations.count; i++) {
        const MilOperation *operation = &scope->function->operations.items[i];
        for (size_t k = 0; k < operation->results.count; k++)
            suggestion_consider(&suggestion, operation->results.items[k].name);
    }
    lowering_fail(scope->lowering, STATUS_BAD_INPUT, "nothing defines the output '%s'%s", name,
                  suggestion.text);
}

static Variables find_outputs(Scope *scope)
{
    Lowering *lowering = scope->lowering;
    const LowerRequest *request = scope->request;
    const bool are_given = request->output_count > 0;
    const char *const *names = are_given ? request->outputs : scope->function->outputs.items;
    const size_t count = are_given ? request->output_count : scope->function->outputs.count;
    Variables outputs = {0};
    for (size_t i = 0; i < count && !lowering_failed(lowering); i++) {
        Variable *variable = scope_find(scope, names[i]);
        if (!variable)
            fail_unknown_output(scope, names[i]);
        else if (variable->is_needed)
            continue;
        else if (LIST_PUSH(&lowering->scratch, &outputs, variable, lowering->builder.error))
            variable->is_needed = true;
        else
            lowering_adopt_error(lowering);
    }
    return outputs;
}

/* One that has no result, or updates a state, is there for its effect. */
static bool is_needed(const Scope *scope, const MilOperation *operation)
{
    for (size_t i = 0; i < operation->results.count; i++)
        if (scope_find(scope, operation->results.items[i].name)->is_needed)
            return true;
    return operation->results.count == 0 || operation->has_blocks ||
           strcmp(operation->type, "coreml_update_state") == 0;
}

static void mark_needed(Scope *scope)
{
    for (size_t i = scope->function->operations.count; i-- > 0;) {
        const MilOperation *operation = &scope->function->operations.items[i];
        if (!is_needed(scope, operation))
            continue;
        for (size_t k = 0; k < operation->arguments.count; k++) {
            const MilArgument *argument = &operation->arguments.items[k];
            for (size_t n = 0; n < argument->values.count; n++)
                if (argument->values.items[n].variable)
                    scope_find(scope, argument->values.items[n].variable)->is_needed = true;
        }
    }
}

static void check_supported(Scope *scope, const char *source)
{
    Unsupported all = {0};
    for (size_t i = 0; i < scope->function->operations.count; i++) {
        const MilOperation *operation = &scope->function->operations.items[i];
        if (is_needed(scope, operation) &&
            (operation->has_blocks || !mil_operator_named(operation->type)))
            unsupported_add(&all, operation->type, NULL, operation->line, i);
    }
    if (!unsupported_check_none(&all, source, scope->lowering->builder.error))
        lowering_adopt_located_error(scope->lowering);
}

static bool draws_weights(const Scope *scope)
{
    const MilFunction *function = scope->function;
    for (size_t i = 0; scope->request->choices.synthetic_weights && i < function->operations.count;
         i++) {
        const MilOperation *operation = &function->operations.items[i];
        const size_t count = is_needed(scope, operation) ? operation->arguments.count : 0;
        for (size_t k = 0; k < count; k++) {
            const MilArgument *argument = &operation->arguments.items[k];
            const MilValue *value = argument->values.count > 0 ? argument->values.items : NULL;
            if (value && value->blob_path && blob_is_missing(&scope->blobs, value))
                return true;
        }
    }
    return false;
}

static bool is_one_float(const MilType *type)
{
    return type->kind == MIL_TENSOR && dtype_is_float(MIL_DTYPES[type->dtype].held_as) &&
           shape_size(&type->shape) == 1;
}

/* Only this operation's operand changes, since others may read the same constant. */
static void make_finite(Scope *scope, const MilOperation *operation, const char *name,
                        double factor)
{
    Lowering *lowering = scope->lowering;
    const MilType type = *scope_argument_type(scope, operation, name);
    const DType held = MIL_DTYPES[type.dtype].held_as;
    Tensor finite = {held, type.shape,
                     arena_allocate(&lowering->lowered->graph->arena, 1, dtype_size(held),
                                    lowering->builder.error)};
    if (!finite.data) {
        lowering_adopt_error(lowering);
        return;
    }
    tensor_set_real(&finite, 0, copysign(DTYPES[held].largest, factor));
    operation_argument(operation, name)->values.items[0] =
        (MilValue){.type = type, .data = finite.data};
    lowering->lowered->has_synthetic_weights = true;
}

/* A common flaw of converted attention masks, whose NaN would otherwise be a puzzle. Synthetic
 * weights are there to test backends, and a result that is all NaN would test none. */
static void check_factor(Scope *scope, const MilOperation *mul, const char *name, bool is_synthetic)
{
    const double factor = scope_stated_number(scope, mul, name, 0);
    if (!isinf(factor) || lowering_failed(scope->lowering))
        return;
    const bool is_replaced = is_synthetic && is_one_float(scope_argument_type(scope, mul, name));
    if (is_replaced)
        make_finite(scope, mul, name, factor);
    lowering_note(scope->lowering,
                  "The mul '%s' has an infinite factor, so it turns each 0 into NaN.%s",
                  mul->results.items[0].name,
                  is_replaced ? " With synthetic weights, the largest finite one stands in." : "");
}

static void check_factors(Scope *scope)
{
    const bool is_synthetic = draws_weights(scope);
    for (size_t i = 0; i < scope->function->operations.count; i++) {
        const MilOperation *operation = &scope->function->operations.items[i];
        if (strcmp(operation->type, "mul") != 0 || operation->results.count == 0 ||
            !is_needed(scope, operation))
            continue;
        check_factor(scope, operation, "x", is_synthetic);
        check_factor(scope, operation, "y", is_synthetic);
    }
}

static void lower_function(Scope *scope, const char *source)
{
    Lowering *lowering = scope->lowering;
    scope_declare(scope);
    const Variables outputs = find_outputs(scope);
    if (lowering_failed(lowering))
        return;
    mark_needed(scope);
    check_supported(scope, source);
    check_factors(scope);
    emit_function_inputs(scope);
    for (size_t i = 0; i < scope->function->operations.count && !lowering_failed(lowering); i++)
        if (is_needed(scope, &scope->function->operations.items[i]))
            scope_lower(scope, &scope->function->operations.items[i]);
    emit_state_writes(scope);
    for (size_t i = 0; i < outputs.count; i++)
        emit_function_output(scope, outputs.items[i]);
    if (!lowering_failed(lowering))
        hint_at_inputs(scope);
}

static void remember_file(Lowering *lowering, const char *path)
{
    Lowered *lowered = lowering->lowered;
    if (!lowering_failed(lowering) &&
        !LIST_PUSH(&lowered->graph->arena, &lowered->files, path, lowering->builder.error))
        lowering_adopt_error(lowering);
}

void lower_mil_program(const char *path, const LowerRequest *request, Lowering *lowering)
{
    const ModelChoices *choices = &request->choices;
    Graph *graph = lowering->lowered->graph;
    MilProgram program;
    if (!mil_read(&graph->arena, path, &program, lowering->builder.error)) {
        lowering_adopt_located_error(lowering);
        return;
    }
    graph->source = program.source;
    lowering->lowered->format = program.format;
    remember_file(lowering, program.source);
    if (choices->shapes || choices->integer_only)
        lowering_fail(lowering, STATUS_BAD_INPUT, "%s does not apply to a MIL program",
                      choices->shapes ? "--shapes" : "--integer-only");
    Scope scope = {
        .lowering = lowering,
        .request = request,
        .function = choose_function(lowering, &program, choices->function),
        .blobs = {.arena = &graph->arena, .program = &program, .weights = choices->weights},
    };
    if (scope.function)
        lower_function(&scope, program.source);
    if (choices->weights && scope.blobs.paths.count == 0)
        lowering_note(lowering, "No output depends on a weight file, so '%s' was not read.",
                      choices->weights);
    for (size_t i = 0; i < scope.blobs.paths.count; i++)
        remember_file(lowering, scope.blobs.paths.items[i]);
}
