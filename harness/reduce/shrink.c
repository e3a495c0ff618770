#include "harness/reduce/shrink.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "formats/checksums.h"
#include "formats/model.h"
#include "harness/explain/cut.h"
#include "harness/precision/step.h"
#include "harness/reduce/edits.h"
#include "harness/reduce/kind.h"

typedef struct {
    Arena *arena;
    const TestOptions *options;
    size_t max_runs;
    Shrunk *best;
    FailureKind kind;
    NameTable tried;     /* digests of cases */
    Recording recording; /* of the best case, if its `test` is that */
    size_t improvements;
    double progress_due_at;
} Search;

enum { SECONDS_BETWEEN_PROGRESS = 2 };

void case_size_print(CaseSize size, FILE *stream)
{
    fprintf(stream, "%zu operator%s, at most %" PRId64 " element%s in a tensor", size.operators,
            size.operators == 1 ? "" : "s", size.largest, size.largest == 1 ? "" : "s");
}

static void show_progress(Search *search)
{
    FILE *stream = search->options->progress;
    if (!stream || clock_seconds() < search->progress_due_at)
        return;
    search->progress_due_at = clock_seconds() + SECONDS_BETWEEN_PROGRESS;
    fprintf(stream, "after %zu runs: ", search->best->runs);
    case_size_print(case_size(search->best->test), stream);
    fputc('\n', stream);
    fflush(stream);
}

static bool is_over(const Search *search)
{
    return search->best->is_spent || search->best->trouble.status != STATUS_OK;
}

/* Candidates */

/* False also for a case that no file can hold. */
static bool is_new(Search *search, const Case *test)
{
    Error error;
    MemoryFile file;
    if (!memory_file_open(&file, &error))
        return false;
    bool ok = model_print(test->graph, "test.tosa", file.stream, &error);
    for (size_t i = 0; i < test->invocations.count; i++) {
        const Tensor *inputs = test->invocations.items[i].inputs;
        fputc(0, file.stream);
        for (size_t k = 0; k < graph_main(test->graph)->inputs.count; k++)
            fwrite(inputs[k].data, 1, tensor_bytes(&inputs[k]), file.stream);
    }
    Bytes content;
    ok = ok && memory_file_content(&file, &content, &error);
    char *key = ok ? arena_printf(search->arena, &error, "%s", digest_of(content).text) : NULL;
    memory_file_close(&file);
    return key && !names_find(&search->tried, key) &&
           names_put(&search->tried, search->arena, key, key, &error);
}

static void release_case(void *test)
{
    case_release(test);
}

/* Takes the candidate over if it fails like the original. Later ones share its data, so it stays.
 */
static bool adopt(Search *search, Case *candidate)
{
    Shrunk *best = search->best;
    best->is_spent = best->runs >= search->max_runs;
    Attempt attempt;
    if (is_over(search) || !attempt_case(search->options, candidate, &attempt, &best->trouble))
        return false;
    best->runs += attempt.runs;
    show_progress(search);
    if (!failure_is_of_kind(&search->kind, candidate, &attempt))
        return false;
    Case *kept = arena_copy(search->arena, candidate, 1, sizeof *kept, &best->trouble);
    if (!kept)
        return false;
    *candidate = (Case){0};
    if (!arena_defer(search->arena, release_case, kept, &best->trouble))
        return false;
    best->test = kept;
    best->attempt = attempt;
    search->improvements++;
    return true;
}

/* NULL if the best case cannot be cut. */
static const Recording *recording_of_best(Search *search)
{
    const Case *test = search->best->test;
    if (search->recording.test == test)
        return &search->recording;
    if (search->kind.is_illegal || test->invocations.count != 1 || !graph_can_be_cut(test->graph))
        return NULL;
    Error error;
    Threads *threads = threads_create(search->options->threads, &error);
    if (!threads || !recording_make(search->arena, test, 0, threads, &search->recording, &error))
        search->recording.test = NULL;
    threads_destroy(threads);
    return search->recording.test ? &search->recording : NULL;
}

/* Cutting: leaves out half of the operators, then a quarter of those that are left, and so on. */

static bool try_part(Search *search, const Recording *recording, const bool *kept)
{
    Case part = {0};
    Error error;
    const bool is_better =
        recording_cut(recording, kept, true, &part, &error) && adopt(search, &part);
    case_release(&part);
    return is_better;
}

static bool try_without(Search *search, const Recording *recording, bool *kept,
                        const size_t *places, size_t count)
{
    for (size_t i = 0; i < count; i++)
        kept[places[i]] = false;
    const bool is_better = try_part(search, recording, kept);
    for (size_t i = 0; i < count; i++)
        kept[places[i]] = !is_better;
    return is_better;
}

/* The judge names the operator at fault where it has replayed each alone. `kept` is all false. */
static bool try_named_operator(Search *search, const Recording *recording, bool *kept)
{
    const size_t place = recording_place_of_replayed(recording, &search->best->attempt.finding);
    if (place == recording->operator_count)
        return false;
    kept[place] = true;
    return try_part(search, recording, kept);
}

