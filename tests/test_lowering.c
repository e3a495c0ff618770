/* Emitting, failing, naming and folding. Expected values are worked by hand. */
#include "lower/blocks.h"
#include "tests/support/lowered_graph.h"
#include "tests/support/testing.h"

static Lowering lowering;
static Lowered lowered;
static Error error;

/* Returns the input "x". */
static Value *begin(DType type, const Shape *shape)
{
    lowered = (Lowered){0};
    ASSERT_OK(lowering_begin(&lowering, "net.pb", &lowered, &error), &error);
    lowering.origin = "Op 'y'";
    lowering.line = 7;
    return emit_input(&lowering, "x", type, shape);
}

static void assert_refused(Status status, const char *text)
{
    ASSERT_FAILS(lowering_finish(&lowering), &error, status, text);
    assert_error(&error, status, "net.pb:7: Op 'y': ");
    ck_assert_ptr_null(lowered.graph);
}

static Value *integers(Op op, Value *a, Value *b)
{
    return emit(&lowering, op, OPERANDS(a, b), DTYPE_INT32, NULL);
}

#define VECTOR(...)                                               \
    emit_vector(&lowering, DTYPE_INT32, (int64_t[]){__VA_ARGS__}, \
                sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

#define ASSERT_HOLDS(tensor, ...)                                               \
    do {                                                                        \
        const int32_t expected[] = {__VA_ARGS__};                               \
        ck_assert_uint_eq(tensor_bytes(tensor), sizeof expected);               \
        ck_assert_int_eq(memcmp((tensor)->data, expected, sizeof expected), 0); \
    } while (0)

START_TEST(a_result_has_its_shape_and_origin_at_once)
{
    Value *x = begin(DTYPE_INT32, &SHAPE(2, 1));
    lowering.stem = "y";
    const Value *sum = integers(OP_ADD, x, emit_constant(&lowering, DTYPE_INT32, &SHAPE(1, 3)));
    ck_assert(shape_equal(shape_of(sum), &SHAPE(2, 3)));
    ck_assert_str_eq(sum->name, "y_add");
    ck_assert_str_eq(sum->producer->origin, "Op 'y'");
    ck_assert_uint_eq(sum->producer->line, 7);
    ck_assert_uint_eq(graph_main(finish_lowered(&lowering))->nodes.count, 0);
    graph_destroy(lowered.graph);
}
END_TEST

START_TEST(broken_rules_are_faults_of_the_source)
{
    Value *x = begin(DTYPE_INT32, &SHAPE(2));
    integers(OP_ADD, x, VECTOR(1, 2, 3));
    assert_refused(STATUS_BAD_INPUT, "ADD");

    x = begin(DTYPE_FP32, &SHAPE(2));
    integers(OP_BITWISE_OR, x, x);
    assert_refused(STATUS_UNSUPPORTED, "FP32");

    begin(DTYPE_INT32, &SHAPE(2));
    integers(OP_INTDIV, VECTOR(1), VECTOR(0));
    assert_refused(STATUS_BAD_INPUT, "INTDIV of constants");
}
END_TEST

START_TEST(impossible_tensors_are_refused)
{
    begin(DTYPE_FP32, &SHAPE(2, 0));
    assert_refused(STATUS_UNSUPPORTED, "'x' is [2, 0], and TOSA has no empty tensors");
    begin(DTYPE_FP32, &SHAPE(-3));
    assert_refused(STATUS_BAD_INPUT, "negative");
    begin(DTYPE_FP32, &SHAPE(1 << 30, 1 << 30, 1 << 30));
    assert_refused(STATUS_LIMIT, "past the limit");
    emit_broadcast_to(&lowering, begin(DTYPE_FP32, &SHAPE(1)), &SHAPE(1 << 20, 1 << 20));
    assert_refused(STATUS_LIMIT, "past the limit");
    begin(DTYPE_FP32, &SHAPE(1));
    emit_scalar(&lowering, DTYPE_INT8, 128);
    assert_refused(STATUS_BAD_INPUT, "128 is not a value of INT8");
}
END_TEST

START_TEST(data_movement_checks_its_arguments)
{
    emit_reshape(&lowering, begin(DTYPE_FP32, &SHAPE(2, 3)), &SHAPE(-2, -3));
    assert_refused(STATUS_BAD_INPUT, "cannot reshape [2, 3]");
    emit_transpose(&lowering, begin(DTYPE_FP32, &SHAPE(2, 3)), (int32_t[]){1, 1});
    assert_refused(STATUS_BAD_INPUT, "perms has 1 twice");
    emit_channels_last(&lowering, begin(DTYPE_FP32, &SHAPE(2)));
    assert_refused(STATUS_BAD_INPUT, "no axis 1");
    emit_slice_axis(&lowering, begin(DTYPE_FP32, &SHAPE(2, 3)), 1, INT64_MAX, 2);
    assert_refused(STATUS_BAD_INPUT, "cannot take 2 elements");
    emit_slice_axis(&lowering, begin(DTYPE_FP32, &SHAPE(2, 3)), 1, 1, 0);
    assert_refused(STATUS_UNSUPPORTED, "no empty tensors");
    emit_pad(&lowering, begin(DTYPE_FP32, &SHAPE(2)), (Dim[]){-1}, (Dim[]){0}, 0);
    assert_refused(STATUS_BAD_INPUT, "padding of axis 0");
    emit_broadcast_to(&lowering, begin(DTYPE_FP32, &SHAPE(2)), &SHAPE(2, 4));
    assert_refused(STATUS_BAD_INPUT, "cannot broadcast [2] to [2, 4]");
    emit_take(&lowering, begin(DTYPE_FP32, &SHAPE(2)), 0, (Dim[]){0, 2}, 2);
    assert_refused(STATUS_BAD_INPUT, "no index 2");
}
END_TEST

START_TEST(the_first_failure_is_kept)
{
    Value *x = begin(DTYPE_INT32, &SHAPE(2, 3));
    Value *lost = lowering_fail(&lowering, STATUS_UNSUPPORTED, "first");
    lowering.origin = "later";
    lowering_fail(&lowering, STATUS_BAD_INPUT, "second");
    error_set(&error, STATUS_SYSTEM, "third");
    lowering_adopt_error(&lowering);
    Value *later = emit_concat(&lowering, OPERANDS(emit_channels_last(&lowering, x), lost), 1);
    emit_output(&lowering, "y", emit_lookup(&lowering, VECTOR(1, 2), later));
    ck_assert_ptr_null(lowering_allocate(&lowering, 1, 1));
    assert_refused(STATUS_UNSUPPORTED, "first");
    ck_assert_str_eq(error.message, "net.pb:7: Op 'y': first");
}
END_TEST

START_TEST(inputs_and_outputs_get_their_names)
{
    Value *x = begin(DTYPE_INT32, &SHAPE(2));
    Value *twice = integers(OP_ADD, x, x);
    Value *difference =
        integers(OP_SUB, twice, emit_input(&lowering, "add", DTYPE_INT32, &SHAPE(1)));
    const char *const names[] = {"sub", "again", "difference", "constant", "copy", "x"};
    Value *const values[] = {twice, twice, difference, VECTOR(5), x, difference};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        emit_output(&lowering, names[i], values[i]);

    Graph *graph = finish_lowered(&lowering);
    const Block *block = graph_main(graph);
    ck_assert_str_eq(block->inputs.items[0]->name, "x");
    ck_assert_str_eq(block->inputs.items[1]->name, "add");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        ck_assert_str_eq(block->outputs.items[i]->name, i == 5 ? "x" OUTPUT_SUFFIX : names[i]);
        ck_assert_ptr_eq(lowered_find_output(graph, names[i]), block->outputs.items[i]);
    }
    ck_assert_ptr_null(lowered_find_output(graph, "add"));
    for (size_t i = 0; i < block->values.count; i++)
        ck_assert_ptr_eq(block_find_value(block, block->values.items[i]->name),
                         block->values.items[i]);

    const Tensor *out = run_lowered(graph, (const void *[]){(int32_t[]){3, 4}, (int32_t[]){1}});
    ASSERT_HOLDS(&out[0], 6, 8);
    ASSERT_HOLDS(&out[1], 6, 8);
    ASSERT_HOLDS(&out[2], 5, 7);
    ASSERT_HOLDS(&out[3], 5);
    ASSERT_HOLDS(&out[4], 3, 4);
    ASSERT_HOLDS(&out[5], 5, 7);
    graph_destroy(graph);
}
END_TEST

