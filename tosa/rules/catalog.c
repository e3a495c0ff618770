#include "tosa/rules/catalog.h"

#include <assert.h>

#include "tosa/version_ranges.h"

/* Not constants, control flow, variables or CUSTOM. */
static bool has_fixed_operands(Op op, Version version)
{
    (void)version;
    return op < OP_CONST || op == OP_IDENTITY || op == OP_FULLY_CONNECTED || op == OP_DIM;
}

static bool has_parameters(Op op, Version version)
{
    (void)version;
    for (const Operand *operand = OPERATORS[op].inputs; operand->name; operand++)
        if (operand->kind == OPERAND_PARAMETER && operand->type != TYPE_SHAPE)
            return true;
    return false;
}

static bool has_shape_pattern(Op op, Version version)
{
    return OPERATORS[op].inputs->shape || (version >= TOSA_1_0 && has_parameters(op, version));
}

static bool broadcasts(Op op, Version version)
{
    (void)version;
    return op_broadcasts(op);
}

#define OPS(...)                \
    .ops = (const Op[])         \
    {                           \
        __VA_ARGS__, OP_UNKNOWN \
    }
#define CONVS OP_CONV2D, OP_CONV3D, OP_DEPTHWISE_CONV2D
#define POOLS OP_AVG_POOL2D, OP_MAX_POOL2D
#define REDUCTIONS \
    OP_REDUCE_ALL, OP_REDUCE_ANY, OP_REDUCE_MAX, OP_REDUCE_MIN, OP_REDUCE_PRODUCT, OP_REDUCE_SUM

