/* The convolutions of ResNet-50 and the depthwise ones of MobileNet, beside oneDNN's. */
#include <math.h>
#include <stdio.h>

#include "bench/peer.h"
#include "bench/rows.h"

typedef struct {
    int32_t size, channels, outputs, kernel, stride; /* a size of 0 ends a list */
} Layer;

static const Layer RESNET[] = {
    {224, 3, 64, 7, 2},   {56, 64, 64, 1, 1},    {56, 64, 64, 3, 1},    {56, 64, 256, 1, 1},
    {56, 256, 64, 1, 1},  {56, 256, 128, 1, 1},  {56, 128, 128, 3, 2},  {56, 256, 512, 1, 2},
    {28, 128, 512, 1, 1}, {28, 512, 128, 1, 1},  {28, 128, 128, 3, 1},  {28, 512, 256, 1, 1},
    {28, 256, 256, 3, 2}, {28, 512, 1024, 1, 2}, {14, 256, 1024, 1, 1}, {14, 1024, 256, 1, 1},
    {14, 256, 256, 3, 1}, {14, 1024, 512, 1, 1}, {14, 512, 512, 3, 2},  {14, 1024, 2048, 1, 2},
    {7, 512, 2048, 1, 1}, {7, 2048, 512, 1, 1},  {7, 512, 512, 3, 1},   {0},
};

static const Layer MOBILENET[] = {
    {112, 32, 32, 3, 1},   {112, 64, 64, 3, 2},
    {56, 128, 128, 3, 1},  {56, 128, 128, 3, 2},
    {28, 256, 256, 3, 1},  {28, 256, 256, 3, 2},
    {14, 512, 512, 3, 1},  {14, 512, 512, 3, 2},
    {7, 1024, 1024, 3, 1}, {0},
};

typedef struct {
    DType in, weight, acc, out;
    double input_low, input_high, weight_low, weight_high;
} Types;

static const Types INT8 = {DTYPE_INT8, DTYPE_INT8, DTYPE_INT32, DTYPE_INT32, -128, 127, -128, 127},
                   INT7 = {DTYPE_INT8, DTYPE_INT8, DTYPE_INT32, DTYPE_INT32, -128, 127, -64, 63},
                   INT48 = {DTYPE_INT16, DTYPE_INT8, DTYPE_INT48, DTYPE_INT48,
                            -32768,      32767,      -128,        127},
                   FP32 = {DTYPE_FP32, DTYPE_FP32, DTYPE_FP32, DTYPE_FP32, -1, 1, -1, 1},
                   BF16 = {DTYPE_BF16, DTYPE_BF16, DTYPE_FP32, DTYPE_BF16, -1, 1, -1, 1},
                   FP16 = {DTYPE_FP16, DTYPE_FP16, DTYPE_FP32, DTYPE_FP16, -1, 1, -1, 1};

typedef struct {
    const Layer *layers;
    const Types *ours, *peers;
} Details;

typedef struct {
    Workload twin; /* the same layer in the peer's types */
    PeerConvolution convolution;
    Peer *peer;
} PeerState;

static bool name_layer(const Row *row, size_t item, ItemName *name)
{
    const Layer *layer = &((const Details *)row->details)->layers[item];
    snprintf(name->text, sizeof name->text, "%dx%dx%d-k%ds%d-%d", layer->size, layer->size,
             layer->channels, layer->kernel, layer->stride, layer->outputs);
    return layer->size != 0;
}

static bool build_layer(const Details *details, size_t item, const Types *types, Workload *workload,
                        Error *error)
{
    const Layer *layer = &details->layers[item];
    const bool is_depthwise = details->layers == MOBILENET;
    const int32_t kernel = layer->kernel, stride = layer->stride, before = kernel / 2;
    /* TOSA allows no row that the last window leaves over. */
    const int32_t after = before ? before - (stride - 1) : 0;
    const Dim size = layer->size - (before ? 0 : stride - 1);
    const Shape filter = is_depthwise ? SHAPE(kernel, kernel, layer->channels, 1)
                                      : SHAPE(layer->outputs, kernel, kernel, layer->channels);
    Builder *builder = &workload->builder;
    Value *input = workload_input(workload, types->in, &SHAPE(1, size, size, layer->channels),
                                  types->input_low, types->input_high);
    Value *weights =
        workload_constant(workload, types->weight, &filter, types->weight_low, types->weight_high);
    Value *bias = workload_constant(workload, types->out, &SHAPE(layer->outputs), types->input_low,
                                    types->input_high);
    Value *input_zp =
        build_scalar(builder, "input_zp", types->in, types->in == DTYPE_INT8 ? INT8_MIN : 0);
    Value *weight_zp = build_scalar(builder, "weight_zp", types->weight, 0);
    const Attributes attributes = {.pad = INT32_LIST(before, after, before, after),
                                   .stride = INT32_LIST(stride, stride),
                                   .dilation = INT32_LIST(1, 1),
                                   .acc_type = types->acc};
    Value *output =
        build_op(builder, is_depthwise ? OP_DEPTHWISE_CONV2D : OP_CONV2D,
                 OPERANDS(input, weights, bias, input_zp, weight_zp), types->out, &attributes);
    if (!workload_end(workload, output, error))
        return false;
    workload->products =
        (double)tensor_count(&workload->output) * (double)shape_size(&filter) / layer->outputs;
    return true;
}

