/* Each precision rule, with a result just inside its bound and one just outside. The results were
 * worked out from the specification's formulas, those of elementary functions with NumPy. */
#include <stdio.h>

#include "formats/descriptor.h"
#include "formats/json5.h"
#include "harness/backends/built_in.h"
#include "harness/judge.h"
#include "tests/support/notation.h"
#include "tests/support/testing.h"
#include "tosa/validate.h"

typedef struct {
    Op op;
    const char *inputs, *inside, *outside;
    Attributes attributes;
    const char *version;
} Edge;

#define ZERO_POINTS(type) "; " type "[1] 0; " type "[1] 0"
#define PLAIN_2D .pad = INT32_LIST(0, 0, 0, 0), .stride = INT32_LIST(1, 1)
#define CONV_2D(acc) PLAIN_2D, .dilation = INT32_LIST(1, 1), .acc_type = acc
#define ONE_TERM "FP32[1,1,1,1] 1; FP32[1,1,1,1] 1.5; FP32[1] 0" ZERO_POINTS("FP32")
#define TWO_PIXELS(bias) "FP32[1,1,2,1] 1 8; FP32[1,1,1,1] 1.5; FP32[1] " bias ZERO_POINTS("FP32")
#define UNSCALED "; SHAPE[4] 1; SHAPE[2] 0; SHAPE[2] 0"
#define PROPAGATE .nan_mode = NAN_PROPAGATE

