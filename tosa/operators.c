#include "tosa/operators.h"

#include <string.h>

#include "tosa/rules/rules.h"
#include "tosa/signatures.h"

/* A row of an operand list. */
#define DATA(name, type, shape)         \
    {                                   \
        name, type, shape, OPERAND_DATA \
    }
#define PARAMETER(name, type, shape)         \
    {                                        \
        name, type, shape, OPERAND_PARAMETER \
    }
#define LIST_OF(name, type)            \
    {                                  \
        name, type, NULL, OPERAND_LIST \
    }
#define END                                \
    {                                      \
        NULL, TYPE_ANY, NULL, OPERAND_DATA \
    }

#define BIAS_AND_ZERO_POINTS                                           \
    DATA("bias", TYPE_OUT, "BC"), PARAMETER("input_zp", TYPE_IN, "1"), \
        PARAMETER("weight_zp", TYPE_WEIGHT, "1")

/* clang-format off */
static const Operand NOTHING[] = {END};
static const Operand INPUT[] = {DATA("input", TYPE_IN, NULL), END};
static const Operand INPUT1[] = {DATA("input1", TYPE_IN, NULL), END};
static const Operand TWO_INPUTS[] = {
    DATA("input1", TYPE_IN, NULL), DATA("input2", TYPE_IN, NULL), END};
static const Operand OUTPUT[] = {DATA("output", TYPE_OUT, NULL), END};
static const Operand INPUT_LIST[] = {LIST_OF("input_list", TYPE_ANY), END};
static const Operand OUTPUT_LIST[] = {LIST_OF("output_list", TYPE_ANY), END};

static const Operand AVG_POOL2D_INPUTS[] = {
    DATA("input", TYPE_IN, "N,IH,IW,C"),
    PARAMETER("input_zp", TYPE_IN, "1"), PARAMETER("output_zp", TYPE_OUT, "1"), END};
static const Operand CONV2D_INPUTS[] = {
    DATA("input", TYPE_IN, "N,IH,IW,IC"), DATA("weight", TYPE_WEIGHT, "OC,KH,KW,IC"),
    BIAS_AND_ZERO_POINTS, END};
static const Operand CONV3D_INPUTS[] = {
    DATA("input", TYPE_IN, "N,ID,IH,IW,IC"), DATA("weight", TYPE_WEIGHT, "OC,KD,KH,KW,IC"),
    BIAS_AND_ZERO_POINTS, END};
static const Operand DEPTHWISE_INPUTS[] = {
    DATA("input", TYPE_IN, "N,IH,IW,C"), DATA("weight", TYPE_WEIGHT, "KH,KW,C,M"),
    BIAS_AND_ZERO_POINTS, END};
static const Operand FULLY_CONNECTED_INPUTS[] = {
    DATA("input", TYPE_IN, "N,IC"), DATA("weight", TYPE_WEIGHT, "OC,IC"),
    BIAS_AND_ZERO_POINTS, END};
static const Operand FFT2D_INPUTS[] = {
    DATA("input_real", TYPE_IN, "N,H,W"), DATA("input_imag", TYPE_IN, "N,H,W"), END};
static const Operand RFFT2D_INPUTS[] = {DATA("input_real", TYPE_IN, "N,H,W"), END};
static const Operand FFT_OUTPUTS[] = {
    DATA("output_real", TYPE_OUT, NULL), DATA("output_imag", TYPE_OUT, NULL), END};
static const Operand MATMUL_INPUTS[] = {
    DATA("A", TYPE_IN, "N,H,C"), DATA("B", TYPE_IN, "N,C,W"),
    PARAMETER("A_zp", TYPE_IN, "1"), PARAMETER("B_zp", TYPE_IN, "1"), END};
static const Operand MAX_POOL2D_INPUTS[] = {DATA("input", TYPE_IN, "N,IH,IW,C"), END};
static const Operand MUL_INPUTS[] = {
    DATA("input1", TYPE_IN, NULL), DATA("input2", TYPE_IN, NULL),
    PARAMETER("shift", TYPE_INT8, "1"), END};
static const Operand TABLE_INPUTS[] = {
    DATA("input1", TYPE_IN, NULL), PARAMETER("table", TYPE_WEIGHT, "TABLE_SIZE"), END};
static const Operand NEGATE_INPUTS[] = {
    DATA("input1", TYPE_IN, NULL),
    PARAMETER("input1_zp", TYPE_IN, "1"), PARAMETER("output_zp", TYPE_OUT, "1"), END};
