/* Operators that pass once over large tensors, beside memcpy or a loop over libm. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench/rows.h"

typedef struct {
    const char *name; /* NULL ends a list */
    Op op;
    DType in, out;
    Attributes attributes;
    Shape shape;              /* if not LARGE */
    bool is_by_channel;       /* the second operand */
    float (*function)(float); /* the peer's */
} Stream;

static const Shape LARGE = {4, {1, 128, 128, 256}};

#define I8 DTYPE_INT8
#define I16 DTYPE_INT16
#define I32 DTYPE_INT32
#define F16 DTYPE_FP16
#define B16 DTYPE_BF16
#define F32 DTYPE_FP32
#define PERMS(...)                                    \
    {                                                 \
        .perms = {(const int32_t[]){__VA_ARGS__}, 4 } \
    }

static const Stream ELEMENTWISE[] = {
    {"add-int32", OP_ADD, I32, .out = I32},
    {"add-fp32", OP_ADD, F32, .out = F32},
    {"add-fp32-broadcast", OP_ADD, F32, F32, .is_by_channel = true},
    {"add-bf16", OP_ADD, B16, .out = B16},
    {"mul-int8", OP_MUL, I8, .out = I32},
    {"mul-fp32", OP_MUL, F32, .out = F32},
    {"mul-fp16", OP_MUL, F16, .out = F16},
    {"maximum-fp32", OP_MAXIMUM, F32, .out = F32},
    {"greater-fp32", OP_GREATER, F32, .out = DTYPE_BOOL},
    {"clamp-int8", OP_CLAMP, I8, I8, .attributes = {.max_val = 100}},
    {"clamp-fp32", OP_CLAMP, F32, F32, .attributes = {.max_val = 6}},
    {0},
};

static const Stream RESCALES[] = {
    {"int32-int8", OP_RESCALE, I32, I8, .attributes = {.rounding_mode = ROUND_SINGLE}},
    {"int32-int8-channels",
     OP_RESCALE,
     I32,
     I8,
     {.rounding_mode = ROUND_DOUBLE},
     .is_by_channel = true},
    {"int8-int32", OP_RESCALE, I8, I32, .attributes = {.rounding_mode = ROUND_SINGLE}},
    {0},
};

static const Stream CASTS[] = {
    {"int8-fp32", OP_CAST, I8, .out = F32},   {"fp32-int8", OP_CAST, F32, .out = I8},
    {"int32-fp32", OP_CAST, I32, .out = F32}, {"int32-int16", OP_CAST, I32, .out = I16},
    {"fp32-fp16", OP_CAST, F32, .out = F16},  {"fp16-fp32", OP_CAST, F16, .out = F32},
    {"fp32-bf16", OP_CAST, F32, .out = B16},  {0},
};

static const Stream TRANSPOSES[] = {
    {"int8-0312", OP_TRANSPOSE, I8, I8, .attributes = PERMS(0, 3, 1, 2)},
    {"fp16-0312", OP_TRANSPOSE, F16, F16, .attributes = PERMS(0, 3, 1, 2)},
    {"fp32-0312", OP_TRANSPOSE, F32, F32, .attributes = PERMS(0, 3, 1, 2)},
    {"fp32-0231", OP_TRANSPOSE, F32, F32, .attributes = PERMS(0, 2, 3, 1)},
    {"fp32-0213", OP_TRANSPOSE, F32, F32, .attributes = PERMS(0, 2, 1, 3)},
    {0},
};