static const Edge EDGES[] = {
    /* Half an ulp: either neighbour of a tie, and otherwise only the nearest. */
    {OP_ADD, "FP16[1] 1; FP16[1] 0x1p-11", "FP16[1] x3c01", "FP16[1] x3c02"},
    {OP_ADD, "BF16[1] 1; BF16[1] 0x3p-9", "BF16[1] x3f81", "BF16[1] x3f80"},
    {OP_SUB, "FP32[1] 1.5; FP32[1] 0x1p-24", "FP32[1] x3fbfffff", "FP32[1] x3fbffffe"},
    {OP_MUL, "FP16[1] x3c01; FP16[1] 1.5; INT8[1] 0", "FP16[1] x3e01", "FP16[1] x3e00"},
    {OP_CEIL, "FP32[1] 2.5", "FP32[1] 3", "FP32[1] x40400001"},
    {OP_FLOOR, "FP32[1] 3.5", "FP32[1] 3", "FP32[1] x403fffff"},

    /* Elementary functions */
    {OP_RECIPROCAL, "FP32[1] 1.25", "FP32[1] x3f4ccccd", "FP32[1] x3f4cccce"},
    {OP_RSQRT, "FP32[1] 1.25", "FP32[1] x3f64f930", "FP32[1] x3f64f931"},
    {OP_ERF, "FP32[1] 1.25", "FP32[1] x3f6c4333", "FP32[1] x3f6c4334"},
    {OP_EXP, "FP32[1] 1.25", "FP32[1] x405f61d1", "FP32[1] x405f61d2"},
    {OP_LOG, "FP32[1] 1.25", "FP32[1] x3e647fc7", "FP32[1] x3e647fc8"},
    {OP_SIGMOID, "FP32[1] 1.25", "FP32[1] x3f46fd26", "FP32[1] x3f46fd27"},
    {OP_TANH, "FP32[1] 1.25", "FP32[1] x3f592943", "FP32[1] x3f592944"},
    {OP_SIN, "FP32[1] 1.25", "FP32[1] x3f732939", "FP32[1] x3f73293a"},
    {OP_COS, "FP32[1] 1.25", "FP32[1] x3ea1d7c1", "FP32[1] x3ea1d7c2"},
    {OP_POW, "FP32[1] 1.25; FP32[1] 7.5", "FP32[1] x40aa9948", "FP32[1] x40aa9949"},
    {OP_RECIPROCAL, "FP16[1] 1.25", "FP16[1] x3a67", "FP16[1] x3a68"},
    {OP_RSQRT, "FP16[1] 1.25", "FP16[1] x3b29", "FP16[1] x3b2a"},
    {OP_ERF, "FP16[1] 1.25", "FP16[1] x3b67", "FP16[1] x3b68"},
    {OP_EXP, "FP16[1] 1.25", "FP16[1] x4301", "FP16[1] x4302"},
    {OP_LOG, "FP16[1] 1.25", "FP16[1] x332c", "FP16[1] x332d"},
    {OP_SIGMOID, "FP16[1] 1.25", "FP16[1] x3a3e", "FP16[1] x3a3f"},
    {OP_TANH, "FP16[1] 1.25", "FP16[1] x3ae1", "FP16[1] x3ae2"},
    {OP_SIN, "FP16[1] 1.25", "FP16[1] x3c1b", "FP16[1] x3c1c"},
    {OP_COS, "FP16[1] 1.25", "FP16[1] x362b", "FP16[1] x362c"},
    {OP_POW, "FP16[1] 1.25; FP16[1] 7.5", "FP16[1] x4566", "FP16[1] x4567"},
    {OP_LOG, "FP32[1] 1.015625", "FP32[1] x3c7e0585", "FP32[1] x3c7e0586"},
    {OP_TANH, "FP32[1] 0.0078125", "FP32[1] x3bffff2a", "FP32[1] x3bffff2b"},
    {OP_POW, "FP16[1] -1.25; FP16[1] 0", "FP16[1] 1", "FP16[1] x3c01", .version = "0.80"},

    /* Special values and signs of zero */
    {OP_ADD, "FP32[1] inf; FP32[1] -inf", "FP32[1] xffc00123", "FP32[1] inf"},
    {OP_ADD, "FP16[1] 65504; FP16[1] 8", "FP16[1] inf", "FP16[1] 65472"},
    {OP_COS, "FP32[1] -0", "FP32[1] 1", "FP32[1] x3f7fffff"},
    {OP_EXP, "FP32[1] -inf", "FP32[1] 0", "FP32[1] -0"},
    {OP_LOG, "FP32[1] 0", "FP32[1] -inf", "FP32[1] xff7fffff"},
    {OP_LOG, "FP32[1] -1", "FP32[1] xffc00000", "FP32[1] -inf"},
    {OP_SIGMOID, "FP16[1] inf", "FP16[1] 1", "FP16[1] x3bff"},
    {OP_SIN, "FP16[1] -0", "FP16[1] -0", "FP16[1] 0"},
    {OP_TANH, "BF16[1] -inf", "BF16[1] -1", "BF16[1] xbf7f"},
    {OP_RSQRT, "FP32[1] -0", "FP32[1] -inf", "FP32[1] inf"},
    {OP_RECIPROCAL, "FP32[1] -inf", "FP32[1] -0", "FP32[1] 0"},
    {OP_CEIL, "FP32[2] -0.5 -0", "FP32[2] 0 -0", "FP32[2] 0 0"},
    {OP_NEGATE, "FP32[1] 0" ZERO_POINTS("FP32"), "FP32[1] -0", "FP32[1] 0"},
    {OP_ABS, "FP32[2] nan -0", "FP32[2] xffc00001 0", "FP32[2] nan -0"},
    {OP_REVERSE, "FP32[2] -0 nan", "FP32[2] x7fc00001 -0", "FP32[2] nan 0"},
    {OP_MAXIMUM, "FP32[1] 0; FP32[1] -0", "FP32[1] -0", "FP32[1] x1", {PROPAGATE}},

    /* Flushing */
    {OP_MUL, "FP16[2] -0x1p-10 1; FP16[2] 0x1p-5 1; INT8[1] 0", "FP16[2] -0 1", "FP16[2] 0 1"},
    {OP_MUL, "FP16[2] 0x1p-15 0x1p-14; FP16[1] 8; INT8[1] 0", "FP16[2] 0 0x1p-11", "FP16[2] 0 0"},
    {OP_IDENTITY, "BF16[2] x807f x80", "BF16[2] -0 x80", "BF16[2] -0 0"},
    {OP_IDENTITY, "FP8E5M2[2] x1 1", "FP8E5M2[2] x1 1", "FP8E5M2[2] 0 1"},
    {OP_CEIL, "FP32[2] x7fffff x800000", "FP32[2] 0 1", "FP32[2] 0 0"},
    {OP_RECIPROCAL, "FP16[2] x3ff x400", "FP16[2] inf 16384", "FP16[2] inf inf"},
    {OP_GREATER, "FP32[2] x7fffff x800000; FP32[1] 0", "BOOL[2] 0 1", "BOOL[2] 0 0"},
    {OP_ARGMAX,
     "FP16[2,3] -1 0 x3ff -1 0 x400",
     "INT32[2] 1 2",
     "INT32[2] 1 1",
     {.axis = 1, PROPAGATE}},
    {OP_ARGMAX, "FP8E4M3[1,3] -1 0 x1", "INT32[1] 2", "INT32[1] 1", {.axis = 1, PROPAGATE}},
    {OP_MATMUL, "FP16[1,2,1] 0x1p-15 0x1p-14; FP16[1,1,1] 1024" ZERO_POINTS("FP16"),
     "FP16[1,2,1] 0 0x1p-4", "FP16[1,2,1] 0 0"},

    /* CAST */
    {OP_CAST, "FP32[1] x3f81c000", "BF16[1] x3f81", "BF16[1] x3f80"},
    {OP_CAST, "FP32[1] x3f818000", "BF16[1] x3f82", "BF16[1] x3f83"},
    {OP_CAST, "FP32[1] x3f817fff", "BF16[1] x3f81", "BF16[1] x3f82"},
    {OP_CAST, "FP32[2] -1e-20 1", "FP16[2] -0 1", "FP16[2] 0 1"},
    {OP_CAST, "FP32[2] 65535 65536", "FP16[2] 65504 inf", "FP16[2] 65504 65504"},
    {OP_CAST, "FP32[2] 65520 65519", "FP16[2] inf 65504", "FP16[2] inf inf"},
    {OP_CAST, "FP32[2] 479 480", "FP8E4M3[2] 448 nan", "FP8E4M3[2] 448 448"},
    {OP_CAST, "FP32[1] -inf", "FP8E4M3[1] xff", "FP8E4M3[1] -448"},
    {OP_CAST, "FP32[2] 0x3p-9 1", "FP8E4M3[2] x2 1", "FP8E4M3[2] 0 1"},
    {OP_CAST, "INT32[1] 2049", "FP16[1] 2050", "FP16[1] 2052"},
    {OP_CAST, "INT32[1] 1077936129", "BF16[1] 1082130432", "BF16[1] 1073741824"},
    {OP_CAST, "FP32[1] 2.5", "INT8[1] 2", "INT8[1] 3"},

    /* Dot products: 2 * ksb units of half an ulp of the sum of magnitudes */
    {OP_MATMUL, "FP32[1,1,2] 1; FP32[1,2,1] 1 0.5" ZERO_POINTS("FP32"), "FP32[1,1,1] x3fc00003",
     "FP32[1,1,1] x3fc00004"},
    {OP_MATMUL, "FP32[1,1,2] 1; FP32[1,2,1] 1 0.5" ZERO_POINTS("FP32"), "FP32[1,1,1] x3fbffffd",
     "FP32[1,1,1] nan"},
    {OP_CONV2D,
     TWO_PIXELS("0"),
     "FP32[1,1,2,1] x3fc0000c 12",
     "FP32[1,1,2,1] x3fc0000d 12",
     {CONV_2D(DTYPE_FP32)}},
    {OP_CONV2D,
     TWO_PIXELS("0"),
     "FP32[1,1,2,1] x3fc00001 12",
     "FP32[1,1,2,1] x3fc00002 12",
     {CONV_2D(DTYPE_FP32), .local_bound = true}},
    {OP_CONV2D,
     TWO_PIXELS("0.25"),
     "FP32[1,1,2,1] x3fe00003 12.25",
     "FP32[1,1,2,1] x3fe00004 12.25",
     {CONV_2D(DTYPE_FP32), .local_bound = true}},
    {OP_CONV2D,
     "BF16[1,1,1,512] 1; BF16[1,1,1,512] 1; BF16[1] 0" ZERO_POINTS("BF16"),
     "BF16[1,1,1,1] 520",
     "BF16[1,1,1,1] 524",
     {CONV_2D(DTYPE_FP32)}},
    {OP_CONV2D,
     "FP16[1,1,1,128] 1; FP16[1,1,1,128] 1; FP16[1] 0" ZERO_POINTS("FP16"),
     "FP16[1,1,1,1] 128.25",
     "FP16[1,1,1,1] 128.375",
     {CONV_2D(DTYPE_FP32)}},
    /* Padding may meet the first channel's infinite weight; the second has a bound. */
    {OP_CONV2D,
     "FP32[1,1,1,1] 1; FP32[2,1,2,1] inf 1 1 1.5; FP32[1] 0" ZERO_POINTS("FP32"),
     "FP32[1,1,1,2] nan x3fc00003",
     "FP32[1,1,1,2] nan x3fc00004",
     {.pad = INT32_LIST(0, 0, 1, 0),
      .stride = INT32_LIST(1, 1),
      .dilation = INT32_LIST(1, 1),
      .acc_type = DTYPE_FP32}},
    {OP_DEPTHWISE_CONV2D,
     ONE_TERM,
     "FP32[1,1,1,1] x3fc00001",
     "FP32[1,1,1,1] x3fc00002",
     {CONV_2D(DTYPE_FP32)}},
    {OP_TRANSPOSE_CONV2D,
     ONE_TERM,
     "FP32[1,1,1,1] x3fc00001",
     "FP32[1,1,1,1] x3fc00002",
     {.out_pad = INT32_LIST(0, 0, 0, 0), .stride = INT32_LIST(1, 1), .acc_type = DTYPE_FP32}},
    {OP_CONV3D,
     "FP32[1,1,1,1,1] 1; FP32[1,1,1,1,1] 1.5; FP32[1] 0" ZERO_POINTS("FP32"),
     "FP32[1,1,1,1,1] x3fc00001",
     "FP32[1,1,1,1,1] x3fc00002",
     {.pad = INT32_LIST(0, 0, 0, 0, 0, 0),
      .stride = INT32_LIST(1, 1, 1),
      .dilation = INT32_LIST(1, 1, 1),
      .acc_type = DTYPE_FP32}},
    {OP_FULLY_CONNECTED, "FP32[1,2] 1; FP32[1,2] 1 0.5; FP32[1] 0" ZERO_POINTS("FP32"),
     "FP32[1,1] x3fc00003", "FP32[1,1] x3fc00004", .version = "0.80"},
    {OP_AVG_POOL2D,
     "FP32[1,2,2,1] 1.5" ZERO_POINTS("FP32"),
     "FP32[1,1,1,1] x3fc00006",
     "FP32[1,1,1,1] x3fc00007",
     {PLAIN_2D, .kernel = INT32_LIST(2, 2), .acc_type = DTYPE_FP32}},
    {OP_AVG_POOL2D,
     "FP16[1,1,2,2] 40000 30000 40000 30000" ZERO_POINTS("FP16"),
     "FP16[1,1,1,2] nan 30000",
     "FP16[1,1,1,2] 40000 inf",
     {PLAIN_2D, .kernel = INT32_LIST(1, 2), .acc_type = DTYPE_FP16}},
    {OP_REDUCE_SUM, "FP16[4] 1", "FP16[1] x4404", "FP16[1] x4405"},
    {OP_REDUCE_SUM, "FP16[2,2] 65504 1 -65504 nan", "FP16[1,2] inf nan", "FP16[1,2] 0 1"},
    {OP_FFT2D,
     "FP32[1,1,1] 1.5; FP32[1,1,1] 6",
     "FP32[1,1,1] x3fc00003; FP32[1,1,1] 6",
     "FP32[1,1,1] x3fc00004; FP32[1,1,1] 6",
     {.local_bound = true}},
    {OP_FFT2D, "FP32[1,1,1] 6; FP32[1,1,1] 1.5", "FP32[1,1,1] 6; FP32[1,1,1] x3fc0000c",
     "FP32[1,1,1] 6; FP32[1,1,1] x3fc0000d"},
    {OP_RFFT2D,
     "FP32[1,1,2] 1 0.5",
     "FP32[1,1,2] x3fc00003 0.5; FP32[1,1,2] -0",
     "FP32[1,1,2] x3fc00004 0.5; FP32[1,1,2] 0",
     {.local_bound = true}},
    /* A bound that zero meets is dropped if nothing needs rounding. */
    {OP_REDUCE_SUM, "FP16[4] 512 -512 2 -1", "FP16[1] 1", "FP16[1] x3c01"},

    /* The others */
    {OP_REDUCE_PRODUCT, "FP32[4] 1.5 1 1 1", "FP32[1] x3fc00003", "FP32[1] x3fc00004"},
    {OP_REDUCE_PRODUCT,
     "FP16[2,3] 256 256 0.5 256 0.5 256",
     "FP16[2,1] inf 32768",
     "FP16[2,1] inf inf",
     {.axis = 1}},
    {OP_RESIZE,
     "FP32[1,1,1,2] 1000 1" UNSCALED,
     "FP32[1,1,1,2] 1000 7",
     "FP32[1,1,1,2] 1000 x40e00001",
     {.mode = RESIZE_BILINEAR}},
    {OP_RESIZE,
     "BF16[1,1,1,1] 128" UNSCALED,
     "BF16[1,1,1,1] 148",
     "BF16[1,1,1,1] 149",
     {.mode = RESIZE_NEAREST}},
    /* Half of 2^26 has a bound of 0.5 + 4 * 2^25 * 2^-24. */
    {OP_RESCALE,
     "INT32[1] 0x4000000; INT32[1] 0x40000000; INT8[1] 31" ZERO_POINTS("INT32"),
     "INT32[1] 0x2000008",
     "INT32[1] 0x2000009",
     {.scale32 = true, .rounding_mode = ROUND_INEXACT}},
    {OP_RESCALE,
     "INT16[1] 255; INT32[1] 0x40000000; INT8[1] 31; INT16[1] 0; INT8[1] 0",
     "INT8[1] x7f",
     "INT8[1] x81",
     {.scale32 = true, .rounding_mode = ROUND_INEXACT, .output_unsigned = true}},
    {OP_RESCALE,
     "INT32[1] 5; INT32[1] 0x40000000; INT8[1] 31" ZERO_POINTS("INT32"),
     "INT32[1] 3",
     "INT32[1] 2",
     {.scale32 = true, .rounding_mode = ROUND_SINGLE}},
};

