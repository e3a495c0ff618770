/* The shortcuts of elementwise chains give the reference's bits, on every available tier. */
#include <math.h>

#include "tests/support/random_graph.h"
#include "tests/support/testing.h"
#include "tests/support/witness.h"
#include "tosa/validate.h"

enum { RAMP_GRAPHS = 1500, TABLE_ROWS = 8 };

static Error error;

static RandomGraph start_graph(uint64_t seed, DataStyle style)
{
    return (RandomGraph){.random = random_stream(seed, "chains"),
                         .builder = {graph_main(graph_create(TOSA_1_0, &error)), &error},
                         .style = style};
}

/* Its data is zero. */
static Value *add_input(RandomGraph *graph, DType type, const Shape *shape, Tensor *data)
{
    *data = (Tensor){type, *shape};
    data->data = arena_allocate(&graph->builder.block->graph->arena, shape_size(shape),
                                dtype_size(type), &error);
    return build_input(&graph->builder, "x", type, shape);
}

static Value *scalar(RandomGraph *graph, DType type, int rank, double value)
{
    const Shape shape = {.rank = rank, .dims = {1, 1}};
    Value *constant = build_constant(&graph->builder, "c", type, &shape);
    tensor_set_real(&constant->tensor, 0, value);
    return constant;
}

static Value *unary(RandomGraph *graph, Op op, Value *x, DType type)
{
    return build_op(&graph->builder, op, OPERANDS(x), type, NULL);
}

static Value *binary(RandomGraph *graph, Op op, Value *a, Value *b)
{
    if (op != OP_MUL)
        return build_op(&graph->builder, op, OPERANDS(a, b), a->tensor.type, NULL);
    Value *shift = scalar(graph, DTYPE_INT8, 1, 0);
    return build_op(&graph->builder, op, OPERANDS(a, b, shift), a->tensor.type, NULL);
}

static Graph *finish_graph(RandomGraph *graph, Value *output)
{
    build_output(&graph->builder, output);
    Graph *built = graph->builder.block->graph;
    ASSERT_OK(!graph->builder.failed && graph_validate(built, LEVEL_NONE, &error), &error);
    return built;
}

static DType pick_integer_type(RandomGraph *graph)
{
    return (DType[]){DTYPE_INT8, DTYPE_INT16, DTYPE_INT32}[pick(graph, 0, 2)];
}

static Value *zero_point(RandomGraph *graph, DType type)
{
    return scalar(graph, type, 1, type == DTYPE_INT8 ? (double)pick(graph, -128, 127) : 0);
}

/* By a whole number, a power of two, or something just beside those. */
static Value *random_rescale(RandomGraph *graph, Value *x)
{
    const DType type = pick_integer_type(graph);
    const Dim shift = pick(graph, 26, 36), zeros = pick(graph, 0, 1) ? shift : pick(graph, 24, 30);
    const Dim odd = pick(graph, 0, 3) ? 1 : 3;
    const Dim multiplier = (odd << (zeros < 29 ? zeros : 29)) + (pick(graph, 0, 9) == 0);
    const Attributes attributes = {
        .scale32 = true, .rounding_mode = pick(graph, 0, 1) ? ROUND_DOUBLE : ROUND_SINGLE};
    Value *from = zero_point(graph, x->tensor.type), *to = zero_point(graph, type);
    return build_op(&graph->builder, OP_RESCALE,
                    OPERANDS(x, scalar(graph, DTYPE_INT32, 1, (double)multiplier),
                             scalar(graph, DTYPE_INT8, 1, (double)shift), from, to),
                    type, &attributes);
}

static Value *random_step(RandomGraph *graph, Value *x)
{
    const DType type = x->tensor.type, next = pick_integer_type(graph);
    const double number = (double)pick(graph, -128, 127);
    switch (pick(graph, 0, 4)) {
    case 0: return next == type ? x : unary(graph, OP_CAST, x, next);
    case 1: {
        const DType real = pick(graph, 0, 3) ? DTYPE_FP32 : DTYPE_BF16;
        x = binary(graph, OP_MUL, unary(graph, OP_CAST, x, real),
                   scalar(graph, real, 1, number / 32));
        return unary(graph, OP_CAST, x, next);
    }
    case 2: {
        if (type == DTYPE_INT32)
            return binary(graph, OP_ADD, x,
                          scalar(graph, type, 1, ldexp(number, (int)pick(graph, 0, 17))));
        const Attributes bounds = {.min_val = number,
                                   .max_val = (double)pick(graph, (Dim)number, 127),
                                   .nan_mode = NAN_PROPAGATE};
        return build_op(&graph->builder, OP_CLAMP, OPERANDS(x), type, &bounds);
    }
    default: return random_rescale(graph, x);
    }
}

