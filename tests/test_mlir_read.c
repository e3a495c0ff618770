/* Expected bits and the printed forms are what mlir-opt 22 gives for the same text. */
#include <stdio.h>
#include <stdlib.h>

#include "formats/mlir/mlir.h"
#include "formats/model.h"
#include "tests/support/graph_files.h"
#include "tests/support/testing.h"
#include "tosa/validate.h"

static Error error;

static Graph *try_bytes(const char *text, size_t size)
{
    return model_read_memory((Bytes){(const uint8_t *)text, size}, "t", &error);
}

static Graph *try_text(const char *text)
{
    return try_bytes(text, strlen(text));
}

static Graph *read_text(const char *text)
{
    Graph *graph = try_text(text);
    ck_assert_msg(graph, "%s", error.message);
    return graph;
}

/* `body` starts on line 2. */
static const char *in_function(const char *body)
{
    static char text[2048];
    snprintf(text, sizeof text,
             "func.func @main(%%x: tensor<2xf32>, %%u: tensor<2xui8>) {\n%s\nreturn }\n"
             "{-# dialect_resources: {other: {two: true}, builtin: {two: \"0x020000000100FEFF\", "
             "\"a b\": \"0x01000000000100\", short: \"0x01\"}}, external_resources: {} #-}",
             body);
    return text;
}

static const Node *node_at(const Block *block, size_t index)
{
    ck_assert_uint_lt(index, block->nodes.count);
    return block->nodes.items[index];
}

static const struct {
    const char *text;
    DType type;
    int64_t count, stored[10];
} CONSTANTS[] = {
    {"dense<[[1, -2], [0x7f, 255]]> : tensor<2x2xi8>", DTYPE_INT8, 4, {1, -2, 127, -1}},
    {"dense<-0x10> : tensor<3xi16>", DTYPE_INT16, 3, {-16, -16, -16}},
    {"dense<200> : tensor<ui8>", DTYPE_INT8, 1, {-56}},
    {"dense<> : tensor<0xf32>", DTYPE_FP32, 0},
    {"dense<[true, 0, 1]> : tensor<3xi1>", DTYPE_BOOL, 3, {1, 0, 1}},
    {"dense<\"0x0D03\"> : tensor<10xi1>", DTYPE_BOOL, 10, {1, 0, 1, 1, 0, 0, 0, 0, 1, 1}},
    {"dense<\"0x01\"> : tensor<3xi1>", DTYPE_BOOL, 3, {1, 0, 0}},
    {"dense<\"0xFF\"> : tensor<9xi1>", DTYPE_BOOL, 9, {1, 1, 1, 1, 1, 1, 1, 1, 1}},
    {"dense<\"0x0F0208\"> : tensor<3xi4>", DTYPE_INT4, 3, {-1, 2, -8}},
    {"dense<\"0xF8FFFFFFFFFF020000000000\"> : tensor<2xi48>", DTYPE_INT48, 2, {-8, 2}},
    {"dense<\"0xFFFFFFFFFFFFFFFF0200000000000000\"> : tensor<2xindex>", DTYPE_SHAPE, 2, {-1, 2}},
    {"dense<\"0x3412\"> : tensor<3xi16>", DTYPE_INT16, 3, {0x1234, 0x1234, 0x1234}},
    {"dense<[0x7FA00001, 1.e50, 2.5]> : tensor<3xf32>",
     DTYPE_FP32,
     3,
     {0x7fa00001, 0x7f800000, 0x40200000}},
    /* Just above a tie, but the tie itself once it is a double. */
    {"dense<1.0000000596046447753906250001> : tensor<f32>", DTYPE_FP32, 1, {0x3f800000}},
    {"dense<[464.0, 465.0, -465.0, -0.0]> : tensor<4xf8E4M3FN>",
     DTYPE_FP8E4M3,
     4,
     {0x7e, 0x7f, 0xff, 0x80}},
    {"dense<[1.0, 6.0e-8]> : tensor<2xf16>", DTYPE_FP16, 2, {0x3c00, 1}},
    {"dense_resource<two> : tensor<2xi16>", DTYPE_INT16, 2, {1, -2}},
    {"dense_resource<\"a b\"> : tensor<3xi1>", DTYPE_BOOL, 3, {0, 1, 0}},
};

