#include "lower/caffe2/model.h"

#include "lower/caffe2/synthetic/synthetic.h"

/* The same codes as Caffe2 has them, as INT16. */
static Value *emit_unsigned_codes(Lowering *lowering, Value *value)
{
    return emit_rescale(lowering, value, DTYPE_INT16,
                        (Rescaling){FIXED_ONE, .input_zero_point = -CODE_OFFSET});
}

static bool holds_codes(const Blob *blob)
{
    return blob->value && blob->is_quantized && type_of(blob->value) == DTYPE_INT8;
}

static void emit_blob_output(Workspace *workspace, const char *name)
{
    Lowering *lowering = workspace->lowering;
    const Blob *blob = workspace_find(workspace, name);
    if (!blob || !blob->value) {
        lowering_fail(lowering, STATUS_UNSUPPORTED,
                      "the output '%s' is an operator's second output, which is not supported",
                      name);
        return;
    }
    lowering->stem = name;
    if (holds_codes(blob))
        emit_unsigned_output(lowering, name, emit_unsigned_codes(lowering, blob->value),
                             DTYPE_UINT8);
    else
        emit_output(lowering, name, blob->value);
}

static void emit_layer_output(Lowering *lowering, const char *origin, const Blob *blob)
{
    Lowered *lowered = lowering->lowered;
    QuantizedLayer layer = {origin, emit_output(lowering, origin, blob->value), blob->scale,
                            blob->zero_point - CODE_OFFSET};
    if (!lowering_failed(lowering) &&
        !LIST_PUSH(&lowered->graph->arena, &lowered->layers, layer, lowering->builder.error))
        lowering_adopt_error(lowering);
}

void lower_net_model(const char *path, const LowerRequest *request, Lowering *lowering)
{
    NetModel model;
    if (!net_model_read(path, request, lowering, &model)) {
        lowering_adopt_located_error(lowering);
        return;
    }
    Workspace workspace = {.lowering = lowering, .integer_only = request->choices.integer_only};
    schedule_lower_weights(&model.weights, &workspace);
    for (size_t i = 0; i < model.inputs.count; i++) {
        const GivenInput *input = &model.inputs.items[i];
        Value *value = emit_input(lowering, input->name, input->type, &input->shape);
        workspace_define(&workspace, input->name, (Blob){.value = value});
    }
    if (model.missing.count > 0)
        define_synthetic_weights(&model, &workspace);

    size_t count = model.net.operators.count;
    Blob *layers = lowering_allocate(lowering, count, sizeof *layers);
    if (!layers)
        return;
    schedule_lower(&model.needed, &workspace, layers);
    for (size_t i = 0; i < model.outputs.count; i++)
        emit_blob_output(&workspace, model.outputs.items[i]);
    for (size_t i = 0; request->layers_are_outputs && i < count; i++)
        if (holds_codes(&layers[i]) && !is_constant(layers[i].value))
            emit_layer_output(lowering, model.needed.origins[i], &layers[i]);
}
