/* Faults in which inputs meet which weights, and in what stands where there is no input. */
#include "harness/faults/folds.h"
#include "harness/faults/terms.h"

#define POOL_OPS OP_AVG_POOL2D, OP_MAX_POOL2D

static void copy_element(Tensor *to, Dim at, const Tensor *from, Dim source)
{
    memcpy(element_at(to, at), element_at(from, source), dtype_size(to->type));
}

/* Padding */

/* With `value` in place of the zero point at each tap of this kind. */
static int64_t sum_filled(const Terms *terms, TapKind kind, int64_t value)
{
    int64_t weights = 0;
    for (Dim i = 0; i < terms->count; i++)
        weights += terms->kinds[i] == kind ? terms->weights[i] - terms->weight_zp : 0;
    return terms_exact_sum(terms) + (value - terms->input_zp) * weights;
}

static int64_t sum_with_zero_padding(const Terms *terms)
{
    return sum_filled(terms, TAP_PADDING, 0);
}

static int64_t sum_with_zero_gaps(const Terms *terms)
{
    return sum_filled(terms, TAP_GAP, 0);
}

static int64_t sum_padded_after_subtracting(const Terms *terms)
{
    return sum_filled(terms, TAP_PADDING, 2 * terms->input_zp);
}

TERMS_BODY(pad_with_zero, sum_with_zero_padding)
TERMS_BODY(fill_gaps_with_zero, sum_with_zero_gaps)
TERMS_BODY(pad_after_subtracting, sum_padded_after_subtracting)

static bool is_int8_1x1(const Node *node)
{
    const Dim *kernel = node->inputs.items[1]->tensor.shape.dims;
    return takes_int8(node) && kernel[0] == 1 && kernel[1] == 1;
}

/* Attributes. The output keeps its shape, so a window may leave the input altogether. */

static bool compute_windows(const Operation *op)
{
    switch (op->node->op) {
    case OP_AVG_POOL2D: return compute_folds(op, folded_average);
    case OP_MAX_POOL2D: return compute_correctly(op);
    default: return compute_wrapping(op);
    }
}

/* The padding that is put before `axis`, of `axes`. What comes after it changes no result. */
typedef int32_t PadReader(const int32_t *pad, size_t axis, size_t axes);

static bool compute_with_pad(const Operation *op, PadReader *read)
{
    Altered altered;
    if (!alter(op, &altered))
        return false;
    Int32List *pad =
        op->node->op == OP_TRANSPOSE_CONV2D ? &altered.attributes.out_pad : &altered.attributes.pad;
    int32_t items[6] = {0};
    for (size_t axis = 0; axis < pad->count / 2; axis++)
        items[2 * axis] = read(pad->items, axis, pad->count / 2);
    pad->items = items;
    return compute_windows(&altered.op);
}

static int32_t read_beginnings_first(const int32_t *pad, size_t axis, size_t axes)
{
    (void)axes;
    return pad[axis];
}

static int32_t read_last_axis_first(const int32_t *pad, size_t axis, size_t axes)
{
    return pad[2 * (axes - 1 - axis)];
}

static int32_t read_other_side(const int32_t *pad, size_t axis, size_t axes)
{
    (void)axes;
    return pad[2 * axis + 1];
}

static int32_t read_crop_of_other_side(const int32_t *pad, size_t axis, size_t axes)
{
    (void)axes;
    const int32_t before = pad[2 * axis], after = pad[2 * axis + 1];
    return (before > 0 ? before : 0) + (after < 0 ? after : 0);
}

static bool pad_beginnings_first(const Operation *op)
{
    return compute_with_pad(op, read_beginnings_first);
}

static bool pad_last_axis_first(const Operation *op)
{
    return compute_with_pad(op, read_last_axis_first);
}

static bool pad_other_side(const Operation *op)
{
    return compute_with_pad(op, read_other_side);
}

static bool crop_other_side(const Operation *op)
{
    return compute_with_pad(op, read_crop_of_other_side);
}

