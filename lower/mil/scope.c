#include "lower/mil/scope.h"

#include "lower/mil/operators.h"

/* Constants */

static Term no_term(Scope *scope)
{
    return (Term){.value = &scope->lowering->placeholder, .dtype = MIL_FP32};
}

static Value *emit_blob(Scope *scope, const MilValue *value, VariableUse use)
{
    Lowering *lowering = scope->lowering;
    if (blob_is_missing(&scope->blobs, value)) {
        if (scope->request->choices.synthetic_weights)
            return emit_synthetic_blob(scope, value, use);
        return lowering_fail(lowering, STATUS_BAD_INPUT,
                             "the weight file '%s' is missing; give it with --weights, or use "
                             "--synthetic-weights",
                             value->blob_path);
    }
    const void *data = blob_read(&scope->blobs, value, lowering->builder.error);
    if (!data)
        return lowering_adopt_error(lowering);
    const Tensor tensor = {MIL_DTYPES[value->type.dtype].held_as, value->type.shape, (void *)data};
    return emit_borrowed_constant(lowering, lowering->stem, &tensor);
}

/* lowering_admits never sees an empty term, whose other sizes still enter arithmetic. */
static void check_sizes(Lowering *lowering, const Shape *shape)
{
    for (int i = 0; i < shape->rank; i++)
        if (shape->dims[i] > INT32_MAX)
            lowering_fail(lowering, STATUS_LIMIT, "a tensor is %s, past the limit of %d for a size",
                          shape_text(shape).text, INT32_MAX);
}

static Term constant_term(Scope *scope, const MilValue *value, VariableUse use)
{
    Lowering *lowering = scope->lowering;
    const MilType *type = &value->type;
    Term term = {.dtype = type->dtype, .shape = type->shape, .string = value->string};
    const bool is_numeric = type->kind == MIL_TENSOR && type->dtype != MIL_STRING;
    if (value->string || (is_numeric && shape_size(&type->shape) == 0)) {
        check_sizes(lowering, &type->shape);
        return term;
    }
    if (is_numeric && value->blob_path)
        term.value = emit_blob(scope, value, use);
    else if (is_numeric && value->data)
        term.value = emit_borrowed_constant(
            lowering, lowering->stem,
            &(Tensor){MIL_DTYPES[type->dtype].held_as, type->shape, value->data});
    else
        lowering_fail(lowering, STATUS_UNSUPPORTED, "'%s' is a constant %s that TOSA cannot hold",
                      use.argument, mil_type_text(type).text);
    return term;
}

/* Operations */

static void check_arguments(Call *call, const MilOperator *kind)
{
    const MilOperation *operation = call->operation;
    for (size_t i = 0; i < operation->arguments.count; i++) {
        const MilArgument *argument = &operation->arguments.items[i];
        if (!is_among_words(argument->name, kind->arguments))
            lowering_fail(call->lowering, STATUS_UNSUPPORTED,
                          "the argument '%s' is not supported; the known ones are: %s",
                          argument->name, kind->arguments);
    }
}

/* Widens `shape` to take in `other`. False if they do not broadcast. */
static bool broadcast_with(Shape *shape, Shape other)
{
    if (other.rank > shape->rank) {
        const Shape shorter = *shape;
        *shape = other;
        other = shorter;
    }
    Dim *sizes = shape->dims + (shape->rank - other.rank);
    for (int i = 0; i < other.rank; i++) {
        if (sizes[i] == 1)
            sizes[i] = other.dims[i];
        else if (other.dims[i] != 1 && other.dims[i] != sizes[i])
            return false;
    }
    return true;
}

/* Whether an operand of an elementwise operation is empty, which settles its result. */
static bool fold_if_empty(Call *call)
{
    const MilOperation *operation = call->operation;
    Shape result = {0};
    bool has_empty = false, fits = true;
    for (size_t i = 0; i < operation->arguments.count; i++) {
        const MilArgument *argument = &operation->arguments.items[i];
        const MilValue *value = argument->values.count == 1 ? argument->values.items : NULL;
        if (!value)
            continue;
        const Shape shape =
            value->variable ? call_term(call, argument->name).shape : value->type.shape;
        has_empty |= shape_size(&shape) == 0;
        fits &= broadcast_with(&result, shape);
    }
    if (has_empty && !fits)
        lowering_fail(call->lowering, STATUS_BAD_INPUT,
                      "an empty operand does not broadcast with the others");
    if (has_empty)
        call_define_empty(call, 0, &result);
    return has_empty;
}

