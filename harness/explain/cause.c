#include "harness/explain/cause.h"

#include "base/clock.h"
#include "harness/explain/text.h"
#include "harness/faults/fault.h"
#include "harness/precision/tolerance.h"

/* Random damage would match a given fault once in 2^LEAST_BITS times, at most. */
static const double LEAST_BITS = 14;
/* How much nearer to a fault's value than that is to the reference's counts as the same. */
static const double NEARNESS = 64;

/* NaN payloads differ from one machine to the next, and say nothing about a fault. */
static bool is_same(const Tensor *a, const Tensor *b, Dim i)
{
    return tensor_bits(a, i) == tensor_bits(b, i) ||
           (isnan(tensor_real(a, i)) && isnan(tensor_real(b, i)));
}

/* Evidence */

static double bits_of(double odds)
{
    return elementary(FUNCTION_LOG, odds, 0, DOUBLE_PRECISION) / M_LN2;
}

/* How unlikely this value is for a damaged element. Damage favours small errors, single bits, and
 * values such as zero. A value that need only be near says less, and half of all floats are near 0.
 */
static double value_bits(const Tensor *got, const Tensor *expected, Dim i, bool is_only_near)
{
    const double value = tensor_real(got, i);
    const uint64_t flipped = tensor_bits(got, i) ^ tensor_bits(expected, i);
    if (got->type == DTYPE_BOOL)
        return 0;
    const double negligible = is_only_near ? fabs(tensor_real(expected, i)) / NEARNESS : 0;
    if (fabs(value) <= negligible || !isfinite(value) || (flipped & (flipped - 1)) == 0)
        return 2;
    return fmin(2 + bits_of(fmax(element_ulps(got, expected, i), 1)),
                2 + (is_only_near ? bits_of(NEARNESS) : DTYPES[got->type].bits / 2.0));
}

/* How unlikely it is that damage hits just `count` elements, from `first` to `last`. It may be
 * scattered, or overwrite a stretch, in which the value that it writes may be right by chance. */
static double place_bits(const Tensor *got, Dim count, Dim first, Dim last)
{
    const Dim size = tensor_count(got);
    double scattered = 0;
    for (Dim i = 0; i < count && i < size - count && scattered < LEAST_BITS; i++)
        scattered += bits_of((double)(size - i) / (double)(i + 1));
    Dim alike = first;
    while (alike <= last && tensor_bits(got, alike) == tensor_bits(got, first))
        alike++;
    const bool is_stretch = alike > last || count == last - first + 1;
    return is_stretch ? fmin(scattered, bits_of((double)size * (double)(size - first))) : scattered;
}

/* How unlikely it is, in bits, that damage hits just the wrong elements, and gives them just those
 * values. One value or one error that is repeated counts once. With `is_wrong`, the values
 * are only near to a fault's. */
static double evidence_in(const Tensor *got, const Tensor *expected, const bool *is_wrong)
{
    const Dim size = tensor_count(got);
    Dim count = 0, first = 0, previous = -1;
    double bits = 0;
    bool is_constant = true;
    for (Dim i = 0; i < size; i++) {
        is_constant &= tensor_bits(got, i) == tensor_bits(got, 0);
        if (is_wrong ? !is_wrong[i] : is_same(got, expected, i))
            continue;
        const bool repeats =
            previous >= 0 && (tensor_bits(got, i) == tensor_bits(got, previous) ||
                              tensor_real(got, i) - tensor_real(expected, i) ==
                                  tensor_real(got, previous) - tensor_real(expected, previous));
        if (!repeats && bits < LEAST_BITS)
            bits += value_bits(got, expected, i, is_wrong);
        previous = i;
        if (count++ == 0)
            first = i;
    }
    /* A backend that has done no work gives a constant. */
    if (count == 0 || (is_constant && size > 1))
        return 0;
    return bits + place_bits(got, count, first, previous);
}

static size_t output_count(const Symptoms *symptoms)
{
    return graph_main(symptoms->trial.test->graph)->outputs.count;
}

static bool outputs_are_telling(const Symptoms *symptoms)
{
    double bits = 0;
    for (size_t i = 0; i < symptoms->trial.test->invocations.count; i++)
        for (size_t k = 0; k < output_count(symptoms); k++)
            bits += evidence_in(&symptoms->got[i][k], &symptoms->trial.expected[i][k], NULL);
    return bits >= LEAST_BITS;
}

/* Matching */

