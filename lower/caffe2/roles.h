/* What a net's operators do with their operands, which tells weights from data. */
#pragma once

#include "lower/caffe2/net.h"

/* A type and its Int8 and fused forms are of one family. */
typedef enum {
    FAMILY_OTHER, /* keeps the elements of its first input in place */
    FAMILY_CONV,
    FAMILY_CONV_TRANSPOSE,
    FAMILY_FC,
    FAMILY_SPATIAL_BN,
    FAMILY_PRELU,
    FAMILY_ADD,
    FAMILY_MUL,
    FAMILY_POOL,
    FAMILY_CONCAT,
    FAMILY_SHUFFLE,
    FAMILY_RESHAPE,
    FAMILY_LAYOUT, /* between NCHW and NHWC */
    FAMILY_OPAQUE, /* changes the shape in some other way */
} Family;

Family operator_family(const NetOperator *op);
bool operator_is_quantized(const NetOperator *op);

/* Whether input `index` is something that training would have set. */
bool operand_is_weight(const NetOperator *op, size_t index);