static bool crops(const Node *node)
{
    const int32_t *pad = node->attributes.out_pad.items;
    return pad[0] < 0 || pad[1] < 0 || pad[2] < 0 || pad[3] < 0;
}

static bool compute_with_swapped(const Operation *op, Attribute which)
{
    Altered altered;
    if (!alter(op, &altered))
        return false;
    Int32List *list = attribute_field(&altered.attributes, which);
    const size_t y = list->count - 2, x = list->count - 1;
    int32_t items[3] = {list->items[0]};
    items[y] = list->items[x];
    items[x] = list->items[y];
    list->items = items;
    return compute_windows(&altered.op);
}

static bool swap_strides(const Operation *op)
{
    return compute_with_swapped(op, ATTR_STRIDE);
}

static bool swap_dilations(const Operation *op)
{
    return compute_with_swapped(op, ATTR_DILATION);
}

static bool swap_kernel_sizes(const Operation *op)
{
    if (op_has_attribute(op->node->op, ATTR_KERNEL))
        return compute_with_swapped(op, ATTR_KERNEL);
    Tensor weights = *op->in[1];
    const int y = op->node->op == OP_DEPTHWISE_CONV2D ? 0 : weights.shape.rank - 3;
    weights.shape.dims[y] = op->in[1]->shape.dims[y + 1];
    weights.shape.dims[y + 1] = op->in[1]->shape.dims[y];
    return compute_wrapping_with_input(op, 1, &weights);
}

/* Layouts */

/* A copy in which each matrix of `rows` by `columns` neighbouring elements is transposed. */
static Tensor *transposed(const Operation *op, const Tensor *tensor, Dim rows, Dim columns)
{
    Tensor *copy = scratch_tensor(op, tensor->type, &tensor->shape);
    for (Dim i = 0, count = tensor_count(tensor); copy && i < count; i++) {
        const Dim within = i % (rows * columns);
        copy_element(copy, i - within + within % columns * rows + within / columns, tensor, i);
    }
    return copy;
}

static bool has_multiplier(const Node *node)
{
    const Dim *weights = node->inputs.items[1]->tensor.shape.dims;
    return weights[2] > 1 && weights[3] > 1;
}

/* A sum meets the bias of the channel in which it lands. */
static bool put_multiplier_first(const Operation *op)
{
    const Dim C = op->in[1]->shape.dims[2], M = op->in[1]->shape.dims[3];
    const Tensor *bias = tensor_count(op->in[2]) == 1 ? op->in[2] : transposed(op, op->in[2], M, C);
    const Tensor *moved =
        compute_wrapping_with_input(op, 2, bias) ? transposed(op, op->out[0], C, M) : NULL;
    if (moved)
        tensor_copy(op->out[0], moved);
    return moved;
}

static bool flip_kernel(const Operation *op)
{
    const Tensor *weights = op->in[1];
    const Dim taps = weights->shape.dims[1] * weights->shape.dims[2], IC = weights->shape.dims[3];
    Tensor *flipped = scratch_tensor(op, weights->type, &weights->shape);
    for (Dim i = 0, count = tensor_count(weights); flipped && i < count; i++)
        copy_element(flipped, i, weights, i + (taps - 1 - 2 * (i / IC % taps)) * IC);
    return compute_wrapping_with_input(op, 1, flipped);
}

/* To split a strided kernel into one for each phase, which nobody does for a huge stride. */
static bool can_split_kernel(const Node *node)
{
    const int32_t *stride = node->attributes.stride.items;
    return takes_integers(node) && (Dim)stride[0] * stride[1] <= 256;
}

