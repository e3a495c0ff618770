#include "lower/caffe2/synthetic/weights.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "lower/caffe2/roles.h"

/* After Relu and pooling, much of an activation is the same for every input, and in a deep net of
 * plain random weights that part drowns the rest. So weights lose these shares of their response
 * to a flat image, or (with one tap) to the sample's mean. Not all of it: weights that sum to zero
 * would hide a backend's mistakes with zero points. */
#define FLAT_SHARE 0.75
#define MEAN_SHARE 0.5

/* The range of a quantized layer's codes, from its zero point, in standard deviations. */
#define DEVIATIONS_IN_RANGE 6.0

/* Codes stay from 64 to 191, where none of FBGEMM's 16-bit sums can saturate. */
enum { WEIGHT_REACH = 56, LEAST_ZERO_POINT = 120, MOST_ZERO_POINT = 135 };

/* Where a layer's weights lie, and what they meet. */
typedef struct {
    Shape shape;
    Dim groups, rows, columns, taps; /* output and input channels are those of one group */
    Dim row_stride, column_stride, tap_stride;
    Dim channel_stride; /* in the input */
    double tap_share;   /* of the taps that meet the input for one output */
    bool keeps_mean;
} Filter;

typedef struct {
    double mean, variance;
} Moments;

static const char *weight_name(const WeightOrder *order)
{
    return order->step->op->inputs.items[order->index];
}

static Random weight_stream(const WeightOrder *order)
{
    return random_stream(order->model->request->choices.seed, weight_name(order));
}

static bool allocate(const WeightOrder *order, Tensor *tensor)
{
    Lowering *lowering = order->step->lowering;
    if (tensor_count(tensor) < 1)
        lowering_fail(lowering, STATUS_BAD_INPUT, "the weight '%s' cannot have the shape %s",
                      weight_name(order), shape_text(&tensor->shape).text);
    if (lowering_failed(lowering))
        return false;
    tensor->data = arena_allocate(order->arena, (size_t)tensor_count(tensor),
                                  dtype_size(tensor->type), lowering->builder.error);
    if (!tensor->data)
        lowering_adopt_error(lowering);
    return tensor->data != NULL;
}

/* Of the real values of each channel. */
static Moments *measure(Step *step, Dim channels, Dim channel_stride)
{
    Blob blob = step_blob(step, 0);
    Moments *moments = lowering_allocate(step->lowering, (size_t)channels, sizeof *moments);
    if (!moments)
        return NULL;
    const Tensor *sample = &blob.value->tensor;
    Dim count = tensor_count(sample);
    double scale = blob.is_quantized ? blob.scale : 1;
    double zero = blob.is_quantized ? blob.zero_point - CODE_OFFSET : 0;
    for (Dim i = 0; i < count; i++) {
        double value = (tensor_real(sample, i) - zero) * scale;
        Moments *channel = &moments[i / channel_stride % channels];
        channel->mean += value;
        channel->variance += value * value;
    }
    double share = (double)channels / (double)count;
    for (Dim c = 0; c < channels; c++) {
        double mean = moments[c].mean * share;
        moments[c] = (Moments){mean, fmax(moments[c].variance * share - mean * mean, 0)};
    }
    return moments;
}

/* The size that a layer's results should have, before any Relu. */
static double wanted_deviation(Step *step)
{
    if (!operator_is_quantized(step->op))
        return 1;
    double above = 255 - fmin(fmax((double)step_int(step, "Y_zero_point", 0), 0), 255);
    double nearer = fmin(above, 255 - above);
    double room = strstr(step->op->type, "Relu") ? above : nearer < 32 ? 255 - nearer : nearer;
    return step_real(step, "Y_scale", 1) * fmax(room, 1) / DEVIATIONS_IN_RANGE;
}

/* Filters */

