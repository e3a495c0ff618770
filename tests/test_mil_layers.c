/* MIL's layers against plain loops and worked examples. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "tests/support/mil_text.h"
#include "tests/support/testing.h"

enum { MOST = 2048, INPUT_COUNT = 8 };

/* Small whole numbers, so that sums are exact in any order. */
static double data[INPUT_COUNT][MOST];
static const double *const INPUTS[] = {data[0], data[1], data[2], data[3],
                                       data[4], data[5], data[6], data[7]};

static void fill_inputs(double scale)
{
    uint32_t state = 1;
    for (int input = 0; input < INPUT_COUNT; input++)
        for (int i = 0; i < MOST; i++) {
            state = state * 1664525 + 1013904223;
            data[input][i] = ((int)(state >> 16) % 9 - 4) * scale;
        }
}

typedef struct {
    char text[1000];
} Text;

static Text text(const char *format, ...) PRINTF_LIKE(1);
static Text text(const char *format, ...)
{
    Text result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static Graph *lower(const char *inputs, const char *body, const char *outputs)
{
    Error error;
    Graph *graph = lower_mil_text(&(MilText){inputs, body, outputs}, &error);
    ASSERT_OK(graph, &error);
    return graph;
}

static void assert_close(const Tensor *got, const double *expected, double tolerance)
{
    for (Dim i = 0; i < tensor_count(got); i++)
        ck_assert_msg(fabs(tensor_real(got, i) - expected[i]) <= tolerance, "%d is %g, not %g",
                      (int)i, tensor_real(got, i), expected[i]);
}

static void assert_gives(const char *inputs, const char *body, const double *const *values,
                         const double *expected, double tolerance)
{
    Graph *graph = lower(inputs, body, NULL);
    assert_close(run_on_reals(graph, values), expected, tolerance);
    graph_destroy(graph);
}

#define INTS(count, ...) "tensor<int32, [" #count "]>([" #__VA_ARGS__ "])"
#define PADDED(type) "pad_type = string(\"" type "\")"

/* Two batches of 4 input and 6 output channels, unless the groups need 8. Absent axes come first,
 * with size 1. `before` and `out` are worked out by hand. */
typedef struct {
    int axes, groups, in[3], kernel[3], stride[3], dilation[3], before[3], out[3];
    const char *arguments;
} Geometry;

static Text sizes_of(const Geometry *g, int first, int second, const int *spatial)
{
    Shape shape = SHAPE(first, second);
    for (int axis = 3 - g->axes; axis < 3; axis++)
        shape.dims[shape.rank++] = spatial[axis];
    return text("tensor<fp32, %s>", shape_text(&shape).text);
}

static Text list_of(const Geometry *g, const int *values)
{
    Shape list = {0};
    for (int axis = 3 - g->axes; axis < 3; axis++)
        list.dims[list.rank++] = values[axis];
    return text("tensor<int32, [%d]>(%s)", g->axes, shape_text(&list).text);
}

static int volume(const int *sizes)
{
    return sizes[0] * sizes[1] * sizes[2];
}

static int coordinate(int offset, const int *sizes, int axis)
{
    for (int later = 2; later > axis; later--)
        offset /= sizes[later];
    return offset % sizes[axis];
}

/* The cell of `image` that `tap` of the window at `place` meets, or -1. */
static int cell_met(const Geometry *g, const int *places, int place, int tap, const int *image)
{
    int cell = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int at = coordinate(place, places, axis) * g->stride[axis] - g->before[axis] +
                       coordinate(tap, g->kernel, axis) * g->dilation[axis];
        if (at < 0 || at >= image[axis])
            return -1;
        cell = cell * image[axis] + at;
    }
    return cell;
}