static bool pad_kernel_with_zero(const Operation *op)
{
    const Tensor *weights = op->in[1];
    Shape shape = weights->shape;
    for (int axis = 1; axis <= 2; axis++) {
        const Dim stride = op->attributes->stride.items[axis - 1];
        shape.dims[axis] = (shape.dims[axis] + stride - 1) / stride * stride;
    }
    Tensor *padded = scratch_tensor(op, weights->type, &shape);
    for (Dim i = 0, count = tensor_count(weights); padded && i < count; i++) {
        const Shape at = shape_coordinates(&weights->shape, i);
        const Dim tap = (at.dims[0] * shape.dims[1] + at.dims[1]) * shape.dims[2] + at.dims[2];
        copy_element(padded, tap * shape.dims[3] + at.dims[3], weights, i);
    }
    return compute_wrapping_with_input(op, 1, padded);
}

static bool reuse_first_batch(const Operation *op)
{
    return compute_wrapping_with_input(op, 1, first_batch_repeated(op, op->in[1]));
}

static bool transpose_b(const Operation *op)
{
    const Dim *dims = op->in[1]->shape.dims;
    return compute_wrapping_with_input(op, 1, transposed(op, op->in[1], dims[2], dims[1]));
}

const Fault WINDOW_FAULTS[] = {
    {"conv-pad-zero", "padding filled with 0 instead of the input zero point",
     FAULT_OPS(CONVOLUTION_OPS), .applies = takes_int8, .compute = pad_with_zero},
    {"pad-beginnings-first", "the padding read as top, left, bottom, right",
     FAULT_OPS(CONVOLUTION_OPS, POOL_OPS), .compute = pad_beginnings_first},
    {"pad-last-axis-first", "the padding read as left, right, top, bottom",
     FAULT_OPS(CONVOLUTION_OPS, POOL_OPS), .compute = pad_last_axis_first},
    {"pad-sides-swapped", "the padding read as bottom, top, right, left",
     FAULT_OPS(CONVOLUTION_OPS, POOL_OPS), .compute = pad_other_side},
    {"stride-swapped", "y and x swapped in the stride", FAULT_OPS(CONVOLUTION_OPS, POOL_OPS),
     .compute = swap_strides},
    {"dilation-swapped", "y and x swapped in the dilation",
     FAULT_OPS(OP_CONV2D, OP_CONV3D, OP_DEPTHWISE_CONV2D), .compute = swap_dilations},
    {"kernel-swapped", "y and x swapped in the kernel's size", FAULT_OPS(CONVOLUTION_OPS, POOL_OPS),
     .compute = swap_kernel_sizes},
    {"depthwise-channel-order", "output channels in the order m*C+c instead of c*M+m",
     FAULT_OPS(OP_DEPTHWISE_CONV2D), .applies = has_multiplier, .compute = put_multiplier_first},
    {"depthwise-1x1-padding",
     "a shortcut for a 1x1 kernel that pads with the zero point after subtracting it",
     FAULT_OPS(OP_DEPTHWISE_CONV2D), .applies = is_int8_1x1, .compute = pad_after_subtracting},
    {"transpose-conv-flipped", "the kernel flipped the wrong way", FAULT_OPS(OP_TRANSPOSE_CONV2D),
     .compute = flip_kernel},
    {"transpose-conv-gaps-zero", "the stride's gaps filled with 0 instead of the input zero point",
     FAULT_OPS(OP_TRANSPOSE_CONV2D), .applies = takes_int8, .compute = fill_gaps_with_zero},
    {"transpose-conv-kernel-pad-zero",
     "the kernel padded to a multiple of the stride with 0 instead of the weight zero point",
     FAULT_OPS(OP_TRANSPOSE_CONV2D), .applies = can_split_kernel, .compute = pad_kernel_with_zero},
    {"transpose-conv-crop-side", "a negative out_pad cropping the wrong side",
     FAULT_OPS(OP_TRANSPOSE_CONV2D), .applies = crops, .compute = crop_other_side},
    {"matmul-batch-stride", "the first batch of B used for every batch", FAULT_OPS(OP_MATMUL),
     .applies = has_batches, .compute = reuse_first_batch},
    {"matmul-b-transposed", "B read as its transpose", FAULT_OPS(OP_MATMUL),
     .compute = transpose_b},
    {0},
};
