/* The shortcuts of the runtime's dot products, at and just past their limits. */
#include <string.h>

#include "tests/support/random_graph.h"
#include "tests/support/testing.h"
#include "tests/support/witness.h"
#include "tosa/validate.h"

static Error error;

static RandomGraph start_case(void)
{
    Graph *graph = graph_create(TOSA_1_0, &error);
    ASSERT_OK(graph, &error);
    return (RandomGraph){random_stream(1, "dot"), {graph_main(graph), &error}};
}

/* With random data, which the caller may change through `graph->inputs`. */
static Value *add_input(RandomGraph *graph, DType type, const Shape *shape)
{
    Arena *arena = &graph->builder.block->graph->arena;
    Tensor tensor = {type, *shape};
    tensor.data = arena_allocate(arena, 1, tensor_bytes(&tensor), &error);
    ASSERT_OK(tensor.data && LIST_PUSH(arena, &graph->inputs, tensor, &error), &error);
    random_fill(graph, &tensor);
    return build_input(&graph->builder, "input", type, shape);
}

static Value *add_constant(RandomGraph *graph, DType type, const Shape *shape)
{
    Value *value = build_constant(&graph->builder, "constant", type, shape);
    random_fill(graph, &value->tensor);
    return value;
}

static Value *cast(RandomGraph *graph, Value *input, DType type)
{
    return build_op(&graph->builder, OP_CAST, OPERANDS(input), type, NULL);
}

/* Padded to keep the size. A depthwise one has a multiplier of 1. */
static Value *convolve(RandomGraph *graph, Op op, Value *input, Value *weights, DType type,
                       int weight_zp)
{
    Builder *builder = &graph->builder;
    const int32_t pad = (int32_t)weights->tensor.shape.dims[1] / 2;
    const Attributes attributes = {.pad = INT32_LIST(pad, pad, pad, pad),
                                   .stride = INT32_LIST(1, 1),
                                   .dilation = INT32_LIST(1, 1),
                                   .acc_type = type};
    Value *bias = build_scalar(builder, "bias", type, 3);
    Value *input_zero = build_scalar(builder, "zero", input->tensor.type, type == DTYPE_INT32);
    Value *weight_zero = build_scalar(builder, "zero", weights->tensor.type, weight_zp);
    return build_op(builder, op, OPERANDS(input, weights, bias, input_zero, weight_zero), type,
                    &attributes);
}

/* Compares each tier with the reference. `kernel` is that of avx2's first step, or NULL. */
static void finish_case(RandomGraph *graph, Value *result, const char *kernel)
{
    Graph *built = graph->builder.block->graph;
    build_output(&graph->builder, result);
    ASSERT_OK(!graph->builder.failed && graph_validate(built, LEVEL_NONE, &error), &error);
    ck_assert(check_against_reference(built, graph->inputs.items, "dot product"));
    if (kernel && !tier_obstacle(TIER_AVX2)) {
        Program *program = compile_or_abort(built, (RuntimeOptions){TIER_AVX2});
        ck_assert_str_eq(runtime_step(program, graph_main(built), 0)->kernel, kernel);
        runtime_destroy(program);
    }
    graph_destroy(built);
}

static const struct {
    int weight, last_weight, zero_point;
    const char *kernel;
} BYTE_CASES[] = {
    {64, 64, 0, "gemm_i8"},       {64, 65, 0, "gemm_i16"},       {-64, -64, 0, "gemm_i8"},
    {-64, -65, 0, "gemm_i16"},    {127, 127, 63, "gemm_i8"},     {126, 127, 62, "gemm_i16"},
    {-128, -128, -64, "gemm_i8"}, {-127, -128, -63, "gemm_i16"}, {126, 127, -1, "gemm_i16"},
    {-127, -128, 1, "gemm_i16"},
};

/* An input of 127 is 255 to vpmaddubsw, and 255 x (64 + 65) saturates. */
START_TEST(weights_that_could_saturate_are_not_summed_as_bytes)
{
    RandomGraph graph = start_case();
    Value *input = add_input(&graph, DTYPE_INT8, &SHAPE(1, 3, 3, 6));
    memset(graph.inputs.items[0].data, INT8_MAX, tensor_bytes(&input->tensor));
    Value *weights = add_constant(&graph, DTYPE_INT8, &SHAPE(17, 3, 3, 6));
    const size_t count = tensor_bytes(&weights->tensor);
    memset(weights->tensor.data, BYTE_CASES[_i].weight, count);
    ((int8_t *)weights->tensor.data)[count - 1] = (int8_t)BYTE_CASES[_i].last_weight;
    finish_case(&graph,
                convolve(&graph, OP_CONV2D, input, weights, DTYPE_INT32, BYTE_CASES[_i].zero_point),
                BYTE_CASES[_i].kernel);
}
END_TEST

