/* The texts of an explanation have fixed sizes. */
#pragma once

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

/* Drops what does not fit. */
static inline PRINTF_LIKE(3) void text_append(char *text, size_t size, const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

#define APPEND(array, ...) text_append(array, sizeof(array), __VA_ARGS__)
