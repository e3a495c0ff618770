#include "harness/precision/tolerance.h"

#include <inttypes.h>

enum { MIN_DOT_PRODUCTS = 1000, FIRST_UNBIASED_SET = 3 };

typedef struct {
    const Step *step;
    int data_set;
    const char *text;
    /* For the inputs as they are and, if that differs, with subnormals flushed. */
    Allowances readings[2];
    size_t reading_count;
    Step flushed;
} Tolerance;

static bool add_reading(Tolerance *tolerance, const Step *step, const Tensor *got)
{
    Allowances *reading = &tolerance->readings[tolerance->reading_count++];
    *reading = (Allowances){rule_of(step->node), step, got, .count = tensor_count(step->out)};
    reading->items = arena_allocate(step->arena, (size_t)reading->count * step->node->outputs.count,
                                    sizeof(Allowance), step->error);
    return reading->items && reading->rule->fill(reading);
}

static bool add_flushed_reading(Tolerance *tolerance, const Tensor *got)
{
    Step *flushed = &tolerance->flushed;
    *flushed = *tolerance->step;
    return !tensors_may_flush(flushed->in, flushed->node->inputs.count) ||
           (step_flush_inputs(flushed) && add_reading(tolerance, flushed, got));
}

/* Element `i` of output `k`. NULL stands for outputs of all zeros. */
static double result_at(const Step *step, const Tensor *results, size_t k, Dim i)
{
    return results ? integer_at(&results[k], i, step->node->attributes.output_unsigned) : 0;
}

static Allowance *allowance_at(const Allowances *reading, size_t k, Dim i)
{
    return &reading->items[(Dim)k * reading->count + i];
}

static bool admits(const Tolerance *tolerance, size_t k, Dim i, double got)
{
    for (size_t r = 0; r < tolerance->reading_count; r++)
        if (allowance_admits(allowance_at(&tolerance->readings[r], k, i), got))
            return true;
    return false;
}

/* Single elements */

static void explain_element(const Allowance *allowance, double got, Finding *finding)
{
    const double value = allowance->value;
    const double bound = got > value ? allowance->high - value : value - allowance->low;
    if (isnan(value))
        finding_append(finding, "must be a NaN");
    else if (got == 0 && (allowance->plus_zero || allowance->minus_zero))
        finding_append(finding, "is a zero of the wrong sign");
    else if (allowance->low == allowance->high)
        finding_append(finding, "must be %.9g", allowance->low);
    else if (!isfinite(got) || !isfinite(bound))
        finding_append(finding, "must lie from %.9g to %.9g", allowance->low, allowance->high);
    else
        finding_append(finding,
                       "has an error of %.6g from the FP64 result %.12g, and a bound of %.6g",
                       fabs(got - value), value, fabs(bound));
}

static bool elements_hold(const Tolerance *tolerance, const Tensor *got, size_t k, Finding *finding)
{
    const Step *step = tolerance->step;
    const Allowances *reading = tolerance->readings;
    Difference difference = {.type = got[k].type, .shape = got[k].shape};
    for (Dim i = 0; i < reading->count; i++)
        if (!admits(tolerance, k, i, result_at(step, got, k, i)))
            difference_add(&difference, &got[k], &step->out[k], i);
    if (difference.count == 0)
        return true;

    *finding = finding_of(VERDICT_WRONG, "%" PRId64 " of %" PRId64 " elements break the rule (%s",
                          difference.count, reading->count, tolerance->text);
    if (reading->ksb > 0)
        finding_append(finding, ", ksb = %.0f", reading->ksb);
    finding_append(finding, ")%s; the first ",
                   difference.unwritten == difference.count ? " and look unwritten" : "");
    const Dim first = difference.samples[0].offset;
    explain_element(allowance_at(reading, k, first), result_at(step, got, k, first), finding);
    finding->difference = difference;
    return false;
}

/* Statistics of dot products */

/* Of errors, in the specification's units. */
typedef struct {
    double sum, squares;
} Moments;

static Moments moments_of(const Allowances *reading, const Tensor *got, size_t k)
{
    Moments moments = {0};
    for (Dim i = 0; i < reading->count; i++) {
        const Allowance *allowance = allowance_at(reading, k, i);
        if (allowance->nan)
            continue;
        const double unit = (allowance->high - allowance->low) / (4 * reading->ksb);
        const double error = (result_at(reading->step, got, k, i) - allowance->value) / unit;
        moments.sum += error;
        moments.squares += error * error;
    }
    return moments;
}