static const Geometry CONVOLUTIONS[] = {
    {1,
     1,
     {1, 1, 10},
     {1, 1, 3},
     {1, 1, 2},
     {1, 1, 1},
     {0, 0, 0},
     {1, 1, 4},
     PADDED("valid") ", pad = " INTS(2, 1, 1)},
    {1, 4, {1, 1, 7}, {1, 1, 4}, {1, 1, 1}, {1, 1, 1}, {0, 0, 1}, {1, 1, 7}, PADDED("same")},
    {1, 2, {1, 1, 7}, {1, 1, 4}, {1, 1, 1}, {1, 1, 1}, {0, 0, 2}, {1, 1, 7}, PADDED("same_lower")},
    {2, 2, {1, 6, 7}, {1, 3, 2}, {1, 2, 3}, {1, 1, 2}, {0, 0, 1}, {1, 3, 3}, PADDED("same")},
    {2,
     1,
     {1, 5, 4},
     {1, 2, 3},
     {1, 2, 1},
     {1, 2, 1},
     {0, 3, 0},
     {1, 3, 4},
     PADDED("custom") ", pad = " INTS(4, 3, 0, 0, 2)},
    {3, 2, {5, 3, 4}, {3, 2, 2}, {2, 1, 2}, {1, 1, 1}, {1, 0, 0}, {3, 3, 2}, PADDED("same")},
    {3, 1, {5, 2, 3}, {2, 2, 1}, {1, 1, 1}, {3, 1, 1}, {0, 0, 0}, {2, 1, 3}, PADDED("valid")},
};
static const Geometry TRANSPOSED[] = {
    {1, 1, {1, 1, 4}, {1, 1, 3}, {1, 1, 2}, {1, 1, 1}, {0, 0, 0}, {1, 1, 9}, PADDED("valid")},
    {1, 4, {1, 1, 4}, {1, 1, 5}, {1, 1, 2}, {1, 1, 1}, {0, 0, 1}, {1, 1, 8}, PADDED("same")},
    {1,
     1,
     {1, 1, 4},
     {1, 1, 3},
     {1, 1, 2},
     {1, 1, 1},
     {0, 0, 1},
     {1, 1, 7},
     PADDED("same") ", output_shape = " INTS(3, 2, 6, 7)},
    {2,
     2,
     {1, 3, 2},
     {1, 3, 2},
     {1, 2, 3},
     {1, 1, 2},
     {0, 1, 0},
     {1, 4, 5},
     PADDED("custom") ", pad = " INTS(4, 1, 2, 0, 1)},
    {2,
     2,
     {1, 3, 2},
     {1, 2, 2},
     {1, 2, 3},
     {1, 1, 1},
     {0, 0, 0},
     {1, 7, 7},
     "output_shape = " INTS(4, 2, 6, 7, 7)},
};
static const Geometry POOLS[] = {
    {1, 1, {1, 1, 7}, {1, 1, 2}, {1, 1, 2}, {1, 1, 1}, {0, 0, 1}, {1, 1, 4}, PADDED("same_lower")},
    {2,
     1,
     {1, 6, 5},
     {1, 3, 2},
     {1, 2, 2},
     {1, 1, 1},
     {0, 1, 1},
     {1, 3, 3},
     PADDED("custom") ", pad = " INTS(4, 1, 1, 1, 0)},
    {3, 1, {4, 3, 4}, {3, 2, 2}, {1, 1, 2}, {1, 1, 1}, {1, 0, 0}, {4, 3, 2}, PADDED("same")},
};

static void check_convolution(const Geometry *g, bool is_transposed)
{
    const int outputs = g->groups == 4 ? 8 : 6, ins = 4 / g->groups, outs = outputs / g->groups;
    const int *places = is_transposed ? g->in : g->out, *image = is_transposed ? g->out : g->in;
    const int taps = volume(g->kernel);
    double expected[MOST] = {0};
    fill_inputs(1);
    for (int plane = 0; plane < 2 * outputs; plane++) {
        const int n = plane / outputs, o = plane % outputs;
        double *y = &expected[(size_t)plane * volume(g->out)];
        for (int i = 0; i < volume(g->out); i++)
            y[i] = data[2][o];
        for (int i = 0; i < ins * volume(places) * taps; i++) {
            const int c = i % ins, tap = i / ins % taps, place = i / ins / taps;
            const int channel = o / outs * ins + c, cell = cell_met(g, places, place, tap, image);
            const double *x = &data[0][(size_t)(n * 4 + channel) * volume(g->in)];
            if (cell >= 0 && is_transposed)
                y[cell] += x[place] * data[1][(channel * outs + o % outs) * taps + tap];
            else if (cell >= 0)
                y[place] += x[cell] * data[1][(o * ins + c) * taps + tap];
        }
    }
    const Text weights =
        is_transposed ? sizes_of(g, 4, outs, g->kernel) : sizes_of(g, outputs, ins, g->kernel);
    assert_gives(text("%s x, %s w, tensor<fp32, [%d]> b", sizes_of(g, 2, 4, g->in).text,
                      weights.text, outputs)
                     .text,
                 text("%s y = %s(x = x, weight = w, bias = b, groups = int32(%d), strides = %s, "
                      "dilations = %s, %s);",
                      sizes_of(g, 2, outputs, g->out).text,
                      is_transposed ? "conv_transpose" : "conv", g->groups,
                      list_of(g, g->stride).text, list_of(g, g->dilation).text, g->arguments)
                     .text,
                 INPUTS, expected, 0);
}

