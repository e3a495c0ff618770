/* Upsampling and resizing, an axis at a time. They gather, because RESIZE cannot express every
 * size, ratio and grid. */
#include <inttypes.h>

#include "lower/mil/operators.h"

enum { MAX_NEW_SIZE = 1 << 24 }; /* each sample takes an entry in several tables */

/* Where the samples lie. In the order of SAMPLING_MODES. */
typedef enum {
    GRID_FROM_ORIGIN,
    GRID_CORNERS,
    GRID_CORNERS_OR_MIDDLE,
    GRID_INSET,
    GRID_CENTERS,
} Grid;

static const char *const SAMPLING_MODES[] = {
    "DEFAULT", "STRICT_ALIGN_CORNERS", "ALIGN_CORNERS", "OFFSET_CORNERS", "UNALIGN_CORNERS", NULL};

typedef struct {
    Grid grid;
    bool is_linear;
} Sampling;

/* Sample i lies at (first + i * step) / unit, where input cell j lies at j. */
typedef struct {
    Dim first, step, unit;
} Positions;

static Positions positions_on(Grid grid, Dim from, Dim to)
{
    const Dim extent = from > 1 ? from - 1 : 1;
    if (grid == GRID_FROM_ORIGIN)
        return (Positions){0, from, to};
    if (grid == GRID_CENTERS)
        return (Positions){from - to, 2 * from, 2 * to};
    if (grid == GRID_INSET)
        return (Positions){extent, 2 * extent, 2 * to};
    if (to > 1)
        return (Positions){0, from - 1, to - 1};
    return (Positions){grid == GRID_CORNERS_OR_MIDDLE ? from - 1 : 0, 0, 2};
}

static Value *take_nearest(Lowering *lowering, Value *input, int axis, Dim size, Grid grid)
{
    const Positions at = positions_on(grid, shape_of(input)->dims[axis], size);
    const Dim rounding = grid == GRID_CENTERS ? at.unit / 2 : 0;
    Dim *cells = lowering_allocate(lowering, (size_t)size, sizeof *cells);
    if (!cells)
        return &lowering->placeholder;
    for (Dim i = 0; i < size; i++)
        cells[i] = (at.first + rounding + i * at.step) / at.unit;
    return emit_take(lowering, input, axis, cells, size);
}

static Value *interpolate(Lowering *lowering, Value *input, int axis, Dim size, Grid grid)
{
    const Dim last = shape_of(input)->dims[axis] - 1;
    const Positions at = positions_on(grid, last + 1, size);
    Shape along = {.rank = shape_of(input)->rank};
    for (int i = 0; i < along.rank; i++)
        along.dims[i] = i == axis ? size : 1;
    Value *fractions = emit_constant(lowering, DTYPE_FP32, &along);
    Dim *below = lowering_allocate(lowering, (size_t)size, 2 * sizeof *below);
    if (!below)
        return &lowering->placeholder;
    Dim *above = below + size;
    bool mixes = false;
    for (Dim i = 0; i < size; i++) {
        const Dim position = at.first + i * at.step > 0 ? at.first + i * at.step : 0;
        below[i] = position / at.unit < last ? position / at.unit : last;
        const Dim rest = below[i] < last ? position % at.unit : 0;
        above[i] = below[i] + (rest > 0);
        mixes |= rest > 0;
        tensor_set_real(&fractions->tensor, i, (double)rest / (double)at.unit);
    }
    Value *low = emit_take(lowering, input, axis, below, size);
    if (!mixes)
        return low;
    Value *high = emit_take(lowering, input, axis, above, size);
    Value *rests = emit_binary(lowering, OP_SUB, emit_scalar(lowering, DTYPE_FP32, 1), fractions);
    low = emit_binary(lowering, OP_MUL, low, rests);
    return emit_binary(lowering, OP_ADD, low, emit_binary(lowering, OP_MUL, high, fractions));
}

/* Gives the last `count` axes of 'x' these sizes. */
static void define_resampled(Call *call, const Dim *sizes, int count, Sampling sampling)
{
    Lowering *lowering = call->lowering;
    Value *result = sampling.is_linear ? call_float(call, "x") : call_tensor(call, "x");
    const int rank = shape_of(result)->rank;
    if (rank < count)
        lowering_fail(lowering, STATUS_BAD_INPUT, "'x' is %s, and has no %d axes to resize",
                      shape_text(shape_of(result)).text, count);
    for (int i = 0; i < count; i++) {
        if (sizes[i] < 1 || sizes[i] > MAX_NEW_SIZE)
            lowering_fail(lowering, sizes[i] < 1 ? STATUS_BAD_INPUT : STATUS_LIMIT,
                          "the new size is %" PRId64 ", and must be from 1 to %d", sizes[i],
                          MAX_NEW_SIZE);
        if (lowering_failed(lowering))
            return;
        result = (sampling.is_linear ? interpolate : take_nearest)(
            lowering, result, rank - count + i, sizes[i], sampling.grid);
    }
    call_define(call, result);
}

