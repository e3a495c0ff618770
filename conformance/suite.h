/* A suite: a YAML file that describes cases, which are generated in memory when asked for. */
#pragma once

#include <stdio.h>

#include "harness/cases/stream.h"

typedef struct {
    /* These replace what the suite says. */
    bool has_seed, has_version;
    uint64_t seed;
    Version version;
    Level level; /* at which cases are validated */
    FILE *log;   /* for notes on what the suite asks for in vain; or NULL */
} SuiteOptions;

/* Whether `name` is a built-in suite that no file or folder hides, or ends in .yaml or .yml. */
bool is_suite(const char *name);

/* The stream lasts as long as the arena. Its ids are unique, and are safe relative paths. Each case
 * states its status, has no files and no goldens, and has inputs even if its graph is illegal. */
bool suite_open(Arena *arena, const char *name, const SuiteOptions *options, CaseStream *stream,
                Error *error);