static const Operand SELECT_INPUTS[] = {
    DATA("input1", TYPE_BOOL, NULL), DATA("input2", TYPE_IN, NULL), DATA("input3", TYPE_IN, NULL),
    END};
static const Operand CONCAT_INPUTS[] = {LIST_OF("input1", TYPE_IN), END};
static const Operand PAD_INPUTS[] = {
    DATA("input1", TYPE_IN, NULL),
    PARAMETER("padding", TYPE_SHAPE, "2*rank"), PARAMETER("pad_const", TYPE_IN, "1"), END};
static const Operand RESHAPE_INPUTS[] = {
    DATA("input1", TYPE_IN, NULL), PARAMETER("shape", TYPE_SHAPE, "rank"), END};
static const Operand SLICE_INPUTS[] = {
    DATA("input1", TYPE_IN, NULL),
    PARAMETER("start", TYPE_SHAPE, "rank"), PARAMETER("size", TYPE_SHAPE, "rank"), END};
static const Operand TILE_INPUTS[] = {
    DATA("input1", TYPE_IN, NULL), PARAMETER("multiples", TYPE_SHAPE, "rank"), END};
static const Operand GATHER_INPUTS[] = {
    DATA("values", TYPE_IN, "N,K,C"), DATA("indices", TYPE_INT32, "N,W"), END};
static const Operand SCATTER_INPUTS[] = {
    DATA("values_in", TYPE_IN, "N,K,C"), DATA("indices", TYPE_INT32, "N,W"),
    DATA("input", TYPE_IN, "N,W,C"), END};
static const Operand SCATTER_OUTPUTS[] = {DATA("values_out", TYPE_OUT, NULL), END};
static const Operand RESIZE_INPUTS[] = {
    DATA("input", TYPE_IN, "N,IH,IW,C"), PARAMETER("scale", TYPE_SHAPE, "4"),
    PARAMETER("offset", TYPE_SHAPE, "2"), PARAMETER("border", TYPE_SHAPE, "2"), END};
static const Operand RESCALE_INPUTS[] = {
    DATA("input", TYPE_IN, NULL),
    PARAMETER("multiplier", TYPE_MULTIPLIER, "NC"), PARAMETER("shift", TYPE_INT8, "NC"),
    PARAMETER("input_zp", TYPE_IN, "1"), PARAMETER("output_zp", TYPE_OUT, "1"), END};
static const Operand COND_IF_INPUTS[] = {
    DATA("condition", TYPE_BOOL, NULL), LIST_OF("input_list", TYPE_ANY), END};

/* A row of the table: operands, types and rule, then any other fields. */
#define OPERATOR(op, takes, gives, types, ...) \
    [OP_##op] = {.name = #op, .inputs = takes, .outputs = gives, .signatures = types, \
                 .rule = __VA_ARGS__}
#define WITH(...) .attributes = {__VA_ARGS__}
#define CONVOLUTION_ATTRIBUTES \
    WITH(ATTR_PAD, ATTR_STRIDE, ATTR_DILATION, ATTR_ACC_TYPE, ATTR_LOCAL_BOUND)

