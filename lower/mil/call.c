#include "lower/mil/call.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "lower/mil/scope.h"

static bool is_float(MilDType dtype)
{
    return dtype == MIL_FP16 || dtype == MIL_BF16 || dtype == MIL_FP32 || dtype == MIL_FP64;
}

static bool is_integer(MilDType dtype)
{
    return dtype >= MIL_INT4;
}

static MilTypeText term_text(const Term *term)
{
    return mil_type_text(&(MilType){MIL_TENSOR, term->dtype, term->shape});
}

/* Arguments */

bool call_has(const Call *call, const char *name)
{
    return operation_argument(call->operation, name) != NULL;
}

static const MilArgument *required(Call *call, const char *name)
{
    const MilArgument *argument = operation_argument(call->operation, name);
    if (!argument || argument->values.count == 0)
        lowering_fail(call->lowering, STATUS_BAD_INPUT, "the argument '%s' is missing", name);
    return lowering_failed(call->lowering) ? NULL : argument;
}

Term call_term(Call *call, const char *name)
{
    const MilArgument *argument = required(call, name);
    if (argument && argument->values.count > 1)
        lowering_fail(call->lowering, STATUS_BAD_INPUT, "'%s' must be one value, not %zu", name,
                      argument->values.count);
    if (!argument || lowering_failed(call->lowering))
        return (Term){.value = &call->lowering->placeholder, .dtype = MIL_FP32};
    return scope_evaluate(call->scope, argument->values.items,
                          (VariableUse){call->operation, argument->name});
}

Terms call_terms(Call *call, const char *name)
{
    const MilArgument *argument = required(call, name);
    const size_t count = argument ? argument->values.count : 0;
    Term *items = lowering_allocate(call->lowering, count, sizeof *items);
    for (size_t i = 0; items && i < count; i++)
        items[i] = scope_evaluate(call->scope, &argument->values.items[i],
                                  (VariableUse){call->operation, argument->name});
    return lowering_failed(call->lowering) ? (Terms){0} : (Terms){items, count};
}

static Value *fail_kind(Call *call, const char *name, const char *wanted, const Term *term)
{
    return lowering_fail(call->lowering, STATUS_BAD_INPUT, "'%s' must be %s, not %s", name, wanted,
                         term_text(term).text);
}

Value *call_tensor(Call *call, const char *name)
{
    const Term term = call_term(call, name);
    if (term.string)
        return fail_kind(call, name, "numbers", &term);
    if (!term.value)
        return lowering_fail(call->lowering, STATUS_UNSUPPORTED,
                             "'%s' is %s, and TOSA has no empty tensors", name,
                             term_text(&term).text);
    return term.value;
}

Value *call_widened(Call *call, const char *name)
{
    Value *value = call_tensor(call, name);
    if (type_of(value) == DTYPE_BOOL)
        return value;
    return emit_cast(call->lowering, value,
                     dtype_is_float(type_of(value)) ? DTYPE_FP32 : DTYPE_INT32);
}

Value *call_float(Call *call, const char *name)
{
    Value *value = call_tensor(call, name);
    if (dtype_is_float(type_of(value)))
        return emit_cast(call->lowering, value, DTYPE_FP32);
    const Term term = call_term(call, name);
    return fail_kind(call, name, "floats", &term);
}

/* The data of a term that is not empty, or NULL after a failure. */
static const Tensor *constant_data(Call *call, const char *name, const Term *term)
{
    if (!lowering_failed(call->lowering) && !is_constant(term->value))
        lowering_fail(call->lowering, STATUS_UNSUPPORTED,
                      "'%s' depends on an input's data, and TOSA needs it to be constant", name);
    return lowering_failed(call->lowering) ? NULL : &term->value->tensor;
}

static bool is_bool(MilDType dtype)
{
    return dtype == MIL_BOOL;
}

static bool is_number(MilDType dtype)
{
    return is_float(dtype) || is_integer(dtype);
}

/* NULL if it is absent, and after a failure. */
static const Tensor *scalar(Call *call, const char *name, bool (*suits)(MilDType),
                            const char *wanted)
{
    if (!call_has(call, name))
        return NULL;
    const Term term = call_term(call, name);
    if (!suits(term.dtype) || shape_size(&term.shape) != 1)
        fail_kind(call, name, wanted, &term);
    return constant_data(call, name, &term);
}

int64_t call_int(Call *call, const char *name, int64_t otherwise)
{
    const Tensor *tensor = scalar(call, name, is_integer, "one integer");
    return tensor ? tensor_int(tensor, 0) : otherwise;
}

double call_real(Call *call, const char *name, double otherwise)
{
    const Tensor *tensor = scalar(call, name, is_number, "one number");
    return tensor ? tensor_real(tensor, 0) : otherwise;
}

bool call_bool(Call *call, const char *name, bool otherwise)
{
    const Tensor *tensor = scalar(call, name, is_bool, "one bool");
    return tensor ? tensor_int(tensor, 0) != 0 : otherwise;
}