static Filter matrix_filter(const WeightOrder *order, const Shape *input)
{
    Dim columns = 1;
    for (int axis = step_axis(order->step, "axis", 1, input->rank); axis < input->rank; axis++)
        columns *= input->dims[axis];
    /* One sample is near the mean only where it is an average over an image. */
    bool is_pooled = input->rank == 4 && (columns == input->dims[1] || columns == input->dims[3]);
    /* A negative `axis_w` counts from the end, where the columns are. */
    int64_t axis_w = step_int(order->step, "axis_w", 1);
    Shape shape = {.rank = axis_w > 1 && axis_w < MAX_RANK ? (int)axis_w + 1 : 2};
    for (int axis = 0; axis < shape.rank - 2; axis++)
        shape.dims[axis] = 1;
    shape.dims[shape.rank - 2] = order->channels;
    shape.dims[shape.rank - 1] = columns;
    return (Filter){
        .shape = shape,
        .groups = 1,
        .rows = order->channels,
        .columns = columns,
        .taps = 1,
        .row_stride = columns,
        .column_stride = 1,
        .channel_stride = 1,
        .tap_share = 1,
        .keeps_mean = !is_pooled,
    };
}

static Filter window_filter(const WeightOrder *order, const Shape *input, bool is_transposed)
{
    Step *step = order->step;
    if (!step_expect_rank(step, 0, 4))
        return (Filter){0};
    bool is_last = step_is_channels_last(step);
    const Dim *in = input->dims;
    Shape image = is_last ? *input : SHAPE(in[0], in[2], in[3], in[1]);
    Window window = is_transposed ? step_transposed_window(step) : step_window(step, &image);
    for (int axis = 0; axis < 2 && !is_transposed; axis++)
        if (window_count(&window, axis, image.dims[1 + axis]) == 0) {
            lowering_fail(step->lowering, STATUS_BAD_INPUT,
                          "the kernel of '%s' does not fit an input of shape %s",
                          weight_name(order), shape_text(input).text);
            return (Filter){0};
        }
    Dim groups = step_int(step, "group", 1), channels = image.dims[3];
    if (groups < 1 || channels % groups != 0 || order->channels % groups != 0) {
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "'group' is %" PRId64 ", which must divide the %" PRId64 " input and %" PRId64
                      " output channels of '%s'",
                      groups, channels, order->channels, weight_name(order));
        return (Filter){0};
    }
    Dim height = window.kernel[0], width = window.kernel[1], taps = height * width;
    Dim outer = is_transposed ? channels : order->channels;
    Dim inner = (is_transposed ? order->channels : channels) / groups;
    Dim outer_stride = shape_size(&SHAPE(inner, taps)), inner_stride = is_last ? 1 : taps;
    double cells = (double)window.stride[0] * (double)window.stride[1];
    return (Filter){
        .shape = is_last ? SHAPE(outer, height, width, inner) : SHAPE(outer, inner, height, width),
        .groups = groups,
        .rows = order->channels / groups,
        .columns = channels / groups,
        .taps = taps,
        .row_stride = is_transposed ? inner_stride : outer_stride,
        .column_stride = is_transposed ? outer_stride : inner_stride,
        .tap_stride = is_last ? inner : 1,
        .channel_stride = is_last ? 1 : in[2] * in[3],
        .tap_share = is_transposed ? 1 / cells : 1,
    };
}

static void damp_flat_response(const Filter *filter, float *row)
{
    for (Dim c = 0; c < filter->columns; c++) {
        float *taps = row + c * filter->column_stride;
        double sum = 0;
        for (Dim t = 0; t < filter->taps; t++)
            sum += taps[t * filter->tap_stride];
        for (Dim t = 0; t < filter->taps; t++)
            taps[t * filter->tap_stride] -= (float)(FLAT_SHARE * sum / (double)filter->taps);
    }
}

