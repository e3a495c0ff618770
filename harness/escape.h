/* Makes text from files and backends safe to show. The result is always valid UTF-8: a byte that
 * cannot stay is written as \xNN. */
#pragma once

#include <stdio.h>

#include "base/memory.h"

typedef enum {
    ESCAPE_UTF8,     /* only what is not UTF-8 */
    ESCAPE_TERMINAL, /* also control characters, line ends included */
    ESCAPE_XML,      /* also markup; tabs and line feeds become references; fit for attributes */
    ESCAPE_YAML,     /* for the inside of "..." */
    ESCAPE_SHELL,    /* for the inside of $'...' */
    ESCAPE_SCRIPT,   /* for the inside of a JSON string in HTML; tabs and line feeds stay */
} Escaping;

/* Whether ESCAPE_TERMINAL leaves it as it is. */
bool text_is_printable(const char *text);

void escape_print(FILE *stream, const char *text, Escaping escaping);
char *escape_copy(Arena *arena, const char *text, Escaping escaping, Error *error);