/* Converters round the product to FP32 or do not, so the declared size settles which. */
static Dim scaled_size(Call *call, const char *name, int from_end)
{
    const Shape *shape = shape_of(call_tensor(call, "x")),
                *declared = &call_declared(call, 0)->shape;
    const int axis = shape->rank - from_end;
    const double factor = call_real(call, name, 1);
    const double product = axis < 0 ? 1 : factor * (double)shape->dims[axis];
    if (!(product > 0 && product <= INT32_MAX)) {
        lowering_fail(call->lowering, STATUS_BAD_INPUT, "'%s' is %g, which gives a size of %g",
                      name, factor, product);
        return 0;
    }
    const Dim exact = (Dim)product;
    return axis >= 0 && declared->rank == shape->rank && declared->dims[axis] == exact
               ? exact
               : (Dim)(float)product;
}

static void define_scaled(Call *call, Sampling sampling)
{
    const Dim height = scaled_size(call, "scale_factor_height", 2);
    const Dim width = scaled_size(call, "scale_factor_width", 1);
    define_resampled(call, (const Dim[]){height, width}, 2, sampling);
}

static void define_resized(Call *call, Sampling sampling)
{
    const Dim height = call_int(call, "target_size_height", 1);
    const Dim width = call_int(call, "target_size_width", 1);
    define_resampled(call, (const Dim[]){height, width}, 2, sampling);
}

static Grid read_sampling_mode(Call *call)
{
    return (Grid)call_choice(call, "sampling_mode", SAMPLING_MODES, GRID_FROM_ORIGIN);
}

void mil_upsample_nearest_neighbor(Call *call)
{
    define_scaled(call, (Sampling){.grid = GRID_FROM_ORIGIN});
}

/* Apple defines no grid. Its converter uses this operator for TensorFlow's half-pixel centers. */
void mil_resize_nearest_neighbor(Call *call)
{
    define_resized(call, (Sampling){.grid = GRID_CENTERS});
}

void mil_upsample_bilinear(Call *call)
{
    const bool corners = call_bool(call, "align_corners", true);
    const bool centers = call_bool(call, "half_pixel_centers", !corners);
    if (corners && centers)
        lowering_fail(call->lowering, STATUS_BAD_INPUT,
                      "'align_corners' and 'half_pixel_centers' cannot both be true");
    const Grid unaligned = centers ? GRID_CENTERS : GRID_FROM_ORIGIN;
    define_scaled(call, (Sampling){corners ? GRID_CORNERS : unaligned, .is_linear = true});
}

void mil_resize_bilinear(Call *call)
{
    define_resized(call, (Sampling){read_sampling_mode(call), .is_linear = true});
}

void mil_resize(Call *call)
{
    static const char *const MODES[] = {"LINEAR", "NEAREST_NEIGHBOR", NULL};
    Sampling sampling = {read_sampling_mode(call),
                         .is_linear = call_choice(call, "interpolation_mode", MODES, 0) == 0};
    if (!sampling.is_linear) {
        if (sampling.grid != GRID_FROM_ORIGIN)
            lowering_fail(call->lowering, STATUS_UNSUPPORTED,
                          "NEAREST_NEIGHBOR is supported only with the DEFAULT sampling mode");
        sampling.grid = GRID_CENTERS; /* as resize_nearest_neighbor */
    }
    const Shape *shape = shape_of(call_tensor(call, "x"));
    const Numbers wanted = call_ints(call, "shape");
    const int64_t count = call_int(call, "resized_dims", 0);
    if (count < 1 || count > (int64_t)wanted.count || count > shape->rank) {
        lowering_fail(call->lowering, STATUS_BAD_INPUT,
                      "'resized_dims' is %" PRId64 ", but 'x' is %s and 'shape' has %zu sizes",
                      count, shape_text(shape).text, wanted.count);
        return;
    }
    Dim sizes[MAX_RANK];
    for (int i = 0; i < count; i++) {
        const Dim size = wanted.items[(int64_t)wanted.count - count + i];
        sizes[i] = size != 0 ? size : shape->dims[shape->rank - count + i];
    }
    define_resampled(call, sizes, (int)count, sampling);
}
