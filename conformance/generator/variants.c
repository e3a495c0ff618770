#include "conformance/generator/variants.h"

#include <ctype.h>

static char *name_of(Arena *arena, const Variant *variant, Error *error)
{
    static const char *const ROUNDING[] = {"", "", ".inexact", ".double"};
    const Signature *types = &variant->types;
    const bool has_weight = op_is_convolution(variant->op) && types->weight != types->in;
    const bool has_output =
        variant->op == OP_CAST || (types->out != types->in && types->out != DTYPE_BOOL);
    const bool has_acc = op_has_attribute(variant->op, ATTR_ACC_TYPE) &&
                         dtype_is_float(types->acc) && types->acc != types->out;
    char *name =
        arena_printf(arena, error, "%s%s%s%s%s%s%s%s", dtype_name(types->in), has_weight ? "x" : "",
                     has_weight ? dtype_name(types->weight) : "", has_output ? "-" : "",
                     has_output ? dtype_name(types->out) : "", has_acc ? ".acc-" : "",
                     has_acc ? dtype_name(types->acc) : "", ROUNDING[variant->rounding_mode]);
    for (char *at = name; at && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return name;
}

static bool add_variant(Arena *arena, VariantList *variants, Variant variant, Error *error)
{
    variant.name = name_of(arena, &variant, error);
    const Variant *copy =
        variant.name ? arena_copy(arena, &variant, 1, sizeof variant, error) : NULL;
    return copy && LIST_PUSH(arena, variants, copy, error);
}

static bool add_rescales(Arena *arena, Version version, Signature types, VariantList *variants,
                         Error *error)
{
    Variant variant = {.op = OP_RESCALE, .types = types, .rounding_mode = ROUND_SINGLE};
    bool ok = add_variant(arena, variants, variant, error);
    if (types.in == DTYPE_INT48) /* which has only the 16-bit multiplier */
        return ok;
    variant.rounding_mode = ROUND_DOUBLE;
    variant.types.needs = types.needs | EXT_DOUBLEROUND;
    ok = ok && add_variant(arena, variants, variant, error);
    variant.rounding_mode = ROUND_INEXACT;
    variant.types.needs = types.needs | EXT_INEXACTROUND;
    return ok && (version < TOSA_1_0 || add_variant(arena, variants, variant, error));
}

static bool add_control_flow(Arena *arena, Op op, VariantList *variants, Error *error)
{
    static const struct {
        DType type;
        Features needs;
    } CARRIED[] = {{DTYPE_INT8, PRO_INT},
                   {DTYPE_INT32, PRO_INT},
                   {DTYPE_FP16, PRO_FP},
                   {DTYPE_BF16, EXT_BF16},
                   {DTYPE_FP32, PRO_FP}};
    for (size_t i = 0; i < COUNT_OF(CARRIED); i++) {
        const Signature types = {.in = CARRIED[i].type,
                                 .out = CARRIED[i].type,
                                 .needs = CARRIED[i].needs | EXT_CONTROLFLOW};
        if (!add_variant(arena, variants, (Variant){.op = op, .types = types}, error))
            return false;
    }
    return true;
}

bool variants_list(Arena *arena, Version version, VariantList *variants, Error *error)
{
    bool ok = true;
    for (Op op = 0; op < OP_COUNT; op++) {
        /* TOSA does not define CUSTOM's results, and CONST_SHAPE comes with what takes a shape. */
        if (!op_exists_in(op, version) || op == OP_CUSTOM || op == OP_CONST_SHAPE)
            continue;
        for (const Signature *row = OPERATORS[op].signatures; ok && row->needs; row++) {
            if (!signature_exists_in(row, version))
                continue;
            if (op == OP_RESCALE)
                ok = add_rescales(arena, version, *row, variants, error);
            else if (op_is_control_flow(op))
                ok = add_control_flow(arena, op, variants, error);
            else
                ok = add_variant(arena, variants, (Variant){.op = op, .types = *row}, error);
        }
    }
    return ok;
}

bool variant_is_offered(const Variant *variant, Features offered)
{
    const Features profiles = ALL_PROFILES, needs = features_with_profiles(variant->types.needs);
    return !(needs & ~profiles & ~offered) && (needs & profiles & offered);
}

size_t main_operand(Op op)
{
    return op == OP_SELECT || op_is_control_flow(op);
}

int fixed_rank(Op op)
{
    const char *pattern = OPERATORS[op].inputs->shape;
    int rank = pattern ? 1 : -1;
    for (; pattern && *pattern; pattern++)
        rank += *pattern == ',';
    return rank;
}

bool shape_suits(Op op, Version version, const Shape *shape)
{
    if (op_is_fft(op) && shape->rank == 3)
        return __builtin_popcountll((uint64_t)(shape->dims[1] * shape->dims[2])) == 1;
    if (fixed_rank(op) >= 0)
        return shape->rank == fixed_rank(op);
    if (op_is_reduction(op) && version < (op == OP_ARGMAX ? TOSA_0_70 : TOSA_0_80) &&
        shape->rank > 4)
        return false;
    const bool needs_an_axis = op_has_attribute(op, ATTR_AXIS) || op == OP_PAD || op == OP_SLICE ||
                               op == OP_TILE || op == OP_TRANSPOSE ||
                               (op == OP_RESHAPE && version < TOSA_1_0);
    return shape->rank > 0 || !needs_an_axis;
}

bool is_dot_product(Op op)
{
    return op_is_convolution(op) || op_is_fft(op) || op == OP_MATMUL || op == OP_AVG_POOL2D ||
           op == OP_REDUCE_SUM;
}
