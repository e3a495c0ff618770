/* linear, matmul, einsum and attention. */
#include "lower/mil/ops/products.h"

#include <math.h>
#include <string.h>

#include "lower/mil/operators.h"

Value *emit_matrix_transpose(Lowering *lowering, Value *input)
{
    const int rank = shape_of(input)->rank;
    return rank < 2 ? input : emit_move_axis(lowering, input, rank - 2, rank - 1);
}

static bool find_product_shape(const Shape *a, const Shape *b, Shape *result)
{
    if (a->rank < 2 || b->rank < 2 || size_from_end(a, 1) != size_from_end(b, 2))
        return false;
    result->rank = a->rank > b->rank ? a->rank : b->rank;
    result->dims[result->rank - 2] = size_from_end(a, 2);
    result->dims[result->rank - 1] = size_from_end(b, 1);
    for (int position = 3; position <= result->rank; position++) {
        const Dim left = size_from_end(a, position), right = size_from_end(b, position);
        if (left != right && left != 1 && right != 1)
            return false;
        result->dims[result->rank - position] = max_dim(left, right);
    }
    return shape_size(result) > 0;
}

/* [batches, rows, columns], with the batches of `result`. */
static Value *as_batches(Lowering *lowering, Value *input, Shape result)
{
    const Dim rows = result.dims[result.rank - 2] = size_from_end(shape_of(input), 2);
    const Dim columns = result.dims[result.rank - 1] = size_from_end(shape_of(input), 1);
    input = emit_broadcast_to(lowering, input, &result);
    return emit_reshape(lowering, input,
                        &SHAPE(shape_size(shape_of(input)) / (rows * columns), rows, columns));
}

static Value *multiply_batches(Lowering *lowering, Value *a, Value *b)
{
    if (type_of(a) != DTYPE_INT32) {
        Value *zero = emit_scalar(lowering, DTYPE_FP32, 0);
        return emit(lowering, OP_MATMUL, OPERANDS(a, b, zero, zero), DTYPE_FP32, NULL);
    }
    /* MATMUL takes no INT32. */
    const Dim *left = shape_of(a)->dims, *right = shape_of(b)->dims;
    a = emit_reshape(lowering, a, &SHAPE(left[0], left[1], left[2], 1));
    b = emit_reshape(lowering, b, &SHAPE(right[0], 1, right[1], right[2]));
    return emit_reduce(lowering, OP_REDUCE_SUM, emit_binary(lowering, OP_MUL, a, b), 1 << 2);
}

Value *emit_matrix_product(Lowering *lowering, Value *a, Value *b)
{
    Shape result = {0};
    if (type_of(a) != type_of(b) || !find_product_shape(shape_of(a), shape_of(b), &result))
        return lowering_fail(lowering, STATUS_BAD_INPUT, "cannot multiply %s %s by %s %s",
                             dtype_name(type_of(a)), shape_text(shape_of(a)).text,
                             dtype_name(type_of(b)), shape_text(shape_of(b)).text);
    const Dim inner = size_from_end(shape_of(b), 2), columns = size_from_end(shape_of(b), 1);
    if (shape_size(shape_of(b)) == inner * columns) {
        /* One matrix serves every batch, so the batches are only more rows. */
        a = emit_reshape(lowering, a, &SHAPE(1, shape_size(shape_of(a)) / inner, inner));
        b = emit_reshape(lowering, b, &SHAPE(1, inner, columns));
    } else {
        a = as_batches(lowering, a, result);
        b = as_batches(lowering, b, result);
    }
    return emit_reshape(lowering, multiply_batches(lowering, a, b), &result);
}

void mil_linear(Call *call)
{
    Lowering *lowering = call->lowering;
    Value *input = call_widened(call, "x"), *weights = call_widened(call, "weight");
    Value *bias = call_has(call, "bias") ? call_widened(call, "bias") : NULL;
    Shape shape = *shape_of(input);
    const Dim inner = size_from_end(&shape, 1);
    if (shape.rank < 1 || shape_of(weights)->rank != 2 || shape_of(weights)->dims[1] != inner) {
        lowering_fail(lowering, STATUS_BAD_INPUT, "'x' is %s, but 'weight' is %s",
                      shape_text(&shape).text, shape_text(shape_of(weights)).text);
        return;
    }
    Value *rows = emit_reshape(lowering, input, &SHAPE(shape_size(&shape) / inner, inner));
    if (type_of(input) == DTYPE_FP32) {
        const Convolution layer = {.weights = emit_cast(lowering, weights, DTYPE_FP32),
                                   .bias = bias ? emit_cast(lowering, bias, DTYPE_FP32) : NULL};
        rows = emit_fully_connected(lowering, rows, &layer);
    } else {
        rows = emit_matrix_product(lowering, rows, emit_matrix_transpose(lowering, weights));
        if (bias)
            rows = emit_binary(lowering, OP_ADD, rows, bias);
    }
    shape.dims[shape.rank - 1] = shape_of(weights)->dims[0];
    call_define(call, emit_reshape(lowering, rows, &shape));
}

