#include "harness/terminal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool terminal_takes_escapes(FILE *stream)
{
    const char *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static bool wants_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && *refusal) && terminal_takes_escapes(stream);
}

void terminal_print(FILE *stream, Colour colour, const char *format, ...)
{
    static const char *const ESCAPES[COLOUR_COUNT] = {
        [COLOUR_NONE] = "\033[m",
        [COLOUR_RED] = "\033[31m",
        [COLOUR_GREEN] = "\033[32m",
        [COLOUR_YELLOW] = "\033[33m",
    };
    const bool is_coloured = colour != COLOUR_NONE && wants_colour(stream);
    if (is_coloured)
        fputs(ESCAPES[colour], stream);
    va_list values;
    va_start(values, format);
    vfprintf(stream, format, values);
    va_end(values);
    if (is_coloured)
        fputs(ESCAPES[COLOUR_NONE], stream);
}
