/* Operators that fold one axis, each output taking its values in rising order. */
#include "ref/elements.h"
#include "ref/ops/ops.h"

/* The input is seen as [left][length][right], and the output as [left][right]. */
typedef struct {
    Dim length, right;
    DType acc_t;
    NanMode nan_mode;
    Scalar start;
} Fold;

/* One output in progress. */
typedef struct {
    Scalar acc;
    Dim index; /* ARGMAX: where `acc` was found */
} State;

typedef State Step(Worker *worker, const Fold *fold, State state, Scalar value, Dim i);

/* For the last axis, where the values of one output are neighbours. */
INLINE void fold_row(Step *step, Worker *worker, const Fold *fold, Dim position, State *result)
{
    State state = {fold->start, 0};
    worker->position = position;
    for (Dim first = 0; first < fold->length; first += RUN) {
        const Dim count = min_dim(RUN, fold->length - first);
        Scalar values[RUN];
        tensor_read(worker->op->in[0], position * fold->length + first, count, values);
        for (Dim i = 0; i < count; i++)
            state = step(worker, fold, state, values[i], first + i);
    }
    *result = state;
}

/* For another axis, where neighbouring values belong to neighbouring outputs. */
INLINE void fold_columns(Step *step, Worker *worker, const Fold *fold, Dim position, Dim count,
                         State *states)
{
    const Dim start = position / fold->right * fold->length * fold->right + position % fold->right;
    for (Dim column = 0; column < count; column++)
        states[column] = (State){fold->start, 0};
    for (Dim i = 0; i < fold->length; i++) {
        Scalar values[RUN];
        tensor_read(worker->op->in[0], start + i * fold->right, count, values);
        for (Dim column = 0; column < count; column++) {
            worker->position = position + column;
            states[column] = step(worker, fold, states[column], values[column], i);
        }
    }
}

/* An item is a run of at most RUN outputs with one index to the left of the axis. */
static Dim runs_per_row(const Fold *fold)
{
    return divide_up(fold->right, RUN);
}

INLINE void fold_items(Step *step, Worker *worker, Dim begin, Dim end)
{
    const Fold fold = *(const Fold *)worker->context;
    const bool wants_index = worker->op->node->op == OP_ARGMAX;
    for (Dim item = begin; item < end && !worker->failed; item++) {
        const Dim column = item % runs_per_row(&fold) * RUN;
        const Dim position = item / runs_per_row(&fold) * fold.right + column;
        const Dim count = min_dim(RUN, fold.right - column);
        State states[RUN];
        if (fold.right == 1)
            fold_row(step, worker, &fold, position, states);
        else
            fold_columns(step, worker, &fold, position, count, states);

        Scalar results[RUN];
        for (Dim i = 0; i < count; i++)
            results[i] = wants_index ? integer(states[i].index) : states[i].acc;
        tensor_write(worker->op->out[0], position, count, results);
    }
}

/* Defines `step`_items, a Work with the Step inlined. */
#define FOLD_WITH(step)                                          \
    static void step##_items(Worker *worker, Dim begin, Dim end) \
    {                                                            \
        fold_items(step, worker, begin, end);                    \
    }

static bool fold_axis(const Operation *op, Work *work, DType acc_t, Scalar start)
{
    const Shape *shape = &op->in[0]->shape;
    Fold fold = {shape->dims[op->attributes->axis], 1, acc_t, op->attributes->nan_mode, start};
    fold.right = axes_size(shape, op->attributes->axis + 1, shape->rank);
    const Dim left = tensor_count(op->out[0]) / fold.right;
    return for_each_item(op, left * runs_per_row(&fold), fold.length * min_dim(RUN, fold.right),
                         work, &fold);
}

static bool search_axis(const Operation *op, Work *work, Scalar bound)
{
    const DType in_t = op->in[0]->type;
    return fold_axis(op, work, in_t, search_start(in_t, bound, op->attributes->nan_mode));
}

INLINE State find_largest(Worker *worker, const Fold *fold, State state, Scalar value, Dim i)
{
    (void)worker;
    const Scalar result = apply_max_s(fold->acc_t, value, state.acc, fold->nan_mode);
    const bool is_same = dtype_is_float(fold->acc_t)
                             ? result.f == state.acc.f || (isnan(result.f) && isnan(state.acc.f))
                             : result.i == state.acc.i;
    return is_same ? state : (State){result, i};
}
FOLD_WITH(find_largest)

bool ref_argmax(const Operation *op)
{
    return search_axis(op, find_largest_items, minimum_s(op->in[0]->type));
}

INLINE State keep_largest(Worker *worker, const Fold *fold, State state, Scalar value, Dim i)
{
    (void)worker;
    return (State){apply_max_s(fold->acc_t, state.acc, value, fold->nan_mode), i};
}
FOLD_WITH(keep_largest)

bool ref_reduce_max(const Operation *op)
{
    return search_axis(op, keep_largest_items, minimum_s(op->in[0]->type));
}

INLINE State keep_smallest(Worker *worker, const Fold *fold, State state, Scalar value, Dim i)
{
    (void)worker;
    return (State){apply_min_s(fold->acc_t, state.acc, value, fold->nan_mode), i};
}
FOLD_WITH(keep_smallest)

bool ref_reduce_min(const Operation *op)
{
    return search_axis(op, keep_smallest_items, maximum_s(op->in[0]->type));
}

INLINE State multiply(Worker *worker, const Fold *fold, State state, Scalar value, Dim i)
{
    (void)worker;
    return (State){apply_mul_s(fold->acc_t, state.acc, value), i};
}
FOLD_WITH(multiply)

bool ref_reduce_product(const Operation *op)
{
    return fold_axis(op, multiply_items, op->acc_t, (Scalar){.f = 1});
}

INLINE State add(Worker *worker, const Fold *fold, State state, Scalar value, Dim i)
{
    return (State){apply_add_s(worker, fold->acc_t, state.acc, value), i};
}
FOLD_WITH(add)

bool ref_reduce_sum(const Operation *op)
{
    return fold_axis(op, add_items, op->acc_t, (Scalar){0});
}
