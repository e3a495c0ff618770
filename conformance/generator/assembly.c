#include "conformance/generator/assembly.h"

#include <math.h>

#include "ref/ref.h"
#include "tosa/validate.h"

void assembly_start(Assembly *assembly, Case *test, Version version, Error *error)
{
    test->graph = graph_create(version, error);
    *assembly =
        (Assembly){.test = test,
                   .builder = {test->graph ? graph_main(test->graph) : NULL, error, !test->graph}};
}

bool must_be_constant(const Recipe *recipe, size_t index)
{
    const bool is_initial_value =
        op_uses_variable(recipe->op) && recipe->op != OP_VARIABLE_WRITE && index == 1;
    return recipe_is_parameter(recipe, index) || recipe->op == OP_CONST || is_initial_value;
}

Value *assembly_operand(Assembly *assembly, const Recipe *recipe, size_t index, bool is_constant)
{
    Builder *builder = &assembly->builder;
    const Tensor *tensor = &recipe->in[index];
    const Operand *operand = operand_at(OPERATORS[recipe->op].inputs, index);
    const char *name = operand && operand->kind != OPERAND_LIST ? operand->name : "input";
    if (!is_constant) {
        builder->failed = builder->failed || !LIST_PUSH(&assembly->test->arena, &assembly->inputs,
                                                        *tensor, builder->error);
        return build_input(builder, name, tensor->type, &tensor->shape);
    }
    Value *constant = build_borrowed_constant(builder, name, tensor);
    if (constant)
        constant->from_attribute = recipe->version < TOSA_1_0 && recipe_is_parameter(recipe, index);
    return constant;
}

void assembly_emit(Assembly *assembly, const Recipe *recipe, Value *const *inputs, Value **outputs)
{
    Builder *builder = &assembly->builder;
    if (builder->failed)
        return;
    if (recipe->op == OP_CONST || op_uses_variable(recipe->op)) {
        outputs[0] = recipe->op == OP_CONST ? inputs[0] : emit_variable(builder, recipe, inputs);
        return;
    }
    for (size_t i = 0; i < recipe->output_count; i++)
        outputs[i] = build_value(builder, "result", recipe->out[i].type, &recipe->out[i].shape);
    if (op_is_control_flow(recipe->op))
        emit_control_flow(builder, recipe, inputs, outputs);
    else
        build_node(builder, recipe->op, (Operands){inputs, recipe->input_count},
                   (Operands){outputs, recipe->output_count}, &recipe->attributes);
}

void assembly_invoke(Assembly *assembly)
{
    Builder *builder = &assembly->builder;
    Case *test = assembly->test;
    const Invocation invocation = {.inputs = arena_copy(&test->arena, assembly->inputs.items,
                                                        assembly->inputs.count, sizeof(Tensor),
                                                        builder->error)};
    builder->failed = builder->failed || !invocation.inputs ||
                      !LIST_PUSH(&test->arena, &test->invocations, invocation, builder->error);
}

void assemble_alone(Assembly *assembly, const Recipe *recipe, uint64_t constants, bool dynamic)
{
    Value *inputs[MAX_INPUTS] = {NULL}, *outputs[COUNT_OF(recipe->out)] = {NULL};
    for (size_t i = 0; i < recipe->input_count; i++) {
        /* A shape must be known when a backend compiles, even with EXT-DYNAMIC. */
        const bool is_dynamic =
            dynamic && recipe_is_parameter(recipe, i) && recipe->in[i].type != DTYPE_SHAPE;
        const bool is_constant = constants >> (i < 63 ? i : 63) & 1 || must_be_constant(recipe, i);
        inputs[i] = assembly_operand(assembly, recipe, i, is_constant && !is_dynamic);
    }
    assembly_emit(assembly, recipe, inputs, outputs);
    for (size_t i = 0; i < recipe->output_count; i++)
        build_output(&assembly->builder, outputs[i]);
    assembly_invoke(assembly);
}

/* Before 1.0, TRANSPOSE_CONV2D repeats its output's shape, which validation has now inferred. */
static void state_out_shapes(Block *block)
{
    for (size_t i = 0; i < block->nodes.count; i++) {
        const Node *node = block->nodes.items[i];
        for (size_t axis = 0; axis < node->attributes.out_shape.count; axis++)
            ((int32_t *)node->attributes.out_shape.items)[axis] =
                (int32_t)node->outputs.items[0]->tensor.shape.dims[axis];
    }
}

Tensor *evaluate(Case *test, bool precise, Error *error)
{
    if (!graph_validate(test->graph, LEVEL_NONE, error))
        return NULL;
    Block *block = graph_main(test->graph);
    state_out_shapes(block);
    const RefOptions options = {.precise = precise};
    Tensor *outputs = arena_allocate(&test->arena, block->outputs.count, sizeof *outputs, error);
    for (size_t i = 0; outputs && i < block->outputs.count; i++) {
        outputs[i] = block->outputs.items[i]->tensor;
        outputs[i].type = ref_type(&options, outputs[i].type);
        outputs[i].data = arena_allocate(&test->arena, (size_t)tensor_count(&outputs[i]),
                                         dtype_size(outputs[i].type), error);
        if (!outputs[i].data)
            return NULL;
    }
    Reference *reference = outputs ? ref_create(test->graph, &options, error) : NULL;
    bool ok = reference;
    for (size_t i = 0; ok && i < test->invocations.count; i++)
        ok = ref_run(reference, test->invocations.items[i].inputs, outputs, error);
    ref_destroy(reference);
    return ok ? outputs : NULL;
}

bool is_lively(const Tensor *tensor)
{
    const Dim count = tensor_count(tensor);
    const double first = tensor_real(tensor, 0);
    Dim finite = 0, different = 0;
    for (Dim i = 0; i < count; i++) {
        const double value = tensor_real(tensor, i);
        finite += isfinite(value) != 0;
        different += value != first;
    }
    return 4 * finite >= 3 * count && (count == 1 ? first != 0 : different > 0);
}
