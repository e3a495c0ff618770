/* The rules that follow from an operator's row of the table. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tosa/rules/check.h"

/* The inputs or the outputs of a node, beside their descriptions. */
typedef struct {
    const char *name;
    const Operand *operands;
    const ValueList *values;
} Side;

static bool check_count(Check *check, const Side *side)
{
    size_t expected = 0, from_attributes = 0;
    while (side->operands[expected].name && side->operands[expected].kind != OPERAND_LIST)
        expected++;
    const bool takes_more = side->operands[expected].name;
    const size_t count = side->values->count;
    if (count == expected || (takes_more && count > expected))
        return true;

    /* Count as the file does. */
    for (size_t i = 0; i < count; i++)
        from_attributes += side->values->items[i]->from_attribute;
    check_report(check, STATUS_ILLEGAL, "ERROR_IF(wrong number of operands)",
                 "it has %zu %s and takes %s%zu", count - from_attributes, side->name,
                 takes_more ? "at least " : "",
                 expected > from_attributes ? expected - from_attributes : 0);
    return false;
}

static bool check_declared(Check *check, const Side *side)
{
    bool declared = true;
    for (size_t i = 0; i < side->values->count; i++) {
        const Value *value = side->values->items[i];
        if (value->undeclared || value->tensor.type == DTYPE_UNKNOWN) {
            check_report(check, STATUS_ILLEGAL, "ERROR_IF(undeclared tensor)", "'%s' %s",
                         value->name,
                         value->undeclared ? "is not among the block's tensors" : "has no type");
            declared = false;
        }
    }
    return declared;
}

static bool data_types_match(const Side *side, const Signature *signature,
                             const Attributes *attributes)
{
    for (size_t i = 0; i < side->values->count; i++) {
        const Operand *operand = operand_at(side->operands, i);
        if (operand->kind != OPERAND_PARAMETER && operand->type != TYPE_ANY &&
            side->values->items[i]->tensor.type != operand_type(operand, signature, attributes))
            return false;
    }
    return true;
}

static const Signature *find_signature(const Check *check, const Side sides[2])
{
    const Op op = check->node->op;
    const Attributes *attributes = check->attributes;
    for (const Signature *row = OPERATORS[op].signatures; row->needs; row++)
        if (signature_exists_in(row, check->version) &&
            data_types_match(&sides[0], row, attributes) &&
            data_types_match(&sides[1], row, attributes) &&
            (!op_has_attribute(op, ATTR_ACC_TYPE) || attributes->acc_type == row->acc) &&
            (op != OP_VARIABLE || attributes->variable->type == row->in))
            return row;
    return NULL;
}

typedef struct {
    char text[400];
} TypeList;

static void list_type(TypeList *list, const char *name, DType type)
{
    const size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s %s", used ? ", " : "", name,
             dtype_name(type));
}

/* Whether these types are of a kind for which the 1.1 draft gives the operator new signatures. */
static bool draft_may_allow(const Node *node)
{
    if (!node->inputs.count || !node->outputs.count)
        return false;
    const DType in = node->inputs.items[0]->tensor.type, out = node->outputs.items[0]->tensor.type;
    switch (node->op) {
    case OP_CONV2D:
    case OP_CONV3D:
    case OP_TRANSPOSE_CONV2D:
        return dtype_is_float(in) && dtype_is_float(node->inputs.items[1]->tensor.type) &&
               (out == DTYPE_FP16 || out == DTYPE_FP32);
    case OP_DEPTHWISE_CONV2D:
    case OP_MATMUL:
    case OP_RESIZE: return dtype_is_fp8(in) && dtype_is_float(out);
    case OP_GATHER:
    case OP_SCATTER: return in == DTYPE_BOOL && out == DTYPE_BOOL;
    case OP_CAST:
        return (in == DTYPE_BOOL && out == DTYPE_FP32) || (in == DTYPE_FP32 && out == DTYPE_BOOL);
    default: return false;
    }
}

