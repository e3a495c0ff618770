/* What an explanation says of the wrong elements: their pattern, and the reference's working. */
#include "base/random.h"
#include "harness/explain/pattern.h"
#include "harness/explain/working.h"
#include "tests/support/clamp_case.h"
#include "tests/support/testing.h"
#include "tests/support/worked_examples.h"
#include "tosa/validate.h"

static Explanation explanation;

/* Patterns, in a result of INT8 [3, 6, 7, 10] whose elements lie between 20 and 69 */

enum { SIZE = 3 * 6 * 7 * 10 };

typedef struct {
    Dim low[4], high[4];
} Box;

static bool holds(const Box *box, const Shape *at)
{
    for (int axis = 0; axis < at->rank; axis++)
        if (at->dims[axis] < box->low[axis] || at->dims[axis] > box->high[axis])
            return false;
    return true;
}

typedef enum { ANYTHING, PLUS_ONE, EITHER_STEP, PLUS_NINE, LIMITS, ZERO, OPPOSITE } Change;

typedef struct {
    const char *pattern;
    Op op;
    Change change;
    Box box;
    bool is_outside; /* the wrong elements are those that the box does not hold */
    int one_in;      /* if not 0, only so few of them are wrong */
} Damage;

// clang-format off
#define WHOLE {{0}, {2, 5, 6, 9}}

static const Damage PATTERNS[] = {
    {"only the border, 1 wide", OP_CONV2D, ANYTHING, {{0, 1, 1, 0}, {2, 4, 5, 9}}, true},
    {"only the border, 2 wide; all are zero", OP_RESIZE, ZERO, {{0, 2, 2, 0}, {2, 3, 4, 9}}, true},
    {"only the last 3 channels", OP_CONV2D, ANYTHING, {{0, 0, 0, 7}, {2, 5, 6, 9}}},
    {"only the last 2 channels, a vector tail", OP_CONV2D, ANYTHING, {{0, 0, 0, 8}, {2, 5, 6, 9}}},
    {"only the last 3 positions of axis 3", OP_ADD, ANYTHING, {{0, 0, 0, 7}, {2, 5, 6, 9}}},
    {"only batch 1", OP_MAX_POOL2D, ANYTHING, {{1, 0, 0, 0}, {1, 5, 6, 9}}, .one_in = 5},
    {"only the last 2 batches; only rows 2 to 3", OP_CONV2D, ANYTHING, {{1, 2, 0, 0}, {2, 3, 6, 9}}},
    /* 1260 is 78 * 16 + 12, and the tail's first two elements are right by chance. */
    {"only the last 12 of 1260 elements, a vector tail; all are zero", OP_ADD, ZERO,
     {{2, 5, 6, 0}, {2, 5, 6, 9}}},
    {"every element; all are one step too high", OP_ADD, PLUS_ONE, WHOLE},
    {"all are off by one step", OP_RESCALE, EITHER_STEP, WHOLE, .one_in = 9},
    {"all are saturated", OP_RESCALE, LIMITS, WHOLE, .one_in = 9},
    {"all are off by the same amount", OP_CONV2D, PLUS_NINE, WHOLE, .one_in = 9},
    {"all have the wrong sign", OP_CONV2D, OPPOSITE, WHOLE, .one_in = 9},
    {"", OP_CONV2D, ANYTHING, WHOLE, .one_in = 9},
    {"", OP_CONV2D, PLUS_ONE, {{0}, {0}}}, /* one element is no pattern */
};
// clang-format on

