/* No pass changes a bit, and each does what it is for. */
#include <stdio.h>
#include <stdlib.h>

#include "conformance/suite.h"
#include "ref/ref.h"
#include "tests/support/notation.h"
#include "tests/support/testing.h"
#include "tests/support/witness.h"
#include "tosa/builder.h"
#include "tosa/validate.h"

enum { SAMPLE = 400 };

static Error error;

/* Returns the outputs of each invocation. */
static Tensor **reference_outputs(Case *test)
{
    Tensor **outputs =
        arena_allocate(&test->arena, test->invocations.count, sizeof(Tensor *), &error);
    Reference *reference = ref_create(test->graph, &(RefOptions){0}, &error);
    ASSERT_OK(outputs && reference, &error);
    for (size_t i = 0; i < test->invocations.count; i++) {
        outputs[i] = tensors_like(&test->arena, &graph_main(test->graph)->outputs);
        ASSERT_OK(ref_run(reference, test->invocations.items[i].inputs, outputs[i], &error),
                  &error);
    }
    ref_destroy(reference);
    return outputs;
}

static PlanSummary check_case(Case *test, Tensor *const *expected, RuntimeOptions options,
                              size_t index)
{
    const ValueList *values = &graph_main(test->graph)->outputs;
    char what[100];
    snprintf(what, sizeof what, "graph %zu on %s, %d threads, without passes %#x", index,
             tier_name(options.tier), threads_count(options.threads), options.disabled);
    Program *program = compile_or_abort(test->graph, options);
    for (size_t i = 0; i < test->invocations.count; i++) {
        Tensor *outputs = tensors_like(&test->arena, values);
        ASSERT_OK(runtime_run(program, test->invocations.items[i].inputs, outputs, &error), &error);
        for (size_t k = 0; k < values->count; k++)
            assert_same_tensor(&outputs[k], &expected[i][k], what);
    }
    const PlanSummary summary = runtime_summary(program);
    runtime_destroy(program);
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        if (summary.fired[pass] && options.disabled >> pass & 1)
            ck_abort_msg("%s: %s fired", what, pass_name(pass));
    return summary;
}

/* With no pass, each alone, and all. Returns what all of them did. */
static PlanSummary check_each_choice(Case *test, Threads *two_threads, size_t index)
{
    Tier tier = (Tier)(index % TIER_COUNT);
    if (tier_obstacle(tier))
        tier = tier_native();
    Tensor **expected = reference_outputs(test);
    PlanSummary summary;
    for (int choice = -1; choice <= PASS_COUNT; choice++) {
        const Passes on = choice < 0 ? 0 : choice < PASS_COUNT ? 1U << choice : ALL_PASSES;
        check_case(test, expected, (RuntimeOptions){tier, two_threads, ALL_PASSES & ~on}, index);
        summary = check_case(test, expected, (RuntimeOptions){tier, NULL, ALL_PASSES & ~on}, index);
    }
    return summary;
}

START_TEST(random_graphs_give_the_references_bits_with_any_passes)
{
    const char *seed = getenv("TOSACHECK_TEST_SEED");
    const SuiteOptions options = {.has_seed = seed, .seed = seed ? strtoull(seed, NULL, 10) : 0};
    Arena arena = {0};
    CaseStream stream;
    Threads *two_threads = threads_create(2, &error);
    ASSERT_OK(two_threads && suite_open(&arena, "graphs", &options, &stream, &error), &error);
    size_t graphs_changed[PASS_COUNT] = {0};
    for (size_t index = 0; index < SAMPLE; index++) {
        Case test;
        ASSERT_OK(stream.load(stream.source, index, &test, &error), &error);
        const PlanSummary summary = check_each_choice(&test, two_threads, index);
        for (Pass pass = 0; pass < PASS_COUNT; pass++)
            graphs_changed[pass] += summary.fired[pass] > 0;
        case_release(&test);
    }
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        ck_assert_msg(100 * graphs_changed[pass] >= SAMPLE, "%s fired in only %zu of %d graphs",
                      pass_name(pass), graphs_changed[pass], SAMPLE);
    threads_destroy(two_threads);
    arena_release(&arena);
}
END_TEST

