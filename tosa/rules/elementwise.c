/* Operators whose output has the shape of their inputs. */
#include <math.h>

#include "tosa/rules/check.h"
#include "tosa/rules/rules.h"

void check_unary(Check *check)
{
    infer_output(check, 0, &check->in[0]->shape);
}

static bool broadcast_with(Check *check, Shape *shape, const Shape *other)
{
    const int rank1 = shape->rank, rank2 = other->rank;
    if (ERROR_IF(check, rank1 != rank2, "cannot broadcast %s with %s", shape_text(shape).text,
                 shape_text(other).text))
        return false;
    for (int i = 0; i < rank1; i++) {
        const Dim size1 = shape->dims[i], size2 = other->dims[i];
        if (ERROR_IF(check, size1 != 1 && size2 != 1 && size1 != size2,
                     "cannot broadcast %s with %s", shape_text(shape).text, shape_text(other).text))
            return false;
    }
    for (int i = 0; i < rank1; i++)
        shape->dims[i] = shape->dims[i] == 1 ? other->dims[i] : shape->dims[i];
    return true;
}

void check_broadcast(Check *check)
{
    const Operand *operands = OPERATORS[check->node->op].inputs;
    Shape shape = check->in[0]->shape;
    for (size_t i = 1; operands[i].name && operands[i].kind == OPERAND_DATA; i++)
        if (!broadcast_with(check, &shape, &check->in[i]->shape))
            return;
    if (check->in[0]->type == DTYPE_SHAPE)
        ERROR_IF(check, shape.rank != 0, "arithmetic on a SHAPE of %s", shape_text(&shape).text);

    /* TOSA 0.60 also broadcasts to the output. */
    const Shape *declared = &check_output(check, 0)->shape;
    for (int i = 0; check->version == TOSA_0_60 && i < shape.rank && i < declared->rank; i++)
        if (shape.dims[i] == 1 && declared->dims[i] > 1)
            shape.dims[i] = declared->dims[i];
    infer_output(check, 0, &shape);
}

void check_clamp(Check *check)
{
    const DType type = check->in[0]->type;
    const double min_val = check->attributes->min_val, max_val = check->attributes->max_val;
    /* Before 1.0, only the REQUIRE in apply_clip stops a NaN. */
    if (check->version < TOSA_1_0)
        STATIC_REQUIRE(check, !isnan(min_val) && !isnan(max_val), "the bounds are %.9g and %.9g",
                       min_val, max_val);
    else
        ERROR_IF(check, isnan(min_val) || isnan(max_val), "the bounds are %.9g and %.9g", min_val,
                 max_val);
    ERROR_IF(check, max_val < min_val, "min_val is %.10g and max_val is %.10g", min_val, max_val);
    if (check->node->signature)
        ERROR_IF(check, !dtype_holds(type, min_val) || !dtype_holds(type, max_val),
                 "the bounds %.10g and %.10g are not both values of %s", min_val, max_val,
                 dtype_name(type));
    check_unary(check);
}

void check_mul(Check *check)
{
    const DType type = check->in[0]->type;
    const bool known = check->in[2]->data && check->node->signature && type != DTYPE_SHAPE;
    const int64_t shift = known ? tensor_int(check->in[2], 0) : 0;
    if (check->version == TOSA_0_60) {
        ERROR_IF(check, shift < 0 || shift > 63, "shift is %ld", shift);
        ERROR_IF(check, type != DTYPE_INT32 && shift > 0, "shift is %ld for %s", shift,
                 dtype_name(type));
    } else {
        STATIC_REQUIRE(check, 0 <= shift && shift <= 63, "shift is %ld", shift);
        STATIC_REQUIRE(check, type == DTYPE_INT32 || shift == 0, "shift is %ld for %s", shift,
                       dtype_name(type));
    }
    check_broadcast(check);
}

void check_table(Check *check)
{
    const DType type = check->in[0]->type;
    const Dim length = check->in[1]->shape.dims[0], TABLE_SIZE = type == DTYPE_INT8 ? 256 : 513;
    if (check->node->signature)
        STATIC_REQUIRE(check, length == TABLE_SIZE, "the table has %ld entries, and %s needs %ld",
                       length, dtype_name(type), TABLE_SIZE);
    check_unary(check);
}

void check_negate(Check *check)
{
    check_zero_point(check, 1);
    check_zero_point(check, 2);
    check_unary(check);
}

