/* MIL's compressed weights and quantization. The examples' values are from coremltools'
 * decompression functions and NumPy. */
#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/random.h"
#include "tests/support/mil_examples.h"
#include "tests/support/testing.h"

static const MilExample EXAMPLES[] = {
    {.text =
         {"",
          "tensor<fp16, [2, 3]> y = constexpr_affine_dequantize()[axis = int32(-1), quantized_data "
          "= tensor<uint8, [2, 3]>([[0, 255, 7], [200, 3, 128]]), zero_point = uint8(128), scale = "
          "tensor<fp16, [3]>([0.3, 0.7002, 1.1])];",
          .opset = 16},
     .count = 6,
     .expected = {-38.40625, 88.9375, -133, 21.609375, -87.5, 0}},
    {.text =
         {"",
          "tensor<fp16, [2, 4]> y = constexpr_blockwise_shift_scale(data = tensor<int4, [2, "
          "4]>([[-8, 7, 1, 2], [3, -4, 5, 6]]), scale = tensor<fp16, [2, 2]>([[0.3, 0.7002], [1.1, "
          "2.0]]), offset = tensor<fp16, [2, 2]>([[0.09998, -1.3], [2.699, 0.0]]));"},
     .count = 8,
     .expected = {-2.431640625, 2.0703125, 1.611328125, 2.310546875, 0.330810546875, -7.3671875, 10,
                  12}},
    {.text =
         {"",
          "tensor<fp32, [1]> y = constexpr_cast(source_val = tensor<fp16, [1]>([0.1]), output_dtype"
          " = string(\"fp32\"));"},
     .count = 1,
     .expected = {0.0999755859375}},
    {.text =
         {"",
          "tensor<fp32, [5]> y = constexpr_lut_to_dense()[indices = tensor<uint8, [2]>([108, 3]), "
          "lut = tensor<fp32, [4]>([5, 6, 7, 8]), shape = tensor<uint32, [1]>([5])];",
          .opset = 16},
     .count = 5,
     .expected = {5, 8, 7, 6, 8}},
    {.text =
         {"",
          "tensor<int8, [64]> t = const()[val = tensor<int8, [64]>([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, "
          "10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, "
          "32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, "
          "54, 55, 56, 57, 58, 59, 60, 61, 62, 63])]; tensor<int8, [4]> y = "
          "constexpr_lut_to_dense()[indices = tensor<uint8, [3]>([201, 158, 3]), lut = t, shape = "
          "tensor<uint32, [1]>([4])];",
          .opset = 16},
     .count = 4,
     .expected = {9, 59, 57, 0}},
    {.text =
         {"",
          "tensor<fp16, [4, 2]> y = constexpr_lut_to_dense(indices = tensor<uint1, [2, 2]>([[0, 1],"
          " [1, 1]]), lut = tensor<fp16, [1, 2, 2, 2]>([[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]]), "
          "vector_axis = int32(0));"},
     .count = 8,
     .expected = {1, 7, 2, 8, 3, 7, 4, 8}},
    {.text =
         {"",
          "tensor<fp16, [2, 4]> y = constexpr_lut_to_dense(indices = tensor<uint1, [2, 2]>([[0, 1],"
          " [1, 1]]), lut = tensor<fp16, [1, 2, 2, 2]>([[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]]), "
          "vector_axis = int32(1));"},
     .count = 8,
     .expected = {1, 2, 7, 8, 3, 4, 7, 8}},
    {.text =
         {"",
          "tensor<fp32, [3, 3]> y = constexpr_sparse_to_dense()[nonzero_data = tensor<fp32, "
          "[3]>([4, 5, 6]), mask = tensor<uint8, [2]>([12, 1]), shape = tensor<uint32, [2]>([3, "
          "3])];",
          .opset = 16},
     .count = 9,
     .expected = {0, 0, 4, 5, 0, 0, 0, 0, 6}},
    {.text =
         {"",
          "tensor<fp32, [2]> y = constexpr_sparse_to_dense(nonzero_data = tensor<fp32, [0]>([]), "
          "mask = tensor<uint1, [2]>([0, 0]));"},
     .count = 2,
     .expected = {0, 0}},
    {.text =
         {"",
          "tensor<uint1, [4, 2]> m, tensor<fp16, [6]> v = constexpr_lut_to_sparse(indices_mask = "
          "tensor<uint1, [2, 2]>([[1, 0], [1, 1]]), indices_nonzero_data = tensor<uint1, [3]>([1, "
          "0, 1]), lut = tensor<fp16, [1, 2, 2, 2]>([[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]]), "
          "vector_axis = int32(0)); tensor<fp16, [4, 2]> y = constexpr_sparse_to_dense(nonzero_data"
          " = v, mask = m);"},
     .count = 8,
     .expected = {3, 0, 4, 0, 1, 7, 2, 8}},
    {.text =
         {"",
          "tensor<uint1, [2, 2]> m, tensor<fp16, [3]> v = "
          "constexpr_sparse_blockwise_shift_scale(data_mask = tensor<uint1, [2, 2]>([[1, 0], [1, "
          "1]]), nonzero_data = tensor<int8, [3]>([3, -2, 5]), scale = tensor<fp16, [2, 1]>([[0.5],"
          " [4.0]]), offset = tensor<int8, [2, 1]>([[1], [2]])); tensor<fp16, [2, 2]> y = "
          "constexpr_sparse_to_dense(nonzero_data = v, mask = m);"},
     .count = 4,
     .expected = {1, 0, -16, 12}},
    {.text =
         {"tensor<fp32, [2, 3]> x",
          "tensor<uint8, [2, 3]> q = quantize(input = x, scale = tensor<fp32, [2]>([2.0, 0.5]), "
          "zero_point = tensor<uint8, [2]>([3, 250]), axis = int32(0), output_dtype = "
          "string(\"uint8\")); tensor<int32, [2, 3]> y = cast(x = q, dtype = string(\"int32\"));"},
     .data = {{5, 7, -INFINITY, 1.25, 3, -124.25}},
     .count = 6,
     .expected = {5, 7, 0, 252, 255, 2}},
    {.text =
         {"tensor<int8, [2, 2]> x",
          "tensor<fp16, [2, 2]> y = dequantize(input = x, scale = tensor<fp16, [2]>([2.0, 0.5]), "
          "zero_point = int8(-128), axis = int32(1));"},
     .data = {{127, -128, 0, 3}},
     .count = 4,
     .expected = {510, 0, 256, 65.5}},
};