static Builder start_graph(void)
{
    return (Builder){graph_main(graph_create(TOSA_1_0, &error)), &error};
}

static Program *compile_built(Builder *builder, Passes disabled)
{
    Graph *graph = builder->block->graph;
    ASSERT_OK(!builder->failed && graph_validate(graph, LEVEL_NONE, &error), &error);
    return compile_or_abort(graph, (RuntimeOptions){tier_native(), .disabled = disabled});
}

static Value *transposed(Builder *builder, Value *input, Int32List perms)
{
    return build_op(builder, OP_TRANSPOSE, OPERANDS(input), DTYPE_FP32,
                    &(Attributes){.perms = perms});
}

START_TEST(a_layer_and_what_surrounds_it_become_one_step)
{
    Builder builder = start_graph();
    Value *x = build_input(&builder, "x", DTYPE_FP32, &SHAPE(2, 3, 4));
    x = transposed(&builder, transposed(&builder, x, INT32_LIST(1, 2, 0)), INT32_LIST(2, 0, 1));
    Value *weights = transposed(
        &builder, build_constant(&builder, "w", DTYPE_FP32, &SHAPE(2, 5, 4)), INT32_LIST(0, 2, 1));
    Value *zero = build_scalar(&builder, "zero", DTYPE_FP32, 0);
    x = build_op(&builder, OP_MATMUL, OPERANDS(x, weights, zero, zero), DTYPE_FP32, NULL);
    Value *flat = build_vector(&builder, "flat", DTYPE_SHAPE, (int64_t[]){30}, 1);
    x = build_op(&builder, OP_RESHAPE, OPERANDS(x, flat), DTYPE_FP32, NULL);
    x = build_op(&builder, OP_ADD, OPERANDS(x, x), DTYPE_FP32, NULL);
    build_output(&builder, build_op(&builder, OP_CAST, OPERANDS(x), DTYPE_FP16, NULL));

    Program *program = compile_built(&builder, 0);
    const Group group = runtime_step(program, builder.block, 0)->group;
    ck_assert(group.count == 3 && group.items[0]->op == OP_MATMUL && group.items[2]->op == OP_CAST);
    ck_assert_ptr_null(runtime_step(program, builder.block, 1));
    runtime_destroy(program);
    program = compile_built(&builder, ALL_PASSES);
    ck_assert(runtime_step(program, builder.block, 6) && !runtime_step(program, builder.block, 7));
    runtime_destroy(program);
    graph_destroy(builder.block->graph);
}
END_TEST

/* The zero point is constant only after folding, and nothing uses the result. */
START_TEST(no_pass_hides_an_illegal_parameter)
{
    Builder builder = start_graph();
    Value *one = build_scalar(&builder, "one", DTYPE_INT32, 1);
    Value *two = build_op(&builder, OP_ADD, OPERANDS(one, one), DTYPE_INT32, NULL);
    build_op(&builder, OP_NEGATE, OPERANDS(one, two, two), DTYPE_INT32, NULL);
    for (Passes disabled = 0; disabled <= ALL_PASSES; disabled++) {
        Program *program = compile_built(&builder, disabled);
        ASSERT_FAILS(runtime_run(program, NULL, NULL, &error), &error, STATUS_ILLEGAL, "NEGATE");
        runtime_destroy(program);
    }
    graph_destroy(builder.block->graph);
}
END_TEST

START_TEST(passes_are_switched_by_name)
{
    Passes passes;
    ASSERT_OK(passes_named("views, dead-code,", &passes, &error), &error);
    ck_assert_uint_eq(passes, 1U << PASS_VIEWS | 1U << PASS_DEAD_CODE);
    ASSERT_OK(passes_named("all", &passes, &error) && passes == ALL_PASSES, &error);
    ASSERT_OK(passes_named("", &passes, &error) && passes == 0, &error);
    ASSERT_FAILS(passes_named("fusion,view", &passes, &error), &error, STATUS_BAD_INPUT,
                 "'view' is not a pass");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, random_graphs_give_the_references_bits_with_any_passes);
    tcase_add_test(tests, a_layer_and_what_surrounds_it_become_one_step);
    tcase_add_test(tests, no_pass_hides_an_illegal_parameter);
    tcase_add_test(tests, passes_are_switched_by_name);
}
