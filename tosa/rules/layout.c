/* Operators that reduce, move or hold data. */
#include "tosa/rules/check.h"
#include "tosa/rules/rules.h"

static bool check_has_axes(Check *check)
{
    const int rank = check->in[0]->shape.rank;
    return !ERROR_IF(check, rank < 1, "the input has rank 0");
}

/* A backend lays out its copy before it sees run-time parameters, so the rank cannot wait. */
static void infer_same_rank(Check *check)
{
    Shape shape = {.rank = check->in[0]->shape.rank};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = DIM_OPEN;
    infer_output(check, 0, &shape);
}

/* Input `index` has `per_axis` values for each axis of input 0. If only a run supplies them, the
 * output's sizes are left to its declaration. */
static bool has_axis_parameter(Check *check, size_t index, size_t per_axis)
{
    const int rank = check->in[0]->shape.rank;
    if (check->node->has_run_time_parameters)
        infer_same_rank(check);
    return check_has_axes(check) &&
           check_length(check, OPERATORS[check->node->op].inputs[index].name,
                        (size_t)check->in[index]->shape.dims[0], per_axis * (size_t)rank);
}

void check_argmax(Check *check)
{
    Shape shape = check->in[0]->shape;
    const int rank = shape.rank;
    if (check->version == TOSA_0_60)
        ERROR_IF(check, rank > 4, "the input has rank %d", rank);
    if (!check_axis(check, rank))
        return;
    shape.rank--;
    for (int i = check->attributes->axis; i < shape.rank; i++)
        shape.dims[i] = shape.dims[i + 1];
    infer_output(check, 0, &shape);
}

void check_reduce(Check *check)
{
    Shape shape = check->in[0]->shape;
    const int rank = shape.rank;
    if (check->version < TOSA_0_80)
        ERROR_IF(check, rank > 4, "the input has rank %d", rank);
    if (!check_axis(check, rank))
        return;
    shape.dims[check->attributes->axis] = 1;
    infer_output(check, 0, &shape);
}

void check_concat(Check *check)
{
    const size_t inputs = check->node->inputs.count;
    LEVEL_CHECK(check, inputs, max_tensor_list_size);
    if (ERROR_IF(check, inputs == 0, "there is nothing to concatenate"))
        return;
    const Shape *first = &check->in[0]->shape;
    const bool joins_scalars = first->rank == 0 && check->version == TOSA_0_80;
    Shape shape = joins_scalars ? SHAPE(1) : *first;
    if (!check_axis(check, shape.rank))
        return;
    if (check->in[0]->type == DTYPE_SHAPE)
        ERROR_IF(check, shape.rank > 1, "a SHAPE of %s", shape_text(&shape).text);

    const int axis = check->attributes->axis;
    for (size_t i = 1; i < inputs; i++) {
        const Shape *next = &check->in[i]->shape;
        if (ERROR_IF(check, next->rank != first->rank, "input 0 is %s and input %zu is %s",
                     shape_text(first).text, i, shape_text(next).text))
            return;
        for (int other_axis = 0; other_axis < first->rank; other_axis++)
            if (other_axis != axis &&
                ERROR_IF(check, next->dims[other_axis] != first->dims[other_axis],
                         "input 0 is %s and input %zu is %s, for axis %d", shape_text(first).text,
                         i, shape_text(next).text, axis))
                return;
        shape.dims[axis] += joins_scalars ? 1 : next->dims[axis];
    }
    infer_output(check, 0, &shape);
}

void check_pad(Check *check)
{
    if (!has_axis_parameter(check, 1, 2) || !check->in[1]->data)
        return;
    Shape shape = check->in[0]->shape;
    for (Dim axis = 0; axis < shape.rank; axis++) {
        const Dim before = tensor_int(check->in[1], 2 * axis),
                  after = tensor_int(check->in[1], 2 * axis + 1);
        if (ERROR_IF(check, before < 0 || after < 0, "the padding of axis %ld is %ld and %ld", axis,
                     before, after))
            return;
        shape.dims[axis] += before + after;
    }
    infer_output(check, 0, &shape);
}

void check_dim(Check *check)
{
    check_axis(check, check->in[0]->shape.rank);
    infer_output(check, 0, &(Shape){0});
}

/* Replaces the first -1 with the size that keeps the number of elements. */
static void infer_free_size(Shape *shape, Dim count)
{
    for (int i = 0; i < shape->rank; i++) {
        if (shape->dims[i] == -1) {
            shape->dims[i] = 1;
            const Dim others = shape_size(shape);
            shape->dims[i] = others > 0 && count % others == 0 ? count / others : -1;
            return;
        }
    }
}

