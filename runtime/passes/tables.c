/* Costly elementwise operators that depend on one 8- or 16-bit tensor alone are run once on each
 * value of its type. They become a GATHER from the results, whose indices are that tensor's bits.
 */
#include "runtime/ops/ops.h"
#include "runtime/passes/passes.h"

enum {
    MIN_READS = 8,    /* of each entry, on average */
    LOOKUP_COST = 16, /* in simple operators */
    MAX_OPERATORS = 64,
};

/* How a value follows from a short one. An operator counts once for each path through it. */
typedef struct {
    Value *root; /* NULL if it does not */
    int operators, cost;
    bool is_needed; /* by something that is not part of a table with this root */
} Formula;

static int cost_of(Op op)
{
    const bool is_elementary = op == OP_EXP || op == OP_LOG || op == OP_SIN || op == OP_COS ||
                               op == OP_TANH || op == OP_ERF || op == OP_SIGMOID ||
                               op == OP_RSQRT || op == OP_POW;
    return is_elementary ? LOOKUP_COST : 1;
}

static Dim entries_for(const Value *root)
{
    return (Dim)1 << DTYPES[root->tensor.type].bits;
}

static bool can_be_root(const Value *value)
{
    const int bits = DTYPES[value->tensor.type].bits;
    return (bits == 8 || bits == 16) &&
           tensor_count(&value->tensor) >= MIN_READS * entries_for(value);
}

static Formula formula_of(const Node *node, const Formula *formulas)
{
    if (!lowers_to_chain(node) || node->op == OP_GATHER || node->has_run_time_parameters)
        return (Formula){0};
    Formula formula = {.operators = 1, .cost = cost_of(node->op)};
    for (size_t i = 0; i < node->inputs.count; i++) {
        Value *input = node->inputs.items[i];
        const bool is_table = node->op == OP_TABLE && i == 1;
        if (is_constant(input) && (is_table || tensor_count(&input->tensor) == 1))
            continue;
        const Formula *earlier = &formulas[input->index];
        Value *root = earlier->root ? earlier->root : input;
        if (OPERATORS[node->op].inputs[i].kind != OPERAND_DATA || !can_be_root(root) ||
            (formula.root && formula.root != root))
            return (Formula){0};
        formula.root = root;
        formula.operators += earlier->operators;
        formula.cost += earlier->cost;
    }
    return formula.root && formula.operators <= MAX_OPERATORS ? formula : (Formula){0};
}

static Value *new_value(Draft *draft, Tensor tensor)
{
    const Value value = {.tensor = tensor, .index = draft->value_count++};
    return arena_copy(draft->arena, &value, 1, sizeof value, draft->error);
}

/* Adds to `alone` what computes `value` with `every` in the place of `root`. */
static Value *copy_formula(Draft *alone, const Value *value, const Value *root, Value *every)
{
    if (value == root)
        return every;
    const Tensor *tensor = &value->tensor;
    if (is_constant(value))
        return new_value(alone, (Tensor){tensor->type, SHAPE(tensor_count(tensor)), tensor->data});
    Node *node = arena_copy(alone->arena, value->producer, 1, sizeof *node, alone->error);
    Value *result = new_value(alone, (Tensor){.type = tensor->type, .shape = every->tensor.shape});
    if (!node || !result)
        return NULL;
    node->inputs = node->outputs = (ValueList){0};
    for (size_t i = 0; i < value->producer->inputs.count; i++) {
        Value *input = copy_formula(alone, value->producer->inputs.items[i], root, every);
        if (!input || !LIST_PUSH(alone->arena, &node->inputs, input, alone->error))
            return NULL;
    }
    const bool added = LIST_PUSH(alone->arena, &node->outputs, result, alone->error) &&
                       LIST_PUSH(alone->arena, &alone->nodes, node, alone->error);
    return added ? result : NULL;
}

static bool fill_table(Draft *draft, Value *table, const Value *value, const Value *root,
                       Arena *scratch)
{
    Draft alone = {draft->program, scratch, .error = draft->error};
    const Dim entries = entries_for(root);
    void *bits = arena_allocate(scratch, (size_t)entries, (size_t)element_size(root), alone.error);
    Value *every = new_value(&alone, (Tensor){root->tensor.type, SHAPE(entries), bits});
    if (!bits || !every)
        return false;
    for (Dim i = 0; i < entries; i++)
        tensor_set_int(&every->tensor, i, i);
    Value *result = copy_formula(&alone, value, root, every);
    alone.outputs = (ValueList){&result, 1, 1};
    return result && compute_constants(draft, &alone, &(ValueList){&table, 1, 1});
}

static bool become_lookup(Draft *draft, Node *node, Value *root)
{
    const Value *value = node->outputs.items[0];
    Value *table = new_value(
        draft, (Tensor){.type = value->tensor.type, .shape = SHAPE(1, entries_for(root), 1)});
    Arena scratch = {0};
    const bool filled = table && fill_table(draft, table, value, root, &scratch);
    arena_release(&scratch);
    node->op = OP_GATHER;
    node->inputs = (ValueList){0};
    return filled && LIST_PUSH(draft->arena, &node->inputs, table, draft->error) &&
           LIST_PUSH(draft->arena, &node->inputs, root, draft->error);
}

static void need(Formula *formulas, const ValueList *values)
{
    for (size_t i = 0; i < values->count; i++)
        formulas[values->items[i]->index].is_needed = true;
}

bool make_tables(Draft *draft, size_t *fired)
{
    Formula *formulas =
        arena_allocate(draft->arena, draft->value_count, sizeof *formulas, draft->error);
    if (!formulas)
        return false;
    Node **nodes = draft->nodes.items;
    for (size_t i = 0; i < draft->nodes.count; i++)
        if (nodes[i]->outputs.count == 1)
            formulas[nodes[i]->outputs.items[0]->index] = formula_of(nodes[i], formulas);

    need(formulas, &draft->outputs);
    for (size_t i = draft->nodes.count; i-- > 0;) {
        const Formula formula = nodes[i]->outputs.count == 1
                                    ? formulas[nodes[i]->outputs.items[0]->index]
                                    : (Formula){0};
        if (formula.root && !formula.is_needed) {
            nodes[i] = NULL;
            ++*fired;
        } else if (formula.root && formula.cost >= LOOKUP_COST) {
            if (!become_lookup(draft, nodes[i], formula.root))
                return false;
            formulas[formula.root->index].is_needed = true;
            ++*fired;
        } else {
            need(formulas, &nodes[i]->inputs);
        }
    }
    return true;
}
