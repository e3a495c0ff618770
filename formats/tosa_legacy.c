#include "formats/tosa_legacy.h"

#include "formats/tosa_schema.h"

/* Numbers were only ever appended, so one list serves 0.60 to 0.80. */
static const DType TYPES[] = {DTYPE_UNKNOWN, DTYPE_BOOL,  DTYPE_UINT8, DTYPE_INT4, DTYPE_INT8,
                              DTYPE_INT16,   DTYPE_INT32, DTYPE_INT48, DTYPE_FP32, DTYPE_UINT16,
                              DTYPE_FP16,    DTYPE_BF16,  DTYPE_SHAPE};

static const Op OPS[] = {OP_UNKNOWN,
                         OP_ARGMAX,
                         OP_AVG_POOL2D,
                         OP_CONV2D,
                         OP_CONV3D,
                         OP_DEPTHWISE_CONV2D,
                         OP_FULLY_CONNECTED,
                         OP_MATMUL,
                         OP_MAX_POOL2D,
                         OP_TRANSPOSE_CONV2D,
                         OP_CLAMP,
                         OP_UNKNOWN,
                         OP_SIGMOID,
                         OP_TANH,
                         OP_ADD,
                         OP_ARITHMETIC_RIGHT_SHIFT,
                         OP_BITWISE_AND,
                         OP_BITWISE_OR,
                         OP_BITWISE_XOR,
                         OP_INTDIV,
                         OP_LOGICAL_AND,
                         OP_LOGICAL_LEFT_SHIFT,
                         OP_LOGICAL_RIGHT_SHIFT,
                         OP_LOGICAL_OR,
                         OP_LOGICAL_XOR,
                         OP_MAXIMUM,
                         OP_MINIMUM,
                         OP_MUL,
                         OP_POW,
                         OP_SUB,
                         OP_TABLE,
                         OP_ABS,
                         OP_BITWISE_NOT,
                         OP_CEIL,
                         OP_CLZ,
                         OP_EXP,
                         OP_FLOOR,
                         OP_LOG,
                         OP_LOGICAL_NOT,
                         OP_NEGATE,
                         OP_RECIPROCAL,
                         OP_RSQRT,
                         OP_SELECT,
                         OP_EQUAL,
                         OP_GREATER,
                         OP_GREATER_EQUAL,
                         OP_REDUCE_ANY,
                         OP_REDUCE_ALL,
                         OP_REDUCE_MAX,
                         OP_REDUCE_MIN,
                         OP_REDUCE_PRODUCT,
                         OP_REDUCE_SUM,
                         OP_CONCAT,
                         OP_PAD,
                         OP_RESHAPE,
                         OP_REVERSE,
                         OP_SLICE,
                         OP_TILE,
                         OP_TRANSPOSE,
                         OP_GATHER,
                         OP_SCATTER,
                         OP_RESIZE,
                         OP_CAST,
                         OP_RESCALE,
                         OP_CONST,
                         OP_IDENTITY,
                         OP_CUSTOM,
                         OP_COND_IF,
                         OP_WHILE_LOOP,
                         OP_FFT2D,
                         OP_RFFT2D,
                         OP_ERF,
                         OP_DIM};

enum {
    NO_TABLE,
    POOL,
    CONV,
    TRANSPOSE_CONV,
    PAD,
    AXIS,
    RESHAPE,
    SLICE,
    TILE,
    RESIZE,
    CLAMP,
    RESCALE,
    MUL,
    RIGHT_SHIFT,
    COND_IF,
    WHILE_LOOP,
    TRANSPOSE,
    TABLE,
    MATMUL,
    FULLY_CONNECTED,
    NEGATE,
    CUSTOM,
    FFT,
    RFFT,
    TABLE_COUNT
};

#define INT32(key) PLAIN_FIELD(key, FIELD_INT32, ATTR_NONE)
#define INT32S(key) LIST_FIELD(key, ATTR_NONE)
#define INT16S(key)                                           \
    {                                                         \
        .name = (key), .type = FIELD_INT16, .is_vector = true \
    }
#define FLOAT_BYTES(key) BYTES_FIELD(key, ATTR_NONE)
#define FLAG_OF_0_80(key, which)                                                        \
    {                                                                                   \
        .name = (key), .type = FIELD_BOOL, .versions = SINCE_0_80, .attribute = (which) \
    }
