/* The arithmetic blocks against plain loops. */
#include <math.h>

#include "tests/support/block_bench.h"
#include "tosa/number.h"

static const DType FLOAT_DTYPES[] = {DTYPE_FP32, DTYPE_FP16, DTYPE_BF16};

static const DType CAST_DTYPES[] = {DTYPE_BOOL, DTYPE_INT8, DTYPE_INT16,   DTYPE_INT32,  DTYPE_FP16,
                                    DTYPE_BF16, DTYPE_FP32, DTYPE_FP8E4M3, DTYPE_FP8E5M2};

START_TEST(casts_between_every_pair_of_types)
{
    const DType from = CAST_DTYPES[_i];
    const Numbers numbers = NUMBERS(0, 0.25, -1, 2.5, 3.5, -37.3, 101);
    for (int to = 0; to < (int)COUNT_OF(CAST_DTYPES); to++) {
        bench_begin();
        Tensor source = bench_zeros(from, SHAPE(numbers.count));
        for (Dim i = 0; i < numbers.count; i++)
            tensor_set_real(&source, i, cast_number(numbers.items[i], from));
        const Tensor actual = bench_run(emit_cast(LOWERING, bench_input(source), CAST_DTYPES[to]));
        expect_form(&actual, CAST_DTYPES[to], source.shape);
        for (Dim i = 0; i < numbers.count; i++)
            expect_near(&actual, i, cast_number(tensor_real(&source, i), actual.type), 0);
    }
}
END_TEST

static double binary_number(Op op, double a, double b)
{
    switch (op) {
    case OP_SUB: return a - b;
    case OP_MUL: return a * b;
    case OP_MAXIMUM: return fmax(a, b);
    case OP_GREATER: return a > b;
    default: return a == b;
    }
}

static Shape shape_that_broadcasts_to(const Shape *whole)
{
    Shape shape = {.rank = (int)bench_pick(0, whole->rank)};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = bench_pick(0, 2) ? whole->dims[whole->rank - shape.rank + axis] : 1;
    return shape;
}

/* The element that broadcasting puts at `offset` of `whole`. */
static double broadcast_element(const Tensor *tensor, const Shape *whole, Dim offset)
{
    const Shape place = shape_coordinates(whole, offset);
    Dim index = 0;
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        const Dim size = tensor->shape.dims[axis];
        index = index * size + place.dims[whole->rank - tensor->shape.rank + axis] % size;
    }
    return tensor_real(tensor, index);
}

START_TEST(binary_operators_broadcast_as_numpy_does)
{
    static const Op OPS[] = {OP_SUB, OP_MUL, OP_MAXIMUM, OP_GREATER, OP_EQUAL};
    static const DType TYPES[] = {DTYPE_FP32, DTYPE_FP16, DTYPE_INT32, DTYPE_INT16};
    for (int trial = 0; trial < TRIALS; trial++) {
        bench_begin();
        const Op op = OPS[bench_pick(0, (int)COUNT_OF(OPS) - 1)];
        const DType type = TYPES[bench_pick(0, (int)COUNT_OF(TYPES) - 1)];
        const Shape whole = {(int)bench_pick(0, 3),
                             {bench_pick(1, 3), bench_pick(1, 3), bench_pick(1, 3)}};
        const bool whole_is_first = bench_pick(0, 1);
        const Shape part = shape_that_broadcasts_to(&whole);
        const Tensor a = bench_whole_numbers(type, whole_is_first ? whole : part);
        const Tensor b = bench_whole_numbers(type, whole_is_first ? part : whole);
        Value *first = bench_input(a);
        const Tensor actual = bench_run(emit_binary(LOWERING, op, first, bench_input(b)));
        expect_form(&actual, op == OP_GREATER || op == OP_EQUAL ? DTYPE_BOOL : type, whole);
        for (Dim i = 0; i < tensor_count(&actual); i++)
            expect_near(&actual, i,
                        binary_number(op, broadcast_element(&a, &whole, i),
                                      broadcast_element(&b, &whole, i)),
                        0);
    }
}
END_TEST

