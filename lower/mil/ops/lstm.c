/* lstm, unrolled. The state stays in FP32 from step to step. */
#include <inttypes.h>
#include <math.h>
#include <strings.h>

#include "lower/mil/operators.h"
#include "lower/mil/ops/products.h"

enum { MAX_STEPS = 8192 };

typedef enum { GATE_INPUT, GATE_FORGET, GATE_OUTPUT, GATE_CELL, GATE_COUNT } Gate;

typedef enum { FORWARD, REVERSE, BIDIRECTIONAL } Direction;
static const char *const DIRECTIONS[] = {"forward", "reverse", "bidirectional", NULL};

/* MIL also names hard_sigmoid and scaled_tanh here, but does not say what their constants are. */
static const struct {
    const char *name;
    Op op;
} ACTIVATIONS[] = {
    {"sigmoid", OP_SIGMOID}, {"tanh", OP_TANH}, {"relu", OP_CLAMP}, {"linear", OP_IDENTITY}};

typedef struct {
    const char *input_weights, *hidden_weights, *bias, *peephole;
} ArgumentNames;
static const ArgumentNames ARGUMENTS[] = {
    {"weight_ih", "weight_hh", "bias", "peephole"},
    {"weight_ih_back", "weight_hh_back", "bias_back", "peephole_back"},
};

typedef struct {
    Dim steps, batch, inputs, hidden, passes;
    Direction direction;
    Op gate_activation, cell_activation, output_activation;
    double clip;
} Lstm;

/* One direction's way through the sequence. */
typedef struct {
    Value *projected;            /* [steps * batch, 4 * hidden]: the input's part of each gate */
    Value *recurrent;            /* [1, hidden, 4 * hidden] */
    Value *peepholes[GATE_CELL]; /* [1, hidden], or NULL */
    Value *h, *c;                /* [batch, hidden] */
} Pass;

static Op read_activation(Call *call, const char *argument, const char *otherwise)
{
    const char *name = call_string(call, argument, otherwise);
    for (size_t i = 0; i < COUNT_OF(ACTIVATIONS); i++)
        if (strcasecmp(name, ACTIVATIONS[i].name) == 0)
            return ACTIVATIONS[i].op;
    lowering_fail(call->lowering, STATUS_UNSUPPORTED,
                  "'%s' is '%s', and only sigmoid, tanh, relu and linear are supported", argument,
                  name);
    return OP_IDENTITY;
}

static Value *activate(Lowering *lowering, Op op, Value *input)
{
    if (op == OP_CLAMP)
        return emit_clamp(lowering, input, 0, INFINITY);
    return op == OP_IDENTITY ? input : emit_unary(lowering, op, input);
}

static Value *read_shaped(Call *call, const char *name, const Shape *shape)
{
    Value *value = call_float(call, name);
    if (!shape_equal(shape_of(value), shape))
        return lowering_fail(call->lowering, STATUS_BAD_INPUT, "'%s' is %s, and must be %s", name,
                             shape_text(shape_of(value)).text, shape_text(shape).text);
    return value;
}

static bool read_lstm(Call *call, Lstm *lstm)
{
    const Shape *x = shape_of(call_tensor(call, "x"));
    const Shape *weights = shape_of(call_tensor(call, "weight_hh"));
    if (x->rank != 3 || weights->rank != 2)
        lowering_fail(call->lowering, STATUS_BAD_INPUT,
                      "'x' is %s and 'weight_hh' is %s, and they must have ranks 3 and 2",
                      shape_text(x).text, shape_text(weights).text);
    else if (x->dims[0] > MAX_STEPS)
        lowering_fail(call->lowering, STATUS_LIMIT,
                      "the sequence has %" PRId64 " steps, past the limit of %d", x->dims[0],
                      MAX_STEPS);
    *lstm = (Lstm){
        .steps = x->dims[0], .batch = x->dims[1], .inputs = x->dims[2], .hidden = weights->dims[1]};
    lstm->direction = (Direction)call_choice(call, "direction", DIRECTIONS, FORWARD);
    lstm->passes = lstm->direction == BIDIRECTIONAL ? 2 : 1;
    lstm->gate_activation = read_activation(call, "recurrent_activation", "sigmoid");
    lstm->cell_activation = read_activation(call, "cell_activation", "tanh");
    lstm->output_activation = read_activation(call, "activation", "tanh");
    lstm->clip = call_real(call, "clip", INFINITY);
    return !lowering_failed(call->lowering);
}

static Value *read_state(Call *call, const Lstm *lstm, const char *name, Dim index)
{
    Value *both = read_shaped(call, name, &SHAPE(lstm->batch, lstm->passes * lstm->hidden));
    return emit_slice_axis(call->lowering, both, 1, index * lstm->hidden, lstm->hidden);
}

