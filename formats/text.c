#include "formats/text.h"

#include <string.h>

#include "base/file.h"
#include "formats/recognize.h"

enum { LONGEST_CHARACTER = 4, BYTE_ORDER_MARK = 0xfeff };

/* By length in bytes. */
static const int32_t UTF8_FIRST[] = {0, 0, 0x80, 0x800, 0x10000, 0x110000};
static const uint8_t UTF8_LEAD[] = {0, 0, 0xc0, 0xe0, 0xf0, 0xf8};

int32_t surrogates_join(int32_t high, int32_t low)
{
    if (high < 0xd800 || high > 0xdbff || low < 0xdc00 || low > 0xdfff)
        return TEXT_INVALID;
    return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

int32_t utf8_decode(Bytes bytes, size_t *width)
{
    const uint8_t lead = bytes.data[0];
    *width = 1;
    if (lead < 0x80)
        return lead;
    size_t length = 1;
    while (length < 5 && lead >= UTF8_LEAD[length + 1])
        length++;
    if (length < 2 || length > 4 || length > bytes.size)
        return TEXT_INVALID;
    int32_t c = lead - UTF8_LEAD[length];
    for (size_t i = 1; i < length; i++) {
        if ((bytes.data[i] & 0xc0) != 0x80)
            return TEXT_INVALID;
        c = c << 6 | (bytes.data[i] & 0x3f);
    }
    *width = length;
    return c < UTF8_FIRST[length] || c >= UTF8_FIRST[5] || is_surrogate(c) ? TEXT_INVALID : c;
}

size_t utf8_encode(int32_t c, uint8_t bytes[4])
{
    size_t length = 1;
    while (length < 4 && c >= UTF8_FIRST[length + 1])
        length++;
    for (size_t i = length - 1; i > 0; i--, c >>= 6)
        bytes[i] = (uint8_t)(0x80 | (c & 0x3f));
    bytes[0] = (uint8_t)(UTF8_LEAD[length] | c);
    return length;
}

static int32_t utf16_decode(Bytes bytes, Encoding encoding, size_t *width)
{
    const size_t high = encoding == ENCODING_UTF16_LE;
    int32_t units[2] = {TEXT_INVALID, TEXT_INVALID};
    for (size_t i = 0; i < 2 && 2 * i + 1 < bytes.size; i++)
        units[i] = bytes.data[2 * i + high] << 8 | bytes.data[2 * i + 1 - high];
    *width = is_surrogate(units[0]) ? 4 : 2;
    return is_surrogate(units[0]) ? surrogates_join(units[0], units[1]) : units[0];
}

static Bytes bytes_at_hand(Text *text)
{
    size_t size = (size_t)(text->end - text->at);
    if (size < LONGEST_CHARACTER && text->file) {
        memmove(text->buffer, text->at, size);
        size += fread(text->buffer + size, 1, sizeof text->buffer - size, text->file);
        text->at = text->buffer;
        text->end = text->buffer + size;
    }
    return (Bytes){text->at, size};
}

void text_resume(Text *text, const uint8_t *at)
{
    text->at = at;
    const Bytes bytes = bytes_at_hand(text);
    if (bytes.size == 0)
        text->current = TEXT_END;
    else if (text->encoding == ENCODING_UTF8)
        text->current = utf8_decode(bytes, &text->width);
    else
        text->current = utf16_decode(bytes, text->encoding, &text->width);
}

void text_advance(Text *text)
{
    const int32_t passed = text->current;
    if (passed < 0)
        return;
    text_resume(text, text->at + text->width);
    text->column++;
    if (is_line_break(passed) && !(passed == '\r' && text->current == '\n')) {
        text->line++;
        text->column = 1;
    }
}

/* Without a mark, UTF-16 shows in the zero byte of its first character, which is ASCII. */
static Encoding encoding_of(Bytes start)
{
    if (start.size < 2)
        return ENCODING_UTF8;
    const uint8_t first = start.data[0], second = start.data[1];
    if ((first == 0xff && second == 0xfe) || (first != 0 && second == 0))
        return ENCODING_UTF16_LE;
    if ((first == 0xfe && second == 0xff) || (first == 0 && second != 0))
        return ENCODING_UTF16_BE;
    return ENCODING_UTF8;
}

static void start(Text *text, FILE *file, Bytes bytes)
{
    text->file = file;
    text->at = bytes.size ? bytes.data : text->buffer;
    text->end = text->at + bytes.size;
    text->line = text->column = 1;
    text->encoding = encoding_of(bytes_at_hand(text));
    text_resume(text, text->at);
    if (text->current == BYTE_ORDER_MARK)
        text_resume(text, text->at + text->width);
}

void text_open_file(Text *text, FILE *file)
{
    start(text, file, (Bytes){0});
}

void text_open_memory(Text *text, Bytes bytes)
{
    start(text, NULL, bytes);
}

bool text_as_utf8(Arena *arena, Bytes *content, const char *source, Error *error)
{
    Text text;
    text_open_memory(&text, *content);
    if (text.encoding == ENCODING_UTF8) {
        if (content->size > 0)
            *content = (Bytes){text.at, (size_t)(text.end - text.at)};
        return true;
    }
    uint8_t *narrow = arena_allocate(arena, content->size / 2, 3, error);
    if (!narrow)
        return false;
    size_t size = 0;
    for (; text.current >= 0; text_advance(&text))
        size += utf8_encode(text.current, narrow + size);
    *content = (Bytes){narrow, size};
    return text.current == TEXT_END ||
           FAIL(error, STATUS_BAD_INPUT, "%s:%u:%u: the text is not valid UTF-16", source,
                (unsigned)text.line, (unsigned)text.column);
}

bool text_read_file(Arena *arena, const char *path, Bytes *content, Error *error)
{
    return file_map(arena, path, content, error) &&
           (content->size == 0 || check_not_foreign(*content, path, error)) &&
           text_as_utf8(arena, content, path, error);
}

char *text_read_string(Arena *arena, const char *path, Error *error)
{
    Arena scratch = {0};
    Bytes content;
    char *text = text_read_file(&scratch, path, &content, error)
                     ? arena_allocate(arena, content.size + 1, 1, error)
                     : NULL;
    if (text)
        memcpy(text, content.data, content.size);
    arena_release(&scratch);
    return text;
}
