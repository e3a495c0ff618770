/* The shell command that runs one case again. */
#pragma once

#include "harness/cases/case.h"

/* The words of a run's command line that bear on its verdicts. */
typedef struct {
    const char *program, *command; /* NULL if there is no command line */
    PathList operands, options;
    bool needs_all_operands; /* even for a case that is one of them */
} Recipe;

/* One line, free of control characters. `backend` is the value of --backend, or NULL. `id` may
 * be NULL if the recipe needs all its operands. */
const char *recipe_command(const Recipe *recipe, const char *id, const char *backend, Arena *arena,
                           Error *error);
