#include "tosa/validate.h"

#include "tosa/rules/check.h"

typedef struct {
    bool entered, finished;
    int64_t nesting; /* of the deepest chain of calls inside it */
} BlockState;

struct Validation {
    Arena arena;
    BlockState *blocks; /* by index */
    BlockState *current;
    int64_t depth;
    NameTable variables;
};

void check_sizes(Check *check, const Value *value)
{
    const Shape *shape = &value->tensor.shape;
    const int rank = shape->rank;
    LEVEL_CHECK(check, rank, max_rank);
    const Dim smallest = check_smallest_size(check, value);
    for (int i = 0; i < rank; i++) {
        const Dim size = shape->dims[i];
        if (size == DIM_OPEN)
            continue;
        if (size < smallest) {
            check_report(check, STATUS_UNPREDICTABLE, "REQUIRE(1 <= shape[i])", "'%s' is %s",
                         value->name, shape_text(shape).text);
            return;
        }
        LEVEL_CHECK(check, size, max_dimension);
        if (size > INT32_MAX)
            check_report(check, STATUS_UNSUPPORTED, "each size must fit 32 bits", "'%s' is %s",
                         value->name, shape_text(shape).text);
    }
    if (shape_is_open(shape))
        return;
    int64_t bytes = shape_size(shape);
    if (bytes < 0 ||
        __builtin_mul_overflow(bytes, (DTYPES[value->tensor.type].bits + 7) / 8, &bytes))
        check_report(check, STATUS_UNPREDICTABLE, "REQUIRE(the size fits tensor_size_t)",
                     "'%s' is %s", value->name, shape_text(shape).text);
    else
        LEVEL_CHECK(check, bytes, max_tensor_bytes);
}

static bool any_is_open(const ValueList *values)
{
    for (size_t i = 0; i < values->count; i++)
        if (shape_is_open(&values->items[i]->tensor.shape))
            return true;
    return false;
}

static void apply_rules(Check check, Node *node, const Tensor *const *inputs)
{
    check.node = node;
    check.attributes = &node->attributes;
    check.in = inputs;

    const size_t findings_before = check.findings->count;
    if (check_operands(&check, node)) {
        OPERATORS[node->op].rule(&check);
        if (check.findings->count == findings_before && any_is_open(&node->outputs))
            check_report(&check, STATUS_UNSUPPORTED, "shapes must be known before the run",
                         "an output's shape is left open, and does not follow from constants");
    }
    for (size_t i = 0; i < node->outputs.count; i++)
        if (!node->outputs.items[i]->undeclared)
            check_sizes(&check, node->outputs.items[i]);
}

static void check_node(Check check, Node *node)
{
    Error error;
    const Tensor **inputs =
        arena_allocate(&check.validation->arena, node->inputs.count, sizeof(Tensor *), &error);
    if (!inputs) {
        check_abort(&check, &error);
        return;
    }
    for (size_t i = 0; i < node->inputs.count; i++)
        inputs[i] = &node->inputs.items[i]->tensor;
    apply_rules(check, node, inputs);
}

static void check_block(Check check, Block *block)
{
    Validation *validation = check.validation;
    BlockState *caller = validation->current;
    validation->current = &validation->blocks[block->index];
    validation->current->entered = true;

    check.node = NULL;
    check_structure(&check, block);
    for (size_t i = 0; i < block->inputs.count; i++) {
        const Value *input = block->inputs.items[i];
        if (input->undeclared)
            continue;
        check_sizes(&check, input);
        if (shape_is_open(&input->tensor.shape))
            check_report(&check, STATUS_BAD_INPUT, "shapes must be known before the run",
                         "input '%s' is %s; give it data or a shape", input->name,
                         shape_text(&input->tensor.shape).text);
    }
    for (size_t i = 0; i < block->nodes.count; i++)
        check_node(check, block->nodes.items[i]);

    validation->current->finished = true;
    validation->current = caller;
}

