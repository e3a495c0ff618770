#include "tests/support/testing.h"
#include "tests/support/worked_examples.h"
#include "tosa/builder.h"
#include "tosa/validate.h"

#define CONV_REST "; INT32[1]; INT8[1]; INT8[1]"
#define CONV_INPUTS "INT8[1,4,4,1]; INT8[1,1,1,1]" CONV_REST
#define I32_ACC .acc_type = DTYPE_INT32
#define RESCALE_BY_ONE "; INT32[1] 1073741824; INT8[1] 30; "

/* clang-format off */
static const Example RULES[] = {
    /* What the operator table says */
    {OP_ADD, "INT32[1]", "INT32[1]", ILLEGAL("it has 1 inputs and takes 2")},
    {OP_NEGATE, "INT8[1]; INT8[1]; INT8[1]", "", ILLEGAL("it has 0 outputs and takes 1")},
    {OP_ADD, "INT8[1]; INT8[1]", "INT8[1]", ILLEGAL("no signature with input1 INT8")},
    {OP_SIN, "FP32[1]", "FP32[1]", .version = "0.80", ILLEGAL("TOSA 0.80 has no such operator")},
    {OP_DIM, "INT8[1]", "SHAPE[]", ILLEGAL("TOSA 1.0 has no such operator")},
    {OP_CONV2D, "BF16[1,1,1,1]; BF16[1,1,1,1]; FP32[1]; BF16[1]; BF16[1]", "FP32[1,1,1,1]",
     {PLAIN_WINDOW, .acc_type = DTYPE_FP32}, ILLEGAL("TOSA 1.0 has no signature")},
    {OP_MUL, "INT32[1]; INT32[1]; INT32[1] 0", "INT32[1]", ILLEGAL("shift is INT32, not INT8")},
    {OP_MUL, "INT32[1]; INT32[1]; FP32[1] 1", "INT32[1]", ILLEGAL("shift is FP32, not INT8")},
    {OP_TABLE, "INT8[1]; INT16[513]", "INT8[1]", ILLEGAL("table is INT16, not INT8")},
    {OP_NEGATE, "INT8[1]; INT32[1] 300; INT8[1]", "INT8[1]", .version = "0.70",
     ILLEGAL("input1_zp holds 300, which is not a value of INT8")},
    {OP_NEGATE, "INT8[1]; INT8[2]; INT8[1]", "INT8[1]", ILLEGAL("input1_zp is [2], not [1]")},
    {OP_MATMUL, "FP32[1,2,3]; FP32[1,4,5]; FP32[1]; FP32[1]", "FP32[1,2,5]",
     ILLEGAL("C is 3 in A but 4 in B")},
    {OP_ABS, "FP32[2]", "FP32[3]", ILLEGAL("declared as [3], but the inputs and attributes give [2]")},
    {OP_ABS, "FP32[0]", "FP32[0]", UNPREDICTABLE("1 <= shape[i]")},
    {OP_CONCAT, "SHAPE[0]; SHAPE[1]", "SHAPE[1]", .version = "0.80", UNPREDICTABLE("1 <= shape[i]")},
    {OP_ABS, "FP32[2147483647,2147483647]", "FP32[-1,-1]", UNPREDICTABLE("tensor_size_t")},
    {OP_ABS, "FP32[-1]", "FP32[-1]", .status = STATUS_BAD_INPUT, .message = "input 'input1' is [?]"},
    {OP_IDENTITY, "=INT4[2] 7 -8", "INT4[2]", ILLEGAL("element 1 is -8")},

    /* Windows */
    {OP_CONV2D, CONV_INPUTS, "INT32[1,4,4,1]", {.pad = INTS(0, 0), I32_ACC}, ILLEGAL("pad has 2")},
    {OP_CONV2D, CONV_INPUTS, "INT32[1,2,4,1]",
     {.pad = INTS(0, 0, 0, 0), .stride = INTS(2, 1), .dilation = INTS(1, 1), I32_ACC},
     ILLEGAL("along y the output spans 3")},
    {OP_CONV2D, CONV_INPUTS, "INT32[1,4,3,1]",
     {.pad = INTS(0, 0, -1, 0), .stride = INTS(1, 1), .dilation = INTS(1, 1), I32_ACC},
     ILLEGAL("padding along x is -1 and 0")},
    {OP_CONV2D, "INT8[1,1,1,1]; INT8[1,3,1,1]" CONV_REST, "INT32[1,-1,1,1]", {PLAIN_WINDOW, I32_ACC},
     ILLEGAL("would have size -1")},
    {OP_CONV2D, "INT8[1,1,1,1]; INT8[2,1,1,1]" CONV_REST, "INT32[1,1,1,2]", {PLAIN_WINDOW, I32_ACC},
     "0.70", ILLEGAL("1 values for 2 output channels")},
    {OP_CONV2D, "INT8[1,1,1,1]; INT8[2,1,1,1]" CONV_REST, "INT32[1,1,1,2]", {PLAIN_WINDOW, I32_ACC},
     "0.80"},
    {OP_MATMUL, "INT16[1,1,1]; INT16[1,1,1]; INT16[1]; INT16[1] 2", "INT48[1,1,1]",
     ILLEGAL("B_zp is 2 for INT16")},
    {OP_TRANSPOSE_CONV2D, CONV_INPUTS, "INT32[1,3,4,1]",
     {.out_pad = INTS(-1, 0, 0, 0), .stride = INTS(1, 1), I32_ACC}, ILLEGAL("for a kernel of 1")},
    {OP_TRANSPOSE_CONV2D, CONV_INPUTS, "INT32[1,4,4,1]",
     {.out_pad = INTS(0, 0, 0, 0), .stride = INTS(1, 1), .out_shape = INTS(1, 4, 5, 1), I32_ACC},
     "0.60", ILLEGAL("out_shape is [1, 4, 5, 1]")},
    {OP_MAX_POOL2D, "INT8[1,2,2,1]", "INT8[1,3,2,1]",
     {.kernel = INTS(1, 1), .stride = INTS(1, 1), .pad = INTS(0, 1, 0, 0)}, ILLEGAL("pad >= kernel")},
    {OP_RFFT2D, "FP32[1,4,6]", "FP32[1,4,4]; FP32[1,4,4]", ILLEGAL("W is 6")},
    {OP_RESIZE, "INT8[1,1,1,1]; SHAPE[4] 1; SHAPE[2]; SHAPE[2]", "INT8[1,1,1,1]",
     {.mode = RESIZE_BILINEAR}, ILLEGAL("mode BILINEAR")},
    {OP_RESIZE, "FP32[1,1,1,1]; SHAPE[4] 1; SHAPE[2]; SHAPE[2]", "FP32[1,1,1,1]",
     ILLEGAL("mode is UNKNOWN")},
    {OP_RESIZE, "FP32[1,1,1,1]; SHAPE[4] 2049 1 1 1; SHAPE[2]; SHAPE[2]", "FP32[1,1,1,1]",
     {.mode = RESIZE_NEAREST}, ILLEGAL("scale_y_n is 2049")},

    /* Elementwise operators */
    {OP_ADD, "INT32[1]; INT32[1]", "INT32[2]", .version = "0.70", ILLEGAL("wrong output shape")},
    {OP_ADD, "INT32[2]; INT32[3]", "INT32[3]", ILLEGAL("cannot broadcast [2] with [3]")},
    {OP_ADD, "SHAPE[1]; SHAPE[1]", "SHAPE[1]", .version = "0.80", ILLEGAL("SHAPE of [1]")},
    {OP_CLAMP, "INT8[1]", "INT8[1]", {.max_val = 128}, ILLEGAL("not both values of INT8")},
    {OP_CLAMP, "FP32[1]", "FP32[1]", {.max_val = __builtin_nan("")}, ILLEGAL("isnan")},
    {OP_CLAMP, "FP32[1]", "FP32[1]", {.max_val = __builtin_nan("")}, "0.80", UNPREDICTABLE("isnan")},
    {OP_MUL, "INT8[1]; INT8[1]; INT8[1] 1", "INT32[1]", .version = "0.60", ILLEGAL("shift is 1")},
    {OP_MUL, "INT8[1]; INT8[1]; INT8[1] 1", "INT32[1]", .version = "0.70", UNPREDICTABLE("shift is 1")},
    {OP_TABLE, "INT8[1]; INT8[255]", "INT8[1]", UNPREDICTABLE("255 entries")},
    {OP_RESCALE, "INT8[1]" RESCALE_BY_ONE "INT8[1]; INT32[1]", "INT32[1]",
     {SCALE32, .input_unsigned = true}, ILLEGAL("unsigned side")},
    {OP_RESCALE, "UINT8[1]" RESCALE_BY_ONE "UINT8[1]; INT32[1]", "INT32[1]",
     {SCALE32, .input_unsigned = true}, "0.80"},
    {OP_RESCALE, "INT16[1]" RESCALE_BY_ONE "INT16[1] 1; INT8[1]", "INT8[1]",
     {SCALE32, .input_unsigned = true}, ILLEGAL("input_zp is 1 for unsigned 16 bits")},
    {OP_RESCALE, "INT8[2]" RESCALE_BY_ONE "INT8[1]; INT8[1]", "INT8[2]",
     {SCALE32, .per_channel = true}, ILLEGAL("multiplier has 1 values, not 2")},
    {OP_RESCALE, "INT8[]" RESCALE_BY_ONE "INT8[1]; INT8[1]", "INT8[]",
     {SCALE32, .per_channel = true}, ILLEGAL("rank 0")},

    /* Reductions and layout */
    {OP_ARGMAX, "INT8[1,1,1,1,1]", "INT32[1,1,1,1]", .version = "0.60", ILLEGAL("rank 5")},
    {OP_REDUCE_SUM, "INT32[1,1,1,1,1]", "INT32[1,1,1,1,1]", .version = "0.70", ILLEGAL("rank 5")},
    {OP_REDUCE_SUM, "INT32[2]", "INT32[1]", {.axis = 1}, ILLEGAL("axis is 1 and the rank is 1")},
    {OP_CONCAT, "", "INT8[1]", ILLEGAL("nothing to concatenate")},
    {OP_CONCAT, "INT8[1,2]; INT8[1,3]", "INT8[2,2]", ILLEGAL("input 1 is [1, 3]")},
    {OP_RESHAPE, "INT8[4]; SHAPE[1] -1", "INT8[4]", .version = "0.80", ILLEGAL("cannot reshape")},
    {OP_RESHAPE, "INT8[4]; ?SHAPE[1]", "INT8[-1]", .status = STATUS_UNSUPPORTED, .message = "open"},
    {OP_SLICE, "INT8[4]; SHAPE[1] 3; SHAPE[1] 2", "INT8[2]", ILLEGAL("takes 2 from 3")},
    {OP_SLICE, "INT8[4]; SHAPE[1] 0; ?SHAPE[1]", "INT8[2,2]", ILLEGAL("give [?]")},
    {OP_SLICE, "INT8[4]; ?SHAPE[1]; SHAPE[1] 3", "INT8[2]", ILLEGAL("give [3]")},
    {OP_SLICE, "INT8[4]; ?SHAPE[1]; SHAPE[1] 3", "INT8[-1]"},
    {OP_RESHAPE, "INT8[4]; ?SHAPE[2]", "INT8[9,2]", ILLEGAL("cannot reshape [4] to [9, 2]")},
    {OP_PAD, "INT8[4]; ?SHAPE[2]; INT8[1] 0", "INT8[2,2]", ILLEGAL("give [?]")},
    {OP_TILE, "INT8[2,2]; ?SHAPE[2]", "INT8[4]", ILLEGAL("give [?, ?]")},
    {OP_TILE, "INT8[4]; SHAPE[1] 4e18", "INT8[4]", ILLEGAL("fits no tensor")},
    {OP_TRANSPOSE, "INT8[1,1]", "INT8[1,1]", {.perms = INTS(1, 1)}, ILLEGAL("1 twice")},

    /* Levels. A level rule outranks an ERROR_IF. */
    {OP_ABS, "FP32[1,1,1,1,1,1,1]", "FP32[1,1,1,1,1,1,1]"},
    {OP_ABS, "FP32[1,1,1,1,1,1,1]", "INT8[1]", .level = LEVEL_8K, UNPREDICTABLE("max_rank")},
    {OP_ABS, "FP32[536870912]", "FP32[-1]", .level = LEVEL_8K, UNPREDICTABLE("max_tensor_bytes")},
    {OP_ABS, "FP32[536870912]", "FP32[-1]", .version = "0.80", .level = LEVEL_8K},
    {OP_CONV2D, CONV_INPUTS, "INT32[1,4,4,1]",
     {.pad = INTS(0, 0, 0, 0), .stride = INTS(1, 1), .dilation = INTS(8193, 1), I32_ACC},
     .level = LEVEL_8K, UNPREDICTABLE("it is 8193, and level 8k allows 8192")},
    {OP_RESIZE, "FP32[1,1,1,1]; SHAPE[4] 65 1 1 1; SHAPE[2]; SHAPE[2]", "FP32[1,1,1,1]",
     {.mode = RESIZE_NEAREST}, "0.70", LEVEL_8K, UNPREDICTABLE("max_scale")},
    {OP_RESIZE, "FP32[1,1,1,1]; SHAPE[4] 65 1 1 1; SHAPE[2]; SHAPE[2]", "FP32[1,1,1,1]",
     {.mode = RESIZE_NEAREST}, "0.80", LEVEL_8K},
};
/* clang-format on */