START_TEST(special_values_come_through)
{
    const DType type = FLOAT_DTYPES[_i];
    const Numbers special = NUMBERS(-INF, -4, 0, 0.25, INF, NOT_A_NUMBER);
    bench_begin();
    expect_numbers(emit_square_root(LOWERING, bench_vector(type, special)), type,
                   NUMBERS(NOT_A_NUMBER, NOT_A_NUMBER, 0, 0.5, INF, NOT_A_NUMBER));
    bench_begin();
    expect_numbers(
        emit_leaky_relu(LOWERING, bench_vector(type, special), emit_scalar(LOWERING, type, -2)),
        type, NUMBERS(INF, 8, 0, 0.25, INF, NOT_A_NUMBER));
    bench_begin();
    expect_numbers(emit_clamp(LOWERING, bench_vector(type, special), 0.1, INF), type,
                   NUMBERS(float_round(type, 0.1), float_round(type, 0.1), float_round(type, 0.1),
                           0.25, INF, NOT_A_NUMBER));
    bench_begin();
    expect_numbers(emit_with_scalar(LOWERING, OP_MINIMUM, bench_vector(type, special), 0), type,
                   NUMBERS(-INF, -4, 0, 0, 0, NOT_A_NUMBER));
    bench_begin();
    expect_numbers(emit_unary(LOWERING, OP_NEGATE, bench_vector(type, special)), type,
                   NUMBERS(INF, 4, 0, -0.25, -INF, NOT_A_NUMBER));
    bench_begin();
    expect_numbers(emit_cast(LOWERING, bench_vector(type, special), DTYPE_BOOL), DTYPE_BOOL,
                   NUMBERS(1, 1, 0, 1, 1, 1));
    bench_begin();
    Value *dividend = bench_vector(type, NUMBERS(0x1p-18, 1, 0, 3));
    expect_numbers(
        emit_divide(LOWERING, dividend, bench_vector(type, NUMBERS(0x1p-20, 0, 0, -INF))), type,
        NUMBERS(4, INF, NOT_A_NUMBER, 0));
}
END_TEST

START_TEST(integers_clamp_and_widen)
{
    bench_begin();
    expect_numbers(emit_clamp(LOWERING, bench_vector(DTYPE_INT32, NUMBERS(-9, 2, 1e9)), -3, 7),
                   DTYPE_INT32, NUMBERS(-3, 2, 7));
    bench_begin();
    expect_numbers(emit_clamp(LOWERING, bench_vector(DTYPE_INT32, NUMBERS(-9, 2, 1e9)), 0, INF),
                   DTYPE_INT32, NUMBERS(0, 2, 1e9));
    ck_assert_int_eq(bench.op_counts[OP_MINIMUM], 0);
    bench_begin();
    expect_numbers(emit_clamp(LOWERING, bench_vector(DTYPE_INT8, NUMBERS(-128, 2, 127)), -1000, 5),
                   DTYPE_INT8, NUMBERS(-128, 2, 5));
    bench_begin();
    expect_numbers(emit_unary(LOWERING, OP_ABS, bench_vector(DTYPE_INT8, NUMBERS(-127, 3))),
                   DTYPE_INT8, NUMBERS(127, 3));
    bench_begin();
    expect_numbers(emit_with_scalar(LOWERING, OP_EQUAL, bench_vector(DTYPE_BOOL, NUMBERS(0, 1)), 0),
                   DTYPE_BOOL, NUMBERS(1, 0));
}
END_TEST

START_TEST(means_cover_the_chosen_axes)
{
    const DType type = FLOAT_DTYPES[_i];
    for (uint32_t axes = 0; axes < 16; axes++) {
        bench_begin();
        const Tensor source = bench_whole_numbers(type, SHAPE(3, 1, 5, 4));
        Shape reduced = source.shape;
        for (int axis = 0; axis < 4; axis++)
            reduced.dims[axis] = axes >> axis & 1 ? 1 : reduced.dims[axis];
        Tensor offsets = bench_zeros(DTYPE_INT32, reduced);
        for (Dim i = 0; i < tensor_count(&offsets); i++)
            tensor_set_int(&offsets, i, i);
        double sums[60] = {0};
        for (Dim i = 0; i < (int)COUNT_OF(sums); i++)
            sums[(Dim)broadcast_element(&offsets, &source.shape, i)] += tensor_real(&source, i);

        const Tensor actual = bench_run(emit_mean(LOWERING, bench_input(source), axes));
        expect_form(&actual, type, reduced);
        for (Dim i = 0; i < tensor_count(&actual); i++) {
            const double mean = sums[i] * (double)tensor_count(&actual) / 60;
            expect_near(&actual, i, mean, one_rounding(type, mean));
        }
    }
}
END_TEST

START_TEST(a_mean_counts_further_than_fp16)
{
    bench_begin();
    expect_numbers(emit_mean(LOWERING, bench_input(bench_reals(DTYPE_FP16, SHAPE(96000), 3, 3)), 1),
                   DTYPE_FP16, NUMBERS(3));
}
END_TEST

START_TEST(softmax_takes_large_logits)
{
    const DType type = FLOAT_DTYPES[_i];
    bench_begin();
    const Tensor source = bench_reals(type, SHAPE(7, 3), 196, 200);
    const Tensor actual = bench_run(emit_softmax(LOWERING, bench_input(source), 0));
    expect_form(&actual, type, source.shape);
    for (Dim i = 0; i < 21; i++) {
        double sum = 0;
        for (Dim row = 0; row < 7; row++)
            sum += exp(tensor_real(&source, row * 3 + i % 3));
        const double expected = exp(tensor_real(&source, i)) / sum;
        expect_near(&actual, i, expected, one_rounding(type, expected));
    }
}
END_TEST

