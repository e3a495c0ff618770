/* Operators that work along spatial axes, or as dot products. */
#include "tosa/rules/check.h"
#include "tosa/rules/rules.h"

enum { INPUT, WEIGHT, BIAS, INPUT_ZP, WEIGHT_ZP };

/* The name of spatial axis `axis` of `count`. */
static char axis_name(int axis, int count)
{
    return "dyx"[3 - count + axis];
}

/* The specification's idiv_check(span, step) + 1, or DIM_OPEN once it has reported a fault. */
static Dim count_steps(Check *check, char axis, Dim span, Dim step)
{
    if (ERROR_IF(check, span % step != 0,
                 "along %c the output spans %ld, which is not a whole number of steps of %ld", axis,
                 span, step) ||
        ERROR_IF(check, span < 0, "along %c the output would have size %ld", axis, span / step + 1))
        return DIM_OPEN;
    return span / step + 1;
}

static void check_pad_level(Check *check, Int32List pads)
{
    for (size_t i = 0; i < pads.count; i++) {
        const Dim pad = pads.items[i];
        LEVEL_CHECK(check, pad, max_kernel);
    }
}

static bool check_stride(Check *check, char axis, Dim stride)
{
    LEVEL_CHECK(check, stride, max_stride);
    return !ERROR_IF(check, stride < 1, "stride_%c is %ld", axis, stride);
}

/* The output's size along one axis of a convolution or a pool. */
static Dim window_output_size(Check *check, int axis, int count, Dim kernel, Dim dilation)
{
    const char name = axis_name(axis, count);
    const Dim size = check->in[INPUT]->shape.dims[1 + axis];
    const Dim stride = check->attributes->stride.items[axis];
    const int32_t *pad = check->attributes->pad.items + (ptrdiff_t)2 * axis;
    const Dim pad_before = pad[0], pad_after = pad[1];

    LEVEL_CHECK(check, dilation * kernel, max_kernel);
    bool sound = check_stride(check, name, stride);
    sound &= !ERROR_IF(check, pad_before < 0 || pad_after < 0,
                       "the padding along %c is %ld and %ld", name, pad_before, pad_after);
    sound &= !ERROR_IF(check, dilation < 1, "dilation_%c is %ld", name, dilation);
    sound &= !ERROR_IF(check, kernel < 1, "kernel_%c is %ld", name, kernel);
    const Dim span = size - 1 + pad_before + pad_after - (kernel - 1) * dilation;
    return sound ? count_steps(check, name, span, stride) : DIM_OPEN;
}

static void check_bias_and_zero_points(Check *check, Dim OC)
{
    const Dim BC = check->in[BIAS]->shape.dims[0];
    check_zero_point(check, INPUT_ZP);
    check_zero_point(check, WEIGHT_ZP);
    if (check->version >= TOSA_0_80)
        ERROR_IF(check, BC != OC && BC != 1, "the bias has %ld values for %ld output channels", BC,
                 OC);
    else
        ERROR_IF(check, BC != OC, "the bias has %ld values for %ld output channels", BC, OC);
}

static void check_convolution_with(Check *check, const Dim *kernel, Dim OC)
{
    const Attributes *attributes = check->attributes;
    Shape output = check->in[INPUT]->shape;
    const int count = output.rank - 2;
    check_pad_level(check, attributes->pad);
    check_bias_and_zero_points(check, OC);
    if (!check_length(check, "pad", attributes->pad.count, 2 * (size_t)count) ||
        !check_length(check, "stride", attributes->stride.count, (size_t)count) ||
        !check_length(check, "dilation", attributes->dilation.count, (size_t)count))
        return;
    for (int axis = 0; axis < count; axis++)
        output.dims[1 + axis] =
            window_output_size(check, axis, count, kernel[axis], attributes->dilation.items[axis]);
    output.dims[1 + count] = OC;
    infer_output(check, 0, &output);
}

void check_convolution(Check *check)
{
    const Dim *weight = check->in[WEIGHT]->shape.dims;
    check_convolution_with(check, weight + 1, weight[0]);
}

void check_depthwise_conv2d(Check *check)
{
    const Dim *weight = check->in[WEIGHT]->shape.dims;
    const Dim C = weight[2], M = weight[3];
    check_convolution_with(check, weight, C * M);
}

static Dim transposed_output_size(Check *check, int axis)
{
    const char name = axis_name(axis, 2);
    const Dim size = check->in[INPUT]->shape.dims[1 + axis];
    const Dim kernel = check->in[WEIGHT]->shape.dims[1 + axis];
    const Dim stride = check->attributes->stride.items[axis];
    const int32_t *out_pad = check->attributes->out_pad.items + (ptrdiff_t)2 * axis;
    const Dim pad_before = out_pad[0], pad_after = out_pad[1];

    LEVEL_CHECK(check, kernel, max_kernel);
    bool sound = check_stride(check, name, stride);
    sound &= !ERROR_IF(check, pad_before <= -kernel || pad_after <= -kernel,
                       "out_pad along %c is %ld and %ld, for a kernel of %ld", name, pad_before,
                       pad_after, kernel);
    const Dim span = (size - 1) * stride + pad_before + pad_after + kernel - 1;
    return sound ? count_steps(check, name, span, 1) : DIM_OPEN;
}

