/* Both results of each example, the right one and the wrong one, are worked out by hand. */
#include "harness/backends/built_in.h"
#include "harness/faults/fault.h"
#include "tests/support/control_graphs.h"
#include "tests/support/testing.h"
#include "tests/support/witness.h"
#include "tests/support/worked_examples.h"
#include "tosa/builder.h"
#include "tosa/validate.h"

typedef struct {
    const char *fault;
    const char *wrong; /* the output's values */
    Example right;
} FaultExample;

#define ACC32 .acc_type = DTYPE_INT32
#define ACC48 .acc_type = DTYPE_INT48
#define ACC_FP32 .acc_type = DTYPE_FP32
#define UNDILATED .stride = INTS(1, 1), .dilation = INTS(1, 1)
#define NO_PAD .pad = INTS(0, 0, 0, 0)
#define PROPAGATE .nan_mode = NAN_PROPAGATE
#define IGNORE .nan_mode = NAN_IGNORE
#define PLAIN8 "INT32[1] 0; INT8[1] 0; INT8[1] 0"
#define PLAIN_FP32 "FP32[1] 0; FP32[1] 0; FP32[1] 0"
#define FLT_LARGEST "0x1.fffffep127"

/* A 1x1 image padded by 0, 1, 2 and 3 at the top, bottom, left and right. */
#define FOUR_PADS                                               \
    {                                                           \
        OP_CONV2D, "INT8[1,1,1,1] 5; INT8[1,1,1,1] 1; " PLAIN8, \
            "INT32[1,2,6,1] 0 0 5 0 0 0  0 0 0 0 0 0",          \
        {                                                       \
            .pad = INTS(0, 1, 2, 3), UNDILATED, ACC32           \
        }                                                       \
    }

#define FP32_PRODUCT                                                             \
    {                                                                            \
        OP_MATMUL, "FP32[1,1,1] x3f80f008; FP32[1,1,1] 1; FP32[1] 0; FP32[1] 0", \
            "FP32[1,1,1] x3f80f008"                                              \
    }

#define ZERO_POINTS                                                                            \
    {                                                                                          \
        OP_MATMUL, "INT8[1,1,2] 3 4; INT8[1,2,1] 5 6; INT8[1] 1; INT8[1] 2", "INT32[1,1,1] 18" \
    }

#define NIBBLES                                                                               \
    {                                                                                         \
        OP_CONV2D,                                                                            \
            "INT8[1,1,1,3] 1 10 100; INT4[1,1,1,3] 1 -2 3; INT32[1] 0; INT8[1] 0; INT4[1] 0", \
            "INT32[1,1,1,1] 281",                                                             \
        {                                                                                     \
            PLAIN_WINDOW, ACC32                                                               \
        }                                                                                     \
    }

#define NEGATIVE_POOL                                                                      \
    {                                                                                      \
        OP_MAX_POOL2D, "INT8[1,1,2,1] -5 -3", "INT8[1,1,2,1] -5 -3",                       \
        {                                                                                  \
            .kernel = INTS(1, 2), .stride = INTS(1, 1), .pad = INTS(0, 0, 1, 0), PROPAGATE \
        }                                                                                  \
    }

/* Inputs of 2 and 3, and weights of 1, 2 and 3, once their zero points are gone. */
#define STRIDED_TRANSPOSE                                                                  \
    {                                                                                      \
        OP_TRANSPOSE_CONV2D,                                                               \
            "INT8[1,1,2,1] 12 13; INT8[1,1,3,1] 6 7 8; INT32[1] 0; INT8[1] 10; INT8[1] 5", \
            "INT32[1,1,5,1] 2 4 9 6 9",                                                    \
        {                                                                                  \
            .out_pad = INTS(0, 0, 0, 0), .stride = INTS(1, 2), ACC32                       \
        }                                                                                  \
    }

#define TWO_BATCHES                                                                              \
    {                                                                                            \
        OP_MATMUL,                                                                               \
            "INT8[2,1,2] 1 10 1 10; INT8[2,2,3] 1 2 3 4 5 6  0 0 1 2 0 0; INT8[1] 0; INT8[1] 0", \
            "INT32[2,1,3] 41 52 63  20 0 1"                                                      \
    }

#define TWICE32 .scale32 = true, .rounding_mode = ROUND_DOUBLE
#define TIMES_ONE "INT32[1] 0x1p30; INT8[1] 30; "
#define HALVED "INT32[1] 0x1p30; INT8[1] 31; "
#define NO_ZP32 "INT32[1] 0; INT32[1] 0"
#define CHANNELS "INT32[1,2,2] 8; INT32[2] 0x1p30 0x1p29; INT8[2] 30 31; " NO_ZP32
#define WIDE "INT48[2] 0x1p40 -0x1p40; INT16[1] 1; INT8[1] 30; INT48[1] 0; INT32[1] 0"
#define SHIFTED_BACK "SHAPE[4] 1 1 4 2; SHAPE[2] 0 -1; SHAPE[2] 0 1"
#define TIES "FP32[4] 0.5 1.5 2.5 -2.5"
#define NANS "FP32[2] x7f800001 x7fffffff"
#define SCATTERED "INT8[2,2,1] 1 2 3 4; INT32[2,1] 0 1; INT8[2,1,1] 8 9"

