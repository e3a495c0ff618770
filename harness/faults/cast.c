/* Faults of CAST. */
#include "harness/faults/per_element.h"

static bool is_in_range(DType type, double whole)
{
    return whole >= (double)DTYPES[type].min && whole <= (double)DTYPES[type].max;
}

static Scalar saturate(DType type, double whole)
{
    if (is_in_range(type, whole))
        return integer((int64_t)whole);
    return whole > 0 ? maximum_s(type) : minimum_s(type);
}

ELEMENT_FAULT(round_towards_zero)
{
    return saturate(e->out_t, trunc(value1.f));
}

ELEMENT_FAULT(round_ties_away)
{
    return saturate(e->out_t, round(value1.f));
}

ELEMENT_FAULT(overflow_by_wrapping)
{
    return integer(isfinite(value1.f) ? (int64_t)fmod(rint(value1.f), 0x1p32) : 0);
}

ELEMENT_FAULT(overflow_to_minimum)
{
    const double whole = rint(value1.f);
    return is_in_range(e->out_t, whole) ? integer((int64_t)whole) : minimum_s(e->out_t);
}

ELEMENT_FAULT(narrow_by_saturating)
{
    return saturate(e->out_t, (double)value1.i);
}

ELEMENT_FAULT(take_low_bit)
{
    return integer(value1.i & 1);
}

ELEMENT_FAULT(widen_to_mask)
{
    return integer(-value1.i);
}

ELEMENT_FAULT(round_to_fp32_first)
{
    return real(DTYPE_FP32, (double)value1.i);
}

ELEMENT_FAULT(drop_low_half)
{
    return cut_to_bf16(value1.f);
}

static uint32_t input_bits(const Element *e)
{
    return (uint32_t)tensor_bits(e->worker->op->in[0], e->worker->position);
}

ELEMENT_FAULT(cut_nan)
{
    return isnan(value1.f) ? (Scalar){.f = float_decode(DTYPE_BF16, input_bits(e) >> 16)} : value1;
}

ELEMENT_FAULT(round_nan)
{
    if (!isnan(value1.f))
        return value1;
    const uint32_t bits = input_bits(e);
    return (Scalar){.f = float_decode(DTYPE_BF16, (bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
}

ELEMENT_FAULT(saturate_fp8)
{
    const double largest = DTYPES[e->out_t].largest;
    return fabs(value1.f) > largest ? (Scalar){.f = copysign(largest, value1.f)} : value1;
}

/* The bias of each FNUZ format is one more, so a code stands for half as much. */
ELEMENT_FAULT(use_fnuz_bias)
{
    return (Scalar){.f = DTYPES[e->out_t].bits == 8 ? value1.f * 2 : value1.f / 2};
}

static bool float_to_integer(const Node *node)
{
    return takes_floats(node) && !dtype_is_float(node_output_type(node));
}

static bool to_bool(const Node *node)
{
    return node_output_type(node) == DTYPE_BOOL;
}

static bool from_bool(const Node *node)
{
    return node_input_type(node, 0) == DTYPE_BOOL;
}

static bool narrows_integer(const Node *node)
{
    const DType out_t = node_output_type(node);
    return takes_integers(node) && !dtype_is_float(out_t) && !to_bool(node) &&
           DTYPES[out_t].bits < DTYPES[node_input_type(node, 0)].bits;
}

static bool int32_to_bf16(const Node *node)
{
    return node_input_type(node, 0) == DTYPE_INT32 && node_output_type(node) == DTYPE_BF16;
}

static bool fp32_to_bf16(const Node *node)
{
    return node_input_type(node, 0) == DTYPE_FP32 && node_output_type(node) == DTYPE_BF16;
}

static bool to_fp8(const Node *node)
{
    return dtype_is_fp8(node_output_type(node));
}

static bool to_or_from_fp8(const Node *node)
{
    return to_fp8(node) || (takes_floats(node) && DTYPES[node_input_type(node, 0)].bits == 8);
}

static const Op CAST[] = {OP_CAST, OP_UNKNOWN};

const Fault CAST_FAULTS[] = {
    {"cast-truncates", "a float rounded towards zero instead of to the nearest integer", CAST,
     .applies = float_to_integer, .compute = round_towards_zero},
    {"cast-ties-away", "ties rounded away from zero instead of to even", CAST,
     .applies = float_to_integer, .compute = round_ties_away},
    {"cast-overflow-wraps", "a float beyond the integer's range that wraps instead of saturating",
     CAST, .applies = float_to_integer, .compute = overflow_by_wrapping},
    {"cast-overflow-minimum", "a float above the integer's range turned into the lowest integer",
     CAST, .applies = float_to_integer, .compute = overflow_to_minimum},
    {"cast-narrowing-saturates", "an integer saturated instead of cut to its low bits", CAST,
     .applies = narrows_integer, .compute = narrow_by_saturating},
    {"cast-bool-low-bit", "BOOL taken from the low bit instead of a comparison with 0", CAST,
     .applies = to_bool, .compute = take_low_bit},
    {"cast-true-negative", "true sign-extended to -1", CAST, .applies = from_bool,
     .compute = widen_to_mask},
    {"cast-rounds-twice", "INT32 rounded to FP32 and then again to BF16", CAST,
     .applies = int32_to_bf16, .compute = round_to_fp32_first},
    {"cast-bf16-truncates", "FP32 rounded towards zero on the way to BF16", CAST, .is_legal = true,
     .applies = fp32_to_bf16, .compute = drop_low_half},
    {"cast-nan-cut", "a NaN cut to its upper 16 bits, which can be an infinity", CAST,
     .applies = fp32_to_bf16, .compute = cut_nan},
    {"cast-nan-rounded", "the bits of a NaN rounded like a number's, which can carry into a zero",
     CAST, .applies = fp32_to_bf16, .compute = round_nan},
    {"cast-fp8-saturates", "FP8 overflow saturated instead of giving NaN or infinity", CAST,
     .applies = to_fp8, .compute = saturate_fp8},
    {"cast-fp8-fnuz-bias", "the exponent bias of an FNUZ format, one too high, used for FP8", CAST,
     .applies = to_or_from_fp8, .compute = use_fnuz_bias},
    {0},
};
