#include "harness/explain/locate.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "harness/precision/precision.h"
#include "harness/precision/rules.h"
#include "harness/workers/worker.h"

enum { MAX_RUNS = 64, SURVEYED_DEPTHS = 6, LEAST_SURVEYED = 16 };

/* A part that fails in another way, or that the backend does not claim, is unclear. */
typedef enum { PART_PASSES, PART_FAILS, PART_UNCLEAR } Answer;

bool inquest_demands_bits(const Inquest *inquest, const Graph *graph)
{
    return strictness_demands_bits(inquest->judge->strictness, inquest->backend, graph);
}

/* One run */

static void run_in_child(const void *context, void *reply)
{
    Trial trial = *(const Trial *)context;
    Finding *finding = reply;
    Error error;
    Arena arena = {0};
    trial.stopwatch = (Stopwatch){0};
    trial.threads = threads_create(1, &error); /* the parent's are not in this process */
    if (trial.threads && trial_run(&trial, &arena, finding))
        finding->verdict = VERDICT_EXACT;
    threads_destroy(trial.threads);
    arena_release(&arena);
}

/* Only whether it crashes or hangs. A hang that is sought is timed here, since the stopwatch's
 * owner would end this process too. */
static Verdict run_apart(const Inquest *inquest, const Trial *trial)
{
    const bool seeks_hang = inquest->finding->verdict == VERDICT_TIMEOUT;
    const double limit = seeks_hang ? inquest->time_limit : (double)INFINITY;
    const Errand errand = {"the backend", run_in_child, trial, limit, -1, NULL};
    Finding finding = {0};
    Error error;
    stopwatch_announce(&trial->stopwatch, !seeks_hang);
    const bool replied = worker_run_errand(&errand, &finding, sizeof finding, &error);
    stopwatch_announce(&trial->stopwatch, false);
    if (replied)
        return finding.verdict;
    return error.status == STATUS_LATE ? VERDICT_TIMEOUT : VERDICT_CRASH;
}

static Verdict run_part(const Inquest *inquest, Part *part)
{
    Trial trial = {&part->test, &part->expected, inquest->backend, inquest->judge->threads,
                   inquest->stopwatch};
    const Verdict sought = inquest->finding->verdict;
    if (sought == VERDICT_TIMEOUT ||
        (sought == VERDICT_CRASH && backend_runs_here(inquest->backend)))
        return run_apart(inquest, &trial);
    Finding finding;
    Tensor **outputs = trial_run(&trial, &part->test.arena, &finding);
    if (!outputs)
        return finding.verdict;
    part->got = outputs[0];
    finding = trial_compare_bits(&trial, outputs);
    if (!finding_fails(&finding) || inquest_demands_bits(inquest, part->test.graph))
        return finding.verdict;
    trial.backend = NULL; /* so that nothing is replayed */
    return precision_judge(&trial, outputs, inquest->judge->strictness.min_sqnr).verdict;
}

static void note_depth(Search *search, size_t depth, const Part *part)
{
    Explanation *explanation = search->explanation;
    if (!part->got || explanation->depth_count == MAX_DEPTHS)
        return;
    DepthError point = {.depth = (uint32_t)depth};
    snprintf(point.op, sizeof point.op, "%s", op_name(search->recording->operators[depth - 1]->op));
    double differing = 0, all = 0;
    for (size_t k = 0; k < graph_main(part->test.graph)->outputs.count; k++) {
        const Dim count = tensor_compare(&part->got[k], &part->expected[k]).count;
        differing += (double)count;
        all += (double)tensor_count(&part->got[k]);
        if (count > 0)
            point.largest = fmaxf(point.largest,
                                  (float)tensor_deviation(&part->got[k], &part->expected[k]).ulps);
    }
    point.share = all > 0 ? (float)(differing / all) : 0;
    size_t place = explanation->depth_count++;
    for (; place > 0 && explanation->depths[place - 1].depth > depth; place--)
        explanation->depths[place] = explanation->depths[place - 1];
    explanation->depths[place] = point;
}

/* Operators `first` up to `end`; of those, only the ones in `among`, unless that is NULL. */
typedef struct {
    size_t first, end;
    const bool *among;
} Choice;

