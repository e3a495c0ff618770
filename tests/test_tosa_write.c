/* Round trips show that the writer agrees with the reader, which test_tosa_read.c checks alone. */
#include <unistd.h>

#include "base/random.h"
#include "formats/model.h"
#include "tests/support/graph_files.h"
#include "tests/support/testing.h"
#include "tosa/builder.h"

static Error error;

/* Destroys the graph. */
static void assert_round_trips(Graph *graph)
{
    ASSERT_OK(graph, &error);
    const char *paths[] = {scratch_path("round trip.json"), scratch_path("round trip.tosa")};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        ASSERT_OK(model_write(graph, paths[i], &error), &error);
        Graph *again = model_read(paths[i], &error);
        ASSERT_OK(again, &error);
        const char *difference = graph_difference(graph, again);
        ck_assert_msg(!difference, "%s changes %s", paths[i], difference);
        graph_destroy(again);
    }
    graph_destroy(graph);
}

/* Destroys the graph. */
static void assert_refused(Graph *graph, const char *reason)
{
    const char *path = scratch_path("refused.json");
    ASSERT_OK(graph, &error);
    ASSERT_FAILS(model_write(graph, path, &error), &error, STATUS_UNSUPPORTED, reason);
    ck_assert_int_ne(access(path, F_OK), 0);
    graph_destroy(graph);
}

#define TENSORS(element)                                                                         \
    "inputs: ['x'], outputs: ['y'], tensors: [{name: 'x', type: '" element "', shape: [1, -1]}," \
    "{name: 'y', type: '" element "'}],"
#define UNARY(element, fields) \
    TENSORS(element) "operators: [{" fields ", inputs: ['x'], outputs: ['y']}]"

static const char *const GRAPHS[][2] = {
    {"", UNARY("INT8", "op: 'CUSTOM', attribute: {identifier: 'é\"\\n', "
                       "implementation_attrs: [1]}")},
    {V0_70, UNARY("BF16", "op: 'CLAMP', attribute: {min_fp: [0,0,0,128], max_fp: [0,0,128,127]}")},
    {V0_70, UNARY("FP32", "op: 'CLAMP', attribute: {}")},
    {V0_70, UNARY("INT8", "op: 'CONV2D', attribute: {pad: [-1], input_zp: 300, weight_zp: 1}")},
    {V0_80, UNARY("INT16", "op: 'RESCALE', attribute: {input_zp: 32768, input_unsigned: true,"
                           "multiplier: [1, 2], shift: [3, 4], double_round: true}")},
    {V0_80, UNARY("FP16", "op: 'PAD', attribute: {padding: [], pad_const_fp: [0, 0, 32, 192]}")},
    {V0_80, UNARY("INT8", "op: 'RESIZE', attribute: {scale: [-300, 2], mode: 'BILINEAR'}")},
    {V0_80, UNARY("INT8", "op: 'WHILE_LOOP', attribute: {cond_branch: 'c', body_branch: "
                          "'b'}") "}, {name: 'b', inputs: ['undeclared']"},
    {V1_0,
     UNARY("INT8",
           "op: 'COND_IF', attribute: {then_graph: 't', else_graph: "
           "'t'}") "}]}, {name: 't', blocks: [{name: 'first', " UNARY("BOOL", "op: 'LOGICAL_NOT'")},
    {V1_0, UNARY("FP8E5M2", "op: 'CLAMP', attribute: {min_val: [252], max_val: [1], nan_mode: 2}")},
    {V1_0, "operators: [{op: 'CONST_SHAPE', outputs: ['s']}, {op: 'CONST', outputs: "
           "['short']}],"
           "shapes: [{name: 's', rank: 0}], tensors: [{name: 'short', is_unranked: true}]"},
    {V1_0, "operators: [{op: 'ABS', inputs: ['v'], outputs: ['v']}],"
           "tensors: [{name: 'v', variable: true, type: 'FP32', values: [1.5]}]"},
};

START_TEST(graphs_survive)
{
    assert_round_trips(read_main_block(GRAPHS[_i][0], &error, "%s", GRAPHS[_i][1]));
}
END_TEST

/* Large enough for the JSON reader to convert its own buffer in place. */
START_TEST(constants_survive)
{
    const DType type = _i / 2;
    const bool is_new = _i % 2;
    const bool is_unsigned = type == DTYPE_UINT8 || type == DTYPE_UINT16;
    Graph *graph = graph_create(is_new ? TOSA_1_0 : TOSA_0_80, &error);
    Builder builder = {.block = graph_main(graph), .error = &error};
    Tensor *tensor = &build_constant(&builder, "c", type, &SHAPE(10001))->tensor;
    const DTypeInfo *range = &DTYPES[type == DTYPE_SHAPE ? DTYPE_INT48 : type];
    Random random = random_stream(1, dtype_name(type));
    for (Dim i = 0; i < tensor_count(tensor); i++)
        tensor_set_real(tensor, i,
                        dtype_is_float(type)
                            ? random_real(&random, -100, 100)
                            : (double)random_between(&random, range->min, range->max));
    if (is_new ? is_unsigned : type == DTYPE_FP8E4M3 || type == DTYPE_FP8E5M2)
        assert_refused(graph, "is not part of TOSA");
    else
        assert_round_trips(graph);
}
END_TEST

static Graph *with_version(Version version, Graph *graph)
{
    ASSERT_OK(graph, &error);
    graph->version = version;
    return graph;
}

static const char *const WITHOUT_OLD_FORM[][2] = {
    {UNARY("INT8", "op: 'MUL'"), "'x' is not a constant"},
    {UNARY("FP32", "op: 'MAXIMUM', attribute: {nan_mode: 'IGNORE'}"), "nan_mode has no form"},
    {UNARY("FP32", "op: 'SIN'"), "TOSA 0.80 has no such operator"},
};

START_TEST(refuses_what_has_no_form)
{
    Graph *graph = read_main_block(V1_0, &error, "%s", WITHOUT_OLD_FORM[_i][0]);
    assert_refused(with_version(TOSA_0_80, graph), WITHOUT_OLD_FORM[_i][1]);
}
END_TEST

START_TEST(spells_out_an_inferred_size)
{
    Graph *graph = read_main_block(
        V1_0, &error,
        "operators: [{op: 'CONST_SHAPE', outputs: ['s']},"
        "            {op: 'RESHAPE', inputs: ['x', 's'], outputs: ['y']}],"
        "tensors: [{name: 'y', shape: [2, 3]}], shapes: [{name: 's', rank: 2, values: [2, -1]}]");
    const char *path = scratch_path("reshape.tosa");
    graph->reshape_infers = true;
    ASSERT_OK(model_write(graph, path, &error), &error);
    graph_destroy(graph);
    graph = model_read(path, &error);
    const Node *reshape = graph_main(graph)->nodes.items[2];
    ck_assert_int_eq(tensor_int(&reshape->inputs.items[1]->tensor, 1), 3);
    graph_destroy(graph);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, graphs_survive, 0, COUNT_OF(GRAPHS));
    tcase_add_loop_test(tests, constants_survive, 2 * DTYPE_BOOL, 2 * DTYPE_FP64);
    tcase_add_loop_test(tests, refuses_what_has_no_form, 0, COUNT_OF(WITHOUT_OLD_FORM));
    tcase_add_test(tests, spells_out_an_inferred_size);
}
