/* Expected values are worked out by hand from the layouts in docs/reference/graph-files.md. */
#include <math.h>
#include <stdio.h>

#include "formats/model.h"
#include "tests/support/graph_files.h"
#include "tests/support/testing.h"

static Graph *graph;
static Error error;

static void release(void)
{
    graph_destroy(graph);
    graph = NULL;
}

static const Node *node_at(size_t index)
{
    ck_assert_msg(graph, "%s", error.message);
    ck_assert_uint_lt(index, graph_main(graph)->nodes.count);
    return graph_main(graph)->nodes.items[index];
}

static const Node *last_node(void)
{
    return node_at(graph ? graph_main(graph)->nodes.count - 1 : 0);
}

static void read_constant(const char *version, const char *tensor)
{
    graph = read_main_block(
        version, &error, "operators: [{op: 'CONST', outputs: ['c']}], tensors: [{name: 'c', %s}]",
        tensor);
}

static void read_unary(const char *version, const char *fields, const char *in, const char *out)
{
    graph = read_main_block(version, &error,
                            "operators: [{%s, inputs: ['x'], outputs: ['y']}],"
                            "tensors: [{name: 'x', type: '%s'}, {name: 'y', type: '%s'}]",
                            fields, in, out);
}

static void assert_operand(size_t index, DType type, double first)
{
    const Value *operand = last_node()->inputs.items[index];
    ck_assert(operand->from_attribute);
    ck_assert_str_eq(dtype_name(operand->tensor.type), dtype_name(type));
    ck_assert_double_eq(tensor_real(&operand->tensor, 0), first);
}

static const struct {
    const char *version, *tensor;
    double first, second;
} CONSTANTS[] = {
    {V0_70, "shape: [2], type: 'BOOL', data: [0, 5]", 0, 1},
    {V0_70, "shape: [3], type: 'INT4', data: [0x79, 0]", -7, 7},
    {V0_70, "shape: [2], type: 5, data: [0, 128, 1.0, 1]", -32768, 257},
    {V0_70, "shape: [2], type: 'INT48', data: [0,0,0,0,0,128, 2,0,0,0,1,0]", -0x1p47, 0x1p32 + 2},
    {V0_70, "shape: [2], type: 'BF16', data: [0,0,128,63, 0,0,32,192]", 1, -2.5},
    {V0_80, "shape: [2], type: 'SHAPE', data: [255,255,255,255,255,255, 3,0,0,0,0,0]", -1, 3},
    {V1_0, "shape: [2], type: 'BF16', data: [128,63, 32,192, 0,0,0,0]", 1, -2.5},
    {V1_0, "shape: [2], type: 11, data: [0x38, 0xfe]", 1, -448},
    {V1_0, "shape: [2, 1], type: 'FP16', values: [[0.1], [-Infinity]]", 0x1.998p-4, -INFINITY},
    {V1_0, "shape: [1, 2], type: 'INT8', values: [-128, 127]", -128, 127},
};

START_TEST(decodes_constants)
{
    read_constant(CONSTANTS[_i].version, CONSTANTS[_i].tensor);
    const Tensor *tensor = &last_node()->outputs.items[0]->tensor;
    ck_assert_ptr_null(last_node()->defect);
    ck_assert(tensor_real(tensor, 0) == CONSTANTS[_i].first);
    ck_assert(tensor_real(tensor, 1) == CONSTANTS[_i].second);
}
END_TEST

static const char *const DEFECTIVE_CONSTANTS[] = {
    "shape: [2], type: 'INT16', data: [1, 2, 3]",
    "shape: [1], type: 'INT8', data: [1, 0, 0, 0, 0, 0, 0, 1]",
    "shape: [1], type: 'BF16', data: [1, 0, 128, 63]",
    "shape: [-1], type: 'INT8', data: [1]",
    "shape: [2147483647, 2147483647], type: 'INT48'",
};

START_TEST(marks_defective_constants)
{
    read_constant(V0_80, DEFECTIVE_CONSTANTS[_i]);
    ck_assert(last_node()->defect && !last_node()->outputs.items[0]->tensor.data);
}
END_TEST

