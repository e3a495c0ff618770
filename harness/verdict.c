#include "harness/verdict.h"

static const struct {
    const char *name;
    Outcome outcome;
} VERDICTS[VERDICT_COUNT] = {
    [VERDICT_INCONCLUSIVE] = {"inconclusive", OUTCOME_SKIPPED},
    [VERDICT_UNSUPPORTED] = {"unsupported", OUTCOME_SKIPPED},
    [VERDICT_UNPREDICTABLE] = {"unpredictable", OUTCOME_SKIPPED},
    [VERDICT_EXACT] = {"exact", OUTCOME_PASSED},
    [VERDICT_WITHIN_TOLERANCE] = {"within-tolerance", OUTCOME_PASSED},
    [VERDICT_REJECTED] = {"rejected", OUTCOME_PASSED},
    [VERDICT_WRONG] = {"wrong", OUTCOME_FAILED},
    [VERDICT_ACCEPTED_ILLEGAL] = {"accepted-illegal", OUTCOME_FAILED},
    [VERDICT_REFUSED_LEGAL] = {"refused-legal", OUTCOME_FAILED},
    [VERDICT_CRASH] = {"crash", OUTCOME_FAILED},
    [VERDICT_TIMEOUT] = {"timeout", OUTCOME_FAILED},
};

const char *verdict_name(Verdict verdict)
{
    return VERDICTS[verdict].name;
}

const char *outcome_name(Outcome outcome)
{
    static const char *const NAMES[OUTCOME_COUNT] = {"passed", "failed", "skipped"};
    return NAMES[outcome];
}

Outcome verdict_outcome(Verdict verdict)
{
    return VERDICTS[verdict].outcome;
}

bool verdict_read(const Item *object, Verdict *verdict, Error *error)
{
    const char *names[VERDICT_COUNT + 1] = {0};
    for (Verdict each = 0; each < VERDICT_COUNT; each++)
        names[each] = VERDICTS[each].name;
    const Item *item = item_required(object, "verdict", error);
    int index = 0;
    if (!item || !item_choice(item, names, &index, error))
        return false;
    *verdict = (Verdict)index;
    return true;
}
