/* The quantized operators, against each engine's formulas written plainly. Codes enter and leave a
 * net as floats, through Int8Quantize and Int8Dequantize. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "lower/lower.h"
#include "ref/ref.h"
#include "tests/support/testing.h"
#include "tosa/validate.h"

enum { QNNPACK, DNNLOWP, ENGINES, MAX_INPUTS = 3, MAX_COUNT = 65536 + 31 };

typedef struct {
    float scale;
    int zero;
} Scale;

static const char *const ENGINE_NAMES[] = {"", "DNNLOWP"};

/* The net in the making, its inputs, and the codes that it must give. */
static char text[16384];
static GivenInput inputs[MAX_INPUTS];
static size_t input_count;
static float reals[MAX_INPUTS][MAX_COUNT];
static int codes[MAX_INPUTS][MAX_COUNT];
static double expected[MAX_COUNT];
static Random generator;

static void PRINTF_LIKE(1) append(const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    ck_assert_int_lt(vsnprintf(text + used, sizeof text - used, format, arguments),
                     (int)(sizeof text - used));
    va_end(arguments);
}

static void begin_net(int seed)
{
    generator = random_stream((uint64_t)seed, "int8");
    text[0] = '\0';
    input_count = 0;
}

static int between(int low, int high)
{
    return (int)random_between(&generator, low, high);
}

/* Round scales put many results on a tie or next to one. */
static Scale draw_scale(void)
{
    float scale =
        between(0, 1) ? 0.01F * (float)between(1, 6) : (float)random_real(&generator, 0.01, 0.06);
    return (Scale){scale, between(0, 255)};
}

static void end_operator(Scale y)
{
    append(" arg { name: 'Y_scale' f: %.9g } arg { name: 'Y_zero_point' i: %d } }\n",
           (double)y.scale, y.zero);
}

/* The operator under test, which writes "y". */
static void add_operator(const char *type, int engine, const char *fields, Scale y)
{
    append("op { type: '%s' engine: '%s' output: 'y' %s", type, ENGINE_NAMES[engine], fields);
    end_operator(y);
}

static const char *add_reals(Shape shape)
{
    static const char *const names[] = {"x0", "x1", "x2"};
    const char *name = names[input_count];
    inputs[input_count++] = (GivenInput){name, DTYPE_FP32, shape};
    append("external_input: '%s'\n", name);
    return name;
}

/* Random codes, as "q0", "q1" or "q2". The caller may change them. */
static int *add_codes(Shape shape, Scale x)
{
    size_t index = input_count;
    append("op { type: 'Int8Quantize' input: '%s' output: 'q%zu'", add_reals(shape), index);
    end_operator(x);
    for (Dim i = 0; i < shape_size(&shape); i++)
        codes[index][i] = between(0, 255);
    return codes[index];
}

static void set_reals(size_t index, Scale x)
{
    for (Dim i = 0; i < shape_size(&inputs[index].shape); i++)
        reals[index][i] = (float)(codes[index][i] - x.zero) * x.scale;
}

static bool lower_net(bool integer_only, Lowered *lowered, Error *error)
{
    char whole[sizeof text + 128];
    (void)snprintf(whole, sizeof whole,
                   "%sop { type: 'Int8Dequantize' input: 'y' output: 'z' } external_output: 'z'\n",
                   text);
    LowerRequest request = {
        .choices.integer_only = integer_only, .inputs = inputs, .input_count = input_count};
    return lower_model(scratch_file("net.pbtxt", whole), &request, lowered, error);
}

static void assert_integer_profile(const Graph *graph)
{
    const Block *block = graph_main(graph);
    for (size_t i = 0; i < block->nodes.count; i++) {
        const Node *node = block->nodes.items[i];
        if (node->origin && !strstr(node->origin, "Int8Quantize") &&
            !strstr(node->origin, "Int8Dequantize"))
            ck_assert_msg((node->signature->needs & ~(Features)PRO_FP) == PRO_INT,
                          "%s needs more than PRO-INT", node->origin);
    }
}

