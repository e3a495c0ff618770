#include "lower/caffe2/synthetic/channels.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "lower/caffe2/operators.h"
#include "lower/caffe2/roles.h"
#include "lower/caffe2/synthetic/counts.h"

/* What is known of a blob's shape before the channels are. */
typedef struct {
    Count *channels;
    Dim batch, sizes[2]; /* 0 if unknown; the sizes of a matrix are 1 */
    int rank;
    bool is_channels_last;
    const Shape *whole; /* if it is known, in which case only a reader can tell the layout */
} Sketch;

typedef struct {
    const NetModel *model;
    Step step;
    Counts counts;
    NameTable sketches;
} Planner;

static const Shape *known_shape(const Planner *planner, size_t index)
{
    const BlobNames *inputs = &planner->step.op->inputs;
    if (index >= inputs->count || names_find(&planner->sketches, inputs->items[index]))
        return NULL;
    const Blob *blob = workspace_find(planner->step.workspace, inputs->items[index]);
    if (blob && blob->value)
        return shape_of(blob->value);
    return shapes_find(&planner->model->shapes, inputs->items[index]);
}

static Count *new_count(Planner *planner)
{
    const NetOperator *op = planner->step.op;
    return count_create(&planner->counts, op->inputs.items[op->inputs.count - 1]);
}

static Sketch raw_operand(const Planner *planner, size_t index)
{
    const Sketch *sketch = names_find(&planner->sketches, planner->step.op->inputs.items[index]);
    return sketch ? *sketch : (Sketch){.whole = known_shape(planner, index)};
}

static Sketch operand(Planner *planner, size_t index, bool is_channels_last)
{
    Sketch sketch = raw_operand(planner, index);
    const Shape *shape = sketch.whole;
    if (!shape)
        return sketch;
    if (shape->rank != 2 && shape->rank != 4)
        return (Sketch){0};
    sketch =
        (Sketch){new_count(planner), shape->dims[0], {1, 1}, shape->rank, is_channels_last, NULL};
    count_fix(sketch.channels, shape->dims[is_channels_last ? shape->rank - 1 : 1]);
    for (int axis = 0; axis < 2 && shape->rank == 4; axis++)
        sketch.sizes[axis] = shape->dims[(is_channels_last ? 1 : 2) + axis];
    return sketch;
}

/* The layout of the first operand that has one. */
static bool shared_layout(const Planner *planner)
{
    for (size_t i = 0; i < planner->step.op->inputs.count; i++)
        if (raw_operand(planner, i).channels)
            return raw_operand(planner, i).is_channels_last;
    return false;
}

static Dim area(const Sketch *sketch)
{
    return shape_size(&SHAPE(sketch->sizes[0], sketch->sizes[1]));
}

static void fix_from_vector(Planner *planner, Count *count, size_t index)
{
    const Shape *shape = known_shape(planner, index);
    if (shape && shape_size(shape) > 1)
        count_fix(count, shape_size(shape));
}

static Sketch plan_window(Planner *planner, bool is_transposed)
{
    Step *step = &planner->step;
    bool is_channels_last = step_is_channels_last(step);
    Sketch sketch = operand(planner, 0, is_channels_last);
    sketch.is_channels_last = is_channels_last;
    bool is_known = area(&sketch) > 0 && area(&sketch) <= INT32_MAX;
    if (!is_known) {
        sketch.sizes[0] = sketch.sizes[1] = step_int(step, "global_pooling", 0) != 0;
        return sketch;
    }
    Window window = is_transposed
                        ? step_transposed_window(step)
                        : step_window(step, &SHAPE(1, sketch.sizes[0], sketch.sizes[1], 1));
    for (int axis = 0; axis < 2; axis++) {
        Dim *size = &sketch.sizes[axis];
        *size = is_transposed ? (*size - 1) * window.stride[axis] + window.kernel[axis] -
                                    window.before[axis] - window.after[axis]
                              : window_count(&window, axis, *size);
    }
    return sketch;
}

static Sketch plan_convolution(Planner *planner, bool is_transposed)
{
    Sketch sketch = plan_window(planner, is_transposed);
    Count *in = sketch.channels, *out = new_count(planner);
    Dim groups = step_int(&planner->step, "group", 1);
    count_require_multiple(in, groups);
    count_require_multiple(out, groups);
    const Shape *weights = known_shape(planner, 1);
    if (weights && weights->rank == 4) {
        Dim grouped = shape_size(&SHAPE(weights->dims[sketch.is_channels_last ? 3 : 1], groups));
        count_fix(is_transposed ? in : out, weights->dims[0]);
        count_fix(is_transposed ? out : in, grouped);
    }
    fix_from_vector(planner, out, 2);
    sketch.channels = out;
    sketch.rank = 4;
    return sketch;
}

