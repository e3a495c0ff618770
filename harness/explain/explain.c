#include "harness/explain/explain.h"

#include "base/clock.h"
#include "harness/explain/cause.h"
#include "harness/explain/locate.h"
#include "harness/explain/pattern.h"
#include "harness/explain/text.h"
#include "harness/explain/working.h"
#include "harness/precision/tolerance.h"

/* Beyond this, a graph is not run with each fault once a part of it has been. */
enum { MAX_OPERATORS_RETRIED = 32 };
static const double NOISE_RATIO = 64;

typedef struct {
    const Inquest *inquest;
    Recording recording;
    Case alibis[MAX_GROUP]; /* as in Symptoms */
    size_t alibi_count;
    double deadline;
    Arena arena;
    Error error;
} Explainer;

/* The whole case or a part of it, with what the backend gave. */
typedef struct {
    const Case *test;
    Tensor *const *expected, *const *got; /* `got` is NULL if it did not finish */
    size_t invocation;
    const bool *kept; /* the suspects, by their place in the recording; NULL if there are none */
} Exhibit;

/* Where */

static const char *verb_of(Verdict verdict, bool is_plural)
{
    switch (verdict) {
    case VERDICT_CRASH: return is_plural ? "crash" : "crashes";
    case VERDICT_TIMEOUT: return is_plural ? "take too long" : "takes too long";
    case VERDICT_REFUSED_LEGAL: return is_plural ? "are refused" : "is refused";
    default: return is_plural ? "are wrong" : "is wrong";
    }
}

static Suspect suspect_of(const Node *node, size_t place)
{
    Suspect suspect = {.line = node->line, .depth = (uint32_t)place + 1};
    APPEND(suspect.op, "%s", op_name(node->op));
    APPEND(suspect.origin, "%s", node->origin ? node->origin : "");
    if (node->outputs.count == 0)
        return suspect;
    const Value *output = node->outputs.items[0];
    APPEND(suspect.output, "%s", output->name);
    const DType in = node->signature ? node->signature->in : DTYPE_UNKNOWN;
    if (in && in != output->tensor.type)
        APPEND(suspect.type, "%s to ", dtype_name(in));
    APPEND(suspect.type, "%s", dtype_name(output->tensor.type));
    return suspect;
}

static size_t suspects_held(const Explanation *explanation)
{
    return explanation->suspect_count < MAX_GROUP ? explanation->suspect_count : MAX_GROUP;
}

static void list_suspects(const Recording *recording, const bool *kept, Explanation *explanation)
{
    for (size_t i = 0; i < recording->operator_count; i++)
        explanation->suspect_count += kept[i];
    size_t room = suspects_held(explanation);
    for (size_t i = recording->operator_count; room > 0; i--)
        if (kept[i - 1])
            explanation->suspects[--room] = suspect_of(recording->operators[i - 1], i - 1);
}

static void name_suspects(Explanation *explanation)
{
    const size_t held = suspects_held(explanation);
    if (held < explanation->suspect_count)
        APPEND(explanation->where, "%u operators, ending with ", explanation->suspect_count);
    for (size_t i = 0; i < held; i++) {
        const Suspect *suspect = &explanation->suspects[i];
        APPEND(explanation->where, "%s%s '%s' (%s",
               i == 0         ? ""
               : i + 1 < held ? ", "
                              : " and ",
               suspect->op, suspect->output, suspect->type);
        if (*suspect->origin)
            APPEND(explanation->where, ", from %s", suspect->origin);
        if (suspect->line)
            APPEND(explanation->where, ", line %u", suspect->line);
        APPEND(explanation->where, ")");
    }
}

/* Otherwise the finding may be about another invocation, or about a replay on other data. */
static bool search_repeats_judge(const Search *search)
{
    const Case *test = search->recording->test;
    const Verdict verdict = search->inquest->finding->verdict;
    return test->invocations.count == 1 && verdict != VERDICT_TIMEOUT &&
           (verdict != VERDICT_WRONG || inquest_demands_bits(search->inquest, test->graph));
}

