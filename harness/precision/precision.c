#include "harness/precision/precision.h"

#include "harness/precision/end_to_end.h"
#include "harness/precision/sparse.h"
#include "harness/precision/tolerance.h"

/* The state of a trace that judges each step. */
typedef struct {
    Trial trial;
    Tensor *const *outputs; /* if the graph has one operator: its results, by invocation */
    double min_sqnr;
    int data_set;
    Finding finding; /* the gravest so far */
} Inquiry;

static Inquiry inquiry_of(const Trial *trial)
{
    const Case *test = trial->test;
    const bool has_data_set = test->has_data_set && graph_only_operator(test->graph);
    return (Inquiry){.trial = *trial,
                     .data_set = has_data_set ? test->data_set : NO_DATA_SET,
                     .finding.verdict = VERDICT_EXACT};
}

static Finding inquire(Inquiry *inquiry, StepVisitor *visit)
{
    Error error;
    return steps_trace(inquiry->trial.test, inquiry->trial.threads, visit, inquiry, &error) ||
                   finding_fails(&inquiry->finding)
               ? inquiry->finding
               : finding_untested(&error);
}

/* False, which ends the trace, once a step has failed. */
static bool note(Inquiry *inquiry, const Step *step, Finding finding, const char *manner)
{
    if (!finding_is_graver(&finding, &inquiry->finding))
        return true;
    const Node *node = step->node;
    if (*finding.message) {
        finding_locate(&finding, "%s '%.200s'%s%.200s%s%s", op_name(node->op),
                       node->outputs.items[0]->name, node->origin ? " (from " : "",
                       node->origin ? node->origin : "", node->origin ? ")" : "", manner);
        finding_locate_invocation(&finding, inquiry->trial.test, step->invocation);
    }
    if (finding_fails(&finding) && !step->is_nested)
        finding.replayed = node->outputs.items[0]->index + 1;
    inquiry->finding = finding;
    return !finding_fails(&finding) || FAIL(step->error, STATUS_OK, "a step has failed");
}

static bool has_reference_bits(const Step *step, const Tensor *got)
{
    for (size_t k = 0; k < step->node->outputs.count; k++)
        if (tensor_compare(&got[k], &step->out[k]).count > 0)
            return false;
    return true;
}

/* One operator on the backend */

/* Runs the step alone, and returns its results. Without them, or for control flow, there is a
 * finding instead. */
static const Tensor *replay(const Inquiry *inquiry, const Step *step, Finding *finding)
{
    Case alone = {0};
    Tensor *expected = (Tensor *)step->out;
    Trial trial = inquiry->trial;
    trial.test = &alone;
    trial.expected = &expected;
    Tensor **outputs = NULL;
    if (step_isolate(step, &alone))
        outputs = trial_run(&trial, step->arena, finding);
    else
        *finding = finding_untested(step->error);
    if (outputs && op_is_control_flow(step->node->op)) {
        *finding = has_reference_bits(step, outputs[0])
                       ? (Finding){.verdict = VERDICT_EXACT}
                       : judge_end_to_end(&trial, outputs, inquiry->min_sqnr);
        outputs = NULL;
    }
    case_release(&alone);
    /* The backend claims the case, so this is no reason to call that unsupported. */
    if (!outputs && finding->verdict == VERDICT_UNSUPPORTED)
        finding->verdict = VERDICT_INCONCLUSIVE;
    return outputs ? outputs[0] : NULL;
}

/* `ruling` has passed results by a bound that is too wide to rely on. */
static Finding confirm(const Inquiry *inquiry, const Step *step, Ruling ruling)
{
    Step sparse;
    bool found = false;
    if (inquiry->trial.backend && !step_make_sparse(step, &sparse, &found))
        return finding_untested(step->error);
    if (!found) {
        finding_append(&ruling.finding, ", and it cannot be run on sparse data here");
        if (ruling.width == WIDTH_VACUOUS)
            ruling.finding.verdict = VERDICT_INCONCLUSIVE;
        ruling.finding.noteworthy = ruling.width != WIDTH_VACUOUS;
        return ruling.finding;
    }

    Ruling second;
    const Tensor *got = replay(inquiry, &sparse, &second.finding);
    if (got && !step_judge(&sparse, got, NO_DATA_SET, &second))
        return finding_untested(step->error);
    if (second.finding.verdict != VERDICT_WITHIN_TOLERANCE) {
        finding_locate(&second.finding, "on sparse data, since %.300s", ruling.finding.message);
        return second.finding;
    }
    finding_append(&ruling.finding, ", so it was also run on sparse data");
    return ruling.finding;
}

static Finding judge_results(const Inquiry *inquiry, const Step *step, const Tensor *got)
{
    if (has_reference_bits(step, got))
        return (Finding){.verdict = VERDICT_EXACT};
    Ruling ruling;
    if (!step_judge(step, got, inquiry->data_set, &ruling))
        return finding_untested(step->error);
    return finding_fails(&ruling.finding) || ruling.width == WIDTH_TIGHT
               ? ruling.finding
               : confirm(inquiry, step, ruling);
}