START_TEST(reads_constants)
{
    char body[256];
    snprintf(body, sizeof body, "%%c = arith.constant %s", CONSTANTS[_i].text);
    Graph *graph = read_text(in_function(body));
    const Tensor *tensor = &block_find_value(graph_main(graph), "c")->tensor;
    ck_assert_int_eq(tensor->type, CONSTANTS[_i].type);
    ck_assert_int_eq(tensor_count(tensor), CONSTANTS[_i].count);
    for (Dim i = 0; i < CONSTANTS[_i].count; i++)
        ck_assert_int_eq(tensor_int(tensor, i), CONSTANTS[_i].stored[i]);
    graph_destroy(graph);
}

#define UNARY " : (tensor<2xf32>) -> tensor<2xf32>"

static const struct {
    const char *body;
    Status status;
    const char *message;
} BAD_BODIES[] = {
    {"%0 = tosa.abs %y" UNARY, STATUS_BAD_INPUT, "t:2:15: %y is not defined"},
    {"%x = tosa.abs %x" UNARY, STATUS_BAD_INPUT, "t:2:1: %x is defined twice"},
    {"%0 = tosa.abs %u" UNARY, STATUS_BAD_INPUT, "%u is INT8 [2], not FP32 [2]"},
    {"%0:4000000000 = tosa.abs %x" UNARY, STATUS_BAD_INPUT, "another number of names"},
    {"%0 = tosa.abs %x, %x" UNARY, STATUS_BAD_INPUT, "2 operands, but 1 types"},
    {"%0 = tosa.reverse %x" UNARY, STATUS_BAD_INPUT, "lacks the attribute 'axis'"},
    {"%0 = tosa.reverse %x {axis = #a}" UNARY, STATUS_BAD_INPUT, "alias '#a' is not defined"},
    {"%0 = tosa.reduce_max %x {axis = 0, nan_mode = NO}" UNARY, STATUS_BAD_INPUT, "'NO' is not"},
    {"%0 = tosa.abs %x {a = \"\n\"}" UNARY, STATUS_BAD_INPUT, "t:2:23: the string does not end"},
    {"%0 = tosa.abs %x {a = [(]}" UNARY, STATUS_BAD_INPUT, "expected ')', not ']'"},
    {"%0 = arith.constant dense<256> : tensor<i8>", STATUS_BAD_INPUT, "256 does not fit i8"},
    {"%0 = arith.constant dense<1> : tensor<f32>", STATUS_BAD_INPUT, "decimal point"},
    {"%0 = arith.constant dense<[1]> : tensor<2xi8>", STATUS_BAD_INPUT, "too short for axis 0"},
    {"%0 = arith.constant dense<[1, 2]> : tensor<1xi8>", STATUS_BAD_INPUT, "too long for axis 0"},
    {"%0 = arith.constant dense<\"0x010G\"> : tensor<2xi8>", STATUS_BAD_INPUT, "t:2:32: expected"},
    {"%0 = arith.constant dense<\"0x0102\"> : tensor<3xi8>", STATUS_BAD_INPUT, "2 bytes are not"},
    {"%0 = arith.constant dense<0> : tensor<?xi8>", STATUS_BAD_INPUT, "open shape"},
    {"%0 = arith.constant dense<0> : tensor<999999x999999xi8>", STATUS_LIMIT, "constant-bytes=16G"},
    {"%0 = arith.constant dense_resource<__elided__> : tensor<i8>", STATUS_BAD_INPUT, "left out"},
    {"%0 = arith.constant dense_resource<short> : tensor<i8>", STATUS_BAD_INPUT, "alignment"},
    {"%0 = arith.constant dense<0> : tensor<i64>", STATUS_UNSUPPORTED, "'i64' is not an element"},
    {"%0 = arith.addf %x, %x : tensor<2xf32>", STATUS_UNSUPPORTED, "'arith.addf' is not of the"},
    {"%0 = \"math.exp\"(%x)" UNARY, STATUS_UNSUPPORTED, "t:2:6: 'math.exp'"},
    {"%0 = tosa.dim %x", STATUS_UNSUPPORTED, "'tosa.dim' is not an operator of TOSA 1.0"},
    {"%0 = tosa.matmul_t %x", STATUS_UNSUPPORTED, "'tosa.matmul_t' is not an operator"},
    {"%0 = tosa.abss %x" UNARY, STATUS_BAD_INPUT, "did you mean 'abs'?"},
    {"%0 = tosa.reverse %x {axis = 0 : i32, axis = 1 : i32}" UNARY, STATUS_BAD_INPUT,
     "'axis' is given twice"},
    {"%0 = tosa.fully_connected %x", STATUS_UNSUPPORTED, "before TOSA 1.0"},
    {"%0 = tosa.negate %x" UNARY, STATUS_UNSUPPORTED, "operand 'input1_zp' is from before"},
    {"%0 = tosa.reshape %x {new_shape = array<i64: 2>}" UNARY, STATUS_UNSUPPORTED, "'new_shape'"},
    {"%0 = tosa.cast %u : (tensor<2xui8>) -> tensor<2xf32>", STATUS_UNSUPPORTED, "of unsigned"},
};

