#include "ref/elementwise.h"

#include "ref/view.h"

typedef struct {
    RunFunction *function;
    const void *parameters;
    bool is_binary;
    View input1, input2;
} Mapping;

static void read_run(const View *view, Dim first, Dim count, Scalar *values)
{
    if (view->rank == 1 && view->strides[0] == 1) {
        tensor_read(view->tensor, first, count, values);
        return;
    }
    Scalar elements[RUN]; /* as room for the widest type */
    view_read(view, first, count, elements);
    decode_elements(view->tensor->type, elements, count, values);
}

static void map_runs(Worker *worker, Dim begin, Dim end)
{
    const Operation *op = worker->op;
    const Mapping *mapping = worker->context;
    const Element e = {worker,      op->in[0]->type, op->out[0]->type,
                       op->version, op->attributes,  mapping->parameters};
    Scalar values1[RUN], values2[RUN] = {0};
    for (Dim first = begin; first < end && !worker->failed; first += RUN) {
        const Dim count = min_dim(RUN, end - first);
        read_run(&mapping->input1, first, count, values1);
        if (mapping->is_binary)
            read_run(&mapping->input2, first, count, values2);
        worker->position = first;
        mapping->function(&e, values1, values2, count);
        tensor_write(op->out[0], first, count, values1);
    }
}

bool for_each_run(const Operation *op, RunFunction *function, const void *parameters)
{
    const Shape *shape = &op->out[0]->shape;
    const Operand *second = operand_at(OPERATORS[op->node->op].inputs, 1);
    Mapping mapping = {.function = function,
                       .parameters = parameters,
                       .is_binary = second && second->kind == OPERAND_DATA};
    mapping.input1 = view_broadcast(op->in[0], shape);
    if (mapping.is_binary)
        mapping.input2 = view_broadcast(op->in[1], shape);
    return for_each_item(op, shape_size(shape), 1, map_runs, &mapping);
}
