#include "harness/explain/pattern.h"

#include <inttypes.h>
#include <math.h>

#include "harness/cases/case.h"
#include "harness/compare.h"
#include "harness/explain/text.h"

/* A region is named only if elements picked at random would fall inside it less often. */
static const double CHANCE = 1.0 / 4096;
enum { LEAST_ALIKE = 4 }; /* wrong elements that must share a trait of their values */

typedef enum {
    TRAIT_UNWRITTEN,
    TRAIT_NAN,
    TRAIT_INFINITE,
    TRAIT_NAN_EXPECTED,
    TRAIT_SIGN,
    TRAIT_STEP_UP,
    TRAIT_STEP_DOWN,
    TRAIT_STEP,
    TRAIT_ZERO,
    TRAIT_SATURATED,
    TRAIT_SATURATION_EXPECTED,
    TRAIT_SAME_VALUE,
    TRAIT_SAME_ERROR,
    TRAIT_COUNT
} Trait;

/* The first that every wrong element has is the one to be named. */
static const char *const TRAIT_WORDS[TRAIT_COUNT] = {
    [TRAIT_UNWRITTEN] = "all were left unwritten",
    [TRAIT_NAN] = "all are NaN",
    [TRAIT_INFINITE] = "all are infinite",
    [TRAIT_NAN_EXPECTED] = "all should be NaN",
    [TRAIT_SIGN] = "all have the wrong sign",
    [TRAIT_STEP_UP] = "all are one step too high",
    [TRAIT_STEP_DOWN] = "all are one step too low",
    [TRAIT_STEP] = "all are off by one step",
    [TRAIT_ZERO] = "all are zero",
    [TRAIT_SATURATED] = "all are saturated",
    [TRAIT_SATURATION_EXPECTED] = "all should be saturated",
    [TRAIT_SAME_VALUE] = "all have the same value",
    [TRAIT_SAME_ERROR] = "all are off by the same amount",
};

/* What the wrong elements have in common. */
typedef struct {
    Dim count, first;
    Shape low, high; /* their bounding box */
    Dim inset;       /* how far inside the spatial border any lies */
    bool lacks[TRAIT_COUNT];
} Census;

/* Whether the tensor is a batch of images or volumes, with the channels last. */
static bool is_spatial(const Value *value)
{
    const Op op = value->producer ? value->producer->op : OP_UNKNOWN;
    return op_has_attribute(op, ATTR_STRIDE) || op == OP_RESIZE;
}

static bool is_limit(const WrongTensor *wrong, double value)
{
    const DTypeInfo *type = &DTYPES[wrong->got->type];
    if (dtype_is_float(wrong->got->type))
        return fabs(value) == type->largest;
    if (is_unsigned_result(wrong->value))
        return value == 0 || value == -1;
    return value == (double)type->min || value == (double)type->max;
}

static void count_traits(const WrongTensor *wrong, Dim i, Census *census)
{
    const double got = tensor_real(wrong->got, i), expected = tensor_real(wrong->expected, i);
    const double first = tensor_real(wrong->got, census->first);
    const uint64_t gap = tensor_bits(wrong->got, i) - tensor_bits(wrong->expected, i);
    const bool is_step = dtype_is_float(wrong->got->type)
                             ? (gap == 1 || gap == UINT64_MAX) && !isnan(got - expected)
                             : fabs(got - expected) == 1;
    const bool has[TRAIT_COUNT] = {
        [TRAIT_UNWRITTEN] = element_is_unwritten(wrong->got, wrong->expected, i),
        [TRAIT_NAN] = isnan(got),
        [TRAIT_INFINITE] = isinf(got),
        [TRAIT_NAN_EXPECTED] = isnan(expected),
        [TRAIT_SIGN] = got == -expected,
        [TRAIT_STEP_UP] = is_step && got > expected,
        [TRAIT_STEP_DOWN] = is_step && got < expected,
        [TRAIT_STEP] = is_step,
        [TRAIT_ZERO] = got == 0,
        [TRAIT_SATURATED] = is_limit(wrong, got),
        [TRAIT_SATURATION_EXPECTED] = is_limit(wrong, expected),
        [TRAIT_SAME_VALUE] = got == first,
        [TRAIT_SAME_ERROR] = isfinite(got - expected) &&
                             got - expected == first - tensor_real(wrong->expected, census->first),
    };
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
        census->lacks[trait] |= !has[trait];
}

