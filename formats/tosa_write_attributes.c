/* An operator's attribute table, which before 1.0 also holds its constant parameters. */
#include <math.h>
#include <string.h>

#include "formats/tosa_data.h"
#include "formats/tosa_legacy.h"
#include "formats/tosa_writer.h"

static size_t parameter_count(Op op)
{
    size_t count = 0;
    while (LEGACY_PARAMETERS[op][count].key)
        count++;
    return count;
}

size_t written_input_count(const Node *node, Version version)
{
    const size_t folded = version < TOSA_1_0 ? parameter_count(node->op) : 0;
    return node->inputs.count > folded ? node->inputs.count - folded : 0;
}

static void refuse_form(Writer *writer, const char *name)
{
    compose_refuse(&writer->composer, "this %s has no form in TOSA %s", name,
                   VERSION_NAMES[writer->graph->version]);
}

/* One element in a list of bytes, which Arm's tools pad to 8 from 1.0 on. */
static Item element_item(Writer *writer, const char *name, DType type, double value)
{
    Composer *composer = &writer->composer;
    const Version version = writer->graph->version;
    const size_t size = version < TOSA_1_0 ? sizeof(float) : sizeof(int64_t);
    int64_t storage = 0;
    Tensor element = {.type = type, .data = &storage};
    if (dtype_holds(type, value))
        tensor_set_real(&element, 0, value);
    else
        refuse_form(writer, name);

    Bytes stored;
    uint8_t *padded = arena_allocate(composer->arena, size, 1, composer->error);
    if (padded && stored_encode(&element, version, composer->arena, &stored, composer->error))
        memcpy(padded, stored.data, stored.size);
    else
        composer->failed = true;
    return bytes_item(composer, (Bytes){padded, size});
}

static Item whole_item(Writer *writer, const char *name, double value)
{
    if (dtype_holds(DTYPE_INT32, value))
        return integer_item((int64_t)value);
    refuse_form(writer, name);
    return integer_item(0);
}

static Item list_item(Composer *composer, const Int32List *list)
{
    Items elements = {0};
    for (size_t i = 0; i < list->count; i++)
        compose_element(composer, &elements, integer_item(list->items[i]));
    return array_item(elements);
}

static Item field_item(Writer *writer, const Node *node, const Field *field)
{
    const void *source = attribute_field(&node->attributes, field->attribute);
    switch (ATTRIBUTES[field->attribute].kind) {
    case KIND_INT32_LIST: return list_item(&writer->composer, source);
    case KIND_BYTES: return bytes_item(&writer->composer, *(const Bytes *)source);
    case KIND_INT32: return integer_item(*(const int32_t *)source);
    case KIND_BOOL: return bool_item(*(const bool *)source);
    case KIND_STRING: return string_item(*(const char *const *)source);
    case KIND_DTYPE: return string_item(dtype_name(*(const DType *)source));
    case KIND_ELEMENT:
        return element_item(writer, field->name, operand_dtype(&node->inputs, 0),
                            *(const double *)source);
    case KIND_BLOCK: {
        const Block *block = *(Block *const *)source;
        return string_item(block ? writer->block_names[block->index] : "");
    }
    default: {
        const unsigned number = *(const unsigned *)source;
        const char *name = field->choices->name(number);
        return name ? string_item(name) : integer_item(number);
    }
    }
}

/* Files before 1.0 have a pair of fields for such a value, and use the one that suits the type. */
static void write_either(Writer *writer, Items *table, const char *int_key, const char *float_key,
                         DType type, double value)
{
    const bool is_float = dtype_is_float(type);
    compose_member(&writer->composer, table, int_key,
                   whole_item(writer, int_key, is_float ? 0 : value));
    compose_member(&writer->composer, table, float_key,
                   element_item(writer, float_key, DTYPE_FP32, is_float ? value : 0));
}

/* Whether reading the attribute would give this constant back. An attribute has no type or shape of
 * its own: it takes the operand's type if that holds it, and otherwise INT32. */
static bool can_fold(const Tensor *constant, DType type, bool is_vector)
{
    if (constant->shape.rank != 1 || (!is_vector && constant->shape.dims[0] != 1))
        return false;
    for (Dim i = 0; constant->type == DTYPE_INT32 && i < constant->shape.dims[0]; i++)
        if (type == DTYPE_UNKNOWN || !dtype_holds(type, tensor_real(constant, i)))
            return true;
    return constant->type == type;
}

