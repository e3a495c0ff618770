#include "harness/cases/inputs.h"

#include <math.h>

#include "base/random.h"
#include "harness/cases/input_ranges.h"

static Interval drawn_range(const Need *need, DType type)
{
    if (type == DTYPE_SHAPE)
        return (Interval){1, 8};
    const bool is_free_float = dtype_is_float(type) && isinf(need->lively.high);
    Interval wish = is_free_float ? (Interval){-1, 1} : need->lively;
    /* Keep the width of the wish where a valid range does not contain zero. */
    if (is_free_float && need->valid.low > 0)
        wish = (Interval){need->valid.low, need->valid.low + 2};
    return interval_narrow(need->valid, wish);
}

static void draw_reals(Random *random, Interval range, const Need *need, Tensor *tensor)
{
    const Dim count = tensor_count(tensor);
    for (Dim i = 0; i < count; i++) {
        double value = random_real(random, range.low, range.high);
        if (need->whole)
            value = fmin(fmax(round(value), range.low), range.high);
        const bool is_too_small = need->nonzero && fabs(value) < 0.0625;
        tensor_set_real(tensor, i, is_too_small ? copysign(0.0625, value) : value);
    }
}

static void draw_integers(Random *random, int64_t low, int64_t high, bool nonzero, Tensor *tensor)
{
    const Dim count = tensor_count(tensor);
    const int64_t instead_of_zero = high > 0 ? high : low;
    for (Dim i = 0; i < count; i++) {
        const int64_t value = random_between(random, low, high);
        tensor_set_int(tensor, i, nonzero && value == 0 ? instead_of_zero : value);
    }
}

static void draw_booleans(Random *random, double true_chance, Tensor *tensor)
{
    const Dim count = tensor_count(tensor);
    for (Dim i = 0; i < count; i++)
        tensor_set_int(tensor, i, random_real(random, 0, 1) < true_chance);
}

/* Steps that share no factor with the size of the range visit all of it before any repeat. */
static void draw_distinct(Random *random, int64_t low, int64_t high, Dim run, Tensor *tensor)
{
    const Dim count = tensor_count(tensor);
    const int64_t size = high - low + 1;
    int64_t at = 0, step = 1;
    for (Dim i = 0; i < count; i++) {
        if (i % run == 0) {
            at = random_between(random, 0, size - 1);
            do
                step = random_between(random, 1, size);
            while (common_divisor(step, size) != 1);
        }
        at += at + step < size ? step : step - size;
        tensor_set_int(tensor, i, low + at);
    }
}

static bool generate(const Value *input, const Need *need, uint64_t seed, Tensor *tensor,
                     Error *error)
{
    if (need->sets_a_shape)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "it decides the shape of a tensor, so it cannot be random; give it with --input");
    if (!tensor_allocate(tensor, error))
        return false;
    Random random = random_stream(seed, input->name);
    const Interval range = need->distinct_run ? need->valid : drawn_range(need, tensor->type);
    if (dtype_is_float(tensor->type)) {
        draw_reals(&random, range, need, tensor);
        return true;
    }
    const int64_t low = (int64_t)ceil(range.low),
                  high = (int64_t)fmax(floor(range.high), (double)low);
    if (tensor->type == DTYPE_BOOL && need->true_chance > 0)
        draw_booleans(&random, need->true_chance, tensor);
    else if (need->distinct_run)
        draw_distinct(&random, low, high, need->distinct_run, tensor);
    else
        draw_integers(&random, low, high, need->nonzero, tensor);
    return true;
}

bool inputs_generate(const Graph *graph, uint64_t seed, Tensor *inputs, Error *error)
{
    Arena arena = {0};
    const Need *needs = graph_value_needs(&arena, graph, error);
    const ValueList *values = &graph_main(graph)->inputs;
    bool ok = needs != NULL;
    for (size_t i = 0; ok && i < values->count; i++) {
        const Value *input = values->items[i];
        ok = inputs[i].data || generate(input, &needs[input->index], seed, &inputs[i], error) ||
             FAIL_IN(error, "input '%s'", input->name);
    }
    arena_release(&arena);
    return ok;
}