static void damp_mean_response(const Filter *filter, float *row, const Moments *inputs)
{
    double response = 0, norm = 0;
    for (Dim c = 0; c < filter->columns; c++) {
        response += row[c * filter->column_stride] * inputs[c].mean;
        norm += inputs[c].mean * inputs[c].mean;
    }
    for (Dim c = 0; c < filter->columns && norm > 0 && isfinite(norm); c++)
        row[c * filter->column_stride] -= (float)(MEAN_SHARE * response / norm * inputs[c].mean);
}

/* The mean square of one output channel, if inputs vary independently. */
static double row_power(const Filter *filter, const float *row, const Moments *inputs)
{
    double mean = 0, variance = 0;
    for (Dim c = 0; c < filter->columns; c++)
        for (Dim t = 0; t < filter->taps; t++) {
            double weight = row[c * filter->column_stride + t * filter->tap_stride];
            mean += weight * inputs[c].mean;
            variance += weight * weight * inputs[c].variance;
        }
    return (mean * mean + variance) * filter->tap_share;
}

/* Returns the factor that gives the layer's results a mean square of 1. */
static double draw_filter(const Filter *filter, const Moments *inputs, Random *random,
                          float *values)
{
    Dim count = shape_size(&filter->shape);
    for (Dim i = 0; i < count; i++)
        values[i] = (float)random_real(random, -1, 1);
    double power = 0;
    for (Dim group = 0; group < filter->groups; group++)
        for (Dim r = 0; r < filter->rows; r++) {
            float *row = values + group * (count / filter->groups) + r * filter->row_stride;
            const Moments *own = inputs + group * filter->columns;
            if (filter->taps == 1 && !filter->keeps_mean)
                damp_mean_response(filter, row, own);
            else if (filter->taps > 1 && filter->tap_share == 1)
                damp_flat_response(filter, row);
            power += row_power(filter, row, own);
        }
    power /= (double)(filter->groups * filter->rows);
    return power > 0 && isfinite(power) ? 1 / sqrt(power) : 1;
}

static void quantize_filter(Step *step, const float *values, double gain, Random *random,
                            SyntheticWeight *weight)
{
    Dim count = tensor_count(&weight->tensor);
    double largest = 0x1p-20;
    for (Dim i = 0; i < count; i++)
        largest = fmax(largest, fabsf(values[i]));
    weight->zero_point = (int32_t)random_between(random, LEAST_ZERO_POINT, MOST_ZERO_POINT);
    int8_t *codes = weight->tensor.data;
    for (Dim i = 0; i < count; i++)
        codes[i] =
            (int8_t)(round(values[i] / largest * WEIGHT_REACH) + weight->zero_point - CODE_OFFSET);
    /* QNNPACK needs a multiplier below 1. */
    double most = 0.99 * step_real(step, "Y_scale", 1) / step_codes(step, 0).scale;
    weight->scale = (float)fmin(gain * largest / WEIGHT_REACH, most);
}

static void adopt_given_shape(const WeightOrder *order, bool is_matrix, Shape *shape)
{
    const Shape *given = shapes_find(&order->model->shapes, weight_name(order));
    if (!given)
        return;
    if (is_matrix ? shape_size(given) != shape_size(shape) : !shape_equal(given, shape))
        lowering_fail(order->step->lowering, STATUS_BAD_INPUT,
                      "the blob '%s' must have the shape %s, but %s gives %s", weight_name(order),
                      shape_text(shape).text, order->model->request->choices.shapes,
                      shape_text(given).text);
    *shape = *given;
}

