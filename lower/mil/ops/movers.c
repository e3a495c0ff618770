/* Operators that reorder, join, repeat and pad. */
#include "lower/mil/operators.h"

void mil_transpose(Call *call)
{
    const Term x = call_term(call, "x");
    const int rank = x.shape.rank;
    const Shape given = call_per_axis(call, "perm", rank);
    call_axes(call, "perm", rank); /* each is an axis, and none comes twice */
    int32_t perms[MAX_RANK] = {0};
    Shape shape = x.shape;
    for (int i = 0; i < rank && !call_failed(call); i++) {
        perms[i] = (int32_t)(given.dims[i] < 0 ? given.dims[i] + rank : given.dims[i]);
        shape.dims[i] = x.shape.dims[perms[i]];
    }
    if (!call_ends_empty(call, 0, &shape))
        call_define(call, emit_transpose(call->lowering, call_tensor(call, "x"), perms));
}

/* The shapes may differ in `free_axis`, if that is not -1. */
static void require_alike(Call *call, Terms terms, int free_axis)
{
    const Term *first = &terms.items[0];
    for (size_t i = 0; i < terms.count; i++) {
        const Term *term = &terms.items[i];
        bool fits = term->dtype == first->dtype && term->shape.rank == first->shape.rank;
        for (int axis = 0; fits && axis < first->shape.rank; axis++)
            fits = axis == free_axis || term->shape.dims[axis] == first->shape.dims[axis];
        if (!fits || term->dtype == MIL_STRING)
            REFUSE(call, "cannot join %s %s and %s %s", MIL_DTYPES[first->dtype].name,
                   shape_text(&first->shape).text, MIL_DTYPES[term->dtype].name,
                   shape_text(&term->shape).text);
    }
}

/* Joins those that are not empty, each reshaped to `each` unless that is NULL. */
static void define_joined(Call *call, Terms terms, const Shape *each, int axis, const Shape *shape)
{
    Lowering *lowering = call->lowering;
    Value **values = lowering_allocate(lowering, terms.count, sizeof(Value *));
    if (call_ends_empty(call, 0, shape))
        return;
    size_t count = 0;
    for (size_t i = 0; i < terms.count; i++) {
        Value *value = terms.items[i].value;
        if (value)
            values[count++] = each ? emit_reshape(lowering, value, each) : value;
    }
    Value *joined = emit_concat(lowering, (Operands){values, count}, axis);
    call_define(call, emit_reshape(lowering, joined, shape));
}

/* Takes from each in turn what lies in the axes from `axis` on. */
static void define_woven(Call *call, Terms terms, int axis, const Shape *shape)
{
    const Shape *from = &terms.items[0].shape;
    require_alike(call, terms, -1);
    define_joined(call, terms, &SHAPE(axes_size(from, 0, axis), axes_size(from, axis, from->rank)),
                  1, shape);
}

void mil_concat(Call *call)
{
    const Terms terms = call_terms(call, "values");
    call_term(call, "axis");
    if (call_failed(call))
        return;
    /* Scalars count as vectors of one element. */
    const bool has_scalars = terms.items[0].shape.rank == 0;
    Shape shape = has_scalars ? SHAPE(1) : terms.items[0].shape;
    const int axis = call_axis(call, "axis", 0, shape.rank);
    require_alike(call, terms, axis);
    for (size_t i = 1; i < terms.count && !call_failed(call); i++)
        shape.dims[axis] += has_scalars ? 1 : terms.items[i].shape.dims[axis];
    if (has_scalars)
        define_woven(call, terms, 0, &shape);
    else if (call_bool(call, "interleave", false))
        define_woven(call, terms, axis + 1, &shape);
    else
        define_joined(call, terms, NULL, axis, &shape);
}

void mil_stack(Call *call)
{
    const Terms terms = call_terms(call, "values");
    call_term(call, "axis");
    if (call_failed(call))
        return;
    const Shape *from = &terms.items[0].shape;
    const int axis = call_axis(call, "axis", 0, from->rank + 1);
    Shape shape = {0};
    append_axes(call->lowering, &shape, from, 0, axis);
    append_axes(call->lowering, &shape, &SHAPE((Dim)terms.count), 0, 1);
    append_axes(call->lowering, &shape, from, axis, from->rank);
    define_woven(call, terms, axis, &shape);
}

void mil_split(Call *call)
{
    const Term x = call_term(call, "x");
    call_term(call, "axis");
    const int axis = call_axis(call, "axis", 0, x.shape.rank);
    const Numbers sizes = call_ints(call, "split_sizes");
    const Dim count = call_int(call, "num_splits", (Dim)sizes.count), total = x.shape.dims[axis];
    if (count < 1 || count != (Dim)call->operation->results.count ||
        (sizes.count > 0 && count != (Dim)sizes.count)) {
        REFUSE(call, "there are %zu results for %ld parts with %zu sizes",
               call->operation->results.count, count, sizes.count);
        return;
    }
    Dim sum = sizes.count > 0 ? 0 : total - total % count;
    for (size_t i = 0; i < sizes.count; i++)
        sum += sizes.items[i];
    if (sum != total)
        REFUSE(call, "the %ld parts have %ld elements in all, but axis %d of %s has %ld", count,
               sum, axis, shape_text(&x.shape).text, total);
    Shape shape = x.shape;
    for (Dim i = 0, start = 0; i < count; i++, start += shape.dims[axis]) {
        shape.dims[axis] = sizes.count > 0 ? sizes.items[i] : total / count;
        if (!call_ends_empty(call, (size_t)i, &shape))
            call_define_at(call, (size_t)i,
                           emit_slice_axis(call->lowering, call_tensor(call, "x"), axis, start,
                                           shape.dims[axis]));
    }
}

