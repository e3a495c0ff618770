/* Caffe2's float operators, data movers and fills. Each expected value is worked out by hand, with
 * numbers that no order of summing rounds. scripts/crosscheck-caffe2 compares with Caffe2 itself.
 */
#include <stdio.h>

#include "lower/lower.h"
#include "tests/support/net_text.h"
#include "tests/support/notation.h"
#include "tests/support/testing.h"
#include "tosa/validate.h"

#define ON_X(type, arguments) OP(type, "'x'", "y", arguments)
#define ON_X_W(type, arguments) OP(type, "'x', 'w'", "y", arguments)

#define HALVES REAL("Y_scale", 0.5) INT("Y_zero_point", 7)
#define ON_CODES(type, arguments)          \
    OP("Int8Quantize", "'x'", "q", HALVES) \
    OP(type, "'q'", "r", arguments) OP("Int8Dequantize", "'r'", "y", "")
#define WITH_ENGINES(list) \
    OP("Int8Quantize", "'x'", "q", HALVES "engine: '" list "'") OP("Int8Dequantize", "'q'", "y", "")

#define MATRIX "FP32[2,3] 1 2 3 4 5 6"
#define IMAGE "FP32[1,1,3,3] 1 2 3 4 5 6 7 8 9"
#define PIXEL "FP32[1,2,1,1] 1 2"

/* The net turns "x" into "y". */
typedef struct {
    const char *net, *x, *expected;
} NetExample;