static const MilRefusal REFUSALS[] = {
    {"tensor<fp32, [2]> y = constexpr_blockwise_shift_scale(data = tensor<int8, [3]>([1, 2, "
     "3]), scale = tensor<fp32, [2]>([1, 2]));",
     "does not cut [3] into equal blocks"},
    {"tensor<fp32, [2]> y = constexpr_blockwise_shift_scale(data = x, scale = tensor<fp32, [1,"
     " 1]>([[1]]));",
     "must be a constant tensor"},
    {"tensor<fp32, [2]> y = constexpr_lut_to_dense(indices = tensor<uint2, [2]>([3, 0]), lut ="
     " tensor<fp32, [1, 2, 1]>([[[1], [2]]]));",
     "must be uint1"},
    {"tensor<fp32, [2]> y = constexpr_lut_to_dense(indices = tensor<uint8, [1]>([3]), lut = "
     "tensor<fp32, [2]>([1, 2]), shape = tensor<uint32, [1]>([9]));",
     "has 1 bytes"},
    {"tensor<fp32, [2]> y = constexpr_sparse_to_dense(nonzero_data = tensor<fp32, [1]>([1]), "
     "mask = tensor<uint1, [2]>([1, 1]));",
     "2 bits set"},
    {"tensor<fp32, [2]> y = quantize(input = x, scale = fp32(0), output_dtype = "
     "string(\"int8\"));",
     "'scale' has 0"},
    {"tensor<fp32, [2]> y = quantize(input = x, scale = tensor<fp32, [2]>([1, 2]), axis = "
     "int32(1), output_dtype = string(\"int8\"));",
     "does not suit axis 1"},
};

START_TEST(examples_give_their_values)
{
    assert_mil_example(&EXAMPLES[_i]);
}
END_TEST

START_TEST(bad_arguments_are_named)
{
    assert_mil_refusal(&REFUSALS[_i]);
}
END_TEST

START_TEST(quantize_rounds_as_a_true_division_does)
{
    Random random = random_stream(1, "ties");
    for (int round = 0; round < 200; round++) {
        const float scale = (float)random_real(&random, 0.001, 3);
        char body[200];
        snprintf(body, sizeof body,
                 "tensor<int8, [30]> y = "
                 "quantize(input = x, scale = fp32(%a), output_dtype = string(\"int8\"));",
                 (double)scale);
        MilExample example = {.text = {"tensor<fp32, [30]> x", body}};
        while (example.count < 30) {
            const float tie = ((float)random_between(&random, -130, 130) + 0.5F) * scale;
            const float near[] = {nextafterf(tie, -INFINITY), tie, nextafterf(tie, INFINITY)};
            for (size_t i = 0; i < COUNT_OF(near); i++) {
                example.data[0][example.count] = near[i];
                example.expected[example.count++] = fminf(fmaxf(rintf(near[i] / scale), -128), 127);
            }
        }
        assert_mil_example(&example);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, examples_give_their_values, 0, COUNT_OF(EXAMPLES));
    tcase_add_loop_test(tests, bad_arguments_are_named, 0, COUNT_OF(REFUSALS));
    tcase_add_test(tests, quantize_rounds_as_a_true_division_does);
}
