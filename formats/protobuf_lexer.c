#include "formats/protobuf_lexer.h"

#include <string.h>

#include "formats/text.h"

enum { NOT_A_DIGIT = 36, LAST_CODE_POINT = 0x10ffff };

/* Letters count from 10. */
static unsigned digit_value(uint8_t c)
{
    const unsigned letter = (c | 0x20u) - 'a';
    return c >= '0' && c <= '9' ? c - (unsigned)'0' : letter < 26 ? letter + 10 : NOT_A_DIGIT;
}

static bool is_word_part(uint8_t c)
{
    return digit_value(c) != NOT_A_DIGIT || c == '_';
}

static const uint8_t *skip_space(ProtoLexer *lexer, const uint8_t *at)
{
    for (bool in_comment = false; at < lexer->end; at++) {
        if (*at == '\n') {
            lexer->line++;
            lexer->line_start = at + 1;
            in_comment = false;
        } else if (*at == '#') {
            in_comment = true;
        } else if (!in_comment && *at != ' ' && (*at < '\t' || *at > '\r')) {
            break;
        }
    }
    return at;
}

/* With its quotes; 0 if it is not closed on its line. */
static size_t string_size(Bytes rest)
{
    bool escaped = false;
    for (size_t i = 1; i < rest.size && rest.data[i] != '\n'; i++) {
        if (!escaped && rest.data[i] == rest.data[0])
            return i + 1;
        escaped = !escaped && rest.data[i] == '\\';
    }
    return 0;
}

/* A number takes in all that clings to it, so that "1.2.3" and "1x" are refused whole. */
static size_t run_size(Bytes rest, bool is_number)
{
    size_t size = 1;
    for (; size < rest.size; size++) {
        const uint8_t c = rest.data[size];
        const bool is_exponent_sign = (c == '+' || c == '-') && (rest.data[size - 1] | 0x20) == 'e';
        if (!is_word_part(c) && !(is_number && (c == '.' || is_exponent_sign)))
            break;
    }
    return size;
}

void proto_lexer_advance(ProtoLexer *lexer)
{
    const uint8_t *at = skip_space(lexer, lexer->token.data + lexer->token.size);
    const Bytes rest = {at, (size_t)(lexer->end - at)};
    size_t size = 0;
    if (rest.size == 0) {
        lexer->kind = PROTO_TOKEN_END;
    } else if (digit_value(at[*at == '.' && rest.size > 1]) < 10) {
        lexer->kind = PROTO_TOKEN_NUMBER;
        size = run_size(rest, true);
    } else if (is_word_part(*at)) {
        lexer->kind = PROTO_TOKEN_WORD;
        size = run_size(rest, false);
    } else {
        size = *at == '"' || *at == '\'' ? string_size(rest) : 0;
        lexer->kind = size ? PROTO_TOKEN_STRING : *at;
        size += size == 0;
    }
    lexer->token = (Bytes){at, size};
}

ProtoLexer proto_lexer_open(Bytes content)
{
    const uint8_t *start = content.size ? content.data : (const uint8_t *)"";
    ProtoLexer lexer = {.line = 1, .end = start + content.size};
    if (content.size >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0)
        start += 3;
    lexer.token.data = lexer.line_start = start;
    proto_lexer_advance(&lexer);
    return lexer;
}

bool proto_lexer_accept(ProtoLexer *lexer, int kind)
{
    if (lexer->kind != kind)
        return false;
    proto_lexer_advance(lexer);
    return true;
}

bool proto_token_is(const ProtoLexer *lexer, const char *text)
{
    return lexer->token.size == strlen(text) &&
           memcmp(lexer->token.data, text, lexer->token.size) == 0;
}

size_t proto_token_column(const ProtoLexer *lexer)
{
    size_t column = 1;
    for (const uint8_t *at = lexer->line_start; at < lexer->token.data; at++)
        column += (*at & 0xc0) != 0x80;
    return column;
}

