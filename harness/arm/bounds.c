#include "harness/arm/bounds.h"

#include "harness/precision/sums.h"

/* Elementwise functions. `bounds` starts as a copy of the FP64 results. */

static void bound_pow(const Step *step, Tensor *bounds)
{
    for (Dim i = 0; i < tensor_count(bounds); i++) {
        const Point point = {step->in->type, step_operand_at(step, 0, i),
                             step_operand_at(step, 1, i), tensor_real(bounds, i)};
        /* In full precision: the bound is exponential in it, and is itself an output here. */
        const Precision fp64 = {DTYPES[DTYPE_FP64].fraction_bits, DTYPES[DTYPE_FP64].min_exponent};
        const double log_x = elementary(FUNCTION_LOG, fabs(point.x), 0, fp64);
        tensor_set_real(bounds, i, pow_error_bound(&point, log_x));
    }
}

/* constant + slope * |x|. The descriptor has the rest of each rule. */
static void bound_linear(const Step *step, double constant, double slope, Tensor *bounds)
{
    for (Dim i = 0; i < tensor_count(bounds); i++)
        tensor_set_real(bounds, i,
                        constant + (slope > 0 ? slope * fabs(tensor_real(step->in, i)) : 0));
}

static void bound_sin(const Step *step, Tensor *bounds)
{
    for (Dim i = 0; i < tensor_count(bounds); i++)
        tensor_set_real(bounds, i, tensor_real(step->in, i));
}

static void bound_rescale(const Step *step, Tensor *least, Tensor *greatest)
{
    for (Dim i = 0; i < tensor_count(least); i++) {
        const Allowance allowance = rescale_allowance(step, i);
        tensor_set_int(least, i, (int64_t)allowance.low);
        tensor_set_int(greatest, i, (int64_t)allowance.high);
    }
}

/* Dot products, where Arm's model departs from the specification */

/* It counts the padding as input, which widens the bound at the edges. */
static const Tensor *bound_conv2d(Step step)
{
    Node node = *step.node;
    const int32_t *pad = node.attributes.pad.items;
    const Tensor *input = step.in;
    Tensor *padded = step_copy_inputs(&step);
    if (!padded)
        return NULL;
    padded->shape.dims[1] += (Dim)pad[0] + pad[1];
    padded->shape.dims[2] += (Dim)pad[2] + pad[3];
    if (!step_allocate(&step, padded, padded))
        return NULL;
    const Dim H = input->shape.dims[1], W = input->shape.dims[2];
    const size_t pixel = (size_t)input->shape.dims[3] * dtype_size(input->type);
    for (Dim row = 0; row < input->shape.dims[0] * H; row++) {
        const Dim padded_row = row / H * padded->shape.dims[1] + row % H + pad[0];
        memcpy((char *)padded->data + (size_t)(padded_row * padded->shape.dims[2] + pad[2]) * pixel,
               (const char *)input->data + (size_t)(row * W) * pixel, (size_t)W * pixel);
    }
    node.attributes.pad = INT32_LIST(0, 0, 0, 0);
    step.node = &node;
    return dot_product_magnitudes(&step);
}

/* It takes the maximum of the real and of the imaginary input apart. */
static const Tensor *bound_fft2d(Step step)
{
    Node node = *step.node;
    Tensor *in = step_copy_inputs(&step);
    for (size_t i = 0; in && !node.attributes.local_bound && i < node.inputs.count; i++)
        spread_maximum(&in[i], 1);
    node.attributes.local_bound = true;
    step.node = &node;
    return in ? dot_product_magnitudes(&step) : NULL;
}

/* The whole graph */

static const Tensor *report_unsupported(const Step *step, const char *what)
{
    error_set(step->error, STATUS_UNSUPPORTED,
              "%s: the bounds_ files that the descriptor requires cannot be made for %s",
              step->graph->source, what);
    return NULL;
}

static const Tensor *bound_elements(const Step *step, Tensor *results)
{
    Tensor *bounds = arena_allocate(step->arena, 1, sizeof *bounds, step->error);
    if (!bounds || !step_allocate(step, results, bounds))
        return NULL;
    memcpy(bounds->data, results->data, tensor_bytes(results));
    switch (step->node->op) {
    case OP_COS: bound_linear(step, 1, 1, bounds); break;
    case OP_EXP: bound_linear(step, 0, 2, bounds); break;
    case OP_LOG: bound_linear(step, 5, 0, bounds); break;
    case OP_SIGMOID: bound_linear(step, 2, 2, bounds); break;
    case OP_TANH: bound_linear(step, 0, 8, bounds); break;
    case OP_SIN: bound_sin(step, bounds); break;
    case OP_POW: bound_pow(step, bounds); break;
    case OP_RESCALE: bound_rescale(step, results, bounds); break;
    default: return report_unsupported(step, op_name(step->node->op));
    }
    return bounds;
}

static const Tensor *bound_operator(const Step *step, Tensor *results)
{
    const Rule *rule = rule_of(step->node);
    if (rule->is_strict)
        return report_unsupported(step, "an exact result");
    if (rule->fill != fill_dot_product)
        return bound_elements(step, results);
    switch (step->node->op) {
    case OP_CONV2D: return bound_conv2d(*step);
    case OP_FFT2D: return bound_fft2d(*step);
    default: return dot_product_magnitudes(step);
    }
}

const Tensor *arm_bounds(Arena *arena, const Graph *graph, const Tensor *inputs, Tensor *results,
                         Error *error)
{
    const Block *block = graph_main(graph);
    const Node *node = graph_only_operator(graph);
    Step step = {.graph = graph, .node = node, .arena = arena, .error = error};
    if (!node)
        return report_unsupported(&step, "a graph of several operators");
    const size_t input_count = node->inputs.count;
    Tensor *operands =
        arena_allocate(arena, input_count + node->outputs.count, sizeof *operands, error);
    if (!operands)
        return NULL;
    for (size_t i = 0; i < input_count; i++) {
        operands[i] = node->inputs.items[i]->tensor;
        for (size_t k = 0; k < block->inputs.count; k++)
            if (block->inputs.items[k] == node->inputs.items[i])
                operands[i] = inputs[k];
    }
    for (size_t i = 0; i < node->outputs.count; i++)
        operands[input_count + i] = node->outputs.items[i]->tensor;
    step.in = operands;
    step.out = operands + input_count;
    return bound_operator(&step, results);
}
