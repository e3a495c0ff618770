/* Caffe2 nets as a whole: blobs, inputs, outputs, weights files and messages. The expected values
 * are worked out by hand. */
#include <stdio.h>

#include "lower/lower.h"
#include "tests/support/lowered_graph.h"
#include "tests/support/net_text.h"
#include "tests/support/testing.h"
#include "tosa/validate.h"

#define TWICE(input, output) OP("Sum", "'" input "', '" input "'", output, "")
#define QUANTIZE(engine) \
    OP("Int8Quantize", "'x'", "q", engine REAL("Y_scale", 0.5) INT("Y_zero_point", 200))
#define SCALED OP("Mul", "'x', 'w'", "y", INT("broadcast", 1))
#define POOL(arguments) OP("MaxPool", "'x'", "y", arguments)

static const GivenInput PAIR = {"x", DTYPE_FP32, {2, {1, 2}}};
static const float PAIR_DATA[] = {-3, 5};

typedef struct {
    const char *net, *weights, *shapes, *output;
    const GivenInput *input;
    bool layers_are_outputs;
} Model;

static bool lower(Model model, Lowered *lowered, Error *error)
{
    LowerRequest request = {.inputs = model.input,
                            .input_count = model.input != NULL,
                            .outputs = &model.output,
                            .output_count = model.output != NULL,
                            .layers_are_outputs = model.layers_are_outputs};
    if (model.weights)
        request.choices.weights = scratch_file("init.pbtxt", model.weights);
    if (model.shapes)
        request.choices.shapes = scratch_file("shapes", model.shapes);
    return lower_model(scratch_file("net.pbtxt", model.net), &request, lowered, error);
}

static Lowered lower_valid(Model model)
{
    Lowered lowered;
    Error error;
    ASSERT_OK(lower(model, &lowered, &error), &error);
    ASSERT_OK(graph_validate(lowered.graph, LEVEL_8K, &error), &error);
    return lowered;
}

static const struct {
    Model model;
    float expected[2];
} RESULTS[] = {
    {{.net = TWICE("x", "a") TWICE("a", "b") TWICE("b", "a"), .input = &PAIR}, {-24, 40}},
    {{.net = TWICE("x", "a") TWICE("a", "b") TWICE("b", "a"), .output = "b", .input = &PAIR},
     {-12, 20}},
    {{.net = TWICE("x", "a") TWICE("a", "b") "external_output: 'a'", .input = &PAIR}, {-6, 10}},
    {{.net = OP("Relu", "'x'", "x", ""), .input = &PAIR}, {0, 5}},
    {{.net = TWICE("x", "y") "external_input: ['unread', 'x']", .input = &PAIR}, {-6, 10}},
    {{.net = TWICE("x", "y") OP("Exotic", "'y', 'w'", "z", ""), .output = "y", .input = &PAIR},
     {-6, 10}},
    {{.net = TWICE("x", "y"), .shapes = "{\"x\": [1, [1, 2]]}"}, {-6, 10}},
    {{.net = TWICE("x", "y"), .shapes = "x: [1, 2]\n"}, {-6, 10}},
    {{.net = SCALED,
      .weights = FILL("x", SIZES(1), 9) FILL("w", SIZES(2), 10, 100) OP("Exotic", "", "v", ""),
      .input = &PAIR},
     {-30, 500}},
    {{.net = SCALED, .weights = FILL("x", SIZES(1, 2), 9, 9) FILL("w", SIZES(2), 10, 100)},
     {-30, 500}},
};

START_TEST(results)
{
    Graph *graph = lower_valid(RESULTS[_i].model).graph;
    ck_assert_uint_eq(graph_main(graph)->inputs.count, 1);
    ck_assert_uint_eq(graph_main(graph)->outputs.count, 1);
    const Tensor *output = run_lowered(graph, (const void *[]){PAIR_DATA});
    ck_assert(shape_equal(&output->shape, &PAIR.shape));
    ck_assert_mem_eq(output->data, RESULTS[_i].expected, sizeof RESULTS[_i].expected);
    graph_destroy(graph);
}
END_TEST

static const GivenInput IMAGE = {"x", DTYPE_UNKNOWN, {4, {1, 1, 8, 8}}};

