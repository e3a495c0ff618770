/* The text form of a protocol buffer. After a failure, the lexer is at its place. */
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/limits.h"
#include "base/suggest.h"
#include "formats/protobuf_lexer.h"
#include "formats/protobuf_store.h"

enum { SHOWN_BYTES = 60 };

typedef struct {
    ProtoLexer lexer;
    int depth;
    locale_t c_locale;
    Arena *arena;
    Error *error;
} TextReader;

/* Stands for each field inside a skipped one. */
static const ProtoField ANY_FIELD = {.kind = PROTO_SKIPPED};

static const ProtoEnumValue BOOL_WORDS[] = {{"true", 1},  {"True", 1}, {"t", 1}, {"false", 0},
                                            {"False", 0}, {"f", 0},    {0}};

static const struct {
    uint64_t most_negative, most_positive;
    const char *description;
} INTEGER_KINDS[] = {
    [PROTO_BOOL] = {0, 1, "true or false"},
    [PROTO_INT32] = {UINT64_C(1) << 31, INT32_MAX, "an integer of 32 bits"},
    [PROTO_INT64] = {UINT64_C(1) << 63, INT64_MAX, "an integer of 64 bits"},
    [PROTO_UINT64] = {0, UINT64_MAX, "an unsigned integer of 64 bits"},
    [PROTO_ENUM] = {UINT64_C(1) << 31, INT32_MAX, "a value of the enum"},
};

static int shown_size(Bytes token)
{
    return token.size < SHOWN_BYTES ? (int)token.size : SHOWN_BYTES;
}

static bool expected(TextReader *reader, const char *wanted)
{
    const int kind = reader->lexer.kind;
    const Bytes token = reader->lexer.token;
    if (kind == PROTO_TOKEN_END)
        return FAIL(reader->error, STATUS_BAD_INPUT, "expected %s, but the text ends", wanted);
    if (kind == '"' || kind == '\'')
        return FAIL(reader->error, STATUS_BAD_INPUT, "the string is not closed on its line");
    if (kind < ' ' || (kind > '~' && kind <= UINT8_MAX))
        return FAIL(reader->error, STATUS_BAD_INPUT, "expected %s, not the byte 0x%02x", wanted,
                    (unsigned)kind);
    return FAIL(reader->error, STATUS_BAD_INPUT, "expected %s, not '%.*s'", wanted,
                shown_size(token), (const char *)token.data);
}

static bool read_integer(TextReader *reader, const ProtoField *field, uint64_t *bits)
{
    ProtoLexer *lexer = &reader->lexer;
    const ProtoEnumValue *word = field->kind == PROTO_BOOL ? BOOL_WORDS : field->values;
    for (; word && word->name; word++)
        if (proto_token_is(lexer, word->name)) {
            *bits = (uint64_t)word->value;
            return true;
        }
    const uint64_t most_negative = INTEGER_KINDS[field->kind].most_negative;
    const bool negative = most_negative > 0 && proto_lexer_accept(lexer, '-');
    if (!proto_token_integer(lexer, bits) ||
        *bits > (negative ? most_negative : INTEGER_KINDS[field->kind].most_positive))
        return expected(reader, INTEGER_KINDS[field->kind].description);
    *bits = negative ? 0 - *bits : *bits;
    return true;
}

static bool is_word_in_any_case(const ProtoLexer *lexer, const char *word, locale_t locale)
{
    return lexer->token.size == strlen(word) &&
           strncasecmp_l((const char *)lexer->token.data, word, lexer->token.size, locale) == 0;
}

static bool read_magnitude(TextReader *reader, double *value)
{
    const ProtoLexer *lexer = &reader->lexer;
    if (proto_token_is_decimal(lexer)) {
        char usual[64];
        const size_t size = lexer->token.size;
        char *text =
            size < sizeof usual ? usual : arena_allocate(reader->arena, size + 1, 1, reader->error);
        if (!text)
            return false;
        memcpy(text, lexer->token.data, size);
        text[size] = '\0';
        *value = strtod_l(text, NULL, reader->c_locale);
    } else if (is_word_in_any_case(lexer, "inf", reader->c_locale) ||
               is_word_in_any_case(lexer, "infinity", reader->c_locale)) {
        *value = INFINITY;
    } else if (is_word_in_any_case(lexer, "nan", reader->c_locale)) {
        *value = NAN;
    } else {
        return expected(reader, "a decimal number");
    }
    return true;
}