// clang-format off
static const FaultExample EXAMPLES[] = {
    {"weight-zp-ignored", "28", ZERO_POINTS},
    {"zp-product-dropped", "14", ZERO_POINTS},
    {"input-zp-in-8-bits", "-2",
     {OP_MATMUL, "INT8[1,1,1] 127; INT8[1,1,1] 2; INT8[1] -128; INT8[1] 0", "INT32[1,1,1] 510"}},
    /* 2 * 255 * 127 becomes 32767, and 2 * 128 * 127 is then taken away. */
    {"product-pairs-saturate", "255",
     {OP_CONV2D, "INT8[1,1,1,2] 127; INT8[1,1,1,2] 127; " PLAIN8, "INT32[1,1,1,1] 32258",
      {PLAIN_WINDOW, ACC32}}},
    {"int48-sum-in-32-bits", "7",
     {OP_CONV2D, "INT16[1,1,1,1024] -32768; INT8[1,1,1,1024] -128; INT48[1] 7; INT16[1] 0; INT8[1] 0",
      "INT48[1,1,1,1] 4294967303", {PLAIN_WINDOW, ACC48}}},
    {"int48-bias-in-32-bits", "6",
     {OP_CONV2D, "INT16[1,1,1,1] 2; INT8[1,1,1,1] 3; INT48[1] 0x1p40; INT16[1] 0; INT8[1] 0",
      "INT48[1,1,1,1] 1099511627782", {PLAIN_WINDOW, ACC48}}},
    {"integer-sum-in-fp32", "16777216",
     {OP_MATMUL, "INT16[1,1,2] 4096 1; INT16[1,2,1] 4096 1; INT16[1] 0; INT16[1] 0",
      "INT48[1,1,1] 16777217"}},
    {"bias-not-broadcast", "11 2 3",
     {OP_CONV2D, "INT8[1,1,1,1] 1; INT8[3,1,1,1] 1 2 3; INT32[1] 10; INT8[1] 0; INT8[1] 0",
      "INT32[1,1,1,3] 11 12 13", {PLAIN_WINDOW, ACC32}}},
    {"int4-nibbles-swapped", "8", NIBBLES},
    {"int4-not-sign-extended", "441", NIBBLES},
    {"float-sum-in-16-bits", "256", {OP_REDUCE_SUM, "BF16[5] 256 1 1 1 1", "BF16[1] 260"}},
    {"float-sum-in-16-bits", "2048",
     {OP_CONV2D, "FP16[1,1,1,3] 2048 1 1; FP16[1,1,1,3] 1; FP16[1] 0; FP16[1] 0; FP16[1] 0",
      "FP16[1,1,1,1] 2050", {PLAIN_WINDOW, ACC_FP32}}},
    {"operands-cut-to-tf32", "x3f80e000", FP32_PRODUCT},
    {"operands-cut-to-bf16", "x3f800000", FP32_PRODUCT},
    {"operands-rounded-to-bf16", "x3f810000", FP32_PRODUCT},

    {"conv-pad-zero", "643",
     {OP_CONV2D, "INT8[1,1,1,1] -127; INT8[1,1,2,1] 5 3; INT32[1] 0; INT8[1] -128; INT8[1] 0",
      "INT32[1,1,1,1] 3", {.pad = INTS(0, 0, 1, 0), UNDILATED, ACC32}}},
    /* The sum passes the largest INT32 by 640, and wraps. */
    {"conv-pad-zero", "-2147483009",
     {OP_CONV3D, "INT8[1,1,1,1,1] -127; INT8[1,2,1,1,1] 5 3; INT32[1] 2147483644; INT8[1] -128; INT8[1] 0",
      "INT32[1,1,1,1,1] 2147483647",
      {.pad = INTS(1, 0, 0, 0, 0, 0), .stride = INTS(1, 1, 1), .dilation = INTS(1, 1, 1), ACC32}}},
    {"conv-pad-zero", "-48 -26 9 -4 -21", STRIDED_TRANSPOSE},
    {"pad-beginnings-first", "0 5 0 0 0 0  0 0 0 0 0 0", FOUR_PADS},
    {"pad-last-axis-first", "0", FOUR_PADS},
    {"pad-sides-swapped", "0 0 0 0 0 0  0 0 0 5 0 0", FOUR_PADS},
    {"pad-sides-swapped", "3 4",
     {OP_AVG_POOL2D, "INT8[1,1,2,1] 2 4; INT8[1] 0; INT8[1] 0", "INT8[1,1,2,1] 2 3",
      {.kernel = INTS(1, 2), .stride = INTS(1, 1), .pad = INTS(0, 0, 1, 0), ACC32}}},
    /* The second row of windows leaves the input. */
    {"stride-swapped", "1 2 0 0",
     {OP_AVG_POOL2D, "FP32[1,2,3,1] 1 2 3 4 5 6; FP32[1] 0; FP32[1] 0", "FP32[1,2,2,1] 1 3 4 6",
      {.kernel = INTS(1, 1), .stride = INTS(1, 2), NO_PAD, ACC_FP32}}},
    {"dilation-swapped", "21",
     {OP_CONV2D, "FP32[1,1,3,1] 1 2 3; FP32[1,1,2,1] 1 10; " PLAIN_FP32, "FP32[1,1,1,1] 31",
      {NO_PAD, .stride = INTS(1, 1), .dilation = INTS(1, 2), ACC_FP32}}},
    {"kernel-swapped", "31 3",
     {OP_DEPTHWISE_CONV2D, "INT8[1,2,2,1] 1 2 3 4; INT8[1,2,1,1] 1 10; " PLAIN8,
      "INT32[1,2,1,1] 21 43", {PLAIN_WINDOW, ACC32}}},
    {"kernel-swapped", "3 3",
     {OP_MAX_POOL2D, "INT8[1,2,2,1] 1 2 3 4", "INT8[1,2,1,1] 2 4",
      {.kernel = INTS(1, 2), .stride = INTS(1, 1), NO_PAD, PROPAGATE}}},
    /* Here the wrong weights make the sum pass the largest INT32 by 1. */
    {"transpose-conv-flipped", "-2147483648 2147483647",
     {OP_TRANSPOSE_CONV2D, "INT8[1,1,2,1] 1 0; INT8[1,1,3,1] 1 0 0; INT32[1] 2147483647; INT8[1] 0; INT8[1] 0",
      "INT32[1,1,2,1] 2147483647", {.out_pad = INTS(0, 0, -2, 0), .stride = INTS(1, 1), ACC32}}},
    {"depthwise-channel-order", "1001 2030 3500 4002 5040 6600",
     {OP_DEPTHWISE_CONV2D, "INT8[1,1,1,3] 1 10 100; INT8[1,1,3,2] 1 2 3 4 5 6; "
      "INT32[6] 1000 2000 3000 4000 5000 6000; INT8[1] 0; INT8[1] 0",
      "INT32[1,1,1,6] 1001 2002 3030 4040 5500 6600", {PLAIN_WINDOW, ACC32}}},
    {"depthwise-1x1-padding", "6 9 12 15",
     {OP_DEPTHWISE_CONV2D, "INT8[1,1,1,2] 9 8; INT8[1,1,2,1] 2 3; INT32[1] 0; INT8[1] 3; INT8[1] 0",
      "INT32[1,1,2,2] 0 0 12 15", {.pad = INTS(0, 0, 1, 0), UNDILATED, ACC32}}},
    {"transpose-conv-flipped", "4 3 2 1",
     {OP_TRANSPOSE_CONV2D, "FP32[1,1,1,1] 1; FP32[1,2,2,1] 1 2 3 4; " PLAIN_FP32,
      "FP32[1,2,2,1] 1 2 3 4", {.out_pad = INTS(0, 0, 0, 0), .stride = INTS(1, 1), ACC_FP32}}},
    {"transpose-conv-gaps-zero", "2 -6 -11 -24 9", STRIDED_TRANSPOSE},
    {"transpose-conv-kernel-pad-zero", "2 4 9 -4 9", STRIDED_TRANSPOSE},
    {"transpose-conv-crop-side", "3",
     {OP_TRANSPOSE_CONV2D, "INT8[1,1,1,1] 1; INT8[1,2,3,1] 1 2 3 4 5 6; " PLAIN8, "INT32[1,1,1,1] 4",
      {.out_pad = INTS(-1, 0, 0, -2), .stride = INTS(1, 1), ACC32}}},
    {"matmul-batch-stride", "41 52 63  41 52 63", TWO_BATCHES},
    {"matmul-b-transposed", "21 43 65  0 21 0", TWO_BATCHES},

    {"average-counts-padding", "4",
     {OP_AVG_POOL2D, "INT8[1,2,2,1] 9; INT8[1] 0; INT8[1] 0", "INT8[1,2,2,1] 9",
      {.kernel = INTS(3, 3), .stride = INTS(1, 1), .pad = INTS(1, 1, 1, 1), ACC32}}},
    {"average-counts-padding", "4",
     {OP_AVG_POOL2D, "FP16[1,2,2,1] 9; FP16[1] 0; FP16[1] 0", "FP16[1,2,2,1] 9",
      {.kernel = INTS(3, 3), .stride = INTS(1, 1), .pad = INTS(1, 1, 1, 1), ACC_FP32}}},
    {"average-plain-division", "10 10 11 9",
     {OP_AVG_POOL2D, "INT8[1,1,2,4] 2 0 4 -2  1 1 1 1; INT8[1] 1; INT8[1] 10", "INT8[1,1,1,4] 11 9 12 8",
      {.kernel = INTS(1, 2), .stride = INTS(1, 1), NO_PAD, ACC32}}},
    {"max-pool-pad-zero", "0 -3", NEGATIVE_POOL},
    {"max-pool-seed-zero", "0 0", NEGATIVE_POOL},
    {"search-seed-finite", "-" FLT_LARGEST " 1 nan",
     {OP_REDUCE_MAX, "FP32[3,2] -inf -inf  1 -inf  nan nan", "FP32[3,1] -inf 1 nan", {.axis = 1, IGNORE}}},
    {"search-seed-finite", "65504", {OP_REDUCE_MIN, "FP16[2] inf", "FP16[1] inf", {PROPAGATE}}},
    {"ignored-nans-give-seed", "-inf 1",
     {OP_MAX_POOL2D, "FP32[1,1,3,1] nan nan 1", "FP32[1,1,2,1] nan 1",
      {.kernel = INTS(1, 2), .stride = INTS(1, 1), NO_PAD, IGNORE}}},
    {"nan-gives-first-operand", "nan nan  1 2",
     {OP_MAXIMUM, "FP32[2,1] nan 1; FP32[1,2] nan 2", "FP32[2,2] nan 2  1 2", {IGNORE}}},
    {"nan-gives-second-operand", "nan 2  nan 1",
     {OP_MINIMUM, "FP32[2,1] nan 1; FP32[1,2] nan 2", "FP32[2,2] nan nan  nan 1", {PROPAGATE}}},
    {"nan-gives-second-operand", "-1 2",
     {OP_CLAMP, "BF16[2] nan 3", "BF16[2] nan 2", {.min_val = -1, .max_val = 2, PROPAGATE}}},
    {"argmax-last-of-equals", "2", {OP_ARGMAX, "INT8[3] 1 5 5", "INT32[] 1", {PROPAGATE}}},
    {"argmax-last-nan", "2", {OP_ARGMAX, "FP32[3] nan 1 nan", "INT32[] 0", {PROPAGATE}}},
    {"argmax-seed-finite", "0 1",
     {OP_ARGMAX, "FP32[2,2] -inf -inf  -" FLT_LARGEST " -1", "INT32[2] 1 1", {PROPAGATE}}},

    {"rescale-rounds-once", "0",
     {OP_RESCALE, "INT32[1] 3; INT32[1] 0x1p30; INT8[1] 33; " NO_ZP32, "INT32[1] 1", {TWICE32}}},
    {"rescale-rounds-twice", "1",
     {OP_RESCALE, "INT32[1] 3; INT32[1] 0x1p30; INT8[1] 33; " NO_ZP32, "INT32[1] 0", {SCALE32}}},
    {"rescale-nudge-any-shift", "-1 2",
     {OP_RESCALE, "INT32[2] -1 2; " HALVED NO_ZP32, "INT32[2] 0 1", {TWICE32}}},
    {"rescale-nudge-one-sign", "0 1",
     {OP_RESCALE, "INT32[2] -2 1; INT32[1] 0x1p30; INT8[1] 32; " NO_ZP32,
      "INT32[2] -1 1", {TWICE32}}},
    {"rescale-ties-away", "-1 1 -1",
     {OP_RESCALE, "INT32[3] -1 1 -2; " HALVED NO_ZP32, "INT32[3] 0 1 -1", {SCALE32}}},
    {"rescale-ties-even", "-2 0 0 2",
     {OP_RESCALE, "INT32[4] -3 -1 1 3; " HALVED NO_ZP32, "INT32[4] -1 0 1 2", {SCALE32}}},
    {"rescale-in-fp32", "16777216",
     {OP_RESCALE, "INT32[1] 16777217; INT32[1] 2147483647; INT8[1] 31; " NO_ZP32,
      "INT32[1] 16777217", {SCALE32}}},
    {"rescale-product-32", "1 1",
     {OP_RESCALE, "INT32[2] 1 5; " TIMES_ONE NO_ZP32, "INT32[2] 1 5", {SCALE32}}},
    {"rescale-round-32", "0",
     {OP_RESCALE, "INT32[1] 7; INT32[1] 0x1p30; INT8[1] 33; " NO_ZP32, "INT32[1] 1", {SCALE32}}},
    {"rescale-input-signed", "-128",
     {OP_RESCALE, "INT8[1] xc8; " TIMES_ONE "INT8[1] xc8; INT8[1] 0",
      "INT8[1] 0", {SCALE32, .input_unsigned = true}}},
    {"rescale-input-zp-signed", "127",
     {OP_RESCALE, "INT8[1] xc8; " TIMES_ONE "INT8[1] xc8; INT8[1] 0",
      "INT8[1] 0", {SCALE32, .input_unsigned = true}}},
    {"rescale-output-zp-signed", "0",
     {OP_RESCALE, "INT16[1] 5; " TIMES_ONE "INT16[1] 0; INT16[1] x8000",
      "INT16[1] x8005", {SCALE32, .output_unsigned = true}}},
    {"rescale-wraps", "-128 127",
     {OP_RESCALE, "INT32[2] 118 -139; " TIMES_ONE "INT32[1] 0; INT8[1] 10",
      "INT8[2] 127 -128", {SCALE32}}},
    {"rescale-clips-first", "-128 -118",
     {OP_RESCALE, "INT32[2] 118 -139; " TIMES_ONE "INT32[1] 0; INT8[1] 10",
      "INT8[2] 127 -128", {SCALE32}}},
    {"rescale-channel-0", "8",
     {OP_RESCALE, CHANNELS, "INT32[1,2,2] 8 2 8 2", {SCALE32, .per_channel = true}}},
    {"rescale-wrong-axis", "8 8 2 2",
     {OP_RESCALE, CHANNELS, "INT32[1,2,2] 8 2 8 2", {SCALE32, .per_channel = true}}},
    {"rescale-int48-cut", "0",
     {OP_RESCALE, WIDE, "INT32[2] 1024 -1024", {.rounding_mode = ROUND_SINGLE}}},
    {"rescale-int48-unsigned", "1024 261120",
     {OP_RESCALE, WIDE, "INT32[2] 1024 -1024", {.rounding_mode = ROUND_SINGLE}}},

    {"resize-division-truncates", "-100 100 300 400",
     {OP_RESIZE, "INT8[1,1,2,1] 0 100; " SHIFTED_BACK,
      "INT32[1,1,4,1] 0 100 300 400", {.mode = RESIZE_BILINEAR}}},
    {"resize-offset-unsigned", "100",
     {OP_RESIZE, "FP32[1,1,2,1] 0 100; " SHIFTED_BACK,
      "FP32[1,1,4,1] 0 25 75 100", {.mode = RESIZE_BILINEAR}}},
    {"resize-tie-lower", "1 1 2",
     {OP_RESIZE, "INT8[1,1,2,1] 1 2; SHAPE[4] 1 1 2 1; SHAPE[2] 0; SHAPE[2] 0",
      "INT8[1,1,3,1] 1 2 2", {.mode = RESIZE_NEAREST}}},
    {"resize-sum-32", "-4194304",
     {OP_RESIZE, "INT16[1,1,1,1] 32767; SHAPE[4] 2048; SHAPE[2] 0; SHAPE[2] 0",
      "INT48[1,1,1,1] 137434759168", {.mode = RESIZE_BILINEAR}}},

    {"cast-truncates", "0 1 2 -2", {OP_CAST, TIES, "INT8[4] 0 2 2 -2"}},
    {"cast-ties-away", "1 2 3 -3", {OP_CAST, TIES, "INT8[4] 0 2 2 -2"}},
    {"cast-overflow-wraps", "-0x1p31 -1294967296 0",
     {OP_CAST, "FP32[3] 0x1p31 3e9 inf", "INT32[3] 2147483647"}},
    {"cast-overflow-minimum", "-0x1p31",
     {OP_CAST, "FP32[3] 0x1p31 3e9 inf", "INT32[3] 2147483647"}},
    {"cast-narrowing-saturates", "127 127 -128",
     {OP_CAST, "INT32[3] 128 511 -256", "INT8[3] -128 -1 0"}},
    {"cast-bool-low-bit", "0 1", {OP_CAST, "INT8[2] 2 3", "BOOL[2] 1"}},
    {"cast-true-negative", "-1 0", {OP_CAST, "BOOL[2] 1 0", "INT32[2] 1 0"}},
    {"cast-rounds-twice", "1073741824", {OP_CAST, "INT32[1] 1077936129", "BF16[1] 1082130432"}},
    {"cast-bf16-truncates", "x3f80", {OP_CAST, "FP32[1] x3f80c000", "BF16[1] x3f81"}},
    {"cast-nan-cut", "inf x7fc0", {OP_CAST, NANS, "BF16[2] x7fc0"}},
    {"cast-nan-rounded", "inf -0", {OP_CAST, NANS, "BF16[2] x7fc0"}},
    {"cast-fp8-saturates", "448 -448", {OP_CAST, "FP32[2] 465 -inf", "FP8E4M3[2] x7f"}},
    {"cast-fp8-saturates", "57344", {OP_CAST, "FP32[1] 61440", "FP8E5M2[1] inf"}},
    {"cast-fp8-fnuz-bias", "x40", {OP_CAST, "FP32[1] 1", "FP8E4M3[1] x38"}},
    {"cast-fp8-fnuz-bias", "1", {OP_CAST, "FP8E5M2[1] x40", "FP16[1] 2"}},

    {"cast-fp8-subnormals", "0 -0 0x1p-6",
     {OP_CAST, "FP8E4M3[3] x01 x87 x08", "FP32[3] 0x1p-9 -0x7p-9 0x1p-6"}},
    {"fp8-subnormals-flushed", "0",
     {OP_ARGMAX, "FP8E5M2[2] 0 x01", "INT32[] 1", {.nan_mode = NAN_PROPAGATE}}},
    /* An operand, and then a result. */
    {"subnormals-flushed", "x0400 -0",
     {OP_ADD, "FP16[2] x0400 x8401; FP16[2] x03ff x0400", "FP16[2] x07ff x8001"}},

    {"bf16-result-truncated", "1", {OP_ADD, "BF16[1] 1; BF16[1] 0x3p-9", "BF16[1] x3f81"}},
    {"bf16-result-truncated", "-1", {OP_SUB, "BF16[1] -1; BF16[1] 0x3p-9", "BF16[1] xbf81"}},
    {"bf16-result-truncated", "322", {OP_MUL, "BF16[1] 17; BF16[1] 19; INT8[1] 0", "BF16[1] 324"}},
    {"mul-shift-unrounded", "7", {OP_MUL, "INT32[1] 3; INT32[1] 5; INT8[1] 1", "INT32[1] 8"}},
    {"mul-product-32", "0",
     {OP_MUL, "INT32[1] 0x1p30; INT32[1] 0x1p30; INT8[1] 31", "INT32[1] 0x1p29"}},
    {"negate-wraps", "-32768 -5",
     {OP_NEGATE, "INT16[2] -32768 5; INT16[1] 0; INT16[1] 0", "INT16[2] 32767 -5"}},
    {"shift-0-rounded", "-2 3 2",
     {OP_ARITHMETIC_RIGHT_SHIFT, "INT8[3] -3 3 3; INT8[3] 0 0 1",
      "INT8[3] -3 3 2", {.round = true}}},
    {"shift-sign-extended", "-1", {OP_LOGICAL_RIGHT_SHIFT, "INT8[1] -1; INT8[1] 1", "INT8[1] 127"}},
    {"intdiv-floors", "-4 3 -3", {OP_INTDIV, "INT32[3] -7 7 -6; INT32[1] 2", "INT32[3] -3 3 -3"}},
    {"intdiv-in-fp32", "-0x1p31 16777216",
     {OP_INTDIV, "INT32[2] 2147483647 16777217; INT32[1] 1", "INT32[2] 2147483647 16777217"}},
    {"clz-zero", "31 31 30", {OP_CLZ, "INT32[3] 0 1 2", "INT32[3] 32 31 30"}},
    {"equal-bitwise", "0 1", {OP_EQUAL, "FP16[2] 0 nan; FP16[2] -0 nan", "BOOL[2] 1 0"}},
    {"greater-equal-not-less", "1 0", {OP_GREATER_EQUAL, "FP32[2] nan 0; FP32[1] 1", "BOOL[2] 0"}},
    {"sigmoid-exp-overflows", "1 nan nan 0",
     {OP_SIGMOID, "FP32[4] 88 100 inf -inf", "FP32[4] 1 1 1 0"}},
    {"tanh-exp-overflows", "1 nan -1", {OP_TANH, "FP32[3] 44 45 -100", "FP32[3] 1 1 -1"}},

    {"mul-folded-narrow", "240",
     {OP_MUL, "=INT8[1] -100; =INT8[1] 100; INT8[1] 0", "INT32[1] -10000"}},
    {"mul-zero-folded", "0", {OP_MUL, "FP32[2] inf nan; =FP32[1] 0; INT8[1] 0", "FP32[2] nan"}},

    {"first-not-broadcast", "11 22 31 12 21 32",
     {OP_ADD, "INT32[2,1] 1 2; INT32[1,3] 10 20 30", "INT32[2,3] 11 21 31 12 22 32"}},
    {"second-not-broadcast", "11 22 31 12 21 32",
     {OP_ADD, "INT32[1,3] 10 20 30; INT32[2,1] 1 2", "INT32[2,3] 11 21 31 12 22 32"}},
    {"transpose-inverse", "0 2 4 6 1 3 5 7",
     {OP_TRANSPOSE, "INT8[2,2,2] 0 1 2 3 4 5 6 7",
      "INT8[2,2,2] 0 4 1 5 2 6 3 7", {.perms = INTS(1, 2, 0)}}},
    {"gather-batch-0", "1 2",
     {OP_GATHER, "INT8[2,2,1] 1 2 3 4; INT32[2,1] 0 1", "INT8[2,1,1] 1 4"}},
    {"scatter-batch-0", "8 9 3 4", {OP_SCATTER, SCATTERED, "INT8[2,2,1] 8 2 3 9"}},
    {"scatter-rows-not-copied", "8 0 0 9", {OP_SCATTER, SCATTERED, "INT8[2,2,1] 8 2 3 9"}},

    {"vector-tail-skipped", "1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 0",
     {OP_ABS, "INT32[17] -1", "INT32[17] 1"}},
    {"vector-tail-overrun", "10 7",
     {OP_REDUCE_SUM, "INT32[2,2] 1 2 3 4", "INT32[2,1] 3 7", {.axis = 1}}},
    {"pad-unwritten", "0 5", {OP_PAD, "INT8[1] 5; SHAPE[2] 1 0; INT8[1] 7", "INT8[2] 7 5"}},
    {"accumulator-not-cleared", "6", {OP_REDUCE_SUM, "FP32[2] 1 2", "FP32[1] 3"}},
};

