/* Transposes sink, merge and cancel. Expected values come from plain loops over coordinates. */
#include "base/random.h"
#include "lower/blocks.h"
#include "tests/support/lowered_graph.h"
#include "tests/support/testing.h"

enum { MAX_COUNT = 600, MAX_TEST_RANK = 5, STEPS = 14, PROGRAMS = 400, TABLE_SIZE = 7 };

/* A value of the graph, beside what it must hold. */
typedef struct {
    Value *value;
    Shape shape;
    int32_t data[MAX_COUNT];
} Known;

typedef struct {
    Lowering lowering;
    Random random;
    Known known[2 * STEPS + 1];
    int count;
    const void *inputs[STEPS + 1];
    size_t input_count;
} Program;

static int pick(Program *program, Dim count)
{
    return (int)random_between(&program->random, 0, count - 1);
}

/* Axes of size 1 broadcast. */
static int32_t element(const Known *known, const Shape *at)
{
    Dim offset = 0;
    for (int i = 0; i < known->shape.rank; i++)
        offset = offset * known->shape.dims[i] + at->dims[i] % known->shape.dims[i];
    return known->data[offset];
}

#define FILL(result, at, expression)                         \
    for (Dim n = 0; n < shape_size(&(result)->shape); n++) { \
        Shape at = shape_coordinates(&(result)->shape, n);   \
        (result)->data[n] = (int32_t)(expression);           \
    }

static Shape with_size(Shape shape, int axis, Dim size)
{
    shape.dims[axis] = size;
    return shape;
}

static const Known *add_source(Program *program, const Shape *shape, bool constant)
{
    Known *source = &program->known[program->count++];
    source->shape = *shape;
    for (Dim i = 0; i < shape_size(shape); i++)
        source->data[i] = pick(program, 1000);
    if (constant) {
        source->value = emit_borrowed_constant(&program->lowering, "constant",
                                               &(Tensor){DTYPE_INT32, *shape, source->data});
    } else {
        const char name[] = {(char)('a' + program->input_count), '\0'};
        source->value = emit_input(&program->lowering, name, DTYPE_INT32, shape);
        program->inputs[program->input_count++] = source->data;
    }
    return source;
}

/* An earlier value of the shape of `x`, or a new one that may broadcast to it. */
static const Known *partner(Program *program, const Known *x, bool broadcasts)
{
    for (int tries = 0; tries < 6; tries++) {
        const Known *other = &program->known[pick(program, program->count)];
        if (other != x && shape_equal(&other->shape, &x->shape))
            return other;
    }
    Shape shape = x->shape;
    for (int i = 0; broadcasts && i < shape.rank; i++)
        if (pick(program, 3) == 0)
            shape.dims[i] = 1;
    return add_source(program, &shape, pick(program, 2));
}

/* Each step sets `y`, which starts as a copy of `x`. Its size may at most double. */
typedef void Step(Program *program, const Known *x, int axis, Known *y);

static void transpose(Program *program, const Known *x, int axis, Known *y)
{
    (void)axis;
    int32_t perms[MAX_RANK] = {0};
    for (int i = 0; i < x->shape.rank; i++) {
        const int other = pick(program, i + 1);
        perms[i] = perms[other];
        perms[other] = i;
    }
    for (int i = 0; i < x->shape.rank; i++)
        y->shape.dims[i] = x->shape.dims[perms[i]];
    for (Dim n = 0; n < shape_size(&y->shape); n++) {
        const Shape at = shape_coordinates(&y->shape, n);
        Shape from = at;
        for (int i = 0; i < at.rank; i++)
            from.dims[perms[i]] = at.dims[i];
        y->data[n] = element(x, &from);
    }
    y->value = emit_transpose(&program->lowering, x->value, perms);
}

/* Joins some neighbours, and splits some sizes, possibly by 1. */
static void reshape(Program *program, const Known *x, int axis, Known *y)
{
    (void)axis;
    y->shape.rank = 0;
    for (int i = 0; i < x->shape.rank; i++) {
        Dim size = x->shape.dims[i];
        if (y->shape.rank > 0 && pick(program, 4) == 0)
            size *= y->shape.dims[--y->shape.rank];
        const Dim factor = 1 + pick(program, 5);
        if (size % factor == 0 && y->shape.rank + x->shape.rank - i < MAX_TEST_RANK) {
            y->shape.dims[y->shape.rank++] = factor;
            size /= factor;
        }
        y->shape.dims[y->shape.rank++] = size;
    }
    y->value = emit_reshape(&program->lowering, x->value, &y->shape);
}