static void check_mode(bool integer_only, Scale y, Dim count)
{
    static float results[MAX_COUNT];
    Error error;
    Lowered lowered;
    ASSERT_OK(lower_net(integer_only, &lowered, &error), &error);
    ASSERT_OK(graph_validate(lowered.graph, LEVEL_8K, &error), &error);
    if (integer_only)
        assert_integer_profile(lowered.graph);
    Tensor tensors[MAX_INPUTS], output = graph_main(lowered.graph)->outputs.items[0]->tensor;
    for (size_t i = 0; i < input_count; i++)
        tensors[i] = (Tensor){DTYPE_FP32, inputs[i].shape, reals[i]};
    ck_assert_int_eq(tensor_count(&output), count);
    output.data = results;
    Reference *reference = ref_create(lowered.graph, &(RefOptions){0}, &error);
    ASSERT_OK(reference && ref_run(reference, tensors, &output, &error), &error);
    for (Dim i = 0; i < count; i++) {
        double want = fmin(fmax(expected[i], 0), 255), got = rintf(results[i] / y.scale);
        bool is_exact = results[i] == (float)(want - y.zero) * y.scale;
        if (integer_only ? fabs(got + y.zero - want) > 1 : !is_exact)
            ck_abort_msg("element %lld is %g, not %g, with integer_only %d in\n%.900s",
                         (long long)i, got + y.zero, want, integer_only, text);
    }
    ref_destroy(reference);
    graph_destroy(lowered.graph);
}

/* The exact mode must give `expected`, and the integer mode come within a step of it. */
static void check_net(const Scale *x, Scale y, Dim count)
{
    for (size_t i = 0; x && i < input_count; i++)
        set_reals(i, x[i]);
    check_mode(false, y, count);
    check_mode(true, y, count);
}

static Scale after_relu(int engine, Scale y)
{
    if (engine == QNNPACK)
        return y;
    return (Scale){(float)((double)(y.scale * (float)(255 - y.zero)) / 255), 0};
}

START_TEST(quantize_is_exact_around_every_tie)
{
    int engine = _i % ENGINES, count = 0;
    begin_net(_i);
    Scale y = draw_scale();
    for (int code = -1; code <= 256; code++) {
        float value = ((float)(code - y.zero) + 0.5F) * y.scale;
        for (int i = 0; i < 20; i++)
            value = nextafterf(value, -INFINITY);
        for (int i = 0; i < 40; i++)
            reals[0][count++] = value = nextafterf(value, INFINITY);
    }
    for (int i = 0; i < count; i++)
        expected[i] = engine == DNNLOWP ? rintf(fmaf(reals[0][i], 1 / y.scale, (float)y.zero))
                                        : rintf(reals[0][i] / y.scale) + (float)y.zero;
    add_reals(SHAPE(count));
    add_operator("Int8Quantize", engine, "input: 'x0'", y);
    check_net(NULL, y, count);
}
END_TEST

/* The codes are those of Caffe2 in PyTorch 1.10.2 on x86-64. */
START_TEST(quantize_treats_extremes_as_caffe2_does)
{
    static const float values[] = {INFINITY, -INFINITY, NAN,   1e30F,        -1e30F,
                                   3e9F,     1e6F,      -1e6F, 2147483520.F, 2147483648.F};
    static const double recorded[ENGINES][10] = {{0, 0, 0, 0, 0, 0, 255, 0, 255, 0},
                                                 {255, 0, 255, 255, 0, 255, 255, 0, 255, 255}};
    begin_net(0);
    memcpy(reals[0], values, sizeof values);
    memcpy(expected, recorded[_i], sizeof recorded[_i]);
    add_reals(SHAPE(10));
    add_operator("Int8Quantize", _i, "input: 'x0'", (Scale){1, 10});
    check_net(NULL, (Scale){1, 10}, 10);
}
END_TEST

