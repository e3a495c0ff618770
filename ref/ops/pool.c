/* AVG_POOL2D and MAX_POOL2D, a run of channels at a time. */
#include "ref/elements.h"
#include "ref/ops/ops.h"

/* The part of the input under one output position. Padding is left out, and does not count. */
typedef struct {
    Dim n, y_begin, y_end, x_begin, x_end;
} Window;

static Window window_at(const Operation *op, Dim position)
{
    const Dim IH = op->in[0]->shape.dims[1], IW = op->in[0]->shape.dims[2];
    const Dim OH = op->out[0]->shape.dims[1], OW = op->out[0]->shape.dims[2];
    const int32_t *kernel = op->attributes->kernel.items, *stride = op->attributes->stride.items,
                  *pad = op->attributes->pad.items;
    const Dim iy = position / OW % OH * stride[0] - pad[0], ix = position % OW * stride[1] - pad[2];
    return (Window){position / OW / OH, clip(iy, 0, IH), clip(iy + kernel[0], 0, IH),
                    clip(ix, 0, IW), clip(ix + kernel[1], 0, IW)};
}

/* Channels `first_channel` to `first_channel + count` of one output position. */
typedef struct {
    Window window;
    Dim first_channel, first_output, count;
} Channels;

typedef void Pool(Worker *worker, const Channels *channels, Scalar *acc);

static void read_channels(const Operation *op, const Channels *channels, Dim y, Dim x,
                          Scalar *values)
{
    const Dim *dims = op->in[0]->shape.dims;
    const Dim position = (channels->window.n * dims[1] + y) * dims[2] + x;
    tensor_read(op->in[0], position * dims[3] + channels->first_channel, channels->count, values);
}

typedef struct {
    int64_t multiplier, shift;
} Scale;

static Scale reciprocal_scale(Dim value)
{
    const int k = value > 1 ? 64 - __builtin_clzll((uint64_t)value - 1) : 0;
    const int64_t numerator = ((INT64_C(1) << 30) + 1) << k;
    return (Scale){numerator / value, 30 + k};
}

static void average(Worker *worker, const Channels *channels, Scalar *acc)
{
    const Operation *op = worker->op;
    const Window *window = &channels->window;
    const DType in_out_t = op->in[0]->type, acc_t = op->acc_t;
    const Scalar input_zp = tensor_read_one(op->in[1], 0),
                 output_zp = tensor_read_one(op->in[2], 0);

    memset(acc, 0, (size_t)channels->count * sizeof *acc);
    for (Dim y = window->y_begin; y < window->y_end; y++) {
        for (Dim x = window->x_begin; x < window->x_end; x++) {
            Scalar values[RUN];
            read_channels(op, channels, y, x, values);
            for (Dim c = 0; c < channels->count; c++) {
                worker->position = channels->first_output + c;
                const Scalar value =
                    dtype_is_float(acc_t) ? values[c] : integer(values[c].i - input_zp.i);
                acc[c] = apply_add_s(worker, acc_t, acc[c], value);
            }
        }
    }

    const Dim count = (window->y_end - window->y_begin) * (window->x_end - window->x_begin);
    REQUIRE(worker, count <= UINT32_MAX, "the window holds %ld values", count);
    const Scale scale = reciprocal_scale(min_dim(count, UINT32_MAX));
    for (Dim c = 0; c < channels->count && !worker->failed; c++) {
        worker->position = channels->first_output + c;
        if (dtype_is_float(in_out_t)) {
            acc[c] = real(acc_t, acc[c].f / (double)count);
        } else {
            acc[c].i = apply_scale_32(worker, acc[c].i, scale.multiplier, scale.shift, false);
            acc[c] = apply_add_s(worker, acc_t, acc[c], output_zp);
            acc[c].i = clip(acc[c].i, DTYPES[in_out_t].min, DTYPES[in_out_t].max);
        }
    }
}

static void largest(Worker *worker, const Channels *channels, Scalar *acc)
{
    const Window *window = &channels->window;
    const DType in_out_t = worker->op->in[0]->type;
    const NanMode nan_mode = worker->op->attributes->nan_mode;
    const Dim count = channels->count;

    for (Dim c = 0; c < count; c++)
        acc[c] = search_start(in_out_t, minimum_s(in_out_t), nan_mode);
    for (Dim y = window->y_begin; y < window->y_end; y++) {
        for (Dim x = window->x_begin; x < window->x_end; x++) {
            Scalar values[RUN];
            read_channels(worker->op, channels, y, x, values);
            for (Dim c = 0; c < count; c++)
                acc[c] = apply_max_s(in_out_t, acc[c], values[c], nan_mode);
        }
    }
}

static void pool_positions(Worker *worker, Dim begin, Dim end)
{
    Pool *pool = *(Pool *const *)worker->context;
    Tensor *output = worker->op->out[0];
    const Dim C = output->shape.dims[3];
    for (Dim position = begin; position < end && !worker->failed; position++) {
        for (Dim c = 0; c < C; c += RUN) {
            const Channels channels = {window_at(worker->op, position), c, position * C + c,
                                       min_dim(RUN, C - c)};
            Scalar acc[RUN];
            pool(worker, &channels, acc);
            tensor_write(output, channels.first_output, channels.count, acc);
        }
    }
}

static bool for_each_window(const Operation *op, Pool *pool)
{
    const Dim C = op->out[0]->shape.dims[3];
    return for_each_item(op, tensor_count(op->out[0]) / C, C * op->attributes->kernel.items[0],
                         pool_positions, &pool);
}

bool ref_avg_pool2d(const Operation *op)
{
    return for_each_window(op, average);
}

bool ref_max_pool2d(const Operation *op)
{
    return for_each_window(op, largest);
}
