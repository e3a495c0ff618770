#include "lower/caffe2/roles.h"

#include <string.h>

static const struct {
    const char *type;
    Family family;
} FAMILIES[] = {
    {"Conv", FAMILY_CONV},
    {"ConvTranspose", FAMILY_CONV_TRANSPOSE},
    {"FC", FAMILY_FC},
    {"SpatialBN", FAMILY_SPATIAL_BN},
    {"PRelu", FAMILY_PRELU},
    {"Add", FAMILY_ADD},
    {"Sub", FAMILY_ADD},
    {"Sum", FAMILY_ADD},
    {"Mul", FAMILY_MUL},
    {"Div", FAMILY_MUL},
    {"MaxPool", FAMILY_POOL},
    {"AveragePool", FAMILY_POOL},
    {"Concat", FAMILY_CONCAT},
    {"ChannelShuffle", FAMILY_SHUFFLE},
    {"Reshape", FAMILY_RESHAPE},
    {"Squeeze", FAMILY_OPAQUE},
    {"ExpandDims", FAMILY_OPAQUE},
    {"NCHW2NHWC", FAMILY_LAYOUT},
    {"NHWC2NCHW", FAMILY_LAYOUT},
    {"Transpose", FAMILY_OPAQUE},
    {"Slice", FAMILY_OPAQUE},
    {"ResizeNearest", FAMILY_OPAQUE},
};

static const char QUANTIZED_PREFIX[] = "Int8";

bool operator_is_quantized(const NetOperator *op)
{
    return strncmp(op->type, QUANTIZED_PREFIX, strlen(QUANTIZED_PREFIX)) == 0;
}

Family operator_family(const NetOperator *op)
{
    const char *type = op->type + (operator_is_quantized(op) ? strlen(QUANTIZED_PREFIX) : 0);
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++) {
        size_t length = strlen(FAMILIES[i].type);
        if (strncmp(type, FAMILIES[i].type, length) != 0)
            continue;
        const char *suffix = type + length;
        if (!*suffix || strcmp(suffix, "Relu") == 0 || strcmp(suffix, "2D") == 0)
            return FAMILIES[i].family;
    }
    return FAMILY_OTHER;
}

bool operand_is_weight(const NetOperator *op, size_t index)
{
    switch (operator_family(op)) {
    case FAMILY_CONV:
    case FAMILY_CONV_TRANSPOSE:
    case FAMILY_FC:
    case FAMILY_SPATIAL_BN:
    case FAMILY_PRELU: return index > 0;
    case FAMILY_ADD:
    case FAMILY_MUL: {
        const NetArgument *broadcast = net_find_argument(op, "broadcast");
        return index == 1 && broadcast && broadcast->i != 0 && !operator_is_quantized(op);
    }
    default: return false;
    }
}