static bool matches_in_bits(const Symptoms *symptoms, Tensor *const *faulty)
{
    for (size_t i = 0; i < symptoms->trial.test->invocations.count; i++) {
        for (size_t k = 0; k < output_count(symptoms); k++) {
            const Dim size = tensor_count(&faulty[i][k]);
            for (Dim e = 0; e < size; e++)
                if (!is_same(&faulty[i][k], &symptoms->got[i][k], e))
                    return false;
        }
    }
    return true;
}

static bool is_near(const Tensor *got, const Tensor *faulty, const Tensor *expected, Dim i)
{
    const double value = tensor_real(faulty, i);
    const double effect = distance_between(value, tensor_real(expected, i));
    return is_same(got, faulty, i) ||
           (isfinite(effect) && NEARNESS * distance_between(tensor_real(got, i), value) < effect);
}

/* The backend may round in its own way, so only elements that break the rule are compared. */
static bool matches_where_broken(const Symptoms *symptoms, Tensor *const *faulty)
{
    Arena arena = {0};
    Step step = *symptoms->lenient;
    step.arena = &arena;
    const Tensor *got = symptoms->got[step.invocation], *theirs = faulty[step.invocation];
    bool matches = true;
    double bits = 0;
    for (size_t k = 0; matches && k < output_count(symptoms); k++) {
        const bool *broken = step_find_broken(&step, got, k);
        const bool *also_broken = broken ? step_find_broken(&step, theirs, k) : NULL;
        matches = also_broken;
        const Dim size = tensor_count(&got[k]);
        for (Dim i = 0; matches && i < size; i++)
            matches =
                !(broken[i] || also_broken[i]) || is_near(&got[k], &theirs[k], &step.out[k], i);
        bits += matches ? evidence_in(&got[k], &step.out[k], broken) : 0;
    }
    arena_release(&arena);
    return matches && bits >= LEAST_BITS;
}

static bool spares_alibis(const Symptoms *symptoms, const Backend *faulty)
{
    bool spares = true;
    for (size_t i = 0; spares && i < symptoms->alibi_count; i++) {
        const Case *alibi = &symptoms->alibis[i];
        const Trial trial = {alibi, &alibi->invocations.items->goldens, .backend = faulty,
                             .threads = symptoms->trial.threads};
        Arena arena = {0};
        Finding finding;
        Tensor **outputs = trial_run(&trial, &arena, &finding);
        spares = outputs && trial_compare_bits(&trial, outputs).verdict != VERDICT_WRONG;
        arena_release(&arena);
    }
    return spares;
}

typedef enum { MATCH_NONE, MATCH_WHERE_BROKEN, MATCH_IN_BITS } Match;

static Match match_of(const Symptoms *symptoms, const Fault *fault)
{
    const Backend faulty = backend_with_fault(fault);
    Trial trial = symptoms->trial;
    trial.backend = &faulty;
    Arena arena = {0};
    Finding finding;
    Tensor **outputs = trial_run(&trial, &arena, &finding);
    Match match = MATCH_NONE;
    if (outputs && matches_in_bits(symptoms, outputs))
        match = MATCH_IN_BITS;
    else if (outputs && symptoms->lenient &&
             trial_compare_bits(&trial, outputs).verdict == VERDICT_WRONG &&
             matches_where_broken(symptoms, outputs))
        match = MATCH_WHERE_BROKEN;
    arena_release(&arena);
    if (match == MATCH_NONE || (symptoms->part && match_of(symptoms->part, fault) == MATCH_NONE))
        return MATCH_NONE;
    return spares_alibis(symptoms, &faulty) ? match : MATCH_NONE;
}

void cause_find(const Symptoms *symptoms, Explanation *explanation)
{
    if (!outputs_are_telling(symptoms))
        return;
    Cause causes[MAX_CAUSES] = {0};
    uint32_t count = 0;
    Match best = MATCH_WHERE_BROKEN;
    for (size_t i = 0; fault_at(i); i++) {
        const Fault *fault = fault_at(i);
        if (!fault_concerns_graph(fault, symptoms->trial.test->graph))
            continue;
        if (clock_seconds() > symptoms->deadline)
            return;
        const Match match = match_of(symptoms, fault);
        if (match < best)
            continue;
        if (match > best)
            count = 0;
        best = match;
        if (count++ >= MAX_CAUSES)
            continue;
        Cause *cause = &causes[count - 1];
        *cause = (Cause){0};
        APPEND(cause->name, "%s", fault->name);
        APPEND(cause->phrase, "%s", fault->phrase);
    }
    explanation->cause_count = count;
    for (uint32_t i = 0; i < count && i < MAX_CAUSES; i++)
        explanation->causes[i] = causes[i];
}
