#include "formats/json5_lexer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool is_digit(int32_t c)
{
    return c >= '0' && c <= '9';
}

/* -1 if it is not a hexadecimal digit. */
static int32_t digit_value(int32_t c)
{
    const int32_t lower = c | 0x20;
    return is_digit(c) ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

static bool is_space(int32_t c)
{
    if (c < 0x80)
        return c == ' ' || (c >= '\t' && c <= '\r');
    return c == 0xa0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200a) || is_line_break(c) ||
           c == 0x202f || c == 0x205f || c == 0x3000 || c == 0xfeff;
}

/* Beyond ASCII this takes more than the letters and marks of JSON5, and needs no Unicode table. */
static bool is_name_part(int32_t c)
{
    if (c >= 0x80)
        return !is_space(c);
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$';
}

Item lexer_here(const Lexer *lexer)
{
    return (Item){.source = lexer->source, .line = lexer->text.line, .column = lexer->text.column};
}

bool lexer_accept(Lexer *lexer, int32_t c)
{
    if (lexer->text.current != c)
        return false;
    text_advance(&lexer->text);
    return true;
}

bool lexer_expected(Lexer *lexer, const char *wanted)
{
    const Item here = lexer_here(lexer);
    const int32_t c = lexer->text.current;
    if (c == TEXT_INVALID)
        return FAIL_AT(&here, lexer->error, "the text is not valid %s",
                       lexer->text.encoding == ENCODING_UTF8 ? "UTF-8" : "UTF-16");
    if (c == TEXT_END || is_line_break(c))
        return FAIL_AT(&here, lexer->error, "expected %s, but the %s ends", wanted,
                       c == TEXT_END ? "text" : "line");
    if (c >= ' ' && c <= '~')
        return FAIL_AT(&here, lexer->error, "expected %s, not '%c'", wanted, c);
    return FAIL_AT(&here, lexer->error, "expected %s, not U+%04X", wanted, (unsigned)c);
}

static bool skip_comment(Lexer *lexer)
{
    Text *text = &lexer->text;
    if (lexer_accept(lexer, '/')) {
        while (text->current >= 0 && !is_line_break(text->current))
            text_advance(text);
        return true;
    }
    if (!lexer_accept(lexer, '*'))
        return lexer_expected(lexer, "'/' or '*' to start a comment");
    while (text->current >= 0) {
        if (!lexer_accept(lexer, '*'))
            text_advance(text);
        else if (lexer_accept(lexer, '/'))
            return true;
    }
    return lexer_expected(lexer, "'*/' to end the comment");
}

bool lexer_skip_space(Lexer *lexer)
{
    for (;;) {
        if (is_space(lexer->text.current))
            text_advance(&lexer->text);
        else if (!lexer_accept(lexer, '/'))
            return true;
        else if (!skip_comment(lexer))
            return false;
    }
}

static bool append(Lexer *lexer, int32_t c)
{
    Buffer *token = &lexer->token;
    if (!buffer_reserve(token, 4, lexer->error))
        return false;
    token->size += utf8_encode(c, token->data + token->size);
    return true;
}

/* Moves the current character to the token. */
static bool take(Lexer *lexer)
{
    const int32_t c = lexer->text.current;
    text_advance(&lexer->text);
    return append(lexer, c);
}

static bool read_hex(Lexer *lexer, int digits, int32_t *c)
{
    for (*c = 0; digits > 0; digits--) {
        const int32_t value = digit_value(lexer->text.current);
        if (value < 0)
            return lexer_expected(lexer, "a hexadecimal digit");
        *c = *c << 4 | value;
        text_advance(&lexer->text);
    }
    return true;
}

