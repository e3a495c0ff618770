/* An integer is never merely close: it is fixed, or else open. */
#include "harness/precision/certainty.h"

#include "harness/precision/rules.h"

/* Errors have sharper peaks than signals do. */
static const double PEAK_SLACK = 2;

typedef struct {
    Survey *survey;
    bool limit_is_given;
    double lowest_limit; /* of any step so far */
    Standing fixed;      /* of a value that no step has made uncertain */
    Standing *values;    /* of the main block */
    Standing variables;  /* of all of them together */
    /* Of all steps so far inside one branch or loop: if its inputs are fixed, and if only close. */
    Standing nested;
    Certainty nested_if_close;
} Surveyor;

static double default_limit(DType type)
{
    switch (type) {
    case DTYPE_BOOL: /* says nothing about the size of an error */
    case DTYPE_FP32: return 60;
    case DTYPE_FP16: return 30;
    case DTYPE_FP8E4M3:
    case DTYPE_FP8E5M2: return 10;
    default: return 20;
    }
}

double peak_error_ratio(double limit)
{
    const Precision fp32 = {DTYPES[DTYPE_FP32].fraction_bits, DTYPES[DTYPE_FP32].min_exponent};
    return PEAK_SLACK * float_round(DTYPE_FP32, elementary(FUNCTION_POW, 10, -limit / 20, fp32));
}

double deviation_quality(const Deviation *deviation)
{
    return fmin(deviation->sqnr, 2 * decibels(PEAK_SLACK * deviation->peak, deviation->absolute));
}

static Standing weaker(Standing a, Standing b)
{
    return (Standing){a.certainty > b.certainty ? a.certainty : b.certainty,
                      fmin(a.limit, b.limit)};
}

static Certainty for_type(DType type, Certainty certainty)
{
    return certainty == CERTAINTY_CLOSE && !dtype_is_float(type) ? CERTAINTY_FIXED : certainty;
}

static Standing standing_for(const Surveyor *surveyor, DType type, Standing standing)
{
    return for_type(type, standing.certainty) == CERTAINTY_FIXED ? surveyor->fixed : standing;
}

/* Steps at which a small change to an input may make a large one */

static bool comparison_may_tip(const Step *step, double ratio)
{
    const double margin =
        ratio * fmax(tensor_peak(&step->in[0], true), tensor_peak(&step->in[1], true));
    const Dim count = tensor_count(step->out);
    for (Dim i = 0; i < count; i++)
        if (fabs(step_operand_at(step, 0, i) - step_operand_at(step, 1, i)) <= margin)
            return true;
    return false;
}

static bool argmax_may_tip(const Step *step, double margin)
{
    const int axis = step->node->attributes.axis;
    const Lines lines = lines_along(&step->in->shape, axis, axis);
    for (Dim line = 0; line < lines.count; line++) {
        const Dim winner = tensor_int(step->out, line);
        const double largest = tensor_real(step->in, lines_offset(&lines, line, winner));
        for (Dim k = 0; k < lines.length; k++)
            if (k != winner &&
                largest - tensor_real(step->in, lines_offset(&lines, line, k)) <= margin)
                return true;
    }
    return false;
}

/* The result jumps where the input is an integer plus `phase`. */
static bool rounding_may_tip(const Tensor *input, double phase, double margin)
{
    const Dim count = tensor_count(input);
    for (Dim i = 0; i < count; i++)
        if (fabs(remainder(tensor_real(input, i) - phase, 1)) <= margin)
            return true;
    return false;
}

/* At a pole, or by an overflow that a backend with wider intermediates does not have. */
static bool leaves_the_finite(const Step *step)
{
    return !tensors_are_finite(step->out, step->node->outputs.count) &&
           tensors_are_finite(step->in, step->node->inputs.count);
}

static bool may_tip(const Step *step, double limit)
{
    const Op op = step->node->op;
    if (!dtype_is_float(step->node->signature->in))
        return false;
    if (op_is_comparison(op))
        return comparison_may_tip(step, peak_error_ratio(limit));
    const bool to_integer = op == OP_CAST && !dtype_is_float(step->out->type);
    if (op != OP_ARGMAX && op != OP_CEIL && op != OP_FLOOR && !to_integer)
        return leaves_the_finite(step);
    const double margin = peak_error_ratio(limit) * tensor_peak(step->in, true);
    return op == OP_ARGMAX ? argmax_may_tip(step, margin)
                           : rounding_may_tip(step->in, to_integer ? 0.5 : 0, margin);
}

/* Also true if a flushed input breaks a REQUIRE. */
static bool flushing_may_tip(const Step *step, double limit)
{
    Step flushed = *step;
    const Tensor *results = step_flush_inputs(&flushed) ? step_evaluate(&flushed, false) : NULL;
    if (!results)
        return true;
    const Deviation change = tensor_deviation(results, step->out);
    if (!dtype_is_float(results->type))
        return change.absolute > 0;
    return change.absolute >= normal_min(results->type) && deviation_quality(&change) < limit;
}

/* The standing of a step's results */