/* Entry i of each table is i + `first`. */
static const struct {
    const char *fault, *input, *right, *wrong;
    Dim size, first;
} TABLES[] = {
    {"table-index-unbiased", "INT8[3] -128 0 127", "INT8[3] -128 0 127", "0 -128 -1", 256, -128},
    {"table-last-entry", "INT16[2] 32767 -1", "INT32[2] 65535 32767", "65408 32767", 513, 0},
    {"table-fraction-signed", "INT16[2] 32767 -1", "INT32[2] 65535 32767", "65535 32639", 513, 0},
};
// clang-format on

static Error error;
static Builder builder;

static void assert_gives(const Backend *backend, Graph *graph, Tensor *inputs,
                         const Tensor *expected)
{
    Tensor *outputs = tensors_like(&graph->arena, &graph_main(graph)->outputs);
    const Buffers buffers = {.invocation_count = 1, .inputs = &inputs, .outputs = &outputs};
    ASSERT_OK(backend_execute(backend, graph, NULL, &buffers, &error), &error);
    assert_same_tensor(outputs, expected, backend->name);
}

/* For the first output of a graph that has not been validated. Destroys the graph. */
static void assert_fault_gives(const char *name, Graph *graph, Tensor *inputs, const char *right,
                               const char *wrong)
{
    const Fault *fault = fault_named(name);
    ck_assert_ptr_nonnull(fault);
    ASSERT_OK(graph_validate(graph, LEVEL_NONE, &error), &error);
    ck_assert_msg(fault_concerns_graph(fault, graph), "%s does not apply", name);

    Arena *arena = &graph->arena;
    const Tensor expected = tensor_parse(arena, right);
    const Tensor faulty = tensor_parse(
        arena, arena_printf(arena, &error, "%.*s] %s", (int)strcspn(right, "]"), right, wrong));
    ck_assert(memcmp(faulty.data, expected.data, tensor_bytes(&faulty)) != 0);
    const Backend backend = backend_with_fault(fault);
    assert_gives(&REFERENCE_BACKEND, graph, inputs, &expected);
    assert_gives(&backend, graph, inputs, &faulty);
    graph_destroy(graph);
}