/* `node` has only the operands that the file has. */
static void write_parameter(Writer *writer, const Node *node, const Parameter *parameter,
                            const Field *field, const Value *operand, Items *table)
{
    Composer *composer = &writer->composer;
    const Tensor *constant = &operand->tensor;
    const DType type = parameter_type(parameter, node);
    const char *key = parameter->key;
    if (!constant->data) {
        compose_refuse(composer, "%s is an attribute before TOSA 1.0, but '%s' is not a constant",
                       key, operand->name);
    } else if (!can_fold(constant, type, field->is_vector)) {
        compose_refuse(composer, "%s is an attribute before TOSA 1.0, which cannot be %s %s here",
                       key, dtype_name(constant->type), shape_text(&constant->shape).text);
    } else if (field->is_vector) {
        Items values = {0};
        for (Dim i = 0; i < constant->shape.dims[0]; i++)
            compose_element(composer, &values, integer_item(tensor_int(constant, i)));
        compose_member(composer, table, key, array_item(values));
    } else if (parameter->form == AS_PAD_CONST) {
        write_either(writer, table, key, "pad_const_fp", type, tensor_real(constant, 0));
    } else {
        double value = tensor_real(constant, 0);
        if (value < 0 && constant->type == type && parameter_holds_unsigned_bits(parameter, node))
            value += ldexp(1, DTYPES[type].bits);
        compose_member(composer, table, key, whole_item(writer, key, value));
    }
}

static bool has_field_for(const Table *schema, Version version, Attribute attribute)
{
    const Field *field = field_from(schema->fields, version);
    while (field && field->attribute != attribute)
        field = field_from(field + 1, version);
    return field;
}

/* An attribute without a field must be what a reader would take it to be. */
static void check_implied(Writer *writer, const Node *node, const Table *schema)
{
    Attributes implied = {.rounding_mode = node->attributes.rounding_mode == ROUND_DOUBLE
                                               ? ROUND_DOUBLE
                                               : ROUND_SINGLE};
    legacy_imply_attributes(node, &implied);
    for (const Attribute *which = OPERATORS[node->op].attributes; *which; which++) {
        const AttributeKind kind = ATTRIBUTES[*which].kind;
        const bool is_option = kind == KIND_BOOL || kind == KIND_ENUM || kind == KIND_DTYPE;
        if (is_option && !has_field_for(schema, writer->graph->version, *which) &&
            memcmp(attribute_field(&node->attributes, *which), attribute_field(&implied, *which),
                   kind == KIND_BOOL ? sizeof(bool) : sizeof(unsigned)) != 0)
            refuse_form(writer, ATTRIBUTES[*which].name);
    }
}

static void write_legacy(Writer *writer, const Node *node, const Table *schema, Items *table)
{
    const Version version = writer->graph->version;
    const size_t count = parameter_count(node->op);
    if (node->inputs.count < count) {
        refuse_form(writer, "number of operands");
        return;
    }
    Node written = *node;
    written.inputs.count -= count;
    check_implied(writer, &written, schema);
    for (size_t i = 0; i < count; i++) {
        const Parameter *parameter = &LEGACY_PARAMETERS[node->op][i];
        write_parameter(writer, &written, parameter, table_field(schema, version, parameter->key),
                        node->inputs.items[written.inputs.count + i], table);
    }

    const Attributes *attributes = &node->attributes;
    if (node->op == OP_RESCALE)
        compose_member(&writer->composer, table, "double_round",
                       bool_item(attributes->rounding_mode == ROUND_DOUBLE));
    if (node->op == OP_CLAMP) {
        const DType type = operand_dtype(&node->inputs, 0);
        write_either(writer, table, "min_int", "min_fp", type, attributes->min_val);
        write_either(writer, table, "max_int", "max_fp", type, attributes->max_val);
    }
}

static Items table_members(Writer *writer, const Node *node, const Table *schema)
{
    const Version version = writer->graph->version;
    Items table = {0};
    for (const Field *field = field_from(schema->fields, version); field;
         field = field_from(field + 1, version))
        if (field->attribute && op_has_attribute(node->op, field->attribute))
            compose_member(&writer->composer, &table, field->name, field_item(writer, node, field));
    if (version < TOSA_1_0)
        write_legacy(writer, node, schema, &table);
    return table;
}

/* A defect must survive, so that the graph stays illegal. Missing data shows by itself; for any
 * other, the operator gets another's table. */
static bool needs_wrong_table(const Node *node)
{
    const bool is_constant = op_is_constant(node->op);
    return node->defect &&
           !(is_constant && node->outputs.count && !node->outputs.items[0]->tensor.data);
}

void write_attributes(Writer *writer, const Node *node, Items *members)
{
    Composer *composer = &writer->composer;
    const Version version = writer->graph->version;
    const bool is_wrong = needs_wrong_table(node);
    const Op owner = !is_wrong ? node->op : node->op == OP_TRANSPOSE ? OP_ARGMAX : OP_TRANSPOSE;
    const uint32_t type = tosa_attribute_type_of(owner, version);
    const Table *schema = &tosa_attribute_tables(version)[type];
    const Item table = object_item(is_wrong ? (Items){0} : table_members(writer, node, schema));
    if (type == 0 || composer->failed)
        return;
    composer->failed = !schema_check(&table, schema, version, composer->error);
    compose_member(composer, members, "attribute_type", string_item(schema->name));
    compose_member(composer, members, "attribute", table);
}
