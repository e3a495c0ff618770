/* Each available tier against the reference, bit for bit, on seeded random graphs. */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/buffers.h"
#include "tests/support/random_graph.h"
#include "tests/support/testing.h"
#include "tests/support/witness.h"
#include "tosa/validate.h"

enum { CASES_PER_SIGNATURE = 40, CHAIN_CASES = 150 };

static const Op OPS[] = {
    OP_CLAMP,  OP_RESCALE, OP_CONV2D,         OP_DEPTHWISE_CONV2D, OP_TRANSPOSE_CONV2D,
    OP_CONV3D, OP_MATMUL,  OP_FULLY_CONNECTED};
enum { OPS_OF_RANK_4 = 5 }; /* the first of OPS, which can follow one another */

static Error error;
static char case_name[80];

static Graph *graph_of(const RandomGraph *graph)
{
    return graph->builder.block->graph;
}

/* Set TOSACHECK_TEST_SEED to try other cases. */
static RandomGraph start_case(const char *family, int number, Version since, Version until)
{
    const char *seed = getenv("TOSACHECK_TEST_SEED");
    snprintf(case_name, sizeof case_name, "%s case %d", family, number);
    RandomGraph graph = {random_stream(seed ? strtoull(seed, NULL, 10) : 1, case_name)};
    Graph *created = graph_create((Version)pick(&graph, since, until), &error);
    ASSERT_OK(created, &error);
    graph.builder = (Builder){graph_main(created), &error};
    graph.style = (DataStyle)(number % DATA_STYLE_COUNT);
    return graph;
}

/* Returns whether the outputs were compared. */
static bool finish_case(RandomGraph *graph)
{
    ASSERT_OK(!graph->builder.failed && graph_validate(graph_of(graph), LEVEL_NONE, &error),
              &error);
    const bool is_valid = check_against_reference(graph_of(graph), graph->inputs.items, case_name);
    graph_destroy(graph_of(graph));
    return is_valid;
}

START_TEST(every_signature_gives_the_references_bits)
{
    const Op op = OPS[_i];
    int row = 0;
    for (const Signature *types = OPERATORS[op].signatures; types->needs; types++, row++) {
        const Version until = op_exists_in(op, types->until) ? types->until : TOSA_0_80;
        if (types->since > until)
            continue;
        char family[48];
        snprintf(family, sizeof family, "%s signature %d", op_name(op), row);
        int compared = 0;
        for (int number = 0; number < CASES_PER_SIGNATURE; number++) {
            RandomGraph graph = start_case(family, number, types->since, until);
            build_output(&graph.builder, random_operator(&graph, op, types, NULL));
            compared += finish_case(&graph);
        }
        ck_assert_msg(compared >= CASES_PER_SIGNATURE * 9 / 10, "%s: only %d cases were valid",
                      family, compared);
    }
    ck_assert_int_ge(row, 5);
}
END_TEST

/* NULL if the operator does not take `type` in this version. */
static const Signature *signature_taking(RandomGraph *graph, Op op, DType type)
{
    const Signature *chosen = NULL;
    Dim seen = 0;
    for (const Signature *types = OPERATORS[op].signatures; types->needs; types++)
        if (types->in == type && signature_exists_in(types, graph_of(graph)->version) &&
            pick(graph, 0, seen++) == 0)
            chosen = types;
    return chosen;
}