static const struct {
    Model model;
    const char *message;
    Status status;
} REFUSALS[] = {
    {{.net = OP("Foo", "'x'", "a", "") SCALED OP("Bar", "'a'", "b", "") OP("Foo", "'b'", "c", "")},
     "3 unsupported operators: Foo (lines 1, 4); Bar (line 3)",
     STATUS_UNSUPPORTED},
    {{.net = OP("Int8Sigmoid", "'x'", "y", "engine: 'DNNLOWP'")},
     "Int8Sigmoid with the engine 'DNNLOWP' (line 1)",
     STATUS_UNSUPPORTED},
    {{.net = QUANTIZE("engine: 'DNNLOWP_16'")}, "the engine 'DNNLOWP_16'", STATUS_UNSUPPORTED},
    {{.net = SCALED, .weights = OP("XavierFill", "", "w", ""), .input = &PAIR},
     "init.pbtxt: 1 unsupported operator: XavierFill",
     STATUS_UNSUPPORTED},
    {{.net = OP("Dropout", "'x'", "y", "output: 'mask' " INT("is_test", 1)) TWICE("mask", "z"),
      .input = &PAIR},
     "'mask' is an operator's second output",
     STATUS_UNSUPPORTED},
    {{.net = SCALED, .input = &PAIR}, "the weight 'w' of Mul is missing", STATUS_BAD_INPUT},
    {{.net = SCALED, .weights = FILL("w", SIZES(3), 1), .input = &PAIR},
     "init.pbtxt:1: GivenTensorFill 'w'",
     STATUS_BAD_INPUT},
    {{.net = SCALED}, "--input-shape x=", STATUS_BAD_INPUT},
    {{.net = TWICE("x", "y"), .weights = FILL("x", SIZES(1), 0)},
     "--input-shape x=",
     STATUS_BAD_INPUT},
    {{.net = TWICE("data", "y"), .input = &PAIR}, "no input 'x'", STATUS_BAD_INPUT},
    {{.net = OP("Sum", "'x', 'z'", "y", ""), .input = &PAIR},
     "nothing defines the blob 'z'",
     STATUS_BAD_INPUT},
    {{.net = TWICE("x", "logits"), .output = "logit", .input = &PAIR},
     "did you mean 'logits'",
     STATUS_BAD_INPUT},
    {{.net = TWICE("x", "y"), .input = &(GivenInput){"x", DTYPE_INT32, {1, {2}}}},
     "must be FP32, not INT32",
     STATUS_BAD_INPUT},
    {{.net = QUANTIZE("") OP("Relu", "'q'", "y", ""), .input = &PAIR},
     "net.pbtxt:2: Relu 'y': the blob 'q' must be FP32, not quantized UINT8",
     STATUS_BAD_INPUT},
    {{.net = TWICE("x", "y") OP("Relu", "'y', 'y'", "y", ""), .input = &PAIR},
     "Relu 'y' (operator 2): the number of inputs must be 1, not 2",
     STATUS_BAD_INPUT},
    {{.net = POOL(""), .input = &IMAGE}, "needs 'kernel'", STATUS_BAD_INPUT},
    {{.net = POOL(INT("kernel_h", 2)), .input = &IMAGE}, "no 'kernel_w'", STATUS_BAD_INPUT},
    {{.net = POOL(REAL("kernel", 2)), .input = &IMAGE}, "must hold an integer", STATUS_BAD_INPUT},
    {{.net = POOL(INT("kernel", 2) INT("stride", 0)), .input = &IMAGE},
     "'stride' must be from 1",
     STATUS_BAD_INPUT},
    {{.net = POOL(INTS("kernels", 2, 2, 2)), .input = &IMAGE}, "only 2-D", STATUS_UNSUPPORTED},
    {{.net = SCALED, .shapes = "x: [1, 0]"}, "shapes:1:", STATUS_BAD_INPUT},
    {{.net = SCALED, .shapes = "{x: [2, [1, 2]]}"}, "must be 1, for float", STATUS_BAD_INPUT},
};

START_TEST(refusals)
{
    Lowered lowered;
    Error error;
    ASSERT_FAILS(lower(REFUSALS[_i].model, &lowered, &error), &error, REFUSALS[_i].status,
                 REFUSALS[_i].message);
    ck_assert_ptr_null(lowered.graph);
}
END_TEST

