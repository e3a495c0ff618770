/* Faults in averages, and in searches for the largest or smallest value. */
#include "harness/faults/folds.h"
#include "ref/view.h"

/* Averages */

static double average_over_kernel(const Folded *folded)
{
    return folded_output(folded, folded_quotient(folded, folded->count + folded->padding));
}

static double truncated_average(const Folded *folded)
{
    const int64_t quotient = (int64_t)folded_sum(folded) / folded->count;
    return folded_output(folded, (double)quotient);
}

FOLDS_BODY(count_padding, average_over_kernel)
FOLDS_BODY(divide_plainly, truncated_average)

/* Seeds */

static double extreme_from(const Folded *folded, double seed)
{
    const NanMode nan_mode = folded->op->attributes->nan_mode;
    Scalar acc = {.f = seed};
    for (Dim i = 0; i < folded->count; i++) {
        const Scalar value = {.f = folded->values[i]};
        acc = folded->op->node->op == OP_REDUCE_MIN ? apply_min_s(DTYPE_FP64, acc, value, nan_mode)
                                                    : apply_max_s(DTYPE_FP64, acc, value, nan_mode);
    }
    return acc.f;
}

/* `magnitude`, with the sign that loses the search. */
static double losing(const Folded *folded, double magnitude)
{
    return folded->op->node->op == OP_REDUCE_MIN ? magnitude : -magnitude;
}

static double right_extreme(const Folded *folded)
{
    const bool ignores = folded->op->attributes->nan_mode == NAN_IGNORE;
    return extreme_from(folded, ignores ? (double)NAN : losing(folded, INFINITY));
}

static double largest_with_zero(const Folded *folded)
{
    return extreme_from(folded, 0);
}

static double largest_with_zero_padding(const Folded *folded)
{
    return folded->padding > 0 ? largest_with_zero(folded) : right_extreme(folded);
}

/* As in MLIR, where a reduction of only NaNs is mended afterwards and a pool's is not. */
static double extreme_from_finite(const Folded *folded)
{
    if (folded->op->node->op != OP_MAX_POOL2D && isnan(right_extreme(folded)))
        return NAN;
    return extreme_from(folded, losing(folded, DTYPES[folded->op->in[0]->type].largest));
}

static double extreme_from_infinity(const Folded *folded)
{
    const DType type = folded->op->in[0]->type;
    return extreme_from(
        folded, losing(folded, type == DTYPE_FP8E4M3 ? DTYPES[type].largest : (double)INFINITY));
}

FOLDS_BODY(seed_with_zero, largest_with_zero)
FOLDS_BODY(pad_pool_with_zero, largest_with_zero_padding)
FOLDS_BODY(seed_with_finite, extreme_from_finite)
FOLDS_BODY(seed_with_infinity, extreme_from_infinity)

static bool ignores_nan(const Node *node)
{
    return takes_floats(node) && node->attributes.nan_mode == NAN_IGNORE;
}

static bool propagates_nan(const Node *node)
{
    return takes_floats(node) && !ignores_nan(node);
}

/* NaN in pairs */

static Tensor *broadcast_input(const Operation *op, size_t index)
{
    const Shape *shape = &op->out[0]->shape;
    Tensor *whole = scratch_tensor(op, op->in[index]->type, shape);
    View view = view_broadcast(op->in[index], shape);
    view_simplify(&view);
    if (whole)
        view_read(&view, 0, shape_size(shape), whole->data);
    return whole;
}

/* CLAMP is the maximum of its input and min_val, and then the minimum of that and max_val. */
static bool let_operand_decide(const Operation *op, bool second)
{
    const bool is_clamp = op->node->op == OP_CLAMP;
    const Tensor *a = broadcast_input(op, 0), *b = is_clamp ? a : broadcast_input(op, 1);
    if (!a || !b || !compute_correctly(op))
        return false;
    for (Dim i = 0, count = tensor_count(a); i < count; i++) {
        const double x = tensor_real(a, i),
                     y = is_clamp ? op->attributes->min_val : tensor_real(b, i);
        if (isunordered(x, y))
            tensor_set_real(op->out[0], i, second ? y : x);
    }
    return true;
}