/* A flattened image keeps its channels and sizes, so that a reader's weights can tell them. */
static Sketch plan_fully_connected(Planner *planner)
{
    Sketch in = operand(planner, 0, false);
    Count *out = new_count(planner);
    const Shape *weights = known_shape(planner, 1);
    if (weights && weights->rank >= 2 && shape_size(weights) > 0) {
        Shape rows = *weights;
        rows.rank = step_axis(&planner->step, "axis_w", 1, weights->rank);
        count_fix(out, shape_size(&rows));
        if (area(&in) > 0 && step_int(&planner->step, "axis", 1) == 1)
            count_fix(in.channels, shape_size(weights) / shape_size(&rows) / area(&in));
    }
    fix_from_vector(planner, out, 2);
    return (Sketch){out, in.batch, {1, 1}, 2, false, NULL};
}

static bool is_channel_axis(const Sketch *sketch, int64_t axis)
{
    axis += axis < 0 ? sketch->rank : 0;
    return axis == (sketch->is_channels_last ? sketch->rank - 1 : 1);
}

static Sketch plan_elementwise(Planner *planner)
{
    Step *step = &planner->step;
    bool layout = shared_layout(planner);
    Sketch sketch = operand(planner, 0, layout);
    for (size_t i = 1; i < step->op->inputs.count; i++) {
        const Shape *shape = known_shape(planner, i);
        if (!operand_is_weight(step->op, i)) {
            Sketch other = operand(planner, i, layout);
            bool is_spread = other.channels && count_solution(other.channels)->value == 1;
            if (!is_spread)
                count_unite(sketch.channels, other.channels);
            for (int axis = 0; axis < 2; axis++)
                if (other.sizes[axis] > sketch.sizes[axis] && sketch.sizes[axis] == 1)
                    sketch.sizes[axis] = other.sizes[axis];
        } else if (!shape) {
            count_unite(sketch.channels, raw_operand(planner, i).channels);
        } else if (shape->rank == 1 && (!step_has(step, "broadcast") ||
                                        is_channel_axis(&sketch, step_int(step, "axis", -1)))) {
            fix_from_vector(planner, sketch.channels, i);
        }
    }
    return sketch;
}

static Sketch plan_concat(Planner *planner)
{
    Step *step = &planner->step;
    size_t count = step->op->inputs.count;
    bool layout = shared_layout(planner);
    Sketch sketch = operand(planner, 0, layout);
    Count **parts = lowering_allocate(step->lowering, count, sizeof(Count *));
    if (!parts)
        return sketch;
    for (size_t i = 0; i < count; i++)
        parts[i] = operand(planner, i, layout).channels;
    int64_t axis = step_int(step, "axis", step_is_channels_last(step) ? 3 : 1);
    if (is_channel_axis(&sketch, axis) && step_int(step, "add_axis", 0) == 0) {
        sketch.channels = count_of_sum(&planner->counts, step->op->outputs.items[0], parts, count);
        return sketch;
    }
    for (size_t i = 1; i < count; i++)
        count_unite(parts[0], parts[i]);
    return (Sketch){.channels = parts[0], .rank = sketch.rank, .is_channels_last = layout};
}

static Sketch plan_reshape(Planner *planner)
{
    Sketch sketch = operand(planner, 0, shared_layout(planner));
    Integers sizes = step_ints(&planner->step, "shape");
    if (sizes.count == 0 || sizes.count > MAX_RANK)
        return (Sketch){0};
    /* The sizes of one image. A first size that is not a number is taken for the batch. */
    Shape stated = {0};
    bool copies = false, infers = false;
    for (size_t i = 0; i < sizes.count; i++) {
        copies |= i > 0 && sizes.items[i] == 0;
        infers |= i > 0 && sizes.items[i] < 0;
        if (sizes.items[i] > 0)
            stated.dims[stated.rank++] = sizes.items[i];
    }
    Dim product = shape_size(&stated);
    Dim cells = shape_size(&SHAPE(area(&sketch), sizes.items[0] > 0 ? sketch.batch : 1));
    if (product > 0 && cells > 0 && !copies) {
        if (!infers && product % cells == 0)
            count_fix(sketch.channels, product / cells);
        else
            count_require_multiple(sketch.channels, product / common_divisor(product, cells));
    }
    /* An image again, as at the end of a shuffle that is spelled with Reshape and Transpose. */
    sketch.rank = (int)sizes.count;
    for (int axis = 0; axis < 2 && sketch.rank == 4; axis++) {
        Dim size = sizes.items[(sketch.is_channels_last ? 1 : 2) + axis];
        if (size != sketch.sizes[axis] && size != 0) {
            sketch.channels = sketch.sizes[axis] ? NULL : sketch.channels;
            sketch.sizes[axis] = max_dim(size, 0);
        }
    }
    return sketch;
}

