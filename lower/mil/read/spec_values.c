#include "lower/mil/read/spec_values.h"

#include <inttypes.h>

#include "base/limits.h"
#include "lower/mil/read/elements.h"

enum { CODE_FP8E4M3 = 40, CODE_FP8E5M2 = 41 };

static const MilDType DTYPE_OF_CODE[] = {
    [1] = MIL_BOOL,   [2] = MIL_STRING, [10] = MIL_FP16,   [11] = MIL_FP32,   [12] = MIL_FP64,
    [13] = MIL_BF16,  [21] = MIL_INT8,  [22] = MIL_INT16,  [23] = MIL_INT32,  [24] = MIL_INT64,
    [25] = MIL_INT4,  [31] = MIL_UINT8, [32] = MIL_UINT16, [33] = MIL_UINT32, [34] = MIL_UINT64,
    [35] = MIL_UINT4, [36] = MIL_UINT2, [37] = MIL_UINT1,  [38] = MIL_UINT6,  [39] = MIL_UINT3};

static bool convert_shape(const SpecTensorType *spec, Shape *shape, Error *error)
{
    if (spec->rank < 0)
        return FAIL(error, STATUS_UNSUPPORTED, "a tensor of unknown rank is not supported");
    if (spec->rank > MAX_RANK)
        return FAIL(error, STATUS_LIMIT, "the rank %" PRId64 " is %s", spec->rank,
                    past_limit(LIMIT_RANK).text);
    if ((size_t)spec->rank != spec->dimensions.count)
        return FAIL(error, STATUS_BAD_INPUT, "a type of rank %" PRId64 " has %zu sizes", spec->rank,
                    spec->dimensions.count);
    shape->rank = (int)spec->rank;
    for (int axis = 0; axis < shape->rank; axis++) {
        const SpecDimension *size = &spec->dimensions.items[axis];
        if (size->unknown && size->unknown->is_variadic)
            return FAIL(error, STATUS_UNSUPPORTED, "a tensor of unknown rank is not supported");
        if (!size->unknown && (!size->constant || size->constant->size > INT64_MAX))
            return FAIL(error, STATUS_BAD_INPUT, "the size of axis %d is missing or too large",
                        axis);
        shape->dims[axis] = size->unknown ? DIM_OPEN : (Dim)size->constant->size;
    }
    return shape_is_open(shape) || shape_size(shape) >= 0 ||
           FAIL(error, STATUS_LIMIT, "the shape %s has too many elements", shape_text(shape).text);
}

bool spec_convert_type(const SpecType *spec, MilType *type, Error *error)
{
    if (spec && (spec->is_list || spec->is_tuple || spec->is_dict)) {
        *type = (MilType){.kind = spec->is_list ? MIL_LIST : spec->is_tuple ? MIL_TUPLE : MIL_DICT};
        return true;
    }
    *type = (MilType){.kind = spec && spec->state ? MIL_STATE : MIL_TENSOR};
    if (spec && spec->state)
        spec = spec->state->wrapped;
    if (!spec || !spec->tensor)
        return FAIL(error, STATUS_BAD_INPUT, "the tensor type is missing");
    const int32_t code = spec->tensor->dtype;
    if (code == CODE_FP8E4M3 || code == CODE_FP8E5M2)
        return FAIL(error, STATUS_UNSUPPORTED, "8-bit floats are not supported");
    type->dtype = (uint32_t)code < COUNT_OF(DTYPE_OF_CODE) ? DTYPE_OF_CODE[code] : MIL_NO_TYPE;
    if (type->dtype == MIL_NO_TYPE)
        return FAIL(error, STATUS_BAD_INPUT, "unknown type code %" PRId32, code);
    return convert_shape(spec->tensor, &type->shape, error);
}