/* `certainty` comes in as that of the inputs, and `limit` is theirs. */
static bool pass_through(const Step *step, double limit, Certainty *certainty)
{
    const Rule *rule = rule_of(step->node);
    const bool has_floats =
        dtype_is_float(step->node->signature->in) || dtype_is_float(step->out->type);
    if (*certainty != CERTAINTY_OPEN && tensors_may_flush(step->in, step->node->inputs.count))
        *certainty = flushing_may_tip(step, limit) ? CERTAINTY_OPEN : CERTAINTY_CLOSE;
    if (*certainty == CERTAINTY_CLOSE && may_tip(step, limit))
        *certainty = CERTAINTY_OPEN;
    if (*certainty == CERTAINTY_OPEN || (*certainty == CERTAINTY_CLOSE && has_floats))
        return true;

    bool exact = false;
    if (rule->is_exact && !rule->is_exact(step, &exact))
        return false;
    if (!exact || tensors_may_flush(step->out, step->node->outputs.count))
        *certainty = has_floats && !leaves_the_finite(step) ? CERTAINTY_CLOSE : CERTAINTY_OPEN;
    return true;
}

/* Notes what a result that is not fixed means for the whole graph, and returns its own limit. */
static double note_result(Surveyor *surveyor, const Step *step, Certainty certainty)
{
    const Op op = step->node->op;
    const bool is_choice = op == OP_ARGMAX || op_is_comparison(op);
    surveyor->survey->has_open_choice |= is_choice && certainty == CERTAINTY_OPEN;
    if (surveyor->limit_is_given || is_choice ||
        for_type(step->out->type, certainty) == CERTAINTY_FIXED)
        return surveyor->fixed.limit;
    surveyor->lowest_limit = fmin(surveyor->lowest_limit, default_limit(step->out->type));
    return default_limit(step->out->type);
}

/* A branch or a loop is taken as a whole, so its steps are not told apart. They are visited before
 * its inputs are known, so the lowest limit of all decides what may tip. */
static bool visit_nested(Surveyor *surveyor, const Step *step)
{
    const Op op = step->node->op;
    Standing *nested = &surveyor->nested;
    if (op == OP_VARIABLE_READ)
        *nested = weaker(*nested, standing_for(surveyor, step->out->type, surveyor->variables));
    if (op_accesses_variable(op) || op_is_control_flow(op))
        return true;
    if (!pass_through(step, surveyor->lowest_limit, &nested->certainty) ||
        !pass_through(step, surveyor->lowest_limit, &surveyor->nested_if_close))
        return false;
    nested->limit = fmin(nested->limit, note_result(surveyor, step, surveyor->nested_if_close));
    return true;
}

static Standing end_control_flow(Surveyor *surveyor, Standing inputs)
{
    if (inputs.certainty == CERTAINTY_CLOSE)
        inputs.certainty = surveyor->nested_if_close;
    const Standing standing = weaker(surveyor->nested, inputs);
    surveyor->nested = surveyor->fixed;
    surveyor->nested_if_close = CERTAINTY_CLOSE;
    surveyor->variables = weaker(surveyor->variables, standing);
    return standing;
}

static void set_standing(const Surveyor *surveyor, const Step *step, Standing standing)
{
    const ValueList *results = &step->node->outputs, *outputs = &graph_main(step->graph)->outputs;
    for (size_t i = 0; i < results->count; i++) {
        const Standing own = standing_for(surveyor, step->out[i].type, standing);
        surveyor->values[results->items[i]->index] = own;
        for (size_t k = 0; k < outputs->count; k++)
            if (outputs->items[k] == results->items[i])
                surveyor->survey->outputs[step->invocation][k] = own;
    }
}

static bool visit(void *context, const Step *step)
{
    Surveyor *surveyor = context;
    const Node *node = step->node;
    if (step->is_nested)
        return visit_nested(surveyor, step);
    Standing standing = surveyor->fixed;
    for (size_t i = 0; i < node->inputs.count; i++)
        standing = weaker(standing, surveyor->values[node->inputs.items[i]->index]);

    if (node->op == OP_VARIABLE_WRITE) {
        surveyor->variables = weaker(surveyor->variables, standing);
    } else if (node->op == OP_VARIABLE_READ) {
        standing = surveyor->variables;
    } else if (op_is_control_flow(node->op)) {
        standing = end_control_flow(surveyor, standing);
    } else {
        if (!pass_through(step, standing.limit, &standing.certainty))
            return false;
        standing.limit = fmin(standing.limit, note_result(surveyor, step, standing.certainty));
    }
    set_standing(surveyor, step, standing);
    return true;
}

static Standing *repeat(Standing standing, size_t count, Arena *arena, Error *error)
{
    Standing *list = arena_allocate(arena, count, sizeof *list, error);
    for (size_t i = 0; list && i < count; i++)
        list[i] = standing;
    return list;
}

bool case_survey(const Case *test, Threads *threads, double limit, Arena *arena, Survey *survey,
                 Error *error)
{
    const Block *block = graph_main(test->graph);
    const size_t count = test->invocations.count;
    const Standing fixed = {CERTAINTY_FIXED, limit > 0 ? limit : default_limit(DTYPE_FP32)};
    *survey = (Survey){.outputs = arena_allocate(arena, count, sizeof(Standing *), error)};
    Surveyor surveyor = {
        .survey = survey,
        .limit_is_given = limit > 0,
        .lowest_limit = fixed.limit,
        .fixed = fixed,
        .values = repeat(fixed, block->values.count, arena, error),
        .variables = fixed,
        .nested = fixed,
        .nested_if_close = CERTAINTY_CLOSE,
    };
    bool ok = survey->outputs && surveyor.values;
    for (size_t i = 0; ok && i < count; i++) {
        survey->outputs[i] = repeat(fixed, block->outputs.count, arena, error);
        ok = survey->outputs[i];
    }
    return ok && steps_trace(test, threads, visit, &surveyor, error);
}
