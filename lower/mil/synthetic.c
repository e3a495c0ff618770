/* Seeded stand-ins for missing blobs. What reads a blob says which values suit it. */
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "lower/mil/scope.h"

enum { MOST_STEPS = 8, MOST_BRANCHES = 3 }; /* of a search along the readers */

typedef struct {
    double low, high;
} Range;

static const Range SIGNED_UNIT = {-1, 1};

#define DEQUANTIZERS                                                          \
    "constexpr_affine_dequantize constexpr_blockwise_shift_scale dequantize " \
    "constexpr_sparse_blockwise_shift_scale"

/* The first row that matches counts. No operators means any. */
static const struct {
    const char *operators, *arguments;
    Range range;
} FIXED_ROLES[] = {
    {NULL, "bias bias_back beta mean peephole peephole_back", {-0.1, 0.1}},
    {NULL, "gamma", {0.9, 1.1}},
    {NULL, "variance", {0.5, 1.5}},
    {NULL, "alpha", {0.1, 0.3}},
    {"quantize", "scale", {0.02, 0.04}},
    {"add sub", "x y", {-0.1, 0.1}},
    {"mul real_div floor_div mod pow sqrt rsqrt log inverse", "x y", {0.75, 1.25}},
};

static bool is_use(VariableUse use, const char *operators, const char *arguments)
{
    return (!operators || is_among_words(use.operation->type, operators)) &&
           is_among_words(use.argument, arguments);
}

/* The last, since a sparse operator gives its mask first. */
static const Variable *result_of(const Scope *scope, const MilOperation *operation)
{
    const size_t count = operation->results.count;
    return count ? scope_find(scope, operation->results.items[count - 1].name) : NULL;
}

static bool has_constant_operand(const Scope *scope, VariableUse use)
{
    const MilArgument *other =
        operation_argument(use.operation, strcmp(use.argument, "x") == 0 ? "y" : "x");
    const char *name = other && other->values.count ? other->values.items[0].variable : NULL;
    return !name || scope_find(scope, name)->deferred_depth > 0;
}

/* Whether a root or logarithm is taken of the result, as of a filter bank's. */
static bool must_be_positive(const Scope *scope, const MilOperation *operation, int steps)
{
    const Variable *result = steps > 0 ? result_of(scope, operation) : NULL;
    for (size_t i = 0; result && i < result->uses.count && i < MOST_BRANCHES; i++) {
        const VariableUse use = result->uses.items[i];
        const bool keeps_sign =
            is_use(use, MOVERS " clip", "x") ||
            (is_use(use, "add mul real_div maximum", "x y") && has_constant_operand(scope, use));
        if (is_use(use, "log sqrt rsqrt", "x") ||
            (keeps_sign && must_be_positive(scope, use.operation, steps - 1)))
            return true;
    }
    return false;
}

/* The number of products in each sum that the operand takes part in, or 0. */
static double fan_in(const Scope *scope, VariableUse use)
{
    const Shape *shape = &scope_argument_type(scope, use.operation, use.argument)->shape;
    const double count = (double)shape_size(shape);
    if (count < 1 || shape->rank < 1)
        return 0;
    if (is_use(use, "matmul", "x y")) {
        const bool is_x = strcmp(use.argument, "x") == 0;
        const bool is_transposed =
            scope_stated_number(scope, use.operation, is_x ? "transpose_x" : "transpose_y", 0) != 0;
        const bool sums_rows = is_x == is_transposed && shape->rank > 1;
        return (double)shape->dims[shape->rank - (sums_rows ? 2 : 1)];
    }
    if (is_use(use, "conv_transpose", "weight") && shape->rank > 1)
        return count / (double)shape->dims[1] /
               fmax(1, scope_stated_number(scope, use.operation, "groups", 1));
    if (is_use(use, NULL, "weight weight_ih weight_hh weight_ih_back weight_hh_back"))
        return count / (double)shape->dims[0];
    return 0;
}

static double size_indexed(const Scope *scope, const MilOperation *operation)
{
    const MilType *table =
        scope_argument_type(scope, operation, operation_argument(operation, "x") ? "x" : "data");
    const double axis = scope_stated_number(scope, operation, "axis", 0);
    if (!table || !(axis >= -table->shape.rank && axis < table->shape.rank))
        return 1;
    return fmax(1, (double)table->shape.dims[(int)axis + (axis < 0 ? table->shape.rank : 0)]);
}

static Range range_for(const Scope *scope, VariableUse use, int steps);

static Range range_of_result(const Scope *scope, const MilOperation *operation, int steps)
{
    const Variable *result = steps > 0 ? result_of(scope, operation) : NULL;
    return result && result->uses.count > 0 ? range_for(scope, result->uses.items[0], steps - 1)
                                            : SIGNED_UNIT;
}

/* Codes use their type's whole range, and the scale brings them to what their reader needs. */
static Range quantization_range(const Scope *scope, VariableUse use, int steps)
{
    static const char *const CODE_NAMES[] = {"quantized_data", "data", "nonzero_data", "input"};
    const MilType *codes = NULL;
    for (size_t i = 0; !codes && i < COUNT_OF(CODE_NAMES); i++)
        codes = scope_argument_type(scope, use.operation, CODE_NAMES[i]);
    const MilDTypeInfo *info = &MIL_DTYPES[codes ? codes->dtype : MIL_INT8];
    const double half = fmax(1, floor(((double)info->max - (double)info->min) / 2));
    const double middle = info->min < 0 || info->max == 0 ? 0 : half + 1;
    const Range wanted = range_of_result(scope, use.operation, steps);
    const double step = fmax(fmax(fabs(wanted.low), fabs(wanted.high)), 0x1p-20) / half;
    if (is_use(use, NULL, "scale"))
        return (Range){0.9 * step, 1.1 * step};
    if (is_use(use, NULL, "zero_point offset"))
        return (Range){middle, middle};
    return (Range){middle + wanted.low / step, middle + wanted.high / step};
}

