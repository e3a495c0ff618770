#include "harness/backends/claims.h"

#include <string.h>

#include "base/suggest.h"

/* -1 on failure. */
static int choose(const char *word, const char *const *names, int count, Error *error)
{
    Suggestion suggestion = {.word = word};
    char all[256] = "";
    for (int i = 0; i < count; i++) {
        if (strcmp(word, names[i]) == 0)
            return i;
        suggestion_consider(&suggestion, names[i]);
        snprintf(all + strlen(all), sizeof all - strlen(all), "%s%s", i ? ", " : "", names[i]);
    }
    error_set(error, STATUS_BAD_INPUT, "'%s' is not one of %s%s", word, all, suggestion.text);
    return -1;
}

bool claim_name(Backend *backend, const char *word, Error *error)
{
    size_t length = 0;
    while ((unsigned char)word[length] >= ' ' && word[length] != '\x7f')
        length++;
    backend->name = word;
    return (length > 0 && length < BACKEND_NAME_SIZE && !word[length]) ||
           FAIL(error, STATUS_BAD_INPUT, "must have 1 to %d bytes, and no control character",
                BACKEND_NAME_SIZE - 1);
}

bool claim_graph(Backend *backend, const char *word, Error *error)
{
    static const char *const FORMATS[] = {"tosa", "json", "mlir"};
    static const char *const FILES[] = {"test.tosa", "test.json", "test.mlir"};
    const int format = choose(word, FORMATS, COUNT_OF(FORMATS), error);
    if (format >= 0)
        backend->graph_file = FILES[format];
    return format >= 0;
}

bool claim_version(Backend *backend, const char *word, Error *error)
{
    return version_named(word, &backend->version, error) || FAIL_IN(error, "'%s'", word);
}

static bool claim_feature(Backend *backend, const char *word, int first, int end, Error *error)
{
    const int index = choose(word, FEATURE_NAMES + first, end - first, error);
    if (index >= 0)
        backend->features |= 1U << (first + index);
    return index >= 0;
}

bool claim_profile(Backend *backend, const char *word, Error *error)
{
    return claim_feature(backend, word, 0, __builtin_popcount(ALL_PROFILES), error);
}

bool claim_extension(Backend *backend, const char *word, Error *error)
{
    return claim_feature(backend, word, __builtin_popcount(ALL_PROFILES), FEATURE_COUNT, error);
}

bool claim_level(Backend *backend, const char *word, Error *error)
{
    const int level = choose(word, LEVEL_NAMES, LEVEL_COUNT, error);
    if (level >= 0)
        backend->level = (Level)level;
    return level >= 0;
}