const Operator OPERATORS[OP_COUNT] = {
    [OP_UNKNOWN] = {.name = "UNKNOWN", .inputs = INPUT_LIST, .outputs = OUTPUT_LIST,
                    .signatures = CUSTOM_TYPES, .since = VERSION_COUNT},

    OPERATOR(ARGMAX, INPUT, OUTPUT, ARGMAX_TYPES, check_argmax, WITH(ATTR_AXIS, ATTR_NAN_MODE)),
    OPERATOR(AVG_POOL2D, AVG_POOL2D_INPUTS, OUTPUT, AVG_POOL_TYPES, check_avg_pool2d,
             WITH(ATTR_KERNEL, ATTR_STRIDE, ATTR_PAD, ATTR_ACC_TYPE)),
    OPERATOR(CONV2D, CONV2D_INPUTS, OUTPUT, CONVOLUTION_TYPES, check_convolution,
             CONVOLUTION_ATTRIBUTES),
    OPERATOR(CONV3D, CONV3D_INPUTS, OUTPUT, CONVOLUTION_TYPES, check_convolution,
             CONVOLUTION_ATTRIBUTES),
    OPERATOR(DEPTHWISE_CONV2D, DEPTHWISE_INPUTS, OUTPUT, CONVOLUTION_TYPES, check_depthwise_conv2d,
             CONVOLUTION_ATTRIBUTES),
    OPERATOR(FFT2D, FFT2D_INPUTS, FFT_OUTPUTS, FFT_TYPES, check_fft,
             WITH(ATTR_INVERSE, ATTR_LOCAL_BOUND)),
    OPERATOR(FULLY_CONNECTED, FULLY_CONNECTED_INPUTS, OUTPUT, CONVOLUTION_TYPES,
             check_fully_connected, .removed_in = TOSA_1_0),
    OPERATOR(MATMUL, MATMUL_INPUTS, OUTPUT, MATMUL_TYPES, check_matmul),
    OPERATOR(MAX_POOL2D, MAX_POOL2D_INPUTS, OUTPUT, MAX_POOL_TYPES, check_pool,
             WITH(ATTR_KERNEL, ATTR_STRIDE, ATTR_PAD, ATTR_NAN_MODE)),
    OPERATOR(RFFT2D, RFFT2D_INPUTS, FFT_OUTPUTS, FFT_TYPES, check_fft, WITH(ATTR_LOCAL_BOUND)),
    OPERATOR(TRANSPOSE_CONV2D, CONV2D_INPUTS, OUTPUT, CONVOLUTION_TYPES, check_transpose_conv2d,
             WITH(ATTR_OUT_PAD, ATTR_STRIDE, ATTR_OUT_SHAPE, ATTR_ACC_TYPE, ATTR_LOCAL_BOUND)),

    OPERATOR(CLAMP, INPUT, OUTPUT, CLAMP_TYPES, check_clamp,
             WITH(ATTR_MIN_VAL, ATTR_MAX_VAL, ATTR_NAN_MODE)),
    OPERATOR(ERF, INPUT, OUTPUT, FLOAT_TYPES, check_unary, .since = TOSA_0_80),
    OPERATOR(SIGMOID, INPUT, OUTPUT, FLOAT_TYPES, check_unary),
    OPERATOR(TANH, INPUT, OUTPUT, FLOAT_TYPES, check_unary),

    OPERATOR(ADD, TWO_INPUTS, OUTPUT, ADD_TYPES, check_broadcast),
    OPERATOR(ARITHMETIC_RIGHT_SHIFT, TWO_INPUTS, OUTPUT, BITWISE_TYPES, check_broadcast,
             WITH(ATTR_ROUND)),
    OPERATOR(BITWISE_AND, TWO_INPUTS, OUTPUT, BITWISE_TYPES, check_broadcast),
    OPERATOR(BITWISE_OR, TWO_INPUTS, OUTPUT, BITWISE_TYPES, check_broadcast),
    OPERATOR(BITWISE_XOR, TWO_INPUTS, OUTPUT, BITWISE_TYPES, check_broadcast),
    OPERATOR(INTDIV, TWO_INPUTS, OUTPUT, INTDIV_TYPES, check_broadcast),
    OPERATOR(LOGICAL_AND, TWO_INPUTS, OUTPUT, BOOL_TYPES, check_broadcast),
    OPERATOR(LOGICAL_LEFT_SHIFT, TWO_INPUTS, OUTPUT, LOGICAL_SHIFT_TYPES, check_broadcast),
    OPERATOR(LOGICAL_RIGHT_SHIFT, TWO_INPUTS, OUTPUT, LOGICAL_SHIFT_TYPES, check_broadcast),
    OPERATOR(LOGICAL_OR, TWO_INPUTS, OUTPUT, BOOL_TYPES, check_broadcast),
    OPERATOR(LOGICAL_XOR, TWO_INPUTS, OUTPUT, BOOL_TYPES, check_broadcast),
    OPERATOR(MAXIMUM, TWO_INPUTS, OUTPUT, INT32_AND_FLOAT_TYPES, check_broadcast,
             WITH(ATTR_NAN_MODE)),
    OPERATOR(MINIMUM, TWO_INPUTS, OUTPUT, INT32_AND_FLOAT_TYPES, check_broadcast,
             WITH(ATTR_NAN_MODE)),
    OPERATOR(MUL, MUL_INPUTS, OUTPUT, MUL_TYPES, check_mul),
    OPERATOR(POW, TWO_INPUTS, OUTPUT, FLOAT_TYPES, check_broadcast),
    OPERATOR(SUB, TWO_INPUTS, OUTPUT, ADD_TYPES, check_broadcast),
    OPERATOR(TABLE, TABLE_INPUTS, OUTPUT, TABLE_TYPES, check_table),

    OPERATOR(ABS, INPUT1, OUTPUT, INT32_AND_FLOAT_TYPES, check_unary),
    OPERATOR(BITWISE_NOT, INPUT1, OUTPUT, BITWISE_TYPES, check_unary),
    OPERATOR(CEIL, INPUT1, OUTPUT, FLOAT_TYPES, check_unary),
    OPERATOR(CLZ, INPUT1, OUTPUT, CLZ_TYPES, check_unary),
    OPERATOR(COS, INPUT1, OUTPUT, FLOAT_TYPES, check_unary, .since = TOSA_1_0),
    OPERATOR(EXP, INPUT1, OUTPUT, FLOAT_TYPES, check_unary),
    OPERATOR(FLOOR, INPUT1, OUTPUT, FLOAT_TYPES, check_unary),
    OPERATOR(LOG, INPUT1, OUTPUT, FLOAT_TYPES, check_unary),
    OPERATOR(LOGICAL_NOT, INPUT1, OUTPUT, BOOL_TYPES, check_unary),
    OPERATOR(NEGATE, NEGATE_INPUTS, OUTPUT, NEGATE_TYPES, check_negate),
    OPERATOR(RECIPROCAL, INPUT1, OUTPUT, FLOAT_TYPES, check_unary),
    OPERATOR(RSQRT, INPUT1, OUTPUT, FLOAT_TYPES, check_unary),
    OPERATOR(SIN, INPUT1, OUTPUT, FLOAT_TYPES, check_unary, .since = TOSA_1_0),

    OPERATOR(SELECT, SELECT_INPUTS, OUTPUT, SELECT_TYPES, check_broadcast),

    OPERATOR(EQUAL, TWO_INPUTS, OUTPUT, COMPARISON_TYPES, check_broadcast),
    OPERATOR(GREATER, TWO_INPUTS, OUTPUT, COMPARISON_TYPES, check_broadcast),
    OPERATOR(GREATER_EQUAL, TWO_INPUTS, OUTPUT, COMPARISON_TYPES, check_broadcast),

    OPERATOR(REDUCE_ALL, INPUT, OUTPUT, BOOL_TYPES, check_reduce, WITH(ATTR_AXIS)),
    OPERATOR(REDUCE_ANY, INPUT, OUTPUT, BOOL_TYPES, check_reduce, WITH(ATTR_AXIS)),
    OPERATOR(REDUCE_MAX, INPUT, OUTPUT, REDUCE_EXTREME_TYPES, check_reduce,
             WITH(ATTR_AXIS, ATTR_NAN_MODE)),
    OPERATOR(REDUCE_MIN, INPUT, OUTPUT, REDUCE_EXTREME_TYPES, check_reduce,
             WITH(ATTR_AXIS, ATTR_NAN_MODE)),
    OPERATOR(REDUCE_PRODUCT, INPUT, OUTPUT, FLOAT_TYPES, check_reduce, WITH(ATTR_AXIS)),
    OPERATOR(REDUCE_SUM, INPUT, OUTPUT, REDUCE_SUM_TYPES, check_reduce, WITH(ATTR_AXIS)),

    OPERATOR(CONCAT, CONCAT_INPUTS, OUTPUT, CONCAT_TYPES, check_concat, WITH(ATTR_AXIS)),
    OPERATOR(PAD, PAD_INPUTS, OUTPUT, LAYOUT_TYPES, check_pad),
    OPERATOR(DIM, INPUT1, OUTPUT, DIM_TYPES, check_dim, WITH(ATTR_AXIS), .since = TOSA_0_80,
             .removed_in = TOSA_1_0),
    OPERATOR(RESHAPE, RESHAPE_INPUTS, OUTPUT, LAYOUT_TYPES, check_reshape),
    OPERATOR(REVERSE, INPUT1, OUTPUT, REVERSE_TYPES, check_reverse, WITH(ATTR_AXIS)),
    OPERATOR(SLICE, SLICE_INPUTS, OUTPUT, LAYOUT_TYPES, check_slice),
    OPERATOR(TILE, TILE_INPUTS, OUTPUT, LAYOUT_TYPES, check_tile),
    OPERATOR(TRANSPOSE, INPUT1, OUTPUT, LAYOUT_TYPES, check_transpose, WITH(ATTR_PERMS)),

    OPERATOR(GATHER, GATHER_INPUTS, OUTPUT, GATHER_TYPES, check_gather),
    OPERATOR(SCATTER, SCATTER_INPUTS, SCATTER_OUTPUTS, GATHER_TYPES, check_unary),

    OPERATOR(RESIZE, RESIZE_INPUTS, OUTPUT, RESIZE_TYPES, check_resize, WITH(ATTR_MODE)),

    OPERATOR(CAST, INPUT, OUTPUT, CAST_TYPES, check_unary),
    OPERATOR(RESCALE, RESCALE_INPUTS, OUTPUT, RESCALE_TYPES, check_rescale,
             WITH(ATTR_SCALE32, ATTR_ROUNDING_MODE, ATTR_PER_CHANNEL, ATTR_INPUT_UNSIGNED,
                  ATTR_OUTPUT_UNSIGNED)),

    OPERATOR(CONST, NOTHING, OUTPUT, CONST_TYPES, check_const),
    OPERATOR(IDENTITY, INPUT1, OUTPUT, IDENTITY_TYPES, check_unary),

    OPERATOR(CUSTOM, INPUT_LIST, OUTPUT_LIST, CUSTOM_TYPES, check_custom,
             WITH(ATTR_OPERATOR_NAME, ATTR_DOMAIN_NAME, ATTR_IMPLEMENTATION_ATTRS)),

    OPERATOR(COND_IF, COND_IF_INPUTS, OUTPUT_LIST, CONTROL_FLOW_TYPES, check_cond_if,
             WITH(ATTR_THEN_GRAPH, ATTR_ELSE_GRAPH)),
    OPERATOR(WHILE_LOOP, INPUT_LIST, OUTPUT_LIST, CONTROL_FLOW_TYPES, check_while_loop,
             WITH(ATTR_COND_GRAPH, ATTR_BODY_GRAPH)),

    OPERATOR(VARIABLE, NOTHING, NOTHING, VARIABLE_TYPES, check_variable,
             WITH(ATTR_NAME, ATTR_VARIABLE), .since = TOSA_0_80),
    OPERATOR(VARIABLE_WRITE, INPUT1, NOTHING, VARIABLE_TYPES, check_variable_write,
             WITH(ATTR_NAME), .since = TOSA_0_80),
    OPERATOR(VARIABLE_READ, NOTHING, OUTPUT, VARIABLE_TYPES, check_variable_read,
             WITH(ATTR_NAME), .since = TOSA_0_80),

    OPERATOR(CONST_SHAPE, NOTHING, OUTPUT, CONST_SHAPE_TYPES, check_const, .since = TOSA_1_0),
};
/* clang-format on */