static void call_operator(Scope *scope, const MilOperation *operation)
{
    Lowering *lowering = scope->lowering;
    const MilOperator *kind = mil_operator_named(operation->type);
    Call call = {lowering, scope, operation, scope->function->opset, kind->variant};
    check_arguments(&call, kind);
    if (!lowering_failed(lowering) && !(kind->empty == EMPTY_ELEMENTWISE && fold_if_empty(&call)))
        kind->lower(&call);
    for (size_t i = 0; i < operation->results.count; i++)
        if (!scope_find(scope, operation->results.items[i].name)->is_defined)
            lowering_fail(lowering, STATUS_BAD_INPUT, "declares %zu results, but has %zu",
                          operation->results.count, i);
}

static void lower_now(Scope *scope, const MilOperation *operation)
{
    Lowering *lowering = scope->lowering;
    const char *outer_origin = lowering->origin, *outer_stem = lowering->stem;
    const uint32_t outer_line = lowering->line;
    const bool has_result = operation->results.count > 0;
    lowering->line = operation->line;
    lowering->stem = has_result ? operation->results.items[0].name : operation->type;
    lowering->origin = has_result
                           ? arena_printf(&lowering->lowered->graph->arena, lowering->builder.error,
                                          "%s '%s'", operation->type, lowering->stem)
                           : operation->type;
    if (lowering->origin)
        call_operator(scope, operation);
    else
        lowering_adopt_error(lowering);
    lowering->origin = outer_origin;
    lowering->stem = outer_stem;
    lowering->line = outer_line;
}

void scope_lower(Scope *scope, const MilOperation *operation)
{
    if (operation->results.count > 0 &&
        scope_find(scope, operation->results.items[0].name)->deferred_depth > 0)
        return;
    lower_now(scope, operation);
    lowering_free_spent_constants(scope->lowering,
                                  (Operands){scope->kept.items, scope->kept.count});
    scope->kept.count = 0;
}

/* Variables */

void scope_define(Scope *scope, Variable *variable, Term term)
{
    Lowering *lowering = scope->lowering;
    check_sizes(lowering, &term.shape);
    if (lowering_failed(lowering))
        return;
    variable->term = term;
    variable->is_defined = true;
    variable->was_constant = term.value && is_constant(term.value);
    if (variable->was_constant && variable->deferred_depth == 0 &&
        !LIST_PUSH(&lowering->scratch, &scope->kept, term.value, lowering->builder.error))
        lowering_adopt_error(lowering);
}

Term scope_read(Scope *scope, Variable *variable)
{
    const bool is_freed = variable->was_constant && !is_constant(variable->term.value);
    if ((!variable->is_defined || is_freed) && !lowering_failed(scope->lowering))
        lower_now(scope, variable->producer);
    return lowering_failed(scope->lowering) ? no_term(scope) : variable->term;
}

Term scope_evaluate(Scope *scope, const MilValue *value, VariableUse use)
{
    Variable *variable = value->variable ? scope_find(scope, value->variable) : NULL;
    if (variable && variable->declared->type.kind == MIL_STATE)
        lowering_fail(scope->lowering, STATUS_BAD_INPUT,
                      "'%s' is the state '%s', which only read_state can read", use.argument,
                      value->variable);
    if (lowering_failed(scope->lowering))
        return no_term(scope);
    const Term term = variable ? scope_read(scope, variable) : constant_term(scope, value, use);
    return lowering_failed(scope->lowering) ? no_term(scope) : term;
}

void mil_const(Call *call)
{
    call_define_term(call, 0, call_term(call, "val"));
}

void mil_identity(Call *call)
{
    call_define_term(call, 0, call_term(call, "x"));
}
