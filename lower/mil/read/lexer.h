/* The tokens of MIL text. Failures are sticky: after the first, every token is the end. */
#pragma once

#include <locale.h>

#include "formats/text.h"

typedef enum { MIL_TOKEN_END, MIL_TOKEN_MARK, MIL_TOKEN_WORD, MIL_TOKEN_STRING } MilTokenKind;

typedef struct {
    uint32_t line, column;
} MilPlace;

typedef struct {
    MilTokenKind kind; /* a word is a name or a number */
    LIST(char) token;  /* terminated; a string has no quotes or escapes */
    MilPlace place;
    bool failed;
    Arena *arena;
    const char *source;
    Error *error;
    locale_t c_locale;
    size_t size; /* of the whole text */
    Text text;
} MilLexer;

/* Reads the first token. */
void mil_lexer_start(MilLexer *lexer, Bytes content);
void mil_next(MilLexer *lexer);

void mil_fail_at(MilLexer *lexer, MilPlace place, Status status, const char *format, ...)
    PRINTF_LIKE(4);
void mil_fail_expected(MilLexer *lexer, const char *wanted);

/* Takes over the failure of a function that was given the lexer's error. Returns `ok`. */
bool mil_check(MilLexer *lexer, bool ok);

/* These look for a mark or a word. */
bool mil_sees(const MilLexer *lexer, const char *text);
bool mil_accept(MilLexer *lexer, const char *text);
void mil_expect(MilLexer *lexer, const char *text);

/* For loops over a list after its opening bracket: whether item `index` follows. Passes over the
 * comma before it, or else over `close`. */
bool mil_list_continues(MilLexer *lexer, size_t index, const char *close);

/* A copy of a word or a string in the arena, or "" on failure. */
const char *mil_take(MilLexer *lexer, MilTokenKind kind, const char *wanted);

/* Digits alone. */
uint64_t mil_take_unsigned(MilLexer *lexer, uint64_t most, const char *wanted);

/* Passes over one token, or over brackets with all that they hold. */
void mil_skip(MilLexer *lexer);