static void subtract(Program *program, const Known *x, int axis, Known *y)
{
    (void)axis;
    const Known *other = partner(program, x, true);
    FILL(y, at, element(other, &at) - element(x, &at))
    y->value =
        emit(&program->lowering, OP_SUB, OPERANDS(other->value, x->value), DTYPE_INT32, NULL);
}

static void select_larger(Program *program, const Known *x, int axis, Known *y)
{
    (void)axis;
    Lowering *lowering = &program->lowering;
    const Known *other = partner(program, x, true);
    FILL(y, at, element(x, &at) > element(other, &at) ? element(x, &at) : element(other, &at))
    Value *wins = emit(lowering, OP_GREATER, OPERANDS(x->value, other->value), DTYPE_BOOL, NULL);
    y->value = emit(lowering, OP_SELECT, OPERANDS(wins, x->value, other->value), DTYPE_INT32, NULL);
}

static void concatenate(Program *program, const Known *x, int axis, Known *y)
{
    const Known *other = partner(program, x, false);
    y->shape.dims[axis] *= 2;
    FILL(y, at, element(at.dims[axis] < x->shape.dims[axis] ? x : other, &at))
    y->value = emit_concat(&program->lowering, OPERANDS(x->value, other->value), axis);
}

static void slice(Program *program, const Known *x, int axis, Known *y)
{
    const Dim start = pick(program, x->shape.dims[axis]);
    y->shape.dims[axis] -= start;
    FILL(y, at, (at.dims[axis] += start, element(x, &at)))
    y->value = emit_slice_axis(&program->lowering, x->value, axis, start, y->shape.dims[axis]);
}

static void pad(Program *program, const Known *x, int axis, Known *y)
{
    Dim before[MAX_RANK] = {0}, after[MAX_RANK] = {0};
    before[axis] = pick(program, 2);
    after[axis] = 1 - before[axis];
    y->shape.dims[axis]++;
    FILL(y, at,
         (at.dims[axis] -= before[axis],
          at.dims[axis] < 0 || at.dims[axis] == x->shape.dims[axis] ? -5 : element(x, &at)))
    y->value = emit_pad(&program->lowering, x->value, before, after, -5);
}

static void reverse(Program *program, const Known *x, int axis, Known *y)
{
    FILL(y, at, (at.dims[axis] = x->shape.dims[axis] - 1 - at.dims[axis], element(x, &at)))
    y->value = emit(&program->lowering, OP_REVERSE, OPERANDS(x->value), DTYPE_INT32,
                    &(Attributes){.axis = axis});
}

static void broadcast(Program *program, const Known *x, int axis, Known *y)
{
    if (y->shape.dims[axis] == 1)
        y->shape.dims[axis] = 2;
    FILL(y, at, element(x, &at))
    y->value = emit_broadcast_to(&program->lowering, x->value, &y->shape);
}

static void take(Program *program, const Known *x, int axis, Known *y)
{
    const Dim indices[] = {pick(program, x->shape.dims[axis]), pick(program, x->shape.dims[axis])};
    y->shape.dims[axis] = 2;
    FILL(y, at, (at.dims[axis] = indices[at.dims[axis]], element(x, &at)))
    y->value = emit_take(&program->lowering, x->value, axis, indices, 2);
}

static void look_up(Program *program, const Known *x, int axis, Known *y)
{
    (void)axis;
    static const int64_t TABLE[TABLE_SIZE] = {30, 11, 42, 15, 96, 27, 68};
    Lowering *lowering = &program->lowering;
    FILL(y, at, TABLE[element(x, &at) & (TABLE_SIZE - 1)])
    Value *mask =
        emit_broadcast_to(lowering, emit_scalar(lowering, DTYPE_INT32, TABLE_SIZE - 1), &x->shape);
    y->value =
        emit_lookup(lowering, emit_vector(lowering, DTYPE_INT32, TABLE, TABLE_SIZE),
                    emit(lowering, OP_BITWISE_AND, OPERANDS(x->value, mask), DTYPE_INT32, NULL));
}

