/* The reductions, ARGMAX and the pools. A job is a row of neighbouring outputs. */
#include <stdalign.h>

#include "runtime/kernels/floats.h"
#include "runtime/kernels/integers.h"
#include "runtime/lanes.h"
#include "runtime/ops/ops.h"

enum {
    STAGED = 2048,       /* elements that are gathered for one call of a kernel */
    STRIDED_OUTPUTS = 32 /* in a job, where each has its own run of the input */
};

static const ReductionKind KINDS[OP_COUNT] = {
    [OP_ARGMAX] = BY_ARGMAX,  [OP_AVG_POOL2D] = BY_SUM,         [OP_MAX_POOL2D] = BY_MAX,
    [OP_REDUCE_ALL] = BY_MIN, [OP_REDUCE_ANY] = BY_MAX,         [OP_REDUCE_MAX] = BY_MAX,
    [OP_REDUCE_MIN] = BY_MIN, [OP_REDUCE_PRODUCT] = BY_PRODUCT, [OP_REDUCE_SUM] = BY_SUM,
};

typedef struct {
    const Kernels *kernels;
    const Node *node;
    const Buffer *input, *output;
    const Buffer *input_zp, *output_zp; /* of AVG_POOL2D */
    ReductionKind kind;
    DType type, accumulator;
    Dim length;            /* of the reduced axis */
    Dim outputs, per_job;  /* in a row */
    Dim step_pitch, pitch; /* input elements between a reduction's steps, and between outputs */
} ReductionStep;

static void start(const ReductionStep *step, Dim count, Reductions *reductions)
{
    static const int32_t INTEGERS[REDUCTION_KINDS] = {0, 1, INT32_MIN, INT32_MAX, INT32_MIN};
    static const float FLOATS[REDUCTION_KINDS] = {0, 1, -INFINITY, INFINITY, -INFINITY};
    reductions->count = count;
    reductions->steps_done = 0;
    reductions->ignores_nan = step->kind >= BY_MAX && step->node->attributes.nan_mode == NAN_IGNORE;
    const int32_t first =
        dtype_is_float(step->type)
            ? (int32_t)fp32_bits(reductions->ignores_nan ? NAN : FLOATS[step->kind])
            : INTEGERS[step->kind];
    Copy *copy = step->kernels->copy[LANE_BYTES];
    const Stride one = {.size = 1}, fill = {count, 0, 1};
    copy(&reductions->totals, &first, &one, &fill);
    if (step->kind == BY_ARGMAX)
        copy(reductions->indexes, &(int32_t){0}, &one, &fill);
}

/* Takes `steps` more values into each reduction, from input element `first` on. */
static void advance(const ReductionStep *step, Reductions *reductions, Dim first, Dim steps)
{
    alignas(BUFFER_ALIGNMENT) int32_t gathered[STAGED], widened[STAGED];
    const Dim count = reductions->count, size = (Dim)dtype_size(step->type);
    const bool is_strided = step->pitch > 1 && count > 1;
    const Dim batch = is_strided || step->step_pitch == count ? STAGED / count : 1;
    for (Dim done = 0; done < steps; done += batch) {
        const Dim now = min_dim(batch, steps - done);
        const void *elements = buffer_at(step->input, first + done * step->step_pitch, size);
        if (is_strided) {
            step->kernels->copy[size](gathered, elements, &(Stride){count, step->pitch, 1},
                                      &(Stride){now, step->step_pitch, count});
            elements = gathered;
        }
        step->kernels->reduce[step->accumulator][step->kind](
            reductions, widen(step->kernels, step->type, widened, elements, now * count), now);
    }
}

static void store(const ReductionStep *step, const Reductions *reductions, Dim first)
{
    const Value *output = step->node->outputs.items[0];
    const void *lanes = step->kind == BY_ARGMAX ? reductions->indexes : reductions->totals.i32;
    narrow(step->kernels, output->tensor.type, buffer_at(step->output, first, element_size(output)),
           lanes, reductions->count);
}

/* Starts the reductions of a job. Returns its row, and sets its first output in that row. */
static Dim start_job(const ReductionStep *step, Dim job, Reductions *reductions, Dim *first)
{
    const Dim jobs_in_row = divide_up(step->outputs, step->per_job);
    *first = job % jobs_in_row * step->per_job;
    start(step, min_dim(step->per_job, step->outputs - *first), reductions);
    return job / jobs_in_row;
}

static void reduce_jobs(void *state, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    const ReductionStep *step = state;
    alignas(BUFFER_ALIGNMENT) Reductions reductions;
    for (Dim job = begin, first; job < end; job++) {
        const Dim row = start_job(step, job, &reductions, &first);
        advance(step, &reductions, row * step->outputs * step->length + first * step->pitch,
                step->length);
        store(step, &reductions, row * step->outputs + first);
    }
}