static void describe_search(const Search *search, Explanation *explanation)
{
    const Verdict verdict = search->inquest->finding->verdict;
    const Suspect *first = explanation->suspects;
    if (explanation->suspect_count == 1)
        APPEND(explanation->where, ", %soperator %u of %u, %s when run alone",
               *first->origin ? "TOSA " : "", first->depth, explanation->operator_count,
               verb_of(verdict, false));
    else if (explanation->suspect_count > 1)
        APPEND(explanation->where, " %s together%s", verb_of(verdict, true),
               search->members_pass ? ", but not alone" : "");
    else if (search->members_pass)
        APPEND(explanation->where, "no operator %s when run alone", verb_of(verdict, false));
    else if (!search->is_out_of_budget && search_repeats_judge(search))
        APPEND(explanation->where, "it did not fail in this way when the graph was run again");
    if (search->is_out_of_budget && explanation->suspect_count != 1)
        APPEND(explanation->where, "%sthe search ended at its limit",
               *explanation->where ? "; " : "");
}

static void make_key(Verdict verdict, Explanation *explanation)
{
    const size_t held = suspects_held(explanation);
    if (explanation->cause_count > 0) {
        APPEND(explanation->key, "matches %s", explanation->causes->phrase);
        if (explanation->cause_count > 1)
            APPEND(explanation->key, ", or another fault");
    } else if (held == 1) {
        APPEND(explanation->key, "%s of %s %s", explanation->suspects->op,
               explanation->suspects->type, verb_of(verdict, false));
    } else if (held > 1 && held == explanation->suspect_count) {
        for (size_t i = 0; i < held; i++)
            APPEND(explanation->key, "%s%s", i ? " + " : "", explanation->suspects[i].op);
        APPEND(explanation->key, " %s together", verb_of(verdict, true));
    } else {
        APPEND(explanation->key, "a graph %s", verb_of(verdict, false));
    }
}

/* Pattern and cause */

static Tensor *recorded(Explainer *explainer, const ValueList *values)
{
    Tensor *tensors =
        arena_allocate(&explainer->arena, values->count, sizeof *tensors, &explainer->error);
    for (size_t i = 0; tensors && i < values->count; i++)
        tensors[i] = explainer->recording.values[values->items[i]->index];
    return tensors;
}

/* The operator that makes an output of the exhibit, with the operands that it had. */
static bool step_behind(Explainer *explainer, const Exhibit *exhibit, const Value *output,
                        Step *step)
{
    const Graph *graph = explainer->recording.test->graph;
    const Value *original = block_find_value(graph_main(graph), output->name);
    const Node *node = original ? original->producer : NULL;
    if (!node || !exhibit->kept || !graph_can_be_cut(graph))
        return false;
    *step = (Step){.graph = graph,
                   .node = node,
                   .in = recorded(explainer, &node->inputs),
                   .out = recorded(explainer, &node->outputs),
                   .invocation = exhibit->invocation,
                   .threads = explainer->inquest->judge->threads,
                   .arena = &explainer->arena,
                   .error = &explainer->error};
    return step->in && step->out;
}

static Dim first_marked(const bool *marks, const Tensor *tensor)
{
    const Dim size = tensor_count(tensor);
    for (Dim i = 0; marks && i < size; i++)
        if (marks[i])
            return i;
    return -1;
}

/* Where a backend may round in its own way, errors far below the largest are taken for that. */
static const bool *mark_different(Explainer *explainer, const Tensor *got, const Tensor *expected,
                                  bool may_round)
{
    const Dim size = tensor_count(got);
    const double least = may_round ? tensor_deviation(got, expected).absolute / NOISE_RATIO : 0;
    bool *marks = arena_allocate(&explainer->arena, (size_t)size, sizeof *marks, &explainer->error);
    for (Dim i = 0; marks && i < size; i++)
        marks[i] = tensor_bits(got, i) != tensor_bits(expected, i) &&
                   distance_between(tensor_real(got, i), tensor_real(expected, i)) >= least;
    return marks;
}

