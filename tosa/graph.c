#include "tosa/graph.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

Graph *graph_create(Version version, Error *error)
{
    Arena arena = {0};
    Graph *graph = arena_allocate(&arena, 1, sizeof *graph, error);
    if (!graph)
        return NULL;
    *graph = (Graph){.arena = arena, .version = version};
    if (graph_add_block(graph, "main", error))
        return graph;
    graph_destroy(graph);
    return NULL;
}

void graph_destroy(Graph *graph)
{
    if (graph)
        arena_release(&graph->arena);
}

static const char *copy_string(Arena *arena, const char *text, Error *error)
{
    return arena_copy(arena, text, strlen(text) + 1, 1, error);
}

Block *graph_add_block(Graph *graph, const char *name, Error *error)
{
    Block *block = arena_allocate(&graph->arena, 1, sizeof *block, error);
    if (!block)
        return NULL;
    block->graph = graph;
    block->name = copy_string(&graph->arena, name, error);
    block->index = graph->blocks.count;
    return block->name && LIST_PUSH(&graph->arena, &graph->blocks, block, error) ? block : NULL;
}

Value *block_add_value(Block *block, const char *name, DType type, const Shape *shape, Error *error)
{
    if (block_find_value(block, name)) {
        error_set(error, STATUS_BAD_INPUT, "block '%s' declares the tensor '%s' twice", block->name,
                  name);
        return NULL;
    }
    Arena *arena = &block->graph->arena;
    Value *value = arena_allocate(arena, 1, sizeof *value, error);
    if (!value)
        return NULL;
    value->name = copy_string(arena, name, error);
    value->tensor = (Tensor){.type = type, .shape = *shape};
    value->index = block->values.count;
    const bool ok = value->name && LIST_PUSH(arena, &block->values, value, error) &&
                    names_put(&block->value_names, arena, value->name, value, error);
    return ok ? value : NULL;
}

/* Replaces what one attribute points to with a copy in the arena. */
static bool own_attribute(Arena *arena, Attributes *attributes, Attribute which, Error *error)
{
    void *field = attribute_field(attributes, which);
    switch (ATTRIBUTES[which].kind) {
    case KIND_INT32_LIST: {
        Int32List *list = field;
        list->items = arena_copy(arena, list->items, list->count, sizeof *list->items, error);
        return list->items;
    }
    case KIND_STRING: {
        const char **text = field;
        *text = copy_string(arena, *text ? *text : "", error);
        return *text;
    }
    case KIND_BYTES: {
        Bytes *bytes = field;
        bytes->data = arena_copy(arena, bytes->data, bytes->size, 1, error);
        return bytes->data;
    }
    default: return true;
    }
}

Node *block_add_node(Block *block, Op op, const Attributes *attributes, Error *error)
{
    Arena *arena = &block->graph->arena;
    Node *node = arena_allocate(arena, 1, sizeof *node, error);
    if (!node)
        return NULL;
    node->op = op;
    if (attributes)
        node->attributes = *attributes;
    for (const Attribute *which = OPERATORS[op].attributes; *which; which++)
        if (!own_attribute(arena, &node->attributes, *which, error))
            return NULL;
    return LIST_PUSH(arena, &block->nodes, node, error) ? node : NULL;
}

Value *block_find_value(const Block *block, const char *name)
{
    return names_find(&block->value_names, name);
}

const char *block_unused_name(Block *block, const char *stem, Error *error)
{
    const char *name = stem;
    for (size_t number = block->values.count; name && block_find_value(block, name); number++)
        name = arena_printf(&block->graph->arena, error, "%s_%zu", stem, number);
    return name;
}

static void mark(bool *mentioned, const ValueList *values)
{
    for (size_t i = 0; i < values->count; i++)
        mentioned[values->items[i]->index] = true;
}

static void drop_unused_constants(Block *block, bool *mentioned)
{
    mark(mentioned, &block->inputs);
    mark(mentioned, &block->outputs);
    for (size_t i = 0; i < block->nodes.count; i++)
        mark(mentioned, &block->nodes.items[i]->inputs);
    size_t kept = 0;
    for (size_t i = 0; i < block->nodes.count; i++) {
        Node *node = block->nodes.items[i];
        if (op_is_constant(node->op) && node->outputs.count == 1 &&
            !mentioned[node->outputs.items[0]->index])
            continue;
        mark(mentioned, &node->outputs);
        block->nodes.items[kept++] = node;
    }
    block->nodes.count = kept;
}

bool block_prune(Block *block, Error *error)
{
    const size_t count = block->values.count;
    bool *mentioned = memory_zeroed(count, sizeof *mentioned, error);
    if (!mentioned)
        return false;
    drop_unused_constants(block, mentioned);
    block->values.count = 0;
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        Value *value = block->values.items[i];
        if (mentioned[i]) {
            value->index = block->values.count;
            block->values.items[block->values.count++] = value;
        } else {
            ok = ok &&
                 names_put(&block->value_names, &block->graph->arena, value->name, NULL, error);
        }
    }
    free(mentioned);
    return ok;
}

void node_locate(const Graph *graph, const Node *node, Error *error)
{
    const char *op = op_name(node->op);
    const char *name = node->outputs.count ? node->outputs.items[0]->name : node->attributes.name;
    if (node->origin)
        error_locate(error, "%s '%s' (from %s)", op, name ? name : "", node->origin);
    else if (name)
        error_locate(error, "%s '%s'", op, name);
    else
        error_locate(error, "%s", op);

    if (graph->source && node->line)
        error_locate(error, "%s:%" PRIu32, graph->source, node->line);
    else if (graph->source)
        error_locate(error, "%s", graph->source);
}