/* What follows "\u". A character past U+FFFF is written as two such escapes. */
static bool read_unicode_escape(Lexer *lexer, int32_t *c)
{
    const Item start = lexer_here(lexer);
    int32_t high, low = 0;
    if (!read_hex(lexer, 4, &high))
        return false;
    if (is_surrogate(high) && lexer_accept(lexer, '\\') && lexer_accept(lexer, 'u') &&
        !read_hex(lexer, 4, &low))
        return false;
    *c = is_surrogate(high) ? surrogates_join(high, low) : high;
    return *c != TEXT_INVALID ||
           FAIL_AT(&start, lexer->error, "\\u%04X is half of a surrogate pair", (unsigned)high);
}

/* What follows a backslash in a string. */
static bool read_escape(Lexer *lexer)
{
    static const char MEANINGS[0x80] = {
        ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t', ['v'] = '\v'};
    int32_t c = lexer->text.current;
    if (c < 0 || (c >= '1' && c <= '9'))
        return lexer_expected(lexer, "an escape");
    text_advance(&lexer->text);
    if (c == '\r')
        lexer_accept(lexer, '\n');
    if (is_line_break(c))
        return true;
    if (c == '0')
        return is_digit(lexer->text.current) ? lexer_expected(lexer, "no digit after \\0")
                                             : append(lexer, 0);
    if (c == 'x')
        return read_hex(lexer, 2, &c) && append(lexer, c);
    if (c == 'u')
        return read_unicode_escape(lexer, &c) && append(lexer, c);
    return append(lexer, c < 0x80 && MEANINGS[c] ? MEANINGS[c] : c);
}

static bool is_quote(int32_t c)
{
    return c == '"' || c == '\'';
}

static bool read_quoted(Lexer *lexer)
{
    const int32_t quote = lexer->text.current;
    text_advance(&lexer->text);
    while (!lexer_accept(lexer, quote)) {
        const int32_t c = lexer->text.current;
        if (c < 0 || c == '\n' || c == '\r')
            return lexer_expected(lexer, "a closing quote");
        if (!(lexer_accept(lexer, '\\') ? read_escape(lexer) : take(lexer)))
            return false;
    }
    return true;
}

static bool read_name(Lexer *lexer)
{
    for (;;) {
        const Item here = lexer_here(lexer);
        int32_t c = lexer->text.current;
        if (lexer_accept(lexer, '\\')) {
            if (!lexer_accept(lexer, 'u'))
                return lexer_expected(lexer, "'u' after a backslash in a key");
            if (!read_unicode_escape(lexer, &c))
                return false;
        } else if (is_name_part(c)) {
            text_advance(&lexer->text);
        } else {
            return lexer->token.size > 0 || lexer_expected(lexer, "a key or '}'");
        }
        if (!is_name_part(c) || (is_digit(c) && lexer->token.size == 0))
            return FAIL_AT(&here, lexer->error, "this key needs quotes");
        if (!append(lexer, c))
            return false;
    }
}

static bool keep_string(Lexer *lexer, Item *item)
{
    item->kind = ITEM_STRING;
    item->count = lexer->token.size;
    if (!append(lexer, 0))
        return false;
    item->string = arena_copy(lexer->arena, lexer->token.data, lexer->token.size, 1, lexer->error);
    return item->string;
}

bool lexer_read_key(Lexer *lexer, const char **key)
{
    Item item = lexer_here(lexer);
    lexer->token.size = 0;
    if (!(is_quote(lexer->text.current) ? read_quoted(lexer) : read_name(lexer)) ||
        !keep_string(lexer, &item))
        return false;
    *key = item.string;
    return strlen(*key) == item.count ||
           FAIL_AT(&item, lexer->error, "a key holds a NUL character");
}

static const char *after_digits(const char *text, int base)
{
    while (digit_value(*text) >= 0 && digit_value(*text) < base)
        text++;
    return text;
}

static const char *after_sign(const char *text)
{
    return text + (*text == '+' || *text == '-');
}

/* Whether `text`, without its sign, is a decimal number. */
static bool is_decimal(const char *text)
{
    const char *point = after_digits(text, 10);
    const char *end = *point == '.' ? after_digits(point + 1, 10) : point;
    if ((point == text && end <= point + 1) || (text[0] == '0' && is_digit(text[1])))
        return false;
    if (*end != 'e' && *end != 'E')
        return *end == '\0';
    const char *exponent = after_sign(end + 1);
    return is_digit(*exponent) && *after_digits(exponent, 10) == '\0';
}

static bool convert_number(const Lexer *lexer, const char *word, Item *item)
{
    const char *body = after_sign(word);
    const bool is_hex = body[0] == '0' && (body[1] == 'x' || body[1] == 'X') && body[2] &&
                        *after_digits(body + 2, 16) == '\0';
    if (!is_hex && !is_decimal(body) && strcmp(body, "Infinity") != 0 && strcmp(body, "NaN") != 0)
        return false;
    if (is_hex || *after_digits(body, 10) == '\0') {
        errno = 0;
        item->kind = ITEM_INTEGER;
        item->integer = strtoll(word, NULL, is_hex ? 16 : 10);
        const bool is_negative_zero = item->integer == 0 && word[0] == '-';
        if (errno == 0 && !is_negative_zero)
            return true;
    }
    item->kind = ITEM_REAL;
    item->real = strtod_l(word, NULL, lexer->c_locale);
    return true;
}

static bool is_word_part(int32_t c)
{
    return is_name_part(c) || c == '.' || c == '+' || c == '-';
}

bool lexer_read_scalar(Lexer *lexer, Item *item)
{
    lexer->token.size = 0;
    if (is_quote(lexer->text.current))
        return read_quoted(lexer) && keep_string(lexer, item);
    if (!is_word_part(lexer->text.current))
        return lexer_expected(lexer, "a value");
    while (is_word_part(lexer->text.current))
        if (!take(lexer))
            return false;
    if (!append(lexer, 0))
        return false;

    const char *word = (const char *)lexer->token.data;
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0) {
        item->kind = ITEM_BOOL;
        item->boolean = word[0] == 't';
        return true;
    }
    return strcmp(word, "null") == 0 || convert_number(lexer, word, item) ||
           FAIL_AT(item, lexer->error, "'%.60s' is not a %s", word,
                   is_digit(word[0]) || !is_name_part((uint8_t)word[0])
                       ? "number"
                       : "value; a string needs quotes");
}

