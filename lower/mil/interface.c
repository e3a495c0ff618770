/* A function's inputs and outputs. */
#include <stdio.h>
#include <string.h>

#include "lower/mil/scope.h"

/* Shapes */

static const GivenInput *find_given(const Scope *scope, const char *name)
{
    for (size_t i = 0; i < scope->request->input_count; i++)
        if (strcmp(scope->request->inputs[i].name, name) == 0)
            return &scope->request->inputs[i];
    return NULL;
}

static void check_given_name(Scope *scope, const char *name)
{
    const Variable *variable = scope_find(scope, name);
    if (variable && variable->declared->type.kind == MIL_STATE)
        lowering_fail(scope->lowering, STATUS_BAD_INPUT,
                      "'%s' is a state, which starts at zero and takes no data", name);
    if (variable && !variable->producer)
        return;
    char list[600] = "";
    for (size_t i = 0; i < scope->function->inputs.count; i++) {
        const size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s'%s'", i ? ", " : "",
                 scope->function->inputs.items[i].variable.name);
    }
    lowering_fail(scope->lowering, STATUS_BAD_INPUT,
                  "the function '%s' has no input '%s'; it has %s", scope->function->name, name,
                  *list ? list : "none");
}

static void check_range(Lowering *lowering, const MilInput *input, const Shape *shape)
{
    for (int i = 0; input->least.rank == shape->rank && i < shape->rank; i++)
        if (shape->dims[i] < input->least.dims[i] ||
            (input->most.dims[i] != DIM_OPEN && shape->dims[i] > input->most.dims[i]))
            lowering_fail(lowering, STATUS_BAD_INPUT,
                          "the input '%s' is given the shape %s, outside its range of %s to %s",
                          input->variable.name, shape_text(shape).text,
                          shape_text(&input->least).text, shape_text(&input->most).text);
}

static void check_enumerated(Lowering *lowering, const MilInput *input, const Shape *shape)
{
    char list[600] = "";
    for (size_t i = 0; i < input->enumerated_shapes.count; i++) {
        const Shape *allowed = &input->enumerated_shapes.items[i];
        if (shape_equal(allowed, shape))
            return;
        const size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", shape_text(allowed).text);
    }
    if (*list)
        lowering_fail(lowering, STATUS_BAD_INPUT,
                      "the input '%s' is given the shape %s, which is not one of its shapes: %s",
                      input->variable.name, shape_text(shape).text, list);
}

static Shape input_shape(Scope *scope, const MilInput *input)
{
    Lowering *lowering = scope->lowering;
    const char *name = input->variable.name;
    const GivenInput *given = find_given(scope, name);
    Shape shape = input->variable.type.shape;
    if (!given && !shape_is_open(&shape))
        return shape;
    const Shape *chosen = given ? &given->shape : &input->default_shape;
    if (shape_is_open(chosen)) {
        lowering_fail(lowering, STATUS_BAD_INPUT,
                      "the input '%s' is %s and has no default shape; give it with --input-shape "
                      "%s=SHAPE",
                      name, shape_text(&shape).text, name);
    } else if (!shape_merge(&shape, chosen)) {
        lowering_fail(lowering, STATUS_BAD_INPUT,
                      "the input '%s' is given the shape %s, which does not fit its shape %s", name,
                      shape_text(chosen).text, shape_text(&shape).text);
    } else if (given) {
        check_range(lowering, input, &shape);
        check_enumerated(lowering, input, &shape);
    } else {
        lowering_note(lowering,
                      "The input '%s' has its default shape %s; --input-shape gives another.", name,
                      shape_text(&shape).text);
    }
    return shape;
}

/* Inputs */

/* An INT8 or INT16 input minus `zero_point`, as INT16. Only RESCALE can read it as unsigned. */
static Value *emit_unsigned(Lowering *lowering, Value *input, int zero_point)
{
    return emit_rescale(lowering, input, DTYPE_INT16,
                        (Rescaling){FIXED_ONE, zero_point, .input_unsigned = true});
}

/* An unsigned input has no more bits than its dtype, so that no value is out of range. */
static Value *emit_held_input(Lowering *lowering, const char *name, MilDType dtype,
                              const Shape *shape)
{
    if (dtype == MIL_UINT8)
        return emit_unsigned(lowering, emit_input(lowering, name, DTYPE_INT8, shape), 0);
    if (dtype != MIL_UINT16)
        return emit_input(lowering, name, MIL_DTYPES[dtype].held_as, shape);
    /* INT16_MIN has the bits of 32768. */
    Value *centred =
        emit_unsigned(lowering, emit_input(lowering, name, DTYPE_INT16, shape), INT16_MIN);
    return emit_with_scalar(lowering, OP_SUB, emit_cast(lowering, centred, DTYPE_INT32), INT16_MIN);
}

static void emit_function_input(Scope *scope, const MilInput *input)
{
    Lowering *lowering = scope->lowering;
    const char *name = input->variable.name;
    const MilType *type = &input->variable.type;
    Variable *variable = scope_find(scope, name);
    if (type->kind == MIL_STATE) {
        emit_state_read(scope, variable);
        return;
    }
    if (type->kind != MIL_TENSOR || type->dtype == MIL_STRING) {
        lowering_fail(lowering, STATUS_UNSUPPORTED, "the input '%s' is %s, which TOSA cannot hold",
                      name, mil_type_text(type).text);
        return;
    }
    const Shape shape = input_shape(scope, input);
    lowering->stem = name;
    Value *value = emit_held_input(lowering, name, type->dtype, &shape);
    scope_define(scope, variable, (Term){value, type->dtype, shape, NULL});
}

void emit_function_inputs(Scope *scope)
{
    for (size_t i = 0; i < scope->request->input_count; i++)
        check_given_name(scope, scope->request->inputs[i].name);
    for (size_t i = 0; i < scope->function->inputs.count && !lowering_failed(scope->lowering); i++)
        emit_function_input(scope, &scope->function->inputs.items[i]);
}

/* Outputs */

void emit_function_output(Scope *scope, Variable *variable)
{
    Lowering *lowering = scope->lowering;
    const char *name = variable->declared->name;
    const Term term = scope_read(scope, variable);
    if (!term.value) {
        lowering_fail(lowering, STATUS_UNSUPPORTED, "the output '%s' is %s, and TOSA has no %s",
                      name, mil_type_text(&(MilType){MIL_TENSOR, term.dtype, term.shape}).text,
                      term.string ? "strings" : "empty tensors");
        return;
    }
    lowering->stem = name;
    if (term.dtype == MIL_UINT8 || term.dtype == MIL_UINT16)
        emit_unsigned_output(lowering, name, term.value,
                             term.dtype == MIL_UINT8 ? DTYPE_UINT8 : DTYPE_UINT16);
    else
        emit_output(lowering, name, term.value);
}
