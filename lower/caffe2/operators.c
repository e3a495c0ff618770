#include "lower/caffe2/operators.h"

#include <string.h>

#include "lower/unsupported.h"

/* type, function, least and most inputs, most outputs, engine */
static const NetOperatorKind KINDS[] = {
    /* Float operators, data movers and fills */
    {"Add", caffe2_add, 2, 2, 1, DNNLOWP_REFUSED},
    {"Alias", caffe2_copy, 1, 1, 1, DNNLOWP_IGNORED},
    {"AveragePool", caffe2_average_pool, 1, 1, 1, DNNLOWP_REFUSED},
    {"AveragePool2D", caffe2_average_pool, 1, 1, 1, DNNLOWP_IGNORED},
    {"ChannelShuffle", caffe2_channel_shuffle, 1, 1, 1, DNNLOWP_REFUSED},
    {"Clip", caffe2_clip, 1, 1, 1, DNNLOWP_IGNORED},
    {"Concat", caffe2_concat, 1, ANY_NUMBER, 2, DNNLOWP_REFUSED},
    {"ConstantFill", caffe2_constant_fill, 0, 2, 1, DNNLOWP_IGNORED},
    {"Conv", caffe2_conv, 2, 3, 1, DNNLOWP_REFUSED},
    {"Conv2D", caffe2_conv, 2, 3, 1, DNNLOWP_IGNORED},
    {"ConvTranspose", caffe2_conv_transpose, 2, 3, 1, DNNLOWP_IGNORED},
    {"Copy", caffe2_copy, 1, 1, 1, DNNLOWP_IGNORED},
    {"Div", caffe2_div, 2, 2, 1, DNNLOWP_IGNORED},
    {"Dropout", caffe2_dropout, 1, 1, 2, DNNLOWP_IGNORED},
    {"Elu", caffe2_elu, 1, 1, 1, DNNLOWP_IGNORED},
    {"ExpandDims", caffe2_expand_dims, 1, 1, 1, DNNLOWP_IGNORED},
    {"FC", caffe2_fc, 3, 3, 1, DNNLOWP_REFUSED},
    {"Flatten", caffe2_flatten, 1, 1, 1, DNNLOWP_IGNORED},
    {"GivenTensorFill", caffe2_given_tensor_fill, 0, 1, 1, DNNLOWP_IGNORED},
    {"GivenTensorInt64Fill", caffe2_given_tensor_int_fill, 0, 1, 1, DNNLOWP_IGNORED},
    {"GivenTensorIntFill", caffe2_given_tensor_int_fill, 0, 1, 1, DNNLOWP_IGNORED},
    {"Int8ChannelShuffle", caffe2_channel_shuffle, 1, 1, 1, DNNLOWP_CHOOSES},
    {"Int8Flatten", caffe2_flatten, 1, 1, 1, DNNLOWP_IGNORED},
    {"Int8GivenIntTensorFill", caffe2_int8_given_int_tensor_fill, 0, 0, 1, DNNLOWP_IGNORED},
    {"Int8GivenTensorFill", caffe2_int8_given_tensor_fill, 0, 0, 1, DNNLOWP_IGNORED},
    {"Int8Reshape", caffe2_reshape, 1, 2, 2, DNNLOWP_IGNORED},
    {"Int8ResizeNearest", caffe2_resize_nearest, 1, 1, 1, DNNLOWP_IGNORED},
    {"Int8Slice", caffe2_slice, 1, 3, 1, DNNLOWP_IGNORED},
    {"Int8Transpose", caffe2_transpose, 1, 1, 1, DNNLOWP_IGNORED},
    {"LRN", caffe2_lrn, 1, 1, 2, DNNLOWP_IGNORED},
    {"LeakyRelu", caffe2_leaky_relu, 1, 1, 1, DNNLOWP_IGNORED},
    {"MaxPool", caffe2_max_pool, 1, 1, 1, DNNLOWP_REFUSED},
    {"MaxPool2D", caffe2_max_pool, 1, 1, 1, DNNLOWP_IGNORED},
    {"Mul", caffe2_mul, 2, 2, 1, DNNLOWP_REFUSED},
    {"NCHW2NHWC", caffe2_nchw_to_nhwc, 1, 1, 1, DNNLOWP_IGNORED},
    {"NHWC2NCHW", caffe2_nhwc_to_nchw, 1, 1, 1, DNNLOWP_IGNORED},
    {"PRelu", caffe2_prelu, 2, 2, 1, DNNLOWP_IGNORED},
    {"Relu", caffe2_relu, 1, 1, 1, DNNLOWP_REFUSED},
    {"Reshape", caffe2_reshape, 1, 2, 2, DNNLOWP_IGNORED},
    {"ResizeNearest", caffe2_resize_nearest, 1, 2, 1, DNNLOWP_REFUSED},
    {"Scale", caffe2_scale, 1, 1, 1, DNNLOWP_IGNORED},
    {"Sigmoid", caffe2_sigmoid, 1, 1, 1, DNNLOWP_REFUSED},
    {"Slice", caffe2_slice, 1, 3, 1, DNNLOWP_IGNORED},
    {"Softmax", caffe2_softmax, 1, 1, 1, DNNLOWP_IGNORED},
    {"SpatialBN", caffe2_spatial_bn, 5, 5, 5, DNNLOWP_REFUSED},
    {"Squeeze", caffe2_squeeze, 1, 1, 1, DNNLOWP_IGNORED},
    {"StopGradient", caffe2_copy, 1, 1, 1, DNNLOWP_IGNORED},
    {"Sub", caffe2_sub, 2, 2, 1, DNNLOWP_IGNORED},
    {"Sum", caffe2_sum, 1, ANY_NUMBER, 1, DNNLOWP_REFUSED},
    {"Tanh", caffe2_tanh, 1, 1, 1, DNNLOWP_REFUSED},
    {"Transpose", caffe2_transpose, 1, 1, 1, DNNLOWP_IGNORED},

    /* Quantized operators */
    {"Int8Add", caffe2_int8_add, 2, 2, 1, DNNLOWP_CHOOSES},
    {"Int8AddRelu", caffe2_int8_sum_relu, 2, 2, 1, DNNLOWP_IGNORED},
    {"Int8AveragePool", caffe2_int8_average_pool, 1, 1, 1, DNNLOWP_CHOOSES},
    {"Int8AveragePoolRelu", caffe2_int8_average_pool_relu, 1, 1, 1, DNNLOWP_IGNORED},
    {"Int8Concat", caffe2_int8_concat, 1, ANY_NUMBER, 2, DNNLOWP_CHOOSES},
    {"Int8Conv", caffe2_int8_conv, 2, 3, 1, DNNLOWP_CHOOSES},
    {"Int8ConvRelu", caffe2_int8_conv_relu, 2, 3, 1, DNNLOWP_CHOOSES},
    {"Int8ConvTranspose", caffe2_int8_conv_transpose, 3, 3, 1, DNNLOWP_IGNORED},
    {"Int8Dequantize", caffe2_int8_dequantize, 1, 1, 1, DNNLOWP_CHOOSES},
    {"Int8FC", caffe2_int8_fc, 3, 3, 1, DNNLOWP_CHOOSES},
    {"Int8FCRelu", caffe2_int8_fc_relu, 3, 3, 1, DNNLOWP_NEEDED},
    {"Int8LeakyRelu", caffe2_int8_leaky_relu, 1, 1, 1, DNNLOWP_IGNORED},
    {"Int8MaxPool", caffe2_int8_max_pool, 1, 1, 1, DNNLOWP_CHOOSES},
    {"Int8MaxPoolRelu", caffe2_int8_max_pool_relu, 1, 1, 1, DNNLOWP_IGNORED},
    {"Int8Quantize", caffe2_int8_quantize, 1, 1, 1, DNNLOWP_CHOOSES},
    {"Int8Relu", caffe2_int8_relu, 1, 1, 1, DNNLOWP_CHOOSES},
    {"Int8Sigmoid", caffe2_int8_sigmoid, 1, 1, 1, DNNLOWP_REFUSED},
    {"Int8Softmax", caffe2_int8_softmax, 1, 1, 1, DNNLOWP_IGNORED},
    {"Int8Sum", caffe2_int8_sum, 1, ANY_NUMBER, 1, DNNLOWP_CHOOSES},
    {"Int8SumRelu", caffe2_int8_sum_relu, 1, ANY_NUMBER, 1, DNNLOWP_CHOOSES},
};