START_TEST(refuses_bad_operations)
{
    ASSERT_FAILS(try_text(in_function(BAD_BODIES[_i].body)), &error, BAD_BODIES[_i].status,
                 BAD_BODIES[_i].message);
}

START_TEST(refuses_bad_files)
{
    ASSERT_FAILS(try_text("ML\xefR\x0d"), &error, STATUS_BAD_INPUT, "bytecode; convert it with");
    ASSERT_FAILS(try_text("module {}"), &error, STATUS_BAD_INPUT, "no function");
    ASSERT_FAILS(try_text("func.func @a() {return} func.func @b() {return}"), &error,
                 STATUS_BAD_INPUT, "either @a or @b");
    ASSERT_FAILS(try_text("func.func @a() -> tensor<i8> {return}"), &error, STATUS_BAD_INPUT,
                 "returning its 1 results");
    ASSERT_FAILS(try_text("!t = !t func.func @a(%x: !t) {return}"), &error, STATUS_LIMIT, "deep");
    char deep[1000] = "#a = ";
    memset(deep + 5, '[', sizeof deep - 6);
    ASSERT_FAILS(try_text(deep), &error, STATUS_LIMIT, "nested 201 deep");
}

static const char CUSTOM[] =
    "// Aliases, locations and resources.\n"
    "!t = tensor<2xf32>\n"
    "#set = affine_set<(d0) : (d0 >= 0, d0 <= 4)>\n"
    "module @m attributes {a.b = #set, a.c = {d = @m::@main, e = (i1) -> i1}} {\n"
    "  tosa.variable @v = dense_resource<blob> : !t\n"
    "  tosa.variable @\"w x\" : tensor<2x3xi8>\n"
    "  func.func private @helper(i32) -> i32\n"
    "  func.func @main(%x: !t {tosa.tensor_name = \"in\"} loc(unknown), %c: tensor<i1>)\n"
    "      -> (!t {tosa.tensor_name = \"out\"}) {\n"
    "    %0 = tosa.variable_read @v : !t\n"
    "    %1 = tosa.maximum %x, %0 {nan_mode = IGNORE} : (!t, !t) -> !t loc(#named)\n"
    "    %2 = tosa.cond_if %c (%a = %1) : tensor<i1> (!t) -> !t {\n"
    "    ^bb0(%a: !t):\n"
    "      tosa.yield %a : !t\n"
    "    } else {\n"
    "    ^bb0(%a: !t):\n"
    "      tosa.variable_write @v, %a : !t\n"
    "      tosa.yield %a : !t\n"
    "    }\n"
    "    %3:2 = tosa.while_loop (%d = %c, %a = %2) : (tensor<i1>, !t) -> (tensor<i1>, !t) {\n"
    "      tosa.yield %d : tensor<i1>\n"
    "    } do {\n"
    "    ^bb0(%d: tensor<i1>, %a: !t):\n"
    "      tosa.yield %d, %a : tensor<i1>, !t\n"
    "    } attributes {note}\n"
    "    return %3#1 : !t\n"
    "  }\n"
    "}\n"
    "#file = loc(\"f.py\":1:2)\n"
    "#named = loc(fused<\"metadata\">[#file, \"layer\"(#file)])\n"
    "{-# dialect_resources: {builtin: {blob: \"0x040000000000803F00002040\"}} #-}";