/* Values are used long after they are made, so a buffer that is reused too soon shows. */
START_TEST(graphs_of_many_operators_give_the_references_bits)
{
    static const DType TYPES[] = {DTYPE_INT8, DTYPE_INT16, DTYPE_FP16, DTYPE_BF16, DTYPE_FP32};
    int compared = 0;
    for (int number = 0; number < CHAIN_CASES; number++) {
        RandomGraph graph = start_case("chain", number, TOSA_0_60, TOSA_1_0);
        Value *values[12] = {random_operand(&graph, TYPES[pick(&graph, 0, 4)], &SHAPE(1, 4, 5, 3))};
        Dim count = 1;
        while (count < (Dim)COUNT_OF(values)) {
            Value *input = values[pick(&graph, 0, count - 1)];
            const bool is_small = tensor_count(&input->tensor) < 1000;
            const Op op = OPS[pick(&graph, 0, is_small ? OPS_OF_RANK_4 - 1 : 1)];
            const Signature *types = signature_taking(&graph, op, input->tensor.type);
            if (types)
                values[count++] = random_operator(&graph, op, types, input);
        }
        /* So an output may be a constant, an input, an operand, or listed twice. */
        for (int i = 0; i < 4; i++)
            build_output(&graph.builder, values[pick(&graph, 0, count - 1)]);
        build_output(&graph.builder, values[count - 1]);
        compared += finish_case(&graph);
    }
    ck_assert_int_ge(compared, CHAIN_CASES * 9 / 10);
}
END_TEST

/* Large enough that threads share the staging, the packing and the elementwise work. */
START_TEST(large_tensors_give_the_references_bits)
{
    static const DType TYPES[] = {DTYPE_INT8, DTYPE_INT16, DTYPE_BF16};
    static const Op LARGE_OPS[] = {OP_CLAMP, OP_RESCALE, OP_DEPTHWISE_CONV2D, OP_CONV2D};
    int compared = 0;
    for (int number = 0; number < 12; number++) {
        RandomGraph graph = start_case("large", number, TOSA_1_0, TOSA_1_0);
        const Op op = LARGE_OPS[number % 4];
        const Signature *types = signature_taking(&graph, op, TYPES[number % 3]);
        Value *input = random_operand(&graph, TYPES[number % 3], &SHAPE(1, 8, 9, 1031));
        build_output(&graph.builder, types ? random_operator(&graph, op, types, input) : input);
        compared += finish_case(&graph);
    }
    ck_assert_int_ge(compared, 10);
}
END_TEST

static Value *add_input(RandomGraph *graph, DType type, const Shape *shape, void *data)
{
    const Tensor tensor = {type, *shape, data};
    ASSERT_OK(LIST_PUSH(&graph_of(graph)->arena, &graph->inputs, tensor, &error), &error);
    return build_input(&graph->builder, "input", type, shape);
}

static void add_rescale(RandomGraph *graph, int32_t *value_and_scale, int8_t *shift,
                        int32_t *zero_point)
{
    const Attributes attributes = {.scale32 = true, .rounding_mode = ROUND_DOUBLE};
    Value *value = add_input(graph, DTYPE_INT32, &SHAPE(1), value_and_scale);
    Value *shifts = add_input(graph, DTYPE_INT8, &SHAPE(1), shift);
    Value *zero = add_input(graph, DTYPE_INT32, &SHAPE(1), zero_point);
    build_output(&graph->builder,
                 build_op(&graph->builder, OP_RESCALE, OPERANDS(value, value, shifts, zero, zero),
                          DTYPE_INT32, &attributes));
}

static void check_dot_product(DType in, DType out, void *a, void *b, Dim count)
{
    RandomGraph graph = start_case("edge", 0, TOSA_1_0, TOSA_1_0);
    Value *left = add_input(&graph, in, &SHAPE(1, 1, count), a);
    Value *right = add_input(&graph, in, &SHAPE(1, count, 1), b);
    Value *zero = build_scalar(&graph.builder, "zero", in, 0);
    build_output(&graph.builder,
                 build_op(&graph.builder, OP_MATMUL, OPERANDS(left, right, zero, zero), out, NULL));
    ck_assert(finish_case(&graph));
}

/* -1.5 * 2^127 + 2^128 is infinite, but 2^126 if fused. Either operand may be the large one. */
START_TEST(a_bf16_product_that_overflows_is_not_fused)
{
    uint16_t large[] = {0x7180, 0x7180};    /* 2^100 */
    uint16_t moderate[] = {0xCD40, 0x4D80}; /* -1.5 * 2^27, 2^28 */
    check_dot_product(DTYPE_BF16, DTYPE_FP32, large, moderate, 2);
    check_dot_product(DTYPE_BF16, DTYPE_FP32, moderate, large, 2);

    enum { LONG = 140000 }; /* so that the threads share the search for such a value */
    static uint16_t late_large[LONG], late_moderate[LONG];
    memcpy(late_large + LONG - 2, large, sizeof large);
    memcpy(late_moderate + LONG - 2, moderate, sizeof moderate);
    check_dot_product(DTYPE_BF16, DTYPE_FP32, late_large, late_moderate, LONG);
}
END_TEST

