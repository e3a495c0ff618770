/* Constants: who owns their data, which are shared, and those that operators on others give. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "lower/internal.h"
#include "ref/ops/ops.h"

enum {
    MAX_SHARED_COUNT = 12,    /* the padding of rank 6 */
    SMALL_FOLD_COUNT = 65536, /* a result this small is always folded */
    MAX_FOLD_GROWTH = 4,
};

/* Data that the graph owns, and that can be freed before the graph is. */
typedef struct Buffer {
    void *data;
    bool is_kept; /* at least until lowering finishes */
    bool is_live; /* and after that */
} Buffer;

static void release_buffer(void *resource)
{
    Buffer *buffer = resource;
    free(buffer->data);
    buffer->data = NULL;
}

static Buffer *buffer_of(const Lowering *lowering, const Value *value)
{
    return value->index < lowering->buffer_of.count ? lowering->buffer_of.items[value->index]
                                                    : NULL;
}

static Value *add_constant(Lowering *lowering, const char *name, const Tensor *tensor,
                           Buffer *buffer)
{
    Value *constant =
        lowering_claim(lowering, build_borrowed_constant(&lowering->builder, name, tensor));
    if (lowering_failed(lowering))
        return constant;
    while (lowering->buffer_of.count <= constant->index)
        if (!LIST_PUSH(&lowering->scratch, &lowering->buffer_of, NULL, lowering->builder.error))
            return lowering_adopt_error(lowering);
    lowering->buffer_of.items[constant->index] = buffer;
    return constant;
}

Value *emit_borrowed_constant(Lowering *lowering, const char *name, const Tensor *tensor)
{
    if (!lowering_admits(lowering, name, tensor->type, &tensor->shape))
        return &lowering->placeholder;
    return add_constant(lowering, name, tensor, NULL);
}

Value *emit_constant(Lowering *lowering, DType type, const Shape *shape)
{
    const ResultName name = lowering_result_name(lowering, constant_op(type, TOSA_1_0));
    if (!lowering_admits(lowering, name.text, type, shape))
        return &lowering->placeholder;
    Arena *arena = &lowering->lowered->graph->arena;
    Error *error = lowering->builder.error;
    Buffer *buffer = arena_allocate(arena, 1, sizeof *buffer, error);
    if (!buffer || !arena_defer(arena, release_buffer, buffer, error))
        return lowering_adopt_error(lowering);
    buffer->data = memory_zeroed((size_t)shape_size(shape), dtype_size(type), error);
    if (!buffer->data)
        return lowering_adopt_error(lowering);
    return add_constant(lowering, name.text, &(Tensor){type, *shape, buffer->data}, buffer);
}

static void keep(Lowering *lowering, Operands values)
{
    for (size_t i = 0; i < values.count; i++) {
        Buffer *buffer = is_constant(values.items[i]) ? buffer_of(lowering, values.items[i]) : NULL;
        if (buffer)
            buffer->is_kept = true;
    }
}

void lowering_free_spent_constants(Lowering *lowering, Operands kept)
{
    if (lowering_failed(lowering))
        return;
    Node *const *nodes = lowering->builder.block->nodes.items;
    const size_t count = lowering->builder.block->nodes.count;
    keep(lowering, kept);
    for (size_t i = lowering->swept_nodes; i < count; i++)
        keep(lowering, (Operands){nodes[i]->inputs.items, nodes[i]->inputs.count});
    for (size_t i = lowering->swept_nodes; i < count; i++) {
        Value *constant = op_is_constant(nodes[i]->op) ? nodes[i]->outputs.items[0] : NULL;
        Buffer *buffer = constant ? buffer_of(lowering, constant) : NULL;
        if (buffer && !buffer->is_kept) {
            release_buffer(buffer);
            constant->tensor.data = NULL;
        }
    }
    lowering->swept_nodes = count;
}

void free_dead_constants(Lowering *lowering, const bool *live)
{
    Buffer **buffers = lowering->buffer_of.items;
    for (size_t i = 0; i < lowering->buffer_of.count; i++)
        if (buffers[i] && live[i])
            buffers[i]->is_live = true;
    for (size_t i = 0; i < lowering->buffer_of.count; i++)
        if (buffers[i] && !buffers[i]->is_live)
            release_buffer(buffers[i]);
}

/* Sharing */

/* The constant with the contents of the vector `tensor`, which need not last. */
static Value *shared_constant(Lowering *lowering, const Tensor *tensor)
{
    char key[(MAX_SHARED_COUNT + 1) * sizeof " ffffffffffffffff"];
    size_t length = (size_t)snprintf(key, sizeof key, "%d", (int)tensor->type);
    for (Dim i = 0; i < tensor_count(tensor); i++)
        length += (size_t)snprintf(key + length, sizeof key - length, " %" PRIx64,
                                   tensor_bits(tensor, i));
    Value *constant = names_find(&lowering->shared_constants, key);
    if (constant)
        return constant;

    constant = emit_constant(lowering, tensor->type, &tensor->shape);
    if (lowering_failed(lowering))
        return constant;
    memcpy(constant->tensor.data, tensor->data, tensor_bytes(tensor));
    keep(lowering, OPERANDS(constant));
    return lowering_remember(lowering, &lowering->shared_constants, key, constant);
}