/* The length of "N," at `at`, where N is a byte in decimal, or 0. It may look at 4 bytes. */
static size_t scan_byte(const uint8_t *at, uint8_t *byte)
{
    unsigned value = 0;
    size_t digits = 0;
    for (; digits < 3 && is_digit(at[digits]); digits++)
        value = 10 * value + at[digits] - '0';
    *byte = (uint8_t)value;
    const bool is_plain = digits == 1 || (digits > 1 && at[0] != '0');
    return is_plain && value <= UINT8_MAX && at[digits] == ',' ? digits + 1 : 0;
}

bool lexer_read_bytes(Lexer *lexer, Buffer *bytes)
{
    enum { BATCH = 4096, LOOKAHEAD = 4 };
    Text *text = &lexer->text;
    if (text->encoding != ENCODING_UTF8)
        return true;
    if (!buffer_reserve(bytes, BATCH, lexer->error))
        return false;

    const uint8_t *at = text->at, *const end = text->end, *line_start = NULL;
    uint8_t *out = bytes->data + bytes->size, *const out_end = out + BATCH;
    uint32_t lines = 0;
    while (end - at >= LOOKAHEAD && out < out_end) {
        if (*at == ' ' || *at == '\t' || (*at == '\r' && at[1] == '\n')) {
            at++;
        } else if (*at == '\n') {
            lines++;
            line_start = ++at;
        } else {
            const size_t length = scan_byte(at, out);
            if (length == 0)
                break;
            at += length;
            out++;
        }
    }
    bytes->size = (size_t)(out - bytes->data);
    text->line += lines;
    text->column =
        line_start ? (uint32_t)(at - line_start) + 1 : text->column + (uint32_t)(at - text->at);
    text_resume(text, at);
    return true;
}