/* The specification's reciprocal_scale and apply_scale_32. */
static void average_integers(const ReductionStep *step, Reductions *sums, Dim window)
{
    const Dim count = min_dim(window, INT32_MAX);
    const int k = count > 1 ? 32 - __builtin_clz((uint32_t)count - 1) : 0;
    const int64_t multiplier = (((INT64_C(1) << 30) + 1) << k) / count;
    const int32_t excess = (int32_t)(count * buffer_int(step->input_zp, step->type, 0));
    const int32_t output_zp = (int32_t)buffer_int(step->output_zp, step->type, 0);
    const int32_t low = (int32_t)DTYPES[step->type].min, high = (int32_t)DTYPES[step->type].max;
    for (Dim i = 0; i < sums->count; i++) {
        const int64_t product = wrapping_sub(sums->totals.i32[i], excess) * multiplier;
        const int32_t mean = (int32_t)shift_to_nearest(product, 30 + k);
        sums->totals.i32[i] = clip(wrapping_add(mean, output_zp), low, high);
    }
}

static void average_floats(const ReductionStep *step, Reductions *sums, Dim window)
{
    const DType type = step->accumulator;
    for (Dim i = 0; i < sums->count; i++)
        sums->totals.f32[i] =
            rounded(type, float_for(type, (double)sums->totals.f32[i] / (double)window));
}

typedef struct {
    Dim first, count;
} Extent;

/* The part of a pool's window that lies inside the input, along spatial axis 0 or 1. */
static Extent window_extent(const Node *node, Dim axis, Dim output)
{
    const Attributes *attributes = &node->attributes;
    const Dim begin = output * attributes->stride.items[axis] - attributes->pad.items[2 * axis];
    const Dim end = min_dim(begin + attributes->kernel.items[axis],
                            node->inputs.items[0]->tensor.shape.dims[1 + axis]);
    return (Extent){max_dim(begin, 0), end - max_dim(begin, 0)};
}

static void pool_jobs(void *state, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    const ReductionStep *step = state;
    const Dim *in = step->node->inputs.items[0]->tensor.shape.dims;
    const Dim *out = step->node->outputs.items[0]->tensor.shape.dims;
    alignas(BUFFER_ALIGNMENT) Reductions reductions;
    for (Dim job = begin, channel; job < end; job++) {
        const Dim pixel = start_job(step, job, &reductions, &channel);
        const Dim image = pixel / out[2] / out[1];
        const Extent ys = window_extent(step->node, 0, pixel / out[2] % out[1]);
        const Extent xs = window_extent(step->node, 1, pixel % out[2]);
        for (Dim y = ys.first; y < ys.first + ys.count; y++)
            advance(step, &reductions, ((image * in[1] + y) * in[2] + xs.first) * in[3] + channel,
                    xs.count);
        if (step->kind == BY_SUM)
            (dtype_is_float(step->type) ? average_floats : average_integers)(step, &reductions,
                                                                             ys.count * xs.count);
        store(step, &reductions, pixel * in[3] + channel);
    }
}

/* For rows of `outputs` reductions, whose values lie side by side. */
static ReductionStep step_for(Compiler *compiler, const Node *node, Dim outputs)
{
    const DType type = node->inputs.items[0]->tensor.type;
    const ReductionKind kind = KINDS[node->op];
    const DType lanes = dtype_is_float(type) ? DTYPE_FP32 : DTYPE_INT32;
    return (ReductionStep){
        .kernels = &compiler->machine->kernels,
        .node = node,
        .input = compiler_use(compiler, node->inputs.items[0]),
        .output = compiler_use(compiler, node->outputs.items[0]),
        .kind = kind,
        .type = type,
        .accumulator = kind >= BY_MAX ? lanes : node->signature->acc,
        .outputs = outputs,
        .per_job = min_dim(outputs, MAX_REDUCTIONS),
        .step_pitch = outputs,
        .pitch = 1,
    };
}

static bool emit_reductions(Compiler *compiler, const char *kernel, RangeTask *task,
                            const ReductionStep *step)
{
    const Dim rows = tensor_count(&step->node->outputs.items[0]->tensor) / step->outputs;
    const Work work = {kernel, NULL, task, rows * divide_up(step->outputs, step->per_job),
                       divide_up(divide_up(GRAIN_ELEMENTS, step->per_job), step->length)};
    return compiler_emit(compiler, work, step, sizeof *step);
}

bool lower_reduction(Compiler *compiler, const Node *node)
{
    const Shape *shape = &node->inputs.items[0]->tensor.shape;
    const int axis = node->attributes.axis;
    ReductionStep step = step_for(compiler, node, axes_size(shape, axis + 1, shape->rank));
    step.length = shape->dims[axis];
    if (step.outputs == 1) {
        step.outputs = axes_size(shape, 0, axis);
        step.per_job = min_dim(step.outputs, STRIDED_OUTPUTS);
        step.pitch = step.length;
    }
    return emit_reductions(compiler, "reduce", reduce_jobs, &step);
}

bool lower_pool(Compiler *compiler, const Node *node)
{
    const int32_t *kernel = node->attributes.kernel.items;
    ReductionStep step = step_for(compiler, node, node->inputs.items[0]->tensor.shape.dims[3]);
    step.length = (Dim)kernel[0] * kernel[1];
    if (node->op == OP_AVG_POOL2D) {
        step.input_zp = compiler_use(compiler, node->inputs.items[1]);
        step.output_zp = compiler_use(compiler, node->inputs.items[2]);
    }
    return emit_reductions(compiler, "pool", pool_jobs, &step);
}
