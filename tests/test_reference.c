#include <malloc.h>
#include <stdlib.h>

#include "ref/ref.h"
#include "tests/support/control_graphs.h"
#include "tests/support/testing.h"
#include "tests/support/worked_examples.h"
#include "tosa/builder.h"
#include "tosa/validate.h"

static Error error;
static Graph *graph;
static Builder builder;

START_TEST(gives_each_worked_result)
{
    const Example *example = &WORKED_EXAMPLES[_i];
    const ExampleGraph built = example_build(example);
    ASSERT_OK(graph_validate(built.graph, LEVEL_NONE, &error), &error);
    if (example->status == STATUS_OK)
        ASSERT_OK(run_and_compare(built.graph, built.inputs, built.expected, &error), &error);
    else
        ASSERT_FAILS(run_and_compare(built.graph, built.inputs, built.expected, &error), &error,
                     example->status, example->message);
    graph_destroy(built.graph);
}
END_TEST

START_TEST(has_a_worked_example_of_each_operator_that_computes)
{
    bool seen[OP_COUNT] = {false};
    for (size_t i = 0; i < WORKED_EXAMPLE_COUNT; i++)
        seen[WORKED_EXAMPLES[i].op] |= WORKED_EXAMPLES[i].status == STATUS_OK;
    for (Op op = OP_ARGMAX; op < OP_CONST; op++)
        ck_assert_msg(seen[op], "no example of %s", op_name(op));
}
END_TEST

START_TEST(interpolates_a_table)
{
    ExampleGraph built = example_build(
        &(Example){OP_TABLE, "INT16[3] -1 32767 0; ?INT16[513]", "INT32[3] 12700 -127 12800"});
    int16_t *table = built.inputs[1].data;
    table[256] = 100;
    table[512] = -1;
    ASSERT_OK(graph_validate(built.graph, LEVEL_NONE, &error), &error);
    ASSERT_OK(run_and_compare(built.graph, built.inputs, built.expected, &error), &error);
    table[257] = INT16_MIN;
    ASSERT_FAILS(run_and_compare(built.graph, built.inputs, built.expected, &error), &error,
                 STATUS_UNPREDICTABLE, "entries 256 and 257 are 100 and -32768");
    graph_destroy(built.graph);
}
END_TEST

static void start_graph(void)
{
    graph = graph_create(TOSA_1_0, &error);
    builder = (Builder){graph_main(graph), &error};
}

static Reference *prepare(RefOptions options)
{
    ASSERT_OK(!builder.failed && graph_validate(graph, LEVEL_NONE, &error), &error);
    Reference *reference = ref_create(graph, &options, &error);
    ASSERT_OK(reference, &error);
    return reference;
}

static void finish(Reference *reference)
{
    ref_destroy(reference);
    graph_destroy(graph);
}

static Value *binary(Op op, Value *a, Value *b)
{
    return build_op(&builder, op, OPERANDS(a, b), op == OP_GREATER ? DTYPE_BOOL : a->tensor.type,
                    NULL);
}

START_TEST(loops)
{
    static const int32_t FIBONACCI[] = {0, 1, 1, 2, 3, 5, 8};
    graph = fibonacci_graph(1);
    Reference *reference = prepare((RefOptions){0});
    int32_t n, result;
    Tensor input = {DTYPE_INT32, SHAPE(1), &n}, output = {DTYPE_INT32, SHAPE(1), &result};
    for (n = 0; n < (int32_t)COUNT_OF(FIBONACCI); n++) {
        ASSERT_OK(ref_run(reference, &input, &output, &error), &error);
        ck_assert_int_eq(result, FIBONACCI[n]);
    }
    n = 50;
    ASSERT_FAILS(ref_run(reference, &input, &output, &error), &error, STATUS_UNPREDICTABLE,
                 "1134903170 + 1836311903");
    ck_assert(strncmp(error.message, "ADD", 3) == 0);
    finish(reference);
}
END_TEST

START_TEST(ends_an_endless_loop)
{
    graph = fibonacci_graph(0);
    setenv("TOSACHECK_LIMITS", "loop-iterations=1000", 1);
    Reference *reference = prepare((RefOptions){0});
    int32_t n = 1, result;
    ASSERT_FAILS(ref_run(reference, &(Tensor){DTYPE_INT32, SHAPE(1), &n},
                         &(Tensor){DTYPE_INT32, SHAPE(1), &result}, &error),
                 &error, STATUS_LIMIT, "loop-iterations=1000 ");
    finish(reference);
}
END_TEST

START_TEST(ends_branches_that_double_at_each_depth)
{
    graph = doubling_graph();
    setenv("TOSACHECK_LIMITS", "nested-operators=1000", 1);
    Reference *reference = prepare((RefOptions){0});
    ASSERT_FAILS(ref_run(reference, NULL, NULL, &error), &error, STATUS_LIMIT,
                 "nested-operators=1000 ");
    finish(reference);
}
END_TEST

START_TEST(keeps_variables_between_invocations)
{
    float initial = 10, x, total;
    Tensor variable = {DTYPE_FP32, SHAPE(1), &initial};
    Tensor input = {DTYPE_FP32, SHAPE(1), &x}, output = {DTYPE_FP32, SHAPE(1), &total};
    graph = accumulator_graph(&variable);
    Reference *reference = prepare((RefOptions){0});
    static const float STEPS[][2] = {{1, 11}, {-5, 11}, {2, 13}};
    for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
        x = STEPS[i][0];
        ASSERT_OK(ref_run(reference, &input, &output, &error), &error);
        ck_assert(total == STEPS[i][1]);
    }
    ck_assert(initial == 10);
    finish(reference);

    variable.data = NULL;
    graph = accumulator_graph(&variable);
    reference = prepare((RefOptions){0});
    ASSERT_FAILS(ref_run(reference, &input, &output, &error), &error, STATUS_UNPREDICTABLE,
                 "is_written");
    finish(reference);
}
END_TEST

