#include "harness/judge.h"

#include <math.h>

#include "harness/decoders.h"
#include "harness/precision/precision.h"
#include "harness/precision/rules.h"
#include "tosa/validate.h"

/* The reference, against what the case stores */

static const char *const STATUS_WORDS[] = {
    [STATUS_OK] = "valid", [STATUS_UNPREDICTABLE] = "unpredictable", [STATUS_ILLEGAL] = "illegal"};

/* A case says how its graph ends, but not at which level. */
static bool levels_disagree(Graph *graph)
{
    if (!graph)
        return false;
    const Level chosen = graph->level;
    bool unpredictable[LEVEL_COUNT];
    Error error;
    for (Level level = 0; level < LEVEL_COUNT; level++)
        unpredictable[level] =
            !graph_validate(graph, level, &error) && error.status == STATUS_UNPREDICTABLE;
    graph_validate(graph, chosen, &error);
    return unpredictable[LEVEL_8K] && !unpredictable[LEVEL_NONE];
}

static bool ends_as_stated(const Case *test, Status status)
{
    if (!test->states_status || test->expected_status == status)
        return true;
    const bool level_may_explain = test->expected_status == STATUS_UNPREDICTABLE ||
                                   test->validity.status == STATUS_UNPREDICTABLE;
    return level_may_explain && levels_disagree(test->graph);
}

static Finding contradicts_statement(const Case *test, const Error *end)
{
    Verdict verdict = VERDICT_WRONG;
    if (test->expected_status == STATUS_OK)
        verdict = VERDICT_REFUSED_LEGAL;
    else if (test->expected_status == STATUS_ILLEGAL && end->status == STATUS_OK)
        verdict = VERDICT_ACCEPTED_ILLEGAL;
    return finding_of(verdict, "the case says that the graph is %s, but it is %s%s%s",
                      STATUS_WORDS[test->expected_status], STATUS_WORDS[end->status],
                      end->status == STATUS_OK ? "" : ": ", end->message);
}

static bool is_further(const Difference *a, const Difference *b)
{
    return a->count > 0 && (b->count == 0 || a->distance > b->distance);
}

/* An infinity must be met exactly, and a NaN by a NaN. */
static Difference beyond_tolerance(const Tensor *got, const Tensor *golden,
                                   GoldenTolerance tolerance)
{
    Difference difference = {.type = golden->type, .shape = golden->shape};
    const Dim count = tensor_count(golden);
    for (Dim i = 0; i < count; i++) {
        const double value = tensor_real(golden, i);
        const double bound =
            isfinite(value) ? tolerance.absolute + tolerance.relative * fabs(value) : 0;
        if (distance_between(tensor_real(got, i), value) > bound)
            difference_add(&difference, got, golden, i);
    }
    return difference;
}

static Finding against_goldens(const Case *test, Tensor *const *outputs)
{
    const ValueList *values = &graph_main(test->graph)->outputs;
    Finding finding = {0};
    bool stored = false, confirmed = false, tolerated = false;
    for (size_t i = 0; i < test->invocations.count; i++) {
        const Tensor *goldens = test->invocations.items[i].goldens;
        for (size_t k = 0; goldens && k < values->count; k++) {
            if (!goldens[k].data || tensor_count(&goldens[k]) == 0)
                continue;
            Difference difference = tensor_compare(&outputs[i][k], &goldens[k]);
            const bool is_float = dtype_is_float(goldens[k].type);
            const bool has_room = is_float && test->tolerance.is_stated;
            const bool binds = test->goldens_are_exact || has_room || !is_float;
            if (has_room && difference.count > 0) {
                difference = beyond_tolerance(&outputs[i][k], &goldens[k], test->tolerance);
                tolerated = true;
            }
            if (binds && difference.count > 0) {
                finding =
                    finding_differs(VERDICT_WRONG, &difference,
                                    has_room ? "the golden beyond its tolerance" : "the golden");
                finding_locate_tensor(&finding, test, i, "output", values->items[k]);
                return finding;
            }
            stored = true;
            confirmed |= binds;
            if (!is_further(&difference, &finding.difference))
                continue;
            finding = finding_differs(VERDICT_INCONCLUSIVE, &difference,
                                      "the stored floats, which do not bind the reference");
            finding_locate_tensor(&finding, test, i, "output", values->items[k]);
            finding.noteworthy = true;
        }
    }
    if (finding.noteworthy)
        return finding;
    if (confirmed)
        return (Finding){.verdict = tolerated ? VERDICT_WITHIN_TOLERANCE : VERDICT_EXACT};
    return finding_of(VERDICT_INCONCLUSIVE, "%s",
                      stored ? "equal to the stored floats, which do not bind the reference"
                             : "no golden to compare the reference with");
}

