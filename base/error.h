/* How every function reports failure: it fills an Error and returns false (or NULL). */
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef enum {
    STATUS_OK,
    STATUS_UNPREDICTABLE, /* a REQUIRE or a level rule does not hold */
    STATUS_ILLEGAL,       /* an ERROR_IF holds */
    STATUS_UNSUPPORTED,   /* well formed, but not something that this code can do */
    STATUS_BAD_INPUT,     /* a malformed file or argument */
    STATUS_LIMIT,         /* past one of base/limits.h, or out of memory */
    STATUS_SYSTEM,        /* the operating system refused, or another program crashed */
    STATUS_LATE,          /* another program ran out of time */
    STATUS_FAULTY,        /* an outside backend left out a result, or wrote where it must not */
} Status;

typedef struct {
    Status status;
    char message[1024]; /* "place: place: cause", outermost place first; not escaped */
    bool is_shortage;   /* of memory or disk space, for which no file or backend is to blame */
} Error;

void error_set(Error *error, Status status, const char *format, ...) PRINTF_LIKE(3);
void error_set_list(Error *error, Status status, const char *format, va_list arguments);

/* Reports errno as "<what was tried>: <reason>". */
void error_set_errno(Error *error, const char *format, ...) PRINTF_LIKE(2);

void error_set_out_of_memory(Error *error);

/* Puts a place, such as a file name, in front of the message. */
void error_locate(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* For `return FAIL(...)`. Macros, so that static analysis sees the false. */
#define FAIL(error, status, ...) (error_set(error, status, __VA_ARGS__), false)
#define FAIL_ERRNO(error, ...) (error_set_errno(error, __VA_ARGS__), false)
#define FAIL_OUT_OF_MEMORY(error) (error_set_out_of_memory(error), false)
#define FAIL_IN(error, ...) (error_locate(error, __VA_ARGS__), false)