START_TEST(the_largest_int16_products_are_carried_in_time)
{
    int16_t least[600], greatest[COUNT_OF(least)];
    for (size_t i = 0; i < COUNT_OF(least); i++) {
        least[i] = INT16_MIN;
        greatest[i] = INT16_MAX;
    }
    check_dot_product(DTYPE_INT16, DTYPE_INT48, least, greatest, COUNT_OF(least));
    check_dot_product(DTYPE_INT16, DTYPE_INT48, least, least, COUNT_OF(least));
}
END_TEST

/* Two channels whose shifts lie on one side of 32 or across it, on values up to the largest legal.
 */
START_TEST(each_shift_of_rescale_gives_the_references_bits)
{
    enum { COUNT = 2 * 99 };
    for (int shift = 2; shift < 62; shift++) {
        RandomGraph graph = start_case("shift", shift, TOSA_1_0, TOSA_1_0);
        const int64_t bound = INT64_C(1) << (shift < 32 ? shift - 1 : 31);
        int32_t values[COUNT];
        for (int i = 0; i < COUNT; i++)
            values[i] = (int32_t)(i < 2   ? -bound
                                  : i < 4 ? bound - 1
                                          : pick(&graph, -bound, bound - 1));
        Builder *builder = &graph.builder;
        Value *input = add_input(&graph, DTYPE_INT32, &SHAPE(COUNT / 2, 2), values);
        Value *multipliers =
            build_vector(builder, "m", DTYPE_INT32, (Dim[]){INT32_MAX, 3 << 29}, 2);
        Value *shifts = build_vector(builder, "s", DTYPE_INT8, (Dim[]){shift, shift + 1}, 2);
        Value *zero = build_scalar(builder, "zero", DTYPE_INT32, 0);
        const Attributes attributes = {.scale32 = true,
                                       .per_channel = true,
                                       .rounding_mode = _i ? ROUND_DOUBLE : ROUND_SINGLE};
        build_output(builder,
                     build_op(builder, OP_RESCALE, OPERANDS(input, multipliers, shifts, zero, zero),
                              DTYPE_INT32, &attributes));
        ck_assert(finish_case(&graph));
    }
}
END_TEST

START_TEST(data_that_breaks_a_require_is_harmless)
{
    static const int8_t SHIFTS[] = {INT8_MIN, -1, 0, 1, 2, 63, 64, INT8_MAX};
    for (size_t i = 0; i < 2 * COUNT_OF(SHIFTS); i++) {
        RandomGraph graph = start_case("unpredictable", (int)i, TOSA_1_0, TOSA_1_0);
        int32_t value = i % 2 ? INT32_MIN : INT32_MAX, zero = 0;
        int8_t shift = SHIFTS[i / 2];
        add_rescale(&graph, &value, &shift, &zero);
        ck_assert(!finish_case(&graph));
    }
}
END_TEST

START_TEST(parameters_are_checked_at_each_run)
{
    RandomGraph graph = start_case("parameters", 0, TOSA_1_0, TOSA_1_0);
    int32_t value = 100, zero_point = 0, result;
    int8_t shift = 8;
    add_rescale(&graph, &value, &shift, &zero_point);
    ASSERT_OK(graph_validate(graph_of(&graph), LEVEL_NONE, &error), &error);
    Program *program = runtime_compile(graph_of(&graph), &(RuntimeOptions){tier_native()}, &error);
    Tensor output = {DTYPE_INT32, SHAPE(1), &result};
    ASSERT_OK(program && runtime_run(program, graph.inputs.items, &output, &error), &error);
    ck_assert_int_eq(result, 39); /* 100 * 100 / 256 = 39.06 */
    shift = 9;
    ASSERT_OK(runtime_run(program, graph.inputs.items, &output, &error), &error);
    ck_assert_int_eq(result, 20); /* 19.53 */
    zero_point = 1;
    ASSERT_FAILS(runtime_run(program, graph.inputs.items, &output, &error), &error, STATUS_ILLEGAL,
                 "RESCALE");
    runtime_destroy(program);
    graph_destroy(graph_of(&graph));
}
END_TEST