START_TEST(one_operator_gives_the_worked_result)
{
    ExampleGraph built = example_build(&EXAMPLES[_i].right);
    assert_fault_gives(EXAMPLES[_i].fault, built.graph, built.inputs, EXAMPLES[_i].right.outputs,
                       EXAMPLES[_i].wrong);
}

/* Starts a graph whose one input is `input`, which is parsed from `text`. */
static Value *start_graph(const char *text, Tensor *input)
{
    builder = (Builder){.block = graph_main(graph_create(TOSA_1_0, &error)), .error = &error};
    *input = tensor_parse(&builder.block->graph->arena, text);
    return build_input(&builder, "x", input->type, &input->shape);
}

static Graph *finish_graph(Value *output)
{
    build_output(&builder, output);
    ASSERT_OK(!builder.failed, &error);
    return builder.block->graph;
}

START_TEST(a_table_gives_the_worked_result)
{
    Tensor input;
    Value *x = start_graph(TABLES[_i].input, &input);
    Value *table = build_constant(&builder, "table", input.type, &SHAPE(TABLES[_i].size));
    for (Dim i = 0; i < TABLES[_i].size; i++)
        tensor_set_int(&table->tensor, i, i + TABLES[_i].first);
    const DType type = input.type == DTYPE_INT8 ? DTYPE_INT8 : DTYPE_INT32;
    Graph *graph = finish_graph(build_op(&builder, OP_TABLE, OPERANDS(x, table), type, NULL));
    assert_fault_gives(TABLES[_i].fault, graph, &input, TABLES[_i].right, TABLES[_i].wrong);
}

