/* Faults of elementwise arithmetic, comparisons and activations. */
#include "harness/faults/per_element.h"
#include "ref/function.h"

ELEMENT_FAULT(truncate_bf16)
{
    const Op op = e->worker->op->node->op;
    if (op == OP_MUL)
        return cut_to_bf16(value1.f * value2.f);
    return cut_to_bf16(op == OP_ADD ? value1.f + value2.f : value1.f - value2.f);
}

ELEMENT_FAULT(multiply_without_rounding)
{
    return integer(value1.i * value2.i >> element_parameter(e, 2, 0));
}

ELEMENT_FAULT(multiply_in_32_bits)
{
    const int64_t product = apply_mul_s(DTYPE_INT32, value1, value2).i,
                  shift = element_parameter(e, 2, 0);
    return integer(shift == 0 ? product : ((product >> (shift - 1)) + 1) >> 1);
}

ELEMENT_FAULT(negate_without_clip)
{
    return integer(element_parameter(e, 1, 0) - value1.i + element_parameter(e, 2, 0));
}

/* A processor takes a count of -1 as the largest, so that bit is the sign. */
ELEMENT_FAULT(round_at_shift_0)
{
    return integer((value1.i >> (value2.i & 63)) + (value1.i >> ((value2.i - 1) & 63) & 1));
}

ELEMENT_FAULT(shift_sign_extended)
{
    return integer((uint32_t)value1.i >> (value2.i & 31));
}

ELEMENT_FAULT(divide_downwards)
{
    const int64_t a = value1.i, b = value2.i;
    return integer(b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0)));
}

ELEMENT_FAULT(divide_in_fp32)
{
    return integer(value2.i == 0 ? 0 : (int64_t)((float)value1.i / (float)value2.i));
}

ELEMENT_FAULT(count_by_bit_scan)
{
    return integer(__builtin_clz((uint32_t)value1.i | 1));
}

ELEMENT_FAULT(compare_bits)
{
    return integer(double_to_bits(value1.f) == double_to_bits(value2.f));
}

ELEMENT_FAULT(test_not_less)
{
    return integer(!(value1.f < value2.f));
}

static bool exp_overflows(double x)
{
    const Scalar power = {.f = x};
    return isinf(real(DTYPE_FP32, apply_function(FUNCTION_EXP, DTYPE_FP32, power, power).f).f);
}

ELEMENT_FAULT(sigmoid_from_exp)
{
    return exp_overflows(value1.f) ? (Scalar){.f = NAN}
                                   : apply_function(FUNCTION_SIGMOID, e->out_t, value1, value1);
}

ELEMENT_FAULT(tanh_from_exp)
{
    return exp_overflows(2 * value1.f) ? (Scalar){.f = NAN}
                                       : apply_function(FUNCTION_TANH, e->out_t, value1, value1);
}

static bool takes_bf16(const Node *node)
{
    return node_input_type(node, 0) == DTYPE_BF16;
}

static bool takes_int32(const Node *node)
{
    return node_input_type(node, 0) == DTYPE_INT32;
}

static bool takes_narrow_integers(const Node *node)
{
    return takes_integers(node) && !takes_int32(node);
}

static bool rounds(const Node *node)
{
    return node->attributes.round;
}

const Fault ARITHMETIC_FAULTS[] = {
    {"bf16-result-truncated", "an FP32 result cut to BF16 instead of rounded",
     FAULT_OPS(OP_ADD, OP_SUB, OP_MUL), .applies = takes_bf16, .compute = truncate_bf16},
    {"mul-shift-unrounded", "the product shifted without rounding", FAULT_OPS(OP_MUL),
     .applies = takes_int32, .compute = multiply_without_rounding},
    {"mul-product-32", "the product cut to 32 bits before the shift", FAULT_OPS(OP_MUL),
     .applies = takes_int32, .compute = multiply_in_32_bits},
    {"negate-wraps", "a negated value that wraps instead of being clipped", FAULT_OPS(OP_NEGATE),
     .applies = takes_narrow_integers, .compute = negate_without_clip},
    {"shift-0-rounded", "rounding at a shift of 0, which reads the sign as bit -1",
     FAULT_OPS(OP_ARITHMETIC_RIGHT_SHIFT), .applies = rounds, .compute = round_at_shift_0},
    {"shift-sign-extended", "a narrow value sign-extended to 32 bits before a logical shift",
     FAULT_OPS(OP_LOGICAL_RIGHT_SHIFT), .applies = takes_narrow_integers,
     .compute = shift_sign_extended},
    {"intdiv-floors", "a quotient rounded downwards instead of towards zero", FAULT_OPS(OP_INTDIV),
     .compute = divide_downwards},
    {"intdiv-in-fp32", "integers divided in FP32", FAULT_OPS(OP_INTDIV), .compute = divide_in_fp32},
    {"clz-zero", "31 leading zeros in 0, as from a bit scan that is undefined there",
     FAULT_OPS(OP_CLZ), .compute = count_by_bit_scan},
    {"equal-bitwise", "floats compared by their bits, so that -0 differs from 0 and NaN equals NaN",
     FAULT_OPS(OP_EQUAL), .applies = takes_floats, .compute = compare_bits},
    {"greater-equal-not-less", "a >= b computed as !(a < b), which is true for a NaN",
     FAULT_OPS(OP_GREATER_EQUAL), .applies = takes_floats, .compute = test_not_less},
    {"sigmoid-exp-overflows", "NaN from exp(x) / (1 + exp(x)) once exp overflows FP32",
     FAULT_OPS(OP_SIGMOID), .compute = sigmoid_from_exp},
    {"tanh-exp-overflows", "NaN from (exp(2x) - 1) / (exp(2x) + 1) once exp overflows FP32",
     FAULT_OPS(OP_TANH), .compute = tanh_from_exp},
    {0},
};
