#include <string.h>

#include "conformance/generator/attempts.h"
#include "tosa/validate.h"

enum { MAX_TRIES = 100000, MAX_REPEATS = 16 };

static bool has_ties(const Variant *variant)
{
    const DTypeInfo *in = &DTYPES[variant->types.in], *out = &DTYPES[variant->types.out];
    const bool from_float = dtype_is_float(variant->types.in),
               to_float = dtype_is_float(variant->types.out);
    switch (variant->op) {
    case OP_CAST:
        return to_float ? (from_float ? in->fraction_bits : in->bits - 2) > out->fraction_bits
                        : from_float;
    case OP_ADD:
    case OP_SUB: return from_float;
    case OP_MUL: return from_float || variant->types.in == DTYPE_INT32;
    case OP_AVG_POOL2D: return !from_float;
    case OP_ARGMAX:
    case OP_ARITHMETIC_RIGHT_SHIFT:
    case OP_RESCALE:
    case OP_RESIZE: return true;
    default: return false;
    }
}

Pattern pattern_for(const Variant *variant, Pattern wanted)
{
    const bool has_steps = op_is_control_flow(variant->op) || op_uses_variable(variant->op);
    return wanted == DATA_RANDOM && has_steps && dtype_is_float(variant->types.in) ? DATA_SMALL
                                                                                   : wanted;
}

static bool pattern_is_possible(const Plan *plan)
{
    const Op op = plan->variant->op;
    const DType type = plan->variant->types.in;
    const bool draws_its_shapes = plan->style == SHAPES_AUTO;
    if (op_is_control_flow(op) || op_uses_variable(op))
        return plan->pattern <= DATA_SMALL;
    switch (plan->pattern) {
    case DATA_RANDOM:
    case DATA_SMALL: return true;
    case DATA_SPECIAL: return plan->style != SHAPES_LONG;
    case DATA_SWEEP:
        return draws_its_shapes && op_is_elementwise(op) && op != OP_SELECT && type != DTYPE_BOOL &&
               dtype_size(type) <= 2;
    case DATA_TIES: return has_ties(plan->variant);
    case DATA_ACCUMULATOR: return is_dot_product(op) && !op_is_fft(op);
    default:
        return draws_its_shapes && is_dot_product(op) && dtype_is_float(type) &&
               plan->form != FORM_SPLAT;
    }
}

static bool style_is_possible(const Plan *plan)
{
    const Op op = plan->variant->op;
    const bool is_shape = plan->variant->types.in == DTYPE_SHAPE;
    switch (plan->style) {
    case SHAPES_AUTO: return true;
    case SHAPES_VECTOR: return !is_shape;
    case SHAPES_LONG: return is_dot_product(op) && !op_is_fft(op);
    case SHAPES_GIVEN: return !is_shape && shape_suits(op, plan->version, plan->shape);
    default:
        /* An FFT at the limit takes too long, and nesting beyond it is an error. */
        if (is_shape || op_is_fft(op) ||
            (op_is_control_flow(op) && plan->style == SHAPES_BEYOND_LEVEL))
            return false;
        return fixed_rank(op) >= 4 || shape_suits(op, plan->version, &SHAPE(1, 1, 1, 1, 1, 1));
    }
}

/* Whether a variant can be a link of a chain, whose results must be determined. */
static bool can_link(const Variant *variant)
{
    return can_be_exact(variant->op) && variant->rounding_mode != ROUND_INEXACT &&
           variant->types.in != DTYPE_SHAPE;
}

/* Before 0.80, CONST has no unsigned types. */
static bool form_is_possible(const Plan *plan)
{
    const DType type = plan->variant->types.in;
    return plan->form == FORM_INPUT || plan->version >= TOSA_0_80 || !dtype_is_unsigned(type);
}

bool plan_is_possible(const Plan *plan)
{
    if (plan->kind == CASE_CHAIN || plan->kind == CASE_DIAMOND)
        return can_link(plan->variant) && can_link(plan->second) && plan->second->op != OP_CONST &&
               plan->variant->types.out == plan->second->types.in;
    return plan->kind != CASE_OPERATOR ||
           (pattern_is_possible(plan) && style_is_possible(plan) && form_is_possible(plan));
}

/* A given shape may be large, so a try takes long. It leaves little to draw, so an ERROR_IF that
 * comes back with the same values will not go away. */
static bool is_hopeless(const Plan *plan, const Error *error, Error *previous, int *repeats)
{
    *repeats = strcmp(error->message, previous->message) == 0 ? *repeats + 1 : 1;
    *previous = *error;
    return plan->style == SHAPES_GIVEN && error->status == STATUS_ILLEGAL &&
           *repeats == MAX_REPEATS;
}

bool plan_generate(const Plan *plan, Level level, Case *test, Error *error)
{
    static Attempter *const ATTEMPTERS[CASE_KIND_COUNT] = {
        attempt_operator, attempt_error, attempt_chain, attempt_chain, attempt_graph};
    Random random = random_stream(plan->seed, plan->id);
    Attempt attempt = {plan, &random, 0, test, error};
    *test = (Case){0};
    Error previous = {0};
    int repeats = 0;
    while (!ATTEMPTERS[plan->kind](&attempt)) {
        case_release(test);
        const int patience = plan->kind == CASE_ERROR ? MAX_TRIES : MAX_TRIES / 200;
        if (error->status == STATUS_LIMIT)
            return false;
        if (++attempt.tries == patience || is_hopeless(plan, error, &previous, &repeats)) {
            error->status = STATUS_BAD_INPUT;
            return FAIL_IN(error, "no such case was found in %d tries; the last", attempt.tries);
        }
    }

    test->is_generated = test->states_status = true;
    test->expected_status = plan->kind == CASE_ERROR ? STATUS_ILLEGAL : STATUS_OK;
    test->has_data_set = is_data_set(plan->pattern);
    test->data_set = test->has_data_set ? (int)plan->pattern - DATA_DOT_0 : 0;
    graph_validate(test->graph, level, &test->validity);
    return true;
}
