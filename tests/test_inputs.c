/* The bounds here are worked out from the REQUIREs of the specification. */
#include <math.h>

#include "harness/cases/inputs.h"
#include "ref/ref.h"
#include "tests/support/testing.h"
#include "tosa/builder.h"
#include "tosa/validate.h"

static Error error;
static Graph *graph;
static Builder builder, *const b = &builder;
static Tensor inputs[5];

static void start_graph(void)
{
    graph = graph_create(TOSA_1_0, &error);
    ASSERT_OK(graph, &error);
    builder = (Builder){graph_main(graph), &error};
}

static void free_inputs(void)
{
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        tensor_free(&inputs[i]);
}

static void end_graph(void)
{
    free_inputs();
    graph_destroy(graph);
}

static Value *input(DType type, Shape shape)
{
    return build_input(b, "input", type, &shape);
}

static Value *scalar(DType type, double value)
{
    return build_scalar(b, "scalar", type, value);
}

static bool generate_with(uint64_t seed)
{
    ASSERT_OK(!builder.failed && graph_validate(graph, LEVEL_NONE, &error), &error);
    free_inputs();
    for (size_t i = 0; i < graph_main(graph)->inputs.count; i++)
        inputs[i] = graph_main(graph)->inputs.items[i]->tensor;
    return inputs_generate(graph, seed, inputs, &error);
}

static void generate(Value *output)
{
    build_output(b, output);
    ASSERT_OK(generate_with(1), &error);
}

/* Every value lies within the bounds, and together they span at least `spread`. */
static void assert_range(const Tensor *tensor, double low, double high, double spread)
{
    double least = INFINITY, most = -INFINITY;
    for (Dim i = 0; i < tensor_count(tensor); i++) {
        least = fmin(least, tensor_real(tensor, i));
        most = fmax(most, tensor_real(tensor, i));
    }
    ck_assert_msg(least >= low && most <= high && most - least >= spread, "from %g to %g", least,
                  most);
}

static Value *rescale(Value *value, Value *multiplier, Value *shift)
{
    const Attributes attributes = {.scale32 = true, .rounding_mode = ROUND_SINGLE};
    return build_op(
        b, OP_RESCALE,
        OPERANDS(value, multiplier, shift, scalar(DTYPE_INT32, 0), scalar(DTYPE_INT8, 0)),
        DTYPE_INT8, &attributes);
}

START_TEST(values_depend_on_the_seed_and_the_name)
{
    build_output(b, input(DTYPE_INT8, SHAPE(64)));
    generate(input(DTYPE_INT8, SHAPE(64)));
    assert_range(&inputs[0], -128, 127, 200);
    ck_assert_mem_ne(inputs[0].data, inputs[1].data, 64);
    int8_t first[64];
    memcpy(first, inputs[0].data, sizeof first);
    ASSERT_OK(generate_with(1), &error);
    ck_assert_mem_eq(inputs[0].data, first, sizeof first);
    ASSERT_OK(generate_with(2), &error);
    ck_assert_mem_ne(inputs[0].data, first, sizeof first);
}
END_TEST

START_TEST(a_rescale_is_seen_through_data_movement)
{
    Value *moved = build_op(b, OP_TRANSPOSE, OPERANDS(input(DTYPE_INT32, SHAPE(20, 30))),
                            DTYPE_INT32, &(Attributes){.perms = INT32_LIST(1, 0)});
    generate(rescale(moved, scalar(DTYPE_INT32, 1), scalar(DTYPE_INT8, 10)));
    assert_range(&inputs[0], -512, 511, 256);
}
END_TEST

START_TEST(a_rescale_does_not_only_saturate)
{
    generate(rescale(input(DTYPE_INT32, SHAPE(600)), scalar(DTYPE_INT32, 1 << 30),
                     scalar(DTYPE_INT8, 40)));
    assert_range(&inputs[0], -256 * 1024, 256 * 1024, 256 * 1024);
}
END_TEST

START_TEST(run_time_scales_are_legal)
{
    Value *multiplier = input(DTYPE_INT32, SHAPE(1)), *shift = input(DTYPE_INT8, SHAPE(1));
    generate(rescale(input(DTYPE_INT32, SHAPE(600)), multiplier, shift));
    assert_range(&inputs[0], 1, INT32_MAX, 0);
    assert_range(&inputs[1], 32, 62, 0);
}
END_TEST

