/* The expected text is accepted by mlir-opt 22; scripts/crosscheck-mlir asks it about the rest. */
#include <stdio.h>
#include <stdlib.h>

#include "formats/mlir/dialect.h"
#include "formats/mlir/mlir.h"
#include "formats/model.h"
#include "tests/support/graph_files.h"
#include "tests/support/testing.h"
#include "tosa/builder.h"

static Error error;

static Builder start(void)
{
    return (Builder){.block = graph_main(graph_create(TOSA_1_0, &error)), .error = &error};
}

static Graph *read_text(const char *text)
{
    Graph *graph = mlir_read((Bytes){(const uint8_t *)text, strlen(text)}, NULL, &error);
    ck_assert_msg(graph, "%s", error.message);
    return graph;
}

/* NULL if it is refused. Destroys the graph. */
static const char *written(Graph *graph, const char *function)
{
    static char text[4096];
    FILE *stream = fmemopen(text, sizeof text, "w");
    const bool ok = mlir_write_function(graph, function, MLIR_CUSTOM_FORM, stream, &error);
    fclose(stream);
    graph_destroy(graph);
    return ok ? text : NULL;
}

static void assert_round_trip(const Builder *builder)
{
    ASSERT_OK(!builder->failed, &error);
    Graph *graph = builder->block->graph;
    const char *path = scratch_path("graph.mlir");
    ASSERT_OK(model_write(graph, path, &error), &error);
    Graph *copy = model_read(path, &error);
    ASSERT_OK(copy, &error);
    ck_assert_pstr_eq(graph_difference(graph, copy), NULL);
    graph_destroy(copy);
    graph_destroy(graph);
}

START_TEST(writes_what_it_read)
{
    const char *text =
        "  tosa.variable @v = dense<[1.0e+10, -0.1]> : tensor<2xf32>\n"
        "  func.func @main(%x: tensor<?xf32> {tosa.tensor_name = \"x\"}, %c: tensor<i1> "
        "{tosa.tensor_name = \"c\"}) -> (tensor<*xf32> {tosa.tensor_name = \"y:0\"}) {\n"
        "    %0 = tosa.clamp %x {min_val = 0xFF800000 : f32, max_val = 6.0 : f32, nan_mode = "
        "IGNORE} : (tensor<?xf32>) -> tensor<*xf32> loc(\"relu6\")\n"
        "    \"tosa.cond_if\"(%c) ({\n"
        "    ^bb0():\n"
        "      %k = \"tosa.const\"() <{values = dense<0.5> : tensor<2xf32>}> : () -> "
        "tensor<2xf32>\n"
        "      tosa.variable_write @v, %k : tensor<2xf32>\n"
        "      \"tosa.yield\"() : () -> ()\n"
        "    }, {\n"
        "    ^bb0():\n"
        "      \"tosa.yield\"() : () -> ()\n"
        "    }) : (tensor<i1>) -> ()\n"
        "    return %0 : tensor<*xf32>\n"
        "  }\n";
    ck_assert_pstr_eq(written(read_text(text), "main"), text);
    const char *renamed = written(read_text(text), "case_7");
    ck_assert(strstr(renamed, "func.func @case_7("));
    ck_assert(strstr(renamed, "tosa.variable @\"case_7.v\" ="));
    ck_assert(strstr(renamed, "tosa.variable_write @\"case_7.v\","));
}

/* In constants small enough to be decimal, then in one that is not. Floats of up to 16 bits take
 * every value, NaN payloads included. */
START_TEST(keeps_every_bit)
{
    const DType type = (DType)_i;
    if (!MLIR_ELEMENT_TYPES[type])
        return;
    const int bits = DTYPES[type].bits, spare = 64 - bits;
    const size_t constants = bits >= 16 ? 1025 : 5;
    Builder builder = start();
    uint64_t pattern = 0;
    for (size_t c = 0; c < constants; c++) {
        const Shape shape = SHAPE(c + 1 < constants ? 64 : 3000);
        Value *value = build_constant(&builder, "k", type, &shape);
        for (Dim i = 0; i < shape.dims[0]; i++, pattern += UINT64_C(0x9e3779b97f4a7c15))
            tensor_set_int(&value->tensor, i,
                           bits == 1 ? (int64_t)(pattern >> 63)
                                     : (int64_t)(pattern << spare) >> spare);
    }
    assert_round_trip(&builder);
}