START_TEST(applies_each_rule)
{
    const Example *example = &RULES[_i];
    Graph *graph = example_build(example).graph;
    Error error;
    if (example->status == STATUS_OK)
        ASSERT_OK(graph_validate(graph, example->level, &error), &error);
    else
        ASSERT_FAILS(graph_validate(graph, example->level, &error), &error, example->status,
                     example->message);
    graph_destroy(graph);
}
END_TEST

static Error error;
static Graph *graph;
static Builder builder;

static Value *start_graph(void)
{
    graph = graph_create(TOSA_1_0, &error);
    builder = (Builder){graph_main(graph), &error};
    return build_input(&builder, "x", DTYPE_FP32, &SHAPE(2));
}

static Value *build_abs(Value *input)
{
    return build_op(&builder, OP_ABS, OPERANDS(input), DTYPE_FP32, NULL);
}

static void assert_invalid(Status status, const char *text)
{
    ASSERT_FAILS(graph_validate(graph, LEVEL_8K, &error), &error, status, text);
    graph_destroy(graph);
}

START_TEST(orders_a_long_reversed_chain_and_infers_its_shapes)
{
    enum { LENGTH = 100000 };
    Value *value = start_graph();
    for (int i = 0; i < LENGTH; i++)
        value = build_abs(value);
    Node **nodes = builder.block->nodes.items;
    for (int i = 0; i < LENGTH / 2; i++) {
        Node *node = nodes[i];
        nodes[i] = nodes[LENGTH - 1 - i];
        nodes[LENGTH - 1 - i] = node;
    }
    ASSERT_OK(graph_validate(graph, LEVEL_NONE, &error), &error);
    ck_assert(nodes[LENGTH - 1] == value->producer);
    ck_assert(shape_equal(&value->tensor.shape, &SHAPE(2)));
    graph_destroy(graph);
}
END_TEST

