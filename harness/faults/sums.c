/* Faults in the arithmetic of dot products. */
#include "harness/faults/terms.h"

/* Zero points */

static int64_t sum_without_weight_zp(const Terms *terms)
{
    Terms changed = *terms;
    changed.weight_zp = 0;
    return terms_exact_sum(&changed);
}

static int64_t sum_without_zp_product(const Terms *terms)
{
    return terms_exact_sum(terms) - terms->input_zp * terms->weight_zp * terms->count;
}

static int64_t sum_of_wrapped_inputs(const Terms *terms)
{
    int64_t sum = 0;
    for (Dim i = 0; i < terms->count; i++)
        sum += truncate_to(DTYPE_INT8, (uint64_t)(terms->inputs[i] - terms->input_zp)) *
               (terms->weights[i] - terms->weight_zp);
    return sum;
}

TERMS_BODY(ignore_weight_zp, sum_without_weight_zp)
TERMS_BODY(drop_zp_product, sum_without_zp_product)
TERMS_BODY(subtract_zp_in_8_bits, sum_of_wrapped_inputs)

/* Integer accumulators */

static bool takes_int8_pairs(const Node *node)
{
    return takes_int8(node) && node_input_type(node, 1) == DTYPE_INT8;
}

/* vpmaddubsw takes unsigned inputs, so they are shifted by 128; the corrections are exact. */
static int64_t sum_of_saturated_pairs(const Terms *terms)
{
    int64_t sum = terms_exact_sum(terms);
    for (Dim i = 0; i + 1 < terms->count; i += 2) {
        const int64_t pair = (terms->inputs[i] + 128) * terms->weights[i] +
                             (terms->inputs[i + 1] + 128) * terms->weights[i + 1];
        sum += clip(pair, INT16_MIN, INT16_MAX) - pair;
    }
    return sum;
}

static int64_t sum_in_32_bits(const Terms *terms)
{
    return truncate_to(DTYPE_INT32, (uint64_t)terms_exact_sum(terms));
}

static int64_t sum_in_fp32(const Terms *terms)
{
    float sum = 0;
    for (Dim i = 0; i < terms->count; i++)
        sum += (float)(terms->inputs[i] - terms->input_zp) *
               (float)(terms->weights[i] - terms->weight_zp);
    return (int64_t)sum;
}

TERMS_BODY(saturate_pairs, sum_of_saturated_pairs)
TERMS_BODY(accumulate_in_32_bits, sum_in_32_bits)
TERMS_BODY(accumulate_in_fp32, sum_in_fp32)

/* Biases */

static bool cut_bias(const Operation *op)
{
    Altered altered;
    Tensor *bias = alter(op, &altered) ? alter_input(&altered, 2) : NULL;
    for (Dim i = 0; bias && i < tensor_count(bias); i++)
        tensor_set_int(bias, i, truncate_to(DTYPE_INT32, (uint64_t)tensor_int(bias, i)));
    return bias && compute_wrapping(&altered.op);
}

static bool has_one_bias(const Node *node)
{
    return tensor_count(&node->inputs.items[2]->tensor) == 1;
}

static bool bias_first_channel_only(const Operation *op)
{
    const Shape *output = &op->out[0]->shape;
    Tensor *bias = scratch_tensor(op, op->in[2]->type, &SHAPE(output->dims[output->rank - 1]));
    if (bias)
        tensor_set_real(bias, 0, tensor_real(op->in[2], 0));
    return compute_wrapping_with_input(op, 2, bias);
}

/* INT4 */

static bool has_int4_weights(const Node *node)
{
    return node_input_type(node, 1) == DTYPE_INT4;
}

/* The spare half of an odd count's last byte is 0. */
static bool swap_nibbles(const Operation *op)
{
    Altered altered;
    Tensor *weights = alter(op, &altered) ? alter_input(&altered, 1) : NULL;
    const Dim count = tensor_count(op->in[1]);
    for (Dim i = 0; weights && i < count; i++)
        tensor_set_int(weights, i, (i ^ 1) < count ? tensor_int(op->in[1], i ^ 1) : 0);
    return weights && compute_wrapping(&altered.op);
}

static int64_t sum_with_unsigned_nibbles(const Terms *terms)
{
    int64_t sum = 0;
    for (Dim i = 0; i < terms->count; i++)
        sum += (terms->inputs[i] - terms->input_zp) * ((terms->weights[i] & 15) - terms->weight_zp);
    return sum;
}

TERMS_BODY(zero_extend_nibbles, sum_with_unsigned_nibbles)

/* Floats */

static bool widens_16_bit_floats(const Node *node)
{
    const DType type = node_input_type(node, 0);
    return (type == DTYPE_FP16 || type == DTYPE_BF16) && node->signature->acc == DTYPE_FP32;
}

