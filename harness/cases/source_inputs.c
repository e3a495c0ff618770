/* The needs of input_ranges.h allow for the worst case in every operator, which over the layers of
 * a real network leaves next to nothing. Here an input is followed forwards instead, only as far as
 * the integers that it becomes. */
#include "harness/cases/source_inputs.h"

#include <math.h>

#include "base/random.h"
#include "harness/cases/input_ranges.h"

static const Interval ANYTHING = {-INFINITY, INFINITY}, USUAL = {-1, 1};
enum { IMPULSE = 2 };

/* A value that is, but for rounding, gain * x + offset while the input x is within `unclamped`. */
typedef struct {
    double gain, offset; /* the gain of any other value is 0 */
    Interval unclamped;
} Trace;

static bool is_bounded(Interval interval)
{
    return isfinite(interval.low) && isfinite(interval.high);
}

/* The inputs for which the value lies between the limits. */
static Interval inputs_within(const Trace *trace, double low, double high)
{
    const double a = (low - trace->offset) / trace->gain, b = (high - trace->offset) / trace->gain;
    return (Interval){fmin(a, b), fmax(a, b)};
}

static Trace limited(Trace trace, double low, double high)
{
    trace.unclamped = interval_narrow(trace.unclamped, inputs_within(&trace, low, high));
    return trace;
}

/* A limit at the end of a wide type stands for none. */
static double limit_of(double limit, DType type)
{
    const double end = dtype_is_float(type) ? DTYPES[type].largest : INT32_MAX;
    return fabs(limit) >= end ? copysign(INFINITY, limit) : limit;
}

static Trace with_constant(const Node *node, size_t index, Trace trace)
{
    const Tensor *other = &node->inputs.items[1 - index]->tensor;
    if (!other->data || tensor_count(other) != 1 || !isfinite(tensor_real(other, 0)))
        return (Trace){0};
    const double constant = tensor_real(other, 0);
    switch (node->op) {
    case OP_MAXIMUM: return limited(trace, constant, INFINITY);
    case OP_MINIMUM: return limited(trace, -INFINITY, constant);
    case OP_MUL: return (Trace){trace.gain * constant, trace.offset * constant, trace.unclamped};
    case OP_ADD: return (Trace){trace.gain, trace.offset + constant, trace.unclamped};
    default:
        return index == 0 ? (Trace){trace.gain, trace.offset - constant, trace.unclamped}
                          : (Trace){-trace.gain, constant - trace.offset, trace.unclamped};
    }
}

static Trace through(const Node *node, size_t index, Trace trace)
{
    const DType type = node->outputs.items[0]->tensor.type;
    switch (node->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_MAXIMUM:
    case OP_MINIMUM: return index < 2 ? with_constant(node, index, trace) : (Trace){0};
    case OP_CLAMP:
        return limited(trace, limit_of(node->attributes.min_val, type),
                       limit_of(node->attributes.max_val, type));
    case OP_CAST:
        if (type == DTYPE_INT8)
            return limited(trace, INT8_MIN, INT8_MAX);
        return type == DTYPE_BOOL ? (Trace){0} : trace;
    case OP_SELECT:
    case OP_FLOOR:
    case OP_CEIL:
    case OP_MAX_POOL2D:
    case OP_CONCAT:
    case OP_PAD:
    case OP_RESHAPE:
    case OP_REVERSE:
    case OP_SLICE:
    case OP_TILE:
    case OP_TRANSPOSE:
    case OP_IDENTITY: return trace;
    default: return (Trace){0};
    }
}

/* A little saturation is worth testing too. */
static Interval widened(Interval interval)
{
    const double margin = (interval.high - interval.low) / 16;
    return (Interval){interval.low - margin, interval.high + margin};
}

/* Passes the trace of one operand on, or ends it and narrows `range`. */
static void follow(const Node *node, size_t index, Trace *traces, Interval *range)
{
    const Trace *trace = &traces[node->inputs.items[index]->index];
    if (trace->gain == 0 || node->outputs.count == 0)
        return;
    if (node->op == OP_GATHER && index == 1) {
        const Dim rows = node->inputs.items[0]->tensor.shape.dims[1];
        *range = interval_narrow(inputs_within(trace, 0, (double)rows - 1), *range);
        return;
    }
    const Value *result = node->outputs.items[0];
    const Trace next = through(node, index, *trace);
    if (next.gain != 0 && !dtype_is_float(result->tensor.type) && is_bounded(next.unclamped))
        *range = interval_narrow(*range, widened(next.unclamped));
    else if (next.gain != 0)
        traces[result->index] = next;
}

