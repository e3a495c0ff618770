#include "tosa/builder.h"

static void push(Builder *builder, ValueList *list, Value *value)
{
    builder->failed =
        builder->failed || !LIST_PUSH(&builder->block->graph->arena, list, value, builder->error);
}

Value *build_value(Builder *builder, const char *name, DType type, const Shape *shape)
{
    if (builder->failed)
        return NULL;
    name = block_unused_name(builder->block, name, builder->error);
    Value *value = name ? block_add_value(builder->block, name, type, shape, builder->error) : NULL;
    builder->failed = !value;
    return value;
}

Value *build_input(Builder *builder, const char *name, DType type, const Shape *shape)
{
    Value *value = build_value(builder, name, type, shape);
    push(builder, &builder->block->inputs, value);
    return builder->failed ? NULL : value;
}

void build_output(Builder *builder, Value *value)
{
    push(builder, &builder->block->outputs, value);
}

Value *build_borrowed_constant(Builder *builder, const char *name, const Tensor *tensor)
{
    Value *value = build_value(builder, name, tensor->type, &tensor->shape);
    if (!value || !build_node(builder, constant_op(tensor->type, builder->block->graph->version),
                              (Operands){0}, OPERANDS(value), NULL))
        return NULL;
    value->tensor.data = tensor->data;
    return value;
}

Value *build_constant(Builder *builder, const char *name, DType type, const Shape *shape)
{
    if (builder->failed)
        return NULL;
    void *zeros = arena_allocate(&builder->block->graph->arena, (size_t)shape_size(shape),
                                 dtype_size(type), builder->error);
    builder->failed = !zeros;
    return build_borrowed_constant(builder, name, &(Tensor){type, *shape, zeros});
}

Value *build_scalar(Builder *builder, const char *name, DType type, double value)
{
    Value *constant = build_constant(builder, name, type, &SHAPE(1));
    if (constant)
        tensor_set_real(&constant->tensor, 0, value);
    return constant;
}

Value *build_vector(Builder *builder, const char *name, DType type, const int64_t *values,
                    size_t count)
{
    Value *constant = build_constant(builder, name, type, &SHAPE((Dim)count));
    for (size_t i = 0; constant && i < count; i++) {
        if (dtype_is_float(type))
            tensor_set_real(&constant->tensor, (Dim)i, (double)values[i]);
        else
            tensor_set_int(&constant->tensor, (Dim)i, values[i]);
    }
    return constant;
}

Node *build_node(Builder *builder, Op op, Operands inputs, Operands outputs,
                 const Attributes *attributes)
{
    Node *node =
        builder->failed ? NULL : block_add_node(builder->block, op, attributes, builder->error);
    builder->failed = !node;
    for (size_t i = 0; node && i < inputs.count; i++)
        push(builder, &node->inputs, inputs.items[i]);
    for (size_t i = 0; node && i < outputs.count; i++)
        push(builder, &node->outputs, outputs.items[i]);
    return builder->failed ? NULL : node;
}

Value *build_op(Builder *builder, Op op, Operands inputs, DType output_type,
                const Attributes *attributes)
{
    Value *output = build_value(builder, "result", output_type, &(Shape){.rank = RANK_OPEN});
    return build_node(builder, op, inputs, OPERANDS(output), attributes) ? output : NULL;
}