START_TEST(a_missing_tier_is_unavailable)
{
    RandomGraph graph = start_case("unavailable", 0, TOSA_1_0, TOSA_1_0);
    setenv("TOSACHECK_DISABLE_ISA", "avx512", true);
    ck_assert(tier_obstacle(TIER_AVX512) && tier_native() != TIER_AVX512);
    setenv("TOSACHECK_DISABLE_ISA", "other,avx2,neon", true);
    ck_assert(tier_obstacle(TIER_AVX2) && tier_obstacle(TIER_AVX512) && tier_obstacle(TIER_NEON));
    ck_assert(!tier_obstacle(TIER_PORTABLE) && tier_native() == TIER_PORTABLE);
    ASSERT_FAILS(runtime_compile(graph_of(&graph), &(RuntimeOptions){TIER_AVX2}, &error), &error,
                 STATUS_UNSUPPORTED, "avx2 is unavailable");
    unsetenv("TOSACHECK_DISABLE_ISA");
    graph_destroy(graph_of(&graph));
}
END_TEST

START_TEST(buffers_share_memory_only_when_not_in_use_together)
{
    Buffer first = {.bytes = 100, .first_step = 0, .last_step = 1};
    Buffer second = {.bytes = 100, .first_step = 1, .last_step = 2};
    Buffer fits = {.bytes = 128, .first_step = 2, .last_step = 2};
    Buffer *items[] = {&first, &second, &fits};
    Arena arena = {0};
    ASSERT_OK(buffers_plan(&arena, &(BufferList){items, 3}, &(Workspace){0}, &error), &error);
    ck_assert_ptr_eq(second.data, (char *)first.data + 128);
    ck_assert_ptr_eq(fits.data, first.data);
    arena_release(&arena);
}
END_TEST

START_TEST(buffers_in_use_together_never_overlap)
{
    enum { COUNT = 3000 }; /* enough for more gaps than the planner keeps */
    Random random = random_stream(0, "buffers");
    Buffer buffers[COUNT], *items[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        buffers[i] = (Buffer){.bytes = random_between(&random, 0, 6) * 48,
                              .first_step = i / 3,
                              .last_step = i / 3 + random_between(&random, 0, _i ? 9 : COUNT / 3)};
        items[i] = &buffers[i];
    }
    Arena arena = {0};
    ASSERT_OK(buffers_plan(&arena, &(BufferList){items, COUNT}, &(Workspace){0}, &error), &error);
    for (const Buffer *a = buffers; a < buffers + COUNT; a++)
        for (const Buffer *b = a + 1; b < buffers + COUNT && b->first_step <= a->last_step; b++)
            if (a->offset + a->bytes > b->offset && b->offset + b->bytes > a->offset)
                ck_abort_msg("buffers %td and %td overlap", a - buffers, b - buffers);
    arena_release(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_signature_gives_the_references_bits, 0, COUNT_OF(OPS));
    tcase_add_test(tests, graphs_of_many_operators_give_the_references_bits);
    tcase_add_test(tests, large_tensors_give_the_references_bits);
    tcase_add_test(tests, a_bf16_product_that_overflows_is_not_fused);
    tcase_add_test(tests, the_largest_int16_products_are_carried_in_time);
    tcase_add_loop_test(tests, each_shift_of_rescale_gives_the_references_bits, 0, 2);
    tcase_add_test(tests, data_that_breaks_a_require_is_harmless);
    tcase_add_test(tests, parameters_are_checked_at_each_run);
    tcase_add_test(tests, a_missing_tier_is_unavailable);
    tcase_add_test(tests, buffers_share_memory_only_when_not_in_use_together);
    tcase_add_loop_test(tests, buffers_in_use_together_never_overlap, 0, 2);
}