static bool build(const Row *row, size_t item, Workload *workload, Error *error)
{
    const Details *details = row->details;
    return build_layer(details, item, details->ours, workload, error);
}

static void release_twin(void *twin)
{
    workload_destroy(twin);
}

static bool run_peer(void *state, Error *error)
{
    return ONEDNN.run(((PeerState *)state)->peer, error);
}

static bool add_peer(const Row *row, size_t item, Workload *workload, Threads *threads,
                     Contender *peer, Error *error)
{
    if (!ONEDNN.name)
        return true;
    const Details *details = row->details;
    Arena *arena = &workload->graph->arena;
    PeerState *state = arena_allocate(arena, 1, sizeof *state, error);
    if (!state || !arena_defer(arena, release_twin, &state->twin, error) ||
        !workload_begin(&state->twin, error) ||
        !build_layer(details, item, details->peers, &state->twin, error))
        return false;
    Tensor input = state->twin.inputs[0];
    if (input.type == DTYPE_INT8) {
        /* The same numbers once the zero point is gone, in the form that is fastest for oneDNN. */
        input.type = DTYPE_UINT8;
        for (Dim i = 0, count = tensor_count(&input); i < count; i++)
            ((uint8_t *)input.data)[i] ^= 0x80;
    }
    const Node *node = graph_main(state->twin.graph)->outputs.items[0]->producer;
    state->convolution = (PeerConvolution){
        {input, node->inputs.items[1]->tensor, node->inputs.items[2]->tensor, state->twin.output},
        node->attributes.pad.items[0],
        node->attributes.stride.items[0],
        node->op == OP_DEPTHWISE_CONV2D,
        threads_count(threads)};
    state->peer = ONEDNN.create(&state->twin.graph->arena, &state->convolution, error);
    *peer = (Contender){run_peer, .context = state};
    return state->peer != NULL;
}

static bool check_peer(const Row *row, const Workload *workload, void *peer, Error *error)
{
    /* Float sums are below 100, and oneDNN fuses and reorders them. It takes integer sums through
     * FP32, which holds those below 2^24. */
    const double tolerance = 1e-3;
    const Details *details = row->details;
    const PeerState *state = peer;
    if (details->ours != details->peers)
        return true;
    if (!ONEDNN.fetch_output(state->peer, error))
        return false;
    for (Dim i = 0, count = tensor_count(&workload->expected); i < count; i++) {
        const double actual = tensor_real(&state->twin.output, i),
                     expected = tensor_real(&workload->expected, i);
        if (!(fabs(actual - expected) <= tolerance))
            return FAIL(error, STATUS_SYSTEM, "%s gives %g where the reference gives %g",
                        ONEDNN.name, actual, expected);
    }
    return true;
}

static const RowKind KIND = {name_layer, build, add_peer, check_peer, false};

#define DETAILS(layers, ours, peers) \
    &KIND, &(const Details)          \
    {                                \
        layers, &(ours), &(peers)    \
    }

const Row CONVOLUTION_ROWS[] = {
    {"conv-int8", "ResNet-50's convolutions, INT8", "oneDNN INT8", DETAILS(RESNET, INT8, INT8), 1,
     PEAK_INT8, true},
    {"conv-int7", "The same, weights from -64 to 63", "oneDNN INT8", DETAILS(RESNET, INT7, INT7), 1,
     PEAK_INT8, false},
    {"conv-int48", "The same, INT16 x INT8 to INT48", "oneDNN INT8", DETAILS(RESNET, INT48, INT8),
     2.5, PEAK_INT16, true},
    {"conv-fp32", "The same, FP32", "oneDNN FP32", DETAILS(RESNET, FP32, FP32), 1.1, PEAK_SEPARATE,
     false},
    {"conv-bf16", "The same, BF16 with FP32 sums", "oneDNN FP32", DETAILS(RESNET, BF16, FP32), 1.1,
     PEAK_FUSED, false},
    {"conv-fp16", "The same, FP16 with FP32 sums", "oneDNN FP32", DETAILS(RESNET, FP16, FP32), 1.1,
     PEAK_FUSED, false},
    {"depthwise-int8", "MobileNet's depthwise, INT8", "oneDNN INT8", DETAILS(MOBILENET, INT8, INT8),
     1.2, PEAK_INT8, false},
    {"depthwise-fp32", "The same, FP32", "oneDNN FP32", DETAILS(MOBILENET, FP32, FP32), 1.2,
     PEAK_SEPARATE, false},
    {"depthwise-bf16", "The same, BF16 with FP32 sums", "oneDNN FP32",
     DETAILS(MOBILENET, BF16, FP32), 1.2, PEAK_FUSED, false},
    {0},
};