static Tensor **run_reference(Judge *judge, Error *error)
{
    Case *test = &judge->test;
    Buffers buffers;
    if (!buffers_create(&test->arena, test, &buffers, error))
        return NULL;
    for (size_t i = 0; i < test->invocations.count; i++) {
        const Tensor *goldens = test->invocations.items[i].goldens;
        for (size_t k = 0; k < graph_main(test->graph)->outputs.count; k++)
            tensor_poison(&buffers.outputs[i][k], goldens ? &goldens[k] : &(Tensor){0});
    }
    const bool ran =
        backend_execute(judge->reference, test->graph, judge->threads, &buffers, error);
    return ran ? buffers.outputs : NULL;
}

Finding judge_reference(Judge *judge, const CaseStream *stream, size_t index)
{
    judge_release(judge);
    Case *test = &judge->test;
    Error end;
    if (!stream->load(stream->source, index, test, &end))
        return finding_untested(&end);

    end = test->validity;
    Tensor **outputs = end.status == STATUS_OK ? run_reference(judge, &end) : NULL;
    if (outputs)
        end = (Error){0};
    else if (end.status != STATUS_ILLEGAL && end.status != STATUS_UNPREDICTABLE)
        return finding_untested(&end);

    judge->end = end;
    if (!ends_as_stated(test, end.status))
        return contradicts_statement(test, &end);
    if (!outputs) {
        const bool illegal = end.status == STATUS_ILLEGAL;
        Finding finding =
            finding_of(illegal ? VERDICT_REJECTED : VERDICT_UNPREDICTABLE, "%s", end.message);
        finding.noteworthy = illegal && !test->states_status;
        return finding;
    }

    Finding finding = against_goldens(test, outputs);
    if (test->is_generated && judge->tests_reference && finding.verdict == VERDICT_INCONCLUSIVE)
        finding = precision_judge_reference(test, judge->threads);
    judge->expected = finding_fails(&finding) ? NULL : outputs;
    return finding;
}

static void forget_outputs(Judge *judge)
{
    arena_release(&judge->got_arena);
    judge->got = NULL;
}

void judge_release(Judge *judge)
{
    forget_outputs(judge);
    case_release(&judge->test);
    judge->expected = NULL;
}

/* A backend, against the reference */

static Trial trial_of(const Judge *judge, const Backend *backend)
{
    return (Trial){&judge->test, judge->expected, backend, judge->threads, judge->stopwatch};
}

bool strictness_demands_bits(Strictness strictness, const Backend *backend, const Graph *graph)
{
    return strictness.exact || (backend && backend->is_bit_exact) || !graph_has_latitude(graph);
}

static bool demands_bits(const Judge *judge, const Backend *backend)
{
    return strictness_demands_bits(judge->strictness, backend, judge->test.graph);
}

static Finding judge_trial(Judge *judge, const Trial *trial, Tensor *const *outputs)
{
    judge->got = outputs;
    Finding finding = trial_compare_bits(trial, outputs);
    if (!finding_fails(&finding) || demands_bits(judge, trial->backend))
        return finding;
    return precision_judge(trial, outputs, judge->strictness.min_sqnr);
}

Finding judge_backend(Judge *judge, const Backend *backend)
{
    forget_outputs(judge);
    Trial trial = trial_of(judge, backend);
    if (!judge->expected)
        return trial_of_illegal(&trial, judge->end.message);
    /* Then there is next to no work but the backend's. */
    if (!backend->is_outside && demands_bits(judge, backend))
        trial.stopwatch = (Stopwatch){0};
    Finding finding;
    if (!decoders_agree(&judge->test, backend, judge->threads, &finding))
        return finding;
    Tensor **outputs = trial_run(&trial, &judge->got_arena, &finding);
    if (outputs)
        finding = judge_trial(judge, &trial, outputs);
    if (!finding_fails(&finding))
        forget_outputs(judge);
    return finding;
}

Finding judge_finished_run(Judge *judge, const Backend *backend, Tensor *const *outputs)
{
    const Trial trial = trial_of(judge, backend);
    return judge_trial(judge, &trial, outputs);
}

Finding judge_outputs(Judge *judge, Tensor *const *outputs)
{
    return judge_finished_run(judge, NULL, outputs);
}

bool judge_sparse_companion(Judge *judge, Case *sparse, Error *error)
{
    return precision_sparse_companion(&judge->test, judge->threads, sparse, error);
}
