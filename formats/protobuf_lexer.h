/* The tokens of a protocol buffer's text form. */
#pragma once

#include "base/memory.h"

/* Any other token is one byte, which is its kind. */
enum { PROTO_TOKEN_END = 256, PROTO_TOKEN_WORD, PROTO_TOKEN_NUMBER, PROTO_TOKEN_STRING };

/* The current token and what follows it. A copy is a bookmark. */
typedef struct {
    int kind;
    Bytes token; /* a string that is not closed is only its quote, of that kind */
    uint32_t line;
    const uint8_t *line_start, *end;
} ProtoLexer;

/* At the first token, past a byte order mark. */
ProtoLexer proto_lexer_open(Bytes content);
void proto_lexer_advance(ProtoLexer *lexer);

/* Advances if the token is of this kind. */
bool proto_lexer_accept(ProtoLexer *lexer, int kind);

bool proto_token_is(const ProtoLexer *lexer, const char *text);
size_t proto_token_column(const ProtoLexer *lexer);

/* Each is false if the token is no such number. Neither has a sign. */
bool proto_token_integer(const ProtoLexer *lexer, uint64_t *value);
bool proto_token_is_decimal(const ProtoLexer *lexer);

/* Adds a string's bytes, which are fewer than the token's, at `*out` and moves that on. A faulty
 * escape fails, and becomes the token. */
bool proto_token_unescape(ProtoLexer *lexer, uint8_t **out, Error *error);
