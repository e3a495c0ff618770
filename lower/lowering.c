/* A lowering's life: its failures, its inputs and outputs, and the graph that is left. */
#include "lower/lowering.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lower/internal.h"

static Arena *graph_arena(const Lowering *lowering)
{
    return &lowering->lowered->graph->arena;
}

bool lowering_begin(Lowering *lowering, const char *source, Lowered *lowered, Error *error)
{
    *lowering = (Lowering){.builder = {.error = error, .failed = true},
                           .lowered = lowered,
                           .placeholder = {.name = "", .tensor.type = DTYPE_FP32}};
    Graph *graph = graph_create(TOSA_1_0, error);
    if (graph && !(graph->source = arena_printf(&graph->arena, error, "%s", source))) {
        graph_destroy(graph);
        graph = NULL;
    }
    lowered->graph = graph;
    if (!graph) {
        lowering->failure = *error;
        return false;
    }
    lowering->builder = (Builder){.block = graph_main(graph), .error = error};
    return true;
}

/* Failures */

Value *lowering_adopt_error(Lowering *lowering)
{
    Error *error = lowering->builder.error;
    if (lowering->failure.status == STATUS_OK) {
        if (error->status == STATUS_ILLEGAL || error->status == STATUS_UNPREDICTABLE)
            error->status = STATUS_BAD_INPUT;
        if (lowering->origin)
            error_locate(error, "%s", lowering->origin);
        const char *source = lowering->lowered->graph->source;
        if (lowering->line)
            error_locate(error, "%s:%" PRIu32, source, lowering->line);
        else
            error_locate(error, "%s", source);
        lowering->failure = *error;
    }
    *error = lowering->failure;
    lowering->builder.failed = true;
    return &lowering->placeholder;
}

void lowering_adopt_located_error(Lowering *lowering)
{
    if (lowering->failure.status == STATUS_OK)
        lowering->failure = *lowering->builder.error;
    lowering_adopt_error(lowering);
}

Value *lowering_fail(Lowering *lowering, Status status, const char *format, ...)
{
    if (lowering_failed(lowering))
        return &lowering->placeholder;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(lowering->builder.error, status, format, arguments);
    va_end(arguments);
    return lowering_adopt_error(lowering);
}

void lowering_note(Lowering *lowering, const char *format, ...)
{
    if (lowering_failed(lowering))
        return;
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    Error *error = lowering->builder.error;
    char *note = arena_allocate(graph_arena(lowering), size, 1, error);
    if (!note || !LIST_PUSH(graph_arena(lowering), &lowering->lowered->notes, note, error)) {
        lowering_adopt_error(lowering);
        return;
    }
    va_start(arguments, format);
    vsnprintf(note, size, format, arguments);
    va_end(arguments);
}

void *lowering_allocate(Lowering *lowering, size_t count, size_t size)
{
    if (lowering_failed(lowering))
        return NULL;
    void *memory = arena_allocate(&lowering->scratch, count, size, lowering->builder.error);
    if (!memory)
        lowering_adopt_error(lowering);
    return memory;
}

void lowering_store(Lowering *lowering, NameTable *table, const char *name, const void *item,
                    size_t size)
{
    void *copy = lowering_allocate(lowering, 1, size);
    if (!copy)
        return;
    memcpy(copy, item, size);
    if (!names_put(table, &lowering->scratch, name, copy, lowering->builder.error))
        lowering_adopt_error(lowering);
}

/* Inputs and outputs */

static bool set_name(Block *block, Value *value, const char *name, Error *error)
{
    Arena *arena = &block->graph->arena;
    name = name ? arena_printf(arena, error, "%s", name) : NULL;
    if (!name || !names_put(&block->value_names, arena, value->name, NULL, error))
        return false;
    value->name = name;
    return names_put(&block->value_names, arena, name, value, error);
}

/* No other input or output has `name`. An inner value that has it gets another. */
static Value *join_interface(Lowering *lowering, ValueList *side, Value *value, const char *name)
{
    if (lowering_failed(lowering))
        return lowering_adopt_error(lowering);
    Block *block = lowering->builder.block;
    Error *error = lowering->builder.error;
    Value *holder = block_find_value(block, name);
    const bool ok =
        (!holder || set_name(block, holder, block_unused_name(block, name, error), error)) &&
        set_name(block, value, name, error) &&
        names_put(&lowering->interface, &lowering->scratch, value->name, value, error) &&
        LIST_PUSH(graph_arena(lowering), side, value, error);
    return ok ? value : lowering_adopt_error(lowering);
}

