/* Operators that call other code or keep state. */
#include "tosa/rules/check.h"
#include "tosa/rules/rules.h"

typedef struct {
    const char *name;
    Value *const *items;
    size_t count;
} NamedList;

static NamedList named(const char *name, const ValueList *list, size_t skip)
{
    return (NamedList){name, skip ? list->items + skip : list->items, list->count - skip};
}

/* The two lists have the same types and shapes; `to` takes what it left open from `from`. */
static void check_lists_match(Check *check, NamedList from, NamedList to)
{
    if (ERROR_IF(check, from.count != to.count, "%zu tensors in %s, but %zu in %s", from.count,
                 from.name, to.count, to.name))
        return;
    for (size_t i = 0; i < from.count; i++) {
        const Tensor *source = &from.items[i]->tensor;
        Tensor *target = &to.items[i]->tensor;
        const bool same =
            source->type == target->type && shape_merge(&target->shape, &source->shape);
        if (!same)
            check_report(check, STATUS_ILLEGAL, "ERROR_IF(tensor lists differ)",
                         "tensor %zu is %s %s in %s, but %s %s in %s", i, dtype_name(source->type),
                         shape_text(&source->shape).text, from.name, dtype_name(target->type),
                         shape_text(&target->shape).text, to.name);
    }
}

static void check_list_sizes(Check *check, size_t inputs)
{
    const size_t outputs = check->node->outputs.count;
    LEVEL_CHECK(check, inputs, max_tensor_list_size);
    LEVEL_CHECK(check, outputs, max_tensor_list_size);
}

/* Passes the arguments to the block and validates it. False if there is no such block. */
static bool check_call(Check *check, Block *block, NamedList arguments, const char *parameters_name)
{
    if (!block || block->undeclared) {
        check_report(check, STATUS_ILLEGAL, "ERROR_IF(undeclared block)",
                     "there is no block or region '%s'", block ? block->name : "");
        return false;
    }
    check_lists_match(check, arguments, named(parameters_name, &block->inputs, 0));
    check_callee(check, block);
    return true;
}

static void check_condition(Check *check, const Tensor *condition)
{
    const Dim size = shape_is_open(&condition->shape) ? 1 : tensor_count(condition);
    ERROR_IF(check, size != 1, "the condition is %s", shape_text(&condition->shape).text);
}

void check_custom(Check *check)
{
    check_list_sizes(check, check->node->inputs.count);
}

void check_cond_if(Check *check)
{
    Block *then_graph = check->attributes->then_graph, *else_graph = check->attributes->else_graph;
    const NamedList inputs = named("input_list", &check->node->inputs, 1);
    const NamedList outputs = named("output_list", &check->node->outputs, 0);
    check_list_sizes(check, inputs.count);
    check_condition(check, check->in[0]);
    if (check_call(check, then_graph, inputs, "then_graph's inputs"))
        check_lists_match(check, named("then_graph's outputs", &then_graph->outputs, 0), outputs);
    if (check_call(check, else_graph, inputs, "else_graph's inputs"))
        check_lists_match(check, named("else_graph's outputs", &else_graph->outputs, 0), outputs);
}

void check_while_loop(Check *check)
{
    Block *cond_graph = check->attributes->cond_graph, *body_graph = check->attributes->body_graph;
    const NamedList inputs = named("input_list", &check->node->inputs, 0);
    check_list_sizes(check, inputs.count);
    check_lists_match(check, inputs, named("output_list", &check->node->outputs, 0));
    if (check_call(check, body_graph, inputs, "body_graph's inputs"))
        check_lists_match(check, inputs, named("body_graph's outputs", &body_graph->outputs, 0));
    if (!check_call(check, cond_graph, inputs, "cond_graph's inputs"))
        return;

    const size_t results = cond_graph->outputs.count;
    if (ERROR_IF(check, results != 1, "cond_graph has %zu outputs", results))
        return;
    const Tensor *condition = &cond_graph->outputs.items[0]->tensor;
    ERROR_IF(check, condition->type != DTYPE_BOOL, "cond_graph gives %s",
             dtype_name(condition->type));
    check_condition(check, condition);
}

void check_variable(Check *check)
{
    const char *name = check->attributes->name;
    const Shape *shape = &check->attributes->variable->shape;
    const bool seen = check_find_variable(check, name);
    check_sizes(check, &(Value){.name = name, .tensor = *check->attributes->variable});
    STATIC_REQUIRE(check, !seen, "the variable is declared twice");
    STATIC_REQUIRE(check, shape_size(shape) >= 1, "the variable is %s", shape_text(shape).text);
    check_declare_variable(check);
}

/* `tensor` is read from or written to the variable. */
static void check_access(Check *check, Tensor *tensor)
{
    const char *name = check->attributes->name;
    const Tensor *variable = check_find_variable(check, name);
    if (!STATIC_REQUIRE(check, variable != NULL, "no variable '%s' has been declared", name))
        return;
    const bool matches =
        variable->type == tensor->type && shape_merge(&tensor->shape, &variable->shape);
    STATIC_REQUIRE(check, matches, "variable '%s' is %s %s, not %s %s", name,
                   dtype_name(variable->type), shape_text(&variable->shape).text,
                   dtype_name(tensor->type), shape_text(&tensor->shape).text);
}

void check_variable_write(Check *check)
{
    check_access(check, &check->node->inputs.items[0]->tensor);
}

void check_variable_read(Check *check)
{
    check_access(check, &check->node->outputs.items[0]->tensor);
}
