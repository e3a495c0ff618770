/* Int8AveragePool and Int8MaxPool. */
#include <math.h>

#include "lower/caffe2/int8/requantize.h"
#include "lower/caffe2/int8/staircase.h"
#include "lower/caffe2/operators.h"

enum {
    MAX_CELLS = INT32_MAX / MAX_CODE,
    MAX_DIVISORS = 4096, /* each needs a table */
};

typedef struct {
    Blob input;
    Value *image; /* [N, H, W, C] */
    Window window;
} Pool;

/* The numbers of image cells under the windows. */
typedef struct {
    Dim *cells; /* one for each kind of window */
    size_t count;
    Value *kind; /* [1, OH, OW, 1]: an index into `cells` */
} Divisors;

static bool covers_image(const Pool *pool)
{
    const Window *window = &pool->window;
    for (int axis = 0; axis < 2; axis++)
        if (window->kernel[axis] != shape_of(pool->image)->dims[1 + axis] ||
            window->stride[axis] != 1 || window->before[axis] != 0 || window->after[axis] != 0)
            return false;
    return true;
}

/* False after a failure. */
static bool read_pool(Step *step, Pool *pool)
{
    pool->input = int8_operand(step, 0);
    int8_check_order(step);
    if (!step_expect_rank(step, 0, 4))
        return false;
    pool->image = step_to_channels_last(step, pool->input.value);
    pool->window = step_window(step, shape_of(pool->image));
    for (int axis = 0; axis < 2; axis++) {
        const Window *window = &pool->window;
        if (window->dilation[axis] != 1)
            lowering_fail(step->lowering, STATUS_BAD_INPUT, "a pool cannot have a dilation");
        if (window->before[axis] >= window->kernel[axis] ||
            window->after[axis] >= window->kernel[axis])
            lowering_fail(step->lowering, STATUS_BAD_INPUT,
                          "a pool's padding must be less than its kernel, which is %lld",
                          (long long)window->kernel[axis]);
    }
    return !lowering_failed(step->lowering);
}

static void refuse_single_cell(Step *step, const Window *window)
{
    if (step->engine == ENGINE_QNNPACK && window->kernel[0] == 1 && window->kernel[1] == 1)
        lowering_fail(step->lowering, STATUS_BAD_INPUT, "QNNPACK refuses a pool of 1x1");
}

/* Writes the distinct numbers of image cells under the windows along an axis to `lengths`, and
 * which of them each window has to `kinds`. Returns how many there are, or stops past the limit. */
static Dim window_lengths(const Pool *pool, int axis, Dim windows, Dim *lengths, Dim *kinds)
{
    Dim size = shape_of(pool->image)->dims[1 + axis], count = 0;
    for (Dim i = 0; i < windows && count <= MAX_DIVISORS; i++) {
        Dim start = i * pool->window.stride[axis] - pool->window.before[axis];
        Dim end = start + pool->window.kernel[axis];
        lengths[count] = min_dim(end, size) - max_dim(start, 0);
        kinds[i] = 0;
        while (lengths[kinds[i]] != lengths[count])
            kinds[i]++;
        count += kinds[i] == count;
    }
    return count;
}

/* False after a failure. */
static bool find_divisors(Lowering *lowering, const Pool *pool, const Shape *result,
                          Divisors *divisors)
{
    Dim *lengths[2], *kinds[2], counts[2];
    for (int axis = 0; axis < 2; axis++) {
        Dim windows = result->dims[1 + axis];
        lengths[axis] = lowering_allocate(lowering, (size_t)windows, sizeof(Dim));
        kinds[axis] = lowering_allocate(lowering, (size_t)windows, sizeof(Dim));
        if (lowering_failed(lowering))
            return false;
        counts[axis] = window_lengths(pool, axis, windows, lengths[axis], kinds[axis]);
    }
    Dim height = result->dims[1], width = result->dims[2];
    divisors->count = (size_t)(counts[0] * counts[1]);
    if (divisors->count > MAX_DIVISORS)
        lowering_fail(lowering, STATUS_LIMIT, "the padding gives windows of more than %d sizes",
                      MAX_DIVISORS);
    divisors->cells = lowering_allocate(lowering, divisors->count, sizeof(Dim));
    divisors->kind = emit_constant(lowering, DTYPE_INT32, &SHAPE(1, height, width, 1));
    if (lowering_failed(lowering))
        return false;
    for (Dim i = 0; i < counts[0] * counts[1]; i++)
        divisors->cells[i] = lengths[0][i / counts[1]] * lengths[1][i % counts[1]];
    for (Dim i = 0; i < height * width; i++)
        tensor_set_int(&divisors->kind->tensor, i,
                       kinds[0][i / width] * counts[1] + kinds[1][i % width]);
    return true;
}