START_TEST(a_convolution_fits_what_follows_it)
{
    Value *image = input(DTYPE_INT8, SHAPE(1, 4, 4, 16));
    Value *weight = input(DTYPE_INT8, SHAPE(64, 1, 1, 16)), *bias = input(DTYPE_INT32, SHAPE(64));
    const Attributes attributes = {.pad = INT32_LIST(0, 0, 0, 0),
                                   .stride = INT32_LIST(1, 1),
                                   .dilation = INT32_LIST(1, 1),
                                   .acc_type = DTYPE_INT32};
    Value *sums = build_op(
        b, OP_CONV2D, OPERANDS(image, weight, bias, scalar(DTYPE_INT8, 100), scalar(DTYPE_INT8, 0)),
        DTYPE_INT32, &attributes);
    generate(rescale(sums, scalar(DTYPE_INT32, 1), scalar(DTYPE_INT8, 14)));
    /* 16 products of 16 by 16, and the bias, are below 2^13. */
    assert_range(&inputs[0], 100 - 16, 100 + 16, 16);
    assert_range(&inputs[1], -16, 16, 16);
    assert_range(&inputs[2], -4095, 4095, 1000);
}
END_TEST

static const struct {
    Op op;
    DType type;
    size_t arity, operand;
    double low, high, spread;
} ELEMENTWISE[] = {
    {OP_ADD, DTYPE_INT32, 2, 0, -0x1p30, 0x1p30 - 1, 0x1p30},
    {OP_SUB, DTYPE_INT32, 2, 1, 1 - 0x1p30, 0x1p30, 0x1p30},
    {OP_ADD, DTYPE_FP16, 2, 1, -100, 100, 1},
    {OP_ARITHMETIC_RIGHT_SHIFT, DTYPE_INT16, 2, 1, 0, 15, 15},
    {OP_LOGICAL_LEFT_SHIFT, DTYPE_INT8, 2, 1, 0, 7, 7},
    {OP_LOGICAL_RIGHT_SHIFT, DTYPE_INT32, 2, 1, 0, 31, 31},
    {OP_POW, DTYPE_FP16, 2, 0, 0x1p-10, 16, 1},
    {OP_LOG, DTYPE_BF16, 1, 0, 0x1p-10, 16, 1},
    {OP_RSQRT, DTYPE_FP32, 1, 0, 0x1p-10, 16, 1},
    {OP_FLOOR, DTYPE_FP32, 1, 0, -100, 100, 10},
};

START_TEST(elementwise_operands_are_in_their_domains)
{
    Value *operands[2];
    for (size_t i = 0; i < ELEMENTWISE[_i].arity; i++)
        operands[i] = input(ELEMENTWISE[_i].type, SHAPE(1000));
    generate(build_op(b, ELEMENTWISE[_i].op, (Operands){operands, ELEMENTWISE[_i].arity},
                      ELEMENTWISE[_i].type, NULL));
    assert_range(&inputs[ELEMENTWISE[_i].operand], ELEMENTWISE[_i].low, ELEMENTWISE[_i].high,
                 ELEMENTWISE[_i].spread);
}
END_TEST

START_TEST(a_constant_takes_its_share_of_the_headroom)
{
    Value *terms = input(DTYPE_INT32, SHAPE(1000));
    generate(
        build_op(b, OP_SUB, OPERANDS(scalar(DTYPE_INT32, INT32_MAX), terms), DTYPE_INT32, NULL));
    assert_range(&inputs[0], 0, INT32_MAX, 1000);
}
END_TEST

START_TEST(a_sum_has_headroom)
{
    generate(build_op(b, OP_REDUCE_SUM, OPERANDS(input(DTYPE_INT32, SHAPE(2, 1024))), DTYPE_INT32,
                      &(Attributes){.axis = 1}));
    assert_range(&inputs[0], -0x1p21, 0x1p21 - 1, 0x1p20);
}
END_TEST

START_TEST(no_divisor_is_zero)
{
    Value *both = input(DTYPE_INT32, SHAPE(5000));
    generate(build_op(b, OP_INTDIV, OPERANDS(both, both), DTYPE_INT32, NULL));
    for (Dim i = 0; i < 5000; i++)
        ck_assert_int_ne(tensor_int(&inputs[0], i), 0);
}
END_TEST