static Sketch plan_operator(Planner *planner, Family family)
{
    Sketch sketch = raw_operand(planner, 0);
    switch (family) {
    case FAMILY_CONV:
    case FAMILY_CONV_TRANSPOSE: return plan_convolution(planner, family == FAMILY_CONV_TRANSPOSE);
    case FAMILY_FC: return plan_fully_connected(planner);
    case FAMILY_POOL: return plan_window(planner, false);
    case FAMILY_SPATIAL_BN:
    case FAMILY_PRELU: return sketch.whole ? sketch : plan_elementwise(planner);
    case FAMILY_ADD:
    case FAMILY_MUL:
        return sketch.whole && operand_is_weight(planner->step.op, 1) ? sketch
                                                                      : plan_elementwise(planner);
    case FAMILY_CONCAT: return plan_concat(planner);
    case FAMILY_RESHAPE: return plan_reshape(planner);
    case FAMILY_SHUFFLE:
        count_require_multiple(sketch.channels, step_int(&planner->step, "group", 1));
        return sketch;
    case FAMILY_LAYOUT:
        sketch = operand(planner, 0, strcmp(planner->step.op->type, "NHWC2NCHW") == 0);
        sketch.is_channels_last = strcmp(planner->step.op->type, "NCHW2NHWC") == 0;
        return sketch;
    case FAMILY_OPAQUE:
        sketch.whole = NULL;
        sketch.sizes[0] = sketch.sizes[1] = 0;
        return sketch;
    default: return sketch;
    }
}

static void store_sketch(Planner *planner, Sketch sketch)
{
    lowering_store(planner->step.lowering, &planner->sketches, planner->step.op->outputs.items[0],
                   &sketch, sizeof sketch);
}

static void note_choices(const NetModel *model, Lowering *lowering, Count **layers)
{
    MemoryFile list;
    if (!memory_file_open(&list, lowering->builder.error)) {
        lowering_adopt_error(lowering);
        return;
    }
    const char *first = NULL;
    for (size_t i = 0; i < model->net.operators.count; i++) {
        if (!layers[i] || !model->needed.origins[i] || !count_solution(layers[i])->is_chosen)
            continue;
        fprintf(list.stream, "%s%" PRId64, first ? " " : "", count_solution(layers[i])->value);
        first = first ? first : model->needed.origins[i];
    }
    Bytes text;
    if (!memory_file_content(&list, &text, lowering->builder.error))
        lowering_adopt_error(lowering);
    else if (first)
        lowering_note(lowering,
                      "Output channels that neither the net nor --shapes gives were chosen, in "
                      "order from %s: %.*s.",
                      first, (int)text.size, (const char *)text.data);
    memory_file_close(&list);
}

const Dim *plan_channels(const NetModel *model, Workspace *workspace)
{
    Lowering *lowering = workspace->lowering;
    size_t count = model->net.operators.count;
    Count **layers = lowering_allocate(lowering, count, sizeof(Count *));
    Planner planner = {.model = model, .counts.lowering = lowering};
    /* The whole net, so that the shapes are the same whichever outputs are asked for. */
    for (size_t i = 0; layers && i < count && !lowering_failed(lowering); i++) {
        const NetOperator *op = &model->net.operators.items[i];
        if (op->outputs.count == 0)
            continue;
        planner.step = workspace_enter(workspace, op, model->whole.origins[i]);
        if (op->inputs.count == 0 || !net_operator_kind(op)) {
            store_sketch(&planner, (Sketch){0});
            continue;
        }
        Family family = operator_family(op);
        Sketch sketch = plan_operator(&planner, family);
        store_sketch(&planner, sketch);
        if (family == FAMILY_CONV || family == FAMILY_CONV_TRANSPOSE || family == FAMILY_FC)
            layers[i] = sketch.channels;
    }
    workspace_enter(workspace, NULL, NULL);
    Dim *channels = lowering_allocate(lowering, count, sizeof *channels);
    if (!layers || !channels)
        return NULL;
    counts_solve(&planner.counts);
    for (size_t i = 0; i < count; i++)
        channels[i] = layers[i] ? count_solution(layers[i])->value : 0;
    note_choices(model, lowering, layers);
    return channels;
}
