/* The reductions, ARGMAX and the pools. A job is a row of neighbouring outputs. */
#include <stdalign.h>

#include "runtime/kernels/floats.h"
#include "runtime/kernels/integers.h"
#include "runtime/lanes.h"
#include "runtime/ops/ops.h"
#include "runtime/walk.h"

enum {
    STAGED = 4096,         /* elements that are gathered for one call of a kernel */
    MIN_FOLDED_BYTES = 64, /* of a run; a shorter one does not fill a vector */
    /* Memory keeps up best when it is asked for a little at a time, between the sums. */
    ROWS_AHEAD = 2,
    TURNED_STEPS = 32,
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
    Dim length;           /* of the reduced axis */
    Dim outputs, per_job; /* in a row */
    bool is_in_runs;      /* each reduction's values lie together, not side by side with others' */
    Fold *fold;           /* or NULL */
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

/* Takes `steps` more values into each reduction, from rows that are `step_pitch` elements apart. */
static void advance(const ReductionStep *step, Reductions *reductions, const uint8_t *elements,
                    Dim steps, Dim step_pitch)
{
    alignas(BUFFER_ALIGNMENT) int32_t widened[STAGED];
    const Dim count = reductions->count, size = (Dim)dtype_size(step->type);
    const Dim batch = step_pitch != count ? 1 : steps * count <= STAGED ? steps : STAGED / count;
    for (Dim done = 0; done < steps; done += batch) {
        const Dim now = min_dim(batch, steps - done);
        if (batch == 1 && done + ROWS_AHEAD < steps)
            prefetch(elements + (done + ROWS_AHEAD) * step_pitch * size, count * size);
        const void *lanes = widen(step->kernels, step->type, widened,
                                  elements + done * step_pitch * size, now * count);
        step->kernels->reduce[step->accumulator][step->kind](reductions, lanes, now);
    }
}

/* For reductions that each have their own run: these are turned to lie side by side. */
static void advance_across(const ReductionStep *step, Reductions *reductions, const uint8_t *runs,
                           bool more_follow)
{
    alignas(BUFFER_ALIGNMENT) int32_t turned[TURNED_STEPS * FEW_REDUCTIONS];
    const Dim count = reductions->count, size = (Dim)dtype_size(step->type);
    for (Dim done = 0; done < step->length; done += TURNED_STEPS) {
        const Dim now = min_dim(TURNED_STEPS, step->length - done);
        if (more_follow)
            prefetch(runs + count * (step->length + done) * size, count * now * size);
        Copy *turn = transposer_for(step->kernels, now, count, size);
        turn(turned, runs + done * size, &(Stride){now, 1, count},
             &(Stride){count, step->length, 1});
        advance(step, reductions, (const uint8_t *)turned, now, count);
    }
}

static void store(const ReductionStep *step, const Reductions *reductions, Dim first)
{
    const Value *output = step->node->outputs.items[0];
    const void *lanes = step->kind == BY_ARGMAX ? reductions->indexes : reductions->totals.i32;
    narrow(step->kernels, output->tensor.type, buffer_at(step->output, first, element_size(output)),
           lanes, reductions->count);
}

typedef struct {
    Dim row, first, count; /* `first` is in that row */
} Job;

static Job job_at(const ReductionStep *step, Dim index)
{
    const Dim jobs_in_row = divide_up(step->outputs, step->per_job);
    const Dim first = index % jobs_in_row * step->per_job;
    return (Job){index / jobs_in_row, first, min_dim(step->per_job, step->outputs - first)};
}

static void reduce_jobs(void *state, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    const ReductionStep *step = state;
    const Dim size = (Dim)dtype_size(step->type), run_bytes = step->length * size;
    alignas(BUFFER_ALIGNMENT) Reductions reductions;
    for (Dim index = begin; index < end; index++) {
        const Job job = job_at(step, index);
        const uint8_t *input = buffer_at(step->input, job.row * step->outputs, run_bytes);
        if (step->fold && step->fold(buffer_at(step->output, job.first, size),
                                     input + job.first * run_bytes, job.count, step->length))
            continue;
        start(step, job.count, &reductions);
        if (step->is_in_runs)
            advance_across(step, &reductions, input + job.first * run_bytes, index + 1 < end);
        else
            advance(step, &reductions, input + job.first * size, step->length, step->outputs);
        store(step, &reductions, job.row * step->outputs + job.first);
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
    for (Dim index = begin; index < end; index++) {
        const Job job = job_at(step, index);
        const Dim pixel = job.row, channel = job.first;
        start(step, job.count, &reductions);
        const Dim image = pixel / out[2] / out[1];
        const Extent ys = window_extent(step->node, 0, pixel / out[2] % out[1]);
        const Extent xs = window_extent(step->node, 1, pixel % out[2]);
        for (Dim y = ys.first; y < ys.first + ys.count; y++) {
            const Dim first = ((image * in[1] + y) * in[2] + xs.first) * in[3] + channel;
            advance(step, &reductions, buffer_at(step->input, first, (Dim)dtype_size(step->type)),
                    xs.count, in[3]);
        }
        if (step->kind == BY_SUM)
            (dtype_is_float(step->type) ? average_floats : average_integers)(step, &reductions,
                                                                             ys.count * xs.count);
        store(step, &reductions, pixel * in[3] + channel);
    }
}

/* As many as there is room for, so that the input is read in long runs, if each thread gets a job.
 */
static Dim outputs_per_job(const Compiler *compiler, const Node *node, Dim outputs)
{
    const Dim rows = tensor_count(&node->outputs.items[0]->tensor) / outputs;
    const Dim jobs = max_dim(divide_up(outputs, MAX_REDUCTIONS),
                             divide_up(threads_count(compiler->machine->threads), rows));
    return min_dim(outputs, divide_up(outputs, jobs * BUFFER_ALIGNMENT) * BUFFER_ALIGNMENT);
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
        .per_job = outputs_per_job(compiler, node, outputs),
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
        step.per_job = min_dim(step.outputs, FEW_REDUCTIONS);
        step.is_in_runs = step.outputs > 1;
        if (step.length * (Dim)dtype_size(step.type) >= MIN_FOLDED_BYTES)
            step.fold = step.kernels->fold[step.type][step.kind];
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