START_TEST(conv_matches_loops)
{
    check_convolution(&CONVOLUTIONS[_i], false);
}

START_TEST(conv_transpose_matches_loops)
{
    check_convolution(&TRANSPOSED[_i], true);
}

START_TEST(pools_match_loops)
{
    static const char *const CALLS[] = {"max_pool(", "avg_pool(", "l2_pool(",
                                        "avg_pool(exclude_padding_from_average = bool(true), "};
    const Geometry *g = &POOLS[_i];
    double expected[COUNT_OF(CALLS)][MOST] = {0};
    fill_inputs(1);
    for (int i = 0; i < 6 * volume(g->out); i++) {
        double largest = -INFINITY, sum = 0, squares = 0, inside = 0;
        for (int tap = 0; tap < volume(g->kernel); tap++) {
            const int cell = cell_met(g, g->out, i % volume(g->out), tap, g->in);
            if (cell < 0)
                continue;
            const double x = data[0][i / volume(g->out) * volume(g->in) + cell];
            largest = fmax(largest, x);
            sum += x;
            squares += x * x;
            inside++;
        }
        expected[0][i] = largest;
        expected[1][i] = sum / volume(g->kernel);
        expected[2][i] = sqrt(squares);
        expected[3][i] = sum / inside;
    }
    for (size_t i = 0; i < COUNT_OF(CALLS); i++)
        assert_gives(text("%s x", sizes_of(g, 2, 3, g->in).text).text,
                     text("%s y = %sx = x, kernel_sizes = %s, strides = %s, %s);",
                          sizes_of(g, 2, 3, g->out).text, CALLS[i], list_of(g, g->kernel).text,
                          list_of(g, g->stride).text, g->arguments)
                         .text,
                     INPUTS, expected[i], 1e-5);
}

#define CEIL "ceil_mode = bool(true), strides = " INTS(1, 2) ", "
#define PAD_ONE PADDED("custom") ", pad = " INTS(2, 1, 1)
#define WIDTH(size) "target_size_width = int32(" #size ")"
#define MODE(name) ", sampling_mode = string(\"" name "\")"

/* Worked by hand, on the first `from` of 0, 12, 24, 36, 48. */
static const struct {
    const char *type, *arguments;
    int from, to;
    double expected[6];
} ROWS[] = {
    {"max_pool", CEIL "kernel_sizes = " INTS(1, 2) ", " PADDED("valid"), 5, 3, {12, 36, 48}},
    {"avg_pool", CEIL "kernel_sizes = " INTS(1, 2) ", " PADDED("valid"), 5, 3, {6, 30, 48}},
    {"avg_pool", CEIL "kernel_sizes = " INTS(1, 3) ", " PAD_ONE, 4, 3, {4, 24, 18}},
    {"avg_pool", CEIL "kernel_sizes = " INTS(1, 2) ", " PAD_ONE, 3, 2, {0, 18}},
    {"upsample_nearest_neighbor", "scale_factor_width = fp32(1.7)", 3, 5, {0, 0, 12, 12, 24}},
    {"resize_nearest_neighbor",
     "target_size_height = int32(1), " WIDTH(5),
     3,
     5,
     {0, 0, 12, 24, 24}},
    {"upsample_bilinear", "scale_factor_width = fp32(2.5)", 2, 5, {0, 3, 6, 9, 12}},
    {"upsample_bilinear",
     "scale_factor_width = int32(3), align_corners = bool(false)",
     2,
     6,
     {0, 0, 4, 8, 12, 12}},
    {"upsample_bilinear",
     "scale_factor_width = int32(3), align_corners = bool(false), half_pixel_centers = bool(false)",
     2,
     6,
     {0, 4, 8, 12, 12, 12}},
    {"resize_bilinear", WIDTH(5), 2, 5, {0, 4.8, 9.6, 12, 12}},
    {"resize_bilinear", WIDTH(6) MODE("OFFSET_CORNERS"), 2, 6, {1, 3, 5, 7, 9, 11}},
    {"resize_bilinear", WIDTH(2) MODE("UNALIGN_CORNERS"), 5, 2, {9, 39}},
    {"resize_bilinear", WIDTH(1) MODE("ALIGN_CORNERS"), 4, 1, {18}},
    {"resize_bilinear", WIDTH(1) MODE("STRICT_ALIGN_CORNERS"), 4, 1, {0}},
    {"resize", "shape = " INTS(3, 9, 0, 4) ", resized_dims = uint32(2)", 2, 4, {0, 6, 12, 12}},
    {"resize",
     "shape = " INTS(
         1, 3) ", resized_dims = uint32(1), interpolation_mode = string(\"NEAREST_NEIGHBOR\")",
     2,
     3,
     {0, 12, 12}},
};