Value *emit_input(Lowering *lowering, const char *name, DType type, const Shape *shape)
{
    if (names_find(&lowering->interface, name))
        lowering_fail(lowering, STATUS_BAD_INPUT, "the input '%s' is declared twice", name);
    if (!lowering_admits(lowering, name, type, shape))
        return &lowering->placeholder;
    Value *input = build_value(&lowering->builder, name, type, shape);
    return join_interface(lowering, &lowering->builder.block->inputs, input, name);
}

const Value *emit_output(Lowering *lowering, const char *name, Value *value)
{
    if (lowering_failed(lowering))
        return &lowering->placeholder;
    const Value *holder = names_find(&lowering->interface, name);
    if (holder && !holder->producer) {
        name = arena_printf(&lowering->scratch, lowering->builder.error, "%s" OUTPUT_SUFFIX, name);
        if (!name)
            return lowering_adopt_error(lowering);
        holder = names_find(&lowering->interface, name);
    }
    if (holder)
        return lowering_fail(lowering, STATUS_BAD_INPUT, "the output name '%s' is used twice",
                             name);
    if (!value->producer || is_constant(value) || names_find(&lowering->interface, value->name))
        value = lowering_add_node(lowering, OP_IDENTITY, OPERANDS(value), &value->tensor, NULL);
    return join_interface(lowering, &lowering->builder.block->outputs, value, name);
}

void emit_unsigned_output(Lowering *lowering, const char *name, Value *value, DType type)
{
    const UnsignedOutput output = {emit_output(lowering, name, value), type};
    if (!lowering_failed(lowering) &&
        !LIST_PUSH(graph_arena(lowering), &lowering->lowered->unsigned_outputs, output,
                   lowering->builder.error))
        lowering_adopt_error(lowering);
}

Value *lowered_find_output(const Graph *graph, const char *name)
{
    const Block *block = graph_main(graph);
    const Value *holder = block_find_value(block, name);
    const char *suffix = holder && !holder->producer ? OUTPUT_SUFFIX : "";
    const size_t length = strlen(name);
    for (size_t i = 0; i < block->outputs.count; i++) {
        Value *output = block->outputs.items[i];
        if (strncmp(output->name, name, length) == 0 && strcmp(output->name + length, suffix) == 0)
            return output;
    }
    return NULL;
}

/* Finishing */

static void mark_live(bool *live, const ValueList *values)
{
    for (size_t i = 0; i < values->count; i++)
        live[values->items[i]->index] = true;
}

static bool is_needed(const Node *node, const bool *live)
{
    for (size_t i = 0; i < node->outputs.count; i++)
        if (live[node->outputs.items[i]->index])
            return true;
    return node->outputs.count == 0;
}

static void drop_dead_nodes(Lowering *lowering)
{
    Block *block = lowering->builder.block;
    bool *live = lowering_allocate(lowering, block->values.count, sizeof *live);
    if (!live)
        return;
    mark_live(live, &block->outputs);
    for (size_t i = block->nodes.count; i-- > 0;)
        if (is_needed(block->nodes.items[i], live))
            mark_live(live, &block->nodes.items[i]->inputs);
    size_t kept = 0;
    for (size_t i = 0; i < block->nodes.count; i++)
        if (is_needed(block->nodes.items[i], live))
            block->nodes.items[kept++] = block->nodes.items[i];
    block->nodes.count = kept;
    free_dead_constants(lowering, live);
    if (!block_prune(block, lowering->builder.error))
        lowering_adopt_error(lowering);
}

bool lowering_finish(Lowering *lowering)
{
    if (!lowering_failed(lowering)) {
        turn_idle_transposes_into_reshapes(lowering);
        drop_dead_nodes(lowering);
    }
    if (lowering_failed(lowering)) {
        lowering_adopt_error(lowering);
        graph_destroy(lowering->lowered->graph);
        *lowering->lowered = (Lowered){0};
    }
    arena_release(&lowering->scratch);
    return !lowering_failed(lowering);
}