static void count_place(const Shape *shape, Dim i, Census *census)
{
    const Shape at = shape_coordinates(shape, i);
    Dim inset = INT32_MAX;
    for (int axis = 0; axis < shape->rank; axis++) {
        const Dim place = at.dims[axis], size = shape->dims[axis];
        if (i == census->first || place < census->low.dims[axis])
            census->low.dims[axis] = place;
        if (place > census->high.dims[axis])
            census->high.dims[axis] = place;
        if (axis > 0 && axis < shape->rank - 1 && size > 1)
            inset = min_dim(inset, min_dim(place, size - 1 - place));
    }
    census->inset = inset > census->inset ? inset : census->inset;
}

static Census take_census(const WrongTensor *wrong)
{
    Census census = {0};
    const Dim size = tensor_count(wrong->got);
    for (Dim i = 0; i < size; i++) {
        if (!wrong->is_wrong[i])
            continue;
        if (census.count++ == 0)
            census.first = i;
        count_traits(wrong, i, &census);
        count_place(&wrong->got->shape, i, &census);
    }
    return census;
}

/* Regions */

/* For one of `choices` regions, which holds `share` of the tensor and all that is wrong. */
static bool is_significant(const Census *census, double share, Dim choices)
{
    double chance = (double)choices;
    for (Dim i = 0; i < census->count && chance > CHANCE; i++)
        chance *= share;
    return chance <= CHANCE;
}

/* Where the shortest tail starts that holds `first`, after whole vectors of a usual width; or 0. */
static Dim vector_tail_start(Dim first, Dim size)
{
    for (Dim width = 4; width <= 64; width *= 2)
        if (size - size % width <= first)
            return size - size % width;
    return 0;
}

static void begin_clause(Explanation *explanation)
{
    APPEND(explanation->pattern, "%s", *explanation->pattern ? "; " : "");
}

static bool describe_tail(const Census *census, Dim size, Explanation *explanation)
{
    const Dim start = vector_tail_start(census->first, size), length = size - start;
    if (start == 0 || 2 * census->count <= length ||
        !is_significant(census, (double)length / (double)size, 1))
        return false;
    APPEND(explanation->pattern, "only the last %" PRId64 " of %" PRId64 " elements, a vector tail",
           length, size);
    return true;
}

static void describe_border(const Census *census, const Shape *shape, Explanation *explanation)
{
    const Dim width = census->inset + 1;
    double inner = 1;
    for (int axis = 1; axis < shape->rank - 1; axis++)
        if (shape->dims[axis] > 1)
            inner *= fmax(0, 1 - 2 * (double)width / (double)shape->dims[axis]);
    if (inner < 1 && is_significant(census, 1 - inner, 1))
        APPEND(explanation->pattern, "only the border, %" PRId64 " wide", width);
}

static void describe_axis(const WrongTensor *wrong, const Census *census, int axis,
                          Explanation *explanation)
{
    static const char *const FROM_LAST[] = {"channel", "column", "row", "plane"};
    const Shape *shape = &wrong->got->shape;
    const Dim size = shape->dims[axis], low = census->low.dims[axis];
    const Dim high = census->high.dims[axis];
    if (!is_significant(census, (double)(high - low + 1) / (double)size, size - (high - low)))
        return;
    begin_clause(explanation);
    const bool is_last = axis == shape->rank - 1, is_named = is_spatial(wrong->value);
    const char *name = !is_named ? "position" : axis ? FROM_LAST[shape->rank - 1 - axis] : "batch";
    const char *plural = is_named && axis == 0 ? "es" : "s";
    if (low == high)
        APPEND(explanation->pattern, "only %s %" PRId64, name, low);
    else if (high == size - 1)
        APPEND(explanation->pattern, "only the last %" PRId64 " %s%s", size - low, name, plural);
    else
        APPEND(explanation->pattern, "only %s%s %" PRId64 " to %" PRId64, name, plural, low, high);
    if (!is_named)
        APPEND(explanation->pattern, " of axis %d", axis);
    if (is_last && high == size - 1 && low > 0 && vector_tail_start(low, size) == low)
        APPEND(explanation->pattern, ", a vector tail");
}

