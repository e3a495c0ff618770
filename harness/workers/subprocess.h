/* Runs another program, which may crash, hang, flood its output or leave processes behind. */
#pragma once

#include <stdio.h>

#include "base/memory.h"

/* The last of what a process printed, as a string. All zeros is empty. */
typedef struct {
    size_t size;
    char text[2048];
} Tail;

/* Takes in what waits in a pipe that does not block, and copies it to `echo` unless that is NULL.
 * False once the pipe has ended. */
bool tail_read(Tail *tail, int pipe, FILE *echo);

/* The absolute path of a program: `name` itself if it has a slash, or else the first on PATH. If
 * there is none, STATUS_UNSUPPORTED. */
char *program_find(Arena *arena, const char *name, Error *error);

/* The same, but it passes over those on PATH that do not suit. */
char *program_choose(Arena *arena, const char *name, bool (*suits)(const char *path), Error *error);

typedef struct {
    const char *const *argv;        /* a path, then arguments, then NULL; no shell reads them */
    const char *const *environment; /* "NAME=value" to add, up to a NULL; or NULL */
    const char *folder;             /* in which it starts, or NULL for the current one */
    const char *input;              /* the file for its stdin, or NULL for none */
    const char *output;             /* the file for its stdout, or NULL to join that to stderr */
    FILE *echo;                     /* gets its stderr as it comes; or NULL */
    double time_limit;              /* in seconds; 0 for none */
} Subprocess;

typedef struct {
    int status;     /* what it exited with, or -1 after a signal */
    char cause[96]; /* "exited with status 3", "was killed by signal 6 (Aborted)" */
    Tail printed;   /* its stderr */
} Ending;

/* True if the program ended by itself, however badly. Past the time limit it is killed, which is
 * STATUS_LATE. Nothing that it started, or left in its TMPDIR, outlasts the call or the caller. */
bool subprocess_run(const Subprocess *subprocess, Ending *ending, Error *error);

/* Sets the status and the cause from what waitpid gave. */
void ending_describe(Ending *ending, int wait_status);