START_TEST(a_name_is_given_once)
{
    Value *x = begin(DTYPE_INT32, &SHAPE(2));
    emit_output(&lowering, "y", x);
    emit_output(&lowering, "y", x);
    assert_refused(STATUS_BAD_INPUT, "'y' is used twice");
    begin(DTYPE_INT32, &SHAPE(2));
    emit_input(&lowering, "x", DTYPE_INT32, &SHAPE(2));
    assert_refused(STATUS_BAD_INPUT, "'x' is declared twice");
}
END_TEST

START_TEST(constants_fold_and_are_shared)
{
    Value *x = begin(DTYPE_INT32, &SHAPE(3, 2));
    Value *sums = integers(OP_ADD, VECTOR(1, 2, 3, 4, 5, 6), VECTOR(10));
    Value *matrix = emit_reshape(&lowering, sums, &SHAPE(2, 3));
    ck_assert_ptr_eq(matrix->tensor.data, sums->tensor.data);
    Value *transposed = emit_channels_last(&lowering, matrix);
    transposed = emit_transpose(&lowering, transposed, (int32_t[]){1, 0});
    ASSERT_HOLDS(&transposed->tensor, 11, 14, 12, 15, 13, 16);

    ck_assert_ptr_eq(emit_scalar(&lowering, DTYPE_INT32, 10), VECTOR(10));
    ck_assert_ptr_ne(emit_scalar(&lowering, DTYPE_INT8, 10), VECTOR(10));
    ck_assert_ptr_ne(emit_scalar(&lowering, DTYPE_FP32, 0.0),
                     emit_scalar(&lowering, DTYPE_FP32, -0.0));
    ck_assert(!is_constant(emit_broadcast_to(&lowering, sums, &SHAPE(100000, 6))));

    Value *tall = emit_constant(&lowering, DTYPE_INT8, &SHAPE(40000, 2));
    ck_assert(is_constant(emit_take(&lowering, tall, 1, (Dim[]){1, 0}, 2)));

    /* Only the reshape of `sums` is left to keep its data alive. */
    emit_output(&lowering, "y", integers(OP_ADD, x, emit_reshape(&lowering, sums, &SHAPE(3, 2))));
    Graph *graph = finish_lowered(&lowering);
    ck_assert_uint_eq(graph_main(graph)->nodes.count, 2);
    const Tensor *y = run_lowered(graph, (const void *[]){(int32_t[6]){1}});
    ASSERT_HOLDS(y, 12, 12, 13, 14, 15, 16);
    graph_destroy(graph);
}
END_TEST