START_TEST(runs_of_integer_steps_keep_each_clip_wrap_and_rounding)
{
    int compared = 0;
    for (int seed = 0; seed < RAMP_GRAPHS; seed++) {
        RandomGraph graph = start_graph(seed, DATA_ORDINARY);
        Tensor input;
        Value *x = add_input(&graph, pick_integer_type(&graph), &SHAPE(275), &input);
        const Dim step = pick(&graph, 0, 1) ? 1 : 301;
        for (Dim i = 0; i < 275; i++)
            tensor_set_int(&input, i, (i - 137) * step);
        for (Dim steps = pick(&graph, 1, 5); steps > 0; steps--)
            x = random_step(&graph, x);
        Graph *built = finish_graph(&graph, x);
        compared += check_against_reference(built, &input, "a run of integer steps");
        graph_destroy(built);
    }
    ck_assert_int_gt(compared, RAMP_GRAPHS * 3 / 4);
}
END_TEST

static size_t first_step_has(const Graph *graph, Op *last)
{
    Program *program = compile_or_abort(graph, (RuntimeOptions){tier_native()});
    const Group group = runtime_step(program, graph_main(graph), 0)->group;
    *last = group.items[group.count - 1]->op;
    runtime_destroy(program);
    return group.count;
}

/* tanh(x) * x * factor. A factor that differs by row must stay out of the table. */
START_TEST(a_function_of_one_short_tensor_becomes_a_table)
{
    const DType type = _i % 2 ? DTYPE_FP8E4M3 : DTYPE_FP16;
    const bool by_row = _i / 2;
    RandomGraph graph = start_graph(_i, DATA_ORDINARY);
    Tensor input;
    Value *x = add_input(&graph, type, &SHAPE(TABLE_ROWS, 1 << DTYPES[type].bits), &input);
    for (Dim i = 0, count = tensor_count(&input); i < count; i++)
        tensor_set_int(&input, i, i * 3);
    Value *factor =
        build_constant(&graph.builder, "c", DTYPE_FP32, &SHAPE(by_row ? TABLE_ROWS : 1, 1));
    random_fill(&graph, &factor->tensor);
    x = unary(&graph, OP_CAST, x, DTYPE_FP32);
    x = binary(&graph, OP_MUL, unary(&graph, OP_TANH, x, DTYPE_FP32), x);
    Graph *built = finish_graph(&graph, binary(&graph, OP_MUL, x, factor));
    Op last;
    ck_assert_uint_eq(first_step_has(built, &last), 1 + by_row);
    ck_assert_int_eq(last, by_row ? OP_MUL : OP_GATHER);
    ck_assert(check_against_reference(built, &input, "a table"));
    graph_destroy(built);
}
END_TEST

/* The table comes from an elementwise operator too, but is needed whole. */
START_TEST(a_lookup_joins_its_indices_and_stays_inside_its_table)
{
    RandomGraph graph = start_graph(0, DATA_ORDINARY);
    Tensor inputs[2];
    Value *indices = add_input(&graph, DTYPE_INT32, &SHAPE(1, 1500), &inputs[0]);
    Value *table = add_input(&graph, DTYPE_INT8, &SHAPE(1, 1500, 1), &inputs[1]);
    random_fill(&graph, &inputs[1]);
    for (Dim i = 0; i < 1500; i++)
        tensor_set_int(&inputs[0], i, i - 1499);
    table = unary(&graph, OP_BITWISE_NOT, table, DTYPE_INT8);
    indices = unary(&graph, OP_ABS, indices, DTYPE_INT32);
    Graph *built = finish_graph(
        &graph, build_op(&graph.builder, OP_GATHER, OPERANDS(table, indices), DTYPE_INT8, NULL));
    Op last;
    ck_assert(first_step_has(built, &last) == 1 && last == OP_BITWISE_NOT);
    ck_assert(check_against_reference(built, inputs, "a lookup"));
    tensor_set_int(&inputs[0], 0, 1500);
    tensor_set_int(&inputs[0], 1, INT32_MIN);
    check_every_tier(built, inputs, NULL, "a lookup beyond its table");
    graph_destroy(built);
}
END_TEST

/* The square of an odd number from 4097 on lies midway between two floats. */
START_TEST(an_estimate_does_not_round_a_tie)
{
    RandomGraph graph = start_graph(0, DATA_ORDINARY);
    Tensor input;
    Value *x = add_input(&graph, DTYPE_FP32, &SHAPE(200), &input);
    for (Dim i = 0; i < 200; i++)
        tensor_set_real(&input, i, ldexp((double)(4097 + 2 * i), (int)i % 100 - 60));
    Graph *built =
        finish_graph(&graph, binary(&graph, OP_POW, x, scalar(&graph, DTYPE_FP32, 1, 2)));
    ck_assert(check_against_reference(built, &input, "squares"));
    graph_destroy(built);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, runs_of_integer_steps_keep_each_clip_wrap_and_rounding);
    tcase_add_loop_test(tests, a_function_of_one_short_tensor_becomes_a_table, 0, 4);
    tcase_add_test(tests, a_lookup_joins_its_indices_and_stays_inside_its_table);
    tcase_add_test(tests, an_estimate_does_not_round_a_tie);
}
