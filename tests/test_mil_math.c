/* Worked examples of MIL's casts, logic, reductions and normalizations, and what they refuse. */
#include <math.h>
#include <stdio.h>

#include "tests/support/mil_text.h"
#include "tests/support/testing.h"

#define INF ((double)INFINITY)
#define AXES(count, ...) "axes = tensor<int32, [" #count "]>([" #__VA_ARGS__ "])"
#define PAIR(name, ...) #name " = tensor<fp32, [2]>([" #__VA_ARGS__ "])"

typedef struct {
    const char *input, *result, *call;
    double x[8], y[8];
} Example;

static const Example EXAMPLES[] = {
    {"fp32, [6]",
     "int32, [6]",
     "cast(x = x, dtype = string(\"int32\"))",
     {1.5, -1.5, 2.9, -0.9, 3e9, (double)NAN},
     {1, -1, 2, 0, INT32_MAX, 0}},
    {"fp16, [3]",
     "bool, [3]",
     "cast(x = x, dtype = string(\"bool\"))",
     {-0.0, 0.25, (double)NAN},
     {0, 1, 1}},
    {"bool, [2]", "fp16, [2]", "cast(x = x, dtype = string(\"fp16\"))", {0, 1}, {0, 1}},
    {"int32, [3]",
     "fp16, [3]",
     "cast(x = x, dtype = string(\"fp16\"))",
     {2049, 2051, 65520},
     {2048, 2052, INF}},
    {"int32, [3]",
     "int8, [3]",
     "cast(x = x, dtype = string(\"int8\"))",
     {127, 128, -129},
     {127, -128, 127}},
    {"fp32, [3]",
     "uint8, [3]",
     "cast(x = x, dtype = string(\"uint8\"))",
     {127.9, 256, 258},
     {127, 0, 2}},
    {"bool, [2, 1]",
     "bool, [2, 2]",
     "logical_and(x = x, y = tensor<bool, [2]>([false, true]))",
     {0, 1},
     {0, 0, 0, 1}},
    {"bool, [2, 1]",
     "bool, [2, 2]",
     "logical_or(x = x, y = tensor<bool, [2]>([false, true]))",
     {0, 1},
     {0, 1, 1, 1}},
    {"bool, [2, 1]",
     "bool, [2, 2]",
     "logical_xor(x = x, y = tensor<bool, [2]>([false, true]))",
     {0, 1},
     {0, 1, 1, 0}},
    {"bool, [2]", "bool, [2]", "logical_not(x = x)", {0, 1}, {1, 0}},
    {"bool, [2, 1]",
     "fp32, [2, 2]",
     "select(cond = x, " PAIR(a, 1, 2) ", b = fp32(-inf))",
     {0, 1},
     {-INF, -INF, 1, 2}},
    {"int32, [3]", "int32, [3]", "sign(x = x)", {-5, 0, 9}, {-1, 0, 1}},
    {"int32, [2]", "int32, [2]", "pow(x = x, y = int32(5))", {-3, 2}, {-243, 32}},
    {"fp32, [2]", "fp32, [2]", "clip(x = x, alpha = fp32(2), beta = fp32(1))", {0, 3}, {1, 1}},
    {"fp16, [1]", "fp16, [1]", "log(x = x)", {0}, {-INF}},
    {"fp32, [1]", "fp32, [1]", "log(x = x)", {0}, {-149 * M_LN2}},
    {"fp32, [1]", "fp32, [1]", "rsqrt(x = x)", {0}, {1e6}},
    {"fp32, [1]", "fp32, [1]", "inverse(x = x)", {0}, {1e4}},
    {"fp32, [1, 2, 2]",
     "fp32, [1, 2, 2]",
     "prelu(x = x, " PAIR(alpha, 2, 3) ")",
     {-1, 1, -2, 2},
     {-2, 1, -6, 2}},
    {"fp32, [2, 2]",
     "fp32, [2, 2]",
     "softmax(x = x, axis = int32(0))",
     {900, 0, 900, -INF},
     {0.5, 1, 0.5, 0}},

    {"fp16, [4]", "fp16, []", "reduce_sum(x = x)", {2048, 1, 1, 2}, {2052}},
    {"fp16, [2]",
     "fp16, [1]",
     "reduce_mean(x = x, keep_dims = bool(true))",
     {60000, 60000},
     {60000}},
    {"int32, [2, 2]", "int32, [2]", "reduce_mean(x = x, " AXES(1, 1) ")", {1, 2, -1, -2}, {1, -1}},
    {"int32, [2, 2]", "int32, [2]", "reduce_max(x = x, " AXES(1, -2) ")", {1, -2, 3, -4}, {3, -2}},
    {"fp16, [2, 2]", "fp16, [2]", "reduce_min(x = x, " AXES(1, -1) ")", {1, -2, 3, 4}, {-2, 3}},
    {"fp16, [3]", "fp16, []", "reduce_prod(x = x)", {1024, 1024, 0x1p-10}, {1024}},
    {"int32, [2, 3]", "int32, []", "reduce_prod(x = x)", {1, 2, 3, -4, 5, 6}, {-720}},
    {"int32, [1, 5]", "int32, [1]", "reduce_prod(x = x, " AXES(1, 1) ")", {2, 3, 5, 7, 11}, {2310}},
    {"fp32, [2]", "fp32, []", "reduce_l1_norm(x = x)", {3, -4}, {7}},
    {"fp16, [2]", "fp16, []", "reduce_l2_norm(x = x)", {300, -400}, {500}},
    {"int32, [2, 2]",
     "int32, [2]",
     "reduce_l2_norm(x = x, " AXES(1, 1) ")",
     {9, 40, 2, 2},
     {41, 2}},
    {"fp32, [2, 1]", "fp32, [2]", "reduce_sum_square(x = x, " AXES(1, 1) ")", {3, -4}, {9, 16}},
    {"fp32, [2]", "fp32, []", "reduce_log_sum(x = x)", {3, 7}, {M_LN10}},
    {"fp32, [3, 2]",
     "fp32, [3]",
     "reduce_log_sum_exp(x = x, " AXES(1, 1) ")",
     {200, 200, -INF, -INF, 0, INF},
     {200 + M_LN2, -INF, INF}},
    {"fp16, [2, 3]", "int32, [2]", "reduce_argmax(x = x)", {1, 5, 5, -INF, -INF, -INF}, {1, 0}},
    {"fp32, [2, 2]",
     "uint16, [1, 2]",
     "reduce_argmin(x = x, axis = int32(0), keep_dims = bool(true), output_dtype = "
     "string(\"uint16\"))",
     {1, 5, 2, 4},
     {0, 1}},
    {"int32, [3]", "int32, []", "reduce_argmax(x = x)", {16777216, 16777217, 0}, {1}},
    {"int32, [3]", "int32, []", "reduce_argmin(x = x)", {0, INT32_MIN + 1, INT32_MIN}, {2}},
    {"int32, [5]", "int32, [5]", "cumsum(x = x)", {1, 2, 3, 4, 5}, {1, 3, 6, 10, 15}},
    {"fp16, [2, 3]",
     "fp16, [2, 3]",
     "cumsum(x = x, axis = int32(-1), exclusive = bool(true), reverse = bool(true))",
     {1, 2, 3, 4, 5, 6},
     {5, 3, 0, 11, 6, 0}},

    {"fp32, [1, 2, 2]",
     "fp32, [1, 2, 2]",
     "batch_norm(x = x, epsilon = fp32(1), " PAIR(mean, 1, 2) ", " PAIR(variance, 3, 15) ", " PAIR(
         gamma, 2, 8) ", " PAIR(beta, 10, 20) ")",
     {1, 2, 3, 4},
     {10, 11, 22, 24}},
    {"fp32, [1, 2]",
     "fp32, [1, 2]",
     "batch_norm(x = x, " PAIR(mean, 1000, -1000) ", " PAIR(variance, 0, 0) ", " PAIR(beta, 0.01,
                                                                                      1) ")",
     {1000, -1000},
     {0.01, 1}},
    {"fp32, [1, 2, 2]",
     "fp32, [1, 2, 2]",
     "instance_norm(x = x, epsilon = fp32(0), " PAIR(gamma, 2, 3) ", " PAIR(beta, 10, 20) ")",
     {1, 3, 8, 0},
     {8, 12, 23, 17}},
    {"fp32, [1, 2, 2]",
     "fp32, [1, 2, 2]",
     "layer_norm(x = x, epsilon = fp32(0), " AXES(1, 1) ", " PAIR(gamma, 2, 3) ")",
     {1, 3, 8, 0},
     {-2, 2, 3, -3}},
    {"fp16, [2]", "fp16, [2]", "layer_norm(x = x)", {-1000, 3000}, {-1, 1}},
    {"fp32, [2, 2, 1, 1]", "fp32, [2, 2, 1, 1]", "l2_norm(x = x)", {3, 4, 0, 0}, {0.6, 0.8, 0, 0}},
    {"fp32, [1, 3, 1]",
     "fp32, [1, 3, 1]",
     "local_response_norm(x = x, size = int32(3), alpha = fp32(3), beta = fp32(1), k = fp32(2))",
     {1, 2, 3},
     {1.0 / 7, 2.0 / 16, 3.0 / 15}},
};