/* Like protoc, this rounds a float twice: to a double first. */
static bool read_real(TextReader *reader, ProtoKind kind, uint64_t *bits)
{
    const uint64_t negative = proto_lexer_accept(&reader->lexer, '-');
    double wide = 0;
    if (!read_magnitude(reader, &wide))
        return false;
    const float narrow = (float)wide;
    uint32_t narrow_bits;
    memcpy(&narrow_bits, &narrow, sizeof narrow);
    memcpy(bits, &wide, sizeof wide);
    *bits = kind == PROTO_FLOAT ? narrow_bits | negative << 31 : *bits | negative << 63;
    return true;
}

/* Strings that follow each other are one. */
static bool read_string(TextReader *reader, const ProtoTarget *target, const ProtoField *field)
{
    ProtoLexer *lexer = &reader->lexer;
    if (lexer->kind != PROTO_TOKEN_STRING)
        return expected(reader, "a string in quotes");
    const ProtoLexer start = *lexer;
    size_t room = 0;
    for (ProtoLexer ahead = start; ahead.kind == PROTO_TOKEN_STRING; proto_lexer_advance(&ahead))
        room += ahead.token.size;
    uint8_t *const bytes = arena_allocate(reader->arena, room, 1, reader->error), *end = bytes;
    if (!bytes)
        return false;
    for (; lexer->kind == PROTO_TOKEN_STRING; proto_lexer_advance(lexer))
        if (!proto_token_unescape(lexer, &end, reader->error))
            return false;
    if (proto_store_bytes(target, field, (Bytes){bytes, (size_t)(end - bytes)}))
        return true;
    *lexer = start;
    return false;
}

static bool skip_scalar(TextReader *reader)
{
    ProtoLexer *lexer = &reader->lexer;
    if (lexer->kind == PROTO_TOKEN_STRING) {
        while (lexer->kind == PROTO_TOKEN_STRING)
            proto_lexer_advance(lexer);
        return true;
    }
    proto_lexer_accept(lexer, '-');
    return proto_lexer_accept(lexer, PROTO_TOKEN_NUMBER) ||
           proto_lexer_accept(lexer, PROTO_TOKEN_WORD) || expected(reader, "a value");
}

static bool read_fields(TextReader *reader, const ProtoTarget *target, int closer);

static bool opens_message(const ProtoLexer *lexer)
{
    return lexer->kind == '{' || lexer->kind == '<';
}

static bool read_message(TextReader *reader, const ProtoTarget *target, const ProtoField *field,
                         uint32_t line)
{
    ProtoLexer *lexer = &reader->lexer;
    if (!opens_message(lexer))
        return expected(reader, "'{'");
    if (!limit_admits(LIMIT_NESTING, (uint64_t)reader->depth + 1))
        return FAIL(reader->error, STATUS_LIMIT, "messages are nested %d deep, %s",
                    reader->depth + 1, past_limit(LIMIT_NESTING).text);
    ProtoTarget inner = {0};
    if (field->kind == PROTO_MESSAGE && !proto_store_message(target, field, line, &inner))
        return false;
    const int closer = lexer->kind == '{' ? '}' : '>';
    proto_lexer_advance(lexer);
    reader->depth++;
    const bool ok = read_fields(reader, &inner, closer);
    reader->depth--;
    return ok;
}

static bool read_value(TextReader *reader, const ProtoTarget *target, const ProtoField *field,
                       uint32_t line)
{
    const ProtoKind kind = field->kind;
    if (kind == PROTO_MESSAGE || (kind == PROTO_SKIPPED && opens_message(&reader->lexer)))
        return read_message(reader, target, field, line);
    if (kind == PROTO_SKIPPED)
        return skip_scalar(reader);
    if (kind >= PROTO_STRING)
        return read_string(reader, target, field);

    uint64_t bits;
    const bool is_real = kind == PROTO_FLOAT || kind == PROTO_DOUBLE;
    if (!(is_real ? read_real(reader, kind, &bits) : read_integer(reader, field, &bits)))
        return false;
    proto_lexer_advance(&reader->lexer);
    return proto_store_number(target, field, bits);
}

