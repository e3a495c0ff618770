#include "harness/backends/plugin/export.h"

#include <string.h>

#include "base/file.h"
#include "formats/model.h"

typedef struct {
    Fences *fences;
    Error *error;
    tc_block **blocks;
    tc_value **values; /* of the current block */
} Exporter;

static void *allocate(const Exporter *exporter, size_t count, size_t size)
{
    return arena_allocate(exporter->fences->arena, count, size, exporter->error);
}

/* A list of pointers, each to a structure of `size` bytes. */
static void *allocate_each(const Exporter *exporter, size_t count, size_t size)
{
    void **list = allocate(exporter, count, sizeof(void *));
    for (size_t i = 0; list && i < count; i++)
        if (!(list[i] = allocate(exporter, 1, size)))
            return NULL;
    return list;
}

static const tc_value *const *export_operands(const Exporter *exporter, const ValueList *values)
{
    const tc_value **list = allocate(exporter, values->count, sizeof(tc_value *));
    for (size_t i = 0; list && i < values->count; i++)
        list[i] = exporter->values[values->items[i]->index];
    return list;
}

static bool export_integers(const Exporter *exporter, Int32List list, tc_attribute *attribute)
{
    int64_t *integers = allocate(exporter, list.count, sizeof *integers);
    for (size_t i = 0; integers && i < list.count; i++)
        integers[i] = list.items[i];
    attribute->count = list.count;
    attribute->integers = integers;
    return integers;
}

static bool export_variable(const Exporter *exporter, const Attributes *attributes,
                            tc_attribute *attribute)
{
    if (!attributes->variable)
        return true;
    tc_tensor *tensor = allocate(exporter, 1, sizeof *tensor);
    attribute->tensor = tensor;
    return tensor && fence_operand(exporter->fences, "the initial value of",
                                   attributes->name ? attributes->name : "", attributes->variable,
                                   tensor, exporter->error);
}

static const char *choice_name(const char *const *choices, int value)
{
    for (int i = 0; choices[i]; i++)
        if (i == value)
            return choices[i];
    return choices[0];
}

static bool export_attribute(const Exporter *exporter, const Attributes *attributes,
                             Attribute which, tc_attribute *attribute)
{
    const void *field = attribute_field(attributes, which);
    attribute->name = ATTRIBUTES[which].name;
    switch (ATTRIBUTES[which].kind) {
    case KIND_INT32_LIST: return export_integers(exporter, *(const Int32List *)field, attribute);
    case KIND_INT32: return export_integers(exporter, (Int32List){field, 1}, attribute);
    case KIND_BOOL: return export_integers(exporter, INT32_LIST(*(const bool *)field), attribute);
    case KIND_TENSOR: return export_variable(exporter, attributes, attribute);
    case KIND_ELEMENT: attribute->real = *(const double *)field; break;
    case KIND_DTYPE: attribute->text = dtype_name(*(const DType *)field); break;
    case KIND_ENUM:
        attribute->text = choice_name(ATTRIBUTES[which].choices, *(const int *)field);
        break;
    case KIND_STRING: attribute->text = *(const char *const *)field; break;
    case KIND_BYTES:
        attribute->count = ((const Bytes *)field)->size;
        attribute->bytes = ((const Bytes *)field)->data;
        break;
    case KIND_BLOCK: {
        const Block *block = *(Block *const *)field;
        attribute->block = block ? exporter->blocks[block->index] : NULL;
        break;
    }
    }
    return true;
}

static bool export_node(const Exporter *exporter, const Node *node, tc_operator *exported)
{
    const Attribute *which = OPERATORS[node->op].attributes;
    size_t count = 0;
    while (which[count])
        count++;
    tc_attribute **attributes = allocate_each(exporter, count, sizeof(tc_attribute));
    *exported = (tc_operator){
        .name = op_name(node->op),
        .input_count = node->inputs.count,
        .output_count = node->outputs.count,
        .attribute_count = count,
        .inputs = export_operands(exporter, &node->inputs),
        .outputs = export_operands(exporter, &node->outputs),
        .attributes = (const tc_attribute *const *)attributes,
    };
    bool ok = attributes && exported->inputs && exported->outputs;
    for (size_t i = 0; ok && i < count; i++)
        ok = export_attribute(exporter, &node->attributes, which[i], attributes[i]);
    return ok;
}

static bool export_values(Exporter *exporter, const ValueList *values)
{
    bool ok = (exporter->values = allocate_each(exporter, values->count, sizeof(tc_value)));
    for (size_t i = 0; ok && i < values->count; i++) {
        const Value *value = values->items[i];
        exporter->values[i]->index = i;
        ok = fence_operand(exporter->fences, "constant", value->name, &value->tensor,
                           &exporter->values[i]->tensor, exporter->error);
    }
    return ok;
}

static bool export_block(Exporter *exporter, const Block *block, tc_block *exported)
{
    if (!export_values(exporter, &block->values))
        return false;
    tc_operator **operators = allocate_each(exporter, block->nodes.count, sizeof(tc_operator));
    *exported = (tc_block){
        .name = block->name,
        .value_count = block->values.count,
        .input_count = block->inputs.count,
        .output_count = block->outputs.count,
        .operator_count = block->nodes.count,
        .values = (const tc_value *const *)exporter->values,
        .inputs = export_operands(exporter, &block->inputs),
        .outputs = export_operands(exporter, &block->outputs),
        .operators = (const tc_operator *const *)operators,
    };
    bool ok = operators && exported->inputs && exported->outputs;
    for (size_t i = 0; ok && i < block->nodes.count; i++)
        ok = export_node(exporter, block->nodes.items[i], operators[i]);
    return ok;
}

static bool serialize(const Exporter *exporter, const Graph *graph, const char *name,
                      tc_backend_graph *exported)
{
    MemoryFile file;
    if (!memory_file_open(&file, exporter->error))
        return false;
    Bytes content;
    void *copy = model_print(graph, name, file.stream, exporter->error) &&
                         memory_file_content(&file, &content, exporter->error)
                     ? allocate(exporter, content.size + 1, 1)
                     : NULL;
    if (copy) {
        exported->serialized = memcpy(copy, content.data, content.size);
        exported->serialized_size = content.size;
    }
    memory_file_close(&file);
    return copy;
}

bool graph_export(const Graph *graph, const char *file, Fences *fences, tc_backend_graph *exported,
                  Error *error)
{
    Exporter exporter = {.fences = fences, .error = error};
    bool ok = (exporter.blocks = allocate_each(&exporter, graph->blocks.count, sizeof(tc_block)));
    *exported = (tc_backend_graph){.block_count = graph->blocks.count,
                                   .blocks = (const tc_block *const *)exporter.blocks};
    for (size_t i = 0; ok && i < graph->blocks.count; i++)
        ok = export_block(&exporter, graph->blocks.items[i], exporter.blocks[i]);
    return ok && serialize(&exporter, graph, file, exported);
}

bool graph_can_be_exported(const Graph *graph, Error *error)
{
    bool hidden = false;
    for (size_t b = 0; b < graph->blocks.count; b++) {
        const Block *block = graph->blocks.items[b];
        hidden |= block->undeclared;
        for (size_t i = 0; block->is_used && i < block->values.count; i++)
            hidden |= block->values.items[i]->undeclared;
        for (size_t i = 0; block->is_used && i < block->nodes.count; i++)
            hidden |= block->nodes.items[i]->defect || block->nodes.items[i]->op == OP_UNKNOWN;
    }
    return !hidden ||
           FAIL(error, STATUS_UNSUPPORTED, "a plugin's structures cannot hold this fault");
}
