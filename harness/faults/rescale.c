/* Faults of RESCALE. Each replaces one of its steps. */
#include "harness/faults/per_element.h"

/* What the pseudocode knows of one element. */
typedef struct {
    int64_t value, input_zp, multiplier, shift;
    int64_t round, nudge; /* half a step, and what double rounding adds to it */
    int64_t output_zp, minimum, maximum;
} Terms;

static int64_t nudge_for(int64_t value)
{
    return value >= 0 ? 1 << 30 : -(1 << 30);
}

static Terms terms_in_channel(const Element *e, Scalar element, Dim channel)
{
    const bool input_unsigned = e->attributes->input_unsigned,
               output_unsigned = e->attributes->output_unsigned;
    const Dim c = channel % tensor_count(e->worker->op->in[RESCALE_MULTIPLIER]);
    const int64_t input_zp = element_parameter(e, RESCALE_INPUT_ZP, 0),
                  output_zp = element_parameter(e, RESCALE_OUTPUT_ZP, 0);
    Terms t = {
        .value = input_unsigned ? zero_extend(e->in_t, element.i) : element.i,
        .input_zp = input_unsigned ? zero_extend(e->in_t, input_zp) : input_zp,
        .multiplier = element_parameter(e, RESCALE_MULTIPLIER, c),
        .shift = element_parameter(e, RESCALE_SHIFT, c),
        .output_zp = output_unsigned ? zero_extend(e->out_t, output_zp) : output_zp,
        .minimum = output_unsigned ? 0 : DTYPES[e->out_t].min,
        .maximum = output_unsigned ? zero_extend(e->out_t, -1) : DTYPES[e->out_t].max,
    };
    t.round = INT64_C(1) << (t.shift - 1);
    if (e->attributes->rounding_mode == ROUND_DOUBLE && t.shift > 31)
        t.nudge = nudge_for(t.value - t.input_zp);
    return t;
}

static Terms terms_of(const Element *e, Scalar element)
{
    return terms_in_channel(e, element, e->worker->position);
}

static int64_t product_of(const Terms *t)
{
    return (t->value - t->input_zp) * t->multiplier;
}

/* The sum wraps, as that of an INT48 without its sign can. */
static int64_t scale(const Terms *t)
{
    return (int64_t)((uint64_t)product_of(t) + (uint64_t)(t->round + t->nudge)) >> t->shift;
}

static Scalar finish(const Terms *t, int64_t scaled)
{
    return integer(clip(scaled + t->output_zp, t->minimum, t->maximum));
}

static Scalar rescale(const Terms *t)
{
    return finish(t, scale(t));
}

static bool is_tie(const Terms *t)
{
    return ((product_of(t) + t->nudge) & (2 * t->round - 1)) == t->round;
}

static bool swap_rounding(const Operation *op)
{
    Attributes attributes = *op->attributes;
    attributes.rounding_mode =
        attributes.rounding_mode == ROUND_DOUBLE ? ROUND_SINGLE : ROUND_DOUBLE;
    return compute_with_attributes(op, &attributes);
}

ELEMENT_FAULT(nudge_at_any_shift)
{
    Terms t = terms_of(e, value1);
    t.nudge = nudge_for(t.value - t.input_zp);
    return rescale(&t);
}

ELEMENT_FAULT(nudge_upwards)
{
    Terms t = terms_of(e, value1);
    t.nudge = t.nudge < 0 ? -t.nudge : t.nudge;
    return rescale(&t);
}

ELEMENT_FAULT(round_ties_away)
{
    const Terms t = terms_of(e, value1);
    return finish(&t, scale(&t) - (is_tie(&t) && product_of(&t) < 0));
}

ELEMENT_FAULT(round_ties_to_even)
{
    const Terms t = terms_of(e, value1);
    return finish(&t, scale(&t) - (is_tie(&t) && scale(&t) % 2 != 0));
}

ELEMENT_FAULT(scale_in_fp32)
{
    const Terms t = terms_of(e, value1);
    const float product = (float)(t.value - t.input_zp) * (float)t.multiplier;
    return finish(&t, (int64_t)floor((double)product * power_of_two(-(int)t.shift) + 0.5));
}

ELEMENT_FAULT(cut_product)
{
    const Terms t = terms_of(e, value1);
    const int64_t product = truncate_to(DTYPE_INT32, (uint64_t)product_of(&t));
    return finish(&t, (product + t.round + t.nudge) >> t.shift);
}

ELEMENT_FAULT(cut_rounding_constant)
{
    Terms t = terms_of(e, value1);
    t.round = truncate_to(DTYPE_INT32, (uint64_t)t.round);
    return rescale(&t);
}

ELEMENT_FAULT(sign_extend_value)
{
    Terms t = terms_of(e, value1);
    t.value = truncate_to(e->in_t, (uint64_t)t.value);
    return rescale(&t);
}

ELEMENT_FAULT(sign_extend_input_zp)
{
    Terms t = terms_of(e, value1);
    t.input_zp = truncate_to(e->in_t, (uint64_t)t.input_zp);
    return rescale(&t);
}

ELEMENT_FAULT(sign_extend_output_zp)
{
    Terms t = terms_of(e, value1);
    t.output_zp = truncate_to(e->out_t, (uint64_t)t.output_zp);
    return rescale(&t);
}