/* Of 8 cells. */
static const struct {
    const char *net;
    Dim height, width;
} WINDOWS[] = {
    {POOL(INTS("kernels", 3, 2) INTS("strides", 2, 3)), 3, 3},
    {POOL(INT("kernel", 3) INTS("pads", 2, 0, 1, 1)), 9, 7},
    {POOL(INT("kernel", 3) INT("stride", 3) INT("legacy_pad", 2)), 3, 3},
    {POOL(INT("kernel", 3) INT("stride", 2) INT("legacy_pad", 3)), 4, 4},
    {POOL(INT("kernel", 2) INT("stride", 3) INT("pad", 1) INT("legacy_pad", 3)), 3, 3},
    {POOL(INT("global_pooling", 1)), 1, 1},
};

START_TEST(window_sizes)
{
    Graph *graph = lower_valid((Model){.net = WINDOWS[_i].net, .input = &IMAGE}).graph;
    const Shape *shape = &graph_main(graph)->outputs.items[0]->tensor.shape;
    ck_assert_int_eq(shape->dims[2], WINDOWS[_i].height);
    ck_assert_int_eq(shape->dims[3], WINDOWS[_i].width);
    graph_destroy(graph);
}
END_TEST

START_TEST(many_unsupported_types_are_counted)
{
    enum { COUNT = 300 };
    static char net[COUNT * 64];
    for (size_t i = 0, length = 0; i < COUNT; i++)
        length +=
            (size_t)snprintf(net + length, sizeof net - length, OP("Exotic%zu", "'x'", "x", ""), i);
    Lowered lowered;
    Error error;
    ASSERT_FAILS(lower((Model){.net = net}, &lowered, &error), &error, STATUS_UNSUPPORTED,
                 "300 unsupported operators: Exotic0 (line 1); ");
    assert_error(&error, STATUS_UNSUPPORTED, " of other types");
}
END_TEST

START_TEST(quantized_outputs_and_layers)
{
    Lowered lowered = lower_valid((Model){.net = QUANTIZE("engine: 'OTHER,DNNLOWP'")
                                              OP("Int8Relu", "'q'", "q", "engine: 'DNNLOWP'"),
                                          .input = &PAIR,
                                          .layers_are_outputs = true});
    const Tensor *outputs = run_lowered(lowered.graph, (const void *[]){PAIR_DATA});
    ck_assert_mem_eq(outputs[0].data, ((int16_t[]){200, 210}), 4);
    ck_assert_ptr_eq(lowered.unsigned_outputs.items[0].output,
                     graph_main(lowered.graph)->outputs.items[0]);
    ck_assert_mem_eq(outputs[1].data, ((int8_t[]){66, 82}), 2);
    ck_assert_uint_eq(lowered.layers.count, 2);
    ck_assert_str_eq(lowered.layers.items[0].origin, "Int8Quantize 'q' (operator 1)");
    ck_assert_int_eq(lowered.layers.items[0].zero_point, 72);
    ck_assert_float_eq(lowered.layers.items[1].scale, 0.5);
    graph_destroy(lowered.graph);
}
END_TEST

START_TEST(notes_and_files)
{
    Lowered lowered = lower_valid((Model){
        .net = TWICE("x", "y"), .weights = FILL("x", SIZES(1, 2), 0, 0), .shapes = "z: [1]"});
    ck_assert_uint_eq(lowered.files.count, 3);
    ck_assert_uint_eq(lowered.notes.count, 2);
    ck_assert_ptr_nonnull(strstr(lowered.notes.items[0], "no input or weight 'z'"));
    ck_assert_ptr_nonnull(strstr(lowered.notes.items[1], "[1, 2] of its dummy"));
    ck_assert(!lowered.has_synthetic_weights);
    graph_destroy(lowered.graph);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, results, 0, COUNT_OF(RESULTS));
    tcase_add_loop_test(tests, refusals, 0, COUNT_OF(REFUSALS));
    tcase_add_loop_test(tests, window_sizes, 0, COUNT_OF(WINDOWS));
    tcase_add_test(tests, many_unsupported_types_are_counted);
    tcase_add_test(tests, quantized_outputs_and_layers);
    tcase_add_test(tests, notes_and_files);
}