/* Several patches, panels and blocks, with full and partial tiles and lanes. */
START_TEST(small_weights_give_the_references_bits_as_bytes)
{
    const Dim kernel = _i % 2 ? 3 : 1, depth = 1 + 9 * _i, columns = _i < 2 ? 1100 : 16 * _i - 1;
    const int zero_point = 7 * _i - 14;
    RandomGraph graph = start_case();
    Value *input = add_input(&graph, DTYPE_INT8, &SHAPE(1, 10 + _i % 3, 11, depth));
    Value *weights = add_constant(&graph, DTYPE_INT8, &SHAPE(columns, kernel, kernel, depth));
    for (Dim i = 0; i < tensor_count(&weights->tensor); i++)
        ((int8_t *)weights->tensor.data)[i] = (int8_t)(zero_point + pick(&graph, -64, 64));
    finish_case(&graph, convolve(&graph, OP_CONV2D, input, weights, DTYPE_INT32, zero_point),
                "gemm_i8");
}
END_TEST

/* Bit 0 makes the input an FP16 value, and bit 1 the weights. Otherwise a product is inexact. */
START_TEST(only_products_of_fp16_values_are_fused)
{
    static const char *const KERNELS[][2] = {{"gemm_f32", "gemm_fma"},
                                             {"depthwise_f32", "depthwise_from_fp16"}};
    const bool is_depthwise = _i & 4;
    RandomGraph graph = start_case();
    Value *input = add_input(&graph, _i & 1 ? DTYPE_FP16 : DTYPE_FP32, &SHAPE(1, 5, 9, 32));
    Value *weights = add_constant(&graph, _i & 2 ? DTYPE_FP16 : DTYPE_FP32,
                                  is_depthwise ? &SHAPE(3, 3, 32, 1) : &SHAPE(20, 1, 1, 32));
    input = _i & 1 ? cast(&graph, input, DTYPE_FP32) : input;
    if (_i & 2) {
        const Shape shape = weights->tensor.shape;
        weights = cast(&graph, weights, DTYPE_FP32);
        weights->tensor.shape = shape;
    }
    const Op op = is_depthwise ? OP_DEPTHWISE_CONV2D : OP_CONV2D;
    finish_case(&graph, convolve(&graph, op, input, weights, DTYPE_FP32, 0),
                KERNELS[is_depthwise][(_i & 3) == 3]);
}
END_TEST

START_TEST(a_cast_is_dropped_only_if_dot_products_alone_read_it)
{
    enum { ALONE, CAST_IS_OUTPUT, TRANSPOSE_IS_OUTPUT, CAST_IS_ADDED };
    RandomGraph graph = start_case();
    Builder *builder = &graph.builder;
    Value *wide = cast(&graph, add_input(&graph, DTYPE_FP16, &SHAPE(1, 8, 5, 7)), DTYPE_FP32);
    Value *moved = build_op(builder, OP_TRANSPOSE, OPERANDS(wide), DTYPE_FP32,
                            &(Attributes){.perms = INT32_LIST(0, 2, 3, 1)});
    Value *view = build_op(builder, OP_IDENTITY, OPERANDS(moved), DTYPE_FP32, NULL);
    Value *weights = add_constant(&graph, DTYPE_FP32, &SHAPE(4, 3, 3, 8));
    build_output(builder, convolve(&graph, OP_CONV2D, moved, weights, DTYPE_FP32, 0));
    Value *result = convolve(&graph, OP_CONV2D, view, weights, DTYPE_FP32, 0);
    if (_i == CAST_IS_ADDED)
        build_output(builder, build_op(builder, OP_ADD, OPERANDS(wide, wide), DTYPE_FP32, NULL));
    else if (_i != ALONE)
        build_output(builder, _i == CAST_IS_OUTPUT ? wide : moved);
    finish_case(&graph, result, _i == ALONE ? "copy" : "map");
}
END_TEST

/* So long that the panels are narrowed, and each is a block of its own. */
START_TEST(long_sums_keep_their_order)
{
    RandomGraph graph = start_case();
    Value *input = add_input(&graph, _i ? DTYPE_FP16 : DTYPE_FP32, &SHAPE(1, 1, 7, 4099));
    Value *weights = add_constant(&graph, DTYPE_FP32, &SHAPE(70, 1, 1, 4099));
    input = _i ? cast(&graph, input, DTYPE_FP32) : input;
    finish_case(&graph, convolve(&graph, OP_CONV2D, input, weights, DTYPE_FP32, 0), "gemm_f32");
}
END_TEST

/* A tile stores more rows than so small a result has, and the chain's constant lies just behind. */
START_TEST(a_tile_stays_inside_the_head_of_its_chain)
{
    const Dim rows = 1 + _i % 6, columns = 8 << _i / 6 % 4;
    const bool is_float = _i / 24;
    const DType from = is_float ? DTYPE_FP32 : DTYPE_INT8, to = is_float ? from : DTYPE_INT32;
    RandomGraph graph = start_case();
    Value *input = add_input(&graph, from, &SHAPE(1, 1, rows, 4));
    Value *weights = add_constant(&graph, from, &SHAPE(columns, 1, 1, 4));
    Value *sums = convolve(&graph, OP_CONV2D, input, weights, to, 0);
    Value *term = add_constant(&graph, to, &SHAPE(1, 1, 1, 1));
    tensor_set_real(&term->tensor, 0, 5);
    finish_case(&graph, build_op(&graph.builder, OP_SUB, OPERANDS(sums, term), to, NULL), NULL);
}
END_TEST