static bool accumulate_in_input_type(const Operation *op)
{
    Operation changed = *op;
    changed.acc_t = op->in[0]->type;
    return compute_correctly(&changed);
}

static bool takes_fp32(const Node *node)
{
    return node_input_type(node, 0) == DTYPE_FP32;
}

static bool compute_with_narrowed_operands(const Operation *op, double (*narrowed)(double))
{
    Altered altered;
    if (!alter(op, &altered))
        return false;
    for (size_t k = 0; k < 2; k++) {
        Tensor *operand = alter_input(&altered, k);
        if (!operand)
            return false;
        for (Dim i = 0, count = tensor_count(operand); i < count; i++)
            tensor_set_real(operand, i, narrowed(tensor_real(operand, i)));
    }
    return compute_correctly(&altered.op);
}

static double keep_fraction_bits(double value, int bits)
{
    const uint32_t dropped = (UINT32_C(1) << (DTYPES[DTYPE_FP32].fraction_bits - bits)) - 1;
    return float_decode(DTYPE_FP32, float_encode(DTYPE_FP32, value) & ~dropped);
}

static double cut_to_tf32(double value)
{
    return keep_fraction_bits(value, 10);
}

static double cut_to_bf16(double value)
{
    return keep_fraction_bits(value, DTYPES[DTYPE_BF16].fraction_bits);
}

static double round_to_bf16(double value)
{
    return float_round(DTYPE_BF16, value);
}

static bool cut_operands_to_tf32(const Operation *op)
{
    return compute_with_narrowed_operands(op, cut_to_tf32);
}

static bool cut_operands_to_bf16(const Operation *op)
{
    return compute_with_narrowed_operands(op, cut_to_bf16);
}

static bool round_operands_to_bf16(const Operation *op)
{
    return compute_with_narrowed_operands(op, round_to_bf16);
}

const Fault SUM_FAULTS[] = {
    {"weight-zp-ignored", "the weight zero point ignored", FAULT_OPS(DOT_PRODUCT_OPS),
     .applies = takes_integers, .compute = ignore_weight_zp},
    {"zp-product-dropped", "the product of the two zero points left out of the sum",
     FAULT_OPS(DOT_PRODUCT_OPS), .applies = takes_int8, .compute = drop_zp_product},
    {"input-zp-in-8-bits", "the input zero point subtracted in 8 bits", FAULT_OPS(DOT_PRODUCT_OPS),
     .applies = takes_int8, .compute = subtract_zp_in_8_bits},
    {"product-pairs-saturate", "pairs of products saturated to 16 bits, as by vpmaddubsw",
     FAULT_OPS(DOT_PRODUCT_OPS), .applies = takes_int8_pairs, .compute = saturate_pairs},
    {"int48-sum-in-32-bits", "an INT48 sum accumulated in 32 bits", FAULT_OPS(DOT_PRODUCT_OPS),
     .applies = gives_int48, .compute = accumulate_in_32_bits},
    {"int48-bias-in-32-bits", "an INT48 bias cut to 32 bits", FAULT_OPS(BIASED_OPS),
     .applies = gives_int48, .compute = cut_bias},
    {"integer-sum-in-fp32", "an integer sum accumulated in FP32", FAULT_OPS(DOT_PRODUCT_OPS),
     .applies = takes_integers, .compute = accumulate_in_fp32},
    {"bias-not-broadcast", "a bias of one element added to the first channel only",
     FAULT_OPS(BIASED_OPS), .applies = has_one_bias, .compute = bias_first_channel_only},
    {"int4-nibbles-swapped", "the two INT4 weights of each byte swapped", FAULT_OPS(BIASED_OPS),
     .applies = has_int4_weights, .compute = swap_nibbles},
    {"int4-not-sign-extended", "INT4 weights read without their sign", FAULT_OPS(BIASED_OPS),
     .applies = has_int4_weights, .compute = zero_extend_nibbles},
    {"float-sum-in-16-bits", "a sum accumulated in FP16 or BF16 instead of FP32",
     FAULT_OPS(DOT_PRODUCT_OPS, OP_REDUCE_SUM), .applies = widens_16_bit_floats,
     .compute = accumulate_in_input_type},
    {"operands-cut-to-tf32", "FP32 operands cut to TF32", FAULT_OPS(DOT_PRODUCT_OPS),
     .applies = takes_fp32, .compute = cut_operands_to_tf32},
    {"operands-cut-to-bf16", "FP32 operands cut to BF16", FAULT_OPS(DOT_PRODUCT_OPS),
     .applies = takes_fp32, .compute = cut_operands_to_bf16},
    {"operands-rounded-to-bf16", "FP32 operands rounded to BF16", FAULT_OPS(DOT_PRODUCT_OPS),
     .applies = takes_fp32, .compute = round_operands_to_bf16},
    {0},
};
