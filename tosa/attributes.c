#include "tosa/attributes.h"

static const char *const NAN_MODES[] = {"UNKNOWN", "PROPAGATE", "IGNORE", NULL};
static const char *const RESIZE_MODES[] = {"UNKNOWN", "NEAREST", "BILINEAR", NULL};
static const char *const ROUNDING_MODES[] = {"UNKNOWN", "SINGLE_ROUND", "INEXACT_ROUND",
                                             "DOUBLE_ROUND", NULL};

#define FIELD(field, of_kind) \
    .name = #field, .kind = (of_kind), .offset = offsetof(Attributes, field)

const AttributeInfo ATTRIBUTES[ATTR_COUNT] = {
    [ATTR_PAD] = {FIELD(pad, KIND_INT32_LIST)},
    [ATTR_OUT_PAD] = {FIELD(out_pad, KIND_INT32_LIST)},
    [ATTR_KERNEL] = {FIELD(kernel, KIND_INT32_LIST)},
    [ATTR_STRIDE] = {FIELD(stride, KIND_INT32_LIST)},
    [ATTR_DILATION] = {FIELD(dilation, KIND_INT32_LIST)},
    [ATTR_PERMS] = {FIELD(perms, KIND_INT32_LIST)},
    [ATTR_OUT_SHAPE] = {FIELD(out_shape, KIND_INT32_LIST)},
    [ATTR_AXIS] = {FIELD(axis, KIND_INT32)},
    [ATTR_ACC_TYPE] = {FIELD(acc_type, KIND_DTYPE)},
    [ATTR_NAN_MODE] = {FIELD(nan_mode, KIND_ENUM), .choices = NAN_MODES},
    [ATTR_MODE] = {FIELD(mode, KIND_ENUM), .choices = RESIZE_MODES},
    [ATTR_ROUNDING_MODE] = {FIELD(rounding_mode, KIND_ENUM), .choices = ROUNDING_MODES},
    [ATTR_LOCAL_BOUND] = {FIELD(local_bound, KIND_BOOL)},
    [ATTR_INVERSE] = {FIELD(inverse, KIND_BOOL)},
    [ATTR_ROUND] = {FIELD(round, KIND_BOOL)},
    [ATTR_SCALE32] = {FIELD(scale32, KIND_BOOL)},
    [ATTR_PER_CHANNEL] = {FIELD(per_channel, KIND_BOOL)},
    [ATTR_INPUT_UNSIGNED] = {FIELD(input_unsigned, KIND_BOOL)},
    [ATTR_OUTPUT_UNSIGNED] = {FIELD(output_unsigned, KIND_BOOL)},
    [ATTR_MIN_VAL] = {FIELD(min_val, KIND_ELEMENT)},
    [ATTR_MAX_VAL] = {FIELD(max_val, KIND_ELEMENT)},
    [ATTR_OPERATOR_NAME] = {FIELD(operator_name, KIND_STRING)},
    [ATTR_DOMAIN_NAME] = {FIELD(domain_name, KIND_STRING)},
    [ATTR_IMPLEMENTATION_ATTRS] = {FIELD(implementation_attrs, KIND_BYTES)},
    [ATTR_THEN_GRAPH] = {FIELD(then_graph, KIND_BLOCK)},
    [ATTR_ELSE_GRAPH] = {FIELD(else_graph, KIND_BLOCK)},
    [ATTR_COND_GRAPH] = {FIELD(cond_graph, KIND_BLOCK)},
    [ATTR_BODY_GRAPH] = {FIELD(body_graph, KIND_BLOCK)},
    [ATTR_NAME] = {FIELD(name, KIND_STRING)},
    [ATTR_VARIABLE] = {FIELD(variable, KIND_TENSOR)},
};
