#include "formats/tosa_schema.h"

#include <inttypes.h>
#include <strings.h>

#include "formats/tosa_legacy.h"

static const DType TYPES[] = {DTYPE_UNKNOWN, DTYPE_BOOL,    DTYPE_INT4,   DTYPE_INT8, DTYPE_INT16,
                              DTYPE_INT32,   DTYPE_INT48,   DTYPE_FP32,   DTYPE_FP16, DTYPE_BF16,
                              DTYPE_SHAPE,   DTYPE_FP8E4M3, DTYPE_FP8E5M2};

/* What the 1.1 draft appends is listed so that it can be refused by name. */
static const char *const DRAFT_TYPES[] = {"FP6E2M3",  "FP6E3M2", "FP4E2M1",
                                          "FP8UE8M0", "INT64",   "MXINT8"};
static const char *const DRAFT_OPERATORS[] = {"MATMUL_T_BLOCK_SCALED",
                                              "CAST_FROM_BLOCK_SCALED",
                                              "CAST_TO_BLOCK_SCALED",
                                              "DIM",
                                              "CONCAT_SHAPE",
                                              "ADD_SHAPE",
                                              "SUB_SHAPE",
                                              "MUL_SHAPE",
                                              "SLICE_SHAPE",
                                              "EXP2_SHAPE",
                                              "LOG2_CEIL_SHAPE",
                                              "LOG2_FLOOR_SHAPE",
                                              "MAX_SHAPE",
                                              "MIN_SHAPE",
                                              "MOD_SHAPE",
                                              "DIV_CEIL_SHAPE",
                                              "DIV_FLOOR_SHAPE",
                                              "ASSERT_EQUAL_SHAPE",
                                              "CONV2D_BLOCK_SCALED",
                                              "MAX_POOL2D_ADAPTIVE",
                                              "AVG_POOL2D_ADAPTIVE",
                                              "RESHAPE_BLOCK_SCALED",
                                              "ROW_GATHER_BLOCK_SCALED",
                                              "ROW_GATHER",
                                              "MATMUL_T"};

enum { OPERATOR_COUNT = OP_CONST_SHAPE + 1 };

static const char *type_name(uint32_t number)
{
    if (number < COUNT_OF(TYPES))
        return dtype_name(TYPES[number]);
    number -= (uint32_t)COUNT_OF(TYPES);
    return number < COUNT_OF(DRAFT_TYPES) ? DRAFT_TYPES[number] : NULL;
}

static const char *operator_name(uint32_t number)
{
    if (number < OPERATOR_COUNT)
        return number == OP_UNKNOWN ? "UNKNOWN" : op_name((Op)number);
    number -= OPERATOR_COUNT;
    return number < COUNT_OF(DRAFT_OPERATORS) ? DRAFT_OPERATORS[number] : NULL;
}

bool is_draft_operator(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(DRAFT_OPERATORS); i++)
        if (strcasecmp(name, DRAFT_OPERATORS[i]) == 0)
            return true;
    return false;
}

static const char *choice_name(Attribute attribute, uint32_t number)
{
    const char *const *choice = ATTRIBUTES[attribute].choices;
    for (; *choice && number > 0; number--)
        choice++;
    return *choice;
}

static const char *nan_mode_name(uint32_t number)
{
    return choice_name(ATTR_NAN_MODE, number);
}

static const char *resize_mode_name(uint32_t number)
{
    return choice_name(ATTR_MODE, number);
}

static const char *rounding_mode_name(uint32_t number)
{
    return choice_name(ATTR_ROUNDING_MODE, number);
}

/* Any other marks a block-scaled tensor of the 1.1 draft. */
static const char *block_shape_name(uint32_t number)
{
    return number == 0 ? "UNKNOWN" : NULL;
}

