/* The sliding-window blocks against plain loops. */
#include <math.h>

#include "tests/support/block_bench.h"
#include "tosa/number.h"

static const DType WINDOW_TYPES[] = {DTYPE_FP32, DTYPE_FP16, DTYPE_BF16, DTYPE_INT8};

static Dim span_of(const Window *window, int axis)
{
    return (window->kernel[axis] - 1) * window->dilation[axis] + 1;
}

/* The size of the result, found by trying each position. */
static Dim result_size(const Window *window, int axis, Dim size, bool is_transposed)
{
    const Dim padding = window->before[axis] + window->after[axis];
    if (is_transposed)
        return (size - 1) * window->stride[axis] + span_of(window, axis) - padding;
    Dim count = 0;
    while (count * window->stride[axis] + span_of(window, axis) <= size + padding)
        count++;
    return count;
}

/* A window, and the shapes of an image that it fits and of the result. */
typedef struct {
    Window window;
    Shape image, result;
} Geometry;

static Geometry random_geometry(Dim in_channels, Dim out_channels, bool is_transposed)
{
    const Dim batch = bench_pick(1, 2), most_padding = bench_pick(0, 2) * 2,
              most_dilation = bench_pick(0, 1) * 2 + 1;
    Geometry geometry = {.image = SHAPE(batch, 0, 0, in_channels),
                         .result = SHAPE(batch, 0, 0, out_channels)};
    Window *window = &geometry.window;
    for (int axis = 0; axis < 2; axis++) {
        while (geometry.result.dims[1 + axis] < 1) {
            const Dim size = bench_pick(1, is_transposed ? 4 : 7);
            window->kernel[axis] = bench_pick(1, 4);
            window->stride[axis] = bench_pick(1, 4);
            window->dilation[axis] = bench_pick(1, most_dilation);
            window->before[axis] = bench_pick(is_transposed ? -most_padding : 0, most_padding);
            window->after[axis] = bench_pick(is_transposed ? -most_padding : 0, most_padding);
            geometry.image.dims[1 + axis] = size;
            geometry.result.dims[1 + axis] = result_size(window, axis, size, is_transposed);
        }
    }
    return geometry;
}

/* The offset in the image of channel 0 of the cell that `tap` joins to the result's element at
 * `place`, or -1 if there is none. */
static Dim cell_at(const Geometry *geometry, const Shape *place, Dim tap, bool is_transposed)
{
    const Window *window = &geometry->window;
    const Dim taps[] = {tap / window->kernel[1], tap % window->kernel[1]};
    Dim offset = place->dims[0];
    for (int axis = 0; axis < 2; axis++) {
        const Dim shift = taps[axis] * window->dilation[axis] - window->before[axis];
        const Dim position = place->dims[1 + axis], stride = window->stride[axis];
        const Dim size = geometry->image.dims[1 + axis];
        const Dim cell = is_transposed ? (position - shift) / stride : position * stride + shift;
        if (cell < 0 || cell >= size || (is_transposed && cell * stride + shift != position))
            return -1;
        offset = offset * size + cell;
    }
    return offset * geometry->image.dims[3];
}

static void check_convolution(DType type, bool is_transposed)
{
    bench_begin();
    const Dim groups = bench_pick(1, 3), inputs = bench_pick(1, 3), outputs = bench_pick(1, 3);
    const Geometry geometry = random_geometry(groups * inputs, groups * outputs, is_transposed);
    const Dim *kernel = geometry.window.kernel, taps = kernel[0] * kernel[1];
    const DType sum_type = type == DTYPE_INT8 ? DTYPE_INT32 : type;
    const Tensor image = bench_whole_numbers(type, geometry.image);
    const Tensor weights =
        bench_whole_numbers(type, SHAPE(groups * outputs, kernel[0], kernel[1], inputs));
    const Tensor bias = bench_whole_numbers(sum_type, SHAPE(groups * outputs));
    Convolution layer = {.window = geometry.window, .groups = groups};
    layer.window.kernel[0] = layer.window.kernel[1] = 0;
    layer.weights = bench_pick(0, 3) ? bench_constant(weights) : bench_input(weights);
    layer.bias = bench_pick(0, 1) ? bench_constant(bias) : NULL;
    if (type == DTYPE_INT8) {
        layer.input_zero_point = (int32_t)bench_pick(-128, 127);
        layer.weight_zero_point = (int32_t)bench_pick(-128, 127);
    }
    const Tensor actual =
        bench_run((is_transposed ? emit_transposed_convolution
                                 : emit_convolution)(LOWERING, bench_input(image), &layer));
    expect_form(&actual, sum_type, geometry.result);
    if (groups > 1 && inputs == 1)
        ck_assert_int_eq(bench.op_counts[OP_DEPTHWISE_CONV2D], 1);

    for (Dim i = 0; i < tensor_count(&actual); i++) {
        const Shape place = shape_coordinates(&actual.shape, i);
        const Dim channel = place.dims[3];
        double sum = 0;
        for (Dim tap = 0; tap < taps; tap++) {
            const Dim cell = cell_at(&geometry, &place, tap, is_transposed);
            for (Dim c = 0; cell >= 0 && c < inputs; c++)
                sum += (tensor_real(&image, cell + channel / outputs * inputs + c) -
                        layer.input_zero_point) *
                       (tensor_real(&weights, (channel * taps + tap) * inputs + c) -
                        layer.weight_zero_point);
        }
        sum = cast_number(sum, sum_type) + (layer.bias ? tensor_real(&bias, channel) : 0);
        expect_near(&actual, i, cast_number(sum, sum_type), 0);
    }
}

