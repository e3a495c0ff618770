#include "harness/arm_bounds.h"

#include <math.h>
#include <string.h>

#include "ref/ref.h"
#include "tosa/validate.h"

typedef struct {
    Arena *arena;
    const Graph *graph;
    const Node *node;
    Attributes attributes; /* the node's, which may be changed */
    Tensor *operands;      /* copies, which may be changed */
    Tensor *results;
    Tensor *outputs; /* the bounds, which start as copies of the results */
    Error *error;
} Bounds;

static double normal_min(DType type)
{
    return ldexp(1, DTYPES[type].min_exponent);
}

/* Unlike fmax, it keeps a NaN. */
static double at_least(double value, double least)
{
    return value < least ? least : value;
}

static void fill(Tensor *tensor, double value)
{
    for (Dim i = 0; i < tensor_count(tensor); i++)
        tensor_set_real(tensor, i, value);
}

/* Elementwise functions */

/* The specification's calcAbsErrorBound, with a normal_divisor of 1. */
static double error_bound(DType type, double magnitude, double value, double lower_bound)
{
    if (!isfinite(value) && magnitude == 0)
        return 0;
    double scale = at_least(fabs(magnitude), normal_min(type));
    if (lower_bound > 0)
        scale = at_least(scale, lower_bound / value);
    return ldexp(scale, -DTYPES[type].fraction_bits) * value;
}

static double pow_bound(DType type, double x, double y, double result)
{
    if (x == 0 || y == 0) /* the result is exact */
        return 0;
    const double exponent = y * log(x), base = type == DTYPE_FP32 ? 3 : 1;
    const double product_error = error_bound(type, exponent, 5.5, fabs(0.55 * y));
    return result * expm1(product_error) +
           error_bound(type, result, base + 2 * fabs(exponent + product_error), 0);
}

static double broadcast_element(const Tensor *tensor, const Shape *coordinates)
{
    Dim offset = 0;
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        offset =
            offset * tensor->shape.dims[axis] + coordinates->dims[axis] % tensor->shape.dims[axis];
    return tensor_real(tensor, offset);
}

static bool bound_pow(const Bounds *bounds)
{
    const Tensor *x = &bounds->operands[0], *y = &bounds->operands[1];
    Tensor *output = bounds->outputs;
    for (Dim i = 0; i < tensor_count(output); i++) {
        const Shape at = shape_coordinates(&output->shape, i);
        tensor_set_real(output, i,
                        pow_bound(x->type, broadcast_element(x, &at), broadcast_element(y, &at),
                                  tensor_real(output, i)));
    }
    return true;
}

/* constant + slope * |x|. The descriptor has the rest of each rule. */
static bool bound_linear(const Bounds *bounds, double constant, double slope)
{
    for (Dim i = 0; i < tensor_count(bounds->outputs); i++) {
        const double x = tensor_real(bounds->operands, i);
        tensor_set_real(bounds->outputs, i, constant + (slope > 0 ? slope * fabs(x) : 0));
    }
    return true;
}

static bool bound_sin(const Bounds *bounds)
{
    for (Dim i = 0; i < tensor_count(bounds->outputs); i++)
        tensor_set_real(bounds->outputs, i, tensor_real(bounds->operands, i));
    return true;
}

static double integer_at(const Tensor *tensor, Dim offset, bool is_unsigned)
{
    const double value = tensor_real(tensor, offset % tensor_count(tensor));
    return is_unsigned && value < 0 ? value + ldexp(1, DTYPES[tensor->type].bits) : value;
}

