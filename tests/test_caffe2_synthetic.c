/* Synthetic weights for Caffe2 nets: their shapes, and that layers neither die nor saturate. */
#include <math.h>
#include <stdio.h>

#include "base/random.h"
#include "lower/lower.h"
#include "tests/support/lowered_graph.h"
#include "tests/support/net_text.h"
#include "tests/support/testing.h"
#include "tosa/validate.h"

#define LAYER(type, input, output, arguments) \
    OP(type, "'" input "', '" output "_w', '" output "_b'", output, arguments)
#define CONV(input, output, arguments) LAYER("Conv", input, output, arguments INT("kernel", 1))
#define AND(a, b) "'" a "', '" b "'"

enum { SIDE = 8, INPUT_COUNT = 3 * SIDE * SIDE };

static bool lower(const char *net, const char *shapes, uint64_t seed, Lowered *lowered,
                  Error *error)
{
    LowerRequest request = {.choices = {.synthetic_weights = true, .seed = seed},
                            .inputs = &(GivenInput){"x", DTYPE_UNKNOWN, SHAPE(1, 3, SIDE, SIDE)},
                            .input_count = 1,
                            .layers_are_outputs = true};
    if (shapes)
        request.choices.shapes = scratch_file("shapes.yaml", shapes);
    return lower_model(scratch_file("net.pbtxt", net), &request, lowered, error);
}

static Lowered lower_valid(const char *net, const char *shapes, uint64_t seed)
{
    Lowered lowered;
    Error error;
    ASSERT_OK(lower(net, shapes, seed, &lowered, &error), &error);
    ASSERT_OK(graph_validate(lowered.graph, LEVEL_8K, &error), &error);
    ck_assert(lowered.has_synthetic_weights);
    return lowered;
}

static const Tensor *run_on_noise(Graph *graph, uint64_t seed)
{
    Random random = random_stream(seed, "noise");
    float input[INPUT_COUNT];
    for (size_t i = 0; i < INPUT_COUNT; i++)
        input[i] = (float)random_real(&random, -1, 1);
    return run_lowered(graph, (const void *[]){input});
}

static double root_mean_square(const Tensor *tensor, const Tensor *origin)
{
    double sum = 0;
    for (Dim i = 0; i < tensor_count(tensor); i++) {
        double value = tensor_real(tensor, i) - (origin ? tensor_real(origin, i) : 0);
        sum += value * value;
    }
    return sqrt(sum / (double)tensor_count(tensor));
}

static const struct {
    const char *net, *shapes;
    Dim channels; /* of the output, or 0 if they are chosen */
} SHAPES[] = {
    {CONV("x", "a", "") OP("Sum", AND("a", "x"), "y", ""), NULL, 3},
    {CONV("x", "y", ""), "y_w: [5, 3, 1, 1]", 5},
    {CONV("x", "y", ""), "y_b: [7]", 7},
    {CONV("x", "a", "") CONV("a", "y", ""), "y_w: [2, 9, 1, 1]", 2},
    {CONV("x", "a", "") LAYER("FC", "a", "y", ""), "y_w: [4, 320]", 4},
    {LAYER("FC", "x", "y", INT("axis_w", 3)), "y_w: [1, 1, 6, 192]", 6},
    {CONV("x", "a", "") OP("Reshape", "'a'", "y", SIZES(-1, 704)), NULL, 704},
    {CONV("x", "a", "") OP("Mul", AND("a", "s"), "y", INT("broadcast", 1) INT("axis", 1)),
     "s: [11]", 11},
    {CONV("x", "a", "") OP("Concat", AND("a", "x"), "c", "") CONV("x", "b", "")
         OP("Sum", AND("b", "c"), "y", ""),
     "b_b: [10]", 10},
    {LAYER("ConvTranspose", "x", "y", INT("kernel", 2) INT("stride", 2)), "y_w: [3, 5, 2, 2]", 5},
    {CONV("x", "y", ""), NULL, 0},
    {LAYER("FC", "x", "y", INT("axis_w", 3)), NULL, 0},
    {CONV("x", "a", "") CONV("a", "y", INT("group", 144)), NULL, 0},
    {CONV("x", "a", "") OP("ChannelShuffle", "'a'", "y", INT("group", 17)), NULL, 0},
    {CONV("x", "a", "") CONV("x", "b", "") OP("Concat", AND("a", "b"), "c", "")
         CONV("c", "d", INT("group", 7)) OP("Sum", AND("c", "d"), "y", ""),
     NULL, 0},
};

START_TEST(shapes_follow_from_the_net)
{
    Lowered lowered = lower_valid(SHAPES[_i].net, SHAPES[_i].shapes, 0);
    Dim channels = graph_main(lowered.graph)->outputs.items[0]->tensor.shape.dims[1];
    if (SHAPES[_i].channels)
        ck_assert_int_eq(channels, SHAPES[_i].channels);
    else
        ck_assert_int_ge(channels, 32);
    ck_assert_uint_eq(lowered.notes.count, SHAPES[_i].channels == 0);
    graph_destroy(lowered.graph);
}
END_TEST