static const Enum BLOCK_SHAPES_ENUM = {"the block shape", block_shape_name, 0};
static const Enum TYPES_ENUM = {"the type", type_name, COUNT_OF(TYPES)};
static const Enum OPERATORS_ENUM = {"the operator", operator_name, OPERATOR_COUNT};
static const Enum NAN_MODES_ENUM = {"the NaN mode", nan_mode_name, 0};
static const Enum ROUNDING_MODES_ENUM = {"the rounding mode", rounding_mode_name, 0};
const Enum RESIZE_MODES_ENUM = {"the resize mode", resize_mode_name, 0};

#define AXIS_FIELD PLAIN_FIELD("axis", FIELD_INT32, ATTR_AXIS)
#define LOCAL_BOUND_FIELD PLAIN_FIELD("local_bound", FIELD_BOOL, ATTR_LOCAL_BOUND)
#define NAN_MODE_FIELD ENUM_FIELD("nan_mode", NAN_MODES_ENUM, ATTR_NAN_MODE)
#define ACC_TYPE_FIELD ENUM_FIELD("acc_type", TYPES_ENUM, ATTR_ACC_TYPE)
#define KERNEL_FIELD LIST_FIELD("kernel", ATTR_KERNEL)
#define STRIDE_FIELD LIST_FIELD("stride", ATTR_STRIDE)
#define PAD_FIELD LIST_FIELD("pad", ATTR_PAD)
#define DILATION_FIELD LIST_FIELD("dilation", ATTR_DILATION)

