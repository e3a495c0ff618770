#include "harness/faults/folds.h"

#include "harness/precision/step.h"

static void gather_window(const Operation *op, Dim offset, double *values, Folded *folded)
{
    const Dim *in = op->in[0]->shape.dims;
    const Shape at = shape_coordinates(&op->out[0]->shape, offset);
    const int32_t *kernel = op->attributes->kernel.items, *stride = op->attributes->stride.items,
                  *pad = op->attributes->pad.items;
    const Dim top = at.dims[1] * stride[0] - pad[0], left = at.dims[2] * stride[1] - pad[2];
    for (Dim y = clip(top, 0, in[1]); y < min_dim(top + kernel[0], in[1]); y++)
        for (Dim x = clip(left, 0, in[2]); x < min_dim(left + kernel[1], in[2]); x++)
            values[folded->count++] =
                tensor_real(op->in[0], ((at.dims[0] * in[1] + y) * in[2] + x) * in[3] + at.dims[3]);
    folded->padding = (Dim)kernel[0] * kernel[1] - folded->count;
}

bool compute_folds(const Operation *op, Folder *fold)
{
    const bool is_pool = op->attributes->kernel.count > 0;
    const int axis = op->attributes->axis;
    /* No window is larger than the image. */
    const Lines lines = lines_along(&op->in[0]->shape, is_pool ? 1 : axis, is_pool ? 2 : axis);
    double *values = arena_allocate(op->scratch, (size_t)lines.length, sizeof *values, op->error);
    for (Dim i = 0, count = tensor_count(op->out[0]); values && i < count; i++) {
        Folded folded = {.op = op, .values = values};
        if (is_pool)
            gather_window(op, i, values, &folded);
        for (; !is_pool && folded.count < lines.length; folded.count++)
            values[folded.count] = tensor_real(op->in[0], lines_offset(&lines, i, folded.count));
        tensor_set_real(op->out[0], i, fold(&folded));
    }
    return values;
}

double folded_sum(const Folded *folded)
{
    const DType acc_t = folded->op->acc_t;
    const double input_zp = tensor_real(folded->op->in[1], 0);
    double sum = 0;
    for (Dim i = 0; i < folded->count; i++)
        sum = dtype_is_float(acc_t) ? float_round(acc_t, sum + folded->values[i])
                                    : sum + folded->values[i] - input_zp;
    return dtype_is_float(acc_t) ? sum : (double)truncate_to(acc_t, (uint64_t)(int64_t)sum);
}

double folded_quotient(const Folded *folded, Dim divisor)
{
    if (divisor == 0)
        return 0;
    if (dtype_is_float(folded->op->acc_t))
        return float_round(folded->op->acc_t, folded_sum(folded) / (double)divisor);
    int k = 0; /* as in the specification's reciprocal_scale */
    while (k < 32 && INT64_C(1) << k < divisor)
        k++;
    const int64_t multiplier = (((INT64_C(1) << 30) + 1) << k) / divisor;
    const int64_t half = INT64_C(1) << (29 + k);
    return (double)(((int64_t)folded_sum(folded) * multiplier + half) >> (30 + k));
}

double folded_output(const Folded *folded, double quotient)
{
    const DType type = folded->op->out[0]->type;
    if (dtype_is_float(type))
        return quotient;
    return (double)clip((int64_t)quotient + tensor_int(folded->op->in[2], 0), DTYPES[type].min,
                        DTYPES[type].max);
}

double folded_average(const Folded *folded)
{
    return folded_output(folded, folded_quotient(folded, folded->count));
}
