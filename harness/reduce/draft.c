#include "harness/reduce/draft.h"

#include <string.h>

#include "tosa/convert/convert.h"
#include "tosa/validate.h"

static void count_tensor(CaseSize *size, const Value *value)
{
    const Dim count = tensor_count(&value->tensor);
    if (__builtin_add_overflow(size->elements, count > 0 ? count : 0, &size->elements))
        size->elements = INT64_MAX;
    size->largest = count > size->largest ? count : size->largest;
}

static bool is_table(const Block *block, const Value *value)
{
    for (size_t i = 0; value->tensor.shape.rank == 1 && i < block->nodes.count; i++) {
        const Node *node = block->nodes.items[i];
        if (node->op == OP_TABLE && node->inputs.count == 2 && node->inputs.items[1] == value)
            return true;
    }
    return false;
}

CaseSize case_size(const Case *test)
{
    CaseSize size = {0};
    for (size_t b = 0; b < test->graph->blocks.count; b++) {
        const Block *block = test->graph->blocks.items[b];
        if (b > 0 && !block->is_used)
            continue;
        for (size_t i = 0; i < block->nodes.count; i++)
            size.operators += !op_is_constant(block->nodes.items[i]->op);
        for (size_t i = 0; i < block->values.count; i++)
            if (!is_table(block, block->values.items[i]))
                count_tensor(&size, block->values.items[i]);
    }
    return size;
}

static bool gather_input(Draft *draft, size_t index)
{
    Tensor *tensor = &draft->builder.block->inputs.items[index]->tensor;
    const size_t size = tensor_bytes(tensor);
    uint8_t *data = tensor->data =
        arena_allocate(&draft->test.arena, draft->invocation_count, size, &draft->error);
    for (size_t i = 0; data && i < draft->invocation_count; i++)
        memcpy(data + i * size, draft->base->invocations.items[i].inputs[index].data, size);
    return data;
}

bool draft_open(Draft *draft, const Case *base)
{
    *draft = (Draft){.base = base, .invocation_count = base->invocations.count};
    Error *error = &draft->error;
    Graph *graph = draft->test.graph =
        graph_convert(base->graph, base->validity.status, base->graph->version, error);
    if (!graph)
        return false;
    Block *block = graph_main(graph);
    draft->builder = (Builder){.block = block, .error = error};
    bool ok = true;
    for (size_t i = 0; ok && i < block->nodes.count; i++)
        ok = op_is_constant(block->nodes.items[i]->op) ||
             LIST_PUSH(&draft->test.arena, &draft->operators, block->nodes.items[i], error);
    for (size_t i = 0; ok && draft->invocation_count > 0 && i < block->inputs.count; i++)
        ok = gather_input(draft, i);
    return ok;
}

static bool add_invocation(Draft *draft, size_t index)
{
    Case *test = &draft->test;
    const ValueList *values = &draft->builder.block->inputs;
    Tensor *inputs = arena_allocate(&test->arena, values->count, sizeof *inputs, &draft->error);
    for (size_t k = 0; inputs && k < values->count; k++) {
        inputs[k] = values->items[k]->tensor;
        inputs[k].data = (uint8_t *)inputs[k].data + index * tensor_bytes(&inputs[k]);
    }
    return inputs && LIST_PUSH(&test->arena, &test->invocations, (Invocation){.inputs = inputs},
                               &draft->error);
}

bool draft_close(Draft *draft)
{
    Block *block = draft->builder.block;
    size_t used = 0;
    for (size_t i = 0; i < block->inputs.count; i++)
        if (draft_uses(draft, block->inputs.items[i]) > 0)
            block->inputs.items[used++] = block->inputs.items[i];
    block->inputs.count = used;

    bool ok = !draft->builder.failed && block->outputs.count > 0;
    for (size_t i = 0; ok && i < draft->invocation_count; i++)
        ok = add_invocation(draft, i);
    for (size_t i = 0; i < block->inputs.count; i++)
        block->inputs.items[i]->tensor.data = NULL;
    if (!ok || !block_prune(block, &draft->error))
        return false;
    Error *validity = &draft->test.validity;
    if (graph_validate(block->graph, draft->base->graph->level, validity))
        *validity = (Error){0};
    return validity->status == draft->base->validity.status;
}

Tensor draft_elements(const Draft *draft, const Value *value)
{
    const Tensor *tensor = &value->tensor;
    const Dim count = draft_copies(draft, value) * tensor_count(tensor);
    return (Tensor){tensor->type, SHAPE(count), tensor->data};
}

static size_t count_in(const ValueList *list, const Value *value)
{
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += list->items[i] == value;
    return count;
}

size_t draft_uses(const Draft *draft, const Value *value)
{
    const Block *block = draft->builder.block;
    size_t count = count_in(&block->outputs, value);
    for (size_t i = 0; i < block->nodes.count; i++)
        count += count_in(&block->nodes.items[i]->inputs, value);
    return count;
}

bool draft_own_data(Draft *draft, Value *value)
{
    const Tensor all = draft_elements(draft, value);
    value->tensor.data =
        arena_copy(&draft->test.arena, all.data, 1, tensor_bytes(&all), &draft->error);
    return value->tensor.data;
}

bool draft_set_parameter(Draft *draft, Node *node, size_t operand, Dim offset, int64_t number)
{
    Value *value = node->inputs.items[operand];
    if (tensor_int(&value->tensor, offset) == number)
        return true;
    if (value->producer && draft_uses(draft, value) > 1) {
        Value *own = build_borrowed_constant(&draft->builder, value->name, &value->tensor);
        if (!own)
            return false;
        const Block *block = draft->builder.block;
        own->producer = block->nodes.items[block->nodes.count - 1];
        own->from_attribute = value->from_attribute;
        value = node->inputs.items[operand] = own;
    }
    if (!draft_own_data(draft, value))
        return false;
    tensor_set_int(&value->tensor, offset, number);
    return true;
}

bool draft_crop(Draft *draft, Value *value, int axis, Dim start, Dim length)
{
    Tensor *tensor = &value->tensor;
    size_t rows = (size_t)draft_copies(draft, value), unit = dtype_size(tensor->type);
    for (int i = 0; i < tensor->shape.rank; i++)
        if (i != axis)
            *(i < axis ? &rows : &unit) *= (size_t)tensor->shape.dims[i];
    const size_t whole = (size_t)tensor->shape.dims[axis] * unit, kept = (size_t)length * unit;
    uint8_t *data = arena_allocate(&draft->test.arena, rows, kept, &draft->error);
    if (!data)
        return false;
    const uint8_t *source = (const uint8_t *)tensor->data + (size_t)start * unit;
    for (size_t row = 0; row < rows; row++)
        memcpy(data + row * kept, source + row * whole, kept);
    tensor->data = data;
    tensor->shape.dims[axis] = length;
    return true;
}
