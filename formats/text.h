/* Reads UTF-8 or UTF-16, whole or one character at a time. */
#pragma once

#include <stdio.h>

#include "base/memory.h"

/* Makes `content` UTF-8 without a byte order mark. Only UTF-16 is copied, into `arena`. */
bool text_as_utf8(Arena *arena, Bytes *content, const char *source, Error *error);

/* A whole file in that form. One of formats/recognize.h is refused by name, unless it is empty. */
bool text_read_file(Arena *arena, const char *path, Bytes *content, Error *error);

/* The same as a string that may be changed. NULL on failure. */
char *text_read_string(Arena *arena, const char *path, Error *error);

enum { TEXT_END = -1, TEXT_INVALID = -2 };

typedef enum { ENCODING_UTF8, ENCODING_UTF16_LE, ENCODING_UTF16_BE } Encoding;

typedef struct {
    int32_t current;       /* a code point, TEXT_END or TEXT_INVALID */
    uint32_t line, column; /* of `current`, from 1 */
    Encoding encoding;
    const uint8_t *at, *end; /* the bytes at hand, starting with those of `current` */
    size_t width;            /* of `current` */
    FILE *file;              /* NULL for memory */
    uint8_t buffer[16 << 10];
} Text;

/* These recognize the encoding and pass over a byte order mark. A failed read looks like the end:
 * ask ferror. */
void text_open_file(Text *text, FILE *file);
void text_open_memory(Text *text, Bytes bytes);

void text_advance(Text *text);

/* Continues from `at`, after the caller has scanned the bytes at hand itself. */
void text_resume(Text *text, const uint8_t *at);

static inline bool is_line_break(int32_t c)
{
    return c == '\n' || c == '\r' || c == 0x2028 || c == 0x2029;
}

static inline bool is_surrogate(int32_t c)
{
    return c >= 0xd800 && c <= 0xdfff;
}

/* TEXT_INVALID unless they are a high and a low surrogate. */
int32_t surrogates_join(int32_t high, int32_t low);

/* The first character of `bytes`, which is not empty, or TEXT_INVALID. */
int32_t utf8_decode(Bytes bytes, size_t *width);

/* Returns how many bytes it wrote. */
size_t utf8_encode(int32_t c, uint8_t bytes[4]);