/* The first largest element along `axis`, of the values as `type`. */
static Shape place_of_largest(const Known *x, Shape at, int axis, DType type)
{
    Shape best = at;
    for (at.dims[axis] = 0; at.dims[axis] < x->shape.dims[axis]; at.dims[axis]++) {
        const int32_t candidate = element(x, &at), largest = element(x, &best);
        if (type == DTYPE_INT8 ? (int8_t)candidate > (int8_t)largest : candidate > largest)
            best = at;
    }
    return best;
}

static void reduce(Program *program, const Known *x, int axis, Known *y)
{
    y->shape = with_size(x->shape, axis, 1);
    FILL(y, at, (at = place_of_largest(x, at, axis, DTYPE_INT32), element(x, &at)))
    y->value = emit(&program->lowering, OP_REDUCE_MAX, OPERANDS(x->value), DTYPE_INT32,
                    &(Attributes){.axis = axis});
}

static void argmax(Program *program, const Known *x, int axis, Known *y)
{
    Lowering *lowering = &program->lowering;
    y->shape = with_size(x->shape, axis, 1);
    FILL(y, at, place_of_largest(x, at, axis, DTYPE_INT8).dims[axis])
    Value *bytes = emit(lowering, OP_CAST, OPERANDS(x->value), DTYPE_INT8, NULL);
    Value *places =
        emit(lowering, OP_ARGMAX, OPERANDS(bytes), DTYPE_INT32, &(Attributes){.axis = axis});
    y->value = emit_reshape(lowering, places, &y->shape);
}

static void add_step(Program *program)
{
    static Step *const KINDS[] = {transpose, transpose, transpose, transpose,     reshape, reshape,
                                  subtract,  subtract,  slice,     select_larger, pad,     reverse,
                                  broadcast, take,      look_up,   concatenate,   reduce,  argmax};
    const Known *x = &program->known[program->count - 1];
    if (pick(program, 5) == 0)
        x = &program->known[pick(program, program->count)];
    Step *step = KINDS[pick(program, COUNT_OF(KINDS))];
    if (2 * shape_size(&x->shape) > MAX_COUNT)
        step = slice;
    Known y = *x;
    step(program, x, pick(program, x->shape.rank), &y);
    program->known[program->count++] = y;
}

START_TEST(random_programs_keep_every_value)
{
    static Program program;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        program = (Program){.random = random_stream(seed, "transposes")};
        Error error;
        Lowered lowered = {0};
        ASSERT_OK(lowering_begin(&program.lowering, "model", &lowered, &error), &error);
        Shape shape = {.rank = 2 + pick(&program, 3)};
        for (int i = 0; i < shape.rank; i++)
            shape.dims[i] = 1 + pick(&program, 4);
        add_source(&program, &shape, false);
        for (int i = 0; i < STEPS; i++)
            add_step(&program);
        for (int i = 0; i < program.count; i++)
            emit_output(&program.lowering, (char[]){'y', (char)('A' + i), '\0'},
                        program.known[i].value);

        const Tensor *outputs = run_lowered(finish_lowered(&program.lowering), program.inputs);
        int same = 0;
        while (
            same < program.count && shape_equal(&outputs[same].shape, &program.known[same].shape) &&
            memcmp(outputs[same].data, program.known[same].data, tensor_bytes(&outputs[same])) == 0)
            same++;
        ck_assert_msg(same == program.count, "seed %lu: value %d differs", seed, same);
        graph_destroy(lowered.graph);
    }
}
END_TEST

/* How many are left */

typedef struct {
    Lowering lowering;
    Lowered lowered;
    Error error;
} Network;

static Value *begin_network(Network *network, const Shape *shape)
{
    *network = (Network){0};
    ASSERT_OK(lowering_begin(&network->lowering, "model", &network->lowered, &network->error),
              &network->error);
    return emit_input(&network->lowering, "x", DTYPE_FP32, shape);
}

static void assert_left(Network *network, Value *result, size_t transposes, size_t reshapes)
{
    emit_output(&network->lowering, "y", result);
    Graph *graph = finish_lowered(&network->lowering);
    ck_assert_uint_eq(count_operators(graph, OP_TRANSPOSE), transposes);
    ck_assert_uint_eq(count_operators(graph, OP_RESHAPE), reshapes);
    graph_destroy(graph);
}