START_TEST(reads_after_a_write_in_a_block_that_is_out_of_order)
{
    float initial = 10, x = 3, result;
    const Attributes state = {.name = "state"};
    start_graph();
    build_node(
        &builder, OP_VARIABLE, (Operands){0}, (Operands){0},
        &(Attributes){.name = "state", .variable = &(Tensor){DTYPE_FP32, SHAPE(1), &initial}});
    Value *input = build_input(&builder, "x", DTYPE_FP32, &SHAPE(1));
    Value *read = build_value(&builder, "read", DTYPE_FP32, &SHAPE(1));
    build_output(&builder, binary(OP_ADD, read, read));
    build_node(&builder, OP_VARIABLE_WRITE, OPERANDS(input), (Operands){0}, &state);
    build_node(&builder, OP_VARIABLE_READ, (Operands){0}, OPERANDS(read), &state);
    Reference *reference = prepare((RefOptions){0});
    ASSERT_OK(ref_run(reference, &(Tensor){DTYPE_FP32, SHAPE(1), &x},
                      &(Tensor){DTYPE_FP32, SHAPE(1), &result}, &error),
              &error);
    ck_assert(result == 6);
    finish(reference);
}
END_TEST

START_TEST(computes_in_fp64_when_asked)
{
    start_graph();
    Value *x = build_input(&builder, "x", DTYPE_FP16, &SHAPE(1));
    Value *sum = binary(OP_ADD, x, build_scalar(&builder, "tiny", DTYPE_FP16, 0x1p-24));
    build_output(&builder, build_op(&builder, OP_CAST, OPERANDS(sum), DTYPE_FP8E5M2, NULL));
    build_output(&builder, build_op(&builder, OP_EXP, OPERANDS(x), DTYPE_FP16, NULL));
    Reference *reference = prepare((RefOptions){.precise = true});
    uint16_t one = 0x3c00;
    double results[2];
    Tensor outputs[] = {{DTYPE_FP64, SHAPE(1), &results[0]}, {DTYPE_FP64, SHAPE(1), &results[1]}};
    ASSERT_OK(ref_run(reference, &(Tensor){DTYPE_FP16, SHAPE(1), &one}, outputs, &error), &error);
    ck_assert(results[0] == 1 + 0x1p-24);
    ck_assert(results[1] == 2.718281828459045235);
    finish(reference);
}
END_TEST

START_TEST(reports_the_first_fault_on_any_number_of_threads)
{
    const ExampleGraph built = example_build(
        &(Example){OP_INTDIV, "INT32[1,1] 1; INT32[1000,1000] 1", "INT32[1000,1000]"});
    for (Dim i = 123456; i < 1000000; i += 777)
        tensor_set_int((Tensor *)&built.inputs[1], i, 0);
    graph = built.graph;
    Threads *threads = threads_create(1 + _i, &error);
    Reference *reference = prepare((RefOptions){.threads = threads});
    ASSERT_FAILS(ref_run(reference, built.inputs, (Tensor *)built.expected, &error), &error,
                 STATUS_UNPREDICTABLE, "at output [123, 456]");
    finish(reference);
    threads_destroy(threads);
}
END_TEST

static bool note_heap_size(void *context, const Block *block, const Value *value,
                           const Tensor *tensor, Error *unused)
{
    size_t *peak = context;
    const struct mallinfo2 heap = mallinfo2();
    if (heap.uordblks + heap.hblkhd > *peak)
        *peak = heap.uordblks + heap.hblkhd;
    return true;
}

START_TEST(frees_each_tensor_after_its_last_use)
{
    enum { BYTES = 1 << 20 };
    start_graph();
    Value *constant = build_constant(&builder, "c", DTYPE_INT8, &SHAPE(BYTES)), *value = constant;
    for (int i = 0; i < 50; i++)
        value = binary(OP_BITWISE_XOR, value, constant);
    build_output(&builder, value);
    Tensor output = tensor_parse(&graph->arena, "INT8[1048576]");
    size_t before = 0, peak = 0;
    Reference *reference =
        prepare((RefOptions){.observer = note_heap_size, .observer_context = &peak});
    note_heap_size(&before, NULL, NULL, NULL, NULL);
    ASSERT_OK(ref_run(reference, NULL, &output, &error), &error);
    ck_assert_uint_lt(peak, before + (size_t)3 * BYTES);
    finish(reference);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_each_worked_result, 0, WORKED_EXAMPLE_COUNT);
    tcase_add_test(tests, has_a_worked_example_of_each_operator_that_computes);
    tcase_add_test(tests, interpolates_a_table);
    tcase_add_test(tests, loops);
    tcase_add_test(tests, ends_an_endless_loop);
    tcase_add_test(tests, ends_branches_that_double_at_each_depth);
    tcase_add_test(tests, keeps_variables_between_invocations);
    tcase_add_test(tests, reads_after_a_write_in_a_block_that_is_out_of_order);
    tcase_add_test(tests, computes_in_fp64_when_asked);
    tcase_add_loop_test(tests, reports_the_first_fault_on_any_number_of_threads, 0, 4);
    tcase_add_test(tests, frees_each_tensor_after_its_last_use);
}
