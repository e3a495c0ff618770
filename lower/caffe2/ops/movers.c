/* The operators that only move elements. Most serve floats and, as Int8 operators, codes. */
#include <inttypes.h>
#include <string.h>

#include "lower/caffe2/operators.h"
#include "lower/caffe2/ops/operands.h"
#include "lower/caffe2/roles.h"

enum { MAX_RESIZED = 1 << 24 }; /* up to here, a float holds every index */

/* The first operand, whose scale and zero point the result keeps. */
static Blob moved_blob(Step *step)
{
    if (!operator_is_quantized(step->op))
        return (Blob){.value = step_float(step, 0)};
    Blob blob = step_codes(step, 0);
    if (step->engine == ENGINE_DNNLOWP)
        return blob;
    float scale = step_real(step, "Y_scale", 1);
    int64_t zero_point = step_int(step, "Y_zero_point", 0);
    if (!lowering_failed(step->lowering) && (scale != blob.scale || zero_point != blob.zero_point))
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "'Y_scale' and 'Y_zero_point' are %.9g and %" PRId64
                      ", but must be those of blob '%s', %.9g and %" PRId32,
                      (double)scale, zero_point, step->op->inputs.items[0], (double)blob.scale,
                      blob.zero_point);
    return blob;
}

static void define_moved(Step *step, Blob blob, Value *value)
{
    blob.value = value;
    step_define(step, 0, blob);
}

/* The second result of Concat and Reshape. */
static void define_sizes(Step *step, const Dim *sizes, size_t count)
{
    if (step->op->outputs.count > 1 && count > 0)
        step_define(step, 1,
                    (Blob){.value = emit_vector(step->lowering, DTYPE_INT32, sizes, count)});
}

void caffe2_copy(Step *step)
{
    step_define(step, 0, step_blob(step, 0));
}

void caffe2_dropout(Step *step)
{
    if (!step_int(step, "is_test", 0))
        lowering_fail(step->lowering, STATUS_UNSUPPORTED,
                      "training is not supported: 'is_test' must be 1");
    step_define_float(step, step_float(step, 0));
}

/* Replaces each 0 by the size in `old`, and one -1 by what is left. */
static bool resolve_sizes(Shape *shape, const Shape *old)
{
    int inferred = -1;
    for (int axis = 0; axis < shape->rank; axis++) {
        Dim *size = &shape->dims[axis];
        if (*size == 0 && axis < old->rank) {
            *size = old->dims[axis];
        } else if (*size == -1 && inferred < 0) {
            inferred = axis;
            *size = 1;
        }
    }
    if (inferred >= 0 && shape_size(shape) > 0)
        shape->dims[inferred] = shape_size(old) / shape_size(shape);
    return shape_size(shape) == shape_size(old);
}

void caffe2_reshape(Step *step)
{
    Blob blob = moved_blob(step);
    const Shape *old = shape_of(blob.value);
    Integers sizes =
        step->op->inputs.count > 1 ? step_constant_ints(step, 1) : step_ints(step, "shape");
    Shape asked = {0};
    step_append_sizes(step, &asked, sizes);
    if (lowering_failed(step->lowering))
        return;
    Shape shape = asked;
    if (!resolve_sizes(&shape, old))
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "blob '%s' of shape %s cannot take the shape %s", step->op->inputs.items[0],
                      shape_text(old).text, shape_text(&asked).text);
    define_moved(step, blob, emit_reshape(step->lowering, blob.value, &shape));
    define_sizes(step, old->dims, (size_t)old->rank);
}

void caffe2_flatten(Step *step)
{
    Blob blob = moved_blob(step);
    int rank = shape_of(blob.value)->rank;
    int axis = step_int(step, "axis", 1) == rank ? rank : step_axis(step, "axis", 1, rank);
    define_moved(step, blob, emit_as_matrix(step->lowering, blob.value, axis));
}

/* A bit for each axis that the argument lists. */
static uint32_t listed_axes(Step *step, const char *name, int rank)
{
    Integers axes = step_ints(step, name);
    uint32_t bits = 0;
    for (size_t i = 0; i < axes.count; i++) {
        if (axes.items[i] < 0 || axes.items[i] >= rank)
            lowering_fail(step->lowering, STATUS_BAD_INPUT,
                          "'%s' has the axis %" PRId64 ", outside 0 to %d", name, axes.items[i],
                          rank - 1);
        else
            bits |= 1U << axes.items[i];
    }
    return bits;
}

void caffe2_squeeze(Step *step)
{
    Value *input = step_float(step, 0);
    const Shape *old = shape_of(input);
    uint32_t axes = listed_axes(step, "dims", old->rank);
    Shape shape = {0};
    for (int axis = 0; axis < old->rank; axis++) {
        if (!(axes >> axis & 1))
            shape.dims[shape.rank++] = old->dims[axis];
        else if (old->dims[axis] != 1)
            lowering_fail(step->lowering, STATUS_BAD_INPUT,
                          "blob '%s' has shape %s, but axis %d must have size 1",
                          step->op->inputs.items[0], shape_text(old).text, axis);
    }
    step_define_float(step, emit_reshape(step->lowering, input, &shape));
}