START_TEST(refuses_what_is_not_a_graph)
{
    Value *x = start_graph();
    build_node(&builder, OP_ABS, OPERANDS(x), OPERANDS(x), NULL);
    assert_invalid(STATUS_ILLEGAL, "two sources");

    start_graph();
    Value *a = build_value(&builder, "a", DTYPE_FP32, &SHAPE(2));
    build_node(&builder, OP_ABS, OPERANDS(build_abs(a)), OPERANDS(a), NULL);
    assert_invalid(STATUS_ILLEGAL, "depends on itself");

    start_graph();
    build_abs(build_value(&builder, "a", DTYPE_FP32, &SHAPE(2)));
    assert_invalid(STATUS_ILLEGAL, "'a' is neither");

    start_graph();
    build_output(&builder, build_value(&builder, "a", DTYPE_FP32, &SHAPE(2)));
    assert_invalid(STATUS_ILLEGAL, "nothing produces it");
}
END_TEST

/* Puts a COND_IF in the current block whose branches are both `callee`. */
static void build_call(Block *callee)
{
    Value *condition = build_scalar(&builder, "condition", DTYPE_BOOL, 1);
    build_node(&builder, OP_COND_IF, OPERANDS(condition), (Operands){0},
               &(Attributes){.then_graph = callee, .else_graph = callee});
}

