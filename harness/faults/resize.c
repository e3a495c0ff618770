/* Faults of RESIZE. Most place an output pixel wrongly in the input. */
#include "harness/faults/variant.h"

enum { INPUT, SCALE, OFFSET };

/* The coordinate pixel + remainder / unit, along one axis. */
typedef struct {
    Dim pixel, remainder, unit;
} Place;

/* `scaled` is the output coordinate times the scale's denominator. */
typedef Place Locate(Dim scaled, Dim offset, Dim unit);

static Place locate(Dim scaled, Dim offset, Dim unit)
{
    const Dim sum = scaled + offset, pixel = sum / unit - (sum % unit < 0);
    return (Place){pixel, sum - pixel * unit, unit};
}

static Place place_on_axis(const Operation *op, Locate *find, Dim axis, Dim output)
{
    return find(output * tensor_int(op->in[SCALE], 2 * axis + 1), tensor_int(op->in[OFFSET], axis),
                tensor_int(op->in[SCALE], 2 * axis));
}

static Scalar pixel_at(const Tensor *input, Dim n, Dim y, Dim x, Dim c)
{
    const Dim *dims = input->shape.dims;
    const Dim row = n * dims[1] + clip(y, 0, dims[1] - 1);
    return tensor_read_one(input, (row * dims[2] + clip(x, 0, dims[2] - 1)) * dims[3] + c);
}

static Dim nearest(Place place)
{
    return place.pixel + (2 * place.remainder >= place.unit);
}

static Scalar weight(DType type, Place place, bool of_next)
{
    if (!dtype_is_float(type))
        return integer(of_next ? place.remainder : place.unit - place.remainder);
    const Scalar next = real(type, (double)place.remainder / (double)place.unit);
    return of_next ? next : real(type, 1 - next.f);
}

static Scalar interpolate(const Operation *op, Dim n, Place y, Place x, Dim c)
{
    const DType type = op->acc_t;
    Scalar sum = scalar_of(type, -0.0);
    for (int corner = 0; corner < 4; corner++) {
        const bool below = corner & 2, right = corner & 1;
        Scalar term = pixel_at(op->in[INPUT], n, y.pixel + below, x.pixel + right, c);
        term = apply_mul_s(type, term, weight(type, y, below));
        term = apply_mul_s(type, term, weight(type, x, right));
        sum = dtype_is_float(type) ? real(type, sum.f + term.f) : integer(sum.i + term.i);
    }
    return sum;
}

static bool resize_with(const Operation *op, Locate *find)
{
    const Dim *dims = op->out[0]->shape.dims;
    const Dim OH = dims[1], OW = dims[2], C = dims[3];
    for (Dim position = 0; position < dims[0] * OH * OW; position++) {
        const Dim n = position / OW / OH;
        const Place y = place_on_axis(op, find, 0, position / OW % OH),
                    x = place_on_axis(op, find, 1, position % OW);
        for (Dim c = 0; c < C; c++) {
            const Scalar result = op->attributes->mode == RESIZE_BILINEAR
                                      ? interpolate(op, n, y, x, c)
                                      : pixel_at(op->in[INPUT], n, nearest(y), nearest(x), c);
            tensor_write(op->out[0], position * C + c, 1, &result);
        }
    }
    return true;
}

static Place locate_by_truncating(Dim scaled, Dim offset, Dim unit)
{
    return (Place){(scaled + offset) / unit, (scaled + offset) % unit, unit};
}

static bool truncate_coordinates(const Operation *op)
{
    return resize_with(op, locate_by_truncating);
}

static Place locate_by_unsigned_offset(Dim scaled, Dim offset, Dim unit)
{
    return locate(scaled, zero_extend(DTYPE_INT32, offset), unit);
}

static bool zero_extend_offset(const Operation *op)
{
    return resize_with(op, locate_by_unsigned_offset);
}

static Place locate_below_ties(Dim scaled, Dim offset, Dim unit)
{
    Place place = locate(scaled, offset, unit);
    place.remainder -= 2 * place.remainder == unit;
    return place;
}

static bool round_ties_down(const Operation *op)
{
    return resize_with(op, locate_below_ties);
}

static bool sum_in_32_bits(const Operation *op)
{
    Tensor *output = op->out[0];
    const bool ok = compute_correctly(op);
    for (Dim i = 0, count = tensor_count(output); ok && i < count; i++)
        tensor_set_int(output, i, truncate_to(DTYPE_INT32, tensor_bits(output, i)));
    return ok;
}

static bool is_bilinear(const Node *node)
{
    return node->attributes.mode == RESIZE_BILINEAR;
}

static bool is_nearest(const Node *node)
{
    return node->attributes.mode == RESIZE_NEAREST;
}

const Fault RESIZE_FAULTS[] = {
    {"resize-division-truncates", "a negative coordinate divided towards zero instead of downwards",
     FAULT_OPS(OP_RESIZE), .applies = is_bilinear, .compute = truncate_coordinates},
    {"resize-offset-unsigned", "a negative offset read as an unsigned 32-bit number",
     FAULT_OPS(OP_RESIZE), .compute = zero_extend_offset},
    {"resize-tie-lower", "the lower pixel chosen halfway between two", FAULT_OPS(OP_RESIZE),
     .applies = is_nearest, .compute = round_ties_down},
    {"resize-sum-32", "INT16 pixels interpolated in 32 bits instead of 48", FAULT_OPS(OP_RESIZE),
     .applies = gives_int48, .compute = sum_in_32_bits},
    {0},
};
