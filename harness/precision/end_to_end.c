#include "harness/precision/end_to_end.h"

#include "harness/precision/allowance.h"
#include "harness/precision/certainty.h"
#include "ref/ref.h"

/* In dB. Two correct backends may differ by several times the error of either. */
static const double MARGIN = 12;
/* In dB. An output of zeros has 0, so a lower limit would mean nothing. */
static const double LOWEST_LIMIT = 10;

typedef struct {
    const Trial *trial;
    bool limit_is_given;
    Survey survey;
    Buffers precise; /* the whole graph in FP64, once it is needed */
    bool has_tried_precise, has_precise;
    Arena arena;
    Error error;
} Comparison;

/* A failure only means that the limit stays: with other roundings, a loop may not even end. */
static bool run_precisely(Comparison *comparison)
{
    const Case *test = comparison->trial->test;
    const RefOptions options = {.threads = comparison->trial->threads, .precise = true};
    Buffers *buffers = &comparison->precise;
    Error error;
    Reference *reference = ref_create(test->graph, &options, &error);
    bool ok = reference && buffers_create(&comparison->arena, test, buffers, &error) &&
              buffers_widen_outputs(&comparison->arena, test->graph, buffers, &error);
    for (size_t i = 0; ok && i < buffers->invocation_count; i++)
        ok = ref_run(reference, buffers->inputs[i], buffers->outputs[i], &error);
    ref_destroy(reference);
    return ok;
}

/* The limit, lowered if the reference's own roundings come near it, as they do in cancellation. */
static double attainable_limit(Comparison *comparison, size_t i, size_t k)
{
    const double limit = comparison->survey.outputs[i][k].limit;
    if (!comparison->has_tried_precise)
        comparison->has_precise = run_precisely(comparison);
    comparison->has_tried_precise = true;
    if (!comparison->has_precise)
        return limit;
    const Deviation own =
        tensor_deviation(&comparison->precise.outputs[i][k], &comparison->trial->expected[i][k]);
    return fmin(limit, deviation_quality(&own) - MARGIN);
}

/* `got`, with the reference's value wherever it has a zero for one that may be flushed.
 * `only_flushed` says that there are such zeros, and no value that they could not stand for. */
static bool restore_flushed(Comparison *comparison, Tensor *got, const Tensor *expected,
                            bool *only_flushed)
{
    got->data = arena_copy(&comparison->arena, got->data, 1, tensor_bytes(got), &comparison->error);
    const Dim count = tensor_count(got);
    bool has_flushed = false, has_substance = false;
    for (Dim i = 0; got->data && i < count; i++) {
        const double value = tensor_real(expected, i);
        if (may_flush(got->type, value) && tensor_real(got, i) == 0) {
            tensor_set_real(got, i, value);
            has_flushed = true;
        } else {
            has_substance |= value != 0;
        }
    }
    *only_flushed = has_flushed && !has_substance;
    return got->data;
}

static Finding hold_to_values(const Tensor *got, const Tensor *expected)
{
    Difference difference = {.type = got->type, .shape = got->shape};
    const Dim count = tensor_count(got);
    for (Dim i = 0; i < count; i++)
        if (distance_between(tensor_real(got, i), tensor_real(expected, i)) > 0)
            difference_add(&difference, got, expected, i);
    if (difference.count == 0)
        return (Finding){.verdict = VERDICT_WITHIN_TOLERANCE};
    Finding finding = finding_differs(VERDICT_WRONG, &difference, "the reference");
    finding_append(&finding, "; no step towards it rounds, so the bound is 0");
    return finding;
}

static Finding hold_to_limit(Comparison *comparison, const Tensor *got, size_t i, size_t k)
{
    const Tensor *expected = &comparison->trial->expected[i][k];
    const Deviation deviation = tensor_deviation(got, expected);
    const double quality = deviation_quality(&deviation);
    const bool is_choice = !dtype_is_float(got->type) && comparison->survey.has_open_choice;
    if (is_choice && deviation.absolute > 0)
        return finding_of(VERDICT_INCONCLUSIVE, "it differs from the reference, and may follow "
                                                "from a decision that a rounding could tip");
    const Standing standing = comparison->survey.outputs[i][k];
    double limit = standing.limit;
    if (quality < limit && !comparison->limit_is_given && dtype_is_float(got->type))
        limit = attainable_limit(comparison, i, k);
    if (limit < LOWEST_LIMIT && !comparison->limit_is_given)
        return finding_of(VERDICT_INCONCLUSIVE,
                          "the reference's own roundings change it too much for any limit to hold");
    if (quality >= limit)
        return (Finding){.verdict = VERDICT_WITHIN_TOLERANCE};

    Finding finding = finding_of(
        VERDICT_WRONG,
        "beyond the end-to-end limit (--min-sqnr): its SQNR is %.1f dB and must be at least %.1f "
        "dB; its largest error is %.6g and may be %.6g",
        deviation.sqnr, limit, deviation.absolute, peak_error_ratio(limit) * deviation.peak);
    finding.difference = tensor_compare(got, expected);
    if (standing.certainty == CERTAINTY_OPEN && !comparison->limit_is_given) {
        finding.verdict = VERDICT_INCONCLUSIVE;
        finding_append(&finding, ", but a permitted rounding on the way could change it at will");
    }
    return finding;
}

static Finding judge_output(Comparison *comparison, Tensor got, size_t i, size_t k)
{
    const Tensor *expected = &comparison->trial->expected[i][k];
    bool only_flushed;
    if (!restore_flushed(comparison, &got, expected, &only_flushed))
        return finding_untested(&comparison->error);
    const Finding finding = comparison->survey.outputs[i][k].certainty == CERTAINTY_FIXED
                                ? hold_to_values(&got, expected)
                                : hold_to_limit(comparison, &got, i, k);
    if (only_flushed && finding.verdict == VERDICT_WITHIN_TOLERANCE)
        return finding_of(VERDICT_INCONCLUSIVE, "it has only subnormals, for which zeros may pass");
    return finding;
}

/* The first failure, or else the first doubt. */
static Finding judge_all(Comparison *comparison, Tensor *const *outputs)
{
    const Case *test = comparison->trial->test;
    const ValueList *values = &graph_main(test->graph)->outputs;
    Finding gravest = {.verdict = VERDICT_WITHIN_TOLERANCE};
    for (size_t i = 0; i < test->invocations.count; i++) {
        for (size_t k = 0; k < values->count && !finding_fails(&gravest); k++) {
            const Finding finding = judge_output(comparison, outputs[i][k], i, k);
            if (!finding_is_graver(&finding, &gravest))
                continue;
            gravest = finding;
            finding_locate_tensor(&gravest, test, i, "output", values->items[k]);
        }
    }
    return gravest;
}

Finding judge_end_to_end(const Trial *trial, Tensor *const *outputs, double min_sqnr)
{
    Comparison comparison = {.trial = trial, .limit_is_given = min_sqnr > 0};
    const Finding finding = case_survey(trial->test, trial->threads, min_sqnr, &comparison.arena,
                                        &comparison.survey, &comparison.error)
                                ? judge_all(&comparison, outputs)
                                : finding_untested(&comparison.error);
    arena_release(&comparison.arena);
    return finding;
}