static Value *invert(Value *x)
{
    return build_op(&builder, OP_BITWISE_NOT, OPERANDS(x), DTYPE_INT32, NULL);
}

static Value *negate_twice(Value *x)
{
    Value *zero = build_scalar(&builder, "zero", DTYPE_INT8, 0);
    for (int i = 0; i < 2; i++)
        x = build_op(&builder, OP_NEGATE, OPERANDS(x, zero, zero), DTYPE_INT8, NULL);
    return x;
}

static Value *pad_and_average(Value *x)
{
    Value *zero = build_scalar(&builder, "zero", DTYPE_INT8, 0);
    Value *padding = build_vector(&builder, "padding", DTYPE_SHAPE, (int64_t[8]){[4] = 1}, 8);
    Value *padded = build_op(&builder, OP_PAD, OPERANDS(x, padding, zero), DTYPE_INT8, NULL);
    const Attributes pool = {.kernel = INT32_LIST(1, 2),
                             .stride = INT32_LIST(1, 1),
                             .pad = INT32_LIST(0, 0, 0, 0),
                             .acc_type = DTYPE_INT32};
    return build_op(&builder, OP_AVG_POOL2D, OPERANDS(padded, zero, zero), DTYPE_INT8, &pool);
}

static Value *diamond(Value *x)
{
    Value *top = invert(x);
    return build_op(&builder, OP_ADD, OPERANDS(invert(top), top), DTYPE_INT32, NULL);
}