static bool visit_only_operator(void *context, const Step *step)
{
    Inquiry *inquiry = context;
    return note(inquiry, step, judge_results(inquiry, step, inquiry->outputs[step->invocation]),
                "");
}

static bool visit_to_replay(void *context, const Step *step)
{
    Inquiry *inquiry = context;
    if (step->is_repeat || !step_can_stand_alone(step))
        return true;
    Finding finding;
    const Tensor *got = replay(inquiry, step, &finding);
    return note(inquiry, step, got ? judge_results(inquiry, step, got) : finding,
                ", replayed alone");
}

/* A whole case */

/* Each figure is the worst of any output. */
static Deviation deviation_of(const Trial *trial, Tensor *const *outputs)
{
    Deviation worst = {.is_measured = true, .sqnr = INFINITY};
    for (size_t i = 0; i < trial->test->invocations.count; i++) {
        for (size_t k = 0; k < graph_main(trial->test->graph)->outputs.count; k++) {
            const Deviation own = tensor_deviation(&outputs[i][k], &trial->expected[i][k]);
            worst.absolute = fmax(worst.absolute, own.absolute);
            worst.ulps = fmax(worst.ulps, own.ulps);
            worst.sqnr = fmin(worst.sqnr, own.sqnr);
        }
    }
    return worst;
}

static Finding judge_network(Inquiry *inquiry, Tensor *const *outputs)
{
    const Trial *trial = &inquiry->trial;
    const Finding parts = trial->backend ? inquire(inquiry, visit_to_replay) : inquiry->finding;
    if (finding_fails(&parts))
        return parts;
    Finding whole = judge_end_to_end(trial, outputs, inquiry->min_sqnr);
    if (verdict_outcome(parts.verdict) != OUTCOME_PASSED && !finding_fails(&whole))
        return parts;

    const bool passes = whole.verdict == VERDICT_WITHIN_TOLERANCE;
    if (passes)
        finding_append(&whole, "the outputs pass the end-to-end check");
    if (!trial->backend)
        finding_append(&whole, "; only that check applies, since no operator can be replayed");
    else if (verdict_outcome(parts.verdict) == OUTCOME_PASSED)
        finding_append(&whole, "; each operator passes when replayed alone");
    whole.noteworthy = passes && (!trial->backend || !trial->test->is_generated);
    return whole;
}

Finding precision_judge(const Trial *trial, Tensor *const *outputs, double min_sqnr)
{
    Inquiry inquiry = inquiry_of(trial);
    inquiry.outputs = outputs;
    inquiry.min_sqnr = min_sqnr;
    Finding finding = graph_only_operator(trial->test->graph)
                          ? inquire(&inquiry, visit_only_operator)
                          : judge_network(&inquiry, outputs);
    finding.deviation = deviation_of(trial, outputs);
    return finding;
}

/* The reference */

static bool visit_reference(void *context, const Step *step)
{
    Inquiry *inquiry = context;
    /* A strict rule would only compare the reference with itself. */
    if (step->is_repeat || rule_of(step->node)->is_strict)
        return true;
    Ruling ruling;
    if (!step_judge(step, step->out, inquiry->data_set, &ruling))
        return false;
    const Finding passed = {.verdict = VERDICT_WITHIN_TOLERANCE};
    return note(inquiry, step, finding_fails(&ruling.finding) ? ruling.finding : passed, "");
}

Finding precision_judge_reference(const Case *test, Threads *threads)
{
    Inquiry inquiry = inquiry_of(&(Trial){.test = test, .threads = threads});
    const Node *only = graph_only_operator(test->graph);
    const bool has_rules = only ? !rule_of(only)->is_strict : graph_has_latitude(test->graph);
    return has_rules ? inquire(&inquiry, visit_reference) : inquiry.finding;
}

/* The sparse companion */

static bool visit_for_companion(void *context, const Step *step)
{
    Case *companion = context;
    Ruling ruling;
    if (companion->graph)
        return true;
    if (!step_judge(step, step->out, NO_DATA_SET, &ruling))
        return false;
    Step lasting = *step, sparse;
    lasting.arena = &companion->arena;
    bool found = false;
    if (ruling.width != WIDTH_TIGHT && !step_make_sparse(&lasting, &sparse, &found))
        return false;
    return !found || step_isolate(&sparse, companion);
}

bool precision_sparse_companion(const Case *test, Threads *threads, Case *sparse, Error *error)
{
    *sparse = (Case){.states_status = true, .is_generated = true};
    const Node *only = graph_only_operator(test->graph);
    return !only || !rule_of(only)->is_long ||
           steps_trace(test, threads, visit_for_companion, sparse, error);
}
