#include "ref/dot.h"

#include <stdlib.h>

#include "ref/elements.h"

enum { LANES = 32 }; /* channels at once */

/* How sums and weights are held. All but the last are shortcuts with the same result. */
typedef enum {
    SUMS_INT32,  /* int16_t weights; no sum can overflow */
    SUMS_INT64,  /* the same, for INT48 */
    SUMS_FLOAT,  /* float weights; FP32 sums */
    SUMS_SCALAR, /* Scalar weights, with every rounding and REQUIRE spelled out */
} SumKind;

static const size_t WEIGHT_SIZE[] = {sizeof(int16_t), sizeof(int16_t), sizeof(float),
                                     sizeof(Scalar)};

/* One worker's weights, less their zero point, as [term][width]. */
typedef struct {
    void *weights;
    Dim group; /* which batch and channels they are, or -1 */
} Packed;

typedef struct {
    const DotProducts *products;
    SumKind kind;
    Scalar input_zp, weight_zp;
    Dim channels, width; /* width is LANES, or channels if there are fewer */
    Dim channel_groups;
    Dim positions;  /* that share one batch of weights */
    Packed *packed; /* by worker */
} Plan;

struct Dot {
    const Plan *plan;
    Worker *worker;
    const void *weights;
    Dim first_channel, lanes;
    Dim first_output;
    union {
        int32_t int32[LANES];
        int64_t int64[LANES];
        float fp32[LANES];
        Scalar scalar[LANES];
    } acc;
};

/* Lane `i` of term `k` takes values[k + i * spread]. The shortcuts compute all LANES, so that their
 * loops have a fixed length; lanes past the last channel hold other weights and are ignored. */
INLINE void multiply_accumulate(Dot *dot, const Scalar *values, Dim spread, Dim first_term,
                                Dim count)
{
    const Dim width = dot->plan->width, first = first_term * width;
    const int64_t input_zp = dot->plan->input_zp.i;
    const int16_t *restrict integers = (const int16_t *)dot->weights + first;
    const DType acc_t = dot->worker->op->acc_t;
    __auto_type acc = dot->acc;

    switch (dot->plan->kind) {
    case SUMS_INT32:
        for (Dim k = 0; k < count; k++)
            for (Dim i = 0; i < LANES; i++)
                acc.int32[i] +=
                    (int16_t)(values[k + i * spread].i - input_zp) * integers[k * width + i];
        break;
    case SUMS_INT64:
        for (Dim k = 0; k < count; k++)
            for (Dim i = 0; i < LANES; i++)
                acc.int64[i] +=
                    (int32_t)((int16_t)values[k + i * spread].i * integers[k * width + i]);
        break;
    case SUMS_FLOAT:
        for (Dim k = 0; k < count; k++)
            for (Dim i = 0; i < LANES; i++)
                acc.fp32[i] += (float)values[k + i * spread].f *
                               ((const float *)dot->weights)[first + k * width + i];
        break;
    case SUMS_SCALAR:
        for (Dim k = 0; k < count; k++) {
            for (Dim i = 0; i < dot->lanes; i++) {
                dot->worker->position = dot->first_output + i;
                Scalar value = values[k + i * spread];
                value.i -= dtype_is_float(acc_t) ? 0 : input_zp;
                const Scalar weight = ((const Scalar *)dot->weights)[first + k * width + i];
                acc.scalar[i] = apply_add_s(dot->worker, acc_t, acc.scalar[i],
                                            apply_mul_s(acc_t, value, weight));
            }
        }
        break;
    }
    dot->acc = acc;
}

static void accumulate_depthwise(Dot *dot, Dim offset, Dim tap)
{
    const DotProducts *products = dot->plan->products;
    const Dim M = products->multiplier, first = dot->first_channel;
    Scalar values[LANES] = {0};
    tensor_read(products->input, offset + first / M, (first + dot->lanes - 1) / M - first / M + 1,
                values);
    for (Dim i = dot->lanes - 1; M > 1 && i > 0; i--)
        values[i] = values[(first + i) / M - first / M];
    multiply_accumulate(dot, values, 1, tap, 1);
}

void dot_accumulate(Dot *dot, Dim offset, Dim tap)
{
    const DotProducts *products = dot->plan->products;
    if (products->multiplier) {
        accumulate_depthwise(dot, offset, tap);
        return;
    }
    for (Dim done = 0; done < products->depth; done += RUN) {
        const Dim count = min_dim(RUN, products->depth - done);
        Scalar values[RUN];
        tensor_read(products->input, offset + done, count, values);
        multiply_accumulate(dot, values, 0, tap * products->depth + done, count);
    }
}

/* Stores `count` weights that are neighbours in the tensor, `step` apart in the packed array. */
static void pack_run(const Plan *plan, void *packed, Dim at, Dim step, Dim offset, Dim count)
{
    const Tensor *tensor = plan->products->weight;
    const int64_t zero_point = dtype_is_float(tensor->type) ? 0 : plan->weight_zp.i;
    Scalar weights[RUN];
    tensor_read(tensor, offset, count, weights);
    for (Dim i = 0; i < count; i++, at += step) {
        const Scalar weight = integer(weights[i].i - zero_point);
        if (plan->kind == SUMS_SCALAR)
            ((Scalar *)packed)[at] = weight;
        else if (plan->kind == SUMS_FLOAT)
            ((float *)packed)[at] = (float)weight.f;
        else
            ((int16_t *)packed)[at] = (int16_t)weight.i;
    }
}