START_TEST(convolutions_match_plain_loops)
{
    for (int trial = 0; trial < TRIALS; trial++)
        check_convolution(WINDOW_TYPES[_i], false);
}
END_TEST

START_TEST(transposed_convolutions_match_plain_loops)
{
    for (int trial = 0; trial < TRIALS; trial++)
        check_convolution(WINDOW_TYPES[_i], true);
}
END_TEST

START_TEST(a_fully_connected_layer_matches_plain_loops)
{
    bench_begin();
    const Tensor rows = bench_whole_numbers(DTYPE_INT8, SHAPE(3, 7));
    const Tensor weights = bench_whole_numbers(DTYPE_INT8, SHAPE(5, 7));
    const Tensor bias = bench_whole_numbers(DTYPE_INT32, SHAPE(5));
    const Convolution layer = {.weights = bench_constant(weights),
                               .bias = bench_constant(bias),
                               .input_zero_point = -128,
                               .weight_zero_point = 9};
    const Tensor actual = bench_run(emit_fully_connected(LOWERING, bench_input(rows), &layer));
    expect_form(&actual, DTYPE_INT32, SHAPE(3, 5));
    for (Dim i = 0; i < 15; i++) {
        double sum = tensor_real(&bias, i % 5);
        for (Dim k = 0; k < 7; k++)
            sum += (tensor_real(&rows, i / 5 * 7 + k) + 128) *
                   (tensor_real(&weights, i % 5 * 7 + k) - 9);
        expect_near(&actual, i, sum, 0);
    }
}
END_TEST

typedef enum { POOL_MAX, POOL_AVERAGE, POOL_PADDED_AVERAGE, POOL_SUM } Pool;

enum { POOL_ZERO_POINT = -77 };

static Value *emit_pool_of(Pool pool, Value *image, const Window *window)
{
    if (pool == POOL_MAX)
        return emit_max_pool(LOWERING, image, window);
    if (pool == POOL_SUM)
        return emit_window_sums(LOWERING, image, window, POOL_ZERO_POINT);
    return emit_average_pool(LOWERING, image, window, pool == POOL_PADDED_AVERAGE);
}

static void check_pool(Pool pool, DType type, const Geometry *geometry)
{
    bench_begin();
    const Tensor image = bench_whole_numbers(type, geometry->image);
    const Tensor actual = bench_run(emit_pool_of(pool, bench_input(image), &geometry->window));
    expect_form(&actual, pool == POOL_SUM ? DTYPE_INT32 : type, geometry->result);
    const Dim taps = geometry->window.kernel[0] * geometry->window.kernel[1];
    for (Dim i = 0; i < tensor_count(&actual); i++) {
        const Shape place = shape_coordinates(&actual.shape, i);
        double sum = 0, inside = 0, largest = type == DTYPE_INT8 ? -128 : -INF;
        for (Dim tap = 0; tap < taps; tap++) {
            const Dim cell = cell_at(geometry, &place, tap, false);
            if (cell < 0)
                continue;
            sum += tensor_real(&image, cell + place.dims[3]);
            largest = fmax(largest, tensor_real(&image, cell + place.dims[3]));
            inside++;
        }
        const double mean = sum / (pool == POOL_AVERAGE ? fmax(inside, 1) : (double)taps);
        if (pool == POOL_MAX || pool == POOL_SUM)
            expect_near(&actual, i, pool == POOL_MAX ? largest : sum - inside * POOL_ZERO_POINT, 0);
        else
            expect_near(&actual, i, mean, one_rounding(type, mean));
    }
}

static void check_each_pool(DType type, const Geometry *geometry)
{
    check_pool(POOL_MAX, type, geometry);
    check_pool(type == DTYPE_INT8 ? POOL_SUM : POOL_AVERAGE, type, geometry);
    if (type != DTYPE_INT8)
        check_pool(POOL_PADDED_AVERAGE, type, geometry);
}

START_TEST(pools_match_plain_loops)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        const Dim channels = bench_pick(1, 3);
        const Geometry geometry = random_geometry(channels, channels, false);
        for (int axis = 0; axis < 2; axis++)
            ck_assert_int_eq(window_count(&geometry.window, axis, geometry.image.dims[1 + axis]),
                             geometry.result.dims[1 + axis]);
        check_each_pool(WINDOW_TYPES[_i], &geometry);
    }
}
END_TEST

