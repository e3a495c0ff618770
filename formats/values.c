#include "formats/values.h"

#include <inttypes.h>

#include "tosa/number.h"

bool values_shape(const Item *values, Shape *shape, Error *error)
{
    *shape = (Shape){0};
    for (Item item = *values; item.kind == ITEM_ARRAY; item = item_at(&item, 0)) {
        if (shape->rank == MAX_RANK)
            return FAIL_AT(values, error, "the values nest more than %d deep", MAX_RANK);
        shape->dims[shape->rank++] = (Dim)item.count;
        if (item.count == 0)
            break;
    }
    return true;
}

/* How the lists must nest: as the shape, or as one flat list. */
static Shape layout_of(const Item *values, const Shape *shape)
{
    if (values->kind != ITEM_ARRAY)
        return *shape;
    const bool is_nested =
        shape->rank > 1 && values->count > 0 && item_at(values, 0).kind == ITEM_ARRAY;
    return is_nested ? *shape : SHAPE(shape_size(shape));
}

static bool check_lists(const Item *list, const Shape *layout, int axis, const Shape *shape,
                        Error *error)
{
    if (!item_expect(list, ITEM_ARRAY, error))
        return false;
    if (list->count != (size_t)layout->dims[axis])
        return FAIL_AT(list, error, "'%s' has a list of %zu where the shape %s needs %" PRId64,
                       list->key, list->count, shape_text(shape).text, layout->dims[axis]);
    for (size_t i = 0; i < list->count && axis + 1 < layout->rank; i++) {
        const Item element = item_at(list, i);
        if (!check_lists(&element, layout, axis + 1, shape, error))
            return false;
    }
    return true;
}

bool values_check_shape(const Item *values, const Shape *shape, Error *error)
{
    const Shape layout = layout_of(values, shape);
    return layout.rank == 0 || check_lists(values, &layout, 0, shape, error);
}

typedef struct {
    ValuesMode mode;
    Tensor *tensor;
    Dim offset; /* of the next element */
    Error *error;
} Filler;

static bool read_integer(Filler *filler, const Item *item)
{
    const DType type = filler->tensor->type;
    int64_t integer = 0;
    if (type == DTYPE_BOOL && item->kind == ITEM_BOOL)
        integer = item->boolean;
    else if (!item_integer(item, DTYPES[type].min, DTYPES[type].max, &integer, filler->error))
        return false;
    tensor_set_int(filler->tensor, filler->offset++, integer);
    return true;
}

static bool read_real(Filler *filler, const Item *item)
{
    const DType type = filler->tensor->type;
    double real = 0;
    if (!item_real(item, &real, filler->error))
        return false;
    if (!dtype_holds(type, real)) {
        const double nearest = float_round(type, real);
        if (!isfinite(nearest))
            return FAIL_AT(item, filler->error, "%g is outside the range of %s", real,
                           dtype_name(type));
        if (filler->mode == VALUES_EXACT)
            return FAIL_AT(item, filler->error, "%.15g is not a value of %s; the nearest is %.17g",
                           real, dtype_name(type), nearest);
    }
    tensor_set_real(filler->tensor, filler->offset++, real);
    return true;
}

static bool read_lists(Filler *filler, const Item *item, int depth)
{
    if (depth == 0)
        return dtype_is_float(filler->tensor->type) ? read_real(filler, item)
                                                    : read_integer(filler, item);
    for (size_t i = 0; i < item->count; i++) {
        const Item element = item_at(item, i);
        if (!read_lists(filler, &element, depth - 1))
            return false;
    }
    return true;
}

bool values_read(const Item *values, ValuesMode mode, Tensor *tensor, Error *error)
{
    Filler filler = {.mode = mode, .tensor = tensor, .error = error};
    return read_lists(&filler, values, layout_of(values, &tensor->shape).rank);
}