typedef struct {
    ExampleGraph built;
    int data_set; /* or -1 */
} Source;

static bool load(const void *source, size_t index, Case *test, Error *error)
{
    const Source *own = source;
    *test = (Case){
        .graph = own->built.graph, .has_data_set = own->data_set >= 0, .data_set = own->data_set};
    ASSERT_OK(graph_validate(test->graph, LEVEL_NONE, error), error);
    const Invocation invocation = {.inputs = (Tensor *)own->built.inputs};
    return LIST_PUSH(&test->arena, &test->invocations, invocation, error);
}

/* Judges the example's outputs as `verify` would. */
static Finding judge_source(Source source, Strictness strictness)
{
    Judge judge = {.reference = &REFERENCE_BACKEND, .strictness = strictness};
    const Finding start = judge_reference(&judge, &(CaseStream){1, &source, NULL, load}, 0);
    ck_assert_msg(judge.expected, "%s", start.message);
    const Finding finding = judge_outputs(&judge, &(Tensor *){source.built.expected});
    judge_release(&judge);
    return finding;
}

static Finding judge_edge(const Edge *edge, const char *outputs, Strictness strictness)
{
    const Example example = {edge->op, edge->inputs, outputs, edge->attributes, edge->version};
    return judge_source((Source){example_build(&example), -1}, strictness);
}