START_TEST(rows_match_worked_examples)
{
    assert_gives(text("tensor<fp32, [1, 1, %d]> x", ROWS[_i].from).text,
                 text("tensor<fp32, [1, 1, %d]> y = %s(x = x, %s);", ROWS[_i].to, ROWS[_i].type,
                      ROWS[_i].arguments)
                     .text,
                 (const double *[]){(const double[]){0, 12, 24, 36, 48}}, ROWS[_i].expected, 1e-5);
}

/* Worked by hand. Both operands count up from 1. */
static const struct {
    const char *type, *a, *b, *y, *call;
    double expected[8];
} PRODUCTS[] = {
    {"fp32", "3", "3", "", "matmul(x = a, y = b)", {14}},
    {"fp16", "2", "2, 2, 2", "2, 2", "matmul(x = a, y = b)", {7, 10, 19, 22}},
    {"int32", "2, 2, 2", "2", "2, 2", "matmul(x = a, y = b)", {5, 11, 17, 23}},
    {"int32", "2, 1, 1, 2", "2, 2, 1", "2, 2, 1, 1", "matmul(x = a, y = b)", {5, 11, 11, 25}},
    {"fp32",
     "2, 2",
     "1, 2",
     "2, 1",
     "matmul(x = a, y = b, transpose_x = bool(true), transpose_y = bool(true))",
     {7, 10}},
    {"int32",
     "2",
     "3, 2",
     "3",
     "linear(x = a, weight = b, bias = " INTS(3, 1, 0, -20) ")",
     {6, 11, -3}},
    {"fp16", "2, 1, 2", "2, 2", "2, 1, 2", "linear(x = a, weight = b)", {5, 11, 11, 25}},
    {"fp32",
     "2, 2, 2",
     "2, 2, 1",
     "2, 2, 1",
     "einsum(values = (a, b), equation = string(\"abc,cbd->abd\"))",
     {7, 22, 23, 46}},
};

START_TEST(products_match_worked_examples)
{
    static const double COUNTING[] = {1, 2, 3, 4, 5, 6, 7, 8};
    const char *type = PRODUCTS[_i].type;
    assert_gives(
        text("tensor<%s, [%s]> a, tensor<%s, [%s]> b", type, PRODUCTS[_i].a, type, PRODUCTS[_i].b)
            .text,
        text("tensor<%s, [%s]> y = %s;", type, PRODUCTS[_i].y, PRODUCTS[_i].call).text,
        (const double *[]){COUNTING, COUNTING}, PRODUCTS[_i].expected, 0);
}

/* FP16 has no 2049, so rounding before the bias would give 0. */
START_TEST(fp16_rounds_after_the_bias)
{
    const double *values[] = {(const double[]){2048, 1}, (const double[]){1, 1},
                              (const double[]){-2048}};
    assert_gives("tensor<fp16, [1, 2, 1]> x, tensor<fp16, [1, 2, 1]> w, tensor<fp16, [1]> b",
                 "tensor<fp16, [1, 1, 1]> y = conv(x = x, weight = w, bias = b);", values,
                 (const double[MOST]){1}, 0);
}

START_TEST(attention_matches_loops)
{
    const bool is_bool = _i;
    double expected[2][3][2] = {0};
    fill_inputs(0.25);
    for (int i = 0; is_bool && i < 3 * 4; i++)
        data[3][i] = i % 4 <= i / 4;
    for (int row = 0; row < 2 * 3; row++) {
        const int head = row / 3, l = row % 3;
        double powers[4], total = 0;
        for (int s = 0; s < 4; s++) {
            double score = 0;
            for (int e = 0; e < 5; e++)
                score += data[0][row * 5 + e] * data[1][(head * 4 + s) * 5 + e] / sqrt(5);
            const double mask = data[3][l * 4 + s];
            total += powers[s] = is_bool ? mask * exp(score) : exp(score + mask);
        }
        for (int i = 0; i < 4 * 2; i++)
            expected[head][l][i % 2] += powers[i / 2] / total * data[2][head * 8 + i];
    }
    assert_gives(text("tensor<fp32, [2, 3, 5]> q, tensor<fp32, [2, 4, 5]> k, tensor<fp32, [2, 4, "
                      "2]> v, tensor<%s, [3, 4]> m",
                      is_bool ? "bool" : "fp32")
                     .text,
                 "tensor<fp32, [2, 3, 2]> y = scaled_dot_product_attention(query = q, key = k, "
                 "value = v, attn_mask = m);",
                 INPUTS, (const double *)expected, 1e-6);
}

