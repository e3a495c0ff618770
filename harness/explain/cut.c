#include "harness/explain/cut.h"

#include "harness/precision/step.h"
#include "ref/ref.h"
#include "tosa/builder.h"
#include "tosa/convert/convert.h"
#include "tosa/validate.h"

/* Recording */

typedef struct {
    Arena *arena;
    Recording *recording;
} Recorder;

static bool record_value(void *context, const Block *block, const Value *value,
                         const Tensor *tensor, Error *error)
{
    const Recorder *recorder = context;
    if (block->index != 0 || value->tensor.data)
        return true;
    Tensor *copy = &recorder->recording->values[value->index];
    *copy = *tensor;
    copy->data = arena_copy(recorder->arena, tensor->data, 1, tensor_bytes(tensor), error);
    return copy->data;
}

bool recording_make(Arena *arena, const Case *test, size_t invocation, Threads *threads,
                    Recording *recording, Error *error)
{
    const Block *block = graph_main(test->graph);
    *recording = (Recording){
        .test = test,
        .operators = arena_allocate(arena, block->nodes.count, sizeof(Node *), error),
        .values = arena_allocate(arena, block->values.count, sizeof(Tensor), error),
    };
    if (!recording->operators || !recording->values)
        return false;
    for (size_t i = 0; i < block->nodes.count; i++) {
        const Node *node = block->nodes.items[i];
        if (!op_is_constant(node->op) && node->op != OP_VARIABLE)
            recording->operators[recording->operator_count++] = node;
    }
    for (size_t i = 0; i < block->values.count; i++)
        recording->values[i] = block->values.items[i]->tensor;
    const Tensor *inputs = test->invocations.items[invocation].inputs;
    for (size_t i = 0; i < block->inputs.count; i++)
        recording->values[block->inputs.items[i]->index] = inputs[i];

    Recorder recorder = {arena, recording};
    const RefOptions options = {
        .threads = threads, .observer = record_value, .observer_context = &recorder};
    Buffers buffers;
    Reference *reference = ref_create(test->graph, &options, error);
    const bool ok = reference && buffers_create(arena, test, &buffers, error) &&
                    ref_run(reference, inputs, buffers.outputs[invocation], error);
    ref_destroy(reference);
    return ok;
}

size_t recording_place_of_replayed(const Recording *recording, const Finding *finding)
{
    for (size_t i = 0; i < recording->operator_count; i++) {
        const ValueList *results = &recording->operators[i]->outputs;
        if (results->count > 0 && results->items[0]->index + 1 == finding->replayed)
            return i;
    }
    return recording->operator_count;
}

/* Cutting */

bool graph_can_be_cut(const Graph *graph)
{
    for (size_t b = 0; b < graph->blocks.count; b++) {
        const Block *block = graph->blocks.items[b];
        for (size_t i = 0; i < block->nodes.count; i++) {
            const Op op = block->nodes.items[i]->op;
            if (op_uses_variable(op))
                return false;
        }
    }
    return true;
}

typedef struct {
    const Recording *recording;
    Builder builder;
    Value **twins; /* by the index of the original value, like the next */
    bool *is_used;
    Tensor *inputs;
} Cutter;

/* A graph whose main block is empty. For control flow it has copies of the other blocks. */
static Graph *empty_graph(const Recording *recording, const bool *kept, Error *error)
{
    const Graph *whole = recording->test->graph;
    bool needs_blocks = false;
    for (size_t i = 0; i < recording->operator_count; i++)
        needs_blocks |= kept[i] && op_is_control_flow(recording->operators[i]->op);
    Graph *graph = needs_blocks ? graph_convert(whole, STATUS_OK, whole->version, error)
                                : graph_create(whole->version, error);
    if (!graph)
        return NULL;
    *graph_main(graph) = (Block){.graph = graph, .name = graph_main(graph)->name};
    graph->reshape_infers = whole->reshape_infers;
    return graph;
}