static void remove_axis_from_end(Shape *shape, int position)
{
    if (position == 2)
        shape->dims[shape->rank - 2] = shape->dims[shape->rank - 1];
    shape->rank--;
}

void mil_matmul(Call *call)
{
    Lowering *lowering = call->lowering;
    Value *x = call_widened(call, "x"), *y = call_widened(call, "y");
    if (call_declared(call, 0)->dtype != MIL_INT32) { /* a constant may be of another type */
        x = emit_cast(lowering, x, DTYPE_FP32);
        y = emit_cast(lowering, y, DTYPE_FP32);
    }
    const bool x_is_vector = shape_of(x)->rank == 1, y_is_vector = shape_of(y)->rank == 1;
    if (x_is_vector)
        x = emit_reshape(lowering, x, &SHAPE(1, shape_of(x)->dims[0]));
    else if (call_bool(call, "transpose_x", false))
        x = emit_matrix_transpose(lowering, x);
    if (y_is_vector)
        y = emit_reshape(lowering, y, &SHAPE(shape_of(y)->dims[0], 1));
    else if (call_bool(call, "transpose_y", false))
        y = emit_matrix_transpose(lowering, y);

    Value *product = emit_matrix_product(lowering, x, y);
    if (lowering_failed(lowering))
        return;
    Shape shape = *shape_of(product);
    if (x_is_vector)
        remove_axis_from_end(&shape, 2);
    if (y_is_vector)
        remove_axis_from_end(&shape, 1);
    call_define(call, emit_reshape(lowering, product, &shape));
}

/* Whether `equation` is `pattern` with other letters. */
static bool is_spelling_of(const char *equation, const char *pattern)
{
    if (strlen(equation) != strlen(pattern))
        return false;
    for (size_t i = 0; pattern[i]; i++) {
        const bool is_letter = pattern[i] >= 'a';
        if (strchr(equation, equation[i]) - equation != strchr(pattern, pattern[i]) - pattern ||
            (!is_letter && equation[i] != pattern[i]))
            return false;
    }
    return true;
}

/* MIL's only form multiplies along axes -3 and -1, so axis -2 is a batch. */
void mil_einsum(Call *call)
{
    Lowering *lowering = call->lowering;
    const Terms terms = call_terms(call, "values");
    const char *equation = call_string(call, "equation", "");
    const int rank = is_spelling_of(equation, "nchw,nwhu->nchu") ? 4
                     : is_spelling_of(equation, "chw,whu->chu")  ? 3
                                                                 : 0;
    if (rank == 0) {
        lowering_fail(lowering, STATUS_UNSUPPORTED,
                      "the equation is '%s', and must be like 'nchw,nwhu->nchu' or 'chw,whu->chu'",
                      equation);
        return;
    }
    Value *operands[2];
    for (size_t i = 0; i < 2; i++) {
        if (terms.count != 2 || !terms.items[i].value || terms.items[i].shape.rank != rank) {
            lowering_fail(lowering, STATUS_BAD_INPUT,
                          "'values' must be two tensors of rank %d that are not empty", rank);
            return;
        }
        Value *wide = emit_wide_float(lowering, terms.items[i].value);
        operands[i] = emit_move_axis(lowering, wide, rank - 3, rank - 2);
    }
    Value *product = emit_matrix_product(lowering, operands[0], operands[1]);
    call_define(call, emit_move_axis(lowering, product, rank - 3, rank - 2));
}

static Value *apply_mask(Lowering *lowering, Value *scores, Value *mask)
{
    if (type_of(mask) == DTYPE_BOOL)
        return emit_select(lowering, mask, scores, emit_scalar(lowering, DTYPE_FP32, -INFINITY));
    return emit_binary(lowering, OP_ADD, scores, emit_wide_float(lowering, mask));
}

void mil_scaled_dot_product_attention(Call *call)
{
    Lowering *lowering = call->lowering;
    Value *query = call_float(call, "query"), *key = call_float(call, "key");
    Value *scores = emit_matrix_product(lowering, query, emit_matrix_transpose(lowering, key));
    const double scale = 1 / sqrt((double)size_from_end(shape_of(query), 1));
    scores = emit_with_scalar(lowering, OP_MUL, scores, scale);
    if (call_has(call, "attn_mask"))
        scores = apply_mask(lowering, scores, call_tensor(call, "attn_mask"));
    Value *weights = emit_softmax(lowering, scores, shape_of(scores)->rank - 1);
    call_define(call, emit_matrix_product(lowering, weights, call_float(call, "value")));
}
