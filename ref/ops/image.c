/* RESIZE. Coordinates are exact; for floats only the weights and the sum are rounded. */
#include "ref/elements.h"
#include "ref/ops/ops.h"

/* Where an output coordinate falls along one axis of the input. */
typedef struct {
    Dim i0, i1, nearest;
    Scalar weight0, weight1; /* unit - d, and d */
} Sample;

static Dim idiv_floor(Dim dividend, Dim divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

static Sample sample_at(const Operation *op, Dim axis, Dim output)
{
    const Dim size = op->in[0]->shape.dims[1 + axis];
    const Dim scale_n = tensor_int(op->in[1], 2 * axis),
              scale_d = tensor_int(op->in[1], 2 * axis + 1);
    const Dim scaled = output * scale_d + tensor_int(op->in[2], axis);
    const Dim i = idiv_floor(scaled, scale_n), remainder = scaled - i * scale_n;

    Sample sample = {.i0 = clip(i, 0, size - 1), .i1 = clip(i + 1, 0, size - 1)};
    sample.nearest = 2 * remainder >= scale_n ? sample.i1 : sample.i0;
    if (dtype_is_float(op->acc_t)) {
        sample.weight1 = real(op->acc_t, (double)remainder / (double)scale_n);
        sample.weight0 = real(op->acc_t, 1 - sample.weight1.f);
    } else {
        sample.weight1 = integer(remainder);
        sample.weight0 = integer(scale_n - remainder);
    }
    return sample;
}

static Dim pixel_offset(const Tensor *input, Dim n, Dim y, Dim x)
{
    const Dim *dims = input->shape.dims;
    return ((n * dims[1] + y) * dims[2] + x) * dims[3];
}

static void interpolate(Worker *worker, Dim position, Dim n, const Sample *y, const Sample *x)
{
    const Tensor *input = worker->op->in[0];
    const DType out_t = worker->op->acc_t;
    const Dim C = input->shape.dims[3];
    for (Dim first = 0; first < C; first += RUN) {
        const Dim count = min_dim(RUN, C - first);
        Scalar acc[RUN], values[RUN];
        for (int corner = 0; corner < 4; corner++) { /* v00, v01, v10, v11 */
            const bool below = corner & 2, right = corner & 1;
            const Scalar y_weight = below ? y->weight1 : y->weight0,
                         x_weight = right ? x->weight1 : x->weight0;
            tensor_read(
                input, pixel_offset(input, n, below ? y->i1 : y->i0, right ? x->i1 : x->i0) + first,
                count, values);
            for (Dim c = 0; c < count; c++) {
                const Scalar term =
                    apply_mul_s(out_t, apply_mul_s(out_t, values[c], y_weight), x_weight);
                acc[c] = corner == 0 ? term : apply_add_s(worker, out_t, acc[c], term);
            }
        }
        tensor_write(worker->op->out[0], position * C + first, count, acc);
    }
}

static void resize_positions(Worker *worker, Dim begin, Dim end)
{
    const Operation *op = worker->op;
    const Tensor *input = op->in[0], *output = op->out[0];
    const Dim OH = output->shape.dims[1], OW = output->shape.dims[2], C = output->shape.dims[3];
    const Sample *rows = worker->context, *columns = rows + OH;
    for (Dim position = begin; position < end; position++) {
        const Dim n = position / OW / OH;
        const Sample *y = &rows[position / OW % OH], *x = &columns[position % OW];
        if (op->attributes->mode == RESIZE_BILINEAR)
            interpolate(worker, position, n, y, x);
        else
            memcpy(element_at(output, position * C),
                   element_at(input, pixel_offset(input, n, y->nearest, x->nearest)),
                   (size_t)C * dtype_size(input->type));
    }
}

bool ref_resize(const Operation *op)
{
    const Dim *dims = op->out[0]->shape.dims;
    const Dim N = dims[0], OH = dims[1], OW = dims[2], C = dims[3];
    Sample *samples = arena_allocate(op->scratch, (size_t)(OH + OW), sizeof *samples, op->error);
    if (!samples)
        return false;
    for (Dim oy = 0; oy < OH; oy++)
        samples[oy] = sample_at(op, 0, oy);
    for (Dim ox = 0; ox < OW; ox++)
        samples[OH + ox] = sample_at(op, 1, ox);
    return for_each_item(op, N * OH * OW, 4 * C, resize_positions, samples);
}