static double layer_code(int engine, int64_t sum, float factor, int zero)
{
    if (engine == DNNLOWP)
        return (double)rintf((float)sum * factor) + zero;
    int exponent = 0;
    int64_t multiplier = (int64_t)ldexpf(frexpf(factor, &exponent), 31);
    return round(ldexp((double)((sum * multiplier + (1 << 30)) >> 31), exponent)) + zero;
}

START_TEST(layers_requantize_as_their_engine_does)
{
    enum { ROWS = 400, DEPTH = 3, OUTPUTS = 8 };
    int engine = _i % ENGINES, has_relu = _i / ENGINES % 2, weights[OUTPUTS][DEPTH], bias[OUTPUTS];
    begin_net(_i);
    Scale x = {0.25F, between(0, 255)}, w = {0.5F, between(2, 253)};
    Scale y = {(float[]){0.15F, 0.25F, 0.5F, 1, 1.25F, 3.7F}[_i / 4], between(0, 200)};
    const int *input = add_codes(SHAPE(1, 20, ROWS / 20, DEPTH), x);
    append("op { type: 'Int8GivenTensorFill' output: 'w' arg { name: 'shape' ints: [8, 1, 1, 3] }"
           " arg { name: 'values' s: '");
    for (int i = 0; i < OUTPUTS * DEPTH; i++)
        append("\\%03o", weights[i / DEPTH][i % DEPTH] = w.zero + between(-2, 2));
    append("' }");
    end_operator(w);
    append("op { type: 'Int8GivenIntTensorFill' output: 'b' arg { name: 'shape' ints: 8 }"
           " arg { name: 'values'");
    for (int i = 0; i < OUTPUTS; i++)
        append(" ints: %d", bias[i] = i == 0 ? 2000000000 : between(-99, 99));
    append(" }");
    end_operator((Scale){x.scale * w.scale, 0});
    add_operator(has_relu ? "Int8ConvRelu" : "Int8Conv", engine,
                 "input: ['q0', 'w', 'b'] arg { name: 'kernel' i: 1 }"
                 " arg { name: 'order' s: 'NHWC' }",
                 y = has_relu ? (Scale){y.scale * 2, y.zero / 2} : y);
    y = has_relu ? after_relu(engine, y) : y;
    for (int i = 0; i < ROWS * OUTPUTS; i++) {
        int64_t sum = bias[i % OUTPUTS];
        for (int k = 0; k < DEPTH; k++)
            sum += (int64_t)(input[i / OUTPUTS * DEPTH + k] - x.zero) *
                   (weights[i % OUTPUTS][k] - w.zero);
        expected[i] = fmax(layer_code(engine, sum, x.scale * w.scale / y.scale, y.zero),
                           has_relu ? y.zero : 0);
    }
    check_net(&x, y, (Dim)ROWS * OUTPUTS);
}
END_TEST

static double pair_code(int engine, bool is_tail, int a, int b, const Scale *x, Scale y)
{
    float sa = x[0].scale, sb = x[1].scale;
    int za = x[0].zero, zb = x[1].zero;
    if (engine == QNNPACK) {
        float ra = sa / y.scale, rb = sb / y.scale, unit = ldexpf(1, 21 - ilogbf(fmaxf(ra, rb)));
        int64_t total = (a - za) * llrintf(ra * unit) + (b - zb) * llrintf(rb * unit);
        return round((double)total / unit) + y.zero;
    }
    if (is_tail)
        return rintf(fmaf((float)(b - zb), sb, (float)(a - za) * sa) / y.scale + (float)y.zero);
    float k = fmaf((float)-za, sa, -((float)zb * sb));
    return rintf(fmaf(fmaf((float)b, sb, fmaf((float)a, sa, k)), 1 / y.scale, (float)y.zero));
}