static Pass begin_pass(Call *call, const Lstm *lstm, Dim index)
{
    Lowering *lowering = call->lowering;
    const ArgumentNames *names = &ARGUMENTS[index];
    const Dim hidden = lstm->hidden, width = GATE_COUNT * hidden;
    Convolution layer = {0};
    layer.weights = read_shaped(call, names->input_weights, &SHAPE(width, lstm->inputs));
    if (call_has(call, names->bias))
        layer.bias = read_shaped(call, names->bias, &SHAPE(width));
    Value *rows = emit_reshape(lowering, call_float(call, "x"),
                               &SHAPE(lstm->steps * lstm->batch, lstm->inputs));
    Pass pass = {.projected = emit_fully_connected(lowering, rows, &layer)};

    Value *weights = read_shaped(call, names->hidden_weights, &SHAPE(width, hidden));
    pass.recurrent =
        emit_reshape(lowering, emit_matrix_transpose(lowering, weights), &SHAPE(1, hidden, width));
    if (call_has(call, names->peephole)) {
        Value *all = read_shaped(call, names->peephole, &SHAPE(GATE_CELL * hidden));
        all = emit_reshape(lowering, all, &SHAPE(GATE_CELL, hidden));
        for (int gate = 0; gate < GATE_CELL; gate++)
            pass.peepholes[gate] = emit_slice_axis(lowering, all, 0, gate, 1);
    }
    pass.h = read_state(call, lstm, "initial_h", index);
    pass.c = read_state(call, lstm, "initial_c", index);
    return pass;
}

static Value *emit_gate(Lowering *lowering, const Lstm *lstm, const Pass *pass, Value *sums,
                        Gate gate)
{
    Value *sum = emit_slice_axis(lowering, sums, 1, gate * lstm->hidden, lstm->hidden);
    if (gate == GATE_CELL)
        return activate(lowering, lstm->cell_activation, sum);
    if (pass->peepholes[gate])
        sum = emit_binary(lowering, OP_ADD, sum,
                          emit_binary(lowering, OP_MUL, pass->c, pass->peepholes[gate]));
    return activate(lowering, lstm->gate_activation, sum);
}

static void take_step(Lowering *lowering, const Lstm *lstm, Pass *pass, Dim time)
{
    Value *sums = emit_slice_axis(lowering, pass->projected, 0, time * lstm->batch, lstm->batch);
    Value *fed_back = emit_matrix_product(lowering, pass->h, pass->recurrent);
    sums = emit_binary(lowering, OP_ADD, sums, emit_reshape(lowering, fed_back, shape_of(sums)));

    Value *admitted = emit_gate(lowering, lstm, pass, sums, GATE_INPUT);
    Value *added =
        emit_binary(lowering, OP_MUL, admitted, emit_gate(lowering, lstm, pass, sums, GATE_CELL));
    Value *kept =
        emit_binary(lowering, OP_MUL, pass->c, emit_gate(lowering, lstm, pass, sums, GATE_FORGET));
    pass->c =
        emit_clamp(lowering, emit_binary(lowering, OP_ADD, kept, added), -lstm->clip, lstm->clip);
    /* The output gate's peephole sees the new cell. */
    Value *shown = emit_gate(lowering, lstm, pass, sums, GATE_OUTPUT);
    pass->h =
        emit_binary(lowering, OP_MUL, shown, activate(lowering, lstm->output_activation, pass->c));
}

/* Returns every step's h, as [steps * batch, hidden]. As in Apple's own tests, a reverse LSTM lists
 * them as it computes them, but the second pass of a bidirectional one lists them by time. */
static Value *run_pass(Lowering *lowering, const Lstm *lstm, Pass *pass, bool is_second)
{
    Value **outputs = (Value **)lowering_allocate(lowering, (size_t)lstm->steps, sizeof(Value *));
    for (Dim step = 0; step < lstm->steps && !lowering_failed(lowering); step++) {
        const Dim time = is_second || lstm->direction == REVERSE ? lstm->steps - 1 - step : step;
        take_step(lowering, lstm, pass, time);
        outputs[is_second ? time : step] = pass->h;
    }
    if (lowering_failed(lowering))
        return &lowering->placeholder;
    return emit_concat(lowering, (Operands){outputs, (size_t)lstm->steps}, 0);
}

void mil_lstm(Call *call)
{
    Lowering *lowering = call->lowering;
    Lstm lstm;
    if (!read_lstm(call, &lstm))
        return;
    const bool gives_sequence = call_bool(call, "output_sequence", false);
    Value *results[3][2];
    for (Dim index = 0; index < lstm.passes; index++) {
        Pass pass = begin_pass(call, &lstm, index);
        Value *sequence = run_pass(lowering, &lstm, &pass, index == 1);
        results[0][index] =
            emit_reshape(lowering, gives_sequence ? sequence : pass.h,
                         &SHAPE(gives_sequence ? lstm.steps : 1, lstm.batch, lstm.hidden));
        results[1][index] = pass.h;
        results[2][index] = pass.c;
    }
    for (size_t i = 0; i < COUNT_OF(results); i++)
        call_define_at(
            call, i,
            emit_concat(lowering, (Operands){results[i], (size_t)lstm.passes}, i == 0 ? 2 : 1));
}
