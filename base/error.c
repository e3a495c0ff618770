#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(Error *error, const char *text)
{
    const size_t used = strlen(error->message);
    const size_t length = strnlen(text, sizeof error->message - used - 1);
    memcpy(error->message + used, text, length);
    error->message[used + length] = '\0';
}

/* The arguments may point into the old message, so it is replaced only at the end. */
static void compose(Error *error, Status status, const char *cause, const char *format,
                    va_list arguments)
{
    Error composed = {.status = status};
    vsnprintf(composed.message, sizeof composed.message, format, arguments);
    if (cause) {
        /* A very long place must not push out the cause. */
        composed.message[sizeof composed.message / 2] = '\0';
        append(&composed, ": ");
        append(&composed, cause);
    }
    *error = composed;
}

void error_set(Error *error, Status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, status, NULL, format, arguments);
    va_end(arguments);
}

void error_set_list(Error *error, Status status, const char *format, va_list arguments)
{
    compose(error, status, NULL, format, arguments);
}

void error_set_errno(Error *error, const char *format, ...)
{
    const int cause = errno;
    const Status status = cause == ENOMEM ? STATUS_LIMIT : STATUS_SYSTEM;
    char buffer[128];
    const char *reason = strerror_r(cause, buffer, sizeof buffer);
    va_list arguments;
    va_start(arguments, format);
    compose(error, status, reason, format, arguments);
    va_end(arguments);
    error->is_shortage = cause == ENOMEM || cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
}

void error_set_out_of_memory(Error *error)
{
    *error = (Error){STATUS_LIMIT, "out of memory", .is_shortage = true};
}

void error_locate(Error *error, const char *format, ...)
{
    const bool is_shortage = error->is_shortage;
    va_list arguments;
    va_start(arguments, format);
    compose(error, error->status, error->message, format, arguments);
    va_end(arguments);
    error->is_shortage = is_shortage;
}
