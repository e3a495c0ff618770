/* The convolutions, FULLY_CONNECTED and MATMUL, each described as a dot product. */
#include "runtime/dot/dot.h"
#include "runtime/ops/ops.h"

static Axis plain_axis(Dim size)
{
    return (Axis){AXIS_SLIDING, .inputs = size, .outputs = size,
                  .taps = 1,    .stride = 1,    .dilation = 1};
}

/* The input is [N, spatial axes..., channels]. FULLY_CONNECTED has no spatial axis. */
static bool lower_window(Compiler *compiler, const Node *node, WeightLayout layout, AxisKind kind)
{
    Value *const *inputs = node->inputs.items;
    DotProduct dot = {.input = inputs[0],
                      .weights = inputs[1],
                      .bias = inputs[2],
                      .input_zp = inputs[3],
                      .weight_zp = inputs[4],
                      .output = node->outputs.items[0],
                      .accumulator = node->signature->acc,
                      .layout = layout};
    const Shape *input = &dot.input->tensor.shape;
    const Dim *kernel = dot.weights->tensor.shape.dims + (layout == WEIGHTS_BY_COLUMN);
    const Attributes *attributes = &node->attributes;
    const Dim spatial = input->rank - 2, batch_axis = WINDOW_AXES - 1 - spatial;
    for (Dim a = 0; a <= batch_axis; a++)
        dot.axes[a] = plain_axis(a == batch_axis ? input->dims[0] : 1);
    for (Dim a = 0; a < spatial; a++)
        dot.axes[batch_axis + 1 + a] = (Axis){
            .kind = kind,
            .inputs = input->dims[1 + a],
            .outputs = dot.output->tensor.shape.dims[1 + a],
            .taps = kernel[a],
            .stride = attributes->stride.items[a],
            .dilation = kind == AXIS_SLIDING ? attributes->dilation.items[a] : 1,
            .pad = (kind == AXIS_SLIDING ? attributes->pad : attributes->out_pad).items[2 * a],
        };
    return emit_dot_product(compiler, &dot);
}

bool lower_convolution(Compiler *compiler, const Node *node)
{
    return lower_window(compiler, node, WEIGHTS_BY_COLUMN, AXIS_SLIDING);
}

bool lower_depthwise_conv2d(Compiler *compiler, const Node *node)
{
    return lower_window(compiler, node, WEIGHTS_DEPTHWISE, AXIS_SLIDING);
}

bool lower_transpose_conv2d(Compiler *compiler, const Node *node)
{
    return lower_window(compiler, node, WEIGHTS_BY_COLUMN, AXIS_TRANSPOSED);
}

bool lower_matmul(Compiler *compiler, const Node *node)
{
    Value *const *inputs = node->inputs.items;
    const Dim batches = inputs[0]->tensor.shape.dims[0], rows = inputs[0]->tensor.shape.dims[1];
    const Axis paired = {AXIS_PAIRED, .inputs = batches, .outputs = batches, .taps = batches};
    const DotProduct dot = {.input = inputs[0],
                            .weights = inputs[1],
                            .input_zp = inputs[2],
                            .weight_zp = inputs[3],
                            .output = node->outputs.items[0],
                            .accumulator = node->signature->out,
                            .layout = WEIGHTS_BY_TAP,
                            .axes = {plain_axis(1), plain_axis(1), paired, plain_axis(rows)}};
    return emit_dot_product(compiler, &dot);
}