void check_reshape(Check *check)
{
    const Tensor *sizes = check->in[1];
    const Dim rank = sizes->shape.dims[0], input_size = tensor_count(check->in[0]);
    const Shape *declared = &check_output(check, 0)->shape;
    if (!STATIC_REQUIRE(check, rank <= MAX_RANK, "the new shape has %ld sizes", rank) ||
        (!sizes->data && shape_is_open(declared)))
        return;
    Shape shape = sizes->data ? (Shape){.rank = (int)rank} : *declared;
    for (int i = 0; sizes->data && i < shape.rank; i++)
        shape.dims[i] = tensor_int(sizes, i);
    if (check->version < TOSA_0_80 || check->graph->reshape_infers)
        infer_free_size(&shape, input_size);
    const Dim output_size = shape_size(&shape);
    if (!ERROR_IF(check, input_size != output_size, "cannot reshape %s to %s",
                  shape_text(&check->in[0]->shape).text, shape_text(&shape).text))
        infer_output(check, 0, &shape);
}

void check_reverse(Check *check)
{
    check_axis(check, check->in[0]->shape.rank);
    check_unary(check);
}

void check_slice(Check *check)
{
    if (!has_axis_parameter(check, 1, 1) || !check->in[2]->data)
        return;
    Shape shape = check->in[0]->shape;
    for (int axis = 0; axis < shape.rank; axis++) {
        /* If only a run supplies it, no start is better than 0. */
        const Dim start = check->in[1]->data ? tensor_int(check->in[1], axis) : 0;
        const Dim size = tensor_int(check->in[2], axis);
        const Dim input_size = shape.dims[axis];
        ERROR_IF(check, start < 0, "start[%d] is %ld", axis, start);
        ERROR_IF(check, size <= 0, "size[%d] is %ld", axis, size);
        ERROR_IF(check, start + size > input_size,
                 "axis %d has %ld elements, and the slice takes %ld from %ld", axis, input_size,
                 size, start);
        shape.dims[axis] = size > 0 ? size : DIM_OPEN;
    }
    infer_output(check, 0, &shape);
}

void check_tile(Check *check)
{
    if (!has_axis_parameter(check, 1, 1) || !check->in[1]->data)
        return;
    Shape shape = check->in[0]->shape;
    for (int axis = 0; axis < shape.rank; axis++) {
        const Dim multiple = tensor_int(check->in[1], axis);
        if (ERROR_IF(check, multiple < 1, "multiples[%d] is %ld", axis, multiple))
            return;
        shape.dims[axis] *= multiple;
    }
    infer_output(check, 0, &shape);
}

void check_transpose(Check *check)
{
    const Shape *input = &check->in[0]->shape;
    const Int32List perms = check->attributes->perms;
    const int rank = input->rank;
    if (!check_has_axes(check) || !check_length(check, "perms", perms.count, (size_t)rank))
        return;
    Shape shape = {.rank = rank};
    bool indexes_used[MAX_RANK] = {false};
    for (int i = 0; i < rank; i++) {
        const int32_t index = perms.items[i];
        if (ERROR_IF(check, index < 0 || index >= rank, "perms[%d] is %d and the rank is %d", i,
                     index, rank) ||
            ERROR_IF(check, indexes_used[index], "perms has %d twice", index))
            return;
        indexes_used[index] = true;
        shape.dims[i] = input->dims[index];
    }
    infer_output(check, 0, &shape);
}

void check_gather(Check *check)
{
    const Dim *values = check->in[0]->shape.dims, *indices = check->in[1]->shape.dims;
    infer_output(check, 0, &SHAPE(values[0], indices[1], values[2]));
}

void check_const(Check *check)
{
    const Tensor *values = check_output(check, 0);
    if (ERROR_IF(check, !values->data, "the constant has no data"))
        return;
    if (check->node->op == OP_CONST_SHAPE)
        ERROR_IF(check, values->shape.rank != 1, "a shape is a list, not %s",
                 shape_text(&values->shape).text);
    const Dim count = values->type == DTYPE_INT4 ? tensor_count(values) : 0;
    for (Dim i = 0; i < count; i++) {
        const int64_t value = tensor_int(values, i);
        if (ERROR_IF(check, value < -7 || value > 7,
                     "element %ld is %ld, and INT4 runs from -7 to 7", i, value))
            return;
    }
}
