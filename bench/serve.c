#include "bench/serve.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "bench/rows.h"
#include "harness/cases/case.h"
#include "ref/ref.h"
#include "runtime/buffers.h"

enum { PROGRAMS = 2 };

typedef struct {
    Case test;
    const Tensor *inputs;
    Threads *threads[PROGRAMS];
    Program *programs[PROGRAMS];
    Tensor *outputs[PROGRAMS];
} Network;

/* The products in each element of the operator's result. */
static Dim sum_length(const Node *node)
{
    const Op op = node->op;
    if (op != OP_MATMUL && op != OP_DEPTHWISE_CONV2D && op != OP_CONV2D && op != OP_CONV3D &&
        op != OP_TRANSPOSE_CONV2D)
        return 0;
    const Shape *weights = &node->inputs.items[1]->tensor.shape;
    if (op == OP_MATMUL)
        return weights->dims[1];
    if (op == OP_DEPTHWISE_CONV2D)
        return weights->dims[0] * weights->dims[1];
    const int32_t *stride = node->attributes.stride.items;
    return shape_size(weights) / weights->dims[0] /
           (op == OP_TRANSPOSE_CONV2D ? (Dim)stride[0] * stride[1] : 1);
}

static double count_products(const Block *block)
{
    double products = 0;
    for (size_t i = 0; i < block->nodes.count; i++) {
        const Node *node = block->nodes.items[i];
        const Dim length = sum_length(node);
        if (length > 0)
            products += (double)length * (double)tensor_count(&node->outputs.items[0]->tensor);
    }
    return products;
}

static Tensor *allocate_outputs(Case *test, Error *error)
{
    const ValueList *values = &graph_main(test->graph)->outputs;
    Tensor *outputs = arena_allocate(&test->arena, values->count, sizeof *outputs, error);
    for (size_t i = 0; outputs && i < values->count; i++) {
        outputs[i] = values->items[i]->tensor;
        outputs[i].data = buffer_memory(&test->arena, tensor_bytes(&outputs[i]), error);
        if (!outputs[i].data)
            return NULL;
    }
    return outputs;
}

static bool prepare(Network *network, const char *path, Tier tier, Error *error)
{
    Case *test = &network->test;
    if (!case_load(test, path, &(CaseOptions){.level = LEVEL_NONE}, error))
        return false;
    if (test->invocations.count == 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s: cannot run: %s", path, test->validity.message);
    network->inputs = test->invocations.items[0].inputs;
    network->threads[1] = threads_create(2, error);
    for (int i = 0; network->threads[1] && i < PROGRAMS; i++) {
        const RuntimeOptions options = {tier, .threads = network->threads[i]};
        network->programs[i] = runtime_compile(test->graph, &options, error);
        network->outputs[i] = allocate_outputs(test, error);
        if (!network->programs[i] || !network->outputs[i])
            return false;
    }
    return network->threads[1] != NULL;
}

static bool check(Network *network, Error *error)
{
    const Graph *graph = network->test.graph;
    Tensor *expected = allocate_outputs(&network->test, error);
    Reference *reference =
        expected ? ref_create(graph, &(RefOptions){.threads = network->threads[1]}, error) : NULL;
    if (!reference)
        return false;
    const bool ran = ref_run(reference, network->inputs, expected, error);
    ref_destroy(reference);
    for (size_t i = 0; ran && i < graph_main(graph)->outputs.count; i++) {
        for (int p = 0; p < PROGRAMS; p++) {
            if (memcmp(network->outputs[p][i].data, expected[i].data, tensor_bytes(&expected[i])) !=
                0)
                return FAIL(error, STATUS_SYSTEM, "output %zu is not the reference's", i);
        }
    }
    return ran;
}

/* The geometric mean over ResNet-50's shapes. */
static bool measure_rate(double *rate, Error *error)
{
    const Row *row = CONVOLUTION_ROWS;
    while (strcmp(row->name, "conv-fp32") != 0)
        row++;
    double sum = 0;
    size_t item = 0;
    for (ItemName name; row->kind->name(row, item, &name); item++) {
        Workload workload;
        Contender peer = {0};
        const bool ok = workload_begin(&workload, error) &&
                        row->kind->build(row, item, &workload, error) &&
                        row->kind->add_peer(row, item, &workload, NULL, &peer, error) &&
                        time_contenders(&(Timing){.rounds = 1}, &peer, 1, error);
        workload_destroy(&workload);
        if (!ok || !peer.run) {
            *rate = 0;
            return ok;
        }
        sum += log(workload.products / peer.median);
    }
    *rate = exp(sum / (double)item);
    return true;
}

static bool answer(Network *network, const char *request, double *number, Error *error)
{
    if (strcmp(request, "rate\n") == 0)
        return measure_rate(number, error);
    const int index = request[0] == '2';
    const double start = clock_seconds();
    const bool ok = strcmp(request, "check\n") == 0
                        ? check(network, error)
                        : runtime_run(network->programs[index], network->inputs,
                                      network->outputs[index], error);
    *number = clock_seconds() - start;
    return ok;
}

bool serve_network(const char *path, Tier tier, Error *error)
{
    Network network = {0};
    bool ok = prepare(&network, path, tier, error);
    double number = ok ? count_products(graph_main(network.test.graph)) : 0;
    for (char request[16];
         ok && printf("%.9g\n", number) > 0 && fgets(request, sizeof request, stdin);)
        ok = answer(&network, request, &number, error);
    for (int i = 0; i < PROGRAMS; i++) {
        runtime_destroy(network.programs[i]);
        threads_destroy(network.threads[i]);
    }
    case_release(&network.test);
    return ok;
}