static void describe_region(const WrongTensor *wrong, const Census *census,
                            Explanation *explanation)
{
    const Shape *shape = &wrong->got->shape;
    const Dim size = shape_size(shape);
    if (census->count == size && size >= LEAST_ALIKE)
        APPEND(explanation->pattern, "every element");
    if (census->count == size || describe_tail(census, size, explanation))
        return;
    if (is_spatial(wrong->value))
        describe_border(census, shape, explanation);
    for (int axis = 0; axis < shape->rank; axis++)
        describe_axis(wrong, census, axis, explanation);
}

static void describe_values(const WrongTensor *wrong, const Census *census,
                            Explanation *explanation)
{
    /* A BOOL can be wrong in one way only, but it can still be left unwritten. */
    const Trait end = wrong->got->type == DTYPE_BOOL ? TRAIT_NAN : TRAIT_COUNT;
    for (Trait trait = 0; trait < end; trait++) {
        if (census->lacks[trait] || census->count < (trait <= TRAIT_NAN_EXPECTED ? 2 : LEAST_ALIKE))
            continue;
        begin_clause(explanation);
        APPEND(explanation->pattern, "%s", TRAIT_WORDS[trait]);
        return;
    }
}

/* Charts */

/* The tensor is seen as [any, height, width, depth], and the outer two axes are overlaid. */
static HeatMap draw_heat(const WrongTensor *wrong, Dim height, Dim width, Dim depth)
{
    const Dim size = tensor_count(wrong->got);
    HeatMap heat = {.rows = (uint8_t)min_dim(height, HEAT_ROWS),
                    .columns = (uint8_t)min_dim(width, HEAT_COLUMNS)};
    Dim all[HEAT_ROWS][HEAT_COLUMNS] = {0}, bad[HEAT_ROWS][HEAT_COLUMNS] = {0};
    for (Dim i = 0; i < size; i++) {
        const Dim row = i / depth / width % height * heat.rows / height;
        const Dim column = i / depth % width * heat.columns / width;
        all[row][column]++;
        bad[row][column] += wrong->is_wrong[i];
    }
    for (int row = 0; row < heat.rows; row++)
        for (int column = 0; column < heat.columns; column++)
            if (bad[row][column] > 0)
                heat.cells[row][column] =
                    (uint8_t)((9 * bad[row][column] - 1) / all[row][column] + 1);
    return heat;
}

static double clean_share(const HeatMap *heat)
{
    int clean = 0;
    for (int row = 0; row < heat->rows; row++)
        for (int column = 0; column < heat->columns; column++)
            clean += heat->cells[row][column] == 0;
    return (double)clean / (heat->rows * heat->columns);
}

/* The view in which the wrong elements stand out more. */
static HeatMap choose_heat(const WrongTensor *wrong)
{
    const Shape *shape = &wrong->got->shape;
    const Dim last = shape->rank ? shape->dims[shape->rank - 1] : 1;
    const HeatMap matrix = draw_heat(wrong, shape_size(shape) / last, last, 1);
    if (!is_spatial(wrong->value))
        return matrix;
    HeatMap image =
        draw_heat(wrong, shape->dims[shape->rank - 3], shape->dims[shape->rank - 2], last);
    image.is_image = true;
    return clean_share(&image) > clean_share(&matrix) ? image : matrix;
}

static void count_ulps(const WrongTensor *wrong, uint64_t *bins)
{
    const Dim size = tensor_count(wrong->got);
    for (Dim i = 0; i < size; i++) {
        const double ulps = element_ulps(wrong->got, wrong->expected, i);
        int bin = ulps != 0;
        while (bin > 0 && bin < ULP_BINS - 1 && !(ulps <= 1 << (bin - 1)))
            bin++;
        bins[bin]++;
    }
}

void pattern_describe(const WrongTensor *wrong, Explanation *explanation)
{
    const Census census = take_census(wrong);
    APPEND(explanation->tensor, "'%.80s', %s %s", wrong->value->name, dtype_name(wrong->got->type),
           shape_text(&wrong->got->shape).text);
    describe_region(wrong, &census, explanation);
    describe_values(wrong, &census, explanation);
    explanation->heat = choose_heat(wrong);
    count_ulps(wrong, explanation->ulps);
}
