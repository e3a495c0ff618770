#include "lower/dfloat11/model.h"

#include <string.h>

#include "lower/blocks.h"
#include "lower/dfloat11/layers.h"

enum {
    MATMUL_ROWS = 8,
    MOST_LOOKUPS = 1024,
    SPARSE_TERMS = 2, /* in a sum over the sparse half of an input, on average */
    MOST_NAMES = 12,  /* in the note of a single layer */
};

typedef struct {
    Lowering *lowering;
    const LowerRequest *request;
    WeightStore *store;
    const WeightLayer *layer;
    const char *input_name;
} Site;

static Arena *graph_arena(const Site *site)
{
    return &site->lowering->lowered->graph->arena;
}

/* From [outer, rows, columns] to [outer, columns, rows], in bands that stay in the cache. */
static void swap_last_axes(const uint8_t *from, uint16_t *to, Dim outer, Dim rows, Dim columns)
{
    enum { BAND = 32 };
    for (Dim start = 0; start < outer * rows * columns; start += rows * columns)
        for (Dim band = 0; band < rows; band += BAND)
            for (Dim column = 0; column < columns; column++)
                for (Dim row = band; row < rows && row < band + BAND; row++)
                    memcpy(&to[start + column * rows + row],
                           from + sizeof *to * (size_t)(start + row * columns + column),
                           sizeof *to);
}

/* The weight as a constant of `shape`. In the file, the last axis stands first among the last
 * `moved_axes`, so 1 keeps the order. */
static Value *emit_weight(const Site *site, const Weight *weight, const Shape *shape,
                          int moved_axes)
{
    Lowering *lowering = site->lowering;
    lowering->stem = weight->name;
    Value *constant = emit_constant(lowering, DTYPE_BF16, shape);
    lowering->stem = site->layer->name;
    if (lowering_failed(lowering) || site->request->never_runs)
        return constant;
    const uint8_t *data = store_read(site->store, weight, lowering->builder.error);
    if (!data) {
        lowering_adopt_located_error(lowering);
        return constant;
    }
    const int first = shape->rank - moved_axes, last = shape->rank - 1;
    swap_last_axes(data, constant->tensor.data, axes_size(shape, 0, first), shape->dims[last],
                   axes_size(shape, first, last));
    return constant;
}

/* `shape` is used unless the user has another. */
static Value *emit_layer_input(const Site *site, DType type, const Shape *shape, InputHint hint)
{
    Lowering *lowering = site->lowering;
    for (size_t i = 0; i < site->request->input_count; i++)
        if (strcmp(site->request->inputs[i].name, site->input_name) == 0)
            shape = &site->request->inputs[i].shape;
    Value *input = emit_input(lowering, site->input_name, type, shape);
    hint.input = input;
    if (!lowering_failed(lowering) &&
        !LIST_PUSH(graph_arena(site), &lowering->lowered->hints, hint, lowering->builder.error))
        return lowering_adopt_error(lowering);
    return input;
}

static InputHint hint_for_sums(const Weight *weight)
{
    const Dim terms = (Dim)weight->count / weight->shape.dims[0];
    return (InputHint){.kind = HINT_HALF_SPARSE, .high = divide_up(terms, SPARSE_TERMS)};
}

/* Each half of the height has room for two windows, and the stride divides exactly. */
static Dim image_extent(const WeightLayer *layer, int axis)
{
    const Dim kernel = kernel_extent(&layer->weight->shape, axis), stride = layer->stride[axis];
    const bool is_line = layer->weight->shape.rank == 3;
    if (is_line && axis == 0)
        return 1;
    const Dim least = (kernel + stride) * (axis == 0 || is_line ? 2 : 1);
    return least + (stride - (least + 2 * layer->padding[axis] - kernel) % stride) % stride;
}

/* Under the global bound, the sparse half would be judged as loosely as the dense one. */
static Value *lower_conv2d(const Site *site)
{
    const WeightLayer *layer = site->layer;
    const Shape *stored = &layer->weight->shape;
    const Dim outputs = stored->dims[0], inputs = stored->dims[1];
    Value *input = emit_layer_input(
        site, DTYPE_BF16, &SHAPE(1, image_extent(layer, 0), image_extent(layer, 1), inputs),
        hint_for_sums(layer->weight));
    Convolution convolution = {.groups = 1, .local_bound = true};
    convolution.weights =
        emit_weight(site, layer->weight,
                    &SHAPE(outputs, kernel_extent(stored, 0), kernel_extent(stored, 1), inputs), 3);
    if (layer->bias)
        convolution.bias = emit_weight(site, layer->bias, &SHAPE(outputs), 1);
    for (int axis = 0; axis < 2; axis++) {
        convolution.window.stride[axis] = layer->stride[axis];
        convolution.window.dilation[axis] = 1;
        convolution.window.before[axis] = convolution.window.after[axis] = layer->padding[axis];
    }
    return emit_convolution(site->lowering, input, &convolution);
}

