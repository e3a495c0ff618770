#include "harness/faults/terms.h"

/* One spatial axis. */
typedef struct {
    Dim input, output, kernel, pad, stride, dilation;
} Axis;

typedef struct {
    const Operation *op;
    Axis axes[3];    /* depth, y and x; one that the operator lacks has size 1 */
    Dim taps, depth; /* a result has `taps` runs of `depth` terms */
    Dim channels;
    Dim groups;    /* of channels that have inputs of their own: DEPTHWISE_CONV2D's C, or 1 */
    Dim positions; /* in one batch */
    int32_t input_zp;
} Layout;

static Axis axis_of(const Operation *op, int axis)
{
    const Op code = op->node->op;
    const Attributes *attributes = op->attributes;
    const Int32List pad = code == OP_TRANSPOSE_CONV2D ? attributes->out_pad : attributes->pad;
    if (axis < 0)
        return (Axis){.input = 1, .output = 1, .kernel = 1, .stride = 1, .dilation = 1};
    return (Axis){
        .input = op->in[0]->shape.dims[1 + axis],
        .output = op->out[0]->shape.dims[1 + axis],
        .kernel = op->in[1]->shape.dims[axis + (code != OP_DEPTHWISE_CONV2D)],
        .pad = pad.items[(ptrdiff_t)2 * axis],
        .stride = attributes->stride.items[axis],
        .dilation = attributes->dilation.count ? attributes->dilation.items[axis] : 1,
    };
}

static Layout layout_of(const Operation *op)
{
    const Shape *input = &op->in[0]->shape, *output = &op->out[0]->shape;
    const Dim input_channels = input->dims[input->rank - 1],
              channels = output->dims[output->rank - 1];
    const bool is_depthwise = op->node->op == OP_DEPTHWISE_CONV2D;
    const int last = (int)op->attributes->stride.count - 1;
    const Axis d = axis_of(op, last - 2), y = axis_of(op, last - 1), x = axis_of(op, last);
    return (Layout){
        .op = op,
        .axes = {d, y, x},
        .taps = d.kernel * y.kernel * x.kernel,
        .depth = is_depthwise ? 1 : input_channels,
        .channels = channels,
        .groups = is_depthwise ? input_channels : 1,
        .positions = shape_size(output) / channels / output->dims[0],
        .input_zp = (int32_t)tensor_int(op->in[op->node->inputs.count - 2], 0),
    };
}

/* A place in the input. Like a position of the output, `source` does not count channels. */
typedef struct {
    TapKind kind;
    Dim source;
} Place;

/* Goes on from `place`, in the axes before `axis`, to what lies under kernel position `k`. */
static Place descend(const Layout *layout, Place place, const Axis *axis, Dim output, Dim k)
{
    Dim input = output * axis->stride - axis->pad + k * axis->dilation;
    if (layout->op->node->op == OP_TRANSPOSE_CONV2D) {
        const Dim spread = output - axis->pad - k;
        const bool is_inside = 0 <= spread && spread <= (axis->input - 1) * axis->stride;
        input = is_inside ? spread / axis->stride : -1;
        if (is_inside && place.kind == TAP_INPUT && spread % axis->stride != 0)
            place.kind = TAP_GAP;
    }
    if (input < 0 || input >= axis->input)
        return (Place){.kind = TAP_PADDING};
    return (Place){place.kind, place.source * axis->input + input};
}

/* `inputs` is [group][term]. */
static void gather_tap(const Layout *layout, Dim tap, Place place, int32_t *inputs, uint8_t *kinds)
{
    const Dim depth = layout->depth;
    for (Dim group = 0; group < layout->groups; group++) {
        const Dim first = (place.source * layout->groups + group) * depth;
        for (Dim i = 0; i < depth; i++) {
            kinds[tap * depth + i] = (uint8_t)place.kind;
            inputs[(group * layout->taps + tap) * depth + i] =
                place.kind == TAP_INPUT ? (int32_t)tensor_int(layout->op->in[0], first + i)
                                        : layout->input_zp;
        }
    }
}

