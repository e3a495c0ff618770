/* Shows how far long work has come: in place on a terminal, and as occasional lines in a log.
 * Short work shows nothing. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* All zeros shows nothing. Times are those of base/clock.h. */
typedef struct {
    FILE *stream;
    size_t total;
    bool is_terminal;
    bool is_showing; /* a line without its end */
    double started_at, due_at;
} Progress;

/* `stream` may be NULL. */
Progress progress_start(FILE *stream, size_t total, double now);

void progress_update(Progress *progress, size_t done, double now);

/* Call this before printing anything else, and at the end. */
void progress_hide(Progress *progress);
