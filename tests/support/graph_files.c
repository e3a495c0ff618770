#include "tests/support/graph_files.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "formats/model.h"

Graph *read_main_block(const char *version, Error *error, const char *format, ...)
{
    char block[4000], text[4200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(block, sizeof block, format, arguments);
    va_end(arguments);
    snprintf(text, sizeof text,
             "{version: {%s}, regions: [{name: 'main', blocks: [{name: 'main', %s}]}]}", version,
             block);
    return model_read_memory((Bytes){(const uint8_t *)text, strlen(text)}, "g", error);
}

static bool same_bytes(const void *a, size_t a_size, const void *b, size_t b_size)
{
    return a_size == b_size && (a_size == 0 || memcmp(a, b, a_size) == 0);
}

static bool same_tensor(const Tensor *a, const Tensor *b)
{
    return a->type == b->type && shape_equal(&a->shape, &b->shape) && !a->data == !b->data &&
           (!a->data || same_bytes(a->data, tensor_bytes(a), b->data, tensor_bytes(b)));
}

static bool same_values(const ValueList *a, const ValueList *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++) {
        const Value *x = a->items[i], *y = b->items[i];
        if (strcmp(x->name, y->name) != 0 || x->undeclared != y->undeclared ||
            !same_tensor(&x->tensor, &y->tensor))
            return false;
    }
    return a->count == b->count;
}

static bool same_attribute(AttributeKind kind, const void *a, const void *b)
{
    const Int32List *a_list = a, *b_list = b;
    const Bytes *a_bytes = a, *b_bytes = b;
    switch (kind) {
    case KIND_INT32_LIST:
        return same_bytes(a_list->items, 4 * a_list->count, b_list->items, 4 * b_list->count);
    case KIND_BYTES: return same_bytes(a_bytes->data, a_bytes->size, b_bytes->data, b_bytes->size);
    case KIND_STRING: return strcmp(*(char *const *)a, *(char *const *)b) == 0;
    case KIND_BLOCK: return (*(Block *const *)a)->index == (*(Block *const *)b)->index;
    case KIND_TENSOR: return same_tensor(*(Tensor *const *)a, *(Tensor *const *)b);
    case KIND_BOOL: return memcmp(a, b, sizeof(bool)) == 0;
    case KIND_ELEMENT: return memcmp(a, b, sizeof(double)) == 0;
    default: return memcmp(a, b, sizeof(int32_t)) == 0;
    }
}

static const char *node_difference(const Node *a, const Node *b)
{
    if (a->op != b->op || !a->defect != !b->defect)
        return "an operator";
    if (!same_values(&a->inputs, &b->inputs) || !same_values(&a->outputs, &b->outputs))
        return "an operand";
    for (const Attribute *which = OPERATORS[a->op].attributes; *which && !a->defect; which++)
        if (!same_attribute(ATTRIBUTES[*which].kind, attribute_field(&a->attributes, *which),
                            attribute_field(&b->attributes, *which)))
            return ATTRIBUTES[*which].name;
    return NULL;
}

static const char *block_difference(const Block *a, const Block *b)
{
    if (a->undeclared != b->undeclared || a->nodes.count != b->nodes.count ||
        a->values.count != b->values.count)
        return "the size of a block";
    if (!same_values(&a->inputs, &b->inputs) || !same_values(&a->outputs, &b->outputs))
        return "an input or output";
    const char *difference = NULL;
    for (size_t i = 0; !difference && i < a->nodes.count; i++)
        difference = node_difference(a->nodes.items[i], b->nodes.items[i]);
    return difference;
}

const char *graph_difference(const Graph *a, const Graph *b)
{
    if (a->version != b->version || a->blocks.count != b->blocks.count)
        return "the version or the number of blocks";
    const char *difference = NULL;
    for (size_t i = 0; !difference && i < a->blocks.count; i++)
        difference = block_difference(a->blocks.items[i], b->blocks.items[i]);
    return difference;
}