static const char GENERIC[] =
    "!t = tensor<2xf32> !c = tensor<i1>\n"
    "\"builtin.module\"() ({\n"
    "\"tosa.variable\"() <{initial_value = dense<[1.0, 2.5]> : !t, sym_name = \"v\", type = f32,\n"
    "  var_shape = dense<2> : tensor<1xindex>}> : () -> ()\n"
    "\"tosa.variable\"() <{sym_name = \"w x\", type = i8,\n"
    "  var_shape = dense<[2, 3]> : tensor<2xindex>}> : () -> ()\n"
    "\"func.func\"() <{arg_attrs = [{tosa.tensor_name = \"in\"}, {}], sym_name = \"main\",\n"
    "  function_type = (!t, !c) -> !t, res_attrs = [{tosa.tensor_name = \"out\"}]}> ({\n"
    "^bb0(%x: !t, %c: !c):\n"
    "%0 = \"tosa.variable_read\"() <{name = \"v\"}> : () -> !t\n"
    "%1 = \"tosa.maximum\"(%x, %0) <{nan_mode = #tosa.nan_mode<IGNORE>}> : (!t, !t) -> !t\n"
    "%2 = \"tosa.cond_if\"(%c, %1) ({^bb0(%a: !t): \"tosa.yield\"(%a) : (!t) -> ()}, {\n"
    "  ^bb0(%a: !t): \"tosa.variable_write\"(%a) <{name = \"v\"}> : (!t) -> ()\n"
    "  \"tosa.yield\"(%a) : (!t) -> ()}) : (!c, !t) -> !t\n"
    "%3:2 = \"tosa.while_loop\"(%c, %2) ({^bb0(%d: !c, %a: !t): \"tosa.yield\"(%d) : (!c) -> ()},\n"
    "  {^bb0(%d: !c, %a: !t): \"tosa.yield\"(%d, %a) : (!c, !t) -> ()}) : (!c, !t) -> (!c, !t)\n"
    "\"func.return\"(%3#1) : (!t) -> ()}) : () -> ()}) : () -> ()";

START_TEST(reads_both_forms_alike)
{
    Graph *custom = read_text(CUSTOM), *generic = read_text(GENERIC);
    ck_assert_pstr_eq(graph_difference(custom, generic), NULL);
    ASSERT_OK(graph_validate(custom, LEVEL_NONE, &error), &error);
    const Block *block = graph_main(custom);
    const Node *maximum = node_at(block, 3);
    ck_assert_int_eq(maximum->op, OP_MAXIMUM);
    ck_assert_int_eq(maximum->attributes.nan_mode, NAN_IGNORE);
    ck_assert_str_eq(maximum->origin, "layer");
    ck_assert_uint_eq(maximum->line, 11);
    ck_assert_uint_eq(node_at(block, 4)->attributes.else_graph->nodes.count, 1);
    ck_assert_ptr_eq(block->outputs.items[0], node_at(block, 5)->outputs.items[1]);
    graph_destroy(custom);
    graph_destroy(generic);
}