static size_t noisiest(const Tensor *got, const Tensor *expected, size_t count)
{
    size_t worst = 0;
    double lowest = INFINITY;
    for (size_t k = 0; k < count; k++) {
        const double sqnr = tensor_deviation(&got[k], &expected[k]).sqnr;
        if (isnan(sqnr))
            return k;
        worst = sqnr < lowest ? k : worst;
        lowest = fmin(lowest, sqnr);
    }
    return worst;
}

/* With `lenient`, only elements that break its rule are wrong. */
static void describe_output(Explainer *explainer, const Exhibit *exhibit, const Step *lenient,
                            Explanation *explanation)
{
    const ValueList *outputs = &graph_main(exhibit->test->graph)->outputs;
    const Tensor *got = exhibit->got[exhibit->invocation];
    const Tensor *expected = exhibit->expected[exhibit->invocation];
    const bool may_round =
        !lenient && !inquest_demands_bits(explainer->inquest, exhibit->test->graph);
    const size_t start = may_round ? noisiest(got, expected, outputs->count) : 0;
    for (size_t k = start; k < outputs->count; k++) {
        const WrongTensor wrong = {
            outputs->items[k], &got[k], &expected[k],
            lenient ? step_find_broken(lenient, got, k)
                    : mark_different(explainer, &got[k], &expected[k], may_round)};
        const Dim first = first_marked(wrong.is_wrong, wrong.got);
        if (first < 0)
            continue;
        pattern_describe(&wrong, explanation);
        Step step;
        if (step_behind(explainer, exhibit, wrong.value, &step))
            working_show(&step, first, explanation);
        return;
    }
}

static Symptoms symptoms_of(const Explainer *explainer, const Exhibit *exhibit)
{
    return (Symptoms){.trial = {.test = exhibit->test,
                                .expected = exhibit->expected,
                                .threads = explainer->inquest->judge->threads},
                      .got = exhibit->got,
                      .alibis = explainer->alibis,
                      .alibi_count = explainer->alibi_count,
                      .deadline = clock_seconds() + explainer->inquest->seconds / 2};
}

static void keep_draft(const Inquest *inquest, Explanation draft)
{
    make_key(inquest->finding->verdict, &draft);
    if (inquest->keep_draft)
        inquest->keep_draft(inquest->context, &draft);
}

static void examine(Explainer *explainer, const Exhibit *exhibit, bool seeks_cause,
                    Explanation *explanation)
{
    const Graph *graph = exhibit->test->graph;
    /* Where a replay crashed, the graph's outputs may differ in ways that are legal. */
    if (!exhibit->got || explainer->inquest->finding->verdict != VERDICT_WRONG)
        return;
    Symptoms symptoms = symptoms_of(explainer, exhibit);
    Step step;
    if (!inquest_demands_bits(explainer->inquest, graph) && graph_only_operator(graph) &&
        step_behind(explainer, exhibit, graph_main(graph)->outputs.items[0], &step))
        symptoms.lenient = &step;
    describe_output(explainer, exhibit, symptoms.lenient, explanation);
    keep_draft(explainer->inquest, *explanation);
    if (seeks_cause)
        cause_find(&symptoms, explanation);
}

/* The whole */

/* Each suspect has passed alone, which rules out a fault that one of them would show by itself. */
static void gather_alibis(Explainer *explainer, const Explanation *explanation)
{
    const Recording *recording = &explainer->recording;
    for (size_t i = 0; i < suspects_held(explanation); i++) {
        Case *alibi = &explainer->alibis[explainer->alibi_count];
        bool *kept = arena_allocate(&explainer->arena, recording->operator_count, sizeof *kept,
                                    &explainer->error);
        if (!kept)
            return;
        kept[explanation->suspects[i].depth - 1] = true;
        if (recording_cut(recording, kept, true, alibi, &explainer->error) &&
            inquest_demands_bits(explainer->inquest, alibi->graph)) {
            explainer->alibi_count++;
        } else {
            case_release(alibi);
            *alibi = (Case){0};
        }
    }
}

