#include "lower/caffe2/synthetic/synthetic.h"

#include "base/random.h"
#include "lower/caffe2/roles.h"
#include "lower/caffe2/synthetic/channels.h"
#include "lower/caffe2/synthetic/weights.h"

/* The net is lowered a first time with constant inputs, so that folding evaluates it. */
typedef struct {
    const NetModel *model;
    Workspace *real, sample;
    const Dim *channels;
    size_t made;
} Rehearsal;

/* As `test` draws its inputs. */
static void define_sample(Rehearsal *rehearsal, const GivenInput *input)
{
    Lowering *lowering = rehearsal->sample.lowering;
    Value *sample = emit_constant(lowering, DTYPE_FP32, &input->shape);
    if (lowering_failed(lowering))
        return;
    Random random = random_stream(rehearsal->model->request->choices.seed, "sample");
    random = random_stream(random_bits(&random), input->name);
    float *values = sample->tensor.data;
    for (Dim i = 0, count = tensor_count(&sample->tensor); i < count; i++)
        values[i] = (float)random_real(&random, -1, 1);
    workspace_define(&rehearsal->sample, input->name, (Blob){.value = sample});
    lowering_free_spent_constants(lowering, OPERANDS(sample));
}

static void define_weight(Workspace *workspace, const char *name, const SyntheticWeight *weight)
{
    Value *value = emit_borrowed_constant(workspace->lowering, name, &weight->tensor);
    workspace_define(workspace, name,
                     (Blob){value, weight->is_quantized, weight->scale, weight->zero_point});
}

static void supply_weights(Rehearsal *rehearsal, Step *step, Dim channels)
{
    for (size_t i = 0; i < step->op->inputs.count; i++) {
        const char *name = step->op->inputs.items[i];
        if (workspace_find(&rehearsal->sample, name) || !operand_is_weight(step->op, i))
            continue;
        Arena *arena = &rehearsal->real->lowering->lowered->graph->arena;
        SyntheticWeight weight =
            synthesize_weight(&(WeightOrder){step, rehearsal->model, arena, i, channels});
        if (lowering_failed(step->lowering))
            return;
        define_weight(&rehearsal->sample, name, &weight);
        define_weight(rehearsal->real, name, &weight);
        rehearsal->made++;
    }
}

static void rehearse(Rehearsal *rehearsal)
{
    const NetModel *model = rehearsal->model;
    schedule_lower_weights(&model->weights, &rehearsal->sample);
    for (size_t i = 0; i < model->inputs.count; i++)
        define_sample(rehearsal, &model->inputs.items[i]);
    for (size_t i = 0; i < model->net.operators.count; i++) {
        if (!model->needed.origins[i])
            continue;
        Step step = workspace_enter(&rehearsal->sample, &model->net.operators.items[i],
                                    model->needed.origins[i]);
        supply_weights(rehearsal, &step, rehearsal->channels[i]);
        if (rehearsal->made == model->missing.count || lowering_failed(step.lowering))
            return;
        step_lower(&step);
    }
}

void define_synthetic_weights(const NetModel *model, Workspace *workspace)
{
    Lowering *lowering = workspace->lowering;
    lowering->lowered->has_synthetic_weights = true;
    const Dim *channels = plan_channels(model, workspace);
    if (lowering_failed(lowering))
        return;

    Lowering sample;
    Lowered discarded = {0};
    Error error;
    bool ok = lowering_begin(&sample, model->net.source, &discarded, &error);
    if (ok) {
        sample.folds_everything = true;
        rehearse(&(Rehearsal){model, workspace, {.lowering = &sample}, channels, 0});
        ok = lowering_finish(&sample);
    }
    if (ok) {
        graph_destroy(discarded.graph);
    } else {
        *lowering->builder.error = error;
        lowering_adopt_located_error(lowering);
    }
}