static const struct {
    const char *version, *tensor;
    Status status;
    const char *message;
} REFUSALS[] = {
    {V0_80, "shap: [1]", STATUS_BAD_INPUT, "unknown key 'shap'"},
    {V0_80, "type: 'int8'", STATUS_BAD_INPUT, "not part of TOSA 0.80; did you mean 'INT8'?"},
    {V0_70, "is_unranked: true", STATUS_BAD_INPUT, "unknown key 'is_unranked'"},
    {V0_80, "data: [256]", STATUS_BAD_INPUT, "from 0 to 255, not 256"},
    {V0_80, "type: 'INT8', values: [128]", STATUS_BAD_INPUT, "from -128 to 127, not 128"},
    {V0_80, "type: 'FP16', values: [7e4]", STATUS_BAD_INPUT, "outside the range of FP16"},
    {V0_80, "type: 'INT8', values: [1], data: [1]", STATUS_BAD_INPUT, "not both"},
    {V0_80, "type: 'INT8', shape: [2, 1], values: [[1], [2, 3]]", STATUS_BAD_INPUT, "a list of 2"},
    {V0_80, "}, {name: 'c'", STATUS_BAD_INPUT, "declares 'c' twice"},
    {V0_80, "shape: [1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]",
     STATUS_UNPREDICTABLE, "rank 33"},
    {V1_0, "offset: 8, size: 1", STATUS_BAD_INPUT, "only a .tosa file"},
    {"_major: 1, _minor: 1", "type: 17", STATUS_UNSUPPORTED, "INT64 is not part of TOSA 1.0"},
    {"_major: 1, _minor: 1, _draft: false", "", STATUS_UNSUPPORTED, "TOSA 1.1 is not supported"},
    {"_minor: 90", "", STATUS_UNSUPPORTED, "TOSA 0.90 is not supported"},
};

START_TEST(refuses_with_the_reason)
{
    read_constant(REFUSALS[_i].version, REFUSALS[_i].tensor);
    ASSERT_FAILS(graph, &error, REFUSALS[_i].status, REFUSALS[_i].message);
}
END_TEST

START_TEST(refuses_a_draft_operator)
{
    read_unary("_major: 1, _minor: 1", "op: 81", "INT8", "INT8");
    ASSERT_FAILS(graph, &error, STATUS_UNSUPPORTED, "ADD_SHAPE is not part of TOSA 1.0");
}
END_TEST

START_TEST(turns_attributes_into_operands)
{
    read_unary(
        V0_80,
        "op: 'RESCALE', attribute: {input_zp: 200, output_zp: 201, multiplier: [7], shift: [300],"
        "double_round: true, input_unsigned: true}",
        "INT8", "UINT8");
    const Attributes *attributes = &last_node()->attributes;
    ck_assert(attributes->rounding_mode == ROUND_DOUBLE && attributes->output_unsigned);
    assert_operand(1, DTYPE_INT16, 7);
    assert_operand(2, DTYPE_INT32, 300);
    assert_operand(3, DTYPE_INT8, -56);
    assert_operand(4, DTYPE_UINT8, 201);
}
END_TEST

START_TEST(rounds_float_attributes)
{
    read_unary("", "op: 'PAD', attribute: {padding: [2, 0], pad_const_fp: [205, 204, 204, 61]}",
               "FP16", "FP16");
    ck_assert_int_eq(graph->version, TOSA_0_60);
    assert_operand(1, DTYPE_SHAPE, 2);
    assert_operand(2, DTYPE_FP16, 0x1.998p-4);
}
END_TEST

static const char *const DEFECTIVE_OPERATORS[] = {
    "op: 'CLAMP', attribute: {min_int: 0, max_int: 1}",
    "op: 'ARGMAX'",
    "op: 'ABS', attribute_type: 'AxisAttribute', attribute: {axis: 1}",
};

START_TEST(marks_defective_operators)
{
    read_unary(V0_70, DEFECTIVE_OPERATORS[_i], "FP32", "FP32");
    ck_assert_ptr_nonnull(last_node()->defect);
}
END_TEST

START_TEST(keeps_what_is_undeclared)
{
    graph = read_main_block(V0_70, &error,
                            "operators: [{op: 'MUL', attribute: {}, outputs: ['y']},\n"
                            "{op: 'COND_IF', attribute: {then_branch: 'no', else_branch: 'main'},"
                            "inputs: ['y.shift']}]");
    const Node *branch = last_node();
    ck_assert_uint_eq(branch->line, 2);
    ck_assert(branch->inputs.items[0]->undeclared);
    ck_assert_ptr_ne(branch->inputs.items[0], node_at(1)->inputs.items[0]);
    ck_assert(branch->attributes.then_graph->undeclared);
    ck_assert_ptr_eq(branch->attributes.else_graph, graph_main(graph));
}
END_TEST

