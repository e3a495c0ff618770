#include "bench/workload.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "ref/ref.h"
#include "runtime/buffers.h"
#include "tosa/builder.h"
#include "tosa/validate.h"

enum { PAD = KERNEL_SIZE / 2 };

static void fill(Tensor *tensor, const char *name)
{
    Random random = random_stream(1, name);
    const DTypeInfo *range = &DTYPES[dtype_size(tensor->type) > 2 ? DTYPE_INT16 : tensor->type];
    for (Dim i = 0, count = tensor_count(tensor); i < count; i++) {
        if (dtype_is_float(tensor->type))
            tensor_set_real(tensor, i, random_real(&random, -1, 1));
        else
            tensor_set_int(tensor, i, random_between(&random, range->min, range->max));
    }
}

static bool allocate_like(Workload *workload, Tensor *tensor, const Tensor *like, Error *error)
{
    *tensor = *like;
    tensor->data = buffer_memory(&workload->graph->arena, tensor_bytes(like), error);
    return tensor->data != NULL;
}

static bool add_peer(Workload *workload, const Tensor *weights, const Tensor *bias, Error *error)
{
    Tensor input = workload->input;
    if (input.type == DTYPE_INT8) {
        /* The same numbers once the zero point is gone, in the form that is fastest for oneDNN. */
        if (!allocate_like(workload, &input, &workload->input, error))
            return false;
        input.type = DTYPE_UINT8;
        for (Dim i = 0, count = tensor_count(&input); i < count; i++)
            tensor_set_int(&input, i, tensor_int(&workload->input, i) - INT8_MIN);
    }
    if (!allocate_like(workload, &workload->peer_output, &workload->output, error))
        return false;
    workload->peer =
        ONEDNN.create(&workload->graph->arena,
                      (Tensor[]){input, *weights, *bias, workload->peer_output}, PAD, error);
    return workload->peer != NULL;
}

static bool evaluate(Workload *workload, Error *error)
{
    Reference *reference = ref_create(workload->graph, &(RefOptions){0}, error);
    if (!reference)
        return false;
    const bool done = ref_run(reference, &workload->input, &workload->expected, error);
    ref_destroy(reference);
    return done;
}

bool workload_create(Workload *workload, Types types, Tier tier, bool with_peer, Error *error)
{
    workload->graph = graph_create(TOSA_1_0, error);
    if (!workload->graph)
        return false;
    Builder builder = {.block = graph_main(workload->graph), .error = error};
    Value *input =
        build_input(&builder, "input", types.in, &SHAPE(1, IMAGE_SIZE, IMAGE_SIZE, CHANNELS));
    Value *weights = build_constant(&builder, "weights", types.weight,
                                    &SHAPE(CHANNELS, KERNEL_SIZE, KERNEL_SIZE, CHANNELS));
    Value *bias = build_constant(&builder, "bias", types.out, &SHAPE(CHANNELS));
    Value *input_zp =
        build_scalar(&builder, "input_zp", types.in, types.in == DTYPE_INT8 ? INT8_MIN : 0);
    Value *weight_zp = build_scalar(&builder, "weight_zp", types.weight, 0);
    const Attributes attributes = {.pad = INT32_LIST(PAD, PAD, PAD, PAD),
                                   .stride = INT32_LIST(1, 1),
                                   .dilation = INT32_LIST(1, 1),
                                   .acc_type = types.acc};
    Value *output =
        build_op(&builder, OP_CONV2D, OPERANDS(input, weights, bias, input_zp, weight_zp),
                 types.out, &attributes);
    build_output(&builder, output);
    if (builder.failed || !graph_validate(workload->graph, LEVEL_NONE, error) ||
        !allocate_like(workload, &workload->input, &input->tensor, error) ||
        !allocate_like(workload, &workload->output, &output->tensor, error) ||
        !allocate_like(workload, &workload->expected, &output->tensor, error))
        return false;
    fill(&workload->input, "input");
    fill(&weights->tensor, "weights");
    fill(&bias->tensor, "bias");
    workload->program = runtime_compile(workload->graph, &(RuntimeOptions){.tier = tier}, error);
    return workload->program && evaluate(workload, error) &&
           (!with_peer || add_peer(workload, &weights->tensor, &bias->tensor, error));
}

void workload_destroy(Workload *workload)
{
    runtime_destroy(workload->program);
    if (workload->graph)
        graph_destroy(workload->graph);
}

bool workload_check(const Workload *workload, Error *error)
{
    const Tensor *expected = &workload->expected;
    return memcmp(workload->output.data, expected->data, tensor_bytes(expected)) == 0 ||
           FAIL(error, STATUS_SYSTEM, "the runtime's %s output is not the reference's",
                dtype_name(expected->type));
}

bool workload_check_peer(const Workload *workload, Error *error)
{
    /* Float sums are about 8, and oneDNN fuses and reorders them. Integers must be equal. */
    const double tolerance = 1e-3;
    if (!ONEDNN.fetch_output(workload->peer, error))
        return false;
    for (Dim i = 0, count = tensor_count(&workload->expected); i < count; i++) {
        const double actual = tensor_real(&workload->peer_output, i),
                     expected = tensor_real(&workload->expected, i);
        if (!(fabs(actual - expected) <= tolerance))
            return FAIL(error, STATUS_SYSTEM, "%s gives %g where the reference gives %g",
                        ONEDNN.name, actual, expected);
    }
    return true;
}