START_TEST(each_bound_is_where_the_specification_puts_it)
{
    const Edge *edge = &EDGES[_i];
    const Finding inside = judge_edge(edge, edge->inside, (Strictness){0});
    ck_assert_msg(verdict_outcome(inside.verdict) == OUTCOME_PASSED, "%s of %s: %s",
                  op_name(edge->op), edge->inputs, inside.message);
    const Finding outside = judge_edge(edge, edge->outside, (Strictness){0});
    ck_assert_msg(outside.verdict == VERDICT_WRONG, "%s of %s: %s is %s", op_name(edge->op),
                  edge->inputs, edge->outside, verdict_name(outside.verdict));
}
END_TEST

START_TEST(a_failure_gives_the_rule_the_bound_and_the_error)
{
    const Finding finding = judge_edge(EDGES, "FP16[1] x3c02", (Strictness){0});
    ck_assert_str_eq(finding.message,
                     "ADD 'output': 1 of 1 elements break the rule (0.5 ulp); the first has an "
                     "error of 0.00146484 from the FP64 result 1.00048828125, and a bound of "
                     "0.000488281");
    ck_assert(finding.deviation.absolute == 0x1p-9 && finding.deviation.ulps == 2);
    ck_assert_double_eq_tol(finding.deviation.sqnr, 54.1854, 1e-4);
}
END_TEST

