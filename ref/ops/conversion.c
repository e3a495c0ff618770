/* Type conversion. */
#include "ref/elementwise.h"
#include "ref/ops/ops.h"

/* Writing the result rounds it to a float type, or truncates it to an integer one. */
ELEMENTWISE(cast)
{
    if (e->out_t == DTYPE_BOOL)
        return integer(value1.i != 0);
    if (dtype_is_float(e->out_t))
        return dtype_is_float(e->in_t) ? value1 : (Scalar){.f = (double)value1.i};
    if (!dtype_is_float(e->in_t))
        return value1;

    const double in = value1.f, low = (double)DTYPES[e->out_t].min,
                 high = (double)DTYPES[e->out_t].max;
    REQUIRE(e->worker, !isnan(in), "NaN is cast to %s", dtype_name(e->out_t));
    const double above_low = in > low ? in : low;
    return integer(llrint(above_low < high ? above_low : high));
}

typedef struct {
    const Scalar *multiplier, *shift;
    Dim NC;
    int64_t input_zp, output_zp; /* extended by their signs */
    int64_t minimum, maximum;
} Rescale;

static int64_t extend(DType type, int64_t value, bool is_unsigned)
{
    return is_unsigned ? zero_extend(type, value) : value;
}

/* INEXACT_ROUND allows a range of results, and that of SINGLE_ROUND is among them. */
static void rescale_run(const Element *e, Scalar *values, const Scalar *unused, Dim count)
{
    (void)unused;
    Worker *worker = e->worker;
    const Rescale r = *(const Rescale *)e->parameters;
    const bool scale32 = e->attributes->scale32, input_unsigned = e->attributes->input_unsigned;
    const bool double_round = e->attributes->rounding_mode == ROUND_DOUBLE;
    Dim c = worker->position % r.NC;
    for (Dim i = 0; i < count; i++, worker->position++) {
        const int64_t value = extend(e->in_t, values[i].i, input_unsigned) - r.input_zp;
        const int64_t scaled =
            scale32 ? apply_scale_32(worker, value, r.multiplier[c].i, r.shift[c].i, double_round)
                    : apply_scale_16(worker, value, r.multiplier[c].i, r.shift[c].i);
        const Scalar result =
            apply_add_s(worker, DTYPE_INT32, integer(scaled), integer(r.output_zp));
        /* 1.0's apply_clip_u would send a negative result to the maximum; no implementation does.
         */
        values[i] = integer(clip(result.i, r.minimum, r.maximum));
        c = c + 1 < r.NC ? c + 1 : 0;
    }
}

bool ref_rescale(const Operation *op)
{
    const DType in_t = op->in[0]->type, out_t = op->out[0]->type;
    const bool output_unsigned = op->attributes->output_unsigned;
    const Rescale rescale = {
        .multiplier = read_whole(op, op->in[1]),
        .shift = read_whole(op, op->in[2]),
        .NC = tensor_count(op->in[1]),
        .input_zp = extend(in_t, tensor_int(op->in[3], 0), op->attributes->input_unsigned),
        .output_zp = extend(out_t, tensor_int(op->in[4], 0), output_unsigned),
        .minimum = output_unsigned ? 0 : DTYPES[out_t].min,
        .maximum = output_unsigned ? zero_extend(out_t, -1) : DTYPES[out_t].max,
    };
    return rescale.multiplier && rescale.shift && for_each_run(op, rescale_run, &rescale);
}