static bool statistics_hold(const Tolerance *tolerance, const Tensor *got, size_t k,
                            Finding *finding)
{
    const Step *step = tolerance->step;
    const Allowances *reading = tolerance->readings;
    if (tolerance->data_set == NO_DATA_SET || reading->ksb == 0 ||
        tensor_count(step->node->op == OP_RFFT2D ? step->in : step->out) < MIN_DOT_PRODUCTS)
        return true;
    /* Whether the backend flushes its inputs shows in which reading is nearer. */
    Moments errors = moments_of(reading, got, k);
    const Moments flushed = moments_of(&reading[tolerance->reading_count - 1], got, k);
    if (flushed.squares < errors.squares)
        errors = flushed;

    const double variance_bound = 4 * 0.4 * reading->ksb * (double)reading->count;
    const double bias_bound = sqrt(10 * variance_bound);
    const bool is_biased =
        tolerance->data_set >= FIRST_UNBIASED_SET && fabs(errors.sum) > bias_bound;
    if (!is_biased && errors.squares <= variance_bound)
        return true;
    *finding =
        finding_of(VERDICT_WRONG,
                   "the errors break the rule (the dot-product %s bound, data set %d, ksb = "
                   "%.0f); %s sum to %.6g, and the bound is %.6g",
                   is_biased ? "bias" : "variance", tolerance->data_set, reading->ksb,
                   is_biased ? "they" : "their squares", is_biased ? errors.sum : errors.squares,
                   is_biased ? bias_bound : variance_bound);
    return false;
}

/* The guard against bounds that are too wide */

typedef struct {
    Dim nonzero; /* of the reference's results */
    Dim blind;   /* of those, how many could as well be zero */
} Blindness;

static Blindness blindness_of(const Tolerance *tolerance)
{
    const Step *step = tolerance->step;
    Blindness blindness = {0};
    for (size_t k = 0; k < step->node->outputs.count; k++) {
        for (Dim i = 0; i < tolerance->readings->count; i++) {
            const bool is_nonzero = tensor_real(&step->out[k], i) != 0;
            blindness.nonzero += is_nonzero;
            blindness.blind += is_nonzero && admits(tolerance, k, i, 0);
        }
    }
    return blindness;
}

/* Where the bound could hide a whole result although nothing needs rounding, it is dropped. */
static bool tighten(Tolerance *tolerance, Blindness *blindness)
{
    Allowances *reading = tolerance->readings;
    bool exact = false;
    if (blindness->blind > 0 && reading->rule->is_long &&
        !reading->rule->is_exact(tolerance->step, &exact))
        return false;
    if (!exact)
        return true;
    for (Allowance *item = reading->items; item < reading->items + reading->count; item++)
        *item = allow_between(item->value, item->value, item->value);
    tolerance->text = "exact, since no order of evaluation needs rounding";
    reading->ksb = 0;
    blindness->blind = 0;
    return true;
}

const bool *step_find_broken(const Step *step, const Tensor *got, size_t k)
{
    Tolerance tolerance = {.step = step, .data_set = NO_DATA_SET};
    if (!add_reading(&tolerance, step, got) || !add_flushed_reading(&tolerance, got))
        return NULL;
    Blindness blindness = blindness_of(&tolerance);
    const Dim count = tolerance.readings->count;
    bool *broken = tighten(&tolerance, &blindness)
                       ? arena_allocate(step->arena, (size_t)count, sizeof *broken, step->error)
                       : NULL;
    for (Dim i = 0; broken && i < count; i++)
        broken[i] = !admits(&tolerance, k, i, result_at(step, got, k, i));
    return broken;
}

bool step_judge(const Step *step, const Tensor *got, int data_set, Ruling *ruling)
{
    const size_t output_count = step->node->outputs.count;
    Tolerance tolerance = {.step = step, .data_set = data_set, .text = rule_of(step->node)->text};
    if (!add_reading(&tolerance, step, got) || !add_flushed_reading(&tolerance, got))
        return false;
    Blindness blindness = blindness_of(&tolerance);
    if (!tighten(&tolerance, &blindness))
        return false;

    Finding *finding = &ruling->finding;
    ruling->rejects_zeros = blindness.blind < blindness.nonzero;
    for (size_t k = 0; k < output_count && !ruling->rejects_zeros; k++)
        ruling->rejects_zeros = !statistics_hold(&tolerance, NULL, k, finding);
    if (blindness.nonzero > 0 && !ruling->rejects_zeros)
        ruling->width = WIDTH_VACUOUS;
    else
        ruling->width = 4 * blindness.blind > blindness.nonzero ? WIDTH_LOOSE : WIDTH_TIGHT;

    *finding = (Finding){.verdict = VERDICT_WITHIN_TOLERANCE};
    for (size_t k = 0; k < output_count; k++) {
        if (elements_hold(&tolerance, got, k, finding) &&
            statistics_hold(&tolerance, got, k, finding))
            continue;
        if (output_count > 1)
            finding_locate(finding, "output '%.200s'", step->node->outputs.items[k]->name);
        return true;
    }
    if (ruling->width != WIDTH_TIGHT)
        finding_append(finding,
                       "the rule (%s) would let zero pass for %" PRId64 " of the %" PRId64
                       " elements that are not zero",
                       tolerance.text, blindness.blind, blindness.nonzero);
    return true;
}
