#include "formats/mlir/lexer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/limits.h"

enum { LONGEST_QUOTE = 40 };

/* clang-format off */
const uint8_t MLIR_DIGITS[256] = {
    ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
    ['A'] = 11, 12, 13, 14, 15, 16,
    ['a'] = 11, 12, 13, 14, 15, 16,
};
/* clang-format on */

static void stop(MlirLexer *lexer)
{
    lexer->failed = true;
    lexer->kind = MLIR_END;
    lexer->length = 0;
}

static size_t column_of(const MlirLexer *lexer, const char *at)
{
    size_t column = 1;
    for (; at > lexer->start && at[-1] != '\n'; at--)
        column += (at[-1] & 0xc0) != 0x80;
    return column;
}

static void stop_at(MlirLexer *lexer, MlirPlace place)
{
    error_locate(lexer->error, "%s%s%" PRIu32 ":%zu", lexer->source ? lexer->source : "",
                 lexer->source ? ":" : "", place.line, column_of(lexer, place.at));
    stop(lexer);
}

void mlir_fail(MlirLexer *lexer, MlirPlace place, Status status, const char *format, ...)
{
    if (lexer->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(lexer->error, status, format, arguments);
    va_end(arguments);
    stop_at(lexer, place);
}

void mlir_fail_expected(MlirLexer *lexer, const char *what)
{
    const int shown = lexer->length < LONGEST_QUOTE ? (int)lexer->length : LONGEST_QUOTE;
    if (lexer->kind == MLIR_END)
        mlir_fail(lexer, lexer->place, STATUS_BAD_INPUT, "expected %s, but the file ends", what);
    else
        mlir_fail(lexer, lexer->place, STATUS_BAD_INPUT, "expected %s, not '%.*s'", what, shown,
                  lexer->place.at);
}

bool mlir_check(MlirLexer *lexer, bool succeeded)
{
    if (!succeeded && !lexer->failed)
        stop_at(lexer, lexer->place);
    return !lexer->failed;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_hex_digit(char c)
{
    return MLIR_DIGITS[(uint8_t)c];
}

static bool starts_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static bool continues_word(char c)
{
    return starts_word(c) || is_digit(c) || c == '$' || c == '.';
}

static bool continues_name(char c)
{
    return continues_word(c) || c == '-';
}

/* Zero past the end. */
static char peek(const MlirLexer *lexer, const char *at, ptrdiff_t ahead)
{
    if (lexer->end - at <= ahead)
        return '\0';
    return at[ahead];
}

static const char *pass(const MlirLexer *lexer, const char *at, bool (*belongs)(char))
{
    while (at < lexer->end && belongs(*at))
        at++;
    return at;
}

static MlirPlace pass_space(const MlirLexer *lexer, MlirPlace place)
{
    for (bool in_comment = false; place.at < lexer->end; place.at++) {
        const char c = *place.at;
        place.line += c == '\n';
        if (c == '\n' || c == '\r')
            in_comment = false;
        else if (c == '/' && peek(lexer, place.at, 1) == '/')
            in_comment = true;
        else if (!in_comment && c != ' ' && c != '\t')
            break;
    }
    return place;
}

static const char *scan_number(MlirLexer *lexer, const char *at)
{
    lexer->kind = MLIR_INTEGER;
    if (*at == '0' && peek(lexer, at, 1) == 'x' && is_hex_digit(peek(lexer, at, 2)))
        return pass(lexer, at + 2, is_hex_digit);
    at = pass(lexer, at, is_digit);
    if (peek(lexer, at, 0) != '.')
        return at;
    lexer->kind = MLIR_FLOAT;
    at = pass(lexer, at + 1, is_digit);
    const char mark = peek(lexer, at, 0), sign = peek(lexer, at, 1);
    const ptrdiff_t digits = sign == '+' || sign == '-' ? 2 : 1;
    const bool has_exponent = (mark == 'e' || mark == 'E') && is_digit(peek(lexer, at, digits));
    return has_exponent ? pass(lexer, at + digits, is_digit) : at;
}

/* A string may hold gigabytes of weights, hence memchr. */
static const char *scan_string(MlirLexer *lexer, const char *opening)
{
    const char *quote = opening;
    bool is_escaped = true;
    while (is_escaped && (quote = memchr(quote + 1, '"', (size_t)(lexer->end - quote - 1)))) {
        is_escaped = false;
        for (const char *before = quote - 1; *before == '\\'; before--)
            is_escaped = !is_escaped;
    }
    if (quote && !memchr(opening, '\n', (size_t)(quote - opening)))
        return quote + 1;
    mlir_fail(lexer, lexer->place, STATUS_BAD_INPUT, "the string does not end on its line");
    return lexer->place.at;
}

/* Sets the kind of the token at `at`, and returns its end. */
static const char *scan(MlirLexer *lexer, const char *at)
{
    const char c = *at, second = peek(lexer, at, 1), third = peek(lexer, at, 2);
    if (is_digit(c))
        return scan_number(lexer, at);
    lexer->kind = MLIR_WORD;
    if (starts_word(c))
        return pass(lexer, at, continues_word);
    lexer->kind = c == '"' ? MLIR_STRING : MLIR_SYMBOL;
    if (c == '"' || (c == '@' && second == '"'))
        return scan_string(lexer, at + (c == '@'));

    lexer->kind = MLIR_PUNCTUATION;
    if (second == '-' && ((c == '{' && third == '#') || (c == '#' && third == '}')))
        return at + 3;
    if (c == '-' && second == '>')
        return at + 2;
    if (c && strchr("%@^#!", c) && continues_name(second)) {
        lexer->kind = (MlirTokenKind)c;
        return pass(lexer, at + 1, is_digit(second) ? is_digit : continues_name);
    }
    if (c > ' ' && c <= '~')
        return at + 1;
    mlir_fail(lexer, lexer->place, STATUS_BAD_INPUT, "unexpected byte 0x%02x", (uint8_t)c);
    return at;
}

void mlir_seek(MlirLexer *lexer, MlirPlace place)
{
    if (lexer->failed)
        return;
    lexer->place = pass_space(lexer, place);
    const char *at = lexer->place.at;
    lexer->kind = MLIR_END;
    lexer->length = at < lexer->end ? (size_t)(scan(lexer, at) - at) : 0;
}

void mlir_next(MlirLexer *lexer)
{
    mlir_seek(lexer, (MlirPlace){lexer->place.at + lexer->length, lexer->place.line});
}

/* What a dialect defines has a dot in its name, or brackets after it. */
static bool at_alias(const MlirLexer *lexer)
{
    return (lexer->kind == MLIR_HASH_NAME || lexer->kind == MLIR_TYPE_NAME) &&
           !memchr(lexer->place.at, '.', lexer->length) &&
           peek(lexer, lexer->place.at + lexer->length, 0) != '<';
}

void mlir_follow_aliases(MlirLexer *lexer)
{
    for (unsigned depth = 1; at_alias(lexer); depth++) {
        const MlirPlace use = lexer->place;
        const char *name = mlir_take(lexer, lexer->kind, "an alias");
        const MlirPlace *definition = names_find(&lexer->aliases, name);
        if (!definition)
            mlir_fail(lexer, use, STATUS_BAD_INPUT, "the alias '%s' is not defined", name);
        else if (!limit_admits(LIMIT_NESTING, depth))
            mlir_fail(lexer, use, STATUS_LIMIT, "aliases go %u deep, %s", depth,
                      past_limit(LIMIT_NESTING).text);
        else
            mlir_seek(lexer, *definition);
    }
}

void mlir_open(MlirLexer *lexer, MlirPlace place)
{
    mlir_seek(lexer, place);
    mlir_follow_aliases(lexer);
}

bool mlir_at(const MlirLexer *lexer, const char *text)
{
    return lexer->length > 0 && *lexer->place.at == *text && strlen(text) == lexer->length &&
           memcmp(lexer->place.at, text, lexer->length) == 0;
}

bool mlir_accept(MlirLexer *lexer, const char *text)
{
    if (!mlir_at(lexer, text))
        return false;
    mlir_next(lexer);
    return true;
}

void mlir_expect(MlirLexer *lexer, const char *text)
{
    if (mlir_accept(lexer, text))
        return;
    char what[LONGEST_QUOTE];
    snprintf(what, sizeof what, "'%s'", text);
    mlir_fail_expected(lexer, what);
}

bool mlir_list_continues(MlirLexer *lexer, size_t index, const char *closing)
{
    if (index == 0 ? !mlir_at(lexer, closing) : mlir_accept(lexer, ","))
        return !lexer->failed;
    mlir_expect(lexer, closing);
    return false;
}

void mlir_descend(MlirLexer *lexer)
{
    if (!limit_admits(LIMIT_NESTING, (uint64_t)++lexer->depth))
        mlir_fail(lexer, lexer->place, STATUS_LIMIT, "brackets are nested %d deep, %s",
                  lexer->depth, past_limit(LIMIT_NESTING).text);
}

/* NULL unless the token opens a group. The "<=" of an affine set does not. */
static const char *partner(const MlirLexer *lexer)
{
    if (lexer->length != 1)
        return NULL;
    switch (*lexer->place.at) {
    case '(': return ")";
    case '[': return "]";
    case '{': return "}";
    case '<': return peek(lexer, lexer->place.at, 1) == '=' ? NULL : ">";
    default: return NULL;
    }
}

void mlir_skip_group(MlirLexer *lexer)
{
    const char *closing = partner(lexer);
    if (!closing) {
        mlir_fail_expected(lexer, "an opening bracket");
        return;
    }
    mlir_descend(lexer);
    mlir_next(lexer);
    while (lexer->kind != MLIR_END && *lexer->place.at != *closing &&
           !strchr(")]}", *lexer->place.at)) {
        if (partner(lexer))
            mlir_skip_group(lexer);
        else
            mlir_next(lexer);
    }
    mlir_expect(lexer, closing);
    lexer->depth--;
}

/* With room for a zero after the token. */
static char *copy_token(MlirLexer *lexer, bool is_expected, const char *what)
{
    if (!is_expected) {
        mlir_fail_expected(lexer, what);
        return NULL;
    }
    char *copy = arena_allocate(lexer->arena, lexer->length + 1, 1, lexer->error);
    return mlir_check(lexer, copy) ? memcpy(copy, lexer->place.at, lexer->length) : NULL;
}

const char *mlir_take(MlirLexer *lexer, MlirTokenKind kind, const char *what)
{
    const char *copy = copy_token(lexer, lexer->kind == kind, what);
    mlir_next(lexer);
    return copy ? copy : "";
}

/* Moves `*at` from a backslash to the last character of its escape. */
static char unescape(MlirLexer *lexer, const char **at)
{
    const char *escape = ++*at;
    switch (*escape) {
    case 'n': return '\n';
    case 't': return '\t';
    case '"':
    case '\\': return *escape;
    default: break;
    }
    const int high = MLIR_DIGITS[(uint8_t)escape[0]] - 1, low = MLIR_DIGITS[(uint8_t)escape[1]] - 1;
    if (high < 0 || low < 0) {
        mlir_fail(lexer, lexer->place, STATUS_BAD_INPUT, "unknown escape '\\%c'", *escape);
        return '\0';
    }
    ++*at;
    return (char)(high << 4 | low);
}

Bytes mlir_take_bytes(MlirLexer *lexer)
{
    const MlirTokenKind kind = lexer->kind;
    char *text = copy_token(lexer, kind == MLIR_STRING || kind == MLIR_WORD || kind == MLIR_SYMBOL,
                            "a name or a string");
    if (!text)
        return (Bytes){(const uint8_t *)"", 0};
    const char *at = text + (kind == MLIR_SYMBOL), *end = text + lexer->length;
    if (*at == '"') {
        at++;
        end--;
    }
    size_t size = 0;
    for (; at < end; at++, size++)
        text[size] = (char)(*at == '\\' ? unescape(lexer, &at) : *at);
    text[size] = '\0';
    mlir_next(lexer);
    return (Bytes){(const uint8_t *)text, size};
}

const char *mlir_take_name(MlirLexer *lexer)
{
    const MlirPlace place = lexer->place;
    const Bytes bytes = mlir_take_bytes(lexer);
    if (memchr(bytes.data, 0, bytes.size))
        mlir_fail(lexer, place, STATUS_UNSUPPORTED, "a name cannot hold a zero byte");
    return (const char *)bytes.data;
}

uint64_t mlir_take_unsigned(MlirLexer *lexer)
{
    if (lexer->kind != MLIR_INTEGER)
        mlir_fail_expected(lexer, "an integer");
    const char *text = lexer->place.at;
    const bool is_hex = lexer->length > 2 && text[1] == 'x';
    uint64_t value = 0;
    for (size_t i = is_hex ? 2 : 0; i < lexer->length; i++)
        if (__builtin_mul_overflow(value, is_hex ? 16 : 10, &value) ||
            __builtin_add_overflow(value, MLIR_DIGITS[(uint8_t)text[i]] - 1, &value))
            mlir_fail_expected(lexer, "an integer of at most 64 bits");
    mlir_next(lexer);
    return value;
}