void check_transpose_conv2d(Check *check)
{
    const Attributes *attributes = check->attributes;
    const Dim N = check->in[INPUT]->shape.dims[0], OC = check->in[WEIGHT]->shape.dims[0];
    check_pad_level(check, attributes->out_pad);
    check_bias_and_zero_points(check, OC);
    if (!check_length(check, "out_pad", attributes->out_pad.count, 4) ||
        !check_length(check, "stride", attributes->stride.count, 2))
        return;
    const Dim OH = transposed_output_size(check, 0), OW = transposed_output_size(check, 1);
    const Shape output = SHAPE(N, OH, OW, OC);
    infer_output(check, 0, &output);

    if (check->version < TOSA_1_0 &&
        check_length(check, "out_shape", attributes->out_shape.count, 4)) {
        const int32_t *stated = attributes->out_shape.items;
        Shape out_shape = SHAPE(stated[0], stated[1], stated[2], stated[3]);
        ERROR_IF(check, !shape_merge(&out_shape, &output),
                 "out_shape is %s, but the inputs and attributes give %s",
                 shape_text(&out_shape).text, shape_text(&output).text);
    }
}

void check_fully_connected(Check *check)
{
    const Dim N = check->in[INPUT]->shape.dims[0], OC = check->in[WEIGHT]->shape.dims[0];
    check_bias_and_zero_points(check, OC);
    infer_output(check, 0, &SHAPE(N, OC));
}

void check_matmul(Check *check)
{
    const Dim *A = check->in[0]->shape.dims, *B = check->in[1]->shape.dims;
    check_zero_point(check, 2);
    check_zero_point(check, 3);
    infer_output(check, 0, &SHAPE(A[0], A[1], B[2]));
}

void check_pool(Check *check)
{
    const Attributes *attributes = check->attributes;
    check_pad_level(check, attributes->pad);
    if (!check_length(check, "pad", attributes->pad.count, 4) ||
        !check_length(check, "stride", attributes->stride.count, 2) ||
        !check_length(check, "kernel", attributes->kernel.count, 2))
        return;
    Shape output = check->in[INPUT]->shape;
    for (int axis = 0; axis < 2; axis++)
        output.dims[1 + axis] =
            window_output_size(check, axis, 2, attributes->kernel.items[axis], 1);
    for (int side = 0; side < 4; side++) {
        const Dim pad = attributes->pad.items[side], kernel = attributes->kernel.items[side / 2];
        ERROR_IF(check, pad >= kernel, "a pad of %ld along %c, for a kernel of %ld", pad,
                 axis_name(side / 2, 2), kernel);
    }
    infer_output(check, 0, &output);
}

void check_avg_pool2d(Check *check)
{
    check_zero_point(check, 1);
    check_zero_point(check, 2);
    check_pool(check);
}

static bool is_power_of_two(Dim size)
{
    return (size & (size - 1)) == 0;
}

void check_fft(Check *check)
{
    const Dim *input = check->in[INPUT]->shape.dims;
    const Dim N = input[0], H = input[1], W = input[2];
    LEVEL_CHECK(check, H, max_kernel);
    LEVEL_CHECK(check, W, max_kernel);
    ERROR_IF(check, !is_power_of_two(H), "H is %ld", H);
    ERROR_IF(check, !is_power_of_two(W), "W is %ld", W);
    const Shape output = SHAPE(N, H, check->node->op == OP_RFFT2D ? W / 2 + 1 : W);
    infer_output(check, 0, &output);
    infer_output(check, 1, &output);
}

static Dim resized_size(Check *check, int axis)
{
    const Tensor *scales = check->in[1], *offsets = check->in[2], *borders = check->in[3];
    if (!scales->data || !offsets->data || !borders->data)
        return DIM_OPEN;
    const char name = axis_name(axis, 2);
    const Dim size = check->in[INPUT]->shape.dims[1 + axis];
    const Dim scale_n = tensor_int(scales, (Dim)2 * axis),
              scale_d = tensor_int(scales, (Dim)2 * axis + 1);
    const Dim offset = tensor_int(offsets, axis), border = tensor_int(borders, axis);

    if (ERROR_IF(check, scale_n <= 0 || scale_d <= 0, "the scale along %c is %ld/%ld", name,
                 scale_n, scale_d))
        return DIM_OPEN;
    LEVEL_CHECK(check, scale_n / scale_d, max_scale);
    ERROR_IF(check, scale_n > (1 << 11), "scale_%c_n is %ld", name, scale_n);
    ERROR_IF(check, scale_d >= 16 * scale_n, "the scale along %c is %ld/%ld", name, scale_n,
             scale_d);
    ERROR_IF(check, offset < -scale_n || offset >= 16 * scale_n,
             "offset_%c is %ld and scale_%c_n is %ld", name, offset, name, scale_n);
    ERROR_IF(check, border < -16 * scale_n || border >= scale_n,
             "border_%c is %ld and scale_%c_n is %ld", name, border, name, scale_n);
    return count_steps(check, name, (size - 1) * scale_n - offset + border, scale_d);
}

static void check_image_size(Check *check, const Shape *shape)
{
    if (shape->rank == 4) {
        const Dim height = shape->dims[1], width = shape->dims[2];
        ERROR_IF(check, height >= 16384 || width >= 16384, "an image is %ld by %ld", height, width);
    }
}

void check_resize(Check *check)
{
    const Tensor *input = check->in[INPUT], *output = check_output(check, 0);
    Shape shape = input->shape;
    for (int axis = 0; axis < 2; axis++)
        shape.dims[1 + axis] = resized_size(check, axis);
    infer_output(check, 0, &shape);
    check_image_size(check, &input->shape);
    check_image_size(check, &output->shape);

    const bool widens = input->type != output->type,
               bilinear = check->attributes->mode == RESIZE_BILINEAR;
    if (!dtype_is_float(input->type))
        ERROR_IF(check, widens != bilinear, "%s to %s is not a signature of mode %s",
                 dtype_name(input->type), dtype_name(output->type),
                 bilinear ? "BILINEAR" : "NEAREST");
}