START_TEST(sums_of_two_are_exact_for_all_pairs_and_the_tail)
{
    int engine = _i % ENGINES;
    begin_net(_i);
    Scale x[] = {{0.01F, between(0, 255)}, {0.03F, between(0, 255)}}, y = {0.02F, between(9, 99)};
    if (_i >= 2 * ENGINES) /* few ties, so that integer arithmetic can replace the table */
        y.scale = 0.0317F;
    int *a = add_codes(SHAPE(MAX_COUNT), x[0]), *b = add_codes(SHAPE(MAX_COUNT), x[1]);
    bool has_relu = _i >= ENGINES;
    add_operator(has_relu ? "Int8SumRelu" : "Int8Add", engine, "input: ['q0', 'q1']", y);
    y = has_relu ? after_relu(engine, y) : y;
    int telling = 65536; /* the tail gets pairs on which the two rules differ */
    for (int i = 0; i < MAX_COUNT; i++) {
        if (i < 65536) {
            a[i] = i / 256;
            b[i] = i % 256;
        }
        double code = pair_code(engine, i >= 65536, a[i], b[i], x, y);
        if (telling < MAX_COUNT && code > 0 && code < 255 &&
            code != pair_code(engine, true, a[i], b[i], x, y)) {
            a[telling] = a[i];
            b[telling++] = b[i];
        }
        expected[i] = fmax(code, has_relu ? y.zero : 0);
    }
    ck_assert(engine == QNNPACK || has_relu || telling > 65536);
    check_net(x, y, MAX_COUNT);
}
END_TEST

START_TEST(other_sums_pass_through_16_bits)
{
    enum { WIDTH = 50, COUNT = 2000 };
    bool broadcasts = _i % 2;
    int terms = broadcasts ? 2 : 3;
    begin_net(_i);
    Scale x[MAX_INPUTS], y = draw_scale();
    float low = 0, high = 0;
    for (int k = 0; k < terms; k++) {
        x[k] = draw_scale();
        add_codes(broadcasts && k ? SHAPE(WIDTH) : SHAPE(COUNT / WIDTH, WIDTH), x[k]);
        low = fminf(low, (float)-x[k].zero * x[k].scale);
        high = fmaxf(high, (float)(255 - x[k].zero) * x[k].scale);
    }
    add_operator(broadcasts ? "Int8Add" : "Int8Sum", DNNLOWP,
                 broadcasts ? "input: ['q0', 'q1'] arg { name: 'broadcast' i: 1 }"
                            : "input: ['q0', 'q1', 'q2']",
                 y);
    float scale = (float)(((double)high - low) / 65535), zero = (float)rint(-low / (double)scale);
    ck_assert(scale > 6.1e-5F);
    for (int i = 0; i < COUNT; i++) {
        float total = 0;
        for (int k = 0; k < terms; k++) {
            float steps = (float)(codes[k][broadcasts && k ? i % WIDTH : i] - x[k].zero);
            total += fminf(fmaxf(rintf(steps * (x[k].scale / scale)) + zero, 0), 65535) - zero;
        }
        expected[i] = (double)rintf(total * (scale / y.scale)) + y.zero;
    }
    check_net(x, y, COUNT);
}
END_TEST

/* The codes are those of Caffe2 in PyTorch 1.10.2. */
START_TEST(dnnlowp_chooses_no_scale_below_its_least)
{
    begin_net(0);
    Scale x = {1e-6F, 0}, y = {3e-6F, 0};
    memcpy(add_codes(SHAPE(4), x), (int[]){0, 100, 200, 255}, 4 * sizeof(int));
    memcpy(expected, (double[]){0, 122, 183, 244}, 4 * sizeof(double));
    add_operator("Int8Sum", DNNLOWP, "input: ['q0', 'q0', 'q0']", y);
    set_reals(0, x);
    check_mode(false, y, 4);
}
END_TEST