START_TEST(table_slopes_fit)
{
    Value *table = input(DTYPE_INT16, SHAPE(513));
    generate(
        build_op(b, OP_TABLE, OPERANDS(input(DTYPE_INT16, SHAPE(9)), table), DTYPE_INT32, NULL));
    assert_range(&inputs[0], -16384, 16383, 16384);
}
END_TEST

START_TEST(scatter_indices_are_distinct)
{
    enum { N = 20, K = 12 };
    Value *indices = input(DTYPE_INT32, SHAPE(N, K)), *values = input(DTYPE_INT8, SHAPE(N, K, 1));
    generate(build_op(b, OP_SCATTER, OPERANDS(values, indices, values), DTYPE_INT8, NULL));
    assert_range(&inputs[0], 0, K - 1, K - 1);
    for (Dim n = 0; n < N; n++) {
        unsigned seen = 0;
        for (Dim w = 0; w < K; w++)
            seen |= 1U << tensor_int(&inputs[0], n * K + w);
        ck_assert_uint_eq(seen, (1U << K) - 1);
    }
}
END_TEST

static void assert_output_varies(void)
{
    Tensor output = graph_main(graph)->outputs.items[0]->tensor;
    Reference *reference = ref_create(graph, &(RefOptions){0}, &error);
    ASSERT_OK(reference && tensor_allocate(&output, &error), &error);
    ASSERT_OK(ref_run(reference, inputs, &output, &error), &error);
    assert_range(&output, 0, 1, 1);
    tensor_free(&output);
    ref_destroy(reference);
}

START_TEST(some_floats_are_equal)
{
    Value *left = input(DTYPE_FP32, SHAPE(100)), *right = input(DTYPE_FP32, SHAPE(100));
    generate(build_op(b, OP_EQUAL, OPERANDS(left, right), DTYPE_BOOL, NULL));
    assert_output_varies();
}
END_TEST

START_TEST(long_votes_go_both_ways)
{
    generate(build_op(b, _i ? OP_REDUCE_ANY : OP_REDUCE_ALL,
                      OPERANDS(input(DTYPE_BOOL, SHAPE(50, 50))), DTYPE_BOOL,
                      &(Attributes){.axis = 1}));
    assert_output_varies();
}
END_TEST

/* Counts down to zero. */
START_TEST(a_loop_counter_is_small)
{
    Block *cond = graph_add_block(graph, "cond", &error),
          *body = graph_add_block(graph, "body", &error);
    builder.block = cond;
    build_output(b, build_op(b, OP_GREATER,
                             OPERANDS(input(DTYPE_INT32, SHAPE(1)), scalar(DTYPE_INT32, 0)),
                             DTYPE_BOOL, NULL));
    builder.block = body;
    build_output(b,
                 build_op(b, OP_SUB, OPERANDS(input(DTYPE_INT32, SHAPE(1)), scalar(DTYPE_INT32, 1)),
                          DTYPE_INT32, NULL));
    builder.block = graph_main(graph);
    Value *last = build_value(b, "last", DTYPE_INT32, &SHAPE(1));
    build_node(b, OP_WHILE_LOOP, OPERANDS(input(DTYPE_INT32, SHAPE(1))), OPERANDS(last),
               &(Attributes){.cond_graph = cond, .body_graph = body});
    generate(last);
    assert_range(&inputs[0], 1, 16, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_graph, end_graph);
    tcase_add_test(tests, values_depend_on_the_seed_and_the_name);
    tcase_add_test(tests, a_rescale_is_seen_through_data_movement);
    tcase_add_test(tests, a_rescale_does_not_only_saturate);
    tcase_add_test(tests, run_time_scales_are_legal);
    tcase_add_test(tests, a_convolution_fits_what_follows_it);
    tcase_add_loop_test(tests, elementwise_operands_are_in_their_domains, 0, COUNT_OF(ELEMENTWISE));
    tcase_add_test(tests, a_constant_takes_its_share_of_the_headroom);
    tcase_add_test(tests, a_sum_has_headroom);
    tcase_add_test(tests, no_divisor_is_zero);
    tcase_add_test(tests, table_slopes_fit);
    tcase_add_test(tests, scatter_indices_are_distinct);
    tcase_add_test(tests, some_floats_are_equal);
    tcase_add_loop_test(tests, long_votes_go_both_ways, 0, 2);
    tcase_add_test(tests, a_loop_counter_is_small);
}
