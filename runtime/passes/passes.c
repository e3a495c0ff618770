#include "runtime/passes/passes.h"

#include <string.h>

#include "runtime/ops/ops.h"

static const struct {
    const char *name;
    Rewrite *rewrites[2];
} PASSES[PASS_COUNT] = {
    [PASS_TRANSPOSES] = {"transposes", {cancel_transposes}},
    [PASS_DEAD_CODE] = {"dead-code", {remove_dead_code}},
    [PASS_CONSTANTS] = {"constants", {fold_constants, make_tables}},
    [PASS_VIEWS] = {"views", {make_views}},
    [PASS_FUSION] = {"fusion", {fuse_widening, fuse_chains}},
    [PASS_REUSE] = {"reuse", {NULL}}, /* works on buffers, after lowering */
};

const char *pass_name(Pass pass)
{
    return PASSES[pass].name;
}

static bool spells(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncmp(text, word, length) == 0;
}

bool passes_named(const char *list, Passes *passes, Error *error)
{
    *passes = 0;
    for (list += strspn(list, ", "); *list; list += strspn(list, ", ")) {
        const size_t length = strcspn(list, ", ");
        Passes named = spells(list, length, "all") ? ALL_PASSES : 0;
        for (Pass pass = 0; pass < PASS_COUNT; pass++)
            named |= (Passes)spells(list, length, pass_name(pass)) << pass;
        if (!named)
            return FAIL(error, STATUS_BAD_INPUT,
                        "'%.*s' is not a pass ('tosacheck inspect --backend' lists them)",
                        (int)length, list);
        *passes |= named;
        list += length;
    }
    return true;
}

bool is_pure(const Node *node)
{
    return node->op != OP_CUSTOM && !op_is_control_flow(node->op) &&
           !op_accesses_variable(node->op);
}

static void add_uses(size_t *uses, const ValueList *values)
{
    for (size_t i = 0; i < values->count; i++)
        uses[values->items[i]->index]++;
}

size_t *count_uses(const Draft *draft)
{
    size_t *uses = arena_allocate(draft->arena, draft->value_count, sizeof *uses, draft->error);
    if (!uses)
        return NULL;
    add_uses(uses, &draft->outputs);
    for (size_t i = 0; i < draft->nodes.count; i++)
        add_uses(uses, &draft->nodes.items[i]->inputs);
    return uses;
}

/* Makes `list` its own, with each value's copy in its place. */
static bool redirect(Draft *draft, Value *copies, ValueList *list)
{
    Value **items = arena_allocate(draft->arena, list->count, sizeof(Value *), draft->error);
    for (size_t i = 0; items && i < list->count; i++)
        items[i] = &copies[list->items[i]->index];
    *list = (ValueList){items, list->count, list->count};
    return items != NULL;
}

static bool copy_node(Draft *draft, Value *copies, const Node *original)
{
    Node *node = arena_copy(draft->arena, original, 1, sizeof *node, draft->error);
    if (!node || !redirect(draft, copies, &node->inputs) ||
        !redirect(draft, copies, &node->outputs))
        return false;
    for (size_t i = 0; i < node->outputs.count; i++)
        node->outputs.items[i]->producer = node;
    return LIST_PUSH(draft->arena, &draft->nodes, node, draft->error);
}

static bool copy_block(Draft *draft, const Block *block)
{
    draft->value_count = block->values.count;
    Value *copies = arena_allocate(draft->arena, draft->value_count, sizeof *copies, draft->error);
    if (!copies)
        return false;
    for (size_t i = 0; i < draft->value_count; i++) {
        copies[i] = *block->values.items[i];
        copies[i].producer = NULL;
    }
    for (size_t i = 0; i < block->nodes.count; i++) {
        const Node *node = block->nodes.items[i];
        if (lowerer_of(node) && !copy_node(draft, copies, node))
            return false;
    }
    draft->inputs = block->inputs;
    draft->outputs = block->outputs;
    return redirect(draft, copies, &draft->inputs) && redirect(draft, copies, &draft->outputs);
}

static void close_up(Draft *draft)
{
    size_t kept = 0;
    for (size_t i = 0; i < draft->nodes.count; i++)
        if (draft->nodes.items[i])
            draft->nodes.items[kept++] = draft->nodes.items[i];
    draft->nodes.count = kept;
}

bool draft_prepare(Draft *draft, const Block *block)
{
    if (!copy_block(draft, block))
        return false;
    for (Pass pass = 0; pass < PASS_COUNT; pass++) {
        if (!pass_is_on(draft->program, pass))
            continue;
        for (size_t i = 0; i < COUNT_OF(PASSES[pass].rewrites) && PASSES[pass].rewrites[i]; i++) {
            if (!PASSES[pass].rewrites[i](draft, &draft->program->summary.fired[pass]))
                return false;
            close_up(draft);
        }
    }
    return true;
}
