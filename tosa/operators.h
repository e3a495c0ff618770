/* The operator table: operands, attributes and type signatures, in the form of TOSA 1.0. */
#pragma once

#include "tosa/attributes.h"
#include "tosa/target.h"

/* In the order of the specification, which is also the numbering of TOSA 1.0 files. */
typedef enum {
    OP_UNKNOWN,
    OP_ARGMAX,
    OP_AVG_POOL2D,
    OP_CONV2D,
    OP_CONV3D,
    OP_DEPTHWISE_CONV2D,
    OP_FFT2D,
    OP_MATMUL,
    OP_MAX_POOL2D,
    OP_RFFT2D,
    OP_TRANSPOSE_CONV2D,
    OP_CLAMP,
    OP_ERF,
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
    OP_COS,
    OP_EXP,
    OP_FLOOR,
    OP_LOG,
    OP_LOGICAL_NOT,
    OP_NEGATE,
    OP_RECIPROCAL,
    OP_RSQRT,
    OP_SIN,
    OP_SELECT,
    OP_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_REDUCE_ALL,
    OP_REDUCE_ANY,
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
    OP_VARIABLE,
    OP_VARIABLE_WRITE,
    OP_VARIABLE_READ,
    OP_CONST_SHAPE,
    OP_FULLY_CONNECTED, /* before 1.0; operands as CONV2D's */
    OP_DIM,             /* 0.80 only */
    OP_COUNT
} Op;

/* One row of an operator's "Supported Data Types". */
typedef struct {
    DType in, weight, acc,
        out;              /* DTYPE_UNKNOWN where the operator has none; TABLE's table is a weight */
    Features needs;       /* all of its extensions, and one of its profiles if it names any */
    Version since, until; /* both included */
} Signature;

/* What decides an operand's element type. */
typedef enum {
    TYPE_IN,
    TYPE_WEIGHT,
    TYPE_OUT,
    TYPE_BOOL,
    TYPE_INT8,
    TYPE_INT32,
    TYPE_SHAPE,
    TYPE_MULTIPLIER, /* INT32 with scale32, otherwise INT16 */
    TYPE_ANY,
} TypeRole;

typedef enum {
    OPERAND_DATA,
    OPERAND_PARAMETER, /* constant unless EXT-DYNAMIC; an attribute in files before 1.0 */
    OPERAND_LIST,      /* any number of tensors; comes last */
} OperandKind;

typedef struct {
    const char *name;
    TypeRole type;
    /* Such as "N,IH,IW,IC". A name stands for one size in all of the operator's operands, and a
     * number for itself. NULL leaves the rank to the operator's rule. */
    const char *shape;
    OperandKind kind;
} Operand;

typedef struct Check Check;

enum { MAX_ATTRIBUTES = 6 };

typedef struct {
    const char *name;
    const Operand *inputs, *outputs;          /* a NULL name ends each */
    Attribute attributes[MAX_ATTRIBUTES + 1]; /* ATTR_NONE ends them */
    const Signature *signatures;              /* a row without `needs` ends them */
    void (*rule)(Check *check);               /* checks the rest, and infers the output shapes */
    Version since, removed_in;                /* each is zero where it does not apply */
} Operator;

extern const Operator OPERATORS[OP_COUNT];

static inline const char *op_name(Op op)
{
    return OPERATORS[op].name;
}

static inline Op constant_op(DType type, Version version)
{
    return type == DTYPE_SHAPE && version >= TOSA_1_0 ? OP_CONST_SHAPE : OP_CONST;
}

/* OP_UNKNOWN if there is none of that name. */
Op op_named(const char *name);

bool op_exists_in(Op op, Version version);
bool op_has_attribute(Op op, Attribute attribute);

/* Whether its inputs, other than parameters, are broadcast to the output's shape. */
bool op_broadcasts(Op op);

/* The description of operand `index`, or NULL if there cannot be that many. */
const Operand *operand_at(const Operand *operands, size_t index);

/* DTYPE_UNKNOWN for TYPE_ANY. */
DType operand_type(const Operand *operand, const Signature *signature,
                   const Attributes *attributes);

static inline bool signature_exists_in(const Signature *signature, Version version)
{
    return signature->since <= version && version <= signature->until;
}

/* Families */

static inline bool op_is_constant(Op op)
{
    return op == OP_CONST || op == OP_CONST_SHAPE;
}

/* FULLY_CONNECTED too. */
static inline bool op_is_convolution(Op op)
{
    return OPERATORS[op].signatures == OPERATORS[OP_CONV2D].signatures;
}

static inline bool op_is_pool(Op op)
{
    return op == OP_AVG_POOL2D || op == OP_MAX_POOL2D;
}

static inline bool op_is_fft(Op op)
{
    return op == OP_FFT2D || op == OP_RFFT2D;
}

/* The activations, SELECT, the comparisons and the conversions too. */
static inline bool op_is_elementwise(Op op)
{
    return (op >= OP_CLAMP && op <= OP_GREATER_EQUAL) || op == OP_CAST || op == OP_RESCALE;
}

static inline bool op_is_comparison(Op op)
{
    return op == OP_EQUAL || op == OP_GREATER || op == OP_GREATER_EQUAL;
}

/* ARGMAX too. */
static inline bool op_is_reduction(Op op)
{
    return op == OP_ARGMAX || (op >= OP_REDUCE_ALL && op <= OP_REDUCE_SUM);
}

static inline bool op_is_control_flow(Op op)
{
    return op == OP_COND_IF || op == OP_WHILE_LOOP;
}

static inline bool op_accesses_variable(Op op)
{
    return op == OP_VARIABLE_READ || op == OP_VARIABLE_WRITE;
}

static inline bool op_uses_variable(Op op)
{
    return op == OP_VARIABLE || op_accesses_variable(op);
}

/* The inputs of RESCALE. */
enum { RESCALE_INPUT, RESCALE_MULTIPLIER, RESCALE_SHIFT, RESCALE_INPUT_ZP, RESCALE_OUTPUT_ZP };