static void check_rescale_zero_point(Check *check, size_t index, DType type, bool is_unsigned)
{
    const Tensor *tensor = check->in[index];
    if (!tensor->data || tensor->type != type)
        return;
    const char *name = OPERATORS[OP_RESCALE].inputs[index].name;
    const int bits = DTYPES[type].bits;
    if (bits == 16 && is_unsigned) {
        const int64_t zero_point = tensor_int(tensor, 0) & UINT16_MAX;
        ERROR_IF(check, zero_point != 0 && zero_point != 32768, "%s is %ld for unsigned 16 bits",
                 name, zero_point);
    } else {
        const int64_t zero_point = tensor_int(tensor, 0);
        ERROR_IF(check, bits != 8 && zero_point != 0, "%s is %ld for %s", name, zero_point,
                 dtype_name(type));
    }
}

static void check_rescale_signs(Check *check, DType in_t, DType out_t)
{
    const bool input_unsigned = check->attributes->input_unsigned;
    const bool output_unsigned = check->attributes->output_unsigned;
    const int in_bits = DTYPES[in_t].bits, out_bits = DTYPES[out_t].bits;
    if (check->version >= TOSA_1_0) {
        ERROR_IF(check, input_unsigned && output_unsigned, "only one side may be unsigned");
        ERROR_IF(check, (input_unsigned || output_unsigned) && (in_bits > 16 || out_bits > 16),
                 "%s to %s cannot have an unsigned side", dtype_name(in_t), dtype_name(out_t));
        return;
    }
    ERROR_IF(check, in_bits == 16 && out_bits == 32 && input_unsigned, "unsigned 16 bits to INT32");
    ERROR_IF(check, in_bits == 32 && out_bits == 16 && output_unsigned,
             "INT32 to unsigned 16 bits");
    if ((input_unsigned && in_bits > 16) || (output_unsigned && out_bits > 16))
        check_report(check, STATUS_UNSUPPORTED, "unsigned values have 8 or 16 bits",
                     "TOSA %s does not define %s to %s with these signs",
                     VERSION_NAMES[check->version], dtype_name(in_t), dtype_name(out_t));
}

/* The REQUIREs of apply_scale_32 and apply_scale_16 that do not depend on the value. */
static void check_scales(Check *check)
{
    const Tensor *multipliers = check->in[RESCALE_MULTIPLIER], *shifts = check->in[RESCALE_SHIFT];
    for (Dim c = 0; multipliers->data && c < multipliers->shape.dims[0]; c++) {
        const int64_t multiplier = tensor_int(multipliers, c);
        if (!STATIC_REQUIRE(check, multiplier >= 0, "multiplier[%ld] is %ld", c, multiplier))
            break;
    }
    for (Dim c = 0; shifts->data && c < shifts->shape.dims[0]; c++) {
        const int64_t shift = tensor_int(shifts, c);
        if (!STATIC_REQUIRE(check, 2 <= shift && shift <= 62, "shift[%ld] is %ld", c, shift))
            break;
    }
}

void check_rescale(Check *check)
{
    const Attributes *attributes = check->attributes;
    const Tensor *input = check->in[RESCALE_INPUT];
    const DType in_t = input->type, out_t = check_output(check, 0)->type;
    const bool scale32 = attributes->scale32, per_channel = attributes->per_channel;
    const RoundingMode rounding_mode = attributes->rounding_mode;
    const int rank = input->shape.rank;
    check_unary(check);
    if (!check->node->signature)
        return;

    check_scales(check);
    check_rescale_zero_point(check, RESCALE_INPUT_ZP, in_t, attributes->input_unsigned);
    check_rescale_zero_point(check, RESCALE_OUTPUT_ZP, out_t, attributes->output_unsigned);
    ERROR_IF(check, scale32 && in_t == DTYPE_INT48, "an INT48 input takes a 16-bit multiplier");
    ERROR_IF(check, !scale32 && rounding_mode == ROUND_DOUBLE,
             "double rounding takes a 32-bit multiplier");
    check_rescale_signs(check, in_t, out_t);
    if (ERROR_IF(check, per_channel && rank < 1, "an input of rank 0 has no channels"))
        return;
    check_length(check, "multiplier", (size_t)check->in[RESCALE_MULTIPLIER]->shape.dims[0],
                 per_channel ? (size_t)input->shape.dims[rank - 1] : 1);
}