static void pack_weights(const Dot *dot, Dim batch, void *packed)
{
    const Plan *plan = dot->plan;
    const DotProducts *products = plan->products;
    const Dim terms = products->taps * products->depth, width = plan->width;
    const Dim start =
        batch * products->batch_stride + dot->first_channel * products->channel_stride;
    if (products->channel_stride == 1) {
        for (Dim term = 0; term < terms; term++)
            pack_run(plan, packed, term * width, 1, start + term * products->term_stride,
                     dot->lanes);
        return;
    }
    for (Dim term = 0; term < terms; term += RUN)
        for (Dim lane = 0; lane < dot->lanes; lane++)
            pack_run(plan, packed, term * width + lane, width,
                     start + lane * products->channel_stride + term, min_dim(RUN, terms - term));
}

static void read_biases(const Dot *dot, Scalar *biases)
{
    const Tensor *bias = dot->plan->products->bias;
    for (Dim i = 0; i < dot->lanes; i++)
        biases[i] = tensor_read_one(bias, bias->shape.dims[0] == 1 ? 0 : dot->first_channel + i);
}

static Scalar sum_of_lane(const Dot *dot, Dim i)
{
    switch (dot->plan->kind) {
    case SUMS_INT32: return integer(dot->acc.int32[i]);
    case SUMS_INT64: return integer(dot->acc.int64[i]);
    case SUMS_FLOAT: return (Scalar){.f = dot->acc.fp32[i]};
    default: return dot->acc.scalar[i];
    }
}

static void compute_position(Dot *dot, Dim position, const Scalar *biases)
{
    const DotProducts *products = dot->plan->products;
    Tensor *output = dot->worker->op->out[0];
    const DType out_t = output->type;
    /* A shortcut is chosen only if no order can overflow, so it may leave the bias to the end. */
    const bool bias_first = products->bias_first && dot->plan->kind == SUMS_SCALAR;

    dot->first_output = position * dot->plan->channels + dot->first_channel;
    memset(&dot->acc, 0, sizeof dot->acc);
    if (bias_first)
        memcpy(dot->acc.scalar, biases, sizeof dot->acc.scalar);
    products->sum(dot, products->context, position);

    Scalar results[LANES];
    for (Dim i = 0; i < dot->lanes; i++) {
        dot->worker->position = dot->first_output + i;
        results[i] = narrow(out_t, sum_of_lane(dot, i));
        if (products->bias && !bias_first)
            results[i] = apply_add_s(dot->worker, out_t, results[i], biases[i]);
    }
    tensor_write(output, dot->first_output, dot->lanes, results);
}

/* An item is one position of one group, and a group is some channels of one batch of weights. */
static void compute_items(Worker *worker, Dim begin, Dim end)
{
    const Plan *plan = worker->context;
    Packed *packed = &plan->packed[worker->index];
    for (Dim item = begin; item < end && !worker->failed;) {
        const Dim group = item / plan->positions, batch = group / plan->channel_groups;
        const Dim first_channel = group % plan->channel_groups * LANES;
        Dot dot = {.plan = plan,
                   .worker = worker,
                   .weights = packed->weights,
                   .first_channel = first_channel,
                   .lanes = min_dim(LANES, plan->channels - first_channel)};
        if (packed->group != group)
            pack_weights(&dot, batch, packed->weights);
        packed->group = group;
        Scalar biases[LANES] = {0};
        if (plan->products->bias)
            read_biases(&dot, biases);

        const Dim group_end = min_dim(end, (group + 1) * plan->positions);
        for (; item < group_end && !worker->failed; item++)
            compute_position(&dot, item + (batch - group) * plan->positions, biases);
    }
}

static int64_t largest_difference(DType type, Scalar zero_point)
{
    const int64_t above = DTYPES[type].max - zero_point.i, below = zero_point.i - DTYPES[type].min;
    return above > below ? above : below;
}

static SumKind choose_kind(const Plan *plan, DType acc_t)
{
    if (dtype_is_float(acc_t))
        return acc_t == DTYPE_FP32 ? SUMS_FLOAT : SUMS_SCALAR;

    const DotProducts *products = plan->products;
    int64_t room = DTYPES[acc_t].max;
    for (Dim i = 0; products->bias_first && i < tensor_count(products->bias); i++)
        room = min_dim(room, DTYPES[acc_t].max - labs(tensor_int(products->bias, i)));
    const int64_t largest_product = largest_difference(products->input->type, plan->input_zp) *
                                    largest_difference(products->weight->type, plan->weight_zp);
    if (products->taps * products->depth > room / largest_product)
        return SUMS_SCALAR;
    return acc_t == DTYPE_INT32 ? SUMS_INT32 : SUMS_INT64;
}

bool dot_products(const Operation *op, const DotProducts *products)
{
    const Shape *shape = &op->out[0]->shape;
    const Dim batches = products->batch_stride ? shape->dims[0] : 1;
    const Dim terms = products->taps * products->depth;
    Plan plan = {
        .products = products,
        .input_zp = tensor_read_one(products->input_zp, 0),
        .weight_zp = tensor_read_one(products->weight_zp, 0),
        .channels = shape->dims[shape->rank - 1],
    };
    plan.kind = choose_kind(&plan, op->acc_t);
    plan.width = min_dim(LANES, plan.channels);
    plan.channel_groups = divide_up(plan.channels, LANES);
    plan.positions = shape_size(shape) / plan.channels / batches;

    const size_t workers = (size_t)threads_count(op->options->threads);
    plan.packed = arena_allocate(op->scratch, workers, sizeof *plan.packed, op->error);
    if (!plan.packed)
        return false;
    for (size_t i = 0; i < workers; i++) {
        void *weights = arena_allocate(op->scratch, (size_t)(terms * plan.width + LANES),
                                       WEIGHT_SIZE[plan.kind], op->error);
        if (!weights)
            return false;
        plan.packed[i] = (Packed){weights, -1};
    }
    return for_each_item(op, batches * plan.channel_groups * plan.positions, terms + LANES,
                         compute_items, &plan);
}