bool proto_token_integer(const ProtoLexer *lexer, uint64_t *value)
{
    if (lexer->kind != PROTO_TOKEN_NUMBER)
        return false;
    const Bytes token = lexer->token;
    const bool is_hex = token.size > 2 && token.data[0] == '0' && (token.data[1] | 0x20) == 'x';
    const unsigned base = is_hex ? 16 : token.data[0] == '0' ? 8 : 10;
    *value = 0;
    for (size_t i = is_hex ? 2 : 0; i < token.size; i++) {
        const unsigned digit = digit_value(token.data[i]);
        if (digit >= base || __builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return true;
}

static size_t skip_digits(Bytes token, size_t i)
{
    while (i < token.size && digit_value(token.data[i]) < 10)
        i++;
    return i;
}

bool proto_token_is_decimal(const ProtoLexer *lexer)
{
    const Bytes token = lexer->token;
    size_t i = skip_digits(token, 0);
    if (lexer->kind != PROTO_TOKEN_NUMBER || (i > 1 && token.data[0] == '0'))
        return false;
    if (i < token.size && token.data[i] == '.')
        i = skip_digits(token, i + 1);
    if (i + 1 < token.size && (token.data[i] | 0x20) == 'e') {
        const size_t exponent = i + 1 + (token.data[i + 1] == '+' || token.data[i + 1] == '-');
        i = skip_digits(token, exponent);
        if (i == exponent)
            return false;
    }
    return i == token.size || (i + 1 == token.size && (token.data[i] | 0x20) == 'f');
}

/* -1 if there are too few digits, or the value is above `limit`. The closing quote ends them. */
static int32_t take_digits(const uint8_t **at, unsigned base, int least, int most, uint32_t limit)
{
    uint32_t value = 0;
    int count = 0;
    for (; count < most && digit_value(**at) < base; count++)
        value = value * base + digit_value(*(*at)++);
    return count < least || value > limit ? -1 : (int32_t)value;
}

static int32_t take_code_point(const uint8_t **at, int digits)
{
    const int32_t c = take_digits(at, 16, digits, digits, LAST_CODE_POINT);
    if (!is_surrogate(c))
        return c;
    if ((*at)[0] != '\\' || (*at)[1] != 'u')
        return -1;
    *at += 2;
    return surrogates_join(c, take_digits(at, 16, 4, 4, LAST_CODE_POINT));
}

/* `at` is just past the backslash. */
static bool take_escape(const uint8_t **at, uint8_t **out)
{
    static const char LETTERS[] = "abfnrtv\\?'\"", MEANINGS[] = "\a\b\f\n\r\t\v\\?'\"";
    const uint8_t letter = **at;
    const char *simple = memchr(LETTERS, letter, sizeof LETTERS - 1);
    const bool is_octal = digit_value(letter) < 8, is_unicode = letter == 'u' || letter == 'U';
    *at += !is_octal;
    const int32_t c = simple          ? MEANINGS[simple - LETTERS]
                      : is_octal      ? take_digits(at, 8, 1, 3, UINT8_MAX)
                      : is_unicode    ? take_code_point(at, letter == 'u' ? 4 : 8)
                      : letter == 'x' ? take_digits(at, 16, 1, 2, UINT8_MAX)
                                      : -1;
    if (c < 0)
        return false;
    if (is_unicode)
        *out += utf8_encode(c, *out);
    else
        *(*out)++ = (uint8_t)c;
    return true;
}

bool proto_token_unescape(ProtoLexer *lexer, uint8_t **out, Error *error)
{
    const uint8_t *at = lexer->token.data + 1, *const end = at + lexer->token.size - 2;
    while (at < end) {
        const uint8_t *start = at++;
        if (*start != '\\') {
            *(*out)++ = *start;
        } else if (!take_escape(&at, out)) {
            lexer->token = (Bytes){start, (size_t)(at - start)};
            return FAIL(error, STATUS_BAD_INPUT, "'%.*s' is not a valid escape",
                        (int)lexer->token.size, (const char *)start);
        }
    }
    return true;
}