START_TEST(ignores_encoding_and_line_ends)
{
    char utf8[2 * sizeof CUSTOM] = "\xef\xbb\xbf//", utf16[4 * sizeof CUSTOM] = "\xff\xfe";
    size_t size = strlen(utf8);
    for (; size < 600; size++) /* more than the start that other formats are recognized by */
        utf8[size] = '-';
    for (const char *c = CUSTOM; *c; c++)
        size += (size_t)sprintf(utf8 + size, *c == '\n' ? "\r%c" : "%c", *c);
    for (size_t i = 0; CUSTOM[i]; i++)
        utf16[2 + 2 * i] = CUSTOM[i];
    Graph *plain = read_text(CUSTOM);
    Graph *others[] = {model_read(scratch_file("a b.txt", utf8), &error),
                       try_bytes(utf16, 2 * sizeof CUSTOM)};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        ASSERT_OK(others[i], &error);
        ck_assert_pstr_eq(graph_difference(plain, others[i]), NULL);
        ck_assert_uint_eq(node_at(graph_main(others[i]), 3)->line, 11);
        graph_destroy(others[i]);
    }
    graph_destroy(plain);
}

START_TEST(leaves_json_to_its_reader)
{
    const char *json = "// module\n/* A\nmodule */ {}", *mlir = "// caf\xe9\nmodule {}";
    ck_assert(!mlir_recognize((Bytes){(const uint8_t *)json, strlen(json)}));
    ck_assert(mlir_recognize((Bytes){(const uint8_t *)mlir, strlen(mlir)}));
}

START_TEST(passes_captured_values_and_repeats_constants)
{
    Graph *graph = read_text("!t = tensor<2xi32> !c = tensor<i1>\n"
                             "func.func @f(%c: !c, %x: !t, %y: !t) -> !t {\n"
                             "  %k = arith.constant dense<7> : !t\n"
                             "  %r = tosa.while_loop (%a = %x) : (!t) -> !t {\n"
                             "    tosa.yield %c : !c\n"
                             "  } do {\n"
                             "  ^bb0(%a: !t):\n"
                             "    %s = tosa.cond_if %c : !c -> !t { tosa.yield %k : !t }\n"
                             "      else { tosa.yield %y : !t }\n"
                             "    tosa.yield %s : !t\n"
                             "  }\n"
                             "  return %r : !t\n"
                             "}");
    ASSERT_OK(graph_validate(graph, LEVEL_NONE, &error), &error);
    const Block *block = graph_main(graph);
    const Node *loop = node_at(block, 1);
    const Block *body = loop->attributes.body_graph;
    ck_assert_uint_eq(loop->inputs.count, 3);
    ck_assert_ptr_eq(loop->inputs.items[1], block->inputs.items[0]);
    ck_assert_ptr_eq(loop->inputs.items[2], block->inputs.items[2]);
    ck_assert_ptr_eq(body->outputs.items[2], body->inputs.items[2]);
    const Node *choice = node_at(body, 1);
    const Block *otherwise = choice->attributes.else_graph;
    ck_assert_uint_eq(choice->inputs.count, 2);
    ck_assert_ptr_eq(choice->inputs.items[1], body->inputs.items[2]);
    ck_assert_ptr_eq(otherwise->outputs.items[0], otherwise->inputs.items[0]);
    ck_assert_int_eq(tensor_int(&choice->attributes.then_graph->outputs.items[0]->tensor, 1), 7);
    graph_destroy(graph);
}