static void narrow(Explainer *explainer, const Exhibit *whole, Explanation *explanation)
{
    const Recording *recording = &explainer->recording;
    Explanation outline = *explanation;
    examine(explainer, whole, false, &outline);
    Search search = {.inquest = explainer->inquest,
                     .recording = recording,
                     .explanation = explanation,
                     .deadline = explainer->deadline};
    search_locate(&search);
    Part *part = &search.failing;
    if (part->test.graph)
        list_suspects(recording, part->kept, explanation);
    name_suspects(explanation);
    describe_search(&search, explanation);
    if (search.members_pass && whole->got)
        gather_alibis(explainer, explanation);

    const Exhibit narrowed = {&part->test, &part->expected, part->got ? &part->got : NULL, 0,
                              part->kept};
    examine(explainer, part->test.graph ? &narrowed : whole, true, explanation);
    /* Several operators with one fault can give the evidence that a single one does not. */
    if (part->test.graph && part->got && whole->got && explanation->cause_count == 0 &&
        recording->operator_count <= MAX_OPERATORS_RETRIED) {
        const Symptoms of_part = symptoms_of(explainer, &narrowed);
        Symptoms symptoms = symptoms_of(explainer, whole);
        symptoms.part = &of_part;
        cause_find(&symptoms, explanation);
    }
    keep_draft(explainer->inquest, *explanation);
    if (whole->got)
        search_survey_depths(&search);
    case_release(&part->test);
    for (size_t i = 0; i < explainer->alibi_count; i++)
        case_release(&explainer->alibis[i]);
}

static bool makes_every_output(const Node *node, const Graph *graph)
{
    const ValueList *outputs = &graph_main(graph)->outputs;
    for (size_t i = 0; i < outputs->count; i++)
        if (outputs->items[i]->producer != node)
            return false;
    return true;
}

static void explain_recorded(Explainer *explainer, Explanation *explanation)
{
    const Inquest *inquest = explainer->inquest;
    const Judge *judge = inquest->judge;
    const size_t count = explainer->recording.operator_count;
    Exhibit whole = {&judge->test, judge->expected, judge->got, inquest->finding->invocation, NULL};
    explanation->operator_count = (uint32_t)count;
    if (count > 1 && inquest->backend && inquest->may_run_backend &&
        graph_can_be_cut(judge->test.graph)) {
        narrow(explainer, &whole, explanation);
        return;
    }
    static const bool THE_ONLY_ONE = true;
    if (count == 1 && makes_every_output(explainer->recording.operators[0], judge->test.graph)) {
        whole.kept = &THE_ONLY_ONE;
        list_suspects(&explainer->recording, whole.kept, explanation);
        name_suspects(explanation);
    }
    examine(explainer, &whole, true, explanation);
}

bool explain_failure(const Inquest *inquest, Explanation *explanation)
{
    const Judge *judge = inquest->judge;
    const Finding *finding = inquest->finding;
    /* Then a decoder is wrong, an input was changed or a result is missing, as the finding says. */
    if (finding->verdict == VERDICT_WRONG && !judge->got)
        return false;
    *explanation = (Explanation){0};
    Explainer explainer = {.inquest = inquest, .deadline = clock_seconds() + inquest->seconds};
    /* With variables, an invocation cannot be run apart from those before it. */
    const size_t invocation = graph_can_be_cut(judge->test.graph) ? finding->invocation : 0;
    const bool ok = recording_make(&explainer.arena, &judge->test, invocation, judge->threads,
                                   &explainer.recording, &explainer.error);
    if (ok)
        explain_recorded(&explainer, explanation);
    arena_release(&explainer.arena);
    make_key(finding->verdict, explanation);
    return ok;
}