enum { STEPS = 4, BATCH = 2, FEATURES = 3, HIDDEN = 2 };
enum { X, H0, C0, W_IH, W_HH, BIAS, PEEPHOLE, W_IH_BACK };

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

/* The second pass has other input weights, and neither bias nor peephole. */
static void lstm_step(const double *x, double *h, double *c, bool is_second)
{
    double sums[4 * HIDDEN];
    for (int row = 0; row < 4 * HIDDEN; row++) {
        sums[row] = is_second ? 0 : data[BIAS][row];
        for (int i = 0; i < FEATURES; i++)
            sums[row] += x[i] * data[is_second ? W_IH_BACK : W_IH][row * FEATURES + i];
        for (int i = 0; i < HIDDEN; i++)
            sums[row] += h[i] * data[W_HH][row * HIDDEN + i];
    }
    const double *peep = is_second ? (const double[3 * HIDDEN]){0} : data[PEEPHOLE];
    for (int i = 0, f = HIDDEN, o = 2 * HIDDEN; i < HIDDEN; i++, f++, o++) {
        const double cell = sigmoid(sums[f] + peep[f] * c[i]) * c[i] +
                            sigmoid(sums[i] + peep[i] * c[i]) * fmax(sums[3 * HIDDEN + i], 0);
        c[i] = fmax(fmin(cell, 0.5), -0.5);
        h[i] = sigmoid(sums[o] + peep[o] * c[i]) * tanh(c[i]);
    }
}

START_TEST(lstm_matches_loops)
{
    static const char *const DIRECTIONS[] = {"forward", "reverse", "bidirectional"};
    const int direction = _i / 2, passes = direction == 2 ? 2 : 1, width = passes * HIDDEN;
    const bool gives_sequence = _i % 2;
    double sequence[MOST] = {0}, h[MOST], c[MOST];
    fill_inputs(0.25);
    memcpy(h, data[H0], sizeof h);
    memcpy(c, data[C0], sizeof c);
    for (int i = 0; i < STEPS * BATCH * passes; i++) {
        const int pass = i % passes, batch = i / passes % BATCH, step = i / passes / BATCH;
        const int time = pass == 1 || direction == 1 ? STEPS - 1 - step : step;
        const int at = batch * width + pass * HIDDEN;
        lstm_step(&data[X][(size_t)(time * BATCH + batch) * FEATURES], &h[at], &c[at], pass == 1);
        memcpy(&sequence[(pass == 1 ? time : step) * BATCH * width + at], &h[at],
               HIDDEN * sizeof *h);
    }
    const Text state = text("tensor<fp32, [2, %d]>", width);
    Graph *graph =
        lower(text("tensor<fp32, [4, 2, 3]> x, %s h0, %s c0, tensor<fp32, [8, 3]> w, tensor<fp32, "
                   "[8, 2]> r, tensor<fp32, [8]> b, tensor<fp32, [6]> p, tensor<fp32, [8, 3]> back",
                   state.text, state.text)
                  .text,
              text("tensor<fp32, [%d, 2, %d]> y, %s h, %s c = lstm(x = x, initial_h = h0, "
                   "initial_c = c0, weight_ih = w, weight_hh = r, bias = b, peephole = p, "
                   "weight_ih_back = back, weight_hh_back = r, clip = fp32(0.5), cell_activation = "
                   "string(\"relu\"), direction = string(\"%s\"), output_sequence = bool(%s));",
                   gives_sequence ? STEPS : 1, width, state.text, state.text, DIRECTIONS[direction],
                   gives_sequence ? "true" : "false")
                  .text,
              "y, h, c");
    const Tensor *outputs = run_on_reals(graph, INPUTS);
    assert_close(&outputs[0], gives_sequence ? sequence : h, 1e-6);
    assert_close(&outputs[1], h, 1e-6);
    assert_close(&outputs[2], c, 1e-6);
    graph_destroy(graph);
}

