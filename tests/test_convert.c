#include "tests/support/testing.h"
#include "tests/support/worked_examples.h"
#include "tosa/builder.h"
#include "tosa/convert/convert.h"
#include "tosa/validate.h"

static Error error;

/* Whether the example converts, in which case it must give the worked result. */
static bool converts_faithfully(const Example *example, Version version)
{
    const ExampleGraph built = example_build(example);
    ASSERT_OK(graph_validate(built.graph, LEVEL_NONE, &error), &error);
    error.is_shortage = true; /* as an earlier failure may leave it */
    Graph *converted = graph_convert(built.graph, STATUS_OK, version, &error);
    if (converted) {
        Tensor inputs[COUNT_OF(built.inputs)];
        const ValueList *values = &graph_main(converted)->inputs;
        for (size_t i = 0; i < values->count; i++)
            inputs[i] = (Tensor){values->items[i]->tensor.type, built.inputs[i].shape,
                                 built.inputs[i].data};
        ck_assert_int_eq(converted->version, version);
        /* TRANSPOSE_CONV2D changed its order in 1.0, and with it the sums that overflow. */
        if (!run_and_compare(converted, inputs, built.expected, &error))
            assert_error(&error, STATUS_UNPREDICTABLE,
                         conversion_caveat(built.graph, version) ? "POW" : "TRANSPOSE_CONV2D");
    } else {
        assert_error(&error, STATUS_UNSUPPORTED, "no faithful form");
        ck_assert(!error.is_shortage);
    }
    graph_destroy(converted);
    graph_destroy(built.graph);
    return converted;
}

START_TEST(keeps_the_worked_results_in_every_version)
{
    size_t tried = 0, converted = 0;
    for (size_t i = 0; i < WORKED_EXAMPLE_COUNT; i++) {
        if (WORKED_EXAMPLES[i].status != STATUS_OK)
            continue;
        tried++;
        if (converts_faithfully(&WORKED_EXAMPLES[i], _i))
            converted++;
        else if (_i == TOSA_1_0) /* all that an upgrade lacks here */
            assert_error(&error, STATUS_UNSUPPORTED, "SHAPE");
    }
    ck_assert_uint_gt(converted, tried * 3 / 4);
}
END_TEST