/* clang-format off */
const ErrorRule ERROR_RULES[] = {
    /* What the operator table says */
    {"operand-count", "ERROR_IF(wrong number of operands)", ALWAYS, .concerns = has_fixed_operands},
    {"types", "ERROR_IF(unsupported types)", ALWAYS, .concerns = has_fixed_operands},
    {"parameter-type", "ERROR_IF(wrong parameter type)", FROM_1_0, .concerns = has_parameters},
    {"attribute-range", "ERROR_IF(attribute outside its type)", BEFORE_1_0, OPS(OP_AVG_POOL2D,
     CONVS, OP_TRANSPOSE_CONV2D, OP_FULLY_CONNECTED, OP_MATMUL, OP_NEGATE,
     OP_TABLE, OP_PAD,
     OP_RESIZE, OP_RESCALE)},
    {"attribute-range", "ERROR_IF(attribute outside its type)", FROM_1_0, OPS(OP_RESIZE,
     OP_RESCALE)},
    {"input-shape", "ERROR_IF(wrong input shape)", ALWAYS, .concerns = has_shape_pattern},
    {"sizes-disagree", "ERROR_IF(sizes disagree)", ALWAYS, OPS(CONVS, OP_TRANSPOSE_CONV2D,
     OP_FULLY_CONNECTED, OP_FFT2D, OP_MATMUL, OP_SLICE, OP_GATHER, OP_SCATTER, OP_RESCALE)},
    {"output-shape", "ERROR_IF(wrong output shape)", ALWAYS, .concerns = has_fixed_operands},
    {"list-length", "ERROR_IF(length != expected)", ALWAYS, OPS(CONVS, POOLS, OP_TRANSPOSE_CONV2D,
     OP_PAD, OP_SLICE, OP_TILE, OP_TRANSPOSE, OP_RESCALE)},
    {"axis", "ERROR_IF(axis < 0 || axis >= rank)", ALWAYS, OPS(OP_ARGMAX, REDUCTIONS, OP_CONCAT,
     OP_DIM, OP_REVERSE)},
    {"zero-point", "ERROR_IF(type != DTYPE_INT8 && zero_point != 0)", ALWAYS, OPS(OP_AVG_POOL2D,
     CONVS, OP_TRANSPOSE_CONV2D, OP_FULLY_CONNECTED, OP_MATMUL, OP_NEGATE)},

    /* Windows */
    {"stride", "ERROR_IF(stride < 1)", ALWAYS, OPS(CONVS, POOLS, OP_TRANSPOSE_CONV2D)},
    {"dilation", "ERROR_IF(dilation < 1)", ALWAYS, OPS(CONVS)},
    {"kernel", "ERROR_IF(kernel < 1)", ALWAYS, OPS(POOLS)},
    {"negative-pad", "ERROR_IF(pad_before < 0 || pad_after < 0)", ALWAYS, OPS(CONVS, POOLS)},
    {"pad-covers-kernel", "ERROR_IF(pad >= kernel)", ALWAYS, OPS(POOLS)},
    {"partial-step", "ERROR_IF(span % step != 0)", ALWAYS, OPS(CONVS, POOLS, OP_RESIZE)},
    {"empty-output", "ERROR_IF(span < 0)", ALWAYS, OPS(CONVS, POOLS, OP_TRANSPOSE_CONV2D,
     OP_RESIZE)},
    {"bias-length", "ERROR_IF(BC != OC && BC != 1)", FROM_0_80, OPS(CONVS, OP_TRANSPOSE_CONV2D,
     OP_FULLY_CONNECTED)},
    {"bias-length", "ERROR_IF(BC != OC)", BEFORE_0_80, OPS(CONVS, OP_TRANSPOSE_CONV2D,
     OP_FULLY_CONNECTED)},
    {"out-pad", "ERROR_IF(pad_before <= -kernel || pad_after <= -kernel)", ALWAYS,
     OPS(OP_TRANSPOSE_CONV2D)},
    {"out-shape", "ERROR_IF(!shape_merge(&out_shape, &output))", BEFORE_1_0,
     OPS(OP_TRANSPOSE_CONV2D)},
    {"height", "ERROR_IF(!is_power_of_two(H))", ALWAYS, OPS(OP_FFT2D, OP_RFFT2D)},
    {"width", "ERROR_IF(!is_power_of_two(W))", ALWAYS, OPS(OP_FFT2D, OP_RFFT2D)},
    {"image-size", "ERROR_IF(height >= 16384 || width >= 16384)", ALWAYS, OPS(OP_RESIZE)},
    {"scale-sign", "ERROR_IF(scale_n <= 0 || scale_d <= 0)", ALWAYS, OPS(OP_RESIZE)},
    {"scale-numerator", "ERROR_IF(scale_n > (1 << 11))", ALWAYS, OPS(OP_RESIZE)},
    {"scale-denominator", "ERROR_IF(scale_d >= 16 * scale_n)", ALWAYS, OPS(OP_RESIZE)},
    {"offset", "ERROR_IF(offset < -scale_n || offset >= 16 * scale_n)", ALWAYS, OPS(OP_RESIZE)},
    {"border", "ERROR_IF(border < -16 * scale_n || border >= scale_n)", ALWAYS, OPS(OP_RESIZE)},
    {"mode", "ERROR_IF(widens != bilinear)", ALWAYS, OPS(OP_RESIZE)},

    /* Elementwise operators */
    {"broadcast-rank", "ERROR_IF(rank1 != rank2)", ALWAYS, .concerns = broadcasts},
    {"broadcast-size", "ERROR_IF(size1 != 1 && size2 != 1 && size1 != size2)", ALWAYS,
     .concerns = broadcasts},
    {"shape-rank", "ERROR_IF(shape.rank != 0)", ONLY_0_80, OPS(OP_ADD, OP_INTDIV, OP_MUL, OP_SUB)},
    {"bounds-order", "ERROR_IF(max_val < min_val)", ALWAYS, OPS(OP_CLAMP)},
    {"bounds-nan", "ERROR_IF(isnan(min_val) || isnan(max_val))", FROM_1_0, OPS(OP_CLAMP)},
    {"bounds-range", "ERROR_IF(!dtype_holds(type, min_val) || !dtype_holds(type, max_val))",
     BEFORE_1_0, OPS(OP_CLAMP)},
    {"shift-range", "ERROR_IF(shift < 0 || shift > 63)", ONLY_0_60, OPS(OP_MUL)},
    {"shift-type", "ERROR_IF(type != DTYPE_INT32 && shift > 0)", ONLY_0_60, OPS(OP_MUL)},
    {"zero-point", "ERROR_IF(bits != 8 && zero_point != 0)", ALWAYS, OPS(OP_RESCALE)},
    {"unsigned-zero-point", "ERROR_IF(zero_point != 0 && zero_point != 32768)", ALWAYS,
     OPS(OP_RESCALE)},
    {"scale32-int48", "ERROR_IF(scale32 && in_t == DTYPE_INT48)", ALWAYS, OPS(OP_RESCALE)},
    {"scale16-double-round", "ERROR_IF(!scale32 && rounding_mode == ROUND_DOUBLE)", ALWAYS,
     OPS(OP_RESCALE)},
    {"both-unsigned", "ERROR_IF(input_unsigned && output_unsigned)", FROM_1_0, OPS(OP_RESCALE)},
    {"wide-unsigned",
     "ERROR_IF((input_unsigned || output_unsigned) && (in_bits > 16 || out_bits > 16))", FROM_1_0,
     OPS(OP_RESCALE)},
    {"uint16-to-int32", "ERROR_IF(in_bits == 16 && out_bits == 32 && input_unsigned)", ONLY_0_80,
     OPS(OP_RESCALE)},
    {"int32-to-uint16", "ERROR_IF(in_bits == 32 && out_bits == 16 && output_unsigned)", ONLY_0_80,
     OPS(OP_RESCALE)},
    {"per-channel-scalar", "ERROR_IF(per_channel && rank < 1)", ALWAYS, OPS(OP_RESCALE)},

    /* Reductions and data layout */
    {"rank", "ERROR_IF(rank > 4)", ONLY_0_60, OPS(OP_ARGMAX)},
    {"rank", "ERROR_IF(rank > 4)", BEFORE_0_80, OPS(REDUCTIONS)},
    {"scalar", "ERROR_IF(rank < 1)", ALWAYS, OPS(OP_PAD, OP_SLICE, OP_TILE, OP_TRANSPOSE)},
    {"no-inputs", "ERROR_IF(inputs == 0)", ALWAYS, OPS(OP_CONCAT)},
    {"input-ranks", "ERROR_IF(next->rank != first->rank)", ALWAYS, OPS(OP_CONCAT)},
    {"input-sizes", "ERROR_IF(next->dims[other_axis] != first->dims[other_axis])", ALWAYS,
     OPS(OP_CONCAT)},
    {"shape-rank", "ERROR_IF(shape.rank > 1)", ONLY_0_80, OPS(OP_CONCAT)},
    {"negative-padding", "ERROR_IF(before < 0 || after < 0)", ALWAYS, OPS(OP_PAD)},
    {"element-count", "ERROR_IF(input_size != output_size)", ALWAYS, OPS(OP_RESHAPE)},
    {"start", "ERROR_IF(start < 0)", ALWAYS, OPS(OP_SLICE)},
    {"size", "ERROR_IF(size <= 0)", ALWAYS, OPS(OP_SLICE)},
    {"end", "ERROR_IF(start + size > input_size)", ALWAYS, OPS(OP_SLICE)},
    {"multiple", "ERROR_IF(multiple < 1)", ALWAYS, OPS(OP_TILE)},
    {"perms-range", "ERROR_IF(index < 0 || index >= rank)", ALWAYS, OPS(OP_TRANSPOSE)},
    {"perms-repeat", "ERROR_IF(indexes_used[index])", ALWAYS, OPS(OP_TRANSPOSE)},
    {"int4-range", "ERROR_IF(value < -7 || value > 7)", ALWAYS, OPS(OP_CONST)},

    /* Control flow */
    {"list-lengths", "ERROR_IF(from.count != to.count)", ALWAYS, OPS(OP_COND_IF, OP_WHILE_LOOP)},
    {"list-types", "ERROR_IF(tensor lists differ)", ALWAYS, OPS(OP_COND_IF, OP_WHILE_LOOP)},
    {"condition-size", "ERROR_IF(size != 1)", ALWAYS, OPS(OP_COND_IF, OP_WHILE_LOOP)},
    {"condition-count", "ERROR_IF(results != 1)", ALWAYS, OPS(OP_WHILE_LOOP)},
    {"condition-type", "ERROR_IF(condition->type != DTYPE_BOOL)", ALWAYS, OPS(OP_WHILE_LOOP)},
    {"nesting", "ERROR_IF(nesting_depth >= max_nesting)", FROM_0_80, OPS(OP_COND_IF,
     OP_WHILE_LOOP)},

    /* Files that do not hold a graph, which the specification does not speak of */
    {.text = "ERROR_IF(undeclared tensor)"},
    {.text = "ERROR_IF(undeclared block)"},
    {.text = "ERROR_IF(two sources)"},
    {.text = "ERROR_IF(no source)"},
    {.text = "ERROR_IF(cycle)"},
    {.text = "ERROR_IF(calls_itself)"},
    {.text = "ERROR_IF(unknown operator)"},
    {.text = "ERROR_IF(malformed attributes)"},
    {.text = "ERROR_IF(!values->data)"},
    {.text = "ERROR_IF(values->shape.rank != 1)"},
    {.text = "ERROR_IF(value < INT32_MIN || value > INT32_MAX)"},
};
/* clang-format on */

const size_t ERROR_RULE_COUNT = COUNT_OF(ERROR_RULES);
static_assert(COUNT_OF(ERROR_RULES) <= MAX_ERROR_RULES, "Coverage has a bit for each rule");

bool error_rule_applies(const ErrorRule *rule, Op op, Version version)
{
    if (version < rule->since || version > rule->until || !op_exists_in(op, version))
        return false;
    for (const Op *listed = rule->ops; listed && *listed; listed++)
        if (*listed == op)
            return true;
    return rule->concerns && rule->concerns(op, version);
}
