/* MIL's data movement. The examples' values are NumPy's. */
#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/random.h"
#include "tests/support/mil_examples.h"
#include "tests/support/testing.h"

static const MilExample EXAMPLES[] = {
    {.text =
         {"tensor<fp32, [2, 3]> x",
          "tensor<fp32, [1, 2, 3]> y = reshape(x = x, shape = tensor<int32, [3]>([0, -1, 0]));"},
     .count = 6,
     .expected = {0, 1, 2, 3, 4, 5}},
    {.text =
         {"tensor<fp32, [2, 3]> x",
          "tensor<fp32, [3, 2]> y = reshape_like(x = x, ref_tensors = (x, x), begins = (int32(-1), "
          "int32(0)), ends = (int32(0), int32(1)), end_masks = (bool(true), bool(false)));"},
     .count = 6,
     .expected = {0, 1, 2, 3, 4, 5}},
    {.text =
         {"tensor<fp32, [2]> x",
          "tensor<fp32, [1, 2, 1]> y = expand_dims(x = x, axes = tensor<int32, [2]>([-1, 0]));"},
     .count = 2,
     .expected = {0, 1}},
    {.text = {"tensor<fp32, [1, 2, 1]> x",
              "tensor<fp32, [2, 1]> y = squeeze(x = x, axes = tensor<int32, [2]>([0, 1]));"},
     .count = 2,
     .expected = {0, 1}},
    {.text = {"tensor<fp32, [2, 1, 3]> x",
              "tensor<fp32, [2, 3]> y = flatten2d(x = x, axis = int32(-1));"},
     .count = 6,
     .expected = {0, 1, 2, 3, 4, 5}},
    {.text = {"tensor<fp32, [2, 3]> x",
              "tensor<fp32, [3, 2]> y = transpose(x = x, perm = tensor<int32, [2]>([-1, 0]));"},
     .count = 6,
     .expected = {0, 3, 1, 4, 2, 5}},
    {.text = {"tensor<int32, [2, 2]> x, tensor<int32, [2, 2]> i",
              "tensor<int32, [4, 2]> y = concat(values = (x, i), axis = int32(0), interleave = "
              "bool(true));"},
     .data = {{0, 1, 2, 3}, {5, 6, 7, 8}},
     .count = 8,
     .expected = {0, 1, 5, 6, 2, 3, 7, 8}},
    {.text =
         {"tensor<fp32, [2, 2]> x",
          "tensor<fp32, [2, 0]> e = slice_by_size(x = x, begin = tensor<int32, [2]>([0, 1]), size ="
          " tensor<int32, [2]>([2, 0])); tensor<fp32, [2, 2]> y = concat(values = (e, x, e), axis ="
          " int32(1));"},
     .count = 4,
     .expected = {0, 1, 2, 3}},
    {.text = {"tensor<int32, [2, 2]> x, tensor<int32, [2, 2]> i",
              "tensor<int32, [2, 2, 2]> y = stack(values = (x, i), axis = int32(-1));"},
     .data = {{0, 1, 2, 3}, {5, 6, 7, 8}},
     .count = 8,
     .expected = {0, 5, 1, 6, 2, 7, 3, 8}},
    {.text =
         {"tensor<fp32, [2, 3]> x",
          "tensor<fp32, [2, 1]> a, tensor<fp32, [2, 0]> b, tensor<fp32, [2, 2]> y = split(x = x, "
          "axis = int32(1), split_sizes = tensor<int32, [3]>([1, 0, 2]));"},
     .count = 4,
     .expected = {1, 2, 4, 5}},
    {.text = {"tensor<fp32, [1, 2]> x",
              "tensor<fp32, [2, 4]> y = tile(x = x, reps = tensor<int32, [2]>([2, 2]));"},
     .count = 8,
     .expected = {0, 1, 0, 1, 0, 1, 0, 1}},
    {.text = {"tensor<fp32, [2, 3]> x", "tensor<fp32, [2, 3]> y = reverse(x = x);"},
     .count = 6,
     .expected = {5, 4, 3, 2, 1, 0}},
    {.text = {"tensor<fp32, [2, 3]> x",
              "tensor<fp32, [3, 6]> y = pad(x = x, pad = tensor<int32, [4]>([1, 0, 2, 1]), mode = "
              "string(\"reflect\"));"},
     .count = 18,
     .expected = {5, 4, 3, 4, 5, 4, 2, 1, 0, 1, 2, 1, 5, 4, 3, 4, 5, 4}},
    {.text = {"tensor<fp32, [2, 2]> x",
              "tensor<fp32, [3, 5]> y = pad(x = x, pad = tensor<int32, [4]>([0, 1, 2, 1]), mode = "
              "string(\"replicate\"));"},
     .count = 15,
     .expected = {0, 0, 0, 1, 1, 2, 2, 2, 3, 3, 2, 2, 2, 3, 3}},
    {.text =
         {"tensor<fp32, [2, 2]> x",
          "tensor<fp32, [2, 0]> e = slice_by_size(x = x, begin = tensor<int32, [2]>([0, 1]), size ="
          " tensor<int32, [2]>([2, 0])); tensor<fp32, [2, 2]> y = pad(x = e, pad = tensor<int32, "
          "[2]>([1, 1]), constant_val = fp32(7));"},
     .count = 4,
     .expected = {7, 7, 7, 7}},
    {.text = {"tensor<fp32, [1, 8, 1, 2]> x",
              "tensor<fp32, [1, 2, 2, 4]> y = pixel_shuffle(x = x, upscale_factor = int32(2));"},
     .count = 16,
     .expected = {0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15}},
    {.text = {"tensor<fp32, [1, 8, 1, 2]> x",
              "tensor<fp32, [1, 2, 2, 4]> y = depth_to_space(x = x, block_size = int32(2));"},
     .count = 16,
     .expected = {0, 4, 1, 5, 8, 12, 9, 13, 2, 6, 3, 7, 10, 14, 11, 15}},
    {.text =
         {"tensor<fp32, [1, 2, 2, 4]> x",
          "tensor<fp32, [1, 8, 1, 2]> y = pixel_unshuffle(x = x, downscale_factor = uint32(2));"},
     .count = 16,
     .expected = {0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15}},
    {.text = {"tensor<fp32, [1, 2, 2, 4]> x",
              "tensor<fp32, [1, 8, 1, 2]> y = space_to_depth(x = x, block_size = int32(2));"},
     .count = 16,
     .expected = {0, 2, 8, 10, 1, 3, 9, 11, 4, 6, 12, 14, 5, 7, 13, 15}},
    {.text = {"tensor<fp32, [1, 3, 4]> x",
              "tensor<fp32, [1, 2, 1]> y = crop(x = x, crop_height = tensor<int32, [2]>([1, 0]), "
              "crop_width = tensor<int32, [2]>([2, 1]));"},
     .count = 2,
     .expected = {6, 10}},
    {.text =
         {"tensor<fp32, [2, 4]> x",
          "tensor<fp32, [1, 3]> y = slice_by_size(x = x, begin = tensor<int32, [2]>([-1, 1]), size "
          "= tensor<int32, [2]>([1, -1]));"},
     .count = 3,
     .expected = {5, 6, 7}},
    {.text =
         {"tensor<fp32, [3, 4]> x, tensor<int32, [2]> i",
          "tensor<fp32, [2, 2]> y = slice_by_size(x = x, begin = i, size = tensor<int32, [2]>([2, "
          "2]));"},
     .data = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, {1, -3}},
     .count = 4,
     .expected = {5, 6, 9, 10}},
    {.text = {"tensor<bool, [3]> x, tensor<int32, [4]> i",
              "tensor<bool, [4]> y = gather(x = x, indices = i);"},
     .data = {{1, 0, 0}, {2, -3, 1, 0}},
     .count = 4,
     .expected = {0, 1, 0, 1}},
    {.text = {"tensor<fp32, [3]> x", "tensor<fp32, []> y = gather(x = x, indices = int32(-1));"},
     .count = 1,
     .expected = {2}},
    {.text = {"tensor<fp32, [2, 3]> x, tensor<int32, [1, 3]> i",
              "tensor<fp32, [1, 3]> y = gather_along_axis(x = x, indices = i, axis = int32(0));"},
     .data = {{0, 1, 2, 3, 4, 5}, {1, 0, -1}},
     .count = 3,
     .expected = {3, 1, 5}},
    {.text = {"tensor<fp32, [2, 3, 2]> x, tensor<int32, [2, 2]> i",
              "tensor<fp32, [2, 2]> y = gather_nd(x = x, indices = i);"},
     .data = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, {1, -1, 0, 1}},
     .count = 4,
     .expected = {10, 11, 2, 3}},
    {.text = {"tensor<fp32, [2, 3, 2]> x, tensor<int32, [2, 2]> i",
              "tensor<fp32, [2]> y = gather_nd(x = x, indices = i, batch_dims = int32(1));"},
     .data = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, {2, 1, 1, 0}},
     .count = 2,
     .expected = {5, 8}},
    {.text =
         {"tensor<int32, [2]> x",
          "tensor<int32, [3, 2]> y = one_hot(indices = x, one_hot_vector_size = int32(3), axis = "
          "int32(0));"},
     .data = {{2, 0}},
     .count = 6,
     .expected = {0, 1, 0, 0, 1, 0}},
    {.text = {"tensor<fp32, [3, 4]> x",
              "tensor<fp32, [3, 4]> y = band_part(x = x, lower = int32(1), upper = int32(0));"},
     .count = 12,
     .expected = {0, 0, 0, 0, 4, 5, 0, 0, 0, 9, 10, 0}},
    {.text = {"tensor<fp16, [6]> x",
              "tensor<fp16, [6]> v, tensor<int32, [6]> y = topk(x = x, k = int32(-1));"},
     .data = {{1, -INFINITY, NAN, 1, INFINITY, -INFINITY}},
     .count = 6,
     .expected = {4, 0, 3, 1, 5, 2}},
    {.text = {"tensor<fp32, [6]> x",
              "tensor<fp32, [6]> v, tensor<uint16, [6]> y = topk(x = x, k = int32(6), ascending = "
              "bool(true), output_indices_dtype = string(\"uint16\"));"},
     .data = {{1, -INFINITY, NAN, 1, INFINITY, -INFINITY}},
     .count = 6,
     .expected = {1, 5, 0, 3, 4, 2}},
    {.text =
         {"tensor<int32, [3, 2]> x",
          "tensor<int32, [2, 2]> y = topk(x = x, k = int32(2), axis = int32(0), return_indices = "
          "bool(false));"},
     .data = {{16777217, -2147483648, 16777216, -2147483648, 16777218, 3}},
     .count = 4,
     .expected = {16777218, 3, 16777217, -2147483648}},
    {.text =
         {"tensor<fp32, [2, 2]> x",
          "tensor<fp32, [2, 0]> e = slice_by_size(x = x, begin = tensor<int32, [2]>([0, 1]), size ="
          " tensor<int32, [2]>([2, 0])); tensor<int32, [2]> y = shape(x = e);"},
     .count = 2,
     .expected = {2, 0}},
    {.text =
         {"tensor<fp32, [1]> x",
          "tensor<int32, [3]> y = range_1d(start = int32(5), end = int32(-2), step = int32(-3));"},
     .count = 3,
     .expected = {5, 2, -1}},
    {.text =
         {"tensor<fp32, [1]> x",
          "tensor<fp32, [4]> y = range_1d(start = fp32(0.5), end = fp32(1.5), step = fp32(0.25));"},
     .count = 4,
     .expected = {0.5, 0.75, 1, 1.25}},
    {.text =
         {"tensor<fp32, [1]> x",
          "tensor<bool, [2, 1]> y = fill(shape = tensor<int32, [2]>([2, 1]), value = bool(true));"},
     .count = 2,
     .expected = {1, 1}},
    {.text = {"tensor<fp32, [3]> x",
              "tensor<fp16, [3]> y = fill_like(ref_tensor = x, value = fp16(2.5));"},
     .count = 3,
     .expected = {2.5, 2.5, 2.5}},
};