static Value *output_and_operand(Value *x)
{
    Value *first = invert(x);
    build_output(&builder, first);
    return invert(first);
}

static Value **start_loop_block(void)
{
    builder.block = graph_add_block(builder.block->graph, "loop", &error);
    for (int i = 0; i < 2; i++)
        build_input(&builder, "v", DTYPE_INT32, &SHAPE(1));
    return builder.block->inputs.items;
}

/* From a = x and b = 1: while (a > b) (a, b) = (b, a). Gives b. */
static Value *sort_pair(Value *x)
{
    Attributes loop = {0};
    Value **v = start_loop_block();
    build_output(&builder, build_op(&builder, OP_GREATER, OPERANDS(v[0], v[1]), DTYPE_BOOL, NULL));
    loop.cond_graph = builder.block;
    v = start_loop_block();
    build_output(&builder, v[1]);
    build_output(&builder, v[0]);
    loop.body_graph = builder.block;

    builder.block = graph_main(builder.block->graph);
    Value *a = build_value(&builder, "a", DTYPE_INT32, &SHAPE(1)),
          *b = build_value(&builder, "b", DTYPE_INT32, &SHAPE(1));
    build_node(&builder, OP_WHILE_LOOP, OPERANDS(x, build_scalar(&builder, "one", DTYPE_INT32, 1)),
               OPERANDS(a, b), &loop);
    return b;
}