/* More cells than BF16 or FP16 can count, and a kernel and a stride beyond level 8K. */
START_TEST(global_pools_take_large_images)
{
    static const Dim SIZES[][2] = {{7, 7}, {17, 19}, {260, 261}, {1, 9001}};
    for (int i = 0; i < (int)COUNT_OF(SIZES); i++) {
        const Dim height = SIZES[i][0], width = SIZES[i][1];
        const Geometry geometry = {
            {.kernel = {height, width}, .stride = {10000, 10000}, .dilation = {1, 1}},
            SHAPE(1, height, width, 2),
            SHAPE(1, 1, 1, 2)};
        check_each_pool(WINDOW_TYPES[_i], &geometry);
    }
}
END_TEST

START_TEST(padding_is_trimmed_before_the_image)
{
    const Geometry geometry = {
        {{3, 3}, {2, 2}, {1, 1}, {1, 1}, {1, 1}}, SHAPE(1, 8, 8, 2), SHAPE(1, 4, 4, 2)};
    check_pool(POOL_AVERAGE, DTYPE_FP32, &geometry);
    ck_assert_int_eq(bench.op_counts[OP_SLICE] + bench.op_counts[OP_PAD], 0);
}
END_TEST

static const struct {
    Window window;
    Dim groups, weight_channels;
    bool is_transposed;
    const char *message;
} BAD_CONVOLUTIONS[] = {
    {{.stride = {1, 0}, .dilation = {1, 1}}, 1, 4, false, "the stride along the width is 0"},
    {{.stride = {1, 1}, .dilation = {INT64_MAX, 1}}, 1, 4, true, "the dilation along the height"},
    {{.stride = {1, 1}, .dilation = {1, 1}, .after = {-1}},
     1,
     4,
     false,
     "padding along the height"},
    {{.stride = {2, 2}, .dilation = {1, 3}}, 1, 4, false, "window of width 7 does not fit"},
    {{.stride = {1, 1}, .dilation = {1, 1}}, 0, 4, false, "do not make 0 groups"},
    {{.stride = {1, 1}, .dilation = {1, 1}}, 4, 1, false, "4 input and 6 output channels"},
    {{.stride = {1, 1}, .dilation = {1, 1}}, 2, 4, false, "for 8 input channels, but there are 4"},
    {{.stride = {1, 1}, .dilation = {1, 1}, .before = {8}}, 1, 4, true, "leaves nothing"},
};

START_TEST(convolutions_refuse_bad_arguments)
{
    bench_begin();
    const Convolution layer = {
        .window = BAD_CONVOLUTIONS[_i].window,
        .weights = bench_constant(
            bench_zeros(DTYPE_FP32, SHAPE(6, 3, 3, BAD_CONVOLUTIONS[_i].weight_channels))),
        .groups = BAD_CONVOLUTIONS[_i].groups};
    (BAD_CONVOLUTIONS[_i].is_transposed ? emit_transposed_convolution : emit_convolution)(
        LOWERING, bench_input(bench_zeros(DTYPE_FP32, SHAPE(1, 6, 6, 4))), &layer);
    expect_failure(STATUS_BAD_INPUT, BAD_CONVOLUTIONS[_i].message);
}
END_TEST

START_TEST(huge_windows_fail_without_overflow)
{
    const Dim most = INT32_MAX;
    const Window window = {{most, most}, {1, 1}, {1, 2}, {most, most}, {most, most}};
    bench_begin();
    emit_pool_of(
        (Pool)_i,
        bench_input(bench_zeros(_i == POOL_SUM ? DTYPE_INT8 : DTYPE_FP32, SHAPE(1, 2, 2, 4))),
        &window);
    ck_assert(!lowering_finish(LOWERING));
    ck_assert_int_eq(window_count(&(Window){.kernel = {1, 1}}, 0, 5), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, bench_set_up, bench_tear_down);
    tcase_add_loop_test(tests, convolutions_match_plain_loops, 0, COUNT_OF(WINDOW_TYPES));
    tcase_add_loop_test(tests, transposed_convolutions_match_plain_loops, 0,
                        COUNT_OF(WINDOW_TYPES));
    tcase_add_test(tests, a_fully_connected_layer_matches_plain_loops);
    tcase_add_loop_test(tests, pools_match_plain_loops, 0, COUNT_OF(WINDOW_TYPES));
    tcase_add_loop_test(tests, global_pools_take_large_images, 0, COUNT_OF(WINDOW_TYPES));
    tcase_add_test(tests, padding_is_trimmed_before_the_image);
    tcase_add_loop_test(tests, convolutions_refuse_bad_arguments, 0, COUNT_OF(BAD_CONVOLUTIONS));
    tcase_add_loop_test(tests, huge_windows_fail_without_overflow, POOL_MAX, POOL_SUM + 1);
}
