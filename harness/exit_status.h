/* How a command ends. Users' scripts depend on these numbers. */
#pragma once

typedef enum {
    EXIT_OK = 0,
    EXIT_UNPREDICTABLE = 1, /* of commands that take one graph */
    EXIT_CASE_FAILED = 1,   /* of commands that judge cases */
    EXIT_ILLEGAL = 2,
    EXIT_TROUBLE = 3, /* bad usage or input, a limit, an I/O error, or nothing was tested */
} ExitStatus;