/* In 1.0 each operator has a table of its own, under its own number. */
static const Table ATTRIBUTE_TABLES[OPERATOR_COUNT] = {
    [OP_UNKNOWN] = {"NONE", NULL},
    [OP_ARGMAX] = {"ArgMaxAttribute", FIELDS(AXIS_FIELD, NAN_MODE_FIELD)},
    [OP_AVG_POOL2D] = {"AvgPool2dAttribute",
                       FIELDS(KERNEL_FIELD, STRIDE_FIELD, PAD_FIELD, ACC_TYPE_FIELD)},
    [OP_CONV2D] = {"Conv2dAttribute", FIELDS(PAD_FIELD, STRIDE_FIELD, DILATION_FIELD,
                                             LOCAL_BOUND_FIELD, ACC_TYPE_FIELD)},
    [OP_CONV3D] = {"Conv3dAttribute", FIELDS(PAD_FIELD, STRIDE_FIELD, DILATION_FIELD,
                                             LOCAL_BOUND_FIELD, ACC_TYPE_FIELD)},
    [OP_DEPTHWISE_CONV2D] = {"DepthwiseConv2dAttribute",
                             FIELDS(PAD_FIELD, STRIDE_FIELD, DILATION_FIELD, LOCAL_BOUND_FIELD,
                                    ACC_TYPE_FIELD)},
    [OP_FFT2D] = {"FFT2dAttribute",
                  FIELDS(PLAIN_FIELD("inverse", FIELD_BOOL, ATTR_INVERSE), LOCAL_BOUND_FIELD)},
    [OP_MATMUL] = {"MatMulAttribute", NULL},
    [OP_MAX_POOL2D] = {"MaxPool2dAttribute",
                       FIELDS(KERNEL_FIELD, STRIDE_FIELD, PAD_FIELD, NAN_MODE_FIELD)},
    [OP_RFFT2D] = {"RFFT2dAttribute", FIELDS(LOCAL_BOUND_FIELD)},
    [OP_TRANSPOSE_CONV2D] = {"TransposeConv2dAttribute",
                             FIELDS(LIST_FIELD("out_pad", ATTR_OUT_PAD), STRIDE_FIELD,
                                    LOCAL_BOUND_FIELD, ACC_TYPE_FIELD)},
    [OP_CLAMP] = {"ClampAttribute", FIELDS(BYTES_FIELD("min_val", ATTR_MIN_VAL),
                                           BYTES_FIELD("max_val", ATTR_MAX_VAL), NAN_MODE_FIELD)},
    [OP_ERF] = {"ErfAttribute", NULL},
    [OP_SIGMOID] = {"SigmoidAttribute", NULL},
    [OP_TANH] = {"TanhAttribute", NULL},
    [OP_ADD] = {"AddAttribute", NULL},
    [OP_ARITHMETIC_RIGHT_SHIFT] = {"ArithmeticRightShiftAttribute",
                                   FIELDS(PLAIN_FIELD("round", FIELD_BOOL, ATTR_ROUND))},
    [OP_BITWISE_AND] = {"BitwiseAndAttribute", NULL},
    [OP_BITWISE_OR] = {"BitwiseOrAttribute", NULL},
    [OP_BITWISE_XOR] = {"BitwiseXorAttribute", NULL},
    [OP_INTDIV] = {"IntDivAttribute", NULL},
    [OP_LOGICAL_AND] = {"LogicalAndAttribute", NULL},
    [OP_LOGICAL_LEFT_SHIFT] = {"LogicalLeftShiftAttribute", NULL},
    [OP_LOGICAL_RIGHT_SHIFT] = {"LogicalRightShiftAttribute", NULL},
    [OP_LOGICAL_OR] = {"LogicalOrAttribute", NULL},
    [OP_LOGICAL_XOR] = {"LogicalXorAttribute", NULL},
    [OP_MAXIMUM] = {"MaximumAttribute", FIELDS(NAN_MODE_FIELD)},
    [OP_MINIMUM] = {"MinimumAttribute", FIELDS(NAN_MODE_FIELD)},
    [OP_MUL] = {"MulAttribute", NULL},
    [OP_POW] = {"PowAttribute", NULL},
    [OP_SUB] = {"SubAttribute", NULL},
    [OP_TABLE] = {"TableAttribute", NULL},
    [OP_ABS] = {"AbsAttribute", NULL},
    [OP_BITWISE_NOT] = {"BitwiseNotAttribute", NULL},
    [OP_CEIL] = {"CeilAttribute", NULL},
    [OP_CLZ] = {"ClzAttribute", NULL},
    [OP_COS] = {"CosAttribute", NULL},
    [OP_EXP] = {"ExpAttribute", NULL},
    [OP_FLOOR] = {"FloorAttribute", NULL},
    [OP_LOG] = {"LogAttribute", NULL},
    [OP_LOGICAL_NOT] = {"LogicalNotAttribute", NULL},
    [OP_NEGATE] = {"NegateAttribute", NULL},
    [OP_RECIPROCAL] = {"ReciprocalAttribute", NULL},
    [OP_RSQRT] = {"RsqrtAttribute", NULL},
    [OP_SIN] = {"SinAttribute", NULL},
    [OP_SELECT] = {"SelectAttribute", NULL},
    [OP_EQUAL] = {"EqualAttribute", NULL},
    [OP_GREATER] = {"GreaterAttribute", NULL},
    [OP_GREATER_EQUAL] = {"GreaterEqualAttribute", NULL},
    [OP_REDUCE_ALL] = {"ReduceAllAttribute", FIELDS(AXIS_FIELD)},
    [OP_REDUCE_ANY] = {"ReduceAnyAttribute", FIELDS(AXIS_FIELD)},
    [OP_REDUCE_MAX] = {"ReduceMaxAttribute", FIELDS(AXIS_FIELD, NAN_MODE_FIELD)},
    [OP_REDUCE_MIN] = {"ReduceMinAttribute", FIELDS(AXIS_FIELD, NAN_MODE_FIELD)},
    [OP_REDUCE_PRODUCT] = {"ReduceProductAttribute", FIELDS(AXIS_FIELD)},
    [OP_REDUCE_SUM] = {"ReduceSumAttribute", FIELDS(AXIS_FIELD)},
    [OP_CONCAT] = {"ConcatAttribute", FIELDS(AXIS_FIELD)},
    [OP_PAD] = {"PadAttribute", NULL},
    [OP_RESHAPE] = {"ReshapeAttribute", NULL},
    [OP_REVERSE] = {"ReverseAttribute", FIELDS(AXIS_FIELD)},
    [OP_SLICE] = {"SliceAttribute", NULL},
    [OP_TILE] = {"TileAttribute", NULL},
    [OP_TRANSPOSE] = {"TransposeAttribute", FIELDS(LIST_FIELD("perms", ATTR_PERMS))},
    [OP_GATHER] = {"GatherAttribute", NULL},
    [OP_SCATTER] = {"ScatterAttribute", NULL},
    [OP_RESIZE] = {"ResizeAttribute", FIELDS(ENUM_FIELD("mode", RESIZE_MODES_ENUM, ATTR_MODE))},
    [OP_CAST] = {"CastAttribute", NULL},
    [OP_RESCALE] = {"RescaleAttribute",
                    FIELDS(PLAIN_FIELD("scale32", FIELD_BOOL, ATTR_SCALE32),
                           ENUM_FIELD("rounding_mode", ROUNDING_MODES_ENUM, ATTR_ROUNDING_MODE),
                           PLAIN_FIELD("per_channel", FIELD_BOOL, ATTR_PER_CHANNEL),
                           PLAIN_FIELD("input_unsigned", FIELD_BOOL, ATTR_INPUT_UNSIGNED),
                           PLAIN_FIELD("output_unsigned", FIELD_BOOL, ATTR_OUTPUT_UNSIGNED))},
    [OP_CONST] = {"ConstAttribute", NULL},
    [OP_IDENTITY] = {"IdentityAttribute", NULL},
    [OP_CUSTOM] = {"CustomAttribute",
                   FIELDS(PLAIN_FIELD("operator_name", FIELD_STRING, ATTR_OPERATOR_NAME),
                          PLAIN_FIELD("domain_name", FIELD_STRING, ATTR_DOMAIN_NAME),
                          BYTES_FIELD("implementation_attrs", ATTR_IMPLEMENTATION_ATTRS))},
    [OP_COND_IF] = {"CondIfAttribute",
                    FIELDS(PLAIN_FIELD("then_graph", FIELD_STRING, ATTR_THEN_GRAPH),
                           PLAIN_FIELD("else_graph", FIELD_STRING, ATTR_ELSE_GRAPH))},
    [OP_WHILE_LOOP] = {"WhileLoopAttribute",
                       FIELDS(PLAIN_FIELD("cond_graph", FIELD_STRING, ATTR_COND_GRAPH),
                              PLAIN_FIELD("body_graph", FIELD_STRING, ATTR_BODY_GRAPH))},
    [OP_VARIABLE] = {"VariableAttribute", NULL},
    [OP_VARIABLE_WRITE] = {"VariableWriteAttribute", NULL},
    [OP_VARIABLE_READ] = {"VariableReadAttribute", NULL},
    [OP_CONST_SHAPE] = {"ConstShapeAttribute", NULL},
};

