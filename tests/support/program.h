/* Runs the program as a user does. Its path is in $TOSACHECK. */
#pragma once

#include <stdbool.h>

/* Finds the program, and moves to the scratch folder. */
void program_set_up(void);

/* Runs the program on the words of `line`, sets `out` and `err`, and returns the exit status. */
int tosacheck(const char *line);

extern const char *out, *err;

/* A test may change these first. */
extern char *program;
extern const char *stdout_path;
extern bool interrupted_from_the_start;

/* The program on `line`, or a shell's command, must exit with 0. */
void succeed(const char *line);
void shell(const char *command);

/* The program must exit with `status`, and print `text` to either stream. */
void expect_exit(const char *line, int status, const char *text);