/* Bit 0 is the stride, bit 1 the dilation, and bit 2 makes the filter six taps wide. */
START_TEST(depthwise_neighbours_share_their_inputs)
{
    static const struct {
        DType input, weight, accumulator, output;
    } TYPES[] = {
        {DTYPE_INT8, DTYPE_INT8, DTYPE_INT32, DTYPE_INT32},
        {DTYPE_INT16, DTYPE_INT8, DTYPE_INT48, DTYPE_INT48},
        {DTYPE_FP16, DTYPE_FP16, DTYPE_FP16, DTYPE_FP16},
        {DTYPE_FP16, DTYPE_FP16, DTYPE_FP32, DTYPE_FP16},
        {DTYPE_BF16, DTYPE_BF16, DTYPE_FP32, DTYPE_BF16},
        {DTYPE_FP32, DTYPE_FP32, DTYPE_FP32, DTYPE_FP32},
    };
    static const Dim CHANNELS[] = {8, 48, 64, 83};
    for (size_t round = 0; round < COUNT_OF(TYPES) * COUNT_OF(CHANNELS); round++) {
        const Dim channels = CHANNELS[round / COUNT_OF(TYPES)];
        const int32_t stride = 1 + (_i & 1), dilation = _i & 2 ? 2 : 1, taps = _i & 4 ? 6 : 3;
        const Dim width = 20 * stride + (taps - 1) * dilation - 1;
        const size_t t = round % COUNT_OF(TYPES);
        RandomGraph graph = start_case();
        Builder *builder = &graph.builder;
        Value *input = add_input(&graph, TYPES[t].input, &SHAPE(1, 4, width, channels));
        Value *weights = add_constant(&graph, TYPES[t].weight, &SHAPE(3, taps, channels, 1));
        Value *bias = build_scalar(builder, "bias", TYPES[t].output, 3);
        Value *input_zero = build_scalar(builder, "zero", TYPES[t].input, t == 0);
        Value *weight_zero = build_scalar(builder, "zero", TYPES[t].weight, 0);
        const Attributes attributes = {.pad = INT32_LIST(1, 1, 1, 1),
                                       .stride = INT32_LIST(1, stride),
                                       .dilation = INT32_LIST(1, dilation),
                                       .acc_type = TYPES[t].accumulator};
        finish_case(&graph,
                    build_op(builder, OP_DEPTHWISE_CONV2D,
                             OPERANDS(input, weights, bias, input_zero, weight_zero),
                             TYPES[t].output, &attributes),
                    NULL);
    }
}
END_TEST

/* The second product overflows when it is rounded, but fused with the first it would cancel. */
START_TEST(bf16_products_that_overflow_are_not_fused)
{
    const bool is_depthwise = _i & 1;
    const double input_value = _i & 2 ? 0x1p100 : 0x1p27, weight = 0x1p127 / input_value;
    RandomGraph graph = start_case();
    Builder *builder = &graph.builder;
    Value *input = add_input(&graph, DTYPE_BF16, &SHAPE(1, 1, 2, 1));
    Value *weights =
        add_constant(&graph, DTYPE_BF16, &SHAPE(1, is_depthwise ? 2 : 1, is_depthwise ? 1 : 2, 1));
    for (Dim i = 0; i < 2; i++) {
        tensor_set_real(&graph.inputs.items[0], i, input_value);
        tensor_set_real(&weights->tensor, i, i ? 2 * weight : -weight);
    }
    Value *zero = build_scalar(builder, "zero", DTYPE_BF16, 0);
    const Attributes attributes = {.pad = INT32_LIST(0, 0, 0, 0),
                                   .stride = INT32_LIST(1, 1),
                                   .dilation = INT32_LIST(1, 1),
                                   .acc_type = DTYPE_FP32};
    finish_case(&graph,
                build_op(builder, is_depthwise ? OP_DEPTHWISE_CONV2D : OP_CONV2D,
                         OPERANDS(input, weights, zero, zero, zero), DTYPE_BF16, &attributes),
                NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, weights_that_could_saturate_are_not_summed_as_bytes, 0,
                        COUNT_OF(BYTE_CASES));
    tcase_add_loop_test(tests, small_weights_give_the_references_bits_as_bytes, 0, 6);
    tcase_add_loop_test(tests, only_products_of_fp16_values_are_fused, 0, 8);
    tcase_add_loop_test(tests, a_cast_is_dropped_only_if_dot_products_alone_read_it, 0, 4);
    tcase_add_loop_test(tests, long_sums_keep_their_order, 0, 2);
    tcase_add_loop_test(tests, a_tile_stays_inside_the_head_of_its_chain, 0, 48);
    tcase_add_loop_test(tests, depthwise_neighbours_share_their_inputs, 0, 8);
    tcase_add_loop_test(tests, bf16_products_that_overflow_are_not_fused, 0, 4);
}