static const char *attribute_type_name(uint32_t number)
{
    return number < OPERATOR_COUNT ? ATTRIBUTE_TABLES[number].name : NULL;
}

static const Enum ATTRIBUTE_TYPES_ENUM = {"the attribute type", attribute_type_name, 0};

#define SCALAR(key, of_type) .name = (key), .type = (of_type)
#define VECTOR(key, of_type) SCALAR(key, of_type), .is_vector = true

static const Table VERSION_TABLE = {
    "Version",
    FIELDS({SCALAR("_major", FIELD_INT32)}, {SCALAR("_minor", FIELD_INT32)},
           {SCALAR("_patch", FIELD_INT32)}, {SCALAR("_draft", FIELD_BOOL)}),
};

static const Table SOFTWARE_VERSION_TABLE = {
    "SoftwareVersion",
    FIELDS({SCALAR("_major", FIELD_INT32)}, {SCALAR("_minor", FIELD_INT32)},
           {SCALAR("_micro", FIELD_INT32)}, {SCALAR("_modifier", FIELD_STRING)}),
};

static const Table COMPATIBILITY_TABLE = {
    "SerializationCompatibility",
    FIELDS({SCALAR("min_reader_version", FIELD_TABLE), .table = &SOFTWARE_VERSION_TABLE},
           {SCALAR("features", FIELD_UINT64)}),
};

