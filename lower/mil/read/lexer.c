#include "lower/mil/read/lexer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"

bool mil_check(MilLexer *lexer, bool ok)
{
    if (!ok) {
        lexer->failed = true;
        lexer->kind = MIL_TOKEN_END;
    }
    return ok;
}

void mil_fail_at(MilLexer *lexer, MilPlace place, Status status, const char *format, ...)
{
    if (lexer->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(lexer->error, status, format, arguments);
    va_end(arguments);
    mil_check(lexer, FAIL_IN(lexer->error, "%s:%" PRIu32 ":%" PRIu32, lexer->source, place.line,
                             place.column));
}

void mil_fail_expected(MilLexer *lexer, const char *wanted)
{
    const char quote = lexer->kind == MIL_TOKEN_STRING ? '"' : '\'';
    if (lexer->kind == MIL_TOKEN_END)
        mil_fail_at(lexer, lexer->place, STATUS_BAD_INPUT, "expected %s, but the file ends",
                    wanted);
    else
        mil_fail_at(lexer, lexer->place, STATUS_BAD_INPUT, "expected %s, not %c%.60s%c", wanted,
                    quote, lexer->token.items, quote);
}

static MilPlace here(const MilLexer *lexer)
{
    return (MilPlace){lexer->text.line, lexer->text.column};
}

static bool is_among(int32_t c, const char *set)
{
    return c > 0 && c < 0x80 && strchr(set, c);
}

static bool is_word_part(int32_t c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           is_among(c, "_@.");
}

static void append(MilLexer *lexer, int32_t c)
{
    uint8_t bytes[4];
    const size_t count = utf8_encode(c, bytes);
    for (size_t i = 0; i < count && !lexer->failed; i++)
        mil_check(lexer, LIST_PUSH(lexer->arena, &lexer->token, (char)bytes[i], lexer->error));
}

static int32_t keep_character(MilLexer *lexer)
{
    const int32_t c = lexer->text.current;
    append(lexer, c);
    text_advance(&lexer->text);
    return c;
}

static void fail_character(MilLexer *lexer)
{
    const int32_t c = lexer->text.current;
    if (c == TEXT_INVALID)
        mil_fail_at(lexer, here(lexer), STATUS_BAD_INPUT, "the text is not valid Unicode");
    else if (c > ' ' && c < 0x7f)
        mil_fail_at(lexer, here(lexer), STATUS_BAD_INPUT, "unexpected character '%c'", (char)c);
    else
        mil_fail_at(lexer, here(lexer), STATUS_BAD_INPUT, "unexpected character U+%04X",
                    (unsigned)c);
}

static void skip_comment(MilLexer *lexer)
{
    Text *text = &lexer->text;
    const MilPlace start = here(lexer);
    text_advance(text);
    if (text->current == '/') {
        while (text->current >= 0 && !is_line_break(text->current))
            text_advance(text);
        return;
    }
    if (text->current != '*') {
        mil_fail_at(lexer, start, STATUS_BAD_INPUT, "unexpected character '/'");
        return;
    }
    text_advance(text);
    for (int32_t last = 0; text->current >= 0 && (last != '*' || text->current != '/');
         text_advance(text))
        last = text->current;
    if (text->current == TEXT_END)
        mil_fail_at(lexer, start, STATUS_BAD_INPUT, "the comment does not end");
    text_advance(text);
}

static void read_string(MilLexer *lexer)
{
    static const char ESCAPES[] = "\"'\\/nrt", MEANINGS[] = "\"'\\/\n\r\t";
    Text *text = &lexer->text;
    for (text_advance(text); !lexer->failed && text->current != '"'; text_advance(text)) {
        const bool is_escaped = text->current == '\\';
        if (is_escaped)
            text_advance(text);
        const int32_t c = text->current;
        if (c == TEXT_END || c == '\n' || c == '\r')
            mil_fail_at(lexer, lexer->place, STATUS_BAD_INPUT, "the string does not end");
        else if (c <= 0)
            fail_character(lexer);
        else if (is_escaped && !is_among(c, ESCAPES))
            mil_fail_at(lexer, here(lexer), STATUS_BAD_INPUT, "unknown escape in a string");
        else
            append(lexer, is_escaped ? MEANINGS[strchr(ESCAPES, c) - ESCAPES] : c);
    }
    text_advance(text);
}

static MilTokenKind read_token(MilLexer *lexer)
{
    const Text *text = &lexer->text;
    if (text->current == TEXT_END)
        return MIL_TOKEN_END;
    if (text->current == '"') {
        read_string(lexer);
        return MIL_TOKEN_STRING;
    }
    if (is_among(text->current, "()[]{}<>,=;?")) {
        keep_character(lexer);
        return MIL_TOKEN_MARK;
    }
    if (!is_word_part(text->current) && !is_among(text->current, "+-")) {
        fail_character(lexer);
        return MIL_TOKEN_END;
    }
    int32_t last = keep_character(lexer);
    if (last == '-' && text->current == '>') {
        keep_character(lexer);
        return MIL_TOKEN_MARK;
    }
    const bool is_number = is_among(last, "+-.0123456789");
    while (is_word_part(text->current) ||
           (is_number && is_among(last, "eEpP") && is_among(text->current, "+-")))
        last = keep_character(lexer);
    return MIL_TOKEN_WORD;
}

void mil_next(MilLexer *lexer)
{
    while (!lexer->failed && is_among(lexer->text.current, " \t\r\n/")) {
        if (lexer->text.current == '/')
            skip_comment(lexer);
        else
            text_advance(&lexer->text);
    }
    if (lexer->failed)
        return;
    lexer->place = here(lexer);
    lexer->token.count = 0;
    const MilTokenKind kind = read_token(lexer);
    append(lexer, '\0');
    lexer->kind = lexer->failed ? MIL_TOKEN_END : kind;
}

void mil_lexer_start(MilLexer *lexer, Bytes content)
{
    lexer->size = content.size;
    text_open_memory(&lexer->text, content);
    mil_next(lexer);
}

bool mil_sees(const MilLexer *lexer, const char *text)
{
    return (lexer->kind == MIL_TOKEN_MARK || lexer->kind == MIL_TOKEN_WORD) &&
           strcmp(lexer->token.items, text) == 0;
}

bool mil_accept(MilLexer *lexer, const char *text)
{
    const bool is_there = mil_sees(lexer, text);
    if (is_there)
        mil_next(lexer);
    return is_there;
}

void mil_expect(MilLexer *lexer, const char *text)
{
    if (mil_accept(lexer, text))
        return;
    char wanted[32];
    snprintf(wanted, sizeof wanted, "'%s'", text);
    mil_fail_expected(lexer, wanted);
}

bool mil_list_continues(MilLexer *lexer, size_t index, const char *close)
{
    if (mil_accept(lexer, close))
        return false;
    if (index > 0 && !mil_accept(lexer, ",")) {
        char wanted[32];
        snprintf(wanted, sizeof wanted, "',' or '%s'", close);
        mil_fail_expected(lexer, wanted);
    }
    return !lexer->failed;
}

const char *mil_take(MilLexer *lexer, MilTokenKind kind, const char *wanted)
{
    if (lexer->kind != kind) {
        mil_fail_expected(lexer, wanted);
        return "";
    }
    const char *copy =
        arena_copy(lexer->arena, lexer->token.items, lexer->token.count, 1, lexer->error);
    mil_check(lexer, copy);
    mil_next(lexer);
    return copy ? copy : "";
}

uint64_t mil_take_unsigned(MilLexer *lexer, uint64_t most, const char *wanted)
{
    const char *word = lexer->token.items;
    if (lexer->kind == MIL_TOKEN_WORD && word[strspn(word, "0123456789")] == '\0') {
        errno = 0;
        const uint64_t number = strtoull(word, NULL, 10);
        if (errno == 0 && number <= most) {
            mil_next(lexer);
            return number;
        }
    }
    mil_fail_expected(lexer, wanted);
    return 0;
}

void mil_skip(MilLexer *lexer)
{
    static const char OPENERS[] = "([{";
    static const char *const CLOSERS[] = {")", "]", "}"};
    const char *awaited[DEEPEST_NESTING];
    unsigned depth = 0;
    do {
        const int32_t mark = lexer->kind == MIL_TOKEN_MARK ? (uint8_t)lexer->token.items[0] : 0;
        if (is_among(mark, OPENERS) && !limit_admits(LIMIT_NESTING, depth + 1)) {
            mil_fail_at(lexer, lexer->place, STATUS_LIMIT, "brackets are nested %u deep, %s",
                        depth + 1, past_limit(LIMIT_NESTING).text);
        } else if (is_among(mark, OPENERS)) {
            awaited[depth++] = CLOSERS[strchr(OPENERS, mark) - OPENERS];
            mil_next(lexer);
        } else if (lexer->kind != MIL_TOKEN_END && !is_among(mark, ")]}")) {
            mil_next(lexer);
        } else if (depth > 0) {
            mil_expect(lexer, awaited[--depth]);
        } else {
            mil_fail_expected(lexer, "a value");
        }
    } while (depth > 0 && !lexer->failed);
}