/* An operator that needs [N, H, W, C], on [N, C, H, W] or [N, C, L]. */
static Value *window(Lowering *lowering, Value *x)
{
    x = emit_channels_last(lowering, x);
    const Shape shape = *shape_of(x);
    if (shape.rank == 3)
        x = emit_reshape(lowering, x, &SHAPE(shape.dims[0], 1, shape.dims[1], shape.dims[2]));
    x = emit(lowering, OP_MAX_POOL2D, OPERANDS(x), DTYPE_FP32,
             &(Attributes){.kernel = INT32_LIST(3, 3),
                           .stride = INT32_LIST(1, 1),
                           .pad = INT32_LIST(1, 1, 1, 1)});
    return emit_channels_first(lowering, emit_reshape(lowering, x, &shape));
}

static Value *add(Lowering *lowering, Value *a, Value *b)
{
    return emit(lowering, OP_ADD, OPERANDS(a, b), DTYPE_FP32, NULL);
}

START_TEST(a_residual_network_keeps_its_first_and_last_transposes)
{
    Network network;
    Lowering *lowering = &network.lowering;
    Value *x = begin_network(&network, &SHAPE(2, 4, 5, 6));
    for (int i = 0; i < 3; i++) {
        Value *y = add(lowering, window(lowering, x),
                       emit_constant(lowering, DTYPE_FP32, &SHAPE(1, 4, 1, 1)));
        y = emit(lowering, OP_CLAMP, OPERANDS(y), DTYPE_FP32, &(Attributes){.max_val = 6});
        Value *gate = emit_reduce(lowering, OP_REDUCE_SUM, y, 0xc);
        y = add(lowering, window(lowering, gate), y);
        y = emit_concat(lowering, OPERANDS(y, window(lowering, y)), 1);
        x = add(lowering, x, emit_slice_axis(lowering, y, 1, 2, 4));
    }
    assert_left(&network, x, 2, 0);
}
END_TEST

START_TEST(so_does_a_network_of_rank_3)
{
    Network network;
    Value *x = begin_network(&network, &SHAPE(2, 4, 5));
    for (int i = 0; i < 3; i++)
        x = add(&network.lowering, window(&network.lowering, x), x);
    assert_left(&network, x, 2, 6);
}
END_TEST

START_TEST(transposes_cancel_across_a_lookup)
{
    Network network;
    Lowering *lowering = &network.lowering;
    Value *x = window(lowering, begin_network(&network, &SHAPE(2, 4, 5, 6)));
    x = emit_lookup(lowering, emit_constant(lowering, DTYPE_FP32, &SHAPE(9)),
                    emit(lowering, OP_CAST, OPERANDS(x), DTYPE_INT32, NULL));
    assert_left(&network, window(lowering, x), 2, 2);
}
END_TEST

START_TEST(a_channel_shuffle_costs_two_transposes)
{
    Network network;
    Lowering *lowering = &network.lowering;
    Value *x = window(lowering, begin_network(&network, &SHAPE(1, 6, 4, 5)));
    x = emit_reshape(lowering, x, &SHAPE(1, 2, 3, 4, 5));
    x = emit_transpose(lowering, x, (int32_t[]){0, 2, 1, 3, 4});
    x = emit_reshape(lowering, x, &SHAPE(1, 6, 4, 5));
    assert_left(&network, window(lowering, add(lowering, x, x)), 4, 2);
}
END_TEST

START_TEST(moving_axes_of_size_1_is_a_reshape)
{
    Network network;
    Lowering *lowering = &network.lowering;
    Value *x = emit_reshape(lowering, begin_network(&network, &SHAPE(8)), &SHAPE(2, 4));
    x = emit_reshape(lowering, x, &SHAPE(2, 4, 1, 1));
    assert_left(&network, emit_channels_last(lowering, x), 0, 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, random_programs_keep_every_value);
    tcase_add_test(tests, a_residual_network_keeps_its_first_and_last_transposes);
    tcase_add_test(tests, so_does_a_network_of_rank_3);
    tcase_add_test(tests, transposes_cancel_across_a_lookup);
    tcase_add_test(tests, a_channel_shuffle_costs_two_transposes);
    tcase_add_test(tests, moving_axes_of_size_1_is_a_reshape);
}