START_TEST(averages_divide_as_their_engine_does)
{
    enum { SIDE = 40, OUT = SIDE + 1 };
    int engine = _i % 3 == 0 ? QNNPACK : DNNLOWP;
    bool is_nchw = _i % 3 == 2;
    begin_net(_i);
    Scale x = draw_scale(),
          y = {x.scale * (float[]){1, 0.5F, 1.5F, 0.7F}[_i / 3], between(99, 155)};
    const int *image = add_codes(is_nchw ? SHAPE(1, 1, SIDE, SIDE) : SHAPE(1, SIDE, SIDE, 1), x);
    add_operator("Int8AveragePool", engine,
                 is_nchw ? "input: 'q0' arg { name: 'kernel' i: 4 } arg { name: 'pad' i: 2 }"
                         : "input: 'q0' arg { name: 'kernel' i: 4 } arg { name: 'pad' i: 2 }"
                           " arg { name: 'order' s: 'NHWC' }",
                 y);
    for (int i = 0; i < OUT * OUT; i++) {
        float sum = 0, cells = 0;
        for (int k = 0; k < 16; k++) {
            int row = i / OUT + k / 4 - 2, column = i % OUT + k % 4 - 2;
            if (row >= 0 && row < SIDE && column >= 0 && column < SIDE) {
                sum += (float)(image[row * SIDE + column] - x.zero);
                cells++;
            }
        }
        float factor = x.scale / y.scale / cells, zero = (float)y.zero;
        expected[i] = engine == QNNPACK
                          ? round((double)sum * (x.scale / (y.scale * 16))) + zero
                          : rintf(is_nchw ? sum * factor + zero : fmaf(sum, factor, zero));
    }
    check_net(&x, y, (Dim)OUT * OUT);
}
END_TEST

START_TEST(unary_operators_map_every_code)
{
    static const char *const types[] = {"Int8Relu", "Int8LeakyRelu", "Int8Sigmoid", "Int8Concat"};
    int kind = _i % 4;
    begin_net(_i);
    Scale x = draw_scale(), y = (Scale[]){x, draw_scale(), {0x1p-8F, 0}, draw_scale()}[kind];
    int *input = add_codes(SHAPE(1, 256), x);
    add_operator(types[kind], kind == 3, "input: 'q0' arg { name: 'alpha' f: 0.3 }", y);
    for (int i = 0; i < 256; i++) {
        input[i] = i;
        float steps = x.scale / y.scale * (float)(i - x.zero);
        expected[i] = (double[]){
            fmax(i, x.zero),
            (double)rintf(steps < 0 ? steps * 0.3F : steps) + y.zero,
            rintf(256 / (1 + (float)exp((double)(-x.scale * (float)(i - x.zero))))),
            (double)rintf(steps) + y.zero,
        }[kind];
    }
    check_net(&x, y, 256);
}
END_TEST

START_TEST(softmax_works_in_32_bits_for_any_number_of_classes)
{
    enum { ROWS = 8 };
    int classes = (int[]){1, 2, 10, 256, 300, 512, 1000, 1001, 5000}[_i];
    begin_net(_i);
    Scale x = draw_scale(), y = {0x1p-8F, 0};
    int *input = add_codes(SHAPE(ROWS, classes), x);
    add_operator("Int8Softmax", QNNPACK, "input: 'q0'", y);
    double top = fmin(4294967295.0 / classes, 8388607);
    for (int row = 0; row < ROWS; row++) {
        /* From a level row, whose total may pass 2^31 or wrap, to one with a single peak. */
        int *line = input + (ptrdiff_t)row * classes, greatest = (1 << row) - 1;
        uint32_t total = 0, powers[5000];
        for (int i = 0; i < classes; i++) {
            line[i] = i == 0 ? greatest : between(0, row == ROWS - 1 ? 9 : greatest);
            total += powers[i] = (uint32_t)rint(top * exp((line[i] - greatest) * (double)x.scale));
        }
        for (int i = 0; i < classes; i++) {
            uint32_t share = (256 * powers[i] + total / 2) / total;
            expected[row * classes + i] = share;
        }
    }
    check_net(&x, y, (Dim)ROWS * classes);
}
END_TEST