static void report_types(Check *check, const Side sides[2])
{
    TypeList list = {""};
    for (const Side *side = sides; side < sides + 2; side++) {
        for (size_t i = 0; i < side->values->count; i++) {
            const Operand *operand = operand_at(side->operands, i);
            if (operand->kind != OPERAND_PARAMETER && operand->type != TYPE_ANY)
                list_type(&list, operand->name, side->values->items[i]->tensor.type);
        }
    }
    const Op op = check->node->op;
    if (op_has_attribute(op, ATTR_ACC_TYPE) && (check->version >= TOSA_1_0 || op == OP_AVG_POOL2D))
        list_type(&list, "acc_type", check->attributes->acc_type);
    if (op == OP_VARIABLE)
        list_type(&list, "type", check->attributes->variable->type);
    if (check->graph->is_1_1_draft && draft_may_allow(check->node))
        check_report(check, STATUS_UNSUPPORTED, "types of the 1.1 draft",
                     "a signature with %s is not part of TOSA 1.0", list.text);
    else
        check_report(check, STATUS_ILLEGAL, "ERROR_IF(unsupported types)",
                     "TOSA %s has no signature with %s", VERSION_NAMES[check->version], list.text);
}

/* Such a constant is INT32 when the attribute has a value that `type` cannot hold. */
static void report_attribute_range(Check *check, const char *name, const Tensor *tensor, DType type)
{
    Dim at = 0;
    while (at + 1 < tensor_count(tensor) && dtype_holds(type, tensor_real(tensor, at)))
        at++;
    check_report(check, STATUS_ILLEGAL, "ERROR_IF(attribute outside its type)",
                 "%s holds %.10g, which is not a value of %s", name,
                 tensor_count(tensor) > 0 ? tensor_real(tensor, at) : 0, dtype_name(type));
}

/* False if a parameter's bits mean nothing to the operator's rule. */
static bool check_parameter_types(Check *check, const Side *inputs, const Signature *signature)
{
    bool readable = true;
    for (size_t i = 0; i < inputs->values->count; i++) {
        const Operand *operand = operand_at(inputs->operands, i);
        const Value *value = inputs->values->items[i];
        const DType type = operand_type(operand, signature, check->attributes);
        if (operand->kind != OPERAND_PARAMETER || value->tensor.type == type)
            continue;
        if (value->from_attribute)
            report_attribute_range(check, operand->name, &value->tensor, type);
        else
            check_report(check, STATUS_ILLEGAL, "ERROR_IF(wrong parameter type)",
                         "%s is %s, not %s", operand->name, dtype_name(value->tensor.type),
                         dtype_name(type));
        readable &= value->from_attribute;
    }
    return readable;
}

static bool check_types(Check *check, Node *node, const Side sides[2])
{
    /* Older versions have no CONST for some of the types that their attributes have. */
    static const Signature ATTRIBUTE = {.needs = ALL_PROFILES};
    if (node->op == OP_CONST && node->outputs.items[0]->from_attribute) {
        node->signature = &ATTRIBUTE;
        return true;
    }
    node->signature = find_signature(check, sides);
    if (node->signature)
        return check_parameter_types(check, &sides[0], node->signature);
    report_types(check, sides);
    return true;
}

static void check_enums(Check *check)
{
    for (const Attribute *which = OPERATORS[check->node->op].attributes; *which; which++) {
        const AttributeInfo *info = &ATTRIBUTES[*which];
        if (info->kind != KIND_ENUM)
            continue;
        unsigned value, count = 0;
        memcpy(&value, attribute_field(check->attributes, *which), sizeof value);
        while (info->choices[count])
            count++;
        /* Only nan_mode has a default. */
        if (value >= count || (value == 0 && *which != ATTR_NAN_MODE))
            check_report(check, STATUS_ILLEGAL, "ERROR_IF(attribute outside its type)",
                         "%s is UNKNOWN (%u)", info->name, value);
    }
}

/* A name of a shape pattern, with the size that it first had. */
typedef struct {
    const char *name, *operand;
    size_t length;
    Dim size;
} NamedSize;

typedef struct {
    NamedSize items[16];
    size_t count;
} NamedSizes;

