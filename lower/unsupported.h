/* The message that lists a source model's unsupported operators. */
#pragma once

#include "base/memory.h"

enum { MOST_UNSUPPORTED_KINDS = 64, MOST_UNSUPPORTED_PLACES = 8 };

typedef struct {
    const char *type;
    const char *engine; /* if that is the trouble, or NULL */
    bool has_lines;
    size_t count;
    size_t places[MOST_UNSUPPORTED_PLACES];
} UnsupportedKind;

/* All zeros is the empty list. */
typedef struct {
    UnsupportedKind kinds[MOST_UNSUPPORTED_KINDS];
    size_t count, total;
} Unsupported;

/* An operator without a `line` is known by its `index`, counted from 0. */
void unsupported_add(Unsupported *all, const char *type, const char *engine, uint32_t line,
                     size_t index);

/* Fails unless the list is empty. */
bool unsupported_check_none(const Unsupported *all, const char *source, Error *error);
