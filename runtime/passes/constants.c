/* Runs the operators whose inputs are all constant, once, on the runtime's own kernels. */
#include "base/limits.h"
#include "runtime/passes/passes.h"

/* A result may be this much larger than its inputs. Beyond that, it is cheaper to compute. */
enum { GROWTH = 4, SMALL_BYTES = 1 << 16 };

static size_t total_bytes(const ValueList *values)
{
    size_t bytes = 0;
    for (size_t i = 0; i < values->count; i++)
        bytes += tensor_bytes(&values->items[i]->tensor);
    return bytes;
}

static bool is_worth_folding(const Program *program, const Node *node)
{
    for (size_t i = 0; i < node->inputs.count; i++)
        if (!is_constant(node->inputs.items[i]))
            return false;
    const size_t limit = GROWTH * total_bytes(&node->inputs) + SMALL_BYTES;
    const size_t bytes = total_bytes(&node->outputs);
    return is_pure(node) && tensor_bytes(&node->outputs.items[0]->tensor) <= limit &&
           limit_admits(LIMIT_CONSTANT_BYTES, program->folded_bytes + bytes);
}

/* Replaces `list` with copies of its values, which become the next values of `draft`. */
static bool adopt(Draft *draft, ValueList *list)
{
    ValueList copies = {0};
    for (size_t i = 0; i < list->count; i++) {
        Value *copy = arena_copy(draft->arena, list->items[i], 1, sizeof *copy, draft->error);
        if (!copy || !LIST_PUSH(draft->arena, &copies, copy, draft->error))
            return false;
        copy->index = draft->value_count++;
    }
    *list = copies;
    return true;
}

static void free_tensor(void *tensor)
{
    tensor_free(tensor);
}

bool compute_constants(Draft *draft, const Draft *alone, const ValueList *outputs)
{
    const Routine *routine = routine_compile(alone);
    Buffer **results = routine ? buffers_empty(alone->arena, outputs->count, alone->error) : NULL;
    if (!results)
        return false;
    for (size_t i = 0; i < outputs->count; i++) {
        Tensor *tensor = &outputs->items[i]->tensor;
        if (!tensor_allocate(tensor, alone->error) ||
            !arena_defer(draft->arena, free_tensor, tensor, alone->error))
            return false;
        results[i]->data = tensor->data;
    }
    return routine_run(draft->program, routine, NULL, results, alone->error);
}

/* Runs the node as a block of its own, whose memory ends with `scratch`. */
static bool evaluate(Draft *draft, const Node *node, Arena *scratch, Error *error)
{
    Node copy = *node;
    Draft alone = {draft->program, scratch, error, .nodes = {&(Node *){&copy}, 1, 1}};
    if (!adopt(&alone, &copy.inputs) || !adopt(&alone, &copy.outputs))
        return false;
    alone.outputs = copy.outputs;
    return compute_constants(draft, &alone, &node->outputs);
}

/* Frees the results of earlier folding that only this node used. */
static void release_inputs(const Node *node, size_t *uses)
{
    for (size_t i = 0; i < node->inputs.count; i++) {
        Value *input = node->inputs.items[i];
        if (--uses[input->index] == 0 && input->producer)
            tensor_free(&input->tensor);
    }
}

bool fold_constants(Draft *draft, size_t *fired)
{
    size_t *uses = count_uses(draft);
    if (!uses)
        return false;
    for (size_t i = 0; i < draft->nodes.count; i++) {
        const Node *node = draft->nodes.items[i];
        if (!is_worth_folding(draft->program, node))
            continue;
        Arena scratch = {0};
        Error error;
        const bool folded = evaluate(draft, node, &scratch, &error);
        arena_release(&scratch);
        if (folded) {
            draft->program->folded_bytes += total_bytes(&node->outputs);
            release_inputs(node, uses);
            draft->nodes.items[i] = NULL;
            ++*fired;
        } else if (error.status == STATUS_LIMIT) {
            *draft->error = error;
            return false;
        } else { /* bad parameters, which only a run that comes here may report */
            for (size_t k = 0; k < node->outputs.count; k++)
                tensor_free(&node->outputs.items[k]->tensor);
        }
    }
    return true;
}