START_TEST(spent_constants_are_freed_early)
{
    Value *x = begin(DTYPE_INT32, &SHAPE(2, 10));
    Value *source = emit_constant(&lowering, DTYPE_INT32, &SHAPE(20));
    tensor_set_int(&source->tensor, 19, 4);
    lowering_free_spent_constants(&lowering, OPERANDS(source));

    Value *spent = integers(OP_ADD, source, VECTOR(1));
    Value *used = integers(OP_ADD, spent, spent), *kept = integers(OP_ADD, used, spent);
    x = integers(OP_ADD, x, emit_reshape(&lowering, used, &SHAPE(2, 10)));
    lowering_free_spent_constants(&lowering, OPERANDS(x, kept));
    ck_assert_ptr_null(spent->tensor.data);

    Value *rest = integers(OP_SUB, integers(OP_ADD, kept, source), VECTOR(1));
    emit_output(&lowering, "y", integers(OP_ADD, x, emit_reshape(&lowering, rest, &SHAPE(2, 10))));
    Graph *graph = finish_lowered(&lowering);
    const Tensor *y = run_lowered(graph, (const void *[]){(int32_t[20]){0}});
    ck_assert_int_eq(tensor_int(y, 0), 2 + 3 + 0 - 1);
    ck_assert_int_eq(tensor_int(y, 19), 10 + 15 + 4 - 1);
    graph_destroy(graph);
}
END_TEST

START_TEST(a_long_concatenation_stays_within_level_8k)
{
    enum { COUNT = 4200 };
    Value *x = begin(DTYPE_INT32, &SHAPE(1));
    static Value *parts[COUNT];
    for (int i = 0; i < COUNT; i++)
        parts[i] = integers(OP_ADD, x, VECTOR(i));
    emit_output(&lowering, "y", emit_concat(&lowering, (Operands){parts, COUNT}, 0));
    const Tensor *y = run_lowered(finish_lowered(&lowering), (const void *[]){(int32_t[]){9}});
    int same = 0;
    while (same < tensor_count(y) && tensor_int(y, same) == 9 + same)
        same++;
    ck_assert_int_eq(same, COUNT);
    graph_destroy(lowered.graph);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_result_has_its_shape_and_origin_at_once);
    tcase_add_test(tests, broken_rules_are_faults_of_the_source);
    tcase_add_test(tests, impossible_tensors_are_refused);
    tcase_add_test(tests, data_movement_checks_its_arguments);
    tcase_add_test(tests, the_first_failure_is_kept);
    tcase_add_test(tests, inputs_and_outputs_get_their_names);
    tcase_add_test(tests, a_name_is_given_once);
    tcase_add_test(tests, constants_fold_and_are_shared);
    tcase_add_test(tests, spent_constants_are_freed_early);
    tcase_add_test(tests, a_long_concatenation_stays_within_level_8k);
}
