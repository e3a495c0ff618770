/* Every operator on every available tier: worked examples, tensors large enough to be cut into
 * pieces and shared between threads, and control flow. */
#include <stdlib.h>

#include "tests/support/control_graphs.h"
#include "tests/support/random_graph.h"
#include "tests/support/testing.h"
#include "tests/support/witness.h"
#include "tests/support/worked_examples.h"
#include "tosa/validate.h"

static Error error;

static Program *compile_valid(Graph *graph)
{
    ASSERT_OK(graph_validate(graph, LEVEL_NONE, &error), &error);
    return compile_or_abort(graph, (RuntimeOptions){tier_native()});
}

START_TEST(gives_each_worked_result)
{
    const Example *example = &WORKED_EXAMPLES[_i];
    ExampleGraph built = example_build(example);
    Program *program = compile_valid(built.graph);
    if (example->status == STATUS_ILLEGAL)
        ASSERT_FAILS(runtime_run(program, built.inputs, built.expected, &error), &error,
                     STATUS_ILLEGAL, example->message);
    else
        check_every_tier(built.graph, built.inputs,
                         example->status == STATUS_OK ? built.expected : NULL, example->inputs);
    runtime_destroy(program);
    graph_destroy(built.graph);
}
END_TEST

/* In these, @ stands for the signature's input type and # for its output type. WHOLE has more
 * than 2^16 elements, so that it can hold every value of a short type. */
#define WHOLE "[2,128,257]"
#define UNARY(op)                \
    {                            \
        op, "@" WHOLE, "#" WHOLE \
    }
#define BINARY(op, ...)                          \
    {                                            \
        op, "@" WHOLE "; @[2,1,257]", "#" WHOLE, \
        {                                        \
            __VA_ARGS__                          \
        }                                        \
    }
#define SHIFT(op, ...)                              \
    {                                               \
        op, "@" WHOLE "; =@[2,1,1] 1 7", "#" WHOLE, \
        {                                           \
            __VA_ARGS__                             \
        }                                           \
    }
#define POOL .kernel = INTS(3, 2), .stride = INTS(2, 1), .pad = INTS(1, 1, 0, 1)