/* Where windows differ, a MUL first makes each sum a mean with 16 fraction bits. */
static Value *emit_integer_average(Lowering *lowering, Sums sums, const Divisors *divisors,
                                   float ratio, int32_t zero_point)
{
    enum { RECIPROCAL_BITS = 30, MEAN_BITS = 16 };
    if (divisors->count == 1)
        return emit_rescaled_codes(lowering, sums, ratio / (double)divisors->cells[0], zero_point);
    Value *reciprocals = emit_constant(lowering, DTYPE_INT32, &SHAPE((Dim)divisors->count));
    for (size_t i = 0; i < divisors->count && !lowering_failed(lowering); i++)
        tensor_set_real(&reciprocals->tensor, (Dim)i,
                        nearbyint((1 << RECIPROCAL_BITS) / (double)divisors->cells[i]));
    Value *factors = emit_lookup(lowering, reciprocals, divisors->kind);
    Value *shift = emit_scalar(lowering, DTYPE_INT8, RECIPROCAL_BITS - MEAN_BITS);
    Sums means = {emit(lowering, OP_MUL, OPERANDS(sums.value, factors, shift), DTYPE_INT32, NULL),
                  CODE_COUNT << MEAN_BITS};
    return emit_rescaled_codes(lowering, means, ldexp(ratio, -MEAN_BITS), zero_point);
}

static double unfused_code(const Staircase *stairs, float value)
{
    return nearbyintf(value * stairs->slope + (float)stairs->zero_point);
}

static Value *emit_dnnlowp_average(Step *step, const Pool *pool, Sums sums, Target y)
{
    Lowering *lowering = step->lowering;
    float ratio = pool->input.scale / y.scale;
    Divisors divisors;
    if (!find_divisors(lowering, pool, shape_of(sums.value), &divisors))
        return sums.value;
    if (step->integer_only)
        return emit_integer_average(lowering, sums, &divisors, ratio, y.zero_point);
    Staircase *stairs = lowering_allocate(lowering, divisors.count, sizeof *stairs);
    for (size_t i = 0; stairs && i < divisors.count; i++)
        stairs[i] = (Staircase){
            .code = step_is_channels_last(step) ? staircase_fused : unfused_code,
            .slope = ratio / (float)divisors.cells[i],
            .zero_point = y.zero_point,
        };
    return emit_staircases(lowering, emit_cast(lowering, sums.value, DTYPE_FP32), stairs,
                           divisors.count, divisors.kind);
}

static Value *emit_qnnpack_average(Step *step, const Pool *pool, Sums sums, Target y)
{
    if (!covers_image(pool))
        refuse_single_cell(step, &pool->window);
    if (!int8_expect_range(step, "input scale / Y_scale", pool->input.scale / y.scale, -8, 8))
        return sums.value;
    Dim cells = pool->window.kernel[0] * pool->window.kernel[1];
    float factor = pool->input.scale / (y.scale * (float)cells);
    if (step->integer_only)
        return emit_rescaled_codes(step->lowering, sums, factor, y.zero_point);
    return emit_qnnpack_average_codes(step->lowering, sums, factor, y.zero_point);
}

static void lower_average(Step *step, Fused fused)
{
    Target y = int8_target(step, fused);
    Pool pool;
    if (!read_pool(step, &pool))
        return;
    const Dim *kernel = pool.window.kernel;
    if (kernel[0] > MAX_CELLS / kernel[1]) {
        lowering_fail(step->lowering, STATUS_UNSUPPORTED,
                      "the sum of a window of %lldx%lld can overflow int32", (long long)kernel[0],
                      (long long)kernel[1]);
        return;
    }
    Sums sums = {emit_window_sums(step->lowering, pool.image, &pool.window,
                                  pool.input.zero_point - CODE_OFFSET),
                 kernel[0] * kernel[1] * MAX_CODE};
    Value *codes = step->engine == ENGINE_DNNLOWP ? emit_dnnlowp_average(step, &pool, sums, y)
                                                  : emit_qnnpack_average(step, &pool, sums, y);
    int8_define(step, step_from_channels_last(step, codes), y);
}

void caffe2_int8_average_pool(Step *step)
{
    lower_average(step, FUSED_NOTHING);
}

void caffe2_int8_average_pool_relu(Step *step)
{
    lower_average(step, FUSED_RELU);
}

static void lower_maximum(Step *step, Fused fused)
{
    Pool pool;
    if (!read_pool(step, &pool))
        return;
    refuse_single_cell(step, &pool.window);
    Target y = int8_fixed_target(step, fused, pool.input.scale, pool.input.zero_point);
    Value *codes = emit_max_pool(step->lowering, pool.image, &pool.window);
    int8_define(step, step_from_channels_last(step, codes), y);
}

void caffe2_int8_max_pool(Step *step)
{
    lower_maximum(step, FUSED_NOTHING);
}

void caffe2_int8_max_pool_relu(Step *step)
{
    lower_maximum(step, FUSED_RELU);
}
