/* How a command ends. Users' scripts depend on these numbers. */
#pragma once

#include "base/error.h"

typedef enum {
    EXIT_OK = 0,
    EXIT_UNPREDICTABLE = 1, /* of commands that take one graph */
    EXIT_CASE_FAILED = 1,   /* of commands that judge cases */
    EXIT_NOT_FAILING = 1,   /* of reduce */
    EXIT_ILLEGAL = 2,
    EXIT_TROUBLE = 3, /* bad usage or input, a limit, an I/O error, or nothing was tested */
} ExitStatus;

/* For a command that takes one graph and has failed. Puts the graph's status into the message. */
static inline ExitStatus exit_status_of(Error *error)
{
    switch (error->status) {
    case STATUS_UNPREDICTABLE: error_locate(error, "unpredictable"); return EXIT_UNPREDICTABLE;
    case STATUS_ILLEGAL: error_locate(error, "illegal graph"); return EXIT_ILLEGAL;
    default: return EXIT_TROUBLE;
    }
}