/* clang-format off */
static const Example LARGE[] = {
    UNARY(OP_ABS), UNARY(OP_BITWISE_NOT), UNARY(OP_CEIL), UNARY(OP_CLZ), UNARY(OP_COS),
    UNARY(OP_EXP), UNARY(OP_FLOOR), UNARY(OP_LOG), UNARY(OP_LOGICAL_NOT), UNARY(OP_RECIPROCAL),
    UNARY(OP_RSQRT), UNARY(OP_SIN), UNARY(OP_ERF), UNARY(OP_SIGMOID), UNARY(OP_TANH),
    UNARY(OP_CAST),
    {OP_NEGATE, "@" WHOLE "; @[1]; @[1]", "#" WHOLE},
    BINARY(OP_ADD), BINARY(OP_SUB), BINARY(OP_INTDIV), BINARY(OP_BITWISE_XOR),
    BINARY(OP_LOGICAL_OR), BINARY(OP_MAXIMUM), BINARY(OP_MINIMUM, .nan_mode = NAN_IGNORE),
    BINARY(OP_EQUAL), BINARY(OP_GREATER), BINARY(OP_GREATER_EQUAL),
    SHIFT(OP_ARITHMETIC_RIGHT_SHIFT, .round = true), SHIFT(OP_LOGICAL_LEFT_SHIFT),
    SHIFT(OP_LOGICAL_RIGHT_SHIFT),
    {OP_POW, "@" WHOLE "; @[1,128,1]", "#" WHOLE, .version = "0.80"},
    {OP_MUL, "@" WHOLE "; @[1,1,257]; INT8[1]", "#" WHOLE},
    {OP_SUB, "@[9,70,5,3]; @[9,1,5,1]", "#[9,70,5,3]"},
    {OP_SELECT, "BOOL[1,128,1]; @[2,1,257]; @" WHOLE, "#" WHOLE},

    {OP_ARGMAX, "@[3,50,300]", "#[3,300]", {.axis = 1}},
    {OP_ARGMAX, "@[70,600]", "#[70]", {.axis = 1, .nan_mode = NAN_IGNORE}},
    {OP_REDUCE_SUM, "@[5000]", "#[1]"},
    {OP_REDUCE_SUM, "@[9,1500,3]", "#[9,1,3]", {.axis = 1}},
    {OP_REDUCE_PRODUCT, "@[5,9000]", "#[1,9000]"},
    {OP_REDUCE_MAX, "@[33,1100]", "#[33,1]", {.axis = 1}},
    {OP_REDUCE_SUM, "@[37,530]", "#[37,1]", {.axis = 1}},
    {OP_REDUCE_MIN, "@[3,50,257]", "#[3,1,257]", {.axis = 1, .nan_mode = NAN_IGNORE}},
    {OP_REDUCE_MIN, "@[19,130]", "#[19,1]", {.axis = 1}},
    {OP_REDUCE_ANY, "@[19,70]", "#[19,1]", {.axis = 1}},
    {OP_REDUCE_ALL, "@[9000,3]", "#[9000,1]", {.axis = 1}},
    {OP_MAX_POOL2D, "@[2,7,6,300]", "#[2,4,6,300]", {POOL}},
    {OP_AVG_POOL2D, "@[2,7,6,300]; @[1]; @[1]", "#[2,4,6,300]", {POOL}},
    {OP_FFT2D, "@[2,8,32]; @[2,8,32]", "#[2,8,32]; #[2,8,32]", {.inverse = true}},
    {OP_RFFT2D, "@[2,64,4]", "#[2,64,3]; #[2,64,3]"},
    {OP_RESIZE, "@[2,3,4,300]; SHAPE[4] 7 3 3 2; SHAPE[2] -1 0; SHAPE[2] 0 1", "#[2,6,6,300]"},

    {OP_TRANSPOSE, "@[3,70,200]", "#[200,3,70]", {.perms = INTS(2, 0, 1)}},
    {OP_TRANSPOSE, "@[1100,2,3,35]", "#[35,3,2,1100]", {.perms = INTS(3, 2, 1, 0)}},
    {OP_TRANSPOSE, "@[291,301]", "#[301,291]", {.perms = INTS(1, 0)}},
    {OP_REVERSE, "@[2,40000]", "#[2,40000]", {.axis = 1}},
    {OP_SLICE, "@[4,300,90]; SHAPE[3] 1 7 2; SHAPE[3] 3 200 80", "#[3,200,80]"},
    {OP_PAD, "@[200,170]; SHAPE[4] 1 2 3 0; @[1] 1", "#[203,173]"},
    {OP_TILE, "@[30,1,70]; SHAPE[3] 2 5 3", "#[60,5,210]"},
    {OP_CONCAT, "@[300,1]; @[300,170]", "#[300,171]", {.axis = 1}},
    {OP_GATHER, "@[3,5,8000]; =INT32[3,2] 4 4 0 1 2 3", "#[3,2,8000]"},
    {OP_GATHER, "@[3,5,2]; =INT32[3,2] 4 4 0 1 2 3", "#[3,2,2]"},
    {OP_SCATTER, "@[3,5,8000]; =INT32[3,2] 4 2 0 1 2 3; @[3,2,8000]", "#[3,5,8000]"},
};
/* clang-format on */

static const char *with_types(Arena *arena, const char *pattern, const Signature *types)
{
    const size_t length = strcspn(pattern, "@#");
    if (!pattern[length])
        return pattern;
    return arena_printf(arena, &error, "%.*s%s%s", (int)length, pattern,
                        dtype_name(pattern[length] == '@' ? types->in : types->out),
                        with_types(arena, pattern + length + 1, types));
}