static bool find_range(const Block *block, const Value *input, Interval *range, Error *error)
{
    Arena arena = {0};
    Trace *traces = arena_allocate(&arena, block->values.count, sizeof *traces, error);
    if (!traces)
        return false;
    traces[input->index] = (Trace){1, 0, ANYTHING};
    *range = ANYTHING;
    for (size_t i = 0; i < block->nodes.count; i++)
        for (size_t k = 0; k < block->nodes.items[i]->inputs.count; k++)
            follow(block->nodes.items[i], k, traces, range);
    arena_release(&arena);
    const double largest = DTYPES[input->tensor.type].largest;
    *range = is_bounded(*range) ? interval_narrow((Interval){-largest, largest}, *range) : USUAL;
    return true;
}

static const InputHint *find_hint(const Lowered *lowered, const Value *input)
{
    for (size_t i = 0; i < lowered->hints.count; i++)
        if (lowered->hints.items[i].input == input)
            return &lowered->hints.items[i];
    return NULL;
}

/* The dense half meets every weight. The other has sums so short that their bounds are tight. */
static void draw_half_sparse(Random *random, Dim spacing, Tensor *tensor)
{
    const Dim count = tensor_count(tensor), half = count / 2;
    Dim chosen = 0;
    for (Dim i = 0; i < count; i++) {
        if (i >= half && (i - half) % spacing == 0)
            chosen = i + random_between(random, 0, spacing - 1);
        const double value = random_real(random, USUAL.low, USUAL.high);
        /* Large enough to stand out from a bias. */
        const double impulse = value + copysign(IMPULSE, value);
        tensor_set_real(tensor, i, i < half ? value : i == chosen ? impulse : 0);
    }
}

static void draw_spread(Random *random, int64_t high, Tensor *tensor)
{
    const Dim count = tensor_count(tensor);
    for (Dim i = 0; i < count; i++) {
        const int64_t first = i * (high + 1) / count, end = (i + 1) * (high + 1) / count;
        tensor_set_int(tensor, i,
                       high - random_between(random, first, end > first ? end - 1 : first));
    }
}

static void draw_rows(Random *random, const InputHint *hint, Tensor *tensor)
{
    const bool is_mask = hint->kind == HINT_MASK;
    const int64_t most = DTYPES[tensor->type].max, high = hint->high < most ? hint->high : most;
    const int64_t low = hint->low < high ? hint->low : high;
    const Dim count = tensor_count(tensor);
    const Dim width = tensor->shape.rank > 0 ? tensor->shape.dims[tensor->shape.rank - 1] : 1;
    for (Dim row = 0; row < count; row += width) {
        const Dim used = is_mask ? random_between(random, (width + 1) / 2, width) : 0;
        for (Dim i = 0; i < width; i++)
            tensor_set_int(tensor, row + i,
                           !is_mask   ? random_between(random, low, high)
                           : i < used ? high
                                      : low);
    }
}

static bool follow_hint(const InputHint *hint, uint64_t seed, Tensor *tensor, Error *error)
{
    if (!tensor_allocate(tensor, error))
        return FAIL_IN(error, "input '%s'", hint->input->name);
    Random random = random_stream(seed, hint->input->name);
    switch (hint->kind) {
    case HINT_HALF_SPARSE: draw_half_sparse(&random, hint->high, tensor); break;
    case HINT_SPREAD: draw_spread(&random, hint->high, tensor); break;
    default: draw_rows(&random, hint, tensor); break;
    }
    return true;
}

bool source_inputs_generate(const Lowered *lowered, uint64_t seed, Tensor *inputs, Error *error)
{
    const Block *block = graph_main(lowered->graph);
    for (size_t i = 0; i < block->inputs.count; i++) {
        const Value *input = block->inputs.items[i];
        Tensor *tensor = &inputs[i];
        const InputHint *hint = tensor->data ? NULL : find_hint(lowered, input);
        if (hint && !follow_hint(hint, seed, tensor, error))
            return false;
        if (tensor->data || !dtype_is_float(tensor->type))
            continue;
        Interval range;
        if (!find_range(block, input, &range, error) || !tensor_allocate(tensor, error))
            return FAIL_IN(error, "input '%s'", input->name);
        Random random = random_stream(seed, input->name);
        const Dim count = tensor_count(tensor);
        for (Dim k = 0; k < count; k++)
            tensor_set_real(tensor, k, random_real(&random, range.low, range.high));
    }
    return true;
}