const char *call_string(Call *call, const char *name, const char *otherwise)
{
    if (!call_has(call, name))
        return otherwise;
    const Term term = call_term(call, name);
    if (!term.string)
        fail_kind(call, name, "a string", &term);
    return term.string ? term.string : otherwise;
}

int call_choice(Call *call, const char *name, const char *const *choices, int otherwise)
{
    const char *given = call_string(call, name, NULL);
    if (!given)
        return otherwise;
    char known[400] = "";
    for (int i = 0; choices[i]; i++) {
        if (strcmp(choices[i], given) == 0)
            return i;
        const size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", choices[i]);
    }
    lowering_fail(call->lowering, STATUS_UNSUPPORTED, "'%s' is '%.80s', which is not one of: %s",
                  name, given, known);
    return otherwise;
}

Numbers call_ints(Call *call, const char *name)
{
    if (!call_has(call, name))
        return (Numbers){0};
    const Term term = call_term(call, name);
    if (shape_size(&term.shape) == 0)
        return (Numbers){0};
    if (!is_integer(term.dtype) && !is_bool(term.dtype))
        fail_kind(call, name, "integers", &term);
    const Tensor *tensor = constant_data(call, name, &term);
    const size_t count = tensor ? (size_t)tensor_count(tensor) : 0;
    int64_t *items = lowering_allocate(call->lowering, count, sizeof *items);
    if (!items)
        return (Numbers){0};
    for (size_t i = 0; i < count; i++)
        items[i] = tensor_int(tensor, (Dim)i);
    return (Numbers){items, count};
}

static int axis_of(Call *call, const char *name, int64_t axis, int rank)
{
    if (axis >= -rank && axis < rank)
        return (int)(axis < 0 ? axis + rank : axis);
    lowering_fail(call->lowering, STATUS_BAD_INPUT,
                  "'%s' has the axis %" PRId64 ", which a tensor of rank %d lacks", name, axis,
                  rank);
    return 0;
}

int call_axis(Call *call, const char *name, int64_t otherwise, int rank)
{
    return axis_of(call, name, call_int(call, name, otherwise), rank);
}

uint32_t call_axes(Call *call, const char *name, int rank)
{
    if (!call_has(call, name))
        return (uint32_t)((UINT64_C(1) << rank) - 1);
    const Numbers axes = call_ints(call, name);
    uint32_t bits = 0;
    for (size_t i = 0; i < axes.count; i++) {
        const int axis = axis_of(call, name, axes.items[i], rank);
        if (axis >= MAX_RANK || bits >> axis & 1)
            lowering_fail(call->lowering, STATUS_BAD_INPUT,
                          "'%s' has the axis %d twice, or past the highest rank", name, axis);
        else
            bits |= UINT32_C(1) << axis;
    }
    return lowering_failed(call->lowering) ? 0 : bits;
}

Shape call_sizes(Call *call, const char *name)
{
    call_term(call, name);
    const Numbers numbers = call_ints(call, name);
    Shape sizes = {0};
    if (numbers.count > MAX_RANK)
        REFUSE(call, "'%s' has %zu elements, past the limit of %d axes", name, numbers.count,
               MAX_RANK);
    for (size_t i = 0; i < numbers.count && !call_failed(call); i++)
        sizes.dims[sizes.rank++] = numbers.items[i];
    return sizes;
}

Shape call_per_axis(Call *call, const char *name, int rank)
{
    const Shape sizes = call_sizes(call, name);
    if (sizes.rank != rank)
        REFUSE(call, "'%s' has %d elements, but the tensor has %d axes", name, sizes.rank, rank);
    return sizes;
}

Value *call_per_channel(Call *call, const char *name, const Shape *data)
{
    Value *value = call_tensor(call, name);
    const Dim count = tensor_count(&value->tensor);
    Shape shape = *data;
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = 1;
    if (!is_constant(value))
        REFUSE(call, "'%s' must be constant", name);
    if (count > 1 && !call_has(call, "axis"))
        REFUSE(call, "'%s' has %ld elements, so 'axis' is needed", name, count);
    if (count > 1) {
        const int axis = call_axis(call, "axis", 0, data->rank);
        if (shape_of(value)->rank != 1 || count != data->dims[axis])
            REFUSE(call, "'%s' is %s, which does not suit axis %d of %s", name,
                   shape_text(shape_of(value)).text, axis, shape_text(data).text);
        shape.dims[axis] = count;
    }
    return emit_reshape(call->lowering, value, &shape);
}

/* Results */

const MilType *call_declared(Call *call, size_t index)
{
    static const MilType PLACEHOLDER = {.kind = MIL_TENSOR, .dtype = MIL_FP32};
    const MilOperation *operation = call->operation;
    if (index < operation->results.count)
        return &operation->results.items[index].type;
    lowering_fail(call->lowering, STATUS_BAD_INPUT, "declares %zu result%s, but has more",
                  operation->results.count, operation->results.count == 1 ? "" : "s");
    return &PLACEHOLDER;
}

