#include "lower/mil/ops/coefficients.h"

double call_coefficient(Call *call, const char *name)
{
    call_tensor(call, name); /* refuses one that is missing */
    return call_real(call, name, 0);
}

Value *call_coefficients(Call *call, const char *name, const Shape *shape, uint32_t axes)
{
    Value *value = call_float(call, name);
    Shape expected = {0}, aligned = *shape;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (axes >> axis & 1)
            expected.dims[expected.rank++] = shape->dims[axis];
        else
            aligned.dims[axis] = 1;
    }
    if (!shape_equal(shape_of(value), &expected))
        return lowering_fail(call->lowering, STATUS_BAD_INPUT,
                             "'%s' has shape %s, and must have shape %s", name,
                             shape_text(shape_of(value)).text, shape_text(&expected).text);
    return emit_reshape(call->lowering, value, &aligned);
}

bool call_expect_least_rank(Call *call, const Value *x, int rank)
{
    if (shape_of(x)->rank < rank)
        lowering_fail(call->lowering, STATUS_BAD_INPUT,
                      "'x' has shape %s, and must have at least %d axes",
                      shape_text(shape_of(x)).text, rank);
    return !lowering_failed(call->lowering);
}
