#include "lower/caffe2/workspace.h"

#include "lower/caffe2/operators.h"

const Blob *workspace_find(const Workspace *workspace, const char *name)
{
    return names_find(&workspace->blobs, name);
}

void workspace_define(Workspace *workspace, const char *name, Blob blob)
{
    lowering_store(workspace->lowering, &workspace->blobs, name, &blob, sizeof blob);
}

Step workspace_enter(Workspace *workspace, const NetOperator *op, const char *origin)
{
    Lowering *lowering = workspace->lowering;
    lowering->origin = origin;
    lowering->line = op ? op->line : 0;
    lowering->stem = op && op->outputs.count > 0 ? op->outputs.items[0] : NULL;
    return (Step){.lowering = lowering,
                  .workspace = workspace,
                  .op = op,
                  .engine = op ? net_operator_engine(op) : ENGINE_QNNPACK,
                  .integer_only = workspace->integer_only};
}

static void check_count(Step *step, const char *noun, size_t count, size_t least, size_t most)
{
    if (count >= least && count <= most)
        return;
    const char *bound = count < least ? "at least " : "at most ";
    lowering_fail(step->lowering, STATUS_BAD_INPUT, "the number of %s must be %s%zu, not %zu", noun,
                  least == most ? "" : bound, count < least ? least : most, count);
}

/* Caffe2 lets an argument be repeated, but only with the same value. */
static void check_repeated_arguments(Step *step)
{
    Lowering *lowering = step->lowering;
    Arena arena = {0};
    NameTable seen = {0};
    for (size_t i = 0; i < step->op->arguments.count && !lowering_failed(lowering); i++) {
        NetArgument *argument = &step->op->arguments.items[i];
        const NetArgument *earlier = names_find(&seen, argument->name);
        if (earlier && !net_arguments_equal(earlier, argument))
            lowering_fail(lowering, STATUS_BAD_INPUT,
                          "the argument '%s' is given twice, with different values",
                          argument->name);
        else if (!names_put(&seen, &arena, argument->name, argument, lowering->builder.error))
            lowering_adopt_error(lowering);
    }
    arena_release(&arena);
}

void step_lower(Step *step)
{
    const NetOperator *op = step->op;
    const NetOperatorKind *kind = net_operator_kind(op);
    Workspace *workspace = step->workspace;
    check_count(step, "inputs", op->inputs.count, kind->min_inputs, kind->max_inputs);
    check_count(step, "outputs", op->outputs.count, 1, kind->max_outputs);
    check_repeated_arguments(step);
    workspace->results = lowering_allocate(step->lowering, op->outputs.count, sizeof(Blob));
    Value **kept = lowering_allocate(step->lowering, op->outputs.count, sizeof(Value *));
    if (!workspace->results || !kept)
        return;
    kind->lower(step);
    size_t kept_count = 0;
    for (size_t i = 0; i < op->outputs.count; i++) {
        workspace_define(workspace, op->outputs.items[i], workspace->results[i]);
        if (workspace->results[i].value)
            kept[kept_count++] = workspace->results[i].value;
    }
    lowering_free_spent_constants(step->lowering, (Operands){kept, kept_count});
}
