/* A fuzz target for each of our parsers. An input is one file, or several with FILE_BREAK between
 * them; each target names them in its own order. */
#pragma once

#include "base/memory.h"
#include "tests/fuzz/outcome.h"

#define FILE_BREAK "\n--8<--\n"

typedef struct Target Target;

/* NULL if there is none of that name. */
const Target *target_named(const char *name);

size_t target_count(void);
bool target_reads_text(const Target *target);

/* The input's files are written to `folder`, and removed again. */
Outcome target_run(const Target *target, Bytes input, const char *folder);
