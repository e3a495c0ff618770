#include "harness/precision/step.h"

#include "harness/backend.h"
#include "harness/precision/allowance.h"
#include "ref/ref.h"
#include "tosa/builder.h"
#include "tosa/convert/convert.h"
#include "tosa/validate.h"

/* Tracing */

typedef struct {
    Step step; /* what all steps of the invocation have in common */
    StepVisitor *visit;
    void *context;
    size_t **visited_in; /* by block and value: the last invocation, counted from 1, to make it */
} Tracer;

static Tensor *side_by_side(const Step *step, const Tensor *const *tensors, size_t count)
{
    Tensor *list = arena_allocate(step->arena, count, sizeof *list, step->error);
    for (size_t i = 0; list && i < count; i++)
        list[i] = *tensors[i];
    return list;
}

static bool observe(void *context, const Block *block, const Node *node,
                    const Tensor *const *operands, Error *error)
{
    const Tracer *tracer = context;
    Arena arena = {0};
    Step step = tracer->step;
    step.node = node;
    step.is_nested = block != graph_main(step.graph);
    step.arena = &arena;
    step.error = error;
    if (node->outputs.count > 0) {
        size_t *visited_in = &tracer->visited_in[block->index][node->outputs.items[0]->index];
        step.is_repeat = *visited_in > step.invocation;
        *visited_in = step.invocation + 1;
    }
    step.in = side_by_side(&step, operands, node->inputs.count);
    step.out = side_by_side(&step, operands + node->inputs.count, node->outputs.count);
    const bool ok = step.in && step.out && tracer->visit(tracer->context, &step);
    arena_release(&arena);
    return ok;
}

static bool prepare_tracer(Tracer *tracer, Arena *arena, Error *error)
{
    const Graph *graph = tracer->step.graph;
    tracer->visited_in = arena_allocate(arena, graph->blocks.count, sizeof(size_t *), error);
    bool ok = tracer->visited_in;
    for (size_t i = 0; ok && i < graph->blocks.count; i++) {
        tracer->visited_in[i] =
            arena_allocate(arena, graph->blocks.items[i]->values.count, sizeof(size_t), error);
        ok = tracer->visited_in[i];
    }
    return ok;
}

bool steps_trace(const Case *test, Threads *threads, StepVisitor *visit, void *context,
                 Error *error)
{
    Tracer tracer = {
        .step = {.graph = test->graph, .threads = threads}, .visit = visit, .context = context};
    const RefOptions options = {
        .threads = threads, .node_observer = observe, .observer_context = &tracer};
    *error = (Error){0}; /* a visitor may stop the trace without a message */
    Arena arena = {0};
    Buffers buffers;
    Reference *reference = ref_create(test->graph, &options, error);
    bool ok = reference && prepare_tracer(&tracer, &arena, error) &&
              buffers_create(&arena, test, &buffers, error);
    for (size_t i = 0; ok && i < buffers.invocation_count; i++) {
        tracer.step.invocation = i;
        ok = ref_run(reference, buffers.inputs[i], buffers.outputs[i], error);
    }
    ref_destroy(reference);
    arena_release(&arena);
    return ok;
}

/* One operator alone */

const Node *graph_only_operator(const Graph *graph)
{
    const Block *block = graph_main(graph);
    const Node *only = block->outputs.count ? block->outputs.items[0]->producer : NULL;
    if (!only || only->outputs.count != block->outputs.count || op_is_constant(only->op) ||
        op_is_control_flow(only->op) || op_uses_variable(only->op))
        return NULL;
    for (size_t i = 0; i < only->outputs.count; i++)
        if (only->outputs.items[i] != block->outputs.items[i])
            return NULL;
    for (size_t i = 0; i < block->nodes.count; i++)
        if (block->nodes.items[i] != only && !op_is_constant(block->nodes.items[i]->op))
            return NULL;
    return only;
}

static bool nested_blocks_use_variables(const Graph *graph)
{
    for (size_t b = 1; b < graph->blocks.count; b++)
        for (size_t i = 0; i < graph->blocks.items[b]->nodes.count; i++)
            if (op_uses_variable(graph->blocks.items[b]->nodes.items[i]->op))
                return true;
    return false;
}

bool step_can_stand_alone(const Step *step)
{
    const Node *node = step->node;
    if (op_uses_variable(node->op) || node->outputs.count == 0 || step->out->type == DTYPE_SHAPE)
        return false;
    return !op_is_control_flow(node->op) || !nested_blocks_use_variables(step->graph);
}

/* A graph whose main block is empty. For control flow it has copies of the other blocks, to which
 * `attributes` then refers. */
static Graph *empty_graph(const Step *step, Attributes *attributes)
{
    if (!op_is_control_flow(step->node->op))
        return graph_create(step->graph->version, step->error);
    Graph *graph = graph_convert(step->graph, STATUS_OK, step->graph->version, step->error);
    if (!graph)
        return NULL;
    *graph_main(graph) = (Block){.graph = graph, .name = graph_main(graph)->name};
    for (const Attribute *which = OPERATORS[step->node->op].attributes; *which; which++) {
        Block **block = attribute_field(attributes, *which);
        *block = graph->blocks.items[(*block)->index];
    }
    return graph;
}