static void gather_inputs(const Layout *layout, Dim position, int32_t *inputs, uint8_t *kinds)
{
    const Axis *d = &layout->axes[0], *y = &layout->axes[1], *x = &layout->axes[2];
    const Dim ox = position % x->output, row = position / x->output;
    const Dim oy = row % y->output, plane = row / y->output;
    const Place in_batch = {TAP_INPUT, plane / d->output};
    Dim tap = 0;
    for (Dim kd = 0; kd < d->kernel; kd++) {
        const Place in_plane = descend(layout, in_batch, d, plane % d->output, kd);
        for (Dim ky = 0; ky < y->kernel; ky++) {
            const Place in_row = descend(layout, in_plane, y, oy, ky);
            for (Dim kx = 0; kx < x->kernel; kx++)
                gather_tap(layout, tap++, descend(layout, in_row, x, ox, kx), inputs, kinds);
        }
    }
}

/* As [batch][channel][term], where only MATMUL has more than one batch. */
static int32_t *gather_weights(const Layout *layout)
{
    const Operation *op = layout->op;
    const Dim size = tensor_count(op->in[1]), terms = layout->taps * layout->depth,
              channels = layout->channels;
    const bool channel_is_last = op->node->op == OP_MATMUL || op->node->op == OP_DEPTHWISE_CONV2D;
    int32_t *weights = arena_allocate(op->scratch, (size_t)size, sizeof *weights, op->error);
    for (Dim i = 0; weights && i < size; i++) {
        const Dim term = i % terms, channel = i / terms % channels, batch = i / terms / channels;
        weights[i] = (int32_t)tensor_int(
            op->in[1], channel_is_last ? (batch * terms + term) * channels + channel : i);
    }
    return weights;
}

int64_t terms_exact_sum(const Terms *terms)
{
    int64_t sum = 0;
    for (Dim i = 0; i < terms->count; i++)
        sum += (terms->inputs[i] - terms->input_zp) * (terms->weights[i] - terms->weight_zp);
    return sum;
}

static int64_t bias_of(const Operation *op, Dim channel)
{
    if (op->node->op == OP_MATMUL)
        return 0;
    return tensor_int(op->in[2], op->in[2]->shape.dims[0] == 1 ? 0 : channel);
}

bool compute_terms(const Operation *op, TermSum *sum)
{
    const Layout layout = layout_of(op);
    const Dim count = layout.taps * layout.depth, channels = layout.channels;
    const int32_t *weights = gather_weights(&layout);
    int32_t *inputs =
        arena_allocate(op->scratch, (size_t)(layout.groups * count), sizeof *inputs, op->error);
    uint8_t *kinds = arena_allocate(op->scratch, (size_t)count, 1, op->error);
    if (!weights || !inputs || !kinds)
        return false;

    Terms terms = {.kinds = kinds,
                   .count = count,
                   .input_zp = layout.input_zp,
                   .weight_zp = tensor_int(op->in[op->node->inputs.count - 1], 0)};
    Tensor *output = op->out[0];
    for (Dim position = 0; position < layout.positions * output->shape.dims[0]; position++) {
        gather_inputs(&layout, position, inputs, kinds);
        const Dim batch = op->node->op == OP_MATMUL ? position / layout.positions : 0;
        for (Dim channel = 0; channel < channels; channel++) {
            terms.inputs = inputs + channel / (channels / layout.groups) * count;
            terms.weights = weights + (batch * channels + channel) * count;
            const uint64_t result = (uint64_t)sum(&terms) + (uint64_t)bias_of(op, channel);
            tensor_set_int(output, position * channels + channel,
                           truncate_to(output->type, result));
        }
    }
    return true;
}

bool compute_wrapping(const Operation *op)
{
    return compute_correctly(op) ||
           (op->error->status == STATUS_UNPREDICTABLE && compute_terms(op, terms_exact_sum));
}

bool compute_wrapping_with_input(const Operation *op, size_t index, const Tensor *input)
{
    Altered altered;
    if (!input || !alter(op, &altered))
        return false;
    altered.in[index] = input;
    return compute_wrapping(&altered.op);
}