static const Stream REDUCTIONS[] = {
    {"sum-int32-inner", OP_REDUCE_SUM, I32, I32, .attributes = {.axis = 3}},
    {"sum-int32-outer", OP_REDUCE_SUM, I32, I32, .attributes = {.axis = 1}},
    {"sum-fp32-inner", OP_REDUCE_SUM, F32, F32, .attributes = {.axis = 3}},
    {"sum-fp32-outer", OP_REDUCE_SUM, F32, F32, .attributes = {.axis = 1}},
    {"max-int8-inner", OP_REDUCE_MAX, I8, I8, .attributes = {.axis = 3}},
    {"max-fp32-inner", OP_REDUCE_MAX, F32, F32, .attributes = {.axis = 3}},
    {"max-fp32-outer", OP_REDUCE_MAX, F32, F32, .attributes = {.axis = 1}},
    {0},
};

static const Stream ORDERED_SUMS[] = {
    {"fp32-to-1", OP_REDUCE_SUM, F32, F32, {.axis = 1}, .shape = {2, {1, 1 << 22}}},
    {"fp32-to-8", OP_REDUCE_SUM, F32, F32, {.axis = 1}, .shape = {2, {8, 1 << 19}}},
    {0},
};

static float sigmoid(float x)
{
    return 1 / (1 + expf(-x));
}

static float reciprocal_root(float x)
{
    return 1 / sqrtf(x);
}

#define FUNCTION(name, op, type, peer)                                    \
    {                                                                     \
        name, op, type, type, .shape = {1, {1 << 19}}, .function = (peer) \
    }

static const Stream FUNCTIONS[] = {
    FUNCTION("exp", OP_EXP, F32, expf),
    FUNCTION("log", OP_LOG, F32, logf),
    FUNCTION("sin", OP_SIN, F32, sinf),
    FUNCTION("cos", OP_COS, F32, cosf),
    FUNCTION("tanh", OP_TANH, F32, tanhf),
    FUNCTION("erf", OP_ERF, F32, erff),
    FUNCTION("sigmoid", OP_SIGMOID, F32, sigmoid),
    FUNCTION("rsqrt", OP_RSQRT, F32, reciprocal_root),
    FUNCTION("pow", OP_POW, F32, NULL),
    {0},
};

static const Stream *stream_of(const Row *row, size_t item)
{
    return (const Stream *)row->details + item;
}

static bool name_stream(const Row *row, size_t item, ItemName *name)
{
    const char *text = stream_of(row, item)->name;
    return text && snprintf(name->text, sizeof name->text, "%s", text) > 0;
}

static Value *add_input(const Stream *stream, const Shape *shape, Workload *workload)
{
    const bool is_positive = stream->op == OP_LOG || stream->op == OP_RSQRT || stream->op == OP_POW;
    const double bound = dtype_is_float(stream->in) ? 8 : stream->in == I8 ? 127 : 30000;
    return workload_input(workload, stream->in, shape, is_positive ? 1e-3 : -bound, bound);
}

static bool build(const Row *row, size_t item, Workload *workload, Error *error)
{
    const Stream *stream = stream_of(row, item);
    const Shape *shape = stream->shape.rank ? &stream->shape : &LARGE;
    const Dim channels = stream->is_by_channel ? shape->dims[shape->rank - 1] : 1;
    Builder *builder = &workload->builder;
    Attributes attributes = stream->attributes;
    attributes.nan_mode = NAN_PROPAGATE;
    Value *operands[5] = {add_input(stream, shape, workload)};
    size_t count = 1;
    switch (stream->op) {
    case OP_RESCALE:
        attributes.scale32 = true;
        attributes.per_channel = stream->is_by_channel;
        const double shift = stream->in == I8 ? 20 : 39;
        operands[count++] = workload_constant(workload, I32, &SHAPE(channels), 1 << 30, INT32_MAX);
        operands[count++] = workload_constant(workload, I8, &SHAPE(channels), shift, shift + 2);
        operands[count++] = build_scalar(builder, "input_zp", stream->in, stream->in == I8 ? 3 : 0);
        operands[count++] =
            build_scalar(builder, "output_zp", stream->out, stream->out == I8 ? 3 : 0);
        break;
    case OP_ADD:
    case OP_MUL:
    case OP_MAXIMUM:
    case OP_GREATER:
    case OP_POW:
        operands[count++] =
            add_input(stream, stream->is_by_channel ? &SHAPE(1, 1, 1, channels) : shape, workload);
        if (stream->op == OP_MUL)
            operands[count++] = build_scalar(builder, "shift", I8, 0);
        break;
    default: break;
    }
    return workload_end(
        workload,
        build_op(builder, stream->op, (Operands){operands, count}, stream->out, &attributes),
        error);
}

