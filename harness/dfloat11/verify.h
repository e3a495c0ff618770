/* Audits a DFloat11 model's files, and compares its weights with whatever else is given. */
#pragma once

#include <stdio.h>

#include "base/memory.h"
#include "harness/exit_status.h"

typedef struct {
    const char *model;
    const char *shapes, *original, *results; /* each may be NULL */
    int threads;                             /* 0 for one for each CPU */
    FILE *log;                               /* gets each failure and warning, and a summary */
} AuditOptions;

/* Sets `error` only for EXIT_TROUBLE. */
ExitStatus dfloat_verify(Arena *arena, const AuditOptions *options, Error *error);