void caffe2_expand_dims(Step *step)
{
    Value *input = step_float(step, 0);
    uint32_t axes = listed_axes(step, "dims", MAX_RANK);
    Value *result = step_insert_axes(step, input, axes);
    listed_axes(step, "dims", shape_of(result)->rank);
    step_define_float(step, result);
}

void caffe2_transpose(Step *step)
{
    Blob blob = moved_blob(step);
    int rank = shape_of(blob.value)->rank;
    Integers axes = step_ints(step, "axes");
    int distinct = __builtin_popcount(listed_axes(step, "axes", rank));
    if (lowering_failed(step->lowering))
        return;
    if (axes.count > 0 && (axes.count != (size_t)rank || distinct != rank)) {
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "'axes' must list each of the %d axes of blob '%s' once", rank,
                      step->op->inputs.items[0]);
        return;
    }
    int32_t perms[MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++)
        perms[axis] = axes.count > 0 ? (int32_t)axes.items[axis] : rank - 1 - axis;
    define_moved(step, blob, emit_transpose(step->lowering, blob.value, perms));
}

void caffe2_nchw_to_nhwc(Step *step)
{
    Value *input = step_float(step, 0);
    step_expect_least_rank(step, 0, 3);
    step_define_float(step, emit_channels_last(step->lowering, input));
}

void caffe2_nhwc_to_nchw(Step *step)
{
    Value *input = step_float(step, 0);
    step_expect_least_rank(step, 0, 3);
    step_define_float(step, emit_channels_first(step->lowering, input));
}

/* -1 is one past the last element. */
static Dim slice_bound(int64_t bound, Dim size)
{
    if (bound < 0)
        return size + 1 + bound;
    return min_dim(bound, size);
}

/* Int8Slice may name one axis and its bounds, over those of the lists. `room` holds the result. */
static Integers slice_bounds(Step *step, size_t index, int rank, int64_t *room)
{
    const bool is_end = index == 2;
    const char *list = is_end ? "ends" : "starts";
    if (step->op->inputs.count > 1)
        return step_constant_ints(step, index);
    if (!operator_is_quantized(step->op) || !step_has(step, "dim") ||
        !step_has(step, "start_idx") || !step_has(step, "end_idx")) {
        if (!step_has(step, list))
            lowering_fail(step->lowering, STATUS_BAD_INPUT, "needs '%s'", list);
        return step_ints(step, list);
    }
    const int64_t dim = step_int(step, "dim", 0);
    if (dim < 0 || dim >= rank) { /* Caffe2 does not count it from the end */
        lowering_fail(step->lowering, STATUS_BAD_INPUT, "'dim' is %" PRId64 ", but must be 0 to %d",
                      dim, rank - 1);
        return (Integers){0};
    }
    const Integers given = step_ints(step, list);
    const int64_t whole_axis = is_end ? -1 : 0;
    for (size_t axis = 0; axis < (size_t)rank; axis++)
        room[axis] = axis < given.count ? given.items[axis] : whole_axis;
    room[dim] = step_int(step, is_end ? "end_idx" : "start_idx", 0);
    return (Integers){room, (size_t)rank};
}

void caffe2_slice(Step *step)
{
    Blob blob = moved_blob(step);
    Shape shape = *shape_of(blob.value);
    int64_t room[2][MAX_RANK] = {0};
    Integers starts = slice_bounds(step, 1, shape.rank, room[0]);
    Integers ends = slice_bounds(step, 2, shape.rank, room[1]);
    if (lowering_failed(step->lowering))
        return;
    if (starts.count != ends.count || starts.count > (size_t)shape.rank) {
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "there are %zu starts and %zu ends for blob '%s' of shape %s", starts.count,
                      ends.count, step->op->inputs.items[0], shape_text(&shape).text);
        return;
    }
    Dim first[MAX_RANK] = {0};
    for (size_t axis = 0; axis < starts.count; axis++) {
        first[axis] = slice_bound(starts.items[axis], shape.dims[axis]);
        Dim end = slice_bound(ends.items[axis], shape.dims[axis]);
        if (first[axis] < 0 || end <= first[axis]) {
            lowering_fail(step->lowering, STATUS_BAD_INPUT,
                          "%" PRId64 " to %" PRId64
                          " selects nothing on axis %zu of blob '%s' of shape %s",
                          starts.items[axis], ends.items[axis], axis, step->op->inputs.items[0],
                          shape_text(shape_of(blob.value)).text);
            return;
        }
        shape.dims[axis] = end - first[axis];
    }
    define_moved(step, blob, emit_slice(step->lowering, blob.value, first, shape.dims));
}