static SyntheticWeight make_filter(const WeightOrder *order, Family family)
{
    Step *step = order->step;
    const Shape *input = shape_of(step_blob(step, 0).value);
    Filter filter = family == FAMILY_FC
                        ? matrix_filter(order, input)
                        : window_filter(order, input, family == FAMILY_CONV_TRANSPOSE);
    bool is_quantized = operator_is_quantized(step->op);
    SyntheticWeight weight = {
        .tensor = {is_quantized ? DTYPE_INT8 : DTYPE_FP32, filter.shape, NULL},
        .is_quantized = is_quantized};
    adopt_given_shape(order, family == FAMILY_FC, &weight.tensor.shape);
    if (filter.groups == 0 || !allocate(order, &weight.tensor)) /* no groups: it was refused */
        return weight;
    Dim count = tensor_count(&weight.tensor);
    const Moments *inputs = measure(step, filter.groups * filter.columns, filter.channel_stride);
    float *values = is_quantized ? lowering_allocate(step->lowering, (size_t)count, sizeof *values)
                                 : weight.tensor.data;
    if (!inputs || !values)
        return weight;
    Random random = weight_stream(order);
    double gain = draw_filter(&filter, inputs, &random, values) * wanted_deviation(step);
    if (is_quantized)
        quantize_filter(step, values, gain, &random, &weight);
    else
        for (Dim i = 0; i < count; i++)
            values[i] = (float)(values[i] * gain);
    return weight;
}

/* Vectors */

static SyntheticWeight make_vector(const WeightOrder *order, DType type, Dim size, double low,
                                   double high)
{
    const Shape *given = shapes_find(&order->model->shapes, weight_name(order));
    SyntheticWeight weight = {.tensor = {type, given ? *given : SHAPE(size), NULL}};
    if (!allocate(order, &weight.tensor))
        return weight;
    Random random = weight_stream(order);
    for (Dim i = 0; i < tensor_count(&weight.tensor); i++) {
        double value = random_real(&random, low, high);
        tensor_set_real(&weight.tensor, i, type == DTYPE_INT32 ? round(value) : value);
    }
    return weight;
}

static SyntheticWeight make_bias(const WeightOrder *order)
{
    Step *step = order->step;
    double reach = wanted_deviation(step) / 4;
    if (!operator_is_quantized(step->op))
        return make_vector(order, DTYPE_FP32, order->channels, -reach, reach);
    float scale = step_codes(step, 0).scale * step_codes(step, 1).scale;
    reach = fmax(fmin(reach / scale, 0x1p24), 1);
    SyntheticWeight bias = make_vector(order, DTYPE_INT32, order->channels, -reach, reach);
    bias.is_quantized = true;
    bias.scale = scale;
    return bias;
}

static double sample_power(Step *step)
{
    const Moments *all = measure(step, 1, 1);
    double power = all ? all->mean * all->mean + all->variance : 0;
    return power > 0 && isfinite(power) ? power : 1;
}

/* A weight with a value for each channel, or for each place along a broadcast's axis. */
static SyntheticWeight make_parameter(const WeightOrder *order, Family family)
{
    enum { BN_SCALE = 1, BN_MEAN = 3, BN_VARIANCE = 4 };
    Step *step = order->step;
    const Shape *input = shape_of(step_blob(step, 0).value);
    int axis = family == FAMILY_ADD || family == FAMILY_MUL
                   ? step_axis(step, "axis", -1, input->rank)
               : step_is_channels_last(step) ? input->rank - 1
                                             : 1;
    Dim size = axis >= 0 && axis < input->rank ? input->dims[axis] : 1;
    bool is_norm = family == FAMILY_SPATIAL_BN;
    double centre = 0, reach = 0.2;
    if (family == FAMILY_MUL || (is_norm && order->index == BN_SCALE)) {
        centre = 1;
    } else if (family == FAMILY_PRELU) {
        centre = 0.25;
    } else if (is_norm && order->index == BN_MEAN) {
        reach *= sqrt(sample_power(step));
    } else if (is_norm && order->index == BN_VARIANCE) {
        centre = sample_power(step);
        reach *= centre;
    }
    return make_vector(order, DTYPE_FP32, size, centre - reach, centre + reach);
}

SyntheticWeight synthesize_weight(const WeightOrder *order)
{
    Family family = operator_family(order->step->op);
    if (family != FAMILY_CONV && family != FAMILY_CONV_TRANSPOSE && family != FAMILY_FC)
        return make_parameter(order, family);
    return order->index == 1 ? make_filter(order, family) : make_bias(order);
}