#define STRING_OF(of_versions, key, which)                                                   \
    {                                                                                        \
        .name = (key), .type = FIELD_STRING, .versions = (of_versions), .attribute = (which) \
    }
#define LOCAL_BOUND FLAG_OF_0_80("local_bound", ATTR_LOCAL_BOUND)

const Table LEGACY_ATTRIBUTE_TABLES[TABLE_COUNT] = {
    [NO_TABLE] = {"NONE", NULL},
    [POOL] = {"PoolAttribute",
              FIELDS(LIST_FIELD("pad", ATTR_PAD), LIST_FIELD("kernel", ATTR_KERNEL),
                     LIST_FIELD("stride", ATTR_STRIDE), INT32("input_zp"), INT32("output_zp"),
                     ENUM_FIELD("accum_dtype", LEGACY_TYPES_ENUM, ATTR_ACC_TYPE))},
    [CONV] = {"ConvAttribute",
              FIELDS(LIST_FIELD("pad", ATTR_PAD), LIST_FIELD("stride", ATTR_STRIDE),
                     LIST_FIELD("dilation", ATTR_DILATION), INT32("input_zp"), INT32("weight_zp"),
                     LOCAL_BOUND)},
    [TRANSPOSE_CONV] = {"TransposeConvAttribute",
                        FIELDS(LIST_FIELD("out_pad", ATTR_OUT_PAD),
                               LIST_FIELD("stride", ATTR_STRIDE),
                               LIST_FIELD("output_shape", ATTR_OUT_SHAPE), INT32("input_zp"),
                               INT32("weight_zp"), LOCAL_BOUND)},
    [PAD] = {"PadAttribute",
             FIELDS(INT32S("padding"), INT32("pad_const_int"), FLOAT_BYTES("pad_const_fp"))},
    [AXIS] = {"AxisAttribute", FIELDS(PLAIN_FIELD("axis", FIELD_INT32, ATTR_AXIS))},
    [RESHAPE] = {"ReshapeAttribute", FIELDS(INT32S("new_shape"))},
    [SLICE] = {"SliceAttribute", FIELDS(INT32S("start"), INT32S("size"))},
    [TILE] = {"TileAttribute", FIELDS(INT32S("multiples"))},
    [RESIZE] = {"ResizeAttribute", FIELDS(INT16S("scale"), INT16S("offset"), INT16S("border"),
                                          ENUM_FIELD("mode", RESIZE_MODES_ENUM, ATTR_MODE))},
    [CLAMP] = {"ClampAttribute", FIELDS(INT32("min_int"), INT32("max_int"), FLOAT_BYTES("min_fp"),
                                        FLOAT_BYTES("max_fp"))},
    [RESCALE] = {"RescaleAttribute",
                 FIELDS(INT32("input_zp"), INT32("output_zp"), INT32S("multiplier"),
                        INT32S("shift"), PLAIN_FIELD("scale32", FIELD_BOOL, ATTR_SCALE32),
                        PLAIN_FIELD("double_round", FIELD_BOOL, ATTR_NONE),
                        PLAIN_FIELD("per_channel", FIELD_BOOL, ATTR_PER_CHANNEL),
                        FLAG_OF_0_80("input_unsigned", ATTR_INPUT_UNSIGNED),
                        FLAG_OF_0_80("output_unsigned", ATTR_OUTPUT_UNSIGNED))},
    [MUL] = {"MulAttribute", FIELDS(INT32("shift"))},
    [RIGHT_SHIFT] = {"ArithmeticRightShiftAttribute",
                     FIELDS(PLAIN_FIELD("round", FIELD_BOOL, ATTR_ROUND))},
    [COND_IF] = {"CondIfAttribute",
                 FIELDS(PLAIN_FIELD("then_branch", FIELD_STRING, ATTR_THEN_GRAPH),
                        PLAIN_FIELD("else_branch", FIELD_STRING, ATTR_ELSE_GRAPH))},
    [WHILE_LOOP] = {"WhileLoopAttribute",
                    FIELDS(PLAIN_FIELD("cond_branch", FIELD_STRING, ATTR_COND_GRAPH),
                           PLAIN_FIELD("body_branch", FIELD_STRING, ATTR_BODY_GRAPH))},
    [TRANSPOSE] = {"TransposeAttribute", FIELDS(LIST_FIELD("perms", ATTR_PERMS))},
    [TABLE] = {"TableAttribute", FIELDS(INT16S("table"))},
    [MATMUL] = {"MatMulAttribute", FIELDS(INT32("a_zp"), INT32("b_zp"))},
    [FULLY_CONNECTED] = {"FullyConnectedAttribute", FIELDS(INT32("input_zp"), INT32("weight_zp"))},
    [NEGATE] = {"NegateAttribute", FIELDS(INT32("input1_zp"), INT32("output_zp"))},
    [CUSTOM] = {"CustomAttribute",
                FIELDS(STRING_OF(BEFORE_0_80, "identifier", ATTR_OPERATOR_NAME),
                       STRING_OF(BEFORE_0_80, "config", ATTR_DOMAIN_NAME),
                       STRING_OF(SINCE_0_80, "operator_name", ATTR_OPERATOR_NAME),
                       STRING_OF(SINCE_0_80, "domain_name", ATTR_DOMAIN_NAME),
                       BYTES_FIELD("implementation_attrs", ATTR_IMPLEMENTATION_ATTRS))},
    [FFT] = {"FFTAttribute", FIELDS(PLAIN_FIELD("inverse", FIELD_BOOL, ATTR_INVERSE), LOCAL_BOUND)},
    [RFFT] = {"RFFTAttribute", FIELDS(LOCAL_BOUND)},
};

