#include "tests/fuzz/exercise.h"

#include "base/file.h"
#include "formats/model.h"
#include "harness/backends/built_in.h"
#include "harness/compare.h"
#include "lower/lower.h"
#include "ref/ref.h"
#include "tosa/convert/convert.h"
#include "tosa/validate.h"

enum { MOST_WORK = 200000, MOST_INVOCATIONS = 8, WORK_PER_NODE = 50 };

static double size_of(const Value *value)
{
    return (double)tensor_count(&value->tensor);
}

static double total_size(const ValueList *values)
{
    double size = 0;
    for (size_t i = 0; i < values->count; i++)
        size += size_of(values->items[i]);
    return size;
}

static double terms_per_output(const Node *node)
{
    const Dim *dims = node->inputs.count ? node->inputs.items[0]->tensor.shape.dims : NULL;
    const Tensor *output = node->outputs.count ? &node->outputs.items[0]->tensor : NULL;
    if (!dims || !output)
        return 0;
    switch (node->op) {
    case OP_CONV2D:
    case OP_CONV3D:
    case OP_DEPTHWISE_CONV2D:
    case OP_TRANSPOSE_CONV2D:
        return size_of(node->inputs.items[1]) / (double)output->shape.dims[output->shape.rank - 1];
    case OP_MATMUL: return (double)dims[2];
    case OP_FFT2D:
    case OP_RFFT2D: return 8 * (double)dims[1] * (double)dims[2];
    case OP_AVG_POOL2D:
    case OP_MAX_POOL2D:
        return (double)node->attributes.kernel.items[0] * node->attributes.kernel.items[1];
    default: return 0;
    }
}

/* Roughly, the elements and products that it handles. */
static double node_work(const Node *node)
{
    const Tensor *variable = node->attributes.variable;
    return WORK_PER_NODE + (variable ? (double)tensor_count(variable) : 0) +
           total_size(&node->inputs) + total_size(&node->outputs) * (1 + terms_per_output(node));
}

static double graph_work(const Graph *graph)
{
    double work = 0;
    for (size_t b = 0; b < graph->blocks.count; b++) {
        const Block *block = graph->blocks.items[b];
        for (size_t i = 0; block->is_used && i < block->nodes.count; i++)
            work += node_work(block->nodes.items[i]);
        work += block->is_used ? total_size(&block->inputs) : 0;
    }
    return work;
}

/* Loops and shared blocks repeat their work, so the reference is stopped once it has done enough.
 */
static bool count_work(void *context, const Block *block, const Node *node,
                       const Tensor *const *operands, Error *error)
{
    (void)block, (void)operands;
    double *work = context;
    *work += node_work(node);
    return *work < 4 * MOST_WORK || FAIL(error, STATUS_LIMIT, "the run is too long to fuzz");
}

static bool compare_outputs(const Case *test, const Buffers *got, const Buffers *expected,
                            const char *tier, Outcome *outcome)
{
    const ValueList *outputs = &graph_main(test->graph)->outputs;
    for (size_t i = 0; i < test->invocations.count; i++) {
        for (size_t k = 0; k < outputs->count; k++) {
            const Difference difference =
                tensor_compare(&got->outputs[i][k], &expected->outputs[i][k]);
            if (difference.count == 0)
                continue;
            const Sample *first = &difference.samples[0];
            Error detail;
            error_set(&detail, STATUS_FAULTY, "%s: output '%s', element %lld: %s, not %s", tier,
                      outputs->items[k]->name, (long long)first->offset,
                      element_text(difference.type, first->got).text,
                      element_text(difference.type, first->expected).text);
            return outcome_fault(outcome, "the runtime differs from the reference", detail.message);
        }
    }
    outcome->compared++;
    return true;
}

/* `expected` is NULL for data that breaks a REQUIRE, which may give any values. */
static bool run_tier(Case *test, Tier tier, const Buffers *expected, Outcome *outcome)
{
    const Backend backend = runtime_backend(tier);
    Error error = {0};
    Buffers buffers;
    if (!buffers_create(&test->arena, test, &buffers, &error))
        return outcome_refuse(outcome, &error);
    for (size_t i = 0; expected && i < test->invocations.count; i++)
        for (size_t k = 0; k < graph_main(test->graph)->outputs.count; k++)
            tensor_poison(&buffers.outputs[i][k], &expected->outputs[i][k]);
    if (backend_execute(&backend, test->graph, NULL, &buffers, &error))
        return !expected || compare_outputs(test, &buffers, expected, backend.name, outcome);
    if (expected && error.status != STATUS_LIMIT)
        return outcome_fault(outcome, "the runtime refuses what the reference ran", error.message);
    return outcome_refuse(outcome, &error);
}