START_TEST(leaves_open_shapes_to_validation)
{
    Graph *graph = read_text(
        "!q = !quant.uniform<u8<0:255>:f32, 0.5:3>\n"
        "func.func private @unused() { return }\n"
        "func.func @f(%x: tensor<?x4x!q>) -> tensor<*x!q> {\n"
        "  %s = tosa.const_shape {values = dense<[2, -1]> : tensor<2xindex>}\n"
        "    : () -> !tosa.shape<2>\n"
        "  %0 = tosa.reshape %x, %s : (tensor<?x4x!q>, !tosa.shape<2>) -> tensor<2x?x!q>\n"
        "  %1 = tensor.cast %0 : tensor<2x?x!q> to tensor<*x!q>\n"
        "  return %1 : tensor<*x!q>\n"
        "}");
    Tensor *input = &graph_main(graph)->inputs.items[0]->tensor;
    ck_assert_int_eq(input->type, DTYPE_INT8);
    ck_assert(shape_equal(&input->shape, &SHAPE(DIM_OPEN, 4)));
    input->shape = SHAPE(3, 4);
    ASSERT_OK(graph_validate(graph, LEVEL_NONE, &error), &error);
    ck_assert(shape_equal(&graph_main(graph)->outputs.items[0]->tensor.shape, &SHAPE(2, 6)));
    graph_destroy(graph);
}

START_TEST(names_inputs_and_outputs)
{
    Graph *graph = read_text(
        "!t = tensor<f32>\n"
        "func.func @f(%a: !t {tosa.tensor_name = \"own\"}, %b: !t,\n"
        "             %c: !t {tf_saved_model.index_path = [\"path\"]}, %d: !t) -> (!t, !t, !t)\n"
        "    attributes {tf.entry_function = {inputs = \"a:0,b:0\", outputs = \"y,z\"}} {\n"
        "  %y = tosa.abs %a : (!t) -> !t\n"
        "  %0 = tosa.exp %y : (!t) -> !t\n"
        "  return %0, %0, %b : !t, !t, !t\n"
        "}");
    const char *inputs[] = {"own", "b:0", "path", "TosaInput_3"};
    const char *outputs[] = {"y", "z", "TosaOutput_2"};
    const Op producers[] = {OP_EXP, OP_IDENTITY, OP_IDENTITY};
    ASSERT_OK(graph_validate(graph, LEVEL_NONE, &error), &error);
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        ck_assert_str_eq(graph_main(graph)->inputs.items[i]->name, inputs[i]);
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        ck_assert_str_eq(graph_main(graph)->outputs.items[i]->name, outputs[i]);
        ck_assert_int_eq(graph_main(graph)->outputs.items[i]->producer->op, producers[i]);
    }
    graph_destroy(graph);
}

/* The copy has no spare bytes, so that a sanitizer sees any read past its end. */
static void read_damaged(const char *text, size_t size, size_t position, char replacement)
{
    char *copy = memcpy(malloc(size), text, size);
    copy[position] = replacement;
    error = (Error){0};
    Graph *graph = try_bytes(copy, size);
    free(copy);
    if (graph && !graph_validate(graph, LEVEL_NONE, &error))
        ck_assert_int_ne(error.status, STATUS_OK);
    if (!graph)
        ck_assert_msg(strncmp(error.message, "t:", 2) == 0, "no place in: %s", error.message);
    graph_destroy(graph);
}

START_TEST(survives_damage)
{
    static const char REPLACEMENTS[] = "(){}<>[]\"\\%#!@^:,=-x09 ";
    const char *text = _i ? GENERIC : CUSTOM;
    const size_t size = strlen(text);
    for (size_t i = 0; i < size; i++) {
        read_damaged(text, i + 1, i, text[i]);
        for (size_t k = 0; k < sizeof REPLACEMENTS; k++)
            read_damaged(text, size, i, REPLACEMENTS[k]);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_constants, 0, COUNT_OF(CONSTANTS));
    tcase_add_loop_test(tests, refuses_bad_operations, 0, COUNT_OF(BAD_BODIES));
    tcase_add_test(tests, refuses_bad_files);
    tcase_add_test(tests, reads_both_forms_alike);
    tcase_add_test(tests, ignores_encoding_and_line_ends);
    tcase_add_test(tests, leaves_json_to_its_reader);
    tcase_add_test(tests, passes_captured_values_and_repeats_constants);
    tcase_add_test(tests, leaves_open_shapes_to_validation);
    tcase_add_test(tests, names_inputs_and_outputs);
    tcase_add_loop_test(tests, survives_damage, 0, 2);
}