static Value *operand_for(Cutter *cutter, const Value *value)
{
    Builder *builder = &cutter->builder;
    Value **twin = &cutter->twins[value->index];
    const Tensor *tensor = &cutter->recording->values[value->index];
    cutter->is_used[value->index] = true;
    if (*twin || builder->failed)
        return *twin;
    if (value->tensor.data || tensor->type == DTYPE_SHAPE) {
        *twin = build_borrowed_constant(builder, value->name, tensor);
        if (*twin)
            (*twin)->from_attribute = value->from_attribute;
    } else {
        cutter->inputs[builder->block->inputs.count] = *tensor;
        *twin = build_input(builder, value->name, tensor->type, &tensor->shape);
    }
    return *twin;
}

static bool add_operator(Cutter *cutter, const Node *node)
{
    Builder *builder = &cutter->builder;
    Graph *graph = builder->block->graph;
    const ValueList *in = &node->inputs, *out = &node->outputs;
    Value **values =
        arena_allocate(&graph->arena, in->count + out->count, sizeof(Value *), builder->error);
    if (!values)
        return false;
    for (size_t i = 0; i < in->count; i++)
        values[i] = operand_for(cutter, in->items[i]);
    for (size_t i = 0; i < out->count; i++) {
        const Value *value = out->items[i];
        values[in->count + i] = cutter->twins[value->index] =
            build_value(builder, value->name, value->tensor.type, &value->tensor.shape);
    }

    Attributes attributes = node->attributes;
    for (const Attribute *which = OPERATORS[node->op].attributes; *which; which++) {
        Block **block = attribute_field(&attributes, *which);
        if (ATTRIBUTES[*which].kind == KIND_BLOCK)
            *block = graph->blocks.items[(*block)->index];
    }
    Node *twin = build_node(builder, node->op, (Operands){values, in->count},
                            (Operands){values + in->count, out->count}, &attributes);
    if (twin) {
        twin->line = node->line;
        twin->origin = node->origin;
    }
    return twin;
}

static bool add_outputs(Cutter *cutter, const bool *kept, bool keeps_outputs, Tensor *goldens)
{
    const Recording *recording = cutter->recording;
    const ValueList *whole = &graph_main(recording->test->graph)->outputs;
    for (size_t i = 0; keeps_outputs && i < whole->count; i++)
        cutter->is_used[whole->items[i]->index] = false;
    for (size_t i = 0; i < recording->operator_count; i++) {
        const ValueList *results = &recording->operators[i]->outputs;
        for (size_t k = 0; kept[i] && k < results->count && !cutter->builder.failed; k++) {
            const size_t index = results->items[k]->index;
            if (cutter->is_used[index] || recording->values[index].type == DTYPE_SHAPE)
                continue;
            goldens[cutter->builder.block->outputs.count] = recording->values[index];
            build_output(&cutter->builder, cutter->twins[index]);
        }
    }
    return !cutter->builder.failed;
}

bool recording_cut(const Recording *recording, const bool *kept, bool keeps_outputs, Case *part,
                   Error *error)
{
    const size_t count = graph_main(recording->test->graph)->values.count;
    Arena *arena = &part->arena;
    Cutter cutter = {.recording = recording,
                     .twins = arena_allocate(arena, count, sizeof(Value *), error),
                     .is_used = arena_allocate(arena, count, sizeof(bool), error),
                     .inputs = arena_allocate(arena, count, sizeof(Tensor), error)};
    const Invocation invocation = {.inputs = cutter.inputs,
                                   .goldens = arena_allocate(arena, count, sizeof(Tensor), error)};
    part->graph = empty_graph(recording, kept, error);
    if (!cutter.twins || !cutter.is_used || !cutter.inputs || !invocation.goldens || !part->graph)
        return false;
    cutter.builder = (Builder){.block = graph_main(part->graph), .error = error};
    for (size_t i = 0; i < recording->operator_count; i++)
        if (kept[i] && !add_operator(&cutter, recording->operators[i]))
            return false;
    return add_outputs(&cutter, kept, keeps_outputs, invocation.goldens) &&
           graph_validate(part->graph, LEVEL_NONE, error) &&
           LIST_PUSH(arena, &part->invocations, invocation, error);
}
