#include "lower/caffe2/synthetic/counts.h"

#include "base/random.h"

enum { LEAST_CHOICE = 32, MOST_CHOICE = 64, CHOICE_STEP = 4 };

static Count *root(Count *count)
{
    while (count->same) {
        if (count->same->same)
            count->same = count->same->same;
        count = count->same;
    }
    return count;
}

const Count *count_solution(Count *count)
{
    return root(count);
}

Count *count_create(Counts *counts, const char *name)
{
    Lowering *lowering = counts->lowering;
    Count *count = lowering_allocate(lowering, 1, sizeof *count);
    if (!count)
        return NULL;
    *count = (Count){.multiple = 1, .name = name};
    if (!LIST_PUSH(&lowering->scratch, &counts->counts, count, lowering->builder.error))
        lowering_adopt_error(lowering);
    return count;
}

Count *count_of_sum(Counts *counts, const char *name, Count **parts, size_t part_count)
{
    for (size_t i = 0; i < part_count; i++)
        if (!parts[i])
            return NULL;
    Lowering *lowering = counts->lowering;
    CountSum sum = {count_create(counts, name), parts, part_count};
    if (!sum.total)
        return NULL;
    sum.total->is_total = true;
    if (!LIST_PUSH(&lowering->scratch, &counts->sums, sum, lowering->builder.error))
        lowering_adopt_error(lowering);
    return sum.total;
}

static bool is_plausible(Dim value)
{
    return value >= 1 && value <= INT32_MAX;
}

void count_fix(Count *count, Dim value)
{
    if (count && root(count)->value == 0 && is_plausible(value))
        root(count)->value = value;
}

void count_require_multiple(Count *count, Dim multiple)
{
    if (!count || !is_plausible(multiple))
        return;
    count = root(count);
    Dim both = count->multiple / common_divisor(count->multiple, multiple) * multiple;
    if (is_plausible(both))
        count->multiple = both;
}

void count_unite(Count *a, Count *b)
{
    if (!a || !b)
        return;
    a = root(a);
    b = root(b);
    if (a == b || (a->value && b->value && a->value != b->value))
        return;
    count_fix(a, b->value);
    count_require_multiple(a, b->multiple);
    a->is_total |= b->is_total;
    b->same = a;
}

/* Derives one count from a sum, if it can. With `may_share`, a known total is shared among several
 * open parts. */
static bool derive(const CountSum *sum, bool may_share)
{
    Count *total = root(sum->total), *open = NULL;
    Dim known = 0, open_count = 0;
    bool is_one_count = true, is_chosen = total->is_chosen;
    for (size_t i = 0; i < sum->part_count; i++) {
        Count *part = root(sum->parts[i]);
        known += part->value;
        is_chosen |= part->is_chosen;
        if (part->value == 0) {
            open = open ? open : part;
            is_one_count &= part == open;
            open_count++;
        }
    }
    Count *target = open ? open : total;
    if (target->value || (open && (!total->value || (!is_one_count && !may_share))))
        return false;
    Dim value = open ? (total->value - known) / open_count : known;
    if (!is_one_count)
        value -= value % open->multiple;
    count_fix(target, value);
    target->is_chosen = is_chosen || !is_one_count;
    return target->value != 0;
}

static void derive_all(const Counts *counts)
{
    for (bool progressed = true; progressed;) {
        progressed = false;
        for (size_t i = 0; i < counts->sums.count; i++)
            progressed |= derive(&counts->sums.items[i], false);
        for (size_t i = 0; i < counts->sums.count && !progressed; i++)
            progressed = derive(&counts->sums.items[i], true);
    }
}

/* The same for every seed, so that a seed changes values and not shapes. */
static void choose(Count *count)
{
    Random random = random_stream(0, count->name);
    Dim wish = CHOICE_STEP *
               random_between(&random, LEAST_CHOICE / CHOICE_STEP, MOST_CHOICE / CHOICE_STEP);
    Dim multiple = count->multiple;
    /* So many groups suggest a depthwise convolution. */
    count->value = multiple >= LEAST_CHOICE ? multiple : divide_up(wish, multiple) * multiple;
    count->is_chosen = true;
}

void counts_solve(Counts *counts)
{
    derive_all(counts);
    for (size_t i = counts->sums.count; i-- > 0;) {
        const CountSum *sum = &counts->sums.items[i];
        for (size_t k = 0; k < sum->part_count; k++)
            count_require_multiple(sum->parts[k], root(sum->total)->multiple);
    }
    for (int totals_too = 0; totals_too < 2; totals_too++)
        for (size_t i = 0; i < counts->counts.count; i++) {
            Count *count = root(counts->counts.items[i]);
            if (count->value == 0 && (totals_too || !count->is_total)) {
                choose(count);
                derive_all(counts);
            }
        }
}