START_TEST(refuses_with_the_reason)
{
    static const struct {
        Example example;
        Version version;
        const char *reason;
    } CASES[] = {
        {{OP_SIN, "FP32[1]", "FP32[1]"}, TOSA_0_80, "TOSA 0.80 has no such operator"},
        {{OP_MAXIMUM, "FP32[1]; FP32[1]", "FP32[1]", {.nan_mode = NAN_IGNORE}},
         TOSA_0_80,
         "IGNORE"},
        {{OP_NEGATE, "INT8[1]; ?INT8[1]; INT8[1]", "INT8[1]"}, TOSA_0_70, "not a constant"},
        {{OP_FULLY_CONNECTED, "INT16[1,1]; INT8[1,1]; INT48[1]; INT16[1]; INT8[1]", "INT48[1,1]",
          .version = "0.80"},
         TOSA_1_0,
         "only a RESCALE"},
        {{OP_RESCALE,
          "UINT16[1]; INT16[1] 4; INT8[1] 2; UINT16[1]; UINT8[1]",
          "UINT8[1]",
          {.rounding_mode = ROUND_SINGLE, .input_unsigned = true, .output_unsigned = true},
          "0.80"},
         TOSA_1_0,
         "zero point of 0"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        ASSERT_FAILS(converts_faithfully(&CASES[i].example, CASES[i].version), &error,
                     STATUS_UNSUPPORTED, CASES[i].reason);
}
END_TEST

START_TEST(upgrades_an_int48_layer_that_ends_in_rescale)
{
    const ExampleGraph built = example_build(&(Example){
        OP_FULLY_CONNECTED, "INT16[2,1] 100 -200; =INT8[2,1] 1 2; =INT48[2] 0 4; INT16[1]; INT8[1]",
        "INT48[2,2]", .version = "0.70"});
    Builder builder = {graph_main(built.graph), &error};
    Value **output = &builder.block->outputs.items[0];
    Value *parameters[] = {build_scalar(&builder, "multiplier", DTYPE_INT16, 1),
                           build_scalar(&builder, "shift", DTYPE_INT8, 2),
                           build_scalar(&builder, "zp", DTYPE_INT48, 0),
                           build_scalar(&builder, "zp", DTYPE_INT16, 0)};
    *output =
        build_op(&builder, OP_RESCALE,
                 OPERANDS(*output, parameters[0], parameters[1], parameters[2], parameters[3]),
                 DTYPE_INT16, &(Attributes){.rounding_mode = ROUND_SINGLE});
    ASSERT_OK(graph_validate(built.graph, LEVEL_NONE, &error), &error);

    Graph *converted = graph_convert(built.graph, STATUS_OK, TOSA_1_0, &error);
    ASSERT_OK(converted, &error);
    const Tensor expected = tensor_parse(&converted->arena, "INT16[2,2] 25 51 -50 -99");
    ASSERT_OK(run_and_compare(converted, built.inputs, &expected, &error), &error);
    ck_assert_str_eq(graph_main(converted)->outputs.items[0]->name, (*output)->name);
    graph_destroy(converted);
    graph_destroy(built.graph);
}
END_TEST

START_TEST(keeps_the_name_of_an_output_that_is_also_a_parameter)
{
    Graph *graph =
        example_build(&(Example){OP_MUL, "INT32[1]; INT32[1]; INT8[1] 3", "INT32[1]"}).graph;
    Builder builder = {graph_main(graph), &error};
    build_output(&builder, block_find_value(builder.block, "shift"));
    ASSERT_OK(graph_validate(graph, LEVEL_NONE, &error), &error);
    Graph *converted = graph_convert(graph, STATUS_OK, _i, &error);
    ASSERT_OK(converted, &error);
    ck_assert_str_eq(graph_main(converted)->outputs.items[1]->name, "shift");
    graph_destroy(converted);
    graph_destroy(graph);
}
END_TEST

START_TEST(refuses_a_branch_that_open_shapes_leave_unchecked)
{
    Graph *graph = graph_create(TOSA_1_0, &error);
    Block *branch = graph_add_block(graph, "branch", &error);
    Builder builder = {branch, &error};
    build_op(&builder, OP_SIN, OPERANDS(build_input(&builder, "x", DTYPE_FP32, &SHAPE(DIM_OPEN))),
             DTYPE_FP32, NULL);
    builder.block = graph_main(graph);
    Value *x = build_input(&builder, "x", DTYPE_FP32, &SHAPE(DIM_OPEN));
    build_node(&builder, OP_COND_IF, OPERANDS(build_scalar(&builder, "c", DTYPE_BOOL, 1), x),
               (Operands){0}, &(Attributes){.then_graph = branch, .else_graph = branch});
    ASSERT_FAILS(graph_validate(graph, LEVEL_NONE, &error), &error, STATUS_BAD_INPUT, "'x'");
    ASSERT_FAILS(graph_convert(graph, STATUS_BAD_INPUT, TOSA_0_80, &error), &error,
                 STATUS_UNSUPPORTED, "give the inputs' shapes");
    graph_destroy(graph);
}
END_TEST

START_TEST(keeps_an_illegal_graph_illegal)
{
    Graph *graph =
        example_build(&(Example){OP_ARGMAX, "INT8[1,1,1,1,1]", "INT32[1,1,1,1]", .version = "0.60"})
            .graph;
    ck_assert(!graph_validate(graph, LEVEL_NONE, &error));
    ASSERT_FAILS(graph_convert(graph, STATUS_ILLEGAL, TOSA_1_0, &error), &error, STATUS_UNSUPPORTED,
                 "a rule that this version does not have");
    Graph *copy = graph_convert(graph, STATUS_ILLEGAL, TOSA_0_60, &error);
    ASSERT_OK(copy, &error);
    ASSERT_FAILS(graph_validate(copy, LEVEL_NONE, &error), &error, STATUS_ILLEGAL, "rank 5");
    graph_destroy(copy);
    graph_destroy(graph);
}
END_TEST

static void count_finding(void *count, const Node *node, const char *rule, const Error *finding)
{
    ++*(int *)count;
}

START_TEST(an_illegal_graph_gains_no_fault)
{
    const Example bias = {OP_CONV2D,
                          "BF16[1,1,1,1]; BF16[2,1,1,1]; FP32[1]; BF16[1]; BF16[1]",
                          "FP32[1,1,1,2]",
                          {PLAIN_WINDOW, .acc_type = DTYPE_FP32},
                          "0.70"};
    Graph *graph = example_build(&bias).graph;
    ASSERT_FAILS(graph_validate(graph, LEVEL_NONE, &error), &error, STATUS_ILLEGAL, "1 values");
    ASSERT_FAILS(graph_convert(graph, STATUS_ILLEGAL, TOSA_1_0, &error), &error, STATUS_UNSUPPORTED,
                 "would gain a fault");
    Builder builder = {graph_main(graph), &error}; /* the same rule, broken elsewhere */
    build_op(&builder, OP_ABS, OPERANDS(build_input(&builder, "x", DTYPE_BOOL, &SHAPE(1))),
             DTYPE_BOOL, NULL);
    ck_assert(!graph_validate(graph, LEVEL_NONE, &error));
    ASSERT_FAILS(graph_convert(graph, STATUS_ILLEGAL, TOSA_1_0, &error), &error, STATUS_UNSUPPORTED,
                 "would gain a fault");
    graph_destroy(graph);

    const Example stride = {
        OP_TRANSPOSE_CONV2D,
        "INT8[1,1,1,1]; INT8[1,1,1,1]; INT32[1]; INT8[1]; INT8[1]",
        "INT32[1,1,1,1]",
        {.out_pad = INTS(0, 0, 0, 0), .stride = INTS(0, 1), .acc_type = DTYPE_INT32}};
    graph = example_build(&stride).graph;
    ASSERT_FAILS(graph_validate(graph, LEVEL_NONE, &error), &error, STATUS_ILLEGAL, "stride");
    Graph *copy = graph_convert(graph, STATUS_ILLEGAL, TOSA_0_80, &error);
    ASSERT_OK(copy, &error);
    int count = 0;
    ASSERT_FAILS(graph_validate_each(copy, LEVEL_NONE, count_finding, &count, &error), &error,
                 STATUS_ILLEGAL, "stride");
    ck_assert_int_eq(count, 1);
    graph_destroy(copy);
    graph_destroy(graph);
}
END_TEST

START_TEST(open_sizes_do_not_let_a_wide_unsigned_type_through)
{
    const Example wide = {OP_RESCALE,
                          "INT32[-1]; INT32[1] 1073741824; INT8[1] 30; INT32[1]; INT8[1]",
                          "INT8[-1]",
                          {SCALE32, .input_unsigned = true},
                          "0.80"};
    Graph *graph = example_build(&wide).graph;
    ASSERT_FAILS(graph_validate(graph, LEVEL_NONE, &error), &error, STATUS_BAD_INPUT, "[?]");
    ASSERT_FAILS(graph_convert(graph, STATUS_BAD_INPUT, TOSA_1_0, &error), &error,
                 STATUS_UNSUPPORTED, "more than 16 bits");
    graph_destroy(graph);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, keeps_the_worked_results_in_every_version, 0, VERSION_COUNT);
    tcase_add_test(tests, refuses_with_the_reason);
    tcase_add_test(tests, upgrades_an_int48_layer_that_ends_in_rescale);
    tcase_add_loop_test(tests, keeps_the_name_of_an_output_that_is_also_a_parameter, 0,
                        VERSION_COUNT);
    tcase_add_test(tests, refuses_a_branch_that_open_shapes_leave_unchecked);
    tcase_add_test(tests, keeps_an_illegal_graph_illegal);
    tcase_add_test(tests, an_illegal_graph_gains_no_fault);
    tcase_add_test(tests, open_sizes_do_not_let_a_wide_unsigned_type_through);
}