static void cut_operators(Search *search)
{
    if (case_size(search->best->test).operators < 2 || !recording_of_best(search))
        return;
    const Recording recording = search->recording;
    size_t count = recording.operator_count;
    bool *kept = arena_allocate(search->arena, count, sizeof *kept, &search->best->trouble);
    size_t *places = arena_allocate(search->arena, count, sizeof *places, &search->best->trouble);
    if (!kept || !places || try_named_operator(search, &recording, kept))
        return;
    for (size_t i = 0; i < count; i++) {
        kept[i] = true;
        places[i] = i;
    }
    for (size_t run = count; run > 1 && !is_over(search);) {
        run = ((run < count ? run : count) + 1) / 2;
        /* From the end, so that of several faults the first one stays. */
        for (size_t end = count; end > 0 && !is_over(search);) {
            const size_t start = end > run ? end - run : 0, length = end - start;
            if (length < count && try_without(search, &recording, kept, places + start, length)) {
                memmove(places + start, places + end, (count - end) * sizeof *places);
                count -= length;
            }
            end = start;
        }
    }
}

/* Isolating: the way into branches, loops and graphs with state, which cannot be cut. */

static bool try_step(void *context, const Step *visited)
{
    Search *search = context;
    if (visited->is_repeat || !step_can_stand_alone(visited))
        return true;
    Case alone = {0};
    Step step = *visited;
    step.arena = &alone.arena;
    const bool is_better = step_copy_inputs(&step) && step_isolate(&step, &alone) &&
                           case_size(&alone).operators < case_size(search->best->test).operators &&
                           adopt(search, &alone);
    case_release(&alone);
    return !is_better && !is_over(search);
}

static void isolate_operator(Search *search)
{
    const Case *test = search->best->test;
    Error error;
    if (!search->kind.is_illegal &&
        (test->graph->blocks.count > 1 || !graph_can_be_cut(test->graph)))
        steps_trace(test, NULL, try_step, search, &error);
}

/* Editing */

static void mark_wrong_element(Draft *draft, const Difference *difference)
{
    const ValueList *outputs = &draft->builder.block->outputs;
    for (size_t i = 0; difference->sample_count > 0 && !draft->wrong && i < outputs->count; i++) {
        if (shape_equal(&outputs->items[i]->tensor.shape, &difference->shape)) {
            draft->wrong = outputs->items[i];
            draft->wrong_at = shape_coordinates(&difference->shape, difference->samples[0].offset);
        }
    }
}

/* A plainer stride or scale gives a larger result, which is worth it only up to a point. */
static bool has_swollen(const Case *candidate, const Case *base)
{
    enum { SMALL = 64 };
    const Dim largest = case_size(candidate).largest;
    return largest > SMALL && largest > case_size(base).largest;
}

/* EDIT_MADE means that the best case is now a better one. */
static EditResult try_edit(Search *search, Edit *edit, size_t place, size_t step)
{
    const Case *base = search->best->test;
    const bool needs_values = edit == edit_drop_operator && case_size(base).operators > 1;
    const Recording *recording = needs_values ? recording_of_best(search) : NULL;
    Draft draft;
    EditResult result = EDIT_PAST_PLACES;
    if (draft_open(&draft, base)) {
        draft.recorded = recording ? recording->values : NULL;
        mark_wrong_element(&draft, &search->best->attempt.finding.difference);
        result = edit(&draft, place, step);
    }
    if (result == EDIT_MADE)
        result = edit_made_if(draft_close(&draft) && !has_swollen(&draft.test, base) &&
                              is_new(search, &draft.test) && adopt(search, &draft.test));
    case_release(&draft.test);
    return result;
}

static void apply_everywhere(Search *search, Edit *edit)
{
    for (size_t place = 0, step = 0; !is_over(search);) {
        switch (try_edit(search, edit, place, step)) {
        case EDIT_MADE:
            failure_kind_learn(&search->kind, search->best->test, &search->best->attempt);
            break;
        case EDIT_NOT_MADE: step++; break;
        case EDIT_PAST_STEPS: place++, step = 0; break;
        case EDIT_PAST_PLACES: return;
        }
    }
}

/* Each stage starts only when those before it have no more to give. */
static const struct {
    Edit *edits[4];
    bool suits_illegal;
} STAGES[] = {
    {{edit_drop_invocation, edit_drop_operator, edit_drop_output}, true},
    {{edit_bypass_operator, edit_drop_operand, edit_crop_axis, edit_plain_attribute}, false},
    {{edit_drop_axis, edit_plain_runs, edit_small_element}, false},
};

void shrink_case(Arena *arena, const TestOptions *options, size_t max_runs, Shrunk *shrunk)
{
    Search search = {arena,
                     options,
                     shrunk->runs + max_runs,
                     shrunk,
                     failure_kind_of(&shrunk->attempt),
                     .progress_due_at = clock_seconds() + SECONDS_BETWEEN_PROGRESS};
    apply_everywhere(&search, edit_drop_invocation);
    cut_operators(&search);
    isolate_operator(&search);
    failure_kind_learn(&search.kind, shrunk->test, &shrunk->attempt);
    for (size_t stage = 0; stage < COUNT_OF(STAGES) && !is_over(&search);) {
        if (search.kind.is_illegal && !STAGES[stage].suits_illegal)
            return;
        const size_t before = search.improvements;
        for (size_t i = 0; i < COUNT_OF(STAGES[stage].edits) && STAGES[stage].edits[i]; i++)
            apply_everywhere(&search, STAGES[stage].edits[i]);
        stage = search.improvements > before ? 0 : stage + 1;
    }
}