static Graph *lower_example(const char *input, const char *result, const char *call, Error *error)
{
    char inputs[100], body[500];
    snprintf(inputs, sizeof inputs, "tensor<%s> x", input);
    snprintf(body, sizeof body, "tensor<%s> y = %s;", result, call);
    return lower_mil_text(&(MilText){.inputs = inputs, .body = body}, error);
}

START_TEST(operators_match_worked_examples)
{
    const Example *example = &EXAMPLES[_i];
    Error error;
    Graph *graph = lower_example(example->input, example->result, example->call, &error);
    ASSERT_OK(graph, &error);
    const Tensor *y = run_on_reals(graph, (const double *[]){example->x});
    for (Dim i = 0; i < tensor_count(y); i++) {
        const double actual = tensor_real(y, i), expected = example->y[i];
        const bool is_near = y->type == DTYPE_FP32 && fabs(actual / expected - 1) < 3e-7;
        ck_assert_msg(actual == expected || is_near, "element %d of %s is %.9g, not %.9g", (int)i,
                      example->call, actual, expected);
    }
    graph_destroy(graph);
}
END_TEST

START_TEST(shape_arithmetic_folds)
{
    Error error;
    Graph *graph = lower_mil_text(
        &(MilText){.inputs = "tensor<fp32, [41, 41]> x",
                   .body = "int32 count = reduce_prod(x = tensor<int32, [2]>([41, 41]));"
                           "fp32 real = cast(x = count, dtype = string(\"fp32\"));"
                           "fp32 root = sqrt(x = real);"
                           "fp32 one = real_div(x = root, y = fp32(41));"
                           "int32 whole = cast(x = one, dtype = string(\"int32\"));"
                           "int32 axis = floor_div(x = whole, y = int32(-2));"
                           "tensor<int32, [41]> y = reduce_argmax(x = x, axis = axis);"},
        &error);
    ASSERT_OK(graph, &error);
    const Block *block = graph_main(graph);
    const Node *node = block->outputs.items[0]->producer;
    while (node->op != OP_ARGMAX)
        node = node->inputs.items[0]->producer;
    ck_assert_int_eq(node->attributes.axis, 1);
    graph_destroy(graph);
}
END_TEST