void caffe2_concat(Step *step)
{
    size_t count = step->op->inputs.count;
    Shape expected = *shape_of(step_float(step, 0));
    bool adds_axis = step_has(step, "axis") && step_int(step, "add_axis", 0);
    int axis =
        step_axis(step, "axis", step_is_channels_last(step) ? 3 : 1, expected.rank + adds_axis);
    Value **parts = (Value **)lowering_allocate(step->lowering, count, sizeof(Value *));
    Dim *sizes = lowering_allocate(step->lowering, count, sizeof *sizes);
    if (!parts || !sizes)
        return;
    for (size_t i = 0; i < count; i++) {
        parts[i] = step_float(step, i);
        if (!step_expect_rank(step, i, expected.rank))
            return;
        if (!adds_axis)
            expected.dims[axis] = shape_of(parts[i])->dims[axis];
        step_expect_shape(step, i, &expected);
        if (adds_axis)
            parts[i] = step_insert_axes(step, parts[i], axis < MAX_RANK ? 1U << axis : 1);
        sizes[i] = adds_axis ? 1 : expected.dims[axis];
    }
    step_define_float(step, emit_concat(step->lowering, (Operands){parts, count}, axis));
    define_sizes(step, sizes, count);
}

void caffe2_channel_shuffle(Step *step)
{
    Lowering *lowering = step->lowering;
    Blob blob = moved_blob(step);
    if (operator_is_quantized(step->op) && step->engine == ENGINE_QNNPACK &&
        !step_is_channels_last(step))
        lowering_fail(lowering, STATUS_BAD_INPUT, "under QNNPACK, 'order' must be NHWC");
    if (!step_expect_least_rank(step, 0, 2))
        return;
    const Shape *shape = shape_of(blob.value);
    int axis = step_channel_axis(step, shape);
    Dim groups = step_groups(step, 0, shape->dims[axis]);
    Value *split =
        emit_reshape(lowering, blob.value,
                     &SHAPE(axes_size(shape, 0, axis), groups, shape->dims[axis] / groups,
                            axes_size(shape, axis + 1, shape->rank)));
    Value *shuffled = emit_transpose(lowering, split, (int32_t[]){0, 2, 1, 3});
    define_moved(step, blob, emit_reshape(lowering, shuffled, shape));
}

/* Caffe2 finds each source in fp32, which RESIZE would not match. */
static Value *take_nearest(Step *step, Value *input, int axis, float scale)
{
    float count = (float)shape_of(input)->dims[axis] * scale;
    if (!(scale > 0 && count >= 1 && count <= MAX_RESIZED))
        return lowering_fail(step->lowering, count > MAX_RESIZED ? STATUS_LIMIT : STATUS_BAD_INPUT,
                             "the scale %g gives axis %d a size outside 1 to %d", (double)scale,
                             axis, MAX_RESIZED);
    Dim *sources = lowering_allocate(step->lowering, (size_t)count, sizeof *sources);
    if (!sources)
        return input;
    Dim last = shape_of(input)->dims[axis] - 1;
    for (Dim i = 0; i < (Dim)count; i++) {
        Dim source = (Dim)((float)i / scale);
        sources[i] = min_dim(source, last);
    }
    return emit_take(step->lowering, input, axis, sources, (Dim)count);
}

void caffe2_resize_nearest(Step *step)
{
    Blob blob = moved_blob(step);
    float scales[2] = {step_real(step, "height_scale", 1), step_real(step, "width_scale", 1)};
    if (step->op->inputs.count > 1) {
        const Value *given = step_float(step, 1);
        if (step_expect_shape(step, 1, &SHAPE(2)) && is_constant(given))
            memcpy(scales, given->tensor.data, sizeof scales);
        else
            lowering_fail(step->lowering, STATUS_UNSUPPORTED, "blob '%s' must be a constant",
                          step->op->inputs.items[1]);
    }
    Integers sizes =
        operator_is_quantized(step->op) ? step_ints(step, "output_size") : (Integers){0};
    if (sizes.count != 0 && sizes.count != 2)
        lowering_fail(step->lowering, STATUS_BAD_INPUT, "'output_size' has %zu sizes, but needs 2",
                      sizes.count);
    step_expect_rank(step, 0, 4);
    int height_axis = operator_is_quantized(step->op) || step_is_channels_last(step) ? 1 : 2;
    Value *image = blob.value;
    for (int i = 0; i < 2 && !lowering_failed(step->lowering); i++) {
        if (sizes.count > 0) {
            /* Caffe2 divides as integers, so the result can be smaller than was asked. */
            Dim factor = sizes.items[i] / shape_of(image)->dims[height_axis + i];
            scales[i] = (float)factor;
        }
        image = take_nearest(step, image, height_axis + i, scales[i]);
    }
    define_moved(step, blob, image);
}