static bool bound_rescale(const Bounds *bounds)
{
    const Tensor *in = bounds->operands;
    const bool input_unsigned = bounds->node->attributes.input_unsigned;
    const bool output_unsigned = bounds->node->attributes.output_unsigned;
    const DTypeInfo *type = &DTYPES[bounds->outputs->type];
    const double minimum = output_unsigned ? 0 : (double)type->min;
    const double maximum = minimum + (double)(type->max - type->min);
    const double input_zp = integer_at(&in[3], 0, input_unsigned);
    const double output_zp = integer_at(&in[4], 0, output_unsigned);
    for (Dim i = 0; i < tensor_count(in); i++) {
        const double x = integer_at(in, i, input_unsigned) - input_zp;
        const double exact = x * integer_at(&in[1], i, false) * exp2(-integer_at(&in[2], i, false));
        const double slack = 0.5 + (3 * fabs(exact) + fabs(exact + output_zp)) * 0x1p-24;
        const double least = ceil(exact - slack + output_zp);
        const double greatest = floor(exact + slack + output_zp);
        tensor_set_int(bounds->results, i, (int64_t)fmin(fmax(least, minimum), maximum));
        tensor_set_int(bounds->outputs, i, (int64_t)fmin(fmax(greatest, minimum), maximum));
    }
    return true;
}

/* Dot products: the same operator on magnitudes, as in tosa_reference_check_dotproduct */

static void take_magnitudes(const Bounds *bounds, size_t count)
{
    for (Tensor *tensor = bounds->operands; tensor < bounds->operands + count; tensor++)
        for (Dim i = 0; i < tensor_count(tensor); i++)
            tensor_set_real(tensor, i,
                            at_least(fabs(tensor_real(tensor, i)), normal_min(tensor->type)));
}

/* Unless the bound is local, each input stands for the largest. */
static void spread_maximum(const Bounds *bounds, Tensor *input)
{
    if (bounds->node->attributes.local_bound)
        return;
    double maximum = 0;
    for (Dim i = 0; i < tensor_count(input) && !isnan(maximum); i++)
        maximum = at_least(tensor_real(input, i), maximum);
    fill(input, maximum);
}

static bool add_values(Block *block, const Tensor *models, size_t count, ValueList *of_block,
                       ValueList *of_node, Error *error)
{
    for (const Tensor *model = models; model < models + count; model++) {
        const char *name = block_unused_name(block, "operand", error);
        Value *value =
            name ? block_add_value(block, name, model->type, &model->shape, error) : NULL;
        if (!value || !LIST_PUSH(&block->graph->arena, of_block, value, error) ||
            !LIST_PUSH(&block->graph->arena, of_node, value, error))
            return false;
    }
    return true;
}

/* Runs the operator alone, in FP64, on the operands as they now are. */
static bool run_again(const Bounds *bounds, Tensor *outputs)
{
    Error *error = bounds->error;
    const Node *model = bounds->node;
    Graph *graph = graph_create(bounds->graph->version, error);
    Block *block = graph ? graph_main(graph) : NULL;
    Node *node = block ? block_add_node(block, model->op, &bounds->attributes, error) : NULL;
    const bool is_built = node &&
                          add_values(block, bounds->operands, model->inputs.count, &block->inputs,
                                     &node->inputs, error) &&
                          add_values(block, &model->outputs.items[0]->tensor, 1, &block->outputs,
                                     &node->outputs, error) &&
                          graph_validate(graph, LEVEL_NONE, error);
    Reference *reference =
        is_built ? ref_create(graph, &(RefOptions){.precise = true}, error) : NULL;
    const bool ok = reference && ref_run(reference, bounds->operands, outputs, error);
    ref_destroy(reference);
    graph_destroy(graph);
    return ok;
}

static bool bound_sum(const Bounds *bounds, size_t operand_count)
{
    take_magnitudes(bounds, operand_count);
    return run_again(bounds, bounds->outputs);
}

/* An implementation may multiply padding by an infinite or NaN weight, so such an output has no
 * bound. It is found by counting those weights that do meet the input. */
static bool unbound_padded(const Bounds *bounds)
{
    Tensor *weight = &bounds->operands[1], *output = bounds->outputs, met = *output;
    const Dim channels = output->shape.dims[output->shape.rank - 1];
    const bool is_channel_last = bounds->node->op == OP_DEPTHWISE_CONV2D;
    Dim *totals = arena_allocate(bounds->arena, (size_t)channels, sizeof *totals, bounds->error);
    met.data = arena_allocate(bounds->arena, 1, tensor_bytes(&met), bounds->error);
    if (!totals || !met.data)
        return false;
    for (Dim i = 0; i < tensor_count(weight); i++) {
        const bool is_special = !isfinite(tensor_real(weight, i));
        totals[is_channel_last ? i % channels : i / (tensor_count(weight) / channels)] +=
            is_special;
        tensor_set_real(weight, i, is_special);
    }
    fill(&bounds->operands[0], 1);
    fill(&bounds->operands[2], 0);
    if (!run_again(bounds, &met))
        return false;
    for (Dim i = 0; i < tensor_count(output); i++)
        if (tensor_real(&met, i) < (double)totals[i % channels])
            tensor_set_real(output, i, NAN);
    return true;
}

