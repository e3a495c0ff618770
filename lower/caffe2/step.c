#include "lower/caffe2/step.h"

#include <inttypes.h>
#include <string.h>

#include "lower/caffe2/workspace.h"

static const char *operand_name(const Step *step, size_t index)
{
    return step->op->inputs.items[index];
}

static Blob placeholder_blob(Step *step)
{
    return (Blob){.value = &step->lowering->placeholder, .scale = 1};
}

Blob step_blob(Step *step, size_t index)
{
    if (index >= step->op->inputs.count) {
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "the number of inputs must be at least %zu, not %zu", index + 1,
                      step->op->inputs.count);
        return placeholder_blob(step);
    }
    const char *name = operand_name(step, index);
    const Blob *blob = workspace_find(step->workspace, name);
    if (!blob)
        lowering_fail(step->lowering, STATUS_BAD_INPUT, "nothing defines the blob '%s'", name);
    else if (!blob->value)
        lowering_fail(step->lowering, STATUS_UNSUPPORTED,
                      "the blob '%s' is an operator's second output, which is not supported", name);
    return blob && !lowering_failed(step->lowering) ? *blob : placeholder_blob(step);
}

static Blob typed_blob(Step *step, size_t index, bool is_quantized, DType type)
{
    Blob blob = step_blob(step, index);
    if (lowering_failed(step->lowering) ||
        (blob.is_quantized == is_quantized && type_of(blob.value) == type))
        return blob;
    DType found = type_of(blob.value);
    lowering_fail(step->lowering, STATUS_BAD_INPUT, "the blob '%s' must be %s, not %s%s",
                  operand_name(step, index), is_quantized ? "quantized UINT8" : dtype_name(type),
                  blob.is_quantized ? "quantized " : "",
                  dtype_name(found == DTYPE_INT8 ? DTYPE_UINT8 : found));
    return placeholder_blob(step);
}

Value *step_float(Step *step, size_t index)
{
    return typed_blob(step, index, false, DTYPE_FP32).value;
}

Blob step_codes(Step *step, size_t index)
{
    return typed_blob(step, index, true, DTYPE_INT8);
}

bool step_expect_rank(Step *step, size_t index, int rank)
{
    const Shape *found = shape_of(step_blob(step, index).value);
    if (!lowering_failed(step->lowering) && found->rank != rank)
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "the blob '%s' must have rank %d, but its shape is %s",
                      operand_name(step, index), rank, shape_text(found).text);
    return !lowering_failed(step->lowering);
}

bool step_expect_shape(Step *step, size_t index, const Shape *shape)
{
    const Shape *found = shape_of(step_blob(step, index).value);
    if (!lowering_failed(step->lowering) && !shape_equal(found, shape))
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "the blob '%s' must have the shape %s, not %s", operand_name(step, index),
                      shape_text(shape).text, shape_text(found).text);
    return !lowering_failed(step->lowering);
}

void step_define(Step *step, size_t index, Blob blob)
{
    if (index < step->op->outputs.count)
        step->workspace->results[index] = blob;
}

void step_define_float(Step *step, Value *value)
{
    step_define(step, 0, (Blob){.value = value});
}

bool step_has(const Step *step, const char *name)
{
    return net_find_argument(step->op, name) != NULL;
}

static void fail_argument(Step *step, const char *name, const char *wanted)
{
    lowering_fail(step->lowering, STATUS_BAD_INPUT, "the argument '%s' must hold %s", name, wanted);
}

int64_t step_int(Step *step, const char *name, int64_t otherwise)
{
    const NetArgument *argument = net_find_argument(step->op, name);
    if (argument && !argument->has_i)
        fail_argument(step, name, "an integer, in the field 'i'");
    return argument && argument->has_i ? argument->i : otherwise;
}

float step_real(Step *step, const char *name, float otherwise)
{
    const NetArgument *argument = net_find_argument(step->op, name);
    if (argument && !argument->has_f)
        fail_argument(step, name, "a float, in the field 'f'");
    return argument && argument->has_f ? argument->f : otherwise;
}

const char *step_string(Step *step, const char *name, const char *otherwise)
{
    const NetArgument *argument = net_find_argument(step->op, name);
    if (argument && !argument->has_s)
        fail_argument(step, name, "a string, in the field 's'");
    return argument && argument->has_s ? (const char *)argument->s.data : otherwise;
}

Integers step_ints(Step *step, const char *name)
{
    const NetArgument *argument = net_find_argument(step->op, name);
    if (!argument)
        return (Integers){0};
    if (argument->ints.count == 0 && (argument->has_i || argument->has_f || argument->has_s ||
                                      argument->floats.count > 0 || argument->strings.count > 0))
        fail_argument(step, name, "integers, in the field 'ints'");
    return (Integers){argument->ints.items, argument->ints.count};
}

int step_axis(Step *step, const char *name, int64_t otherwise, int rank)
{
    int64_t axis = step_int(step, name, otherwise);
    if (axis >= -rank && axis < rank)
        return (int)(axis < 0 ? axis + rank : axis);
    lowering_fail(step->lowering, STATUS_BAD_INPUT,
                  "'%s' is %" PRId64 ", but the tensor has rank %d", name, axis, rank);
    return 0;
}

bool step_is_channels_last(Step *step)
{
    const char *order = step_string(step, "order", "NCHW");
    if (strcmp(order, "NHWC") == 0 || strcmp(order, "nhwc") == 0)
        return true;
    if (strcmp(order, "NCHW") != 0 && strcmp(order, "nchw") != 0)
        lowering_fail(step->lowering, STATUS_BAD_INPUT, "'order' must be NCHW or NHWC, not '%s'",
                      order);
    return false;
}

Value *step_to_channels_last(Step *step, Value *value)
{
    return step_is_channels_last(step) ? value : emit_channels_last(step->lowering, value);
}

Value *step_from_channels_last(Step *step, Value *value)
{
    return step_is_channels_last(step) ? value : emit_channels_first(step->lowering, value);
}