void check_callee(Check *check, Block *block)
{
    Validation *validation = check->validation;
    const BlockState *callee = &validation->blocks[block->index];
    const bool calls_itself = callee->entered && !callee->finished;
    if (ERROR_IF(check, calls_itself, "block '%s' is nested in itself", block->name))
        return;
    const int64_t nesting_depth = validation->depth + callee->nesting,
                  max_nesting = check->level.max_nesting;
    if (check->version < TOSA_0_80 && nesting_depth >= max_nesting) { /* which has no such rule */
        check_report(check, STATUS_UNSUPPORTED, "nesting must have an end",
                     "blocks are nested more than %ld deep", max_nesting);
        return;
    }
    if (ERROR_IF(check, nesting_depth >= max_nesting, "blocks are nested more than %ld deep",
                 max_nesting))
        return;
    if (!callee->entered) {
        validation->depth++;
        check_block(*check, block);
        validation->depth--;
    }
    if (validation->current->nesting <= callee->nesting)
        validation->current->nesting = callee->nesting + 1;
}

const Tensor *check_find_variable(const Check *check, const char *name)
{
    return names_find(&check->validation->variables, name);
}

void check_declare_variable(Check *check)
{
    Validation *validation = check->validation;
    Error error;
    if (!names_put(&validation->variables, &validation->arena, check->attributes->name,
                   (void *)check->attributes->variable, &error))
        check_abort(check, &error);
}

static Check start_check(const Graph *graph, Findings *findings)
{
    return (Check){.findings = findings,
                   .graph = graph,
                   .version = graph->version,
                   .level = level_limits(graph->level, graph->version)};
}

static bool conclude(const Findings *findings, Error *error)
{
    if (findings->count > 0)
        *error = findings->gravest;
    return findings->count == 0;
}

bool graph_validate_each(Graph *graph, Level level, FindingSink *sink, void *context, Error *error)
{
    graph->level = level;
    Validation validation = {0};
    validation.blocks =
        arena_allocate(&validation.arena, graph->blocks.count, sizeof(BlockState), error);
    if (!validation.blocks)
        return false;
    Findings findings = {.sink = sink, .context = context};
    Check check = start_check(graph, &findings);
    check.validation = &validation;
    check_block(check, graph_main(graph));
    for (size_t i = 0; i < graph->blocks.count; i++)
        graph->blocks.items[i]->is_used = validation.blocks[i].entered;
    arena_release(&validation.arena);
    return conclude(&findings, error);
}

bool graph_validate(Graph *graph, Level level, Error *error)
{
    return graph_validate_each(graph, level, NULL, NULL, error);
}

bool node_validate(const Graph *graph, Node *node, const Tensor *const *inputs, Error *error)
{
    Findings findings = {0};
    apply_rules(start_check(graph, &findings), node, inputs);
    return conclude(&findings, error);
}

bool node_validate_parameters(const Graph *graph, const Node *node, const Tensor *const *inputs,
                              Error *error)
{
    Findings findings = {0};
    Check check = start_check(graph, &findings);
    check.node = node;
    check.attributes = &node->attributes;
    check.in = inputs;
    if (check_shape_parameters(&check))
        OPERATORS[node->op].rule(&check);
    return conclude(&findings, error);
}

static Features node_needs(const Node *node)
{
    Features needs = node->signature ? node->signature->needs : 0;
    if (node->has_run_time_parameters)
        needs |= EXT_DYNAMIC;
    if (node->attributes.rounding_mode == ROUND_DOUBLE)
        needs |= EXT_DOUBLEROUND;
    if (node->attributes.rounding_mode == ROUND_INEXACT)
        needs |= EXT_INEXACTROUND;
    return features_with_profiles(needs);
}

Features graph_needs(const Graph *graph, Features offered)
{
    const Features profiles = ALL_PROFILES;
    Features needs = 0;
    for (size_t b = 0; b < graph->blocks.count; b++) {
        const Block *block = graph->blocks.items[b];
        for (size_t i = 0; block->is_used && i < block->nodes.count; i++) {
            const Features node = node_needs(block->nodes.items[i]);
            needs |= (node & profiles) == profiles ? node & ~profiles : node;
        }
    }
    if (!((needs | offered) & profiles)) /* either would do */
        needs |= PRO_INT;
    return needs & ~offered;
}
