/* Matches modules against a config's patterns. Only patterns.c needs PCRE2, and the public library
 * must not reach it. */
#pragma once

#include "formats/dfloat11/config.h"

typedef struct PatternSet PatternSet;

/* The result lives in `arena`, needs `config` as long, and serves one thread at a time. */
PatternSet *patterns_compile(Arena *arena, const DFloatConfig *config, Error *error);

/* Whether the config's pattern `index` matches all of `module`. */
bool pattern_matches(PatternSet *set, size_t index, const char *module, bool *matches,
                     Error *error);

/* The pattern of a module, or NULL. It is an error if two with different entries match. */
bool patterns_find(PatternSet *set, const char *module, const ModulePattern **pattern,
                   Error *error);