static const NetExample RESULTS[] = {
    {FILL("w", SIZES(1, 1, 2, 2), 1, 0, 0, 10) ON_X_W("Conv", INT("kernel", 2)), IMAGE,
     "FP32[1,1,2,2] 51 62 84 95"},
    {FILL("w", SIZES(2, 1, 1, 1), 3, 5) ON_X_W("Conv", INT("kernel", 1) INT("group", 2) NHWC),
     "FP32[1,1,2,2] 1 2 3 4", "FP32[1,1,2,2] 3 10 9 20"},
    {FILL("w", SIZES(2, 2, 1, 1), 1, 2, 30, 40) ON_X_W("ConvTranspose", INT("kernel", 1)), PIXEL,
     "FP32[1,2,1,1] 61 82"},
    {FILL("w", SIZES(2, 2, 1, 1), 1, 2, 30, 40)
         ON_X_W("ConvTranspose", INT("kernel", 1) INT("group", 2)),
     PIXEL, "FP32[1,4,1,1] 1 2 60 80"},
    {FILL("w", SIZES(1, 2), 1, 10) FILL("b", SIZES(1), 0.5)
         OP("FC", "'x', 'w', 'b'", "y", INT("axis", 2)),
     "FP32[1,2,2] 1 2 3 4", "FP32[1,2,1] 21.5 43.5"},
    {ON_X("MaxPool", INT("kernel", 2) INT("stride", 2) INT("legacy_pad", 3)), IMAGE,
     "FP32[1,1,2,2] 5 6 8 9"},
    {ON_X("MaxPool", INT("kernel", 1) INTS("kernels", 3, 2)), IMAGE, "FP32[1,1,1,2] 8 9"},
    {ON_X("AveragePool", INT("kernel", 2) INT("stride", 2) INT("pad", 1)), IMAGE,
     "FP32[1,1,2,2] 1 2.5 5.5 7"},
    {ON_X("AveragePool",
          INT("kernel", 2) INT("stride", 2) INT("pad", 1) INT("count_include_pad", 1)),
     IMAGE, "FP32[1,1,2,2] 0.25 1.25 2.75 7"},
    {FILL("s", SIZES(2), 2, 4) FILL("b", SIZES(2), 10, 20) FILL("m", SIZES(2), 3, 1)
         FILL("v", SIZES(2), 3, 15)
             OP("SpatialBN", "'x', 's', 'b', 'm', 'v'", "y", INT("is_test", 1) REAL("epsilon", 1)),
     PIXEL, "FP32[1,2,1,1] 8 21"},
    /* The divisors are 3 + 1 + 4, twice, and 3 + 4 + 9, twice. */
    {ON_X("LRN", INT("size", 3) REAL("alpha", 3) REAL("beta", 1) REAL("bias", 3)),
     "FP32[1,5,1,1] 1 2 0 2 3", "FP32[1,5,1,1] 0.125 0.25 0 0.125 0.1875"},
    /* On 0.25 and 0.75, which are ties, Caffe2 gives 0.5 twice under DNNLOWP. */
    {WITH_ENGINES("NNPACK,DNNLOWP"), "FP32[2] 0.25 0.75", "FP32[2] 0.5 0.5"},
    {WITH_ENGINES("DEFAULT,DNNLOWP"), "FP32[2] 0.25 0.75", "FP32[2] 0 1"},
    {WITH_ENGINES("NNPACK,,DNNLOWP"), "FP32[2] 0.25 0.75", "FP32[2] 0 1"},
    {ON_X("Scale", REAL("scale", 2) REAL("scale", 2)), PIXEL, "FP32[1,2,1,1] 2 4"},
    {OP("Alias", "'x'", "a", "") OP("Sum", "'x', 'a'", "y", ""), PIXEL, "FP32[1,2,1,1] 2 4"},
    {ON_X("Softmax", ""), "FP32[1,2,2] 7", "FP32[1,2,2] 0.25"},
    {ON_X("Clip", REAL("min", 2) REAL("max", 4)), MATRIX, "FP32[2,3] 2 2 3 4 4 4"},
    {ON_X("Clip", REAL("min", 4) REAL("max", 2)), MATRIX, "FP32[2,3] 2"},
    {ON_X("Elu", REAL("alpha", 2)), "FP32[2] -200 200", "FP32[2] -2 200"},
    {FILL("w", SIZES(2), 2, 3) ON_X_W("PRelu", ""), "FP32[1,2,2] -1 1 -1 1",
     "FP32[1,2,2] -2 1 -3 1"},
    {FILL("w", SIZES(2), 10, 20) ON_X_W("Add", INT("broadcast", 1) INT("axis", 0)), MATRIX,
     "FP32[2,3] 11 12 13 24 25 26"},
    {FILL("w", SIZES(2, 1), 1, 2) ON_X_W("Div", ""), "FP32[2] 4 6", "FP32[2,2] 4 6 2 3"},
    {OP("ConstantFill", "'x'", "w", REAL("value", 2)) ON_X_W("Sub", ""), MATRIX,
     "FP32[2,3] -1 0 1 2 3 4"},
    {OP("Concat", "'x', 'x'", "y", INT("axis", -1) INT("add_axis", 1)), "FP32[2] 1 2",
     "FP32[2,2] 1 1 2 2"},
    {ON_X("Slice", INTS("starts", 0, -3) INTS("ends", -1, -1)), MATRIX, "FP32[2,2] 2 3 5 6"},
    {ON_X("Reshape", SIZES(0, 1, -1)), MATRIX, "FP32[2,1,3] 1 2 3 4 5 6"},
    {OP("GivenTensorInt64Fill", "", "w", SIZES(2) INTS("values", 3, -1)) ON_X_W("Reshape", ""),
     MATRIX, "FP32[3,2] 1 2 3 4 5 6"},
    {ON_X("Flatten", INT("axis", 2)), MATRIX, "FP32[6,1] 1 2 3 4 5 6"},
    {ON_X("ExpandDims", INTS("dims", 3, 0)), MATRIX, "FP32[1,2,3,1] 1 2 3 4 5 6"},
    {ON_X("Squeeze", INTS("dims", 0, 3)), PIXEL, "FP32[2,1] 1 2"},
    {ON_X("Transpose", ""), MATRIX, "FP32[3,2] 1 4 2 5 3 6"},
    {ON_X("ChannelShuffle", INT("group", 2)), "FP32[1,6,1,1] 1 2 3 4 5 6",
     "FP32[1,6,1,1] 1 4 2 5 3 6"},
    {ON_X("ResizeNearest", REAL("width_scale", 2.5)), "FP32[1,1,1,2] 1 2",
     "FP32[1,1,1,5] 1 1 1 2 2"},
    {ON_CODES("Int8Transpose", HALVES), MATRIX, "FP32[3,2] 1 4 2 5 3 6"},
    {ON_CODES("Int8Slice", HALVES INT("dim", 1) INT("start_idx", 1) INT("end_idx", 2)), MATRIX,
     "FP32[2,1] 2 5"},
    {ON_CODES("Int8Slice", HALVES INT("dim", 1) INT("start_idx", 1) INT("end_idx", 3)
                               INTS("starts", 0, 0) INTS("ends", -1, 1)),
     MATRIX, "FP32[2,2] 2 3 5 6"},
    {ON_CODES("Int8ResizeNearest", HALVES INTS("output_size", 5, 1)), PIXEL,
     "FP32[1,4,1,1] 1 1 2 2"},
    {OP("Int8GivenTensorFill", "", "q", SIZES(2) HALVES "arg { name: 'values' s: '\\000\\377' }")
         OP("Int8Dequantize", "'q'", "w", "") ON_X_W("Sum", ""),
     "FP32[2] 1 2", "FP32[2] -2.5 126"},
};

