/* An operator's attribute table, into attributes and, before 1.0, into constant operands. */
#include "formats/tosa_data.h"
#include "formats/tosa_legacy.h"
#include "formats/tosa_reader.h"
#include "tosa/number.h"

/* One element of `type` in a list of bytes, which may be padded. */
static bool read_element(Reader *reader, const Item *item, DType type, Node *node, double *value)
{
    const Version version = reader->graph->version;
    Bytes stored;
    if (!checked_bytes(item, &reader->scratch, &stored, reader->error))
        return false;
    int64_t storage;
    Tensor element = {.type = type, .data = &storage};
    if (type == DTYPE_UNKNOWN)
        return true;
    if (stored.size < stored_size(type, version, 1) || stored.size > sizeof storage) {
        node->defect = "an attribute lacks the bytes of a value of the input's type";
        return true;
    }
    stored_decode(stored.data, &element, version);
    *value = tensor_real(&element, 0);
    return true;
}

static bool read_list(Reader *reader, const Item *item, Int32List *list)
{
    int32_t *items =
        arena_allocate(&reader->scratch, item_count(item), sizeof *items, reader->error);
    for (size_t i = 0; items && i < item_count(item); i++) {
        const Item element = item_at(item, i);
        items[i] = (int32_t)checked_integer(&element);
    }
    *list = (Int32List){items, item_count(item)};
    return items;
}

static bool read_field(Reader *reader, const Item *item, const Field *field, Node *node)
{
    void *target = attribute_field(&node->attributes, field->attribute);
    switch (ATTRIBUTES[field->attribute].kind) {
    case KIND_INT32_LIST: return read_list(reader, item, target);
    case KIND_BYTES: return checked_bytes(item, &reader->scratch, target, reader->error);
    case KIND_ELEMENT:
        return read_element(reader, item, operand_dtype(&node->inputs, 0), node, target);
    case KIND_BLOCK: return (*(Block **)target = reader_find_block(reader, checked_string(item)));
    case KIND_INT32: *(int32_t *)target = (int32_t)checked_integer(item); break;
    case KIND_BOOL: *(bool *)target = checked_flag(item); break;
    case KIND_STRING: *(const char **)target = checked_string(item); break;
    case KIND_ENUM: *(unsigned *)target = checked_enum(item, field->choices); break;
    case KIND_DTYPE:
        *(DType *)target = dtype_named(field->choices->name(checked_enum(item, field->choices)));
        break;
    case KIND_TENSOR: break;
    }
    return true;
}

/* Before 1.0 a value of any float type is stored as an FP32. */
static bool read_float(Reader *reader, const Item *item, Node *node, double *value)
{
    if (!read_element(reader, item, DTYPE_FP32, node, value))
        return false;
    *value = float_round(operand_dtype(&node->inputs, 0), *value);
    return true;
}

static bool read_clamp_bounds(Reader *reader, const Item *table, Node *node)
{
    Attributes *bounds = &node->attributes;
    if (dtype_is_float(operand_dtype(&node->inputs, 0)))
        return read_float(reader, item_member(table, "min_fp"), node, &bounds->min_val) &&
               read_float(reader, item_member(table, "max_fp"), node, &bounds->max_val);
    bounds->min_val = (double)checked_integer(item_member(table, "min_int"));
    bounds->max_val = (double)checked_integer(item_member(table, "max_int"));
    return true;
}

/* INT32 stands in for a type that cannot hold the values. */
static Value *build_parameter(Reader *reader, const char *name, DType type, Int32List values)
{
    for (size_t i = 0; i < values.count; i++)
        if (type == DTYPE_UNKNOWN || !dtype_holds(type, values.items[i]))
            type = DTYPE_INT32;
    Value *constant = build_constant(&reader->builder, name, type, &SHAPE((Dim)values.count));
    for (size_t i = 0; constant && i < values.count; i++)
        tensor_set_real(&constant->tensor, (Dim)i, values.items[i]);
    return constant;
}

static Value *read_parameter(Reader *reader, const Item *table, const Field *field,
                             const Parameter *parameter, Node *node)
{
    const DType type = parameter_type(parameter, node);
    const bool is_pad_const = parameter->form == AS_PAD_CONST;
    const char *name = arena_printf(&reader->scratch, reader->error, "%s.%s",
                                    node->outputs.count ? node->outputs.items[0]->name : "",
                                    is_pad_const ? "pad_const" : parameter->key);
    if (!name)
        return NULL;
    if (is_pad_const && dtype_is_float(type)) {
        const Item *bytes = item_member(table, "pad_const_fp");
        double value = 0;
        const bool ok = item_count(bytes) == 0 || read_float(reader, bytes, node, &value);
        return ok ? build_scalar(&reader->builder, name, type, value) : NULL;
    }

    const Item *item = item_member(table, parameter->key);
    if (field->is_vector) {
        Int32List values;
        return read_list(reader, item, &values) ? build_parameter(reader, name, type, values)
                                                : NULL;
    }
    int32_t value = (int32_t)checked_integer(item);
    if (parameter_holds_unsigned_bits(parameter, node) && value > DTYPES[type].max &&
        value < 1 << DTYPES[type].bits)
        value -= 1 << DTYPES[type].bits;
    return build_parameter(reader, name, type, INT32_LIST(value));
}

static bool read_legacy(Reader *reader, const Item *table, const Table *schema, Node *node)
{
    legacy_imply_attributes(node, &node->attributes);
    if (node->op == OP_CLAMP)
        return read_clamp_bounds(reader, table, node);
    if (node->op == OP_RESCALE)
        node->attributes.rounding_mode =
            checked_flag(item_member(table, "double_round")) ? ROUND_DOUBLE : ROUND_SINGLE;

    /* Appended only at the end, so that none is taken for an operand that the file lacks. */
    Value *constants[MAX_PARAMETERS];
    size_t count = 0;
    for (const Parameter *parameter = LEGACY_PARAMETERS[node->op]; parameter->key; parameter++) {
        const Field *field = table_field(schema, reader->graph->version, parameter->key);
        Value *constant = read_parameter(reader, table, field, parameter, node);
        if (!constant)
            return false;
        constant->from_attribute = true;
        constants[count++] = constant;
    }
    for (size_t i = 0; i < count; i++)
        if (!LIST_PUSH(&reader->graph->arena, &node->inputs, constants[i], reader->error))
            return false;
    return true;
}

bool read_attributes(Reader *reader, const Item *operator_item, Node *node)
{
    const Version version = reader->graph->version;
    const Table *tables = tosa_attribute_tables(version);
    const Item *table = item_member(operator_item, "attribute");
    const Item *type = item_member(operator_item, "attribute_type");
    const Table *wanted = &tables[tosa_attribute_type_of(node->op, version)];
    const Table *given =
        table && !type ? wanted : &tables[checked_enum(type, tosa_attribute_types(version))];
    if (!schema_check(table, given, version, reader->error))
        return false;
    /* Arm's tools mix up tables that have no fields, and nothing depends on them. */
    if (given != wanted &&
        (field_from(given->fields, version) || field_from(wanted->fields, version))) {
        node->defect = "the attribute table is missing or of the wrong kind";
        table = NULL;
    }

    const char *first_defect = node->defect;
    for (const Field *field = field_from(wanted->fields, version); field;
         field = field_from(field + 1, version))
        if (field->attribute && op_has_attribute(node->op, field->attribute) &&
            !read_field(reader, item_member(table, field->name), field, node))
            return false;
    if (version < TOSA_1_0 && !read_legacy(reader, table, wanted, node))
        return false;
    if (first_defect)
        node->defect = first_defect;
    return true;
}