static void describe(const Damage *damage)
{
    int8_t got[SIZE], expected[SIZE];
    bool is_wrong[SIZE];
    const Shape shape = SHAPE(3, 6, 7, 10);
    Random random = random_stream(1, "pattern");
    for (int i = 0; i < SIZE; i++) {
        const Shape at = shape_coordinates(&shape, i);
        const int right = 20 + i % 50, side = random_bits(&random) % 2;
        const int wrong[] = {[ANYTHING] = (int)random_between(&random, -120, -1),
                             [PLUS_ONE] = right + 1,
                             [EITHER_STEP] = side ? right + 1 : right - 1,
                             [PLUS_NINE] = right + 9,
                             [LIMITS] = side ? 127 : -128,
                             [ZERO] = 0,
                             [OPPOSITE] = -right};
        is_wrong[i] = holds(&damage->box, &at) != damage->is_outside &&
                      (!damage->one_in || random_between(&random, 1, damage->one_in) == 1);
        expected[i] = (int8_t)right;
        got[i] = (int8_t)(is_wrong[i] ? wrong[damage->change] : right);
    }
    const Value value = {.name = "y", .producer = &(Node){.op = damage->op}};
    explanation = (Explanation){0};
    pattern_describe(&(WrongTensor){&value, &(Tensor){DTYPE_INT8, shape, got},
                                    &(Tensor){DTYPE_INT8, shape, expected}, is_wrong},
                     &explanation);
}

START_TEST(a_pattern_is_put_in_words)
{
    describe(&PATTERNS[_i]);
    ck_assert_str_eq(explanation.tensor, "'y', INT8 [3, 6, 7, 10]");
    ck_assert_str_eq(explanation.pattern, PATTERNS[_i].pattern);
}

START_TEST(a_border_is_drawn_as_an_image)
{
    describe(&(Damage){"", OP_CONV2D, PLUS_NINE, PATTERNS[0].box, true});
    const HeatMap *heat = &explanation.heat;
    ck_assert(heat->is_image && heat->rows == 6 && heat->columns == 7);
    for (int y = 0; y < 6; y++)
        for (int x = 0; x < 7; x++)
            ck_assert_int_eq(heat->cells[y][x], y % 5 == 0 || x % 6 == 0 ? 9 : 0);
    const uint64_t bins[ULP_BINS] = {[0] = 600, [5] = SIZE - 600}; /* 9 is above 8, and up to 16 */
    ck_assert_mem_eq(explanation.ulps, bins, sizeof bins);
}

START_TEST(channels_are_drawn_across)
{
    describe(&PATTERNS[2]);
    const HeatMap *heat = &explanation.heat;
    ck_assert(!heat->is_image && heat->rows == HEAT_ROWS && heat->columns == 10);
    for (int y = 0; y < HEAT_ROWS; y++)
        for (int x = 0; x < 10; x++)
            ck_assert_int_eq(heat->cells[y][x], x >= 7 ? 9 : 0);
}

/* Working */

static void work(const Example *example, Dim offset)
{
    Error error;
    ExampleGraph built = example_build(example);
    ASSERT_OK(graph_validate(built.graph, LEVEL_NONE, &error), &error);
    const Block *block = graph_main(built.graph);
    const Node *node = block->outputs.items[0]->producer;
    Tensor in[COUNT_OF(built.inputs)];
    for (size_t i = 0, given = 0; i < node->inputs.count; i++) {
        const Tensor *constant = &node->inputs.items[i]->tensor;
        in[i] = constant->data ? *constant : built.inputs[given++];
    }
    const Step step = {built.graph,    node, in, built.expected, .arena = &built.graph->arena,
                       .error = &error};
    explanation = (Explanation){0};
    working_show(&step, offset < 0 ? tensor_count(built.expected) - 1 : offset, &explanation);
    graph_destroy(built.graph);
}

