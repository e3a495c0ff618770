/* CLAMP and RESCALE. */
#include "runtime/kernels/floats.h"
#include "runtime/ops/ops.h"

enum { GRAIN = 1 << 15 }; /* elements that are worth a thread */

typedef struct {
    const Kernels *kernels;
    const Buffer *input, *output;
    Dim count;
    Clamp clamp;
} ClampStep;

static void clamp_range(void *context, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    const ClampStep *step = context;
    const Dim offset = begin * (Dim)dtype_size(step->clamp.type);
    step->kernels->clamp(&step->clamp, (uint8_t *)step->output->data + offset,
                         (const uint8_t *)step->input->data + offset, end - begin);
}

static bool run_clamp(void *state, const Machine *machine, Error *error)
{
    (void)error;
    ClampStep *step = state;
    threads_for(machine->threads, step->count, GRAIN, clamp_range, step);
    return true;
}

static int32_t clamp_operand(DType type, double value)
{
    switch (type) {
    case DTYPE_FP16: return (int32_t)fp16_result((float)value);
    case DTYPE_BF16: return (int32_t)bf16_result((float)value);
    case DTYPE_FP32: return (int32_t)fp32_result((float)value);
    default: return (int32_t)value;
    }
}

bool lower_clamp(Compiler *compiler, const Node *node)
{
    const Tensor *input = &node->inputs.items[0]->tensor;
    const double low = node->attributes.min_val, high = node->attributes.max_val;
    /* An ignored NaN becomes `low`, which then meets `high`: that picks between two zeros. */
    const double nan = node->attributes.nan_mode != NAN_IGNORE ? (double)NAN
                       : low < high                            ? low
                                                               : high;
    const ClampStep step = {
        .kernels = &compiler->machine->kernels,
        .input = compiler_use(compiler, node->inputs.items[0]),
        .output = compiler_use(compiler, node->outputs.items[0]),
        .count = tensor_count(input),
        .clamp = {input->type, clamp_operand(input->type, low), clamp_operand(input->type, high),
                  dtype_is_float(input->type) ? clamp_operand(input->type, nan) : 0},
    };
    return compiler_emit(compiler, run_clamp, &step, sizeof step);
}

typedef struct {
    const Kernels *kernels;
    const Buffer *input, *multiplier, *shift, *input_zp, *output_zp, *output;
    /* The channels' multipliers, then their shifts. Each goes round for long enough that a call of
     * the kernel may start at any channel. */
    const Buffer *scales;
    DType multiplier_type;
    Dim count, channels;
    Rescale rescale;
} RescaleStep;

static void rescale_range(void *context, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    const RescaleStep *step = context;
    Rescale rescale = step->rescale;
    for (Dim at = begin; at < end; at += MAX_RESCALE_COUNT) {
        rescale.multipliers = step->rescale.multipliers + at % step->channels;
        rescale.shifts = step->rescale.shifts + at % step->channels;
        step->kernels->rescale(
            &rescale, (uint8_t *)step->output->data + at * (Dim)dtype_size(rescale.to),
            (const uint8_t *)step->input->data + at * (Dim)dtype_size(rescale.from),
            (int)min_dim(end - at, MAX_RESCALE_COUNT));
    }
}

static void read_parameters(RescaleStep *step)
{
    const Dim length = step->channels + MAX_RESCALE_COUNT;
    int32_t *multipliers = step->scales->data, *shifts = multipliers + length;
    for (Dim c = 0; c < step->channels; c++) {
        const int8_t shift = ((const int8_t *)step->shift->data)[c];
        shifts[c] = shift >= 2 && shift <= 62 ? shift : 2; /* any other breaks a REQUIRE */
        multipliers[c] = step->multiplier_type == DTYPE_INT32
                             ? ((const int32_t *)step->multiplier->data)[c]
                             : ((const int16_t *)step->multiplier->data)[c];
    }
    for (Dim c = step->channels; c < length; c++) {
        shifts[c] = shifts[c - step->channels];
        multipliers[c] = multipliers[c - step->channels];
    }
    step->rescale.multipliers = multipliers;
    step->rescale.shifts = shifts;
    step->rescale.input_zp = buffer_int(step->input_zp, step->rescale.from, 0);
    step->rescale.output_zp = buffer_int(step->output_zp, step->rescale.to, 0);
}

static bool run_rescale(void *state, const Machine *machine, Error *error)
{
    (void)error;
    RescaleStep *step = state;
    read_parameters(step);
    threads_for(machine->threads, step->count, GRAIN, rescale_range, step);
    return true;
}

static DType storage_type(DType type, bool is_unsigned)
{
    if (is_unsigned && type == DTYPE_INT8)
        return DTYPE_UINT8;
    return is_unsigned && type == DTYPE_INT16 ? DTYPE_UINT16 : type;
}

bool lower_rescale(Compiler *compiler, const Node *node)
{
    Value *const *inputs = node->inputs.items;
    const Value *output = node->outputs.items[0];
    const Attributes *attributes = &node->attributes;
    const Dim channels = attributes->per_channel ? tensor_count(&inputs[1]->tensor) : 1;
    const RescaleStep step = {
        .kernels = &compiler->machine->kernels,
        .input = compiler_use(compiler, inputs[0]),
        .multiplier = compiler_use(compiler, inputs[1]),
        .shift = compiler_use(compiler, inputs[2]),
        .input_zp = compiler_use(compiler, inputs[3]),
        .output_zp = compiler_use(compiler, inputs[4]),
        .output = compiler_use(compiler, output),
        .scales = compiler_scratch(compiler, channels + MAX_RESCALE_COUNT, 2 * sizeof(int32_t)),
        .multiplier_type = inputs[1]->tensor.type,
        .count = tensor_count(&output->tensor),
        .channels = channels,
        .rescale = {.from = storage_type(inputs[0]->tensor.type, attributes->input_unsigned),
                    .to = storage_type(output->tensor.type, attributes->output_unsigned),
                    .double_round = attributes->rounding_mode == ROUND_DOUBLE},
    };
    return compiler_emit(compiler, run_rescale, &step, sizeof step);
}
