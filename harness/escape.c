#include "harness/escape.h"

#include <string.h>

#include "formats/text.h"

/* What stands for one character. */
typedef struct {
    char text[8];
} Piece;

static bool is_printable(int32_t code)
{
    static const struct {
        int32_t first, last;
    } UNPRINTABLE[] = {
        {0x00, 0x1f},     {0x7f, 0x9f},     /* controls */
        {0x2028, 0x202e}, {0x2066, 0x2069}, /* these break or reorder a line */
        {0xfffe, 0xffff},                   /* XML forbids these */
    };
    for (size_t i = 0; i < COUNT_OF(UNPRINTABLE); i++)
        if (code >= UNPRINTABLE[i].first && code <= UNPRINTABLE[i].last)
            return false;
    return true;
}

static Piece next_piece(const char **text, Escaping escaping)
{
    static const Piece XML_REFERENCES[] = {
        ['\t'] = {"&#9;"},   ['\n'] = {"&#10;"}, ['"'] = {"&quot;"}, ['&'] = {"&amp;"},
        ['\''] = {"&apos;"}, ['<'] = {"&lt;"},   ['>'] = {"&gt;"},
    };
    static const Piece SCRIPT_ESCAPES[] = {
        ['\t'] = {"\\t"},    ['\n'] = {"\\n"},  ['"'] = {"\\\""},
        ['<'] = {"\\u003c"}, ['\\'] = {"\\\\"},
    };
    const uint8_t *bytes = (const uint8_t *)*text;
    size_t length;
    const int32_t code = utf8_decode((Bytes){bytes, strnlen(*text, 4)}, &length);
    Piece piece = {{0}};
    if (escaping == ESCAPE_XML && *bytes < COUNT_OF(XML_REFERENCES) &&
        XML_REFERENCES[*bytes].text[0]) {
        piece = XML_REFERENCES[*bytes];
    } else if (escaping == ESCAPE_SCRIPT && *bytes < COUNT_OF(SCRIPT_ESCAPES) &&
               SCRIPT_ESCAPES[*bytes].text[0]) {
        piece = SCRIPT_ESCAPES[*bytes];
    } else if ((escaping == ESCAPE_YAML && (code == '"' || code == '\\')) ||
               (escaping == ESCAPE_SHELL && (code == '\'' || code == '\\'))) {
        piece = (Piece){{'\\', (char)code}};
    } else if (escaping == ESCAPE_YAML && code != TEXT_INVALID && !is_printable(code)) {
        snprintf(piece.text, sizeof piece.text, "\\u%04x", (uint16_t)code);
    } else if (code != TEXT_INVALID && (escaping == ESCAPE_UTF8 || is_printable(code))) {
        memcpy(piece.text, bytes, length);
    } else {
        snprintf(piece.text, sizeof piece.text, "%s\\x%02x", escaping == ESCAPE_SCRIPT ? "\\" : "",
                 *bytes);
        length = 1;
    }
    *text += length;
    return piece;
}

bool text_is_printable(const char *text)
{
    while (*text) {
        const char first = *text;
        if (next_piece(&text, ESCAPE_TERMINAL).text[0] != first)
            return false;
    }
    return true;
}

void escape_print(FILE *stream, const char *text, Escaping escaping)
{
    while (*text)
        fputs(next_piece(&text, escaping).text, stream);
}

char *escape_copy(Arena *arena, const char *text, Escaping escaping, Error *error)
{
    size_t size = 1;
    for (const char *rest = text; *rest;)
        size += strlen(next_piece(&rest, escaping).text);
    char *copy = arena_allocate(arena, size, 1, error);
    for (char *end = copy; copy && *text;)
        end = stpcpy(end, next_piece(&text, escaping).text);
    return copy;
}
