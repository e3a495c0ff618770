#include "tests/fuzz/mutate.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"

enum { LONGEST_PIECE = 512, TRIES = 40 };

static const char *const INTEGERS[] = {
    "0",
    "1",
    "2",
    "3",
    "4",
    "-1",
    "-2",
    "7",
    "31",
    "32",
    "33",
    "64",
    "127",
    "-128",
    "255",
    "256",
    "32767",
    "65536",
    "1073741824",
    "2147483647",
    "-2147483648",
    "-2147483647",
    "4294967296",
    "4611686018427387904",
    "9223372036854775807",
    "-9223372036854775808",
};
static const char *const REALS[] = {
    "0.0",     "-0.0", "1.0",  "-1.0",   "0.5",     "2.0", "1e-45", "1e-38", "1e-8",
    "65504.0", "3e9",  "1e19", "3.4e38", "-3.4e38", "inf", "-inf",  "nan",
};

typedef struct {
    uint8_t *text;
    size_t size, room;
    Random random;
} Editor;

typedef struct {
    size_t start, end;
} Span;

static size_t below(Editor *editor, size_t count)
{
    return (size_t)random_between(&editor->random, 0, (int64_t)count - 1);
}

static bool is_of_number(int c)
{
    return isdigit(c) || c == '.' || c == '-';
}

static bool is_of_word(int c)
{
    return isalnum(c) || c == '_';
}

static bool is_of_line(int c)
{
    return c != '\n';
}

/* The run of such characters at a random place; empty if there is none nearby. */
static Span pick(Editor *editor, bool (*belongs)(int))
{
    for (int i = 0; i < TRIES; i++) {
        Span span;
        span.start = span.end = below(editor, editor->size);
        while (span.end < editor->size && belongs(editor->text[span.end]))
            span.end++;
        if (span.end == span.start)
            continue;
        while (span.start > 0 && belongs(editor->text[span.start - 1]))
            span.start--;
        if (span.end - span.start < LONGEST_PIECE)
            return span;
    }
    return (Span){0, 0};
}

static void replace(Editor *editor, Span span, const char *piece)
{
    const size_t length = strlen(piece), rest = editor->size - span.end;
    if (span.start + length + rest > editor->room)
        return;
    memmove(editor->text + span.start + length, editor->text + span.end, rest);
    memcpy(editor->text + span.start, piece, length); // NOLINT(bugprone-not-null-terminated-result)
    editor->size = span.start + length + rest;
}

/* Every use of a size must change together, or the shapes no longer fit. */
static void replace_all(Editor *editor, const char *old, const char *piece, bool (*belongs)(int))
{
    const size_t length = strlen(old);
    for (size_t end = editor->size; length > 0 && end >= length; end--) {
        const Span span = {end - length, end};
        if (memcmp(editor->text + span.start, old, length) != 0 ||
            (span.start > 0 && belongs(editor->text[span.start - 1])) ||
            (end < editor->size && belongs(editor->text[end])))
            continue;
        replace(editor, span, piece);
        end = span.start + 1;
    }
}

typedef struct {
    char text[2 * LONGEST_PIECE + 2];
} Piece;

static Piece piece_of(const Editor *editor, Span span)
{
    Piece piece = {""};
    memcpy(piece.text, editor->text + span.start, span.end - span.start);
    return piece;
}

static void edit(Editor *editor)
{
    bool (*const kinds[])(int) = {is_of_number, is_of_number, is_of_number, is_of_word, is_of_line};
    bool (*belongs)(int) = kinds[below(editor, COUNT_OF(kinds))];
    const Span span = pick(editor, belongs);
    const Piece old = piece_of(editor, span);
    Piece new = piece_of(editor, pick(editor, belongs));
    const size_t way = below(editor, 8);
    if (way == 0)
        snprintf(new.text, sizeof new.text, "%.*s%c%.*s", LONGEST_PIECE, old.text,
                 belongs == is_of_line ? '\n' : ',', LONGEST_PIECE, old.text);
    else if (belongs == is_of_line && way < 5)
        new.text[0] = '\0';
    else if (belongs == is_of_number)
        snprintf(new.text, sizeof new.text, "%s",
                 strchr(old.text, '.') ? REALS[below(editor, COUNT_OF(REALS))]
                                       : INTEGERS[below(editor, COUNT_OF(INTEGERS))]);
    if (way > 5)
        replace_all(editor, old.text, new.text, belongs);
    else if (span.end > span.start)
        replace(editor, span, new.text);
}

size_t mutate_tokens(uint8_t *text, size_t size, size_t room, unsigned seed)
{
    Editor editor = {.size = size, .room = room, .random = random_stream(seed, "mutate")};
    editor.text = text;
    if (size > 0)
        edit(&editor);
    return editor.size;
}