START_TEST(exact_leaves_no_latitude)
{
    const Strictness exact = {.exact = true};
    ck_assert(judge_edge(EDGES, EDGES->inside, (Strictness){0}).verdict ==
              VERDICT_WITHIN_TOLERANCE);
    ck_assert(judge_edge(EDGES, EDGES->inside, exact).verdict == VERDICT_WRONG);
    ck_assert(judge_edge(EDGES, "FP16[1] 1", exact).verdict == VERDICT_EXACT);
}
END_TEST

/* Sums of one term, so ksb is 1 and an ulp is 2 units. 1,000 of them have a variance bound of 1,600
 * and a bias bound of 126.5. */
static const struct {
    int data_set, count, errors;
    const char *failure;
} STATISTICS[] = {
    {0, 1000, 400}, {0, 1000, 401, "variance bound"},
    {3, 1000, 63},  {3, 1000, 64, "bias bound"},
    {2, 1000, 64},  {-1, 1000, 1000},
    {5, 999, 999},
};

START_TEST(statistics_apply_to_the_data_sets)
{
    char tensor[32];
    snprintf(tensor, sizeof tensor, "FP32[1,%d] 1", STATISTICS[_i].count);
    const ExampleGraph built = example_build(&(Example){OP_REDUCE_SUM, tensor, tensor});
    for (int i = 0; i < STATISTICS[_i].errors; i++)
        ((float *)built.expected->data)[i] += 0x1p-23F;
    const Finding finding = judge_source((Source){built, STATISTICS[_i].data_set}, (Strictness){0});
    const char *failure = STATISTICS[_i].failure;
    ck_assert_int_eq(finding.verdict, failure ? VERDICT_WRONG : VERDICT_WITHIN_TOLERANCE);
    ck_assert_msg(!failure || strstr(finding.message, failure), "%s", finding.message);
}
END_TEST

