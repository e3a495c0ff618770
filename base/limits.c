#include "base/limits.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"

#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)
#define TIB (UINT64_C(1) << 40)
#define MILLION UINT64_C(1000000)
#define TRILLION UINT64_C(1000000000000)

/* Each `most` leaves room to add to an amount, or to scale it, in 64 bits. */
const LimitRow LIMITS[LIMIT_COUNT] = {
    [LIMIT_NESTING] = {"nesting", 200, 32, DEEPEST_NESTING, false,
                       "brackets, messages or aliases inside one another in a file"},
    [LIMIT_RANK] = {"rank", 32, 32, 32, false, "axes of a tensor"},
    [LIMIT_TENSOR_BYTES] = {"tensor-bytes", 16 * GIB, MIB, TIB, true, "one tensor or buffer"},
    [LIMIT_CONSTANT_BYTES] = {"constant-bytes", 16 * GIB, MIB, 1024 * TIB, true,
                              "all constants of an MLIR file, or all that folding adds to a graph"},
    [LIMIT_MEMORY] = {"memory", 0, 16 * MIB, 1024 * TIB, true,
                      "all that one process of the program allocates"},
    [LIMIT_LOOP_ITERATIONS] = {"loop-iterations", 10 * MILLION, 1, TRILLION, false,
                               "iterations of all loops in one invocation"},
    [LIMIT_NESTED_OPERATORS] = {"nested-operators", 100 * MILLION, 1, TRILLION, false,
                                "operators run inside loops and branches in one invocation"},
    [LIMIT_ALIAS_BYTES] = {"alias-bytes", 16 * MIB, 0, TIB, true,
                           "the text that the aliases of a YAML file stand for"},
    [LIMIT_PATTERN_STEPS] = {"pattern-steps", 100 * MILLION, 1, TRILLION, false,
                             "steps to match all patterns of a DFloat11 model"},
    [LIMIT_PINNED_ELEMENTS] = {"pinned-elements", 16 * MILLION, 1, TRILLION, false,
                               "elements that a suite's attributes may add to a tensor"},
};

static const char UNITS[] = "KMGT"; /* each 1024 times the one before */

typedef struct {
    Limit limit;
    uint64_t value;
} Setting;

LimitText limit_amount_text(Limit limit, uint64_t amount)
{
    char unit[2] = "";
    for (size_t i = 0; LIMITS[limit].is_size && UNITS[i] && amount && amount % 1024 == 0; i++) {
        amount /= 1024;
        unit[0] = UNITS[i];
    }
    LimitText result;
    snprintf(result.text, sizeof result.text, "%" PRIu64 "%s", amount, unit);
    return result;
}

static bool find_limit(const char *text, size_t length, Limit *limit, Error *error)
{
    char name[64];
    snprintf(name, sizeof name, "%.*s", length < sizeof name ? (int)length : (int)sizeof name,
             text);
    for (*limit = 0; *limit < LIMIT_COUNT; ++*limit)
        if (strcmp(name, LIMITS[*limit].name) == 0)
            return true;

    Suggestion suggestion = {.word = name};
    char known[256] = "; the limits are";
    for (Limit each = 0; each < LIMIT_COUNT; each++) {
        suggestion_consider(&suggestion, LIMITS[each].name);
        const size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s %s", each ? "," : "", LIMITS[each].name);
    }
    return FAIL(error, STATUS_BAD_INPUT, "unknown limit '%s'%s", name,
                *suggestion.text ? suggestion.text : known);
}

static bool read_amount(const LimitRow *row, const char *text, const char *end, uint64_t *amount)
{
    const char *next = text;
    for (*amount = 0; next < end && isdigit((unsigned char)*next) && *amount <= row->most; next++)
        *amount = *amount * 10 + (uint64_t)(*next - '0');
    if (next == text)
        return false;
    const char *unit = row->is_size && next < end ? strchr(UNITS, *next) : NULL;
    const int shift = unit ? 10 * (int)(unit - UNITS + 1) : 0;
    if (next + (unit != NULL) != end || *amount > row->most >> shift)
        return false;
    *amount <<= shift;
    return *amount >= row->least;
}

/* Moves `text` past the setting and its comma, even if it is bad. */
static bool take_setting(const char **text, Setting *setting, Error *error)
{
    const char *name = *text, *equals = name + strcspn(name, "=,"), *end = strchrnul(name, ',');
    *text = end + (*end == ',');
    if (!find_limit(name, (size_t)(equals - name), &setting->limit, error))
        return false;
    const LimitRow *row = &LIMITS[setting->limit];
    const char *value = equals + (equals < end);
    if (read_amount(row, value, end, &setting->value))
        return true;
    if (row->least == row->most)
        return FAIL(error, STATUS_BAD_INPUT, "%s is fixed at %" PRIu64, row->name, row->most);
    return FAIL(error, STATUS_BAD_INPUT, "%s must be a whole number from %s to %s%s, not '%.*s'",
                row->name, limit_amount_text(setting->limit, row->least).text,
                limit_amount_text(setting->limit, row->most).text,
                row->is_size ? " (bytes, or with K, M, G or T)" : "", (int)(end - value), value);
}

static const char *environment_settings(void)
{
    const char *settings = getenv(LIMITS_VARIABLE);
    return settings ? settings : "";
}

uint64_t limit_of(Limit limit)
{
    uint64_t value = LIMITS[limit].usual;
    for (const char *next = environment_settings(); *next;) {
        Setting setting;
        Error ignored;
        if (take_setting(&next, &setting, &ignored) && setting.limit == limit)
            value = setting.value;
    }
    return value;
}

LimitText past_limit(Limit limit)
{
    const LimitRow *row = &LIMITS[limit];
    const uint64_t value = limit_of(limit);
    char advice[96] = "the most that it can be";
    if (value < row->most)
        snprintf(advice, sizeof advice, "raise it with --limit %s=%s, or in " LIMITS_VARIABLE,
                 row->name, row->is_size ? "SIZE" : "N");
    LimitText result;
    snprintf(result.text, sizeof result.text, "past the limit %.20s=%.20s (%s)", row->name,
             limit_amount_text(limit, value).text, advice);
    return result;
}

bool limits_check(const char *settings, Error *error)
{
    Setting setting;
    while (*settings)
        if (!take_setting(&settings, &setting, error))
            return false;
    return true;
}

bool limits_check_environment(Error *error)
{
    return limits_check(environment_settings(), error) || FAIL_IN(error, LIMITS_VARIABLE);
}
