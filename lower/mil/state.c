/* A function's states, as TOSA variables. */
#include "lower/mil/operators.h"
#include "lower/mil/scope.h"

/* A TOSA variable is INT8, FP16 or FP32, and FP32 holds every value of the other narrow types. */
static DType stored_type(MilDType dtype)
{
    const DType held = MIL_DTYPES[dtype].held_as;
    if (held == DTYPE_INT8 || held == DTYPE_FP16 || held == DTYPE_FP32)
        return held;
    if (held == DTYPE_BOOL)
        return DTYPE_INT8;
    return dtype != MIL_STRING && MIL_DTYPES[dtype].bits <= 16 ? DTYPE_FP32 : DTYPE_UNKNOWN;
}

static void add_access(Lowering *lowering, Op op, Operands inputs, Operands outputs,
                       const Attributes *attributes)
{
    if (lowering_failed(lowering))
        return;
    Node *node = build_node(&lowering->builder, op, inputs, outputs, attributes);
    if (!node) {
        lowering_adopt_error(lowering);
        return;
    }
    node->origin = lowering->origin;
    node->line = lowering->line;
    if (outputs.count > 0)
        outputs.items[0]->producer = node;
}

static void enter_state(Scope *scope, const char *name)
{
    Lowering *lowering = scope->lowering;
    lowering->stem = name;
    lowering->origin =
        arena_printf(&lowering->lowered->graph->arena, lowering->builder.error, "state '%s'", name);
    if (!lowering->origin)
        lowering_adopt_error(lowering);
}

void emit_state_read(Scope *scope, Variable *state)
{
    Lowering *lowering = scope->lowering;
    const char *name = state->declared->name;
    const MilType *type = &state->declared->type;
    const DType stored = stored_type(type->dtype);
    enter_state(scope, name);
    if (stored == DTYPE_UNKNOWN || shape_size(&type->shape) < 1)
        lowering_fail(lowering, STATUS_UNSUPPORTED, "a TOSA variable cannot hold %s",
                      mil_type_text(type).text);
    if (lowering_failed(lowering))
        return;
    Arena *arena = &lowering->lowered->graph->arena;
    Error *error = lowering->builder.error;
    void *zeros =
        arena_allocate(arena, (size_t)shape_size(&type->shape), dtype_size(stored), error);
    const Tensor *initial =
        zeros ? arena_copy(arena, &(Tensor){stored, type->shape, zeros}, 1, sizeof *initial, error)
              : NULL;
    if (!initial) {
        lowering_adopt_error(lowering);
        return;
    }
    add_access(lowering, OP_VARIABLE, (Operands){0}, (Operands){0},
               &(Attributes){.name = name, .variable = initial});
    const char *read_name = arena_printf(arena, error, "%s_variable_read", name);
    Value *read =
        read_name ? build_value(&lowering->builder, read_name, stored, &type->shape) : NULL;
    if (!read) {
        lowering_adopt_error(lowering);
        return;
    }
    add_access(lowering, OP_VARIABLE_READ, (Operands){0}, OPERANDS(read),
               &(Attributes){.name = name});
    Value *held = emit_cast(lowering, read, MIL_DTYPES[type->dtype].held_as);
    scope_define(scope, state, (Term){held, type->dtype, type->shape, NULL});
    lowering->origin = lowering->stem = NULL;
}

void emit_state_writes(Scope *scope)
{
    Lowering *lowering = scope->lowering;
    for (size_t i = 0; i < scope->function->inputs.count && !lowering_failed(lowering); i++) {
        const char *name = scope->function->inputs.items[i].variable.name;
        const Variable *state = scope_find(scope, name);
        if (!state->is_written)
            continue;
        enter_state(scope, name);
        Value *stored = emit_cast(lowering, state->term.value, stored_type(state->term.dtype));
        add_access(lowering, OP_VARIABLE_WRITE, OPERANDS(stored), (Operands){0},
                   &(Attributes){.name = name});
    }
    lowering->origin = lowering->stem = NULL;
}

static Variable *state_argument(Call *call, const char *name)
{
    const MilArgument *argument = operation_argument(call->operation, name);
    const char *given =
        argument && argument->values.count == 1 ? argument->values.items[0].variable : NULL;
    Variable *state = given ? scope_find(call->scope, given) : NULL;
    if (state && state->declared->type.kind == MIL_STATE && !state->producer)
        return state;
    lowering_fail(call->lowering, STATUS_BAD_INPUT, "'%s' must be a state of the function", name);
    return NULL;
}

void mil_read_state(Call *call)
{
    const Variable *state = state_argument(call, "input");
    if (state)
        call_define_term(call, 0, state->term);
}

void mil_write_state(Call *call)
{
    const bool gives_value = call->variant == STATE_UPDATE;
    Variable *state = state_argument(call, gives_value ? "state" : "input");
    const Term term = call_term(call, gives_value ? "value" : "data");
    if (!state)
        return;
    if (term.dtype != state->term.dtype || !shape_equal(&term.shape, &state->term.shape))
        lowering_fail(call->lowering, STATUS_BAD_INPUT, "writes %s to '%s', which is %s",
                      mil_type_text(&(MilType){MIL_TENSOR, term.dtype, term.shape}).text,
                      state->declared->name, mil_type_text(&state->declared->type).text);
    scope_define(call->scope, state, term);
    state->is_written = true;
    if (gives_value)
        call_define_term(call, 0, term);
}
