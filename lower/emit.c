/* Checks an operator, and then folds it or adds it to the graph. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/limits.h"
#include "lower/internal.h"
#include "tosa/validate.h"

bool lowering_admits(Lowering *lowering, const char *name, DType type, const Shape *shape)
{
    bool is_empty = false, is_negative = shape->rank < 0, is_long = false;
    for (int i = 0; i < shape->rank; i++) {
        is_empty |= shape->dims[i] == 0;
        is_negative |= shape->dims[i] < 0;
        is_long |= shape->dims[i] > INT32_MAX;
    }
    uint64_t bytes;
    if (type == DTYPE_UNKNOWN)
        lowering_fail(lowering, STATUS_BAD_INPUT, "'%s' has no type", name);
    else if (is_negative)
        lowering_fail(lowering, STATUS_BAD_INPUT, "'%s' is %s, with an unknown or negative size",
                      name, shape_text(shape).text);
    else if (is_empty && type != DTYPE_SHAPE)
        lowering_fail(lowering, STATUS_UNSUPPORTED, "'%s' is %s, and TOSA has no empty tensors",
                      name, shape_text(shape).text);
    else if (is_long)
        lowering_fail(lowering, STATUS_LIMIT, "'%s' is %s, past the limit of %d for a size", name,
                      shape_text(shape).text, INT32_MAX);
    else if (__builtin_mul_overflow((uint64_t)shape_size(shape), dtype_size(type), &bytes) ||
             !limit_admits(LIMIT_TENSOR_BYTES, bytes))
        lowering_fail(lowering, STATUS_LIMIT, "'%s' is %s %s, %s", name, dtype_name(type),
                      shape_text(shape).text, past_limit(LIMIT_TENSOR_BYTES).text);
    return !lowering_failed(lowering);
}

ResultName lowering_result_name(const Lowering *lowering, Op op)
{
    ResultName name = {""};
    char *end = name.text;
    if (lowering->stem)
        end += snprintf(name.text, sizeof name.text, "%.*s_", MAX_STEM, lowering->stem);
    for (const char *letter = op_name(op); *letter; letter++)
        *end++ = (char)tolower(*letter);
    return name;
}

Value *lowering_claim(Lowering *lowering, Value *value)
{
    if (lowering_failed(lowering))
        return lowering_adopt_error(lowering);
    const Block *block = lowering->builder.block;
    Node *node = block->nodes.items[block->nodes.count - 1];
    node->origin = lowering->origin;
    node->line = lowering->line;
    value->producer = node;
    return value;
}

Value *lowering_add_node(Lowering *lowering, Op op, Operands inputs, const Tensor *result,
                         const Attributes *attributes)
{
    Builder *builder = &lowering->builder;
    Value *output =
        build_value(builder, lowering_result_name(lowering, op).text, result->type, &result->shape);
    build_node(builder, op, inputs, OPERANDS(output), attributes);
    return lowering_claim(lowering, output);
}

Value *lowering_remember(Lowering *lowering, NameTable *table, const char *key, Value *value)
{
    const size_t size = strlen(key) + 1;
    char *lasting_key = lowering_allocate(lowering, size, 1);
    if (!lasting_key)
        return &lowering->placeholder;
    memcpy(lasting_key, key, size);
    return names_put(table, &lowering->scratch, lasting_key, value, lowering->builder.error)
               ? value
               : lowering_adopt_error(lowering);
}

static bool stands_alone(Op op)
{
    return op != OP_UNKNOWN && !op_is_control_flow(op) && !op_uses_variable(op);
}

static bool infer_result(Lowering *lowering, Node *node, const Tensor *const *inputs)
{
    /* It has no source, because lowering_adopt_error adds the place. */
    static const Graph RULES = {.version = TOSA_1_0};
    Error *error = lowering->builder.error;
    if (!node_validate(&RULES, node, inputs, error)) {
        if (!node->signature)
            error->status = STATUS_UNSUPPORTED;
        lowering_adopt_error(lowering);
    }
    const Value *result = node->outputs.items[0];
    return lowering_admits(lowering, result->name, type_of(result), shape_of(result));
}

Value *emit(Lowering *lowering, Op op, Operands inputs, DType type, const Attributes *attributes)
{
    if (!stands_alone(op))
        return lowering_fail(lowering, STATUS_UNSUPPORTED, "operators with blocks or variables");
    const Tensor **tensors = lowering_allocate(lowering, inputs.count, sizeof(Tensor *));
    if (!tensors)
        return &lowering->placeholder;
    for (size_t i = 0; i < inputs.count; i++)
        tensors[i] = &inputs.items[i]->tensor;

    const ResultName name = lowering_result_name(lowering, op);
    Value result = {.name = name.text, .tensor = {.type = type, .shape.rank = RANK_OPEN}};
    Value *output = &result;
    Node node = {.op = op,
                 .inputs = {.items = (Value **)inputs.items, .count = inputs.count},
                 .outputs = {.items = &output, .count = 1}};
    if (attributes)
        node.attributes = *attributes;
    if (!infer_result(lowering, &node, tensors))
        return &lowering->placeholder;
    if (is_worth_folding(lowering, &node))
        return fold_node(lowering, &node, tensors);
    return add_with_few_transposes(lowering, &node);
}