/* From the field's name on. */
static bool read_field(TextReader *reader, const ProtoTarget *target, const ProtoField *field)
{
    ProtoLexer *lexer = &reader->lexer;
    const uint32_t line = lexer->line;
    const bool skipped = field->kind == PROTO_SKIPPED;
    proto_lexer_advance(lexer);
    const bool needs_colon =
        skipped ? !opens_message(lexer) && lexer->kind != '[' : field->kind != PROTO_MESSAGE;
    if (!proto_lexer_accept(lexer, ':') && needs_colon)
        return expected(reader, "':'");
    if (!(field->repeated || skipped) || !proto_lexer_accept(lexer, '['))
        return read_value(reader, target, field, line);
    if (proto_lexer_accept(lexer, ']'))
        return true;
    do {
        if (!read_value(reader, target, field, lexer->line))
            return false;
    } while (proto_lexer_accept(lexer, ','));
    return proto_lexer_accept(lexer, ']') || expected(reader, "',' or ']'");
}

static const ProtoField *find_field(TextReader *reader, const ProtoMessage *message)
{
    for (size_t i = 0; i < message->field_count; i++)
        if (proto_token_is(&reader->lexer, message->fields[i].name))
            return &message->fields[i];

    char word[SHOWN_BYTES + 1];
    const Bytes token = reader->lexer.token;
    snprintf(word, sizeof word, "%.*s", shown_size(token), (const char *)token.data);
    Suggestion suggestion = {.word = word};
    for (size_t i = 0; i < message->field_count; i++)
        suggestion_consider(&suggestion, message->fields[i].name);
    error_set(reader->error, STATUS_BAD_INPUT, "%s has no field '%s'%s", message->name, word,
              suggestion.text);
    return NULL;
}

static bool check_first(const ProtoTarget *target, const ProtoField *field, bool *seen)
{
    if (field->repeated || field->kind == PROTO_SKIPPED)
        return true;
    const ProtoMessage *message = target->message;
    if (seen[field - message->fields])
        return FAIL(target->error, STATUS_BAD_INPUT, "this %s already has the field '%s'",
                    message->name, field->name);
    for (size_t i = 0; field->oneof && i < message->field_count; i++)
        if (seen[i] && message->fields[i].oneof == field->oneof)
            return FAIL(target->error, STATUS_BAD_INPUT, "%s cannot have both '%s' and '%s'",
                        message->name, message->fields[i].name, field->name);
    seen[field - message->fields] = true;
    return true;
}

/* A target without a message skips the fields. */
static bool read_fields(TextReader *reader, const ProtoTarget *target, int closer)
{
    ProtoLexer *lexer = &reader->lexer;
    bool seen[PROTO_MAX_FIELDS] = {0};
    if (target->message && target->message->field_count > PROTO_MAX_FIELDS)
        return FAIL(reader->error, STATUS_UNSUPPORTED, "%s has more than %d fields",
                    target->message->name, PROTO_MAX_FIELDS);
    while (!proto_lexer_accept(lexer, closer)) {
        if (lexer->kind != PROTO_TOKEN_WORD)
            return expected(reader, closer == '}'   ? "a field or '}'"
                                    : closer == '>' ? "a field or '>'"
                                                    : "a field");
        const ProtoField *field =
            target->message ? find_field(reader, target->message) : &ANY_FIELD;
        if (!field || (target->message && !check_first(target, field, seen)) ||
            !read_field(reader, target, field))
            return false;
        if (!proto_lexer_accept(lexer, ';'))
            proto_lexer_accept(lexer, ',');
    }
    return true;
}

bool proto_read_text(Arena *arena, const char *source, Bytes content, const ProtoMessage *message,
                     void *result, Error *error)
{
    TextReader reader = {.lexer = proto_lexer_open(content), .arena = arena, .error = error};
    reader.c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!reader.c_locale)
        return FAIL_ERRNO(error, "cannot read %s", source);
    const ProtoTarget target = {arena, message, result, error};
    proto_start(&target, 1);
    const bool ok = read_fields(&reader, &target, PROTO_TOKEN_END);
    freelocale(reader.c_locale);
    return ok || FAIL_IN(error, "%s:%" PRIu32 ":%zu", source, reader.lexer.line,
                         proto_token_column(&reader.lexer));
}