static Range range_for(const Scope *scope, VariableUse use, int steps)
{
    const MilOperation *operation = use.operation;
    if (is_use(use, NULL, "val lut source_val") || is_use(use, MOVERS, "x") ||
        is_use(use, "constexpr_sparse_to_dense", "nonzero_data"))
        return range_of_result(scope, operation, steps);
    if (is_among_words(operation->type, DEQUANTIZERS))
        return quantization_range(scope, use, steps);
    if (is_use(use, "constexpr_lut_to_dense constexpr_lut_to_sparse",
               "indices indices_nonzero_data"))
        return (Range){0, UINT8_MAX}; /* a palette has an entry for each value of their type */
    if (is_use(use, NULL, "indices"))
        return (Range){0, size_indexed(scope, operation) - 1};

    const double terms = fan_in(scope, use);
    Range range = terms > 0 ? (Range){-sqrt(3 / terms), sqrt(3 / terms)} : SIGNED_UNIT;
    for (size_t i = COUNT_OF(FIXED_ROLES); i-- > 0;)
        if (is_use(use, FIXED_ROLES[i].operators, FIXED_ROLES[i].arguments))
            range = FIXED_ROLES[i].range;
    if (range.low < 0 && must_be_positive(scope, operation, MOST_STEPS))
        return (Range){0, terms > 0 ? 2 / terms : range.high};
    return range;
}

static void fill_range(Tensor *tensor, MilDType dtype, Range range, Random *random)
{
    const Dim count = tensor_count(tensor);
    if (dtype_is_float(tensor->type)) {
        for (Dim i = 0; i < count; i++)
            tensor_set_real(tensor, i, random_real(random, range.low, range.high));
        return;
    }
    const double least = fmax((double)MIL_DTYPES[dtype].min, INT32_MIN);
    const double most = fmin((double)MIL_DTYPES[dtype].max, INT32_MAX);
    const int64_t low = (int64_t)fmin(fmax(round(range.low), least), most);
    const int64_t high = (int64_t)fmin(fmax(round(range.high), least), most);
    for (Dim i = 0; i < count; i++)
        tensor_set_int(tensor, i, random_between(random, low, high));
}

/* Sets as many bits as the operation has values to place. Before ios18 a byte holds eight. */
static void fill_mask(const Scope *scope, const MilOperation *reader, Tensor *mask, MilDType dtype,
                      Random *random)
{
    const MilType *data = scope_argument_type(scope, reader, "nonzero_data");
    if (!data)
        data = scope_argument_type(scope, reader, "indices_nonzero_data");
    const Variable *dense = result_of(scope, reader);
    const Dim bits = dtype == MIL_UINT8 ? 8 : 1;
    Dim places = tensor_count(mask) * bits;
    if (bits > 1 && dense && shape_size(&dense->declared->type.shape) < places)
        places = shape_size(&dense->declared->type.shape);
    Dim left = data ? shape_size(&data->shape) : 0;
    for (Dim i = 0; i < places; i++) {
        if (random_between(random, 0, places - i - 1) >= left)
            continue;
        tensor_set_int(mask, i / bits, tensor_int(mask, i / bits) | INT64_C(1) << i % bits);
        left--;
    }
}

/* False if the result's declaration does not give the sizes. */
static bool fill_shape(const Scope *scope, const MilOperation *reader, Tensor *sizes)
{
    const Variable *result = result_of(scope, reader);
    const Shape *shape = result ? &result->declared->type.shape : NULL;
    if (!shape || shape->rank != tensor_count(sizes))
        return false;
    for (int i = 0; i < shape->rank; i++)
        tensor_set_int(sizes, i, shape->dims[i]);
    return true;
}

Value *emit_synthetic_blob(Scope *scope, const MilValue *value, VariableUse use)
{
    Lowering *lowering = scope->lowering;
    const MilDType dtype = value->type.dtype;
    Value *constant = emit_constant(lowering, MIL_DTYPES[dtype].held_as, &value->type.shape);
    if (lowering_failed(lowering))
        return constant;
    lowering->lowered->has_synthetic_weights = true;
    Random random =
        random_stream(scope->request->choices.seed ^ name_hash(value->blob_path), lowering->stem);
    random.state ^= name_hash(use.argument);

    const Variable *named = is_use(use, "const", "val") ? result_of(scope, use.operation) : NULL;
    const VariableUse reader = named && named->uses.count > 0 ? named->uses.items[0] : use;
    Tensor *tensor = &constant->tensor;
    const bool is_whole = !dtype_is_float(tensor->type);
    if (is_whole && is_use(reader, NULL, "mask data_mask indices_mask") &&
        strncmp(reader.operation->type, "constexpr_", strlen("constexpr_")) == 0)
        fill_mask(scope, reader.operation, tensor, dtype, &random);
    else if (!is_whole || !is_use(reader, NULL, "shape") ||
             !fill_shape(scope, reader.operation, tensor))
        fill_range(tensor, dtype, range_for(scope, use, MOST_STEPS), &random);
    return constant;
}
