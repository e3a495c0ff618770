/* What a stream can show besides plain text. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

/* Whether it is a terminal, and TERM does not call it dumb. */
bool terminal_takes_escapes(FILE *stream);

typedef enum { COLOUR_NONE, COLOUR_RED, COLOUR_GREEN, COLOUR_YELLOW, COLOUR_COUNT } Colour;

/* In colour only on such a terminal, and only if NO_COLOR is unset or empty. */
void terminal_print(FILE *stream, Colour colour, const char *format, ...) PRINTF_LIKE(3);
