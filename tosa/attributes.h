/* The attributes of all operators, in the form of TOSA 1.0. An operator uses the few that its row
 * of the operator table lists; the others stay zero. */
#pragma once

#include "base/memory.h"
#include "tosa/tensor.h"

typedef struct Block Block;

/* These are numbered as in TOSA 1.0 files. Zero is what a file gives by leaving one out. */
typedef enum { NAN_UNKNOWN, NAN_PROPAGATE, NAN_IGNORE } NanMode;
typedef enum { RESIZE_UNKNOWN, RESIZE_NEAREST, RESIZE_BILINEAR } ResizeMode;
typedef enum { ROUND_UNKNOWN, ROUND_SINGLE, ROUND_INEXACT, ROUND_DOUBLE } RoundingMode;

/* Of any length, because an illegal graph may have the wrong one. */
typedef struct {
    const int32_t *items;
    size_t count;
} Int32List;

/* INT32_LIST(1, 1): valid to the end of the enclosing block; block_add_node copies it. */
#define INT32_LIST(...)                          \
    ((Int32List){(const int32_t[]){__VA_ARGS__}, \
                 sizeof((int32_t[]){__VA_ARGS__}) / sizeof(int32_t)})

typedef struct {
    Int32List pad, out_pad; /* before and after, for each spatial axis in turn */
    Int32List kernel, stride, dilation, perms;
    Int32List out_shape; /* TRANSPOSE_CONV2D before 1.0, where it repeats the output's shape */
    int32_t axis;
    DType acc_type; /* for a convolution before 1.0, the output type */
    NanMode nan_mode;
    ResizeMode mode;
    RoundingMode rounding_mode;
    bool local_bound, inverse, round, scale32, per_channel;
    bool input_unsigned, output_unsigned; /* also set for a UINT8 or UINT16 operand */
    double min_val, max_val;              /* values of the tensor's type */
    const char *operator_name, *domain_name;
    Bytes implementation_attrs;
    Block *then_graph, *else_graph, *cond_graph, *body_graph;
    const char *name;       /* of a variable */
    const Tensor *variable; /* VARIABLE: its type and shape, with data if it has an initial value */
} Attributes;

typedef enum {
    ATTR_NONE,
    ATTR_PAD,
    ATTR_OUT_PAD,
    ATTR_KERNEL,
    ATTR_STRIDE,
    ATTR_DILATION,
    ATTR_PERMS,
    ATTR_OUT_SHAPE,
    ATTR_AXIS,
    ATTR_ACC_TYPE,
    ATTR_NAN_MODE,
    ATTR_MODE,
    ATTR_ROUNDING_MODE,
    ATTR_LOCAL_BOUND,
    ATTR_INVERSE,
    ATTR_ROUND,
    ATTR_SCALE32,
    ATTR_PER_CHANNEL,
    ATTR_INPUT_UNSIGNED,
    ATTR_OUTPUT_UNSIGNED,
    ATTR_MIN_VAL,
    ATTR_MAX_VAL,
    ATTR_OPERATOR_NAME,
    ATTR_DOMAIN_NAME,
    ATTR_IMPLEMENTATION_ATTRS,
    ATTR_THEN_GRAPH,
    ATTR_ELSE_GRAPH,
    ATTR_COND_GRAPH,
    ATTR_BODY_GRAPH,
    ATTR_NAME,
    ATTR_VARIABLE,
    ATTR_COUNT
} Attribute;

typedef enum {
    KIND_INT32_LIST, /* Int32List */
    KIND_INT32,      /* int32_t */
    KIND_DTYPE,      /* DType */
    KIND_ENUM,       /* an enum with `choices` */
    KIND_BOOL,       /* bool */
    KIND_ELEMENT,    /* double */
    KIND_STRING,     /* const char * */
    KIND_BYTES,      /* Bytes */
    KIND_BLOCK,      /* Block * */
    KIND_TENSOR,     /* const Tensor * */
} AttributeKind;

typedef struct {
    const char *name;
    AttributeKind kind;
    size_t offset;              /* in Attributes */
    const char *const *choices; /* names by value, as in TOSA 1.0 files; NULL ends them */
} AttributeInfo;

extern const AttributeInfo ATTRIBUTES[ATTR_COUNT];

/* Where `which` is held. Its kind gives the type. Like strchr, this drops const. */
static inline void *attribute_field(const Attributes *attributes, Attribute which)
{
    return (char *)attributes + ATTRIBUTES[which].offset;
}