static const Field TENSOR_FIELDS[] = {
    {SCALAR("name", FIELD_STRING)},
    {VECTOR("shape", FIELD_INT32)},
    {SCALAR("type", FIELD_UINT32), .choices = &LEGACY_TYPES_ENUM, .versions = BEFORE_1_0},
    {SCALAR("type", FIELD_UINT32), .choices = &TYPES_ENUM, .versions = SINCE_1_0},
    {VECTOR("data", FIELD_BYTE)},
    {SCALAR("variable", FIELD_BOOL), .versions = SINCE_0_80},
    {SCALAR("is_unranked", FIELD_BOOL), .versions = SINCE_0_80},
    {SCALAR("variable_name", FIELD_STRING), .versions = SINCE_0_80},
    {SCALAR("offset", FIELD_UINT64), .versions = SINCE_1_0},
    {SCALAR("size", FIELD_UINT64), .versions = SINCE_1_0},
    {SCALAR("scale_type", FIELD_UINT32), .choices = &TYPES_ENUM, .versions = SINCE_1_0},
    {VECTOR("scale_data", FIELD_BYTE), .versions = SINCE_1_0},
    {SCALAR("block_shape", FIELD_UINT32), .choices = &BLOCK_SHAPES_ENUM, .versions = SINCE_1_0},
    {SCALAR("scale_offset", FIELD_UINT64), .versions = SINCE_1_0},
    {SCALAR("scale_size", FIELD_UINT64), .versions = SINCE_1_0},
    {SCALAR("values", FIELD_TEXT_ONLY)},
    {0},
};
static const Table TENSOR_TABLE = {"TosaTensor", TENSOR_FIELDS};

static const Table SHAPE_TABLE = {
    "TosaShape",
    FIELDS({SCALAR("name", FIELD_STRING)}, {SCALAR("rank", FIELD_UINT32)},
           {VECTOR("data", FIELD_BYTE)}, {SCALAR("values", FIELD_TEXT_ONLY)}),
};

static const Table LOCATION_TABLE = {"OpLocation", FIELDS({SCALAR("text", FIELD_STRING)})};

static const Field OPERATOR_FIELDS[] = {
    {SCALAR("op", FIELD_UINT32), .choices = &LEGACY_OPERATORS_ENUM, .versions = BEFORE_1_0},
    {SCALAR("attribute_type", FIELD_BYTE), .choices = &LEGACY_ATTRIBUTE_TYPES_ENUM,
     .versions = BEFORE_1_0},
    {SCALAR("attribute", FIELD_UNION), .table = LEGACY_ATTRIBUTE_TABLES, .versions = BEFORE_1_0},
    {SCALAR("op", FIELD_UINT32), .choices = &OPERATORS_ENUM, .versions = SINCE_1_0},
    {SCALAR("attribute_type", FIELD_BYTE), .choices = &ATTRIBUTE_TYPES_ENUM, .versions = SINCE_1_0},
    {SCALAR("attribute", FIELD_UNION), .table = ATTRIBUTE_TABLES, .versions = SINCE_1_0},
    {VECTOR("inputs", FIELD_STRING)},
    {VECTOR("outputs", FIELD_STRING)},
    {SCALAR("location", FIELD_TABLE), .table = &LOCATION_TABLE, .versions = SINCE_1_0},
    {0},
};
static const Table OPERATOR_TABLE = {"TosaOperator", OPERATOR_FIELDS};