/* TOSA's MATMUL of BF16 gives FP32, and rounding that again would only hide errors. */
static Value *lower_matmul(const Site *site)
{
    Lowering *lowering = site->lowering;
    const WeightLayer *layer = site->layer;
    const Dim outputs = layer->weight->shape.dims[0], inputs = layer->weight->shape.dims[1];
    Value *input = emit_layer_input(site, DTYPE_BF16, &SHAPE(1, MATMUL_ROWS, inputs),
                                    hint_for_sums(layer->weight));
    Value *weights = emit_weight(site, layer->weight, &SHAPE(1, inputs, outputs), 2);
    Value *zero = emit_scalar(lowering, DTYPE_BF16, 0);
    Value *product =
        emit(lowering, OP_MATMUL, OPERANDS(input, weights, zero, zero), DTYPE_FP32, NULL);
    if (!layer->bias)
        return product;
    Value *bias = emit_weight(site, layer->bias, &SHAPE(1, 1, outputs), 1);
    return emit_binary(lowering, OP_ADD, product, emit_cast(lowering, bias, DTYPE_FP32));
}

static Value *lower_gather(const Site *site)
{
    const Weight *weight = site->layer->weight;
    const Dim rows = weight->shape.dims[0];
    Value *indices = emit_layer_input(site, DTYPE_INT32, &SHAPE(1, min_dim(rows, MOST_LOOKUPS)),
                                      (InputHint){.kind = HINT_SPREAD, .high = rows - 1});
    Value *table = emit_weight(site, weight, &SHAPE(1, rows, weight->shape.dims[1]), 1);
    return emit_gather_rows(site->lowering, table, indices);
}

static bool is_asked_for(const LowerRequest *request, const char *output)
{
    for (size_t i = 0; i < request->output_count; i++)
        if (strcmp(request->outputs[i], output) == 0)
            return true;
    return request->output_count == 0;
}

static void lower_layer(Site *site)
{
    static Value *(*const LOWER[])(const Site *) = {[LAYER_CONV2D] = lower_conv2d,
                                                    [LAYER_MATMUL] = lower_matmul,
                                                    [LAYER_GATHER] = lower_gather};
    Lowering *lowering = site->lowering;
    Error *error = lowering->builder.error;
    const char *name = site->layer->name;
    const char *output = arena_printf(graph_arena(site), error, "%s.output", name);
    site->input_name = arena_printf(graph_arena(site), error, "%s.input", name);
    if (!output || !site->input_name) {
        lowering_adopt_error(lowering);
    } else if (is_asked_for(site->request, output)) {
        lowering->origin = lowering->stem = name;
        emit_output(lowering, output, LOWER[site->layer->kind](site));
        lowering->origin = lowering->stem = NULL;
    }
}

void lower_dfloat_model(const char *path, const LowerRequest *request, Lowering *lowering)
{
    Site site = {.lowering = lowering, .request = request};
    Error *error = lowering->builder.error;
    LayerPlan plan;
    if (!layers_plan(graph_arena(&site), path, &request->choices, &plan, error)) {
        lowering_adopt_located_error(lowering);
        return;
    }
    site.store = plan.store;
    for (size_t i = 0; i < plan.layers.count && !lowering_failed(lowering); i++) {
        site.layer = &plan.layers.items[i];
        lower_layer(&site);
    }
    if (lowering->builder.block->outputs.count == 0)
        lowering_fail(lowering, STATUS_BAD_INPUT,
                      "no layer has an output that is asked for; they are named like '%s.output'",
                      plan.layers.items[0].name);
    if (!lowering_failed(lowering) &&
        (!store_finish(plan.store, lowering->lowered, error) ||
         !note_names(graph_arena(&site), lowering->lowered, "tensors of the model in no layer",
                     plan.left_out.items, plan.left_out.count,
                     request->choices.function ? MOST_NAMES : SIZE_MAX, error)))
        lowering_adopt_error(lowering);
}