START_TEST(a_shape_that_cannot_fit_names_its_blob)
{
    Lowered lowered;
    Error error;
    ASSERT_FAILS(lower(CONV("x", "y", ""), "y_w: [5, 4, 1, 1]", 0, &lowered, &error), &error,
                 STATUS_BAD_INPUT, "Conv 'y': the blob 'y_w' must have the shape [5, 3, 1, 1]");
}
END_TEST

/* `block` is repeated, with each # replaced by a letter. */
static const char *deep_net(const char *first, const char *block)
{
    enum { DEPTH = 12 };
    static char net[16384];
    size_t length = (size_t)snprintf(net, sizeof net, "%s", first);
    for (int i = 0; i < DEPTH; i++)
        for (const char *c = block; *c && length < sizeof net - 1; c++)
            net[length++] = (char)(*c == '#' ? 'a' + i : *c);
    net[length] = 0;
    return net;
}

#define THREE_BY_THREE INT("kernel", 3) INT("pad", 1)

static const char *deep_float_net(void)
{
    return deep_net("", OP("Conv", "'x', 'w#', 'b#'", "x", THREE_BY_THREE)
                            OP("SpatialBN", "'x', 's#', 'o#', 'm#', 'v#'", "x", INT("is_test", 1))
                                OP("Mul", "'x', 'f#'", "x", INT("broadcast", 1) INT("axis", 1))
                                    OP("PRelu", "'x', 'p#'", "x", ""));
}

START_TEST(a_deep_float_net_keeps_its_signal)
{
    Graph *graph = lower_valid(deep_float_net(), NULL, 0).graph;
    const Tensor *first = run_on_noise(graph, 1), *second = run_on_noise(graph, 2);
    double size = root_mean_square(first, NULL);
    ck_assert_msg(size > 0.3 && size < 3, "%g", size);
    ck_assert_double_gt(root_mean_square(first, second), size / 2);
    graph_destroy(graph);
}
END_TEST

START_TEST(the_seed_decides_the_values)
{
    static const char NET[] = CONV("x", "y", "");
    Graph *graphs[3];
    const Tensor *outputs[3];
    for (size_t i = 0; i < COUNT_OF(graphs); i++) {
        graphs[i] = lower_valid(NET, NULL, i / 2).graph;
        outputs[i] = run_on_noise(graphs[i], 1);
        ck_assert(shape_equal(&outputs[i]->shape, &outputs[0]->shape));
    }
    ck_assert_double_eq(root_mean_square(outputs[0], outputs[1]), 0);
    ck_assert_double_gt(root_mean_square(outputs[0], outputs[2]), 0.5);
    for (size_t i = 0; i < COUNT_OF(graphs); i++)
        graph_destroy(graphs[i]);
}
END_TEST

#define CODES(scale, zero_point) REAL("Y_scale", scale) INT("Y_zero_point", zero_point)
#define QUANTIZED_START(engine) \
    OP("NCHW2NHWC", "'x'", "t", "") OP("Int8Quantize", "'t'", "q", engine CODES(0.01, 120))
#define QUANTIZED_BLOCK(engine)                                                            \
    OP("Int8ConvRelu", "'q', 'w#', 'b#'", "r", engine THREE_BY_THREE NHWC CODES(0.003, 0)) \
    OP("Int8Conv", "'r', 'v#', 'c#'", "q", engine INT("kernel", 1) NHWC CODES(2.5, 100))

START_TEST(quantized_layers_use_their_codes)
{
    const char *net =
        _i ? deep_net(QUANTIZED_START("engine: 'DNNLOWP'"), QUANTIZED_BLOCK("engine: 'DNNLOWP'"))
           : deep_net(QUANTIZED_START(""), QUANTIZED_BLOCK(""));
    Lowered lowered = lower_valid(net, NULL, 0);
    const Tensor *outputs = run_on_noise(lowered.graph, 1);
    ck_assert_uint_eq(lowered.layers.count, 25);
    for (size_t layer = 0; layer < lowered.layers.count; layer++) {
        const Tensor *codes = &outputs[1 + layer];
        Dim count = tensor_count(codes), counts[256] = {0}, used = 0;
        for (Dim i = 0; i < count; i++)
            used += counts[tensor_int(codes, i) + 128]++ == 0;
        ck_assert_int_ge(used, 64);
        ck_assert_int_le(counts[0], count * 2 / 3);
        ck_assert_int_le(counts[255], count / 100);
    }

    const Block *block = graph_main(lowered.graph);
    size_t filters = 0;
    for (size_t n = 0; n < block->nodes.count; n++) {
        if (block->nodes.items[n]->op != OP_CONV2D)
            continue;
        const Tensor *weights = &block->nodes.items[n]->inputs.items[1]->tensor;
        bool is_narrow = true;
        for (Dim i = 0; i < tensor_count(weights); i++)
            is_narrow &= tensor_int(weights, i) >= -64 && tensor_int(weights, i) < 64;
        filters += is_narrow;
    }
    ck_assert_uint_eq(filters, 24);
    graph_destroy(lowered.graph);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, shapes_follow_from_the_net, 0, COUNT_OF(SHAPES));
    tcase_add_test(tests, a_shape_that_cannot_fit_names_its_blob);
    tcase_add_test(tests, a_deep_float_net_keeps_its_signal);
    tcase_add_test(tests, the_seed_decides_the_values);
    tcase_add_loop_test(tests, quantized_layers_use_their_codes, 0, 2);
}