/* A peer that shares its range out evenly among the threads. */
typedef struct {
    Threads *threads;
    RangeTask *task;
    Tensor from, to;
    const float *exponents;
    float (*function)(float);
} Loop;

static void copy_range(void *context, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    const Loop *loop = context;
    memcpy((char *)loop->to.data + begin, (char *)loop->from.data + begin, (size_t)(end - begin));
}

static void call_range(void *context, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    const Loop loop = *(const Loop *)context;
    const float *from = loop.from.data;
    float *to = loop.to.data;
    for (int64_t i = begin; i < end; i++)
        to[i] = loop.function ? loop.function(from[i]) : powf(from[i], loop.exponents[i]);
}

static bool run_loop(void *context, Error *error)
{
    (void)error;
    Loop *loop = context;
    const int64_t count = tensor_count(&loop->to), threads = threads_count(loop->threads);
    threads_for(loop->threads, count, (count + threads - 1) / threads, loop->task, loop);
    return true;
}

static bool add_loop(Workload *workload, const Loop *model, Contender *peer, Error *error)
{
    Loop *loop = arena_allocate(&workload->graph->arena, 1, sizeof *loop, error);
    if (!loop)
        return false;
    *loop = *model;
    *peer = (Contender){run_loop, .context = loop};
    return workload_allocate(workload, &loop->to, error);
}

/* A copy moves each byte twice, so it is half as long as the operator's inputs and output. */
static bool add_copy(const Row *row, size_t item, Workload *workload, Threads *threads,
                     Contender *peer, Error *error)
{
    (void)row;
    (void)item;
    size_t moved = tensor_bytes(&workload->output);
    for (size_t i = 0; i < graph_main(workload->graph)->inputs.count; i++)
        moved += tensor_bytes(&workload->inputs[i]);
    const Tensor bytes = {I8, SHAPE((Dim)moved / 2), NULL};
    Loop loop = {threads, copy_range, bytes, .to = bytes};
    if (!workload_allocate(workload, &loop.from, error))
        return false;
    memset(loop.from.data, 1, moved / 2); /* untouched pages would all be one page of zeros */
    return add_loop(workload, &loop, peer, error);
}

static bool add_libm(const Row *row, size_t item, Workload *workload, Threads *threads,
                     Contender *peer, Error *error)
{
    const Loop loop = {threads,
                       call_range,
                       workload->inputs[0],
                       workload->output,
                       workload->inputs[1].data,
                       stream_of(row, item)->function};
    return add_loop(workload, &loop, peer, error);
}

static const RowKind COPY = {name_stream, build, add_copy, NULL, true},
                     LIBM = {name_stream, build, add_libm, NULL, true};

const Row STREAM_ROWS[] = {
    {"elementwise", "Elementwise", "memcpy", &COPY, ELEMENTWISE, .target = 2},
    {"rescale", "RESCALE", "memcpy", &COPY, RESCALES, .target = 2},
    {"cast", "CAST", "memcpy", &COPY, CASTS, .target = 2},
    {"transpose", "TRANSPOSE", "memcpy", &COPY, TRANSPOSES, .target = 2},
    {"reduce", "Reductions", "memcpy", &COPY, REDUCTIONS, .target = 2},
    {"ordered", "Float sums to under 16 outputs", "memcpy", &COPY, ORDERED_SUMS, .target = 0},
    {"function", "FP32 elementary functions", "libm", &LIBM, FUNCTIONS, .target = 1},
    {0},
};