void mil_tile(Call *call)
{
    Shape shape = call_term(call, "x").shape;
    const Shape multiples = call_per_axis(call, "reps", shape.rank);
    for (int i = 0; i < multiples.rank; i++) {
        if (multiples.dims[i] < 1)
            REFUSE(call, "'reps' has %ld, and must be positive", multiples.dims[i]);
        shape.dims[i] *= multiples.dims[i];
    }
    if (!call_ends_empty(call, 0, &shape))
        call_define(call, emit_tile(call->lowering, call_tensor(call, "x"), multiples.dims));
}

void mil_reverse(Call *call)
{
    const Shape shape = call_term(call, "x").shape;
    const uint32_t axes = call_axes(call, "axes", shape.rank);
    if (call_ends_empty(call, 0, &shape))
        return;
    Value *result = call_tensor(call, "x");
    for (int axis = 0; axis < shape.rank; axis++)
        if (axes >> axis & 1)
            result = emit_reverse(call->lowering, result, axis);
    call_define(call, result);
}

void mil_pad(Call *call)
{
    enum { CONSTANT = BORDER_REPLICATE + 1 };
    static const char *const MODES[] = {[BORDER_REFLECT] = "reflect",
                                        [BORDER_REPLICATE] = "replicate",
                                        [CONSTANT] = "constant",
                                        NULL};
    Lowering *lowering = call->lowering;
    const Term x = call_term(call, "x");
    const int mode = call_choice(call, "mode", MODES, CONSTANT);
    const double fill = call_real(call, "constant_val", 0);
    const Shape pad = call_sizes(call, "pad");
    if (pad.rank % 2 != 0 || pad.rank / 2 > x.shape.rank)
        REFUSE(call, "'pad' has %d elements, and must have a pair for each of up to %d axes",
               pad.rank, x.shape.rank);
    Dim sides[2][MAX_RANK] = {0};
    Shape shape = x.shape;
    for (int i = 0; i < pad.rank && !call_failed(call); i++) {
        const int axis = shape.rank - pad.rank / 2 + i / 2;
        if (pad.dims[i] < 0)
            REFUSE(call, "'pad' has %ld, and must not be negative", pad.dims[i]);
        sides[i % 2][axis] = pad.dims[i];
        shape.dims[axis] += pad.dims[i];
    }
    if (call_ends_empty(call, 0, &shape))
        return;
    if (mode != CONSTANT)
        call_define(
            call, emit_border(lowering, call_tensor(call, "x"), sides[0], sides[1], (Border)mode));
    else if (x.value)
        call_define(call, emit_pad(lowering, x.value, sides[0], sides[1], fill));
    else
        call_define(
            call, emit_broadcast_to(
                      lowering, emit_scalar(lowering, MIL_DTYPES[x.dtype].held_as, fill), &shape));
}

/* The side of a block, or 1 after a failure. */
static Dim block_side(Call *call, const Value *x, const char *pixel_name)
{
    const char *name = call->variant == CELLS_ADJACENT ? pixel_name : "block_size";
    call_term(call, name);
    const Dim side = call_int(call, name, 1);
    if (shape_of(x)->rank != 4)
        REFUSE(call, "'x' is %s, and must have rank 4", shape_text(shape_of(x)).text);
    if (side < 1)
        REFUSE(call, "'%s' is %ld, and must be positive", name, side);
    return call_failed(call) ? 1 : side;
}

static void define_shuffled(Call *call, Value *x, const Shape *parts, const int32_t *perms,
                            const Shape *shape)
{
    Lowering *lowering = call->lowering;
    Value *moved = emit_transpose(lowering, emit_reshape(lowering, x, parts), perms);
    call_define(call, emit_reshape(lowering, moved, shape));
}

void mil_depth_to_space(Call *call)
{
    Value *x = call_tensor(call, "x");
    const Dim side = block_side(call, x, "upscale_factor"), *dims = shape_of(x)->dims;
    if (dims[1] % (side * side) != 0)
        REFUSE(call, "%ld channels do not make blocks of %ld x %ld", dims[1], side, side);
    const Dim n = dims[0], c = dims[1] / (side * side), h = dims[2], w = dims[3];
    const Shape shape = SHAPE(n, c, h * side, w * side);
    if (call->variant == CELLS_ADJACENT)
        define_shuffled(call, x, &SHAPE(n, c, side, side, h, w), (int32_t[]){0, 1, 4, 2, 5, 3},
                        &shape);
    else
        define_shuffled(call, x, &SHAPE(n, side, side, c, h, w), (int32_t[]){0, 3, 4, 1, 5, 2},
                        &shape);
}

void mil_space_to_depth(Call *call)
{
    Value *x = call_tensor(call, "x");
    const Dim side = block_side(call, x, "downscale_factor"), *dims = shape_of(x)->dims;
    if (dims[2] % side != 0 || dims[3] % side != 0) {
        REFUSE(call, "an image of %ld x %ld does not divide into blocks of %ld x %ld", dims[2],
               dims[3], side, side);
        return;
    }
    const Dim n = dims[0], c = dims[1], h = dims[2] / side, w = dims[3] / side;
    define_shuffled(call, x, &SHAPE(n, c, h, side, w, side),
                    call->variant == CELLS_ADJACENT ? (int32_t[]){0, 1, 3, 5, 2, 4}
                                                    : (int32_t[]){0, 3, 5, 1, 2, 4},
                    &SHAPE(n, c * side * side, h, w));
}
