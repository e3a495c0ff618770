#include "harness/judge.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "tosa/validate.h"

Finding finding_of(Verdict verdict, const char *format, ...)
{
    Finding finding = {.verdict = verdict};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding.message, sizeof finding.message, format, arguments);
    va_end(arguments);
    return finding;
}

Finding finding_untested(const Error *error)
{
    const bool unsupported = error->status == STATUS_UNSUPPORTED;
    Finding finding =
        finding_of(unsupported ? VERDICT_UNSUPPORTED : VERDICT_INCONCLUSIVE, "%s", error->message);
    finding.is_error = !unsupported;
    return finding;
}

/* Which tensor of a case a message is about. */
typedef struct {
    char text[320];
} Place;

static Place place_of(const Case *test, size_t invocation, const char *role, const Value *value)
{
    Place place;
    const int used = test->invocations.count > 1 ? snprintf(place.text, sizeof place.text,
                                                            "invocation %zu: ", invocation + 1)
                                                 : 0;
    snprintf(place.text + used, sizeof place.text - (size_t)used, "%s '%.200s'", role, value->name);
    return place;
}

static Finding differs(Verdict verdict, Place place, const Difference *difference,
                       const char *standard)
{
    const char *hint = difference->unwritten > 0 && difference->unwritten == difference->count
                           ? "; they look unwritten"
                           : "";
    Finding finding = finding_of(
        verdict, "%s: %" PRId64 " of %" PRId64 " elements differ from %s, by at most %.9g%s",
        place.text, difference->count, shape_size(&difference->shape), standard,
        difference->distance, hint);
    finding.difference = *difference;
    return finding;
}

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

static Finding against_goldens(const Case *test, Tensor *const *outputs)
{
    const ValueList *values = &graph_main(test->graph)->outputs;
    Finding finding = {0};
    bool stored = false, confirmed = false;
    for (size_t i = 0; i < test->invocations.count; i++) {
        const Tensor *goldens = test->invocations.items[i].goldens;
        for (size_t k = 0; goldens && k < values->count; k++) {
            if (!goldens[k].data || tensor_count(&goldens[k]) == 0)
                continue;
            const Difference difference = tensor_compare(&outputs[i][k], &goldens[k]);
            const Place place = place_of(test, i, "output", values->items[k]);
            const bool binds = test->goldens_are_exact || !dtype_is_float(goldens[k].type);
            if (binds && difference.count > 0)
                return differs(VERDICT_WRONG, place, &difference, "the golden");
            stored = true;
            confirmed |= binds;
            if (!is_further(&difference, &finding.difference))
                continue;
            finding = differs(VERDICT_INCONCLUSIVE, place, &difference,
                              "the stored floats, which do not bind the reference");
            finding.noteworthy = true;
        }
    }
    if (finding.noteworthy)
        return finding;
    if (confirmed)
        return (Finding){.verdict = VERDICT_EXACT};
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

    if (!ends_as_stated(test, end.status))
        return contradicts_statement(test, &end);
    if (!outputs) {
        const bool illegal = end.status == STATUS_ILLEGAL;
        Finding finding =
            finding_of(illegal ? VERDICT_REJECTED : VERDICT_UNPREDICTABLE, "%s", end.message);
        finding.noteworthy = illegal && !test->states_status;
        return finding;
    }

    const Finding finding = against_goldens(test, outputs);
    judge->expected = verdict_outcome(finding.verdict) == OUTCOME_FAILED ? NULL : outputs;
    return finding;
}

void judge_release(Judge *judge)
{
    case_release(&judge->test);
    *judge = (Judge){
        .reference = judge->reference, .threads = judge->threads, .strictness = judge->strictness};
}

/* A backend, against the reference */

static Finding against_reference(const Judge *judge, const Buffers *buffers)
{
    const Case *test = &judge->test;
    const Block *block = graph_main(test->graph);
    Dim compared = 0;
    for (size_t i = 0; i < test->invocations.count; i++) {
        for (size_t k = 0; k < block->outputs.count; k++) {
            const Difference error =
                tensor_compare(&buffers->outputs[i][k], &judge->expected[i][k]);
            if (error.count > 0)
                return differs(VERDICT_WRONG, place_of(test, i, "output", block->outputs.items[k]),
                               &error, "the reference");
            compared += shape_size(&error.shape);
        }
        for (size_t k = 0; k < block->inputs.count; k++) {
            const Difference change =
                tensor_compare(&buffers->inputs[i][k], &test->invocations.items[i].inputs[k]);
            if (change.count > 0)
                return differs(VERDICT_WRONG, place_of(test, i, "input", block->inputs.items[k]),
                               &change, "what the backend was given");
        }
    }
    return compared > 0 ? (Finding){.verdict = VERDICT_EXACT}
                        : finding_of(VERDICT_INCONCLUSIVE, "the graph has no output to compare");
}

static Finding run_backend(const Judge *judge, const Backend *backend, Arena *arena)
{
    Graph *graph = judge->test.graph;
    Error error = {0};
    Buffers buffers;
    if (!backend_claims(backend, graph, &error) ||
        !buffers_create(arena, &judge->test, &buffers, &error) ||
        !buffers_copy_inputs(arena, graph, &buffers, &error))
        return finding_untested(&error);
    for (size_t i = 0; i < buffers.invocation_count; i++)
        for (size_t k = 0; k < graph_main(graph)->outputs.count; k++)
            tensor_poison(&buffers.outputs[i][k], &judge->expected[i][k]);

    if (backend_execute(backend, graph, judge->threads, &buffers, &error))
        return against_reference(judge, &buffers);
    const bool broke_down = error.status == STATUS_LIMIT || error.status == STATUS_SYSTEM;
    return finding_of(broke_down ? VERDICT_CRASH : VERDICT_REFUSED_LEGAL, "%s", error.message);
}

Finding judge_backend(Judge *judge, const Backend *backend)
{
    Arena arena = {0};
    const Finding finding = run_backend(judge, backend, &arena);
    arena_release(&arena);
    return finding;
}

Finding judge_outputs(Judge *judge, Tensor *const *outputs)
{
    Error error;
    Buffers buffers;
    if (!buffers_create(&judge->test.arena, &judge->test, &buffers, &error))
        return finding_untested(&error);
    for (size_t i = 0; i < buffers.invocation_count; i++)
        buffers.outputs[i] = outputs[i];
    return against_reference(judge, &buffers);
}

/* While every backend is held to the reference's bits, no bound is too wide. */
bool judge_sparse_companion(Judge *judge, Case *sparse, Error *error)
{
    (void)judge, (void)error;
    *sparse = (Case){0};
    return true;
}