static bool check_named_size(Check *check, NamedSizes *known, NamedSize size)
{
    for (const NamedSize *first = known->items; first < known->items + known->count; first++) {
        if (first->length != size.length || memcmp(first->name, size.name, size.length) != 0)
            continue;
        if (first->size != size.size)
            check_report(check, STATUS_ILLEGAL, "ERROR_IF(sizes disagree)",
                         "%.*s is %ld in %s but %ld in %s", (int)size.length, size.name,
                         first->size, first->operand, size.size, size.operand);
        return first->size == size.size;
    }
    known->items[known->count++] = size;
    return true;
}

static bool check_pattern(Check *check, NamedSizes *known, const Operand *operand,
                          const Shape *shape)
{
    int rank = 1;
    for (const char *at = operand->shape; *at; at++)
        rank += *at == ',';
    const bool is_number = isdigit((unsigned char)operand->shape[0]) && !operand->shape[1];
    if (shape->rank != rank || (is_number && shape->dims[0] != operand->shape[0] - '0')) {
        check_report(check, STATUS_ILLEGAL, "ERROR_IF(wrong input shape)", "%s is %s, not [%s]",
                     operand->name, shape_text(shape).text, operand->shape);
        return false;
    }
    bool fits = true;
    const char *name = operand->shape;
    for (int axis = 0; axis < rank; axis++) {
        const size_t length = strcspn(name, ",");
        fits &= check_named_size(check, known,
                                 (NamedSize){name, operand->name, length, shape->dims[axis]});
        name += length + 1;
    }
    return fits;
}

/* An input whose sizes are open or invalid has had its own finding. */
static bool has_usable_sizes(const Check *check, const Value *value)
{
    const Shape *shape = &value->tensor.shape;
    for (int i = 0; i < shape->rank; i++)
        if (shape->dims[i] > INT32_MAX)
            return false;
    return shape_size(shape) >= check_smallest_size(check, value);
}

static bool check_input_shapes(Check *check, const Side *inputs)
{
    NamedSizes known = {.count = 0};
    bool fit = true;
    for (size_t i = 0; i < inputs->values->count; i++) {
        const Operand *operand = operand_at(inputs->operands, i);
        const Value *value = inputs->values->items[i];
        if (!has_usable_sizes(check, value))
            fit = false;
        else if (operand->shape)
            fit &= check_pattern(check, &known, operand, &value->tensor.shape);
    }
    return fit;
}

bool check_shape_parameters(Check *check)
{
    const Operand *operands = OPERATORS[check->node->op].inputs;
    for (size_t i = 0; i < check->node->inputs.count; i++) {
        const Operand *operand = operand_at(operands, i);
        const Tensor *tensor = check->in[i];
        if (operand->type != TYPE_SHAPE || !tensor->data)
            continue;
        for (Dim at = 0; at < tensor_count(tensor); at++) {
            const int64_t value = tensor_int(tensor, at);
            if (ERROR_IF(check, value < INT32_MIN || value > INT32_MAX,
                         "%s holds %ld, which fits no tensor", operand->name, value))
                return false;
        }
    }
    return true;
}

bool check_operands(Check *check, Node *node)
{
    const Operator *row = &OPERATORS[node->op];
    const Side sides[2] = {{"inputs", row->inputs, &node->inputs},
                           {"outputs", row->outputs, &node->outputs}};
    node->signature = NULL;
    node->has_run_time_parameters = false;
    if (!op_exists_in(node->op, check->version)) {
        check_report(check, STATUS_ILLEGAL, "ERROR_IF(unknown operator)",
                     "TOSA %s has no such operator", VERSION_NAMES[check->version]);
        return false;
    }
    if (!check_count(check, &sides[0]) || !check_count(check, &sides[1]) ||
        !check_declared(check, &sides[0]) || !check_declared(check, &sides[1]))
        return false;
    if (node->defect) {
        check_report(check, STATUS_ILLEGAL, "ERROR_IF(malformed attributes)", "%s", node->defect);
        return false;
    }

    for (size_t i = 0; i < node->inputs.count; i++)
        if (operand_at(row->inputs, i)->kind == OPERAND_PARAMETER && !check->in[i]->data)
            node->has_run_time_parameters = true;
    const bool readable = check_types(check, node, sides);
    check_enums(check);
    return check_input_shapes(check, &sides[0]) && readable && check_shape_parameters(check);
}