static bool bound_convolution(const Bounds *bounds)
{
    take_magnitudes(bounds, 3);
    spread_maximum(bounds, bounds->operands);
    return run_again(bounds, bounds->outputs) && unbound_padded(bounds);
}

/* Arm's model alone counts CONV2D's padding as input here, which widens the bound at the edges. */
static bool bound_conv2d(const Bounds *bounds)
{
    const int32_t *pad = bounds->attributes.pad.items;
    Tensor *input = bounds->operands, padded = *input;
    padded.shape.dims[1] += (Dim)pad[0] + pad[1];
    padded.shape.dims[2] += (Dim)pad[2] + pad[3];
    padded.data = arena_allocate(bounds->arena, (size_t)tensor_count(&padded),
                                 dtype_size(padded.type), bounds->error);
    if (!padded.data)
        return false;
    const Dim H = input->shape.dims[1], W = input->shape.dims[2];
    const size_t pixel = (size_t)input->shape.dims[3] * dtype_size(input->type);
    for (Dim row = 0; row < input->shape.dims[0] * H; row++) {
        const Dim padded_row = row / H * padded.shape.dims[1] + row % H + pad[0];
        memcpy((char *)padded.data + (size_t)(padded_row * padded.shape.dims[2] + pad[2]) * pixel,
               (const char *)input->data + (size_t)(row * W) * pixel, (size_t)W * pixel);
    }
    *input = padded;
    Bounds unpadded = *bounds;
    unpadded.attributes.pad = INT32_LIST(0, 0, 0, 0);
    return bound_convolution(&unpadded);
}

/* The real and the imaginary bound of one output. `cosines` has a turn in 4 * H * W steps. */
static void bound_frequency(const Bounds *bounds, const double *cosines, Dim offset)
{
    const Tensor *real = &bounds->operands[0];
    const Tensor *imaginary = bounds->node->op == OP_FFT2D ? &bounds->operands[1] : NULL;
    const Dim H = real->shape.dims[1], W = real->shape.dims[2], size = H * W;
    const Shape at = shape_coordinates(&bounds->outputs->shape, offset);
    double sums[2] = {0, 0};
    for (Dim i = 0; i < size; i++) {
        const Dim step = (i / W * at.dims[1] % H * W + i % W * at.dims[2] % W * H) * 4;
        const double weights[2] = {cosines[step % (4 * size)], cosines[(step + size) % (4 * size)]};
        for (int part = 0; part < 2; part++) {
            sums[part] += tensor_real(real, at.dims[0] * size + i) * weights[part];
            if (imaginary)
                sums[part] += tensor_real(imaginary, at.dims[0] * size + i) * weights[1 - part];
        }
    }
    for (int part = 0; part < 2; part++)
        tensor_set_real(&bounds->outputs[part], offset, sums[part]);
}

static bool bound_fft(const Bounds *bounds)
{
    const Shape *shape = &bounds->operands[0].shape;
    const Dim steps = 4 * shape->dims[1] * shape->dims[2];
    double *cosines = arena_allocate(bounds->arena, (size_t)steps, sizeof *cosines, bounds->error);
    if (!cosines)
        return false;
    for (Dim i = 0; i < steps; i++) {
        const bool is_zero = i % (steps / 2) == steps / 4;
        cosines[i] =
            is_zero ? normal_min(DTYPE_FP32) : fabs(cos(2 * M_PI * (double)i / (double)steps));
    }
    take_magnitudes(bounds, bounds->node->inputs.count);
    for (size_t i = 0; i < bounds->node->inputs.count; i++)
        spread_maximum(bounds, &bounds->operands[i]);
    for (Dim i = 0; i < tensor_count(bounds->outputs); i++)
        bound_frequency(bounds, cosines, i);
    return true;
}