static const struct {
    const char *fault;
    Value *(*build)(Value *x);
    const char *input, *right, *wrong;
} GRAPHS[] = {
    {"negate-pair-cancelled", negate_twice, "INT8[2] -128 5", "INT8[2] -127 5", "-128 5"},
    {"pad-merged-into-pool", pad_and_average, "INT8[1,1,1,1] 8", "INT8[1,1,1,1] 4", "8"},
    {"live-operand-overwritten", diamond, "INT32[1] 5", "INT32[1] -1", "10"},
    {"live-output-overwritten", output_and_operand, "INT32[1] 5", "INT32[1] -6", "5"},
    {"loop-carried-alias", sort_pair, "INT32[1] 5", "INT32[1] 5", "1"},
};

START_TEST(a_graph_gives_the_worked_result)
{
    Tensor input;
    Graph *graph = finish_graph(GRAPHS[_i].build(start_graph(GRAPHS[_i].input, &input)));
    assert_fault_gives(GRAPHS[_i].fault, graph, &input, GRAPHS[_i].right, GRAPHS[_i].wrong);
}

START_TEST(a_loop_of_no_iterations_runs_once)
{
    Graph *graph = fibonacci_graph(1);
    Tensor n = tensor_parse(&graph->arena, "INT32[1] 0");
    assert_fault_gives("loop-body-first", graph, &n, "INT32[1] 0", "1");
}