static const uint8_t TABLE_OF[OP_COUNT] = {
    [OP_ARGMAX] = AXIS,
    [OP_AVG_POOL2D] = POOL,
    [OP_CONV2D] = CONV,
    [OP_CONV3D] = CONV,
    [OP_DEPTHWISE_CONV2D] = CONV,
    [OP_FFT2D] = FFT,
    [OP_MATMUL] = MATMUL,
    [OP_MAX_POOL2D] = POOL,
    [OP_RFFT2D] = RFFT,
    [OP_TRANSPOSE_CONV2D] = TRANSPOSE_CONV,
    [OP_CLAMP] = CLAMP,
    [OP_ARITHMETIC_RIGHT_SHIFT] = RIGHT_SHIFT,
    [OP_MUL] = MUL,
    [OP_TABLE] = TABLE,
    [OP_NEGATE] = NEGATE,
    [OP_REDUCE_ALL] = AXIS,
    [OP_REDUCE_ANY] = AXIS,
    [OP_REDUCE_MAX] = AXIS,
    [OP_REDUCE_MIN] = AXIS,
    [OP_REDUCE_PRODUCT] = AXIS,
    [OP_REDUCE_SUM] = AXIS,
    [OP_CONCAT] = AXIS,
    [OP_PAD] = PAD,
    [OP_RESHAPE] = RESHAPE,
    [OP_REVERSE] = AXIS,
    [OP_SLICE] = SLICE,
    [OP_TILE] = TILE,
    [OP_TRANSPOSE] = TRANSPOSE,
    [OP_RESIZE] = RESIZE,
    [OP_RESCALE] = RESCALE,
    [OP_CUSTOM] = CUSTOM,
    [OP_COND_IF] = COND_IF,
    [OP_WHILE_LOOP] = WHILE_LOOP,
    [OP_FULLY_CONNECTED] = FULLY_CONNECTED,
    [OP_DIM] = AXIS,
};