static Answer ask(Search *search, Choice choice, Part *part)
{
    search->is_out_of_budget |= search->runs_left == 0 || clock_seconds() > search->deadline;
    if (search->is_out_of_budget)
        return PART_UNCLEAR;
    Error error;
    part->kept =
        arena_allocate(&part->test.arena, search->recording->operator_count, sizeof(bool), &error);
    for (size_t i = choice.first; part->kept && i < choice.end; i++)
        part->kept[i] = !choice.among || choice.among[i];
    if (!part->kept || !recording_cut(search->recording, part->kept, true, &part->test, &error))
        return PART_UNCLEAR;
    if (graph_main(part->test.graph)->outputs.count == 0)
        return PART_PASSES;
    part->expected = part->test.invocations.items->goldens;
    search->runs_left--;
    const Verdict verdict = run_part(search->inquest, part);
    if (choice.first == 0 && !choice.among)
        note_depth(search, choice.end, part);
    if (verdict == search->inquest->finding->verdict)
        return PART_FAILS;
    return verdict_outcome(verdict) == OUTCOME_PASSED ? PART_PASSES : PART_UNCLEAR;
}

/* A part that fails becomes the search's. */
static Answer try_part(Search *search, Choice choice)
{
    Part part = {0};
    const Answer answer = ask(search, choice, &part);
    case_release(answer == PART_FAILS ? &search->failing.test : &part.test);
    if (answer == PART_FAILS)
        search->failing = part;
    return answer;
}

/* The search */

static bool fails(Search *search, size_t first, size_t end)
{
    return try_part(search, (Choice){first, end, NULL}) == PART_FAILS;
}

/* The verdict may have come from replaying one operator. */
static bool confirms_replay(Search *search)
{
    const Recording *recording = search->recording;
    const size_t place = recording_place_of_replayed(recording, search->inquest->finding);
    return place < recording->operator_count && fails(search, place, place + 1);
}

/* Each part that hangs takes the whole time limit, so this stops at the first. */
static void scan_for_hang(Search *search)
{
    const size_t count = search->runs_left = search->recording->operator_count;
    bool all_pass = true;
    for (size_t i = 0; i < count && !search->failing.test.graph; i++)
        all_pass &= try_part(search, (Choice){i, i + 1, NULL}) == PART_PASSES;
    search->members_pass = all_pass;
}

/* The length of a prefix that fails although the next shorter one does not, or 0. */
static size_t bisect_end(Search *search)
{
    size_t passing = 0, failing = search->recording->operator_count;
    while (failing - passing > 1) {
        const size_t middle = passing + (failing - passing) / 2;
        *(fails(search, 0, middle) ? &failing : &passing) = middle;
    }
    return search->failing.test.graph || fails(search, 0, failing) ? failing : 0;
}

/* The operator before `end` passes alone, so the failure needs an earlier one. */
static size_t bisect_start(Search *search, size_t end)
{
    size_t failing = 0, passing = end - 1;
    while (passing - failing > 1) {
        const size_t middle = failing + (passing - failing) / 2;
        *(fails(search, middle, end) ? &failing : &passing) = middle;
    }
    return failing;
}

/* Leaves out each inner operator that the failure can do without. */
static void thin_out(Search *search, size_t first, size_t end)
{
    for (size_t i = end - 2; i > first; i--) {
        search->failing.kept[i] = false;
        if (try_part(search, (Choice){first, end, search->failing.kept}) != PART_FAILS)
            search->failing.kept[i] = true;
    }
}

void search_locate(Search *search)
{
    if (search->inquest->finding->verdict == VERDICT_TIMEOUT) {
        scan_for_hang(search);
        return;
    }
    search->runs_left = MAX_RUNS;
    const size_t end = confirms_replay(search) ? 0 : bisect_end(search);
    if (end < 2)
        return;
    Answer alone = try_part(search, (Choice){end - 1, end, NULL});
    if (alone == PART_FAILS)
        return;
    bool all_pass = alone == PART_PASSES;
    const size_t first = bisect_start(search, end);
    for (size_t i = first; i < end - 1; i++) {
        alone = try_part(search, (Choice){i, i + 1, NULL});
        if (alone == PART_FAILS)
            return;
        all_pass &= alone == PART_PASSES;
    }
    search->members_pass = all_pass;
    thin_out(search, first, end);
}

static void survey(Search *search, size_t depth)
{
    const Explanation *explanation = search->explanation;
    for (size_t i = 0; i < explanation->depth_count; i++)
        if (explanation->depths[i].depth == depth)
            return;
    Part part = {0};
    if (depth > 0)
        ask(search, (Choice){0, depth, NULL}, &part);
    case_release(&part.test);
}

void search_survey_depths(Search *search)
{
    const size_t count = search->recording->operator_count;
    if (count < LEAST_SURVEYED)
        return;
    /* The judge's replay leads to a suspect without any bisection around it. */
    if (search->explanation->suspect_count == 1) {
        survey(search, search->explanation->suspects->depth);
        survey(search, search->explanation->suspects->depth - 1);
    }
    for (size_t i = SURVEYED_DEPTHS; i > 0; i--)
        survey(search, count * i / SURVEYED_DEPTHS);
}
