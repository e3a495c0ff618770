/* The tokens of MLIR text. A failure is sticky: the first error is kept, and from then on the text
 * seems to have ended. */
#pragma once

#include "base/names.h"

/* Where a token starts. `at` is NULL for something that the text leaves out. */
typedef struct {
    const char *at;
    uint32_t line;
} MlirPlace;

typedef LIST(MlirPlace) MlirPlaces;

typedef enum {
    MLIR_END,
    MLIR_WORD,
    MLIR_INTEGER, /* decimal or hexadecimal, without a sign */
    MLIR_FLOAT,
    MLIR_STRING,
    MLIR_PUNCTUATION,
    MLIR_VALUE = '%',
    MLIR_SYMBOL = '@',
    MLIR_LABEL = '^',
    MLIR_HASH_NAME = '#', /* an attribute's alias or dialect, or the number of a result */
    MLIR_TYPE_NAME = '!',
} MlirTokenKind;

typedef struct {
    const char *source, *start, *end;
    Arena *arena; /* for what lasts only as long as the reading */
    Error *error;
    bool failed;
    int depth;
    NameTable aliases;   /* MlirPlace by name, with its '#' or '!' */
    NameTable resources; /* MlirPlace of the hexadecimal string, by key */

    /* The current token. */
    MlirTokenKind kind;
    MlirPlace place;
    size_t length;
} MlirLexer;

void mlir_fail(MlirLexer *lexer, MlirPlace place, Status status, const char *format, ...)
    PRINTF_LIKE(4);
void mlir_fail_expected(MlirLexer *lexer, const char *what);

/* For a call that reports into the lexer's error: makes its failure the lexer's. */
bool mlir_check(MlirLexer *lexer, bool succeeded);

#define MLIR_PUSH(lexer, arena, list, item) \
    (!(lexer)->failed && mlir_check(lexer, LIST_PUSH(arena, list, item, (lexer)->error)))

/* Makes the first token at or after `place` the current one. */
void mlir_seek(MlirLexer *lexer, MlirPlace place);
void mlir_next(MlirLexer *lexer);

/* While the current token is an alias, goes to what it stands for. */
void mlir_follow_aliases(MlirLexer *lexer);

/* Seeks, and follows aliases. */
void mlir_open(MlirLexer *lexer, MlirPlace place);

bool mlir_at(const MlirLexer *lexer, const char *text);
bool mlir_accept(MlirLexer *lexer, const char *text);
void mlir_expect(MlirLexer *lexer, const char *text);

/* For `for (size_t i = 0; mlir_list_continues(lexer, i, ")"); i++)`. Takes the commas and the
 * closing bracket. */
bool mlir_list_continues(MlirLexer *lexer, size_t index, const char *closing);

/* Counts one more level of brackets, or fails. The caller ends it with `depth--`. */
void mlir_descend(MlirLexer *lexer);

/* Passes an opening bracket and everything up to its partner. */
void mlir_skip_group(MlirLexer *lexer);

/* These take the current token, and give "" or nothing on failure. */
const char *mlir_take(MlirLexer *lexer, MlirTokenKind kind, const char *what); /* as written */
Bytes mlir_take_bytes(MlirLexer *lexer);      /* of a string, a word or a symbol, unescaped */
const char *mlir_take_name(MlirLexer *lexer); /* the same, but without zero bytes */
uint64_t mlir_take_unsigned(MlirLexer *lexer);

/* The value of a hexadecimal digit, plus one. Zero for any other character. */
extern const uint8_t MLIR_DIGITS[256];
