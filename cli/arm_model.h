/* The command line of Arm's tosa_reference_model. */
#pragma once

#include "base/memory.h"
#include "harness/exit_status.h"

/* Whether the program's name or its first argument, which may be NULL, asks for it. */
bool arm_model_is_meant(const char *program, const char *first_word);

/* `words` follow the program's name, and end with NULL. */
ExitStatus arm_model_main(Arena *arena, char *const *words, Error *error);