/* The whole graph */

static bool report_unsupported(const Graph *graph, const char *what, Error *error)
{
    return FAIL(error, STATUS_UNSUPPORTED,
                "%s: the bounds_ files that the descriptor requires cannot be made for %s",
                graph->source, what);
}

static bool bound_operator(const Bounds *bounds)
{
    if (bounds->node->op == OP_RESCALE && bounds->node->attributes.rounding_mode == ROUND_INEXACT)
        return bound_rescale(bounds);
    if (bounds->outputs->type != DTYPE_FP64)
        return report_unsupported(bounds->graph, "an exact result", bounds->error);
    switch (bounds->node->op) {
    case OP_COS: return bound_linear(bounds, 1, 1);
    case OP_EXP: return bound_linear(bounds, 0, 2);
    case OP_LOG: return bound_linear(bounds, 5, 0);
    case OP_SIGMOID: return bound_linear(bounds, 2, 2);
    case OP_TANH: return bound_linear(bounds, 0, 8);
    case OP_SIN: return bound_sin(bounds);
    case OP_POW: return bound_pow(bounds);
    case OP_AVG_POOL2D:
    case OP_REDUCE_SUM: return bound_sum(bounds, 1);
    case OP_MATMUL: return bound_sum(bounds, 2);
    case OP_CONV2D: return bound_conv2d(bounds);
    case OP_CONV3D:
    case OP_DEPTHWISE_CONV2D:
    case OP_TRANSPOSE_CONV2D: return bound_convolution(bounds);
    case OP_FFT2D:
    case OP_RFFT2D: return bound_fft(bounds);
    default: return report_unsupported(bounds->graph, op_name(bounds->node->op), bounds->error);
    }
}

/* The operator that gives all of the block's outputs from its inputs and constants, or NULL. */
static const Node *only_operator(const Block *block)
{
    const Node *node = block->outputs.count ? block->outputs.items[0]->producer : NULL;
    if (!node || node->outputs.count != block->outputs.count)
        return NULL;
    for (size_t i = 0; i < node->outputs.count; i++)
        if (node->outputs.items[i] != block->outputs.items[i])
            return NULL;
    for (size_t i = 0; i < node->inputs.count; i++)
        if (node->inputs.items[i]->producer && !node->inputs.items[i]->tensor.data)
            return NULL;
    return node;
}

static bool copy_data(Arena *arena, Tensor *tensors, size_t count, Error *error)
{
    for (Tensor *tensor = tensors; tensor < tensors + count; tensor++) {
        tensor->data = arena_copy(arena, tensor->data, 1, tensor_bytes(tensor), error);
        if (!tensor->data)
            return false;
    }
    return true;
}

const Tensor *arm_bounds(Arena *arena, const Graph *graph, const Tensor *inputs, Tensor *results,
                         Error *error)
{
    const Block *block = graph_main(graph);
    const Node *node = only_operator(block);
    if (!node) {
        report_unsupported(graph, "a graph of several operators", error);
        return NULL;
    }
    Tensor *operands = arena_allocate(arena, node->inputs.count, sizeof *operands, error);
    Tensor *outputs = arena_copy(arena, results, node->outputs.count, sizeof *results, error);
    if (!operands || !outputs)
        return NULL;
    for (size_t i = 0; i < node->inputs.count; i++) {
        operands[i] = node->inputs.items[i]->tensor;
        for (size_t k = 0; k < block->inputs.count; k++)
            if (block->inputs.items[k] == node->inputs.items[i])
                operands[i] = inputs[k];
    }
    const Bounds bounds = {arena, graph, node, node->attributes, operands, results, outputs, error};
    const bool ok = copy_data(arena, operands, node->inputs.count, error) &&
                    copy_data(arena, outputs, node->outputs.count, error) &&
                    bound_operator(&bounds);
    return ok ? outputs : NULL;
}
