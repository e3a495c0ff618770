/* Data layout, GATHER and SCATTER. These move bits, whatever the type. */
#include "ref/elements.h"
#include "ref/ops/ops.h"
#include "ref/view.h"

static void read_elements(Worker *worker, Dim begin, Dim end)
{
    view_read(worker->context, begin, end - begin, element_at(worker->op->out[0], begin));
}

/* Fills the output with the elements of `view`. */
static bool output_view(const Operation *op, View *view)
{
    view_simplify(view);
    return for_each_item(op, tensor_count(op->out[0]), 1, read_elements, view);
}

/* Puts `input` in the output, with its first element where `place` starts. */
static void insert(View place, const Tensor *input)
{
    for (int axis = 0; axis < place.rank; axis++) /* 0.80 concatenates scalars too */
        place.sizes[axis] = axis < input->shape.rank ? input->shape.dims[axis] : 1;
    view_simplify(&place);
    view_write(&place, 0, tensor_count(input), input->data);
}

bool ref_concat(const Operation *op)
{
    const int axis = op->attributes->axis;
    View place = view_of(op->out[0]);
    for (size_t t = 0; t < op->node->inputs.count; t++) {
        const Shape *shape = &op->in[t]->shape;
        insert(place, op->in[t]);
        place.start += (axis < shape->rank ? shape->dims[axis] : 1) * place.strides[axis];
    }
    return true;
}

bool ref_pad(const Operation *op)
{
    const Tensor *padding = op->in[1], *pad_const = op->in[2];
    View fill = view_broadcast(pad_const, &SHAPE(tensor_count(op->out[0])));
    if (!output_view(op, &fill))
        return false;
    View place = view_of(op->out[0]);
    for (Dim axis = 0; axis < place.rank; axis++)
        place.start += tensor_int(padding, 2 * axis) * place.strides[axis];
    insert(place, op->in[0]);
    return true;
}

bool ref_dim(const Operation *op)
{
    tensor_set_int(op->out[0], 0, op->in[0]->shape.dims[op->attributes->axis]);
    return true;
}

/* RESHAPE too. */
bool ref_identity(const Operation *op)
{
    tensor_copy(op->out[0], op->in[0]);
    return true;
}

bool ref_reverse(const Operation *op)
{
    const int axis = op->attributes->axis;
    View view = view_of(op->in[0]);
    view.start = (view.sizes[axis] - 1) * view.strides[axis];
    view.strides[axis] = -view.strides[axis];
    return output_view(op, &view);
}

bool ref_slice(const Operation *op)
{
    const Tensor *start = op->in[1], *size = op->in[2];
    View view = view_of(op->in[0]);
    for (int axis = 0; axis < view.rank; axis++) {
        view.start += tensor_int(start, axis) * view.strides[axis];
        view.sizes[axis] = tensor_int(size, axis);
    }
    return output_view(op, &view);
}

bool ref_tile(const Operation *op)
{
    const View input = view_of(op->in[0]);
    View view = {.tensor = input.tensor};
    for (int axis = 0; axis < input.rank; axis++) {
        view.sizes[view.rank++] = tensor_int(op->in[1], axis); /* the copies, with stride 0 */
        view.sizes[view.rank] = input.sizes[axis];
        view.strides[view.rank++] = input.strides[axis];
    }
    return output_view(op, &view);
}

bool ref_transpose(const Operation *op)
{
    const int32_t *perms = op->attributes->perms.items;
    const View input = view_of(op->in[0]);
    View view = input;
    for (int axis = 0; axis < view.rank; axis++) {
        view.sizes[axis] = input.sizes[perms[axis]];
        view.strides[axis] = input.strides[perms[axis]];
    }
    return output_view(op, &view);
}

static void copy_row(Tensor *to, Dim to_row, const Tensor *from, Dim from_row)
{
    const Dim C = to->shape.dims[2];
    memcpy(element_at(to, to_row * C), element_at(from, from_row * C),
           (size_t)C * dtype_size(to->type));
}

static void gather_rows(Worker *worker, Dim begin, Dim end)
{
    const Tensor *values = worker->op->in[0], *indices = worker->op->in[1];
    const Dim K = values->shape.dims[1], C = values->shape.dims[2], W = indices->shape.dims[1];
    for (Dim row = begin; row < end; row++) {
        const Dim n = row / W, w = row % W, k = tensor_int(indices, row);
        worker->position = row * C;
        REQUIRE(worker, 0 <= k && k < K, "indices[%ld, %ld] is %ld and K is %ld", n, w, k, K);
        if (worker->failed)
            return;
        copy_row(worker->op->out[0], row, values, n * K + k);
    }
}

bool ref_gather(const Operation *op)
{
    return for_each_item(op, tensor_count(op->in[1]), op->in[0]->shape.dims[2], gather_rows, NULL);
}

static void scatter_batches(Worker *worker, Dim begin, Dim end)
{
    const Tensor *indices = worker->op->in[1], *input = worker->op->in[2];
    Tensor *values_out = worker->op->out[0];
    bool *output_modified = *(bool *const *)worker->context;
    const Dim K = values_out->shape.dims[1], C = values_out->shape.dims[2],
              W = indices->shape.dims[1];
    for (Dim row = begin * W; row < end * W; row++) {
        const Dim n = row / W, w = row % W, k = tensor_int(indices, row);
        const Dim target = n * K + clip(k, 0, K - 1);
        worker->position = target * C;
        REQUIRE(worker, 0 <= k && k < K, "indices[%ld, %ld] is %ld and K is %ld", n, w, k, K);
        REQUIRE(worker, !output_modified[target], "indices[%ld, %ld] repeats %ld", n, w, k);
        copy_row(values_out, target, input, row);
        output_modified[target] = true;
    }
}

bool ref_scatter(const Operation *op)
{
    const Dim *dims = op->out[0]->shape.dims;
    const Dim N = dims[0], K = dims[1];
    bool *output_modified = arena_allocate(op->scratch, (size_t)(N * K), sizeof(bool), op->error);
    tensor_copy(op->out[0], op->in[0]);
    return output_modified &&
           for_each_item(op, N, tensor_count(op->in[2]) / N, scatter_batches, &output_modified);
}