/* Adds an operand that is not a constant to `inputs`. */
static Value *add_operand(Builder *builder, const Value *model, const Tensor *tensor,
                          Tensor *inputs)
{
    const bool is_shape = tensor->type == DTYPE_SHAPE;
    if (!model->tensor.data && !is_shape) {
        inputs[builder->block->inputs.count] = *tensor;
        return build_input(builder, model->name, tensor->type, &tensor->shape);
    }
    const Op op =
        is_shape && builder->block->graph->version >= TOSA_1_0 ? OP_CONST_SHAPE : OP_CONST;
    Value *value = build_value(builder, model->name, tensor->type, &tensor->shape);
    if (!build_node(builder, op, (Operands){0}, OPERANDS(value), NULL))
        return NULL;
    value->tensor.data = tensor->data;
    value->from_attribute = model->from_attribute;
    return value;
}

bool step_isolate(const Step *step, Case *alone)
{
    const ValueList *in = &step->node->inputs, *out = &step->node->outputs;
    Error *error = step->error;
    Attributes attributes = step->node->attributes;
    alone->graph = empty_graph(step, &attributes);
    Value **values = arena_allocate(&alone->arena, in->count + out->count, sizeof(Value *), error);
    Tensor *inputs = arena_allocate(&alone->arena, in->count, sizeof *inputs, error);
    if (!alone->graph || !values || !inputs)
        return false;

    alone->graph->reshape_infers = step->graph->reshape_infers;
    Builder builder = {.block = graph_main(alone->graph), .error = error};
    for (size_t i = 0; i < in->count; i++)
        values[i] = add_operand(&builder, in->items[i], &step->in[i], inputs);
    for (size_t i = 0; i < out->count; i++) {
        const Value *model = out->items[i];
        values[in->count + i] =
            build_value(&builder, model->name, model->tensor.type, &model->tensor.shape);
        build_output(&builder, values[in->count + i]);
    }
    return build_node(&builder, step->node->op, (Operands){values, in->count},
                      (Operands){values + in->count, out->count}, &attributes) &&
           graph_validate(alone->graph, LEVEL_NONE, error) &&
           LIST_PUSH(&alone->arena, &alone->invocations, (Invocation){.inputs = inputs}, error);
}

bool step_allocate(const Step *step, const Tensor *model, Tensor *tensor)
{
    *tensor = *model;
    tensor->data = arena_allocate(step->arena, 1, tensor_bytes(model), step->error);
    return tensor->data;
}

Tensor *step_evaluate(const Step *step, bool precise)
{
    const RefOptions options = {.threads = step->threads, .precise = precise};
    const size_t count = step->node->outputs.count;
    Tensor *results = arena_copy(step->arena, step->out, count, sizeof *results, step->error);
    bool ok = results;
    for (size_t i = 0; ok && i < count; i++) {
        results[i].type = ref_type(&options, results[i].type);
        ok = step_allocate(step, &results[i], &results[i]);
    }
    Case alone = {0};
    Reference *reference =
        ok && step_isolate(step, &alone) ? ref_create(alone.graph, &options, step->error) : NULL;
    ok = reference && ref_run(reference, alone.invocations.items->inputs, results, step->error);
    ref_destroy(reference);
    case_release(&alone);
    return ok ? results : NULL;
}

/* Operands */

Tensor *step_copy_inputs(Step *step)
{
    const size_t count = step->node->inputs.count;
    Tensor *copies = arena_copy(step->arena, step->in, count, sizeof *copies, step->error);
    for (size_t i = 0; copies && i < count; i++) {
        copies[i].data =
            arena_copy(step->arena, copies[i].data, 1, tensor_bytes(&copies[i]), step->error);
        if (!copies[i].data)
            return NULL;
    }
    step->in = copies;
    return copies;
}

bool step_flush_inputs(Step *step)
{
    Tensor *in = step_copy_inputs(step);
    for (size_t k = 0; in && k < step->node->inputs.count; k++) {
        const Dim size = tensor_count(&in[k]);
        for (Dim i = 0; i < size; i++)
            if (may_flush(in[k].type, tensor_real(&in[k], i)))
                tensor_set_real(&in[k], i, copysign(0, tensor_real(&in[k], i)));
    }
    return in;
}

double step_operand_at(const Step *step, size_t operand, Dim offset)
{
    const Tensor *tensor = &step->in[operand];
    const Shape *whole = &step->out->shape;
    Dim source = 0, stride = 1;
    for (int axis = whole->rank - 1; axis >= 0; axis--) {
        const Dim size = tensor->shape.dims[axis];
        source += size == 1 ? 0 : offset % size * stride;
        offset /= whole->dims[axis];
        stride *= size;
    }
    return tensor_real(tensor, source);
}

Lines lines_along(const Shape *shape, int first, int last)
{
    Lines lines = {1, 1, 1};
    for (int axis = 0; axis < shape->rank; axis++) {
        *(first <= axis && axis <= last ? &lines.length : &lines.count) *= shape->dims[axis];
        if (axis > last)
            lines.stride *= shape->dims[axis];
    }
    return lines;
}