START_TEST(normalization_follows_its_formula)
{
    const DType type = FLOAT_DTYPES[_i];
    for (int variant = 0; variant < 16; variant++) {
        const bool is_fixed = variant & 1, has_scale = variant & 2, has_offset = variant & 4;
        bench_begin();
        const Tensor source = bench_reals(type, SHAPE(4, 5), -3, 3);
        const Tensor mean = bench_reals(type, SHAPE(5), -1, 1),
                     variance = bench_reals(type, SHAPE(5), 0.5, 2);
        const Tensor scale = bench_reals(type, SHAPE(5), -2, 2),
                     offset = bench_reals(type, SHAPE(5), -1, 1);
        Normalization normalization = {.scale = has_scale ? bench_constant(scale) : NULL,
                                       .offset = has_offset ? bench_constant(offset) : NULL,
                                       .epsilon = 0.01,
                                       .folds_mean = variant & 8};
        normalization.mean = is_fixed ? bench_constant(mean) : bench_input(mean);
        normalization.variance = is_fixed ? bench_constant(variance) : bench_input(variance);
        const Tensor actual =
            bench_run(emit_normalization(LOWERING, bench_input(source), &normalization));
        expect_form(&actual, type, source.shape);
        for (Dim i = 0; i < 20; i++) {
            double expected = (tensor_real(&source, i) - tensor_real(&mean, i % 5)) /
                              sqrt(tensor_real(&variance, i % 5) + 0.01);
            expected *= has_scale ? tensor_real(&scale, i % 5) : 1;
            expected += has_offset ? tensor_real(&offset, i % 5) : 0;
            expect_near(&actual, i, expected, float_ulp(type, expected) / 2 + 2e-6);
        }
        const int *counts = bench.op_counts;
        if (is_fixed)
            ck_assert_int_eq(counts[OP_MUL] + counts[OP_ADD] + counts[OP_SUB] + counts[OP_RSQRT],
                             normalization.folds_mean ? 2 : 2 + has_offset);
    }
}
END_TEST

START_TEST(arithmetic_refuses_bad_operands)
{
    bench_begin();
    emit_binary(LOWERING, OP_ADD, bench_constant(bench_zeros(DTYPE_FP32, SHAPE(2, 3))),
                bench_input(bench_zeros(DTYPE_FP32, SHAPE(2))));
    expect_failure(STATUS_BAD_INPUT, "shapes [2, 3] and [2] do not broadcast");
    bench_begin();
    emit_binary(LOWERING, OP_ADD, emit_scalar(LOWERING, DTYPE_INT8, 1),
                bench_vector(DTYPE_INT16, NUMBERS(1)));
    expect_failure(STATUS_BAD_INPUT, "must have one type");
    bench_begin();
    emit_with_scalar(LOWERING, OP_ADD, bench_vector(DTYPE_INT32, NUMBERS(1)), 0.5);
    expect_failure(STATUS_BAD_INPUT, "INT32 cannot hold 0.5");
    bench_begin();
    emit_clamp(LOWERING, bench_vector(DTYPE_FP32, NUMBERS(1)), 2, 1);
    expect_failure(STATUS_BAD_INPUT, "from 2 to 1 is empty");
    bench_begin();
    emit_mean(LOWERING, bench_vector(DTYPE_FP32, NUMBERS(1, 2)), 4);
    expect_failure(STATUS_BAD_INPUT, "has no axis 2");
    bench_begin();
    emit_softmax(LOWERING, bench_vector(DTYPE_INT32, NUMBERS(1, 2)), 0);
    expect_failure(STATUS_UNSUPPORTED, "must be a float");
    bench_begin();
    emit_cast(LOWERING, bench_vector(DTYPE_INT32, NUMBERS(1)), DTYPE_INT48);
    expect_failure(STATUS_UNSUPPORTED, "cannot cast INT32 to INT48");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, bench_set_up, bench_tear_down);
    tcase_add_loop_test(tests, casts_between_every_pair_of_types, 0, COUNT_OF(CAST_DTYPES));
    tcase_add_test(tests, binary_operators_broadcast_as_numpy_does);
    tcase_add_loop_test(tests, special_values_come_through, 0, COUNT_OF(FLOAT_DTYPES));
    tcase_add_test(tests, integers_clamp_and_widen);
    tcase_add_loop_test(tests, means_cover_the_chosen_axes, 0, COUNT_OF(FLOAT_DTYPES));
    tcase_add_test(tests, a_mean_counts_further_than_fp16);
    tcase_add_loop_test(tests, softmax_takes_large_logits, 0, COUNT_OF(FLOAT_DTYPES));
    tcase_add_loop_test(tests, normalization_follows_its_formula, 0, COUNT_OF(FLOAT_DTYPES));
    tcase_add_test(tests, arithmetic_refuses_bad_operands);
}