START_TEST(reads_the_data_set_of_an_arm_case)
{
    Arena arena = {0};
    Error error;
    const char *text = arena_printf(
        &arena, &error,
        "{tosa_file: 't', ifm_name: [], ifm_file: [], ofm_name: ['y'], ofm_file: ['y.npy'],"
        " meta: {compliance: {tensors: {y: {dot_product_info: {s: %d}}}}}}",
        _i);
    const Item *root = json5_read_file(&arena, scratch_file("desc.json", text), &error);
    Descriptor descriptor = {0};
    ASSERT_OK(root && descriptor_read(&arena, root, &descriptor, &error), &error);
    ck_assert_int_eq(descriptor.has_data_set ? descriptor.data_set : -1, _i);
    arena_release(&arena);
}
END_TEST

START_TEST(a_bound_that_zeros_meet_is_inconclusive_without_a_backend)
{
    const Edge sum = {OP_REDUCE_SUM, "FP16[2048] 0.1"};
    ck_assert(judge_edge(&sum, "FP16[1] 0", (Strictness){0}).verdict == VERDICT_INCONCLUSIVE);
    ck_assert(judge_edge(&sum, "FP16[1] 204.75", (Strictness){0}).verdict == VERDICT_INCONCLUSIVE);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_bound_is_where_the_specification_puts_it, 0, COUNT_OF(EDGES));
    tcase_add_test(tests, a_failure_gives_the_rule_the_bound_and_the_error);
    tcase_add_test(tests, exact_leaves_no_latitude);
    tcase_add_loop_test(tests, statistics_apply_to_the_data_sets, 0, COUNT_OF(STATISTICS));
    tcase_add_loop_test(tests, reads_the_data_set_of_an_arm_case, -1, 6);
    tcase_add_test(tests, a_bound_that_zeros_meet_is_inconclusive_without_a_backend);
}