ELEMENT_FAULT(skip_clip)
{
    const Terms t = terms_of(e, value1);
    return integer(scale(&t) + t.output_zp);
}

ELEMENT_FAULT(clip_first)
{
    const Terms t = terms_of(e, value1);
    return integer(clip(scale(&t), t.minimum, t.maximum) + t.output_zp);
}

ELEMENT_FAULT(use_channel_0)
{
    const Terms t = terms_in_channel(e, value1, 0);
    return rescale(&t);
}

ELEMENT_FAULT(use_axis_before_last)
{
    const Shape *shape = &e->worker->op->in[RESCALE_INPUT]->shape;
    const Dim *last = &shape->dims[shape->rank - 1];
    const Terms t = terms_in_channel(e, value1, e->worker->position / last[0] % last[-1]);
    return rescale(&t);
}

ELEMENT_FAULT(cut_input)
{
    const Terms t = terms_of(e, integer(truncate_to(DTYPE_INT32, (uint64_t)value1.i)));
    return rescale(&t);
}

ELEMENT_FAULT(zero_extend_input)
{
    const Terms t = terms_of(e, integer(zero_extend(DTYPE_INT48, value1.i)));
    return rescale(&t);
}

static bool rounds_twice(const Node *node)
{
    return node->attributes.rounding_mode == ROUND_DOUBLE;
}

static bool could_round_twice(const Node *node)
{
    return node->attributes.scale32 && node->attributes.rounding_mode == ROUND_SINGLE;
}

static bool rounds_exactly(const Node *node)
{
    return node->attributes.rounding_mode != ROUND_INEXACT;
}

static bool takes_unsigned(const Node *node)
{
    return node->attributes.input_unsigned;
}

static bool gives_unsigned(const Node *node)
{
    return node->attributes.output_unsigned;
}

static bool is_per_channel(const Node *node)
{
    return node->attributes.per_channel;
}

static bool has_another_axis(const Node *node)
{
    return is_per_channel(node) && node->inputs.items[RESCALE_INPUT]->tensor.shape.rank > 1;
}

static bool takes_int48(const Node *node)
{
    return node_input_type(node, RESCALE_INPUT) == DTYPE_INT48;
}

static const Op RESCALE[] = {OP_RESCALE, OP_UNKNOWN};

const Fault RESCALE_FAULTS[] = {
    {"rescale-rounds-once", "single rounding where DOUBLE_ROUND is asked for", RESCALE,
     .applies = rounds_twice, .compute = swap_rounding},
    {"rescale-rounds-twice", "double rounding where SINGLE_ROUND is asked for", RESCALE,
     .applies = could_round_twice, .compute = swap_rounding},
    {"rescale-nudge-any-shift", "the 2^30 of double rounding applied at a shift of 31 or less too",
     RESCALE, .applies = rounds_twice, .compute = nudge_at_any_shift},
    {"rescale-nudge-one-sign",
     "the 2^30 of double rounding added to negative values, not subtracted", RESCALE,
     .applies = rounds_twice, .compute = nudge_upwards},
    {"rescale-ties-away", "ties rounded away from zero instead of upwards", RESCALE,
     .applies = rounds_exactly, .compute = round_ties_away},
    {"rescale-ties-even", "ties rounded to even instead of upwards", RESCALE,
     .applies = rounds_exactly, .compute = round_ties_to_even},
    {"rescale-in-fp32", "the scale applied in FP32 instead of 64-bit integers", RESCALE,
     .applies = rounds_exactly, .compute = scale_in_fp32},
    {"rescale-product-32", "value * multiplier cut to 32 bits", RESCALE, .compute = cut_product},
    {"rescale-round-32", "the rounding constant 1 << (shift - 1) cut to 32 bits", RESCALE,
     .compute = cut_rounding_constant},
    {"rescale-input-signed", "an unsigned input sign-extended", RESCALE, .applies = takes_unsigned,
     .compute = sign_extend_value},
    {"rescale-input-zp-signed", "an unsigned input zero point sign-extended", RESCALE,
     .applies = takes_unsigned, .compute = sign_extend_input_zp},
    {"rescale-output-zp-signed", "an unsigned output zero point sign-extended", RESCALE,
     .applies = gives_unsigned, .compute = sign_extend_output_zp},
    {"rescale-wraps", "a result that wraps instead of being clipped", RESCALE,
     .compute = skip_clip},
    {"rescale-clips-first", "clipping before the output zero point is added", RESCALE,
     .compute = clip_first},
    {"rescale-channel-0", "the multiplier and shift of channel 0 used for every channel", RESCALE,
     .applies = is_per_channel, .compute = use_channel_0},
    {"rescale-wrong-axis", "the multiplier and shift chosen by the axis before the last", RESCALE,
     .applies = has_another_axis, .compute = use_axis_before_last},
    {"rescale-int48-cut", "an INT48 input cut to 32 bits", RESCALE, .applies = takes_int48,
     .compute = cut_input},
    {"rescale-int48-unsigned", "an INT48 input not sign-extended", RESCALE, .applies = takes_int48,
     .compute = zero_extend_input},
    {0},
};