const NetOperatorKind *net_operator_kinds(size_t *count)
{
    *count = COUNT_OF(KINDS);
    return KINDS;
}

static const NetOperatorKind *find_kind(const char *type)
{
    for (const NetOperatorKind *kind = KINDS; kind < KINDS + COUNT_OF(KINDS); kind++)
        if (strcmp(kind->type, type) == 0)
            return kind;
    return NULL;
}

/* `engine` lists preferences, and Caffe2 passes over those that it does not have. It always has
 * the default, whose name may be empty. */
static const char *find_dnnlowp(const char *engines)
{
    for (const char *at = engines; *at; at += *at == ',') {
        if (*at == ',' || strncmp(at, "DEFAULT,", strlen("DEFAULT,")) == 0)
            return NULL;
        if (strncmp(at, "DNNLOWP", strlen("DNNLOWP")) == 0)
            return at;
        at += strcspn(at, ",");
    }
    return NULL;
}

/* Such as DNNLOWP_ACC16, whose arithmetic is its own. */
static bool is_dnnlowp_variant(const char *engine)
{
    return strcspn(engine, ",") != strlen("DNNLOWP");
}

const NetOperatorKind *net_operator_kind(const NetOperator *op)
{
    const NetOperatorKind *kind = find_kind(op->type);
    if (!kind)
        return NULL;
    const char *dnnlowp = find_dnnlowp(op->engine);
    if (!dnnlowp)
        return kind->dnnlowp == DNNLOWP_NEEDED ? NULL : kind;
    if (kind->dnnlowp == DNNLOWP_IGNORED)
        return kind;
    return kind->dnnlowp == DNNLOWP_REFUSED || is_dnnlowp_variant(dnnlowp) ? NULL : kind;
}

static bool net_operator_type_is_known(const char *type)
{
    return find_kind(type) != NULL;
}

Engine net_operator_engine(const NetOperator *op)
{
    const NetOperatorKind *kind = find_kind(op->type);
    bool has_version = kind && kind->dnnlowp != DNNLOWP_IGNORED;
    return has_version && find_dnnlowp(op->engine) ? ENGINE_DNNLOWP : ENGINE_QNNPACK;
}

bool net_check_supported(const Net *net, Error *error)
{
    Unsupported all = {0};
    for (size_t i = 0; i < net->operators.count; i++) {
        const NetOperator *op = &net->operators.items[i];
        if (!net_operator_kind(op))
            unsupported_add(&all, op->type,
                            net_operator_type_is_known(op->type) ? op->engine : NULL, op->line, i);
    }
    return unsupported_check_none(&all, net->source, error);
}