static bool check_count(const MilValue *value, uint64_t found, uint64_t needed, const char *unit,
                        Error *error)
{
    return found == needed ||
           FAIL(error, STATUS_BAD_INPUT, "%s needs %" PRIu64 " %s, but the constant has %" PRIu64,
                mil_type_text(&value->type).text, needed, unit, found);
}

static bool convert_packed(Arena *arena, Bytes bytes, MilValue *value, Error *error)
{
    const void *elements = NULL;
    const bool ok = check_count(value, bytes.size, mil_packed_size(&value->type), "bytes", error) &&
                    mil_unpack(arena, &value->type, bytes.size ? bytes.data : (const uint8_t *)"",
                               &elements, error);
    value->data = (void *)elements;
    return ok;
}

/* The list in which elements of this type belong, unless they are packed. */
static const SpecElements *list_for(const SpecTensor *spec, MilDType dtype)
{
    if (dtype == MIL_STRING)
        return spec->strings;
    if (dtype == MIL_BOOL)
        return spec->bools;
    if (dtype_is_float(MIL_DTYPES[dtype].held_as))
        return spec->floats ? spec->floats : spec->doubles;
    return spec->ints ? spec->ints : spec->longs;
}

static bool convert_numbers(Arena *arena, const SpecElements *list, MilValue *value, Error *error)
{
    const MilDTypeInfo *info = &MIL_DTYPES[value->type.dtype];
    const DTypeInfo *held = &DTYPES[info->held_as];
    Tensor tensor = {info->held_as, value->type.shape, NULL};
    value->data = tensor.data =
        arena_allocate(arena, (size_t)tensor_count(&tensor), held->size, error);
    if (!tensor.data)
        return false;
    for (size_t i = 0; i < list->floats.count; i++)
        tensor_set_real(&tensor, (Dim)i, list->floats.items[i]);
    for (size_t i = 0; i < list->doubles.count; i++)
        tensor_set_real(&tensor, (Dim)i, list->doubles.items[i]);
    for (size_t i = 0; i < list->bools.count; i++)
        tensor_set_int(&tensor, (Dim)i, list->bools.items[i]);
    for (size_t i = 0; i < list->integers.count; i++) {
        const int64_t integer = list->integers.items[i];
        if (integer < info->min || integer > info->max)
            return FAIL(error, STATUS_BAD_INPUT, "%" PRId64 " is outside the range of %s", integer,
                        info->name);
        if (integer < held->min || integer > held->max)
            value->data = NULL;
        tensor_set_int(&tensor, (Dim)i, integer);
    }
    return true;
}

static bool convert_elements(Arena *arena, const SpecTensor *spec, MilValue *value, Error *error)
{
    const MilDType dtype = value->type.dtype;
    if (spec && spec->bytes && dtype != MIL_STRING && dtype != MIL_BOOL)
        return convert_packed(arena, spec->bytes->bytes, value, error);
    const SpecElements *list = spec ? list_for(spec, dtype) : NULL;
    if (!list)
        return FAIL(error, STATUS_BAD_INPUT, "the constant has no elements of type %s",
                    MIL_DTYPES[dtype].name);
    const size_t count = list->floats.count + list->doubles.count + list->integers.count +
                         list->bools.count + list->strings.count;
    if (!check_count(value, count, (uint64_t)shape_size(&value->type.shape), "elements", error))
        return false;
    if (dtype != MIL_STRING)
        return convert_numbers(arena, list, value, error);
    value->string = value->type.shape.rank == 0 ? list->strings.items[0] : NULL;
    return true;
}

bool spec_convert_value(Arena *arena, const SpecValue *spec, MilValue *value, Error *error)
{
    *value = (MilValue){0};
    if (!spec)
        return FAIL(error, STATUS_BAD_INPUT, "the value is missing");
    if (!spec_convert_type(spec->type, &value->type, error))
        return false;
    if (value->type.kind != MIL_TENSOR)
        return true;
    if (shape_is_open(&value->type.shape))
        return FAIL(error, STATUS_BAD_INPUT, "a constant cannot have the type %s",
                    mil_type_text(&value->type).text);
    if (!spec->blob)
        return convert_elements(arena, spec->immediate ? spec->immediate->tensor : NULL, value,
                                error);
    value->blob_path = spec->blob->path;
    value->blob_offset = spec->blob->offset;
    return true;
}