// clang-format off
static const struct {
    Example example;
    Dim offset;
    const char *working;
} WORKINGS[] = {
    {{OP_CONV2D, "INT8[1,1,2,1] 5 -3; INT8[1,1,3,1] 9 2 4; INT32[1] 100; INT8[1] 1; INT8[1] 0",
      "INT32[1,1,1,1] 92",
      {.pad = INTS(0, 0, 1, 0), .stride = INTS(1, 1), .dilation = INTS(1, 1), .acc_type = DTYPE_INT32}}, 0,
     "the accumulator is INT32\n"
     "term 1: (5 - 1) * 2 = 8, giving 8\n"
     "term 2: (-3 - 1) * 4 = -16, giving -8\n"
     "1 of 3 kernel positions have no input\n"
     "the bias is 100, giving 92\n"
     "the result at [0, 0, 0, 0] is 92\n"},
    /* Rounding once would give 0, and so 126. */
    {{OP_RESCALE, "INT32[1] 3; INT32[1] 0x1p30; INT8[1] 33; INT32[1] 0; INT8[1] 126", "INT8[1] 127",
      {.scale32 = true, .rounding_mode = ROUND_DOUBLE}}, 0,
     "the input is 3, and its zero point 0\n"
     "3 * 1073741824 = 3221225472, which is 0.375 * 2^33\n"
     "adding 5368709120 to round twice, then >> 33, gives 1\n"
     "the output zero point is 126, giving 127\n"
     "the result at [0] is 127\n"},
    {{OP_REDUCE_SUM, "BF16[5] 256 1 1 0.5 0.25", "BF16[1] 258"}, 0,
     "the accumulator is FP32, and each step rounds to it\n"
     "term 1: 256, giving 256\nterm 2: 1, giving 257\nterm 3: 1, giving 258\n...\n"
     "term 5: 0.25, giving 258.75\n"
     "258.75 rounds to 258 in BF16\n"
     "the result at [0] is 258\n"},
    {{OP_RESIZE, "INT8[1,1,2,1] 7 100; SHAPE[4] 1 1 4 2; SHAPE[2] 0 -1; SHAPE[2] 0 1",
      "INT32[1,1,4,1] 28 121 307 400", {.mode = RESIZE_BILINEAR}}, 0,
     "the row is 0/1 = 0 + 0/1, so rows 0 and 0 weigh 1 and 0\n"
     "the column is -1/4 = -1 + 3/4, so columns 0 and 0 weigh 1 and 3\n"
     "the accumulator is INT32\n"
     "term 1: 7 * 1 * 1 = 7, giving 7\nterm 2: 7 * 1 * 3 = 21, giving 28\n"
     "term 3: 7 * 0 * 1 = 0, giving 28\nterm 4: 7 * 0 * 3 = 0, giving 28\n"
     "the result at [0, 0, 0, 0] is 28\n"},
    {{OP_TABLE, "INT16[1] -1; INT16[513] 3", "INT32[1] 384"}, 0,
     "the input is -1, which is 127/128 of the way from entry 255 to the next\n"
     "3 * 128 + (3 - 3) * 127\n"
     "the result at [0] is 384\n"},
    /* Arithmetic that does not end in the given result is not shown. */
    {{OP_MATMUL, "INT8[1,1,1] 2; INT8[1,1,1] 3; INT8[1] 0; INT8[1] 0", "INT32[1,1,1] 7"}, 0, ""},
};
// clang-format on

START_TEST(the_working_is_as_done_by_hand)
{
    work(&WORKINGS[_i].example, WORKINGS[_i].offset);
    ck_assert_str_eq(explanation.working, WORKINGS[_i].working);
}

static bool does_arithmetic(Op op)
{
    return (op <= OP_REDUCE_SUM && op != OP_ARGMAX && op != OP_FFT2D && op != OP_RFFT2D) ||
           (op >= OP_RESIZE && op <= OP_RESCALE) || op == OP_FULLY_CONNECTED;
}

START_TEST(the_working_reaches_each_worked_example)
{
    for (size_t i = 0; i < WORKED_EXAMPLE_COUNT; i++) {
        const Example *example = &WORKED_EXAMPLES[i];
        if (example->status != STATUS_OK || !does_arithmetic(example->op))
            continue;
        for (Dim offset = -1; offset <= 0; offset++) { /* the last element, and the first */
            work(example, offset);
            ck_assert_msg(*explanation.working, "%s of %s", op_name(example->op), example->inputs);
        }
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_pattern_is_put_in_words, 0, COUNT_OF(PATTERNS));
    tcase_add_test(tests, a_border_is_drawn_as_an_image);
    tcase_add_test(tests, channels_are_drawn_across);
    tcase_add_loop_test(tests, the_working_is_as_done_by_hand, 0, COUNT_OF(WORKINGS));
    tcase_add_test(tests, the_working_reaches_each_worked_example);
}