static void run(Case *test, Outcome *outcome)
{
    double work = 0;
    Backend reference = REFERENCE_BACKEND;
    reference.settings = &(RefOptions){.node_observer = count_work, .observer_context = &work};
    Error error = {0};
    Buffers expected;
    const bool ran = buffers_create(&test->arena, test, &expected, &error) &&
                     backend_execute(&reference, test->graph, NULL, &expected, &error);
    if (!ran) {
        outcome_refuse(outcome, &error);
        if (error.status != STATUS_UNPREDICTABLE)
            return;
    }
    for (Tier tier = 0; tier < TIER_COUNT; tier++)
        if (!tier_obstacle(tier) && !run_tier(test, tier, ran ? &expected : NULL, outcome))
            return;
}

static void read_back(Bytes content, const char *name, Outcome *outcome)
{
    Error error = {0};
    Graph *graph = model_read_memory(content, name, &error);
    if (!(graph && graph_validate(graph, LEVEL_NONE, &error)) && error.status != STATUS_LIMIT)
        outcome_fault(outcome, "a valid graph was written, and reads back otherwise",
                      error.message);
    graph_destroy(graph);
}

/* Not every graph has a form in each format and version, so a refusal here is not the outcome. */
static void rewrite(const Case *test, size_t variant, Outcome *outcome)
{
    static const struct {
        const char *name;
        Version version;
    } FORMS[] = {{"copy.mlir", TOSA_1_0},  {"copy.json", TOSA_1_0},  {"copy.tosa", TOSA_1_0},
                 {"copy.tosa", TOSA_0_80}, {"copy.json", TOSA_0_70}, {"copy.tosa", TOSA_0_60}};
    const char *name = FORMS[variant % COUNT_OF(FORMS)].name;
    const Version version = FORMS[variant % COUNT_OF(FORMS)].version;
    Error error;
    Graph *graph = graph_convert(test->graph, test->validity.status, version, &error);
    MemoryFile file;
    Bytes content;
    if (graph && memory_file_open(&file, &error)) {
        if (model_print(graph, name, file.stream, &error) &&
            memory_file_content(&file, &content, &error) && test->validity.status == STATUS_OK)
            read_back(content, name, outcome);
        memory_file_close(&file);
    }
    graph_destroy(graph);
}

static bool load(Case *test, const char *path, const CaseOptions *options, Outcome *outcome)
{
    Error error = {0};
    const bool loaded = case_load(test, path, options, &error);
    if (loaded && test->validity.status == STATUS_OK)
        return true;
    const Error *refusal = loaded ? &test->validity : &error;
    if (refusal->status == STATUS_ILLEGAL && is_source_model(path))
        return outcome_fault(outcome, "a source model became an illegal graph", refusal->message);
    return outcome_refuse(outcome, refusal);
}

static double constant_size(const Graph *graph)
{
    double size = 0;
    for (size_t b = 0; b < graph->blocks.count; b++) {
        const ValueList *values = &graph->blocks.items[b]->values;
        for (size_t i = 0; i < values->count; i++)
            size += values->items[i]->tensor.data ? size_of(values->items[i]) : 0;
    }
    return size;
}

void exercise_model(const char *path, CaseOptions options, size_t variant, Outcome *outcome)
{
    /* First without data, since a small file may rightly ask for a great deal. */
    Case test;
    options.graph_only = true;
    const bool is_valid = load(&test, path, &options, outcome);
    const bool is_small = is_valid && graph_work(test.graph) <= MOST_WORK;
    if (test.graph && (is_valid || test.validity.status != STATUS_OK) &&
        constant_size(test.graph) <= MOST_WORK)
        rewrite(&test, variant, outcome);
    case_release(&test);
    if (!is_small)
        return;

    options.graph_only = false;
    options.read_goldens = true;
    if (load(&test, path, &options, outcome) && test.invocations.count <= MOST_INVOCATIONS)
        run(&test, outcome);
    case_release(&test);
}