START_TEST(transposes_cancel_between_layers)
{
    Graph *graph =
        lower("tensor<fp16, [1, 2, 8]> x",
              "tensor<fp16, [2, 2, 1]> w = const()[val = tensor<fp16, [2, 2, 1]>([[[1], [2]], "
              "[[3], [4]]])];"
              "tensor<fp16, [1, 2, 8]> a = conv(x = x, weight = w);"
              "tensor<fp16, [1, 2, 7]> b = max_pool(x = a, kernel_sizes = " INTS(1, 2) ", " PADDED(
                  "valid") ");"
                           "tensor<fp16, [1, 2, 7]> y = conv_transpose(x = b, weight = w);",
              NULL);
    const Block *block = graph_main(graph);
    int transposes = 0;
    for (size_t i = 0; i < block->nodes.count; i++)
        transposes += block->nodes.items[i]->op == OP_TRANSPOSE;
    ck_assert_int_eq(transposes, 2);
    graph_destroy(graph);
}

static const struct {
    const char *call;
    Status status;
    const char *message;
} REFUSALS[] = {
    {"conv(x = x, weight = m)", STATUS_BAD_INPUT, "but 'weight' is [2, 2]"},
    {"resize_bilinear(x = x, target_size_width = int32(2147483647))", STATUS_LIMIT,
     "from 1 to 16777216"},
    {"conv(x = m, weight = m)", STATUS_BAD_INPUT, "must have rank 3, 4 or 5"},
    {"conv(x = x, weight = x, strides = " INTS(1, 0) ")", STATUS_BAD_INPUT, "'strides' holds 0"},
    {"conv(x = x, weight = x, dilations = " INTS(2, 1, 1) ")", STATUS_BAD_INPUT, "has 2 numbers"},
    {"conv_transpose(x = x, weight = x, groups = int32(0))", STATUS_BAD_INPUT, "make 0 groups"},
    {"conv_transpose(x = x, weight = x, output_shape = " INTS(3, 2, 2, 9) ")", STATUS_BAD_INPUT,
     "must be from 7 to 7"},
    {"max_pool(x = x, " PADDED("valid") ")", STATUS_BAD_INPUT, "kernel_sizes"},
    {"max_pool(x = x, " CEIL "kernel_sizes = " INTS(1, 1) ")", STATUS_UNSUPPORTED, "last window"},
    {"upsample_bilinear(x = x, scale_factor_width = fp32(nan))", STATUS_BAD_INPUT,
     "'scale_factor_width' is"},
    {"resize_bilinear(x = x, " WIDTH(0) ")", STATUS_BAD_INPUT, "the new size is 0"},
    {"matmul(x = x, y = m)", STATUS_BAD_INPUT, "cannot multiply"},
    {"linear(x = x, weight = m)", STATUS_BAD_INPUT, "but 'weight' is [2, 2]"},
    {"einsum(values = (x, x), equation = string(\"abc,abc->abc\"))", STATUS_UNSUPPORTED, "abc,abc"},
};

START_TEST(bad_layers_are_refused)
{
    Error error;
    const Text body = text("tensor<fp32, [1]> y = %s;", REFUSALS[_i].call);
    const MilText program = {"tensor<fp32, [2, 2, 4]> x, tensor<fp32, [2, 2]> m", body.text};
    ASSERT_FAILS(lower_mil_text(&program, &error), &error, REFUSALS[_i].status,
                 REFUSALS[_i].message);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, conv_matches_loops, 0, COUNT_OF(CONVOLUTIONS));
    tcase_add_loop_test(tests, conv_transpose_matches_loops, 0, COUNT_OF(TRANSPOSED));
    tcase_add_loop_test(tests, pools_match_loops, 0, COUNT_OF(POOLS));
    tcase_add_loop_test(tests, rows_match_worked_examples, 0, COUNT_OF(ROWS));
    tcase_add_loop_test(tests, products_match_worked_examples, 0, COUNT_OF(PRODUCTS));
    tcase_add_test(tests, fp16_rounds_after_the_bias);
    tcase_add_loop_test(tests, attention_matches_loops, 0, 2);
    tcase_add_loop_test(tests, lstm_matches_loops, 0, 6);
    tcase_add_test(tests, transposes_cancel_between_layers);
    tcase_add_loop_test(tests, bad_layers_are_refused, 0, COUNT_OF(REFUSALS));
}
