/* The tokens of JSON5. */
#pragma once

#include <locale.h>

#include "formats/buffer.h"
#include "formats/document.h"
#include "formats/text.h"

typedef struct {
    Arena *arena; /* gets the strings */
    Error *error;
    const char *source;
    locale_t c_locale;
    Buffer token;
    Text text;
} Lexer;

/* A null item at the current place. */
Item lexer_here(const Lexer *lexer);

/* Passes over `c` if it is next. */
bool lexer_accept(Lexer *lexer, int32_t c);

/* Reports that `wanted` is not next, and returns false. */
bool lexer_expected(Lexer *lexer, const char *wanted);

/* White space and comments. */
bool lexer_skip_space(Lexer *lexer);

bool lexer_read_key(Lexer *lexer, const char **key);

/* Anything but an array or an object. Sets the item's kind and value. */
bool lexer_read_scalar(Lexer *lexer, Item *item);

/* A shortcut through the elements of a byte list: appends those that are plain decimals followed
 * by a comma, and stops before anything else. */
bool lexer_read_bytes(Lexer *lexer, Buffer *bytes);