static bool check_holds(Lowering *lowering, DType type, double value)
{
    if (!dtype_is_float(type) && !dtype_holds(type, value))
        lowering_fail(lowering, STATUS_BAD_INPUT, "%.17g is not a value of %s", value,
                      dtype_name(type));
    return !lowering_failed(lowering);
}

Value *emit_scalar(Lowering *lowering, DType type, double value)
{
    Tensor tensor = {type, SHAPE(1), lowering_allocate(lowering, 1, dtype_size(type))};
    if (!check_holds(lowering, type, value))
        return &lowering->placeholder;
    tensor_set_real(&tensor, 0, value);
    return shared_constant(lowering, &tensor);
}

Value *emit_vector(Lowering *lowering, DType type, const int64_t *values, size_t count)
{
    const bool is_shared = count <= MAX_SHARED_COUNT;
    Tensor tensor = {.type = type, .shape = SHAPE((Dim)count)};
    Value *own = is_shared ? NULL : emit_constant(lowering, type, &tensor.shape);
    tensor.data =
        is_shared ? lowering_allocate(lowering, count, dtype_size(type)) : own->tensor.data;
    for (size_t i = 0; i < count && !lowering_failed(lowering); i++) {
        if (dtype_is_float(type))
            tensor_set_real(&tensor, (Dim)i, (double)values[i]);
        else if (type == DTYPE_SHAPE || check_holds(lowering, type, (double)values[i]))
            tensor_set_int(&tensor, (Dim)i, values[i]);
    }
    if (lowering_failed(lowering))
        return &lowering->placeholder;
    return is_shared ? shared_constant(lowering, &tensor) : own;
}

/* Folding */

bool is_worth_folding(const Lowering *lowering, const Node *node)
{
    Dim operand_count = 0;
    for (size_t i = 0; i < node->inputs.count; i++) {
        if (!is_constant(node->inputs.items[i]))
            return false;
        operand_count += tensor_count(&node->inputs.items[i]->tensor);
    }
    const Dim count = tensor_count(&node->outputs.items[0]->tensor);
    return node->op != OP_CUSTOM && (lowering->folds_everything || count <= SMALL_FOLD_COUNT ||
                                     count / MAX_FOLD_GROWTH <= operand_count);
}

/* Each fold may grow only a little, but a chain of them grows without bound. */
static void count_growth(Lowering *lowering, const Node *node, const Tensor *const *inputs)
{
    size_t largest = 0;
    for (size_t i = 0; i < node->inputs.count; i++)
        largest = tensor_bytes(inputs[i]) > largest ? tensor_bytes(inputs[i]) : largest;
    const size_t bytes = tensor_bytes(&node->outputs.items[0]->tensor);
    lowering->folded_growth += bytes > largest ? bytes - largest : 0;
    if (!limit_admits(LIMIT_CONSTANT_BYTES, lowering->folded_growth))
        lowering_fail(lowering, STATUS_LIMIT, "folding adds %" PRIu64 " bytes of constants, %s",
                      lowering->folded_growth, past_limit(LIMIT_CONSTANT_BYTES).text);
}

Value *fold_node(Lowering *lowering, const Node *node, const Tensor *const *inputs)
{
    const Value *inferred = node->outputs.items[0];
    if (node->op == OP_IDENTITY || node_keeps_order(node))
        return add_constant(lowering, lowering_result_name(lowering, OP_CONST).text,
                            &(Tensor){type_of(inferred), *shape_of(inferred), inputs[0]->data},
                            buffer_of(lowering, node->inputs.items[0]));

    count_growth(lowering, node, inputs);
    Value *result = emit_constant(lowering, type_of(inferred), shape_of(inferred));
    if (lowering_failed(lowering))
        return result;
    Arena scratch = {0};
    const Operation operation = {
        .options = &(RefOptions){0},
        .node = node,
        .attributes = &node->attributes,
        .version = TOSA_1_0,
        .acc_t = node->signature->acc,
        .in = inputs,
        .out = (Tensor *[]){&result->tensor},
        .scratch = &scratch,
        .error = lowering->builder.error,
    };
    const bool ok = BODIES[node->op](&operation);
    arena_release(&scratch);
    if (ok)
        return result;
    error_locate(operation.error, "%s of constants", op_name(node->op));
    return lowering_adopt_error(lowering);
}