void call_define_term(Call *call, size_t index, Term term)
{
    const MilType *declared = call_declared(call, index);
    if (lowering_failed(call->lowering))
        return;
    const char *name = call->operation->results.items[index].name;
    Shape shape = declared->shape;
    if (declared->kind != MIL_TENSOR || declared->dtype != term.dtype ||
        !shape_merge(&shape, &term.shape))
        lowering_fail(call->lowering, STATUS_BAD_INPUT, "'%s' is declared as %s, but is %s", name,
                      mil_type_text(declared).text, term_text(&term).text);
    scope_define(call->scope, scope_find(call->scope, name), term);
}

static MilDType plain_dtype(DType type)
{
    switch (type) {
    case DTYPE_BOOL: return MIL_BOOL;
    case DTYPE_INT8: return MIL_INT8;
    case DTYPE_INT16: return MIL_INT16;
    case DTYPE_INT32: return MIL_INT32;
    case DTYPE_FP16: return MIL_FP16;
    case DTYPE_BF16: return MIL_BF16;
    default: return MIL_FP32;
    }
}

/* The dtype of a result that was computed as `type`, perhaps wider than it is. Unless an argument
 * names it, a result has the dtype of an operand of its kind; only indices and sizes do not. */
static MilDType result_dtype(const Call *call, MilDType declared, DType type)
{
    static const char *const OPERAND_NAMES[] = {"x", "y", "a", "values", "data", "query"};
    const bool is_wide =
        is_float(declared) ? type == DTYPE_FP32 : is_integer(declared) && type == DTYPE_INT32;
    if (!is_wide && type != MIL_DTYPES[declared].held_as)
        return plain_dtype(type);
    if (declared == MIL_INT32 || call_has(call, "dtype"))
        return declared;
    MilDType found = declared;
    for (size_t i = COUNT_OF(OPERAND_NAMES); i-- > 0;) {
        const MilType *given = scope_argument_type(call->scope, call->operation, OPERAND_NAMES[i]);
        const MilDType operand = given ? given->dtype : MIL_NO_TYPE;
        if (operand == declared)
            return declared;
        if (is_float(declared) ? is_float(operand) : is_integer(declared) && is_integer(operand))
            found = operand;
    }
    return found;
}

static Value *narrowed(Lowering *lowering, Value *value, MilDType dtype)
{
    const MilDTypeInfo *info = &MIL_DTYPES[dtype];
    if (type_of(value) == DTYPE_INT32 && info->bits < DTYPES[info->held_as].bits) {
        const double mask = (double)(info->max - info->min), sign = (double)-info->min;
        value = emit_with_scalar(lowering, OP_BITWISE_AND, value, mask);
        if (sign != 0)
            value = emit_with_scalar(lowering, OP_SUB,
                                     emit_with_scalar(lowering, OP_BITWISE_XOR, value, sign), sign);
    }
    return emit_cast(lowering, value, info->held_as);
}

void call_define_at(Call *call, size_t index, Value *value)
{
    const MilDType declared = call_declared(call, index)->dtype;
    if (lowering_failed(call->lowering))
        return;
    const MilDType dtype = result_dtype(call, declared, type_of(value));
    value = narrowed(call->lowering, value, dtype);
    call_define_term(call, index, (Term){value, dtype, *shape_of(value), NULL});
}

void call_define(Call *call, Value *value)
{
    call_define_at(call, 0, value);
}

void call_define_indices(Call *call, size_t index, Value *indices, const char *argument, Dim size)
{
    static const char *const NAMES[] = {"int32", "uint16", NULL};
    const MilDType dtype = mil_dtype_named(NAMES[call_choice(call, argument, NAMES, 0)]);
    if (size - 1 > MIL_DTYPES[dtype].max)
        REFUSE(call, "%s cannot index an axis of size %" PRId64, MIL_DTYPES[dtype].name, size);
    call_define_as(call, index, narrowed(call->lowering, indices, dtype), dtype);
}

void call_define_empty(Call *call, size_t index, const Shape *shape)
{
    call_define_term(call, index,
                     (Term){.dtype = call_declared(call, index)->dtype, .shape = *shape});
}

bool call_ends_empty(Call *call, size_t index, const Shape *shape)
{
    bool is_empty = false;
    for (int i = 0; i < shape->rank; i++) {
        if (shape->dims[i] < 0 || shape->dims[i] > INT32_MAX)
            REFUSE(call, "a size of the result is %ld, and must be 0 to %d", shape->dims[i],
                   INT32_MAX);
        is_empty |= shape->dims[i] == 0;
    }
    if (is_empty && !call_failed(call))
        call_define_empty(call, index, shape);
    return is_empty || call_failed(call);
}

void call_define_as(Call *call, size_t index, Value *value, MilDType dtype)
{
    call_define_term(call, index, (Term){value, dtype, *shape_of(value), NULL});
}
