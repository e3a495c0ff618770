#include "harness/reduce/kind.h"

#include <string.h>

#include "harness/faults/fault.h"
#include "harness/reduce/draft.h"

/* Sizes, lines and temporary folders change with the case, but an exit status does not. */
static void add_gist(FailureKind *kind, const char *text)
{
    char words[sizeof kind->gist], *rest = NULL;
    snprintf(words, sizeof words, "%s", text);
    const char *previous = "";
    for (char *word = strtok_r(words, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest)) {
        const size_t used = strlen(kind->gist);
        if (!strpbrk(word, "0123456789/") || strcmp(previous, "status") == 0)
            snprintf(kind->gist + used, sizeof kind->gist - used, "%s ", word);
        previous = word;
    }
}

FailureKind failure_kind_of(const Attempt *attempt)
{
    const Finding *finding = &attempt->finding;
    FailureKind kind = {.verdict = finding->verdict, .is_illegal = attempt->is_illegal};
    if (kind.verdict == VERDICT_WRONG && !kind.is_illegal) {
        /* The message names an output, which changes. Without outputs, an input was overwritten
         * or a result was left out. */
        add_gist(&kind, attempt->actual ? "values" : finding->difference.count ? "input" : "none");
        return kind;
    }
    add_gist(&kind, finding->message);
    if (kind.verdict == VERDICT_CRASH || kind.verdict == VERDICT_REFUSED_LEGAL)
        add_gist(&kind, attempt->cry);
    return kind;
}

static bool fault_explains(const Fault *fault, const Case *test, const Attempt *attempt)
{
    if (!attempt->actual || !fault_concerns_graph(fault, test->graph))
        return false;
    const Backend faulty = backend_with_fault(fault);
    const Trial trial = {test, attempt->actual, .backend = &faulty};
    Arena arena = {0};
    Finding finding;
    Tensor **outputs = trial_run(&trial, &arena, &finding);
    const bool same = outputs && trial_compare_bits(&trial, outputs).verdict == VERDICT_EXACT;
    arena_release(&arena);
    return same;
}

void failure_kind_learn(FailureKind *kind, const Case *test, const Attempt *attempt)
{
    enum { MOST_ELEMENTS = 1 << 14 };
    if (kind->knows_faults || !attempt->actual || case_size(test).elements > MOST_ELEMENTS)
        return;
    kind->knows_faults = true;
    for (size_t i = 0; fault_at(i) && kind->fault_count < MAX_KIND_FAULTS; i++)
        if (fault_explains(fault_at(i), test, attempt))
            kind->faults[kind->fault_count++] = i;
}

bool failure_is_of_kind(const FailureKind *kind, const Case *test, const Attempt *attempt)
{
    const FailureKind other = failure_kind_of(attempt);
    if (other.verdict != kind->verdict || other.is_illegal != kind->is_illegal ||
        strcmp(other.gist, kind->gist) != 0)
        return false;
    for (size_t i = 0; i < kind->fault_count; i++)
        if (fault_explains(fault_at(kind->faults[i]), test, attempt))
            return true;
    return kind->fault_count == 0;
}