static const Field BLOCK_FIELDS[] = {
    {SCALAR("name", FIELD_STRING)},
    {VECTOR("operators", FIELD_TABLE), .table = &OPERATOR_TABLE},
    {VECTOR("tensors", FIELD_TABLE), .table = &TENSOR_TABLE},
    {VECTOR("inputs", FIELD_STRING)},
    {VECTOR("outputs", FIELD_STRING)},
    {VECTOR("shapes", FIELD_TABLE), .table = &SHAPE_TABLE, .versions = SINCE_1_0},
    {0},
};
static const Table BLOCK_TABLE = {"TosaBasicBlock", BLOCK_FIELDS};

static const Table REGION_TABLE = {
    "TosaRegion",
    FIELDS({SCALAR("name", FIELD_STRING)}, {VECTOR("blocks", FIELD_TABLE), .table = &BLOCK_TABLE}),
};

static const Field GRAPH_FIELDS[] = {
    {SCALAR("version", FIELD_TABLE), .table = &VERSION_TABLE},
    {VECTOR("regions", FIELD_TABLE), .table = &REGION_TABLE},
    {SCALAR("software_version", FIELD_TABLE), .table = &SOFTWARE_VERSION_TABLE,
     .versions = SINCE_1_0},
    {SCALAR("compatibility", FIELD_TABLE), .table = &COMPATIBILITY_TABLE, .versions = SINCE_1_0},
    {0},
};
const Table TOSA_GRAPH_TABLE = {"TosaGraph", GRAPH_FIELDS};

const Table TOSA_HEADER_TABLE = {
    "TosaGraph",
    FIELDS({SCALAR("version", FIELD_TABLE), .table = &VERSION_TABLE}),
};

const VersionStamp VERSION_STAMPS[VERSION_COUNT] = {
    [TOSA_0_60] = {0, 60, 0},
    [TOSA_0_70] = {0, 70, 0},
    [TOSA_0_80] = {0, 80, 0},
    [TOSA_1_0] = {1, 0, 0},
};

bool tosa_schema_version(const Item *root, Version *version, Error *error)
{
    const Item *stamp = item_required(root, "version", error);
    if (!stamp || !schema_check(stamp, &VERSION_TABLE, TOSA_1_0, error))
        return false;
    /* Only the 0.60 schema has defaults that make a version. A draft flag left out is true. */
    const Item *minor_item = item_member(stamp, "_minor"), *draft = item_member(stamp, "_draft");
    const int64_t major = checked_integer(item_member(stamp, "_major"));
    const int64_t minor = minor_item || major ? checked_integer(minor_item) : 60;
    const bool is_1_1_draft = major == 1 && minor == 1 && (!draft || draft->boolean);

    for (*version = 0; *version < VERSION_COUNT; ++*version)
        if (major == VERSION_STAMPS[*version].major &&
            (is_1_1_draft || minor == VERSION_STAMPS[*version].minor))
            return true;
    error_set(
        error, STATUS_UNSUPPORTED,
        "TOSA %" PRId64 ".%" PRId64
        " is not supported; 0.60, 0.70, 0.80, 1.0 and the part of the 1.1 draft that 1.0 has are",
        major, minor);
    item_locate(stamp, error);
    return false;
}

const Enum *tosa_types(Version version)
{
    return version < TOSA_1_0 ? &LEGACY_TYPES_ENUM : &TYPES_ENUM;
}

const Enum *tosa_operators(Version version)
{
    return version < TOSA_1_0 ? &LEGACY_OPERATORS_ENUM : &OPERATORS_ENUM;
}

const Enum *tosa_attribute_types(Version version)
{
    return version < TOSA_1_0 ? &LEGACY_ATTRIBUTE_TYPES_ENUM : &ATTRIBUTE_TYPES_ENUM;
}

const Table *tosa_attribute_tables(Version version)
{
    return version < TOSA_1_0 ? LEGACY_ATTRIBUTE_TABLES : ATTRIBUTE_TABLES;
}

uint32_t tosa_attribute_type_of(Op op, Version version)
{
    if (version < TOSA_1_0)
        return legacy_attribute_type_of(op, version);
    return op <= OP_CONST_SHAPE ? op : OP_UNKNOWN;
}