static void nest_blocks(int depth)
{
    start_graph();
    for (int i = 0; i < depth; i++) {
        Block *callee = graph_add_block(graph, "branch", &error);
        build_call(callee);
        builder.block = callee;
    }
}

START_TEST(limits_nesting)
{
    nest_blocks(6);
    ASSERT_OK(graph_validate(graph, LEVEL_8K, &error), &error);
    graph_destroy(graph);

    nest_blocks(7);
    assert_invalid(STATUS_ILLEGAL, "more than 6 deep");

    nest_blocks(200); /* 2^200 paths, if each call were followed */
    ASSERT_OK(graph_validate(graph, LEVEL_NONE, &error), &error);
    graph_destroy(graph);

    nest_blocks(258);
    graph->version = TOSA_0_60;
    ASSERT_FAILS(graph_validate(graph, LEVEL_NONE, &error), &error, STATUS_UNSUPPORTED, "deep");
    graph_destroy(graph);

    nest_blocks(1);
    build_call(builder.block);
    assert_invalid(STATUS_ILLEGAL, "nested in itself");
}
END_TEST

START_TEST(checks_variables)
{
    const Attributes state = {.name = "state", .variable = &(Tensor){DTYPE_FP32, SHAPE(3)}};
    Value *x = start_graph();
    build_node(&builder, OP_VARIABLE_WRITE, OPERANDS(x), (Operands){0},
               &(Attributes){.name = "state"});
    assert_invalid(STATUS_UNPREDICTABLE, "no variable 'state'");

    x = start_graph();
    build_node(&builder, OP_VARIABLE, (Operands){0}, (Operands){0}, &state);
    build_node(&builder, OP_VARIABLE_WRITE, OPERANDS(x), (Operands){0},
               &(Attributes){.name = "state"});
    assert_invalid(STATUS_UNPREDICTABLE, "is FP32 [3], not FP32 [2]");

    start_graph();
    for (int i = 0; i < 2; i++)
        build_node(&builder, OP_VARIABLE, (Operands){0}, (Operands){0}, &state);
    assert_invalid(STATUS_UNPREDICTABLE, "declared twice");

    start_graph();
    build_node(&builder, OP_VARIABLE, (Operands){0}, (Operands){0},
               &(Attributes){.name = "v", .variable = &(Tensor){DTYPE_FP32, SHAPE(65536, 65536)}});
    assert_invalid(STATUS_UNPREDICTABLE, "max_tensor_bytes");
}
END_TEST