/* `expected` is part of the message. */
static const NetExample REFUSALS[] = {
    {ON_X("Dropout", ""), MATRIX, "'is_test' must be 1"},
    {ON_X("Scale", REAL("scale", 2) REAL("scale", 3)), MATRIX, "'scale' is given twice"},
    {ON_X("Reshape", SIZES(3, 2) SIZES(1, 6)), MATRIX, "'shape' is given twice"},
    {ON_X("Alias", "") OP("Relu", "'x'", "x", ""), MATRIX, "overwrites the blob 'x'"},
    {FILL("w", SIZES(1, 1, 1, 1), 1) ON_X_W("Conv", INT("kernel", 1) INT("float16_compute", 1)),
     IMAGE, "'float16_compute'"},
    {FILL("w", SIZES(1, 1, 1, 1), 1) ON_X_W("Conv", INT("kernel", 2)), IMAGE, "'w'"},
    {FILL("w", SIZES(1, 1, 1, 1), 1) ON_X_W("Conv", INT("kernel", 1) INT("group", 0)), IMAGE,
     "'group' is 0"},
    {ON_X("MaxPool", INT("kernel", 1)), "FP32[1,1,1,1,1] 1", "3-D kernels"},
    {FILL("w", SIZES(2), 1, 2) ON_X_W("Add", INT("broadcast", 1)), MATRIX, "'w' of shape [2]"},
    {FILL("w", SIZES(3), 1, 2) ON_X_W("Add", ""), MATRIX, "'values' has 2"},
    {ON_X("LRN", INT("size", 2)), IMAGE, "'size' is 2"},
    {ON_X("LRN", INT("size", 4097)), IMAGE, "past the limit of 4095"},
    {ON_X("MaxPool", INTS("kernels", 2, 2) INT("kernel_h", 1) INT("kernel_w", 1)), IMAGE,
     "has both 'kernels' and"},
    {ON_X("Reshape", SIZES(4, -1)), MATRIX, "'x' of shape [2, 3] cannot take"},
    {ON_X("Transpose", INTS("axes", 1, 1)), MATRIX, "'axes' must list"},
    {ON_X("ExpandDims", INTS("dims", 3)), MATRIX, "'dims' has the axis 3"},
    {ON_X("Slice", INTS("starts", 2) INTS("ends", 1)), MATRIX, "selects nothing"},
    {ON_CODES("Int8Slice", HALVES INT("dim", -1) INT("start_idx", 1) INT("end_idx", 2)), MATRIX,
     "'dim' is -1"},
    {ON_X("Slice", ""), MATRIX, "needs 'starts'"},
    {ON_X("ResizeNearest", REAL("width_scale", 1e30)), IMAGE, "the scale 1e+30"},
    {ON_CODES("Int8Transpose", ""), MATRIX, "those of blob 'q'"},
};

static bool lower_example(const NetExample *example, const Tensor *x, Lowered *lowered,
                          Error *error)
{
    char text[4096];
    snprintf(text, sizeof text, "%sexternal_input: 'x' external_output: 'y'", example->net);
    const LowerRequest request = {.inputs = &(GivenInput){"x", x->type, x->shape},
                                  .input_count = 1};
    return lower_model(scratch_file("net.pbtxt", text), &request, lowered, error);
}

START_TEST(gives_the_worked_result)
{
    Arena arena = {0};
    Error error;
    Lowered lowered;
    const Tensor x = tensor_parse(&arena, RESULTS[_i].x);
    const Tensor y = tensor_parse(&arena, RESULTS[_i].expected);
    ASSERT_OK(lower_example(&RESULTS[_i], &x, &lowered, &error), &error);
    ASSERT_OK(graph_validate(lowered.graph, LEVEL_8K, &error), &error);
    ASSERT_OK(run_and_compare(lowered.graph, &x, &y, &error), &error);
    graph_destroy(lowered.graph);
    arena_release(&arena);
}
END_TEST

START_TEST(is_refused_by_name)
{
    Arena arena = {0};
    Error error;
    Lowered lowered;
    const Tensor x = tensor_parse(&arena, REFUSALS[_i].x);
    ck_assert(!lower_example(&REFUSALS[_i], &x, &lowered, &error));
    ck_assert_msg(strstr(error.message, REFUSALS[_i].expected), "%s", error.message);
    arena_release(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_the_worked_result, 0, COUNT_OF(RESULTS));
    tcase_add_loop_test(tests, is_refused_by_name, 0, COUNT_OF(REFUSALS));
}