const Parameter LEGACY_PARAMETERS[OP_COUNT][MAX_PARAMETERS + 1] = {
    [OP_AVG_POOL2D] = {{"input_zp", LIKE_INPUT}, {"output_zp", LIKE_OUTPUT}},
    [OP_CONV2D] = {{"input_zp", LIKE_INPUT}, {"weight_zp", LIKE_WEIGHT}},
    [OP_CONV3D] = {{"input_zp", LIKE_INPUT}, {"weight_zp", LIKE_WEIGHT}},
    [OP_DEPTHWISE_CONV2D] = {{"input_zp", LIKE_INPUT}, {"weight_zp", LIKE_WEIGHT}},
    [OP_TRANSPOSE_CONV2D] = {{"input_zp", LIKE_INPUT}, {"weight_zp", LIKE_WEIGHT}},
    [OP_FULLY_CONNECTED] = {{"input_zp", LIKE_INPUT}, {"weight_zp", LIKE_WEIGHT}},
    [OP_MATMUL] = {{"a_zp", LIKE_INPUT}, {"b_zp", LIKE_WEIGHT}},
    [OP_MUL] = {{"shift", AS_INT8}},
    [OP_TABLE] = {{"table", AS_TABLE}},
    [OP_NEGATE] = {{"input1_zp", LIKE_INPUT}, {"output_zp", LIKE_OUTPUT}},
    [OP_PAD] = {{"padding", AS_SHAPE}, {"pad_const_int", AS_PAD_CONST}},
    [OP_RESHAPE] = {{"new_shape", AS_SHAPE}},
    [OP_SLICE] = {{"start", AS_SHAPE}, {"size", AS_SHAPE}},
    [OP_TILE] = {{"multiples", AS_SHAPE}},
    [OP_RESIZE] = {{"scale", AS_SHAPE}, {"offset", AS_SHAPE}, {"border", AS_SHAPE}},
    [OP_RESCALE] = {{"multiplier", AS_MULTIPLIER},
                    {"shift", AS_INT8},
                    {"input_zp", LIKE_INPUT},
                    {"output_zp", LIKE_OUTPUT}},
};

static const char *type_name(uint32_t number)
{
    return number < COUNT_OF(TYPES) ? dtype_name(TYPES[number]) : NULL;
}

static const char *operator_name(uint32_t number)
{
    if (number >= COUNT_OF(OPS))
        return NULL;
    return OPS[number] != OP_UNKNOWN ? op_name(OPS[number]) : number ? "RESERVED" : "UNKNOWN";
}

static const char *attribute_type_name(uint32_t number)
{
    return number < TABLE_COUNT ? LEGACY_ATTRIBUTE_TABLES[number].name : NULL;
}

const Enum LEGACY_TYPES_ENUM = {"the type", type_name, 0};
const Enum LEGACY_OPERATORS_ENUM = {"the operator", operator_name, 0};
const Enum LEGACY_ATTRIBUTE_TYPES_ENUM = {"the attribute type", attribute_type_name, 0};

uint32_t legacy_attribute_type_of(Op op, Version version)
{
    return op == OP_RFFT2D && version < TOSA_0_80 ? NO_TABLE : TABLE_OF[op];
}

DType operand_dtype(const ValueList *operands, size_t index)
{
    return index < operands->count ? operands->items[index]->tensor.type : DTYPE_UNKNOWN;
}

DType parameter_type(const Parameter *parameter, const Node *node)
{
    const DType input = operand_dtype(&node->inputs, 0);
    switch (parameter->form) {
    case LIKE_WEIGHT: return operand_dtype(&node->inputs, 1);
    case LIKE_OUTPUT: return operand_dtype(&node->outputs, 0);
    case AS_INT8: return DTYPE_INT8;
    case AS_SHAPE: return DTYPE_SHAPE;
    case AS_MULTIPLIER: return node->attributes.scale32 ? DTYPE_INT32 : DTYPE_INT16;
    case AS_TABLE: return input == DTYPE_INT8 ? DTYPE_INT8 : DTYPE_INT16;
    default: return input;
    }
}

bool parameter_holds_unsigned_bits(const Parameter *parameter, const Node *node)
{
    const DType type = parameter_type(parameter, node);
    return (type == DTYPE_INT8 || type == DTYPE_INT16) &&
           ((parameter->form == LIKE_INPUT && node->attributes.input_unsigned) ||
            (parameter->form == LIKE_OUTPUT && node->attributes.output_unsigned));
}

void legacy_imply_attributes(const Node *node, Attributes *attributes)
{
    const DType output = operand_dtype(&node->outputs, 0);
    if (op_has_attribute(node->op, ATTR_NAN_MODE))
        attributes->nan_mode = NAN_PROPAGATE;
    if (op_has_attribute(node->op, ATTR_ACC_TYPE) && node->op != OP_AVG_POOL2D)
        attributes->acc_type = output;
    if (node->op == OP_RESCALE) {
        attributes->input_unsigned |= dtype_is_unsigned(operand_dtype(&node->inputs, 0));
        attributes->output_unsigned |= dtype_is_unsigned(output);
    }
}