/* With DATA_RAW, a short type's first input counts through all of its values. */
static bool check_large(Example example, const Signature *types, DataStyle style)
{
    Arena arena = {0};
    example.inputs = with_types(&arena, example.inputs, types);
    example.outputs = with_types(&arena, example.outputs, types);
    if (example.op == OP_AVG_POOL2D)
        example.attributes.acc_type = types->acc;
    if (example.op == OP_RESIZE)
        example.attributes.mode =
            types->in != types->out || dtype_is_float(types->in) ? RESIZE_BILINEAR : RESIZE_NEAREST;
    ExampleGraph built = example_build(&example);
    ASSERT_OK(graph_validate(built.graph, LEVEL_NONE, &error), &error);

    RandomGraph source = {random_stream(style, example.inputs), .style = style};
    for (size_t i = 0; i < graph_main(built.graph)->inputs.count; i++)
        random_fill(&source, &built.inputs[i]);
    const int bits = DTYPES[built.inputs[0].type].bits;
    if (style == DATA_RAW && (bits == 8 || bits == 16))
        for (Dim i = 0, count = tensor_count(&built.inputs[0]); i < count; i++)
            tensor_set_int(&built.inputs[0], i, i);

    const char *what = arena_printf(&arena, &error, "%s(%s) -> %s in style %d", op_name(example.op),
                                    example.inputs, example.outputs, style);
    const bool compared = check_against_reference(built.graph, built.inputs, what);
    graph_destroy(built.graph);
    arena_release(&arena);
    return compared;
}

START_TEST(gives_the_references_bits_on_large_tensors)
{
    const Op op = LARGE[_i].op;
    for (const Signature *types = OPERATORS[op].signatures; types->needs; types++) {
        if (types->until < TOSA_1_0)
            continue;
        bool compared = check_large(LARGE[_i], types, DATA_RAW);
        compared |= check_large(LARGE[_i], types, DATA_ORDINARY);
        ck_assert_msg(compared || check_large(LARGE[_i], types, DATA_SMALL),
                      "no data for %s of %s was valid", op_name(op), dtype_name(types->in));
    }
}
END_TEST

/* Large enough to be stored past the cache, with a last job whose rows or columns are ragged. */
static const Example STREAMED[] = {
    {OP_TRANSPOSE, "INT8[2112,1987]", "INT8[1987,2112]", {.perms = INTS(1, 0)}},
    {OP_TRANSPOSE, "FP16[3,704,1001]", "FP16[3,1001,704]", {.perms = INTS(0, 2, 1)}},
    {OP_TRANSPOSE, "FP32[16,41,1603]", "FP32[1603,16,41]", {.perms = INTS(2, 0, 1)}},
    {OP_TRANSPOSE, "FP32[41,16,1603]", "FP32[1603,16,41]", {.perms = INTS(2, 1, 0)}},
};

START_TEST(transposes_tensors_larger_than_the_cache)
{
    ck_assert(check_large(STREAMED[_i], &(Signature){0}, DATA_ORDINARY));
}
END_TEST

/* Each graph's runs draw on three values, so that ties and a lone NaN are common. */
START_TEST(extremes_keep_the_order_of_zeros_and_nans)
{
    static const char *const TYPES[] = {"FP16", "BF16", "FP32"};
    Random random = random_stream(_i, "extremes");
    Arena arena = {0};
    for (int round = 0; round < 200; round++) {
        const char *type = TYPES[round % 3];
        const Example example = {round / 3 % 2 ? OP_REDUCE_MAX : OP_REDUCE_MIN,
                                 arena_printf(&arena, &error, "%s[2,77]", type),
                                 arena_printf(&arena, &error, "%s[2,1]", type),
                                 {.axis = 1, .nan_mode = _i ? NAN_IGNORE : NAN_PROPAGATE}};
        ExampleGraph built = example_build(&example);
        ASSERT_OK(graph_validate(built.graph, LEVEL_NONE, &error), &error);
        Tensor *input = &built.inputs[0];
        const uint32_t sign = 1U << (DTYPES[input->type].bits - 1);
        const uint32_t infinity = (uint32_t[]){0x7C00, 0x7F80, 0x7F800000}[round % 3];
        const uint32_t magnitudes[] = {0, 0, 1, infinity - 1, infinity, infinity + 1};
        uint32_t values[3];
        for (size_t i = 0; i < COUNT_OF(values); i++)
            values[i] =
                magnitudes[random_bits(&random) % 6] | (random_bits(&random) % 2 ? sign : 0);
        const size_t size = dtype_size(input->type);
        for (Dim i = 0; i < tensor_count(input); i++) {
            const uint64_t draw = random_bits(&random) % 64;
            memcpy((char *)input->data + i * size, &values[draw ? draw % 2 : 2], size);
        }
        ck_assert(check_against_reference(built.graph, built.inputs, example.inputs));
        graph_destroy(built.graph);
    }
    arena_release(&arena);
}
END_TEST

