#include "bench/workload.h"

#include <string.h>

#include "base/random.h"
#include "ref/ref.h"
#include "runtime/buffers.h"
#include "tosa/validate.h"

bool workload_begin(Workload *workload, Error *error)
{
    *workload = (Workload){.graph = graph_create(TOSA_1_0, error)};
    if (workload->graph)
        workload->builder = (Builder){.block = graph_main(workload->graph), .error = error};
    return workload->graph != NULL;
}

void workload_destroy(Workload *workload)
{
    runtime_destroy(workload->program);
    if (workload->graph)
        graph_destroy(workload->graph);
}

bool workload_allocate(Workload *workload, Tensor *tensor, Error *error)
{
    tensor->data = buffer_memory(&workload->graph->arena, tensor_bytes(tensor), error);
    return tensor->data != NULL;
}

/* A large tensor repeats a prime number of values, which is quicker than drawing them all. */
static void fill(Tensor *tensor, const char *name, double low, double high)
{
    enum { PERIOD = 65521 };
    Random random = random_stream(1, name);
    const Dim count = tensor_count(tensor);
    for (Dim i = 0; i < count && i < PERIOD; i++) {
        if (dtype_is_float(tensor->type))
            tensor_set_real(tensor, i, random_real(&random, low, high));
        else
            tensor_set_int(tensor, i, random_between(&random, (int64_t)low, (int64_t)high));
    }
    const size_t size = dtype_size(tensor->type);
    for (Dim i = PERIOD; i < count; i += PERIOD)
        memcpy((char *)tensor->data + (size_t)i * size, tensor->data,
               (size_t)(count - i < PERIOD ? count - i : PERIOD) * size);
}

Value *workload_input(Workload *workload, DType type, const Shape *shape, double low, double high)
{
    Builder *builder = &workload->builder;
    Value *input = build_input(builder, "input", type, shape);
    if (!input)
        return NULL;
    Tensor *tensor = &workload->inputs[builder->block->inputs.count - 1];
    *tensor = input->tensor;
    builder->failed = !workload_allocate(workload, tensor, builder->error);
    if (builder->failed)
        return NULL;
    fill(tensor, input->name, low, high);
    return input;
}

Value *workload_constant(Workload *workload, DType type, const Shape *shape, double low,
                         double high)
{
    Value *constant = build_constant(&workload->builder, "constant", type, shape);
    if (constant)
        fill(&constant->tensor, constant->name, low, high);
    return constant;
}

bool workload_end(Workload *workload, Value *output, Error *error)
{
    build_output(&workload->builder, output);
    if (workload->builder.failed || !graph_validate(workload->graph, LEVEL_NONE, error))
        return false;
    workload->output = workload->expected = output->tensor;
    return workload_allocate(workload, &workload->output, error);
}

bool workload_evaluate(Workload *workload, Threads *threads, Error *error)
{
    Reference *reference = ref_create(workload->graph, &(RefOptions){.threads = threads}, error);
    if (!reference)
        return false;
    const bool done = workload_allocate(workload, &workload->expected, error) &&
                      ref_run(reference, workload->inputs, &workload->expected, error);
    ref_destroy(reference);
    return done;
}

static bool run(void *context, Error *error)
{
    Workload *workload = context;
    return runtime_run(workload->program, workload->inputs, &workload->output, error);
}

bool workload_compile(Workload *workload, const RuntimeOptions *options, Contender *ours,
                      Error *error)
{
    runtime_destroy(workload->program);
    workload->program = runtime_compile(workload->graph, options, error);
    memset(workload->output.data, 0xa5, tensor_bytes(&workload->output));
    *ours = (Contender){run, .context = workload};
    return workload->program != NULL;
}

bool workload_check(const Workload *workload, Error *error)
{
    const Tensor *expected = &workload->expected;
    return memcmp(workload->output.data, expected->data, tensor_bytes(expected)) == 0 ||
           FAIL(error, STATUS_SYSTEM, "the runtime's output is not the reference's");
}
