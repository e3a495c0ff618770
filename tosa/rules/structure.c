/* A block must be a graph: each tensor has one source, and nothing depends on itself. */
#include "tosa/rules/check.h"

typedef enum { NO_SOURCE, WAITING, IN_PROGRESS, READY } Progress;

/* A node whose inputs are being followed. */
typedef struct {
    Node *node;
    size_t next_input;
} Visit;

typedef struct {
    Check *check;
    Progress *progress; /* by value */
    Visit *stack;       /* not recursion, since a chain may have any length */
    size_t *last_write; /* by value, for a read: where the file has the write before it */
    Node **order;
    size_t ordered;
    bool sound;
    bool reads_early; /* so the order is not stored, or the next validation would accept it */
} Sorter;

static void report(Sorter *sorter, const Node *node, const char *rule, const Value *value,
                   const char *fault)
{
    sorter->check->node = node;
    check_report(sorter->check, STATUS_ILLEGAL, rule, "'%s' %s", value->name, fault);
    sorter->check->node = NULL;
    sorter->sound = false;
}

static void add_sources(Sorter *sorter, const ValueList *values, Node *producer)
{
    for (size_t i = 0; i < values->count; i++) {
        Value *value = values->items[i];
        if (sorter->progress[value->index] != NO_SOURCE) {
            report(sorter, producer, "ERROR_IF(two sources)", value,
                   "is already an input of the block or the result of an operator");
            continue;
        }
        sorter->progress[value->index] = producer ? WAITING : READY;
        value->producer = producer;
    }
}

static void mark_outputs(Sorter *sorter, const Node *node, Progress progress)
{
    for (size_t i = 0; i < node->outputs.count; i++)
        sorter->progress[node->outputs.items[i]->index] = progress;
}

static void refuse_early_read(Sorter *sorter, const Node *read)
{
    sorter->check->node = read;
    check_report(sorter->check, STATUS_UNSUPPORTED, "accesses must keep the file's order",
                 "its result is needed before a write that the file lists first");
    sorter->reads_early = true;
    sorter->check->node = NULL;
}

/* Appends `root`, which the file has at `position`, after all that it depends on. */
static void order_node(Sorter *sorter, Node *root, size_t position)
{
    size_t depth = 0;
    sorter->stack[depth++] = (Visit){root, 0};
    mark_outputs(sorter, root, IN_PROGRESS);
    while (depth > 0) {
        Visit *top = &sorter->stack[depth - 1];
        if (top->next_input == top->node->inputs.count) {
            mark_outputs(sorter, top->node, READY);
            sorter->order[sorter->ordered++] = top->node;
            depth--;
            continue;
        }
        const Value *input = top->node->inputs.items[top->next_input++];
        const Progress progress = sorter->progress[input->index];
        if (progress == WAITING) {
            if (sorter->last_write[input->index] > position)
                refuse_early_read(sorter, input->producer);
            sorter->stack[depth++] = (Visit){input->producer, 0};
            mark_outputs(sorter, input->producer, IN_PROGRESS);
        } else if (progress == IN_PROGRESS) {
            report(sorter, top->node, "ERROR_IF(cycle)", input, "depends on itself");
        } else if (progress == NO_SOURCE && !input->undeclared) {
            report(sorter, top->node, "ERROR_IF(no source)", input,
                   "is neither an input of the block nor the result of an operator");
        }
    }
}

static bool is_in_order(Sorter *sorter, const Block *block)
{
    bool in_order = true;
    for (size_t i = 0; i < block->nodes.count; i++) {
        const Node *node = block->nodes.items[i];
        for (size_t j = 0; j < node->inputs.count; j++)
            in_order &= sorter->progress[node->inputs.items[j]->index] != WAITING;
        mark_outputs(sorter, node, READY);
    }
    for (size_t i = 0; i < block->nodes.count; i++)
        mark_outputs(sorter, block->nodes.items[i], WAITING);
    return in_order;
}

static bool may_touch_variables(const Node *node)
{
    return op_uses_variable(node->op) || op_is_control_flow(node->op);
}

/* A block that is in order stays as it is. In any other, the operators that may touch variables go
 * first, so that only one of them can draw a read ahead of a write that the file lists before it.
 */
static void order_nodes(Sorter *sorter, const Block *block)
{
    const bool in_order = is_in_order(sorter, block);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < block->nodes.count; i++) {
            Node *node = block->nodes.items[i];
            const bool goes_first = in_order || may_touch_variables(node);
            const bool is_waiting = node->outputs.count == 0 ||
                                    sorter->progress[node->outputs.items[0]->index] == WAITING;
            if (goes_first == (pass == 0) && is_waiting)
                order_node(sorter, node, i);
        }
    }
}

static bool find_last_writes(Sorter *sorter, Arena *arena, const Block *block, Error *error)
{
    NameTable writes = {0};
    for (size_t i = 0; i < block->nodes.count; i++) {
        Node **at = &block->nodes.items[i];
        const char *name = op_accesses_variable((*at)->op) ? (*at)->attributes.name : NULL;
        Node **write = name ? names_find(&writes, name) : NULL;
        if (write && (*at)->outputs.count > 0)
            sorter->last_write[(*at)->outputs.items[0]->index] =
                (size_t)(write - block->nodes.items);
        if (name && (*at)->op == OP_VARIABLE_WRITE && !names_put(&writes, arena, name, at, error))
            return false;
    }
    return true;
}

static void check_interface(Sorter *sorter, const ValueList *values)
{
    for (size_t i = 0; i < values->count; i++) {
        const Value *value = values->items[i];
        if (value->undeclared || value->tensor.type == DTYPE_UNKNOWN)
            report(sorter, NULL, "ERROR_IF(undeclared tensor)", value,
                   "is an input or output of a block that does not declare its type");
        else if (sorter->progress[value->index] == NO_SOURCE)
            report(sorter, NULL, "ERROR_IF(no source)", value,
                   "is an output of the block, but nothing produces it");
    }
}

static void sort(Sorter *sorter, Block *block)
{
    for (size_t i = 0; i < block->values.count; i++)
        block->values.items[i]->producer = NULL;
    add_sources(sorter, &block->inputs, NULL);
    for (size_t i = 0; i < block->nodes.count; i++)
        add_sources(sorter, &block->nodes.items[i]->outputs, block->nodes.items[i]);
    if (!sorter->sound)
        return;

    order_nodes(sorter, block);
    for (size_t i = 0; !sorter->reads_early && i < block->nodes.count; i++)
        block->nodes.items[i] = sorter->order[i];
}

void check_structure(Check *check, Block *block)
{
    Arena arena = {0};
    Error error;
    Sorter sorter = {.check = check, .sound = true};
    sorter.progress = arena_allocate(&arena, block->values.count, sizeof(Progress), &error);
    sorter.stack = arena_allocate(&arena, block->nodes.count, sizeof(Visit), &error);
    sorter.order = arena_allocate(&arena, block->nodes.count, sizeof(Node *), &error);
    sorter.last_write = arena_allocate(&arena, block->values.count, sizeof(size_t), &error);
    if (sorter.progress && sorter.stack && sorter.order && sorter.last_write &&
        find_last_writes(&sorter, &arena, block, &error)) {
        sort(&sorter, block);
        check_interface(&sorter, &block->inputs);
        check_interface(&sorter, &block->outputs);
    } else {
        check_abort(check, &error);
    }
    arena_release(&arena);
}