START_TEST(makes_operators_for_variables)
{
    graph = read_main_block(
        V0_80, &error,
        "operators: [{op: 'IDENTITY', inputs: ['v'], outputs: ['x']},"
        "            {op: 'ADD', inputs: ['x', 'v'], outputs: ['v']}],"
        "tensors: [{name: 'x', type: 'INT8'},"
        "          {name: 'v', type: 'INT8', variable: true, variable_name: 'sum', data: [9]}]");
    const Op expected[] = {OP_VARIABLE, OP_VARIABLE_READ, OP_VARIABLE_READ, OP_ADD,
                           OP_VARIABLE_WRITE};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        ck_assert_int_eq(node_at(i)->op, expected[i]);
    ck_assert_int_eq(tensor_int(node_at(0)->attributes.variable, 0), 9);
    ck_assert_str_eq(last_node()->attributes.name, "sum");
    ck_assert_ptr_eq(node_at(2)->outputs.items[0], node_at(3)->inputs.items[1]);
    ck_assert_ptr_eq(node_at(3)->outputs.items[0], last_node()->inputs.items[0]);
}
END_TEST

static const char *const FOREIGN_FILES[][2] = {
    {"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
    {"PK\x03\x04", "zip archive"},
    {"\x1c\x01\x01\x01TFL3", "TFLite"},
    {"\x08\x07\x12\x07pytorch", "ONNX"},
    {"", "is empty"},
    {"/** TOSA */ {}", "has no 'version'"},
};

START_TEST(names_other_formats)
{
    ASSERT_FAILS(model_read(scratch_file("other.tosa", FOREIGN_FILES[_i][0]), &error), &error,
                 STATUS_BAD_INPUT, FOREIGN_FILES[_i][1]);
}
END_TEST

/* A sanitizer holds on to freed memory. */
enum { LARGE_BYTES = 25200000 };

static const struct {
    const char *type;
    int count;
} LARGE_TENSORS[] = {
    {"INT4", 2 * LARGE_BYTES}, {"INT48", LARGE_BYTES / 6}, {"BF16", LARGE_BYTES / 4}};

/* These are the types whose size changes as they are read. */
START_TEST(loads_a_large_tensor_in_little_memory)
{
    const char *path = scratch_path("large.json");
    FILE *file = fopen(path, "w");
    fprintf(file,
            "{version: {}, regions: [{blocks: [{operators: [{op: 'CONST', outputs: ['c']}],"
            "tensors: [{name: 'c', type: '%s', shape: [%d], data: [",
            LARGE_TENSORS[_i].type, LARGE_TENSORS[_i].count);
    for (int i = 0; i < LARGE_BYTES; i += 12)
        fputs("0,0,1,2,0,0,3,4,0,0,5,6,", file);
    fputs("]}]}]}]}", file);
    fclose(file);

    const long before = peak_resident_bytes();
    graph = model_read(path, &error);
    ck_assert_ptr_nonnull(last_node()->outputs.items[0]->tensor.data);
    if (!ALLOCATOR_IS_SANITIZED)
        ck_assert_int_lt(peak_resident_bytes() - before, 3 * LARGE_BYTES);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_loop_test(tests, decodes_constants, 0, COUNT_OF(CONSTANTS));
    tcase_add_loop_test(tests, marks_defective_constants, 0, COUNT_OF(DEFECTIVE_CONSTANTS));
    tcase_add_loop_test(tests, refuses_with_the_reason, 0, COUNT_OF(REFUSALS));
    tcase_add_test(tests, refuses_a_draft_operator);
    tcase_add_test(tests, turns_attributes_into_operands);
    tcase_add_test(tests, rounds_float_attributes);
    tcase_add_loop_test(tests, marks_defective_operators, 0, COUNT_OF(DEFECTIVE_OPERATORS));
    tcase_add_test(tests, keeps_what_is_undeclared);
    tcase_add_test(tests, makes_operators_for_variables);
    tcase_add_loop_test(tests, loads_a_large_tensor_in_little_memory, 0, COUNT_OF(LARGE_TENSORS));
    tcase_add_loop_test(tests, names_other_formats, 0, COUNT_OF(FOREIGN_FILES));
}
