/* The operators that are dot products. ref/dot.h has their arithmetic. */
#include "ref/dot.h"
#include "ref/ops/ops.h"

/* One spatial axis. A 2D operator has a depth axis of size 1. */
typedef struct {
    Dim input, output, kernel, pad, stride, dilation;
} Axis;

typedef struct {
    Axis d, y, x;
    Dim IC;
    bool reversed; /* TRANSPOSE_CONV2D: visit the kernel from its end */
} Window;

/* Spatial axis `axis`, where `kernel` lists the kernel's sizes. */
static Axis axis_of(const Operation *op, int axis, const Dim *kernel, Int32List pad)
{
    const Attributes *attributes = op->attributes;
    if (axis < 0)
        return (Axis){.input = 1, .output = 1, .kernel = 1, .stride = 1, .dilation = 1};
    return (Axis){
        .input = op->in[0]->shape.dims[1 + axis],
        .output = op->out[0]->shape.dims[1 + axis],
        .kernel = kernel[axis],
        .pad = pad.items[(ptrdiff_t)2 * axis],
        .stride = attributes->stride.items[axis],
        .dilation = attributes->dilation.count ? attributes->dilation.items[axis] : 1,
    };
}

static Window window_of(const Operation *op, const Dim *kernel, Int32List pad)
{
    const Shape *input = &op->in[0]->shape;
    const int x = input->rank - 3;
    return (Window){.d = axis_of(op, x - 2, kernel, pad),
                    .y = axis_of(op, x - 1, kernel, pad),
                    .x = axis_of(op, x, kernel, pad),
                    .IC = input->dims[input->rank - 1]};
}

/* For weights of shape [OC, ..., IC] and the operands of CONV2D. */
static DotProducts products_of(const Operation *op)
{
    const Shape *weight = &op->in[1]->shape;
    const Dim terms = shape_size(weight) / weight->dims[0], IC = weight->dims[weight->rank - 1];
    return (DotProducts){
        .input = op->in[0],
        .weight = op->in[1],
        .bias = op->in[2],
        .input_zp = op->in[3],
        .weight_zp = op->in[4],
        .taps = terms / IC,
        .depth = IC,
        .channel_stride = terms,
        .term_stride = 1,
    };
}

/* The input coordinate under kernel position `k`, or -1 in the padding. */
static Dim input_under(const Axis *axis, Dim output, Dim k)
{
    const Dim input = output * axis->stride - axis->pad + k * axis->dilation;
    return 0 <= input && input < axis->input ? input : -1;
}

/* Padding adds no products: an infinite weight times a zero there would give NaN. */
static void sum_window(Dot *dot, const void *context, Dim position)
{
    const Window *w = context;
    const Dim ox = position % w->x.output, row = position / w->x.output;
    const Dim oy = row % w->y.output, plane = row / w->y.output;
    const Dim od = plane % w->d.output, n = plane / w->d.output;

    for (Dim kd = 0; kd < w->d.kernel; kd++) {
        const Dim d = input_under(&w->d, od, kd);
        for (Dim ky = 0; d >= 0 && ky < w->y.kernel; ky++) {
            const Dim y = input_under(&w->y, oy, ky);
            for (Dim kx = 0; y >= 0 && kx < w->x.kernel; kx++) {
                const Dim x = input_under(&w->x, ox, kx);
                if (x >= 0)
                    dot_accumulate(
                        dot, (((n * w->d.input + d) * w->y.input + y) * w->x.input + x) * w->IC,
                        (kd * w->y.kernel + ky) * w->x.kernel + kx);
            }
        }
    }
}

bool ref_convolution(const Operation *op)
{
    const Window window = window_of(op, op->in[1]->shape.dims + 1, op->attributes->pad);
    DotProducts products = products_of(op);
    products.sum = sum_window;
    products.context = &window;
    return dot_products(op, &products);
}

bool ref_depthwise_conv2d(const Operation *op)
{
    const Dim *weight = op->in[1]->shape.dims;
    const Dim KH = weight[0], KW = weight[1], C = weight[2], M = weight[3];
    const Window window = window_of(op, weight, op->attributes->pad);
    return dot_products(op, &(DotProducts){
                                .input = op->in[0],
                                .weight = op->in[1],
                                .bias = op->in[2],
                                .input_zp = op->in[3],
                                .weight_zp = op->in[4],
                                .taps = KH * KW,
                                .depth = 1,
                                .channel_stride = 1,
                                .term_stride = C * M,
                                .multiplier = M,
                                .sum = sum_window,
                                .context = &window,
                            });
}

/* The input coordinate that reaches `output` through kernel position `k`, or -1 if none does. */
static Dim input_reaching(const Axis *axis, Dim output, Dim k)
{
    const Dim spread = output - axis->pad - k;
    return 0 <= spread && spread < axis->input * axis->stride && spread % axis->stride == 0
               ? spread / axis->stride
               : -1;
}

static void sum_transposed_window(Dot *dot, const void *context, Dim position)
{
    const Window *w = context;
    const Dim KH = w->y.kernel, KW = w->x.kernel;
    const Dim ox = position % w->x.output, row = position / w->x.output;
    const Dim oy = row % w->y.output, n = row / w->y.output;

    for (Dim i = 0; i < KH; i++) {
        const Dim ky = w->reversed ? KH - 1 - i : i, y = input_reaching(&w->y, oy, ky);
        for (Dim j = 0; y >= 0 && j < KW; j++) {
            const Dim kx = w->reversed ? KW - 1 - j : j, x = input_reaching(&w->x, ox, kx);
            if (x >= 0)
                dot_accumulate(dot, ((n * w->y.input + y) * w->x.input + x) * w->IC, ky * KW + kx);
        }
    }
}

bool ref_transpose_conv2d(const Operation *op)
{
    Window window = window_of(op, op->in[1]->shape.dims + 1, op->attributes->out_pad);
    DotProducts products = products_of(op);
    products.sum = sum_transposed_window;
    products.context = &window;
    /* Before 1.0 the pseudocode scatters each input onto the bias. For integers that order decides
     * which sums overflow. Floats keep 1.0's order, so that upgrading a graph changes no bit. */
    window.reversed = products.bias_first = op->version < TOSA_1_0 && !dtype_is_float(op->acc_t);
    return dot_products(op, &products);
}

static void sum_row(Dot *dot, const void *row_length, Dim row)
{
    dot_accumulate(dot, row * *(const Dim *)row_length, 0);
}

bool ref_fully_connected(const Operation *op)
{
    DotProducts products = products_of(op);
    products.sum = sum_row;
    products.context = &products.depth;
    return dot_products(op, &products);
}

bool ref_matmul(const Operation *op)
{
    const Dim C = op->in[1]->shape.dims[1], W = op->in[1]->shape.dims[2];
    return dot_products(op, &(DotProducts){
                                .input = op->in[0],
                                .weight = op->in[1],
                                .input_zp = op->in[2],
                                .weight_zp = op->in[3],
                                .taps = 1,
                                .depth = C,
                                .channel_stride = 1,
                                .term_stride = W,
                                .batch_stride = C * W,
                                .sum = sum_row,
                                .context = &C,
                            });
}