/* Each iteration gives both tensors the sum, so they double. */
START_TEST(a_tensor_passed_on_is_overwritten)
{
    Graph *graph = fibonacci_graph(1);
    Tensor n = tensor_parse(&graph->arena, "INT32[1] 3");
    assert_fault_gives("loop-carried-alias", graph, &n, "INT32[1] 2", "4");
}

START_TEST(a_condition_of_rank_1_is_refused)
{
    Graph *graph = fibonacci_graph(1);
    ASSERT_OK(graph_validate(graph, LEVEL_NONE, &error), &error);
    Tensor n = tensor_parse(&graph->arena, "INT32[1] 3"), *inputs = &n;
    Tensor result = tensor_parse(&graph->arena, "INT32[1] 0"), *outputs = &result;
    const Buffers buffers = {.invocation_count = 1, .inputs = &inputs, .outputs = &outputs};
    const Backend backend = backend_with_fault(fault_named("condition-rank-refused"));
    ASSERT_FAILS(backend_execute(&backend, graph, NULL, &buffers, &error), &error, STATUS_ILLEGAL,
                 "rank 0");
    graph_destroy(graph);
}

static bool has_example(const char *name)
{
    /* These two have tests of their own. */
    bool found =
        strcmp(name, "loop-body-first") == 0 || strcmp(name, "condition-rank-refused") == 0;
    for (size_t i = 0; i < COUNT_OF(EXAMPLES); i++)
        found |= strcmp(EXAMPLES[i].fault, name) == 0;
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        found |= strcmp(TABLES[i].fault, name) == 0;
    for (size_t i = 0; i < COUNT_OF(GRAPHS); i++)
        found |= strcmp(GRAPHS[i].fault, name) == 0;
    return found;
}

START_TEST(rows_are_complete_and_distinct)
{
    for (size_t i = 0; fault_at(i); i++) {
        const Fault *fault = fault_at(i);
        ck_assert_ptr_eq(fault_named(fault->name), fault);
        ck_assert_msg(has_example(fault->name), "%s has no example", fault->name);
        ck_assert_msg(!fault->compute || !fault->rewrite, "%s", fault->name);
        for (size_t k = 0; k < i; k++)
            ck_assert_str_ne(fault_at(k)->phrase, fault->phrase);
    }
    ck_assert_ptr_null(fault_named("no-such-fault"));
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, one_operator_gives_the_worked_result, 0, COUNT_OF(EXAMPLES));
    tcase_add_loop_test(tests, a_table_gives_the_worked_result, 0, COUNT_OF(TABLES));
    tcase_add_loop_test(tests, a_graph_gives_the_worked_result, 0, COUNT_OF(GRAPHS));
    tcase_add_test(tests, a_loop_of_no_iterations_runs_once);
    tcase_add_test(tests, a_tensor_passed_on_is_overwritten);
    tcase_add_test(tests, a_condition_of_rank_1_is_refused);
    tcase_add_test(tests, rows_are_complete_and_distinct);
}