static bool check_rank(const MilInput *input, size_t rank, Error *error)
{
    return rank == (size_t)input->variable.type.shape.rank ||
           FAIL(error, STATUS_BAD_INPUT, "the model's description gives %s the rank %zu",
                mil_type_text(&input->variable.type).text, rank);
}

static bool check_known(const Shape *shape, Error *error)
{
    return shape_size(shape) >= 0 ||
           FAIL(error, STATUS_BAD_INPUT, "%s cannot be the shape of an input",
                shape_text(shape).text);
}

static bool array_shape(const MilInput *input, const SpecShape *spec, Shape *shape, Error *error)
{
    if (!check_rank(input, spec->sizes.count, error))
        return false;
    *shape = (Shape){.rank = (int)spec->sizes.count};
    for (int axis = 0; axis < shape->rank; axis++)
        shape->dims[axis] = spec->sizes.items[axis];
    return check_known(shape, error);
}

static void set_range(MilInput *input, int axis, const SpecRange *range)
{
    input->least.dims[axis] = range->least;
    input->most.dims[axis] = range->most < 0 ? DIM_OPEN : range->most;
}

static bool convert_array(Arena *arena, const SpecArray *spec, MilInput *input, Error *error)
{
    for (size_t i = 0; spec->enumerated && i < spec->enumerated->shapes.count; i++) {
        Shape shape;
        if (!array_shape(input, &spec->enumerated->shapes.items[i], &shape, error) ||
            !LIST_PUSH(arena, &input->enumerated_shapes, shape, error))
            return false;
    }
    if (spec->ranges) {
        if (!check_rank(input, spec->ranges->ranges.count, error))
            return false;
        input->least = input->most = input->variable.type.shape;
        for (int axis = 0; axis < input->least.rank; axis++)
            set_range(input, axis, &spec->ranges->ranges.items[axis]);
    }
    return spec->shape.sizes.count == 0 ||
           array_shape(input, &spec->shape, &input->default_shape, error);
}

/* An image is a tensor of one batch, then channels, height and width. */
enum { IMAGE_HEIGHT = 2, IMAGE_WIDTH, IMAGE_RANK };

static bool image_shape(const MilInput *input, SpecImageSize size, Shape *shape, Error *error)
{
    *shape = SHAPE(1, input->variable.type.shape.dims[1], size.height, size.width);
    return check_known(shape, error);
}

static bool convert_image(Arena *arena, const SpecImage *spec, MilInput *input, Error *error)
{
    if (!check_rank(input, IMAGE_RANK, error) ||
        !image_shape(input, spec->size, &input->default_shape, error))
        return false;
    for (size_t i = 0; spec->enumerated && i < spec->enumerated->sizes.count; i++) {
        Shape shape;
        if (!image_shape(input, spec->enumerated->sizes.items[i], &shape, error) ||
            !LIST_PUSH(arena, &input->enumerated_shapes, shape, error))
            return false;
    }
    if (!spec->ranges)
        return true;
    input->least = input->most = input->default_shape;
    if (spec->ranges->height)
        set_range(input, IMAGE_HEIGHT, spec->ranges->height);
    if (spec->ranges->width)
        set_range(input, IMAGE_WIDTH, spec->ranges->width);
    return true;
}

bool spec_convert_flexibility(Arena *arena, const SpecFeatureType *spec, MilInput *input,
                              Error *error)
{
    if (!spec || !shape_is_open(&input->variable.type.shape))
        return true;
    return spec->image ? convert_image(arena, spec->image, input, error)
                       : !spec->array || convert_array(arena, spec->array, input, error);
}