static const MilRefusal REFUSALS[] = {
    {"tensor<int32, [4]> y = range_1d(start = int32(0), end = int32(2147483647), step = int32(1));",
     "too many steps"},
    {"tensor<fp32, [2, 3]> y = crop(x = x);", "at least 3 axes"},
    {"tensor<fp32, [2]> y = reshape(x = x, shape = tensor<int32, [2]>([4, -1]));",
     "cannot reshape [2, 3] to [4, ?]"},
    {"tensor<fp32, [2]> y = reshape(x = x, shape = tensor<int32, [2]>([-1, -1]));", "one -1"},
    {"tensor<fp32, [2]> y = transpose(x = x, perm = tensor<int32, [1]>([0]));",
     "'perm' has 1 elements"},
    {"tensor<fp32, [2]> y = concat(values = (x, fp32(1)), axis = int32(0));", "cannot join"},
    {"tensor<fp32, [2]> y = split(x = x, axis = int32(1), num_splits = int32(0));",
     "1 results for 0 parts"},
    {"tensor<fp32, [2]> y = tile(x = x, reps = tensor<int32, [2]>([1, 0]));", "must be positive"},
    {"tensor<fp32, [2]> y = pad(x = x, pad = tensor<int32, [2]>([3, 0]), mode = "
     "string(\"reflect\"));",
     "each must be 0 to 2"},
    {"tensor<fp32, [2]> y = slice_by_index(x = x, begin = tensor<int32, [2]>([0, 0]), end = "
     "tensor<int32, [2]>([1, 1]), stride = tensor<int32, [2]>([1, 0]));",
     "stride of axis 1 is 0"},
    {"tensor<fp32, [2]> y = slice_by_size(x = x, begin = tensor<int32, [2]>([0, 2]), size = "
     "tensor<int32, [2]>([1, 2]));",
     "cannot take 2 elements"},
    {"tensor<fp32, [2]> y = gather(x = x, indices = int32(2));", "index 2 is out of range"},
    {"tensor<fp32, [2]> y = gather(x = x, indices = int32(-1), validate_indices = bool(true));",
     "index -1 is out of range"},
    {"tensor<fp32, [2]> y = topk(x = x, k = int32(4));", "cannot choose 4 of 3"},
    {"tensor<fp32, [2]> y = range_1d(start = int32(0), end = int32(1), step = int32(0));",
     "steps of 0"},
    {"tensor<fp32, [2]> y = pixel_shuffle(x = x, upscale_factor = int32(2));", "must have rank 4"},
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

enum { ROUNDS = 300 };

/* One axis of a random slice, with the indices that Python's rules give it. */
typedef struct {
    int size, begin, end, stride;
    bool begin_mask, end_mask, squeeze_mask;
    int count, indices[5];
} AxisSlice;

static int draw(Random *random, int low, int high)
{
    return (int)random_between(random, low, high);
}

static AxisSlice random_axis_slice(Random *random, bool may_squeeze)
{
    AxisSlice slice = {.size = draw(random, 1, 5)};
    slice.squeeze_mask = may_squeeze && draw(random, 0, 3) == 0;
    slice.begin =
        slice.squeeze_mask ? draw(random, -slice.size, slice.size - 1) : draw(random, -7, 7);
    slice.end = draw(random, -7, 7);
    slice.stride = draw(random, 1, 3);
    slice.stride *= draw(random, 0, 1) ? 1 : -1;
    slice.begin_mask = draw(random, 0, 1);
    slice.end_mask = draw(random, 0, 1);
    const int begin = slice.begin + (slice.begin < 0 ? slice.size : 0);
    const int end = slice.end + (slice.end < 0 ? slice.size : 0);
    if (slice.squeeze_mask) {
        slice.indices[slice.count++] = slice.begin_mask ? 0 : begin;
        return slice;
    }
    for (int step = 0, inside = 0; step < slice.size; step++) {
        const bool forwards = slice.stride > 0;
        const int i = forwards ? step : slice.size - 1 - step;
        const bool has_begun = slice.begin_mask || (forwards ? i >= begin : i <= begin);
        const bool has_ended = !slice.end_mask && (forwards ? i >= end : i <= end);
        if (has_begun && !has_ended && inside++ % slice.stride == 0)
            slice.indices[slice.count++] = i;
    }
    return slice;
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

/* Replaces the slice of x with its negation, which also works when the slice is empty. */
START_TEST(slices_are_read_and_replaced_as_by_loops)
{
    Random random = random_stream(1, "slices");
    for (int round = 0; round < ROUNDS; round++) {
        const AxisSlice a = random_axis_slice(&random, true), b = random_axis_slice(&random, false);
        char inputs[64], part[32], bounds[400], body[1200];
        snprintf(inputs, sizeof inputs, "tensor<fp32, [%d, %d]> x", a.size, b.size);
        if (a.squeeze_mask)
            snprintf(part, sizeof part, "%d", b.count);
        else
            snprintf(part, sizeof part, "%d, %d", a.count, b.count);
        snprintf(bounds, sizeof bounds,
                 "begin = tensor<int32, [2]>([%d, %d]), end = tensor<int32, [2]>([%d, %d]), "
                 "stride = tensor<int32, [2]>([%d, %d]), begin_mask = tensor<bool, [2]>([%s, %s]), "
                 "end_mask = tensor<bool, [2]>([%s, %s]), "
                 "squeeze_mask = tensor<bool, [2]>([%s, false])",
                 a.begin, b.begin, a.end, b.end, a.stride, b.stride, truth(a.begin_mask),
                 truth(b.begin_mask), truth(a.end_mask), truth(b.end_mask), truth(a.squeeze_mask));
        const bool is_empty = a.count * b.count == 0;
        snprintf(body, sizeof body,
                 "tensor<fp32, [%s]> s = slice_by_index(x = x, %s);"
                 "tensor<fp32, [%s]> n = mul(x = s, y = fp32(-1));"
                 "tensor<fp32, [%d, %d]> y = slice_update(x = x, update = n, %s);",
                 part, bounds, part, a.size, b.size, bounds);
        MilExample read = {.text = {inputs, body, "s"}};
        MilExample replaced = {.text = {inputs, body}, .count = a.size * b.size};
        for (int i = 0; i < replaced.count; i++)
            replaced.expected[i] = i;
        for (int i = 0; i < a.count; i++) {
            for (int j = 0; j < b.count; j++) {
                const int offset = a.indices[i] * b.size + b.indices[j];
                read.expected[read.count++] = offset;
                replaced.expected[offset] = -offset;
            }
        }
        if (!is_empty)
            assert_mil_example(&read);
        assert_mil_example(&replaced);
    }
}
END_TEST

START_TEST(gathers_agree_with_loops)
{
    Random random = random_stream(1, "gathers");
    for (int round = 0; round < ROUNDS; round++) {
        const int batches = draw(&random, 1, 2), outer = draw(&random, 1, 2);
        const int size = draw(&random, 1, 4), inner = draw(&random, 1, 2);
        const int count = draw(&random, 1, 3);
        char inputs[128], body[200];
        snprintf(inputs, sizeof inputs,
                 "tensor<fp16, [%d, %d, %d, %d]> x, tensor<int32, [%d, %d]> i", batches, outer,
                 size, inner, batches, count);
        snprintf(body, sizeof body,
                 "tensor<fp16, [%d, %d, %d, %d]> y = "
                 "gather(x = x, indices = i, axis = int32(-2), batch_dims = int32(1));",
                 batches, outer, count, inner);
        MilExample example = {.text = {inputs, body, .opset = 16}};
        for (int i = 0; i < batches * count; i++)
            example.data[1][i] = draw(&random, -size, size - 1);
        for (int row = 0; row < batches * outer; row++) {
            for (int i = 0; i < count; i++) {
                const int index = ((int)example.data[1][row / outer * count + i] + size) % size;
                for (int j = 0; j < inner; j++)
                    example.expected[example.count++] = (row * size + index) * inner + j;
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
    tcase_add_test(tests, slices_are_read_and_replaced_as_by_loops);
    tcase_add_test(tests, gathers_agree_with_loops);
}