static const struct {
    const char *type, *call;
    Status status;
    const char *message;
} REFUSALS[] = {
    {"fp32, [2]", "leaky_relu(x = x)", STATUS_BAD_INPUT, "'alpha'"},
    {"fp32, [2]", "gelu(x = x, mode = string(\"FAST\"))", STATUS_UNSUPPORTED, "FAST"},
    {"fp32, [2]", "real_div(x = x, y = int32(1))", STATUS_BAD_INPUT, "must have one type"},
    {"fp32, [3]", "add(x = x, " PAIR(y, 1, 2) ")", STATUS_BAD_INPUT, "do not broadcast"},
    {"fp32, [2]", "cast(x = x, dtype = string(\"int32\"))", STATUS_BAD_INPUT, "declared as fp32"},
    {"fp32, [2]", "reduce_prod(x = x, " AXES(1, 1) ")", STATUS_BAD_INPUT, "'axes'"},
    {"fp32, [1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]",
     "instance_norm(x = x, " PAIR(gamma, 1, 2) ")", STATUS_BAD_INPUT, "must have shape [1]"},
    {"fp32, [2]", "l2_norm(x = x)", STATUS_BAD_INPUT, "at least 3 axes"},
    {"fp32, [3]", "layer_norm(x = x, " PAIR(gamma, 1, 2) ")", STATUS_BAD_INPUT,
     "'gamma' has shape [2]"},
    {"fp32, [1, 4, 1]", "local_response_norm(x = x, size = int32(2))", STATUS_UNSUPPORTED,
     "must be odd"},
    {"fp32, [1, 4, 1]", "local_response_norm(x = x, size = int32(4097))", STATUS_LIMIT, "of 4095"},
    {"int8, [1]", "reduce_argmax(x = x, keep_dims = bool(true), output_dtype = string(\"int32\"))",
     STATUS_BAD_INPUT, "but is tensor<int32, [1]>"},
    {"fp32, [65537]", "reduce_argmax(x = x, output_dtype = string(\"uint16\"))", STATUS_BAD_INPUT,
     "uint16 cannot index an axis of size 65537"},
};

START_TEST(bad_arguments_are_refused)
{
    Error error;
    ASSERT_FAILS(lower_example(REFUSALS[_i].type, REFUSALS[_i].type, REFUSALS[_i].call, &error),
                 &error, REFUSALS[_i].status, REFUSALS[_i].message);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, operators_match_worked_examples, 0, COUNT_OF(EXAMPLES));
    tcase_add_test(tests, shape_arithmetic_folds);
    tcase_add_loop_test(tests, bad_arguments_are_refused, 0, COUNT_OF(REFUSALS));
}