#define POOL "input: 'q0' arg { name: 'order' s: 'NHWC' } arg { name: 'kernel' i: 2 }"
static const struct {
    const char *type;
    int engine;
    const char *fields;
    Scale y;
    const char *message;
} REFUSALS[] = {
    {"Int8Quantize", QNNPACK, "input: 'x0'", {0, 0}, "is 0, but must be positive and finite"},
    {"Int8Quantize", DNNLOWP, "input: 'x0'", {-1, 0}, "is -1, but must be positive and finite"},
    {"Int8Quantize", DNNLOWP, "input: 'x0'", {INFINITY, 0}, "must be positive and finite"},
    {"Int8Quantize", DNNLOWP, "input: 'x0'", {1e-30F, 0}, "only 2^-40 to 2^40"},
    {"Int8Quantize", QNNPACK, "input: 'x0'", {1, 256}, "zero point of 'y' is 256"},
    {"Int8Sigmoid", DNNLOWP, "input: 'q0'", {1, 0}, "Int8Sigmoid"},
    {"Int8Softmax", QNNPACK, "input: 'q0'", {1, 0}, "needs Y_scale 0.00390625"},
    {"Int8MaxPool", QNNPACK, POOL, {2, 0}, "needs Y_scale 1 and Y_zero_point 0"},
    {"Int8MaxPool", QNNPACK, "input: 'q0' arg { name: 'kernel' i: 2 }", {1, 0}, "order NHWC"},
    {"Int8AveragePool", QNNPACK, POOL, {1000, 0}, "at least 2^-8"},
    {"Int8Sum", QNNPACK, "input: ['q0', 'q0', 'q0']", {1, 0}, "adds 2 inputs, not 3"},
    {"Int8Sum",
     DNNLOWP,
     "input: 'q0' arg { name: 'followed_by' s: 'Relu' }",
     {1, 0},
     "followed_by"},
    {"Int8Sum",
     DNNLOWP,
     "input: 'q0' arg { name: 'dequantize_output' i: 1 }",
     {1, 0},
     "dequantize_output is 1"},
    {"Int8AveragePool",
     DNNLOWP,
     "input: 'q0' arg { name: 'kernel' i: 3000 } arg { name: 'pad' i: 1500 }",
     {1, 0},
     "can overflow int32"},
    {"Int8Conv", DNNLOWP, POOL " input: 'q0'", {1e-9F, 0}, "would overflow int32"},
};

START_TEST(what_cannot_be_reproduced_is_refused)
{
    begin_net(0);
    add_codes(SHAPE(1, 2, 2, 1), (Scale){1, 0});
    add_operator(REFUSALS[_i].type, REFUSALS[_i].engine, REFUSALS[_i].fields, REFUSALS[_i].y);
    Error error;
    Lowered lowered;
    ck_assert(!lower_net(false, &lowered, &error));
    ck_assert_msg(strstr(error.message, REFUSALS[_i].message), "%s", error.message);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, quantize_is_exact_around_every_tie, 0, 8);
    tcase_add_loop_test(tests, quantize_treats_extremes_as_caffe2_does, 0, ENGINES);
    tcase_add_loop_test(tests, layers_requantize_as_their_engine_does, 0, 24);
    tcase_add_loop_test(tests, sums_of_two_are_exact_for_all_pairs_and_the_tail, 0, 8);
    tcase_add_loop_test(tests, other_sums_pass_through_16_bits, 0, 6);
    tcase_add_test(tests, dnnlowp_chooses_no_scale_below_its_least);
    tcase_add_loop_test(tests, averages_divide_as_their_engine_does, 0, 12);
    tcase_add_loop_test(tests, unary_operators_map_every_code, 0, 12);
    tcase_add_loop_test(tests, softmax_works_in_32_bits_for_any_number_of_classes, 0, 9);
    tcase_add_loop_test(tests, what_cannot_be_reproduced_is_refused, 0,
                        sizeof REFUSALS / sizeof *REFUSALS);
}