Op op_named(const char *name)
{
    for (Op op = 0; op < OP_COUNT; op++)
        if (strcmp(OPERATORS[op].name, name) == 0)
            return op;
    return OP_UNKNOWN;
}

bool op_exists_in(Op op, Version version)
{
    const Operator *row = &OPERATORS[op];
    return row->since <= version && (!row->removed_in || version < row->removed_in);
}

bool op_has_attribute(Op op, Attribute attribute)
{
    for (const Attribute *which = OPERATORS[op].attributes; *which; which++)
        if (*which == attribute)
            return true;
    return false;
}

bool op_broadcasts(Op op)
{
    return OPERATORS[op].rule == check_broadcast || OPERATORS[op].rule == check_mul;
}

const Operand *operand_at(const Operand *operands, size_t index)
{
    for (; operands->name; operands++, index--)
        if (index == 0 || operands->kind == OPERAND_LIST)
            return operands;
    return NULL;
}

DType operand_type(const Operand *operand, const Signature *signature, const Attributes *attributes)
{
    const DType types[] = {
        [TYPE_IN] = signature->in,
        [TYPE_WEIGHT] = signature->weight,
        [TYPE_OUT] = signature->out,
        [TYPE_BOOL] = DTYPE_BOOL,
        [TYPE_INT8] = DTYPE_INT8,
        [TYPE_INT32] = DTYPE_INT32,
        [TYPE_SHAPE] = DTYPE_SHAPE,
        [TYPE_MULTIPLIER] = attributes->scale32 ? DTYPE_INT32 : DTYPE_INT16,
        [TYPE_ANY] = DTYPE_UNKNOWN,
    };
    return types[operand->type];
}