START_TEST(keeps_any_name)
{
    const char *names[] = {"input-0", "a \"b\"\\\n\xc3\xa9,", "%0", "0", "", "TosaOutput_0"};
    Builder builder = start();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        build_output(&builder, build_input(&builder, names[i], DTYPE_INT8, &SHAPE(1)));
    build_output(&builder, builder.block->inputs.items[0]);
    assert_round_trip(&builder);
}

/* Hardly any of these is legal, which the writer must not mind. */
START_TEST(keeps_every_attribute)
{
    const Op op = (Op)_i;
    if (!op_exists_in(op, TOSA_1_0) || op == OP_CONST || op >= OP_COND_IF)
        return;
    Attributes attributes = {
        .pad = INT32_LIST(1, -2, 3),
        .out_pad = INT32_LIST(4),
        .kernel = INT32_LIST(5, INT32_MAX),
        .stride = INT32_LIST(INT32_MIN),
        .perms = INT32_LIST(1, 0),
        .axis = -3,
        .acc_type = DTYPE_INT48,
        .nan_mode = op % 2 ? NAN_IGNORE : NAN_PROPAGATE,
        .mode = RESIZE_NEAREST,
        .rounding_mode = ROUND_INEXACT,
        .local_bound = op % 2,
        .inverse = true,
        .scale32 = true,
        .output_unsigned = true,
        .min_val = -0.0,
        .max_val = 0x1p-24,
        .operator_name = "\"",
        .implementation_attrs = {(const uint8_t *)"\0\xff", 2},
    };
    Builder builder = start();
    Value *x = build_input(&builder, "x", DTYPE_FP16, &SHAPE(2)), *inputs[] = {x, x, x, x, x};
    size_t count = 0;
    while (OPERATORS[op].inputs[count].name)
        count++;
    build_output(&builder,
                 build_op(&builder, op, (Operands){inputs, count}, DTYPE_FP16, &attributes));
    assert_round_trip(&builder);
}

static const char *written_with(Op op, const Attributes *attributes)
{
    Builder builder = start();
    Value *x = build_input(&builder, "x", DTYPE_INT8, &SHAPE(2));
    Value *sizes = build_vector(&builder, "s", DTYPE_SHAPE, (const int64_t[]){-1}, 1);
    build_op(&builder, op, OPERANDS(x, sizes), DTYPE_INT8, attributes);
    return written(builder.block->graph, "main");
}

START_TEST(refuses_what_has_no_faithful_form)
{
    ASSERT_FAILS(written_with(OP_RESHAPE, NULL), &error, STATUS_UNSUPPORTED, "would infer");
    ASSERT_FAILS(written_with(OP_RESIZE, NULL), &error, STATUS_UNSUPPORTED, "this mode");
    ASSERT_FAILS(written_with(OP_DIM, NULL), &error, STATUS_UNSUPPORTED, "not an operator");
    ASSERT_FAILS(written_with(OP_COND_IF, NULL), &error, STATUS_UNSUPPORTED, "no block");
    ASSERT_FAILS(written_with(OP_CLAMP, &(Attributes){.max_val = 300}), &error, STATUS_UNSUPPORTED,
                 "max_val is 300, which is not INT8");
    ASSERT_FAILS(written(graph_create(TOSA_0_80, &error), "f"), &error, STATUS_UNSUPPORTED, "0.80");

    Builder builder = start();
    build_output(&builder, build_value(&builder, "lost", DTYPE_INT8, &SHAPE(1)));
    ASSERT_FAILS(written(builder.block->graph, "f"), &error, STATUS_UNSUPPORTED, "'lost' is used");

    builder = start();
    builder.block = graph_add_block(builder.block->graph, "loop", &error);
    const Attributes itself = {.cond_graph = builder.block, .body_graph = builder.block};
    build_node(&builder, OP_WHILE_LOOP, (Operands){0}, (Operands){0}, &itself);
    builder.block = graph_main(builder.block->graph);
    build_node(&builder, OP_WHILE_LOOP, (Operands){0}, (Operands){0}, &itself);
    ASSERT_FAILS(written(builder.block->graph, "f"), &error, STATUS_UNSUPPORTED, "nesting=200");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, writes_what_it_read);
    tcase_add_loop_test(tests, keeps_every_bit, 0, DTYPE_COUNT);
    tcase_add_test(tests, keeps_any_name);
    tcase_add_loop_test(tests, keeps_every_attribute, 0, OP_COUNT);
    tcase_add_test(tests, refuses_what_has_no_faithful_form);
}
