#include "formats/dfloat11/patterns.h"

#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/limits.h"

enum { FIRST_ALLOWANCE = 64, MATCH_HEAP_KIB = 16384 };

struct PatternSet {
    const DFloatConfig *config;
    size_t count;
    pcre2_code **codes;
    pcre2_match_context *limits;
    pcre2_match_data *match;
    uint64_t steps_left; /* for all matches, since both patterns and modules may be many */
};

static void release_set(void *resource)
{
    PatternSet *set = resource;
    for (size_t i = 0; i < set->count; i++)
        pcre2_code_free(set->codes[i]);
    pcre2_match_context_free(set->limits);
    pcre2_match_data_free(set->match);
}

static bool fail_pattern(const PatternSet *set, size_t index, int cause, Error *error)
{
    PCRE2_UCHAR text[256];
    pcre2_get_error_message(cause, text, sizeof text);
    const bool is_limit = cause == PCRE2_ERROR_HEAPLIMIT || cause == PCRE2_ERROR_NOMEMORY;
    return FAIL(error, is_limit ? STATUS_LIMIT : STATUS_BAD_INPUT, "%s: pattern '%.200s': %s",
                set->config->path, set->config->patterns.items[index].expression,
                (const char *)text);
}

static bool compile_all(PatternSet *set, Error *error)
{
    set->limits = pcre2_match_context_create(NULL);
    set->match = pcre2_match_data_create(1, NULL);
    if (!set->limits || !set->match)
        return FAIL_OUT_OF_MEMORY(error);
    pcre2_set_heap_limit(set->limits, MATCH_HEAP_KIB);
    /* As Python's re.fullmatch. */
    const uint32_t options = PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_UTF | PCRE2_UCP;
    for (size_t i = 0; i < set->count; i++) {
        int cause;
        PCRE2_SIZE offset;
        set->codes[i] = pcre2_compile((PCRE2_SPTR)set->config->patterns.items[i].expression,
                                      PCRE2_ZERO_TERMINATED, options, &cause, &offset, NULL);
        if (!set->codes[i])
            return fail_pattern(set, i, cause, error);
    }
    return true;
}

PatternSet *patterns_compile(Arena *arena, const DFloatConfig *config, Error *error)
{
    PatternSet *set = arena_allocate(arena, 1, sizeof *set, error);
    if (!set)
        return NULL;
    set->config = config;
    set->steps_left = limit_of(LIMIT_PATTERN_STEPS);
    set->count = config->patterns.count;
    set->codes = arena_allocate(arena, set->count + 1, sizeof(pcre2_code *), error);
    return set->codes && arena_defer(arena, release_set, set, error) && compile_all(set, error)
               ? set
               : NULL;
}

/* PCRE2 does not say how many steps it took, so each try is charged all that it was allowed. */
static int match_within_budget(PatternSet *set, size_t index, const char *module)
{
    int result = PCRE2_ERROR_MATCHLIMIT;
    for (uint64_t allowed = FIRST_ALLOWANCE; result == PCRE2_ERROR_MATCHLIMIT && set->steps_left;
         allowed *= 2) {
        allowed = allowed < set->steps_left ? allowed : set->steps_left;
        allowed = allowed < UINT32_MAX ? allowed : UINT32_MAX;
        set->steps_left -= allowed;
        pcre2_set_match_limit(set->limits, (uint32_t)allowed);
        result = pcre2_match(set->codes[index], (PCRE2_SPTR)module, strlen(module), 0, 0,
                             set->match, set->limits);
    }
    return result;
}

bool pattern_matches(PatternSet *set, size_t index, const char *module, bool *matches, Error *error)
{
    const int result = match_within_budget(set, index, module);
    if (result == PCRE2_ERROR_MATCHLIMIT)
        return FAIL(error, STATUS_LIMIT, "%s: pattern '%.200s': matching '%.200s' goes %s",
                    set->config->path, set->config->patterns.items[index].expression, module,
                    past_limit(LIMIT_PATTERN_STEPS).text);
    *matches = result >= 0;
    return *matches || result == PCRE2_ERROR_NOMATCH || fail_pattern(set, index, result, error);
}

static bool have_same_entries(const ModulePattern *a, const ModulePattern *b)
{
    bool same = a->entries.count == b->entries.count;
    for (size_t i = 0; same && i < a->entries.count; i++)
        same = strcmp(a->entries.items[i], b->entries.items[i]) == 0;
    return same;
}

bool patterns_find(PatternSet *set, const char *module, const ModulePattern **pattern, Error *error)
{
    const ModulePattern *patterns = set->config->patterns.items;
    size_t found = set->count;
    for (size_t i = 0; i < set->count; i++) {
        bool matches;
        if (!pattern_matches(set, i, module, &matches, error))
            return false;
        if (matches && found < i && !have_same_entries(&patterns[found], &patterns[i]))
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s: the patterns '%s' and '%s' both match '%s', with different lists",
                        set->config->path, patterns[found].expression, patterns[i].expression,
                        module);
        found = matches ? i : found;
    }
    *pattern = found < set->count ? &patterns[found] : NULL;
    return true;
}