static bool run_scalar(Program *program, DType type, void *input, void *output)
{
    return runtime_run(program, &(Tensor){type, SHAPE(1), input}, &(Tensor){type, SHAPE(1), output},
                       &error);
}

static void finish(Program *program, Graph *graph)
{
    runtime_destroy(program);
    graph_destroy(graph);
}

START_TEST(loops_any_number_of_times)
{
    static const int32_t TERMS[][2] = {{0, 0}, {1, 1}, {2, 1}, {3, 2}, {10, 55}, {11, 89}};
    Graph *graph = fibonacci_graph(1);
    Program *program = compile_valid(graph);
    for (size_t i = 0; i < COUNT_OF(TERMS); i++) {
        int32_t result = -1;
        ASSERT_OK(run_scalar(program, DTYPE_INT32, &(int32_t){TERMS[i][0]}, &result), &error);
        ck_assert_int_eq(result, TERMS[i][1]);
    }
    finish(program, graph);
}
END_TEST

START_TEST(ends_an_endless_loop_and_then_runs_again)
{
    Graph *graph = fibonacci_graph(0);
    setenv("TOSACHECK_LIMITS", "loop-iterations=1000", 1);
    Program *program = compile_valid(graph);
    int32_t result;
    ASSERT_FAILS(run_scalar(program, DTYPE_INT32, &(int32_t){1}, &result), &error, STATUS_LIMIT,
                 "loop-iterations=1000 ");
    ASSERT_OK(run_scalar(program, DTYPE_INT32, &(int32_t){0}, &result), &error);
    finish(program, graph);
}
END_TEST

START_TEST(ends_branches_that_double)
{
    Graph *graph = doubling_graph();
    setenv("TOSACHECK_LIMITS", "nested-operators=1000", 1);
    Program *program = compile_valid(graph);
    ASSERT_FAILS(runtime_run(program, NULL, NULL, &error), &error, STATUS_LIMIT,
                 "nested-operators=1000 ");
    finish(program, graph);
}
END_TEST

START_TEST(keeps_variables_between_runs)
{
    float initial = 10, total;
    Graph *graph = accumulator_graph(&(Tensor){DTYPE_FP32, SHAPE(1), &initial});
    Program *program = compile_valid(graph);
    ASSERT_OK(run_scalar(program, DTYPE_FP32, &(float){1}, &total) && total == 11, &error);
    ASSERT_OK(run_scalar(program, DTYPE_FP32, &(float){-5}, &total) && total == 11, &error);
    ASSERT_OK(run_scalar(program, DTYPE_FP32, &(float){2}, &total) && total == 13, &error);
    ck_assert(initial == 10);
    finish(program, graph);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_each_worked_result, 0, (int)WORKED_EXAMPLE_COUNT);
    tcase_add_loop_test(tests, gives_the_references_bits_on_large_tensors, 0, COUNT_OF(LARGE));
    tcase_add_loop_test(tests, transposes_tensors_larger_than_the_cache, 0, COUNT_OF(STREAMED));
    tcase_add_loop_test(tests, extremes_keep_the_order_of_zeros_and_nans, 0, 2);
    tcase_add_test(tests, loops_any_number_of_times);
    tcase_add_test(tests, ends_an_endless_loop_and_then_runs_again);
    tcase_add_test(tests, ends_branches_that_double);
    tcase_add_test(tests, keeps_variables_between_runs);
}
