#include "tests/support/notation.h"

#include <stdlib.h>

#include "ref/ref.h"
#include "tests/support/testing.h"
#include "tosa/builder.h"

static const char *parse_values(Tensor *tensor, const char *text)
{
    Dim count = 0;
    for (char *end;; text = end, count++) {
        text += strspn(text, " ");
        if (*text == ';' || !*text)
            break;
        ck_assert_msg(count < tensor_count(tensor), "too many values at: %s", text);
        if (*text == 'x')
            tensor_set_int(tensor, count, strtoll(text + 1, &end, 16));
        else
            tensor_set_real(tensor, count, strtod(text, &end));
        ck_assert_msg(end != text, "not a value: %s", text);
    }
    ck_assert_msg(count <= 1 || count == tensor_count(tensor), "too few values before: %s", text);
    const size_t size = dtype_size(tensor->type);
    for (Dim i = 1; count == 1 && i < tensor_count(tensor); i++)
        memcpy((char *)tensor->data + i * size, tensor->data, size);
    return text;
}

Tensor tensor_parse(Arena *arena, const char *text)
{
    Error error;
    Tensor tensor = {
        dtype_named(arena_printf(arena, &error, "%.*s", (int)strcspn(text, "["), text))};
    ck_assert_msg(tensor.type != DTYPE_UNKNOWN, "no type at: %s", text);
    char *at = strchr(text, '[') + 1;
    for (; *at != ']'; at += *at == ',')
        tensor.shape.dims[tensor.shape.rank++] = strtoll(at, &at, 10);
    const Dim count = tensor_count(&tensor);
    if (count >= 0 && count < 1 << 24) { /* larger ones are only validated */
        tensor.data = arena_allocate(arena, count, dtype_size(tensor.type), &error);
        parse_values(&tensor, at + 1);
    }
    return tensor;
}

static const char *next_tensor(const char *text)
{
    text += strcspn(text, ";");
    return text + strspn(text, "; ");
}

static Value *add_operand(Builder *builder, const Operand *operand, const char *text,
                          Tensor *inputs)
{
    Graph *graph = builder->block->graph;
    const bool is_parameter = operand && operand->kind == OPERAND_PARAMETER;
    const Tensor tensor = tensor_parse(&graph->arena, text + strspn(text, "?="));
    const char *name = operand ? operand->name : "extra";
    if (*text == '?' || (*text != '=' && !is_parameter)) {
        inputs[builder->block->inputs.count] = tensor;
        return build_input(builder, name, tensor.type, &tensor.shape);
    }
    Value *constant = build_constant(builder, name, tensor.type, &tensor.shape);
    constant->tensor.data = tensor.data;
    constant->from_attribute = is_parameter && graph->version < TOSA_1_0;
    return constant;
}

ExampleGraph example_build(const Example *example)
{
    Error error;
    Version version;
    ASSERT_OK(version_named(example->version ? example->version : "1.0", &version, &error), &error);
    ExampleGraph result = {graph_create(version, &error)};
    Builder builder = {graph_main(result.graph), &error};

    Value *inputs[COUNT_OF(result.inputs)], *outputs[COUNT_OF(result.expected)];
    size_t input_count = 0, output_count = 0;
    for (const char *text = example->inputs; *text; text = next_tensor(text), input_count++)
        inputs[input_count] = add_operand(
            &builder, operand_at(OPERATORS[example->op].inputs, input_count), text, result.inputs);
    for (const char *text = example->outputs; *text; text = next_tensor(text), output_count++) {
        const Tensor tensor = result.expected[output_count] =
            tensor_parse(&result.graph->arena, text);
        outputs[output_count] = build_value(&builder, "output", tensor.type, &tensor.shape);
        build_output(&builder, outputs[output_count]);
    }
    build_node(&builder, example->op, (Operands){inputs, input_count},
               (Operands){outputs, output_count}, &example->attributes);
    ASSERT_OK(!builder.failed, &error);
    return result;
}

void assert_same_tensor(const Tensor *got, const Tensor *expected, const char *what)
{
    const size_t size = dtype_size(got->type);
    ck_assert_msg(size == dtype_size(expected->type) && shape_equal(&got->shape, &expected->shape),
                  "%s: is %s %s", what, dtype_name(got->type), shape_text(&got->shape).text);
    for (Dim i = 0; i < tensor_count(got); i++)
        if (memcmp((char *)got->data + i * size, (char *)expected->data + i * size, size) != 0)
            ck_abort_msg("%s: element %ld is %.17g (%lx), not %.17g (%lx)", what, i,
                         tensor_real(got, i), tensor_int(got, i), tensor_real(expected, i),
                         tensor_int(expected, i));
}

bool run_and_compare(const Graph *graph, const Tensor *inputs, const Tensor *expected, Error *error)
{
    const Block *block = graph_main(graph);
    Tensor outputs[4];
    for (size_t i = 0; i < block->outputs.count; i++) {
        outputs[i] = block->outputs.items[i]->tensor;
        ASSERT_OK(tensor_allocate(&outputs[i], error), error);
        memset(outputs[i].data, 0xa5, tensor_bytes(&outputs[i]));
    }
    Reference *reference = ref_create(graph, &(RefOptions){0}, error);
    ASSERT_OK(reference, error);
    const bool ran = ref_run(reference, inputs, outputs, error);
    for (size_t i = 0; i < block->outputs.count; i++) {
        if (ran)
            assert_same_tensor(&outputs[i], &expected[i],
                               op_name(block->nodes.items[block->nodes.count - 1]->op));
        tensor_free(&outputs[i]);
    }
    ref_destroy(reference);
    return ran;
}