/* b = r; a or c = x; r = a */
START_TEST(a_read_does_not_pass_a_write_of_its_variable)
{
    Value *x = start_graph(), *r = build_value(&builder, "r", DTYPE_FP32, &SHAPE(2));
    static const char *const NAMES[] = {"a", "b", "c"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        build_node(&builder, OP_VARIABLE, (Operands){0}, (Operands){0},
                   &(Attributes){.name = NAMES[i], .variable = &x->tensor});
    build_node(&builder, OP_VARIABLE_WRITE, OPERANDS(r), (Operands){0}, &(Attributes){.name = "b"});
    build_node(&builder, OP_VARIABLE_WRITE, OPERANDS(x), (Operands){0},
               &(Attributes){.name = _i ? "a" : "c"});
    build_node(&builder, OP_VARIABLE_READ, (Operands){0}, OPERANDS(r), &(Attributes){.name = "a"});
    for (int turn = 0; turn < 2; turn++) { /* validation reorders the nodes */
        if (_i)
            ASSERT_FAILS(graph_validate(graph, LEVEL_8K, &error), &error, STATUS_UNSUPPORTED,
                         "needed before a write");
        else
            ASSERT_OK(graph_validate(graph, LEVEL_8K, &error), &error);
    }
    graph_destroy(graph);
}
END_TEST

static void count_finding(void *count, const Node *node, const char *rule, const Error *finding)
{
    ++*(int *)count;
}

START_TEST(reports_every_broken_rule)
{
    const Example example = {OP_CONV2D,
                             "INT16[1,4,4,1]; INT8[2,1,1,1]; INT48[3]; INT16[1] 1; INT8[1]",
                             "INT48[1,4,4,2]",
                             {.pad = INTS(0, 0, 0, 0),
                              .stride = INTS(0, 1),
                              .dilation = INTS(1, 0),
                              .acc_type = DTYPE_INT48}};
    graph = example_build(&example).graph;
    int count = 0;
    ck_assert(!graph_validate_each(graph, LEVEL_NONE, count_finding, &count, &error));
    ck_assert_int_eq(count, 4); /* zero point, bias, stride and dilation */
    graph_destroy(graph);
}
END_TEST

START_TEST(finds_the_features_that_a_graph_needs)
{
    static const struct {
        Example example;
        Features offered, needs;
    } CASES[] = {
        {{OP_ADD, "INT32[1]; INT32[1]", "INT32[1]"}, PRO_FP, 0},
        {{OP_ADD, "INT32[1]; INT32[1]", "INT32[1]"}, 0, PRO_INT},
        {{OP_CAST, "BF16[1]", "FP8E4M3[1]"}, EXT_BF16, PRO_FP | EXT_FP8E4M3},
        {{OP_RESCALE,
          "INT8[1]" RESCALE_BY_ONE "?INT8[1]; INT8[1]",
          "INT8[1]",
          {.scale32 = true, .rounding_mode = ROUND_DOUBLE}},
         PRO_INT,
         EXT_DYNAMIC | EXT_DOUBLEROUND},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        graph = example_build(&CASES[i].example).graph;
        ASSERT_OK(graph_validate(graph, LEVEL_NONE, &error), &error);
        ck_assert_uint_eq(graph_needs(graph, CASES[i].offered), CASES[i].needs);
        graph_destroy(graph);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, applies_each_rule, 0, COUNT_OF(RULES));
    tcase_add_test(tests, orders_a_long_reversed_chain_and_infers_its_shapes);
    tcase_add_test(tests, refuses_what_is_not_a_graph);
    tcase_add_test(tests, limits_nesting);
    tcase_add_test(tests, checks_variables);
    tcase_add_loop_test(tests, a_read_does_not_pass_a_write_of_its_variable, 0, 2);
    tcase_add_test(tests, reports_every_broken_rule);
    tcase_add_test(tests, finds_the_features_that_a_graph_needs);
}