static bool let_first_decide(const Operation *op)
{
    return let_operand_decide(op, false);
}

static bool let_second_decide(const Operation *op)
{
    return let_operand_decide(op, true);
}

/* ARGMAX */

/* The first value equal to `value`, or the last. A NaN is equal to a NaN. */
static double index_of(const Folded *folded, double value, bool last)
{
    for (Dim i = 0; i < folded->count; i++) {
        const Dim at = last ? folded->count - 1 - i : i;
        if (folded->values[at] == value || (isnan(value) && isnan(folded->values[at])))
            return (double)at;
    }
    return 0;
}

static double last_of_equals(const Folded *folded)
{
    const double largest = right_extreme(folded);
    return index_of(folded, largest, !isnan(largest));
}

static double last_of_nans(const Folded *folded)
{
    const double largest = right_extreme(folded);
    return index_of(folded, largest, isnan(largest));
}

static double first_above_finite(const Folded *folded)
{
    const double largest = right_extreme(folded);
    return largest <= -DTYPES[folded->op->in[0]->type].largest ? 0
                                                               : index_of(folded, largest, false);
}

FOLDS_BODY(take_last_of_equals, last_of_equals)
FOLDS_BODY(take_last_of_nans, last_of_nans)
FOLDS_BODY(start_from_finite, first_above_finite)

const Fault POOL_FAULTS[] = {
    {"average-counts-padding", "an average whose divisor counts the padding",
     FAULT_OPS(OP_AVG_POOL2D), .compute = count_padding},
    {"average-plain-division", "a truncating division in place of the reciprocal scale",
     FAULT_OPS(OP_AVG_POOL2D), .applies = takes_integers, .compute = divide_plainly},
    {"max-pool-pad-zero", "padding that takes part in the maximum as 0", FAULT_OPS(OP_MAX_POOL2D),
     .compute = pad_pool_with_zero},
    {"max-pool-seed-zero", "a search for the maximum that starts from 0", FAULT_OPS(OP_MAX_POOL2D),
     .compute = seed_with_zero},
    {"search-seed-finite", "a search that starts from the largest finite value instead of infinity",
     FAULT_OPS(OP_MAX_POOL2D, OP_REDUCE_MAX, OP_REDUCE_MIN), .applies = takes_floats,
     .compute = seed_with_finite},
    {"ignored-nans-give-seed", "the start of the search returned where every value is NaN",
     FAULT_OPS(OP_MAX_POOL2D, OP_REDUCE_MAX, OP_REDUCE_MIN), .applies = ignores_nan,
     .compute = seed_with_infinity},
    {"nan-gives-first-operand", "the first operand returned if either is NaN",
     FAULT_OPS(OP_MAXIMUM, OP_MINIMUM, OP_CLAMP), .applies = takes_floats,
     .compute = let_first_decide},
    {"nan-gives-second-operand", "the second operand returned if either is NaN, as by maxps",
     FAULT_OPS(OP_MAXIMUM, OP_MINIMUM, OP_CLAMP), .applies = takes_floats,
     .compute = let_second_decide},
    {"argmax-last-of-equals", "the last of equal maxima chosen instead of the first",
     FAULT_OPS(OP_ARGMAX), .compute = take_last_of_equals},
    {"argmax-last-nan", "the last NaN chosen instead of the first", FAULT_OPS(OP_ARGMAX),
     .applies = propagates_nan, .compute = take_last_of_nans},
    {"argmax-seed-finite", "a search in which only values above the lowest finite one count",
     FAULT_OPS(OP_ARGMAX), .applies = takes_floats, .compute = start_from_finite},
    {0},
};
